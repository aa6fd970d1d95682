"""How a `Struct` enters a kernel: by its address, far faster than a NumPy record does."""

import hashlib
from functools import cache
from typing import Any

import numba
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils
from numba.extending import NativeValue, models, register_model, typeof_impl, unbox

from sbip_kernels.structs import Struct


class StructType(numba.types.Record):
    def __init__(self, name: str, fields: list[Any], size: int) -> None:
        super().__init__(fields, size, True)
        # The name tells types apart. Numba's lists every field, and is slow to write out.
        self.name: str = f"{name}_{hashlib.sha256(self.name.encode()).hexdigest()[:20]}"

    def __repr__(self) -> str:
        return self.name


register_model(StructType)(models.RecordModel)


@cache
def numba_type(struct: Any) -> StructType:
    if struct.__base__ is not Struct and struct.__base__.dtype == struct.dtype:  # it adds no field
        return numba_type(struct.__base__)
    fields = []
    for name, (dtype, offset) in struct.dtype.fields.items():
        kind = numba_type(struct.parts[name]) if name in struct.parts else numba.from_dtype(dtype)
        fields.append((name, {"type": kind, "offset": offset}))
    return StructType(struct.__name__, fields, struct.dtype.itemsize)


@typeof_impl.register(Struct)
def _type_of(struct: Struct, _: Any) -> StructType:
    kind: Any = type(struct)
    return numba_type(kind)


@unbox(StructType)
def _unbox(kind: StructType, struct: Any, c: Any) -> NativeValue:
    """`record` is a struct's only slot, and its data an array's first field: each ends a header."""
    header, address = ir.IntType(64)(object.__basicsize__), struct
    for _ in range(2):
        field = cgutils.pointer_add(c.builder, address, header, c.pyapi.pyobj.as_pointer())
        address = c.builder.load(field)
    return NativeValue(c.builder.bitcast(address, c.context.get_value_type(kind)))
