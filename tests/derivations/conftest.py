import pytest

import exactkernel as ek

LETTERS = {"holds": "H", "tested": "T", "wrong": "W", "undecided": "?", "unchecked": "U", "definition": ""}


@pytest.fixture
def checked(tmp_path):
    """Checks the text as a file. In Markdown, «…» is short for a directive."""

    def checked(text, name="notes.md", **options):
        path = tmp_path / name
        path.write_text(text.replace("«", "<!-- exactkernel: ").replace("»", " -->"), encoding="utf-8")
        return ek.check(path, **options)

    return checked


@pytest.fixture
def letters(checked):
    """One letter for each claim: Holds, Tested, Wrong, Unchecked or ?. Definitions are left out."""
    return lambda *arguments: "".join(LETTERS[claim.verdict] for claim in checked(*arguments).claims)
