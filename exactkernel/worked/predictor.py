"""The steps from coefficients to a closed form and a prediction, which all models share."""

from collections.abc import Iterator

import sympy

from exactkernel.display.blocks import Block, Conclusion, Directive, Equation, Heading, Part, Table, Tex
from exactkernel.display.templates import formula, prose, say, show, tex
from exactkernel.display.values import MOST_SHOWN, indexed, joined, shown, signed
from exactkernel.errors import Undecided
from exactkernel.exact import arrays
from exactkernel.exact.real import expression
from exactkernel.kernels.evaluation import Pairs
from exactkernel.models.predictor import Prediction, Predictor
from exactkernel.spectra.gram import Gram
from exactkernel.worked.givens import define, on_the_line, point
from exactkernel.worked.matrix import features_of

_MOST_WRITTEN_OUT = 6
ENCLOSED = say("The solution has no short closed form. The digits shown are certified by ball arithmetic.")


def nearly_zero(residual: str) -> str:
    """What `check` can confirm of an equation whose solution the directives give as long decimals."""
    return f"norm({residual})^2 < 10^(-24)"


def predictor_directive(coefficient: str, size: int, with_bias: bool) -> Directive:
    """Binds f, where `coefficient` is the LaTeX of the i-th one."""
    return Directive(rf"f(z) := \sum_{{i=1}}^{{{size}}} {coefficient} k(p_i,z)" + " + b" * with_bias)


def _written_out(predictor: Predictor) -> list[Part]:
    """Each term with its number, if there are few and the numbers are plain."""
    numbers = arrays.vector([*predictor.coefficients[predictor.support], predictor.bias])
    plain = arrays.is_rational(numbers) and all(number.height_bits() < 40 for number in numbers)
    if not plain or not 0 < len(predictor.support) <= _MOST_WRITTEN_OUT:
        return []
    terms = []
    for i, number in zip(predictor.support, numbers, strict=False):
        factor = tex("-" * (number < 0)) if abs(number) == 1 else joined([shown(number), Tex("·", r"\,")])
        terms.append(joined([factor, formula("k(@,z)", indexed("p", i + 1))]))
    terms += [shown(predictor.bias)] * bool(predictor.bias)
    return [tex(" = "), terms[0], *map(signed, terms[1:])]


def _weight_steps(gram: Gram, predictor: Predictor, coefficient: str) -> Iterator[Block]:
    features, points = features_of(gram), predictor.matrix.points
    if not 0 < len(features) <= MOST_SHOWN:
        return
    pairs = Pairs(points, points[:1], {})
    weights = arrays.vector(arrays.product(predictor.coefficients, pairs(f)[:, 0]) for f in features)
    yield define(w=weights)
    yield say(r"In feature space the same function is linear, with the weight vector")
    yield show(rf"w = \sum_i {coefficient} \phi(p_i) = @", weights)


def closed_form_steps(gram: Gram, predictor: Predictor, coefficient: str, with_bias: bool) -> Iterator[Block]:
    yield Heading("The predictor")
    yield say("Each training point contributes its kernel function, weighted by its coefficient:")
    general = show(rf"f(z) = \sum_i {coefficient}\, k(p_i,z)" + " + b" * with_bias)
    yield Equation(*general.parts, *_written_out(predictor))
    if not predictor.exact:
        return
    dimension = predictor.matrix.points.shape[1]
    closed: sympy.Expr = on_the_line(predictor.closed_form + expression(predictor.bias), dimension)
    if predictor.matrix.kernel.feature_bound < float("inf"):
        yield say("Multiplying out and collecting terms gives the closed form")
        yield show("f(z) = @", closed)
    elif "…" not in shown(closed).text:
        yield say("With the kernel's formula put in,")
        yield show("f(z) = @", closed)
    yield from _weight_steps(gram, predictor, coefficient)


def prediction_steps(prediction: Prediction, coefficient: str, classify: bool) -> Iterator[Block]:
    predictor = prediction.predictor
    yield Heading("A prediction")
    yield define(z=point(prediction.point))
    yield say(
        "At the new input $z = @$ we need no feature vector, only its kernel values.",
        point(prediction.point),
    )
    rows = []
    for i in range(len(prediction.column)) if len(prediction.column) <= MOST_SHOWN else predictor.support:
        weight, value = tex(coefficient.replace("_i", f"_{{{i + 1}}}")), tex(f"k(p_{{{i + 1}}},z)")
        numbers = predictor.coefficients[i], prediction.column[i]
        rows.append(
            [
                formula("@ = @", value, numbers[1]),
                formula("@ = @", weight, numbers[0]),
                formula(r"@\,@ = @", weight, value, prediction.exact_terms[i]),
            ]
        )
    yield Table(["kernel value", "coefficient", "weighted term"], rows)
    yield say("The sum of the last column" + (", with $b$ added, is" if predictor.bias else " is"))
    yield show("f(z) = @", prediction.exact)
    try:
        sign = prediction.sign if classify else None
    except Undecided:
        return
    if sign is not None:
        verdicts = {
            1: "Since $f(z) > 0$, the predicted class is $+1$.",
            -1: "Since $f(z) < 0$, the predicted class is $-1$.",
            0: "So $z$ lies on the decision boundary, and neither class is predicted.",
        }
        yield Conclusion("proved", *prose(verdicts[sign]))
