"""A floating-point guess at which α are 0, free or at C. Nothing rests on it but speed."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Guess:
    """`sizes` are the rough values of the free α. The empty guess is α = 0."""

    free: list[int] = field(default_factory=list)
    sizes: list[float] = field(default_factory=list)
    capped: list[int] = field(default_factory=list)
