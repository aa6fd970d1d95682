"""The compiled calls of the simulation: the stages of a substep, and the truth after a tick.

The stages are called one by one, so that those that a ground does not need are never compiled.
"""

import math

from sbip.core.signals import Array
from sbip.sim.contacts import add_surface, contact_point, locate_ball, settle_ball
from sbip.sim.hull import TRUNK
from sbip.sim.joints import add_drive, add_end_stop
from sbip.sim.obstacles import add_crest, add_edges, add_trunk_face, add_walls
from sbip.sim.ploughs import add_buried_ball, add_buried_limb, settle_ploughs
from sbip.sim.points import base_axis, on_link, point_velocity
from sbip.sim.records import DRIVE, FIRST_BALL, TRUNK_POINTS
from sbip.sim.rows import DOFS, clear_rows, solve_rows
from sbip.sim.transmission import transmit
from sbip.soil.relief import smooth_surface, step_level
from sbip_kernels.compiled import Box, Record, kernel
from sbip_kernels.vectors import Triple, cross, dot, minus, moved, triple

SOUND, BAD_COMMAND, BLOWN_UP = 0, 1, 2
FASTEST = 1e4  # m/s or rad/s: no robot gets here but by a numerical blow-up


@kernel
def read_pose(
    box: Box, grids: Array, qpos: Array, qvel: Array, xpos: Array, xmat: Array, axes: Array
) -> None:
    """Take over MuJoCo's kinematics, and find where the robot is in the ground."""
    world = box[0]
    body = world.body
    for i in range(DOFS):
        body.velocity[i] = qvel[i]
    for link in range(13):
        for i in range(3):
            body.link_origins[link, i] = xpos[body.link_bodies[link], i]
        for i in range(9):
            body.link_axes[link, i] = xmat[body.link_bodies[link], i]
    for link in range(12):
        joint = body.leg_joints[link // 3, link % 3]
        body.angles[joint] = qpos[7 + joint]
        for axis in range(3):
            body.anchors[joint, axis] = body.link_origins[1 + link, axis]
            body.axes[joint, axis] = axes[1 + joint, axis]
    for axis in range(3):
        body.position[axis] = qpos[axis]
        for column in range(3):
            body.rotation[axis, column] = xmat[1, 3 * axis + column]
    for index in range(world.ball_count):
        locate_ball(world, grids, index)


@kernel
def begin_substep(box: Box, tables: Array, command: Array, bias: Array, applied: Array) -> bool:
    """Add the rows of the joints and of the surface, and say whether the command is sound."""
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
        acceleration = 0.0
        for j in range(DOFS):
            acceleration += rows.inverse_mass[i, j] * (applied[j] - bias[j])
        rows.velocity[i] = body.velocity[i] + rows.timestep * acceleration

    clear_rows(rows)
    for joint in range(12):
        if not world.drives.is_flexible:
            add_drive(world, command, joint)
        add_end_stop(world, joint)
    for index in range(world.ball_count):
        add_surface(world, tables, index)
    return True


@kernel
def add_soil(box: Box) -> None:
    world = box[0]
    for index in range(world.ball_count):
        add_buried_ball(world, index)
    for number in range(world.bar_count):
        if world.bars[number].link != TRUNK:
            add_buried_limb(world, number)


@kernel
def add_obstacles(box: Box, grids: Array) -> None:
    world = box[0]
    has_risers = world.relief.terrace_count[0] * world.relief.terrace_count[1] > 1
    for index in range(world.ball_count):
        add_walls(world, grids, index)
    trunk_is_near = has_risers and add_trunk_face(world, grids)
    for number in range(world.bar_count):
        if trunk_is_near if world.bars[number].link == TRUNK else has_risers:
            add_edges(world, grids, number)
        if world.relief.is_curved:
            add_crest(world, grids, number)


@kernel
def finish_substep(box: Box, applied: Array) -> int:
    """Solve the rows, and add their generalised force to `applied`."""
    world = box[0]
    rows, body = world.rows, world.body
    solve_rows(rows)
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
            world.ground_work += rows.timestep * power * (slot >= FIRST_BALL)
    for index in range(world.ball_count):
        settle_ball(world, index)
    settle_ploughs(world)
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
    arm = moved(on_link(body, TRUNK, body.trunk_centre), triple(body.position), -1.0)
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
        foot = world.balls[leg]
        velocity = point_velocity(body, foot.link, contact_point(foot))
        for axis in range(3):
            truth.foot_position[leg, axis] = foot.centre[axis]
            truth.foot_velocity[leg, axis] = velocity[axis]
            truth.foot_force[leg, axis], tick.foot_force[leg, axis] = tick.foot_force[leg, axis], 0
        truth.sinkage[leg] = foot.sinkage
        truth.contacts[leg] = tick.normal_force[leg] > 0
        truth.foot_slip[leg], tick.foot_slip[leg] = tick.foot_slip[leg], 0.0
        world.normal_force[leg], tick.normal_force[leg] = tick.normal_force[leg], 0.0
        knee = triple(body.anchors[body.leg_joints[leg, 2]])
        truth.knee_clearance = min(truth.knee_clearance, _clearance(world.relief, grids, knee))
    for index in range(TRUNK_POINTS):
        point = on_link(body, TRUNK, body.trunk_points[index])
        clearance = _clearance(world.relief, grids, point)
        if clearance < body.foot_radius:  # a nose against a wall has not fallen
            way = minus(triple(qpos), point)
            inside = moved(point, (way[0], way[1], 0.0), _INSET)
            behind = _clearance(world.relief, grids, inside)
            if behind - clearance > _CLIFF * _INSET * math.hypot(way[0], way[1]):
                clearance = behind
        truth.trunk_clearance = min(truth.trunk_clearance, clearance)
    return truth.trunk_clearance, body.rotation[2, 2]
