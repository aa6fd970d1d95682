"""Where the balls and solids of a tree are in the ground, and the prints that they leave."""

import math

from sbip.core.signals import Array
from sbip.soil.facets import surface_distance
from sbip.soil.footprints import RIM, leave_print, print_depth, print_share
from sbip.soil.links import along_link, find_twist, on_link
from sbip.soil.records import CYLINDER
from sbip.soil.relief import highest_near, soil_at, step_level
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import dot, moved, norm, row, store, times, triple

_WEDGE = 2.0  # foot radii past an edge, for each factor of e in stiffness


@kernel
def _locate_ball(world: Record, grids: Array, ball: Record) -> None:
    """Find a ball's sinkage, and the terrace and soil in which it is.

    A sunk ball keeps its terrace and soil: it would take a huge force from a higher or stiffer one.
    Dragged on under a stiffer one, its own soil firms up and wedges it out.
    """
    relief, (x, y, z) = world.relief, on_link(world.links[ball.link], triple(ball.local))
    travel = math.sqrt((x - ball.centre[0]) ** 2 + (y - ball.centre[1]) ** 2)
    store(ball.centre, (x, y, z))
    level, reach = step_level(relief, grids, x, y), ball.radius + world.reach * world.rows.timestep
    while True:
        distance, normal = surface_distance(relief, grids, (x, y, z - level), reach)
        if level <= ball.level or distance > 0:
            break
        level = ball.level
    ball.level = level
    store(ball.normal, normal)
    if distance < reach:
        under = soil_at(relief, x, y)
        firmer = world.soils[under].stiffness / world.soils[ball.soil].stiffness
        if ball.sinkage <= 0 or firmer <= 1:
            ball.soil, ball.wedging = under if ball.sinkage <= 0 or firmer < 1 else ball.soil, 0.0
        else:
            wedging = ball.wedging + travel / (_WEDGE * world.foot_radius)
            ball.wedging = min(wedging, math.log(firmer))
        world.touching += 1
    ball.sinkage = ball.radius - distance


@kernel
def _leave_hollow(world: Record, ball: Record, soil: Record) -> None:
    """A ball that is lifted and moves on while still buried does not take its hollow along.

    Past the hollow's wall, the soil under it is fresh. It rises no further than to touch the ball,
    so no energy is stored in it.
    """
    floor, hollow = max((1 - soil.rebound) * ball.deepest, ball.floor), ball.hollow
    if ball.sinkage >= floor or hollow[2] == 0:
        store(hollow, (ball.centre[0], ball.centre[1], floor))
        return
    apart = math.sqrt((ball.centre[0] - hollow[0]) ** 2 + (ball.centre[1] - hollow[1]) ** 2)
    wall = hollow[2] * print_share(apart / max(world.print_radius, ball.width))
    if wall < floor:
        floor = max(wall, ball.sinkage)
        ball.deepest = min(ball.deepest, floor / (1 - soil.rebound))
        ball.floor, ball.slip = min(ball.floor, floor), 0.0


@kernel
def _follow_prints(world: Record, ball: Record, soil: Record) -> None:
    """A ball leaves a print where it was deepest, as it comes out or once it has moved on."""
    radius, mark, x, y = world.print_radius, ball.mark, ball.centre[0], ball.centre[1]
    has_moved = (x - mark[0]) ** 2 + (y - mark[1]) ** 2 > (RIM * radius + ball.radius) ** 2
    has_left = mark[2] > 0 and (ball.sinkage <= 0 or (has_moved and not ball.is_resolved))
    if has_left:
        depth = min(mark[2] * soil.print_share, soil.print_limit)
        if ball.leaves_prints and depth > 0:
            leave_print(world.prints, radius, mark[0], mark[1], depth)
        mark[2] = 0.0
    if ball.sinkage <= 0:
        ball.deepest = ball.floor = ball.slip = ball.shear[0] = ball.shear[1] = 0.0
        ball.hollow[2] = 0.0
        return
    # A spring keeps the floor at which it began, since moving that would store energy in it. A
    # vertex must not fall into the prints of its neighbours.
    is_free = ball.deepest == 0 or (soil.hardness > 0 and (ball.radius > 0 or has_left))
    if ball.leaves_prints and soil.print_share > 0 and is_free:
        floor = print_depth(world.prints, radius, x, y)
        ball.floor = min(floor, ball.floor) if ball.deepest > 0 and ball.radius == 0 else floor
    ball.deepest = max(ball.deepest, ball.sinkage)
    if soil.rebound < 1:
        _leave_hollow(world, ball, soil)
    if ball.sinkage > mark[2]:
        store(mark, (x, y, ball.sinkage))


@kernel
def _slide_props(world: Record, link: Record, solid: Record) -> None:
    """On rigid ground a round solid stands on its lowest point, or on three of each rim."""
    up, size = triple(world.balls[solid.balls[0]].normal), triple(solid.size)
    x = -size[0] * dot(up, along_link(link, row(solid.axes, 0))) + 1e-9
    y = -size[1] * dot(up, along_link(link, row(solid.axes, 1)))
    z = -size[2] * dot(up, along_link(link, row(solid.axes, 2))) * (solid.kind != CYLINDER)
    x, y, z = times(1 / norm((x, y, z)), (x, y, z))
    for prop in range(solid.props):
        if solid.kind == CYLINDER:
            x, y, z = (
                -x / 2 - y * math.sqrt(0.75),
                x * math.sqrt(0.75) - y / 2,
                1.0 - 2 * (prop // 3),
            )
        place = triple(solid.centre)
        for axis, share in enumerate((x, y, z)):
            place = moved(place, row(solid.axes, axis), share * solid.size[axis])
        store(world.balls[solid.balls[0] + prop].local, place)


@kernel
def _is_near(world: Record, grids: Array, link: Record, solid: Record) -> bool:
    x, y, lowest = on_link(link, triple(solid.centre))
    for axis in range(3):
        lowest -= solid.size[axis] * abs(along_link(link, row(solid.axes, axis))[2])
    reach = world.reach * world.rows.timestep
    return lowest - reach < highest_near(
        world.relief, grids, x, y, norm(triple(solid.size)) + reach
    )


@kernel
def locate_tree(
    world: Record,
    grids: Array,
    number: int,
    xpos: Array,
    xmat: Array,
    cdof: Array,
    subtree_com: Array,
    qvel: Array,
) -> None:
    """Take over MuJoCo's kinematics of one tree, and find where it is in the ground."""
    tree, given = world.tree, world.trees[number]
    for i in range(2):
        tree.dofs[i], tree.links[i] = given.dofs[i], given.links[i]
    store(world.pivot, row(subtree_com, given.root))
    world.rows.dofs, world.near_count, world.touching = tree.dofs[1] - tree.dofs[0], 0, 0
    for i in range(world.rows.dofs):
        world.velocity[i] = qvel[tree.dofs[0] + i]
        for axis in range(6):
            world.motions[i, axis] = cdof[tree.dofs[0] + i, axis]
    for index in range(tree.links[0], tree.links[1]):
        link = world.links[index]
        store(link.origin, row(xpos, link.body))
        for i in range(9):
            link.axes[i] = xmat[link.body, i]
        find_twist(world, link, world.velocity)
        first, last = link.balls[0], link.balls[1]
        for part in range(link.solids[0] - 1, link.solids[1]):  # its round balls, then each solid
            if part >= link.solids[0]:
                solid = world.solids[part]
                first, last, was_near = solid.balls[0], solid.balls[1], solid.is_near
                solid.is_near = _is_near(world, grids, link, solid)
                if not (solid.is_near or was_near):
                    continue
                if solid.props and world.has_rigid:
                    _slide_props(world, link, solid)
                else:
                    first += solid.props
            for ball in range(first, last):
                world.near[world.near_count] = ball
                world.near_count += 1
    for index in range(world.near_count):
        ball = world.balls[world.near[index]]
        _locate_ball(world, grids, ball)
        _follow_prints(world, ball, world.soils[ball.soil])
