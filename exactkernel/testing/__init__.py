"""Test kernel code and SVM solvers against exact truth. See docs/testing.md."""

import importlib
from typing import Any

from exactkernel.testing.assertion import KernelFailure, assert_kernel
from exactkernel.testing.audit import Audit, audit_svc
from exactkernel.testing.diagnosis import Diagnosis, diagnose

__all__ = ["Audit", "Diagnosis", "KernelFailure", "assert_kernel", "audit_svc", "diagnose"]


def __getattr__(name: str) -> Any:
    if name != "strategies":  # loaded on first use, because it alone needs Hypothesis
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.strategies")
