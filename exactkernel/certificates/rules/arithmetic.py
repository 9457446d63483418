"""Sums over common divisors, and moments."""

from dataclasses import dataclass
from typing import ClassVar

import sympy

from exactkernel.certificates.checker import require
from exactkernel.certificates.rules.step import Fact, Step, both_sides, require_weight
from exactkernel.exact.functions import Gcd
from exactkernel.kernels.space import Space


@dataclass(frozen=True, eq=False)
class CommonDivisors(Step):
    """gcd(f(x), f(z))^s for s ≥ 0 or, with no exponent, its logarithm; f takes positive whole values.

    Each is a sum over the common divisors of a weight ≥ 0, its Möbius transform: Jordan's totient, or von
    Mangoldt's function.
    """

    theorems: ClassVar = ("Möbius inversion",)
    feature: sympy.Expr
    exponent: sympy.Expr | None

    def derive(self, space: Space) -> Fact:
        left, right = both_sides(self.feature, space)
        require(space.region.whole(left) and space.region.positive(left), "the inputs may not be in N")
        if self.exponent is None:
            return Fact(sympy.log(Gcd(left, right)))
        require_weight(self.exponent, space)
        strict = space.dimension == 1 and left.is_Symbol and space.region.positive(self.exponent)
        return Fact(Gcd(left, right) ** self.exponent, strict=strict and left.name == "x1")


@dataclass(frozen=True, eq=False)
class Moments(Step):
    """Γ(s), or Γ(s)/Γ(s + shift) with shift ≥ 0, at s = f(x) + f(z) > 0.

    By Euler's integrals each is ∫ t^f(x)·t^f(z) dμ(t) for a positive measure μ.
    """

    theorems: ClassVar = ("Euler's integrals",)
    feature: sympy.Expr
    shift: sympy.Expr | None

    def derive(self, space: Space) -> Fact:
        s = sympy.Add(*both_sides(self.feature, space))
        require(space.region.positive(s), "the integral may diverge")
        if self.shift is None:
            return Fact(sympy.gamma(s))
        require_weight(self.shift, space)
        return Fact(sympy.gamma(s) / sympy.gamma(s + self.shift))
