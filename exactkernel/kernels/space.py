"""A domain and assumptions together: the setting in which formulas in x and z are compared."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import sympy

from exactkernel.exact.calculus import defined
from exactkernel.exact.functions import replaced
from exactkernel.exact.normal import number
from exactkernel.exact.printing import symbol
from exactkernel.exact.rationals import ZERO, as_rational
from exactkernel.exact.real import Number, expression
from exactkernel.exact.regions import NONZERO, Interval, Region
from exactkernel.exact.rewriting import equal_on
from exactkernel.kernels.assumptions import Assumptions
from exactkernel.kernels.domain import Domain
from exactkernel.kernels.kernel import Kernel
from exactkernel.notation import vectors
from exactkernel.notation.vectors import DIMENSION, DISTANCE_SQUARED, DOT, X_I, X_SQUARED, Z_I, Z_SQUARED

MOST_COORDINATES = 12  # beyond these, sums over coordinates are not written out
_MOST_MEMBERS = 4
_X, _Z = symbol("x1"), symbol("z1")


@lru_cache(maxsize=20_000)
def inputs_in(expr: sympy.Expr) -> frozenset[str]:
    """Which of "x" and "z" the expression depends on."""
    return frozenset(s.name[0] for s in vectors.symbols_in(expr) if vectors.is_input(s))


def _inputs(expr: sympy.Expr, letter: str) -> list[sympy.Symbol]:
    return [s for s in vectors.symbols_in(expr) if vectors.is_input(s) and s.name[0] == letter]


def diagonal(expr: sympy.Expr) -> sympy.Expr:
    """k(x, x)."""
    return vectors.substitute(expr, {s: symbol("x" + s.name[1:]) for s in _inputs(expr, "z")})


def anchored(expr: sympy.Expr, anchor: sympy.Expr, letter: str = "z") -> sympy.Expr:
    """With every coordinate of this input set to `anchor`."""
    return vectors.substitute(expr, dict.fromkeys(_inputs(expr, letter), anchor))


def negated(expr: sympy.Expr, letter: str) -> sympy.Expr:
    """With this input replaced by its negative."""
    return vectors.substitute(expr, {s: -s for s in _inputs(expr, letter)})


@dataclass(frozen=True)
class Space:
    """`components` is how many coordinates formulas name; every point has at least as many."""

    domain: Domain
    assume: tuple[str, ...]
    components: int

    @property
    def dimension(self) -> int | None:
        return self.domain.dimension

    @property
    def is_small(self) -> bool:
        return self.dimension is not None and self.dimension <= MOST_COORDINATES

    @property
    def assumed(self) -> Region:
        return _assumed(self.assume)

    @cached_property
    def region(self) -> Region:
        return _region(self)

    def line(self, interval: Interval) -> Region:
        """The region in which x1 and z1 are any real numbers of the interval."""
        ends = (None if end is None else expression(end) for end in (interval.low, interval.high))
        return _line(self.assume, *ends, interval.low_closed, interval.high_closed)

    def on(self, domain: Domain) -> Space:
        return Space(domain, self.assume, domain.dimension or self.components)

    def on_box(self, interval: Interval) -> Space:
        """With every coordinate anywhere in the interval."""
        name = "R" if interval.low is None is interval.high else str(interval)
        box = Domain(name + " in Z" * interval.whole, self.dimension, interval=interval)
        return self if box == self.domain else replace(self, domain=box)

    def including(self, anchor: Number) -> Space:
        """A space that holds this one and the point whose coordinates are all `anchor`."""
        interval, shape = self.domain.interval, self.domain.shape
        inside = anchor in interval if shape == "box" else shape == "ball" and anchor == 0
        if inside and not self.domain.punctured:
            return self
        low, high = interval.low, interval.high
        below, above = low is not None and anchor <= low, high is not None and anchor >= high
        closed = interval.low_closed or below, interval.high_closed or above
        return self.on_box(Interval(anchor if below else low, anchor if above else high, *closed))

    @property
    def distance_squared(self) -> sympy.Expr:
        return (_X - _Z) ** 2 if self.dimension == 1 else DISTANCE_SQUARED

    def defined(self, expr: sympy.Expr) -> bool:
        return defined(expr, self.region)

    def multiplied_out(self, expr: sympy.Expr) -> sympy.Expr:
        """In the fewest kinds of total, using the equations of a sphere or of a small finite set."""
        expr = vectors.multiplied_out(expr)
        if 0 < len(self.domain.members) <= _MOST_MEMBERS:
            totals = [t for t in vectors.totals_in(expr) if not vectors.totals_in(t.summand)]
            expr = replaced(expr, {t: vectors.total(self._interpolated(t.summand)) for t in totals})
        if self.domain.shape == "sphere":
            expr = replaced(expr, {X_SQUARED: sympy.S.One, Z_SQUARED: sympy.S.One})
        return replaced(expr, {DIMENSION: sympy.Integer(self.dimension)}) if self.dimension else expr

    def _interpolated(self, summand: sympy.Expr) -> sympy.Expr:
        members = list(map(as_rational, self.domain.members))
        for name in (X_I, Z_I):
            lagrange = {a: math.prod((name - b) / (a - b) for b in members if b != a) for a in members}
            summand = sympy.Add(*(replaced(summand, {name: a}) * basis for a, basis in lagrange.items()))
        return summand.expand()

    def _with_normal_summands(self, expr: sympy.Expr) -> sympy.Expr:
        forms = {t: expression(number(t.summand)) for t in vectors.totals_in(expr)}
        return replaced(expr, {t: vectors.total(form) for t, form in forms.items() if self.defined(form)})

    def in_coordinates(self, expr: sympy.Expr) -> sympy.Expr:
        return vectors.in_coordinates(expr, self.dimension) if self.dimension and self.is_small else expr

    def same(self, left: sympy.Expr, right: sympy.Expr) -> bool:
        """True proves that two formulas, both defined on the space, agree on it."""
        if left == right:
            return True
        tried = set()
        for rewrite in (None, self.multiplied_out, self._with_normal_summands, self.in_coordinates):
            pair = (rewrite(left), rewrite(right)) if rewrite else (left, right)
            if pair not in tried and equal_on(*pair, self.region):
                return True
            tried.add(pair)
        return False

    def separates(self, formula: sympy.Expr) -> bool:
        """True proves that k(x,x) + k(z,z) − 2k(x,z) > 0 whenever x ≠ z."""
        on_diagonal = diagonal(formula)
        gap = on_diagonal + vectors.swapped(on_diagonal) - 2 * formula
        if gap.has(DOT):
            gap = expression(number(replaced(gap, {DOT: (X_SQUARED + Z_SQUARED - DISTANCE_SQUARED) / 2})))
        unequal = self.region.given(X_I - Z_I, NONZERO)
        positive = [
            t
            for t in vectors.totals_in(gap)
            if t == DISTANCE_SQUARED or (self.region.nonnegative(t.summand) and unequal.positive(t.summand))
        ]
        apart = Region({**self.region.bounds, **dict.fromkeys(positive, Interval(ZERO))}, self.region.facts)
        if positive and apart.positive(gap):
            return True
        pairs = zip(*(vectors.coordinates(letter, self.components) for letter in "xz"), strict=True)
        named = self.components == self.dimension
        return named and all(apart.given(x - z, NONZERO).positive(gap) for x, z in pairs)


@lru_cache(maxsize=256)
def _assumed(texts: tuple[str, ...]) -> Region:
    return Assumptions(texts).region


@lru_cache(maxsize=256)
def _region(space: Space) -> Region:
    return space.domain.region(space.components) & space.assumed


@lru_cache(maxsize=256)
def _line(assume: tuple[str, ...], low: sympy.Expr | None, high: sympy.Expr | None, *closed: bool) -> Region:
    interval = Interval(None if low is None else number(low), None if high is None else number(high), *closed)
    return Region({_X: interval, _Z: interval}) & _assumed(assume)


def space_of(kernel: Kernel) -> Space:
    dimension = kernel.domain.dimension
    components = dimension if dimension and dimension <= MOST_COORDINATES else kernel.components
    return Space(kernel.domain, kernel.assumptions.texts, components)
