"""Reasons why a kernel is valid for no value of a parameter in a whole interval.

Each names a quantity that a valid kernel keeps ≥ 0, and the checker proves it negative on the interval.
A formula that is undefined is not valid either, so every step may take the kernel to be defined.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, TypeAlias

import sympy
from flint import fmpq
from sympy.combinatorics import Permutation

from exactkernel.certificates.checker import Rejected, require
from exactkernel.certificates.ranges import OnValues, ValidOn, is_point, restricted, written_in
from exactkernel.certificates.rules.bochner import fourier_transform, of_distance
from exactkernel.certificates.rules.step import T, profile_region
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.asymptotics import Expander, Series, monomial
from exactkernel.exact.calculus import defined
from exactkernel.exact.normal import identical, number
from exactkernel.exact.printing import symbol
from exactkernel.exact.rationals import ONE, ZERO
from exactkernel.exact.real import Number, expression
from exactkernel.exact.regions import Interval, Region
from exactkernel.exact.rewriting import equal_on, resolved
from exactkernel.kernels.assumptions import Parameters
from exactkernel.kernels.evaluation import Pairs
from exactkernel.kernels.space import Space, space_of
from exactkernel.notation.vectors import (
    DISTANCE_SQUARED,
    DOT,
    X_SQUARED,
    Z_SQUARED,
    coordinates,
    entry_at,
    in_coordinates,
    totals_in,
)

Path: TypeAlias = tuple[sympy.Expr, ...]  # a moving point: its coordinates as rational functions of T → 0⁺

_HIGHEST_ORDER = 24
_MOST_LATTICE_POINTS = 64
_SMALL = {T: monomial(ONE, sympy.S.One)}


class Setting:
    """The kernel on an interval of values of one parameter, with the others fixed."""

    def __init__(self, claim: ValidOn, others: Parameters) -> None:
        self.kernel = restricted(claim.kernel, claim.name, claim.values)
        self.domain, self.others = self.kernel.domain, others
        self.region: Region = self.kernel.assumptions.region
        names = {s.name for s in (*self.kernel.parameters, *self.kernel.assumptions.symbols)} - {claim.name}
        require(set(others) == names, "each of the other parameters needs one value")
        assumed = claim.kernel.assumptions  # they bound the parameter apart from the others
        some = {claim.name: next(assumed.region.interval(symbol(claim.name)).samples(), ZERO)}
        require(assumed.allow({**others, **some}), "the values of the parameters break the assumptions")
        self._values: dict[sympy.Symbol, Number] = {symbol(name): value for name, value in others.items()}
        if claim.values.low is not None and is_point(claim.values):
            self._values[symbol(claim.name)] = claim.values.low

    def fixed(self, expr: sympy.Expr) -> sympy.Expr:
        """With the values that are known written in."""
        value = written_in(expr, self._values)
        require(not value.has(sympy.nan, sympy.zoo, sympy.I), "the formula is undefined at this value")
        return value

    @cached_property
    def expr(self) -> sympy.Expr:
        return self.fixed(self.kernel.expr)

    @cached_property
    def space(self) -> Space:
        return space_of(self.kernel)

    def gram(self, points: Array) -> Array:
        require(points.ndim == 2 and not arrays.has_symbols(points), "the points are not numbers")
        require(points.shape[1] >= self.kernel.components, "the points have too few coordinates")
        self.domain.require_points(points)
        return Pairs(points, points, {})(self.expr)

    def require_inside(self, paths: Sequence[Path], expander: Expander) -> None:
        """The points must lie in the domain for all small T."""
        domain, sizes = self.domain, set(map(len, paths))
        require(len(sizes) == 1 and min(sizes) == (domain.dimension or min(sizes)), "the shapes differ")
        require(min(sizes) >= max(self.kernel.components, 1), "the points have too few coordinates")
        for path in paths:
            plain = all(t.free_symbols <= {T} and t.is_rational_function(T) for t in path)
            require(plain, "a coordinate is not a rational function of x1")
            if not any(t.free_symbols for t in path):
                domain.require_points(arrays.matrix([list(map(number, path))]))
            else:
                require(self._stays_inside(path, expander), "a moving point may leave the domain")

    def _stays_inside(self, path: Path, expander: Expander) -> bool:
        def sign(value: sympy.Expr) -> int:
            return expander.sign(expander.expand(expression(number(value)), _SMALL))

        domain, interval, size = self.domain, self.domain.interval, sympy.Add(*(t**2 for t in path))
        if domain.shape == "finite" or interval.whole or (domain.punctured and sign(size) == 0):
            return False
        if domain.shape != "box":
            return sign(size - 1) == (0 if domain.shape == "sphere" else -1)
        ends = [(interval.low, interval.low_closed, 1), (interval.high, interval.high_closed, -1)]
        return all(
            side * sign(t - expression(end)) > -closed
            for end, closed, side in ends
            if end is not None
            for t in path
        )

    def profile(self, dimension: int = 1) -> sympy.Expr:
        """F with k(x,z) = F(‖x − z‖), if k is symmetric, on a part of the domain of this dimension.

        That part holds a shifted copy of every finite set. In dimension 1 it may be the first axis.
        """
        interval, size = self.domain.interval, self.domain.dimension or max(self.kernel.components, 1)
        unbounded = interval.low is None or interval.high is None
        require(self.domain.shape == "box" and unbounded and not interval.whole, "the domain is too small")
        z, *others = coordinates("z", size)
        on_axis = written_in(
            in_coordinates(self.expr, size), dict.fromkeys([*coordinates("x", size)[1:], *others], ZERO)
        )
        profile = written_in(on_axis, {z: ZERO})
        require(
            not profile.has(sympy.nan, sympy.zoo, sympy.I), "the kernel is not a function of the distance"
        )
        has_axis = dimension == 1 and (size == 1 or ZERO in interval)
        if has_axis and identical(on_axis.xreplace({T: T + z}), profile):
            return resolved(profile, self.space.line(Interval(ZERO, None, True)))
        profile = resolved(profile, self.space.line(Interval(ZERO, None, True)))
        radial = self.space.same(of_distance(profile, self.space), self.expr)
        require(radial, "the kernel is not a function of the distance")
        return profile


def _between(expr: sympy.Expr, x: Path, z: Path, expander: Expander) -> Series:
    """At a pair of moving points. Inner products are formed first, so that ⟨x,x⟩ on a sphere is exactly 1."""
    exact = dict(zip([*coordinates("x", len(x)), *coordinates("z", len(z))], [*x, *z], strict=True))
    products = {total: sympy.Dummy(real=True) for total in (DOT, DISTANCE_SQUARED, X_SQUARED, Z_SQUARED)}
    for total, name in products.items():
        if expr.has(total):
            exact[name] = expression(number(in_coordinates(total, len(x)).xreplace(exact)))
    values = {name: expander.expand(value, _SMALL) for name, value in exact.items()}
    return expander.expand(in_coordinates(expr.xreplace(products), len(x)), values)


@dataclass(frozen=True, eq=False)
class Obstruction(OnValues):
    """`others` gives each other parameter a value."""

    proves: ClassVar = False
    others: Parameters

    def quantity(self, setting: Setting) -> Number:
        """A function of the parameter that is ≥ 0 if the kernel is valid; it checks its side conditions."""
        raise Rejected("this is no evidence by itself")

    def check(self, claim: ValidOn) -> None:
        setting = Setting(claim, self.others)
        require(
            setting.region.positive(-self.quantity(setting)), "the quantity may not be negative throughout"
        )


@dataclass(frozen=True, eq=False)
class NegativeDeterminant(Obstruction):
    """det(A·K·Aᵀ) on fixed points. With one row a in A, that is aᵀKa."""

    points: Array
    rows: Array

    def quantity(self, setting: Setting) -> Number:
        require(self.rows.shape[1:] == (len(self.points),), "the shapes differ")
        require(not arrays.has_symbols(self.rows), "the coefficients are not numbers")
        return arrays.determinant(arrays.product(self.rows, setting.gram(self.points), self.rows.T))


@dataclass(frozen=True, eq=False)
class Asymmetry(Obstruction):
    """−(k(p,q) − k(q,p))²."""

    points: Array

    def quantity(self, setting: Setting) -> Number:
        require(len(self.points) == 2, "two points are needed")
        gram = setting.gram(self.points)
        return -((gram[0, 1] - gram[1, 0]) ** 2)


@dataclass(frozen=True, eq=False)
class NegativeLimit(Obstruction):
    """The leading coefficient of det(A·K·Aᵀ) on moving points. If negative, a small T gives a witness."""

    theorems: ClassVar = ("Taylor's theorem",)
    paths: tuple[Path, ...]
    rows: Array
    order: int

    def quantity(self, setting: Setting) -> Number:
        return self.leading(setting)[1]

    def leading(self, setting: Setting) -> tuple[sympy.Expr, Number]:
        require(self.rows.shape[1:] == (len(self.paths),) and len(self.rows) <= 3, "the shapes differ")
        require(arrays.is_rational(self.rows), "the coefficients are not rational")
        require(1 <= self.order <= _HIGHEST_ORDER, "the order is out of range")
        expander = Expander(setting.region, self.order)
        setting.require_inside(self.paths, expander)
        points = list(enumerate(self.paths))
        gram = {(i, j): _between(setting.expr, p, q, expander) for i, p in points for j, q in points}

        def form(a: Array, b: Array) -> Series:
            return expander.sum(expander.product([monomial(a[i] * b[j]), k]) for (i, j), k in gram.items())

        forms = [[form(a, b) for b in self.rows] for a in self.rows]
        terms = (
            [
                monomial(fmpq(Permutation(list(order)).signature())),
                *(forms[i][j] for i, j in enumerate(order)),
            ]
            for order in itertools.permutations(range(len(forms)))
        )
        return expander.leading(expander.sum(map(expander.product, terms)))


@dataclass(frozen=True, eq=False)
class UndefinedAt(Obstruction):
    """At a pair of points, which may move, the formula's condition of this number fails."""

    paths: tuple[Path, Path]
    condition: int

    def quantity(self, setting: Setting) -> Number:
        """Negative only where the condition fails: 0⁰, log(0) and 1/0 give −1."""
        require(0 <= self.condition < len(setting.kernel.conditions), "an index is out of place")
        condition, expander = setting.kernel.conditions[self.condition], Expander(setting.region, 3)
        setting.require_inside(self.paths, expander)
        x, z = self.paths
        first, *exponent = (
            _between(entry_at(setting.fixed(o), 1), x, z, expander) for o in condition.operands
        )
        if first.exponents:
            require(condition.need in ("positive", "nonnegative"), "the condition may hold")
            return expander.leading(first)[1]
        if condition.need == "power":
            require(exponent[0].is_constant, "the condition may hold")
            return -ONE if setting.region.nonnegative(-exponent[0].constant) else exponent[0].constant
        require(condition.need in ("positive", "nonzero"), "the condition may hold")
        return -ONE


@dataclass(frozen=True, eq=False)
class NegativeSpectrum(Obstruction):
    """The Fourier transform of the profile, in a subspace of this dimension, at a frequency that may move.

    The transform is multiplied by exp(rate·ω²), which keeps its sign and undoes a Gaussian decay.
    """

    theorems: ClassVar = ("Bochner's theorem",)
    dimension: int
    frequency: sympy.Expr
    rate: sympy.Expr

    def quantity(self, setting: Setting) -> Number:
        line = setting.space.line(Interval(ZERO))
        require(
            all(
                defined(e, line) and not e.free_symbols - {T, *setting.region.bounds}
                for e in (self.frequency, self.rate)
            ),
            "the frequency may be undefined",
        )
        scaled = sympy.expand_mul(self.transform(setting) * sympy.exp(self.rate * T**2))
        expander = Expander(setting.region, 6)
        frequency = expander.expand(self.frequency, _SMALL)
        return expander.leading(expander.expand(sympy.powsimp(scaled, combine="exp"), {T: frequency}))[1]

    def transform(self, setting: Setting) -> sympy.Expr:
        """Up to a positive factor. A constant in the profile only adds an atom at 0, and is left out."""
        most = min(setting.domain.dimension or _HIGHEST_ORDER, _HIGHEST_ORDER)
        require(1 <= self.dimension <= most, "the dimension is out of range")
        profile = setting.profile(self.dimension)
        inside = profile_region(profile, Interval(ZERO, None, True), setting.space)
        varying = resolved(profile, inside).as_independent(T, as_Add=True)[1]
        if self.frequency == 0 and varying.has(sympy.cos, sympy.sin):  # ∫F(‖x‖)dx in polar coordinates
            return fourier_transform(T ** (self.dimension - 1) * varying, 1, inside)
        return fourier_transform(varying, self.dimension, inside)


@dataclass(frozen=True, eq=False)
class NegativeAtInfinity(Obstruction):
    """The limit of the profile at great distances: it is the limit of aᵀKa/n² on n far points with aᵢ = 1."""

    def quantity(self, setting: Setting) -> Number:
        expander = Expander(setting.region, 3)
        far = expander.expand(setting.profile(), {T: monomial(ONE, -sympy.S.One)})
        rest = expander.difference(far, monomial(far.constant))
        require(all(map(setting.region.positive, rest.exponents)), "the profile may have no limit")
        return far.constant


@dataclass(frozen=True, eq=False)
class NegativeLatticeSum(Obstruction):
    """Σ (−1)ʲF(|j|·spacing) over all whole j, for a profile that is 0 from `count` spacings on.

    It is the limit of aᵀKa/n on n equally spaced points with alternating signs.
    """

    spacing: fmpq
    count: int

    def quantity(self, setting: Setting) -> Number:
        require(self.spacing > 0 and 1 <= self.count <= _MOST_LATTICE_POINTS, "the lattice is out of range")
        profile, beyond = (
            setting.profile(),
            setting.space.line(Interval(self.count * self.spacing, None, True)),
        )
        require(equal_on(resolved(profile, beyond), sympy.S.Zero, beyond), "the profile may reach further")
        distances = arrays.matrix([[j * self.spacing] for j in range(self.count)])
        values = Pairs(distances, distances[:1], {})(profile)[:, 0]
        return sum((2 * (-1) ** j * value for j, value in enumerate(values)), -values[0])


@dataclass(frozen=True, eq=False)
class NegativeOrthogonal(Obstruction):
    """k(r·e₁, r·e₂), the limit of aᵀKa/n² on r·e₁, …, r·eₙ with aᵢ = 1, if all dimensions are allowed."""

    radius: fmpq

    def quantity(self, setting: Setting) -> Number:
        require(setting.domain.dimension is None, "the dimension is fixed")
        origin = arrays.zeros(1, 1)
        summands = [total.summand for total in totals_in(setting.expr)]
        alike = not setting.kernel.components and not any(map(totals_in, summands))
        require(
            alike and not any(Pairs(origin, origin, {})(summand)[0, 0] for summand in summands),
            "the kernel may tell the coordinates apart, or count them",
        )
        return setting.gram(self.radius * arrays.identity(2))[0, 1]
