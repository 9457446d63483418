"""From a formula as typeset, with rows, columns and words, to statements: sides with relations between."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from exactkernel.derivations.macros import argument
from exactkernel.derivations.source import MATH_ENVIRONMENTS, Text
from exactkernel.derivations.spellings import respelled
from exactkernel.errors import InputError
from exactkernel.notation.parser import parse
from exactkernel.notation.tree import Items, Node, NotationError
from exactkernel.notation.vocabulary import SYMBOLS

_RELATIONS = {spelling: sign for spelling, (kind, sign) in SYMBOLS.items() if kind == "RELATION"}
_RELATIONS |= {"=:": "=:", r"\eqqcolon": "=:", r"\doteq": "≈", r"\preceq": "⪯", r"\prec": "≺"}
_RELATIONS |= dict.fromkeys((r"\leftarrow", r"\gets", "←"), "←")
# Relations that say nothing to check, but still end a side.
_RELATIONS |= dict.fromkeys(
    [
        r"\to",
        r"\rightarrow",
        r"\mapsto",
        r"\sim",
        r"\propto",
        r"\subset",
        r"\subseteq",
        r"\notin",
        r"\ll",
        r"\gg",
        r"→",
        r":",
    ],
    "?",
)
_LAYOUTS = f"{MATH_ENVIRONMENTS}|aligned|alignedat|gathered|split|multlined"
_TOKEN = re.compile(
    rf"(?P<layout>\\begin\s*\{{(?:alignat|alignedat|IEEEeqnarray)\*?\}}\s*\{{\w*\}}"
    rf"|\\(?:begin|end)\s*\{{(?:{_LAYOUTS})\*?\}}(?:\[[tbc]\])?)"
    r"|(?P<begin>\\begin\s*\{[^{}]*\})|(?P<end>\\end\s*\{[^{}]*\})"
    r"|(?P<row>\\\\\*?(?:\[\s*-?[0-9.]+\s*[a-z]{2}\s*\])?|\\cr(?![A-Za-z])|\\newline\b)"
    r"|(?P<words>\\(?:text(?:rm|it|bf|sf|normal)?|mbox|hbox)(?=\s*\{))"
    r"|(?P<stacked>\\(?:overset|stackrel|underset)\b)"
    r"|(?P<wide>(?:\\[;:, ]\s*){3,}|(?:(?:\\[; ]|~)\s*){2,})"
    r"|(?P<blank>\s+|\\[,;:!> \n]|~(?!=)|\{\}|\\(?:left|right)\s*\.)"
    r"|(?P<open>(?:\\left\s*|\\[bB]igg?l\s*)<|[(\[{⟨]|\\\{|\\(?:langle|lbrace|lbrack)(?![A-Za-z]))"
    r"|(?P<close>(?:\\right\s*|\\[bB]igg?r\s*)>|[)\]}⟩]|\\\}|\\(?:rangle|rbrace|rbrack)(?![A-Za-z]))"
    r"|(?P<angled><(?:(?!quad|\\\\|\\text)[^<>=&])*,(?:(?!quad|\\\\|\\text)[^<>=&])*>(?!\s*[0-9]))"
    r"|(?P<unequal>\\not\s*=)"
    r"|:\s*=|=:|[<>=~]=|(?<=\s)!=|(?<![A-Za-z])in(?![A-Za-z])|\\[A-Za-z]+|\\.|\.\.\.|.",
    re.DOTALL,
)
_IMPLIES = re.compile(r"\\(?:implies|iff|impliedby|(?:Longr|R|Leftr|Longleftr)ightarrow|Leftarrow)|[⇒⟹⇔⟺]")
_JOINS = re.compile(r"\\(?:forall|therefore|because|land|wedge)|[;∀]")
_OPERATORS = frozenset(spelling for spelling, (kind, _) in SYMBOLS.items() if kind in ("SIGN", "OPERATOR"))
_PROBLEM = re.compile(
    r"\\(?:min|max|inf|sup)(?:\\limits)?\s*_|arg\W*(?:\\,)?\W*m(?:in|ax)|\{\W*m(?:in|ax)\}\s*_|m(?:in|ax)imi[sz]e"
    r"|subject\W+to|\bs\.\W*t\b|such\W+that|\\exists|\\[lp]?mod\b|\\bmod\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:if|iff|when|whenever|unless|otherwise|or|some|provided)\b|\b(?:for|at)\s*$",
    re.IGNORECASE | re.MULTILINE,
)
_CONNECTIVE = re.compile(
    r"\s*(?:[(\[].*|[.,;]|(?:and|so|with|where|for|since|then|hence|thus|but|while|as|by|because|if|iff|when|or"
    r"|at|gives|i\.e|e\.g|s\.t|subject|such|therefore|whereas|which|otherwise|that)\b.*)\s*",
    re.IGNORECASE | re.DOTALL,
)
_DEFINING = re.compile(r"def|\\Delta|\\triangle")
_WRAPPING = r"(?:[\s.,]|\\(?:begin|end)\{equation\*?\})*"
_SYSTEM = re.compile(rf"{_WRAPPING}\\left\s*\\\{{(?P<rows>.*)\\right\s*\.{_WRAPPING}", re.DOTALL)
_ARRAY_OF_ROWS = re.compile(
    rf"{_WRAPPING}\\begin\{{(?:array\}}\s*\{{[^{{}}]*|cases)\}}(?=.*=)(?P<rows>(?:(?!\{{(?:array|cases)\}}).)*)"
    rf"\\end\{{(?:array|cases)\}}{_WRAPPING}",
    re.DOTALL,
)
_INSIDE_NUMBER = re.compile(r"[0-9](?:,[0-9]|\.\s*\\(?:overline|bar|dot)\b)")  # 1,000 or 0,5 or recurring
_PROGRAMMERS_NUMBER = re.compile("[0-9]e-?[0-9]")


@lru_cache(maxsize=4096)
def _parsed(text: str, names: frozenset[str] | None) -> Node | str:
    if names is None and _PROGRAMMERS_NUMBER.search(text):
        return r"e may be the constant or a power of ten; write \cdot e or \times 10^{…}"
    try:
        node = parse(text, latex=names is None, names=names or ())
    except InputError as error:
        return error.problem if isinstance(error, NotationError) else str(error)
    return "a list needs brackets, and a number no comma" if isinstance(node, Items) else node


@dataclass(frozen=True, eq=False)
class Side:
    """`names` are the words of plain notation that are not products; None means LaTeX."""

    text: Text
    names: frozenset[str] | None = None

    @cached_property
    def node(self) -> Node | None:
        node = _parsed(self.text.string, self.names)
        return node if isinstance(node, Node) else None

    @property
    def problem(self) -> str:
        """Why there is no node."""
        return str(_parsed(self.text.string, self.names))


@dataclass(frozen=True)
class Sign:
    sign: str
    offset: int


@dataclass
class Statement:
    sides: list[Side]
    signs: list[Sign]
    before: list[Side] = field(default_factory=list)  # x and z of `x, z, u ∈ R²`
    listed: bool = False  # more values follow, as in `i = 1, …, n`
    constraint: bool = False  # part of an optimisation problem
    conditional: bool = False  # words such as "if" restrict it
    implied: bool = False  # it is a premise or a consequence


@dataclass
class _Token:
    kind: str  # term, operator, relation, row, cell, gap, comma, break or words
    text: Text
    sign: str = ""


def _tokens(text: Text) -> Iterator[_Token]:
    """What stands inside brackets is a term; rows and columns count there only in a matrix."""
    string, position, depth, tables = text.string, 0, 0, 0
    while match := _TOKEN.match(string, position):
        start, position, group, word = match.start(), match.end(), match.lastgroup, match[0]
        kind, sign = "term", ""
        if group == "words":
            position, kind = argument(string, position)[2], "words"
        elif group == "stacked":
            above_start, above_end, position = argument(string, position)
            start_of_sign, end_of_sign, position = argument(string, position)
            above = string[above_start:above_end]
            if sign := _RELATIONS.get(string[start_of_sign:end_of_sign].strip(), ""):
                kind = "relation"
                sign = ":=" if _DEFINING.search(above) else "?" if re.search(r"[!?]|set", above) else sign
        elif group in ("open", "close", "begin", "end"):
            depth = max(0, depth + (1 if group in ("open", "begin") else -1))
            tables += {"begin": 1, "end": -1}.get(group, 0)
        elif group == "unequal" or "".join(word.split()) in _RELATIONS:
            kind, sign = "relation", _RELATIONS.get("".join(word.split()), "≠")
        elif group in ("layout", "row") or word == "&":
            kind = "cell" if word == "&" else "row"
            if tables and group == "row":
                yield _Token("term", Text.at(r"\\ ", text.offsets[start]))
                continue
            if depth and not tables:
                continue
        elif group == "blank":
            yield _Token("blank", Text.at(" ", text.offsets[start]))
            continue
        elif group == "wide" or word in (r"\quad", r"\qquad"):
            kind = "gap"
        elif word == "," or (word == "." and not string[position : position + 1].isdigit()):
            in_number = start and _INSIDE_NUMBER.match(string, start - 1)
            kind = "term" if in_number else "comma" if word == "," else "break"
        elif _IMPLIES.fullmatch(word) or _JOINS.fullmatch(word):
            kind = "break"
        elif word in _OPERATORS:
            kind = "operator"
        yield _Token("term" if depth else kind, text[start:position], sign)


@dataclass
class _Run:
    """The tokens of one statement."""

    tokens: list[_Token] = field(default_factory=list)
    after_comma: bool = False
    aligned: bool = False  # an & stands at one of its relations
    last: str = ""  # the kind of the last token that is not blank
    relations: int = 0

    def add(self, token: _Token) -> None:
        self.tokens.append(token)
        if token.kind != "blank":
            self.last = token.kind
            self.relations += token.kind == "relation"


def _rows(tokens: Iterator[_Token]) -> Iterator[list[_Token]]:
    row: list[_Token] = []
    for token in tokens:
        if token.kind == "row":
            yield row
            row = []
        else:
            row.append(token)
    yield row


def _ahead(row: list[_Token]) -> list[_Token | None]:
    """For each token, the next one that is not layout."""
    following: list[_Token | None] = [None]
    for token in reversed(row[1:]):
        following.append(following[-1] if token.kind in ("blank", "cell", "gap") else token)
    return following[::-1]


def _continues(row: list[_Token], above: _Run) -> bool:
    """Whether this row, or the rest of one, goes on with the statement above."""
    kinds = [token.kind for token in row if token.kind != "blank"]
    first = next((token for token in row if token.kind not in ("blank", "cell", "gap")), None)
    if first is None:
        return False
    if first.kind == "relation" or above.last in ("relation", "operator"):
        return True
    if first.kind != "operator":
        return False
    # A row with a relation of its own may begin with a minus sign.
    indented = kinds[0] in ("cell", "gap") and (above.aligned or "gap" in kinds[:2])
    return first.text.string != "-" or "relation" not in kinds or not above.relations or indented


def _runs(text: Text) -> list[_Run]:
    runs: list[_Run] = []
    above: dict[int, _Run] = {}  # by column
    for row in _rows(_tokens(text)):
        run, column, cells, comma, previous = None, 0, 0, False, ""
        opens_column = True
        for i, (token, following) in enumerate(zip(row, _ahead(row), strict=False)):
            kind = token.kind
            joined = run is not None and run.last in ("relation", "operator")
            leads_on = following is not None and following.kind in ("relation", "operator")
            if kind == "words":
                words = token.text.string.partition("{")[2][:-1]
                apart = run is None and not leads_on and " " in words
                kind = "break" if _CONNECTIVE.fullmatch(words) or apart else "term"
            if kind in ("cell", "gap") and run and run.relations and not joined:
                new_column = kind == "cell" and cells % 2 == 1 and previous != "cell"
                negative = following is not None and following.text.string == "-"
                own_relation = negative and any(t.kind == "relation" for t in row[i:])
                if not leads_on or own_relation or (new_column and _next_kind(row, i) == "cell"):
                    run, opens_column, column = None, kind == "cell", column + (kind == "cell")
            if kind in ("comma", "break"):
                run, comma, opens_column = None, kind == "comma", False
            elif kind == "cell":
                cells += 1
            elif kind != "gap" and (run or kind != "blank"):
                if run is None:
                    rest = row if column == 0 else row[i:]
                    if opens_column and column in above and _continues(rest, above[column]):
                        run = above[column]
                        if run.last == kind == "relation":
                            run.tokens = run.tokens[: max(j for j, t in enumerate(run.tokens) if t.sign)]
                    else:
                        run = _Run(after_comma=comma)
                        runs.append(run)
                    comma = False
                run.add(_Token(kind, token.text, token.sign))
                if kind == "relation":
                    run.aligned |= "cell" in (previous, _next_kind(row, i))
                is_first = column not in above or (opens_column and above[column] is not run)
                if is_first or run.aligned or (run.relations and not above[column].aligned):
                    above[column] = run
            if kind != "blank":
                previous = kind
    return runs


def _next_kind(row: list[_Token], i: int) -> str:
    return next((row[j].kind for j in range(i + 1, len(row)) if row[j].kind != "blank"), "")


def statements(text: Text, names: frozenset[str] | None = None) -> list[Statement]:
    """Those with no relation are kept too, as a single side."""
    for wrapper in (_SYSTEM, _ARRAY_OF_ROWS):
        if inner := wrapper.fullmatch(text.string):
            text = text[slice(*inner.span("rows"))]
    text = respelled(text)
    words = "\n".join(re.findall(r"\\(?:text[a-z]*|mbox)\s*\{([^{}]*)", text.string))
    constraint = bool(_PROBLEM.search(text.string))
    setting = constraint, bool(_CONDITION.search(words)), bool(_IMPLIES.search(text.string))
    found: list[Statement] = []
    waiting: list[Side] = []
    for run in _runs(text):
        parts: list[list[Text]] = [[]]
        signs = []
        for token in run.tokens:
            if token.kind == "relation":
                signs.append(Sign(token.sign, token.text.offsets[0]))
                parts.append([])
            else:
                parts[-1].append(token.text)
        sides = [Side(Text.joined(part), names) for part in parts]
        if not run.after_comma:
            waiting = []
        if not signs and run.after_comma and found and found[-1].signs and _is_value(sides[0]):
            found[-1].listed = True
        found.append(Statement(sides, signs, waiting if signs else [], False, *setting))
        waiting = [] if signs else [*waiting[-20:], *sides]
    return found


def _is_value(side: Side) -> bool:
    """As opposed to the first of several names, as x is in `n = 2, x, z ∈ R²`."""
    return bool(re.match(r"\s*(?:[-+0-9.(…]|\\(?:[lc]?dots|[td]?frac|sqrt|pm))", side.text.string))
