"""The set from which a kernel's inputs come."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal

import sympy
from flint import fmpq

from exactkernel import limits
from exactkernel.errors import InputError
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.normal import deferred
from exactkernel.exact.printing import formula_text
from exactkernel.exact.rationals import ONE, ZERO
from exactkernel.exact.real import Number, is_symbolic, sign
from exactkernel.exact.regions import NONZERO, Chart, Interval, Region
from exactkernel.notation import tree
from exactkernel.notation.meaning import Reader
from exactkernel.notation.parser import parse
from exactkernel.notation.vectors import (
    DISTANCE_SQUARED,
    DOT,
    X_I,
    X_SQUARED,
    Z_I,
    Z_SQUARED,
    coordinates,
    entry_at,
    in_coordinates,
)

_FORMS = r"write R, R^2, R^n, [0,1]^2, (0,oo), ball(n), sphere(3), N, Z, {0,1}^3 or R^n\{0}"
_PUNCTURE = re.compile(r"\s*(\\setminus|\\|∖|-)\s*\\?\{\s*0\s*\\?\}\s*$")
_LENGTHS = sympy.Dummy("a", nonnegative=True), sympy.Dummy("b", nonnegative=True)
_COSINE = sympy.Dummy("cosine", real=True)
_LINES = {"R": Interval(), "Z": Interval(whole=True), "N": Interval(ONE, None, True, whole=True)}


@dataclass(frozen=True)
class Domain:
    """A power of `base`, or a ball or sphere. A `dimension` of None means every dimension.

    Every coordinate lies in `interval` and, in a finite domain, among `members`.
    """

    base: str
    dimension: int | None
    punctured: bool = False
    shape: Literal["box", "finite", "ball", "sphere"] = field(default="box", compare=False)
    interval: Interval = field(default=Interval(), compare=False)
    members: tuple[fmpq, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        size = self.dimension or "n"
        text = f"{self.base}({size})" if self.shape in ("ball", "sphere") else f"{self.base}^{size}"
        return text.removesuffix("^1") + r"\{0}" * self.punctured

    def in_dimension(self, dimension: int | None) -> Domain:
        return replace(self, dimension=dimension)

    def __contains__(self, point: Array) -> bool:
        if len(point) != (self.dimension or len(point)) or not len(point):
            return False
        if self.punctured and all(sign(t) == 0 for t in point):
            return False
        if self.shape in ("ball", "sphere"):
            return sign(point @ point - 1) == (-1 if self.shape == "ball" else 0)
        if self.shape == "finite":
            return all(any(sign(t - member) == 0 for member in self.members) for t in point)
        return all(t in self.interval for t in point)

    def require_points(self, points: Array) -> None:
        if points.ndim != 2 or not points.size:
            raise InputError("the points must be rows of numbers")
        if points.shape[1] != (self.dimension or points.shape[1]):
            raise InputError(f"the points have {points.shape[1]} coordinates, but the domain is {self}")
        if self.base == "R" and not self.punctured:
            return
        if arrays.has_symbols(points):
            raise InputError(f"points that hold parameters may lie outside {self}; give them values")
        for i, point in enumerate(points):
            if point not in self:
                raise InputError(
                    f"point {i + 1}, {point_text(point)}, is outside the domain {self}; "
                    "correct the point or widen the domain"
                )

    def region(self, components: int) -> Region:
        """What is known of a pair of inputs: of their i-th and first few coordinates, and of their totals."""
        names = [X_I, Z_I, *coordinates("x", components), *coordinates("z", components)]
        bounds = dict.fromkeys(names, self.interval)
        squares = Interval(
            ZERO, None, ZERO in self.interval and not self.punctured, whole=self.interval.whole
        )
        if self.shape in ("ball", "sphere"):
            edge = self.shape == "sphere"
            squares &= Interval(ONE, ONE, True, True) if edge else Interval(high=ONE)
            bounds[DOT] = Interval(-ONE, ONE, edge, edge)
            bounds[DISTANCE_SQUARED] = Interval(ZERO, fmpq(4), True, edge)
        elif self.interval.low is not None and self.interval.low >= 0:
            bounds[DOT] = Interval(ZERO, None, ZERO in self.interval, whole=self.interval.whole)
        if self.shape in ("box", "finite") and self.dimension:
            squares &= self._bound_totals(bounds, self.dimension)
        bounds |= {X_SQUARED: squares, Z_SQUARED: squares}
        facts = tuple((name, NONZERO) for name in names) if self.punctured and self.dimension == 1 else ()
        return Region(bounds, facts, (self._polar_chart(squares, components),))

    def _bound_totals(self, bounds: dict[sympy.Symbol, Interval], dimension: int) -> Interval:
        """In a bounded box, narrow the bounds on x·z and ‖x − z‖², and give that on ‖x‖²."""
        low, high = self.interval.low, self.interval.high
        if low is None or high is None:
            return Interval()
        closed, largest = (
            self.interval.low_closed or self.interval.high_closed,
            dimension * max(low * low, high * high),
        )
        bounds[DOT] = bounds.get(DOT, Interval()) & Interval(-largest, largest, closed, closed)
        bounds[DISTANCE_SQUARED] = Interval(ZERO, dimension * (high - low) ** 2, True, closed)
        return Interval(None, largest, False, closed)

    def _polar_chart(self, squares: Interval, components: int) -> Chart:
        """The two lengths and the cosine of the angle; this is the Cauchy–Schwarz inequality."""
        lengths = Interval(ZERO, ONE if self.shape == "ball" else None, squares.low_closed)
        acute = self.interval.low is not None and self.interval.low >= 0
        bounds = dict.fromkeys(_LENGTHS, lengths) | {
            _COSINE: Interval(ZERO if acute else -ONE, ONE, True, True)
        }
        a, b = (sympy.S.One, sympy.S.One) if self.shape == "sphere" else _LENGTHS
        written_out = self.shape in ("ball", "sphere") and self.dimension and 1 < self.dimension <= components
        return Chart(
            _polar_values(a, b), bounds, _leading_monomials(self.dimension or 0) if written_out else {}
        )


@cache
def _leading_monomials(dimension: int) -> dict[sympy.Expr, sympy.Expr]:
    """x₁z₁ = x·z − x₂z₂ − …, and so on, by which a total is recognised when it is written out."""
    firsts = {t: entry_at(t.summand, 1) for t in (DOT, X_SQUARED, Z_SQUARED)}
    return {first: t - in_coordinates(t, dimension) + first for t, first in firsts.items()}


@cache
def _polar_values(a: sympy.Expr, b: sympy.Expr) -> dict[sympy.Symbol, sympy.Expr]:
    dot = a * b * _COSINE
    return {X_SQUARED: a**2, Z_SQUARED: b**2, DOT: dot, DISTANCE_SQUARED: a**2 + b**2 - 2 * dot}


def point_text(point: Array) -> str:
    shown = [text if len(text) <= 40 else text[:20] + "…" for text in formula_text(point[:8])]
    return shown[0] if len(point) == 1 else f"({', '.join(shown)}{', …' * (len(point) > 8)})"


def real_space(dimension: int | None) -> Domain:
    return Domain("R", dimension)


def read_domain(text: str) -> Domain:
    if not isinstance(text, str):
        raise InputError(f"the domain must be text; {_FORMS}")
    body, punctures = _PUNCTURE.subn("", text.translate(str.maketrans("ℝℤℕ", "RZN")))
    body = re.sub(r"^\s*([RZN])([0-9]+)\s*$", r"\1^\2", body)
    node = parse(body, latex=False, names=())
    size: tree.Node = tree.Numeral("1")
    match node:
        case tree.Product(((_, tree.Name("ball" | "sphere") as node), ("", tree.Bracket("()", (size,))))):
            pass
        case tree.Script(base, None, exponent) if exponent:
            node, size = base, exponent
        case tree.Name("ball" | "sphere"):
            raise InputError(f"{text} needs a dimension, as in {text}(3) or {text}(n)")
    if (domain := _base(node, body)) is None:
        raise InputError(f"unknown domain {text}; {_FORMS}")
    domain = replace(domain, dimension=_dimension(size, body), punctured=bool(punctures))
    if domain.interval.empty or (domain.punctured and domain.interval.low == 0 == domain.interval.high):
        raise InputError(f"the domain {text} is empty")
    return domain


def _dimension(size: tree.Node, source: str) -> int | None:
    if isinstance(size, tree.Name) and size.text in ("n", "d", "D", "p"):
        return None
    dimension = Reader(source).whole(size)
    if dimension < 1:
        raise InputError(f"the dimension of {source} must be at least 1")
    limits.require_within(dimension, limits.DIMENSION, "dimensions")
    return dimension


def _base(node: tree.Node, source: str) -> Domain | None:
    match node:
        case tree.Name(name) if name in _LINES:
            return Domain(name, 1, interval=_LINES[name])
        case tree.Name("ball"):
            return Domain("ball", 1, shape="ball", interval=Interval(-ONE, ONE))
        case tree.Name("sphere"):
            return Domain("sphere", 1, shape="sphere", interval=Interval(-ONE, ONE, True, True))
        case tree.Bracket("()" | "[]" | "[)" | "(]" as kind, (first, last)):
            low, high = _end(first, "-", source), _end(last, "+", source)
            interval = Interval(
                low, high, kind[0] == "[" and low is not None, kind[1] == "]" and high is not None
            )
            if low is not None and high is not None and low == high and not interval.empty:
                return _finite([low])
            return Domain("R" if low is None is high else str(interval), 1, interval=interval)
        case tree.Bracket("{}", (*firsts, tree.Name("…"), last)) if firsts:
            members = [Reader(source).whole(item) for item in firsts]
            stop, step = Reader(source).whole(last), members[1] - members[0] if members[1:] else 1
            limits.require_within(abs(stop - members[0]), limits.DIMENSION, "members of a set")
            run = list(range(members[0], stop + 1, step)) if step > 0 else []
            return (
                _finite(list(map(fmpq, run))) if run[: len(members)] == members and run[-1] == stop else None
            )
        case tree.Bracket("{}", items):
            return _finite([_constant(item, source) for item in items])
    return None


def _finite(values: list[Number]) -> Domain:
    if not all(isinstance(value, fmpq) for value in values):
        raise InputError("the members of a finite domain must be rational")
    members: list[fmpq] = sorted(set(values))
    hull = Interval(members[0], members[-1], True, True, all(member.q == 1 for member in members))
    return Domain(f"{{{','.join(map(str, members))}}}", 1, False, "finite", hull, tuple(members))


def _end(node: tree.Node, side: str, source: str) -> Number | None:
    infinity = tree.Name("∞")
    if node == tree.Sum(((side, infinity),)) or (side == "+" and node == infinity):
        return None
    return _constant(node, source)


def _constant(node: tree.Node, source: str) -> Number:
    value = deferred(Reader(source).scalar(node))
    if is_symbolic(value):
        raise tree.NotationError("a domain needs a number here, not a parameter", node.span, source)
    return value
