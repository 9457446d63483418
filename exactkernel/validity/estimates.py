"""A kernel's Gram matrices in floating point. They say where to look, and decide nothing."""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import sympy
from flint import arb
from numpy.typing import NDArray

from exactkernel.exact.balls import BALL_FUNCTIONS, enclose
from exactkernel.exact.functions import Condition
from exactkernel.kernels.assumptions import Parameters
from exactkernel.kernels.kernel import Kernel
from exactkernel.limits import checkpoint
from exactkernel.notation.vectors import DISTANCE_SQUARED, DOT, X_I, Z_I, Total, is_input

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

_SLACK = 1e-12  # by which rounding may carry an argument out of a function's domain
_TINY, _HUGE = 1e-140, 1e140  # beyond these, a product of two entries would leave the range of floats
_JITTER = 2.0**-50
_RESOLUTION = 1e-13
_FEW_COORDINATES = 12


def as_floats(values: Any) -> Floats:
    """Exact numbers as floats; what is too large becomes infinite."""
    exact = np.asarray(values, dtype=object)
    floats = [float(value.ball() if hasattr(value, "ball") else arb(value)) for value in exact.flat]
    return np.array(floats, dtype=float).reshape(exact.shape)


def _clipped(t: Floats, low: float, high: float) -> Floats:
    inside = np.clip(t, low, high)
    return np.where(abs(t - inside) < _SLACK, inside, t)


def _on_integers(function: Callable[..., Any]) -> Callable[..., Floats]:
    def applied(*operands: Floats) -> Floats:
        exact = functools.reduce(np.logical_and, (abs(t) < 2**31 for t in operands))
        return np.where(exact, function(*(np.rint(t).astype(np.int64) for t in operands)), np.nan)

    return applied


def _through_balls(function: Callable[..., arb]) -> Callable[..., Floats]:
    """For the functions that NumPy lacks; each distinct argument is evaluated once."""

    def applied(*operands: Floats) -> Floats:
        columns = np.broadcast_arrays(*operands)
        once = functools.cache(lambda *row: float(function(*map(arb, row))))
        values = list(map(once, *(column.ravel().tolist() for column in columns)))
        return np.reshape(values, columns[0].shape)

    return applied


_FUNCTIONS: dict[str, Callable[..., Floats]] = {
    **{name: _through_balls(function) for name, function in BALL_FUNCTIONS.items()},
    **{name: getattr(np, name) for name in ("log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan")},
    **{name: getattr(np, name) for name in ("asinh", "atanh", "floor", "sign")},
    "exp": lambda t: np.exp(np.maximum(t, -350)),  # so that an underflow is not taken for a true zero
    "asin": lambda t: np.asin(_clipped(t, -1, 1)),
    "acos": lambda t: np.acos(_clipped(t, -1, 1)),
    "sinc": lambda t: np.sinc(t / np.pi),
    "sech": lambda t: 1 / np.cosh(np.clip(t, -350, 350)),
    "Abs": np.abs,
    "ceiling": np.ceil,
    "Min": lambda *operands: functools.reduce(np.minimum, operands),
    "Max": lambda *operands: functools.reduce(np.maximum, operands),
    "IsZero": lambda t: np.where(t == 0, 1.0, 0.0),
    "Gcd": _on_integers(np.gcd),
    "Lcm": _on_integers(np.lcm),
    "binomial": _through_balls(
        lambda n, k: (
            arb(math.comb(round(float(n)), round(float(k)))) if 0 <= n < 999 and k >= 0 else arb.nan()
        )
    ),
}


class FloatPairs:
    """Like `Pairs`, in floats; what is undefined is not finite. Use it under `np.errstate(all="ignore")`.

    With `jitter`, each intermediate result is off by a few roundings, to show how much they matter.
    """

    def __init__(self, left: Floats, right: Floats, parameters: Parameters, jitter: bool = False) -> None:
        self.left, self.right, self.parameters = left, right, parameters
        self._noise = np.random.default_rng(0) if jitter else None
        self._known: dict[tuple[sympy.Expr, int], Floats] = {}

    def value(self, expr: sympy.Expr, index: int = 0) -> Floats:
        """An array that broadcasts to one entry for each pair."""
        if (expr, index) in self._known:
            return self._known[expr, index]
        value = self._computed(expr, index)
        if self._noise and (expr.args or isinstance(expr, Total)):
            value = np.where(
                value % 1 == 0, value, value * (1 + _JITTER * self._noise.normal(size=value.shape))
            )
            if expr.is_Add:  # a sum that cancels to a whole number is not exact for that
                value = value + _JITTER * sum(abs(self.value(t, index)) % 1 for t in expr.args) * (value != 0)
        if index == 0:
            self._known[expr, index] = value
        return value

    def _computed(self, expr: sympy.Expr, index: int) -> Floats:
        if expr == DOT:
            return self.left @ self.right.T
        if expr == DISTANCE_SQUARED and self.left.shape[1] > _FEW_COORDINATES:
            x, z = self.left - self.left[0], self.right - self.left[0]
            squares = (x**2).sum(axis=1)[:, None] + (z**2).sum(axis=1)
            distances = squares - 2 * x @ z.T
            return np.where(distances > _SLACK * squares, distances, 0)
        if isinstance(expr, Total):
            return functools.reduce(np.add, (self.value(expr.summand, i) for i in range(self.left.shape[1])))
        if expr.is_Symbol and is_input(expr):
            column = index if expr.name.endswith("_i") else int(expr.name[1:]) - 1
            return self.left[:, column, None] if expr.name[0] == "x" else self.right[None, :, column]
        if expr.is_Symbol:
            return as_floats(self.parameters[expr.name])
        if not expr.free_symbols:
            return _constant(expr)
        operands = [self.value(argument, index) for argument in expr.args]
        if expr.is_Add or expr.is_Mul:
            return functools.reduce(np.add if expr.is_Add else np.multiply, operands)
        if expr.is_Pow:
            base, exponent = operands
            whole = exponent.ndim == 0 and exponent % 1 == 0
            return np.asarray((base if whole else _clipped(base, 0, np.inf)) ** exponent)
        function = _FUNCTIONS.get(expr.func.__name__)
        return np.asarray(function(*operands) if function else np.nan)

    def breaks(self, *conditions: Condition) -> NDArray[np.bool_]:
        """The pairs at which one of the conditions seems to fail."""
        broken = np.zeros((len(self.left), len(self.right)), dtype=bool)
        for condition in conditions:
            per_coordinate = any(operand.has(X_I, Z_I) for operand in condition.operands)
            for index in range(self.left.shape[1] if per_coordinate else 1):
                t, last = (self.value(condition.operands[k], index) for k in (0, -1))
                fractional = abs(last - np.rint(last)) > _SLACK
                broken |= {
                    "nonzero": t == 0,
                    "nonnegative": t < -_SLACK,
                    "positive": t <= 0,
                    "integer": fractional,
                    "power": ((t == 0) & (last <= 0)) | ((t < -_SLACK) & fractional),
                }[condition.need]
        return broken


@functools.lru_cache(maxsize=1024)
def _constant(expr: sympy.Expr) -> Floats:
    return np.array(float(enclose(expr)))


class Estimate:
    """The Gram matrix on those of the points where floats can tell it, scaled to a unit diagonal.

    `kept` numbers these points among the given ones.
    """

    def __init__(self, kernel: Kernel, points: Floats, parameters: Parameters) -> None:
        checkpoint()
        self._kernel, self._parameters = kernel, parameters
        with np.errstate(all="ignore"):
            pairs = FloatPairs(points, points, parameters)
            gram = np.broadcast_to(pairs.value(kernel.expr), (len(points),) * 2)
            unknown = ~(abs(gram) < _HUGE) | pairs.breaks(*kernel.open_conditions)
            sizes = abs(gram.diagonal())
            unknown[np.diag_indices(len(points))] |= (sizes > 0) & (sizes < _TINY)
        self.kept = known_block(unknown)
        self._points = points[self.kept]
        gram = gram[np.ix_(self.kept, self.kept)] if len(self.kept) < len(points) else gram
        sizes = abs(gram.diagonal())
        sizes = np.where(sizes > 0, sizes, np.maximum(abs(gram).max(axis=1, initial=0), _TINY))
        self._roots = np.sqrt(sizes)
        # An entry beyond 2 fails by itself; cut to that size, its rounding error cannot mask the others.
        self._scales = 1 / np.maximum(
            np.outer(self._roots, self._roots), np.maximum(abs(gram), abs(gram.T)) / 2
        )
        self.matrix: Floats = gram * self._scales

    @functools.cached_property
    def _noise(self) -> Floats:
        with np.errstate(all="ignore"):
            other = FloatPairs(self._points, self._points, self._parameters, True).value(self._kernel.expr)
            gap = np.nan_to_num(abs(other * self._scales - self.matrix), nan=1, posinf=1)
        return np.asarray(4 * (gap + gap.T) + _RESOLUTION * abs(self.matrix))

    def asymmetric_pair(self) -> Indices | None:
        gap = abs(self.matrix - self.matrix.T)
        if not (gap > 1e-9).any() or self._kernel.evidently_symmetric:
            return None
        places = np.argwhere(gap > 1e-9 + 100 * self._noise)
        return self.kept[np.sort(places[np.argmin(places.max(axis=1))])] if len(places) else None

    def indefinite(self) -> Floats | None:
        """If it fails by more than rounding explains: the matrix, with that allowance on its diagonal."""
        if definite(self.matrix + _RESOLUTION * len(self.kept) * np.eye(len(self.kept))):
            return None
        guarded = (self.matrix + self.matrix.T) / 2 + np.diag(self._noise.sum(axis=1) + _RESOLUTION)
        return None if definite(guarded) else guarded

    def whole_direction(self) -> Floats | None:
        """Small whole numbers a for which aᵀKa seems negative."""
        if (matrix := self.indefinite()) is None:
            return None
        direction = np.linalg.eigh(matrix)[1][:, 0] / self._roots
        direction /= direction[np.argmax(abs(direction))]
        for scale in (*range(1, 41), *(m * 10.0**k for k in range(1, 280) for m in (5, 10, 20))):
            rounded = np.rint(direction * scale)
            scaled = rounded / scale * self._roots
            if scaled @ matrix @ scaled < 0:
                return np.asarray(rounded)
        return None


def definite(matrix: Floats) -> bool:
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True


def known_block(unknown: NDArray[np.bool_]) -> Indices:
    """Indices among which no entry is unknown; earlier ones are preferred."""
    usable = ~unknown.diagonal()
    unknown = (unknown | unknown.T) & usable & usable[:, None]
    for i in np.flatnonzero(unknown.any(axis=1)):
        if usable[i]:
            usable &= ~unknown[i]
    return np.flatnonzero(usable)
