"""A power series with non-negative coefficients, applied to a kernel."""

from dataclasses import dataclass
from typing import ClassVar

import sympy

from exactkernel.certificates.checker import require
from exactkernel.certificates.rules.step import Fact, Step, T, at, kernel_by, profile_region
from exactkernel.exact.calculus import analytic
from exactkernel.exact.monotone import Monotonicity
from exactkernel.exact.normal import number
from exactkernel.exact.rationals import ZERO
from exactkernel.exact.regions import Interval
from exactkernel.kernels.space import Space, diagonal


@dataclass(frozen=True, eq=False)
class PowerSeries(Step):
    """F(k), where |k| ≤ `radius` (None is infinite) and F is analytic inside it.

    If every derivative of F is ≥ 0 on (0, R), its Taylor series at 0 converges to it on (−R, R), by
    Bernstein's theorem, and at ±R too if F is continuous there, by Abel's.
    """

    theorems: ClassVar = ("a power series with non-negative coefficients preserves kernels",)
    profile: sympy.Expr
    radius: sympy.Expr | None
    part: Step

    def derive(self, space: Space) -> Fact:
        k, region = kernel_by(self.part, space).formula, space.region
        radius, reached = None, False
        if self.radius is not None:
            require(
                not self.radius.free_symbols and region.positive(self.radius), "the radius is not positive"
            )
            gap = self.radius - diagonal(k)  # |k(x,z)|² ≤ k(x,x)·k(z,z)
            require(region.nonnegative(gap), "the kernel may leave the radius of convergence")
            radius, reached = number(self.radius), not region.positive(gap)
        if region.nonnegative(k):
            values, inside = Interval(ZERO, radius, True, reached), Interval(ZERO, radius, True)
        else:
            values = Interval(None if radius is None else -radius, radius, reached, reached)
            inside = values.interior
        profile_region(self.profile, values, space)
        require(analytic(self.profile, T, space.line(inside)), "the function may not be analytic")
        rising = Monotonicity(T, space.line(Interval(ZERO, radius)), 1)
        require(rising.holds(self.profile), "a Taylor coefficient may be negative")
        return Fact(at(self.profile, k))
