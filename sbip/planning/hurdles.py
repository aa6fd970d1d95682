"""A swing over seen steps: the quintic of least heat on which the foot and its shin clear them.

It is planned as seen from the side, where a complex number is along the foot's way and up, and the
ground is a row of blocks. Its free parts are the accelerations at its two ends.
"""

import math

from sbip.estimation.records import Ahead, Relief
from sbip.estimation.support import LEVEL, depth_under, level_of, margin, tolerance
from sbip.estimation.view import seen_at
from sbip.planning.economy import STRONGEST
from sbip.planning.footholds import knee_from_foot
from sbip.planning.gait import LATEST_RETRY
from sbip.planning.records import BLOCKS, Hurdles, Plan, Swing
from sbip.planning.reflexes import set_along
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import add, cross, direction, flat, inner, length, minus, row, triple

_SAMPLES = 10
_BULGE = 1 / 32  # how far a quintic's middle moves with the accelerations at both ends
_OVERLAP = 1e5  # the cost of its square, against that of the acceleration over a whole swing

Ends = tuple[complex, complex, complex, complex]
"""Position and velocity now, then at the landing. Time is in shares of what is left."""


@kernel
def _survey(leg: int, heading: complex, body: Body, relief: Relief, swing: Swing) -> bool:
    """Find the blocks. True if there is a step between any two."""
    view, start, path = relief.seen, swing.start[leg], swing.target[leg] - swing.start[leg]
    blocks, slack, reach = swing.hurdles.blocks, tolerance(body, relief), body.straight_leg / 2
    way = swing.hurdles.way[leg] = direction(path) if length(path) > body.foot_radius else heading
    first, last = level_of(leg, relief), seen_at(view, swing.target[leg])
    last = last if math.isfinite(last) else first
    depths = depth_under(leg, relief), last - swing.surface[leg]
    count, top, previous, stepped = 0, -math.inf, -math.inf, False
    for n in range(int((length(path) + 2 * reach) / view.cell) + 1):
        along, height = n * view.cell - reach, -math.inf
        for side in (-1, 1):
            seen = seen_at(view, start + complex(along, side * body.foot_radius) * way)
            seen -= depths[0] if abs(seen - first) < abs(seen - last) else depths[1]
            height = seen if seen > height else height
        if abs(along) < margin(body, relief):  # the foot stood here, whatever the map shows
            height = max(height, relief.top[relief.footprint[leg]])
        if height == -math.inf:
            top = height
            continue
        stepped, previous = stepped or 1.5 * slack < abs(height - previous) < math.inf, height
        if abs(height - top) > slack and count < BLOCKS:
            top, count = height, count + 1
            blocks[leg, count - 1, 0], blocks[leg, count - 1, 2] = along - view.cell / 2, top
        blocks[leg, count - 1, 1] = along + view.cell / 2
        blocks[leg, count - 1, 2] += (height - blocks[leg, count - 1, 2]) / 4
    swing.hurdles.count[leg] = count
    return stepped


@kernel
def quintic(
    ends: Ends, first: complex, last: complex, s: float
) -> tuple[complex, complex, complex]:
    """Position, velocity and acceleration, given the accelerations at the two ends."""
    gap, v0, v1 = ends[2] - ends[0], ends[1], ends[3]
    c3 = 10 * gap - 6 * v0 - 4 * v1 - 1.5 * first + 0.5 * last
    c4 = -15 * gap + 8 * v0 + 7 * v1 + 1.5 * first - last
    c5 = 6 * gap - 3 * v0 - 3 * v1 - 0.5 * first + 0.5 * last
    position = ends[0] + s * (v0 + s * (0.5 * first + s * (c3 + s * (c4 + s * c5))))
    velocity = v0 + s * (first + s * (3 * c3 + s * (4 * c4 + 5 * s * c5)))
    return position, velocity, first + s * (6 * c3 + s * (12 * c4 + 20 * s * c5))


@kernel
def _overlap(point: complex, radius: float, leg: int, block: int, hurdles: Hurdles) -> float:
    """The square of how deep in a block a ball is."""
    west, east = hurdles.blocks[leg, block, 0], hurdles.blocks[leg, block, 1]
    beside = max(west - point.real, point.real - east)
    above = point.imag - hurdles.blocks[leg, block, 2]
    distance = length(complex(beside, above)) if min(beside, above) > 0 else max(beside, above)
    return max(radius - distance, 0.0) ** 2


@kernel
def _cost(
    leg: int, ends: Ends, first: complex, last: complex, body: Body, hurdles: Hurdles
) -> float:
    """Heat, and going beyond the ground, the leg's length or its knee's speed."""
    progress, facing, radius = hurdles.progress, hurdles.facing, body.foot_radius
    folding = STRONGEST * body.speed_limit[body.leg_joints[leg, 2]] * hurdles.left / _SAMPLES
    heat = overlap = bend = 0.0
    for n in range(_SAMPLES + 1):
        s = n / _SAMPLES
        foot, _, acceleration = quintic(ends, first, last, s)
        heat, foot = heat + inner(acceleration, acceleration), foot + 1j * radius
        hip = hurdles.hip + s * hurdles.hip_travel - foot
        size, before = max(length(hip), radius), bend
        bend = 2 * math.acos(min(size / body.straight_leg, 1.0))
        overlap += (n > 0) * (max(abs(bend - before) - folding, 0.0) * body.straight_leg / 4) ** 2
        if n == 0 or n == _SAMPLES:
            continue
        overlap += max(STRONGEST * body.folded_leg - size, size - body.longest_leg, 0.0) ** 2 / 2
        knee = knee_from_foot(leg, body, hip.real * facing, max(hip.imag, radius))
        knee, done = complex(knee.real * facing, knee.imag), progress + s * (1 - progress)
        clearance = 1.5 * LEVEL * body.height * min(5 * done * (1 - done), 1.0)
        for block in range(hurdles.count[leg]):
            overlap += _overlap(foot, radius + clearance, leg, block, hurdles)
            west, east = hurdles.blocks[leg, block, 0], hurdles.blocks[leg, block, 1]
            nearer = east if abs(east - foot.real) < abs(west - foot.real) else west
            share = inner(complex(nearer, hurdles.blocks[leg, block, 2]) - foot, knee)
            if share > radius * length(knee):
                shin = foot + min(share / inner(knee, knee), 1.0) * knee
                overlap += _overlap(shin, 1.5 * radius, leg, block, hurdles)
    return heat / (1 - progress) ** 4 + _OVERLAP * overlap


@kernel
def _ends(leg: int, left: float, arrival: complex, swing: Swing) -> Ends:
    way, start = swing.hurdles.way[leg], swing.start[leg]
    here = complex(inner(flat(row(swing.position, leg)) - start, way), swing.position[leg, 2])
    speed = complex(inner(flat(row(swing.velocity, leg)), way), swing.velocity[leg, 2])
    there = complex(inner(swing.target[leg] - start, way), swing.landing_height[leg])
    return here, left * speed, there, left * arrival


@kernel
def _follow_hip(leg: int, left: float, ahead: Ahead, plan: Plan, swing: Swing) -> None:
    """At its mean planned velocity until the landing."""
    hurdles, way = swing.hurdles, swing.hurdles.way[leg]
    velocity, nodes, arm = (0.0, 0.0, 0.0), 0, minus(row(ahead.hip, leg), triple(ahead.position))
    while nodes < plan.nodes and plan.time[nodes] <= left:
        velocity = add(velocity, add(row(plan.velocity, nodes), cross(row(plan.spin, nodes), arm)))
        nodes += 1
    along = inner(flat(row(ahead.hip, leg)) - swing.start[leg], way)
    hurdles.hip, hurdles.facing = complex(along, ahead.hip[leg, 2]), inner(way, ahead.heading)
    hurdles.hip_travel = left / max(nodes, 1) * complex(inner(flat(velocity), way), velocity[2])


@kernel
def plan_hurdles(
    leg: int,
    progress: float,
    left: float,
    carried: complex,
    landing_speed: float,
    body: Body,
    ahead: Ahead,
    relief: Relief,
    plan: Plan,
    swing: Swing,
) -> None:
    """By a pattern search from the last plan, or from a cubic that is bent over the step."""
    hurdles, begins = swing.hurdles, not swing.hurdles.planned[leg]
    if progress > (0.5 if begins else LATEST_RETRY):
        return
    if not (_survey(leg, ahead.heading, body, relief, swing) and swing.sighted[leg]) and begins:
        return
    _follow_hip(leg, left, ahead, plan, swing)
    hurdles.planned[leg], hurdles.progress, hurdles.left = True, progress, left
    ends = _ends(leg, left, complex(inner(carried, hurdles.way[leg]), -landing_speed), swing)
    first, last = left * left * hurdles.first[leg], left * left * hurdles.last[leg]
    step = LEVEL * body.height / _BULGE * (2.0 if begins else 0.5)
    if begins:
        gap = ends[2] - ends[0]
        bulge = 1j * (abs(gap.imag) / 2 + body.height / 4) / _BULGE
        first = 6 * gap - 4 * ends[1] - 2 * ends[3] + bulge
        last = 2 * ends[1] + 4 * ends[3] - 6 * gap + bulge
    least = _cost(leg, ends, first, last, body, hurdles)
    for _ in range(12 if begins else 4):
        before = least
        for move in (step + 0j, 1j * step):
            for parity in (1.0, -2.0):  # a bulge, and a lean
                for sign in (1.0, -1.0):
                    tried = first + sign * abs(parity) * move, last + sign * parity * move
                    cost = _cost(leg, ends, tried[0], tried[1], body, hurdles)
                    if cost < least:
                        least, (first, last) = cost, tried
                        break
        step /= 1 + (least == before)
    hurdles.first[leg], hurdles.last[leg] = first * left**-2, last * left**-2


@kernel
def along_hurdles(
    leg: int, left: float, dt: float, carried: complex, landing_speed: float, swing: Swing
) -> tuple[complex, complex]:
    """The position and velocity after this tick."""
    hurdles, span = swing.hurdles, left + dt
    ends = _ends(leg, span, complex(inner(carried, hurdles.way[leg]), -landing_speed), swing)
    first, last = span * span * hurdles.first[leg], span * span * hurdles.last[leg]
    position, velocity, acceleration = quintic(ends, first, last, dt / span)
    hurdles.first[leg] = acceleration * span**-2
    return position, velocity * (1 / span)


@kernel
def take_hurdles(leg: int, position: complex, velocity: complex, swing: Swing) -> None:
    """Across its way the foot keeps to its cubic, and it ends its swing as any other does."""
    way, acceleration = swing.hurdles.way[leg], swing.hurdles.first[leg]
    set_along(swing.position, leg, way, position.real + inner(swing.start[leg], way))
    set_along(swing.velocity, leg, way, velocity.real)
    set_along(swing.acceleration, leg, way, acceleration.real)
    swing.position[leg, 2], swing.velocity[leg, 2] = position.imag, velocity.imag
    swing.acceleration[leg, 2] = acceleration.imag
    swing.crossing[leg], swing.apex[leg] = True, 0.0
