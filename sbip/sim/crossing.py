"""The rows that keep one leg out of another. They have no friction."""

import math

from sbip.sim.records import CROSSING, GROUND
from sbip.soil.limit_surface import inner6
from sbip.soil.links import aim_row, on_link
from sbip.soil.rows import add_stop, find_response
from sbip_kernels.compiled import Record, kernel
from sbip_kernels.vectors import Triple, clip, dot, minus, moved, norm, row, set_row, times

_CLOSING = 20.0  # m/s: no two legs near each other faster


@kernel
def nearest_points(a: Triple, b: Triple, c: Triple, d: Triple) -> tuple[Triple, Triple]:
    """Of the line segments from `a` to `b` and from `c` to `d`."""
    first, second, apart = minus(b, a), minus(d, c), minus(a, c)
    ff, ss, fs = dot(first, first) + 1e-18, dot(second, second) + 1e-18, dot(first, second)
    fa, sa, skew = dot(first, apart), dot(second, apart), ff * ss - fs * fs
    s = clip((fs * sa - ss * fa) / skew, 0.0, 1.0) if skew > 1e-9 * ff * ss else 0.5
    t = clip((fs * s + sa) / ss, 0.0, 1.0)
    s = clip((fs * t - fa) / ff, 0.0, 1.0)
    return moved(a, first, s), moved(c, second, t)


@kernel
def add_crossings(world: Record) -> None:
    """Legs that are far apart are not looked at again until they could have met."""
    legs, rows = world.legs, world.rows
    reach = _CLOSING * rows.timestep
    legs.gap -= reach
    if legs.gap > reach:
        return
    for i in range(legs.count):
        shape = legs.shapes[i]
        for end in range(2):
            set_row(shape.ends, end, on_link(world.links[shape.link], row(shape.local, end)))
    legs.gap, slot = math.inf, CROSSING
    for i in range(legs.count):
        for j in range(i):
            one, other = legs.shapes[i], legs.shapes[j]
            if one.leg == other.leg:
                continue
            here, there = nearest_points(
                row(one.ends, 0), row(one.ends, 1), row(other.ends, 0), row(other.ends, 1)
            )
            distance = norm(minus(here, there))
            gap = distance - one.radius - other.radius
            legs.gap = min(legs.gap, gap)
            if gap < reach / 2 and distance > 0 and slot < GROUND:
                normal = times(1 / distance, minus(here, there))
                _aim_between(world, slot, one.link, other.link, here, normal)
                add_stop(rows, slot, gap, world.load)
                slot += 1


@kernel
def _aim_between(
    world: Record, slot: int, link: int, other: int, point: Triple, normal: Triple
) -> None:
    aim_row(world, slot, link, point, normal, (0.0, 0.0, 0.0))
    dof = world.links[other].last_dof
    while dof >= 0:
        world.rows.jacobian[slot, dof] -= inner6(world.motions[dof], world.unit_wrenches[slot])
        dof = world.dof_parents[dof]
    find_response(world.rows, slot)
