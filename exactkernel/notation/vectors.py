"""Vectors of any dimension, and the sums over coordinates that turn them into numbers."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

import sympy

from exactkernel.exact.functions import replaced
from exactkernel.exact.printing import formula_text, symbol

X_I, Z_I = symbol("x_i"), symbol("z_i")


@dataclass(frozen=True)
class Vector:
    """A column (or row) given by its i-th entry, an expression in `X_I` and `Z_I`."""

    entry: sympy.Expr
    is_row: bool = False


class Total(sympy.Symbol):  # type: ignore[misc]
    """The sum of `summand` over all coordinates i. Build it with `total`.

    To SymPy it is one opaque real symbol, so `subs`, `has` and `free_symbols` do not see inside:
    use `substitute` and `symbols_in`.
    """

    __slots__ = ("summand",)

    def __new__(cls, summand: sympy.Expr) -> Total:
        known = {X_I * Z_I: "dot(x,z)", X_I**2: "dot(x,x)", Z_I**2: "dot(z,z)"}
        known[(X_I - Z_I) ** 2] = "dot(x-z,x-z)"
        name = known.get(summand) or f"(sum_i ({formula_text(summand)}))"
        facts = {"positive" if summand.is_positive else "nonnegative": True} if summand.is_nonnegative else {}
        self: Total = sympy.Symbol.__xnew__(cls, name, real=True, **facts)
        self.summand = summand
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[sympy.Expr], dict[str, object]]:
        return (self.summand,), {}


DOT, X_SQUARED, Z_SQUARED = Total(X_I * Z_I), Total(X_I**2), Total(Z_I**2)
DISTANCE_SQUARED, DIMENSION = Total((X_I - Z_I) ** 2), Total(sympy.S.One)


def total(summand: sympy.Expr) -> sympy.Expr:
    """Σᵢ summand, with sums split and constant factors taken out."""
    outside, inside = summand.as_independent(X_I, Z_I, as_Add=False)
    if inside.is_Add:
        return outside * sympy.Add(*map(total, inside.args))
    if inside == (Z_I - X_I) ** 2:
        return outside * DISTANCE_SQUARED
    return outside * Total(inside) if outside != 0 else outside


def multiplied_out(expr: sympy.Expr) -> sympy.Expr:
    """With small polynomial summands expanded: ‖x − z‖² becomes X_SQUARED − 2·DOT + Z_SQUARED."""
    summands = {t: multiplied_out(t.summand) for t in totals_in(expr)}
    return replaced(expr, {t: total(s.expand() if _small(s) else s) for t, s in summands.items()})


def swapped(expr: sympy.Expr) -> sympy.Expr:
    """With x and z exchanged."""
    other = {"x": "z", "z": "x"}
    return substitute(
        expr, {s: symbol(other[s.name[0]] + s.name[1:]) for s in symbols_in(expr) if is_input(s)}
    )


def is_input(name: sympy.Symbol) -> bool:
    """Whether the symbol is a coordinate of x or z, as opposed to a parameter or a total."""
    return bool(re.fullmatch(r"[xz]([0-9]+|_i)", name.name))


def _small(polynomial: sympy.Expr) -> bool:
    if not polynomial.is_polynomial(X_I, Z_I):
        return False
    exponents = [power.exp for power in polynomial.atoms(sympy.Pow) if power.base.is_Add]
    return len(polynomial.atoms(sympy.Add)) <= 4 and all(e.is_Integer and e <= 4 for e in exponents)


def totals_in(expr: sympy.Expr) -> set[Total]:
    return {s for s in expr.free_symbols if isinstance(s, Total)}


def symbols_in(expr: sympy.Expr) -> set[sympy.Symbol]:
    """The free symbols, with those inside each `Total` in its place."""
    totals = totals_in(expr)
    return set(expr.free_symbols - totals).union(*(symbols_in(t.summand) for t in totals))


def substitute(expr: sympy.Expr, values: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """Replace symbols all at once, also inside totals."""
    return replaced(expr, {t: total(substitute(t.summand, values)) for t in totals_in(expr)} | dict(values))


def coordinate(letter: str, index: int) -> sympy.Symbol:
    """x1, z2, …, counting from 1."""
    return symbol(f"{letter}{index}")


def coordinates(letter: str, dimension: int) -> list[sympy.Symbol]:
    return [coordinate(letter, i + 1) for i in range(dimension)]


def entry_at(entry: sympy.Expr, index: int) -> sympy.Expr:
    return replaced(entry, {X_I: coordinate("x", index), Z_I: coordinate("z", index)})


def in_coordinates(expr: sympy.Expr, dimension: int) -> sympy.Expr:
    """With every total written out."""
    summands = {t: in_coordinates(t.summand, dimension) for t in totals_in(expr)}
    return replaced(
        expr, {t: sympy.Add(*(entry_at(s, i + 1) for i in range(dimension))) for t, s in summands.items()}
    )
