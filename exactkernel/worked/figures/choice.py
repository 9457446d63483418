"""Which panels each kind of result gets, and their caption."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import matplotlib
from matplotlib.axes import Axes
from matplotlib.ticker import AutoLocator

from exactkernel.certificates.psd import NegativeDirection, form_value
from exactkernel.certificates.svm import CommonPoint
from exactkernel.certificates.validity import AsymmetricPair, SumOfSquares, Witness
from exactkernel.errors import InputError
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.kernels.domain import point_text
from exactkernel.kernels.subjects import KernelMatrix, Subject
from exactkernel.models.dual import Dual
from exactkernel.models.model import Model
from exactkernel.models.pca import PCA
from exactkernel.models.perceptron import Perceptron
from exactkernel.models.predictor import Prediction, Predictor
from exactkernel.models.ridge import Ridge
from exactkernel.models.svm import SVM
from exactkernel.spectra.gram import Gram
from exactkernel.validity.explain import feature_map
from exactkernel.validity.features import FeatureMap
from exactkernel.validity.points import simple_points
from exactkernel.validity.prove import Validity
from exactkernel.worked.dual import is_labels
from exactkernel.worked.figures.canvas import STYLE, Drawing
from exactkernel.worked.figures.kernels import map_panels, witness_panel
from exactkernel.worked.figures.matrices import form_panel, matrix_panel, prediction_panel, spectrum_panel
from exactkernel.worked.figures.spaces import (
    Scene,
    can_lift,
    components_panel,
    input_panel,
    is_continuous,
    lift_panel,
)
from exactkernel.worked.matrix import eigenvalue_list, features_of

Panel: TypeAlias = tuple[Callable[[Axes], None], str]  # what draws it, and its part of the caption


def draw(result: Any) -> Drawing:
    with matplotlib.rc_context(STYLE):
        match result:
            case FeatureMap():
                return _of_kernel(result.validity)
            case Validity():
                return _of_kernel(result)
            case PCA():
                return _assembled(_of_pca(result))
            case Gram():
                return _assembled(_of_matrix(result))
            case Dual():
                return _assembled(
                    _of_regression(result, result.given if result.source == "targets" else None, "βᵢ")
                )
            case Ridge():
                return _assembled(_of_regression(result, result.targets, "αᵢ"))
            case SVM() | Perceptron():
                return _assembled(_of_classifier(result))
    raise InputError("this kind of result has no figure")


def _assembled(panels: list[Panel]) -> Drawing:
    rows, columns = (2, 2) if len(panels) == 4 else (1, len(panels))
    drawing = Drawing()
    for (panel, _), place in zip(panels, drawing.panels(rows, columns), strict=True):
        panel(axes := drawing.add_subplot(place))
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(locator := axis.get_major_locator(), AutoLocator):
                locator.set_params(nbins=6, steps=[1, 2, 5, 10])
    drawing.add_legend()
    places = {1: [""], 2: ["Left", "Right"], 3: ["Left", "Middle", "Right"]}.get(
        len(panels), ["Top left", "Top right", "Bottom left", "Bottom right"]
    )
    sentences = (
        f"{place}: {text}." if place else text[0].upper() + text[1:] + "."
        for place, (_, text) in zip(places, panels, strict=True)
    )
    drawing.caption = " ".join(sentences)
    return drawing


def _require_numbers(matrix: Subject) -> None:
    if matrix.symbols:
        raise InputError(f"a figure needs a value for {min(map(str, matrix.symbols))}; write it in")


def _entries(matrix: Subject) -> Panel:
    _require_numbers(matrix)
    return partial(matrix_panel, matrix=matrix), "the matrix K, darker where an entry is larger in size"


def _negative_form(matrix: Subject, a: Array) -> Panel:
    return partial(
        form_panel, matrix=matrix, a=a, value=form_value(matrix, a)
    ), "the terms of the negative form"


def _of_matrix(gram: Gram) -> list[Panel]:
    panels = [_entries(gram.subject)]
    if gram.spectrum_verdict.proved:
        panels.append((partial(spectrum_panel, eigenvalues=eigenvalue_list(gram).values), "its eigenvalues"))
    if isinstance(evidence := gram.psd.evidence, NegativeDirection):
        panels.append(_negative_form(gram.subject, evidence.vector))
    return panels


def _of_kernel(result: Validity) -> Drawing:
    kernel, evidence, domain = result.kernel, result.evidence, result.kernel.domain
    if isinstance(evidence, Witness | AsymmetricPair):
        dimension = evidence.points.shape[1]
        matrix = KernelMatrix(kernel.for_points(dimension), evidence.points, evidence.parameters)
        if isinstance(evidence, AsymmetricPair):
            return _assembled([_entries(matrix)])
        points: Panel = partial(witness_panel, points=evidence.points, a=evidence.a), "the counterexample"
        return _assembled(
            [points] * (dimension <= 2) + [_entries(matrix), _negative_form(matrix, evidence.a)]
        )
    if isinstance(evidence, SumOfSquares) and not kernel.parameters and is_continuous(domain):
        features = [f for f in feature_map(kernel, evidence) if f.free_symbols]
        if len(features) >= 2 and domain.dimension in (1, 2):
            return _of_features(result, features)
    dimension = domain.dimension or max(2, kernel.components)
    sample = arrays.matrix(list(itertools.islice(simple_points(domain, dimension), 4)))
    matrix = KernelMatrix(kernel.for_points(dimension), sample)
    panels = [_entries(matrix)]
    scene = Scene(Predictor(matrix, arrays.identity(len(sample))[-1]))
    if scene.has_input_panel:
        panels.append((partial(input_panel, scene=scene), "the kernel's value f(z) at z and the last point"))
    drawing = _assembled(panels)
    drawing.caption = f"An illustration at {', '.join(map(point_text, sample))}. {drawing.caption}"
    return drawing


def _of_features(result: Validity, features: list[Any]) -> Drawing:
    drawing, drawn = Drawing(), features[:2] + features[2:][-1:]
    left, right = drawing.panels(1, 2)
    inputs = drawing.add_subplot(left)
    lifted: Any = drawing.add_subplot(right, projection="3d" if len(drawn) == 3 else None)
    if len(drawn) == 3:
        lifted.set_position(lifted.get_position().translated(-0.07, 0).expanded(1.15, 1.15))
    map_panels(inputs, lifted, result.kernel.domain, drawn)
    drawing.caption = "Left: part of the domain. Right: its image under the features on the axes."
    return drawing


def _in_space(scene: Scene, gram: Gram) -> list[Panel]:
    """The input space if it can be drawn, and feature space if it is another."""
    panels: list[Panel] = []
    if scene.has_input_panel:
        shading = ", shaded darker where f is positive" * (
            scene.signs is not None and scene.points.shape[1] == 2
        )
        panels.append((partial(input_panel, scene=scene), "the data and the predictor" + shading))
    features = features_of(gram)
    is_linear = bool(features) and all(f.is_number or f.is_Symbol for f in features)
    if scene.signs is not None and can_lift(scene) and gram.psd.proved and not (is_linear and panels):
        lift = partial(lift_panel, scene=scene, features=features)
        panels.append((lift, "the points in a plane of feature space, where the predictor is linear"))
    return panels


def _at_new_input(scene: Scene, coefficient: str) -> list[Panel]:
    panels = [_entries(scene.predictor.matrix)]
    if scene.prediction is not None:
        if arrays.has_symbols(scene.prediction.point):
            raise InputError("a figure needs numbers for the new input")
        terms = partial(prediction_panel, prediction=scene.prediction, coefficient=coefficient)
        panels.append(
            (terms, "the kernel values of the new input and their weighted terms, in the same order")
        )
    return panels


def _of_pca(result: PCA) -> list[Panel]:
    _require_numbers(result.subject)
    coordinates = [component.coordinates for component in result.components[:2]]
    scores: Panel = (
        partial(components_panel, coordinates=coordinates),
        "the points along the leading components",
    )
    spectrum = partial(spectrum_panel, eigenvalues=eigenvalue_list(result).values, name="HKH")
    return [scores] * bool(coordinates) + [(spectrum, "the eigenvalues of the centred Gram matrix")]


def _prediction(fit: Model) -> Prediction | None:
    return None if fit.new_point is None else fit.prediction


def _of_regression(fit: Model, targets: Array | None, coefficient: str) -> list[Panel]:
    if fit.outcome != "proved":
        return _of_matrix(fit.gram)
    _require_numbers(fit.subject)
    if arrays.has_symbols(arrays.vector([*fit.predictor.coefficients, fit.predictor.bias])):
        raise InputError("a figure needs numbers for the coefficients")
    signs = targets if targets is not None and is_labels(targets) else None
    scene = Scene(fit.predictor, signs, targets, fit.classes, prediction=_prediction(fit))
    panels = _at_new_input(scene, coefficient)
    return panels if scene.prediction else panels + _in_space(scene, fit.gram)[:1]


def _of_classifier(fit: SVM | Perceptron) -> list[Panel]:
    labels, evidence = fit.problem.labels, fit.verdict.evidence
    if fit.verdict.proved:
        margins = isinstance(fit, SVM)
        scene = Scene(
            fit.predictor, labels, classes=fit.classes, margins=margins, prediction=_prediction(fit)
        )
        panels = _in_space(scene, fit.gram)
        return panels + _at_new_input(scene, "αᵢyᵢ") if scene.prediction or len(panels) < 2 else panels
    if not fit.gram.psd.proved or fit.verdict.undecided:
        return _of_matrix(fit.gram)
    weights = evidence.weights if isinstance(evidence, CommonPoint) else None
    nothing = Predictor(fit.subject, arrays.zeros(fit.subject.size))
    scene = Scene(nothing, labels, classes=fit.classes, overlap=weights)
    lifted = partial(lift_panel, scene=scene, features=features_of(fit.gram))
    classes: Panel = lifted, "the classes in feature space, which cannot be separated"
    return [classes] * can_lift(scene) + [_entries(fit.subject)]
