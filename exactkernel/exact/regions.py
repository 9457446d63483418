"""Sets of values of symbols, and the signs that an expression can take on one."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import sympy
from flint import fmpq

from exactkernel.errors import Undecided
from exactkernel.exact.functions import Condition
from exactkernel.exact.normal import number
from exactkernel.exact.printing import formula_text
from exactkernel.exact.rationals import ZERO, as_rational
from exactkernel.exact.real import Number, expression, factors_of, form_of, is_symbolic, sign

Signs = frozenset[int]
ANY, POSITIVE, NONNEGATIVE = Signs((-1, 0, 1)), Signs((1,)), Signs((0, 1))


@dataclass(frozen=True, eq=False)
class Interval:
    """An end that is None is infinite. With `whole`, only the integers in it."""

    low: Number | None = None
    high: Number | None = None
    low_closed: bool = False
    high_closed: bool = False
    whole: bool = False

    def __contains__(self, value: Number) -> bool:
        if self.whole and not Condition("integer", ()).holds_for(value):
            return False
        above = self.low is None or sign(value - self.low) > -self.low_closed
        return above and (self.high is None or sign(self.high - value) > -self.high_closed)

    def __and__(self, other: Interval) -> Interval:
        lows = [(i.low, not i.low_closed) for i in (self, other) if i.low is not None]
        highs = [(i.high, i.high_closed) for i in (self, other) if i.high is not None]
        (low, low_open), (high, closed) = max(lows, default=(None, True)), min(highs, default=(None, False))
        return Interval(low, high, not low_open, closed, self.whole or other.whole)

    @property
    def empty(self) -> bool:
        if self.low is None or self.high is None:
            return False
        return sign(self.high - self.low) <= -(self.low_closed and self.high_closed)

    def __str__(self) -> str:
        low = "-oo" if self.low is None else formula_text(self.low)
        high = "oo" if self.high is None else formula_text(self.high)
        return f"{'[' if self.low_closed else '('}{low},{high}{']' if self.high_closed else ')'}"

    def samples(self) -> Iterator[fmpq]:
        """Rational members, simplest first, without end unless the interval has few."""
        ends = [fmpq(int(float(end))) for end in (self.low, self.high) if end is not None]
        centre = ZERO if ZERO in self else min(ends, key=abs)
        width = math.inf if len(ends) < 2 else float(self.high - self.low)  # type: ignore[operator]
        if width == 0:
            yield from [self.low] if isinstance(self.low, fmpq) else []
            return
        unit = fmpq(1, 2 ** max(0, math.ceil(-math.log2(width)))) if width < 1 else fmpq(1)
        if width < 1:
            centre = unit * int(float(self.low / unit))
        for height in itertools.count(1):
            if self.whole and height > width + 3:
                return
            for q in range(1, 2 if self.whole else height + 1):
                if math.gcd(height - q, q) == 1:
                    steps = [fmpq(s * (height - q), q) for s in ((1, -1) if height > q else (1,))]
                    yield from (value for step in steps if (value := centre + unit * step) in self)


@dataclass(frozen=True, eq=False)
class Region:
    """Each symbol in its interval (all of R by default), and each fact's expression of one of its signs."""

    bounds: Mapping[sympy.Symbol, Interval] = field(default_factory=dict)
    facts: tuple[tuple[sympy.Expr, Signs], ...] = ()

    def __and__(self, other: Region) -> Region:
        symbols = {*self.bounds, *other.bounds}
        return Region({s: self.interval(s) & other.interval(s) for s in symbols}, self.facts + other.facts)

    def interval(self, symbol: sympy.Symbol) -> Interval:
        return self.bounds.get(symbol, Interval(ZERO, None, True) if symbol.is_nonnegative else Interval())

    def signs(self, value: sympy.Expr | Number) -> Signs:
        """Every sign that the value takes where it is defined in the region, and perhaps more."""
        expr = value if isinstance(value, sympy.Expr) else expression(value)
        try:
            if not expr.free_symbols:
                return Signs((sign(number(expr)),))
            found = self._by_structure(expr)
            return found if len(found) == 1 else found & self._by_factors(number(expr))
        except Undecided:
            return ANY

    def nonnegative(self, value: sympy.Expr | Number) -> bool:
        return self.signs(value) <= NONNEGATIVE

    def positive(self, value: sympy.Expr | Number) -> bool:
        return self.signs(value) <= POSITIVE

    def nonzero(self, value: sympy.Expr | Number) -> bool:
        return 0 not in self.signs(value)

    def whole(self, expr: sympy.Expr) -> bool:
        if expr.is_Symbol:
            return self.interval(expr).whole
        if expr.is_Pow:
            return self.whole(expr.base) and self.whole(expr.exp) and self.nonnegative(expr.exp)
        if expr.is_Add or expr.is_Mul or isinstance(expr, sympy.Abs | sympy.Min | sympy.Max):
            return all(map(self.whole, expr.args))
        return bool(expr.is_integer) or isinstance(expr, sympy.factorial | sympy.binomial)

    def satisfies(self, condition: Condition) -> bool:
        """True proves that the condition holds all over the region."""
        first = condition.operands[0]
        if condition.need == "integer":
            return self.whole(first)
        if condition.need != "power":
            return bool(getattr(self, condition.need)(first))
        base, exponent = self.signs(first), condition.operands[1]
        return (0 not in base or self.positive(exponent)) and (-1 not in base or self.whole(exponent))

    def _by_structure(self, expr: sympy.Expr) -> Signs:
        if expr.is_Symbol:
            return self._of_polynomial(expr)
        if expr.is_Mul:
            return _product(map(self.signs, expr.args))
        if expr.is_Add:
            return _sum([self.signs(term) for term in expr.args])
        if expr.is_Pow:
            base = self.signs(expr.base)
            if expr.exp.is_Integer:
                return Signs(s ** (2 - int(expr.exp) % 2) for s in base if s or expr.exp > 0)
            return base & NONNEGATIVE if expr.exp.is_Rational or -1 not in base else ANY
        name = type(expr).__name__
        if name in ("exp", "cosh", "sech", "erfc", "factorial", "gamma", "besselk"):
            return POSITIVE
        if name in ("sinh", "tanh", "atan", "asin", "asinh", "atanh", "erf", "sign"):
            return self.signs(expr.args[0])
        if name == "log":
            return self.signs(expr.args[0] - 1)
        if name in ("Abs", "Min", "Max"):
            cases = itertools.product(*set(map(self.signs, expr.args)))
            return Signs(abs(s[0]) if name == "Abs" else min(s) if name == "Min" else max(s) for s in cases)
        if name in ("Gcd", "Lcm"):
            nonzero = (any if name == "Gcd" else all)(map(self.nonzero, expr.args))
            return POSITIVE if nonzero else NONNEGATIVE
        return NONNEGATIVE if name in ("acos", "acosh", "IsZero", "binomial") else ANY

    def _by_factors(self, value: Number) -> Signs:
        if not is_symbolic(value):
            return Signs((sign(value),))
        ring, numerator, denominator = form_of(value)
        parts = []
        for polynomial, possible in ((numerator, ANY), (denominator, Signs((-1, 1)))):
            constant, factors = factors_of(polynomial)
            parts.append(Signs((sign(constant),)))
            for factor, count in factors:
                signs = self._of_polynomial(ring.expression(factor)) & possible
                parts.append(Signs(s**count for s in signs))
        return _product(parts) & self._by_facts(value)

    def _by_facts(self, value: Number) -> Signs:
        """From each fact of which the value is a constant multiple."""
        found = ANY
        for fact, signs in self.facts:
            if number(fact) and not is_symbolic(ratio := value / number(fact)):
                found &= _product((signs, Signs((sign(ratio),))))
        return found

    def _of_polynomial(self, expr: sympy.Expr) -> Signs:
        symbols = sorted(expr.free_symbols, key=str)
        if not symbols:
            return self.signs(expr)
        found = self._by_facts(number(expr))
        if not expr.is_polynomial(*symbols):
            return found & self._by_structure(expr)
        polynomial = sympy.Poly(expr, *symbols)
        if len(symbols) == 1 and (polynomial.domain.is_ZZ or polynomial.domain.is_QQ):
            interval = self.interval(symbols[0])
            if all(isinstance(end, fmpq | None) for end in (interval.low, interval.high)):
                return found & _on_interval(polynomial, interval)
        return found & self._on_orthant(polynomial)

    def _on_orthant(self, polynomial: sympy.Poly) -> Signs:
        """Write each bounded symbol through its distances from the ends; the coefficients may then agree."""
        intervals = [self.interval(s) for s in polynomial.gens]
        degrees = polynomial.degree_list()
        if (
            math.prod(d + 1 for d, i in zip(degrees, intervals, strict=True) if i.low or i.high is not None)
            > 5000
        ):
            return ANY
        terms = {powers: number(c) for powers, c in polynomial.terms()}
        for k, interval in enumerate(intervals):
            terms = _from_ends(terms, k, degrees[k], interval)
        parts = []
        for powers, coefficient in terms.items():
            factors = [_distance_signs(*each) for each in zip(intervals, powers, degrees, strict=True)]
            parts.append(_product([Signs((sign(coefficient),)), *factors]))
        found = _sum(parts)
        full = all(i.low is not None and i.high is not None for i in intervals)
        if full and len(terms) == math.prod(d + 1 for d in degrees):
            return found - {0} if len(found) == 2 else found  # Bernstein's basis is nowhere all zero
        return found


def _from_ends(
    terms: dict[tuple[int, ...], Number], k: int, degree: int, interval: Interval
) -> dict[tuple[int, ...], Number]:
    """Rewrite in (t − low)^j or (high − t)^j; with two ends, in Bernstein's basis up to scale."""
    low, high = interval.low, interval.high
    if low is None and high is None:
        return terms
    if low is not None and high is not None:
        top, bottom = [low, high], [1, 1]
    else:
        top, bottom = ([low, 1] if low is not None else [high, -1]), [1]
    result: dict[tuple[int, ...], Number] = {}
    for powers, coefficient in terms.items():
        row = [coefficient]
        for factor in [top] * powers[k] + [bottom] * (degree - powers[k]):
            padded = [ZERO, *row, ZERO]
            row = [padded[j + 1] * factor[0] + padded[j] * sum(factor[1:]) for j in range(len(row) + 1)]
        for j, value in enumerate(row):
            key = (*powers[:k], j, *powers[k + 1 :])
            result[key] = result.get(key, ZERO) + value
    return {powers: value for powers, value in result.items() if value}


def _distance_signs(interval: Interval, power: int, degree: int) -> Signs:
    """The signs of one basis element of `_from_ends`."""
    if interval.low is not None and interval.high is not None:
        touches = (power > 0 and interval.low_closed) or (power < degree and interval.high_closed)
        return NONNEGATIVE if touches else POSITIVE
    if power == 0:
        return POSITIVE
    if interval.low is None and interval.high is None:
        return ANY if power % 2 else NONNEGATIVE
    return NONNEGATIVE if interval.low_closed or interval.high_closed else POSITIVE


def _on_interval(polynomial: sympy.Poly, interval: Interval) -> Signs:
    """By Sturm's theorem, for a square-free polynomial with rational coefficients."""
    low, high = (None if end is None else as_rational(end) for end in (interval.low, interval.high))
    if low is not None and low == high:
        return Signs((int(sympy.sign(polynomial.eval(low))),))
    closed = [(low, interval.low_closed), (high, interval.high_closed)]
    at_ends = [included for end, included in closed if end is not None and polynomial.eval(end) == 0]
    if polynomial.count_roots(low, high) > len(at_ends):
        return ANY
    finite = [end for end in (low, high) if end is not None]
    inside = sum(finite) / 2 if len(finite) == 2 else sum(finite) + (-1 if low is None else 1)
    return Signs((int(sympy.sign(polynomial.eval(inside))), *([0] if any(at_ends) else [])))


def _product(factors: Iterable[Signs]) -> Signs:
    result = POSITIVE
    for signs in factors:
        result = Signs(a * b for a in result for b in signs)
    return result


def _sum(terms: list[Signs]) -> Signs:
    result = Signs((0,)).union(*terms)
    return result if result == ANY or all(0 in term for term in terms) else result - {0}
