"""Records declared as annotated classes: one block of memory that Python and kernels share.

    class Foot(Struct):
        load: float
        force: Vector

Type checkers and editors know the fields. Assigning to an array field fills it.
"""

from enum import IntEnum
from typing import Annotated, Any, ClassVar, Self, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Integers = NDArray[np.int64]
Complexes = NDArray[np.complex128]
Bytes = NDArray[np.uint8]
"""Stands for booleans: Numba cannot nest arrays of those."""

Vector = Annotated[Array, 3]
Matrix = Annotated[Array, 3, 3]
PerFoot = Annotated[Array, 4]
FootVectors = Annotated[Array, 4, 3]
FootPoints = Annotated[Complexes, 4]
FootFlags = Annotated[Bytes, 4]
PerJoint = Annotated[Array, 12]

_SCALARS = {float: np.float64, int: np.int64, bool: np.bool_, complex: np.complex128}
_CACHE_LINE = 64


def _aligned_zeros(dtype: np.dtype) -> NDArray[Any]:
    """Starts on a cache line: vector instructions that straddle two are slower."""
    memory = np.zeros(dtype.itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(1, dtype, memory, -memory.ctypes.data % _CACHE_LINE)


class _Field:
    def __init__(self, name: str, kind: Any) -> None:
        self.name, self.kind = name, kind

    def __get__(self, struct: "Struct", _: object = None) -> Any:
        if struct is None:
            return self
        value = struct.record[self.name][0]
        return value if self.kind is None else self.kind(value)

    def __set__(self, struct: "Struct", value: Any) -> None:
        struct.record[self.name][0] = value


class Struct:
    """All zeros when new, unless it is a view of `record`: a one-element array of its `dtype`."""

    __slots__ = ("__dict__", "record")
    dtype: ClassVar[np.dtype]
    parts: ClassVar[dict[str, type["Struct"]]]
    """The fields that are themselves structs."""

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        fields: list[tuple[Any, ...]] = []
        cls.parts = {}
        for name, hint in hints.items():
            if get_origin(hint) is ClassVar:
                continue
            if get_origin(hint) is Annotated:
                array, *shape = get_args(hint)
                fields.append((name, get_args(get_args(array)[-1])[0], tuple(shape)))
                setattr(cls, name, _Field(name, None))
            elif issubclass(hint, Struct):
                fields.append((name, hint.dtype))
                cls.parts[name] = hint
            else:
                fields.append((name, np.int64 if issubclass(hint, IntEnum) else _SCALARS[hint]))
                setattr(cls, name, _Field(name, hint))
        cls.dtype = np.dtype(fields, align=True)

    def __init__(self, record: NDArray[Any] | None = None) -> None:
        self.record = _aligned_zeros(self.dtype) if record is None else record
        if self.record.dtype != self.dtype or self.record.shape != (1,):
            raise TypeError(f"{type(self).__name__} needs one element of its own dtype")
        for name, part in self.parts.items():
            setattr(self, name, part(self.record[name]))

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __bytes__(self) -> bytes:
        return self.record.view(np.uint8).tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must get memory of its own."""
        return type(self), (), bytes(self)

    def __setstate__(self, content: bytes) -> None:
        self.restore(content)

    def restore(self, content: bytes) -> None:
        """Become what `bytes(self)` once was."""
        self.record.view(np.uint8)[:] = np.frombuffer(content, np.uint8)

    def copy(self) -> Self:
        twin = type(self)()
        twin.restore(bytes(self))  # NumPy's own copy would leave the padding to chance
        return twin
