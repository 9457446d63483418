"""A symbolic, exact-arithmetic verifier for kernel methods."""

import pkgutil
from typing import TYPE_CHECKING, Any

from exactkernel.certificates.checker import Verdict
from exactkernel.display.verification import verify
from exactkernel.errors import InputError, OutOfTime, Undecided
from exactkernel.kernels.kernel import Kernel
from exactkernel.notation.values import as_stored
from exactkernel.spectra.gram import gram
from exactkernel.validity.features import features
from exactkernel.validity.prove import prove

if TYPE_CHECKING:
    from exactkernel.coq.export import to_coq
    from exactkernel.derivations.check import check
    from exactkernel.kernels import named
    from exactkernel.models.dual import dual
    from exactkernel.models.pca import pca
    from exactkernel.models.perceptron import perceptron
    from exactkernel.models.ridge import ridge
    from exactkernel.models.svm import svm
    from exactkernel.worked.exercises import exercise
    from exactkernel.worked.export import example, figure

__all__ = [
    "InputError",
    "Kernel",
    "OutOfTime",
    "Undecided",
    "Verdict",
    "as_stored",
    "check",
    "dual",
    "example",
    "exercise",
    "features",
    "figure",
    "gram",
    "named",
    "pca",
    "perceptron",
    "prove",
    "ridge",
    "svm",
    "to_coq",
    "verify",
]

_ON_FIRST_USE = {
    "dual": "exactkernel.models.dual:dual",
    "svm": "exactkernel.models.svm:svm",
    "ridge": "exactkernel.models.ridge:ridge",
    "perceptron": "exactkernel.models.perceptron:perceptron",
    "pca": "exactkernel.models.pca:pca",
    "check": "exactkernel.derivations.check:check",
    "exercise": "exactkernel.worked.exercises:exercise",
    "example": "exactkernel.worked.export:example",
    "figure": "exactkernel.worked.export:figure",
    "to_coq": "exactkernel.coq.export:to_coq",
    "named": "exactkernel.kernels.named",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *_ON_FIRST_USE})


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'exactkernel' has no attribute {name!r}")
    return pkgutil.resolve_name(_ON_FIRST_USE[name])
