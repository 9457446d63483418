"""Is this a valid kernel?"""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from exactkernel.certificates.checker import Evidence, Verdict, first_verdict
from exactkernel.certificates.validity import AsymmetricPair, IsValid, SumOfSquares, Witness
from exactkernel.display.blocks import Block, Conclusion
from exactkernel.display.result import Result, introduce
from exactkernel.errors import OutOfTime
from exactkernel.exact.printing import sympy_text
from exactkernel.kernels.kernel import Kernel, as_kernel
from exactkernel.limits import time_limit
from exactkernel.validity.explain import explain_squares, explain_witness
from exactkernel.validity.squares import sums_of_squares
from exactkernel.validity.witness import witnesses

DEFAULT_SECONDS = 10.0


class Validity(Verdict, Result):
    """A `Verdict` on a kernel, which prints as the argument for it."""

    def __init__(self, kernel: Kernel, verdict: Verdict) -> None:
        vars(self).update(vars(verdict))
        self.kernel = kernel

    @property
    def verdict(self) -> str:
        return {True: "valid", False: "invalid", None: "undecided"}[self.holds]

    @property
    def verdicts(self) -> list[Verdict]:
        return [self]

    @property
    def witness(self) -> dict[str, Any] | None:
        """The counterexample as in `--json`: `points` and `a`, or `asymmetric`; and `params`."""
        evidence = self.evidence
        if not isinstance(evidence, Witness | AsymmetricPair):
            return None
        values = {"params": {name: str(value) for name, value in evidence.parameters.items()}}
        if isinstance(evidence, AsymmetricPair):
            return {"asymmetric": sympy_text(evidence.points)} | values
        return {"points": sympy_text(evidence.points), "a": sympy_text(evidence.a)} | values

    def as_json(self) -> dict[str, Any]:
        return {
            "kernel": self.kernel.text,
            "on": str(self.kernel.domain),
            "verdict": self.verdict,
            "rests_on": list(self.rests_on),
            "witness": self.witness,
            "reason": self.reason,
        }

    def argument(self) -> Iterator[Block]:
        if isinstance(self.evidence, SumOfSquares):
            yield from explain_squares(self.kernel, self.evidence)
        elif isinstance(self.evidence, Witness | AsymmetricPair):
            yield from explain_witness(self.kernel, self.evidence)
        conclusions = {
            "valid": f"Valid: every Gram matrix of points in {self.kernel.domain} is positive semidefinite.",
            "invalid": f"Not a valid kernel on {self.kernel.domain}.",
            "undecided": f"Undecided: {self.reason}.",
        }
        yield Conclusion(self.outcome, conclusions[self.verdict])

    def report(self) -> Iterator[Block]:
        yield introduce(self.kernel)
        yield from self.argument()


def proofs(kernel: Kernel) -> Iterator[Evidence]:
    """Guesses at a proof of validity; no search for witnesses, so it is quick enough for `gram` to try."""
    return sums_of_squares(kernel)


def prove(
    k: Any, on: str | None = None, assume: str | Iterable[str] = (), timeout: float | None = DEFAULT_SECONDS
) -> Validity:
    """Prove that k is positive semidefinite on its whole domain, or refute it with an exact witness."""
    kernel = as_kernel(k, on, assume)
    claim = IsValid(kernel)
    try:
        with time_limit(timeout):
            guesses = itertools.chain(proofs(kernel), witnesses(kernel))
            verdict = first_verdict(claim, guesses, "no proof and no witness was found")
    except OutOfTime as error:
        verdict = Verdict(claim, reason=str(error))
    return Validity(kernel, verdict)
