"""Exact values for people: √ and fractions, and certified digits once the exact form is too long to read."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy
from flint import arb, fmpq
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE, precedence

from exactkernel.display.blocks import Row, Tex
from exactkernel.exact.normal import deferred
from exactkernel.exact.printing import FormulaPrinter, decimal_text
from exactkernel.exact.real import Real, expression
from exactkernel.notation import writing
from exactkernel.notation.parser import parse
from exactkernel.notation.vectors import Total
from exactkernel.notation.vocabulary import GREEK

LONGEST_EXACT = 48  # characters
MOST_SHOWN = 12  # entries of a list, or rows or columns of a matrix
SHOWN_DIGITS = 10
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
DOTS = Tex("…", r"\dots")


def indexed(letter: str, index: int) -> Tex:
    """p₁, α₂, …: a letter or the name of a Greek one, with a subscript."""
    return Tex(
        GREEK.get(letter, letter) + str(index).translate(_LOWERED),
        f"{writing.latex_name(letter).strip()}_{{{index}}}",
    )


def _name(name: str) -> Tex:
    if match := re.fullmatch("([A-Za-z])([0-9]+)", name):
        return indexed(match[1], int(match[2]))
    base, _, sub = name.partition("_")
    latex = writing.latex_name(base).strip() + (f"_{{{writing.latex_name(sub).strip()}}}" if sub else "")
    return Tex(GREEK.get(name, name), latex)


class _Unicode(FormulaPrinter):
    def _print_Symbol(self, symbol: sympy.Symbol) -> str:
        return str(symbol.name) if isinstance(symbol, Total) else _name(symbol.name).text

    def _print_Pi(self, _: sympy.Expr) -> str:
        return "π"

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "e"

    def _print_Abs(self, value: sympy.Expr) -> str:
        return f"|{self._print(value.args[0])}|"

    def _print_Min(self, value: sympy.Expr) -> str:
        return f"{type(value).__name__.lower()}({self.stringify(value.args, ', ')})"

    _print_Max = _print_Gcd = _print_Lcm = _print_Min

    def _print_Pow(self, power: sympy.Expr, rational: bool = False) -> str:
        base, exponent = power.args
        inner: str = self.parenthesize(base, precedence(power), strict=False)
        if exponent == sympy.S.Half:
            return "√" + inner
        if exponent == -sympy.S.Half or exponent == -1:
            return "1/" + ("√" + inner if exponent != -1 else inner)
        if exponent.is_Integer:
            return inner + str(exponent).translate(_RAISED)
        return f"{inner}^{self.parenthesize(exponent, PRECEDENCE['Pow'], strict=False)}"


class _Latex(LatexPrinter):  # type: ignore[misc]
    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        return writing.latex(parse(symbol.name)) if isinstance(symbol, Total) else _name(symbol.name).latex

    def _print_IsZero(self, value: sympy.Expr, exp: str | None = None) -> str:
        return rf"\operatorname{{eq}}\left({self._print(value.args[0])}, 0\right)" + (
            f"^{{{exp}}}" if exp else ""
        )


def _unicode(expr: sympy.Expr) -> str:
    text = _Unicode().doprint(expr)
    # A product needs no sign before a lone letter or a root, unless it follows a root or a word.
    text = re.sub(
        r"(?<=[0-9₀-₉⁰¹²³⁴-⁹)])\*(?=√|[^\W\d_](?![A-Za-z]))", "", re.sub(r"(√\w+|[/^]\w+)\*", r"\1·", text)
    )
    return text.replace("*", "·").replace("-", "−")


def decimal(value: Any, digits: int = SHOWN_DIGITS) -> Tex:
    """Certified leading digits, marked as such."""
    mantissa, _, exponent = decimal_text(value, digits).partition("e")
    power = int(exponent or 0)
    text = mantissa.replace("-", "−") + "…" + (f"×10{str(power).translate(_RAISED)}" if power else "")
    return Tex(text, mantissa + r"\ldots" + (rf" \times 10^{{{power}}}" if power else ""))


def _is_long(expr: sympy.Expr) -> bool:
    return expr.has(sympy.CRootOf) or any(
        max(abs(r.p), r.q).bit_length() > 400 for r in expr.atoms(sympy.Rational)
    )


def shown(value: Any, longest: int = LONGEST_EXACT) -> Tex:
    """One value or `Row`. A ball, and a constant longer than `longest`, become certified digits."""
    if isinstance(value, Tex):
        return value
    if isinstance(value, Row) or (isinstance(value, np.ndarray) and value.ndim == 1):
        entries = [shown(v) for v in abbreviated(value.values if isinstance(value, Row) else value)]
        latex = ", ".join(entry.latex for entry in entries)
        return Tex(f"({', '.join(entry.text for entry in entries)})", rf"\left({latex}\right)")
    if isinstance(value, arb):
        return decimal(value)
    expr = expression(value) if isinstance(value, fmpq | Real | int) else value
    if not expr.free_symbols:
        if _is_long(expr) or len(_unicode(expr)) > (longest // 2 if expr.is_Rational else longest):
            return decimal(value if isinstance(value, fmpq | Real) else deferred(expr))
    elif (
        expr.is_Add
        and (len(expr.args) > 2 * MOST_SHOWN or _is_long(expr) or len(_unicode(expr)) > 10 * longest)
    ) or (_is_long(expr) and expr.as_independent(*expr.free_symbols, as_Add=False)[0] != 1):
        return _shortened_sum(expr)
    if _is_long(expr):
        return Tex("(too long to show; see --json)", r"\text{(too long to show)}")
    return Tex(_unicode(expr), _Latex().doprint(expr))


def _shortened_sum(expr: sympy.Expr) -> Tex:
    terms = sympy.Add.make_args(expr)
    pieces = []
    for term in terms[:MOST_SHOWN]:
        scale, rest = term.as_independent(*expr.free_symbols, as_Add=False)
        factor, variable = shown(scale), shown(rest)
        if factor.text.endswith("…") or "…×" in factor.text:
            pieces.append(
                factor
                if rest == 1
                else Tex(f"{factor.text}·{variable.text}", rf"{factor.latex} \, {variable.latex}")
            )
        else:
            pieces.append(shown(term))
    if len(terms) > MOST_SHOWN:
        pieces.append(Tex(f"… ({len(terms)} terms)", r"\dots"))
    text, latex = (" + ".join(getattr(piece, form) for piece in pieces) for form in ("text", "latex"))
    return Tex(text.replace("+ −", "− "), latex.replace("+ -", "- "))


def abbreviated(
    values: Sequence[Any] | np.ndarray[Any, Any], filler: Any = DOTS, most: int = MOST_SHOWN
) -> list[Any]:
    return list(values) if len(values) <= most else [*values[: most - 4], filler, *values[-2:]]


def cells(matrix: np.ndarray[Any, Any]) -> list[list[Tex]]:
    """The entries to show of a matrix."""
    rows = abbreviated(matrix, [Tex("⋮", r"\vdots")] * matrix.shape[1])
    return [[shown(value, LONGEST_EXACT // 2) for value in abbreviated(row)] for row in rows]


def is_matrix(part: Any) -> bool:
    return isinstance(part, np.ndarray) and part.ndim == 2
