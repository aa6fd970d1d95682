"""The rows of what is buried in soil that yields: balls in sand, and the pieces of a limb.

A force that depends only on the direction of motion would chatter or creep at rest. So each acts
through a stiff spring, and the side that leads changes only as the soil yields.
"""

import math

from sbip.sim.granular import (
    DOWN,
    NOTHING,
    Moments,
    buried_part,
    cylinder,
    leading,
    resistance,
    slope_factor,
    sphere,
    with_element,
)
from sbip.sim.points import (
    aim_contact,
    in_contact_axes,
    on_link,
    point_velocity,
    tangents,
)
from sbip.sim.records import FIRST_PLOUGH, MAX_BALLS, MAX_PLOUGHS, PIECES
from sbip.sim.rows import add_pair, add_row, add_triple, row_speed
from sbip.soil.laws import ELASTIC_GIVE
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple, dot, moved, norm, triple

_TURNING = 1e-3  # m of yielding, over which another side comes to lead
_LEAST = 1e-9  # N: keeps M regular where nothing leads


@kernel
def _motion(world: Record, index: int, link: int, point: Triple, normal: Triple) -> Triple:
    """The unit direction in which a plough moves. One that has just entered keeps its own."""
    plough = world.ploughs[index]
    motion = triple(plough.motion)
    if not plough.was_buried:
        motion = in_contact_axes(point_velocity(world.body, link, point), normal)
    size = norm(motion)
    motion = moved((0.0, 0.0, 0.0), motion, 1 / size) if size > 1e-6 else DOWN
    if not plough.was_buried:
        plough.motion[0], plough.motion[1], plough.motion[2] = motion
    return motion


@kernel
def _aim(world: Record, index: int, link: int, point: Triple, ball: Record) -> float:
    """Returns the gain of the plough's spring and damper. `ball` says which ground it is in."""
    plough = world.ploughs[index]
    plough.buried, plough.damping = True, world.soils[ball.soil].give_damping
    aim_contact(world, FIRST_PLOUGH + 3 * index, link, point, triple(ball.normal))
    return plough.damping + world.rows.timestep * world.body.load / ELASTIC_GIVE


@kernel
def _add_sand(
    world: Record, index: int, gain: float, ball: Record, moments: Moments, motion: Triple
) -> None:
    rows, slot, soil = world.rows, FIRST_PLOUGH + 3 * index, world.soils[ball.soil]
    up = in_contact_axes((0.0, 0.0, 1.0), triple(ball.normal))
    law = resistance(moments, soil.hardness * slope_factor(up, motion, soil.friction))
    for i in range(3):
        rows.upper[slot + i] = law[0][i]
        for j in range(3):
            rows.ellipsoid[slot + i, j] = law[1 + i][j] + _LEAST * (i == j)
    add_triple(rows, slot, world.ploughs[index].spring, gain)


@kernel
def add_buried_ball(world: Record, index: int) -> None:
    ball = world.balls[index]
    if ball.sinkage <= ball.floor or world.soils[ball.soil].hardness == 0:
        return
    point, normal = triple(ball.centre), triple(ball.normal)
    motion = _motion(world, index, ball.link, point, normal)
    if ball.link >= 0:
        moments, offset = sphere(ball.radius, ball.sinkage - ball.radius, ball.floor, motion)
    else:  # a level plate: its part of the belly
        area = ball.bearing * math.pi * world.body.foot_radius**2
        moments = with_element(NOTHING, DOWN, leading(DOWN, motion) * area * ball.sinkage)
        offset = -ball.radius, 0.0, 0.0
    first, second = tangents(normal)
    point = moved(moved(moved(point, normal, offset[0]), first, offset[1]), second, offset[2])
    _add_sand(world, index, _aim(world, index, ball.link, point, ball), ball, moments, motion)


@kernel
def add_buried_limb(world: Record, number: int) -> None:
    """The soil is that at the limb's deeper end, and its surface the tangent plane there."""
    bar, rows = world.bars[number], world.rows
    upper, lower = world.balls[bar.balls[0]], world.balls[bar.balls[1]]
    ball = upper if upper.sinkage > lower.sinkage else lower
    soil, normal = world.soils[ball.soil], triple(ball.normal)
    if ball.sinkage <= 0 or soil.hardness + soil.bearing_modulus + soil.drag == 0:
        return
    start = on_link(world.body, bar.link, bar.ends[0])
    span = moved(on_link(world.body, bar.link, bar.ends[1]), start, -1.0)
    # What is inside a wider ball at its end is not exposed.
    hidden = math.sqrt(max(lower.radius**2 - bar.radius**2, 0.0)) / norm(span)
    span = moved((0.0, 0.0, 0.0), span, (1 - hidden) / PIECES)
    local = in_contact_axes(span, normal)
    for piece in range(PIECES):
        index, first = MAX_BALLS + PIECES * number + piece, moved(start, span, float(piece))
        depth = ball.sinkage - ball.radius - dot(moved(first, triple(ball.centre), -1.0), normal)
        if soil.hardness > 0:
            if max(depth, depth - local[0]) + bar.radius > ball.floor:
                motion = _motion(world, index, bar.link, first, normal)
                moments, along = cylinder(bar.radius, local, depth, ball.floor, motion)
                if moments[0] + moments[3] + moments[5] > 0:
                    gain = _aim(world, index, bar.link, moved(first, span, along), ball)
                    _add_sand(world, index, gain, ball, moments, motion)
            continue
        share, mean, along = buried_part(depth, depth - local[0], 0.0)
        if share > 0:
            gain = _aim(world, index, bar.link, moved(first, span, along), ball)
            slot, spring = FIRST_PLOUGH + 3 * index, world.ploughs[index].spring
            plan = 2 * bar.radius * share * math.hypot(local[1], local[2])
            add_row(
                rows, slot, spring[0], gain, 0.0, soil.bearing_modulus * mean**soil.exponent * plan
            )
            grip = soil.drag * mean * 2 * bar.radius * share * abs(local[0]) + soil.cohesion * plan
            add_pair(rows, slot + 1, (spring[1], spring[2]), gain, grip, soil.friction)


@kernel
def settle_ploughs(world: Record) -> None:
    """After the solve: load each spring, and turn each plough by as much as it has yielded."""
    rows, h, stiffness = world.rows, world.rows.timestep, world.body.load / ELASTIC_GIVE
    for index in range(MAX_PLOUGHS):
        plough, slot = world.ploughs[index], FIRST_PLOUGH + 3 * index
        if plough.buried:
            gain, x, y, z = plough.damping + h * stiffness, 0.0, 0.0, 0.0
            for axis in range(3):
                giving = (rows.force[slot + axis] - plough.spring[axis]) / gain
                plough.spring[axis] += h * stiffness * giving
                x, y, z = y, z, row_speed(rows, slot + axis) + giving
            speed = norm((x, y, z)) + 1e-30
            share = -math.expm1(-h * speed / _TURNING)
            for axis, flow in enumerate((x, y, z)):
                plough.motion[axis] += share * (flow / speed - plough.motion[axis])
        elif plough.was_buried:
            plough.spring[0] = plough.spring[1] = plough.spring[2] = 0.0
        plough.was_buried, plough.buried = plough.buried, False
