from functools import partial

import numpy as np
import pytest
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import exactkernel as ek
from exactkernel.kernels.from_sklearn import function_formula, is_sklearn_kernel, sklearn_formula

POINTS = [(0, 0), (1, 0.5), (-0.25, 2)]


def values(formula):
    return np.array(ek.gram(formula, POINTS).matrix.evalf(20), dtype=float)


@pytest.mark.parametrize(
    "kernel",
    [
        gp.RBF(0.7),
        gp.RBF([1, 3]),
        *(gp.Matern(2, nu=nu) for nu in (0.5, 1.5, 2.5, 3.5, 1.2, np.inf)),
        gp.Matern([0.5, 2]),
        gp.RationalQuadratic(2, 0.5),
        gp.ExpSineSquared(2, 3),
        gp.DotProduct(0.5) ** 2,
        (gp.RBF(2**0.5) + 1) * gp.DotProduct() + gp.WhiteKernel(0.1),
        gp.PairwiseKernel(0.5, metric="poly", pairwise_kernels_kwargs={"degree": 2}),
    ],
    ids=repr,
)
def test_the_formula_of_an_object_has_its_values(kernel):
    assert is_sklearn_kernel(kernel)
    assert values(sklearn_formula(kernel)) == pytest.approx(kernel(np.array(POINTS)), rel=1e-12)


@pytest.mark.parametrize(
    "function",
    [
        pairwise.linear_kernel,
        pairwise.rbf_kernel,
        pairwise.sigmoid_kernel,
        partial(pairwise.laplacian_kernel, gamma=0.3),
        partial(pairwise.polynomial_kernel, degree=2, coef0=-1),
    ],
)
def test_the_formula_of_a_function_has_its_values(function):
    assert values(function_formula(function, 2)) == pytest.approx(function(POINTS), rel=1e-12)


def test_a_subclass_is_not_taken_for_its_parent():
    class RBF(gp.RBF):
        def __call__(self, X, Y=None):
            return -super().__call__(X, Y)

    with pytest.raises(ek.InputError, match="write it as text"):
        sklearn_formula(RBF())
    assert function_formula(lambda X, Z: pairwise.rbf_kernel(X, Z), 2) is None
