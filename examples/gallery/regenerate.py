"""Writes this gallery: `python examples/gallery/regenerate.py [FOLDER]`."""

import sys
from pathlib import Path

import exactkernel as ek

CORNERS, XOR = [(1, 1), (1, -1), (-1, 1), (-1, -1)], [-1, 1, 1, -1]


def write_gallery(folder: Path) -> None:
    results = {
        "xor-dual": ek.dual("dot(x,z)^2", CORNERS, XOR, at=(1, "1/2")),
        "xor-svm": ek.svm("(1 + dot(x,z))^2", CORNERS, XOR),
        "soft-margin": ek.svm(
            "dot(x,z)", [(0, 0), (0, 2), (2, 2), (2, 0), (3, 1), (1, 1)], "-1,-1,1,1,1,1", C=1
        ),
        "counterexample": ek.prove("(x*z - 1)^2"),
    }
    for name, result in results.items():
        ek.example(result).save(folder / f"{name}.md", figure=f"{name}.png")
    ek.example(results["xor-dual"]).save(folder / "xor-dual.tex")
    ek.example(results["xor-svm"]).save(folder / "xor-svm.html")

    exercises = ek.exercise("svm", seed=1, count=2, lesson="bias-interval")
    exercises.sheet.save(folder / "sheet.md")
    exercises.key.save(folder / "key.md")


if __name__ == "__main__":
    write_gallery(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
