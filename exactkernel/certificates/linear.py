"""That Kβ = y has this solution of least norm, or has none."""

from dataclasses import dataclass
from typing import ClassVar

from exactkernel.certificates.checker import Claim, Evidence, establish, require
from exactkernel.certificates.psd import HasRank, require_real
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.printing import formula_text
from exactkernel.kernels.subjects import Subject


def vector_text(values: Array) -> str:
    text = ", ".join(formula_text(values[:13]))
    return (
        f"({text})"
        if len(values) <= 12 and len(text) <= 200
        else f"the {len(values)} values in the certificate"
    )


@dataclass(frozen=True, eq=False)
class IsLeastNormSolution(Claim):
    """With parameters: for those values at which the solution and its evidence are defined."""

    matrix: Subject
    targets: Array
    solution: Array

    def statement(self, holds: bool) -> str:
        generic = self.matrix.symbols or arrays.has_symbols(self.solution)
        return (
            f"β = {vector_text(self.solution)} is the least-norm solution "
            f"of Kβ = {vector_text(self.targets)}, "
            f"where K is {self.matrix}" + (", for generic values of the parameters" if generic else "")
        )

    def require_solves(self) -> None:
        width = self.matrix.size if self.matrix.is_square else self.matrix.entries.shape[1]
        require(
            self.targets.shape == (self.matrix.size,) and self.solution.shape == (width,), "the shapes differ"
        )
        require((self.matrix.times(self.solution) == self.targets).all(), "Kβ is not y")


@dataclass(frozen=True, eq=False)
class IsSolvable(Claim):
    """With parameters, a refutation covers all allowed values."""

    matrix: Subject
    targets: Array

    def statement(self, holds: bool) -> str:
        count = "a" if holds else "no"
        return f"Kβ = {vector_text(self.targets)} has {count} solution, where K is {self.matrix}"


@dataclass(frozen=True, eq=False)
class OnlySolution(Evidence):
    settles: ClassVar = (IsLeastNormSolution,)
    full_rank: Evidence

    def replay(self, claim: IsLeastNormSolution) -> None:
        claim.require_solves()
        establish(HasRank(claim.matrix, len(claim.solution)), self.full_rank)


@dataclass(frozen=True, eq=False)
class InRowSpace(Evidence):
    """β combines the rows of the subject's `row_space`, so it is orthogonal to the null space."""

    settles: ClassVar = (IsLeastNormSolution,)
    coefficients: Array

    def replay(self, claim: IsLeastNormSolution) -> None:
        claim.require_solves()
        rows = claim.matrix.row_space
        require(self.coefficients.shape == (len(rows),), "the shapes differ")
        require(
            (arrays.product(self.coefficients, rows) == claim.solution).all(), "β is not that combination"
        )


@dataclass(frozen=True, eq=False)
class LeftNullVector(Evidence):
    """vᵀK = 0 while vᵀy ≠ 0."""

    settles: ClassVar = (IsSolvable,)
    proves: ClassVar = False
    vector: Array

    def replay(self, claim: IsSolvable) -> None:
        matrix, region = claim.matrix, claim.matrix.assumptions.region
        require(self.vector.shape == claim.targets.shape == (matrix.size,), "the shapes differ")
        require_real(self.vector, region)
        used = [i for i, entry in enumerate(self.vector) if entry]
        if matrix.is_square and 0 < len(used) <= 2:  # two equal rows, say, need no other entries
            image = arrays.product(self.vector[used], matrix.block(used, range(matrix.size)))
        else:
            image = matrix.transposed_times(self.vector)
        require(arrays.is_zero(image), "vᵀK is not zero")
        require(region.nonzero(arrays.product(self.vector, claim.targets)), "vᵀy may be zero")
