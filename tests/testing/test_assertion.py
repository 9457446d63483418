import math
import pickle
import re
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
import sympy
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import exactkernel as ek
from exactkernel.testing import KernelFailure, assert_kernel

FAR = [1e8, 1e8 + 1, 1e8 + 2]
SOUND = [
    gp.RBF(),
    gp.Matern(),
    gp.RationalQuadratic(),
    gp.DotProduct(),
    pairwise.laplacian_kernel,
    pairwise.polynomial_kernel,
]
known_or_hidden = pytest.mark.parametrize(
    "given", [lambda fn: fn, lambda fn: lambda X, Z: fn(X, Z)], ids=["known", "black box"]
)


def failure(*arguments, **options):
    with pytest.raises(KernelFailure) as caught:
        assert_kernel(*arguments, **options)
    return caught.value


def diagnosed(*arguments, **options):
    found = failure(*arguments, **options).diagnosis
    return found.cause, found.points.rows


@known_or_hidden
def test_the_periodic_kernel_is_valid_on_the_line_only(given):
    assert_kernel(given(gp.ExpSineSquared()), on="R")
    assert diagnosed(given(gp.ExpSineSquared()), on="R^2") == ("invalid", 3)


@known_or_hidden
def test_the_sigmoid_and_a_fractional_degree_are_invalid(given):
    assert diagnosed(given(pairwise.sigmoid_kernel), on="R^2")[0] == "invalid"
    fractional = given(partial(pairwise.polynomial_kernel, degree=1.5))
    assert diagnosed(fractional, on="R^2") == ("invalid", 2)
    assert "not positive semidefinite" in str(failure(fractional, on="[0,oo)"))


@known_or_hidden
def test_cancellation_far_out_is_inaccuracy(given):
    assert diagnosed(given(pairwise.rbf_kernel), points=FAR)[0] == "inaccurate"
    assert_kernel(given(gp.RBF()), points=FAR)


def test_noise_that_turns_to_nan_nearby_is_inaccuracy_too():
    def laplacian(X, Z):
        return np.exp(-np.sqrt((X * X).sum(axis=1)[:, None] + (Z * Z).sum(axis=1) - 2 * X @ Z.T))

    points = [(99999999.73199591, 99999999.62809928), (99999999.65053652, 99999997.96873099), (1e8, 1e8)]
    assert diagnosed(laplacian, points=points)[0] == "inaccurate"


@pytest.mark.parametrize(("dtype", "seed"), [("float64", 1), ("float32", 2)])
@pytest.mark.parametrize("kernel", SOUND)
def test_sound_kernels_raise_no_alarm(kernel, dtype, seed):
    assert_kernel(kernel, on="R^2", dtype=dtype, seed=seed)


def squared(X, Z):
    return cdist(X, Z, "sqeuclidean")


def matern(t, rate=None, third=3):
    return (1 + t + t**2 / third) * np.exp(-(t if rate is None else rate))


GAUSSIAN, LAPLACIAN = "exp(-norm(x-z)^2/8)", "exp(-norm1(x-z)/2)"
MATERN = "(1 + sqrt(5)*norm(x-z) + 5*norm(x-z)^2/3)*exp(-sqrt(5)*norm(x-z))"
QUADRATIC, CUBIC = "(1 + norm(x-z)^2/6)^(-3)", "(dot(x,z)/2 + 1)^3"
PERIODIC = "exp(-2*sum_i sin(pi*(x_i - z_i)/3)^2)"


def periodic(X, Z, pi=np.pi, power=2):
    return np.exp(-2 * (np.sin(pi * (X[:, None] - Z) / 3) ** power).sum(axis=2))


CORRECT = {
    GAUSSIAN: lambda X, Z: np.exp(-squared(X, Z) / 8),
    LAPLACIAN: lambda X, Z: np.exp(-cdist(X, Z, "cityblock") / 2),
    MATERN: lambda X, Z: matern(5**0.5 * cdist(X, Z)),
    QUADRATIC: lambda X, Z: (1 + squared(X, Z) / 6) ** -3,
    CUBIC: lambda X, Z: (X @ Z.T / 2 + 1) ** 3,
    PERIODIC: periodic,
}
PLANTED = {
    "distance not squared": (GAUSSIAN, lambda X, Z: np.exp(-cdist(X, Z) / 8)),
    "length scale not squared": (GAUSSIAN, lambda X, Z: np.exp(-squared(X, Z) / 4)),
    "sine not squared": (PERIODIC, partial(periodic, power=1)),
    "quadratic term not squared": (
        MATERN,
        lambda X, Z: (1 + 4 * (t := 5**0.5 * cdist(X, Z)) / 3) * np.exp(-t),
    ),
    "square dropped in the base": (QUADRATIC, lambda X, Z: (1 + cdist(X, Z) / 6) ** -3),
    "root of 3 for root of 5": (MATERN, lambda X, Z: matern(3**0.5 * cdist(X, Z))),
    "root of 5 to six digits": (MATERN, lambda X, Z: matern(2.23607 * cdist(X, Z))),
    "a half for a third": (MATERN, lambda X, Z: matern(5**0.5 * cdist(X, Z), third=2)),
    "pi to six digits": (PERIODIC, partial(periodic, pi=3.14159)),
    "offset left out": (CUBIC, lambda X, Z: (X @ Z.T / 2) ** 3),
    "Z unscaled": (GAUSSIAN, lambda X, Z: np.exp(-squared(X / 2, Z) / 2)),
    "exponent unscaled": (MATERN, lambda X, Z: matern(5**0.5 * cdist(X, Z), rate=cdist(X, Z))),
    "offset scaled too": (CUBIC, lambda X, Z: ((X @ Z.T + 1) / 2) ** 3),
    "alpha not in the base": (QUADRATIC, lambda X, Z: (1 + squared(X, Z) / 2) ** -3),
    "last coordinate unscaled": (GAUSSIAN, lambda X, Z: np.exp(-squared(X / [2, 1], Z / [2, 1]) / 2)),
    "2-norm for 1-norm": (LAPLACIAN, lambda X, Z: np.exp(-cdist(X, Z) / 2)),
    "maximum norm for 1-norm": (LAPLACIAN, lambda X, Z: np.exp(-cdist(X, Z, "chebyshev") / 2)),
    "1-norm for 2-norm": (MATERN, lambda X, Z: matern(5**0.5 * cdist(X, Z, "cityblock"))),
    "abs outside the sum": (LAPLACIAN, lambda X, Z: np.exp(-abs((X[:, None] - Z).sum(axis=2)) / 2)),
    "distance clipped far out": (QUADRATIC, lambda X, Z: (1 + squared(X, Z).clip(max=100) / 6) ** -3),
}


@pytest.mark.parametrize("formula", CORRECT)
def test_a_correct_implementation_matches(formula):
    assert_kernel(CORRECT[formula], on="R^2", matches=formula, examples=25)


@pytest.mark.parametrize("bug", PLANTED)
def test_a_planted_bug_is_shown_on_at_most_two_points(bug):
    formula, fn = PLANTED[bug]
    cause, count = diagnosed(fn, on="R^2", matches=formula)
    assert cause == "inaccurate" and count <= 2


@pytest.mark.parametrize(
    ("fn", "options"),
    [
        (lambda X, Z: np.tanh(X @ Z.T), {"on": "sphere(3)", "dtype": np.float32}),
        (lambda x, z: 1 / (1 + (x - z) ** 4), {"on": "R"}),
        (lambda x, z: math.exp(-abs(x - z)), {"on": "[0,1]", "matches": "exp(-(x-z)^2)"}),
        (lambda X, Z: pairwise.rbf_kernel(X, Z), {"points": [0.1, *FAR]}),
        ("dot(x,z) - 1", {}),
    ],
)
def test_the_printed_line_fails_again(fn, options):
    first = failure(fn, **options)
    with pytest.raises(KernelFailure) as again:
        exec(first.call, {"assert_kernel": assert_kernel, "fn": fn})  # noqa: S102
    assert (again.value.diagnosis.cause, again.value.call) == (first.diagnosis.cause, first.call)
    assert first.call in str(pickle.loads(pickle.dumps(first)))


def test_exact_functions_have_no_tolerance():
    def barely(x, z):
        return 1 - Fraction(1, 10**40) * x * z

    assert diagnosed(barely, on="R") == ("invalid", 2)
    assert_kernel(barely, on="R", dtype=float)
    assert_kernel(lambda x, z: sympy.cos(x - z), on="R", matches="cos(x - z)", examples=10)
    assert diagnosed(lambda x, z: sympy.exp(-(abs(x - z) ** 3)), on="R") == ("invalid", 3)
    assert diagnosed(lambda x, z: sympy.sqrt(x * z), on="R") == ("invalid", 2)


def test_a_function_that_is_exact_only_at_first_is_tested_in_floats():
    assert_kernel(lambda x, z: x * z if abs(x * z) < 5 else float(x * z) * 1.0, on="R")


@pytest.mark.parametrize(
    ("fn", "on", "words"),
    [
        (lambda X, Z: X @ (Z + 1).T, "R^2", r"is not k\(z,x\)"),
        (lambda X, Z: X @ X.T, "R^2", "fails when X and Z differ"),
        (lambda X, Z: np.exp(-squared(X, Z) / (1 + X.var())), "R^2", "depends on the other points"),
        (lambda X, Z: 1 / (X @ Z.T), "R", "invalid: a value is not a finite"),
        (lambda x, z: 1 / (x * z), "R", "ZeroDivisionError"),
        (lambda x, z: float(abs(x - z) <= 1), "R", "invalid: a Gram matrix"),
        (lambda X, Z: np.maximum(0, 1 - cdist(X, Z)), "R^n", "invalid: a Gram matrix"),
    ],
)
def test_each_kind_of_fault_is_named(fn, on, words):
    assert re.search(words, str(failure(fn, on=on)))


@pytest.mark.parametrize(
    ("fn", "options"),
    [
        (lambda X, Z: np.exp(X @ Z.T), {"dtype": "float32"}),
        (lambda X, Z: np.exp(X @ Z.T) - 1, {"on": "[-1,1]", "matches": "exp(x*z) - 1"}),
        (lambda X, Z: 1e-30 * np.exp(-squared(X, Z)), {}),
        (lambda X, Z: np.exp(-squared(X, Z)).astype(np.float32), {"matches": "exp(-norm(x-z)^2)"}),
        (lambda X, Z: 0 * squared(X, Z), {}),
        (gp.RBF() + gp.WhiteKernel(), {}),
        (min, {"on": "[0,1]"}),
    ],
)
def test_overflow_cancellation_scale_and_narrow_results_are_no_alarm(fn, options):
    assert_kernel(fn, examples=30, **options)


def test_tensors_are_read_through_the_array_protocol():
    class Tensor:
        def __init__(self, data, tracked=True):
            self.data, self.tracked = data, tracked

        def detach(self):
            return Tensor(self.data, tracked=False)

        def __array__(self, dtype=None, copy=None):
            assert not self.tracked
            return self.data

    def fn(X, Z):
        assert isinstance(X, Tensor)
        return Tensor(X.data @ Z.data.T)

    assert_kernel(fn, array=Tensor, matches="dot(x,z)", examples=5)
    with pytest.raises(ek.InputError, match="array="):
        assert_kernel(fn)


def test_formulas_are_proved_or_refuted():
    assert_kernel("(1 + x*z)^2", matches="1 + 2*x*z + x^2*z^2")
    assert failure("(1 + x*z)^2", matches="1 + x*z + x^2*z^2").diagnosis.cause == "inaccurate"
    assert diagnosed("x*z - 1") == ("invalid", 1)
    assert_kernel("x*z - 1", points=[2])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"dtype": int}, "float32"),
        ({"examples": 0}, "from 1"),
        ({"on": "[0,1]", "points": [2]}, "outside the domain"),
        ({"matches": "exp(-gamma*norm(x-z)^2)"}, "parameter gamma"),
        ({"points": range(1001)}, "too large"),
    ],
)
def test_bad_input_is_no_verdict(options, words):
    with pytest.raises(ek.InputError, match=words):
        assert_kernel(pairwise.rbf_kernel, **options)
