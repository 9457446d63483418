"""The report on a Gram matrix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from flint import ctx

from exactkernel.certificates.psd import DefiniteBlock, NegativeDirection, UnequalPair, form_value
from exactkernel.certificates.spectrum import Eigenvalue
from exactkernel.certificates.validity import SumOfSquares, ValidKernel
from exactkernel.display.blocks import Block, Conclusion, Equation, Heading, Paragraph, Table, Tex, same
from exactkernel.display.result import with_values
from exactkernel.display.values import MOST_SHOWN, decimal, shown
from exactkernel.exact import arrays
from exactkernel.exact.balls import between
from exactkernel.kernels.evaluation import Pairs
from exactkernel.kernels.subjects import KernelMatrix, Subject
from exactkernel.matrices.psd import BY_HAND
from exactkernel.validity.explain import FORM, explain_squares, feature_map

if TYPE_CHECKING:
    from exactkernel.spectra.gram import Gram


def gram_report(gram: Gram) -> Iterator[Block]:
    matrix = gram.subject
    yield Heading(f"The {matrix.size}×{matrix.size} matrix")
    yield from show_matrix(matrix, gram.psd.evidence)
    yield from rank_report(gram)
    yield from spectrum_report(gram)
    yield Heading("Is it positive semidefinite?")
    yield from psd_report(gram)


def show_matrix(matrix: Subject, evidence: object = None) -> Iterator[Block]:
    """With Φ as well, if the evidence of validity gives a short feature map."""
    if matrix.size > MOST_SHOWN:
        yield Paragraph("Its top left corner is")
        yield Equation(matrix.block(range(BY_HAND), range(BY_HAND)))
    elif (
        isinstance(matrix, KernelMatrix)
        and isinstance(evidence, ValidKernel)
        and isinstance(evidence.proof, SumOfSquares)
        and 0 < len(evidence.proof.squares) <= BY_HAND
    ):
        pairs = Pairs(matrix.points, matrix.points[:1], {})
        rows = arrays.matrix([pairs(f)[:, 0] for f in feature_map(matrix.kernel, evidence.proof)]).T
        yield Equation(
            Tex("Φ = ", r"\Phi = "),
            rows,
            Tex(",   K = ΦΦᵀ = ", r",\quad K = \Phi\Phi^\top = "),
            matrix.entries,
        )
    else:
        yield Equation(same("K = "), matrix.entries)


def rank_report(gram: Gram) -> Iterator[Block]:
    yield Heading("Rank")
    if not gram.rank_verdict.proved:
        yield Conclusion("undecided", f"The rank is undecided: {gram.rank_verdict.reason}.")
        return
    size, nullity = gram.subject.size, gram.subject.size - gram.rank
    if not nullity:
        small = size <= (MOST_SHOWN if gram.subject.is_rational else BY_HAND // 2 + 1)
        yield Paragraph(
            f"The rank is {size}, so K is invertible",
            *(("; its determinant is ", gram.determinant) if small else ()),
            ".",
        )
    elif size > MOST_SHOWN:
        yield Paragraph(
            f"The rank is {gram.rank}, so the null space has dimension {nullity} and the determinant is 0."
        )
    else:
        yield Paragraph(f"The rank is {gram.rank}, so the determinant is 0. The null space is spanned by")
        yield from map(Equation, gram.null_vectors)


def _eigenvalue_cells(eigenvalue: Eigenvalue) -> list[Any]:
    root = eigenvalue.root
    exact: Any = ""
    if root and root.polynomial.degree <= 2:
        exact = "" if "…" in shown(root.exact).text else root.exact
    elif root:
        exact = f"a root of degree {root.polynomial.degree}"
    count = str(eigenvalue.multiplicity or f"{eigenvalue.count} this close")
    if eigenvalue.low is None or (
        eigenvalue.low == eigenvalue.high and eigenvalue.low.q == 1 and exact != ""
    ):
        return [exact, "", count]
    with ctx.workprec(128):
        return [exact, decimal(between(eigenvalue.low, eigenvalue.high), 15), count]


def spectrum_report(gram: Gram) -> Iterator[Block]:
    yield Heading("Eigenvalues")
    if not gram.spectrum_verdict.proved:
        yield Paragraph(f"Not found: {gram.spectrum_verdict.reason}.")
        return
    rows = [["exact", "certified digits", "multiplicity"], *map(_eigenvalue_cells, gram.spectrum)]
    filled = [j for j in range(3) if any(not isinstance(row[j], str) or row[j] for row in rows[1:])]
    header, *body = ([row[j] for j in filled] for row in rows)
    yield Table(header, body)
    if inertia := gram.known("inertia"):
        yield Paragraph("Inertia: {} positive, {} negative, {} zero.".format(*inertia))
    if gram.show_eigenvectors:
        yield Heading("Eigenvectors")
        if (spaces := gram.known("eigenspaces")) is None:
            yield Paragraph("Not found: they need eigenvalues in closed form.")
        for value, basis in zip(gram.exact_eigenvalues, spaces or (), strict=False):
            yield from (
                Equation(Tex("λ = ", r"\lambda = "), value, Tex(":  ", r":\quad "), v)
                for v in basis[:MOST_SHOWN]
            )


def psd_report(gram: Gram) -> Iterator[Block]:
    matrix, evidence = gram.subject, gram.psd.evidence
    if isinstance(evidence, UnequalPair | NegativeDirection):
        yield from refutation(matrix, evidence)
    elif (
        isinstance(evidence, ValidKernel)
        and isinstance(evidence.proof, SumOfSquares)
        and isinstance(matrix, KernelMatrix)
    ):
        yield from explain_squares(matrix.kernel, evidence.proof)
        yield Paragraph(f"That holds for all points of {evidence.on}, and so for these.")
    elif (
        gram.psd.proved
        and matrix.size <= (BY_HAND if matrix.is_rational else 3)
        and (found := gram.known("factorised"))
    ):
        yield Paragraph(
            Tex("K = LDLᵀ", r"K = LDL^\top"),
            " with no negative entry in D, so ",
            FORM,
            " is a sum of squares:",
        )
        diagonal = arrays.identity(len(found.weights)) * found.weights
        yield (
            Equation(same("L = "), found.rows.T, Tex(",   D = ", r",\quad D = "), diagonal)
            if len(diagonal)
            else Equation(same("K = 0"))
        )
    elif isinstance(evidence, DefiniteBlock):
        size = len(evidence.pivots)
        yield Paragraph(
            "K is" if size == matrix.size else f"A principal block of size {size} has the whole rank, and is",
            " congruent to ",
            Tex("LLᵀ + R", r"LL^\top + R"),
            " for an integer matrix L and a diagonally dominant R. The certificate holds L.",
        )
    elif gram.psd.proved:
        yield Paragraph(f"The proof rests on {'; '.join(gram.psd.rests_on) or 'an exact factorisation'}.")
    texts = {True: "K is positive semidefinite.", False: "K is not positive semidefinite."}
    yield Conclusion(
        gram.psd.outcome,
        f"Undecided: {gram.psd.reason}." if gram.psd.holds is None else texts[gram.psd.holds],
    )


def refutation(matrix: Subject, evidence: UnequalPair | NegativeDirection) -> Iterator[Block]:
    values = with_values(evidence.parameters)
    matrix = matrix.with_values(evidence.parameters) if values else matrix
    if isinstance(evidence, UnequalPair):
        i, j = evidence.row, evidence.column
        block = matrix.block([i, j], [i, j])
        yield Paragraph(
            f"K is not symmetric{values}: entry ({i + 1},{j + 1}) is ",
            block[0, 1],
            f" but entry ({j + 1},{i + 1}) is ",
            block[1, 0],
            ".",
        )
        return
    yield Paragraph(f"The form is negative in this direction{values}:")
    yield Equation(
        same("a = "),
        evidence.vector,
        Tex(",   ", r",\quad "),
        FORM,
        same(" = "),
        form_value(matrix, evidence.vector),
        same(" < 0"),
    )
