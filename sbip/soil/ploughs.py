"""The rows of a link that is buried in sand.

Sand's wrench depends only on the direction of a link's twist, and would chatter or creep at rest.
So it acts through a stiff spring, and is bounded by a limit surface that is exact for the motion
along which the link has lately yielded, and for its reverse. That motion turns as it yields.
"""

import math

from sbip.soil.contacts import buried_face, deeper_end, exposed
from sbip.soil.elements import Neck, add_sphere, add_tube, column, resist, set_element
from sbip.soil.granular import slope_factor
from sbip.soil.laws import ELASTIC_GIVE
from sbip.soil.limit_surface import fit_surface, inner6
from sbip.soil.links import aim_row, along_link, point_velocity
from sbip.soil.rows import add_block, claim
from sbip_kernels.compiled import Box, Record, kernel
from sbip_kernels.vectors import Triple, dot, minus, moved, norm, row, set_row, store, times, triple

_TURNING = 5e-4  # m of yielding, over which the motion turns
_LEAST = 1e-4  # of a link's strength: what resists it where nothing leads
_NOTHING = 1e-9  # N


@kernel
def _neck(world: Record, ball: Record, index: int) -> Neck:
    if index >= ball.neck_count:
        return (0.0, 0.0, 0.0), 1.0
    way = minus(triple(world.balls[ball.necks[index]].centre), triple(ball.centre))
    return times(1 / norm(way), way), ball.neck_cosines[index]


@kernel
def _is_in_sand(world: Record, index: int, floor: float) -> bool:
    """Whether a ball is. If so, the next elements are in its sand."""
    ball, elements = world.balls[index], world.elements
    elements.hardness = world.soils[ball.soil].hardness
    if ball.sinkage <= floor or elements.hardness == 0:
        return False
    if elements.count == 0:
        world.sunk_ball = index
    return True


@kernel
def _gather(world: Record, link: Record) -> int:
    """Lay out a link's elements. Returns how many are its first ball's."""
    elements, apart = world.elements, 0
    elements.count = 0
    for index in range(link.balls[0], link.balls[1]):
        ball = world.balls[index]
        if _is_in_sand(world, index, ball.floor):
            centre, depth, up = triple(ball.centre), ball.sinkage - ball.radius, triple(ball.normal)
            necks, way = (_neck(world, ball, 0), _neck(world, ball, 1)), triple(link.plough.motion)
            add_sphere(elements, centre, ball.radius, depth, ball.floor, up, way, necks)
            apart = elements.count if index == link.balls[0] else apart
    for number in range(link.bars[0], link.bars[1]):
        bar = world.bars[number]
        index = deeper_end(world, bar)
        ball = world.balls[index]
        if bar.solid < 0 and _is_in_sand(world, index, ball.floor):
            start, span, depth = exposed(world, bar, ball)
            add_tube(elements, start, span, bar.radius, depth, ball.floor, triple(ball.normal))
    for number in range(link.solids[0], link.solids[1]):
        solid = world.solids[number]
        for place in range(solid.faces[0], solid.faces[1] if solid.is_near else 0):
            face, floor, sunk = world.faces[place], 0.0, 0
            index = face.balls[0]
            for corner in range(3):
                ball = world.balls[face.balls[corner]]
                floor, sunk = floor + ball.floor, sunk + (ball.sinkage > 0)
                index = face.balls[corner] if ball.sinkage > world.balls[index].sinkage else index
            floor /= max(sunk, 1)
            if _is_in_sand(world, index, floor):
                area, depth, point = buried_face(world, face, floor)
                normal = along_link(link, triple(face.normal))
                set_element(elements, elements.count, point, normal, area, depth)
                elements.count += 1
    return apart


@kernel
def _find_frame(plough: Record, elements: Record, apart: int) -> float:
    """Set the centre and gyration of the elements, by their strength. Returns its sum."""
    strength = first = size = 0.0
    origin = column(elements.points, 0)
    centre = squares = products = (0.0, 0.0, 0.0)
    for i in range(elements.count):
        (x, y, z), weight = minus(column(elements.points, i), origin), elements.strengths[i]
        strength, first = strength + weight, first + weight * (i < apart)
        centre, size = moved(centre, (x, y, z), weight), size + weight * elements.areas[i]
        squares = moved(squares, (x * x, y * y, z * z), weight)
        products = moved(products, (x * y, x * z, y * z), weight)
    if not strength > _NOTHING:
        return 0.0
    x, y, z = times(1 / strength, centre)
    xx, yy, zz = minus(times(1 / strength, squares), (x * x, y * y, z * z))
    xy, xz, yz = minus(times(1 / strength, products), (x * y, x * z, y * z))
    own, root = size / (12 * strength) + 1e-10, plough.gyration
    root[0, 0] = math.sqrt(yy + zz + own)
    root[1, 0], root[2, 0] = -xy / root[0, 0], -xz / root[0, 0]
    root[1, 1] = math.sqrt(xx + zz + own - root[1, 0] ** 2)
    root[2, 1] = (-yz - root[1, 0] * root[2, 0]) / root[1, 1]
    root[2, 2] = math.sqrt(xx + yy + own - root[2, 0] ** 2 - root[2, 1] ** 2)
    store(plough.centre, moved(origin, (x, y, z), 1.0))
    plough.first_share = first / strength
    return strength


@kernel
def _add_plough(world: Record, index: int, apart: int, ball: Record) -> None:
    rows, link, soil = world.rows, world.links[index], world.soils[ball.soil]
    plough, elements, up = link.plough, world.elements, triple(ball.normal)
    strength = _find_frame(plough, elements, apart)
    if strength == 0:
        return
    centre, root, motion = triple(plough.centre), plough.gyration, plough.motion
    spin = triple(link.twist)
    scaled = dot(column(root, 0), spin), dot(column(root, 1), spin), dot(column(root, 2), spin)
    twist = point_velocity(world, link, centre) + scaled
    if plough.claims[0].step != rows.step - 1 and plough.preload == 0:  # it has just entered
        for i in range(6):
            motion[i], plough.spring[i] = twist[i] - (1e-6 * up[i] if i < 3 else 0.0), 0.0
        plough.flow = math.sqrt(inner6(motion, motion))
    size, speed = math.sqrt(inner6(motion, motion)), 0.0
    for i in range(6):
        motion[i] /= size
        speed += motion[i] * twist[i]
    z = motion[5] / root[2, 2]
    y = (motion[4] - root[2, 1] * z) / root[1, 1]
    spin = (motion[3] - root[1, 0] * y - root[2, 0] * z) / root[0, 0], y, z
    ram = soil.density * max(speed, 0.0) ** 2
    resist(elements, apart, centre, (triple(motion), spin), up, soil.friction, ram)

    for side in range(2):
        way, wrench = times(1.0 - 2 * side, triple(motion)), plough.wrenches[side]
        kept = slope_factor(up, triple(world.up), way, soil.friction)
        set_row(plough.first_forces, side, times(kept, row(elements.first_forces, side)))
        x, y, z = times(kept, row(elements.moments, side))
        wrench[0], wrench[1], wrench[2] = times(kept, row(elements.forces, side))
        wrench[3] = x / root[0, 0]
        wrench[4] = (y - root[1, 0] * wrench[3]) / root[1, 1]
        wrench[5] = (z - root[2, 0] * wrench[3] - root[2, 1] * wrench[4]) / root[2, 2]
    if plough.preload > 0:
        for i in range(6):
            plough.spring[i] = (
                plough.wrenches[0, i] * plough.preload / norm(row(plough.wrenches, 0))
            )

    slot, nothing = claim(rows, plough.claims[0], 6), (0.0, 0.0, 0.0)
    for i in range(6):
        force = 1.0 * (i == 0), 1.0 * (i == 1), 1.0 * (i == 2)
        aim_row(world, slot + i, index, centre, force, nothing if i < 3 else column(root, i - 3))
    plough.stiffness = max(world.load, strength) / ELASTIC_GIVE
    plough.gain = plough.stiffness * (soil.retardation + rows.timestep)
    plough.block = rows.block_count
    block = add_block(rows, slot, plough.spring, plough.gain)
    block.flow = plough.flow
    fit_surface(block, motion, plough.wrenches, _LEAST * strength)


@kernel
def add_sand(box: Box) -> None:
    world = box[0]
    for index in range(world.tree.links[0], world.tree.links[1]):
        apart = _gather(world, world.links[index])
        if world.elements.count > 0:
            _add_plough(world, index, apart, world.balls[world.sunk_ball])
        world.links[index].plough.preload = 0.0


@kernel
def first_ball_force(rows: Record, plough: Record) -> Triple:
    """Between the solve and `settle_plough`: the part of the force that is on the first ball."""
    if plough.claims[0].step != rows.step:
        return 0.0, 0.0, 0.0
    block = rows.blocks[plough.block]
    ahead, force = (1 + inner6(block.direction, plough.motion)) / 2, triple(block.force)
    force = times(plough.first_share, force)
    for side, share in enumerate((ahead, 1 - ahead)):
        rest = moved(
            row(plough.first_forces, side), row(plough.wrenches, side), -plough.first_share
        )
        force = moved(force, rest, share)
    return force


@kernel
def settle_plough(rows: Record, plough: Record) -> None:
    """After the solve: load the spring, and turn the motion by as much as the link has yielded."""
    if plough.claims[0].step != rows.step:
        return
    block, h = rows.blocks[plough.block], rows.timestep
    plough.flow, share = block.flow, -math.expm1(-h * block.flow / _TURNING)
    is_reversed = block.flow > 0 and inner6(block.direction, plough.motion) < 0
    for i in range(6):
        plough.spring[i] += h * plough.stiffness * (block.force[i] - plough.spring[i]) / plough.gain
        before = -plough.motion[i] if is_reversed else plough.motion[i]
        plough.motion[i] = before + share * (block.direction[i] - before)
