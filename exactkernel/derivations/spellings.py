"""Habits of typesetting, respelled as what the grammar reads. Each piece keeps its place in the source."""

import re

from exactkernel.derivations.source import Text

_NUMBER = r"[-+]?[0-9]+(?:\.[0-9]+)?(?:/[0-9]+)?"
_SPACE = r"\s*(?:(?:\\q?quad|\\[;:, ]|~)\s*)+"
_SPACED_ROW = re.compile(rf"(?<=[(\[])\s*{_NUMBER}(?:{_SPACE}{_NUMBER})+\s*(?=[)\]]|\\right)")
_BETWEEN_ENTRIES = re.compile(_SPACE)
_THOUSANDS = re.compile(r"(?<=[0-9])(?:\{,\}|\\,)(?=[0-9]{3}(?![0-9]))")
_FLAT = r"(?:[^{}]|\{[^{}]*\})*?"  # with braces at most one deep
_LETTER = r"(?:\\[A-Za-z]+\s*\{[^{}]*\}|\\[A-Za-z]+|[A-Za-z])"
_UPRIGHT = r"\\(?:mathrm|text)\s*\{"
_RESPELLINGS = [
    (re.compile(pattern), template)
    for pattern, template in (
        (r"(\.[0-9]+)\s*(?:\\[lc]?dots\b|\.\.\.|…)", r"\1"),
        (rf"(?<=[0-9]){_UPRIGHT}[eE](?:\}}\{{)?([-+]?[0-9]+)\}}", r"\\times 10^{\1}"),
        (r"\\l?eqno(?![A-Za-z]).*", ""),
        (rf"\{{({_FLAT})\\over(?![A-Za-z])({_FLAT})\}}", r"{\\frac{\1}{\2}}"),
        # In the range `i : y_i = 1` the condition alone names the index.
        (
            r"(\\(?:sum|prod)(?:\\limits)?_\{)\s*([a-z])\s*(?:\\[,;]\s*)?(?::|\\mid\b|\|)"
            r"(?=[^{}]*[_({]\2(?![A-Za-z]))",
            r"\1",
        ),
        (rf"^\s*({_LETTER})\s*:\s*(?:({_LETTER})|\(([^()]*)\))\s*\\(?:long)?mapsto\b", r"\1(\2\3) ="),
        (r"\\(nabla|partial)(?![A-Za-z])", r"\\mathrm{\1}"),
    )
]


def respelled(text: Text) -> Text:
    text = text.replace(_THOUSANDS, "")
    for row in reversed(list(_SPACED_ROW.finditer(text.string))):  # (1 \quad -1) is no difference
        entries = text[row.start() : row.end()].replace(_BETWEEN_ENTRIES, ",")
        text = Text.joined([text[: row.start()], entries, text[row.end() :]])
    for pattern, template in _RESPELLINGS:
        text = text.replace(pattern, template)
    return text
