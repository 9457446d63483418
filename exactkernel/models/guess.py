"""A floating-point guess at which α are 0, free or at C. Nothing rests on it but speed."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy

from exactkernel.certificates.svm import SVMProblem
from exactkernel.exact import arrays
from exactkernel.kernels.subjects import KernelMatrix, Subject
from exactkernel.matrices.floats import Floats
from exactkernel.models.interior import Dense, LowRank, interior_point
from exactkernel.notation.vectors import DISTANCE_SQUARED, DOT, Total

_HARD = 1e14  # a bound on α, in its natural unit, that stands for none
_WHOLE = 120  # up to this many points need no working set
_BATCH = 40
_MOST_ROUNDS = 40
_OPERATIONS: dict[Any, Any] = {
    sympy.Add: np.add,
    sympy.Mul: np.multiply,
    sympy.Pow: np.power,
    sympy.Min: np.minimum,
    sympy.Max: np.maximum,
}
_FUNCTIONS: dict[Any, Any] = {sympy.exp: np.exp, sympy.Abs: np.abs, sympy.cos: np.cos, sympy.log: np.log}

Blocks = Callable[[Any, Any], Floats]


@dataclass(frozen=True)
class Guess:
    """`sizes` are the rough values of the free α. The empty guess is α = 0."""

    free: list[int] = field(default_factory=list)
    sizes: list[float] = field(default_factory=list)
    capped: list[int] = field(default_factory=list)


def guess_active_sets(problem: SVMProblem, rough_points: Floats | None = None) -> Guess:
    """`rough_points` saves converting the exact points, if the caller has them as floats."""
    try:
        with np.errstate(all="ignore"):
            return _guess(problem, rough_points)
    except (OverflowError, np.linalg.LinAlgError):
        return Guess()


def _guess(problem: SVMProblem, points: Floats | None) -> Guess:
    matrix, labels = problem.matrix, np.where(problem.positive, 1.0, -1.0)
    if points is None:
        points = (matrix.points if isinstance(matrix, KernelMatrix) else matrix.entries).astype(float)
    fingerprints = (points - points[0]) @ np.sqrt(np.arange(2, points.shape[1] + 2) + np.pi)
    _, first, groups, counts = np.unique(
        fingerprints + 1j * labels, return_index=True, return_inverse=True, return_counts=True
    )
    labels, cap = labels[first], np.inf if problem.C is None else float(problem.C)
    if problem.factors:
        features = _features(problem, points)[first]
        features -= features.mean(axis=0)  # as yᵀα = 0, a shift of the features changes only b
        caps = counts * _finite(cap, (features**2).sum(axis=1).mean())
        alpha = interior_point(LowRank(np.vstack([features.T * labels, labels])), labels, caps).alpha
    else:
        alpha, caps = _on_working_sets(_blocks(matrix, points, first), labels, counts, cap)
    if not np.isfinite(alpha).all() or (problem.C is None and (alpha == caps).any()):
        return Guess()
    return _spread(alpha, caps, groups, counts)


def _finite(cap: float, spread: float) -> float:
    """C, or a stand-in if it is huge. α scales inversely with `spread`, the variance of the features."""
    return min(cap, _HARD / spread if 1e-200 < spread < 1e200 else _HARD)


def _spread(totals: Floats, caps: Floats, groups: Any, counts: Any) -> Guess:
    """Repeated points fill up one after another, so that at most one of them is free."""
    order = np.argsort(groups, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
    each = (caps / counts)[groups]
    left = totals[groups] - places * each
    capped = (totals == caps)[groups] | (left >= each)
    free = np.flatnonzero((left > 0) & ~capped)
    return Guess(free.tolist(), left[free].tolist(), np.flatnonzero(capped).tolist())


def _features(problem: SVMProblem, points: Floats) -> Floats:
    """Rows whose inner products are K, up to a shift."""
    matrix = problem.matrix
    assert problem.factors and isinstance(matrix, KernelMatrix)
    tall, middle = problem.factors
    expansion = matrix.kernel.expansion()
    if expansion and expansion.monomials and np.abs(points).max() < 1e6 * np.ptp(points, axis=0).max():
        columns = [
            functools.reduce(
                np.multiply, (points[:, j] ** p for j, p in enumerate(m) if p), np.ones(len(tall))
            )
            for m in expansion.monomials
        ]
        monomials = np.array(columns).T
    else:  # far from the origin, only an exact shift keeps the digits that matter
        monomials = (tall - tall[0]).astype(float)
    weights = middle.astype(float)
    if np.count_nonzero(weights) == np.count_nonzero(weights.diagonal()):
        return np.asarray(monomials * np.sqrt(np.maximum(weights.diagonal(), 0)))
    values, vectors = np.linalg.eigh(weights)
    return np.asarray(monomials @ vectors * np.sqrt(np.maximum(values, 0)))


def _blocks(matrix: Subject, points: Floats, first: Any) -> Blocks:
    """A function from rows and columns, among the distinct points, to that block of K."""
    if not isinstance(matrix, KernelMatrix):
        entries = points[np.ix_(first, first)]
    elif _is_elementary(formula := matrix.kernel.expr.xreplace(_values(matrix))):
        distinct = points[first]
        return lambda rows, columns: (
            _evaluated(formula, distinct[rows], distinct[columns]) + np.zeros((len(rows), len(columns)))
        )
    else:
        entries = arrays.from_flint(matrix.balls(first.tolist())).astype(float)
    return lambda rows, columns: entries[np.ix_(rows, columns)]


def _values(matrix: KernelMatrix) -> dict[sympy.Symbol, float]:
    return {s: float(matrix.parameters[s.name]) for s in matrix.kernel.parameters}


def _is_elementary(expr: sympy.Expr) -> bool:
    if isinstance(expr, Total):
        return _is_elementary(expr.summand)
    known = expr.func in _OPERATIONS or expr.func in _FUNCTIONS
    return not expr.free_symbols or expr.is_Symbol or (known and all(map(_is_elementary, expr.args)))


def _evaluated(expr: sympy.Expr, left: Floats, right: Floats, index: int = 0) -> Any:
    if expr == DOT:
        return left @ right.T
    if expr == DISTANCE_SQUARED:
        return sum((a[:, None] - b) ** 2 for a, b in zip(left.T, right.T, strict=True))
    if isinstance(expr, Total):
        return sum(_evaluated(expr.summand, left, right, j) for j in range(left.shape[1]))
    if not expr.free_symbols:
        return float(expr)
    if expr.is_Symbol:
        column = index if expr.name.endswith("_i") else int(expr.name[1:]) - 1
        return left[:, column, None] if expr.name[0] == "x" else right[None, :, column]
    operands = [_evaluated(argument, left, right, index) for argument in expr.args]
    if expr.func in _FUNCTIONS:
        return _FUNCTIONS[expr.func](*operands)
    return functools.reduce(_OPERATIONS[expr.func], operands)


def _on_working_sets(blocks: Blocks, labels: Floats, counts: Any, cap: float) -> tuple[Floats, Floats]:
    """Solves on a few points, then on their support vectors and the worst violators, until none is left."""
    everyone = working = np.arange(len(labels))
    if len(labels) > _WHOLE:
        sides = (everyone[labels == sign] for sign in (1, -1))
        working = np.concatenate([side[:: 1 + 2 * len(side) // _BATCH] for side in sides])
    alpha, caps = np.zeros(len(labels)), None
    for _ in range(_MOST_ROUNDS):
        block, signs = blocks(working, working), labels[working]
        if caps is None:
            caps = counts * _finite(cap, block.diagonal().mean() - block.mean())
        found = interior_point(Dense(block * signs * signs[:, None], signs), signs, caps[working])
        alpha[working] = found.alpha
        support = working[found.alpha > 0]
        margins = labels * (blocks(everyone, support) @ (alpha * labels)[support] + found.bias)
        margins[working] = np.inf
        if not (violators := np.count_nonzero(margins < 1)) or len(set(labels[support])) < 2:
            break
        count = min(max(_BATCH, len(support)), violators + _BATCH // 2, len(labels) - len(working))
        working = np.concatenate([support, np.argsort(margins)[:count]])
    assert caps is not None
    return alpha, caps
