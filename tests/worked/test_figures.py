"""A figure shows the exact values, puts the boundary where it is, and reads without colour."""

import numpy as np
import pytest
from matplotlib.contour import ContourSet

import exactkernel as ek


def texts(axes):
    return [text.get_text() for text in axes.texts]


def marked(axes, label):
    return next(c for c in axes.collections if c.get_label().startswith(label))


def test_the_gram_matrix_stands_beside_the_terms_of_a_prediction(xor):
    matrix, terms = ek.figure(ek.dual("dot(x,z)^2", *xor, at=(1, "1/2"))).axes
    assert "".join(texts(matrix)) == "4004044004404004"
    assert texts(terms) == ["9/4", "1/4", "1/4", "9/4", "−9/32", "1/32", "1/32", "−9/32"]
    assert terms.get_title().endswith("= −1/2")
    assert [bool(bar.get_hatch()) for bar in terms.patches] == [False] * 4 + [True] * 4


def test_the_boundary_and_margins_are_the_level_curves_of_f():
    fit = ek.svm("dot(x,z)", [(3, 3), (4, 3), (1, 1)], [1, 1, -1])
    plane = ek.figure(fit).axes[0]
    curves = [c for c in plane.collections if isinstance(c, ContourSet) and not c.filled]
    assert [curve.levels[0] for curve in curves] == [-1, 0, 1]
    for curve in curves:
        assert curve.get_paths()[0].vertices.sum(axis=1) / 2 - 2 == pytest.approx(curve.levels[0], abs=1e-9)
    assert marked(plane, "support vector").get_offsets().tolist() == [[3, 3], [1, 1]]
    circle, square = (marked(plane, name).get_paths()[0].vertices for name in ("class +1", "class −1"))
    assert len(circle) != len(square)


@pytest.mark.parametrize("kernel", ["(1+dot(x,z))^2", "exp(-norm(x-z)^2/2)"])
def test_in_the_lift_the_classes_lie_two_margins_apart(kernel, xor):
    fit = ek.svm(kernel, *xor)
    lift = ek.figure(fit).axes[1]
    positive, negative = (marked(lift, name).get_offsets()[:, 0] for name in ("class +1", "class −1"))
    assert np.asarray(positive - negative) == pytest.approx(2 * float(fit.margin))


def test_a_witness_shows_its_negative_sum():
    verdict = ek.prove("(x*z-1)^2")
    points, _, form = ek.figure(verdict).axes
    assert len(texts(points)) == len(verdict.witness["a"])
    diagonal, rest, total = (bar.get_height() for bar in form.patches)
    assert diagonal + rest == total < 0


def test_principal_components_are_drawn_at_their_scores():
    result = ek.pca("x*z", [1, 2, 6])
    places = ek.figure(result).axes[0].collections[0].get_offsets()
    assert places[:, 0].tolist() == [2, 1, -3]


def test_a_label_is_never_read_as_mathematics_or_markup():
    drawing = ek.figure(ek.svm("x*z", [0, 1], [r"$\input{a}$ 5%", "<script>"]))
    assert r"class −1 “$\input{a}$ 5%”" in texts(drawing.legends[0])
    assert b"<script" not in drawing.file(".svg") and drawing.file(".svg") == drawing.file(".svg")


def test_a_parameter_leaves_an_example_without_a_figure():
    result = ek.gram("c*x*z", [1, 2], assume="c>0")
    with pytest.raises(ek.InputError, match="needs a value for c"):
        ek.figure(result)
    assert "![" not in ek.example(result).text(".md")
