"""The README and the manual run as written."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def fenced(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if fenced(p, language)], ids=lambda page: page.name
    )


def squeezed(text):
    return " ".join(text.split())


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    for folder in ("examples", "proofs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)


@pages_with("python")
def test_python_examples_give_what_they_show(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(fenced(page, "python")), {}, page.name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert outcome.attempted and not outcome.failed


@pages_with("console")
def test_commands_print_what_they_show(page, run):
    for block in fenced(page, "console"):
        for session in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, *shown = session.splitlines()
            program, *arguments = shlex.split(command, comments=True)
            assert program == "exactkernel"
            answer = run(*arguments)
            assert answer.status in ((2,) if session.count("\nerror:") else (0, 1, 3)), answer.stderr
            for line in shown:
                assert squeezed(line).strip(".… ") in squeezed(answer.stdout + answer.stderr), command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+)(?:#[\w-]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readmes_first_command_works_through_xor(run):
    install_and_run = fenced(ROOT / "README.md", "sh")[0]
    answer = run(*shlex.split(install_and_run.rpartition(" exactkernel ")[2]))
    for fact in (
        "K = ΦΦᵀ",
        "rank(K) = 2",
        "‖² ≥ 0",
        "(−1/8, 1/8, 1/8, −1/8)",
        "−z₁z₂",
        "9/4",
        "= −1/2",
        "class −1",
    ):
        assert fact in answer.stdout
