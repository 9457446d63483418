"""Exercises are reproducible, distinct and tidy, and teach what was asked for."""

import pytest
import sympy

import exactkernel as ek


def tidy(values):
    return all(value.is_Rational and value.q <= 24 and abs(value.p) <= 150 for value in values)


def givens(exercises):
    return [problem.givens for problem in exercises.problems]


@pytest.mark.parametrize("topic", ["features", "gram", "prove", "dual", "svm"])
def test_a_seed_fixes_the_problems_and_a_larger_count_only_adds(topic):
    few, more = (givens(ek.exercise(topic, 5, count=count)) for count in (2, 6))
    assert more[:2] == few != givens(ek.exercise(topic, 6, count=2))
    rows = [sorted(zip(g.get("points", []), g.get("labels", "?" * 9), strict=False)) for g in more]
    assert len({(g["kernel"], str(listed)) for g, listed in zip(more, rows, strict=True)}) == 6


@pytest.mark.parametrize(
    ("topic", "lesson", "shows"),
    [
        ("gram", "singular", lambda gram: gram.matrix.det() == 0),
        ("gram", "invertible", lambda gram: gram.matrix.det() != 0),
        ("gram", "not-psd", lambda gram: min(gram.matrix.eigenvals()) < 0),
        ("prove", "valid", bool),
        ("prove", "invalid", lambda verdict: not verdict),
        ("dual", "unique", lambda fit: fit.beta_unique),
        ("dual", "non-unique", lambda fit: not fit.beta_unique),
        ("svm", "non-unique", lambda fit: len(fit.corners) > 1),
        ("svm", "bias-interval", lambda fit: fit.bias_low < fit.bias_high),
        ("svm", "soft-margin", lambda fit: max(fit.slacks) > 0),
        ("svm", "not-linearly-separable", lambda fit: sympy.Poly(fit.decision).total_degree() > 1),
    ],
)
def test_each_lesson_shows_in_the_answer(topic, lesson, shows):
    assert all(map(shows, ek.exercise(topic, 1, count=3, lesson=lesson).results))


@pytest.mark.parametrize("size", [2, 4, 6])
def test_small_integers_go_in_and_tidy_numbers_come_out(size):
    answers = {
        "gram": lambda gram: gram.matrix.eigenvals(),
        "dual": lambda fit: [*fit.beta, fit.value],
        "svm": lambda fit: [*fit.alpha, fit.bias, fit.objective, fit.value],
    }
    for topic, answer in answers.items():
        exercises = ek.exercise(topic, 2, count=2, size=size)
        for given, result in zip(givens(exercises), exercises.results, strict=True):
            assert len(given["points"]) == size
            assert all(abs(int(c)) <= 5 for point in given["points"] for c in point)
            assert tidy(answer(result))


def test_the_kernel_can_be_chosen():
    exercises = ek.exercise("svm", 1, count=3, kernel="min(x,z)", on="(0,oo)")
    assert {given["kernel"] for given in givens(exercises)} == {"min(x,z)"}


@pytest.mark.parametrize(
    ("topic", "options", "complaint"),
    [
        ("tensors", {}, "choose one of features, gram"),
        ("svm", {"lesson": "singular"}, "choose one of non-unique"),
        ("svm", {"size": 99}, "from 2 to 10"),
        ("svm", {"count": 0}, "from 1 to 500"),
        ("svm", {"kernel": "exp(-norm(x-z)^2)"}, "no tidy values"),
        ("svm", {"kernel": "-dot(x,z)"}, "not a valid kernel"),
        ("gram", {"kernel": "(x*z+c)^2"}, "c needs a value"),
        ("prove", {"kernel": "x*z"}, "cannot be chosen"),
        ("gram", {"kernel": "x*z", "lesson": "invertible"}, "no tidy problem"),
    ],
)
def test_an_impossible_request_names_the_repair(topic, options, complaint):
    with pytest.raises(ek.InputError, match=complaint):
        ek.exercise(topic, 1, **options)


def test_the_sheet_gives_no_answer_away_even_in_comments(run, tmp_path):
    done = run("exercise", "svm", "--seed", 3, "--count", 3, "--sheet", "s.md", "--key", "k.tex", "--json")
    sheet, key = (tmp_path / "s.md").read_text(), (tmp_path / "k.tex").read_text()
    assert done.status == 0 and len(done.json()["problems"]) == 3
    assert sheet.count("## Problem") == key.count(r"\section*{Solution") == 3
    assert "alpha" not in sheet and "alpha" in key


def test_the_key_may_not_overwrite_the_sheet(run, tmp_path):
    done = run("exercise", "svm", "--sheet", "a.md", "--key", "a.md")
    assert done.status == 2 and "files of their own" in done.stderr and not (tmp_path / "a.md").exists()
