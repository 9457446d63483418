"""On a finite domain, one matrix decides."""

import itertools
from dataclasses import dataclass
from typing import ClassVar

from exactkernel.certificates.checker import Evidence, Rejected, establish, require
from exactkernel.certificates.psd import IsPSD
from exactkernel.certificates.validity import IsValid
from exactkernel.errors import InputError
from exactkernel.exact import arrays
from exactkernel.kernels.kernel import Kernel
from exactkernel.kernels.subjects import KernelMatrix

MOST_POINTS = 512


def whole_gram(kernel: Kernel) -> KernelMatrix:
    """The Gram matrix of every point of the domain."""
    domain = kernel.domain
    require(domain.members and domain.dimension, "the domain is not finite")
    assert domain.dimension is not None
    require(len(domain.members) ** domain.dimension <= MOST_POINTS, "the domain has too many points")
    points = itertools.product(domain.members, repeat=domain.dimension)
    try:
        return KernelMatrix(kernel, arrays.matrix([p for p in points if any(p) or not domain.punctured]))
    except InputError as error:
        raise Rejected(str(error)) from None


@dataclass(frozen=True, eq=False)
class AllPoints(Evidence):
    """The Gram matrix of the whole domain is PSD, and every other one repeats or omits some of its rows."""

    settles: ClassVar = (IsValid,)
    theorems: ClassVar = ("a principal submatrix of a positive semidefinite matrix is one",)
    proof: Evidence

    def replay(self, claim: IsValid) -> None:
        establish(IsPSD(whole_gram(claim.kernel)), self.proof)
