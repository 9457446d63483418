"""Depth-first search with memory: try each tactic on a goal, and keep the first step that replays."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import sympy

from exactkernel.certificates.checker import Rejected
from exactkernel.certificates.rules.closure import Rewritten, Sum
from exactkernel.certificates.rules.step import Step, fact_by
from exactkernel.errors import InputError, Undecided
from exactkernel.kernels.space import Space
from exactkernel.limits import checkpoint
from exactkernel.validity.tactics.screen import Screen

Tactic: TypeAlias = Callable[["Prover", sympy.Expr], Iterator[Step]]
_DEEPEST = 22


@dataclass
class Search:
    """What the provers of one search share. The first `quick` tactics of each kind skip the numerical screen.

    A None among the tactics parts the direct ones from the costly ones.
    """

    kernel_tactics: Sequence[Tactic | None]
    conditional_tactics: Sequence[Tactic | None]
    quick: int
    parameters: Sequence[sympy.Symbol]
    goals_left: int
    depth: int = 0
    stuck: dict[sympy.Expr, None] = field(default_factory=dict)  # unproved goals that look true, in order
    provers: dict[Space, Prover] = field(default_factory=dict)

    thorough: bool = False

    def proof(self, space: Space, goal: sympy.Expr) -> Step | None:
        """First without the costly tactics, which are slow to fail on a false goal."""
        for self.thorough in (False, True):
            for prover in self.provers.values():
                prover.forget_failures()
            if step := self.on(space).kernel(goal):
                return step
        return None

    def on(self, space: Space) -> Prover:
        return self.provers.setdefault(space, Prover(self, space))


class Prover:
    def __init__(self, search: Search, space: Space) -> None:
        self.search, self.space, self.region = search, space, space.region
        self._answers: dict[tuple[sympy.Expr, bool], Step | None] = {}

    @cached_property
    def screen(self) -> Screen:
        return Screen(self.space, self.search.parameters)

    def on(self, space: Space) -> Prover:
        return self.search.on(space)

    def forget_failures(self) -> None:
        self._answers = {goal: step for goal, step in self._answers.items() if step}

    def kernel(self, goal: sympy.Expr) -> Step | None:
        """A proof, already replayed, that the goal is a kernel."""
        return self.prove(goal, False)

    def conditional(self, goal: sympy.Expr) -> Step | None:
        """A proof that the goal is conditionally positive."""
        return self.prove(goal, True)

    def prove(self, goal: sympy.Expr, conditional: bool) -> Step | None:
        search = self.search
        if (goal, conditional) not in self._answers:
            if search.depth > _DEEPEST or search.goals_left <= 0:
                return None
            self._answers[goal, conditional] = None  # a goal cannot rest on itself
            search.depth += 1
            try:
                self._answers[goal, conditional] = self._first(goal, conditional)
            finally:
                search.depth -= 1
        return self._answers[goal, conditional]

    def _first(self, goal: sympy.Expr, conditional: bool) -> Step | None:
        search = self.search
        if not self.space.defined(goal):
            return None
        for index, tactic in enumerate(search.conditional_tactics if conditional else search.kernel_tactics):
            checkpoint()
            if tactic is None:
                if search.thorough:
                    continue
                break
            if index == search.quick:
                if not self.screen.passes(goal, conditional):
                    return None
                search.goals_left -= 1
            try:
                step = next((step for step in tactic(self, goal) if self.accepts(step, conditional)), None)
            except (Undecided, InputError, ZeroDivisionError):
                continue
            if step and not conditional:
                search.stuck.pop(goal, None)
            if step:
                return step
        if not conditional:
            search.stuck[goal] = None
        return None

    def accepts(self, step: Step, conditional: bool = False) -> bool:
        try:
            return not fact_by(step, self.space).conditional or conditional
        except Rejected:
            return False

    def each(self, goals: Iterable[sympy.Expr], conditional: bool = False) -> tuple[Step, ...] | None:
        """Proofs of all the goals; none is searched for unless all look true."""
        goals, steps = list(goals), []
        if not all(self.screen.passes(goal, conditional) for goal in goals):
            return None
        for goal in goals:
            if (step := self.prove(goal, conditional)) is None:
                return None
            steps.append(step)
        return tuple(steps)

    def as_sum(
        self, goal: sympy.Expr, terms: Iterable[sympy.Expr], conditional: bool = False
    ) -> Iterator[Step]:
        terms = [term for term in terms if term != 0]
        if len(terms) > 1 and (parts := self.each(terms, conditional)):
            yield Sum(goal, parts)

    def as_equal(self, goal: sympy.Expr, other: sympy.Expr, conditional: bool = False) -> Iterator[Step]:
        if other != goal and (part := self.prove(other, conditional)):
            yield Rewritten(goal, part)
