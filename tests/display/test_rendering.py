"""A value reads as itself in every format, and text stays text."""

import time
from html.parser import HTMLParser

import pytest
from flint import arb, fmpq
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

import exactkernel as ek
from exactkernel.display import html, layout, markdown, terminal
from exactkernel.display.blocks import Equation, Listing, Paragraph, Row, Table, same
from exactkernel.display.templates import tex
from exactkernel.display.values import decimal, shown
from exactkernel.exact import arrays
from exactkernel.exact.normal import identical

FORMULAS = [
    "sqrt(2)*x1*z2/3 + x1^a*z1^(a+1)",
    "2^(1/3)*x1*z2 + 2^(2^x1)",
    "norm(x-z)^4 + 2*dot(x,z)^2",
    "gamma*norm(x-z)",
    "x1/(2*sqrt(z2)) + 1/(x1*z1)^2",
    "2*exp(-2)*x1 + exp(3)/z2",
    "-(x1+z1)*(c+1)/(x2-1)",
    "3*abs(x1-z1)*abs(x2)",
]
HOSTILE = r"<script>alert(1)</script> 100% $x$ \input{a} | *b* &amp;"


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("form", ["text", "latex"])
def test_a_shown_formula_reads_back_as_itself(formula, form):
    expr = ek.Kernel(formula, on="R^n").expr
    assert identical(ek.Kernel(getattr(shown(expr), form), on="R^n").expr, expr)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (fmpq(2, 3), "0.6666666666…"),
        (fmpq(-2, 3 * 10**7), "−6.666666666…×10⁻⁸"),
        (fmpq(10**12, 3), "3.333333333…×10¹¹"),
        (arb("0.5 +/- 1e-14"), "0.5000000000…"),
    ],
)
def test_digits_before_dots_are_cut_off_and_never_rounded_up(value, text):
    assert decimal(value).text == text


def test_a_huge_value_is_shown_without_being_printed():
    huge = arrays.matrix([[fmpq(7**100_000, 3**177_000)] * 30] * 30)
    start = time.process_time()
    text = terminal.render([Equation(huge)])
    assert time.process_time() - start < 1
    assert "2.19743…×10⁵⁹" in text and "⋱" in text


def test_long_equations_break_to_fit():
    terms = ek.Kernel(" + ".join(f"{1000 + i}*x1^{i}*z2" for i in range(1, 20))).expr
    wide = arrays.matrix([[fmpq(10**6 + i, 7) for i in range(12)]] * 3)
    blocks = [
        Equation(same("f = "), terms),
        Equation(same("K = "), wide),
        Equation(Row(list(terms.args[:12]))),
    ]
    text = terminal.render(blocks)
    assert max(map(len, text.splitlines())) <= terminal.WIDTH
    assert all(str(1000 + i) in text for i in range(1, 20))
    assert layout.displayed(blocks[0].parts).startswith(r"\begin{aligned}")


def test_a_template_has_a_unicode_form():
    assert tex(r"1/\sqrt{\alpha^\top Q \alpha} \ge \sum_i y_i K_{ij}").text == "1/√(αᵀQα) ≥ Σᵢ yᵢKᵢⱼ"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_text_stays_text_in_markdown_and_html():
    blocks = [Paragraph(HOSTILE), Table(["a"], [[HOSTILE]]), Listing(HOSTILE)]
    reader = MarkdownIt("commonmark").enable("table").use(dollarmath_plugin)
    for source in (html.render(blocks), reader.render(markdown.render(blocks))):
        page = Page(source)
        assert page.text.count(HOSTILE) == 3
        assert not page.tags & {"script", "em", "math", "span"}


@pytest.mark.parametrize(
    "latex", [r"\text{<script>x</script>}", r"\href{javascript:a}{b}", r"\frac{<script>"]
)
def test_an_authors_latex_brings_no_markup(latex):
    page = Page(html.mathml(latex))
    assert page.tags and "script" not in page.tags and "href" not in page.attributes
