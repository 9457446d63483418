"""Reading the shape of a formula: which parts depend on x, on z, or on both."""

from collections.abc import Iterator
from typing import NamedTuple

import sympy

from exactkernel.exact.normal import number
from exactkernel.exact.printing import symbol
from exactkernel.exact.real import expression, form_of, quotient, unified
from exactkernel.exact.regions import Region
from exactkernel.exact.rewriting import Powers, is_even, powers, product
from exactkernel.kernels.space import inputs_in
from exactkernel.notation.vectors import DOT, Total, swapped

VALUE = sympy.Symbol("#value", real=True)
_NONNEGATIVE_VALUE = sympy.Symbol("#value", nonnegative=True)
_SIDES = [frozenset(letters) for letters in ("", "x", "z", "xz")]


def is_coupled(expr: sympy.Expr) -> bool:
    return len(inputs_in(expr)) == 2


def normal(expr: sympy.Expr) -> sympy.Expr:
    return expression(number(expr))


def terms_of(expr: sympy.Expr) -> list[sympy.Expr]:
    """The terms of a sum, with constant factors carried into inner sums."""
    found = []
    for term in sympy.Add.make_args(expr):
        weight, rest = constant_factor(term)
        found += [weight * inner for inner in terms_of(rest)] if rest.is_Add else [term]
    return found


def constant_factor(expr: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    parts = sympy.Mul.make_args(expr)
    return sympy.Mul(*(p for p in parts if not inputs_in(p))), sympy.Mul(*filter(inputs_in, parts))


class Terms(NamedTuple):
    constant: sympy.Expr
    left: sympy.Expr
    right: sympy.Expr
    coupled: sympy.Expr


def split_sum(expr: sympy.Expr) -> Terms:
    terms = terms_of(expr)
    return Terms(*(sympy.Add(*(term for term in terms if inputs_in(term) == side)) for side in _SIDES))


class Factors(NamedTuple):
    constant: sympy.Expr
    left: sympy.Expr
    right: sympy.Expr
    coupled: Powers


def split_product(expr: sympy.Expr, region: Region, factor: bool = False) -> Factors:
    groups: dict[frozenset[str], Powers] = {side: {} for side in _SIDES}
    for base, exponent in powers(expr, region, factor).items():
        if inputs_in(base) or not inputs_in(exponent):
            groups[inputs_in(base) | inputs_in(exponent)][base] = exponent
            continue
        for side, part in zip(_SIDES, split_sum(exponent), strict=True):
            groups[side] |= {base: part} if part != 0 else {}
    constant, left, right, coupled = groups.values()
    return Factors(product(constant), product(left), product(right), coupled)


def difference_of(expr: sympy.Expr) -> sympy.Expr | None:
    """The f for which the expression is f(x) − f(z)."""
    constant, left, right, coupled = split_sum(expr)
    return left if left != 0 == constant == coupled and normal(swapped(left) + right) == 0 else None


def parts_of(expr: sympy.Expr) -> Iterator[sympy.Expr]:
    return iter(dict.fromkeys(sympy.preorder_traversal(expr)))


def profile_of(expr: sympy.Expr, inner: sympy.Expr, nonnegative: bool = False) -> sympy.Expr | None:
    """The F, in x1, for which the expression is F(inner)."""
    value = _NONNEGATIVE_VALUE if nonnegative else VALUE

    def replaced(part: sympy.Expr) -> sympy.Expr | None:
        if not inputs_in(part):
            return None if any(isinstance(s, Total) for s in part.free_symbols) else part
        if part == inner:
            return value
        if (
            part.is_Pow
            and inner.is_Pow
            and part.base == inner.base
            and inner.exp == sympy.S.Half
            and part.exp.is_Rational
        ):
            return value ** (part.exp / inner.exp)
        if inputs_in(part) != inputs_in(inner):
            return None
        if part.args and None not in (arguments := list(map(replaced, part.args))):
            return part.func(*arguments)
        arithmetic = part.is_Add or part.is_Mul or part.is_Pow
        if arithmetic and (polynomial := _polynomial_in(part, inner, value)) is not None:
            return polynomial
        if is_even(part):
            squared = _polynomial_in(part.args[-1] ** 2, inner, value)
            return None if squared is None else _of_root(part, squared)
        return by_groups(part) if part.is_Add or part.is_Mul else None

    def by_groups(part: sympy.Expr) -> sympy.Expr | None:
        known = {argument: replaced(argument) for argument in part.args}
        rest = part.func(*(argument for argument, found in known.items() if found is None))
        if rest == part or (found := replaced(rest)) is None:
            return None
        return part.func(found, *(other for other in known.values() if other is not None))

    profile = replaced(expr)
    if profile is None and inner.is_Mul and DOT in inner.args:
        substituted = expr.xreplace({DOT: value * DOT / inner})
        profile = None if inputs_in(substituted) else substituted
    return None if profile is None else profile.xreplace({value: symbol("x1")})


def _of_root(call: sympy.Expr, square: sympy.Expr) -> sympy.Expr:
    root = sympy.sqrt(square)
    return root if isinstance(call, sympy.Abs) else call.func(*call.args[:-1], root)


def _polynomial_in(expr: sympy.Expr, inner: sympy.Expr, value: sympy.Symbol) -> sympy.Expr | None:
    """By repeated division, whose remainders must be free of the inputs."""
    if not inputs_in(ratio := normal(expr / inner)):
        return ratio * value
    whole, part = unified([number(expr), number(inner)])
    (field, rest, below), (_, divisor, under) = form_of(whole), form_of(part)
    if field is not form_of(part).field or inputs_in(field.expression(below * under)):
        return None
    digits: list[sympy.Expr] = []
    while not rest.is_zero():
        rest, remainder = divmod(rest, divisor)
        digits.append(expression(quotient(field, remainder * under ** len(digits), below)))
        if inputs_in(digits[-1]):
            return None
    return sympy.Add(*(digit * value**power for power, digit in enumerate(digits)))
