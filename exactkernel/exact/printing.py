"""Exact values on their way out: public SymPy, text that reads back, and certified digits."""

from functools import cache
from typing import Any

import numpy as np
import sympy
from flint import arb, fmpq, fmpz
from sympy.printing.str import StrPrinter

from exactkernel.exact.real import Number, Real, accurate_ball, expression

DIGITS = 17


@cache
def symbol(name: str) -> sympy.Symbol:
    """The symbol as the package uses it: real."""
    return sympy.Symbol(name, real=True)


def to_sympy(value: Any) -> Any:
    """A number, expression or array as users hold it, in plain symbols such as `Symbol("z1")`."""
    if isinstance(value, np.ndarray):
        rows, columns = value.shape if value.ndim == 2 else (len(value), 1)
        return sympy.ImmutableMatrix(rows, columns, [to_sympy(entry) for entry in value.flat])
    if isinstance(value, fmpq | Real | int):
        value = expression(value)
    if not value.free_symbols:
        return value
    return value.xreplace({s: sympy.Symbol(s.name) for s in value.free_symbols})


class FormulaPrinter(StrPrinter):  # type: ignore[misc]
    """Text for this package's grammar. FLINT prints the integers, since Python stops at 4300 digits."""

    def _print_Integer(self, value: sympy.Integer) -> str:
        return str(fmpz(value.p))

    def _print_Rational(self, value: sympy.Rational) -> str:
        return str(fmpq(value.p, value.q))

    def _print_Exp1(self, _: sympy.Expr) -> str:
        return "exp(1)"

    def _print_IsZero(self, value: sympy.Expr) -> str:
        return f"eq({self._print(value.args[0])}, 0)"

    def _print_gamma(self, value: sympy.Expr) -> str:
        return f"Gamma({self._print(value.args[0])})"

    def _print_ComplexRootOf(self, root: sympy.CRootOf) -> str:
        return f"CRootOf({_polynomial_text(root.poly)}, {root.index})"


class _SympyPrinter(FormulaPrinter):
    def _print_Symbol(self, value: sympy.Symbol) -> str:
        taken = value.name == "lambda" or hasattr(sympy, value.name) or not value.name.isidentifier()
        return f"Symbol({value.name!r})" if taken else str(value.name)

    _print_gamma = StrPrinter._print_Function


@cache
def _polynomial_text(polynomial: sympy.PurePoly) -> str:
    terms = []
    for (degree,), c in polynomial.terms():
        factors = [str(fmpz(abs(c.p)))] * (abs(c.p) != 1 or degree == 0)
        factors += ["t" if degree == 1 else f"t**{degree}"] * (degree > 0)
        terms.append(("- " if c.p < 0 else "+ ") + "*".join(factors))
    return " ".join(terms).removeprefix("+ ")


def _printed(value: Any, printer: type[FormulaPrinter]) -> Any:
    if type(value) is fmpq:
        return str(value)
    if isinstance(value, np.ndarray | list | tuple):
        return [_printed(entry, printer) for entry in value]
    if isinstance(value, fmpz | int):
        return str(fmpz(value))
    return printer().doprint(value.expr if isinstance(value, Real) else value)


def formula_text(value: Any) -> Any:
    """Text that this package's grammar reads back; nested lists for an array."""
    return _printed(value, FormulaPrinter)


def sympy_text(value: Any) -> Any:
    """Text that `sympy.sympify` reads back, for `--json`; nested lists for an array."""
    return _printed(value, _SympyPrinter)


def decimal_text(value: Number | arb, digits: int = DIGITS) -> str:
    """A decimal that is out by at most one in its last place; a wide ball gives fewer digits."""
    ball = value if isinstance(value, arb) else accurate_ball(value, 4 * digits + 16)
    return "0" if ball.is_zero() else str(ball.str(digits, radius=False))
