"""Small whole points for exercises to draw from, and what counts as a tidy answer."""

import itertools
import random
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np
from flint import fmpq

from exactkernel.errors import InputError, Undefined
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.kernels.kernel import Kernel

LARGEST_NUMERATOR, LARGEST_DENOMINATOR = 150, 24
_REACH = {1: 5, 2: 3, 3: 1}  # the largest coordinate, by dimension


class Pool:
    """The points of a kernel's domain near the origin, with their Gram matrix in floats for quick guesses."""

    def __init__(self, kernel: Kernel) -> None:
        dimension = kernel.domain.dimension
        if dimension not in _REACH:
            raise InputError("exercises have points with 1, 2 or 3 coordinates; choose such a domain")
        if kernel.parameters:
            raise InputError(f"the parameter {kernel.parameters[0]} needs a value; write it in")
        reach = _REACH[dimension]
        if dimension == 1 and fmpq(-1) not in kernel.domain.interval:
            reach *= 2
        grid = arrays.rational_array(list(itertools.product(range(-reach, reach + 1), repeat=dimension)))
        self.kernel, self.points = kernel, grid[[p in kernel.domain for p in grid]]
        if len(self.points) < 3:
            raise InputError(f"{kernel.domain} has too few small whole points for an exercise")
        try:
            entries = kernel.values(self.points, self.points)
        except Undefined as error:
            raise InputError(f"{error}, or give a domain on which it is defined") from None
        if not arrays.is_rational(entries) or max(entry.height_bits() for entry in entries.flat) > 500:
            raise InputError(
                f"{kernel.text} has no tidy values at whole points; choose a kernel such as (1+dot(x,z))^2"
            )
        self.gram = entries.astype(float)
        self._whole = [tuple(map(int, p)) for p in self.points]
        self._places = {p: i for i, p in enumerate(self._whole)}
        self._weights = [1 / (1 + max(map(abs, p))) ** dimension for p in self._whole]

    def sample(self, generator: random.Random, size: int) -> list[int]:
        """Distinct points, small ones more often. Half the samples are symmetric, for tidy numbers."""
        if size >= len(self.points):
            raise InputError(f"{self.kernel.domain} has only {len(self.points)} small whole points")
        dimension = self.points.shape[1]
        order = generator.sample(range(dimension), dimension)
        signs = generator.choices((1, -1), k=dimension)
        symmetric, chosen = generator.random() < 0.5, dict[int, None]()
        while len(chosen) < size:
            place: int | None = generator.choices(range(len(self.points)), self._weights)[0]
            while place is not None and place not in chosen and len(chosen) < size:
                chosen[place] = None
                image = tuple(s * self._whole[place][i] for s, i in zip(signs, order, strict=True))
                place = self._places.get(image) if symmetric else None
        return list(chosen)

    def block(self, rows: list[int]) -> Any:
        return self.gram[np.ix_(rows, rows)]

    def other(self, generator: random.Random, taken: list[int]) -> Array:
        """A point that is not among those taken."""
        weights = [0 if i in taken else weight for i, weight in enumerate(self._weights)]
        return np.asarray(self.points[generator.choices(range(len(weights)), weights)[0]])


@cache
def pool_of(kernel: Kernel) -> Pool:
    return Pool(kernel)


def is_tidy(values: Iterable[Any]) -> bool:
    """Small fractions with a small common denominator."""
    numbers = arrays.vector(values)
    if not arrays.is_rational(numbers):
        return False
    numerators, denominator = arrays.to_flint(numbers[None, :]).numer_denom()
    return denominator <= LARGEST_DENOMINATOR and all(
        abs(n) <= LARGEST_NUMERATOR for n in numerators.entries()
    )


def looks_tidy(floats: Any, largest_denominator: int = LARGEST_DENOMINATOR) -> bool:
    """A quick guess at `is_tidy`, to spare most of the exact work."""
    multiples = np.outer(np.arange(1, largest_denominator + 1), floats)
    return bool((np.abs(multiples - np.rint(multiples)).max(axis=1) < 1e-7).any())
