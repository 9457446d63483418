"""Markdown and Quarto; and plain text, which is the same without code.

markdown-it finds the code blocks, quotations and headings. Math is then found in the text as saved, as
Pandoc and Jupyter find it, since a row of a display may look like a list item or a heading's underline.
"""

import heapq
import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from mdit_py_plugins.front_matter import front_matter_plugin

from exactkernel.derivations.macros import DEFINERS, definition
from exactkernel.derivations.source import DIRECTIVE, MATH_ENVIRONMENTS, Passage, Source, Text

_BLOCKS = MarkdownIt("commonmark").use(front_matter_plugin).disable("inline")
_IN_PARAGRAPH = r"(?:[^\n]|\n(?![ \t]*\n))"
_MATH = (
    r"<!--(?P<comment>[^\0]*?)-->"
    r"|^[ \t]*%(?P<remark>[ \t]*exactkernel[ \t]*:.*)"
    r"|\$\$(?P<display>(?:[^$\\\0]|\\[^\0]|\$(?!\$))*+)\$\$"
    rf"|(?P<environment>\\begin\{{(?P<name>(?:{MATH_ENVIRONMENTS}|aligned)\*?)\}}[^\0]*?\\end\{{(?P=name)\}})"
    rf"|\\\\?\[(?P<bracketed>{_IN_PARAGRAPH}*?)\\\\?\]|\\\\?\((?P<parenthesised>{_IN_PARAGRAPH}*?)\\\\?\)"
    r"|\$`(?P<ticked>[^`\n]+)`\$"
    r"|\$(?!\s)(?P<inline>(?:\\text\{[^{}]*\}|\\.|[^$\\\n\0]|\n(?![ \t]*\n))++)(?<!\s)\$(?![0-9])"
    rf"|(?P<macro>\\(?:{DEFINERS})(?![A-Za-z]))|\\."
)
_CODE = (
    rf"|(?<!`)(?P<ticks>`++){_IN_PARAGRAPH}*?(?<!`)(?P=ticks)(?!`)"
    r"|<(?P<tag>pre|code|script|style)\b[^\0]*?</(?P=tag)>"
)
_PADDED = r"|\$(?P<padded> [^$\n\0]+ )\$"  # Jupyter shows this as math
_PLAIN = re.compile(_MATH + r"|(?P<heading>^(?:#+|=+) )", re.MULTILINE)
_MARKDOWN = re.compile(_MATH + _CODE, re.MULTILINE)
_CELL = re.compile(_MATH + _CODE + _PADDED, re.MULTILINE)
_AFTER_WORDS = re.compile(r"[\w,(*] ?\Z")
_QUOTE_MARKS = re.compile(r"^[ \t]*(?:>[ \t]?)+", re.MULTILINE)


def text_passages(source: Source) -> Iterator[Passage]:
    return (passage for _, _, passage in _found(source, source.cut(0, len(source.text)), _PLAIN))


def markdown_passages(source: Source, cell: Text | None = None) -> Iterator[Passage]:
    text = source.cut(0, len(source.text)) if cell is None else cell
    lines = text.string.split("\n")
    starts = [0, *(match.end() for match in re.finditer("\n", text.string + "\n"))]
    blocks: list[tuple[int, int, Passage]] = []
    for token in _BLOCKS.parse(text.string):
        first, last = token.map or (0, 0)
        start = starts[first]
        if token.type == "heading_open":
            blocks.append((start, start, Passage("heading", source)))
        elif token.type == "blockquote_open":
            lines[first:last] = [_QUOTE_MARKS.sub(lambda m: " " * len(m[0]), s) for s in lines[first:last]]
        elif token.type in ("fence", "code_block", "front_matter"):
            inside = slice(first + 1, first + 1 + token.content.count("\n"))
            body = text[starts[inside.start] : starts[min(inside.stop, last)]]
            body = replace(body, string="\n".join([*lines[inside], ""])[: len(body)])
            language = token.info.strip().strip("{.}")
            if token.type == "front_matter":
                blocks.append((start, start, Passage("macros", source, text[: starts[last]])))
            elif language in ("exactkernel", "math"):
                blocks.append(
                    (start, start, Passage("display" if language == "math" else "directive", source, body))
                )
            # No formula reaches across a fence; one may hold rows that are indented like code.
            if (
                token.type != "code_block"
                or "\n".join(lines[max(0, first - 30) : first]).count("$$") % 2 == 0
            ):
                lines[first:last] = ["\0" * len(line) for line in lines[first:last]]
    found = _found(source, replace(text, string="\n".join(lines)), _MARKDOWN if cell is None else _CELL)
    reached = 0
    for start, end, passage in heapq.merge(blocks, found, key=lambda item: item[0]):
        if start >= reached and not _is_underlined_math(passage, text.string, start):
            yield passage
        reached = max(reached, end)


def _is_underlined_math(passage: Passage, string: str, start: int) -> bool:
    """A lone = in a display makes Markdown see a heading."""
    if passage.kind != "heading":
        return False
    underline = re.compile(r"(?!\s*#)([^\0]*?)\n[ \t]*[=-]+[ \t]*$", re.MULTILINE).match(string, start)
    return bool(underline and (underline[1].count("$$") % 2 or r"\begin" in underline[1]))


def _found(source: Source, text: Text, pattern: re.Pattern[str]) -> Iterator[tuple[int, int, Passage]]:
    position = 0
    while match := pattern.search(text.string, position):
        position, group = match.end(), match.lastgroup
        content = text[slice(*match.span(group or 0))]
        passage = None
        if group in ("comment", "remark") and (opening := DIRECTIVE.match(content.string)):
            passage = Passage("directive", source, content[opening.end() :])
        elif group in ("display", "environment", "bracketed"):
            # Jekyll and its like write $$…$$ inside a sentence too.
            in_sentence = _AFTER_WORDS.search(text.string, max(0, match.start() - 4), match.start())
            passage = Passage("inline" if in_sentence and len(content) < 40 else "display", source, content)
        elif group in ("inline", "parenthesised", "ticked", "padded"):
            passage = Passage("inline", source, content)
        elif group == "heading":
            passage = Passage("heading", source)
        elif group == "macro" and (defined := definition(text.string, match.start())):
            position = defined[2]
            passage = Passage("macros", source, text[match.start() : position])
        if passage:
            yield match.start(), position, passage
