"""`ek.svm`: the exact optimum of a support vector machine."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from exactkernel.certificates.checker import Verdict
from exactkernel.certificates.optima import HasSupport
from exactkernel.certificates.stated import HasOptimumWith
from exactkernel.certificates.svm import CommonPoint, IsOptimum, SVMProblem
from exactkernel.display.blocks import Block, Outcome
from exactkernel.errors import InputError
from exactkernel.exact import arrays, functions
from exactkernel.exact.arrays import Array
from exactkernel.exact.printing import sympy_text, to_sympy
from exactkernel.exact.rationals import ZERO
from exactkernel.exact.real import Number
from exactkernel.models.active_set import Linear
from exactkernel.models.guess import Guess
from exactkernel.models.judge import Judgement, judge, read_stated
from exactkernel.models.labels import Classes, read_classes, require_one_each
from exactkernel.models.model import Model
from exactkernel.models.optima import Optima, lowest
from exactkernel.models.optimum import solve
from exactkernel.models.predictor import Predictor
from exactkernel.models.svm_report import svm_report
from exactkernel.notation.values import read_number, read_vector
from exactkernel.spectra.gram import kernel_matrix


class SVM(Model):
    """When K is not PSD or the classes are inseparable, `verdict` is refuted and asking for α raises."""

    def __init__(self, problem: SVMProblem, classes: Classes, at: Any = None) -> None:
        super().__init__(problem.matrix, classes, at)
        self.problem, self.psd = problem, self.gram.psd
        self.judgement: Judgement | None = None
        self.verdict = (
            self.psd
            if self.psd.evidence is None or self.psd.refuted
            else solve(problem, self.psd.evidence, Guess())
        )

    @cached_property
    def optima(self) -> Optima:
        certificate = self.verdict.certificate
        if not isinstance(certificate.claim, IsOptimum):
            raise InputError(f"there is no optimum: {self.verdict.reason}")
        return Optima(certificate.claim, certificate.evidence)

    @cached_property
    def optimum(self) -> IsOptimum:
        """The claim about the least-norm α, in the package's own numbers."""
        assert self.optima.least_norm.proved
        return self.optima.least

    @property
    def _any_optimum(self) -> IsOptimum:
        return self.optima.face.optimum

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.subject, self.optimum.alpha * self.problem.labels, self.optimum.bias)

    @property
    def separable(self) -> bool | None:
        """None with a soft margin, where the question does not arise."""
        return self.verdict.holds if self.problem.C is None and self.psd.proved else None

    @property
    def common_point(self) -> sympy.ImmutableMatrix | None:
        """For inseparable classes: weights that sum to 1 in each and give the same point in feature space."""
        evidence = self.verdict.evidence
        return to_sympy(evidence.weights) if isinstance(evidence, CommonPoint) else None

    @property
    def alpha(self) -> sympy.ImmutableMatrix:
        """The optimum of least norm."""
        return to_sympy(self.optimum.alpha)

    @property
    def dimension(self) -> int:
        """Of the set of optimal α."""
        assert self.optima.least_norm.proved
        return self.optima.dimension

    @property
    def alpha_unique(self) -> bool:
        return not self.dimension

    @property
    def corners(self) -> list[sympy.ImmutableMatrix]:
        """The optimal α are exactly the mixtures of these."""
        return list(map(to_sympy, self.optima.corners))

    def extremes(self, coefficients: Any) -> tuple[sympy.Expr, sympy.Expr]:
        """The least and greatest Σ cᵢαᵢ over all optima."""
        cost, face = read_vector(coefficients, "the coefficients"), self.optima.face
        require_one_each(cost, self.problem.size, "coefficients")
        ends = (lowest(Linear(face.rows, c[face.tight]), face.start, face.box)[0] for c in (cost, -cost))
        low, high = (to_sympy(arrays.product(cost, face.whole(x))) for x in ends)
        return low, high

    @property
    def _support(self) -> HasSupport:
        claim = self.optima.support.certificate.claim
        assert isinstance(claim, HasSupport)
        return claim

    @property
    def support(self) -> list[int]:
        """The rows, counted from 0, with αᵢ > 0 in `alpha`."""
        return self.predictor.support

    @property
    def support_always(self) -> list[int]:
        return list(self._support.always)

    @property
    def support_sometimes(self) -> list[int]:
        return list(self._support.sometimes)

    @property
    def touching(self) -> list[int]:
        """The rows on the margin that have αᵢ = 0 in every optimum."""
        return list(self._support.touching)

    @property
    def objective(self) -> sympy.Expr:
        return to_sympy(self._any_optimum.objective)

    @property
    def bias_low(self) -> sympy.Expr:
        return to_sympy(self._any_optimum.bias_low)

    @property
    def bias_high(self) -> sympy.Expr:
        return to_sympy(self._any_optimum.bias_high)

    @property
    def bias(self) -> sympy.Expr:
        return to_sympy(self._any_optimum.bias)

    @cached_property
    def functional_margins(self) -> Array:
        """Each yᵢf(pᵢ)."""
        optimum = self._any_optimum
        return np.asarray(self.problem.labels * (optimum.multipliers.scores + optimum.bias))

    @cached_property
    def exact_slacks(self) -> Array:
        return arrays.vector(max(ZERO, 1 - margin) for margin in self.functional_margins)

    @property
    def slacks(self) -> sympy.ImmutableMatrix:
        return to_sympy(self.exact_slacks)

    @cached_property
    def exact_primal(self) -> Number:
        penalty = ZERO if self.problem.C is None else self.problem.C * sum(self.exact_slacks, ZERO)
        return self._any_optimum.multipliers.norm_squared / 2 + penalty

    @property
    def primal(self) -> sympy.Expr:
        """½‖w‖² + C·Σξ."""
        return to_sympy(self.exact_primal)

    @cached_property
    def exact_margin(self) -> Any:
        squared = self._any_optimum.multipliers.norm_squared
        return functions.power(1 / squared, fmpq(1, 2)) if squared else None

    @property
    def margin(self) -> sympy.Expr | None:
        """1/‖w‖; None when w = 0."""
        return None if self.exact_margin is None else to_sympy(self.exact_margin)

    def judge(self, alpha: Any = None, weights: Any = None, bias: Any = None) -> Judgement:
        """Whether one optimum has all these values.

        `alpha` and `weights` are whole vectors, or dicts of single entries counted from 0.
        A value may be a `sympy.Interval`, such as the numbers that round to a printed decimal.
        """
        features = [] if weights is None else self.features
        stated = read_stated(alpha, weights, bias, self.problem.size, features)
        return judge(HasOptimumWith(self.problem, stated), self.optima)

    @property
    def verdicts(self) -> list[Verdict]:
        if not self.verdict.proved:
            return [self.verdict]
        same = self.optimum is self.verdict.claim
        first = self.verdict if same else Verdict(self.optimum, self.verdict.evidence)
        judged = [] if self.judgement is None else [self.judgement]
        return [first, self.optima.least_norm, self.optima.support, *judged]

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome if self.judgement is None else self.judgement.outcome

    def as_json(self) -> dict[str, Any]:
        names = ("alpha", "alpha_unique", "objective", "decision", "bias_low", "bias_high", "bias", "margin")
        fields: dict[str, Any] = dict.fromkeys(names) | {"psd": self.psd.holds, "separable": self.separable}
        if not self.verdict.proved:
            evidence = self.verdict.evidence
            common = sympy_text(evidence.weights) if isinstance(evidence, CommonPoint) else None
            return fields | {
                "common_point": common,
                "witness": self.witness_json(),
                "reason": self.verdict.reason,
            }
        optimum = self.optimum
        for name in ("alpha", "objective", "bias_low", "bias_high", "bias"):
            fields[name] = sympy_text(getattr(optimum, name))
        fields |= {
            "alpha_unique": self.alpha_unique,
            "dimension": self.dimension,
            "margin": self.exact_margin and sympy_text(self.exact_margin),
            "primal": sympy_text(self.exact_primal),
            "slacks": sympy_text(self.exact_slacks),
        }
        for name in ("support", "support_always", "support_sometimes", "touching"):
            fields[name] = (rows := self.known(name)) and [i + 1 for i in rows]
        fields["corners"] = (corners := self.known("corners")) and [sympy_text(list(c)) for c in corners]
        return fields | self.predictor_json() | ({} if self.judgement is None else self.judgement.as_json())

    def report(self) -> Iterator[Block]:
        return svm_report(self)

    def __repr__(self) -> str:
        return f"<SVM: {self.verdict.reason}>"


def svm(
    k: Any,
    points: Any,
    labels: Any,
    C: Any = None,
    *,
    at: Any = None,
    alpha: Any = None,
    weights: Any = None,
    bias: Any = None,
    on: str | None = None,
    assume: str | Iterable[str] = (),
) -> SVM:
    """The exact SVM; without C the margin is hard. Any `alpha`, `weights` and `bias` are judged."""
    matrix = kernel_matrix(k, points, on, assume)
    classes = read_classes(labels, matrix.size)
    fit = SVM(SVMProblem(matrix, classes.signs, None if C is None else read_number(C, "C")), classes, at)
    if fit.verdict.proved and any(value is not None for value in (alpha, weights, bias)):
        fit.judgement = fit.judge(alpha, weights, bias)
    return fit
