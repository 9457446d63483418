"""A report as Markdown with LaTeX mathematics, as notebooks show it."""

import re
from collections.abc import Iterable, Sequence

from exactkernel.display.blocks import Block, Conclusion, Equation, Heading, Paragraph, Part, Table
from exactkernel.display.terminal import MOST_ROWS, printable
from exactkernel.display.values import DOTS, abbreviated, cells, is_matrix, shown


def escaped(text: str) -> str:
    """Character references stay text for Markdown, HTML and MathJax's `$` alike."""
    marked = re.sub(r"[\\`*_{}\[\]<>#|~&$!@]", lambda match: f"&#{ord(match[0])};", printable(text))
    return marked.replace("&#36;", "\\$").replace("\n", " ")


def math(part: Part) -> str:
    """The LaTeX of one part."""
    if isinstance(part, str):
        return rf"\text{{{re.sub(r'[^A-Za-z0-9 ,.:;()=+/-]', ' ', part)}}}"
    if is_matrix(part):
        body = r" \\ ".join(" & ".join(cell.latex for cell in row) for row in cells(part))
        return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"
    return shown(part).latex


def inline(parts: Sequence[Part]) -> str:
    pieces, formula = [], ""
    for part in (*parts, ""):
        if isinstance(part, str):
            pieces += [f"${formula.strip()}$"] * bool(formula) + [escaped(part)]
            formula = ""
        else:
            formula += " " + math(part)
    return "".join(pieces)


def render(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return "### " + escaped(text)
        case Paragraph():
            return inline(block.parts)
        case Conclusion():
            return f"**{inline(block.parts).strip()}**"
        case Equation():
            return f"$$\n{' '.join(map(math, block.parts))}\n$$"
        case Table(header, rows):
            body = abbreviated(rows, [DOTS] * len(header), MOST_ROWS)
            lines = [
                " | ".join(inline([cell]).replace("|", r"\vert ") for cell in row) for row in (header, *body)
            ]
            lines.insert(1, " | ".join(["--:"] * len(header)))
            return "\n".join(f"| {line} |" for line in lines)
