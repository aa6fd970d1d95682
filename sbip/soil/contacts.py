"""The rows of ground that follows a law of pressure: springs, foam, curves and Bekker's soils."""

import math

from sbip.core.signals import Array
from sbip.soil.elements import buried_part, buried_triangle
from sbip.soil.laws import STROKE_NODES
from sbip.soil.links import aim_contact, aim_row, along_link, on_link, point_velocity
from sbip.soil.records import EDGES, PIECES, SUCTION, SURFACE, WALLS
from sbip.soil.rows import add_pair, add_row, add_stop, claim, implicit_shares, row_speed
from sbip.soil.tables import look_up
from sbip_kernels.compiled import Box, Record, kernel
from sbip_kernels.vectors import Triple, dot, minus, moved, norm, row, times, triple

APPROACH = 10.0  # m/s: a point gets its rows once it could touch within a step at this speed
STUCK = 1e9  # N·s/m per N of load: the gain of friction that does not give
_SUDDEN = 1.0  # m/s: vertices are many, so one is allowed only this much more than its own speed
_SHALLOWEST = 1e-5  # m


@kernel
def contact_point(ball: Record) -> Triple:
    return moved(triple(ball.centre), triple(ball.normal), -ball.radius)


@kernel
def _cap_area(radius: float, depth: float) -> float:
    cap = min(depth, radius)
    return math.pi * cap * (2 * radius - cap)


@kernel
def _bearing_modulus(world: Record, soil: Record, width: float) -> float:
    return soil.bearing_modulus + soil.cohesive_modulus * (1 / width - 1 / world.foot_radius)


@kernel
def _plan_area(world: Record, ball: Record, depth: float) -> float:
    if ball.radius > 0:
        return _cap_area(ball.radius, depth)
    return ball.bearing * math.pi * world.foot_radius**2 * (depth > 0)


@kernel
def _loaded_depth(soil: Record, pressed: float, deepest: float) -> tuple[float, float]:
    """Where fresh ground bore what this ground does, `pressed` past where it springs back to.

    The second value is the slope of the first.
    """
    depth = pressed / soil.rebound
    if soil.unloading[-1] == 0 or not 0 < depth <= deepest * (1 + 1e-9):
        return depth, 1 / soil.rebound
    place = (STROKE_NODES - 1) * depth / deepest
    i = min(int(place), STROKE_NODES - 2)
    rise = soil.unloading[i + 1] - soil.unloading[i]
    return deepest * (soil.unloading[i] + rise * (place - i)), rise * (
        STROKE_NODES - 1
    ) / soil.rebound


@kernel
def _add_ball(world: Record, tables: Array, ball: Record) -> None:
    rows, soil, h = world.rows, world.soils[ball.soil], world.rows.timestep
    sinkage, normal, point = ball.sinkage - soil.cover, triple(ball.normal), contact_point(ball)
    is_hard = soil.is_rigid and not ball.is_resolved  # the law is a foot's: more would dent it
    if sinkage < -APPROACH * h or not (ball.meets_rigid if is_hard else ball.bearing > 0):
        return
    rate = -dot(point_velocity(world, world.links[ball.link], point), normal)
    # Soil springs back by `rebound` of its deepest sinkage.
    depth, slot = sinkage, -1
    if soil.rebound < 1 and not is_hard:
        depth -= max((1 - soil.rebound) * ball.deepest, ball.floor)
    if ball.radius > 0 or depth >= -h * (2 * max(rate, 0.0) + _SUDDEN):
        slot = claim(rows, ball.claims[SURFACE], 3)
        aim_contact(world, slot, ball.link, point, normal)
        if is_hard:
            add_stop(rows, slot, -sinkage, world.load)
            add_pair(rows, slot + 1, (0.0, 0.0), STUCK * world.load, 0.0, soil.friction)
        else:
            _add_bearing(world, tables, ball, slot, depth, rate)
    if soil.suction > 0 and sinkage > 0 and depth > -world.foot_radius and not is_hard:
        hold = soil.suction * _plan_area(world, ball, sinkage)
        pull = claim(rows, ball.claims[SUCTION], 1)
        aim_row(world, pull, ball.link, point, normal, (0.0, 0.0, 0.0))
        add_row(rows, pull, 0.0, STUCK * hold, -hold, 0.0)
        rows.opposed[pull] = slot


@kernel
def _add_bearing(
    world: Record, tables: Array, ball: Record, slot: int, depth: float, rate: float
) -> None:
    """The law's force and its friction. `depth` is below where the soil springs back to."""
    rows, soil, h = world.rows, world.soils[ball.soil], world.rows.timestep
    pressed = max(depth, 0.0)
    # Only the part of the last step that was spent in the ground counts towards the rate.
    rate = min(rate, pressed / h) if depth > 0 else 0.0
    loaded, steepness = _loaded_depth(soil, pressed, ball.deepest)
    force, stiffness, damping = look_up(tables[ball.soil], soil.span, loaded, rate)
    bearing = ball.bearing
    if soil.bearing_modulus > 0:  # the table is a foot's pressure times its area
        loaded = max(loaded, _SHALLOWEST)
        bearing = _plan_area(world, ball, loaded) / _cap_area(world.foot_radius, loaded)
        bearing *= _bearing_modulus(world, soil, ball.width) / soil.bearing_modulus
    bearing *= math.exp(ball.wedging)
    if not ball.is_resolved and rate > 0 and ball.sinkage >= ball.deepest:
        steepness = 1.0
    stiffness, damping = bearing * max(stiffness, 0.0) * steepness, bearing * max(damping, 0.0)
    spring_share, damper_share = implicit_shares(rows, slot, stiffness, damping)
    if not ball.is_resolved:
        # A bounce of few steps would gain energy where it begins. Its neighbours quicken it.
        phase = math.sqrt(world.touching * stiffness * h * rows.mobility[slot])
        spring_share = min(phase + world.hold, 1.0)
    gain = h * spring_share * stiffness + damper_share * damping
    bias = bearing * force - damper_share * damping * rate + gain * (depth - pressed) / h
    add_row(rows, slot, bias, gain, 0.0, math.inf)

    # Soil resists a buried ball with a stress that grows with depth, on its frontal area.
    buried = max(ball.sinkage - soil.cover, 0.0)
    drag = soil.drag * ball.radius * (buried**2 - max(buried - 2 * ball.radius, 0.0) ** 2)
    area = _plan_area(world, ball, buried)
    # Janosi and Hanamoto: shear strength builds up with slip.
    built = 1 - math.exp(-ball.slip / soil.shear_modulus) if soil.shear_modulus > 0 else 1.0
    grip = drag + built * soil.cohesion * area * (depth > 0)
    firmness = ball.bearing / max(soil.shear_compliance, 1 / STUCK)
    pull = -firmness * soil.stiffness
    stretch = pull * ball.shear[0], pull * ball.shear[1]
    gain = firmness * (soil.damping + h * soil.stiffness)
    add_pair(rows, slot + 1, stretch, gain, grip, built * soil.friction)


@kernel
def deeper_end(world: Record, bar: Record) -> int:
    """A bar's soil is this ball's, and its surface the tangent plane there."""
    first, last = bar.balls[0], bar.balls[1]
    return first if world.balls[first].sinkage > world.balls[last].sinkage else last


@kernel
def exposed(world: Record, bar: Record, ball: Record) -> tuple[Triple, Triple, float]:
    """The start, span and starting depth of what its balls do not hide of a bar."""
    link = world.links[bar.link]
    span = along_link(link, minus(row(bar.ends, 1), row(bar.ends, 0)))
    start = moved(on_link(link, row(bar.ends, 0)), span, bar.hidden[0])
    depth = ball.sinkage - ball.radius - dot(minus(start, triple(ball.centre)), triple(ball.normal))
    return start, times(1 - bar.hidden[0] - bar.hidden[1], span), depth


@kernel
def _add_resistance(
    world: Record, held: Record, link: int, ball: Record, point: Triple, most: float, grip: float
) -> None:
    """Soil that yields for good under `most`, and sideways under `grip` and friction."""
    rows, slot, gain = world.rows, claim(world.rows, held, 3), STUCK * world.load
    aim_contact(world, slot, link, point, triple(ball.normal))
    add_row(rows, slot, 0.0, gain, 0.0, most)
    add_pair(rows, slot + 1, (0.0, 0.0), gain, grip, world.soils[ball.soil].friction)


@kernel
def _add_bar(world: Record, bar: Record) -> None:
    """A spring or a foam does not resist a bar, which follows its end into the dent."""
    ball = world.balls[deeper_end(world, bar)]
    soil = world.soils[ball.soil]
    if ball.sinkage <= 0 or soil.bearing_modulus + soil.drag == 0:
        return
    start, span, depth = exposed(world, bar, ball)
    span = times(1 / PIECES, span)
    climb = dot(span, triple(ball.normal))
    run = math.sqrt(max(dot(span, span) - climb * climb, 0.0))
    # Lying level, it bears from when its underside touches.
    sag = bar.radius * (run / norm(span)) ** 16
    for piece in range(PIECES):
        first = depth + sag - piece * climb
        begin, end = buried_part(first, first - climb, 0.0)
        if end > begin:
            upper, lower = first - begin * climb, first - end * climb
            mean = (upper + lower) / 2
            share = piece + begin + (end - begin) * (upper + 2 * lower) / (6 * mean)
            plan = 2 * math.sqrt(_cap_area(sag, mean) / math.pi) + 2 * (bar.radius - sag)
            plan *= (end - begin) * run
            most = _bearing_modulus(world, soil, ball.width) * mean**soil.exponent * plan
            grip = soil.drag * mean * 2 * bar.radius * (end - begin) * abs(climb)
            held, point = bar.claims[EDGES + piece], moved(start, span, share)
            _add_resistance(world, held, bar.link, ball, point, most, grip + soil.cohesion * plan)


@kernel
def buried_face(world: Record, face: Record, floor: float) -> tuple[float, float, Triple]:
    """The area that is below `floor`, and that part's mean depth and centre of pressure."""
    a, b, c = world.balls[face.balls[0]], world.balls[face.balls[1]], world.balls[face.balls[2]]
    share, depth, point = buried_triangle(
        triple(a.centre),
        triple(b.centre),
        triple(c.centre),
        (a.sinkage, b.sinkage, c.sinkage),
        floor,
    )
    return share * face.area, depth, point


@kernel
def _add_solid(world: Record, solid: Record) -> None:
    """Share its underside's plan area among its vertices, and add the drag on its front."""
    link, deepest = world.links[solid.link], solid.balls[0] + solid.props
    for index in range(deepest, solid.balls[1]):
        world.balls[index].bearing = 0.0
        deepest = index if world.balls[index].sinkage > world.balls[deepest].sinkage else deepest
    ball = world.balls[deepest]
    up, drag = triple(ball.normal), world.soils[ball.soil].drag
    if ball.sinkage - world.soils[ball.soil].cover < -APPROACH * world.rows.timestep and (
        world.relief.patch_count == 0
    ):
        return
    way = point_velocity(world, link, on_link(link, triple(solid.centre)))
    way = moved(moved(way, up, -dot(way, up)), (1.0, 0.0, 0.0), 1e-9)
    way, front, centre = times(1 / norm(way), way), 0.0, (0.0, 0.0, 0.0)
    for index in range(solid.faces[0], solid.faces[1]):
        face = world.faces[index]
        normal = along_link(link, triple(face.normal))
        feet = max(-dot(normal, up) - 1e-9, 0.0) * face.area / (math.pi * world.foot_radius**2)
        for corner in range(3):
            world.balls[face.balls[corner]].bearing += feet / 3
        if drag > 0 and dot(normal, way) > 0:
            area, depth, point = buried_face(world, face, 0.0)
            volume = area * depth * dot(normal, way)
            front, centre = front + volume, moved(centre, point, volume)
    if front > 0:
        point = times(1 / front, centre)
        _add_resistance(world, solid.claims[1], solid.link, ball, point, 0.0, drag * front)


@kernel
def add_pressures(box: Box, tables: Array) -> None:
    world = box[0]
    for index in range(world.tree.links[0], world.tree.links[1]):
        link = world.links[index]
        for number in range(link.solids[0], link.solids[1]):
            if world.solids[number].is_near:
                _add_solid(world, world.solids[number])
    for index in range(world.near_count):
        _add_ball(world, tables, world.balls[world.near[index]])
    for index in range(world.tree.links[0], world.tree.links[1]):
        for number in range(world.links[index].bars[0], world.links[index].bars[1]):
            if world.bars[number].solid < 0:
                _add_bar(world, world.bars[number])


@kernel
def slip_speed(rows: Record, ball: Record) -> float:
    """After the solve: the greatest among its contacts that bear."""
    slip = 0.0
    for index in range(WALLS + 3):
        slot = ball.claims[index].slot
        if index != SUCTION and ball.claims[index].step == rows.step and rows.force[slot] > 0:
            slip = max(slip, row_speed(rows, slot + 1) ** 2 + row_speed(rows, slot + 2) ** 2)
    return math.sqrt(slip)


@kernel
def settle_ball(world: Record, ball: Record) -> None:
    """After the solve: stretch the sideways spring, and add to the slip."""
    rows, soil, held = world.rows, world.soils[ball.soil], ball.claims[SURFACE]
    if held.step != rows.step or ball.sinkage <= 0:
        return
    if soil.shear_compliance > 0 and ball.bearing > 0:
        for side in range(2):
            stretch = soil.shear_compliance * rows.force[held.slot + 1 + side] / ball.bearing
            ball.shear[side] = (soil.damping * ball.shear[side] - rows.timestep * stretch) / (
                soil.damping + rows.timestep * soil.stiffness
            )
    if soil.shear_modulus > 0:
        ball.slip += rows.timestep * slip_speed(rows, ball)
