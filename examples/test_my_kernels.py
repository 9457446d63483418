"""Tests to copy into a kernel library. Put your own kernel and solver in place of `matern` and `SVC`.

pip install "exactkernel[testing,sklearn]" pytest
pytest test_my_kernels.py
"""

import numpy as np
import pytest
from hypothesis import given, settings
from sklearn.svm import SVC

from exactkernel.testing import assert_kernel, audit_svc, diagnose, strategies

MATERN = "(1 + sqrt(3)*norm(x-z)) * exp(-sqrt(3)*norm(x-z))"


def matern(X, Z):
    t = np.sqrt(3 * ((X[:, None] - Z) ** 2).sum(axis=2))
    return (1 + t) * np.exp(-t)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_matern_is_a_kernel_and_computes_its_formula(dtype):
    assert_kernel(matern, on="R^n", matches=MATERN, dtype=dtype)


@settings(max_examples=25, deadline=None)
@given(strategies.points("R^2"))
def test_matern_stays_accurate_in_clusters_and_far_out(points):
    assert_kernel(matern, points=points, matches=MATERN)


def test_a_failing_cholesky_is_only_round_off():
    X = np.linspace(0, 1e-6, 20)[:, None]
    diagnosis = diagnose(matern, X, matches=MATERN)
    assert diagnosis.cause == "round-off", diagnosis
    np.linalg.cholesky(matern(X, X) + diagnosis.jitter * np.eye(len(X)))


@settings(max_examples=25, deadline=None)
@given(strategies.svm_problems(kernel="dot(x,z)"))
def test_the_solver_finds_an_exact_optimum(case):
    X = np.array(case.points, dtype=float)
    fit = SVC(kernel="linear", C=float(case.C), tol=1e-6).fit(X, case.labels)

    # The weights are unique, although α and b need not be.
    assert fit.coef_[0] == pytest.approx([float(w) for w in case.optimum.weights], abs=1e-3)
    audit = audit_svc(fit, X, case.labels)
    assert audit.ok, audit
