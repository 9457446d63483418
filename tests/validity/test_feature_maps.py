import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import sqrt

import exactkernel as ek

x1, x2, z1, z2, c = sympy.symbols("x1 x2 z1 z2 c")


def test_the_textbook_maps():
    assert list(ek.features("dot(x,z)^2")) == [x1**2, sqrt(2) * x1 * x2, x2**2]
    assert list(ek.features("(x*z+c)^2", assume="c>=0")) == [c, sqrt(2 * c) * x1, x1**2]


def test_no_map_exists_unless_the_offset_is_assumed_non_negative():
    assert ek.features("(x*z+c)^2").validity.refuted


def test_a_wrong_map_shows_its_residual():
    check = ek.features("dot(x,z)^2", check="(x1^2, x1*x2, x2^2)")
    assert (bool(check), check.residual) == (False, -x1 * x2 * z1 * z2)


@pytest.mark.parametrize(
    "phi", ["(x1^2, x1 x2, x2 x1, x2^2)", r"\phi(x) = (x_1^2, \sqrt2 x_1 x_2, x_2^2)^\top"]
)
def test_any_right_map_is_accepted(phi):
    assert ek.features("dot(x,z)^2", check=phi)


def test_a_map_must_be_real():
    assert not ek.features("x*z", check="(sqrt(x)^2)")
    assert not ek.features("c*x*z", check="sqrt(c)*x")
    assert ek.features("c*x*z", check="sqrt(c)*x", assume="c>=0")


@given(st.lists(st.integers(-2, 2), min_size=10, max_size=10))
def test_a_polynomial_kernel_is_valid_exactly_when_its_coefficient_matrix_is_psd(entries):
    A = sympy.Matrix(4, 4, lambda i, j: entries[max(i, j) * (max(i, j) + 1) // 2 + min(i, j)] + 3 * (i == j))
    left, right = sympy.Matrix([1, x1, x2, x1 * x2]), sympy.Matrix([1, z1, z2, z1 * z2])
    formula = (left.T * A * right)[0]
    assert bool(ek.prove(formula, on="R^2")) == A.is_positive_semidefinite
    if A.is_positive_semidefinite:
        phi = ek.features(formula, on="R^2")
        assert sympy.expand(sum(f * f.xreplace({x1: z1, x2: z2}) for f in phi) - formula) == 0
