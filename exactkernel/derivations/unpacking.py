"""Equations that give names their values without a lone name on the left."""

import re
from dataclasses import replace

from exactkernel.derivations.decimals import is_plain_number
from exactkernel.derivations.definitions import target_of
from exactkernel.derivations.layout import Side, Statement
from exactkernel.derivations.names import written
from exactkernel.derivations.scope import Defined, Scope
from exactkernel.derivations.source import Text
from exactkernel.notation import tree

_WIDTHS = ("sigma", "ell", "tau")  # positive by convention, and often given by their squares
_SQUARED = re.compile(r"\^\s*(?:2|\{\s*2\s*\})|²")


def unpacked(scope: Scope, statement: Statement) -> list[Statement]:
    """`(a, b) = (2, 3)` as one statement for each name, and `2σ² = 1` as one about σ."""
    if width := _solved_for_width(scope, statement):
        return [width]
    lists = [side.node.items if isinstance(side.node, tree.Bracket) else () for side in statement.sides]
    is_equation = [sign.sign for sign in statement.signs] in (["="], [":="])
    if not is_equation or not 1 < len(lists[0]) == len(lists[1]):
        return [statement]
    targets = (target_of(scope, name, value, forced=False) for name, value in zip(*lists, strict=True))
    if not all(target and not target.parameters for target in targets):
        return [statement]
    pieces = [
        [Side(side.text[slice(*item.span)], side.names) for item in items]
        for side, items in zip(statement.sides, lists, strict=True)
    ]
    return [replace(statement, sides=list(pair)) for pair in zip(*pieces, strict=True)]


def _solved_for_width(scope: Scope, statement: Statement) -> Statement | None:
    if [sign.sign for sign in statement.signs] != ["="] or statement.listed:
        return None
    left, right = statement.sides
    match left.node:
        case tree.Product(((_, tree.Numeral(factor)), ("", square))):
            pass
        case tree.Script() as square:
            factor = "1"
        case _:
            return None
    name = written(square)
    if not name or name.head.text not in _WIDTHS or name.power != tree.Numeral("2"):
        return None
    old = scope.names.get(name.key())
    is_open = old is None or (
        isinstance(old, Defined) and old.section < scope.section and not old.by_directive
    )
    if not is_open or not is_plain_number(right.node):
        return None
    width = left.text[slice(*square.span)].replace(_SQUARED, "")
    start, end = right.text.offsets[0], right.text.offsets[-1]
    root = Text.joined([Text.at("((", start), right.text, Text.at(f")/{factor})^{{1/2}}", end)])
    return replace(statement, sides=[Side(width, left.names), Side(root, right.names)])
