"""That a rational matrix is or is not positive semidefinite, and that α solves an SVM on one."""

import contextlib

from flint import fmpq

from exactkernel.certificates.checker import Evidence
from exactkernel.certificates.psd import Factorisation, NegativeDirection, UnequalPair
from exactkernel.certificates.svm import IsOptimum
from exactkernel.coq.kernels import MOST_FRACTIONAL, CoqKernel
from exactkernel.coq.syntax import (
    NotExportable,
    Script,
    argument,
    comment,
    listed,
    listed_on_lines,
    rational,
    require_at_most,
    vector,
)
from exactkernel.coq.validity import SQUARES, contradiction, validity_proof
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.rationals import magnitude, two_to
from exactkernel.exact.regions import Region
from exactkernel.kernels.subjects import KernelMatrix, Subject
from exactkernel.matrices.elimination import eliminate

_SHORT = 40  # bits in exact factors, beyond which rounded ones are quicker to check
_MOST_WORK = 10**8  # in bit operations, for an exact product of matrices


def _defined(matrix: Subject) -> tuple[list[str], CoqKernel | None]:
    """Defines K: from its kernel if Coq can read that, and otherwise by its entries."""
    if matrix.symbols:
        raise NotExportable("the matrix has parameters; give them values")
    notes = []
    if isinstance(matrix, KernelMatrix):
        try:
            written = CoqKernel(matrix.kernel, matrix.points.shape[1])
            gram = f"Definition K := gram {written.applied(matrix.parameters)} p."
            sentences = [*written.definitions(), written.points(matrix.points), gram]
        except NotExportable:
            notes = [comment("Coq takes these entries as given: it does not derive them from the kernel.")]
        else:
            written.require_few(matrix.size)
            return sentences, written
    require_at_most(matrix.size, MOST_FRACTIONAL, "rows and no polynomial kernel")
    if not matrix.is_rational:
        raise NotExportable("the entries of the matrix are not all rational")
    rows = listed_on_lines(listed(map(rational, row)) for row in matrix.entries)
    return [*notes, f"Definition K := matrix {rows}."], None


def psd_script(matrix: Subject, keyword: str = "Theorem") -> Script:
    """Defines K and proves `K_is_psd`: by the kernel's validity, or else by K = LDLᵀ."""
    sentences, written = _defined(matrix)
    statement, preludes = f"{keyword} K_is_psd : psd {matrix.size} K.\n", ["calculate", *SQUARES]
    if written and not written.kernel.parameters:
        with contextlib.suppress(NotExportable):  # the kernel is no polynomial, or is not valid everywhere
            proof = statement + "Proof. apply k_is_valid, every_index; calculate. Qed."
            return Script([*sentences, *validity_proof(written, "Lemma"), proof], "K_is_psd", preludes)
    require_at_most(matrix.size, MOST_FRACTIONAL, "rows and no valid polynomial kernel")
    found = eliminate(matrix.entries, matrix.assumptions.region)
    assert isinstance(found, Factorisation)
    if _bits(found) > _SHORT and (rounded := _rounded(matrix.entries, found)):
        found, preludes = rounded, [*preludes, "dominant"]
        steps = (
            "apply psd_near_squares with factors;\n"
            "    [unfold factors; nonnegative | apply every_pair; calculate | apply every_index; calculate]."
        )
    else:
        steps = (
            "apply psd_ext with (gram (squares factors) (fun i => i)); [apply every_pair; calculate|].\n"
            "  apply psd_squares. unfold factors. nonnegative."
        )
    if len(found.weights) * (matrix.size * _bits(found)) ** 2 > _MOST_WORK:
        raise NotExportable("the matrix is singular or nearly so, and its factors are too long for Coq")
    terms = (f"({rational(d)}, {vector(row)})" for d, row in zip(found.weights, found.rows, strict=True))
    sentences += [
        f"Definition factors : list (R * (nat -> R)) := {listed_on_lines(terms)}.",
        f"{statement}Proof.\n  {steps}\nQed.",
    ]
    return Script(sentences, "K_is_psd", preludes)


def _bits(found: Factorisation) -> int:
    return max((int(entry.height_bits()) for entry in (*found.weights, *found.rows.flat)), default=0)


def _rounded(entries: Array, exact: Factorisation) -> Factorisation | None:
    """Short factors of K − δI that leave a diagonally dominant rest, if K is definite and there are such."""
    size = len(entries)
    if len(exact.weights) < size:
        return None
    for bits in range(8, _bits(exact), 8):
        unit = two_to(magnitude(max(entries.diagonal())) - 2 * bits)
        shift = unit * 2 ** (bits + 2) * size
        found = eliminate(entries - arrays.identity(size) * shift, Region())
        if isinstance(found, Factorisation) and len(found.weights) == size:
            roots = arrays.vector(fmpq((weight / unit).floor().isqrt()) for weight in found.weights)
            rows = arrays.rational_array([[t.round() for t in row] for row in found.rows * roots[:, None]])
            rest = entries - arrays.product(rows.T, rows) * unit
            if (abs(rest).sum(axis=1) <= 2 * rest.diagonal()).all():
                return Factorisation(arrays.ones(size) * unit, rows)
    return None


def not_psd_script(matrix: Subject, evidence: Evidence) -> Script:
    sentences, _ = _defined(matrix)
    if isinstance(evidence, NegativeDirection):
        sentences.append(f"Definition a := {vector(evidence.vector)}.")
    elif not isinstance(evidence, UnequalPair):
        raise NotExportable("a refutation is exported when it is a rational vector")
    pair = (evidence.row, evidence.column) if isinstance(evidence, UnequalPair) else None
    theorem = f"Theorem K_is_not_psd : ~ psd {matrix.size} K.\nProof. intros H. {contradiction(pair)} Qed."
    return Script([*sentences, theorem], "K_is_not_psd", ("calculate",))


def svm_script(claim: IsOptimum) -> Script:
    problem = claim.problem
    psd = psd_script(problem.matrix, "Lemma")
    low, high, value = (rational(t) for t in (claim.bias_low, claim.bias_high, claim.objective))
    alpha = vector(claim.alpha)
    if problem.size * sum(int(a.height_bits()) ** 2 for a in claim.alpha) > _MOST_WORK:
        raise NotExportable("the numbers in α are too long for Coq")
    margin, cap = ("hard", "") if problem.C is None else ("soft", f" {argument(rational(problem.C))}")
    every_b, b = ("", argument(low)) if low == high else (f"forall b, {low} <= b <= {high} -> ", "b")
    sentences = [
        *psd.sentences,
        f"Definition y := {vector(problem.labels)}.",
        f"Definition alpha := {alpha}.",
        f"Definition scores := {vector(claim.multipliers.scores)}.",
        comment(f"The last arguments are {'C, ' * bool(cap)}alpha, the bias and the optimal value.") + "\n"
        f"Theorem alpha_is_optimal :\n"
        f"  {every_b}solves_{margin}_margin {problem.size} K y{cap} alpha {b} {argument(value)}.\n"
        "Proof.\n"
        f"  intros. apply {margin}_zero_gap with scores; [exact K_is_psd | apply every_index |]; calculate.\n"
        "Qed.",
    ]
    return Script(sentences, "alpha_is_optimal", (*psd.preludes, "svm"))
