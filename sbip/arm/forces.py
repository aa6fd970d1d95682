"""The forces on an arm in one substep: its drives, the workpiece and a hand."""

import math

import numpy as np

from sbip.core.signals import Array
from sbip.soil.rows import (
    EXACTLY,
    UNROLLED,
    add_pair,
    add_row,
    clear_rows,
    find_response,
    implicit_shares,
    rows_layout,
    solve_rows,
)
from sbip.soil.tables import look_up
from sbip_kernels.compiled import Box, Record, kernel, layout
from sbip_kernels.vectors import Triple, cross, dot, moved, norm, triple

DOFS = UNROLLED
# Where each force is among the rows. A contact takes three slots: normal, then two tangents.
_DRIVE, _VISCOUS, _HAND = 0, DOFS, 2 * DOFS
_FACE, _BOTTOM, _SHANK, _END = _HAND + 3, _HAND + 6, _HAND + 9, _HAND + 12
_NEAR = 1e-3  # m: a contact gets its rows from this far off
_STUCK = 1e10
_FASTEST = 1e3

CELL = layout(
    rows=rows_layout(DOFS, _END),
    unit_wrench=(_END, 6),  # about the tip, of one newton in each slot
    torque_limit=DOFS,
    viscous=float,
    radius=float,
    has_surface=np.bool_,
    origin=3,  # on the surface, at the centre of any hole
    axes=(3, 3),  # rows: two tangents, then the normal
    span=float,
    friction=float,
    hole_radius=float,  # zero without a hole
    chamfer=float,
    hole_depth=float,
    hand_stiffness=float,
    hand_damping=float,
    hand=(2, 3),  # position and velocity
    twist=6,  # of the tip
    # Sums over the substeps of a tick:
    wrench=6,  # that the tool applies
    torque=DOFS,
)


@kernel
def _aim(cell: Record, jacobian: Array, slot: int, lever: Triple, direction: Triple) -> None:
    moment = cross(lever, direction)
    for axis in range(3):
        cell.unit_wrench[slot, axis], cell.unit_wrench[slot, 3 + axis] = (
            direction[axis],
            moment[axis],
        )
    for joint in range(jacobian.shape[1]):
        entry = 0.0
        for axis in range(6):
            entry += cell.unit_wrench[slot, axis] * jacobian[axis, joint]
        cell.rows.jacobian[slot, joint] = entry
    find_response(cell.rows, slot)


@kernel
def _add_contact(
    cell: Record,
    table: Array,
    jacobian: Array,
    slot: int,
    centre: Triple,
    normal: Triple,
    sinkage: float,
) -> None:
    """A ball of the tool's radius, at `centre` from the tip, under the law of a sunk foot."""
    if sinkage < -_NEAR:
        return
    rows, h, lever = cell.rows, cell.rows.timestep, moved(centre, normal, -cell.radius)
    side = cross(normal, (0.0, 1.0, 0.0) if abs(normal[1]) < 0.9 else (1.0, 0.0, 0.0))
    side = moved((0.0, 0.0, 0.0), side, 1 / norm(side))
    _aim(cell, jacobian, slot, lever, normal)
    _aim(cell, jacobian, slot + 1, lever, side)
    _aim(cell, jacobian, slot + 2, lever, cross(normal, side))
    pressed, rate = max(sinkage, 0.0), 0.0
    for axis in range(6):
        rate -= cell.unit_wrench[slot, axis] * cell.twist[axis]
    rate = min(rate, pressed / h) if sinkage > 0 else 0.0
    force, stiffness, damping = look_up(table, cell.span, pressed, rate)
    spring_share, damper_share = implicit_shares(rows, slot, stiffness, damping)
    gain = h * spring_share * stiffness + damper_share * damping
    bias = force - damper_share * damping * rate + gain * (sinkage - pressed) / h
    add_row(rows, slot, bias, gain, 0.0, math.inf)
    add_pair(rows, slot + 1, (0.0, 0.0), _STUCK, 0.0, cell.friction)


@kernel
def rim_distance(out: float, up: float, chamfer: float) -> tuple[float, float, float]:
    """The signed distance to a chamfered edge, and its normal, in a cut through a hole's axis.

    `out` is measured from the hole's wall, away from the axis, and `up` from the surface.
    """
    half = math.sqrt(0.5)
    along = (out + up + chamfer) / 2  # the chamfer runs from 0 to `chamfer`
    facing_a_corner = (out < chamfer < along) or (up > -chamfer and along < 0)
    if not facing_a_corner:
        slant = (up + chamfer - out) * half
        if slant >= max(up, -out):
            return slant, -half, half
        return (up, 0.0, 1.0) if up > -out else (-out, -1.0, 0.0)
    corner = chamfer if along > 0 else 0.0
    distance = math.hypot(out - corner, up + chamfer - corner)
    return distance, (out - corner) / distance, (up + chamfer - corner) / distance


@kernel
def _from_axis(cell: Record, point: Triple) -> tuple[float, float, Triple]:
    """A point's height over the surface, its distance from the hole's axis, and the way out."""
    normal, offset = triple(cell.axes[2]), moved(point, triple(cell.origin), -1.0)
    height = dot(offset, normal)
    across = moved(offset, normal, -height)
    distance = norm(across)
    if distance < 1e-12:
        return height, 0.0, triple(cell.axes[0])
    return height, distance, moved((0.0, 0.0, 0.0), across, 1 / distance)


@kernel
def _add_workpiece(cell: Record, table: Array, jacobian: Array, tip: Triple, rod: Triple) -> None:
    """The ball on the face, or on the rim and bottom of a hole, and the rod on the hole's edge."""
    here, normal, radius = (0.0, 0.0, 0.0), triple(cell.axes[2]), cell.radius
    height, distance, outward = _from_axis(cell, tip)
    if cell.hole_radius == 0:
        _add_contact(cell, table, jacobian, _FACE, here, normal, radius - height)
        return
    gap, out, up = rim_distance(distance - cell.hole_radius, height, cell.chamfer)
    facing = moved(moved(here, outward, out), normal, up)
    _add_contact(cell, table, jacobian, _FACE, here, facing, radius - gap)
    _add_contact(cell, table, jacobian, _BOTTOM, here, normal, radius - height - cell.hole_depth)
    if height < -cell.chamfer and distance < cell.hole_radius:
        centre = moved(here, rod, (-cell.chamfer - height) / dot(rod, normal))
        _, distance, outward = _from_axis(cell, moved(tip, centre, 1.0))
        sinkage = radius + distance - cell.hole_radius
        _add_contact(cell, table, jacobian, _SHANK, centre, moved(here, outward, -1.0), sinkage)


@kernel
def _add_hand(cell: Record, jacobian: Array, tip: Triple) -> None:
    for axis in range(3):
        direction = 1.0 * (axis == 0), 1.0 * (axis == 1), 1.0 * (axis == 2)
        _aim(cell, jacobian, _HAND + axis, (0.0, 0.0, 0.0), direction)
        pull = cell.hand_stiffness * (cell.hand[0, axis] - tip[axis])
        pull += cell.hand_damping * cell.hand[1, axis]
        add_row(cell.rows, _HAND + axis, pull, cell.hand_damping, -math.inf, math.inf)


@kernel
def apply_forces(
    box: Box, table: Array, command: Array, jacobian: Array, mujoco: tuple[Array, ...]
) -> bool:
    """Write the generalised force of one substep, and say whether the motion is still sound.

    `command` has the rows position, velocity, kp, kd and torque.
    """
    q, v, bias, applied, tip_position, tip_rotation = mujoco
    cell, joints = box[0], len(q)
    rows, tip = cell.rows, triple(tip_position)
    clear_rows(rows, _END)
    for axis in range(6):
        cell.twist[axis] = 0.0
    for i in range(joints):
        rows.velocity[i], applied[i] = v[i], 0.0
        for j in range(joints):
            rows.velocity[i] -= rows.timestep * rows.inverse_mass[i, j] * bias[j]
        for axis in range(6):
            cell.twist[axis] += jacobian[axis, i] * v[i]
        for slot in (_DRIVE + i, _VISCOUS + i):
            rows.jacobian[slot, i] = 1.0
            find_response(rows, slot)
        kp, kd, limit = command[2, i], command[3, i], cell.torque_limit[i]
        torque = command[4, i] + kp * (command[0, i] - q[i]) + kd * command[1, i]
        add_row(rows, _DRIVE + i, torque, kd, -limit, limit)
        add_row(rows, _VISCOUS + i, 0.0, cell.viscous, -math.inf, math.inf)
    if cell.hand_stiffness > 0:
        _add_hand(cell, jacobian, tip)
    if cell.has_surface:
        rod = tip_rotation[2], tip_rotation[5], tip_rotation[8]
        _add_workpiece(cell, table, jacobian, tip, rod)
    solve_rows(rows, *EXACTLY)
    for slot in range(_END):
        for i in range(joints):
            applied[i] += rows.jacobian[slot, i] * rows.force[slot]
        for axis in range(6):
            cell.wrench[axis] -= cell.unit_wrench[slot, axis] * rows.force[slot]
    sound = True
    for i in range(joints):
        cell.torque[i] += rows.force[_DRIVE + i]
        sound = sound and abs(rows.velocity[i]) < _FASTEST
    return sound
