"""The compiled calls of the simulation: what a substep adds to the soil's, and a tick's truth."""

import math

from sbip.core.signals import Array
from sbip.sim.crossing import add_crossings
from sbip.sim.joints import add_drive, add_end_stop
from sbip.sim.points import base_axis
from sbip.sim.records import DOFS, DRIVE, GROUND, TRUNK_POINTS
from sbip.sim.transmission import transmit
from sbip.soil.contacts import contact_point, slip_speed
from sbip.soil.links import find_twist, invert_mass, linear, point_velocity
from sbip.soil.locating import locate_tree
from sbip.soil.ploughs import first_ball_force
from sbip.soil.records import SUCTION
from sbip.soil.relief import smooth_surface, step_level
from sbip.soil.rows import EXACTLY, clear_rows, solve_rows
from sbip.soil.world import predict, settle
from sbip_kernels.compiled import Box, Record, kernel
from sbip_kernels.vectors import (
    Triple,
    cross,
    dot,
    minus,
    moved,
    norm,
    rotate,
    row,
    set_row,
    triple,
)

SOUND, BAD_COMMAND, BLOWN_UP = 0, 1, 2
FASTEST = 1e4  # m/s or rad/s: no robot gets here but by a numerical blow-up


@kernel
def read_pose(
    box: Box,
    grids: Array,
    qpos: Array,
    qvel: Array,
    xpos: Array,
    xmat: Array,
    cdof: Array,
    com: Array,
) -> None:
    """Take over MuJoCo's kinematics, and find where the robot is in the ground."""
    world = box[0]
    body = world.body
    for i in range(DOFS):
        body.velocity[i] = qvel[i]
    for joint in range(12):
        body.angles[joint] = qpos[7 + joint]
    for leg in range(4):
        set_row(body.knee_positions, leg, row(xpos, body.knees[leg]))
    for axis in range(3):
        body.position[axis] = qpos[axis]
        for column in range(3):
            body.rotation[axis, column] = xmat[1, 3 * axis + column]
    locate_tree(world, grids, 0, xpos, xmat, cdof, com, qvel)


@kernel
def begin_substep(
    box: Box, command: Array, composite: Array, armature: Array, bias: Array, applied: Array
) -> bool:
    """Add the rows of the joints and legs, and say whether the command is sound."""
    world = box[0]
    rows, body = world.rows, world.body
    if not is_finite(command):
        return False
    apply_push(world, applied)
    for joint in range(12):
        if world.drives.is_flexible:
            applied[6 + joint] = transmit(world, command, joint)
        else:
            applied[6 + joint] = -world.drives.viscous[joint] * body.velocity[6 + joint]
    for i in range(DOFS):
        body.free_force[i] = applied[i] - bias[i]
    invert_mass(world, composite, armature)
    clear_rows(rows, GROUND)
    predict(world, body.free_force)
    for joint in range(12):
        if not world.drives.is_flexible:
            add_drive(world, command, joint)
        add_end_stop(world, joint)
    add_crossings(world)
    return True


@kernel
def _tally_foot(world: Record, leg: int) -> None:
    """Add a foot's force and slip to the tick's means."""
    rows, tick, share = world.rows, world.tick, 1 / world.substeps
    foot = world.balls[world.body.feet[leg]]
    link, normal = world.links[foot.link], triple(foot.normal)
    force, slip = first_ball_force(rows, link.plough), slip_speed(rows, foot)
    load = max(dot(force, normal), 0.0)
    if load > 0:
        find_twist(world, link, rows.velocity)
        motion = point_velocity(world, link, contact_point(foot))
        slip = max(slip, norm(moved(motion, normal, -dot(motion, normal))))
    for index in range(len(foot.claims)):
        if foot.claims[index].step == rows.step:
            first = foot.claims[index].slot
            load += max(rows.force[first], 0.0)
            for slot in range(first, first + (1 if index == SUCTION else 3)):
                force = moved(force, linear(world.unit_wrenches[slot]), rows.force[slot])
    set_row(tick.foot_force, leg, moved(row(tick.foot_force, leg), force, share))
    tick.normal_force[leg] += share * load
    tick.foot_slip[leg] += share * slip


@kernel
def finish_substep(box: Box, applied: Array) -> int:
    """Solve the rows, and add their generalised force to `applied`."""
    world = box[0]
    rows, body = world.rows, world.body
    solve_rows(rows, *EXACTLY)
    for i in range(DOFS):
        if not abs(rows.velocity[i]) < FASTEST:
            return BLOWN_UP

    for index in range(rows.count):
        first = rows.active[index]
        for slot in range(first, first + rows.width[first]):
            power = 0.0
            for i in range(DOFS):
                force = rows.jacobian[slot, i] * rows.force[slot]
                applied[i] += force
                power += force * (body.velocity[i] + rows.velocity[i]) / 2
            world.ground_work += rows.timestep * power * (slot >= GROUND)
    for leg in range(4):
        _tally_foot(world, leg)
    settle(world)
    for joint in range(12):
        if not world.drives.is_flexible:
            world.drives.torque[joint] = rows.force[DRIVE + joint]
        world.tick.torque[joint] += world.drives.torque[joint] / world.substeps
    for axis in range(3):
        change = rows.velocity[axis] - body.velocity[axis]
        world.tick.acceleration[axis] += change / (rows.timestep * world.substeps)
    return SOUND


@kernel
def is_finite(command: Array) -> bool:
    finite = True
    for field in range(5):
        for joint in range(12):
            finite &= math.isfinite(command[field, joint])
    return finite


@kernel
def apply_push(world: Record, applied: Array) -> None:
    body, push = world.body, triple(world.push)
    arm = rotate(body.rotation, triple(body.trunk_centre))
    for axis in range(3):
        applied[axis] = push[axis]
        applied[3 + axis] = dot(base_axis(body, axis), cross(arm, push))
    for i in range(6, DOFS):
        applied[i] = 0.0


@kernel
def _clearance(relief: Record, grids: Array, point: Triple) -> float:
    """A point's distance above the undeformed surface."""
    x, y, z = point
    height, normal = smooth_surface(relief, grids, x, y)
    return (z - height - step_level(relief, grids, x, y)) * normal[2]


_INSET = 0.15  # of the way from a corner of the trunk to its middle
_CLIFF = 2.0  # the gradient over that way beyond which the corner is at a wall


@kernel
def end_tick(
    box: Box, grids: Array, time: float, qpos: Array, subtree_com: Array
) -> tuple[float, float]:
    """Write the truth. Returns the trunk's clearance and the cosine of its tilt."""
    world = box[0]
    body, tick, truth = world.body, world.tick, world.truth
    truth.time = time
    truth.q[6] = qpos[3]
    for axis in range(3):
        truth.q[axis], truth.q[3 + axis] = qpos[axis], qpos[4 + axis]
        truth.v[axis] = dot(base_axis(body, axis), triple(body.velocity))
        truth.v[3 + axis] = body.velocity[3 + axis]
        truth.com[axis] = subtree_com[1, axis]
        world.acceleration[axis], tick.acceleration[axis] = tick.acceleration[axis], 0.0
    for joint in range(12):
        truth.q[7 + joint], truth.v[6 + joint] = body.angles[joint], body.velocity[6 + joint]
        truth.torque[joint], tick.torque[joint] = tick.torque[joint], 0.0

    truth.knee_clearance = truth.trunk_clearance = math.inf
    for leg in range(4):
        foot = world.balls[body.feet[leg]]
        velocity = point_velocity(world, world.links[foot.link], contact_point(foot))
        for axis in range(3):
            truth.foot_position[leg, axis] = foot.centre[axis]
            truth.foot_velocity[leg, axis] = velocity[axis]
            truth.foot_force[leg, axis], tick.foot_force[leg, axis] = tick.foot_force[leg, axis], 0
        truth.sinkage[leg] = foot.sinkage
        truth.contacts[leg] = tick.normal_force[leg] > 0
        truth.foot_slip[leg], tick.foot_slip[leg] = tick.foot_slip[leg], 0.0
        world.normal_force[leg], tick.normal_force[leg] = tick.normal_force[leg], 0.0
        knee = row(body.knee_positions, leg)
        truth.knee_clearance = min(truth.knee_clearance, _clearance(world.relief, grids, knee))
    for index in range(TRUNK_POINTS):
        point = moved(
            triple(body.position), rotate(body.rotation, row(body.trunk_points, index)), 1.0
        )
        clearance = _clearance(world.relief, grids, point)
        if clearance < world.foot_radius:  # a nose against a wall has not fallen
            way = minus(triple(qpos), point)
            inside = moved(point, (way[0], way[1], 0.0), _INSET)
            behind = _clearance(world.relief, grids, inside)
            if behind - clearance > _CLIFF * _INSET * math.hypot(way[0], way[1]):
                clearance = behind
        truth.trunk_clearance = min(truth.trunk_clearance, clearance)
    return truth.trunk_clearance, body.rotation[2, 2]
