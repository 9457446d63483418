"""Every example passes our own `check`, no displayed value can change unnoticed, and the LaTeX compiles."""

import json
import os
import random
import re
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

import exactkernel as ek
from exactkernel.display.blocks import Paragraph
from exactkernel.validity.ranges import parameter_range
from exactkernel.worked.export import Example
from exactkernel.worked.problems import TOPICS

EVERYTHING = bool(os.environ.get("EXACTKERNEL_ALL_EXAMPLES"))  # otherwise a seeded sample
TESTS = Path(__file__).parents[1]
GALLERY = TESTS.parent / "examples" / "gallery"
CORNERS, XOR = [(1, 1), (1, -1), (-1, 1), (-1, -1)], [-1, 1, 1, -1]
SCATTERED = [(i % 5 - 2, i * i % 7 - 3) for i in range(6)]
GAUSSIAN = "exp(-norm(x-z)^2/8)"
HOSTILE = [r"<script>alert(1)</script> 5% $x$", r"\input{secret} ^^5c & # _ ~ é 猫"]
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex (TeX Live) is not installed")

PROBLEMS = list(map(json.loads, (TESTS / "worked" / "problems.jsonl").read_text().splitlines()))
LESSONS = [(name, lesson) for name, topic in TOPICS.items() for lesson in (None, *topic.lessons)]
EXERCISES = [(*LESSONS[seed % len(LESSONS)], seed) for seed in range(200)]
if not EVERYTHING:
    PROBLEMS, EXERCISES = random.Random(0).sample(PROBLEMS, 8), EXERCISES[: len(LESSONS) : 2]

KINDS = {
    "a prediction": lambda: ek.dual("dot(x,z)^2", CORNERS, XOR, at=(1, "1/2")),
    "no dual form": lambda: ek.dual("dot(x,z)", CORNERS, XOR),
    "weights": lambda: ek.dual("dot(x,z)^2", CORNERS, weights=(0, "-1/sqrt(2)", 0)),
    "a parameter": lambda: ek.dual("(c+x*z)^2", [0, 1], [1, 2], bias=1, assume="c>0"),
    "inseparable": lambda: ek.svm("<x,y>", CORNERS, XOR),
    "hostile labels": lambda: ek.svm("x*z", [0, 1], HOSTILE, C=1),
    "a variance": lambda: ek.ridge("1+x*z", [0, 1, 3], [1, 0, 2], 1, at=2),
    "a perceptron": lambda: ek.perceptron("1+x*z", [0, 1], [1, -1], at=2),
    "a cycle": lambda: ek.perceptron("x*z", [1, 2], [1, -1]),
    "components": lambda: ek.pca("x*z", [1, 2, 4], at=3),
    "abbreviated": lambda: ek.gram(matrix=[[min(i, j) for j in range(13)] for i in range(13)]),
    "a witness": lambda: ek.prove("(a*x*z+b)^2", assume=["a>0"]),
    "one point": lambda: ek.prove("-x*z"),
    "asymmetry": lambda: ek.prove("x*z^2"),
    "a wrong map": lambda: ek.features("(2+x*z)^2", check="(x^2, 2 sqrt(2) x, 2)"),
    "digits": lambda: ek.svm(GAUSSIAN, SCATTERED, [1, 1, -1, 1, -1, -1], C=2, at=(1, 2)),
}


def solve(case):
    kernel, points = case.get("kernel"), case.get("points")
    match case["task"]:
        case "gram":
            return ek.gram(kernel, points, matrix=case.get("matrix"))
        case "svm":
            return ek.svm(kernel, points, case["labels"], case.get("C"))
        case "dual":
            return ek.dual(kernel, points, case["labels"], at=case.get("at"))
        case "ridge":
            return ek.ridge(kernel, points, case["targets"], case["lambda"])
        case "perceptron":
            return ek.perceptron(kernel, points, case["labels"])
    return ek.pca(kernel, points)


# A displayed or inline formula, unless it lies in a comment.
FORMULA = re.compile(
    r"<!--.*?-->|^% [^\n]*|(\$\$.*?\$\$|\\\[.*?\\\]|(?<!\\)\$.*?\$)", re.DOTALL | re.MULTILINE
)
# A number, unless it is an index, part of a fixed symbol, or under a root that could turn imaginary.
NUMBER = re.compile(r"[_^]\{[^}]*\}|[_^].|\\tfrac12|\\mathbf\{1\}|\\sqrt\{[0-9]+\}\}|(?<![0-9.])([0-9]+)")


def changed(text):
    """With one number changed at the end of every equation; and the lines of each such equation."""
    generator, spans = random.Random(0), []

    def change(match):
        start = (match[1] or "").rfind(" = ")
        value = re.split(r"<|>|\\ge|\\le\b|\\ne\b", match[0][start:])[0]
        numbers = [number for number in NUMBER.finditer(value) if number[1]]
        if start < 0 or not numbers:
            return match[0]
        first, formula = text.count("\n", 0, match.start()) + 1, match[0]
        spans.append(range(first, first + formula.count("\n") + 1))
        # At the origin k(p,z) may vanish, and then no change of its coefficient is an error.
        for number in numbers[::-1] if "k( p_" in value else [generator.choice(numbers)]:
            formula = (
                f"{formula[: start + number.start()]}{int(number[1]) + 3}{formula[start + number.end() :]}"
            )
        return formula

    return FORMULA.sub(change, text), spans


def assert_checkable(example, path, strict=True):
    text = example.text(path.suffix)
    path.write_text(text)
    allowed = ("holds", "definition") if strict else ("holds", "definition", "unchecked")
    assert [claim for claim in ek.check(path).claims if claim.verdict not in allowed] == []

    tampered, spans = changed(text)
    path.write_text(tampered)
    wrong = [claim.line for claim in ek.check(path).wrong]
    missed = [tampered.splitlines()[span[0] - 1 : span[-1]] for span in spans if not set(span) & set(wrong)]
    assert spans and len(missed) <= (0 if strict else 1), missed  # the one is the constraint Σαᵢyᵢ = 0


def suffixes(place):
    return [".md", ".tex"] if EVERYTHING else [(".md", ".tex")[place % 2]]


@pytest.mark.parametrize("place", range(len(PROBLEMS)), ids=[case["id"] for case in PROBLEMS])
def test_a_textbook_problem_passes_check_and_fails_once_changed(place, tmp_path):
    example = ek.example(solve(PROBLEMS[place]), figure=False)
    for suffix in suffixes(place):
        assert_checkable(example, tmp_path / f"example{suffix}")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_result_passes_check_and_fails_once_changed(kind, tmp_path):
    example = ek.example(KINDS[kind](), figure=False)
    for suffix in suffixes(list(KINDS).index(kind)):
        # The constraints of the dual problem are not claims about multipliers that are known only by digits.
        assert_checkable(example, tmp_path / f"example{suffix}", strict=kind != "digits")


@pytest.mark.parametrize(("topic", "lesson", "seed"), EXERCISES)
def test_an_exercise_passes_check_and_fails_once_changed(topic, lesson, seed, tmp_path):
    example = Example(ek.exercise(topic, seed, lesson=lesson).report())
    for suffix in suffixes(seed // 2):
        assert_checkable(example, tmp_path / f"exercise{suffix}")


def test_a_proof_by_theorems_has_its_conclusion_checked(tmp_path):
    ek.example(ek.prove("exp(x*z) + min(x,z)", on="[0,oo)"), figure=False).save(path := tmp_path / "proof.md")
    checked = ek.check(path)
    assert not checked.wrong and any(c.text == "psd(k)" and c.verdict == "holds" for c in checked.claims)


def test_an_svm_is_solved_in_the_order_of_a_textbook():
    text = ek.example(ek.svm("(1+dot(x,z))^2", CORNERS, XOR, at=(1, 2)), figure=False).text(".md")
    assert re.findall(r"^## \d+\. (.*)", text, re.MULTILINE) == [
        "Set-up", "Feature map", "Gram matrix", "Rank and spectrum", "The dual problem", "The active set",
        "The bias", "The KKT conditions", "The predictor", "A prediction",
    ]  # fmt: skip


def test_a_parameter_may_not_take_a_name_that_the_example_uses():
    with pytest.raises(ek.InputError, match="needs the name b"):
        ek.example(ek.dual("(b+x*z)^2", [0, 1], [1, 2], bias=1, assume="b>0"))


def test_html_is_one_file_that_loads_and_runs_nothing():
    page = ek.example(KINDS["hostile labels"]()).text(".html")
    assert "&lt;script&gt;alert(1)&lt;/script&gt; 5% $x$" in page and "<math" in page
    assert not re.search(r"<script|<link|<code|https?:", page)
    assert re.findall(r'src="([^,]*)', page) == ["data:image/svg+xml;base64"]


@needs_latex
def test_the_latex_compiles_within_the_margins_and_runs_no_label(tmp_path):
    results = [
        *(make() for make in KINDS.values()),
        *map(solve, PROBLEMS),
        parameter_range("exp(-|x-z|^p)", "p"),
    ]
    blocks = [block for result in results for block in ek.example(result, figure=False).blocks]
    every_character = Paragraph(" ".join(map(chr, [*range(33, 0x400), *range(0x2010, 0x2300)])))
    example = Example([*blocks, every_character, *ek.example(results[0]).blocks])
    example.save(tmp_path / "all.tex", figure="figure.pdf")
    (tmp_path / "secret.tex").write_text(r"\errmessage{a label was run}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "figure.pdf" in done.stdout.replace("\n", "")
    assert not re.findall(r"Overfull \\hbox \([0-9]{2,}", done.stdout)


def test_one_command_writes_every_format(run, tmp_path):
    starts = {"a.md": b"# A", "a.tex": b"\\documentclass", "a.html": b"<!DOCTYPE", "a.png": b"\x89PNG"}
    starts |= {"a.svg": b"<?xml", "a.pdf": b"%PDF"}
    outputs = [word for name in starts for word in ("-o", name)]
    assert run("gram", "--points", "1, 2", "--kernel", "x*z", *outputs).status == 0
    assert all((tmp_path / name).read_bytes().startswith(start) for name, start in starts.items())


def test_the_gallery_is_what_its_script_writes(tmp_path):
    runpy.run_path(str(GALLERY / "regenerate.py"))["write_gallery"](tmp_path)
    written = {path.name for path in tmp_path.iterdir()}
    assert written == {path.name for path in GALLERY.glob("*.*")} - {"README.md", "regenerate.py"}
    for path in [*tmp_path.glob("*.md"), *tmp_path.glob("*.tex")]:
        assert path.read_text() == (GALLERY / path.name).read_text(), "run examples/gallery/regenerate.py"
