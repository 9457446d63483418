"""Expansions Σ cₑ·tᵉ + Σ O(tʳ) as t → 0⁺, in which exponents and coefficients may hold parameters.

An expansion holds for each fixed value of the parameters in a region at which the expression is defined for
all small t. Whatever cannot be expanded with certainty raises `Undecided`.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import sympy
from flint import fmpq

from exactkernel.errors import Undecided
from exactkernel.exact import functions
from exactkernel.exact.functions import replaced
from exactkernel.exact.normal import number
from exactkernel.exact.rationals import ONE, ZERO
from exactkernel.exact.real import Number, expression, vanishes
from exactkernel.exact.regions import Region
from exactkernel.limits import checkpoint

Exponent: TypeAlias = sympy.Expr
_CONSTANT = sympy.S.Zero
_ANALYTIC = frozenset(
    (
        "exp",
        "log",
        "sin",
        "cos",
        "tan",
        "sinh",
        "cosh",
        "tanh",
        "sech",
        "asin",
        "acos",
        "atan",
        "asinh",
        "erf",
    )
)
_MULTIPLIED_OUT = 16  # the highest such power
_MOST_TERMS = 200
_VARIABLE = sympy.Dummy(real=True)


@dataclass(frozen=True, eq=False)
class Series:
    terms: Mapping[Exponent, Number]
    remainders: frozenset[Exponent] = frozenset()

    @property
    def exponents(self) -> frozenset[Exponent]:
        return self.remainders.union(self.terms)

    @property
    def is_constant(self) -> bool:
        return not self.remainders and set(self.terms) <= {_CONSTANT}

    @property
    def constant(self) -> Number:
        return self.terms.get(_CONSTANT, ZERO)


def monomial(coefficient: Number, exponent: Exponent = _CONSTANT) -> Series:
    return Series({} if vanishes(coefficient) else {exponent: coefficient})


class Expander:
    """Arithmetic on `Series` over a region. Each function contributes `order` terms of its Taylor series."""

    def __init__(self, region: Region, order: int) -> None:
        self.region, self.order = region, order

    def expand(self, expr: sympy.Expr, values: Mapping[sympy.Symbol, Series]) -> Series:
        """Symbols without a value are parameters."""
        checkpoint()
        if expr in values:
            return values[expr]
        if not expr.free_symbols & values.keys():
            return monomial(number(expr))
        parts = [self.expand(argument, values) for argument in expr.args]
        if expr.is_Add:
            return self.sum(parts)
        if expr.is_Mul:
            return self.product(parts)
        if not expr.is_Pow:
            return self._function(expr.func, parts)
        if parts[1].is_constant:
            return self._power(parts[0], parts[1].constant)
        if not self.region.positive(parts[0].constant):
            raise Undecided("the base of a power may not be positive")
        return self._function(sympy.exp, [self.product([parts[1], self._function(sympy.log, parts[:1])])])

    def leading(self, series: Series) -> tuple[Exponent, Number]:
        """The term beside which all else is negligible wherever its coefficient is not 0."""
        if not series.exponents:
            return _CONSTANT, ZERO
        for exponent, coefficient in series.terms.items():
            others = (series.terms.keys() - {exponent}) | series.remainders
            if all(self.region.positive(other - exponent) for other in others):
                return exponent, coefficient
        raise Undecided("no term of an expansion is known to lead")

    def sign(self, series: Series) -> int:
        """For all small t."""
        signs = self.region.signs(self.leading(series)[1])
        if len(signs) > 1 or (0 in signs and series.exponents):
            raise Undecided("the sign of a leading term is not settled")
        return next(iter(signs))

    def sum(self, parts: Iterable[Series]) -> Series:
        parts = list(parts)
        terms = (term for part in parts for term in part.terms.items())
        return self._collected(terms, frozenset().union(*(part.remainders for part in parts)))

    def difference(self, left: Series, right: Series) -> Series:
        return self.sum([left, self.product([monomial(-ONE), right])])

    def product(self, parts: Iterable[Series]) -> Series:
        return functools.reduce(self._times, parts, monomial(ONE))

    def _times(self, left: Series, right: Series) -> Series:
        checkpoint()
        terms = ((e + f, a * b) for e, a in left.terms.items() for f, b in right.terms.items())
        pairs = itertools.chain(
            itertools.product(left.remainders, right.exponents),
            itertools.product(left.terms, right.remainders),
        )
        return self._collected(terms, frozenset(e + f for e, f in pairs))

    def _collected(self, terms: Iterable[tuple[Exponent, Number]], remainders: frozenset[Exponent]) -> Series:
        """Like terms added up, without what a remainder absorbs."""
        kept: list[Exponent] = []
        for remainder in sorted(remainders, key=sympy.default_sort_key):
            if not self._absorbed(remainder, kept):
                kept = [other for other in kept if not self._absorbed(other, [remainder])] + [remainder]
        totals: dict[Exponent, Number] = {}
        for exponent, coefficient in terms:
            totals[exponent] = totals.get(exponent, ZERO) + coefficient
        if len(totals) > _MOST_TERMS:
            raise Undecided("an expansion has too many terms")
        left = {e: c for e, c in totals.items() if not vanishes(c) and not self._absorbed(e, kept)}
        return Series(left, frozenset(kept))

    def _absorbed(self, exponent: Exponent, remainders: list[Exponent]) -> bool:
        return any(-1 not in self.region.evident_signs(exponent - remainder) for remainder in remainders)

    def _taylor(self, coefficients: list[Number], small: Series) -> Series:
        """Σ cₖ·hᵏ + O(hⁿ), for n coefficients and h → 0."""
        if not all(map(self.region.positive, small.exponents)):
            raise Undecided("the argument of a function may have no limit")
        result = Series({}, frozenset(len(coefficients) * exponent for exponent in small.exponents))
        power = monomial(ONE)
        for coefficient in coefficients:
            result = self.sum([result, self._times(power, monomial(coefficient))])
            power = self.sum([self._times(power, small), Series({}, result.remainders)])
        return result

    def _power(self, base: Series, exponent: Number) -> Series:
        whole = isinstance(exponent, fmpq) and exponent.q == 1
        if isinstance(exponent, fmpq) and whole and 0 <= exponent <= _MULTIPLIED_OUT:
            return self.product([base] * int(exponent))
        if not base.exponents:
            if not self.region.positive(exponent):
                raise Undecided("a power of 0 may be undefined")
            return base
        shift, lead = self.leading(base)
        if not (self.region.nonzero(lead) if whole else self.region.positive(lead)):
            raise Undecided("the base of a power may not be positive")
        small = self.difference(self._times(base, monomial(1 / lead, -shift)), monomial(ONE))
        binomials = [
            math.prod(((exponent - j) / (j + 1) for j in range(k)), start=ONE) for k in range(self.order)
        ]
        scale = monomial(functions.power(lead, exponent), sympy.expand(shift * expression(exponent)))
        return self._times(scale, self._taylor(binomials, small))

    def _function(self, function: sympy.FunctionClass, parts: list[Series]) -> Series:
        name, argument = function.__name__, parts[0]
        if all(part.is_constant for part in parts):
            return monomial(functions.apply(function, *(part.constant for part in parts)))
        if name in ("Min", "Max"):
            side = 1 if name == "Max" else -1
            return functools.reduce(lambda a, b: a if self.sign(self.difference(a, b)) == side else b, parts)
        if name in ("Abs", "sign", "IsZero"):
            sign = monomial(fmpq(self.sign(argument)))
            return {"Abs": self._times(argument, sign), "sign": sign, "IsZero": monomial(ZERO)}[name]
        if name == "sinc":
            return self._times(self._function(sympy.sin, parts), self._power(argument, -ONE))
        if name in ("sin", "cos", "exp") and any(self.region.positive(-e) for e in argument.terms):
            return self._at_infinity(name, argument)
        if name == "acos" and argument.constant in (ONE, -ONE):
            return self._arccosine_at_an_end(argument)
        centre = expression(argument.constant)
        needs = functions.conditions_of(function, [centre])
        strict = (self.region.nonzero if c.need == "nonzero" else self.region.positive for c in needs)
        if name not in _ANALYTIC or not all(
            test(c.operands[0]) for test, c in zip(strict, needs, strict=True)
        ):
            raise Undecided(f"{name} may not be analytic at {centre}")
        derivatives = _derivatives(function, self.order)
        coefficients = [number(replaced(derivative, {_VARIABLE: centre})) for derivative in derivatives]
        return self._taylor(coefficients, self.difference(argument, monomial(argument.constant)))

    def _at_infinity(self, name: str, argument: Series) -> Series:
        """Sine and cosine are bounded, and exp(−1/t) is smaller than every power."""
        if name != "exp":
            return Series({}, frozenset([_CONSTANT]))
        if self.sign(argument) > 0:
            raise Undecided("an exponential grows faster than every power")
        return Series({}, frozenset([sympy.Integer(8 * self.order)]))

    def _arccosine_at_an_end(self, cosine: Series) -> Series:
        """acos(v) = 2·asin(√((1 − v)/2)), and acos(−v) = π − acos(v)."""
        side = cosine.constant
        half = self.sum([monomial(ONE / 2), self._times(cosine, monomial(-side / 2))])
        angle = self._function(sympy.asin, [self._power(half, ONE / 2)])
        return self.sum([monomial(number(sympy.pi) * (1 - side) / 2), self._times(angle, monomial(2 * side))])


@functools.lru_cache(maxsize=256)
def _derivatives(function: sympy.FunctionClass, count: int) -> list[sympy.Expr]:
    """f, f′, f″/2!, …."""
    found = [function(_VARIABLE)]
    for k in range(1, count):
        found.append(sympy.expand_mul(found[-1].diff(_VARIABLE) / k))
    return found
