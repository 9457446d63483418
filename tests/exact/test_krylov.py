import numpy as np
import pytest
from flint import fmpq, fmpz_mat

from exactkernel.exact import arrays
from exactkernel.exact.krylov import characteristic_by_moments


@pytest.mark.parametrize("height", [2, 2**60])
def test_moments_give_the_characteristic_polynomial(height):
    half = np.random.default_rng(0).integers(-height, height, (100, 100))
    matrix = fmpz_mat((half + half.T).tolist())
    assert characteristic_by_moments(matrix) == matrix.charpoly()
    scaled = arrays.from_flint(matrix) * fmpq(1, 6)
    assert arrays.characteristic_polynomial(scaled) == arrays.to_flint(scaled).charpoly().coeffs()


def test_repeated_eigenvalues_and_asymmetry_are_left_to_flint():
    assert characteristic_by_moments(fmpz_mat(np.diag([1, *range(1, 100)]).tolist())) is None
    assert characteristic_by_moments(fmpz_mat(np.triu(np.arange(10**4).reshape(100, 100)).tolist())) is None
