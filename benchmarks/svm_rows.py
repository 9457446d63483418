"""The SVM rows of the benchmark: `ek.svm` beside CGAL's exact quadratic programming solver.

The peer needs g++, CGAL's headers and the source of a driver, named by EXACTKERNEL_CGAL_DRIVER. The driver
takes a pricing strategy as its argument, reads "n d degree coef0 C_num C_den" and then "y x1 … xd" for each
point, all integers, and prints its CPU seconds first and the exact dual value last.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from pathlib import Path

import numpy as np
import sympy
from flint import fmpq
from sklearn.datasets import load_breast_cancer

import exactkernel as ek

Row = tuple[str, str, float, Callable[[], sympy.Rational], Callable[[], tuple[float, sympy.Rational]]]

_KERNELS = {1: "dot(x,z)", 2: "(1+dot(x,z))^2"}
_PRICING = ("pf", "ff")  # the faster of the two counts


@cache
def _built(source: str | None) -> tuple[Path, object]:
    """The program, and the folder that lasts as long as it is needed."""
    if source is None or not Path(source).is_file():
        raise FileNotFoundError("no CGAL driver; name its source in EXACTKERNEL_CGAL_DRIVER")
    folder = tempfile.TemporaryDirectory()
    program = Path(folder.name, "cgal_svm")
    flags = ["-O3", "-DNDEBUG", "-march=native", "-std=c++17"]
    done = subprocess.run(
        ["g++", *flags, source, "-o", program, "-lgmp", "-lmpfr"], capture_output=True, text=True
    )
    if done.returncode:
        raise FileNotFoundError(f"the CGAL driver did not compile: {done.stderr[:200]}")
    return program, folder


def _ours(points: np.ndarray, labels: np.ndarray, degree: int) -> sympy.Rational:
    return ek.svm(_KERNELS[degree], points, labels, C=1).objective


def _cgal(
    points: np.ndarray, labels: np.ndarray, degree: int, source: str | None
) -> tuple[float, sympy.Rational]:
    """Scaling the points by s scales K by s^(2·degree), and α, C and the objective by its inverse."""
    program = _built(source)[0]
    exact = [[Fraction(str(value)) for value in row] for row in points.tolist()]
    scale = int(np.lcm.reduce([value.denominator for row in exact for value in row]))
    growth = scale ** (2 * degree)
    lines = [[*points.shape, degree, scale**2 * (degree > 1), 1, growth]]
    lines += [[y, *(int(value * scale) for value in row)] for y, row in zip(labels, exact, strict=True)]
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    answers = [
        subprocess.run(
            [program, pricing], input=text, capture_output=True, text=True, check=True
        ).stdout.split()
        for pricing in _PRICING
    ]
    objective = fmpq(answers[0][-1]) * growth
    return min(float(answer[0]) for answer in answers), sympy.Rational(int(objective.p), int(objective.q))


def _overlapping(size: int, dimension: int = 5) -> tuple[np.ndarray, np.ndarray]:
    """Two Gaussian clouds whose centres are about two deviations apart, on an integer grid."""
    random = np.random.default_rng(0)
    labels = random.choice([-1, 1], size)
    return np.rint(100 * random.normal(labels[:, None] / 2, 1, (size, dimension))).astype(int), labels


def rows(driver: str | None = None) -> Iterator[Row]:
    """The name, the peer, the target ratio, our call and the peer's call. C is 1."""
    source = driver or os.environ.get("EXACTKERNEL_CGAL_DRIVER")
    points, classes = load_breast_cancer(return_X_y=True)
    problems = {
        "breast cancer": ((points, 2 * classes - 1), {1: 2, 2: 4}),
        "n=2000, overlapping classes": (_overlapping(2000), {1: 20, 2: 20}),
    }
    for name, (data, targets) in problems.items():
        for degree, target in targets.items():
            title = f"SVM, {name}, {'linear' if degree == 1 else f'degree {degree}'}"
            yield title, "CGAL", target, partial(_ours, *data, degree), partial(_cgal, *data, degree, source)
