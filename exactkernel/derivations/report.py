"""A wrong link, laid out as a compiler lays out an error."""

import bisect

from exactkernel.derivations.findings import Finding

_WIDEST = 110
_MOST_LINES = 6


def diagnostic(finding: Finding) -> str:
    source, (start, end), sign = finding.place.source, finding.extent, finding.place.offset
    first, middle, last = (bisect.bisect(source.line_starts, offset) - 1 for offset in (start, sign, end - 1))
    first = max(first, middle - _MOST_LINES // 2)
    rows = range(first, min(last, first + _MOST_LINES) + 1)
    width = len(str(source.line(source.line_starts[rows[-1]])))
    lines = [f"{finding.place}: wrong: {finding.reason}"]
    for row in rows:
        begin = source.line_starts[row]
        text = source.text[begin : begin + 100_000].partition("\n")[0].replace("\t", " ")
        left = max(0, min(sign - begin - _WIDEST // 2, len(text) - _WIDEST)) if row == middle else 0
        shown = text[left : left + _WIDEST]
        lines.append(
            f" {source.line(begin):>{width}} | {'…' * bool(left)}{shown}{'…' * (left + _WIDEST < len(text))}"
        )
        if row == middle:
            offsets = range(begin + left, begin + left + len(shown))
            indent = begin + len(text) - len(text.lstrip())
            marks = "".join(
                "^" if o == sign else "~" if max(start, indent) <= o < end else " " for o in offsets
            )
            lines.append(f" {'':>{width}} | {' ' * bool(left)}{marks.rstrip()}")
    lines += [f" {'':>{width}} = {label}: {text}" for label, text in finding.ruling.details]
    return "\n".join(lines)
