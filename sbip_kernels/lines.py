"""Arithmetic on whole lines of a record's arrays, as vector instructions.

Numba unrolls a loop of fixed length into scalar code, which is slow to compile and to run. Inside a
kernel these functions become one vector operation instead. Lines run along the last axis, and are
numbered in memory order. The shorter of two lines sets the length.
"""

from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

from sbip_kernels.compiled import Array

_FAST = ("reassoc", "contract")
BLOCK = 32  # as many numbers as fit in half of a processor's vector registers


def add_line(target: Array, index: int, scale: float, source: Array, source_index: int) -> None:
    """target[index] += scale·source[source_index]"""
    a, b = _plain_lines(target, index, source, source_index)
    a += scale * b


def set_line(target: Array, index: int, scale: float, source: Array, source_index: int) -> None:
    """target[index] = scale·source[source_index]"""
    a, b = _plain_lines(target, index, source, source_index)
    a[:] = scale * b


def dot_lines(first: Array, index: int, second: Array, second_index: int) -> float:
    a, b = _plain_lines(first, index, second, second_index)
    return float(a @ b)


def add_products(
    target: Array, index: int, sign: float, source: Array, first: int, last: int, start: int
) -> None:
    """In the `BLOCK` columns from `start`: target[index] += sign·Σ source[r, index]·source[r],
    for r from `first` to before `last`."""
    columns = slice(start, start + BLOCK)
    target[index, columns] += sign * source[first:last, index] @ source[first:last, columns]


def _plain_lines(first: Array, i: int, second: Array, j: int) -> tuple[Array, Array]:
    length = min(first.shape[-1], second.shape[-1])
    a, b = first.reshape(-1, first.shape[-1])[i], second.reshape(-1, second.shape[-1])[j]
    return a[:length], b[:length]


def _pointers(context: Any, builder: Any, kinds: Any, arrays: Any, indices: Any) -> list[Any]:
    vector = ir.VectorType(ir.DoubleType(), min(kind.shape[-1] for kind in kinds))
    pointers = []
    for kind, array, index in zip(kinds, arrays, indices, strict=True):
        data = context.make_array(kind)(context, builder, array).data
        start = builder.mul(index, index.type(kind.shape[-1]))
        pointers.append(builder.bitcast(builder.gep(data, [start]), vector.as_pointer()))
    return pointers


def _spread(builder: Any, number: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _are_fixed(*kinds: Any) -> bool:
    return all(isinstance(k, types.NestedArray) and k.dtype == types.float64 for k in kinds)


def _store_intrinsic(accumulate: bool) -> Any:
    @intrinsic
    def store(_: Any, target: Any, i: Any, scale: Any, source: Any, j: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
            to, origin = _pointers(context, builder, (target, source), values[::3], values[1::3])
            line = builder.load(origin, align=8)
            line = builder.fmul(_spread(builder, values[2], line.type), line, "", _FAST)
            if accumulate:
                line = builder.fadd(builder.load(to, align=8), line, "", _FAST)
            builder.store(line, to, align=8)

        signature = types.none(target, types.int64, types.float64, source, types.int64)
        return (signature, generate) if _are_fixed(target, source) else None

    return store


_add, _set = _store_intrinsic(accumulate=True), _store_intrinsic(accumulate=False)


@intrinsic
def _dot(_: Any, first: Any, i: Any, second: Any, j: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = _pointers(context, builder, (first, second), values[::2], values[1::2])
        product = builder.fmul(builder.load(a, align=8), builder.load(b, align=8), "", _FAST)
        reduce = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(ir.DoubleType(), (ir.DoubleType(), product.type)),
            f"llvm.vector.reduce.fadd.v{product.type.count}f64",
        )
        return builder.call(reduce, (ir.DoubleType()(-0.0), product), fastmath=_FAST)

    signature = types.float64(first, types.int64, second, types.int64)
    return (signature, generate) if _are_fixed(first, second) else None


@intrinsic
def _products(_: Any, target: Any, i: Any, sign: Any, source: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, index, factor, origin, first, last, start = values
        block = ir.VectorType(ir.DoubleType(), BLOCK)

        def at(kind: Any, array: Any, row: Any, column: Any) -> Any:
            data = context.make_array(kind)(context, builder, array).data
            offset = builder.add(builder.mul(row, row.type(kind.shape[-1])), column)
            return builder.gep(data, [offset])

        def add(sum_at: Any, scale: Any, line: Any) -> None:
            product = builder.fmul(_spread(builder, scale, block), line, "", _FAST)
            added = builder.fadd(builder.load(sum_at, align=8), product, "", _FAST)
            builder.store(added, sum_at, align=8)

        total = cgutils.alloca_once_value(builder, block(None))
        with cgutils.for_range(builder, last, first) as loop:
            line = builder.bitcast(at(source, origin, loop.index, start), block.as_pointer())
            scale = builder.load(at(source, origin, loop.index, index))
            add(total, scale, builder.load(line, align=8))
        result = builder.bitcast(at(target, to, index, start), block.as_pointer())
        add(result, factor, builder.load(total))

    whole = types.int64
    signature = types.none(target, whole, types.float64, source, whole, whole, whole)
    return (signature, generate) if _are_fixed(target, source) else None


if not config.DISABLE_JIT:
    add_line, set_line, dot_lines, add_products = _add, _set, _dot, _products
