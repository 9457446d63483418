"""That a kernel is, or is not, positive semidefinite on all finite point sets of its domain."""

from dataclasses import dataclass, field
from typing import ClassVar

import sympy

from exactkernel.certificates.checker import Claim, Evidence, Rejected, establish, replay, require
from exactkernel.certificates.psd import IsPSD, NegativeDirection, UnequalPair, require_real
from exactkernel.errors import InputError, Undefined
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.normal import number
from exactkernel.exact.rationals import ZERO
from exactkernel.exact.real import Number, sign, vanishes
from exactkernel.kernels.assumptions import Parameters
from exactkernel.kernels.expansion import expand
from exactkernel.kernels.kernel import Kernel
from exactkernel.kernels.subjects import KernelMatrix, Subject
from exactkernel.notation.vectors import in_coordinates, is_input, multiplied_out


@dataclass(frozen=True, eq=False)
class IsValid(Claim):
    """Defined, symmetric and positive semidefinite on its domain, for all allowed parameters."""

    kernel: Kernel

    def statement(self, holds: bool) -> str:
        return f"{self.kernel} is {'' if holds else 'not '}a valid kernel"


@dataclass(frozen=True, eq=False)
class SameKernel(Claim):
    """`other` is defined and equal to `kernel` wherever that is defined; it may be φ(x)·φ(z) written out."""

    kernel: Kernel
    other: Kernel

    def statement(self, holds: bool) -> str:
        return f"{self.kernel} {'equals' if holds else 'differs from'} {self.other.text}"


def require_defined(kernel: Kernel) -> None:
    for condition in kernel.open_conditions:
        raise Rejected(f"{condition.source} may be undefined on {kernel.domain}")


def _instance(kernel: Kernel, points: Array, parameters: Parameters) -> KernelMatrix:
    require(kernel.assumptions.allow(parameters), "the values of the parameters break the assumptions")
    try:
        matrix = KernelMatrix(kernel, points, parameters)
    except InputError as error:
        raise Rejected(str(error)) from None
    require(not matrix.symbols, "a parameter has no value")
    return matrix


@dataclass(frozen=True, eq=False)
class Witness(Evidence):
    """Points of the domain and coefficients a with aᵀKa < 0."""

    settles: ClassVar = (IsValid,)
    proves: ClassVar = False
    points: Array
    a: Array
    parameters: Parameters = field(default_factory=dict)

    def replay(self, claim: IsValid) -> None:
        replay(IsPSD(_instance(claim.kernel, self.points, self.parameters)), NegativeDirection(self.a))


@dataclass(frozen=True, eq=False)
class AsymmetricPair(Evidence):
    """Two points of the domain with k(p, q) ≠ k(q, p)."""

    settles: ClassVar = (IsValid,)
    proves: ClassVar = False
    points: Array
    parameters: Parameters = field(default_factory=dict)

    def replay(self, claim: IsValid) -> None:
        replay(IsPSD(_instance(claim.kernel, self.points, self.parameters)), UnequalPair(0, 1))


@dataclass(frozen=True, eq=False)
class Square:
    """weight·f(x)·f(z), where f has these coefficients on the expansion's monomials of these numbers."""

    weight: Number
    monomials: tuple[int, ...]
    coefficients: Array


@dataclass(frozen=True, eq=False)
class SumOfSquares(Evidence):
    """k(x,z) = Σ dᵣ fᵣ(x) fᵣ(z) with dᵣ ≥ 0, so aᵀKa = Σ dᵣ (Σᵢ aᵢ fᵣ(pᵢ))² for every point set."""

    settles: ClassVar = (IsValid,)
    theorems: ClassVar = ("an inner product of features is a kernel",)
    squares: tuple[Square, ...]
    reduced: bool  # whether the expansion uses the equations of the domain

    def replay(self, claim: IsValid) -> None:
        kernel, region = claim.kernel, claim.kernel.assumptions.region
        require_defined(kernel)
        expansion = kernel.expansion(self.reduced)
        require(expansion is not None, "the kernel is not a polynomial in a fixed dimension")
        assert expansion is not None
        rest = dict(expansion.entries)
        for square in self.squares:
            require(square.coefficients.shape == (len(square.monomials),), "the shapes differ")
            require_real(arrays.vector([square.weight, *square.coefficients]), region)
            require(region.nonnegative(square.weight), "a weight may be negative")
            for i, a in zip(square.monomials, square.coefficients * square.weight, strict=True):
                for j, b in zip(square.monomials, square.coefficients, strict=True):
                    rest[i, j] = rest.get((i, j), ZERO) - a * b
        require(all(map(vanishes, rest.values())), "the squares do not add up to the kernel")


@dataclass(frozen=True, eq=False)
class ValidKernel(Evidence):
    """The kernel is valid on a domain that holds the points, so its Gram matrix is PSD."""

    settles: ClassVar = (IsPSD,)
    on: str
    proof: Evidence

    def replay(self, claim: IsPSD) -> None:
        establish(IsValid(kernel_around(claim.matrix, self.on)), self.proof)


def kernel_around(matrix: Subject, on: str) -> Kernel:
    """The matrix's kernel on a domain, which must hold its points."""
    require(isinstance(matrix, KernelMatrix), "the matrix does not come from a kernel")
    assert isinstance(matrix, KernelMatrix)
    try:
        kernel = matrix.kernel if on == str(matrix.kernel.domain) else matrix.kernel.on(on)
        kernel.domain.require_points(matrix.points)
    except InputError as error:
        raise Rejected(str(error)) from None
    return kernel


def difference(claim: SameKernel) -> sympy.Expr:
    """other − kernel, in coordinates where the dimension is fixed."""
    gap, dimension = claim.other.expr - claim.kernel.expr, claim.kernel.domain.dimension
    return in_coordinates(gap, dimension) if dimension else multiplied_out(gap)


@dataclass(frozen=True, eq=False)
class ZeroDifference(Evidence):
    """The difference has the normal form 0, given the equations of the domain."""

    settles: ClassVar = (SameKernel,)

    def replay(self, claim: SameKernel) -> None:
        kernel, other = claim.kernel, claim.other
        require(other.domain == kernel.domain, "the domains differ")
        for condition in set(other.conditions) - set(kernel.conditions):
            region = other.domain.region(other.components) & kernel.assumptions.region
            require(region.satisfies(condition), f"{condition.source} may be undefined")
        gap = difference(claim)
        if not vanishes(number(gap)):
            has_inputs = any(map(is_input, gap.free_symbols))
            expansion = (
                expand(gap, kernel.domain, reduced=True) if kernel.domain.dimension and has_inputs else None
            )
            require(expansion is not None and not expansion.entries, "the difference is not zero")


@dataclass(frozen=True, eq=False)
class DifferentValues(Evidence):
    """At the two points the kernel is defined, and the other formula is undefined or has another value."""

    settles: ClassVar = (SameKernel,)
    proves: ClassVar = False
    points: Array
    parameters: Parameters = field(default_factory=dict)

    def replay(self, claim: SameKernel) -> None:
        require(claim.other.domain == claim.kernel.domain, "the domains differ")
        matrix = _instance(claim.kernel, self.points, self.parameters)
        require(matrix.size == 2 and self.points.shape[1] >= claim.other.components, "two points are needed")
        require(all(s.name in self.parameters for s in claim.other.parameters), "a parameter has no value")
        require(claim.other.assumptions.texts == claim.kernel.assumptions.texts, "the assumptions differ")
        try:
            value = claim.other.values(self.points[:1], self.points[1:], self.parameters)[0, 0]
        except Undefined:
            return
        require(sign(value - matrix.entries[0, 1]) != 0, "the values are equal")
