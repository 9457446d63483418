"""Narrow intervals around the roots of a polynomial whose roots are real, simple and not zero."""

import bisect
import itertools
from collections.abc import Sequence

from flint import arb, ctx, fmpq, fmpq_poly

from exactkernel.errors import Undecided
from exactkernel.exact.balls import precisions
from exactkernel.exact.rationals import magnitude, two_to
from exactkernel.exact.real import accurate_ball
from exactkernel.exact.roots import Polynomial
from exactkernel.limits import checkpoint

Bounds = tuple[fmpq, fmpq]


def isolate(polynomial: Polynomial, guesses: list[fmpq], bits: int) -> list[Bounds]:
    """Ascending intervals of relative width 2^−bits. Sorted guesses at the roots save most of the work."""
    if polynomial.degree == 1 and polynomial.is_rational:
        return [(root := -polynomial.coefficients[0] / polynomial.coefficients[1], root)]
    if polynomial.is_rational:
        return _Isolation(polynomial, guesses, bits).intervals()
    for precision in precisions(2 * bits + 128):
        nearby = Polynomial([accurate_ball(c, precision).mid().fmpq() for c in polynomial.coefficients])
        found = _Isolation(nearby, guesses, bits).intervals()
        widened = [(low - (gap := abs(low) * two_to(-bits)), high + gap) for low, high in found]
        if len(found) == polynomial.degree and all(
            polynomial.sign_at(low) * polynomial.sign_at(high) <= 0 for low, high in widened
        ):
            return widened
    raise Undecided("two eigenvalues are too close to tell apart")


class _Isolation:
    def __init__(self, polynomial: Polynomial, guesses: list[fmpq], bits: int) -> None:
        self.polynomial, self.guesses, self.bits = polynomial, guesses, bits
        self.derivative = polynomial.derivative()
        self.cuts = [(a + b) / 2 for a, b in itertools.pairwise(guesses)]

    def intervals(self) -> list[Bounds]:
        coefficients, degree = self.polynomial.coefficients, self.polynomial.degree
        largest, smallest = two_to(_root_bound(coefficients)), two_to(-_root_bound(coefficients[::-1]))
        positive = _variations(coefficients)
        pending = [(-largest, -smallest, degree, positive), (smallest, largest, positive, 0)]
        found = []
        while pending:  # each entry is an interval, and the number of roots above each of its ends
            checkpoint()
            low, high, above_low, above_high = pending.pop()
            if above_low <= above_high:
                continue
            inside = self.cuts[bisect.bisect_right(self.cuts, low) : bisect.bisect_left(self.cuts, high)]
            if len(inside) + 1 >= above_low - above_high:
                signed = [(t, s) for t in (low, *inside, high) if (s := self.polynomial.sign_at(t))]
                changes = [(a, b) for (a, s), (b, t) in itertools.pairwise(signed) if s != t]
                if len(changes) == above_low - above_high:
                    found += changes
                    continue
            if high - low < abs(low) * two_to(-64 * self.bits):
                return []
            middle = _middle(low, high)
            while not self.polynomial.sign_at(middle):
                middle = (low + middle) / 2
            above = _variations(
                self.polynomial.flint(fmpq_poly([middle, 1])).coeffs()
            )  # Descartes, exact here
            pending += [(low, middle, above_low, above), (middle, high, above, above_high)]
        return sorted(self._narrowed(*bounds) for bounds in found)

    def _narrowed(self, low: fmpq, high: fmpq) -> Bounds:
        """Newton's method, with bisection whenever it fails to land on the root."""
        sign_at, sign_low = self.polynomial.sign_at, self.polynomial.sign_at(low)
        nearest = self.guesses[bisect.bisect_right(self.guesses, low) :][:1]
        start = nearest[0] if nearest and nearest[0] < high else _middle(low, high)
        while high - low > min(abs(low), abs(high)) * two_to(-self.bits):
            checkpoint()
            if (root := self._newton(start, low, high)) is not None:
                unit = two_to(magnitude(root) - self.bits - 4)
                centre = (root / unit).round() * unit
                left, right = max(low, centre - 2 * unit), min(high, centre + 2 * unit)
                if sign_at(left) * sign_at(right) <= 0:
                    return left, right
            for _ in range(3):
                middle = _middle(low, high)
                low, high = (middle, high) if sign_at(middle) == sign_low else (low, middle)
            start = _middle(low, high)
        return low, high

    def _newton(self, start: fmpq, low: fmpq, high: fmpq) -> fmpq | None:
        with ctx.workprec(2 * self.bits + 64 + 2 * self.polynomial.degree):
            values, slopes, point = self.polynomial.balls(), self.derivative.balls(), arb(start).mid()
            for _ in range(8):
                step = values(point).mid() / slopes(point).mid()
                point = (point - step).mid()
                if not (step.is_finite() and low < point < high):
                    return None
                if abs(step) < abs(point) * arb(2) ** (-self.bits * 3 // 4):
                    return point.fmpq()
        return None


def _middle(low: fmpq, high: fmpq) -> fmpq:
    """Of two numbers of one sign; in the exponent while they differ greatly."""
    small, large = sorted((magnitude(low), magnitude(high)))
    if large - small < 6:
        return (low + high) / 2
    return two_to((small + large) // 2) * (1 if low > 0 else -1)


def _root_bound(coefficients: Sequence[fmpq]) -> int:
    """Every root is below 2 to this power (Fujiwara)."""
    lead, *rest = reversed(coefficients)
    return 3 + max((magnitude(c) - magnitude(lead) + 2) // k for k, c in enumerate(rest, 1) if c)


def _variations(coefficients: Sequence[fmpq]) -> int:
    return sum(a != b for a, b in itertools.pairwise(c > 0 for c in coefficients if c))
