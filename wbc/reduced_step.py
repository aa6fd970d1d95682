"""The fast form of `wbc.problem`: twelve unknowns, when levels 1 to 3 can all be met.

Each leg's Jacobian gives its joint accelerations, and the floating-base rows give the base's.
That leaves three unknowns a leg: a stance foot's force, or a swing foot's error in acceleration.
Every quantity of interest is a row of one tableau, and is carried through the eliminations.
"""

from typing import Annotated

import numpy as np

from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line, dot_lines, set_line
from sbip_kernels.structs import Array, Bytes, Struct
from wbc.dual_set import DIRECTIONS, ORIGIN, ROWS, DualSet, meet_bounds
from wbc.problem import acceleration_bounds, along
from wbc.records import SOLVED, Dynamics, Limits, Request, Result

# The first row of each block. The tableau starts with M·v̇ + h − Jᵀ·f, which ends in the torques.
_TORQUE, _BASE, _JOINT, _FORCE, _TASK, _FACE = 6, 18, 24, 36, 48, 54
_BASE_LINE = ORIGIN + 1
_LINES = _BASE_LINE + 6
_ITERATION_CAP = 60
_SMALLEST_PIVOT = 1e-6


class ReducedStep(Struct):
    bounded: DualSet
    weight: Annotated[Array, ROWS]
    target: Annotated[Array, ROWS]
    probe: Annotated[Array, ROWS]
    is_open: Annotated[Bytes, _LINES]


@kernel
def solve_reduced_step(
    dynamics: Dynamics, limits: Limits, request: Request, work: ReducedStep, result: Result
) -> bool:
    """False, with `result` untouched, for what only the general solver can do."""
    for leg in range(4):
        if dynamics.leg_singular[leg] or not (request.stance[leg] or request.swing_weight):
            return False
    _eliminate_legs(dynamics, limits, request, work.bounded)
    _add_forces_and_tasks(dynamics, limits, request, work.bounded)
    if not (_meet_equalities(dynamics, request, work) and _minimise_rest(dynamics, request, work)):
        return False
    bounded = work.bounded
    _set_bounds(dynamics, limits, request, bounded)
    iterations = meet_bounds(
        bounded, limits.iterations if limits.iterations > 0 else _ITERATION_CAP
    )
    if iterations < 0:
        return False
    result.outcome, result.iterations = SOLVED, iterations
    for j in range(18):
        result.acceleration[j] = bounded.value[_BASE + j]
    for joint in range(12):
        result.torque[joint] = bounded.value[_TORQUE + joint]
    for leg in range(4):
        for i in range(3):
            force = 0.0
            for axis in range(3 if request.stance[leg] else 0):
                force += (
                    bounded.value[_FORCE + 3 * leg + axis] * request.contact_frame[leg, axis, i]
                )
            result.forces[leg, i] = force
    strict = rest = 0.0
    for j in range(DIRECTIONS):
        strict += (1.0 - bounded.is_spare[j]) * bounded.step[j] ** 2
    for i in range(ROWS):
        rest += (work.weight[i] * (bounded.value[i] - work.target[i])) ** 2
    result.slacks[0] = result.slacks[1] = result.slacks[2] = 0.0
    result.slacks[3], result.slacks[4] = np.sqrt(strict), np.sqrt(rest)
    return True


@kernel
def _eliminate_legs(dynamics: Dynamics, limits: Limits, request: Request, bounded: DualSet) -> None:
    """Fill in v̇ along every line, such that each foot does what level 3 or 4 asks of it."""
    tableau = bounded.tableau
    for line in range(_LINES):
        for i in range(ROWS):
            tableau[line, i] = 0.0
    for j in range(6):
        tableau[_BASE_LINE + j, _BASE + j] = 1.0
    for leg in range(4):
        lift = give = 0.0
        sinks = request.stance[leg] and request.soft[leg]
        if sinks:
            compliance, coasting = _ground_law(request, leg)
            lift, give = compliance * coasting, compliance * dynamics.mass_matrix[0, 0]
            lift -= along(request, leg, 2, request.foot_acceleration)
        for k in range(3):
            row = _JOINT + limits.leg_joints[leg, k]
            for i in range(3):
                inverse = dynamics.leg_inverse[leg, k, i]
                for j in range(6):
                    tableau[_BASE_LINE + j, row] -= inverse * dynamics.foot_jacobian[leg, i, j]
                wanted = request.foot_acceleration[leg, i] - dynamics.foot_drift[leg, i]
                if sinks:
                    wanted += lift * request.contact_frame[leg, 2, i]
                    tableau[3 * leg + 2, row] -= inverse * give * request.contact_frame[leg, 2, i]
                elif not request.stance[leg]:
                    tableau[3 * leg + i, row] = inverse / request.swing_weight
                tableau[ORIGIN, row] += inverse * wanted


@kernel
def _ground_law(request: Request, leg: int) -> tuple[float, float]:
    """The soft law with δ_d eliminated: δ̈ = compliance·(normal force − coasting force)."""
    horizon, stiffness, damping = request.law_horizon, request.stiffness[leg], request.damping[leg]
    sinkage, rate = request.sinkage[leg], request.sinkage_rate[leg]
    coasting = stiffness * (sinkage + horizon * rate) + damping * rate
    compliance = 1.0 / (horizon * (0.5 * stiffness * horizon + damping))
    return compliance, coasting - horizon * request.force_rate[leg]


@kernel
def _add_forces_and_tasks(
    dynamics: Dynamics, limits: Limits, request: Request, bounded: DualSet
) -> None:
    tableau, inertia, mass = bounded.tableau, dynamics.mass_matrix, dynamics.mass_matrix[0, 0]
    set_line(tableau, ORIGIN, 1.0, dynamics.bias, 0)
    for j in range(6):
        tableau[ORIGIN, j] -= request.base_wrench[j]
        tableau[ORIGIN, _TASK + j] = -request.base_target[j]
        set_line(tableau, _BASE_LINE + j, 1.0, inertia, j)
        for i in range(6):
            tableau[_BASE_LINE + j, _TASK + i] = request.base_rows[i, j]
    for line in range(ORIGIN, _LINES):
        for joint in range(12):
            add_line(tableau, line, tableau[line, _JOINT + joint], inertia, 6 + joint)
    for line in range(ORIGIN):
        for k in range(3):
            joint = limits.leg_joints[line // 3, k]
            add_line(tableau, line, tableau[line, _JOINT + joint], inertia, 6 + joint)
    for leg in range(4):
        for axis in range(3 if request.stance[leg] else 0):
            line = 3 * leg + axis
            tableau[line, _FORCE + line] = mass
            for k in range(3):
                force = mass * request.contact_frame[leg, axis, k]
                add_line(tableau, line, -force, dynamics.foot_jacobian, 3 * leg + k)
        for face in range(4 if request.stance[leg] else 0):
            tableau[3 * leg + face // 2, _FACE + 4 * leg + face] = mass if face % 2 else -mass
            tableau[3 * leg + 2, _FACE + 4 * leg + face] = -mass * request.friction[leg]


@kernel
def _meet_equalities(dynamics: Dynamics, request: Request, work: ReducedStep) -> bool:
    """Gauss-Jordan: base lines meet level 1, then force lines become the strict rows' errors."""
    tableau = work.bounded.tableau
    for line in range(_LINES):
        work.is_open[line] = line >= _BASE_LINE or (line < ORIGIN and request.stance[line // 3])
    for equality in range(6 + request.strict_rows):
        if equality < 6:
            row, first, last = equality, _BASE_LINE, _LINES
            size = dynamics.mass_matrix[row, row]
        else:
            row, first, last = _TASK + equality - 6, 0, ORIGIN
            size = 0.0
            for j in range(6):
                size += abs(request.base_rows[equality - 6, j])
        pivot, largest = -1, _SMALLEST_PIVOT * size
        for line in range(first, last):
            if work.is_open[line] and abs(tableau[line, row]) > largest:
                pivot, largest = line, abs(tableau[line, row])
        if pivot < 0:
            return False
        work.is_open[pivot] = False
        set_line(tableau, pivot, 1.0 / tableau[pivot, row], tableau, pivot)
        for line in range(_LINES):
            if line != pivot and (line <= ORIGIN or work.is_open[line]):
                add_line(tableau, line, -tableau[line, row], tableau, pivot)
    return True


@kernel
def _minimise_rest(dynamics: Dynamics, request: Request, work: ReducedStep) -> bool:
    """Gram-Schmidt in level 5's norm: the lines still open become its spare directions."""
    tableau, mass = work.bounded.tableau, dynamics.mass_matrix[0, 0]
    heaviest = abs(request.torque_weight) * mass
    for joint in range(12):
        work.weight[_TORQUE + joint] = request.torque_weight
    for leg in range(4):
        for axis in range(3):
            weight = target = 0.0
            if request.stance[leg]:
                weight = request.force_weight[leg, axis]
                target = along(request, leg, axis, request.force_target)
            work.weight[_FORCE + 3 * leg + axis] = weight
            work.target[_FORCE + 3 * leg + axis] = target
            heaviest = max(heaviest, abs(weight) * mass)
    for i in range(6):
        work.weight[_TASK + i] = i >= request.strict_rows
        for j in range(6):
            heaviest = max(heaviest, work.weight[_TASK + i] * abs(request.base_rows[i, j]))
    for spare in range(DIRECTIONS):
        work.bounded.is_spare[spare] = work.is_open[spare]
        if not work.is_open[spare]:
            continue
        for i in range(ROWS):
            work.probe[i] = work.weight[i] * work.weight[i] * tableau[spare, i]
        size = dot_lines(work.probe, 0, tableau, spare)
        if not size > (_SMALLEST_PIVOT * heaviest) ** 2:
            return False
        scale = 1.0 / np.sqrt(size)
        set_line(tableau, spare, scale, tableau, spare)
        for line in range(ORIGIN + 1):
            if line > spare or not work.is_open[line]:
                overlap = scale * dot_lines(work.probe, 0, tableau, line)
                add_line(tableau, line, -overlap, tableau, spare)
        add_line(tableau, ORIGIN, scale * dot_lines(work.probe, 0, work.target, 0), tableau, spare)
    return True


@kernel
def _set_bounds(dynamics: Dynamics, limits: Limits, request: Request, bounded: DualSet) -> None:
    lower, upper, per_mass = bounded.lower, bounded.upper, 1.0 / dynamics.mass_matrix[0, 0]
    for i in range(ROWS):
        lower[i], upper[i], bounded.scale[i] = -np.inf, np.inf, 0.0
    for joint in range(12):
        lower[_TORQUE + joint], upper[_TORQUE + joint] = -limits.torque[joint], limits.torque[joint]
        lower[_JOINT + joint], upper[_JOINT + joint] = acceleration_bounds(dynamics, limits, joint)
        bounded.scale[_TORQUE + joint], bounded.scale[_JOINT + joint] = 4.0 * per_mass, 0.05
    for leg in range(4):
        if request.stance[leg]:
            row = _FORCE + 3 * leg + 2
            lower[row], upper[row] = request.min_force[leg], request.max_force[leg]
            bounded.scale[row] = per_mass
            for row in range(_FACE + 4 * leg, _FACE + 4 * leg + 4):
                upper[row], bounded.scale[row] = 0.0, per_mass
