"""Small-vector arithmetic for kernels.

A horizontal vector is the complex number x + iy, so that turning it is a product.
"""

import math

from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array

Triple = tuple[float, float, float]


@kernel
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@kernel
def blend(dt: float, time_constant: float) -> float:
    """The gain of a first-order filter over `dt`."""
    return dt / (dt + time_constant)


@kernel
def flat(vector: Array | Triple) -> complex:
    return complex(vector[0], vector[1])


@kernel
def inner(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@kernel
def length(vector: complex) -> float:
    return math.sqrt(inner(vector, vector))


@kernel
def shorten(vector: complex, limit: float) -> complex:
    size = length(vector)
    return vector if size <= limit else vector * (limit / size)


@kernel
def direction(vector: complex) -> complex:
    """Of unit length, or zero."""
    return vector * (1 / (length(vector) + 1e-12))


@kernel
def triple(values: Array) -> Triple:
    return values[0], values[1], values[2]


@kernel
def add(a: Triple, b: Triple) -> Triple:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel
def minus(a: Triple, b: Triple) -> Triple:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@kernel
def times(scale: float, a: Triple) -> Triple:
    return scale * a[0], scale * a[1], scale * a[2]


@kernel
def moved(point: Triple, way: Triple, distance: float) -> Triple:
    return point[0] + distance * way[0], point[1] + distance * way[1], point[2] + distance * way[2]


@kernel
def norm(a: Triple) -> float:
    return math.sqrt(dot(a, a))


@kernel
def row(rows: Array, i: int) -> Triple:
    return rows[i, 0], rows[i, 1], rows[i, 2]


@kernel
def set_row(rows: Array, i: int, a: Triple) -> None:
    rows[i, 0], rows[i, 1], rows[i, 2] = a


@kernel
def set_level(rows: Array, i: int, vector: complex) -> None:
    """Set a row's horizontal part, and keep its height."""
    rows[i, 0], rows[i, 1] = vector.real, vector.imag


@kernel
def dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Triple, b: Triple) -> Triple:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def rotate(rotation: Array, a: Triple) -> Triple:
    return dot(row(rotation, 0), a), dot(row(rotation, 1), a), dot(row(rotation, 2), a)


@kernel
def unrotate(rotation: Array, a: Triple) -> Triple:
    return moved(
        moved(times(a[0], row(rotation, 0)), row(rotation, 1), a[1]), row(rotation, 2), a[2]
    )


@kernel
def store(target: Array, vector: Triple) -> None:
    target[0], target[1], target[2] = vector[0], vector[1], vector[2]


@kernel
def copy(target: Array, source: Array) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@kernel
def total(values: Array) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@kernel
def place_of_largest(values: Array) -> int:
    best = 0
    for i in range(len(values)):
        if values[i] > values[best]:
            best = i
    return best


@kernel
def turn(a: Triple, heading: complex) -> Triple:
    """About the vertical."""
    level = complex(a[0], a[1]) * heading
    return level.real, level.imag, a[2]
