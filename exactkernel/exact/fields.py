"""Polynomial rings whose generators stand for radicals, exponentials, angles and symbols.

Every relation between generators is true of their values, so a polynomial that reduces to 0 is 0.
Nothing assumes that the generators are otherwise independent: "not zero" is always proved by a ball.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import sympy
from flint import arb, ctx, fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx, fmpz_poly

from exactkernel import limits
from exactkernel.errors import Undecided
from exactkernel.exact.balls import enclose
from exactkernel.exact.rationals import DIGITS_PER_BIT, ONE, as_rational

_LARGEST_MULTIPLE_OF_ANGLE = 400
_LARGEST_INVERTED_DEGREE = 128


@dataclass(frozen=True, eq=False)
class Family:
    """The values that one generator serves: with step s, every whole multiple of s.

    | kind     | generator      | relation                                      |
    |----------|----------------|-----------------------------------------------|
    | free     | key            |                                               |
    | power    | key^s          | (the key is a power with a base ≥ 0)          |
    | exp      | exp(−s·key)    |                                               |
    | cos      | cos(s·key)     |                                               |
    | sin      | sin(s·key)     | sin² = 1 − cos²                               |
    | root     | key^s          | its 1/s-th power is `base`                    |
    | abs      | abs(key)       | its square is `base`²                         |
    | turn     | 2cos(sπ)       | its minimal polynomial                        |
    | isolated | key, a CRootOf times its leading coefficient: its monic polynomial |
    """

    kind: str
    key: sympy.Expr
    base: tuple[Field, fmpq_mpoly] | None = None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Family) and (self.kind, self.key) == (other.kind, other.key)

    def __hash__(self) -> int:
        return hash((self.kind, self.key))

    @cached_property
    def depth(self) -> int:
        """More than that of every generator in this one's relation."""
        if self.base:
            return 1 + max((family.depth for family in self.base[0].steps), default=0)
        return int(self.kind in ("sin", "turn", "isolated"))

    @cached_property
    def order(self) -> tuple[int, str, object]:
        return -self.depth, self.kind, self.key.sort_key()

    @cached_property
    def symbolic(self) -> bool:
        return bool(self.key.free_symbols)

    @cached_property
    def algebraic(self) -> bool:
        """Whether the generator is an algebraic integer with a known monic relation."""
        if self.kind == "root" and self.base:
            return self.base[0].algebraic
        return self.kind in ("turn", "isolated")

    def value(self, step: fmpq) -> sympy.Expr:
        s = as_rational(step)
        match self.kind:
            case "power" | "root":
                return self.key**s
            case "exp":
                return sympy.exp(-s * self.key)
            case "cos" | "sin":
                return getattr(sympy, self.kind)(s * self.key)
            case "abs":
                return sympy.Abs(self.key)
            case "turn":
                return 2 * sympy.cos(s * sympy.pi)
            case "isolated":
                return self.key.poly.LC() * self.key
        return self.key


class Field:
    """A ring of generators. Build one with `field_of`, which reuses fields."""

    def __init__(self, steps: dict[Family, fmpq]) -> None:
        # Deeper generators come first, which makes each relation's leading term a pure power.
        self.steps = {family: steps[family] for family in sorted(steps, key=lambda f: f.order)}
        self.families = list(self.steps)
        self.index = {family: i for i, family in enumerate(self.steps)}
        self.ring = fmpq_mpoly_ctx.get(("g", len(steps)), "lex")
        self.one = self.ring.constant(1)
        self.algebraic = all(family.algebraic for family in steps)
        self.symbolic = any(family.symbolic for family in steps)
        self._images: dict[Field, list[fmpq_mpoly]] = {}
        self._balls: dict[int, list[arb]] = {}

    @cached_property
    def values(self) -> list[sympy.Expr]:
        return [family.value(step) for family, step in self.steps.items()]

    def generator(self, family: Family) -> fmpq_mpoly:
        return self.ring.gen(self.index[family])

    def used(self, *polynomials: fmpq_mpoly) -> list[Family]:
        degrees = zip(*(polynomial.degrees() for polynomial in polynomials), strict=True)
        return [family for family, each in zip(self.families, degrees, strict=True) if max(each) > 0]

    @cached_property
    def relations(self) -> dict[int, tuple[int, fmpq_mpoly]]:
        """For each bound generator, by position: the degree and the polynomial that vanishes."""
        found = {i: self._relation(family) for family, i in self.index.items()}
        return {i: (int(p.degrees()[i]), p) for i, p in found.items() if p is not None}

    def _relation(self, family: Family) -> fmpq_mpoly | None:
        g, step = self.generator(family), self.steps[family]
        if family.base:
            base = self._substituted(family.base[1], family.base[0])
            return g**step.q - base if family.kind == "root" else g**2 - base**2
        if family.kind == "sin":
            return g**2 + self.generator(Family("cos", family.key)) ** 2 - 1
        if family.kind == "turn":
            return _horner(fmpz_poly.cos_minpoly(int(2 * step.q)).coeffs(), g)
        if family.kind == "isolated":
            lead, *rest = map(int, family.key.poly.all_coeffs())
            return _horner([*reversed([c * lead**i for i, c in enumerate(rest)]), 1], g)
        return None

    def reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        for _, relation in self.relations.values():
            polynomial %= relation
        return polynomial

    def embedded(self, polynomial: fmpq_mpoly, source: Field) -> fmpq_mpoly:
        """A polynomial of a field that this one contains."""
        return polynomial if source is self else self.reduced(self._substituted(polynomial, source))

    def _substituted(self, polynomial: fmpq_mpoly, source: Field) -> fmpq_mpoly:
        if polynomial.is_constant():
            return self.ring.constant(polynomial.leading_coefficient())
        if source not in self._images:
            self._images[source] = [self.multiple(*item) for item in source.steps.items()]
        return polynomial.compose(*self._images[source], ctx=self.ring)

    def multiple(self, family: Family, amount: fmpq) -> fmpq_mpoly:
        """The family's value at `amount`, a non-negative whole multiple of its step; not reduced."""
        count, g = int((amount / self.steps[family]).p), self.generator(family)
        if family.kind not in ("cos", "sin", "turn"):
            return g**count
        if count > _LARGEST_MULTIPLE_OF_ANGLE:
            raise Undecided("the angles have too small a common measure to compare exactly")
        if family.kind == "turn":
            return 2 * _horner(fmpz_poly.chebyshev_t(count).coeffs(), g / 2)
        cosine = self.generator(Family("cos", family.key))
        if family.kind == "cos":
            return _horner(fmpz_poly.chebyshev_t(count).coeffs(), cosine)
        return g * _horner(fmpz_poly.chebyshev_u(count - 1).coeffs(), cosine)

    def product(self, left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        if len(left) * len(right) > 1000:
            limits.checkpoint()
            box = math.prod(int(a + b + 1) for a, b in zip(left.degrees(), right.degrees(), strict=True))
            degree, count = int(left.total_degree() + right.total_degree()), len(self.steps)
            terms = min(len(left) * len(right), box, math.comb(degree + count, count))
            limits.require_within(terms, 50 * limits.TERMS, "possible terms in a product")
        return self.reduced(left * right)

    def power(self, polynomial: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
        if exponent > 1 and (len(polynomial) > 1 or self.relations or polynomial.coeffs() != [1]):
            limits.require_within(exponent, limits.EXPONENT, "as an exponent")
            box = math.prod(int(degree) * exponent + 1 for degree in polynomial.degrees())
            terms = min(math.comb(len(polynomial) + exponent - 1, exponent), box)
            bound_only = all(self.index[family] in self.relations for family in self.used(polynomial))
            if terms > 1000 and bound_only:
                half = self.power(polynomial, exponent // 2)
                return self.product(self.product(half, half), polynomial ** (exponent % 2))
            limits.require_within(terms, limits.TERMS, "terms in a power")
            bits = max(c.height_bits() for c in polynomial.coeffs()) + len(polynomial).bit_length()
            digits = exponent * bits * DIGITS_PER_BIT
            limits.require_within(digits, limits.DIGITS, "digits in a power")
            limits.require_within(digits * terms, 1000 * limits.DIGITS, "digits in all terms of a power")
        return self.reduced(polynomial**exponent)

    def inverse(self, polynomial: fmpq_mpoly) -> fmpq_mpoly | None:
        """The polynomial q with q·polynomial = 1, if it is algebraic, of modest degree, and a unit."""
        cofactor = self.one
        while not polynomial.is_constant():
            used = self.used(polynomial)
            if not all(family.algebraic for family in used):
                return None
            if self.degree(used) > _LARGEST_INVERTED_DEGREE:
                return None
            conjugates = self.conjugates(polynomial, self.index[used[0]])
            cofactor, polynomial = self.product(cofactor, conjugates), self.product(polynomial, conjugates)
        return None if polynomial.is_zero() else cofactor / polynomial.leading_coefficient()

    def conjugates(self, polynomial: fmpq_mpoly, i: int) -> fmpq_mpoly:
        """A multiplier that frees the polynomial of its deepest generator, the i-th."""
        degree, relation = self.relations[i]
        g = self.ring.gen(i)
        if degree == 2 and relation.derivative(i) == 2 * g:
            return polynomial - 2 * g * polynomial.derivative(i)
        # Faddeev–LeVerrier: the adjugate of multiplication by the polynomial, over the other generators.
        adjugate = self.one
        for k in range(1, degree):
            step = self.product(polynomial, adjugate)
            trace = sum(self.reduced(step * g**j) // g**j % g for j in range(degree))
            adjugate = step - trace / k
        return adjugate

    @staticmethod
    def closure(families: Iterable[Family]) -> set[Family]:
        """The families, with all that their relations mention."""
        found = set(families)
        found |= {Family(kind, f.key) for f in found if f.kind in ("cos", "sin") for kind in ("cos", "sin")}
        return found.union(*(family.base[0].steps for family in found if family.base))

    def degree(self, families: Iterable[Family]) -> int:
        """A bound on the degree of the field that these algebraic generators span."""
        return math.prod(self.relations[self.index[family]][0] for family in self.closure(families))

    def ball(self, polynomial: fmpq_mpoly) -> arb:
        if ctx.prec not in self._balls:
            self._balls[ctx.prec] = [arb.nan() if v.free_symbols else enclose(v) for v in self.values]
        return _value_at(polynomial.terms(), self._balls[ctx.prec])

    def separation_bits(self, polynomial: fmpq_mpoly) -> int:
        """An algebraic value smaller than 2^−bits is 0, because its norm is an integer (Liouville)."""
        houses = [arb(0)] * len(self.steps)  # bounds on all conjugates of each generator
        for i in reversed(self.relations):
            if self.families[i].algebraic:
                degree, relation = self.relations[i]
                houses[i] = arb(1)
                houses[i] = _majorant(relation, houses)  # Cauchy's bound, for a monic relation
                if self.families[i].kind == "root":
                    houses[i] = houses[i].root(degree)
        scale = 1 / content(polynomial)
        size = (1 + _majorant(polynomial * scale, houses)) ** self.degree(self.used(polynomial)) * scale
        return int(size.log_base(2).upper().ceil().unique_fmpz()) + 1

    def expression(self, polynomial: fmpq_mpoly) -> sympy.Expr:
        values = self.values
        return sympy.Add(
            *(
                sympy.Mul(as_rational(c), *(v ** int(e) for v, e in zip(values, powers, strict=True) if e))
                for powers, c in polynomial.terms()
            )
        )


def content(polynomial: fmpq_mpoly) -> fmpq:
    """The positive rational whose removal leaves coprime integer coefficients."""
    numerators, denominator = fmpq_mat([polynomial.coeffs()]).numer_denom()
    return fmpq(fmpz_poly(numerators.entries()).content(), denominator)


def _horner(coefficients: list[int], at: fmpq_mpoly) -> fmpq_mpoly:
    value = at * 0
    for coefficient in reversed(coefficients):
        value = value * at + coefficient
    return value


def _value_at(terms: Iterable[tuple[tuple[int, ...], fmpq]], balls: list[arb]) -> arb:
    total = arb(0)
    for powers, c in terms:
        total += math.prod((ball**e for ball, e in zip(balls, powers, strict=True) if e), start=arb(c))
    return total


def _majorant(polynomial: fmpq_mpoly, houses: list[arb]) -> arb:
    return _value_at(((powers, abs(c)) for powers, c in polynomial.terms()), houses)


@lru_cache(maxsize=4096)
def _interned(steps: frozenset[tuple[Family, int, int]]) -> Field:
    return Field({family: fmpq(p, q) for family, p, q in steps})


def field_of(steps: Iterable[tuple[Family, fmpq]]) -> Field:
    """The field in which every given amount is a whole multiple of its family's step."""
    finest: dict[Family, fmpq] = {}
    for family, step in steps:
        finest[family] = finest.get(family, ONE if family.kind in ("root", "turn") else step).gcd(step)
    return _interned(frozenset((family, int(s.p), int(s.q)) for family, s in finest.items()))


@lru_cache(maxsize=4096)
def joined(fields: frozenset[Field]) -> Field:
    return field_of(item for field in fields for item in field.steps.items())


RATIONALS = field_of(())
