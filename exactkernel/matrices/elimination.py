"""Exact symmetric elimination: K = Σ dᵣ fᵣ fᵣᵀ, or a vector on which the form is negative."""

import numpy as np

from exactkernel.certificates.psd import Factorisation, NegativeDirection
from exactkernel.errors import Undecided
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.rationals import ONE
from exactkernel.exact.real import Number, expression, is_symbolic, sign
from exactkernel.exact.regions import Region
from exactkernel.limits import checkpoint


def eliminate(symmetric: Array, region: Region) -> Factorisation | NegativeDirection:
    """LDLᵀ with diagonal pivoting. Raises `Undecided` if a pivot's sign depends on the parameters."""
    rest, size = arrays.in_one_field(symmetric), len(symmetric)
    active, pivots = list(range(size)), list[int]()
    weights, rows = list[Number](), list[Array]()
    while active:
        checkpoint()
        diagonal = [i for i in active if rest[i, i]]
        constants = [i for i in diagonal if not is_symbolic(rest[i, i])]
        direction = arrays.zeros(size)
        if negative := [i for i in constants if sign(rest[i, i]) < 0]:
            direction[negative[0]] = ONE
            return _lifted(direction, pivots, rows)
        if not diagonal:
            if not len(places := np.argwhere(rest[np.ix_(active, active)].astype(bool))):
                break
            i, j = (active[k] for k in places[0])
            direction[i], direction[j] = ONE, -ONE * sign(rest[i, j])
            return _lifted(direction, pivots, rows)
        usable = constants or [i for i in diagonal if region.positive(rest[i, i])]
        if not (usable := usable or [i for i in diagonal if region.nonnegative(rest[i, i])]):
            raise Undecided(f"the sign of {expression(rest[diagonal[0], diagonal[0]])} is not settled")
        pivot = usable[0]
        row = arrays.zeros(size)
        row[active] = rest[pivot, active] * (1 / rest[pivot, pivot])
        active.remove(pivot)
        touched = [i for i in active if row[i]]
        rest[np.ix_(touched, touched)] -= np.outer(rest[touched, pivot], row[touched])
        pivots.append(pivot)
        weights.append(rest[pivot, pivot])
        rows.append(row)
    return Factorisation(arrays.vector(weights), arrays.matrix(rows))


def _lifted(direction: Array, pivots: list[int], rows: list[Array]) -> NegativeDirection:
    """Choose the pivot entries so that every square already taken out vanishes."""
    for pivot, row in zip(reversed(pivots), reversed(rows), strict=True):
        direction[pivot] = -(row @ direction)
    return NegativeDirection(arrays.primitive(direction))
