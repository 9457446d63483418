"""The SVM on problems with known answers, on bad input, and as a judge."""

import numpy as np
import pytest
import sympy
from sklearn.datasets import load_breast_cancer, load_iris
from sympy import Rational, exp, sqrt

import exactkernel as ek
from exactkernel.models import svm as svm_module
from exactkernel.models.guess import Guess

LINEAR, GAUSSIAN = "dot(x,z)", "exp(-norm(x-z)^2/2)"
FIVE = [(1, 3), (5, 1), (0, 1), (2, 0), (4, 4)], [1, 1, -1, -1, 1]
z1, z2 = sympy.symbols("z1 z2")


@pytest.fixture(scope="module")
def iris():
    """Versicolor against virginica. Rows 51 and 92 are the same flower."""
    points, classes = load_iris(return_X_y=True)
    return points[50:], classes[50:]


def middle(value):
    return float(value.min + value.max) / 2 if isinstance(value, sympy.AccumBounds) else float(value)


def test_xor_has_a_square_of_optima_and_one_predictor(xor):
    fit = ek.svm("dot(x,z)^2", *xor)
    assert list(fit.alpha) == [Rational(1, 8)] * 4
    assert (fit.dimension, len(fit.corners), fit.support_sometimes) == (2, 4, [0, 1, 2, 3])
    assert (fit.decision, fit.bias, fit.margin) == (-z1 * z2, 0, sqrt(2))
    assert list(fit.weights) == [0, -sqrt(2) / 2, 0]
    assert fit.at("(1, 1/2)").value == Rational(-1, 2)


def test_points_far_from_the_origin_have_the_true_weight():
    fit = ek.svm(LINEAR, [30001, 30002, 30004], [-1, -1, 1], C=10)
    assert (fit.decision, fit.bias) == (z1, -30003)


def test_without_a_free_vector_the_bias_is_an_interval():
    fit = ek.svm(LINEAR, [0, 1], [-1, 1], C="1/8")
    assert (fit.bias_low, fit.bias_high, fit.objective) == (-1, Rational(7, 8), Rational(31, 128))
    assert "Every b between them is optimal" in str(fit)


def test_a_point_may_touch_the_margin_and_carry_no_weight():
    fit = ek.svm(LINEAR, [(0, 0), (1, 0), (0, 1)], [1, 1, -1])
    assert (fit.support_always, fit.touching, fit.alpha_unique) == ([0, 2], [1], True)


def test_with_w_zero_there_is_no_margin(xor):
    fit = ek.svm(LINEAR, *xor, C=1)
    assert (fit.margin, fit.decision, list(fit.slacks)) == (None, 0, [1, 1, 1, 1])


def test_radicals_in_the_data_stay_exact():
    fit = ek.svm(LINEAR, [(1, 0), ("sqrt(2)", 1), (-1, 1)], [-1, 1, -1])
    assert (fit.objective, fit.bias) == (30 - 20 * sqrt(2), 1 - 2 * sqrt(2))


def test_inseparable_classes_share_a_point_of_their_hulls(xor):
    fit = ek.svm(LINEAR, *xor)
    assert fit.separable is False
    assert list(fit.common_point) == [Rational(1, 2)] * 4
    with pytest.raises(ek.InputError, match="not separable"):
        _ = fit.alpha


def test_a_matrix_that_is_not_psd_is_refused_with_its_witness():
    fit = ek.svm("1 + norm(x-z)^2", [1, 2], [-1, 1], C=1)
    witness = fit.gram.witness
    assert fit.outcome == "refuted" and (witness.T * fit.gram.matrix * witness)[0] < 0
    with pytest.raises(ek.InputError, match="not positive semidefinite"):
        _ = fit.objective


@pytest.mark.parametrize("labels", [[0, 1], ["no", "yes"], [False, True], ["2", "10"]])
def test_the_label_that_sorts_last_is_positive(labels):
    assert ek.svm(LINEAR, [0, 2], labels).decision == z1


@pytest.mark.parametrize(
    ("kernel", "labels", "penalty", "complaint"),
    [
        (LINEAR, [1, 1, 1], None, "two classes are needed"),
        (LINEAR, [1, 2, 3], None, "the labels have 3"),
        (LINEAR, [1, None, 2], None, "label of point 2 is missing"),
        (LINEAR, [1, 2], None, "3 points but 2 labels"),
        (LINEAR, [1, 1, 2], 0, "C must be a positive number"),
        (LINEAR, [1, 1, 2], "c", "C must be a positive number"),
        ("dot(x,z) + c", [1, 1, 2], None, "parameter c needs a value"),
    ],
)
def test_bad_input_is_named(kernel, labels, penalty, complaint):
    with pytest.raises(ek.InputError, match=complaint):
        ek.svm(kernel, [0, 1, 2], labels, penalty)


def test_iris_has_the_known_dual_value(iris):
    assert ek.svm(LINEAR, *iris, C=1).objective == Rational(6274399, 398125)


def test_unscaled_data_with_a_wide_kernel_closes_the_gap():
    fit = ek.svm("(1+dot(x,z))^2", *load_breast_cancer(return_X_y=True), C=1)
    assert fit.primal == fit.objective
    assert round(float(fit.objective), 5) == 0.00663
    assert float(fit.margin) == pytest.approx(float(2 * fit.objective) ** -0.5)


def test_thousands_of_ties_share_their_weight_equally():
    random = np.random.default_rng(0)
    labels = random.choice([-1, 1], 4000)
    points = np.rint(random.normal(labels[:, None], 2, (4000, 2))).astype(int)
    fit, shares = ek.svm(LINEAR, points, labels, C=1), {}
    for point, label, alpha in zip(points.tolist(), labels, fit.alpha, strict=True):
        assert shares.setdefault((*point, label), alpha) == alpha
    assert fit.dimension > 100 and fit.as_json()["support_always"] is None


@pytest.mark.parametrize(
    "stated",
    [
        {"alpha": "3/10, 1/10, 1/5, 1/5, 0", "weights": "2/5, 4/5", "bias": "-1.8"},
        {"alpha": {0: "3/10", 3: "1/5"}},
        {"alpha": ["2/5", None, None, None, 0], "weights": {1: "4/5"}},
        {"bias": sympy.Interval(-2, -1), "alpha": {1: sympy.Interval(Rational(1, 6), 1)}},
    ],
)
def test_any_optimum_is_accepted(stated):
    assert ek.svm(LINEAR, *FIVE).judge(**stated)


@pytest.mark.parametrize(
    ("stated", "condition", "point", "amount"),
    [
        ({"alpha": "1, -1, 0, 0, 0"}, "dual feasibility", 1, "1"),
        ({"alpha": "1, 0, 0, 0, 0"}, "stationarity in b", None, "1"),
        ({"alpha": "1/5, 0, 1/5, 0, 0"}, "primal feasibility", 2, "1"),
        ({"alpha": "2/5, 0, 2/5, 0, 0", "weights": "1, 4/5"}, "stationarity in w", None, "3/5"),
        ({"alpha": {0: "3/10", 1: 0}}, "stationarity", 1, "1/10"),
        ({"alpha": {4: 1}}, "complementary slackness", 4, "1"),
        ({"weights": {1: 1}}, "stationarity in w", None, "1/5"),
        ({"bias": 0}, "complementary slackness", 0, "9/5"),
    ],
)
def test_a_wrong_answer_gets_the_condition_the_point_and_the_amount(stated, condition, point, amount):
    judgement = ek.svm(LINEAR, *FIVE).judge(**stated)
    failure = judgement.failure
    assert judgement.refuted
    assert (failure.condition, failure.point, str(failure.amount)) == (condition, point, amount)


@pytest.mark.parametrize(
    "stated", [{}, {"alpha": [1, 2]}, {"alpha": {5: 0}}, {"weights": [1]}, {"bias": "c"}]
)
def test_a_malformed_answer_is_an_error_and_not_a_verdict(stated):
    with pytest.raises(ek.InputError):
        ek.svm(LINEAR, *FIVE).judge(**stated)


def test_gaussian_xor_has_a_closed_form(xor):
    fit = ek.svm(GAUSSIAN, *xor)
    assert fit.exact and fit.bias == 0
    assert (fit.alpha[0] - 1 / (1 - exp(-2)) ** 2).cancel() == 0


def test_a_gaussian_on_iris_is_enclosed_and_agrees_with_libsvm(iris):
    from sklearn.svm import SVC

    fit, peer = ek.svm(GAUSSIAN, *iris, C=1), SVC(gamma=0.5, tol=1e-9).fit(*iris)
    assert not fit.exact and fit.support == sorted(peer.support_)
    assert fit.bias.delta < Rational(1, 10**28)
    assert middle(fit.bias) == pytest.approx(peer.intercept_[0], abs=1e-5)
    assert middle(fit.at(iris[0][7]).value) == pytest.approx(
        peer.decision_function(iris[0][7:8])[0], abs=1e-5
    )
    assert fit.decision.has(sympy.AccumBounds) and fit.decision.has(z1)
    assert fit.as_json()["bias"] is None and fit.as_json()["bias_enclosure"]["approx"].startswith("0.123692")
    assert fit.judge(bias=sympy.Interval(0, 1), alpha={0: 0, 2: 1})
    assert fit.judge(bias="0.1237").refuted and fit.judge(alpha={0: 1}).failure.point == 0


@pytest.mark.parametrize("penalty", [None, 1, 2, "1/100"])
@pytest.mark.parametrize(
    ("points", "labels"), [([0, 1, 2, 3], [1, -1, -1, 1]), ([0, 0, 1, 3, 3], [1, 1, -1, -1, -1])]
)
def test_enclosures_hold_the_closed_form_even_from_an_empty_guess(monkeypatch, points, labels, penalty):
    exact = ek.svm(GAUSSIAN, points, labels, penalty)
    monkeypatch.setattr(svm_module, "closed_form_in_reach", lambda *_: False)
    monkeypatch.setattr(svm_module, "guess_active_sets", lambda *_: Guess())
    enclosed = ek.svm(GAUSSIAN, points, labels, penalty)
    assert exact.exact and not enclosed.exact
    for name in ("support_always", "support_sometimes", "touching", "dimension"):
        assert getattr(exact, name) == getattr(enclosed, name)
    names = ("objective", "bias_low", "bias_high", "margin", "primal")
    values, bounds = ([*fit.alpha, *(getattr(fit, name) for name in names)] for fit in (exact, enclosed))
    for value, bound in zip(values, bounds, strict=True):
        assert value == bound or bound.min <= Rational(value.evalf(80)) <= bound.max


def test_a_point_with_both_labels_defeats_even_a_gaussian():
    fit = ek.svm(GAUSSIAN, [*range(20), 7], [1, -1] * 10 + [1])
    assert [i for i, weight in enumerate(fit.common_point) if weight] == [7, 20]


def test_a_class_that_is_matched_copy_for_copy_leaves_w_zero():
    fit = ek.svm(GAUSSIAN, [*range(14), 3, 3, 7], [1] * 14 + [1, -1, -1], C=2)
    assert (fit.decision, fit.bias, fit.objective) == (0, 1, 8)
    assert (fit.alpha[3], fit.alpha[7], fit.dimension) == (1, 2, 1)


def test_the_command_judges_and_its_certificate_replays(run):
    problem = ("svm", "-k", LINEAR, "--points", "(3,3), (4,3), (1,1)", "--labels", "1, 1, -1")
    done = run(*problem, "--bias", "-1", "--json", "-o", "fit.json")
    assert (done.status, done.json()["alpha"]) == (1, ["1/4", "0", "1/4"])
    assert done.json()["failure"] == {"condition": "complementary slackness", "point": 1, "amount": "1"}
    assert "is the only optimum" in " ".join(run("verify", "fit.json").stdout.split())
