"""The report on an SVM, in the order of a solution by hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from exactkernel.certificates.svm import CommonPoint, SVMProblem
from exactkernel.display.blocks import Block, Conclusion, Equation, Heading, Paragraph, Table, Tex, same
from exactkernel.display.values import MOST_SHOWN, abbreviated, indexed
from exactkernel.exact.arrays import Array
from exactkernel.kernels.subjects import KernelMatrix
from exactkernel.spectra.report import psd_report

if TYPE_CHECKING:
    from exactkernel.models.svm import SVM

ALPHA = Tex("α = ", r"\alpha = ")
_MOST_CORNERS = 8


def svm_report(fit: SVM) -> Iterator[Block]:
    yield from fit.opening()
    if not fit.psd.proved:
        yield Heading("Is the problem convex?")
        yield Paragraph("The KKT conditions prove an optimum only if K is positive semidefinite.")
        yield from psd_report(fit.gram)
        return
    yield from _problem(fit.problem)
    if isinstance(fit.verdict.evidence, CommonPoint):
        yield from _inseparable(fit, fit.verdict.evidence)
        return
    yield from multipliers_report(fit)
    yield from _bias(fit)
    yield from _conditions(fit)
    yield Heading("Predictor")
    yield from fit.weights_report(Tex("w = Σ αᵢyᵢφ(pᵢ) = ", r"w = \sum_i \alpha_i y_i \phi(p_i) = "))
    yield from fit.decision_report("Σ αᵢyᵢ·k(pᵢ,z) + b", r"\sum_i \alpha_i y_i k(p_i,z) + b")
    if fit.exact_margin is None:
        yield Paragraph("Here w = 0, so f is constant and there is no margin.")
    else:
        yield Paragraph("The margin is ", Tex("1/‖w‖ = ", r"1/\|w\| = "), fit.exact_margin, ".")
    if fit.new_point is not None:
        yield from fit.prediction.report()
    if fit.judgement is not None:
        yield Heading("The stated answer")
        yield from fit.judgement.report()


def _problem(problem: SVMProblem) -> Iterator[Block]:
    yield Heading(f"The dual problem, with a {'hard' if problem.C is None else 'soft'} margin")
    bounds: list[Any] = [Tex("αᵢ ≥ 0", r"\alpha_i \ge 0")]
    if problem.C is not None:
        bounds = [Tex("0 ≤ αᵢ ≤ C = ", r"0 \le \alpha_i \le C = "), problem.C]
    yield Paragraph(
        "Maximise ",
        Tex(
            "Σ αᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ",
            r"\sum_i \alpha_i - \tfrac12 \sum_{i,j} \alpha_i\alpha_j y_i y_j K_{ij}",
        ),
        " subject to ",
        Tex("Σ αᵢyᵢ = 0", r"\sum_i \alpha_i y_i = 0"),
        " and ",
        *bounds,
        ". K is positive semidefinite, so the KKT conditions decide what is optimal.",
    )


def weights_table(matrix: KernelMatrix, labels: Array, weights: Array) -> Table:
    header = [same("i"), Tex("pᵢ", "p_i"), Tex("yᵢ", "y_i"), Tex("λᵢ", r"\lambda_i")]
    used = np.flatnonzero(weights).tolist()
    return Table(header, [[i + 1, matrix.points[i], labels[i], weights[i]] for i in used])


def _inseparable(fit: SVM, evidence: CommonPoint) -> Iterator[Block]:
    yield Heading("The classes overlap")
    yield Paragraph(
        "These weights add up to 1 in each class, and ",
        Tex("Σ λᵢyᵢφ(pᵢ) = 0", r"\sum_i \lambda_i y_i \phi(p_i) = 0"),
        ". So one point of feature space lies in the convex hulls of both classes.",
    )
    yield weights_table(fit.subject, fit.problem.labels, evidence.weights)
    yield Conclusion("refuted", "Not separable: there is no hard-margin solution. Give C for a soft margin.")


def _listed(rows: Sequence[int]) -> str:
    numbers = ", ".join(abbreviated([str(i + 1) for i in rows], "…"))
    return f"point{'s' * (len(rows) > 1)} {numbers}" + f" ({len(rows)} in all)" * (len(rows) > MOST_SHOWN)


def multipliers_report(fit: SVM) -> Iterator[Block]:
    yield Heading("Multipliers")
    if fit.alpha_unique:
        yield Paragraph("The only optimum is")
    else:
        yield Paragraph(f"The optimal α fill a set of dimension {fit.dimension}. The one of least norm is")
    yield Equation(ALPHA, fit.multipliers.alpha)
    if fit.dimension and fit.known("corners") and len(fit.corners) <= _MOST_CORNERS:
        yield Paragraph("The optima are exactly the mixtures of")
        yield from map(Equation, fit.optima.corners)
    if fit.known("support_always") is None:
        yield Paragraph(f"Support vectors of this optimum: {_listed(fit.support)}.")
        return
    for title, rows in (
        ("Support vectors" if fit.alpha_unique else "Support vectors of every optimum", fit.support_always),
        ("Support vectors of only some optima", fit.support_sometimes),
        ("On the margin, but never a support vector", fit.touching),
    ):
        if rows:
            yield Paragraph(f"{title}: {_listed(rows)}.")


def _offset(fit: SVM, i: int, relation: Tex) -> Equation:
    found, y, p = fit.multipliers, indexed("y", i + 1), indexed("p", i + 1)
    formula = Tex(f"{y.text} − wᵀφ({p.text}) = ", rf"{y.latex} - w^\top\phi({p.latex}) = ")
    steps = (fit.problem.labels[i], Tex(" − (", " - ("), found.scores[i], same(") = "), found.offsets[i])
    return Equation(same("b"), relation, formula, *steps)


def _bias(fit: SVM) -> Iterator[Block]:
    yield Heading("Bias")
    found = fit.multipliers
    for i in np.flatnonzero(found.support & ~found.capped)[:1].tolist():
        bounds = ("0 < ", indexed("alpha", i + 1), "" if fit.problem.C is None else " < C")
        yield Paragraph("Since ", *bounds, f", complementary slackness puts point {i + 1} on the margin:")
        yield _offset(fit, i, same(" = "))
        return
    yield Paragraph("Every α is 0 or C, so the KKT conditions give only inequalities. The tightest are")
    yield _offset(fit, found.binding[0], Tex(" ≥ ", r" \ge "))
    yield _offset(fit, found.binding[1], Tex(" ≤ ", r" \le "))
    if fit.exact and fit.bias_low == fit.bias_high:
        yield Paragraph("They meet, so ", same("b = "), fit.predictor.bias, ".")
    else:
        yield Paragraph(
            "Every b between them is optimal. What follows takes the middle, ",
            same("b = "),
            fit.predictor.bias,
            ".",
        )


def _conditions(fit: SVM) -> Iterator[Block]:
    yield Heading("KKT conditions")
    problem, soft = fit.problem, fit.problem.C is not None
    header = [
        same("i"),
        Tex("pᵢ", "p_i"),
        Tex("yᵢ", "y_i"),
        Tex("αᵢ", r"\alpha_i"),
        Tex("yᵢf(pᵢ)", "y_i f(p_i)"),
    ]
    columns = [fit.subject.points, problem.labels, fit.multipliers.alpha, fit.functional_margins]
    if soft:
        header, columns = [*header, Tex("ξᵢ", r"\xi_i")], [*columns, fit.exact_slacks]
    if fit.subject.points.shape[1] > 4:
        del header[1], columns[0]
    rows: Sequence[int] = range(problem.size)
    if problem.size > MOST_SHOWN:
        yield Paragraph(f"All {problem.size} points were checked. These are the support vectors:")
        rows = fit.support
    yield Table(header, [[i + 1, *(column[i] for column in columns)] for i in rows])
    primal = Tex("½‖w‖²" + " + C·Σ ξᵢ" * soft, r"\tfrac12\|w\|^2" + r" + C\sum_i \xi_i" * soft)
    yield Paragraph(
        "The primal value ",
        primal,
        " is ",
        fit.exact_primal,
        ", and the dual value is ",
        fit.multipliers.objective,
        ".",
    )
    yield Conclusion("proved", "Optimal: every KKT condition holds, and the duality gap is 0.")
