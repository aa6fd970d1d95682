"""The rows between each ball of the robot and the surface under it, by the ground's law."""

import math

from sbip.core.signals import Array
from sbip.sim.facets import surface_distance
from sbip.sim.points import aim_contact, aim_row, on_link, point_velocity
from sbip.sim.records import BALL_SLOTS, FIRST_BALL, FIRST_PLOUGH, SUCTION, WALLS
from sbip.sim.rows import add_pair, add_row, add_stop, implicit_shares, row_speed
from sbip.soil.contacts import loaded_depth
from sbip.soil.footprints import leave_print, print_depth
from sbip.soil.relief import soil_at, step_level
from sbip.soil.tables import look_up
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple, dot, moved, triple

APPROACH = 10.0  # m/s: a point gets its rows once it could touch within a substep at this speed
_WEDGE = 2.0  # foot radii past an edge, for each factor of e in stiffness
STUCK = 1e9  # N·s/m per N of load: the gain of friction that does not give


@kernel
def locate_ball(world: Record, grids: Array, index: int) -> None:
    """Find a ball's sinkage, and the terrace, soil and footprint in which it is.

    A sunk ball keeps its terrace and soil: it would take a huge force from a higher or stiffer one.
    Dragged on under a stiffer one, its own soil firms up and wedges it out.
    """
    ball, relief = world.balls[index], world.relief
    x, y, z = on_link(world.body, ball.link, ball.local)
    travel = math.hypot(x - ball.centre[0], y - ball.centre[1])
    ball.centre[0], ball.centre[1], ball.centre[2] = x, y, z
    level, reach = step_level(relief, grids, x, y), ball.radius + APPROACH * world.rows.timestep
    distance, normal = surface_distance(relief, grids, (x, y, z - level), reach)
    if level <= ball.level or distance > 0:
        ball.level = level
    else:
        distance, normal = surface_distance(relief, grids, (x, y, z - ball.level), reach)
    sinkage, soil = ball.radius - distance, world.soils[ball.soil]
    ball.normal[0], ball.normal[1], ball.normal[2] = normal
    if sinkage <= 0:
        if index < 4 and ball.deepest[2] * soil.print_share > 0:
            depth = min(ball.deepest[2] * soil.print_share, soil.print_limit)
            leave_print(world.prints, ball.radius, ball.deepest[0], ball.deepest[1], depth)
        ball.deepest[2] = ball.floor = ball.slip = ball.shear[0] = ball.shear[1] = 0.0
    if distance < reach:
        under = soil_at(relief, x, y)
        if ball.sinkage <= 0 or world.soils[under].stiffness < soil.stiffness:
            ball.soil, soil = under, world.soils[under]
        firmer = math.log(world.soils[under].stiffness / soil.stiffness)
        ball.wedging = min(ball.wedging + travel / (_WEDGE * world.body.foot_radius), firmer)
    # A spring keeps the floor at which it began, since moving that would store energy in it.
    if index < 4 and sinkage > 0 and soil.print_share > 0:  # noqa: SIM102
        if soil.hardness > 0 or ball.deepest[2] == 0:
            ball.floor = print_depth(world.prints, ball.radius, x, y)
    if sinkage > ball.deepest[2]:
        ball.deepest[0], ball.deepest[1], ball.deepest[2] = x, y, sinkage
    ball.sinkage = sinkage


@kernel
def contact_point(ball: Record) -> Triple:
    return moved(triple(ball.centre), triple(ball.normal), -ball.radius)


@kernel
def add_surface(world: Record, tables: Array, index: int) -> None:
    rows, ball, radius = world.rows, world.balls[index], world.body.foot_radius
    h, slot, soil = rows.timestep, FIRST_BALL + BALL_SLOTS * index, world.soils[ball.soil]
    sinkage, normal = ball.sinkage - soil.cover, triple(ball.normal)
    if sinkage < -APPROACH * h:
        return
    point = contact_point(ball)
    aim_contact(world, slot, ball.link, point, normal)

    if soil.is_rigid and index >= 4:  # the law is a foot's: a heavier part would dent it
        add_stop(rows, slot, -sinkage, world.body.load)
        add_pair(rows, slot + 1, (0.0, 0.0), STUCK * world.body.load, 0.0, soil.friction)
        return

    # Soil springs back by `rebound` of its deepest sinkage, down the curve that it was loaded on.
    depth = sinkage
    if soil.rebound < 1:
        depth -= max((1 - soil.rebound) * ball.deepest[2], ball.floor)
    pressed = max(depth, 0.0)
    # Only the part of the last substep that was spent in the ground counts towards the rate.
    rate = min(-dot(point_velocity(world.body, ball.link, point), normal), pressed / h)
    rate = rate if depth > 0 else 0.0
    force, stiffness, damping = look_up(tables[ball.soil], soil.span, pressed / soil.rebound, rate)
    if soil.unloading[-1] > 0:
        loaded, steepness = loaded_depth(soil, pressed, ball.deepest[2])
        force, stiffness, damping = look_up(tables[ball.soil], soil.span, loaded, rate)
        stiffness *= steepness * soil.rebound
    bearing = ball.bearing * math.exp(ball.wedging)
    stiffness = bearing * max(stiffness, 0.0) / soil.rebound
    damping = bearing * max(damping, 0.0)
    spring_share, damper_share = implicit_shares(rows, slot, stiffness, damping)
    gain = h * spring_share * stiffness + damper_share * damping
    bias = bearing * force - damper_share * damping * rate + gain * (depth - pressed) / h
    add_row(rows, slot, bias, gain, 0.0, math.inf)

    # Soil resists a buried ball with a stress that grows with depth, on its frontal area.
    buried = max(sinkage, 0.0)
    drag = soil.drag * ball.radius * (buried**2 - max(buried - 2 * ball.radius, 0.0) ** 2)
    cap = min(buried, radius)
    area = ball.bearing * math.pi * cap * (2 * radius - cap)
    # Janosi and Hanamoto: shear strength builds up with slip.
    built = 1 - math.exp(-ball.slip / soil.shear_modulus) if soil.shear_modulus > 0 else 1.0
    grip = drag + built * soil.cohesion * area * (depth > 0)
    firmness = 1 / max(soil.shear_compliance, 1 / STUCK)
    pull = -firmness * soil.stiffness
    stretch = pull * ball.shear[0], pull * ball.shear[1]
    gain = firmness * (soil.damping + h * soil.stiffness)
    add_pair(rows, slot + 1, stretch, gain, grip, built * soil.friction)
    if soil.suction > 0 and sinkage > 0 and depth > -radius:
        hold = soil.suction * area
        aim_row(world, slot + SUCTION, ball.link, point, normal)
        add_row(rows, slot + SUCTION, 0.0, STUCK * hold, -hold, 0.0)


@kernel
def settle_ball(world: Record, index: int) -> None:
    """After the solve: stretch the sideways spring, and add to the tick's force and slip."""
    rows, ball, tick, share = world.rows, world.balls[index], world.tick, 1 / world.substeps
    h, slot, soil = rows.timestep, FIRST_BALL + BALL_SLOTS * index, world.soils[ball.soil]
    if ball.sinkage > 0:
        for side in range(2):
            stretch = h * soil.shear_compliance * rows.force[slot + 1 + side]
            gain = soil.damping + h * soil.stiffness
            ball.shear[side] = (soil.damping * ball.shear[side] - stretch) / gain
    slip, wall = 0.0, slot + WALLS
    for contact in (slot, wall, wall + 3, wall + 6, FIRST_PLOUGH + 3 * index):
        if rows.force[contact] > 0:
            across, along = row_speed(rows, contact + 1), row_speed(rows, contact + 2)
            slip = max(slip, math.sqrt(across * across + along * along))
        if index < 4:
            tick.normal_force[index] += share * max(rows.force[contact], 0.0)
            for axis in range(3):
                for row in range(contact, contact + 3):
                    tick.foot_force[index, axis] += (
                        share * rows.force[row] * rows.jacobian[row, axis]
                    )
    ball.slip += h * slip
    if index < 4:
        tick.foot_slip[index] += share * slip
        for axis in range(3):
            tick.foot_force[index, axis] += share * rows.force[slot + SUCTION] * ball.normal[axis]
