"""A dual active-set solver for the MPC's dense QP, whose bounds may be soft.

It starts at the optimum with no bounds, and takes on the most violated one until none is. A bound
whose multiplier would turn negative is let go. Few bounds bind in most plans, so few rows are ever
touched by more than one dot product.
"""

import math

from sbip.planning.records import HELD, ONE, WIDTH, Program, Solution
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import BLOCK, add_line, add_products, dot_lines, set_line

_MOST_ITERATIONS = 150  # keeps the longest tick short
_TOLERANCE = 1e-6  # of rows that are of order one
_LEAST_GIVE = 1e-8  # of a bound's own compliance: the faces of a cone meet at its tip


@kernel
def solve_program(program: Program, work: Solution) -> None:
    _factor(program, work)
    set_line(work.x, 0, 1.0, work.free, 0)
    work.is_held.fill(0)
    held = work.iterations = 0
    while True:
        worst, side = _most_violated(program, work)
        work.capped = worst >= 0
        if worst < 0 or held == HELD or work.iterations >= _MOST_ITERATIONS:
            return
        _hold(held, worst, side, program, work)
        held = _settle(held + 1, program, work)
        set_line(work.x, 0, 1.0, work.free, 0)
        for k in range(held):
            add_line(work.x, 0, work.multiplier[k], work.response, k)


@kernel
def _factor(program: Program, work: Solution) -> None:
    """And find the optimum with no bounds."""
    size, root, factor = program.variables, work.root, work.factor
    for i in range(size):
        set_line(root, i, 1.0, program.hessian, i)
        for start in range(i // BLOCK * BLOCK, WIDTH, BLOCK):
            add_products(root, i, -1.0, root, 0, i, start)
        pivot = work.pivot[i] = root[i, i]
        for j in range(i + 1):
            root[i, j] = 0.0
        set_line(factor, i, 1.0 / pivot, root, i)
        set_line(root, i, 1.0 / math.sqrt(max(pivot, 0.0)), root, i)
    work.free.fill(0.0)
    work.free[ONE] = 1.0
    for i in range(size - 1, -1, -1):
        work.free[i] = -dot_lines(factor, i, work.free, 0)


@kernel
def _most_violated(program: Program, work: Solution) -> tuple[int, float]:
    worst, side, largest = -1, 0.0, _TOLERANCE
    for n in range(program.bounds):
        value = dot_lines(program.bound_rows, n, work.x, 0)
        excess = max(program.lower[n] - value, value - program.upper[n])
        if excess > largest and not work.is_held[n]:
            worst, side, largest = n, 1.0 if value < program.lower[n] else -1.0, excess
    return worst, side


@kernel
def _hold(k: int, n: int, side: float, program: Program, work: Solution) -> None:
    response = work.response
    set_line(response, k, side, program.bound_rows, n)
    for i in range(program.variables):
        if response[k, i] != 0.0:
            add_line(response, k, -response[k, i], work.factor, i)
    response[k, ONE] = 0.0
    for i in range(program.variables - 1, -1, -1):
        response[k, i] = response[k, i] / work.pivot[i] - dot_lines(work.factor, i, response, k)
    limit = program.lower[n] if side > 0 else program.upper[n]
    work.gap[k] = side * (limit - dot_lines(program.bound_rows, n, work.free, 0))
    work.held[k], work.side[k], work.multiplier[k], work.is_held[n] = n, side, 0.0, True
    _couple(k, program, work)


@kernel
def _couple(k: int, program: Program, work: Solution) -> None:
    """Row k of the Cholesky factor of how the held bounds move each other."""
    coupling, n = work.coupling, work.held[k]
    for j in range(k + 1):
        value = work.side[k] * dot_lines(program.bound_rows, n, work.response, j)
        least = _LEAST_GIVE * value
        for i in range(j):
            value -= coupling[k, i] * coupling[j, i]
        if j < k:
            coupling[k, j] = value / coupling[j, j]
        else:
            coupling[k, k] = math.sqrt(max(value, 0.0) + max(program.give[n], least, 1e-30))


@kernel
def _settle(held: int, program: Program, work: Solution) -> int:
    """Move the multipliers to those that meet the held bounds. Returns how many are still held."""
    coupling, wanted = work.coupling, work.wanted
    while True:
        work.iterations += 1
        for k in range(held):
            value = work.gap[k]
            for j in range(k):
                value -= coupling[k, j] * wanted[j]
            wanted[k] = value / coupling[k, k]
        for k in range(held - 1, -1, -1):
            value = wanted[k] = wanted[k] / coupling[k, k]
            for j in range(k):
                wanted[j] -= coupling[k, j] * value
        blocking, share = -1, 1.0
        for k in range(held):
            if wanted[k] < 0 and work.multiplier[k] < share * (work.multiplier[k] - wanted[k]):
                blocking, share = k, work.multiplier[k] / (work.multiplier[k] - wanted[k])
        for k in range(held):
            work.multiplier[k] += share * (wanted[k] - work.multiplier[k])
        if blocking < 0:
            return held
        work.is_held[work.held[blocking]], held = False, held - 1
        for k in range(blocking, held):
            work.held[k], work.side[k] = work.held[k + 1], work.side[k + 1]
            work.gap[k], work.multiplier[k] = work.gap[k + 1], work.multiplier[k + 1]
            set_line(work.response, k, 1.0, work.response, k + 1)
            _couple(k, program, work)
