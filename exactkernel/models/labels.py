"""Labels and targets as users give them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from exactkernel.errors import InputError
from exactkernel.exact import arrays
from exactkernel.exact.arrays import Array
from exactkernel.exact.rationals import ONE, read_decimal
from exactkernel.notation.values import Stored, read_vector


@dataclass(frozen=True, eq=False)
class Classes:
    signs: Array  # ±1
    negative: str
    positive: str

    @property
    def recoded(self) -> bool:
        return (self.negative, self.positive) != ("-1", "1")

    def __str__(self) -> str:
        return f"{self.positive} is the class +1 and {self.negative} the class −1"


def _listed(labels: Any) -> list[Any]:
    if isinstance(labels, Stored):
        return _listed(labels.data)
    if isinstance(labels, str):
        return [label.strip() for label in labels.strip().strip("()[]").split(",")]
    if not hasattr(labels, "__iter__") and not hasattr(labels, "shape"):
        raise InputError(f"the labels must be a list, and not {labels!r:.40}")
    return np.asarray(labels).ravel().tolist() if hasattr(labels, "__array__") else list(labels)


def require_one_each(values: Any, count: int, what: str) -> None:
    if len(values) != count:
        raise InputError(f"there are {count} points but {len(values)} {what}; give one for each point")


def read_classes(labels: Any, count: int) -> Classes:
    """Of two labels, the one that sorts last (as numbers, if both are) is +1."""
    given = _listed(labels)
    require_one_each(given, count, "labels")
    texts = ["" if label is None else str(label).strip() for label in given]
    for text in ("", "nan", "<NA>"):
        if text in texts:
            raise InputError(f"the label of point {texts.index(text) + 1} is missing")
    numbers: dict[str, fmpq | None] = {text: read_decimal(text.replace("−", "-")) for text in set(texts)}
    keys: dict[str, Any] = numbers if None not in list(numbers.values()) else {text: text for text in numbers}
    classes = sorted(set(keys.values()))
    if len(classes) != 2:
        names = ", ".join(map(str, classes[:5])) + ", …" * (len(classes) > 5)
        raise InputError(f"two classes are needed, but the labels have {len(classes)}: {names}")
    signs = {text: ONE if key == classes[1] else -ONE for text, key in keys.items()}
    return Classes(arrays.vector(map(signs.get, texts)), *map(str, classes))


def read_targets(targets: Any, count: int) -> tuple[Array, Classes | None]:
    """Numbers stay as they are. Two words are classes, and become ±1."""
    given = _listed(targets)
    if all(isinstance(target, str) for target in given) and not any(_is_constant(t) for t in set(given)):
        classes = read_classes(given, count)
        return classes.signs, classes
    values = read_vector(targets, "targets")
    require_one_each(values, count, "targets")
    if arrays.has_symbols(values) and any(
        isinstance(target, str) and not _is_constant(target) for target in given
    ):
        word = next(target for target in given if isinstance(target, str) and not _is_constant(target))
        raise InputError(f"the target {word!r} is not a number")
    return values, None


def _is_constant(text: str) -> bool:
    try:
        return not arrays.has_symbols(read_vector([text], "targets"))
    except InputError:
        return False
