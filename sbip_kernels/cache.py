"""What a kernel's machine code depends on. Its digest goes into the name under which it is cached.

Numba watches only a kernel's own file and its arguments' types, so it would keep stale copies of
what a kernel imports.
"""

import hashlib
import inspect
from enum import Enum, EnumType
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

_CONSTANTS = (int, float, complex, str, bytes, tuple, np.ndarray, np.generic, Enum, EnumType)
_COMPILER = ("compiled.py", "dispatch.py", "pipeline.py", "struct_types.py")
_LIBRARIES = ("math", "cmath", "numpy")


def digest_of(function: Any) -> str:
    toolkit = {_digest(str(Path(__file__).with_name(name))) for name in _COMPILER}
    inputs = sorted(_inputs(function, set()) | toolkit)
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]


def _inputs(function: Any, seen: set[Any]) -> set[str]:
    """The source files and the constants that go into a kernel."""
    seen.add(function)
    names, where = function.__code__.co_names, function.__qualname__
    used = [(name, function.__globals__.get(name)) for name in names]
    used += [("defaults", function.__defaults__)]
    used += [("closure", cell.cell_contents) for cell in function.__closure__ or ()]
    found, modules = {_digest(inspect.getfile(function))}, set()
    for place, (name, value) in enumerate(used):
        if isinstance(value, ModuleType):
            if value not in modules and value.__name__.partition(".")[0] not in _LIBRARIES:
                modules.add(value)
                used += [(name, vars(value).get(name)) for name in names]
        elif isinstance(value, _CONSTANTS) or hasattr(value, "_fields"):
            found.add(f"{where} {place} {name}={_spelt(value)}")
        elif hasattr(value, "py_func"):
            found |= set() if value.py_func in seen else _inputs(value.py_func, seen)
        elif callable(value) and inspect.isfunction(source := inspect.unwrap(value)):
            found.add(_digest(inspect.getfile(source)))  # an intrinsic
    return found


def _spelt(constant: Any) -> object:
    """All that Numba freezes into the machine code."""
    if isinstance(constant, EnumType):
        members: dict[str, Any] = dict(constant.__members__)
        return [(name, _spelt(member.value)) for name, member in members.items()]
    if isinstance(constant, np.ndarray):
        return constant.dtype, constant.shape, hashlib.sha256(constant.tobytes()).hexdigest()
    if isinstance(constant, tuple):
        return getattr(constant, "_fields", None), [_spelt(part) for part in constant]
    return getattr(constant, "_fields", repr(constant))  # a named tuple's class, or a scalar


@cache
def _digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()
