"""Guesses at a largest non-singular block."""

from collections.abc import Iterator

import numpy as np
from flint import ctx, nmod_mat

from exactkernel.certificates.psd import Minor, modular
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.matrices.floats import normalised

_FIRST_ROWS = 3  # times the width; a tall matrix usually shows its rank in these


def pivot_columns(array: Array) -> tuple[int, ...]:
    """Independent columns: all of the rank, unless the prime is unlucky."""
    return _modular_pivots(modular(array)) if arrays.is_rational(array) else tuple(arrays.echelon(array)[1])


def _modular_pivots(matrix: nmod_mat) -> tuple[int, ...]:
    reduced, rank = matrix.rref()
    pivots: list[int] = []
    for column in range(matrix.ncols()):
        if len(pivots) < rank and reduced[len(pivots), column]:
            pivots.append(column)
    return tuple(pivots)


def minors(array: Array) -> Iterator[Minor]:
    """Cheapest first; the last is by exact elimination."""
    width = array.shape[1]
    if arrays.is_rational(array):
        if (
            len(array) > _FIRST_ROWS * width
            and len(rows := pivot_columns(array[: _FIRST_ROWS * width].T)) == width
        ):
            yield Minor(rows, tuple(range(width)))
        columns = pivot_columns(array)
        yield Minor(pivot_columns(array[:, columns].T), columns)
    elif len(array) >= width and not arrays.has_symbols(array):
        yield Minor(_float_rows(array), tuple(range(width)))
    columns = tuple(arrays.echelon(array)[1])
    yield Minor(tuple(arrays.echelon(array[:, columns].T)[1]), columns)


def _float_rows(array: Array) -> tuple[int, ...]:
    """As many rows as there are columns, chosen by partial pivoting."""
    with ctx.workprec(128):
        floats, _ = normalised(arrays.from_flint(arrays.to_balls(array)))
    free, rows = list(range(len(array))), []
    for column in range(array.shape[1]):
        rows.append(row := free.pop(int(np.abs(floats[free, column]).argmax())))
        if floats[row, column]:
            floats[free] -= np.outer(floats[free, column] / floats[row, column], floats[row])
    return tuple(sorted(rows))
