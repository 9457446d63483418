"""Guesses at the spectrum of a symmetric matrix: exact, or enclosed where exact work is out of reach."""

import itertools
from collections.abc import Iterator

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpz_mat

from exactkernel.certificates.checker import Rejected, Verdict
from exactkernel.certificates.spectrum import Eigenvalue, NearlyDiagonal, enclosures
from exactkernel.errors import Undecided
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.balls import ends, precisions
from exactkernel.exact.normal import number
from exactkernel.exact.printing import symbol
from exactkernel.exact.rationals import ONE, ZERO, two_to
from exactkernel.exact.real import Real, expression
from exactkernel.exact.roots import Polynomial
from exactkernel.kernels.subjects import Subject
from exactkernel.limits import checkpoint
from exactkernel.matrices.floats import exponent_of, normalised
from exactkernel.matrices.isolation import isolate

_LARGEST_PATTERN, _MOST_PATTERN_ENTRIES = 8, 4
ACCURACY = 70  # bits, comfortably more than the digits shown


def _zero(count: int) -> Eigenvalue:
    return Eigenvalue(count, ZERO, ZERO, Polynomial([ZERO, ONE]))


def exact_eigenvalues(matrix: Subject) -> tuple[Eigenvalue, ...]:
    """From the factors of the characteristic polynomial, descending."""
    zeros, polynomial = matrix.characteristic
    factors = _by_pattern(matrix) or (polynomial.factors() if polynomial.degree > 0 else [])
    if matrix.symbols:
        if any(factor.degree > 2 for factor, _ in factors):
            raise Undecided("with parameters, eigenvalues of degree 3 or more have no usable closed form")
        found = [
            Eigenvalue(count, None, None, factor, index)
            for factor, count in factors
            for index in reversed(range(factor.degree))
        ]
        return (*found, *[Eigenvalue(zeros, None, None, _zero(0).polynomial)] * bool(zeros))
    guesses = _float_eigenvalues(matrix.spectral_core) if polynomial.degree > 2 else []
    for bits in precisions(ACCURACY):
        found = [_zero(zeros)] * bool(zeros)
        for factor, count in factors:
            intervals = isolate(factor, guesses if factor.degree > 2 else [], bits)
            found += [Eigenvalue(count, *bounds, factor, i) for i, bounds in enumerate(intervals)]
        found.sort(key=lambda eigenvalue: eigenvalue.low, reverse=True)  # type: ignore[arg-type, return-value]
        if all(b.high < a.low for a, b in itertools.pairwise(found)):  # type: ignore[operator]
            return tuple(found)
    raise Undecided("two eigenvalues are too close to tell apart")


def _by_pattern(matrix: Subject) -> list[tuple[Polynomial, int]]:
    """The factors that follow from which entries are equal, as on the corners of a square; else nothing.

    Relations such as √3² = 3 hide them once the entries have been multiplied out.
    """
    if matrix.factors or matrix.is_rational or matrix.size > _LARGEST_PATTERN:
        return []
    values = {entry.expr: entry for entry in matrix.entries.flat if isinstance(entry, Real)}
    if len(values) > _MOST_PATTERN_ENTRIES:
        return []
    names = {expr: symbol(f"entry {i}") for i, expr in enumerate(values)}
    pattern = [[number(names[e.expr]) if isinstance(e, Real) else e for e in row] for row in matrix.entries]
    meanings = {name: expr for expr, name in names.items()}
    found: list[tuple[Polynomial, int]] = []
    for generic, count in Polynomial(arrays.characteristic_polynomial(arrays.matrix(pattern))).factors():
        actual = Polynomial(number(expression(c).xreplace(meanings)) for c in generic.coefficients)
        for factor, repeats in actual.factors():
            earlier = sum(m for other, m in found if other == factor)
            found = [*(pair for pair in found if pair[0] != factor), (factor, earlier + count * repeats)]
    return [(factor, count) for factor, count in found if factor.coefficients[0]]


def _float_eigenvalues(core: Array) -> list[fmpq]:
    with ctx.workprec(64):
        floats, exponent = normalised(arrays.from_flint(arrays.to_balls(core)))
    values = (
        np.linalg.eigvalsh(floats) if np.array_equal(floats, floats.T) else np.linalg.eigvals(floats).real
    )
    return sorted(fmpq(*value.as_integer_ratio()) * two_to(exponent) for value in values.tolist())


def enclosed_eigenvalues(
    matrix: Subject, rank: Verdict
) -> Iterator[tuple[tuple[Eigenvalue, ...], NearlyDiagonal]]:
    """Refines a float eigenbasis until each enclosure is narrow, or is a zero that the rank explains."""
    nullity = matrix.size - getattr(rank.claim, "rank", 0) if rank.proved else 0
    basis = arb_mat(arrays.to_flint(arrays.identity(matrix.size)))
    for bits in (192, 384, 768, 1536, 3072):
        with ctx.workprec(bits + 64):
            basis = _refined(matrix.balls(range(matrix.size)), basis, bits)
            whole = [(entry * arb(2) ** bits).mid().floor().unique_fmpz() for entry in basis.entries()]
            rounded = fmpz_mat(matrix.size, matrix.size, whole)
            try:
                balls = enclosures(matrix, rounded, bits)
            except Rejected:
                continue
            vague = [ball for ball in balls if ball.rel_accuracy_bits() < ACCURACY + 16]
            if len(vague) != nullity or not all(ball.contains(0) for ball in vague):
                continue
        yield _grouped(balls), NearlyDiagonal(rounded, bits, rank.evidence if nullity else None)
    raise Undecided("the smallest eigenvalues are below what 900 digits can resolve")


def _grouped(balls: list[arb]) -> tuple[Eigenvalue, ...]:
    groups: list[Eigenvalue] = []
    for ball in balls:
        low, high = (ZERO, ZERO) if ball.contains(0) else ends(ball)
        margin = abs(low) * two_to(-ACCURACY - 8)
        count, low, high = 1, low - margin, high + margin
        if groups and high >= groups[-1].low:
            last = groups.pop()
            count, low, high = last.count + 1, min(low, fmpq(last.low)), max(high, fmpq(last.high))
        groups.append(Eigenvalue(count, low, high) if low else _zero(count))
    return tuple(groups)


def _refined(matrix: arb_mat, basis: arb_mat, bits: int) -> arb_mat:
    """Rows nearer to eigenvectors. Separated pairs get a first-order rotation; floats rotate each cluster."""
    size = matrix.nrows()
    unit = arb_mat(arrays.to_flint(arrays.identity(size)))
    for _ in range(bits // 16):
        checkpoint()
        for _ in range(8):  # Newton–Schulz restores orthogonality
            drift = (unit - basis * basis.transpose()).mid()
            basis = (basis + drift * basis / 2).mid()
            if max(map(abs, drift.entries())) < arb(2) ** (-bits // 2):
                break
        rotated = arrays.from_flint((basis * matrix * basis.transpose()).mid())
        diagonal = rotated.diagonal().copy()
        np.fill_diagonal(rotated, arb(0))
        coupling = max(entry.abs_upper() for entry in rotated.flat) * size
        if coupling.is_zero() or exponent_of(coupling) < max(map(exponent_of, diagonal)) - bits + 32:
            break
        order = sorted(range(size), key=lambda i: diagonal[i])
        breaks = [k for k in range(1, size) if diagonal[order[k]] - diagonal[order[k - 1]] > 1024 * coupling]
        gaps = diagonal[:, None] - diagonal
        clusters = [order[a:b] for a, b in itertools.pairwise([0, *breaks, size])]
        within = arrays.identity(size)
        for cluster in clusters:
            places = np.ix_(cluster, cluster)
            block = rotated[places] + np.diag(diagonal[cluster] - diagonal[cluster[0]])
            within[places] = np.linalg.eigh(normalised(block)[0])[1].T
            gaps[places], rotated[places] = arb(1), arb(0)
        across = arb_mat((rotated / gaps).tolist()) + unit
        basis = (arb_mat(within.tolist()) * (across * basis)).mid()
    return basis
