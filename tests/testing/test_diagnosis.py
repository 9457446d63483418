import numpy as np
import pytest
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel, sigmoid_kernel

import exactkernel as ek
from exactkernel.testing import diagnose

X = np.linspace(0, 1, 20)[:, None]
FAR = 1e8 + np.arange(3.0)[:, None]


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("kernel", "truth"), [(rbf_kernel, "is positive definite"), (linear_kernel, "of rank 1")]
)
def test_the_jitter_mends_a_matrix_lost_to_round_off(kernel, truth, dtype):
    points = X.astype(dtype)
    K, found = kernel(points, points.copy()), diagnose(kernel, points)
    assert found.cause == "round-off" and truth in str(found)
    with pytest.raises(np.linalg.LinAlgError):
        np.linalg.cholesky(K)
    mended = K + found.jitter * np.eye(len(K), dtype=dtype)
    assert np.isfinite(np.linalg.cholesky(mended)).all()
    assert ek.gram(matrix=ek.as_stored(np.tril(mended) + np.tril(mended, -1).T)).inertia == (len(K), 0, 0)
    assert found.jitter < 10 * len(K) ** 2 * np.finfo(dtype).eps


def test_a_matrix_and_its_formula_tell_the_causes_apart():
    assert diagnose(rbf_kernel(X), X, matches="exp(-(x-z)^2)").cause == "round-off"
    assert diagnose(rbf_kernel(FAR), FAR, matches="exp(-(x-z)^2)").cause == "inaccurate"
    assert diagnose(sigmoid_kernel(X), X, matches="tanh(x*z + 1)").cause == "invalid"
    assert diagnose(rbf_kernel, [0, 1, 2]).cause == "sound"


def test_a_formula_that_fails_by_less_than_rounding_is_still_invalid():
    assert diagnose(np.ones((2, 2)), [0, 1], matches="1 - x*z/10^30").cause == "invalid"


def test_a_matrix_alone_can_show_round_off_but_no_more():
    assert diagnose(rbf_kernel(X), X).cause == "round-off"
    assert diagnose(np.zeros((2, 2)), [0, 1]).jitter > 0
    with pytest.raises(ek.Undecided, match="matches="):
        diagnose(rbf_kernel(FAR), FAR)
    with pytest.raises(ek.InputError, match="shape"):
        diagnose(np.eye(2), X)
