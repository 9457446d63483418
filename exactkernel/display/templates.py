"""Blocks written as a mathematician would type them: LaTeX of ours, with an @ for each value.

A template is always our own text. Users' text and computed values go in through the @ signs.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from flint import arb

from exactkernel.display.blocks import Equation, Paragraph, Part, Row, Tex
from exactkernel.display.values import joined, shown
from exactkernel.exact.printing import formula_text
from exactkernel.notation.vocabulary import GREEK

_ENCLOSED_DIGITS = 60
_WORDS = (
    GREEK
    | {"sum": "Σ", "prod": "Π", "ge": "≥", "le": "≤", "ne": "≠", "succeq": "⪰", "odot": "⊙", "dots": "…"}
    | {"quad": " ", "top": "T", "pm": "±", "cdot": "·", "sqrt": "√", "det": "det", "max": "max"}
    | {"langle": "⟨", "rangle": "⟩", "approx": "≈"}
)
_SCRIPTS = {
    "_": str.maketrans("0123456789ijn", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₙ"),
    "^": str.maketrans("0123456789T-", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵀ⁻"),
}


@cache
def tex(latex: str) -> Tex:
    """With its Unicode form, for the small part of LaTeX that our templates use."""
    text = latex.replace(r"\tfrac12", "½").replace(r"\|", "‖").replace(r"\,", "").replace(r"\mathbf", "")
    text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"\1/\2", text)
    text = re.sub(r"\\sqrt\{([^{}]*)\}", r"√(\1)", text)
    text = re.sub(r"\\([A-Za-z]+)", lambda match: _WORDS.get(match[1], ""), text)
    text = re.sub(
        r"([_^])(\{[^{}]*\}|.)", lambda match: match[2].replace(",", "").translate(_SCRIPTS[match[1]]), text
    )
    text = re.sub(r"(?<=\w)(?<![ΣΠ].)(?<![ΣΠ]..) (?=\w)", "", re.sub("[{}]", "", text))  # between factors
    return Tex(text.replace("-", "−"), latex)


def _filled(template: str, values: Iterator[Part], is_math: bool) -> Iterator[Part]:
    for piece in re.split(r"(@)|(?= = |,\\quad )" if is_math else "(@)", template):
        if piece:
            yield next(values) if piece == "@" else tex(piece) if is_math else piece


def prose(template: str, *values: Part) -> list[Part]:
    """The parts of a sentence with mathematics between dollar signs."""
    remaining = iter(values)
    return [part for i, run in enumerate(template.split("$")) for part in _filled(run, remaining, i % 2 == 1)]


def say(template: str, *values: Part) -> Paragraph:
    return Paragraph(*prose(template, *values))


def show(template: str, *values: Part) -> Equation:
    return Equation(*_filled(template, iter(values), True))


def formula(template: str, *values: Part) -> Tex:
    """As one part, for the cell of a table."""
    first, *rest = map(shown, show(template, *values).parts)
    return joined([first, *(Tex(piece.text, " " + piece.latex.strip()) for piece in rest)])


def literal(value: Any) -> str:
    """A value as a directive states it: in full if it is exact, and for a ball its middle."""
    if isinstance(value, Row) or (isinstance(value, np.ndarray) and value.ndim == 1):
        return f"({', '.join(map(literal, value.values if isinstance(value, Row) else value))})"
    if isinstance(value, np.ndarray):
        rows = [f"[{', '.join(map(literal, row))}]" for row in value]
        return f"[{', '.join(rows)}]" if len(rows) > 1 else rows[0] + "^T"
    if isinstance(value, arb):
        return str(value.mid().str(_ENCLOSED_DIGITS, radius=False))
    return str(formula_text(value)).replace("**", "^")
