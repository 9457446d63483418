"""The grammar: from tokens to a tree."""

import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken
from lark.lexer import Lexer

from exactkernel import limits
from exactkernel.notation.tokens import tokenize
from exactkernel.notation.tree import (
    BigOperator,
    Bracket,
    Call,
    Chain,
    Items,
    Name,
    Node,
    NotationError,
    Numeral,
    Prime,
    Product,
    Relation,
    Script,
    Span,
    Sum,
    Table,
)

GRAMMAR = r"""
?start: chain (COMMA chain)*                        -> items
?chain: sum (RELATION sum)*
?sum: term (SIGN term)*
?term: product | SIGN term                          -> signed
?product: factor (factor | OPERATOR SIGN? factor)*
?factor: atom (POSTFIX | (CARET | UNDER) SIGN? atom)*
?atom: NUMBER                                       -> numeral
     | NAME                                         -> name
     | (FUNCTION | BIG)                             -> prefix
     | CALL bracket                                 -> call
     | BINARY atom atom                             -> binary
     | ROOT (INDEX sum CLOSE)? atom                 -> root
     | STYLE atom                                   -> styled
     | GROUP start END_GROUP                        -> group
     | TABLE row (ROW row)* ROW? END_TABLE          -> table
     | bracket
bracket: OPEN start (ROW start)* CLOSE
row: sum (CELL sum)*
%declare NUMBER NAME FUNCTION BIG CALL BINARY ROOT INDEX STYLE GROUP END_GROUP TABLE END_TABLE ROW CELL
%declare OPEN CLOSE COMMA RELATION SIGN OPERATOR POSTFIX CARET UNDER
"""


_FUNCTION_LETTERS = ("f", "g", "h")


@dataclass(frozen=True)
class _Prefix(Node):
    """A function or big operator that has yet to meet its argument."""

    name: str
    big: bool


@dataclass(frozen=True)
class _Group(Node):
    """TeX's braces, kept until scripts have been attached."""

    content: Node


def _span(*parts: Any) -> Span:
    first, last = parts[0], parts[-1]
    start = first.start_pos if isinstance(first, Token) else first.span[0]
    return start or 0, (last.end_pos if isinstance(last, Token) else last.span[1]) or 0


def _bare(node: Node) -> Node:
    if isinstance(node, _Prefix) or (isinstance(node, Script) and isinstance(node.base, _Prefix)):
        prefix = node if isinstance(node, _Prefix) else node.base
        raise NotationError(f"{getattr(prefix, 'name', '')} needs an argument", node.span)
    return replace(node.content, span=node.span) if isinstance(node, _Group) else node


def _listed(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, Items) else (node,)


def _negated(sign: Token, node: Node) -> Node:
    return Sum(((str(sign), _bare(node)),), span=_span(sign, node))


def _with_style(node: Node, style: str) -> Node:
    match node:
        case Name(_, old):
            return replace(node, style=" ".join(sorted({*old.split(), *style.split()})))
        case Numeral(text) if style:
            return Name(text, style, span=node.span)
        case Script(base) | Prime(base):
            return replace(node, base=_with_style(base, style))
        case Product(parts) | Sum(parts) if style == "bold":
            styled = tuple((op, p if isinstance(p, Numeral) else _with_style(p, style)) for op, p in parts)
            return type(node)(styled, span=node.span)
    if style:
        raise NotationError("a font or accent may cover only a name", node.span)
    return node


class _Builder(Transformer[Token, Node]):
    """One method for each rule. Lark skips those of `?` rules with a single child."""

    def items(self, parts: list[Any]) -> Node:
        nodes = tuple(map(_bare, parts[::2]))
        return nodes[0] if len(nodes) == 1 else Items(nodes, span=_span(*parts))

    def chain(self, parts: list[Any]) -> Node:
        relations = tuple(Relation(str(sign), span=_span(sign)) for sign in parts[1::2])
        return Chain(tuple(map(_bare, parts[::2])), relations, span=_span(*parts))

    def sum(self, parts: list[Any]) -> Node:
        terms = zip(["+", *map(str, parts[1::2])], map(_bare, parts[::2]), strict=True)
        return Sum(tuple(terms), span=_span(*parts))

    def signed(self, parts: list[Any]) -> Node:
        sign, term = parts
        if isinstance(term, Sum) and len(term.terms) == 1:
            ((inner, term),) = term.terms
            return Sum((("+" if sign == inner else "-", term),), span=_span(*parts))
        return _negated(sign, term)

    def product(self, parts: list[Any]) -> Node:
        factors: list[tuple[str, Node]] = []
        operator, sign = "", None
        for part in parts:
            if isinstance(part, Token):
                operator, sign = (operator, part) if part.type == "SIGN" else (str(part), None)
            else:
                factors.append((operator, _negated(sign, part) if sign else part))
                operator, sign = "", None
        return _product(_applied(factors))

    def factor(self, parts: list[Any]) -> Node:
        if len(parts) > 2 * limits.NESTING:
            raise NotationError(f"too large: more than {limits.NESTING} scripts in a row", _span(*parts))
        return _scripted(parts[0], parts[1:])

    def numeral(self, parts: list[Token]) -> Node:
        return Numeral(str(parts[0]), span=_span(*parts))

    def name(self, parts: list[Token]) -> Node:
        text, span = str(parts[0]), _span(*parts)
        if re.fullmatch("[A-Za-z][0-9]+", text):
            return Script(Name(text[0], span=span), Numeral(text[1:], span=span), span=span)
        style, _, text = text.rpartition(":")
        return Name(text, style, span=span)

    def prefix(self, parts: list[Token]) -> Node:
        return _Prefix(str(parts[0]), parts[0].type == "BIG", span=_span(*parts))

    def call(self, parts: list[Any]) -> Node:
        if not isinstance(parts[1], Bracket) or parts[1].kind != "()":
            raise NotationError("the ( of this function is closed by ]", _span(*parts))
        span = _span(*parts)
        if parts[0] in ("sum", "prod"):
            return Bracket("()", (BigOperator(str(parts[0]), None, None, parts[1], span=span),), span=span)
        return Call(str(parts[0]), parts[1].items, span=span)

    def binary(self, parts: list[Any]) -> Node:
        return Call(str(parts[0]), tuple(map(_bare, parts[1:])), span=_span(*parts))

    def root(self, parts: list[Any]) -> Node:
        arguments = (_bare(parts[-1]),) if len(parts) == 2 else (_bare(parts[-1]), _bare(parts[2]))
        return Call("sqrt" if len(parts) == 2 else "root", arguments, span=_span(*parts))

    def styled(self, parts: list[Any]) -> Node:
        return _Group(_with_style(_bare(parts[1]), str(parts[0])), span=_span(*parts))

    def group(self, parts: list[Any]) -> Node:
        return _Group(parts[1], span=_span(*parts))

    def row(self, parts: list[Any]) -> tuple[Node, ...]:
        return tuple(map(_bare, parts[::2]))

    def table(self, parts: list[Any]) -> Node:
        table = Table(tuple(part for part in parts if isinstance(part, tuple)), span=_span(*parts))
        return Call("det", (table,), span=table.span) if parts[0] == "vmatrix" else table

    def bracket(self, parts: list[Any]) -> Node:
        if len(parts) > 3:
            return Table(tuple(map(_listed, parts[1::2])), span=_span(*parts))
        return Bracket(parts[0] + parts[-1], _listed(parts[1]), span=_span(*parts))


def _scripted(base: Node, marks: list[Any]) -> Node:
    """Attach primes, factorials and scripts. A second ^ continues the exponent: 2^3^2 is 2^(3^2)."""
    start, sub, sup = base, None, None

    def so_far(last: Any) -> Node:
        inner = base if isinstance(base, _Prefix) else _bare(base)
        return Script(inner, sub, sup, span=_span(start, last)) if sub or sup else inner

    i = 0
    while i < len(marks):
        mark = marks[i]
        if mark.type == "POSTFIX":
            inner, span = _bare(so_far(mark)), _span(start, mark)
            base = Prime(inner, span=span) if mark == "'" else Call("factorial", (inner,), span=span)
            sub, sup, i = None, None, i + 1
            continue
        sign = marks[i + 1] if isinstance(marks[i + 1], Token) else None
        script, i = marks[i + 1 + bool(sign)], i + 2 + bool(sign)
        if mark.type == "CARET" and i < len(marks) and marks[i].type == "CARET":
            script, i = _scripted(script, marks[i:]), len(marks)
        script = _negated(sign, script) if sign else _bare(script)
        if (sub if mark.type == "UNDER" else sup) is not None:
            raise NotationError("two subscripts or exponents in a row need brackets", _span(mark))
        sub, sup = (script, sup) if mark.type == "UNDER" else (sub, script)
    return so_far(marks[-1])


def _prefix_of(node: Node) -> _Prefix | None:
    base = node.base if isinstance(node, Script) else node
    return base if isinstance(base, _Prefix) else None


def _applied(factors: list[tuple[str, Node]]) -> list[tuple[str, Node]]:
    """Give each prefix its argument: the rest of the product for a sum, the next run for `sin`."""
    done: list[tuple[str, Node]] = []
    for count, (operator, node) in enumerate(reversed(factors)):
        prefix = _prefix_of(node)
        if prefix is None:
            done.append((operator, node))
            continue
        if not done or done[-1][0]:
            raise NotationError(f"{prefix.name} needs an argument", node.span)
        if sum(bool(_prefix_of(n)) for _, n in factors[len(factors) - count - 1 :]) > limits.NESTING:
            raise NotationError(f"too large: more than {limits.NESTING} operators in a row", node.span)
        sub, sup = (node.sub, node.sup) if isinstance(node, Script) else (None, None)
        taken = [done.pop() for _ in range(len(done) if prefix.big else _argument_length(prefix, done[::-1]))]
        span = _span(node, taken[-1][1])
        if prefix.big:
            done.append((operator, BigOperator(prefix.name, sub, sup, _product(taken), span=span)))
        else:
            done.append((operator, _call(prefix.name, sub, sup, _product(taken), span)))
    return done[::-1]


def _unscripted(node: Node) -> Node:
    return node.base if isinstance(node, Script) else node


def _argument_length(function: _Prefix, following: list[tuple[str, Node]]) -> int:
    """Without brackets the argument is a run of names and numbers, or a call such as f(x)."""
    first = following[0][1]
    if isinstance(_unscripted(first), Bracket) or isinstance(first, _Group | Table):
        return 1
    length = 1
    while length < len(following) and not following[length][0]:
        if not isinstance(_unscripted(following[length][1]), Name | Numeral | Prime | _Group):
            break
        length += 1
    if length == len(following):
        return length
    last, (operator, after) = _unscripted(following[length - 1][1]), following[length]
    after = _unscripted(after)
    if not operator and getattr(after, "kind", "") == "()" and getattr(last, "text", "") in _FUNCTION_LETTERS:
        return length + 1
    goes_on = isinstance(after, Bracket) or getattr(after, "function", "") in ("sqrt", "root", "frac")
    is_dot_product = operator == "·" and all(isinstance(node, Name | Prime) for node in (last, after))
    if (goes_on and not operator) or is_dot_product:
        problem = f"it is unclear where the argument of {function.name} ends; put it in brackets"
        raise NotationError(problem, _span(function, following[length][1]))
    return length


def _call(name: str, sub: Node | None, sup: Node | None, argument: Node, span: Span) -> Node:
    if isinstance(argument, Script) and isinstance(argument.base, Bracket) and argument.base.kind in "()[]":
        return replace(argument, base=_call(name, sub, sup, argument.base, span), span=span)
    listed = isinstance(argument, Bracket) and argument.kind in ("()", "[]", "{}")
    call: Node = Call(name, getattr(argument, "items", ()) if listed else (argument,), span=span)
    if sub and name == "log":
        call = Call("frac", (call, Call("log", (sub,), span=span)), span=span)
    elif sub:
        raise NotationError(f"{name} with a subscript is an optimisation, which has no value here", span)
    if isinstance(sup, Sum):
        raise NotationError(f"{name}^-1 may be an inverse or a reciprocal; write the one that you mean", span)
    return Script(call, None, sup, span=span) if sup else call


def _product(factors: list[tuple[str, Node]]) -> Node:
    for (before, left), (operator, right) in itertools.pairwise(factors):
        if not operator:
            _require_unambiguous(before, left, right, factors)
    if len(factors) == 1:
        return _bare(factors[0][1])
    return Product(
        tuple((op, _bare(node)) for op, node in factors), span=_span(factors[0][1], factors[-1][1])
    )


def _require_unambiguous(before: str, left: Node, right: Node, factors: list[tuple[str, Node]]) -> None:
    """Refuse the ways of writing `left` beside `right` that people read differently."""
    span = _span(left, right)
    if isinstance(left, Numeral) and isinstance(right, Numeral):
        raise NotationError("two numbers in a row need an operator or a comma between them", span)
    is_fraction = isinstance(right, Call) and right.function == "frac"
    if isinstance(left, Numeral) and is_fraction and all(isinstance(a, Numeral) for a in [*right.walk()][1:]):
        raise NotationError("this may be a mixed number or a product; write + or \\cdot", span)
    if before == "/":
        top = next(factors[i - 1][1] for i, (_, node) in enumerate(factors) if node is left)
        base = right.base if isinstance(right, Script) else right
        set_apart = right.span[0] > left.span[1] or isinstance(base, Bracket)
        is_call = isinstance(left, Name | Script) and isinstance(base, Bracket) and len(base.items) > 1
        if not is_call and not (isinstance(top, Numeral) and isinstance(left, Numeral) and set_apart):
            raise NotationError("it is unclear where the denominator ends; write a/(bc) or (a/b)c", span)


class _Scanned(Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        yield from tokens


_PARSER = Lark(GRAMMAR, parser="lalr", lexer=_Scanned, transformer=_Builder())


def parse(text: str, *, latex: bool | None = None, names: Collection[str] = ("x", "y", "z")) -> Node:
    """The tree of a formula. It is LaTeX if it holds a backslash, unless `latex` says otherwise."""
    try:
        tokens = tokenize(text, "\\" in text if latex is None else latex, names)
        tree: Node = _PARSER.parse(tokens)  # type: ignore[assignment]
    except UnexpectedToken as error:
        if error.token.type == "$END":
            problem = "the formula ends too soon" if text.strip() else "the formula is empty"
            raise NotationError(problem, (len(text), len(text)), text) from None
        start, end = _span(error.token)
        raise NotationError(f"{text[start:end]} is out of place", (start, end), text) from None
    except NotationError as error:
        error.source = text
        raise
    return tree
