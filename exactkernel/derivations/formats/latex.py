"""LaTeX, read from pylatexenc's tokens, so that one unbalanced brace does not cost the rest of a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pylatexenc.latexwalker import LatexWalker, LatexWalkerError
from pylatexenc.macrospec import LatexContextDb

from exactkernel import limits
from exactkernel.derivations.macros import argument, definition
from exactkernel.derivations.source import DIRECTIVE, MATH_ENVIRONMENTS, Passage, Source, read_source
from exactkernel.errors import InputError

MOST_INPUTS = 1_000
_HEADINGS = re.compile("part|chapter|(sub)*section|(sub)?paragraph|frametitle")
_VERBATIM = re.compile(r"(?:[vVB]erbatim|lstlisting|minted|comment|alltt|tikzpicture|filecontents)\*?")
_MATH = re.compile(rf"(?:{MATH_ENVIRONMENTS})\*?")
_INLINE_CODE = re.compile(
    r"\\(?:verb\*?|lstinline(?:\[[^\]\n]*\])?|mintinline\{\w+\}|url|href)(?:\{[^}\n]*\}|([^A-Za-z\s]).*?\1)"
)
_UNUSED = re.compile(r"\\iffalse\b.*?\\(?:fi|else)\b", re.DOTALL)
_EDGE = re.compile(rf"\s*(?:\\(begin|end)\s*\{{{_MATH.pattern}\}}|(\\\[|\\\]))\s*")
_SPECIAL = re.compile(r"[\\$%{}]|\n[ \t]*\n")


@dataclass
class Inputs:
    """The files that one document reads. All lie under `root`."""

    root: Path
    folder: Path  # of the main file, where TeX looks
    notes: list[str] = field(default_factory=list)
    read: list[Path] = field(default_factory=list)
    edges: dict[str, str] = field(default_factory=dict)  # macros such as \be and \ee: "open" or "close"


def latex_passages(source: Source, inputs: Inputs, within: tuple[Path, ...] = ()) -> Iterator[Passage]:
    return _Scanner(source, inputs, (*within, Path(source.name).resolve())).passages()


class _Scanner:
    def __init__(self, source: Source, inputs: Inputs, within: tuple[Path, ...]) -> None:
        self.source, self.text, self.inputs, self.within = source, source.text, inputs, within
        self.walker = LatexWalker(source.text, latex_context=LatexContextDb(), tolerant_parsing=True)
        self.position = 0

    def _next(self) -> Any:
        """The next token that is not plain text; "" at the end of a paragraph, None at that of the file."""
        while special := _SPECIAL.search(self.text, self.position):
            self.position = special.end()
            if special[0][0] == "\n":
                return ""
            try:
                token = self.walker.get_token(special.start())
            except (LatexWalkerError, IndexError):
                continue
            self.position = token.pos + max(1, token.len - len(getattr(token, "post_space", "")))
            return token
        return None

    def passages(self) -> Iterator[Passage]:
        while (token := self._next()) is not None:
            if not token:
                continue
            if token.tok == "comment":
                yield from self._directive(token)
            elif self._edge(token) in ("open", "$", "$$"):
                yield from self._formula(token)
            elif token.tok == "macro":
                yield from self._macro(token)
            elif token.tok == "begin_environment":
                yield from self._environment(token.arg)
            elif token.tok == "end_environment" and token.arg == "document":
                return

    def _edge(self, token: Any) -> str | None:
        if token.tok.startswith("mathmode"):
            return {"(": "open", "[": "open", ")": "close", "]": "close"}.get(token.arg[-1], token.arg)
        if token.tok.endswith("environment") and _MATH.fullmatch(token.arg):
            return "open" if token.tok == "begin_environment" else "close"
        return self.inputs.edges.get(token.arg) if token.tok == "macro" else None

    def _directive(self, comment: Any) -> Iterator[Passage]:
        start = comment.pos + 1 + len(comment.arg) - len(comment.arg.lstrip("%"))
        end = comment.pos + 1 + len(comment.arg)
        if opening := DIRECTIVE.match(self.text, start, end):
            yield Passage("directive", self.source, self.source.cut(opening.end(), end))

    def _formula(self, opener: Any) -> Iterator[Passage]:
        start, edge, depth = self.position, self._edge(opener), 0
        while token := self._next():
            depth += {"brace_open": 1, "brace_close": -1}.get(token.tok, 0)
            found = self._edge(token)
            if token.tok == "comment":
                yield from self._directive(token)
            elif depth <= 0 and (found == "close" if edge == "open" else found in (edge, "$$")):
                if edge == "$":  # in $a$$b$ the second dollar opens a formula
                    self.position = token.pos + 1
                whole = opener.tok == "begin_environment"
                text = self.source.cut(*((opener.pos, self.position) if whole else (start, token.pos)))
                yield Passage("inline" if opener.tok == "mathmode_inline" else "display", self.source, text)
                return

    def _environment(self, name: str) -> Iterator[Passage]:
        if name == "frame":
            yield Passage("heading", self.source)
        elif name == "exactkernel" or _VERBATIM.fullmatch(name):
            start, end = self.position, self.text.find(f"\\end{{{name}}}", self.position)
            self.position = end if end >= 0 else len(self.text)
            if name == "exactkernel":
                yield Passage("directive", self.source, self.source.cut(start, self.position))

    def _macro(self, token: Any) -> Iterator[Passage]:
        if skipped := _INLINE_CODE.match(self.text, token.pos) or _UNUSED.match(self.text, token.pos):
            self.position = skipped.end()
        elif _HEADINGS.fullmatch(token.arg):
            yield Passage("heading", self.source)
        elif token.arg == "endinput":
            self.position = len(self.text)
        elif token.arg in ("input", "include", "subfile", "usepackage"):
            yield from self._input(token)
        elif token.arg in ("newenvironment", "renewenvironment"):
            if header := re.compile(r"\*?\s*\{[^}]*\}(?:\s*\[[^\]]*\])*(?=\s*\{)").match(
                self.text, self.position
            ):
                self._pass_arguments(header.end(), 2)
        elif defined := definition(self.text, token.pos):
            name, macro, self.position = defined
            if macro and (edge := _EDGE.fullmatch(macro.body)):
                self.inputs.edges[name[1:]] = "open" if edge[1] == "begin" or edge[2] == r"\[" else "close"
            yield Passage("macros", self.source, self.source.cut(token.pos, self.position))

    def _pass_arguments(self, position: int, count: int) -> None:
        try:
            for _ in range(count):
                position = self.position = argument(self.text, position)[2]
        except InputError:
            return

    def _input(self, token: Any) -> Iterator[Passage]:
        given = re.compile(r"\s*(?:\[[^\]]*\])?\s*\{([^{}\0]*)\}|[ \t]+([\w./-]+)").match(
            self.text, self.position
        )
        if not given:
            return
        is_package, names = token.arg == "usepackage", given[1] or given[2] or ""
        for name in map(str.strip, names.split(",") if is_package else [names]):
            spellings = [name + ".sty"] if is_package else [name + ".tex", name]
            folders = (self.inputs.folder, Path(self.source.name).parent)
            paths = [folder / spelling for folder in folders for spelling in spellings]
            inside = [path for path in paths if path.resolve().is_relative_to(self.inputs.root)]
            path = next(filter(Path.is_file, inside), None)
            if path and path.resolve() not in self.within:
                self.inputs.read.append(path.resolve())
                limits.require_within(len(self.inputs.read), MOST_INPUTS, "files that a document inputs")
                passages = latex_passages(read_source(path), self.inputs, self.within)
                yield from (p for p in passages if p.kind == "macros" or not is_package)
            elif not is_package:
                why = (
                    "it inputs itself"
                    if path
                    else "it was not found"
                    if inside == paths
                    else "it lies outside the tree"
                )
                place = f"{self.source.name}:{self.source.line(token.pos)}"
                self.inputs.notes.append(f"{place}: {name} was not read, since {why}.")
