"""A search for points on which a kernel fails, shrunk until a reader can check them."""

import itertools
from collections.abc import Iterator

from flint import ctx

from exactkernel.certificates.psd import NegativeDirection, UnequalPair
from exactkernel.certificates.validity import AsymmetricPair, Witness
from exactkernel.errors import InputError, Undecided
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.real import accurate_ball
from exactkernel.kernels.assumptions import Parameters
from exactkernel.kernels.kernel import Kernel
from exactkernel.kernels.subjects import KernelMatrix
from exactkernel.limits import checkpoint
from exactkernel.matrices.definite import tidied
from exactkernel.matrices.psd import psd_guesses
from exactkernel.validity.points import simple_points

_PARAMETER_SAMPLES = 40
_MOST_POINTS = 32  # unless the kernel is a polynomial, which some larger set is sure to decide


def witnesses(kernel: Kernel) -> Iterator[Witness | AsymmetricPair]:
    samples = list(kernel.assumptions.samples(kernel.parameters, _PARAMETER_SAMPLES))
    dimensions = [kernel.domain.dimension or max(kernel.components, d) for d in (1, 2, 3)]
    bound = kernel.feature_bound
    most = _MOST_POINTS if bound == float("inf") else max(_MOST_POINTS, 4 * int(bound))
    for count in itertools.takewhile(lambda count: count <= most, (2**k for k in itertools.count(2))):
        for dimension, values in itertools.product(dict.fromkeys(dimensions), samples):
            points = arrays.matrix(list(itertools.islice(simple_points(kernel.domain, dimension), count)))
            if found := failure(kernel, points, values):
                yield _shrunk(kernel, found) if isinstance(found, Witness) else found


def failure(kernel: Kernel, points: Array, values: Parameters) -> Witness | AsymmetricPair | None:
    """What seems to be wrong with the Gram matrix on these points, if anything."""
    checkpoint()
    try:
        matrix = KernelMatrix(kernel.for_points(points.shape[1]), points, values)
        guess = next(psd_guesses(matrix))
    except (InputError, Undecided):
        return None
    if isinstance(guess, UnequalPair):
        return AsymmetricPair(points[[guess.row, guess.column]], values)
    if not isinstance(guess, NegativeDirection):
        return None
    with ctx.workprec(1024):
        rational = arrays.vector(accurate_ball(a, 512).mid().fmpq() for a in guess.vector)
        direction = tidied(
            guess.vector if arrays.is_rational(guess.vector) else rational, matrix.balls(range(len(points)))
        )
    support = [i for i, a in enumerate(direction) if a]
    return Witness(points[support], direction[support], values)


def _shrunk(kernel: Kernel, witness: Witness) -> Witness:
    """Drop points, the least simple first, while the rest still fail."""
    chunk = len(witness.points) // 2
    while chunk:
        count = len(witness.points)
        subsets = ([*range(end - chunk), *range(end, count)] for end in range(count, chunk - 1, -chunk))
        failures = (failure(kernel, witness.points[kept], witness.parameters) for kept in subsets if kept)
        smaller = next((found for found in failures if isinstance(found, Witness)), None)
        witness, chunk = (smaller, min(chunk, len(smaller.points) // 2)) if smaller else (witness, chunk // 2)
    return witness
