"""Which cells of a grid of heights a sensor sees."""

import math

import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import Array
from sbip_kernels.compiled import kernel


@kernel
def cast_shadows(heights: Array, row: int, column: int, shade: Array) -> None:
    """Fill `shade` with the height below which each cell is hidden from an eye over the given one.

    Heights are from the eye's. Working outwards, a cell's horizon is interpolated between the two
    cells that its ray last passed (Franklin and Ray's Xdraw), which is exact on a plane.
    """
    for up in (-1, 1):
        for right in (-1, 1):
            for a in range(len(heights) - row if up > 0 else row + 1):
                for b in range(heights.shape[1] - column if right > 0 else column + 1):
                    j, i, far = row + up * a, column + right * b, max(a, b)
                    if far < 2:
                        shade[j, i] = -math.inf
                        continue
                    slant = j - up * (a > 0), i - right * (b > 0)
                    straight = (j - up, i) if a > b else (j, i - right)
                    share = min(a, b) / far
                    passed = share * max(heights[slant], shade[slant])
                    passed += (1 - share) * max(heights[straight], shade[straight])
                    shade[j, i] = passed * far / (far - 1)


@kernel
def find_returns(
    heights: Array,
    shade: Array,
    xs: Array,
    ys: Array,
    axis: Array,
    rotation: Array,
    body: Array,
    returns: Array,
    is_top: NDArray[np.bool_],
) -> None:
    """The highest point that is seen in each cell, or NaN, and whether that is the cell's top.

    All places are from the eye, which sees the hemisphere around `axis`. Of a wall that rises out
    of view it sees the face. `body` is the corners of a box that no ray passes, along `rotation`.
    """
    for j in range(len(ys)):
        for i in range(len(xs)):
            x, y, z = xs[i], ys[j], heights[j, i]
            level = axis[0] * x + axis[1] * y
            is_top[j, i] = level + axis[2] * z >= 0
            is_lit = is_top[j, i] and z > shade[j, i] - 1e-9
            if not is_top[j, i] and axis[2] < 0 < level:
                z = -level / axis[2]
                # Its own horizon is blurred with that of the wall beside it.
                for before in ((j, _nearer(xs, i)), (_nearer(ys, j), i)):
                    is_lit |= z > max(heights[before], shade[before])
            returns[j, i] = z if is_lit and not _meets(body, rotation, x, y, z) else math.nan


@kernel
def _nearer(places: Array, index: int) -> int:
    return max(index - 1, 0) if places[index] > 0 else min(index + 1, len(places) - 1)


@kernel
def _meets(body: Array, rotation: Array, x: float, y: float, z: float) -> bool:
    first, last = 0.0, 1.0
    for k in range(3):
        along = rotation[0, k] * x + rotation[1, k] * y + rotation[2, k] * z
        a, b = body[0, k] / along, body[1, k] / along
        first, last = max(first, min(a, b)), min(last, max(a, b))
        if first > last:
            return False
    return True
