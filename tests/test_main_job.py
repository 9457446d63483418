"""XOR from the four corners and the quadratic kernel alone."""

import sympy
from sympy import Matrix, Rational, sqrt

import exactkernel as ek


def test_every_step_from_the_kernel_to_the_prediction(xor):
    points, y = xor
    k, r = ek.Kernel("(x·z)²", on="R^2"), sqrt(2)
    Phi = ek.features(k).matrix(points)
    assert Phi == Matrix([[1, r, 1], [1, -r, 1], [1, -r, 1], [1, r, 1]])
    assert ek.gram(k, points).matrix == Phi * Phi.T
    assert ek.prove(k)
    model = ek.dual(k, points, y, at=(1, "1/2"))
    assert model.beta == Matrix(y) / 8
    assert model.weights == Phi.T * model.beta == Matrix([0, -1 / r, 0])
    assert model.decision == -sympy.Symbol("z1") * sympy.Symbol("z2")
    assert model.kernel_values == Matrix([9, 1, 1, 9]) / 4
    assert (model.value, model.prediction.sign) == (Rational(-1, 2), -1)
