"""Bounds on the reduced step: a dual active set with two strict priorities.

Twelve directions z remain, scaled so that level 4 costs Σ z² over the strict ones and level 5
costs Σ z² over the spare ones. The task is the least such z, level 4 first, that keeps every row
within its bounds. This is the method of Goldfarb and Idnani in the limit where the ratio of the
two costs is infinite: a bound is met with spare directions whenever any of them can move it.
"""

from typing import Annotated

import numpy as np

from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line, dot_lines, set_line
from sbip_kernels.structs import Array, Integers, Struct

DIRECTIONS, ROWS = 12, 72
ORIGIN = DIRECTIONS  # the tableau's line of values at z = 0
_HELD = DIRECTIONS + 1
_SPARE, _STRICT, _DEPENDENT = range(3)
_TIER = (1e-30, 1.0, 1e30)  # orders the multipliers of the tiers; the solution does not use it
_TOLERANCE = 1e-9


class DualSet(Struct):
    tableau: Annotated[
        Array, 19, ROWS
    ]  # the rate of each row along each direction, the origin, and scratch
    lower: Annotated[Array, ROWS]
    upper: Annotated[Array, ROWS]
    scale: Annotated[Array, ROWS]  # makes the bounded rows comparable, and of order one
    value: Annotated[Array, ROWS]
    is_spare: Annotated[Array, DIRECTIONS]
    step: Annotated[Array, DIRECTIONS]
    stretch: Annotated[Array, DIRECTIONS]
    # The bounds held, which also start the next solve.
    count: int
    row: Annotated[Integers, _HELD]
    side: Annotated[Array, _HELD]
    multiplier: Annotated[Array, _HELD]
    # Their normals = mix·basis, where each basis vector is orthogonal to those before it, within
    # the lowest tier that it can move. `probe` is that part over its squared length.
    tier: Annotated[Integers, _HELD]
    basis: Annotated[Array, _HELD, DIRECTIONS]
    probe: Annotated[Array, _HELD, DIRECTIONS]
    mix: Annotated[Array, _HELD, _HELD]
    gap: Annotated[Array, _HELD]
    inverse_size: Annotated[Array, _HELD]
    share: Annotated[Array, 3, _HELD]
    wanted: Annotated[Array, _HELD]


@kernel
def meet_bounds(work: DualSet, cap: int) -> int:
    """Leave the optimum in `value` and `step`, and return the iterations; -1 if there is none.

    Success means that the optimality conditions of both levels were seen to hold.
    """
    for j in range(DIRECTIONS):
        work.step[j] = 0.0
    worst = _evaluate(work)
    if worst < 0:
        work.count = 0
        return 0
    _balance_tiers(work)
    for k in range(work.count):
        work.multiplier[k] = 0.0
    factored = 0
    for iteration in range(1, cap + 1):
        for k in range(factored, work.count):
            _factor(work, k)
            if work.tier[k] == _DEPENDENT:
                work.count = k + 1
                break
        factored = work.count
        _solve_held(work)
        blocking = _move_multipliers(work)
        if blocking >= 0:
            work.count -= 1
            for k in range(blocking, work.count):
                work.row[k], work.side[k] = work.row[k + 1], work.side[k + 1]
                work.multiplier[k] = work.multiplier[k + 1]
            factored = blocking
            continue
        if work.count > 0 and work.tier[work.count - 1] == _DEPENDENT:
            break
        worst = _evaluate(work)
        if worst < 0:
            return iteration
        k = work.count
        work.row[k], work.multiplier[k] = worst, 0.0
        work.side[k] = 1.0 if work.value[worst] < work.lower[worst] else -1.0
        work.count += 1
    work.count = 0
    return -1


@kernel
def _evaluate(work: DualSet) -> int:
    """Bring `value` to `step`, and return the row farthest out of bounds, or -1."""
    set_line(work.value, 0, 1.0, work.tableau, ORIGIN)
    for j in range(DIRECTIONS):
        if work.step[j] != 0.0:
            add_line(work.value, 0, work.step[j], work.tableau, j)
    worst, largest = -1, _TOLERANCE
    for i in range(ROWS):
        excess = work.scale[i] * max(work.value[i] - work.upper[i], work.lower[i] - work.value[i])
        if excess > largest:
            worst, largest = i, excess
    return worst


@kernel
def _balance_tiers(work: DualSet) -> None:
    """Stretch each tier as a whole, so that rank is judged alike whatever the levels' weights."""
    spare = strict = 0.0
    for j in range(DIRECTIONS):
        size = 0.0
        for i in range(ROWS):
            size += (work.scale[i] * work.tableau[j, i]) ** 2
        spare += work.is_spare[j] * size
        strict += (1.0 - work.is_spare[j]) * size
    spare, strict = 1.0 / np.sqrt(spare), 1.0 / np.sqrt(strict)
    for j in range(DIRECTIONS):
        work.stretch[j] = spare if work.is_spare[j] else strict


@kernel
def _factor(work: DualSet, k: int) -> None:
    """Add held bound k, as normal·z ≥ gap, to the factorisation of those before it."""
    row, side = work.row[k], work.side[k]
    size = 0.0
    for j in range(DIRECTIONS):
        work.basis[k, j] = work.stretch[j] * work.tableau[j, row]
        size += work.basis[k, j] * work.basis[k, j]
    scale = side / np.sqrt(size) if size > 0.0 else side
    gap = scale * ((work.lower[row] if side > 0.0 else work.upper[row]) - work.tableau[ORIGIN, row])
    if not gap > -np.inf:  # held at the last solve, and since lifted
        scale, gap = 0.0, -1.0
    set_line(work.basis, k, scale, work.basis, k)
    for before in range(k):
        overlap = dot_lines(work.basis, k, work.probe, before)
        add_line(work.basis, k, -overlap, work.basis, before)
        work.mix[k, before] = overlap
        gap -= overlap * work.gap[before]
    spare = strict = 0.0
    for j in range(DIRECTIONS):
        spare += work.is_spare[j] * work.basis[k, j] ** 2
        strict += (1.0 - work.is_spare[j]) * work.basis[k, j] ** 2
    work.gap[k] = gap
    if spare > _TOLERANCE**2:
        work.tier[k], work.inverse_size[k] = _SPARE, 1.0 / spare
        for j in range(DIRECTIONS):
            work.probe[k, j] = work.is_spare[j] * work.basis[k, j] * work.inverse_size[k]
    elif strict > _TOLERANCE**2 and k < DIRECTIONS:
        work.tier[k], work.inverse_size[k] = _STRICT, 1.0 / strict
        for j in range(DIRECTIONS):
            work.basis[k, j] *= 1.0 - work.is_spare[j]
            work.probe[k, j] = work.basis[k, j] * work.inverse_size[k]
    else:
        work.tier[k], work.inverse_size[k] = _DEPENDENT, 1.0
        for j in range(DIRECTIONS):
            work.probe[k, j] = 0.0


@kernel
def _solve_held(work: DualSet) -> None:
    """The least z on the held bounds, and the multipliers that it wants."""
    for j in range(DIRECTIONS):
        work.step[j] = 0.0
    for k in range(work.count):
        work.wanted[k] = 0.0
    for tier in range(_DEPENDENT, -1, -1):
        present = False
        for k in range(work.count):
            work.share[tier, k] = 0.0
            if work.tier[k] == tier:
                present = True
                gap = work.gap[k] - dot_lines(work.basis, k, work.step, 0)
                add_line(work.step, 0, gap, work.probe, k)
                work.share[tier, k] = gap * work.inverse_size[k]
        if present:
            largest = 0.0
            for k in range(work.count - 1, -1, -1):
                largest = max(largest, abs(work.share[tier, k]))
                for before in range(k):
                    work.share[tier, before] -= work.mix[k, before] * work.share[tier, k]
            for k in range(work.count):
                if abs(work.share[tier, k]) > 1e-11 * largest:
                    work.wanted[k] += _TIER[tier] * work.share[tier, k]
    for j in range(DIRECTIONS):
        work.step[j] *= work.stretch[j]


@kernel
def _move_multipliers(work: DualSet) -> int:
    """Go towards the wanted multipliers until one reaches zero. Returns which, or -1."""
    blocking, share = -1, 1.0
    for k in range(work.count):
        if work.wanted[k] < 0.0:
            reach = work.multiplier[k] / (work.multiplier[k] - work.wanted[k])
            if reach <= share:
                blocking, share = k, reach
    for k in range(work.count):
        work.multiplier[k] = (1.0 - share) * work.multiplier[k] + share * work.wanted[k]
        work.multiplier[k] = max(work.multiplier[k], 0.0)
    return blocking
