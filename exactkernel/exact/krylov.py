"""The characteristic polynomial of a symmetric integer matrix, by Wiedemann's method.

The moments uᵀKⁱu satisfy a shortest recurrence that divides the characteristic polynomial. Modulo any prime
for which that recurrence has the full degree, the two are equal.
"""

import math
import random
from collections.abc import Iterator

from flint import fmpz, fmpz_mat, fmpz_mod_poly_ctx, fmpz_poly, nmod_mat

from exactkernel.limits import checkpoint

_SMALLEST_SIZE, _LONGEST_ENTRY_BITS = 100, 72  # outside these, FLINT's own method is as quick


def _primes() -> Iterator[int]:
    return (p for p in range(2**62 - 1, 2**61, -2) if fmpz(p).is_prime())


def characteristic_by_moments(matrix: fmpz_mat) -> fmpz_poly | None:
    """None where the method does not apply or does not pay, as with repeated eigenvalues."""
    size = matrix.nrows()
    if size < _SMALLEST_SIZE or matrix != matrix.transpose():
        return None
    if max(map(fmpz.bit_length, matrix.entries())) > _LONGEST_ENTRY_BITS:
        return None
    sample = nmod_mat(matrix, next(_primes())).charpoly()
    if sample.gcd(sample.derivative()).degree() > 0:
        return None
    squares = matrix * matrix
    bound = math.prod(2 + squares[i, i].isqrt() for i in range(size))  # on every coefficient, by Hadamard
    moments, result, modulus = _moments(matrix), fmpz_poly(), fmpz(1)
    for prime in _primes():
        checkpoint()
        ring = fmpz_mod_poly_ctx(prime)
        recurrence = ring.minpoly(moments)
        if recurrence.degree() < size:
            return None
        step = (recurrence - ring(result)) * pow(int(modulus), -1, prime)  # Chinese remaindering
        result += fmpz_poly(list(map(int, step.coeffs()))) * modulus
        modulus *= prime
        if modulus > 2 * bound:
            break
    return fmpz_poly([c - modulus if c > bound else c for c in result.coeffs()])


def _moments(matrix: fmpz_mat) -> list[fmpz]:
    """uᵀKⁱu for i < 2n; symmetry gives two of them for each product by K."""
    size = matrix.nrows()
    row, moments = fmpz_mat(1, size, random.Random(0).choices(range(1, 2**16), k=size)), []
    for _ in range(size):
        checkpoint()
        column = row.transpose()
        moments.append((row * column)[0, 0])
        row *= matrix
        moments.append((row * column)[0, 0])
    return moments
