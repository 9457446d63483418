"""A kernel, its domain and its points as Coq definitions."""

import math
import re
from dataclasses import dataclass
from functools import cached_property

import sympy

from exactkernel.coq.syntax import (
    Names,
    NotExportable,
    argument,
    comment,
    listed,
    rational,
    require_at_most,
    term,
)
from exactkernel.exact.arrays import Array
from exactkernel.exact.regions import Interval
from exactkernel.kernels.assumptions import Parameters
from exactkernel.kernels.kernel import Kernel
from exactkernel.notation.vectors import coordinates, in_coordinates
from exactkernel.notation.vocabulary import GREEK

_PLAIN_NAME = re.compile(r"[a-jlmo-w][0-9]*")  # no keyword, and none of the names beside which it is bound
_LARGEST_DIMENSION = 100
_MOST_SYMBOLS = 100_000
MOST_FRACTIONAL = 20  # rows; in a sum of unlike fractions the denominators multiply, and Coq's gcd is slow


def parameter_names(kernel: Kernel) -> dict[sympy.Symbol, str]:
    """The user's own names where Coq can only read them as fresh variables."""
    return {
        s: s.name if _PLAIN_NAME.fullmatch(s.name) or s.name in GREEK else f"parameter{i}"
        for i, s in enumerate(kernel.parameters, 1)
    }


def parameter_notes(kernel: Kernel) -> list[str]:
    names = parameter_names(kernel).items()
    return [comment(f"{name} stands for {s.name}.") for s, name in names if name != s.name]


def binders(kernel: Kernel) -> str:
    return f" ({' '.join(parameter_names(kernel).values())} : R)" if kernel.parameters else ""


def bounds(name: str, interval: Interval) -> list[str]:
    conditions = [f"(exists m : Z, {name} = IZR m)"] if interval.whole else []
    if interval.low is not None:
        conditions.append(f"{rational(interval.low)} {'<=' if interval.low_closed else '<'} {name}")
    if interval.high is not None:
        conditions.append(f"{name} {'<=' if interval.high_closed else '<'} {rational(interval.high)}")
    return conditions


@dataclass(frozen=True)
class CoqKernel:
    """In a fixed dimension, where a point is a real or a tuple of reals."""

    kernel: Kernel
    dimension: int

    def __post_init__(self) -> None:
        require_at_most(self.dimension, _LARGEST_DIMENSION, "dimensions")

    def coordinates(self, letter: str) -> list[str]:
        return [letter] if self.dimension == 1 else [s.name for s in coordinates(letter, self.dimension)]

    @cached_property
    def names(self) -> Names:
        names = parameter_names(self.kernel)
        for letter in "xz":
            names.update(zip(coordinates(letter, self.dimension), self.coordinates(letter), strict=True))
        return names

    @cached_property
    def expr(self) -> sympy.Expr:
        return in_coordinates(self.kernel.expr, self.dimension)

    def opened(self, letter: str) -> str:
        """Brings the coordinates of a point into scope."""
        return "" if self.dimension == 1 else f"let '({', '.join(self.coordinates(letter))}) := {letter} in "

    def pattern(self, letter: str) -> str:
        """The same, for `intros`."""
        first, *rest = self.coordinates(letter)
        return "[" * len(rest) + first + "".join(f" {name}]" for name in rest)

    def definitions(self) -> list[str]:
        formula = term(self.expr, self.names)
        opening = f"\n  {self.opened('x')}{self.opened('z')}".rstrip()
        return [
            *parameter_notes(self.kernel),
            f"Definition point : Type := {' * '.join('R' * self.dimension)}.",
            f"Definition k{binders(self.kernel)} (x z : point) : R :={opening}\n  {formula}.",
        ]

    def domain(self) -> str:
        domain, names = self.kernel.domain, self.coordinates("x")
        if domain.shape == "box":
            conditions = [condition for name in names for condition in bounds(name, domain.interval)]
        elif domain.shape == "finite":
            choices = (r" \/ ".join(f"{name} = {member}" for member in domain.members) for name in names)
            conditions = [f"({choice})" for choice in choices]
        else:
            conditions = [
                f"{' + '.join(f'{t} ^ 2' for t in names)} {'<' if domain.shape == 'ball' else '='} 1"
            ]
        if domain.punctured:
            conditions.append("(" + r" \/ ".join(f"{name} <> 0" for name in names) + ")")
        body = self.opened("x") + r" /\ ".join(conditions) if conditions else "True"
        return f"Definition domain (x : point) : Prop := {body}."

    def require_few(self, count: int) -> None:
        """Coq writes the formula out at every pair of this many points."""
        if math.isinf(self.kernel.feature_bound):
            require_at_most(count, MOST_FRACTIONAL, "points and no polynomial kernel")
        symbols = sum(1 for _ in sympy.preorder_traversal(self.expr))
        require_at_most(count**2 * symbols, _MOST_SYMBOLS, "symbols in its Gram matrix written out")

    def points(self, rows: Array) -> str:
        def point(row: list[str]) -> str:
            return row[0] if self.dimension == 1 else f"({', '.join(row)})"

        given = listed(point(list(map(rational, row))) for row in rows)
        return f"Definition p (i : nat) : point := nth i {given} {point(['0'] * self.dimension)}."

    def applied(self, values: Parameters) -> str:
        """k at these values of its parameters."""
        if missing := [s.name for s in self.kernel.parameters if s.name not in values]:
            raise NotExportable(f"the parameter {missing[0]} has no value")
        return argument(
            " ".join(["k", *(argument(rational(values[s.name])) for s in self.kernel.parameters)])
        )
