"""`ek.verify`: replay stored certificates, with no search."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from exactkernel.certificates.checker import Certificate, Rejected, Verdict
from exactkernel.certificates.storage import loads
from exactkernel.display.blocks import Block, Conclusion, Outcome, Paragraph
from exactkernel.display.result import Result
from exactkernel.errors import InputError


@dataclass(frozen=True)
class Replay:
    statement: str
    rests_on: tuple[str, ...]
    flaw: str | None


def _replayed(certificate: Certificate) -> Replay:
    claim, evidence = certificate.claim, certificate.evidence
    try:
        verdict = Verdict(claim, evidence)
    except Rejected as error:
        return Replay(f"the {type(claim).__name__} certificate", (), str(error))
    flaw = None if verdict.holds == certificate.holds else "the evidence shows the opposite"
    return Replay(claim.statement(certificate.holds), verdict.rests_on, flaw)


class Verification(Result):
    """True when every certificate was confirmed. `statements` lists what they establish."""

    def __init__(self, certificates: Sequence[Certificate]) -> None:
        if not certificates:
            raise InputError("there is no certificate to verify")
        self._certificates = list(certificates)
        self.replays = list(map(_replayed, certificates))
        self.statements = [replay.statement for replay in self.replays if not replay.flaw]
        self.flaws = [replay.flaw for replay in self.replays if replay.flaw]

    def __bool__(self) -> bool:
        return not self.flaws

    @property
    def outcome(self) -> Outcome:
        return "proved" if self else "refuted"

    @property
    def certificates(self) -> list[Certificate]:
        return [c for c, replay in zip(self._certificates, self.replays, strict=True) if not replay.flaw]

    def as_json(self) -> dict[str, Any]:
        claims = [
            {"statement": r.statement, "rests_on": list(r.rests_on), "flaw": r.flaw} for r in self.replays
        ]
        return {"verified": bool(self), "claims": claims}

    def report(self) -> Iterator[Block]:
        for replay in self.replays:
            if replay.flaw:
                yield Conclusion("refuted", f"Rejected {replay.statement}: {replay.flaw}.")
            else:
                yield Conclusion("proved", f"Confirmed: {replay.statement}.")
                if replay.rests_on:
                    yield Paragraph(f"It rests on: {'; '.join(replay.rests_on)}.")

    def __repr__(self) -> str:
        return (
            f"<confirmed: {'; '.join(self.statements)}>" if self else f"<rejected: {'; '.join(self.flaws)}>"
        )


def verify(certificate: Any) -> Verification:
    """Replay a certificate: a path, JSON text, a `Certificate`, or a result or verdict that holds some."""
    match certificate:
        case Certificate():
            return Verification([certificate])
        case Result():
            return Verification(certificate.certificates)
        case Verdict():
            return Verification([certificate.certificate])
        case str() if certificate.lstrip().startswith("{"):
            return Verification(loads(certificate))
        case str() | os.PathLike():
            try:
                stored = Path(certificate).read_bytes()
            except OSError as error:
                raise InputError(f"cannot read {certificate}: {error.strerror}") from None
            return Verification(loads(stored))
        case list() | tuple() if all(isinstance(item, Certificate) for item in certificate):
            return Verification(certificate)
    raise InputError(f"{certificate!r:.40} is not a certificate")
