"""Intervals, and the signs of a polynomial on a product of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy
from flint import fmpq

from exactkernel.exact.functions import PIECEWISE, Condition
from exactkernel.exact.normal import number
from exactkernel.exact.printing import formula_text
from exactkernel.exact.rationals import ZERO, as_rational
from exactkernel.exact.real import Number, sign

Signs = frozenset[int]
ANY, POSITIVE, NONNEGATIVE, NONZERO = Signs((-1, 0, 1)), Signs((1,)), Signs((0, 1)), Signs((-1, 1))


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
        if self.whole:
            first = PIECEWISE["floor"](self.low)
            return first not in self and first + 1 not in self
        return sign(self.high - self.low) <= -(self.low_closed and self.high_closed)

    @property
    def signs(self) -> Signs:
        negative, positive = self.low is None or self.low < 0, self.high is None or self.high > 0
        return Signs(s for s, taken in ((-1, negative), (0, ZERO in self), (1, positive)) if taken)

    @property
    def interior(self) -> Interval:
        return Interval(self.low, self.high)

    def __str__(self) -> str:
        low = "-oo" if self.low is None else formula_text(self.low)
        high = "oo" if self.high is None else formula_text(self.high)
        return f"{'[' if self.low_closed else '('}{low},{high}{']' if self.high_closed else ')'}"

    def samples(self) -> Iterator[fmpq]:
        """Rational members, simplest first, without end unless the interval has few."""
        ends = [_whole_part(end) for end in (self.low, self.high) if end is not None]
        centre = ZERO if ZERO in self else min(ends, key=abs)
        width = math.inf if self.low is None or self.high is None else float(min(self.high - self.low, 10**9))
        if width == 0:
            yield from [self.low] if isinstance(self.low, fmpq) else []
            return
        unit = fmpq(1, 2 ** max(0, math.ceil(-math.log2(width)))) if width < 1 else fmpq(1)
        if width < 1:
            centre = unit * _whole_part(self.low / unit)
        for height in itertools.count(1):
            if self.whole and height > width + 3:
                return
            for q in range(1, 2 if self.whole else height + 1):
                if math.gcd(height - q, q) == 1:
                    steps = [fmpq(s * (height - q), q) for s in ((1, -1) if height > q else (1,))]
                    yield from (value for step in steps if (value := centre + unit * step) in self)


def _whole_part(value: Number) -> fmpq:
    """Rounded towards 0."""
    return PIECEWISE["floor"](abs(value)) * sign(value)


def on_box(polynomial: sympy.Poly, intervals: list[Interval]) -> Signs:
    """Write each bounded symbol through its distances from the ends; the coefficients may then agree."""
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
        parts.append(product_signs([Signs((sign(coefficient),)), *factors]))
    found = sum_signs(parts)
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


def on_interval(polynomial: sympy.Poly, interval: Interval) -> Signs:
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


def product_signs(factors: Iterable[Signs]) -> Signs:
    result = POSITIVE
    for signs in factors:
        result = Signs(a * b for a in result for b in signs)
    return result


def sum_signs(terms: list[Signs]) -> Signs:
    result = Signs((0,)).union(*terms)
    return result if result == ANY or all(0 in term for term in terms) else result - {0}
