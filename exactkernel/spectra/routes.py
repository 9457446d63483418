"""Which guesses to put to the checker, and in what order."""

import itertools
from collections.abc import Iterator

from exactkernel.certificates.checker import Evidence, Rejected, Verdict, first_verdict
from exactkernel.certificates.psd import DefiniteBlock, HasRank, IsPSD
from exactkernel.certificates.spectrum import FactoredPolynomial, HasSpectrum
from exactkernel.certificates.validity import ValidKernel
from exactkernel.errors import TooLarge, Undecided
from exactkernel.exact.fields import joined
from exactkernel.exact.real import Real
from exactkernel.kernels.subjects import KernelMatrix, Subject
from exactkernel.matrices.eigenvalues import enclosed_eigenvalues, exact_eigenvalues
from exactkernel.matrices.pivots import minors
from exactkernel.matrices.psd import BY_HAND, psd_guesses
from exactkernel.validity.prove import proofs

_CHEAP_FEATURES = 300
_LARGEST_TRANSCENDENTAL = 8  # beyond these, exact eigenvalues of irrational matrices give way to enclosures
_LARGEST_FIELD_DEGREE = 400


def decide_psd(matrix: Subject) -> Verdict:
    guesses = itertools.chain(_by_validity(matrix), psd_guesses(matrix))
    return first_verdict(IsPSD(matrix), guesses, "no factorisation and no negative direction was found")


def _by_validity(matrix: Subject) -> Iterator[Evidence]:
    if isinstance(matrix, KernelMatrix) and matrix.kernel.feature_bound <= max(matrix.size, _CHEAP_FEATURES):
        try:
            yield from (ValidKernel(str(matrix.kernel.domain), proof) for proof in proofs(matrix.kernel))
        except (Undecided, TooLarge):
            return


def decide_rank(matrix: Subject) -> Verdict:
    """The claim's rank means nothing while the verdict is undecided."""
    reason = "no block was shown to be non-singular"
    try:
        for rank, evidence in _rank_guesses(matrix):
            try:
                return Verdict(HasRank(matrix, rank), evidence)
            except Rejected:
                if matrix.symbols:
                    reason = (
                        f"it is {rank} for generic values of the parameters, and may be less for special ones"
                    )
    except Undecided as error:
        reason = str(error)
    return Verdict(HasRank(matrix, 0), reason=reason)


def _rank_guesses(matrix: Subject) -> Iterator[tuple[int, Evidence]]:
    if matrix.is_square and not (matrix.factors or matrix.symbols or matrix.is_rational or matrix.asymmetry):
        guess = next(psd_guesses(matrix))  # balls prove a full rank without building the exact entries
        if isinstance(guess, DefiniteBlock):
            yield len(guess.pivots), guess
    for minor in minors(matrix.rank_core):
        yield len(minor.rows), minor


def decide_spectrum(matrix: Subject) -> Verdict:
    """Of a symmetric matrix. The claim lists the eigenvalues."""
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
    if matrix.is_rational or matrix.symbols or _modest_field(matrix):
        yield HasSpectrum(matrix, exact_eigenvalues(matrix)), FactoredPolynomial()


def _enclosed_spectrum(matrix: Subject) -> Iterator[tuple[HasSpectrum, Evidence]]:
    if not matrix.symbols:
        for eigenvalues, evidence in enclosed_eigenvalues(matrix, decide_rank(matrix)):
            yield HasSpectrum(matrix, eigenvalues), evidence


def _modest_field(matrix: Subject) -> bool:
    """Whether the characteristic polynomial of an irrational matrix is within reach."""
    if not matrix.factors and matrix.size > 60:
        return False
    core = matrix.spectral_core
    field = joined(frozenset(entry.form.field for entry in core.flat if isinstance(entry, Real)))
    if field.algebraic:
        return len(core) * field.degree(field.families) <= _LARGEST_FIELD_DEGREE or len(core) <= 2
    degree = max(
        entry.form.inside(field).numerator.total_degree() for entry in core.flat if isinstance(entry, Real)
    )
    small = len(core) <= (_LARGEST_TRANSCENDENTAL if len(field.families) <= 2 else BY_HAND // 2 + 1)
    return small and degree * len(core) <= 600
