"""The compiled whole-body step: the fast form where it applies, and else the problem as stated.

The general solver serves straight knees, levels that cannot be met, and users' tasks. It takes
34 µs where the fast form takes 2.3, so alone it would triple the controller's tick. Both are
tested against the plain cascade.
"""

from typing import Annotated

import numpy as np

from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array, Integers, Struct
from wbc import active_set
from wbc.active_set import MARK_LINES, TABLE_LINES, VALUE, solve_levels
from wbc.problem import (
    COLUMNS,
    CONSTANT,
    DEFORMATION,
    FORCES,
    LEVEL,
    LOWER,
    MOST_ROWS,
    TORQUES,
    UNKNOWNS,
    UPPER,
    state_levels,
)
from wbc.records import CAPPED, FAILED, SOLVED, Dynamics, Limits, Request, Result
from wbc.reduced_step import ReducedStep, solve_reduced_step

__all__ = ["Workspace", "solve_step"]

_ITERATION_CAP = 150


def scratch_shapes(rows: int) -> tuple[tuple[int, int], tuple[int, int]]:
    """Of the numbers and the marks that `solve_rows` needs."""
    return (2 * UNKNOWNS + TABLE_LINES, rows + 2 * UNKNOWNS), (MARK_LINES + 3, rows + UNKNOWNS)


_NUMBERS, _MARKS = scratch_shapes(MOST_ROWS)


class Workspace(Struct):
    """Scratch and the warm start. All zeros is a fresh one."""

    reduced: ReducedStep
    rows: Annotated[Array, MOST_ROWS, COLUMNS]
    numbers: Annotated[Array, *_NUMBERS]
    marks: Annotated[Integers, *_MARKS]


@kernel
def solve_step(
    dynamics: Dynamics, limits: Limits, request: Request, workspace: Workspace, result: Result
) -> None:
    """Fill `result`. Unless its outcome is FAILED, it is finite and within the torque limits."""
    result.outcome, result.iterations = FAILED, 0
    if is_well_posed(dynamics, limits, request) and not solve_reduced_step(
        dynamics, limits, request, workspace.reduced, result
    ):
        count = state_levels(dynamics, limits, request, workspace.rows[:])
        rows, numbers, marks = workspace.rows[:count], workspace.numbers[:], workspace.marks[:]
        solve_rows(dynamics, limits, request, rows, numbers, marks, result)
    finish_result(dynamics, limits, request, result)


@kernel
def solve_rows(
    dynamics: Dynamics,
    limits: Limits,
    request: Request,
    rows: Array,
    numbers: Array,
    marks: Integers,
    result: Result,
) -> None:
    """The general solver on the problem's rows, and any that follow them."""
    tableau, factor, table = numbers, numbers[UNKNOWNS:], numbers[2 * UNKNOWNS :]
    source, live, ends = marks[MARK_LINES], marks[MARK_LINES + 1], marks[MARK_LINES + 2][:5]
    count = unknowns = 0
    for level in range(5):
        for n in range(len(rows)):
            if rows[n, LEVEL] == level + 1:
                source[count], count = n, count + 1
        ends[level] = count
    for j in range(UNKNOWNS):
        unit = _unit(dynamics, request, j)
        if unit > 0.0:
            for i in range(count):
                tableau[unknowns, i] = unit * rows[source[i], j]
            for i in range(count, count + UNKNOWNS):
                tableau[unknowns, i] = unit if i == count + unknowns else 0.0
            live[unknowns], unknowns = j, unknowns + 1
    for i in range(count):
        table[VALUE, i] = rows[source[i], CONSTANT]
        table[active_set.LOWER, i] = rows[source[i], LOWER]
        table[active_set.UPPER, i] = rows[source[i], UPPER]
    for k in range(unknowns):
        table[VALUE, count + k] = 0.0
    cap = limits.iterations if limits.iterations > 0 else _ITERATION_CAP
    cap += 2 * max(len(rows) - MOST_ROWS, 0)  # for each added row
    finished, result.iterations = solve_levels(
        tableau, table, marks, factor, ends, unknowns, count + unknowns, cap
    )
    result.outcome = SOLVED if finished == 5 else CAPPED if finished >= 2 else FAILED
    for j in range(12):
        result.forces[j // 3, j % 3] = 0.0
    for k in range(unknowns):
        j = live[k] - FORCES
        if j < 0:
            result.acceleration[live[k]] = table[VALUE, count + k]
        elif j < 12:
            result.forces[j // 3, j % 3] = table[VALUE, count + k]
    for level in range(5):
        total = 0.0
        for i in range(ends[level - 1] if level else 0, ends[level]):
            n, value = source[i], table[VALUE, i]
            total += (value - min(max(value, rows[n, LOWER]), rows[n, UPPER])) ** 2
            if TORQUES <= n < TORQUES + 12:
                result.torque[n - TORQUES] = value
        result.slacks[level] = np.sqrt(total)


@kernel
def _unit(dynamics: Dynamics, request: Request, j: int) -> float:
    """What makes an unknown an acceleration, so that all are alike; 0 for one that must be zero."""
    if j < FORCES:
        return 1.0
    if j < DEFORMATION:
        return dynamics.mass_matrix[0, 0] if request.stance[(j - FORCES) // 3] else 0.0
    sinks = request.stance[j - DEFORMATION] and request.soft[j - DEFORMATION]
    return request.law_horizon * request.law_horizon / 2 if sinks else 0.0


@kernel
def is_well_posed(dynamics: Dynamics, limits: Limits, request: Request) -> bool:
    """Whether every number in use is finite, or an absent bound, and the limits are in order."""
    total = request.swing_weight + request.torque_weight + limits.horizon
    ordered = limits.horizon > 0.0 and 0 <= request.strict_rows <= 6
    for i in range(18):
        total += dynamics.bias[i] + dynamics.q[i + 1] + dynamics.v[i]
    for i in range(6):
        total += request.base_wrench[i] + request.base_target[i]
        for j in range(6):
            total += request.base_rows[i, j]
    for joint in range(12):
        ordered &= limits.torque[joint] >= 0.0 and limits.speed[joint] >= 0.0
        ordered &= limits.lower[joint] <= limits.upper[joint]
    for leg in range(4):
        for i in range(3):
            total += request.foot_acceleration[leg, i] + dynamics.foot_drift[leg, i]
        if request.stance[leg]:
            total += request.friction[leg]
            ordered &= request.min_force[leg] < np.inf and request.max_force[leg] > -np.inf
            for i in range(3):
                total += request.force_target[leg, i] + request.force_weight[leg, i]
                for j in range(3):
                    total += request.contact_frame[leg, i, j]
            if request.soft[leg]:
                total += request.stiffness[leg] + request.damping[leg] + request.force_rate[leg]
                total += request.sinkage[leg] + request.sinkage_rate[leg] + request.law_horizon
    return ordered and abs(total) < np.inf


@kernel
def finish_result(dynamics: Dynamics, limits: Limits, request: Request, result: Result) -> None:
    """Add δ_d, and hold the result to the limits whatever the solver said. A failure is zeros."""
    total = 0.0
    for leg in range(4):
        result.deformation[leg] = 0.0
        if request.stance[leg] and request.soft[leg]:
            rising = 0.0
            for i in range(3):
                acceleration = dynamics.foot_drift[leg, i]
                for j in range(18):
                    acceleration += dynamics.foot_jacobian[leg, i, j] * result.acceleration[j]
                rising += request.contact_frame[leg, 2, i] * acceleration
            horizon = request.law_horizon
            mean_rate = request.sinkage_rate[leg] - 0.5 * horizon * rising
            result.deformation[leg] = request.sinkage[leg] + horizon * mean_rate
        for i in range(3):
            total += result.forces[leg, i]
    for j in range(18):
        total += result.acceleration[j]
    for level in range(5):
        total += result.slacks[level]
    for joint in range(12):
        total += result.torque[joint]
        limit = limits.torque[joint]
        result.torque[joint] = min(max(result.torque[joint], -limit), limit)
    if result.outcome == FAILED or not abs(total) < np.inf:
        result.outcome = FAILED
        for j in range(18):
            result.acceleration[j] = 0.0
        for joint in range(12):
            result.torque[joint] = result.forces[joint // 3, joint % 3] = 0.0
        for leg in range(4):
            result.deformation[leg] = 0.0
        for level in range(5):
            result.slacks[level] = 0.0
