"""Certificates as versioned JSON. A dataclass is an object of its fields, named by `kind`.

Class names and field names are the stored format: see docs/certificates.md before changing one.
"""

import dataclasses
import importlib
import json
import pkgutil
import types
import typing
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpz_mat

from exactkernel import certificates, limits
from exactkernel.certificates.checker import Certificate
from exactkernel.errors import InputError
from exactkernel.exact import arrays
from exactkernel.exact.printing import formula_text
from exactkernel.exact.real import Real
from exactkernel.exact.roots import Polynomial
from exactkernel.kernels.formula import read_expression
from exactkernel.kernels.kernel import Kernel
from exactkernel.kernels.subjects import Subject
from exactkernel.notation.values import read_number

FORMAT, VERSION = "exactkernel certificate", 1
_SHARED = (Subject, Polynomial)  # large, so written once and then named by their place


def dumps(items: Iterable[Certificate]) -> str:
    stored = {
        "format": FORMAT,
        "version": VERSION,
        "certificates": _encoded(tuple(items), "certificates", {}),
    }
    return json.dumps(stored, ensure_ascii=False) + "\n"


def loads(text: str | bytes) -> list[Certificate]:
    """Nothing is checked yet but the form."""
    limits.require_within(len(text), limits.CERTIFICATE_BYTES, "bytes in a certificate")
    try:
        stored = json.loads(text)
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError("this is not a certificate; write one with -o FILE.json")
        if stored.get("version") != VERSION:
            raise InputError(
                f"the certificate has version {stored.get('version')}; this release reads {VERSION}"
            )
        items = list(_decoded(stored.get("certificates"), tuple[Certificate, ...], "certificates", {}))
    except RecursionError:
        raise InputError("the certificate is nested too deeply") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"the certificate is not JSON: {error}") from None
    if not items:
        raise InputError("the file holds no certificate")
    return items


def _encoded(value: Any, where: str, seen: dict[int, str]) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case Kernel():
            return {"formula": value.text, "on": str(value.domain), "assume": list(value.assumptions.texts)}
        case fmpz_mat():
            return formula_text(value.tolist())
        case fmpq() | Real() | np.ndarray() | sympy.Expr():
            return formula_text(value)
        case tuple():
            return [_encoded(item, f"{where}[{i}]", seen) for i, item in enumerate(value)]
        case Mapping():
            return {key: _encoded(item, f"{where}.{key}", seen) for key, item in value.items()}
    if isinstance(value, _SHARED) and seen.setdefault(id(value), where) != where:
        return {"same_as": seen[id(value)]}
    names = [field.name for field in dataclasses.fields(value)]
    return {"kind": type(value).__name__} | {
        n: _encoded(getattr(value, n), f"{where}.{n}", seen) for n in names
    }


@cache
def _kinds(base: Any) -> dict[str, type]:
    """The dataclasses at or below `base`, among the trusted layers only."""
    for module in pkgutil.walk_packages(certificates.__path__, certificates.__name__ + "."):
        importlib.import_module(module.name)
    trusted = base.__module__.startswith(
        ("exactkernel.certificates.", "exactkernel.kernels.", "exactkernel.exact.")
    )
    found = {base.__name__: base} if trusted and hasattr(base, "__dataclass_fields__") else {}
    return found | {name: kind for below in base.__subclasses__() for name, kind in _kinds(below).items()}


def _expect(data: Any, kind: type, where: str) -> Any:
    if type(data) is not kind:
        names = {dict: "an object", list: "a list", str: "a string", int: "an integer", bool: "true or false"}
        raise InputError(f"{where} should be {names[kind]}")
    return data


def _decoded(data: Any, hint: Any, where: str, seen: dict[str, Any]) -> Any:
    origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        if data is None and types.NoneType in arguments:
            return None
        return _decoded(data, Real if Real in arguments else arguments[0], where, seen)
    if origin in (bool, int, str):
        return _expect(data, origin, where)
    if origin is tuple:
        items = _expect(data, list, where)
        hints = arguments[:1] * len(items) if arguments[-1] is ... else arguments
        if len(hints) != len(items):
            raise InputError(f"{where} should have {len(hints)} entries")
        return tuple(_decoded(item, hints[i], f"{where}[{i}]", seen) for i, item in enumerate(items))
    if origin is Mapping:
        return {
            key: _decoded(item, arguments[1], f"{where}.{key}", seen)
            for key, item in _expect(data, dict, where).items()
        }
    if origin in (fmpq, Real):
        value = read_number(_expect(data, str, where), where)
        if origin is fmpq and not isinstance(value, fmpq):
            raise InputError(f"{where} should be rational")
        return value
    if origin is sympy.Expr:
        return read_expression(_expect(data, str, where))
    if origin is Kernel:
        formula, on, assume = (_expect(data, dict, where).get(key) for key in ("formula", "on", "assume"))
        assume = _decoded(assume, tuple[str, ...], where + ".assume", seen)
        return Kernel(_expect(formula, str, where + ".formula"), _expect(on, str, where + ".on"), assume)
    if origin is fmpz_mat:
        return _integer_matrix(_array(data, where), where)
    if hint == arrays.Array:
        return _array(data, where)
    return _instance(_expect(data, dict, where), origin, where, seen)


def _array(data: Any, where: str) -> arrays.Array:
    if not _expect(data, list, where) or isinstance(data[0], str):
        return arrays.vector(read_number(_expect(item, str, where), where) for item in data)
    if any(len(_expect(row, list, where)) != len(data[0]) for row in data):
        raise InputError(f"{where} should be a vector or a matrix")
    entries = (read_number(_expect(item, str, where), where) for row in data for item in row)
    return arrays.vector(entries).reshape(len(data), len(data[0]))


def _integer_matrix(array: arrays.Array, where: str) -> fmpz_mat:
    if array.ndim != 2 or not arrays.is_rational(array) or any(entry.q != 1 for entry in array.flat):
        raise InputError(f"{where} should be a matrix of integers")
    return arrays.to_flint(array).numer_denom()[0]


def _instance(data: dict[str, Any], base: Any, where: str, seen: dict[str, Any]) -> Any:
    if set(data) == {"same_as"}:
        earlier = seen.get(_expect(data["same_as"], str, where + ".same_as"))
        if not (isinstance(earlier, _SHARED) and isinstance(earlier, base)):
            raise InputError(f"{where} names no earlier {base.__name__}")
        return earlier
    kind = _kinds(base).get(_expect(data.get("kind"), str, where + ".kind"))
    names = [field.name for field in dataclasses.fields(kind)] if kind else []
    if kind is None or (kind is base and not names):
        raise InputError(f"{where} has the unknown kind {data['kind']!r}")
    if set(data) != {"kind", *names}:
        raise InputError(f"{where} should have the fields {', '.join(['kind', *names])}")
    hints = typing.get_type_hints(kind)
    seen[where] = kind(**{name: _decoded(data[name], hints[name], f"{where}.{name}", seen) for name in names})
    return seen[where]
