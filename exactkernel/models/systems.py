"""The least-norm solution of Kβ = y, or the reason that there is none."""

from exactkernel.certificates.checker import Rejected, Verdict, first_verdict
from exactkernel.certificates.enclosed import (
    BallElimination,
    Bounds,
    EnclosesSolution,
    is_narrow,
    solution_balls,
)
from exactkernel.certificates.linear import (
    InRowSpace,
    IsLeastNormSolution,
    IsSolvable,
    LeftNullVector,
    OnlySolution,
)
from exactkernel.errors import InputError
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.kernels.subjects import Subject
from exactkernel.matrices.pivots import minors
from exactkernel.models.enclosures import rising_bits
from exactkernel.spectra.routes import decide_rank


def solution_of(verdict: Verdict) -> Array:
    """Exact or in balls; raises if there is none."""
    claim = verdict.certificate.claim
    if isinstance(claim, EnclosesSolution):
        return claim.solution.values
    if not isinstance(claim, IsLeastNormSolution):
        raise InputError(f"there are no coefficients: {verdict.reason}")
    return claim.solution


def enclosed_least_norm(matrix: Subject, targets: Array) -> Verdict:
    """In balls if the distinct rows are independent, and otherwise exactly."""
    if arrays.has_symbols(targets) or not targets.any():
        return least_norm(matrix, targets)
    for i, first in enumerate(matrix.representatives):
        if targets[i] != targets[first]:
            difference = arrays.zeros(matrix.size)
            difference[[i, first]] = (half := (targets[i] - targets[first]) / 2), -half
            return Verdict(IsSolvable(matrix, targets), LeftNullVector(difference))
    for bits in rising_bits():
        try:
            if is_narrow(balls := solution_balls(matrix, targets, bits)):
                return Verdict(EnclosesSolution(matrix, targets, Bounds.around(balls)), BallElimination(bits))
        except (Rejected, ZeroDivisionError):
            continue
    return least_norm(matrix, targets)


def least_norm(matrix: Subject, targets: Array) -> Verdict:
    """Proved: the claim holds the solution. Refuted: the evidence is the part of y that K cannot reach."""
    rows = matrix.row_space
    rank = decide_rank(matrix)
    full = rank.evidence if getattr(rank.claim, "rank", 0) == rows.shape[1] else None
    if full and (solution := arrays.solve(matrix.entries, targets)) is not None:
        return Verdict(IsLeastNormSolution(matrix, targets, solution), OnlySolution(full))
    basis = list(next(minors(rows)).rows) if arrays.is_rational(rows) and not matrix.factors else slice(None)
    for chosen in (basis, slice(None)):
        images = matrix.times(rows[chosen].T).T  # of the vectors that span the row space
        combination, reached = arrays.projection(images, targets)
        if (reached == targets).all():
            coefficients = arrays.zeros(len(rows))
            coefficients[chosen] = combination
            claim = IsLeastNormSolution(matrix, targets, arrays.product(coefficients, rows))
            return Verdict(claim, InRowSpace(coefficients))
        reason = "there is no solution for generic values of the parameters, but special ones may have one"
        verdict = first_verdict(IsSolvable(matrix, targets), [LeftNullVector(targets - reached)], reason)
        if verdict.refuted:
            break
    return verdict
