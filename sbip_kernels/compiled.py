"""Compilation of the hot path with Numba.

Kernels are ordinary Python, and run as such under ``NUMBA_DISABLE_JIT=1``. They keep their data in
records: blocks of named, fixed-size arrays that cross into compiled code as one pointer.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from sbip_kernels.dispatch import Kernel

Array: TypeAlias = NDArray[np.float64]
Record: TypeAlias = Any
Box: TypeAlias = Any
_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def layout(**fields: Any) -> np.dtype:
    """A record type. A field is a type, another layout, a shape of floats, or (type, shape).

    Numba cannot nest arrays of bool: use uint8.
    """

    def field_type(spec: Any) -> Any:
        is_shape = isinstance(spec, int) or (isinstance(spec, tuple) and isinstance(spec[0], int))
        return (np.float64, spec) if is_shape else spec

    return np.dtype([(name, field_type(spec)) for name, spec in fields.items()], align=True)


def new_boxed_record(record_type: np.dtype) -> tuple[Box, Record]:
    """A record, and a box whose `box[0]` is the same record inside a kernel.

    Handing a kernel the box takes a twentieth of the time that handing it the record does.
    """
    box = np.zeros(1, record_type)
    named = box.view(np.recarray)
    return (named if numba.config.DISABLE_JIT else box), named[0]


def kernel(function: _Function) -> _Function:
    """Compile on first use and cache on disk. NaN and division by zero behave as in NumPy.

    It cannot allocate, so its arrays need no reference counts, which are slow to compile.
    """
    if numba.config.DISABLE_JIT:
        return function
    return cast(_Function, Kernel(function, _OPTIONS))


def signature_of(*arguments: Any) -> tuple[Any, ...]:
    return tuple(
        _box_type(argument.dtype) if _is_box(argument) else numba.typeof(argument)
        for argument in arguments
    )


def _is_box(value: Any) -> bool:
    return type(value) is np.ndarray and value.shape == (1,) and value.dtype.names is not None


@cache
def _box_type(record_type: np.dtype) -> Any:
    """Numba takes tens of milliseconds to type a large record."""
    return numba.typeof(np.zeros(1, record_type))


def is_cached(function: Any, *arguments: Any) -> bool:
    """Whether a kernel can be called with arguments like these without being compiled."""
    return bool(numba.config.DISABLE_JIT or function.load(signature_of(*arguments)))


def entry_point(function: Any, *arguments: Any) -> Any:
    """A kernel's machine code for arguments of exactly these types, which it does not check."""
    return function if numba.config.DISABLE_JIT else function.compile(signature_of(*arguments))
