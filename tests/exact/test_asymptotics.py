"""Leading terms as t → 0⁺."""

import pytest
import sympy
from flint import fmpq
from sympy import Abs, Max, acos, cos, exp, log, pi, sin, sinc, sqrt

from exactkernel.errors import Undecided
from exactkernel.exact.asymptotics import Expander, monomial
from exactkernel.exact.normal import identical
from exactkernel.exact.printing import symbol
from exactkernel.exact.real import expression
from exactkernel.exact.regions import Interval, Region

t, a = symbol("t"), symbol("a")


def leading(expr, low=2, order=5):
    expander = Expander(Region({a: Interval(fmpq(low))}), order)
    exponent, coefficient = expander.leading(expander.expand(expr, {t: monomial(fmpq(1), sympy.S.One)}))
    return exponent, expression(coefficient)


@pytest.mark.parametrize(
    ("expr", "exponent", "coefficient"),
    [
        (sin(t) - t, 3, -sympy.Rational(1, 6)),
        (sinc(t) - 1, 2, -sympy.Rational(1, 6)),
        (log(a + t) - log(a), 1, 1 / a),
        (exp(-((2 * t) ** a)) - 1, a, -(2**a)),
        (t**a - t**2, 2, -1),
        ((1 - t) ** -a - 1, 1, a),
        (Abs(t**2 - t), 1, 1),
        (Max(t, t**2) - t, 0, 0),
        (acos(1 - t), sympy.S.Half, sqrt(2)),
        (acos(t**2 - 1) - pi, 1, -sqrt(2)),
        (exp(-1 / t) / t + t * a, 1, a),
        (1 / (t + t**2), -1, 1),
        (a**t - 1, 1, log(a)),
    ],
)
def test_the_leading_term(expr, exponent, coefficient):
    found = leading(expr)
    assert found[0] == exponent
    assert identical(found[1], sympy.S.One * coefficient)


@pytest.mark.parametrize(
    "expr",
    [
        t**a - t**2,
        cos(1 / t) - 3,
        exp(1 / t),
        log(t),
        sqrt(-t),
        Abs((a - 2) * t),
        sympy.floor(1 - t),
        exp(t ** (a - 2)),
    ],
)
def test_what_is_not_certain_is_undecided(expr):
    with pytest.raises(Undecided):
        leading(expr, low=1)


def test_a_remainder_hides_the_terms_beyond_the_order():
    with pytest.raises(Undecided):
        leading(exp(t) - 1 - t - t**3, order=2)
