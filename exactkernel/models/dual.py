"""`ek.dual`: the coefficients β of f(z) = Σ βᵢ k(pᵢ, z) + b, from targets, from a weight vector, or given."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import sympy

from exactkernel.certificates.checker import Verdict
from exactkernel.certificates.linear import IsLeastNormSolution, Obstruction
from exactkernel.display.blocks import (
    Block,
    Conclusion,
    Equation,
    Heading,
    Outcome,
    Paragraph,
    Row,
    Tex,
    same,
)
from exactkernel.display.result import Result, introduce
from exactkernel.display.values import MOST_SHOWN
from exactkernel.errors import InputError, Undecided
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.printing import sympy_text, to_sympy
from exactkernel.exact.real import Number, expression
from exactkernel.kernels.subjects import KernelMatrix, ListedMatrix, Subject
from exactkernel.models.labels import Classes, read_targets, require_one_each
from exactkernel.models.predictor import Prediction, Predictor
from exactkernel.models.systems import least_norm
from exactkernel.notation.values import read_number, read_vector
from exactkernel.spectra.gram import Gram, kernel_matrix
from exactkernel.validity.features import FeatureMap

_BETA = Tex("β = ", r"\beta = ")


class Dual(Result):
    """When no β exists, `solvable` is refuted and asking for β raises."""

    def __init__(
        self, matrix: KernelMatrix, source: str, given: Array, bias: Number, classes: Classes | None, at: Any
    ) -> None:
        """`source` says what is `given`: "targets", "weights" or "beta"."""
        self.gram, self.subject = Gram(matrix), matrix
        self.source, self.given, self._bias, self.classes, self._at = source, given, bias, classes, at
        if source == "weights" and len(given) != len(self.feature_map):
            features = ", ".join(map(str, self.feature_map[:MOST_SHOWN]))
            raise InputError(
                f"w has {len(given)} entries, but there are {len(self.feature_map)} features: {features}"
            )
        self.system: Subject = matrix
        if source == "weights":
            self.system = ListedMatrix(self.feature_map.values(matrix.points).T, matrix.assumptions.texts)
        right = {"targets": given - bias, "weights": given}.get(source)
        self.solvable: Verdict | None = None if right is None else least_norm(self.system, right)

    @cached_property
    def feature_map(self) -> FeatureMap:
        return FeatureMap(self.subject.kernel)

    @cached_property
    def predictor(self) -> Predictor:
        if self.solvable is None:
            return Predictor(self.subject, self.given, self._bias)
        claim = self.solvable.certificate.claim
        if not isinstance(claim, IsLeastNormSolution):
            raise InputError(f"there is no dual form: {self.solvable.reason}")
        return Predictor(self.subject, claim.solution, self._bias)

    @property
    def beta(self) -> sympy.ImmutableMatrix:
        return to_sympy(self.predictor.coefficients)

    @property
    def bias(self) -> sympy.Expr:
        return to_sympy(self._bias)

    @property
    def beta_unique(self) -> bool:
        return self.gram.rank == self.subject.size

    @property
    def null_space(self) -> list[sympy.ImmutableMatrix]:
        """Adding any combination of these to β gives all the other solutions."""
        return self.gram.null_space

    @cached_property
    def _decision(self) -> sympy.Expr:
        return self.predictor.closed_form + expression(self._bias)

    @property
    def decision(self) -> sympy.Expr:
        """f(z) in z1, z2, …, with b."""
        return to_sympy(self._decision)

    @cached_property
    def _weights(self) -> Array:
        return arrays.vector(
            arrays.product(self.predictor.coefficients, self.feature_map.values(self.subject.points))
        )

    @property
    def weights(self) -> sympy.ImmutableMatrix:
        """w = Φᵀβ, for the features that `ek.features` lists."""
        return to_sympy(self._weights)

    @property
    def outside(self) -> sympy.ImmutableMatrix | None:
        """When there is no β: the part of the targets, or of w, that the points cannot reach."""
        evidence = self.solvable.evidence if self.solvable is not None else None
        return to_sympy(evidence.vector) if isinstance(evidence, Obstruction) else None

    def at(self, z: Any) -> Prediction:
        return self.predictor.at(z)

    @cached_property
    def prediction(self) -> Prediction:
        if self._at is None:
            raise InputError("give the new point, as in ek.dual(…, at=(1, 2)), or call .at(z)")
        return self.at(self._at)

    @property
    def kernel_values(self) -> sympy.ImmutableMatrix:
        return self.prediction.kernel_values

    @property
    def value(self) -> sympy.Expr:
        return self.prediction.value

    @property
    def verdicts(self) -> list[Verdict]:
        solved = [] if self.solvable is None else [self.solvable]
        return [*solved, self.gram.rank_verdict]

    @property
    def outcome(self) -> Outcome:
        return "proved" if self.solvable is None else self.solvable.outcome

    @property
    def _has_short_features(self) -> bool:
        if self.subject.kernel.feature_bound > 10 * MOST_SHOWN:
            return self.source == "weights"
        try:
            return bool(self.feature_map.validity.proved and len(self.feature_map))
        except Undecided:
            return False

    def as_json(self) -> dict[str, Any]:
        fields: dict[str, Any] = dict.fromkeys(("beta", "beta_unique", "decision"))
        fields["solvable"] = self.solvable is None or self.solvable.holds
        if self.outcome != "proved":
            return fields | {"outside": self.outside and sympy_text(list(self.outside))}
        fields["beta"], fields["decision"] = (
            sympy_text(self.predictor.coefficients),
            sympy_text(self._decision),
        )
        fields["beta_unique"] = self.beta_unique if self.gram.rank_verdict.proved else None
        fields["weights"] = sympy_text(self._weights) if self._has_short_features else None
        return fields | ({} if self._at is None else self.prediction.as_json())

    def report(self) -> Iterator[Block]:
        yield introduce(self.subject.kernel)
        if self.classes:
            yield Paragraph(f"{self.classes}.")
        if self.subject.size <= MOST_SHOWN:
            yield from self.gram.report(introduced=True)
        yield Heading("Dual coefficients")
        if self.solvable is not None and not self.solvable.proved:
            yield from self._obstruction(self.solvable)
            return
        yield from self._coefficients()
        yield Heading("Predictor")
        yield Equation(
            Tex("f(z) = Σ βᵢ·k(pᵢ,z) + b = ", r"f(z) = \sum_i \beta_i k(p_i,z) + b = "), self._decision
        )
        if self._at is not None:
            yield from self.prediction.report()

    def _coefficients(self) -> Iterator[Block]:
        equation = {
            "targets": Tex("Kβ + b = y", r"K\beta + b = y") if self._bias else Tex("Kβ = y", r"K\beta = y"),
            "weights": Tex("Φᵀβ = w", r"\Phi^\top\beta = w"),
        }.get(self.source)
        unique = self.gram.rank_verdict.proved and self.beta_unique
        if equation:
            yield Paragraph(
                "The only solution of " if unique else "The least-norm solution of ", equation, " is"
            )
        yield Equation(_BETA, self.predictor.coefficients)
        if self.subject.symbols:
            yield Paragraph("This holds for generic values of the parameters.")
        if self.gram.rank_verdict.proved and not unique:
            nullity = self.subject.size - self.gram.rank
            yield Paragraph(
                f"Every other solution adds a vector of the null space of K, which has dimension {nullity}."
            )
        if self._has_short_features:
            yield Paragraph("For the features ", Row(self.feature_map.features), ", the weight vector is")
            yield Equation(Tex("w = Φᵀβ = ", r"w = \Phi^\top\beta = "), self._weights)

    def _obstruction(self, verdict: Verdict) -> Iterator[Block]:
        if not isinstance(verdict.evidence, Obstruction):
            yield Conclusion("undecided", f"Undecided: {verdict.reason}.")
            return
        name, span = (
            ("w", "the feature vectors of the points")
            if self.source == "weights"
            else ("y", "the columns of K")
        )
        yield Paragraph(f"This part of {name} is not zero, and is orthogonal to {span}:")
        yield Equation(same("v = "), verdict.evidence.vector)
        yield Conclusion("refuted", f"No β exists, since {name} lies outside their span.")

    def __repr__(self) -> str:
        return f"<f(z) = {self.decision}>" if self.outcome == "proved" else repr(self.solvable)


def dual(
    k: Any,
    points: Any,
    targets: Any = None,
    *,
    weights: Any = None,
    beta: Any = None,
    bias: Any = 0,
    at: Any = None,
    on: str | None = None,
    assume: str | Iterable[str] = (),
) -> Dual:
    """The least-norm β with f(pᵢ) = targetsᵢ, or with Φᵀβ = weights; or the predictor of a given `beta`."""
    if sum(source is not None for source in (targets, weights, beta)) != 1:
        raise InputError("give exactly one of the targets, the weights and beta")
    matrix, classes = kernel_matrix(k, points, on, assume), None
    if targets is not None:
        source, (given, classes) = "targets", read_targets(targets, matrix.size)
    elif weights is not None:
        source, given = "weights", read_vector(weights, "weights")
    else:
        source, given = "beta", read_vector(beta, "beta")
        require_one_each(given, matrix.size, "entries of beta")
    return Dual(matrix, source, given, read_number(bias, "the bias"), classes, at)
