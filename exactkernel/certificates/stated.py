"""That one optimum of an SVM has all of some stated values of α, w and b, or that none has."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import sympy

from exactkernel.certificates.checker import Claim, Evidence, establish, require
from exactkernel.certificates.enclosed import number_text
from exactkernel.certificates.optima import Face
from exactkernel.certificates.psd import require_symmetric
from exactkernel.certificates.svm import Failure, IsOptimum, Multipliers, SVMProblem
from exactkernel.errors import InputError
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.printing import formula_text
from exactkernel.exact.rationals import ONE, ZERO
from exactkernel.exact.real import Number, is_symbolic
from exactkernel.kernels.evaluation import Pairs
from exactkernel.kernels.subjects import KernelMatrix
from exactkernel.notation.vectors import coordinates


@dataclass(frozen=True, eq=False)
class Stated:
    """low ≤ value ≤ high, for b or for an entry of α or w. That of w is Σ αᵢyᵢφ(pᵢ) for its `feature` φ."""

    name: str
    index: int
    low: Number
    high: Number
    feature: sympy.Expr | None = None

    def __post_init__(self) -> None:
        if self.name not in ("α", "w", "b") or (self.name == "w") != (self.feature is not None):
            raise InputError("only α, b, and w with its features, can be stated")
        if is_symbolic(self.low) or is_symbolic(self.high) or self.low > self.high:
            raise InputError(f"{self.symbol} must be a number, or an interval of numbers")

    @property
    def symbol(self) -> str:
        return "b" if self.name == "b" else f"{self.name}{self.index + 1}"

    def cost(self, problem: SVMProblem) -> Array:
        """The c for which this entry of α or w is cᵀα."""
        if self.feature is None:
            cost = arrays.zeros(problem.size)
            cost[self.index] = ONE
            return cost
        require(isinstance(problem.matrix, KernelMatrix), "a bare matrix has no features")
        assert isinstance(problem.matrix, KernelMatrix)
        points = problem.matrix.points
        names = coordinates("x", points.shape[1])
        polynomial = self.feature.free_symbols <= set(names) and self.feature.is_polynomial(*names)
        require(polynomial, "a feature is not a polynomial in the coordinates")
        return np.asarray(Pairs(points, points[:1], {})(self.feature)[:, 0] * problem.labels)

    def at(self, problem: SVMProblem, alpha: Array) -> Number:
        return alpha[self.index] if self.name == "α" else arrays.product(self.cost(problem), alpha)

    def distance(self, low: Number, high: Number) -> Number:
        """From the interval [low, high]."""
        return max(ZERO, low - self.high, self.low - high)

    def __str__(self) -> str:
        low, high = number_text(self.low), number_text(self.high)
        name = self.symbol + (
            "" if self.feature is None else f" (for the feature {formula_text(self.feature)})"
        )
        return f"{name} = {low}" if self.low == self.high else f"{name} in [{low}, {high}]"


@dataclass(frozen=True, eq=False)
class HasOptimumWith(Claim):
    problem: SVMProblem
    stated: tuple[Stated, ...]

    def __post_init__(self) -> None:
        if len({value.symbol for value in self.stated}) != len(self.stated):
            raise InputError("a value is stated twice")
        for value in self.named("α"):
            if not 0 <= value.index < self.problem.size:
                raise InputError(f"there is no {value.symbol}, since there are {self.problem.size} points")

    def named(self, name: str) -> list[Stated]:
        return [value for value in self.stated if value.name == name]

    @cached_property
    def whole_alpha(self) -> Multipliers | None:
        """If every entry is stated exactly."""
        entries = {value.index: value.low for value in self.named("α") if value.low == value.high}
        if len(entries) < self.problem.size:
            return None
        return Multipliers(self.problem, arrays.vector(entries[i] for i in range(len(entries))))

    @cached_property
    def direct_failure(self) -> Failure | None:
        """What goes wrong when a whole α, and the other values with it, are put into the KKT conditions."""
        found = self.whole_alpha
        if found is None or found.infeasibility:
            return None if found is None else found.infeasibility
        for value in self.named("w"):
            entry = value.at(self.problem, found.alpha)
            if gap := value.distance(entry, entry):
                detail = f"Σ αᵢyᵢφ(pᵢ) gives {value.symbol} = {number_text(entry)}"
                return Failure("stationarity in w", None, gap, detail)
        for value in self.named("b"):
            return found.failure(min(max(found.bias_bounds[0], value.low), value.high))
        return found.failure()

    def box_before(self, position: int, face: Face) -> tuple[Array, Array]:
        """The bounds on the tight entries, narrowed by the values stated before this one."""
        lower, upper = face.box
        places = {point: place for place, point in enumerate(face.tight)}
        for value in self.stated[:position]:
            if value.name == "α" and (place := places.get(value.index)) is not None:
                lower[place], upper[place] = max(ZERO, value.low), min(face.cap, value.high)
        return lower, upper

    def statement(self, holds: bool) -> str:
        values = ", ".join(map(str, self.stated[:16])) + ", …" * (len(self.stated) > 16)
        return f"{'an' if holds else 'no'} optimum of {self.problem} has {values}"


def require_optimum(problem: SVMProblem, alpha: Array, optimality: Evidence) -> IsOptimum:
    require(alpha.shape == (problem.size,) and not arrays.has_symbols(alpha), "the shapes differ")
    found = Multipliers(problem, alpha)
    require(not found.infeasibility, "α is not feasible")
    establish(optimum := IsOptimum.of(found), optimality)
    return optimum


@dataclass(frozen=True, eq=False)
class MatchingOptimum(Evidence):
    settles: ClassVar = (HasOptimumWith,)
    alpha: Array
    optimality: Evidence

    def replay(self, claim: HasOptimumWith) -> None:
        optimum = require_optimum(claim.problem, self.alpha, self.optimality)
        for value in claim.stated:
            low, high = optimum.bias_low, optimum.bias_high
            if value.name != "b":
                low = high = value.at(claim.problem, self.alpha)
            require(not value.distance(low, high), f"this optimum has another {value.symbol}")


@dataclass(frozen=True, eq=False)
class FailedCondition(Evidence):
    """All of α is stated, and a KKT condition fails. With linear constraints every optimum meets them."""

    settles: ClassVar = (HasOptimumWith,)
    proves: ClassVar = False

    def replay(self, claim: HasOptimumWith) -> None:
        require_symmetric(claim.problem.matrix)
        require(claim.direct_failure, "no KKT condition is seen to fail")


@dataclass(frozen=True, eq=False)
class OutOfRange(Evidence):
    """The value at this position is beyond a bound that holds at all optima with the values before it.

    `alpha` is any optimum. The multipliers bound the value from below, or from above if it is `too_high`.
    """

    settles: ClassVar = (HasOptimumWith,)
    proves: ClassVar = False
    alpha: Array
    optimality: Evidence
    position: int
    too_high: bool
    multipliers: Array

    def replay(self, claim: HasOptimumWith) -> None:
        optimum = require_optimum(claim.problem, self.alpha, self.optimality)
        require(0 <= self.position < len(claim.stated), "an index is out of place")
        value = claim.stated[self.position]
        if value.name == "b":
            require(value.distance(optimum.bias_low, optimum.bias_high), "that b is optimal")
            return
        face = Face(optimum)
        cost, limit = value.cost(claim.problem), value.high
        if self.too_high:
            cost, limit = -cost, -value.low
        fixed = arrays.product(cost, face.whole(arrays.zeros(len(face.tight))))
        least = face.lower_bound(cost[face.tight], self.multipliers, claim.box_before(self.position, face))
        require(fixed + least > limit, f"an optimum may have that {value.symbol}")
