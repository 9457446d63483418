"""Where kernels fail: families of point sets in a kernel's domain, in floats."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import sympy
from flint import fmpq

from exactkernel.exact.rationals import simplest_between
from exactkernel.kernels.assumptions import Parameters
from exactkernel.kernels.kernel import Kernel
from exactkernel.validity import patterns
from exactkernel.validity.estimates import FloatPairs, Floats, as_floats
from exactkernel.validity.points import first_points, rational_ends
from exactkernel.validity.shrinking import inside

_LADDER = np.array([m * 10.0**k for k in range(-12, 13) for m in (1, 2, 5)])
_PRIMES = (2, 3, 5, 7, 11, 13, 31, 101, 1009, 10007)


def dimensions(kernel: Kernel, wanted: Iterable[int]) -> list[int]:
    """Those that the kernel allows, for each wanted one."""
    return list(dict.fromkeys(kernel.domain.dimension or max(kernel.components, d) for d in wanted))


class Layouts:
    """Each public method yields point sets of one family. Their points may lie outside the domain."""

    def __init__(self, kernel: Kernel, parameters: Parameters) -> None:
        self.kernel, self.domain, self.parameters = kernel, kernel.domain, parameters
        self._random = np.random.default_rng(0)
        low, high = rational_ends(self.domain.interval)
        self._low = -np.inf if low is None else float(as_floats(low))
        self._high = np.inf if high is None else float(as_floats(high))
        self._round = self.domain.shape in ("ball", "sphere")
        self._continuous = self.domain.shape != "finite" and not self.domain.interval.whole

    def simple(self) -> Iterator[Floats]:
        for dimension in dimensions(self.kernel, (1, 2, 3)):
            yield as_floats(first_points(self.domain, dimension, 24))

    def scaled(self) -> Iterator[Floats]:
        """Near and far: simple shapes of many sizes, also beside the ends and the formula's own constants."""
        if self.domain.shape in ("sphere", "finite"):
            return
        for dimension in dimensions(self.kernel, (1, 2)):
            shape = self._padded(patterns.lattice(min(dimension, 3), 13 if dimension == 1 else 27), dimension)
            steps = sorted(_LADDER[::2] if self._continuous else _LADDER[36::2], key=lambda s: abs(np.log(s)))
            for centre, step in itertools.product(self._landmarks[:3], steps):
                yield self._corner(centre, dimension) + step * shape
            for centre in self._landmarks:
                offsets = np.concatenate(
                    [[0], _LADDER[36:], -_LADDER[36:], _LADDER[35::-1], -_LADDER[35::-1]]
                )
                line = (centre + offsets)[:, None]
                yield self._padded(line - self._home, dimension) + self._corner(self._home, dimension)
                yield from [line * np.ones(dimension)] * (dimension > 1)

    def scattered(self, rounds: int, count: int) -> Iterator[Floats]:
        """At random places, sizes and orientations."""
        for turn in range(rounds):
            wanted = (1, 2, 3, 2, 4, 6)[turn % 6]
            dimension = dimensions(self.kernel, [wanted])[0]
            if self.domain.members:
                yield self._random.choice(as_floats(self.domain.members), size=(count, dimension))
                continue
            rank = min(dimension, wanted)
            shape = patterns.lattice(rank, count) if turn % 4 < 2 else self._random.normal(size=(count, rank))
            frame = self._random.normal(size=(rank, dimension))
            if turn % 5 < 2:
                frame = np.eye(dimension)[self._random.permutation(dimension)[:rank]]
            reach = min(self._high - self._low, self._length * 10 ** self._random.uniform(-1, 1.5))
            centre = self._random.choice(self._landmarks) if turn % 3 == 0 else self._home
            centre = self._folded(centre + reach * self._random.normal(size=dimension))
            size = reach * 10 ** self._random.uniform(-1.5, 0.3) / abs(shape).max()
            yield self._folded(centre + size * shape @ frame)

    def lattices(self, count: int, spacings: int) -> Iterator[Floats]:
        """Grids, hexagonal and denser lattices, at spacings around the kernel's own length."""
        if not self._continuous or self.domain.shape == "sphere":
            return
        most = self.domain.dimension or 5
        ranks = (
            range(1, min(most, 5) + 1)
            if count < 100
            else dict.fromkeys((1, min(most, 2), min(most, 3), min(most, 8)))
        )
        for rank in ranks:
            dimension = dimensions(self.kernel, [rank])[0]
            for kind in ("cubic", "dense", "centred")[: 1 if rank == 1 else 3 if 2 < rank < 6 else 2]:
                shape = self._padded(patterns.lattice(rank, count, kind), dimension)
                yield from self._at_spacings(shape, spacings)

    def stars(self, wanted: Iterable[int]) -> Iterator[Floats]:
        """Orthogonal directions and corners of cubes, which show what fails only in many dimensions."""
        for dimension in dimensions(self.kernel, wanted):
            rank = min(dimension, max(wanted))
            shapes = [
                patterns.shells(np.eye(rank), 1),
                patterns.shells(patterns.cross(rank), 1 + (rank <= 24)),
            ]
            shapes += [patterns.corners(rank)] if rank <= 7 else []
            shapes += [patterns.light_corners(rank, 2)] if 7 < rank <= 16 else []
            for shape in (self._padded(shape, dimension) for shape in shapes):
                if self.domain.shape == "sphere":
                    yield self._folded(shape[1:])
                    yield self._folded(shape - shape[1:].mean(axis=0))
                elif self._continuous:
                    yield self._corner(self._home, dimension) + shape * min(1, (self._high - self._low) / 4)
                    yield from self._at_spacings(shape, 14)
                else:
                    values = as_floats(first_points(self.domain.in_dimension(1), 1, 2))[:, 0]
                    values = np.append(values, 0) if self.domain.punctured else values
                    for first, second in itertools.permutations(values, 2):
                        yield first + (second - first) * shape

    def circles(self, count: int) -> Iterator[Floats]:
        """Regular polygons and evenly spread directions: on a sphere its great circles, elsewhere rings."""
        for dimension in dimensions(self.kernel, (2, 3, 4, 5)) if self._continuous else ():
            sides = (3, 4, 5, 6, 8, 12, 16, 24, 32) if count < 100 else (count // 2 - 1, count)
            rings = (
                [patterns.polygon(n) for n in sides] if dimension == (self.domain.dimension or 2) > 1 else []
            )
            rings += [patterns.spread(min(dimension, 12), count)] if dimension > 2 else []
            for ring in (self._padded(ring, dimension) for ring in rings):
                if self.domain.shape == "sphere":
                    yield ring
                else:
                    yield from self._at_spacings(patterns.shells(ring, 2 if len(ring) < 40 else 1), 8)

    def whole(self, count: int) -> Iterator[Floats]:
        """All of a finite domain; or the first integers, and sets that are closed under divisors."""
        if self._continuous:
            return
        for dimension in dimensions(self.kernel, range(1, 11)):
            side = max(2, math.floor(count ** (1 / dimension) + 1e-9))
            line = self.domain.members or tuple(first_points(self.domain.in_dimension(1), 1, side)[:, 0])
            values = as_floats(line + (fmpq(0),) * (self.domain.punctured and not self.domain.members))
            yield np.array(list(itertools.islice(itertools.product(values, repeat=dimension), count)))[
                :, ::-1
            ]
        dimension = dimensions(self.kernel, [1])[0]
        products = [
            720720,
            2**20,
            6**6,
            *(6 * p * q for p, q in itertools.combinations_with_replacement(_PRIMES[4:], 2)),
        ]
        products += [6 * sympy.nextprime(int(c)) for c in self._landmarks if 2 < c < 2**28]
        for number in products if not self.domain.members else ():
            yield np.array(sympy.divisors(number)[:count], dtype=float)[:, None] * np.ones(dimension)

    def _at_spacings(self, shape: Floats, count: int) -> Iterator[Floats]:
        """The shape at many sizes, pushed inside the domain; the largest fills a bounded one."""
        width = np.ptp(shape, axis=0).max()
        fitting = (
            (self._high - self._low)
            / width
            * (0.99 if not self._round else 0.99 * width / 2 / np.linalg.norm(shape, axis=1).max())
        )
        largest = min(4 * self._length, fitting)
        for rough in largest * np.geomspace(1, 1 / 40, count) if largest > 0 else ():
            exact = fmpq(*rough.as_integer_ratio())
            step = float(simplest_between(exact - exact / count, exact))
            points = self._corner(self._home, shape.shape[1]) + step * shape
            margin = step * width / 200
            points += np.maximum(
                self._low + margin * (not self.domain.interval.low_closed) - points.min(axis=0), 0
            )
            yield points - np.maximum(
                points.max(axis=0) - self._high + margin * (not self.domain.interval.high_closed), 0
            )

    def _folded(self, points: Floats) -> Floats:
        """Brought into the domain by reflection, scaling or rounding."""
        if self._round:
            lengths = np.linalg.norm(points, axis=-1, keepdims=True) + 1e-300
            return points / (lengths if self.domain.shape == "sphere" else np.maximum(1, 1.01 * lengths))
        points = np.where(points < self._low, 2 * self._low - points, points)
        points = np.where(points > self._high, 2 * self._high - points, points)
        return points if self._continuous else np.rint(points)

    def _corner(self, value: float, dimension: int) -> Floats:
        return self._padded(np.array([[value]]), dimension) if self._round else np.full((1, dimension), value)

    @staticmethod
    def _padded(shape: Floats, dimension: int) -> Floats:
        return np.hstack([shape, np.zeros((len(shape), dimension - shape.shape[1]))])

    @cached_property
    def _home(self) -> float:
        """The simplest coordinate."""
        return 0.0 if self._round else float(as_floats(first_points(self.domain.in_dimension(1), 1, 1))[0, 0])

    @cached_property
    def _landmarks(self) -> list[float]:
        """Coordinates near which something may change: the domain's ends, and constants of the formula."""
        constants = sorted(abs(float(c)) for c in self.kernel.expr.atoms(sympy.Rational) if c)[-4:]
        marks = [self._home, self._low, self._high, 1.0, *constants, *(-c for c in constants)]
        return [m for m in dict.fromkeys(marks) if self._low <= m <= self._high and abs(m) < 1e100] or [0.0]

    @cached_property
    def _length(self) -> float:
        """The distance at which the kernel has first changed by half, or else 1."""
        if not self._continuous:
            return 10.0
        dimension = dimensions(self.kernel, [1])[0]
        steps = np.append(0, np.geomspace(1e-12, 1e12, 241))
        start = self._corner(self._home, dimension)
        line = start + self._padded(steps[:, None] * (1 if self._home < self._high else -1), dimension)
        with np.errstate(all="ignore"):
            row = np.broadcast_to(
                FloatPairs(start, line, self.parameters).value(self.kernel.expr), (1, len(line))
            )[0]
            changed = np.flatnonzero((abs(row / row[0] - 1) > 0.5) & inside(self.domain, line))
        return float(steps[changed[0]]) if len(changed) and changed[0] > 1 else 1.0
