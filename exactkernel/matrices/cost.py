"""Whether exact work on a rational matrix is within reach. Unlike denominators can put it far out."""

from collections.abc import Iterable

from flint import fmpq, fmpz

from exactkernel.exact.arrays import Array

_SHORT_BITS = 1000
_CHARACTERISTIC_WORK = 5 * 10**10  # size⁴ times the bits of the common denominator: a few seconds
_SOLUTION_BITS = 150_000


def _denominator_bits(entries: Iterable[fmpq], enough: float) -> int:
    """The length of the common denominator, or of a divisor of it that is already more than `enough`."""
    common = fmpz(1)
    for entry in entries:
        if (common := common.lcm(entry.q)).bit_length() > enough:
            break
    return int(common.bit_length())


def characteristic_in_reach(array: Array) -> bool:
    most = max(_SHORT_BITS, _CHARACTERISTIC_WORK / len(array) ** 4)
    return _denominator_bits(array.flat, most) <= most


def solution_in_reach(array: Array) -> bool:
    """By Cramer's rule, a solution is about as long as the common denominators of all rows together."""
    return sum(_denominator_bits(row, _SOLUTION_BITS) for row in array) <= _SOLUTION_BITS
