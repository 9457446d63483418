"""`ek.check`: which equations of some documents are wrong."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from exactkernel.certificates.checker import Verdict
from exactkernel.derivations.document import Document
from exactkernel.derivations.findings import Finding, Marked
from exactkernel.derivations.formats import DOCUMENTS, LATEX, MARKDOWN
from exactkernel.derivations.formats.latex import Inputs, latex_passages
from exactkernel.derivations.formats.markdown import markdown_passages, text_passages
from exactkernel.derivations.formats.notebook import notebook_passages
from exactkernel.derivations.report import diagnostic
from exactkernel.derivations.source import Passage, Source, read_source
from exactkernel.display.blocks import Block, Conclusion, Listing, Outcome, Paragraph
from exactkernel.display.result import Result
from exactkernel.errors import InputError

_NOT_SOURCES = ("node_modules", "site-packages", "_build", "_site", "_book")
_COUNTED = {
    "holds": "proved",
    "tested": "tested",
    "wrong": "wrong",
    "undecided": "undecided",
    "unchecked": "not checked",
}

Location = str | os.PathLike[str]


class Checked(Result):
    """`claims` has one entry for each link of each chain, in the order of reading."""

    def __init__(self, strict: bool = False, verbose: bool = False, allow_empty: bool = False) -> None:
        self.strict, self.verbose, self.allow_empty = strict, verbose, allow_empty
        self.claims: list[Finding] = []
        self.notes: list[str] = []
        self.sources: dict[Source, None] = {}
        self.formulas: list[Marked] = []

    @property
    def wrong(self) -> list[Finding]:
        return [claim for claim in self.claims if claim.verdict == "wrong"]

    @property
    def gaps(self) -> list[Finding]:
        return [claim for claim in self.claims if claim.verdict in ("undecided", "unchecked")]

    @property
    def is_empty(self) -> bool:
        """Whether no claim was checked at all."""
        return not any(claim.ruling.passed or claim.verdict == "wrong" for claim in self.claims)

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(claim.verdict for claim in self.claims)
        return {verdict: found[verdict] for verdict in (*_COUNTED, "definition")}  # type: ignore[index]

    @property
    def verdicts(self) -> list[Verdict]:
        return []

    @property
    def outcome(self) -> Outcome:
        if self.wrong:
            return "refuted"
        is_open = (self.strict and self.gaps) or (self.is_empty and not self.allow_empty)
        return "undecided" if is_open else "proved"

    @property
    def summary(self) -> str:
        counts = self.counts
        return (
            ", ".join(f"{counts[v]} {word}" for v, word in _COUNTED.items() if counts[v] or v != "undecided")
            + "."
        )

    def as_json(self) -> dict[str, Any]:
        fields = ("file", "line", "text", "verdict", "reason")
        claims = [{name: getattr(claim, name) for name in fields} for claim in self.claims]
        return {"claims": claims, "counts": self.counts, "notes": self.notes}

    def report(self) -> Iterator[Block]:
        gaps, nothing_checked = self.gaps, self.is_empty
        listed = gaps if self.strict or self.verbose else gaps[:5] if nothing_checked else []
        yield from map(Paragraph, self.notes)
        for claim in listed:
            yield Listing(f"{claim.place}: {claim.verdict}: {claim.text[:200]}\n    {claim.reason}")
        for claim in self.wrong:
            yield Listing(diagnostic(claim) + "\n")
        yield Conclusion(self.outcome, "No claim was checked: " * nothing_checked, self.summary)
        if len(listed) < len(gaps):
            yield Paragraph("Add --verbose to see why, and which directive would make each checkable.")

    def own_file(self, suffix: str) -> bytes:
        if suffix != ".html":
            raise InputError("check writes only .html; --json prints the claims")
        from exactkernel.derivations.page import marked_page

        return marked_page(self.sources, self.formulas, self.summary).encode()

    def __repr__(self) -> str:
        return f"<Checked: {self.summary}>"


def _passages(path: Path, inputs: Inputs) -> Iterable[Passage]:
    source, suffix = read_source(path), path.suffix.lower()
    if suffix == ".setup":
        return [Passage("directive", source, source.cut(0, len(source.text)))]
    if suffix in LATEX:
        return latex_passages(source, inputs)
    if suffix == ".ipynb":
        return notebook_passages(source)
    return markdown_passages(source) if suffix in MARKDOWN else text_passages(source)


def documents_in(folder: Path) -> list[Path]:
    found = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_SOURCES]
        found += [Path(parent, name) for name in files if name.lower().endswith(DOCUMENTS)]
    if not found:
        raise InputError(f"{folder} holds no Markdown, Quarto, LaTeX or notebook file")
    return sorted(found)


def _inputs(file: Path, given: Path) -> Inputs:
    """The tree being checked is the repository that holds the file, or else the folder that was named."""
    own = (given if given.is_dir() else given.parent).resolve()
    root = next((folder for folder in (own, *own.parents) if (folder / ".git").exists()), own)
    return Inputs(root, file.parent)


def check(
    paths: Location | Iterable[Location],
    setup: Location | None = None,
    strict: bool = False,
    verbose: bool = False,
    allow_empty: bool = False,
) -> Checked:
    """Check files, or all the documents in folders. Each starts from what `setup` defines.

    With `strict`, a claim that is undecided or unchecked makes the outcome undecided.
    With `verbose`, the report lists those claims. With `allow_empty`, checking no claim is not a failure.
    """
    result, start = Checked(strict, verbose, allow_empty), Document()
    if setup is not None:
        inputs = _inputs(Path(setup), Path(setup))
        for formula in start.read(_passages(Path(setup), inputs)):
            result.claims += [finding for finding in formula.findings if finding.verdict == "wrong"]
    files: dict[Path, tuple[list[Passage], Inputs]] = {}
    for given in map(Path, [paths] if isinstance(paths, str | os.PathLike) else paths):
        for file in documents_in(given) if given.is_dir() else [given]:
            inputs = _inputs(file, given)
            files[file.resolve()] = list(_passages(file, inputs)), inputs
    # A chapter is checked where the book inputs it, with the book's macros and names.
    chapters = {
        path
        for file, (_, inputs) in files.items()
        for path in inputs.read
        if file not in files.get(path, ((), inputs))[1].read
    }
    for file, (passages, inputs) in files.items():
        if file not in chapters:
            result.sources |= dict.fromkeys(passage.source for passage in passages)
            result.notes += inputs.notes
            result.formulas += start.copy().read(passages)
    result.claims += [finding for formula in result.formulas for finding in formula.findings]
    return result
