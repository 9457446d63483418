"""`assert_kernel`: the one line that a library's tests add."""

import dataclasses
import functools
import itertools
import math
import random
from collections.abc import Callable, Iterator
from typing import Any

import sympy
from flint import fmpq

from exactkernel.certificates.validity import DifferentValues
from exactkernel.errors import InputError
from exactkernel.exact.arrays import Array
from exactkernel.kernels.domain import Domain, read_domain, real_space
from exactkernel.kernels.from_sklearn import is_sklearn_kernel
from exactkernel.kernels.kernel import Kernel, as_kernel
from exactkernel.kernels.subjects import KernelMatrix
from exactkernel.spectra.gram import Gram
from exactkernel.testing.diagnosis import Diagnosis, diagnosis_of, read_points
from exactkernel.testing.faults import arithmetic
from exactkernel.testing.implementation import Inexact, float_type
from exactkernel.testing.inspection import Finding, Inspector, inspector_of
from exactkernel.testing.layouts import draw_points, first_points, grid_points
from exactkernel.testing.shrinking import fewest, shrunk, simplest
from exactkernel.testing.wording import point_literal, points_literal
from exactkernel.validity.features import FeatureCheck
from exactkernel.validity.prove import prove

REACH = 10  # farther out, rounding alone breaks sound kernels
_DIMENSIONS = (1, 2, 3, 5)  # tried for a domain such as R^n
_LARGE_GRID, _LARGE_STEPS = 64, ((11, 16), (11, 32), (11, 8))
_FINDINGS = 6  # to choose the smallest from
_FLOAT_SIZES, _EXACT_SIZES = (3, 6, 9, 16, 25), (2, 3, 4, 6, 9)


class KernelFailure(AssertionError):
    """`diagnosis` holds the cause and the counterexample."""

    def __init__(self, diagnosis: Diagnosis, call: str) -> None:
        super().__init__(diagnosis, call)
        self.diagnosis, self.call = diagnosis, call

    def __str__(self) -> str:
        return f"{self.diagnosis}\nTo reproduce: {self.call}"


def assert_kernel(
    kernel: Any,
    on: str | None = None,
    *,
    matches: Any = None,
    points: Any = None,
    dtype: Any = None,
    array: Callable[[Any], Any] | None = None,
    seed: int = 0,
    examples: int = 100,
) -> None:
    """Raise `KernelFailure` unless the kernel is symmetric, positive semidefinite and equal to `matches`.

    A formula is proved, and raises `Undecided` if it cannot be. A function is tried on `examples` seeded
    point sets, or on `points` alone, so passing means that no counterexample was found. It may be
    `fn(X, Z)` on matrices or `fn(x, z)` on points. `dtype` is the float type that it is given, and `array`
    converts its arguments, as `torch.as_tensor` does.
    """
    __tracebackhide__ = True
    rows = None if points is None else read_points(points)
    if not isinstance(examples, int) or examples < 1:
        raise InputError(f"examples is {examples!r}, but must be a whole number from 1")
    is_formula = isinstance(kernel, Kernel) or not callable(kernel) or isinstance(kernel, sympy.Symbol)
    cause: Exception | None = None
    if is_formula:
        kernel = as_kernel(kernel, on)
        kernel = kernel if rows is None else kernel.for_points(rows.shape[1])
        diagnosis, domain = _formula_failure(kernel, matches, rows), kernel.domain
    else:
        domain = _domain(on, matches, rows)
        with arithmetic():
            try:
                finding = _search(kernel, domain, rows, matches, dtype, array, seed, examples)
            except Inexact:  # it gave exact values at the first points, and floats later
                finding = _search(kernel, domain, rows, matches, dtype := "float64", array, seed, examples)
            diagnosis, cause = (diagnosis_of(finding), finding.fault.error) if finding else (None, None)
    if diagnosis is None:
        return
    rows = rows if is_formula else diagnosis.rows
    arguments = [
        _source(kernel),
        f"on={str(domain if rows is None else domain.in_dimension(rows.shape[1]))!r}",
    ]
    arguments += [] if rows is None else [f"points={points_literal(rows)}"]
    arguments += [] if matches is None else [f"matches={as_kernel(matches).text!r}"]
    arguments += [] if dtype is None else [f"dtype={float_type(dtype).name!r}"]
    arguments += [] if array is None else [f"array={_converter(array)}"]
    raise KernelFailure(diagnosis, f"assert_kernel({', '.join(arguments)})") from cause


def _source(value: Any) -> str:
    """How a test would write it; `fn` if it has no name."""
    if isinstance(value, Kernel):
        return f"ek.{value!r}" if value.assumptions.texts else repr(value.text)
    name = getattr(value, "__name__", "")
    return name if name.isidentifier() else "kernel" if is_sklearn_kernel(value) else "fn"


def _converter(array: Any) -> str:
    module = getattr(array, "__module__", None) or ""
    return f"{module}.{_source(array)}" if module in ("torch", "jax.numpy") else _source(array)


def _domain(on: str | None, matches: Any, rows: Array | None) -> Domain:
    """`on`; or else the domain of a `Kernel` to match, or the real space that fits the points or formula."""
    formula = None if matches is None else as_kernel(matches)
    if on is not None:
        domain = read_domain(on)
    elif formula and formula.domain_given:
        domain = formula.domain
    elif rows is not None:
        domain = real_space(None)
    else:
        domain = real_space((formula and formula.domain.dimension) or 2)
    if rows is not None:
        domain.require_points(rows)
    return domain


def _formula_failure(kernel: Kernel, matches: Any, rows: Array | None) -> Diagnosis | None:
    if matches is not None:
        other = Kernel(as_kernel(matches).text, kernel.domain, kernel.assumptions.texts)
        if not (same := FeatureCheck(kernel, other)):
            assert isinstance(same.evidence, DifferentValues)
            x, z = map(point_literal, same.evidence.points)
            explanation = f"The formulas differ: {same.reason} at x = {x}, z = {z}."
            return Diagnosis("inaccurate", explanation, same.evidence.points)
    result: Any = prove(kernel) if rows is None else Gram(KernelMatrix(kernel, rows))
    verdict = result if rows is None else result.psd
    if verdict:
        return None
    rows = getattr(verdict.evidence, "points", rows)
    return Diagnosis("invalid", f"The kernel is invalid.\n{result}".rstrip(), rows)


def _search(
    function: Callable[..., Any],
    domain: Domain,
    rows: Array | None,
    matches: Any,
    dtype: Any,
    array: Callable[[Any], Any] | None,
    seed: int,
    examples: int,
) -> Finding | None:
    if rows is not None:
        inspector = inspector_of(function, domain.in_dimension(rows.shape[1]), rows, matches, dtype, array)
        finding = inspector.finding(rows)
        return finding and shrunk(inspector, finding, fewest)
    least = 1 if matches is None else as_kernel(matches).components
    dimensions = [domain.dimension] if domain.dimension else sorted({max(d, least) for d in _DIMENSIONS})
    found: list[tuple[Inspector, Finding]] = []
    for dimension in dimensions:
        inspector = inspector_of(function, domain.in_dimension(dimension), None, matches, dtype, array)
        point_sets = _point_sets(inspector, seed, math.ceil(examples / len(dimensions)))
        if matches is None and inspector.formula:  # one that was not asked for serves to explain a fault
            point_sets = filter(dataclasses.replace(inspector, formula=None).finding, point_sets)
        findings = (f for f in map(inspector.finding, point_sets) if f and f.cause != "overflow")
        found += [(inspector, shrunk(inspector, f, fewest)) for f in itertools.islice(findings, _FINDINGS)]
    if not found:
        return None
    # A jump in the kernel looks like noise, so a finding that noise does not explain comes first.
    inspector, finding = min(found, key=lambda f: (f[1].cause != "invalid", f[1].computed.points.size))
    return shrunk(inspector, finding, functools.partial(simplest, domain=inspector.domain))


def _point_sets(inspector: Inspector, seed: int, count: int) -> Iterator[Array]:
    """The simplest points, and then sets of a few sizes only, since JAX compiles anew for each."""
    sizes = _EXACT_SIZES if inspector.implementation.dtype is None else _FLOAT_SIZES
    yield first_points(inspector.domain, 9)
    pick = random.Random(seed).randint
    for size in itertools.islice(itertools.cycle(sizes), count - 1):
        yield draw_points(pick, inspector.domain, size, REACH)
    if inspector.implementation.dtype is not None and inspector.implementation.takes == "matrices":
        # A kernel of compact support in too high a dimension fails only on a large grid of the right step.
        yield from (grid_points(inspector.domain, _LARGE_GRID, fmpq(*step), REACH) for step in _LARGE_STEPS)
