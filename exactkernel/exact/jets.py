"""The first Taylor coefficients of a function at a point, in balls."""

import math
from collections.abc import Callable, Mapping

import sympy
from flint import arb, arb_series

from exactkernel.exact.balls import enclose

TERMS = 10  # FLINT's default cap on the length of a series

_FUNCTIONS: dict[str, Callable[[arb_series], arb_series]] = {
    **{
        name: getattr(arb_series, name)
        for name in ("exp", "log", "sin", "cos", "tan", "asin", "acos", "atan")
    },
    "erf": arb_series.erf,
    "erfc": arb_series.erfc,
    "sinh": lambda t: (t.exp() - (-t).exp()) / 2,
    "cosh": lambda t: (t.exp() + (-t).exp()) / 2,
    "tanh": lambda t: 1 - 2 / ((2 * t).exp() + 1),
}


def taylor_coefficients(f: sympy.Expr, t: sympy.Symbol, point: Mapping[sympy.Symbol, arb]) -> list[arb]:
    """In t, with every symbol at its value. The list is empty if they cannot be found."""

    def series(part: sympy.Expr) -> arb_series:
        if part.is_Symbol:
            return arb_series([point[part], int(part == t)], prec=TERMS)
        if not part.free_symbols:
            return arb_series([enclose(part)], prec=TERMS)
        if part.is_Pow and part.exp.is_Integer:
            power = series(part.base)
            return power ** int(part.exp) if part.exp > 0 else (1 / power) ** int(-part.exp)
        operands = list(map(series, part.args))
        if part.is_Add or part.is_Mul:
            return sum(operands) if part.is_Add else math.prod(operands)
        if part.is_Pow:
            return (operands[1] * operands[0].log()).exp()
        return _FUNCTIONS[type(part).__name__](operands[0])

    try:
        return list(series(f).coeffs())
    except (KeyError, ValueError, ZeroDivisionError):
        return []
