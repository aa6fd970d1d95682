"""Unit quaternions for kernels, as x, y, z, w."""

import math

from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array
from sbip_kernels.vectors import Triple, set_row

Quaternion = tuple[float, float, float, float]


@kernel
def quaternion(values: Array, first: int) -> Quaternion:
    return values[first], values[first + 1], values[first + 2], values[first + 3]


@kernel
def product(a: Quaternion, b: Quaternion) -> Quaternion:
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
        a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


@kernel
def unit(a: Quaternion) -> Quaternion:
    scale = 1 / math.sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2] + a[3] * a[3])
    return scale * a[0], scale * a[1], scale * a[2], scale * a[3]


@kernel
def small_turn(turn: Triple) -> Quaternion:
    """Of a rotation vector, to second order."""
    return unit((turn[0] / 2, turn[1] / 2, turn[2] / 2, 1.0))


@kernel
def up_of(a: Quaternion) -> Triple:
    """The world's vertical, in the axes of a body with this attitude."""
    x, y, z, w = a
    return 2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)


@kernel
def store_quaternion(values: Array, first: int, a: Quaternion) -> None:
    values[first], values[first + 1], values[first + 2], values[first + 3] = a


@kernel
def set_rotation(rotation: Array, a: Quaternion) -> None:
    x, y, z, w = a
    set_row(rotation, 0, (1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)))
    set_row(rotation, 1, (2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)))
    set_row(rotation, 2, up_of(a))
