"""Which guesses to put to the checker, and in what order."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import cast
from weakref import WeakKeyDictionary

from exactkernel import limits
from exactkernel.certificates.checker import Evidence, Rejected, Verdict, first_verdict
from exactkernel.certificates.psd import DefiniteBlock, HasRank, IsPSD
from exactkernel.certificates.rules.step import Step
from exactkernel.certificates.rules.strictness import StrictKernel
from exactkernel.certificates.spectrum import FactoredPolynomial, HasSpectrum
from exactkernel.certificates.validity import ValidKernel
from exactkernel.errors import TooLarge, Undecided
from exactkernel.exact import arrays
from exactkernel.exact.real import Real, common_field
from exactkernel.kernels.kernel import Kernel
from exactkernel.kernels.space import space_of
from exactkernel.kernels.subjects import KernelMatrix, Subject
from exactkernel.matrices.cost import characteristic_in_reach
from exactkernel.matrices.eigenvalues import enclosed_eigenvalues, exact_eigenvalues
from exactkernel.matrices.pivots import minors
from exactkernel.matrices.psd import BY_HAND, psd_guesses
from exactkernel.validity.proofs import FEW_FEATURES, turn_of
from exactkernel.validity.squares import sums_of_squares
from exactkernel.validity.tactics.order import new_search

_SECONDS_PER_POINT = 0.002  # that the search for a proof of validity may take
_LAST_RESORT_SECONDS = 2.0
_LARGEST_TRANSCENDENTAL = 8  # beyond these, exact eigenvalues of irrational matrices give way to enclosures
_LARGEST_ALGEBRAIC, _LARGEST_FIELD_DEGREE = 20, 400

_searches: WeakKeyDictionary[Subject, tuple[float, tuple[str, Step] | None]] = WeakKeyDictionary()


def decide_psd(matrix: Subject) -> Verdict:
    claim, reason = IsPSD(matrix), "no factorisation and no negative direction was found"
    guesses = itertools.chain(_by_features(matrix), _by_rules(matrix), psd_guesses(matrix))
    verdict = first_verdict(claim, guesses, reason)
    if verdict.undecided and (found := _proof_around(matrix, _LAST_RESORT_SECONDS)):
        return first_verdict(claim, [ValidKernel(*found)], verdict.reason)
    return verdict


def _by_features(matrix: Subject) -> Iterator[Evidence]:
    if isinstance(matrix, KernelMatrix) and matrix.kernel.feature_bound <= max(matrix.size, FEW_FEATURES):
        with suppress(Undecided, TooLarge):
            yield from (
                ValidKernel(str(matrix.kernel.domain), proof) for proof in sums_of_squares(matrix.kernel)
            )


def _by_rules(matrix: Subject) -> Iterator[ValidKernel]:
    """A small matrix of numbers is better shown directly; a larger one earns the search more time."""
    if matrix.size > BY_HAND or matrix.symbols:
        seconds = min(_SECONDS_PER_POINT * max(matrix.size, 20), _LAST_RESORT_SECONDS)
        if found := _proof_around(matrix, seconds):
            yield ValidKernel(*found)


def _proof_around(matrix: Subject, seconds: float) -> tuple[str, Step] | None:
    """A domain that holds the points, and a proof that the kernel is valid there."""
    if not isinstance(matrix, KernelMatrix):
        return None
    searched, found = _searches.get(matrix, (0.0, None))
    if found is None and searched < seconds:
        with turn_of(seconds):
            found = next(filter(None, map(_proof_of, _kernels_around(matrix))), None)
        _searches[matrix] = seconds, found
    return found


def _kernels_around(matrix: KernelMatrix) -> Iterator[Kernel]:
    """On its own domain; then, as for min(x,z), on the part of real space in which the points lie."""
    kernel = matrix.kernel
    yield kernel
    if (
        kernel.domain.base == "R"
        and arrays.is_rational(matrix.points)
        and (least := matrix.points.min()) >= 0
    ):
        base = "[0,oo)" if least == 0 else "N" if all(t.q == 1 for t in matrix.points.flat) else "(0,oo)"
        yield kernel.on(f"{base}^{kernel.domain.dimension}")


def _proof_of(kernel: Kernel) -> tuple[str, Step] | None:
    step = None if kernel.open_conditions else new_search(kernel).on(space_of(kernel)).kernel(kernel.expr)
    return None if step is None else (str(kernel.domain), step)


def decide_rank(matrix: Subject) -> Verdict:
    """The claim's rank means nothing while the verdict is undecided."""
    reason = "no block was shown to be non-singular"
    try:
        for rank, evidence in _rank_guesses(matrix):
            try:
                return Verdict(HasRank(matrix, rank), evidence)
            except Rejected:
                if matrix.symbols and not isinstance(evidence, StrictKernel):
                    reason = (
                        f"it is {rank} for generic values of the parameters, and may be less for special ones"
                    )
    except Undecided as error:
        reason = str(error)
    return Verdict(HasRank(matrix, 0), reason=reason)


def _rank_guesses(matrix: Subject) -> Iterator[tuple[int, Evidence]]:
    if isinstance(matrix, KernelMatrix) and matrix.kernel.feature_bound == float("inf"):
        for valid in _by_rules(matrix):
            yield len(matrix.distinct), StrictKernel(valid.on, cast(Step, valid.proof))
    if matrix.is_square and not (matrix.factors or matrix.symbols or matrix.is_rational or matrix.asymmetry):
        guess = next(psd_guesses(matrix))  # balls prove a full rank without building the exact entries
        if isinstance(guess, DefiniteBlock):
            yield len(guess.pivots), guess
    for minor in minors(matrix.rank_core):
        yield len(minor.rows), minor


def decide_spectrum(matrix: Subject) -> Verdict:
    """Of a symmetric matrix. The claim lists the eigenvalues."""
    if (len(matrix.factors[1]) if matrix.factors else matrix.size) > limits.SPECTRUM_SIZE:
        reason = f"they are found for up to {limits.SPECTRUM_SIZE:,} points, or as many features"
        return Verdict(HasSpectrum(matrix, ()), reason=reason)
    reason = "the eigenvalues could not be certified"
    for guesses in (_exact_spectrum, _enclosed_spectrum):
        try:
            for claim, evidence in guesses(matrix):
                try:
                    return Verdict(claim, evidence)
                except Rejected:
                    continue
        except Undecided as error:
            reason = str(error)
    return Verdict(HasSpectrum(matrix, ()), reason=reason)


def _exact_spectrum(matrix: Subject) -> Iterator[tuple[HasSpectrum, Evidence]]:
    if matrix.is_rational:
        in_reach = bool(matrix.factors) or characteristic_in_reach(matrix.entries)
    else:
        in_reach = bool(matrix.symbols) or _modest_field(matrix)
    if in_reach:
        yield HasSpectrum(matrix, exact_eigenvalues(matrix)), FactoredPolynomial()


def _enclosed_spectrum(matrix: Subject) -> Iterator[tuple[HasSpectrum, Evidence]]:
    if not matrix.symbols:
        for eigenvalues, evidence in enclosed_eigenvalues(matrix, decide_rank(matrix)):
            yield HasSpectrum(matrix, eigenvalues), evidence


def _modest_field(matrix: Subject) -> bool:
    """Whether the characteristic polynomial of an irrational matrix is within reach."""
    if not matrix.factors and matrix.size > _LARGEST_ALGEBRAIC:
        return False
    core = matrix.spectral_core
    field = common_field(core.flat)
    if field.algebraic:
        degree = len(core) * field.degree(field.families)
        return len(core) <= 2 or (len(core) <= _LARGEST_ALGEBRAIC and degree <= _LARGEST_FIELD_DEGREE)
    degree = max(
        entry.form.inside(field).numerator.total_degree() for entry in core.flat if isinstance(entry, Real)
    )
    small = len(core) <= (_LARGEST_TRANSCENDENTAL if len(field.families) <= 2 else BY_HAND // 2 + 1)
    return small and degree * len(core) <= 600
