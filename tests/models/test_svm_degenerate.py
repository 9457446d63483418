"""On degenerate data, every fact about the optima agrees with trying all 3ⁿ active sets."""

import itertools
import random
from fractions import Fraction

import pytest
import sympy
from flint import fmpq, fmpq_mat

import exactkernel as ek
from exactkernel.certificates.storage import loads
from exactkernel.models.guess import Guess
from exactkernel.models.optima import Optima
from exactkernel.models.optimum import exact_optimum

KERNELS = {
    "dot(x,z)": lambda t: t,
    "dot(x,z)^2": lambda t: t**2,
    "(1+dot(x,z))^2": lambda t: (1 + t) ** 2,
}
PENALTIES = [None, None, "1", "1", "1/2", "1/8", "2", "1/1000000000000", "1000000000000"]


def degenerate_problem(seed, sizes=(2, 6)):
    """Few distinct coordinates give repeats, ties and collinear points."""
    rng = random.Random(seed)
    size, dimension, offset = rng.randint(*sizes), rng.randint(1, 2), rng.choice([0, 0, 0, 10**9])
    points = [[offset + rng.randint(-1, rng.choice([1, 2])) for _ in range(dimension)] for _ in range(size)]
    noise = rng.choice([0, 0.2, 0.5])
    labels = [1 if (p[0] > offset) != (rng.random() < noise) else -1 for p in points]
    if len(set(labels)) == 1:
        labels[0] *= -1
    return rng.choice(list(KERNELS)), points, labels, rng.choice(PENALTIES)


def corners_by_brute_force(kernel, points, y, penalty):
    """Each corner of the set of optima, with the interval of b that it allows."""
    n, cap = len(points), penalty and fmpq(penalty)
    gram = [[KERNELS[kernel](sum(a * b for a, b in zip(p, q, strict=True))) for q in points] for p in points]
    found = {}
    for roles in itertools.product("0f" + "C" * bool(cap), repeat=n):
        alpha = [cap if role == "C" else fmpq(0) for role in roles]
        if free := [i for i in range(n) if roles[i] == "f"]:
            system = fmpq_mat(
                [[y[j] * gram[i][j] for j in free] + [1] for i in free] + [[y[j] for j in free] + [0]]
            )
            if system.det() == 0:
                continue
            right = [[y[i] - sum(alpha[j] * y[j] * gram[i][j] for j in range(n))] for i in free]
            right.append([-sum(alpha[j] * y[j] for j in range(n))])
            for i, value in zip(free, system.solve(fmpq_mat(right)).entries(), strict=False):
                alpha[i] = value
        if sum(alpha[j] * y[j] for j in range(n)) or min(alpha) < 0 or (cap and max(alpha) > cap):
            continue
        offsets = [y[i] - sum(alpha[j] * y[j] * gram[i][j] for j in range(n)) for i in range(n)]
        low = max(offsets[i] for i in range(n) if (alpha[i] != cap if y[i] > 0 else alpha[i] > 0))
        high = min(offsets[i] for i in range(n) if (alpha[i] > 0 if y[i] > 0 else alpha[i] != cap))
        if low <= high:
            tight = {i for i in range(n) if 2 * offsets[i] == low + high}
            found[sympy.ImmutableMatrix([Fraction(str(a)) for a in alpha])] = (str(low), str(high), tight)
    return found


def check_against_brute_force(seed):
    problem = degenerate_problem(seed)
    fit, corners, rows = ek.svm(*problem), corners_by_brute_force(*problem), range(len(problem[1]))
    if not corners:
        assert fit.separable is False
        return
    first = next(iter(corners))
    low, high, tight = corners[first]
    assert (str(fit.bias_low), str(fit.bias_high)) == (low, high)
    assert set(fit.corners) == set(corners)
    assert fit.alpha_unique == (len(corners) == 1)
    assert fit.dimension == sympy.Matrix.hstack(*(corner - first for corner in corners)).rank()
    assert all(fit.alpha.dot(corner - fit.alpha) >= 0 for corner in corners)  # the nearest point to 0
    assert fit.primal == fit.objective
    always = [i for i in rows if all(corner[i] for corner in corners)]
    ever = [i for i in rows if any(corner[i] for corner in corners)]
    assert fit.support_always == always
    assert fit.support_sometimes == [i for i in ever if i not in always]
    assert fit.touching == sorted(tight - set(ever))
    assert all(fit.judge(alpha=corner, bias=fit.bias_low) for corner in corners)
    for i in rows:
        least, most = min(c[i] for c in corners), max(c[i] for c in corners)
        assert fit.extremes([int(i == j) for j in rows]) == (least, most)
        assert fit.judge(alpha={i: (least + 2 * most) / 3})
        assert fit.judge(alpha={i: most + sympy.Rational(1, 10**40)}).refuted
        assert fit.judge(alpha={i: least - sympy.Rational(1, 10**40)}).refuted
    assert fit.judge(alpha=dict(enumerate(first[:-1])))
    for stored in loads(fit.certificate_json()):
        assert ek.Verdict(stored.claim, stored.evidence).proved


@pytest.mark.parametrize("seed", range(60))
def test_the_optima_are_those_that_brute_force_finds(seed):
    check_against_brute_force(seed)


@pytest.mark.parametrize("seed", range(25))
def test_the_answer_does_not_depend_on_the_order_of_the_rows(seed):
    kernel, points, labels, penalty = degenerate_problem(seed, sizes=(9, 30))
    order = random.Random(seed).sample(range(len(points)), len(points))
    fit = ek.svm(kernel, points, labels, penalty)
    other = ek.svm(kernel, [points[i] for i in order], [labels[i] for i in order], penalty)
    assert fit.separable == other.separable
    if fit.verdict.proved:
        assert [fit.alpha[i] for i in order] == list(other.alpha)
        assert sorted(order[i] for i in other.support_always) == fit.support_always
        for name in ("objective", "bias_low", "bias_high", "decision", "dimension"):
            assert getattr(fit, name) == getattr(other, name)


@pytest.mark.parametrize("seed", range(25))
def test_a_ruined_guess_changes_nothing(seed):
    fit, rng = ek.svm(*degenerate_problem(100 + seed, sizes=(9, 30))), random.Random(seed)
    roles = [rng.choice("0f" if fit.problem.C is None else "0fC") for _ in range(fit.problem.size)]
    free, capped = ([i for i, role in enumerate(roles) if role == wanted] for wanted in "fC")
    sizes = [10 ** rng.uniform(-20, 20) for _ in free]
    verdict = exact_optimum(fit.problem, fit.psd.evidence, Guess(free, sizes, capped))
    assert verdict.holds == fit.verdict.holds
    if verdict.proved:
        assert list(Optima(verdict.claim, verdict.evidence).least.alpha) == list(fit.optimum.alpha)
