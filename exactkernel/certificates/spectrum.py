"""That a symmetric matrix has these eigenvalues."""

import itertools
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from flint import arb, arb_mat, ctx, fmpq, fmpz_mat

from exactkernel.certificates.checker import Claim, Evidence, establish, require
from exactkernel.certificates.psd import HasRank, require_symmetric
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.balls import MOST_BITS, between
from exactkernel.exact.printing import decimal_text, formula_text
from exactkernel.exact.rationals import ONE
from exactkernel.exact.roots import Polynomial, Root
from exactkernel.kernels.subjects import Subject


@dataclass(frozen=True, eq=False)
class Eigenvalue:
    """`count` eigenvalues in [low, high].

    With a polynomial they all equal its root number `index`, counted from the least.
    With parameters there are no bounds, and entries may coincide for special values.
    """

    count: int
    low: fmpq | None
    high: fmpq | None
    polynomial: Polynomial | None = None
    index: int = 0

    @cached_property
    def root(self) -> Root | None:
        return None if self.polynomial is None else Root(self.polynomial, self.index, self.low, self.high)

    @property
    def multiplicity(self) -> int | None:
        """None when several eigenvalues share an enclosure and are not known to be equal."""
        return self.count if self.count == 1 or self.polynomial is not None else None

    @property
    def approx(self) -> str | None:
        if self.low is None or self.high is None:
            return None
        with ctx.workprec(128):
            return decimal_text(between(self.low, self.high))

    def __repr__(self) -> str:
        is_short = self.low is None or (self.low == self.high and self.low.height_bits() < 40)
        value = formula_text(self.root.exact) if self.root and is_short else self.approx
        return f"{value}{f' (×{self.count})' * (self.count > 1)}"


@dataclass(frozen=True, eq=False)
class HasSpectrum(Claim):
    matrix: Subject
    eigenvalues: tuple[Eigenvalue, ...]  # descending

    def statement(self, holds: bool) -> str:
        shown = map(repr, self.eigenvalues[:8])
        return f"{self.matrix} has the eigenvalues {', '.join(shown)}{', …' * (len(self.eigenvalues) > 8)}"


def _require_descending(eigenvalues: tuple[Eigenvalue, ...]) -> None:
    require(
        all(e.low is not None and e.high is not None and e.low <= e.high for e in eigenvalues), "bad bounds"
    )
    apart = all(b.high < a.low for a, b in itertools.pairwise(eigenvalues))  # type: ignore[operator]
    require(apart, "the enclosures overlap or are out of order")


@dataclass(frozen=True, eq=False)
class FactoredPolynomial(Evidence):
    """The polynomials multiply to the characteristic one, and each changes sign on its intervals."""

    settles: ClassVar = (HasSpectrum,)
    theorems: ClassVar = ("the intermediate value theorem",)

    def replay(self, claim: HasSpectrum) -> None:
        require_symmetric(claim.matrix)
        groups: list[tuple[Polynomial, list[Eigenvalue]]] = []
        for e in reversed(claim.eigenvalues):
            require(e.root and e.root.polynomial.degree > 0, "an eigenvalue has no polynomial")
            require(0 < e.count <= claim.matrix.size, "a multiplicity is out of range")
            assert e.root
            same = (members for p, members in groups if p == e.root.polynomial)
            if (members := next(same, None)) is None:
                groups.append((e.root.polynomial, members := []))
            members.append(e)
        require(
            sum(e.count for e in claim.eigenvalues) == claim.matrix.size, "the multiplicities do not add up"
        )
        product, zeros = Polynomial([ONE]), 0
        for polynomial, members in groups:
            indices = [e.index for e in members]
            require(
                indices == list(range(polynomial.degree)), "the roots of a factor are not listed in order"
            )
            require(len({e.count for e in members}) == 1, "the roots of a factor differ in multiplicity")
            if polynomial.coefficients == (0, 1):
                zeros = members[0].count
                continue
            for _ in range(members[0].count):
                product *= polynomial
        expected_zeros, expected = claim.matrix.characteristic
        agrees = zeros == expected_zeros and product.coefficients == expected.coefficients
        require(agrees, "the factors do not multiply to the characteristic polynomial")
        if claim.matrix.symbols:
            require(all(p.degree <= 2 for p, _ in groups), "with parameters, factors are linear or quadratic")
            require(
                all(e.low is None is e.high for e in claim.eigenvalues), "with parameters there are no bounds"
            )
            return
        _require_descending(claim.eigenvalues)
        for polynomial, members in groups:
            require(not arrays.has_symbols(arrays.vector(polynomial.coefficients)), "a factor has parameters")
            changes = all(polynomial.sign_at(e.low) * polynomial.sign_at(e.high) <= 0 for e in members)
            require(changes, "a factor does not change sign on an interval")


def enclosures(matrix: Subject, basis: fmpz_mat, bits: int) -> list[arb]:
    """Balls around the eigenvalues in descending order, from the nearly orthonormal rows of basis/2^bits.

    Weyl bounds those of QKQᵀ by its diagonal, and Ostrowski carries them back to K.
    """
    size = matrix.size
    with ctx.workprec(bits + 64):
        rows = arb_mat(basis) * arb(2) ** -bits
        rotated = arrays.from_flint(rows * matrix.balls(range(size)) * rows.transpose())
        centres = [entry.mid() for entry in rotated.diagonal()]
        rotated[range(size), range(size)] -= arrays.vector(centres)
        error = _largest_row_sum(rotated)
        stretch = _largest_row_sum(arrays.from_flint(rows * rows.transpose()) - arrays.identity(size))
        require(stretch < 1 and error.is_finite(), "the basis is far from orthonormal")
        return [(centre + arb(0, error)) / arb(1, stretch) for centre in sorted(centres, reverse=True)]


def _largest_row_sum(balls: Array) -> arb:
    sums = [row.abs_upper() for row in abs(balls).sum(axis=1)]
    return max(sums) if all(row.is_finite() for row in sums) else arb.pos_inf()


@dataclass(frozen=True, eq=False)
class NearlyDiagonal(Evidence):
    """A basis in which the matrix is so nearly diagonal that each eigenvalue is enclosed.

    An eigenvalue claimed to be exactly 0 needs a proof of the rank as well.
    """

    settles: ClassVar = (HasSpectrum,)
    theorems: ClassVar = ("Weyl's inequality", "Ostrowski's theorem")
    basis: fmpz_mat
    bits: int
    rank: Evidence | None

    def replay(self, claim: HasSpectrum) -> None:
        matrix = claim.matrix
        require_symmetric(matrix)
        require(self.basis.nrows() == self.basis.ncols() == matrix.size, "the basis has the wrong shape")
        require(16 <= self.bits <= MOST_BITS, "the precision is out of range")
        counts = [e.count for e in claim.eigenvalues]
        require(all(c > 0 for c in counts) and sum(counts) == matrix.size, "the multiplicities do not add up")
        _require_descending(claim.eigenvalues)
        balls = iter(enclosures(matrix, self.basis, self.bits))
        for e in claim.eigenvalues:
            group = list(itertools.islice(balls, e.count))
            if e.root is None:
                with ctx.workprec(self.bits + 64):
                    inside = all(e.low <= ball <= e.high and not ball.contains(0) for ball in group)
                require(inside, "an eigenvalue may lie outside its interval")
            else:  # every other ball excludes 0, so the null space is here
                is_zero = e.root.polynomial.coefficients == (0, 1) and e.low == e.high == e.index == 0
                require(is_zero and self.rank is not None, "only 0 can be exact here, by the rank")
                assert self.rank is not None
                establish(HasRank(matrix, matrix.size - e.count), self.rank)
