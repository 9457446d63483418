"""An exact active-set method for a convex quadratic over lower ≤ x ≤ upper, keeping rows·x as it starts."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.rationals import ONE, ZERO
from exactkernel.exact.real import Number
from exactkernel.limits import checkpoint


class Step(NamedTuple):
    """A move of the free entries: to their minimiser, with its multipliers, or down a ray, with none."""

    direction: Array
    multipliers: Array | None


class Objective(Protocol):
    @property
    def rows(self) -> Array: ...

    def gradient(self, x: Array) -> Array: ...

    def step(self, free: list[int], gradient: Array) -> Step: ...


class Minimum(NamedTuple):
    """With no multipliers the objective is unbounded, and `point` is the direction in which it falls."""

    point: Array
    multipliers: Array | None


@dataclass(frozen=True, eq=False)
class Linear:
    rows: Array
    cost: Array

    def gradient(self, x: Array) -> Array:
        return self.cost

    def step(self, free: list[int], gradient: Array) -> Step:
        multipliers, reached = arrays.projection(self.rows[:, free], gradient)
        direction = reached - gradient
        return Step(arrays.primitive(direction), None) if direction.any() else Step(direction, multipliers)


@dataclass(frozen=True, eq=False)
class Norm:
    """½‖x‖²."""

    rows: Array

    def gradient(self, x: Array) -> Array:
        return x

    def step(self, free: list[int], gradient: Array) -> Step:
        multipliers, reached = arrays.projection(self.rows[:, free], gradient)
        return Step(reached - gradient, multipliers)


def minimise(objective: Objective, start: Array, lower: Array, upper: Array | None) -> Minimum:
    """From a feasible start. The steepest entry is freed while x moves; while it stalls, the first entry is
    freed and the first one bound, which is Bland's rule and cannot cycle."""
    x = start.copy()
    movable = np.ones(len(x), bool) if upper is None else lower < upper
    is_free = (x > lower) & (movable if upper is None else x < upper)
    gradient, stalled = objective.gradient(x), False
    while True:
        checkpoint()
        free = np.flatnonzero(is_free).tolist()
        direction, multipliers = objective.step(free, gradient[free])
        if multipliers is None or arrays.product(direction, gradient[free]):
            length, blocking = _longest_move(x, free, direction, lower, upper)
            if multipliers is not None and (length is None or length >= 1):
                length, blocking = ONE, None
            if length is None:
                ray = arrays.zeros(len(x))
                ray[free] = direction
                return Minimum(ray, None)
            if length:
                x[free] += direction * length
                gradient, stalled = objective.gradient(x), False
            if blocking is not None:
                is_free[blocking], stalled = False, not length
                continue
        assert multipliers is not None
        bound = np.flatnonzero(movable & ~is_free)
        slopes = gradient[bound] - arrays.product(multipliers, objective.rows[:, bound])
        gains = np.where(x[bound] == lower[bound], -slopes, slopes)
        useful = np.flatnonzero(gains > ZERO)
        if not len(useful):
            return Minimum(x, multipliers)
        is_free[bound[useful[0 if stalled else gains[useful].argmax()]]] = True
        stalled = True


def _longest_move(
    x: Array, free: list[int], direction: Array, lower: Array, upper: Array | None
) -> tuple[Number | None, int | None]:
    """How far x can go within its bounds, and the first entry that stops it."""
    longest, blocking = None, None
    for i, speed in zip(free, direction, strict=True):
        bounds = lower if speed < 0 else upper
        if speed and bounds is not None:
            length = (bounds[i] - x[i]) / speed
            if longest is None or length < longest:
                longest, blocking = length, i
            if not length:
                break
    return longest, blocking
