"""The MPC's constraints from the seen ground."""

import math

from sbip.estimation.records import Ahead, Relief
from sbip.estimation.support import LEVEL, depth_under, level_of
from sbip.estimation.view import seen_at
from sbip.planning.model import AXES
from sbip.planning.program import bound, take, take_variables
from sbip.planning.records import (
    ATTITUDE,
    COM,
    LANDINGS,
    NODE_ROWS,
    Horizon,
    Model,
    Program,
    Weights,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line
from sbip_kernels.vectors import (
    cross,
    direction,
    dot,
    flat,
    length,
    minus,
    row,
    times,
    triple,
    turn,
)


@kernel
def seen_foothold(
    k: int,
    leg: int,
    body: Body,
    weights: Weights,
    ahead: Ahead,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """Within the quadrilateral whose corners are as far as the good ground goes along each axis,
    and with the shin clear of a riser. `model.arm` must be this foot's."""
    at, footholds = LANDINGS * leg + horizon.landing[4 * k + leg], horizon.footholds
    first, way = model.foothold_variable[at], ahead.heading * horizon.turn[k]
    if footholds.shin_room[at] < math.inf:
        away = times(-body.knee_way[leg], (way.real, way.imag, 0.0))
        following = times(-footholds.shin_share[at] / body.height, away)
        take(following, model.arm, 0, footholds.shin_room[at] / body.height, program)
        program.row[first] += away[0]
        program.row[first + 1] += away[1]
        bound(0.0, math.inf, weights.shin, program)
    for side in range(4):
        normal = complex(1 / footholds.room[at, side], 1 / footholds.room[at, (side + 1) % 4])
        if normal != 0:
            outward = direction(normal) * way
            take_variables((outward.real, outward.imag, 0.0), first, 0.0, program)
            bound(-math.inf, 1 / (length(normal) * body.height), weights.edge, program)
        way *= 1j


@kernel
def hip_clearance(
    k: int,
    leg: int,
    body: Body,
    weights: Weights,
    ahead: Ahead,
    relief: Relief,
    horizon: Horizon,
    model: Model,
    program: Program,
) -> None:
    """A folded leg must be able to pass between its hip and the ground. A wall is no ground."""
    here, com, ground = NODE_ROWS * k, triple(ahead.com), -math.inf
    hip = turn(minus(row(ahead.hip, leg), com), horizon.turn[k])
    place = flat(com) + flat(row(horizon.com, k)) + flat(hip)
    aside = math.copysign(body.leg_offset / 2, body.stance[leg].imag)
    for along in (-0.25, 0.0, 0.25):
        seen = seen_at(relief.seen, place + complex(along * body.height, aside) * ahead.heading)
        ground = seen if ground < seen < level_of(leg, relief) + 1.5 * body.tallest_step else ground
    least = body.folded_leg + body.foot_radius + LEVEL / 2 * body.height
    room = (com[2] + hip[2] - ground + depth_under(leg, relief) - least) / body.height
    if (
        room + horizon.com[k, 2] / body.height < 0.5
    ):  # or it is too far from binding to be worth a row
        lever = times(1 / body.height, cross(hip, AXES[2]))
        take(
            lever, model.rows, here + ATTITUDE, room - dot(lever, triple(horizon.attitude)), program
        )
        add_line(program.row, 0, 1 / body.height, model.rows, here + COM + 2)
        bound(0.0, math.inf, horizon.sight * weights.hip_clearance, program)
