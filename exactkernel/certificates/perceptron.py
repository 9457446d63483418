"""That the kernel perceptron stops, with these counts of mistakes; or that it never can."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from flint import arb, ctx

from exactkernel import limits
from exactkernel.certificates.checker import Claim, Evidence, require
from exactkernel.certificates.linear import vector_text
from exactkernel.certificates.svm import SVMProblem, require_cancelling, require_constants
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.balls import ball_sign
from exactkernel.exact.real import Number, sign

MOST_MISTAKES = 200_000
_BITS = 192


class Mistake(NamedTuple):
    """Passes are counted from 1 and points from 0. The score is the one before the update."""

    epoch: int
    point: int
    score: Number | arb


class Run:
    """From α = 0, through the rows in order: wherever yᵢ·Σⱼ αⱼyⱼk(pᵢ,pⱼ) ≤ 0, add 1 to αᵢ.

    Irrational scores are followed in balls, and computed exactly only where a ball leaves the sign open.
    """

    def __init__(self, problem: SVMProblem) -> None:
        self.problem, self.counts, self.scores = problem, [0] * problem.size, arrays.zeros(problem.size)
        self._updates: dict[int, Array] = {}
        sample = range(min(problem.size, 12))
        self._in_balls = not arrays.is_rational(problem.matrix.block(sample, sample)) and problem.size > len(
            sample
        )

    def _update(self, j: int) -> Array:
        if j not in self._updates:
            if self._in_balls:
                gram = self.problem.matrix.balls(range(self.problem.size))
                column = arrays.vector(gram[i, j] for i in range(self.problem.size))
            else:
                column = self.problem.matrix.block(range(self.problem.size), [j])[:, 0]
            self._updates[j] = column * self.problem.labels[j]
        return self._updates[j]

    def _sign(self, i: int) -> int:
        if not isinstance(score := self.scores[i], arb):
            return sign(score)
        if (found := ball_sign(score)) is not None:
            return found
        used = [j for j, count in enumerate(self.counts) if count]
        beta = (arrays.rational_array(self.counts) * self.problem.labels)[used]
        return sign(arrays.product(self.problem.matrix.block([i], used)[0], beta))

    def __iter__(self) -> Iterator[Mistake]:
        signs = [1 if positive else -1 for positive in self.problem.positive]
        for epoch in itertools.count(1):
            clean = True
            for i, label in enumerate(signs):
                if self._sign(i) != label:
                    limits.checkpoint()
                    mistake, clean = Mistake(epoch, i, self.scores[i]), False
                    self.counts[i] += 1
                    with ctx.workprec(_BITS):
                        self.scores = self.scores + self._update(i)
                    yield mistake
            if clean:
                return


@dataclass(frozen=True, eq=False)
class PerceptronStops(Claim):
    """The `Run` on the problem's matrix and labels ends; if it does, with these counts."""

    problem: SVMProblem
    alpha: Array

    def statement(self, holds: bool) -> str:
        end = f"stops with α = {vector_text(self.alpha)}" if holds else "never stops"
        labels = vector_text(self.problem.labels)
        return f"the perceptron on {self.problem.matrix} with the labels {labels} {end}"


@dataclass(frozen=True, eq=False)
class Rerun(Evidence):
    settles: ClassVar = (PerceptronStops,)

    def replay(self, claim: PerceptronStops) -> None:
        require_constants(claim.alpha, claim.problem.size)
        run = Run(claim.problem)
        for count, mistake in enumerate(run, 1):
            within = run.counts[mistake.point] <= claim.alpha[mistake.point] and count <= MOST_MISTAKES
            require(within, "the run makes more mistakes")
        require(run.counts == list(claim.alpha), "the run makes fewer mistakes")


@dataclass(frozen=True, eq=False)
class Cancellation(Evidence):
    """λ ≥ 0 with Σ λᵢyᵢφ(pᵢ) = 0. Then Σ λᵢyᵢf(pᵢ) = 0 for every α, so each pass holds a mistake."""

    settles: ClassVar = (PerceptronStops,)
    proves: ClassVar = False
    weights: Array

    def replay(self, claim: PerceptronStops) -> None:
        require_cancelling(claim.problem, self.weights)
