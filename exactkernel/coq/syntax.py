"""Numbers, formulas and comments in Coq's syntax. Text from a user only ever reaches a comment."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import sympy
from flint import fmpq

from exactkernel.errors import InputError
from exactkernel.exact.arrays import Array
from exactkernel.exact.printing import formula_text
from exactkernel.exact.rationals import as_fmpq
from exactkernel.exact.real import Number

WIDTH = 100
_PIECEWISE = {sympy.Abs: "Rabs", sympy.Min: "Rmin", sympy.Max: "Rmax"}
_SUM, _PRODUCT, _POWER, _CALL, _ATOM = range(5)  # how tightly each binds
_LARGEST_EXPONENT = 200
_MOST_DIGITS = 2000

Names = Mapping[sympy.Symbol, str]


class NotExportable(InputError):
    """The claim is beyond what the Coq files cover. The message is the reason alone."""


@dataclass(frozen=True)
class Script:
    """Coq sentences that end in `theorem`, and the files of `prelude/` that they use."""

    sentences: Sequence[str]
    theorem: str
    preludes: Sequence[str] = ()


def require_at_most(size: float, limit: int, what: str) -> None:
    if size > limit:
        raise NotExportable(f"it has more than {limit:,} {what}, which Coq would take too long over")


def comment(text: str) -> str:
    """Nothing in the text can end the comment, or open a string or another comment inside it."""
    plain = "".join(c if c.isprintable() else " " for c in text).replace('"', "'")
    plain = re.sub(r"(?<=\()(?=\*)|(?<=\*)(?=\))", " ", plain)
    return "(* " + "\n   ".join(textwrap.wrap(plain, WIDTH - 6, break_on_hyphens=False)) + " *)"


def wrapped(sentence: str) -> str:
    """Long lines are broken at spaces."""
    return "\n".join(
        textwrap.fill(line, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False)
        for line in sentence.split("\n")
    )


def rational(value: Number) -> str:
    if not isinstance(value, fmpq):
        raise NotExportable(f"{formula_text(value):.60} is not rational")
    require_at_most(len(text := str(value)), _MOST_DIGITS, "digits in a number")
    return text


def argument(text: str) -> str:
    return text if re.fullmatch(r"\w+", text) else f"({text})"


def listed(items: Iterable[str]) -> str:
    return f"[{'; '.join(items)}]"


def listed_on_lines(items: Iterable[str]) -> str:
    return "[\n  " + ";\n  ".join(items) + "]"


def vector(values: Array) -> str:
    return f"vector {listed(map(rational, values))}"


def term(expr: sympy.Expr, names: Names) -> str:
    """For arithmetic, whole powers, abs, min and max."""
    return _term(expr, names)[0]


def _inside(expr: sympy.Expr, names: Names, level: int) -> str:
    text, binding = _term(expr, names)
    return text if binding >= level else f"({text})"


def _term(expr: sympy.Expr, names: Names) -> tuple[str, int]:
    if expr.is_Rational:
        return rational(as_fmpq(expr)), _SUM if expr < 0 else _ATOM if expr.is_Integer else _PRODUCT
    if expr in names:
        return names[expr], _CALL if " " in names[expr] else _ATOM
    if expr.is_Add:
        first, *rest = expr.as_ordered_terms()
        signed = (("-", -t) if t.as_coeff_Mul()[0] < 0 else ("+", t) for t in rest)
        return term(first, names) + "".join(f" {s} {_inside(t, names, _PRODUCT)}" for s, t in signed), _SUM
    if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp < 0):
        return _product(expr, names)
    if expr.is_Pow and expr.exp.is_Integer:
        require_at_most(int(expr.exp), _LARGEST_EXPONENT, "as an exponent")
        return f"{_inside(expr.base, names, _ATOM)} ^ {expr.exp}", _POWER
    if expr.func in _PIECEWISE:
        *firsts, last = (_inside(operand, names, _ATOM) for operand in expr.args)
        text = " ".join([_PIECEWISE[expr.func], *firsts[-1:], last])
        for operand in reversed(firsts[:-1]):
            text = f"{_PIECEWISE[expr.func]} {operand} ({text})"
        return text, _CALL
    raise NotExportable(
        f"{formula_text(expr):.60} is not made of arithmetic, whole powers, abs, min and max of rationals"
    )


def _product(expr: sympy.Expr, names: Names) -> tuple[str, int]:
    coefficient, rest = expr.as_coeff_Mul()
    factors = rest.as_ordered_factors()
    below = [f for f in factors if f.is_Pow and f.exp.is_Integer and f.exp < 0]
    above = [_inside(f, names, _POWER) for f in factors if f not in below]
    if abs(coefficient) != 1 or not above:
        above.insert(0, rational(as_fmpq(abs(coefficient))))
    text = " * ".join(above) + "".join(f" / {_inside(f.base**-f.exp, names, _POWER)}" for f in below)
    return (f"- {text}", _SUM) if coefficient < 0 else (text, _PRODUCT)
