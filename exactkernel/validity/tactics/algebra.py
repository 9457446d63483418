"""Tactics that follow the sums, products and powers of a formula, or spell it in another way."""

import itertools
from collections.abc import Iterator

import sympy

from exactkernel.certificates.rules.closure import OverCoordinates, Power, Product, Rescaled, Scaled
from exactkernel.certificates.rules.finite_rank import InnerProduct, Squares
from exactkernel.certificates.rules.schoenberg import Exponential, Mixture
from exactkernel.certificates.rules.step import Step, T
from exactkernel.exact.functions import IsZero
from exactkernel.exact.reductions import size
from exactkernel.exact.rewriting import Powers, product, standard, upwards, with_absolute_values
from exactkernel.kernels.space import inputs_in
from exactkernel.notation.vectors import DOT, X_I, Z_I, Total, coordinate, is_input, swapped, totals_in
from exactkernel.validity.tactics.prover import Prover
from exactkernel.validity.tactics.shapes import constant_factor, normal, split_product, split_sum, terms_of

_MOST_SUBSETS = 40
_LARGEST_MULTIPLIED_OUT = 3000  # nodes


def evident(prover: Prover, goal: sympy.Expr) -> Iterator[Step]:
    if not inputs_in(goal):
        yield Squares(goal, (goal,), (sympy.S.One,))
    elif goal == DOT:
        yield InnerProduct(goal)


def by_factors(prover: Prover, goal: sympy.Expr, factor: bool = False) -> Iterator[Step]:
    """Take out a constant and f(x)f(z); then prove the other factors, singly or in groups."""
    if not (factor or goal.is_Mul or goal.is_Pow or isinstance(goal, sympy.exp)):
        return
    constant, left, right, coupled = split_product(goal, prover.region, factor)
    weight = constant if swapped(left) == right else normal(constant * right / swapped(left))
    if inputs_in(weight):
        return
    for base, exponent in list(coupled.items()):
        if not base.is_Symbol and exponent.is_Integer and prover.screen.looks_negative(base):
            coupled[-base], weight = coupled.pop(base), weight * (-1) ** exponent
    rest = product(coupled)
    if not coupled:
        yield Squares(goal, (weight,), (left,))
    elif weight != 1:
        if part := prover.kernel(left * swapped(left) * rest):
            yield Scaled(goal, weight, part)
    elif left != 1:
        if part := prover.kernel(rest):
            yield Rescaled(goal, left, part)
    elif len(coupled) > 1:
        yield from _as_product(prover, goal, coupled)
    else:
        yield from _as_power(prover, goal, *coupled.popitem())


def by_factoring(prover: Prover, goal: sympy.Expr) -> Iterator[Step]:
    return by_factors(prover, goal, factor=True)


def _as_product(prover: Prover, goal: sympy.Expr, coupled: Powers) -> Iterator[Step]:
    factors = [base**exponent for base, exponent in coupled.items() if base != sympy.E]
    exponentials = [sympy.exp(term) for term in terms_of(coupled[sympy.E])] if sympy.E in coupled else []
    for groups in groupings(factors + exponentials):
        if parts := prover.each(sympy.Mul(*group) for group in groups):
            yield Product(goal, parts)


def groupings(items: list[sympy.Expr]) -> Iterator[list[list[sympy.Expr]]]:
    """Each item alone; then a few items, the fewest first, against the rest."""
    yield [[item] for item in items]
    places = range(len(items))
    subsets = (s for count in range(1, len(items) // 2 + 1) for s in itertools.combinations(places, count))
    for subset in itertools.islice(subsets, _MOST_SUBSETS if len(items) > 2 else 0):
        yield [[items[i] for i in subset], [items[i] for i in places if i not in subset]]


def _as_power(prover: Prover, goal: sympy.Expr, base: sympy.Expr, exponent: sympy.Expr) -> Iterator[Step]:
    region = prover.region
    if exponent == 1:
        yield from prover.as_equal(goal, base)
        return
    if not inputs_in(exponent):
        if region.whole(exponent) and region.nonnegative(exponent) and (part := prover.kernel(base)):
            yield Power(goal, exponent, part)
        if region.nonnegative(-exponent) and region.positive(base) and (part := prover.conditional(-base)):
            yield Mixture(goal, T**exponent, part)
    elif region.positive(base) and (part := prover.conditional(exponent * sympy.log(base))):
        yield Exponential(goal, part)


def by_logarithm(prover: Prover, goal: sympy.Expr) -> Iterator[Step]:
    """An infinitely divisible kernel has a conditionally positive logarithm."""
    if (goal.is_Pow or goal.is_Mul) and prover.region.positive(goal):
        logarithm = standard(sympy.log(goal, evaluate=False), prover.region, True)
        if not isinstance(logarithm, sympy.log) and (part := prover.conditional(logarithm)):
            yield Exponential(goal, part)


def by_terms(prover: Prover, goal: sympy.Expr, conditional: bool = False) -> Iterator[Step]:
    return prover.as_sum(goal, terms_of(goal), conditional)


def by_groups_of_terms(prover: Prover, goal: sympy.Expr, conditional: bool = False) -> Iterator[Step]:
    for groups in itertools.islice(groupings(terms_of(goal)), 1, None):
        yield from prover.as_sum(goal, (sympy.Add(*group) for group in groups), conditional)


def by_sharing_a_constant(prover: Prover, goal: sympy.Expr) -> Iterator[Step]:
    constant = split_sum(goal).constant
    others = terms_of(goal - constant)
    if constant != 0:
        yield from prover.as_sum(goal, (term + constant / len(others) for term in others))


def by_coordinates(prover: Prover, goal: sympy.Expr, conditional: bool = False) -> Iterator[Step]:
    """A combination of sums over coordinates is one such sum."""
    pairs = [constant_factor(term) for term in terms_of(goal)]
    if all(isinstance(rest, Total) for _, rest in pairs):
        summand = sympy.Add(*(weight * rest.summand for weight, rest in pairs))
        if part := prover.prove(summand, conditional):
            yield OverCoordinates(goal, part)


def by_named_coordinates(prover: Prover, goal: sympy.Expr) -> Iterator[Step]:
    """Part the inner product into the coordinates that the formula names, and the others."""
    count = prover.space.components
    if goal.has(DOT) and count and not prover.space.is_small:
        named = sympy.Add(*(coordinate("x", i + 1) * coordinate("z", i + 1) for i in range(count)))
        others = sympy.Dummy()
        if goal == DOT - named:
            yield InnerProduct(goal, count)
        elif goal.is_polynomial(DOT):
            terms = sympy.Poly(goal.xreplace({DOT: others + named}), others).terms()
            yield from prover.as_sum(goal, (c * (DOT - named) ** power for (power,), c in terms))


def in_totals(prover: Prover, goal: sympy.Expr) -> Iterator[Step]:
    """On a ball or sphere, recognise x·z and the squared lengths where they are written out."""
    chart = prover.region.charts[0]
    if chart.monomials and any(map(is_input, goal.free_symbols)):
        folded = upwards(
            goal, lambda part: chart.folded(part) if part.is_Add and part.is_polynomial() else part
        )
        yield from prover.as_equal(goal, folded)


def in_standard_form(prover: Prover, goal: sympy.Expr, conditional: bool = False) -> Iterator[Step]:
    return prover.as_equal(goal, standard(goal, prover.region), conditional)


def respelled(prover: Prover, goal: sympy.Expr, conditional: bool = False) -> Iterator[Step]:
    for other in _spellings(prover, goal):
        if other != goal and size(other) < _LARGEST_MULTIPLIED_OUT:
            yield from prover.as_equal(goal, other, conditional)


def _spellings(prover: Prover, goal: sympy.Expr) -> Iterator[sympy.Expr]:
    space = prover.space
    totals = totals_in(goal)
    several = len(totals) > 1 or goal.is_rational_function(*totals) or any(map(is_input, goal.free_symbols))
    if several or space.domain.shape in ("sphere", "finite"):
        yield space.multiplied_out(goal)
    yield standard(goal, prover.region, True)
    if len(tests := goal.atoms(IsZero)) == 1 and goal not in tests:
        test = tests.pop()
        unequal, equal = (goal.xreplace({test: sympy.Integer(value)}) for value in (0, 1))
        yield unequal + (equal - unequal) * test
    yield with_absolute_values(goal)
    if totals and several and not goal.has(X_I, Z_I):
        yield space.in_coordinates(goal)
    if goal.is_Add or goal.is_Mul or goal.has(sympy.sinh, sympy.cosh, sympy.tanh, sympy.sech):
        yield normal(goal)
