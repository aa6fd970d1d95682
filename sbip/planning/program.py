"""Stating a QP one row at a time. A row is a coefficient for each variable, and then a constant."""

import math

import numpy as np

from sbip.planning.records import BOUNDS, COSTS, ONE, WIDTH, Program
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import BLOCK, add_line, add_products, set_line
from sbip_kernels.structs import Array
from sbip_kernels.vectors import Triple

_LEAST_WEIGHT = 1e-6  # of every variable's square, so that the optimum is unique


@kernel
def add_variables(count: int, program: Program) -> int:
    """Returns the first."""
    first = program.variables
    program.variables += count
    for i in range(first, first + count):
        clear(program.hessian, i)
        program.hessian[i, i], program.first_square[i] = _LEAST_WEIGHT, program.costs
    return first


@kernel
def clear(rows: Array, index: int) -> None:
    for i in range(ONE + 1):
        rows[index, i] = 0.0


@kernel
def take(way: Triple, rows: Array, first: int, constant: float, program: Program) -> None:
    """The row in hand becomes a vector of three rows, along `way`, plus a constant."""
    set_line(program.row, 0, way[0], rows, first)
    add_line(program.row, 0, way[1], rows, first + 1)
    add_line(program.row, 0, way[2], rows, first + 2)
    program.row[ONE] += constant


@kernel
def take_variables(way: Triple, first: int, constant: float, program: Program) -> None:
    """Likewise, three variables in a row."""
    program.row.fill(0.0)
    program.row[first], program.row[first + 1], program.row[first + 2] = way
    program.row[ONE] = constant


@kernel
def cost(weight: float, program: Program) -> None:
    """Add the square of the row in hand."""
    set_line(program.squares, program.costs, math.sqrt(weight), program.row, 0)
    program.costs = min(program.costs + 1, COSTS - 1)


@kernel
def sum_squares(program: Program) -> None:
    """Into the Hessian, once all are in."""
    for start in range(0, WIDTH, BLOCK):
        for i in range(min(start + BLOCK, program.variables)):
            first = program.first_square[i]
            add_products(program.hessian, i, 1.0, program.squares, first, program.costs, start)


def whole_hessian(program: Program) -> Array:
    upper = np.triu(program.hessian[: program.variables, : program.variables])
    return upper + np.triu(upper, 1).T


@kernel
def bound(lower: float, upper: float, weight: float, program: Program) -> None:
    """Bound the row in hand. Going beyond by e costs weight·e², so infinity makes it hard."""
    n = program.bounds
    if n < BOUNDS and weight > 0:
        set_line(program.bound_rows, n, 1.0, program.row, 0)
        program.lower[n], program.upper[n], program.give[n] = lower, upper, 1 / weight
        program.bounds += 1
