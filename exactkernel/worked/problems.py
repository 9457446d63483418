"""One random draw of each kind of problem. The solver finds the answer, and an untidy draw is thrown away."""

import itertools
import random
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from exactkernel.certificates.svm import CommonPoint, SVMProblem
from exactkernel.certificates.validity import Witness
from exactkernel.display.blocks import Block, Heading, Row
from exactkernel.display.result import Result
from exactkernel.display.templates import say, show
from exactkernel.errors import InputError
from exactkernel.exact.arrays import Array
from exactkernel.exact.printing import sympy_text
from exactkernel.kernels.kernel import Kernel, as_kernel
from exactkernel.kernels.subjects import KernelMatrix
from exactkernel.models.dual import dual
from exactkernel.models.svm import SVM, svm
from exactkernel.spectra.gram import gram
from exactkernel.validity.features import FeatureMap
from exactkernel.validity.prove import prove
from exactkernel.worked.givens import define, point, point_directive, the_data, the_kernel, the_points
from exactkernel.worked.pools import LARGEST_NUMERATOR, Pool, is_tidy, looks_tidy, pool_of
from exactkernel.worked.svm import overlap_steps

_LINEAR = [("dot(x,z)", "R^2")]
_QUADRATIC = [("dot(x,z)^2", "R^2"), ("(1+dot(x,z))^2", "R^2"), ("(1+x*z)^2", "R")]
_INDEFINITE = [("dot(x,z)-1", "R^2"), ("norm(x-z)^2", "R^2"), ("x1*z2+x2*z1", "R^2"), ("abs(x-z)", "R")]
# The letters A, B and C stand for small whole numbers; which choices give a kernel is the prover's to find.
_POLYNOMIALS = ["(A+B*dot(x,z))^2", "A*dot(x,z)+B*dot(x,z)^2", "A+B*dot(x,z)^2", "(A+dot(x,z))*(B+dot(x,z))"]
_CANDIDATES = {
    1: ["(x*z+A)^2", "A*x*z+B*(x+z)+C", "(x*z+A)*(x*z+B)", "A*x^2*z^2+B*x*z+C", "A*(x+z)^2+B", "A*(x-z)^2+B"],
    2: [*_POLYNOMIALS, "A*x1*z1+B*(x1*z2+x2*z1)+C*x2*z2", "A*norm(x+z)^2+B*norm(x-z)^2"],
    3: [*_POLYNOMIALS, "A*dot(x,z)+B*(x1*z3+x3*z1)"],
}
_CORE = 4  # an SVM's points beyond these are placed where they leave its optimum alone


@dataclass(frozen=True)
class Request:
    size: int
    kernel: Kernel | None
    lesson: str | None

    def pool(self, generator: random.Random, defaults: Sequence[tuple[str, str]]) -> Pool:
        return pool_of(self.kernel or as_kernel(*generator.choice(defaults)))


@dataclass(frozen=True, eq=False)
class Problem:
    """`givens` holds the inputs as `--json` lists them, and `closing` ends the solution."""

    givens: dict[str, Any]
    question: list[Block]
    result: Result
    closing: Sequence[Block] = ()
    by_kernel: bool = False  # whether it takes another kernel to make another problem

    @property
    def key(self) -> Hashable:
        """Neither the order of the points nor another new input makes a problem distinct."""
        if self.by_kernel:
            return str(sympy.expand(as_kernel(self.givens["kernel"], self.givens["on"]).expr))
        rows = itertools.zip_longest(*(map(str, self.givens.get(name, ())) for name in ("points", "labels")))
        return self.givens["kernel"], frozenset(rows), self.givens.get("C")


def _givens(kernel: Kernel, **values: Any) -> dict[str, Any]:
    listed = {name: sympy_text(value) for name, value in values.items() if value is not None}
    return {"kernel": kernel.text, "on": str(kernel.domain)} | listed


def _filled(generator: random.Random, template: str, values: Sequence[int], dimension: int) -> Kernel:
    for letter in "ABC":
        template = template.replace(letter, str(generator.choice(values)))
    for clumsy, plain in (("+-", "-"), ("+1*", "+"), ("-1*", "-")):
        template = ("+" + template).replace(clumsy, plain).removeprefix("+")
    return as_kernel(template, f"R^{dimension}")


def features_problem(generator: random.Random, request: Request) -> Problem | None:
    templates = _POLYNOMIALS if request.size > 1 else ["(A+B*x*z)^2", "(A+x*z)^3", "(A+x*z)*(B+C*x*z)"]
    kernel = request.kernel or _filled(generator, generator.choice(templates), (1, 2, 3, 4), request.size)
    pool, result = pool_of(kernel), FeatureMap(kernel)
    if not result.validity.proved:
        raise InputError(f"{kernel.text} is not a valid kernel, so it has no feature map")
    matrix = KernelMatrix(kernel, pool.points[pool.sample(generator, 2)])
    if not is_tidy([matrix.entries[0, 1]]) or not all(map(any, matrix.points)):
        return None
    images = result.values(matrix.points)
    task = say(
        r"Find a feature map $\phi$ for it. Then confirm the kernel's value at these two points from it."
    )
    closing: list[Block] = [
        Heading("At the two points"),
        point_directive(matrix.points),
        show(r"\phi(p_1) = @,\quad \phi(p_2) = @", Row(images[0]), Row(images[1])),
        show(r"\phi(p_1)^\top\phi(p_2) = k(p_1,p_2) = @", matrix.entries[0, 1]),
    ]
    givens = _givens(kernel, points=matrix.points)
    return Problem(
        givens, [*the_kernel(kernel), *the_points(matrix.points), task], result, closing, not request.kernel
    )


def validity_problem(generator: random.Random, request: Request) -> Problem | None:
    if request.kernel:
        raise InputError(
            "here the kernel is the question, so it cannot be chosen; use prove for one of yours"
        )
    wanted = request.lesson or generator.choice(("valid", "invalid"))
    values = (-3, -2, -1, 1, 2, 3, 4, 5) if wanted == "invalid" else (-2, -1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5)
    kernel = _filled(generator, generator.choice(_CANDIDATES[request.size]), values, request.size)
    if kernel.expr.is_number:
        return None
    result = prove(kernel, timeout=None)
    if result.verdict != wanted:
        return None
    if isinstance(witness := result.evidence, Witness):
        whole = is_tidy([*witness.a, *witness.points.flat]) and len(witness.a) <= 3
        if not whole or not is_tidy(KernelMatrix(kernel, witness.points).entries.flat):
            return None
    task = say(
        "Is it a valid kernel? Prove that it is, or give points whose Gram matrix shows that it is not."
    )
    return Problem(_givens(kernel), [*the_kernel(kernel, "The candidate"), task], result, by_kernel=True)


def gram_problem(generator: random.Random, request: Request) -> Problem | None:
    pool = request.pool(generator, _INDEFINITE if request.lesson == "not-psd" else _LINEAR + _QUADRATIC)
    rows = pool.sample(generator, request.size)
    block = pool.block(rows)
    guess = np.linalg.eigvalsh(block)
    singular, negative = np.abs(guess).min() < 1e-7, guess[0] < -1e-7
    fits = {"singular": singular, "invertible": not singular, "not-psd": negative}.get(
        request.lesson or "", True
    )
    is_trivial = (
        not np.triu(block, 1).any()
        or not block.any(axis=0).all()
        or np.count_nonzero(np.abs(guess) > 1e-7) < min(2, request.size - 1)
    )
    if not fits or is_trivial or np.abs(guess).max() > LARGEST_NUMERATOR or not looks_tidy(guess, 4):
        return None
    result = gram(pool.kernel, pool.points[rows])
    assert isinstance(result.subject, KernelMatrix)
    if not result.symmetric or not all(value.is_Rational for value in result.eigenvalues):
        return None
    task = say("Write down the Gram matrix, and find its rank and eigenvalues. Is it positive semidefinite?")
    return Problem(_givens(pool.kernel, points=pool.points[rows]), [*the_data(result.subject), task], result)


def dual_problem(generator: random.Random, request: Request) -> Problem | None:
    pool = request.pool(generator, _QUADRATIC)
    rows = pool.sample(generator, request.size)
    block = pool.block(rows)
    targets = np.array(generator.choices((1, -1), k=request.size))
    if request.size > _CORE or generator.random() < 0.02:  # targets that are made from their coefficients
        targets = np.rint(block @ generator.choices((1, 0, -1), k=request.size)).astype(int)
        targets //= np.gcd.reduce(targets) or 1
    guess, _, rank, _ = np.linalg.lstsq(block, targets, 1e-10)
    unique = {"unique": True, "non-unique": False}.get(request.lesson or "", rank == request.size)
    small = (
        np.abs(block).max() <= 100
        and np.abs(targets).max() <= 20
        and len(set(targets)) > 1
        and block.any(axis=0).all()
    )
    if not small or unique != (rank == request.size) or not looks_tidy(guess):
        return None
    new = pool.other(generator, rows)
    result = dual(pool.kernel, pool.points[rows], targets.tolist(), at=new)
    if result.outcome != "proved" or not result.prediction.exact:
        return None
    answers: Any = result.predictor.coefficients, result.prediction.column, [result.prediction.exact]
    if not all(is_tidy(group) for group in answers):
        return None
    task = say(
        r"Find the coefficients $\beta$ of least norm for which $\sum_i \beta_i k(p_i,z)$ meets every target."
        " Are they the only ones? Give the predictor in closed form, and its value at the new input $@$.",
        point(new),
    )
    question = [*the_data(result.subject, result.given, "targets"), task]
    return Problem(
        _givens(pool.kernel, points=pool.points[rows], labels=result.given, at=new), question, result
    )


def _linear(fit: SVM) -> SVM:
    return svm("dot(x,z)", fit.subject.points, fit.problem.labels)


_SVM_LESSONS: dict[str | None, Callable[[SVM], bool]] = {
    None: lambda fit: fit.alpha_unique,
    "non-unique": lambda fit: not fit.alpha_unique,
    "bias-interval": lambda fit: bool(fit.optimum.bias_low != fit.optimum.bias_high),
    "not-linearly-separable": lambda fit: _linear(fit).verdict.refuted,
    "soft-margin": lambda fit: any(fit.exact_slacks) and fit.optimum.bias_low == fit.optimum.bias_high,
}


def _is_tidy_fit(fit: SVM) -> bool:
    if not fit.verdict.proved or fit.exact_margin is None:
        return False
    optimum = fit.optimum
    groups: Any = (
        [*optimum.alpha, optimum.bias_low, optimum.bias_high],
        [optimum.objective],
        fit.functional_margins,
    )
    return all(map(is_tidy, groups))


def _padded(
    generator: random.Random, pool: Pool, rows: list[int], fit: SVM, size: int
) -> list[tuple[int, int]]:
    """Each row with its label, and further points from outside the margin, up to this size."""
    labelled = list(zip(rows, map(int, fit.problem.labels), strict=True))
    scores = pool.gram[:, rows] @ fit.predictor.coefficients.astype(float) + float(fit.predictor.bias)
    spare = [i for i, score in enumerate(scores) if i not in rows and 1 - 1e-9 < abs(score) < 8]
    added = generator.sample(spare, min(len(spare), size - len(rows)))
    return sorted(labelled + [(i, 1 if scores[i] > 0 else -1) for i in added])


def svm_problem(generator: random.Random, request: Request) -> Problem | None:
    lesson = request.lesson
    pool = request.pool(
        generator, _QUADRATIC if lesson == "not-linearly-separable" else _LINEAR * 4 + _QUADRATIC
    )
    rows = pool.sample(generator, min(request.size, generator.randint(_CORE - 1, _CORE)))
    labels = [1, -1, *generator.choices((1, -1), k=len(rows) - 2)]
    generator.shuffle(labels)
    cost = fmpq(1, generator.choice((1, 2, 4))) if lesson in ("bias-interval", "soft-margin") else None
    if np.abs(pool.block(rows)).max() > 100:
        return None
    core = svm(pool.kernel, pool.points[rows], labels, cost)
    if core.psd.refuted:
        raise InputError(f"{pool.kernel.text} is not a valid kernel, so its SVM is not convex")
    if not _is_tidy_fit(core):
        return None
    rows, labels = map(list, zip(*_padded(generator, pool, rows, core, request.size), strict=True))
    if len(rows) < request.size or np.abs(pool.block(rows)).max() > LARGEST_NUMERATOR:
        return None
    fit = svm(pool.kernel, pool.points[rows], labels, cost, at=(new := pool.other(generator, rows)))
    if not _is_tidy_fit(fit) or not _SVM_LESSONS[lesson](fit):
        return None
    if not fit.prediction.exact or not is_tidy(fit.prediction.column):
        return None
    question = [*the_data(fit.subject, fit.problem.labels), *_svm_task(fit.problem, new, lesson)]
    closing = _no_line(_linear(fit)) if lesson == "not-linearly-separable" else ()
    return Problem(
        _givens(pool.kernel, points=pool.points[rows], labels=labels, C=cost, at=new), question, fit, closing
    )


def _svm_task(problem: SVMProblem, new: Array, lesson: str | None) -> list[Block]:
    margin = "hard margin" if problem.C is None else "soft margin and $C = @$"
    further = {
        "non-unique": " Are the multipliers unique?",
        "bias-interval": " Which values of the bias are optimal?",
        "not-linearly-separable": " Show also that no hyperplane of the input space separates the classes.",
        "soft-margin": " Which points have slack?",
    }.get(lesson or "", "")
    task = (
        f"Solve the support vector machine with a {margin}: find the multipliers, the bias, the predictor and"
        f" the margin, and classify the new input $@$.{further}"
    )
    if problem.C is None:
        return [say(task, point(new))]
    return [define(C=problem.C), say(task, problem.C, point(new))]


def _no_line(linear: SVM) -> list[Block]:
    assert isinstance(linear.verdict.evidence, CommonPoint)
    steps = overlap_steps(linear.problem, linear.verdict.evidence, r"\langle p_i, p_j\rangle")
    return [Heading("No hyperplane of the input space"), *steps]


@dataclass(frozen=True)
class Topic:
    title: str
    draw: Callable[[random.Random, Request], Problem | None]
    sizes: range
    usual_size: int
    lessons: tuple[str, ...] = ()


TOPICS = {
    "features": Topic("Feature maps", features_problem, range(1, 4), 2),
    "gram": Topic("Gram matrices", gram_problem, range(2, 9), 3, ("singular", "invertible", "not-psd")),
    "prove": Topic("Valid or not?", validity_problem, range(1, 4), 1, ("valid", "invalid")),
    "dual": Topic("Dual predictors", dual_problem, range(2, 9), 3, ("unique", "non-unique")),
    "svm": Topic("Support vector machines", svm_problem, range(2, 11), 4, tuple(filter(None, _SVM_LESSONS))),
}
