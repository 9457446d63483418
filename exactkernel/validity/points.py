"""Rational points of a domain for searches to try."""

import itertools
import random
from collections.abc import Iterator

from flint import fmpq

from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.kernels.domain import Domain

_PATIENCE = 2000  # repeats in a row, after which a domain counts as exhausted


def simple_points(domain: Domain, dimension: int) -> Iterator[Array]:
    """Distinct points, simplest first. In the end no polynomial vanishes on them but on the whole domain."""
    seen: set[str] = set()
    misses = 0
    for point in _candidates(domain, dimension):
        key = str(point.tolist())
        misses += 1
        if key not in seen and point in domain:
            seen.add(key)
            misses = 0
            yield point
        elif misses > _PATIENCE + 20 * len(seen):
            return


def _candidates(domain: Domain, dimension: int) -> Iterator[Array]:
    values = sorted(domain.members, key=fmpq.height_bits) or list(
        itertools.islice(domain.interval.samples(), 400)
    )
    for count in (2, 3):
        for digits in itertools.islice(itertools.product(values[:count], repeat=dimension), 27):
            yield arrays.vector(reversed(digits))
    if dimension == 1:
        yield from (arrays.vector([value]) for value in values)
    generator = random.Random(0)
    for turn in itertools.count() if values else ():
        point = arrays.vector(generator.choices(values[: 4 + turn // 4], k=dimension))
        if domain.shape == "sphere":  # by stereographic projection, which keeps points rational
            size = point[1:] @ point[1:] if dimension > 1 else fmpq(0)
            point = arrays.vector([(1 - size) * generator.choice((1, -1)), *(2 * point[1:])]) / (1 + size)
        elif domain.shape == "ball":
            point = point / (1 + arrays.product(point, point).floor())
        yield point
