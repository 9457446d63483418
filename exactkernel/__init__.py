"""A symbolic, exact-arithmetic verifier for kernel methods."""

import pkgutil
from typing import Any

from exactkernel.certificates.checker import Verdict
from exactkernel.display.verification import verify
from exactkernel.errors import InputError, OutOfTime, Undecided
from exactkernel.kernels.kernel import Kernel
from exactkernel.models.dual import dual
from exactkernel.models.pca import pca
from exactkernel.models.perceptron import perceptron
from exactkernel.models.ridge import ridge
from exactkernel.models.svm import svm
from exactkernel.notation.values import as_stored
from exactkernel.spectra.gram import gram
from exactkernel.validity.features import features
from exactkernel.validity.prove import prove

__all__ = [
    "InputError",
    "Kernel",
    "OutOfTime",
    "Undecided",
    "Verdict",
    "as_stored",
    "dual",
    "features",
    "gram",
    "pca",
    "perceptron",
    "prove",
    "ridge",
    "svm",
    "verify",
]

_ON_FIRST_USE = {
    "check": "exactkernel.derivations.check:check",
    "exercise": "exactkernel.worked.exercises:exercise",
    "example": "exactkernel.worked.export:example",
    "figure": "exactkernel.worked.export:figure",
    "named": "exactkernel.kernels.named",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'exactkernel' has no attribute {name!r}")
    return pkgutil.resolve_name(_ON_FIRST_USE[name])
