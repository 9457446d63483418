"""What a report is made of.

A part is a `str` (always plain text, escaped by each renderer), a `Tex` (notation that we wrote), or an
exact value: a `Number`, a SymPy expression, or an array of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Part: TypeAlias = Any
Outcome: TypeAlias = Literal["proved", "refuted", "undecided"]


@dataclass(frozen=True)
class Tex:
    """One piece of notation, as Unicode text and as LaTeX. Users' text never goes into `latex` unescaped."""

    text: str
    latex: str


@dataclass(frozen=True)
class Row:
    """Values shown as (a, b, c)."""

    values: Sequence[Any]


@dataclass(frozen=True)
class Heading:
    """Level 0 is the title of a document, or starts a new page of it."""

    text: str
    level: int = 2


class Paragraph:
    def __init__(self, *parts: Part) -> None:
        self.parts = parts


class Equation:
    """Displayed mathematics; matrices in it stand side by side."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts


class Conclusion:
    def __init__(self, outcome: Outcome, *parts: Part) -> None:
        self.outcome, self.parts = outcome, parts


@dataclass(frozen=True)
class Table:
    header: Sequence[Part]
    rows: Sequence[Sequence[Part]]


@dataclass(frozen=True)
class Listing:
    """Plain text whose lines and spaces are kept."""

    text: str


class Directive:
    """Statements for `check`, in our own notation. Markdown and LaTeX carry them as comments."""

    def __init__(self, *statements: str) -> None:
        self.statements = statements


@dataclass(frozen=True)
class Picture:
    """`image` gives the file for a suffix such as ".png". With a `link`, that file is named, not embedded."""

    caption: str
    image: Callable[[str], bytes]
    link: str | None = None


Block: TypeAlias = Heading | Paragraph | Equation | Conclusion | Table | Listing | Directive | Picture


def same(text: str) -> Tex:
    """Notation of ours that is spelled alike in both forms, such as `K = `."""
    return Tex(text, text)
