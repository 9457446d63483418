"""Going through a document in order: headings, macros, directives and formulas."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import sympy

from exactkernel import limits
from exactkernel.derivations.chains import Chain
from exactkernel.derivations.declarations import assume, bind_optimum
from exactkernel.derivations.findings import Finding, Marked, Ruling
from exactkernel.derivations.kernels import decide_psd
from exactkernel.derivations.layout import Side, Statement, statements
from exactkernel.derivations.lookup import Mismatch, Undeclared
from exactkernel.derivations.macros import COMMENT, Macros
from exactkernel.derivations.names import call_of, key_of
from exactkernel.derivations.reading import LIBRARY
from exactkernel.derivations.scope import Scope
from exactkernel.derivations.source import Passage, Place, Source, Text
from exactkernel.derivations.unpacking import unpacked
from exactkernel.errors import InputError, OutOfTime, Undecided
from exactkernel.notation import tree
from exactkernel.notation.vocabulary import FUNCTION_NAMES, GREEK

SECONDS_PER_STATEMENT = 10.0
_OPENING = re.compile(r"\s*(assume|skip|false|reset)\b")
_STATEMENT_END = re.compile(r"\\.|[(\[{]|[)\]}]|[;\n]", re.DOTALL)
_BARE = r"(?<![\\A-Za-z])(?<!\\operatorname\{)(?<!\\mathrm\{)(?<!\\text\{)(?<!\\mathbf\{)"
_BARE_COMMAND = re.compile(rf"{_BARE}(in|sum|prod|sqrt|{'|'.join(GREEK)})(?![A-Za-z])")
_BARE_WORD = re.compile(
    rf"{_BARE}({'|'.join(sorted({*LIBRARY, *FUNCTION_NAMES} - {'sqrt', 'Gamma'}))})(?![A-Za-z0-9])"
)
_FINAL_PERCENT = re.compile(r"(?<=[0-9])%$")


class Document:
    """What is known so far. A set-up file leaves one behind, from which each checked file starts."""

    def __init__(self) -> None:
        self.scope, self.macros = Scope(), Macros()
        self.pending = ""  # "skip" or "false", for the next formula
        self.last: Side | None = None  # of the display just before

    def copy(self) -> "Document":
        other = Document()
        other.scope, other.macros = self.scope.copy(), self.macros.copy()
        other.scope.next_section()
        return other

    def read(self, passages: Iterable[Passage]) -> Iterator[Marked]:
        for passage in passages:
            limits.checkpoint()
            if passage.kind == "heading":
                self.scope.next_section()
                self.last = None
            elif passage.kind == "macros":
                self.macros.learn(passage.text.replace(COMMENT, r"\1"))
            elif passage.kind == "directive" and passage.text:
                yield Marked(passage, "", list(self._directive(passage)))
            elif passage.text:
                yield self._formula(passage)

    def _formula(self, passage: Passage) -> Marked:
        text = passage.text.replace(_FINAL_PERCENT, r"\\%") if passage.kind == "inline" else passage.text
        text = self.macros.learn(text.replace(COMMENT, r"\1")).strip()
        try:
            expanded = self.macros.expand(text)
            found = statements(expanded)
        except InputError as error:
            self.pending, self.last = "", None
            ruling = Ruling("unchecked", f"it could not be read: {error}")
            return Marked(passage, text.string, [_whole(passage.source, text, ruling)])
        return Marked(passage, expanded.string, self._statements(passage, found) if found else [])

    def _statements(self, passage: Passage, found: list[Statement]) -> list[Finding]:
        last, self.last = self.last, None
        if passage.kind == "display":
            if last and found[0].signs and not found[0].sides[0].text.string.strip():
                found[0].sides[0] = last
            self.last = found[-1].sides[-1]
        found = [part for statement in found if statement.signs for part in unpacked(self.scope, statement)]
        found.sort(key=lambda statement: statement.signs[0].sign != "∈")  # "… for all x ∈ R²" comes first
        if not found and passage.kind == "inline":
            return []
        pending, self.pending = self.pending, ""
        if pending == "skip":
            self.last = None
            return []
        options = {"inline": passage.kind == "inline", "meant_false": pending == "false"}
        findings = [
            f
            for statement in found
            for f in _findings(Chain(self.scope, statement, passage.source, **options))
        ]
        return _meant_false(findings) if pending else findings

    def _directive(self, passage: Passage) -> Iterator[Finding]:
        for text in _split(passage.text.replace(COMMENT, r"\1")):
            try:
                yield from self._instruction(passage.source, text)
            except (InputError, Undeclared, Mismatch) as error:
                problem = getattr(error, "problem", error)
                problem = f"{error.key} has no value" if isinstance(error, Undeclared) else problem
                place = Place(passage.source, text.offsets[0])
                raise InputError(
                    f"{place}: the directive `{text.string[:200]}` cannot be read: {problem}"
                ) from None

    def _instruction(self, source: Source, text: Text) -> list[Finding]:
        if text.string == "reset":
            self.scope, self.last = Scope(section=self.scope.section), None
            return []
        if text.string in ("skip", "false"):
            self.pending = text.string
            return []
        opening = _OPENING.match(text.string)
        if opening and opening[1] != "assume":
            raise InputError(f"{opening[1]} stands alone; part it from the next statement with ;")
        rest = self.macros.learn(text[opening.end() :] if opening else text).strip()
        if not rest and not opening:
            return []
        found = self._parsed(rest)
        if opening:
            self._assume(found, source, text)
            return []
        pending, findings = self.pending, []
        if pending == "skip" and not any(sign.sign in ("∈", ":=") for s in found for sign in s.signs):
            self.pending = ""
            return []
        for i, statement in enumerate(found):
            if statement.signs or not any(later.signs and later.before for later in found[i:]):
                findings += self._statement(statement, source, text)
        if pending == "false" and any(finding.verdict != "definition" for finding in findings):
            self.pending = ""
            return _meant_false(findings)
        return findings

    def _parsed(self, text: Text) -> list[Statement]:
        """Plain words may stand among LaTeX, so that `\\mathbf w, b = svm(k, p, y)` can be written."""
        text = self.macros.expand(text)
        if "\\" in text.string:
            found = statements(
                text.replace(_BARE_WORD, r"\\operatorname{\1}").replace(_BARE_COMMAND, r"\\\1 ")
            )
        else:
            words = re.findall(r"([A-Za-z]{3,})\s*(?:\([^()]*\))?\s*:?=", text.string)
            known = {key.text for key in self.scope.names if key.text in text.string}
            found = statements(text, frozenset((*LIBRARY, "ball", "sphere", "x", "z", *known, *words)))
        for side in (side for statement in found for side in statement.sides):
            if side.node is None:
                raise InputError(side.problem)
        if not found:
            raise InputError("it is empty")
        return found

    def _assume(self, found: list[Statement], source: Source, text: Text) -> None:
        place = Place(source, text.offsets[0])
        for i, statement in enumerate(found):
            nodes = [side.node for side in statement.sides if side.node]
            if subject := _psd_subject(nodes[0]):
                assume(self.scope, subject, "⪰", tree.Numeral("0"), place)
            elif not statement.signs and not any(later.signs for later in found[i:]):
                raise InputError("an assumption is a relation, such as c >= 0")
            elif statement.signs and statement.signs[0].sign == "∈":
                list(Chain(self.scope, statement, source, by_directive=True).rulings())
            else:
                for j, sign in enumerate(statement.signs):
                    for left in (nodes[j], *(side.node for side in statement.before if j == 0 and side.node)):
                        assume(self.scope, left, sign.sign, nodes[j + 1], place)

    def _statement(self, statement: Statement, source: Source, text: Text) -> list[Finding]:
        last = statement.sides[-1].node
        if not statement.signs:
            if not (subject := _psd_subject(last)):
                raise InputError("expected a relation, psd(…), assume, skip, false or reset")
            return [_whole(source, text, _in_time(lambda: decide_psd(self.scope, subject)))]
        if (call := call_of(last)) and getattr(key_of(call[0]), "text", "") == "svm":
            return [_whole(source, text, _in_time(lambda: self._svm(statement, call[1], source)))]
        if statement.listed:
            raise InputError("a list needs brackets, as in y = (1, -1)")
        return _findings(Chain(self.scope, statement, source, True, meant_false=self.pending == "false"))

    def _svm(self, statement: Statement, arguments: tuple[tree.Node, ...], source: Source) -> Ruling:
        nodes = [side.node for side in (*statement.before, statement.sides[0])]
        names = [key_of(item) for node in nodes for item in getattr(node, "items", (node,))]
        keys = list(filter(None, names))
        if len(keys) < len(names):
            raise InputError("write alpha, w, b = svm(k, p, y)")
        for key in keys:
            self.scope.bind(key, None)
        try:
            failure = bind_optimum(self.scope, keys, arguments, Place(source, statement.signs[0].offset))
        except Undecided as error:
            return Ruling("undecided", f"the optimum was not found: {error}")
        if failure:
            return Ruling("wrong", f"there is no optimum: {failure}", refuted=True)
        return Ruling("definition", f"binds {', '.join(map(str, keys))} to the optima")


def _psd_subject(node: tree.Node | None) -> tree.Node | None:
    call = call_of(node)
    return (
        call[1][0] if call and getattr(key_of(call[0]), "text", "") == "psd" and len(call[1]) == 1 else None
    )


def _split(text: Text) -> Iterator[Text]:
    """At semicolons outside brackets, and at line ends outside them."""
    start = depth = 0
    for mark in _STATEMENT_END.finditer(text.string + "\n"):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if (mark[0] in ";\n" and depth <= 0) or mark.end() > len(text):
            piece, start, depth = text[start : mark.start()].strip(" \t\n$"), mark.end(), 0
            if piece and not piece.string.startswith("#"):
                yield piece


def _in_time(decide: Callable[[], Ruling]) -> Ruling:
    try:
        with limits.time_limit(SECONDS_PER_STATEMENT):
            return decide()
    except OutOfTime:
        limits.checkpoint()  # the limit on the whole run may be the one that ran out
        return Ruling("undecided", f"it took more than {SECONDS_PER_STATEMENT:g} seconds")
    except RecursionError:
        return Ruling("unchecked", "it is nested too deeply")
    except (sympy.polys.polyerrors.BasePolynomialError, NotImplementedError, ZeroDivisionError) as error:
        return Ruling("undecided", f"the algebra could not handle it ({type(error).__name__})")


def _findings(chain: Chain) -> list[Finding]:
    rulings: dict[int, Ruling] = {}

    def decide() -> Ruling:
        rulings.update(chain.rulings())
        return Ruling("holds", "")

    if not (failure := _in_time(decide)).passed:
        rulings = dict.fromkeys(range(len(chain.signs)), failure)
    findings = []
    for i, ruling in rulings.items():
        place, (left, right) = (
            chain.place(i),
            (side.text.strip() for side in chain.statement.sides[i : i + 2]),
        )
        if i == 0 and chain.statement.before and chain.signs[0] == "∈":
            left = Text.joined([chain.statement.before[0].text.strip(), left])
        offsets = [place.offset, *left.offsets, *right.offsets]
        extent = min(offsets), _end_of_macro(place.source.text, min(offsets), max(offsets))
        findings.append(Finding(place, extent, _one_line(place.source.text[slice(*extent)]), ruling))
    return findings


def _end_of_macro(text: str, start: int, last: int) -> int:
    """A macro's name and its closing braces leave no character of their own in the expansion."""
    command = re.compile(r"\\(?:[A-Za-z]+|.)").match(text, last)
    end = command.end() if command else last + 1
    unclosed = max(0, text.count("{", start, end) - text.count("}", start, end))
    braces = re.compile(rf"(?:\s*\}}){{0,{unclosed}}}").match(text, end)
    return braces.end() if braces else end


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _whole(source: Source, text: Text, ruling: Ruling) -> Finding:
    extent = text.offsets[0], text.offsets[-1] + 1
    return Finding(Place(source, extent[0]), extent, _one_line(text.string), ruling)


def _meant_false(findings: list[Finding]) -> list[Finding]:
    """One false link makes the formula false."""
    claims = [finding.ruling for finding in findings if finding.verdict != "definition"]
    is_true = all(ruling.passed for ruling in claims)

    def turned(ruling: Ruling) -> Ruling:
        if ruling.refuted:
            reason = ruling.reason.rpartition("as it stands, ")[2]
            return Ruling("holds", f"false, as it is meant to be: {reason}")
        if is_true and ruling.passed:
            return Ruling("wrong", f"it is marked as false, but it is true ({ruling.reason})")
        return ruling

    return [replace(finding, ruling=turned(finding.ruling)) for finding in findings]
