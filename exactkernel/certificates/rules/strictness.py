"""The rank of a strictly positive definite kernel's Gram matrix."""

from dataclasses import dataclass
from typing import ClassVar

from exactkernel.certificates.checker import Evidence, establish, require
from exactkernel.certificates.psd import HasRank
from exactkernel.certificates.rules.step import Step, kernel_by
from exactkernel.certificates.validity import IsValid, kernel_around
from exactkernel.exact import arrays
from exactkernel.kernels.space import space_of
from exactkernel.kernels.subjects import KernelMatrix


@dataclass(frozen=True, eq=False)
class StrictKernel(Evidence):
    """The kernel is strictly positive definite on a domain that holds the points: the rank counts them."""

    settles: ClassVar = (HasRank,)
    on: str
    proof: Step

    def replay(self, claim: HasRank) -> None:
        kernel = kernel_around(claim.matrix, self.on)
        assert isinstance(claim.matrix, KernelMatrix)
        establish(IsValid(kernel), self.proof)
        require(kernel_by(self.proof, space_of(kernel)).strict, "the kernel may be only semidefinite")
        points = claim.matrix.points[claim.matrix.distinct]
        require(not arrays.has_symbols(points), "points that hold parameters may coincide")
        if not arrays.is_rational(points):  # one number may be spelled in two ways
            apart = ((p != q).any() for i, p in enumerate(points) for q in points[:i])
            require(all(apart), "two points are equal")
        require(claim.rank == len(points), "the rank is not the number of distinct points")
