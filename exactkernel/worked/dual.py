"""The steps of a dual predictor: from targets, from a weight vector, or from given coefficients."""

from collections.abc import Iterator

from exactkernel.certificates.linear import LeftNullVector
from exactkernel.display.blocks import Block, Conclusion, Directive, Heading, Paragraph
from exactkernel.display.templates import prose, say, show
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.models.dual import Dual
from exactkernel.models.enclosures import is_enclosed
from exactkernel.worked.givens import define, set_up
from exactkernel.worked.matrix import training_steps
from exactkernel.worked.predictor import (
    ENCLOSED,
    closed_form_steps,
    nearly_zero,
    prediction_steps,
    predictor_directive,
)

_COEFFICIENT = r"\beta_i"


def dual_steps(fit: Dual) -> Iterator[Block]:
    targets, bias = fit.given if fit.source == "targets" else None, fit.exact_bias
    yield Heading("A predictor in dual form", 0)
    yield from set_up(fit.subject, targets, "targets", fit.classes)
    if bias:
        yield define(b=bias)
        yield say("The predictor has the constant term $b = @$.", bias)
    yield from training_steps(fit.gram)
    yield Heading("The dual coefficients")
    if fit.source == "weights":
        yield define(w=fit.given)
        yield say("The weight vector in feature space is given as")
        yield show("w = @", fit.given)
    if fit.solvable is not None and not fit.solvable.proved:
        yield from _obstruction(fit)
        return
    yield from _coefficients(fit)
    yield predictor_directive(_COEFFICIENT, fit.subject.size, with_bias=bool(bias))
    yield from closed_form_steps(fit.gram, fit.predictor, _COEFFICIENT, with_bias=bool(bias))
    if fit.new_point is not None:
        yield from prediction_steps(
            fit.prediction, _COEFFICIENT, classify=targets is None or is_labels(targets)
        )


def is_labels(targets: Array) -> bool:
    return arrays.is_rational(targets) and all(abs(target) == 1 for target in targets)


def solution_steps(name: str, values: Array, residual: str, sentence: Paragraph) -> Iterator[Block]:
    """The solution of an equation that the sentence states; a rounded one is bound only after it."""
    if is_enclosed(values):
        yield from (ENCLOSED, sentence, define(**{name: values}), Directive(nearly_zero(residual)))
    else:
        yield from (define(**{name: values}), sentence)
    yield show(rf"\{name} = @", values)


def _coefficients(fit: Dual) -> Iterator[Block]:
    goal = rf"y - b\mathbf{{1}}_{{{fit.subject.size}}}" if fit.exact_bias else "y"
    need = {
        "targets": rf"To meet every target, the coefficients must solve $K\beta = {goal}$.",
        "weights": r"To write it as a combination of the feature vectors, we solve $\Phi^\top\beta = w$.",
    }.get(fit.source)
    if need is None:
        sentence = "They are given as"
    elif fit.known("nullity") is None:
        sentence = need + " For generic values of any parameters, the solution of least norm is"
    elif fit.beta_unique:
        sentence = need + " Since $K$ is invertible, the only solution is"
    else:
        sentence = need + (
            " Since $K$ is singular, adding any vector of its null space to one solution gives another."
            " We take the one of least norm, which is orthogonal to the null space:"
        )
    yield from solution_steps("beta", fit.predictor.coefficients, rf"K\beta - ({goal})", say(sentence))


def _obstruction(fit: Dual) -> Iterator[Block]:
    assert fit.solvable is not None
    evidence = fit.solvable.evidence
    if not isinstance(evidence, LeftNullVector):
        yield Conclusion("undecided", f"Undecided: {fit.solvable.reason}.")
        return
    from_weights = fit.source == "weights"
    span, rows = ("feature vectors", r"\Phi u") if from_weights else ("columns of $K$", r"K^\top u")
    goal = r"u^\top w" if from_weights else r"\sum_i u_i (y_i - b)" if fit.exact_bias else r"u^\top y"
    yield define(u=evidence.vector)
    yield say(f"Coefficients can reach only the span of the {span}. But consider")
    yield show("u = @", evidence.vector)
    yield say("It is orthogonal to that span, and not to what we must reach:")
    reach = arrays.product(evidence.vector, fit.given if from_weights else fit.given - fit.exact_bias)
    yield show(rf"{rows} = @,\quad {goal} = @", arrays.zeros(fit.subject.size), reach)
    yield Conclusion("refuted", *prose(r"No $\beta$ exists."))
