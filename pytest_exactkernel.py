"""A pytest plugin: `pytest --check-documents` collects documents as tests.

It lies outside the package because pytest loads it on every run, and the package imports SymPy.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("exactkernel")
    group.addoption("--check-documents", action="store_true", help="check the equations of documents")
    group.addoption("--check-setup", metavar="FILE", help="directives or a document to read before each")
    group.addoption("--check-strict", action="store_true", help="also fail on claims that are not checked")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not parent.config.getoption("check_documents"):
        return None
    from exactkernel.derivations.formats import DOCUMENTS

    return DocumentFile.from_parent(parent, path=file_path) if file_path.suffix.lower() in DOCUMENTS else None


class DocumentFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield Equations.from_parent(self, name="equations")


class Equations(pytest.Item):
    def runtest(self) -> None:
        from exactkernel import InputError, check

        strict = self.config.getoption("check_strict")
        try:
            result = check(self.path, self.config.getoption("check_setup"), strict)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if result.wrong or (strict and result.gaps):
            pytest.fail(str(result), pytrace=False)
        if result.outcome == "undecided":
            pytest.skip("no claim was checked")

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, f"equations of {self.path.name}"
