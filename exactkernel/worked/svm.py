"""The steps of a support vector machine."""

from collections.abc import Iterator

import numpy as np

from exactkernel.certificates.svm import CommonPoint, SVMProblem
from exactkernel.display.blocks import Block, Conclusion, Directive, Equation, Heading, Table, Tex
from exactkernel.display.templates import formula, literal, say, show, tex
from exactkernel.display.values import MOST_SHOWN, indexed
from exactkernel.exact import arrays
from exactkernel.exact.rationals import ONE, ZERO
from exactkernel.exact.real import ball
from exactkernel.models.svm import SVM
from exactkernel.models.svm_report import multipliers_report
from exactkernel.spectra.report import visible_entries
from exactkernel.worked.givens import define, set_up
from exactkernel.worked.matrix import definiteness_steps, entries_steps, training_steps
from exactkernel.worked.predictor import (
    ENCLOSED,
    closed_form_steps,
    nearly_zero,
    prediction_steps,
    predictor_directive,
)

_COEFFICIENT = r"\alpha_i y_i"
_LARGEST_SYSTEM = 7


def svm_steps(fit: SVM) -> Iterator[Block]:
    problem = fit.problem
    yield Heading(f"A {'hard' if problem.C is None else 'soft'}-margin support vector machine", 0)
    yield from set_up(fit.subject, problem.labels, "labels", fit.classes)
    if problem.C is not None:
        yield define(C=problem.C)
        yield say("Each unit of slack costs $C = @$.", problem.C)
    if not fit.psd.proved:
        yield from entries_steps(fit.gram)
        yield Heading("Is the problem convex?")
        yield say("The KKT conditions prove an optimum only if $K$ is positive semidefinite.")
        yield from definiteness_steps(fit.gram)
        return
    yield from training_steps(fit.gram)
    if isinstance(fit.verdict.evidence, CommonPoint):
        yield Heading("The classes overlap")
        yield from overlap_steps(problem, fit.verdict.evidence)
        yield Conclusion("refuted", "Not separable: there is no hard-margin solution.")
        return
    yield Heading("The dual problem")
    yield Directive("Q := (y_i y_j K_{ij})_{ij}")
    if not fit.verdict.proved:
        yield Conclusion("undecided", f"Undecided: {fit.verdict.reason}.")
        return
    # The constraints hold exactly only of an exact optimum, so rounded values are bound after them.
    opening = (_optimum_directives, _dual_problem) if fit.exact else (_dual_problem, _optimum_directives)
    for step in (*opening, _active_set, _bias, _conditions):
        yield from step(fit)
    yield from closed_form_steps(fit.gram, fit.predictor, _COEFFICIENT, with_bias=True)
    if fit.exact_margin is None:
        yield say("Here the weight vector is zero, so $f$ is constant and there is no margin.")
    else:
        yield say(r"The margin, from the boundary to either side in feature space, is $1/\|w\|$:")
        yield show(r"1/\sqrt{\alpha^\top Q \alpha} = @", fit.exact_margin)
    if fit.new_point is not None:
        yield from prediction_steps(fit.prediction, _COEFFICIENT, classify=True)
    if fit.judgement is not None:
        yield Heading("The stated answer")
        yield from fit.judgement.report()


def overlap_steps(problem: SVMProblem, evidence: CommonPoint, entry: str = "K_{ij}") -> Iterator[Block]:
    """`entry` is the LaTeX of the inner product of points i and j."""
    yield define(u=evidence.weights)
    yield say("Give the points the non-negative weights")
    yield show("u = @", evidence.weights)
    yield say(
        r"They add up to 1 in each class, since $\sum_i u_i = 2$ and $\sum_i u_i y_i = 0$. The squared"
        " distance between the two weighted means is"
    )
    yield show(rf"\sum_{{i,j}} u_i u_j y_i y_j {entry} = @", ZERO)
    yield say("So one point lies in the convex hulls of both classes, and no hyperplane can part them.")


def _optimum_directives(fit: SVM) -> Iterator[Block]:
    """`check` solves the problem too, and confirms that our α and b are an optimum of it."""
    yield define(alpha=fit.multipliers.alpha, b=fit.predictor.bias)
    if fit.exact:
        cost = "" if fit.problem.C is None else f", C = {literal(fit.problem.C)}"
        yield Directive(f"A, W, B = svm(k, p, y{cost})", "A = alpha", "B = b")
    else:
        yield Directive(nearly_zero("y^T alpha"))
        yield ENCLOSED
    yield predictor_directive(_COEFFICIENT, fit.problem.size, with_bias=True)
    if fit.problem.C is not None:
        yield define(xi=fit.exact_slacks)


def _dual_problem(fit: SVM) -> Iterator[Block]:
    problem, soft = fit.problem, fit.problem.C is not None
    goal = r"$\tfrac12\|w\|^2 + C\sum_i \xi_i$" if soft else r"$\tfrac12\|w\|^2$"
    constraints = r"$y_i f(p_i) \ge 1 - \xi_i$ and $\xi_i \ge 0$" if soft else r"$y_i f(p_i) \ge 1$"
    bounds = r"$0 \le \alpha_i \le C$" if soft else r"$\alpha_i \ge 0$"
    yield say(
        r"The classifier is the sign of $f(z)$, which is $w^\top\phi(z) + b$. The primal problem minimises"
        f" {goal} subject to {constraints}. With a multiplier for each point, the dual problem maximises"
        rf" $\sum_i \alpha_i - \tfrac12\alpha^\top Q \alpha$ subject to {bounds} and"
        r" $\sum_i \alpha_i y_i = 0$, where $Q_{ij} = y_i y_j K_{ij}$:"
    )
    entries = visible_entries(problem.matrix)
    signs = np.concatenate([problem.labels[: len(entries) - 2], problem.labels[-2:]])
    yield show("Q = @", entries * signs[:, None] * signs)
    yield say("Like $K$, this is positive semidefinite, so the KKT conditions decide what is optimal.")


def _numbered(rows: list[int]) -> str:
    if len(rows) > MOST_SHOWN:
        return f"{len(rows)} points"
    *others, last = (str(i + 1) for i in rows)
    return f"points {', '.join(others)} and {last}" if others else f"point {last}"


def _active_set(fit: SVM) -> Iterator[Block]:
    problem, found = fit.problem, fit.multipliers
    free, capped = (np.flatnonzero(rows).tolist() for rows in (found.support & ~found.capped, found.capped))
    yield Heading("The active set")
    roles = (
        (free, "is positive" if problem.C is None else "lies strictly between 0 and $C$"),
        (capped, "is $C$"),
        (np.flatnonzero(~found.support).tolist(), "is 0"),
    )
    choice = ", and ".join(f"{role} at {_numbered(rows)}" for rows, role in roles if rows)
    yield say(
        "We choose which multipliers sit at a bound and solve for the rest; the KKT table below confirms"
        f" the choice. Here the multiplier {choice}."
    )
    if fit.exact and 0 < len(free) <= _LARGEST_SYSTEM:
        yield say(
            r"A multiplier that is at no bound puts its point on the margin. With $\sum_i \alpha_i y_i = 0$,"
            " that gives the linear system"
        )
        yield _system(problem, free, capped)
    for block in multipliers_report(fit):
        if isinstance(block, Equation) and len(block.parts) == 1:
            yield from _corner(block.parts[0])
        elif not isinstance(block, Heading):
            yield block


def _corner(corner: arrays.Array) -> Iterator[Block]:
    """It is an optimum if it is feasible and has the weight vector and the sum of α."""
    yield Directive(f"c := {literal(corner)}", "Q c = Q alpha", "sum_i c_i = sum_i alpha_i", "y^T c = 0")
    yield show("c = @", corner)


def _system(problem: SVMProblem, free: list[int], capped: list[int]) -> Equation:
    y = problem.labels
    rows = problem.columns(free).T * y[free, None] * y
    matrix = np.block([[rows[:, free], y[free, None]], [y[None, free], arrays.zeros(1, 1)]])
    right = arrays.vector([*[ONE] * len(free), ZERO])
    if capped:
        right = right - np.vstack([rows, y])[:, capped].sum(axis=1) * problem.C
    unknowns = arrays.vector([*(indexed("alpha", i + 1) for i in free), tex("b")])
    return show("@@ = @", matrix, unknowns[:, None], right[:, None])


def _bias(fit: SVM) -> Iterator[Block]:
    found, bias = fit.multipliers, fit.predictor.bias

    def offset(i: int, relation: str) -> Equation:
        scores = rf"\sum_j \alpha_j y_j k(p_j,p_{{{i + 1}}})"
        if relation == "=" and not fit.exact:
            return show(rf"y_{{{i + 1}}} - {scores} = @,\quad b = @", found.offsets[i], bias)
        return show(f"b {relation} y_{{{i + 1}}} - {scores} = @", found.offsets[i])

    yield Heading("The bias")
    if free := np.flatnonzero(found.support & ~found.capped).tolist():
        yield say(f"Point {free[0] + 1} lies on the margin, where $f$ equals the label, so")
        yield offset(free[0], "=")
        return
    yield say(
        "Every multiplier is at a bound, so no point need lie on the margin, and the KKT conditions give only"
        " inequalities. The tightest are"
    )
    yield offset(found.binding[0], r"\ge")
    yield offset(found.binding[1], r"\le")
    if fit.exact and fit.optimum.bias_low == fit.optimum.bias_high:
        yield say("They meet, so $b = @$.", bias)
    else:
        yield say("Every value between them is optimal. We take the midpoint, $b = @$.", bias)


def _role(fit: SVM, i: int) -> str:
    margin = fit.functional_margins[i]
    if margin >= 1:
        return "on the margin" if margin == 1 else "beyond the margin"
    return "inside the margin" if margin > 0 else "misclassified" if margin < 0 else "on the boundary"


def _conditions(fit: SVM) -> Iterator[Block]:
    problem, found, soft = fit.problem, fit.multipliers, fit.problem.C is not None
    yield Heading("The KKT conditions")
    yield say(
        "A point beyond the margin must have the multiplier 0, and "
        + ("one that falls short of it the multiplier $C$." if soft else "none may fall short of it.")
        + " Here is each point:" * (problem.size <= MOST_SHOWN)
        + f" All {problem.size} points comply; these are the support vectors:" * (problem.size > MOST_SHOWN)
    )
    rows: list[list[Tex | str]] = []
    for i in range(problem.size) if problem.size <= MOST_SHOWN else fit.support:
        alpha, y, p, slack = (indexed(letter, i + 1) for letter in ("alpha", "y", "p", "xi"))
        cells = [
            formula("@ = @", alpha, found.alpha[i]),
            formula(
                "@f(@) = @", y, p, fit.functional_margins[i] if fit.exact else ball(fit.functional_margins[i])
            ),
        ]
        rows.append(
            [*cells, *([formula("@ = @", slack, fit.exact_slacks[i])] if soft else []), _role(fit, i)]
        )
    yield Table(["multiplier", "functional margin", *["slack"] * soft, "position"], rows)
    yield say(
        r"Stationarity makes $w$ the sum $\sum_i \alpha_i y_i \phi(p_i)$, whose squared length is"
        r" $\alpha^\top Q \alpha = @$. The primal and dual values agree:",
        found.norm_squared,
    )
    primal = r"\tfrac12\alpha^\top Q \alpha" + r" + C\sum_i \xi_i" * soft
    dual = r"\sum_i \alpha_i - \tfrac12\alpha^\top Q \alpha"
    if fit.exact:
        yield show(f"{primal} = {dual} = @", found.objective)
    else:
        yield show(rf"{primal} = @,\quad {dual} = @", fit.exact_primal, found.objective)
    yield Conclusion("proved", "Optimal: every KKT condition holds, and the duality gap is zero.")
