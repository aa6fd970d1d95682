"""The prints that feet leave in soil.

A foot leaves one when it comes out of the ground, at the place where it was deepest. They are kept
in a grid that wraps round, so that finding one takes the same time however far the robot has gone.
"""

import math

import numpy as np

from sbip.core.signals import Array
from sbip_kernels.compiled import kernel

CELLS = 256  # each way, of one foot radius each
FLOOR, RIM = 0.5, 2.0  # in foot radii: a print is level to the first, and ends at the second


@kernel
def leave_print(prints: Array, radius: float, x: float, y: float, depth: float) -> None:
    cell = prints[math.floor(x / radius) % CELLS, math.floor(y / radius) % CELLS]
    if depth > cell[2] or math.hypot(cell[0] - x, cell[1] - y) > RIM * radius:
        cell[0], cell[1], cell[2] = x, y, depth


@kernel
def print_share(apart: float) -> float:
    """`print_profile` of one distance."""
    return min((RIM - apart) / (RIM - FLOOR), 1.0)


@kernel
def print_depth(prints: Array, radius: float, x: float, y: float) -> float:
    deepest, column, row = 0.0, math.floor(x / radius), math.floor(y / radius)
    for i in range(column - 2, column + 3):
        for j in range(row - 2, row + 3):
            cell = prints[i % CELLS, j % CELLS]
            if cell[2] > deepest:
                apart = math.sqrt((cell[0] - x) ** 2 + (cell[1] - y) ** 2) / radius
                deepest = max(deepest, cell[2] * print_share(apart))
    return deepest


def print_profile(apart: Array) -> Array:
    """The share of a print's depth at a distance in radii. Past its rim that is negative."""
    return np.minimum((RIM - apart) / (RIM - FLOOR), 1)


def dent_grid(prints: Array, radius: float, xs: Array, ys: Array) -> Array:
    """The depth of the same prints, given as rows of x, y and depth, on a grid by [y, x]."""
    dents, reach = np.zeros((len(ys), len(xs))), RIM * radius
    for x, y, depth in prints:
        i, j = (
            slice(*np.searchsorted(line, (at - reach, at + reach)))
            for line, at in ((xs, x), (ys, y))
        )
        apart = np.hypot(xs[i] - x, ys[j, None] - y) / radius
        dents[j, i] = np.maximum(dents[j, i], depth * print_profile(apart))
    return dents
