"""Where fresh maps end, the robot stands on three feet and feels for the ground with the fourth.

Water, a black floor and a drop beyond the sensor's range all return no ray. Only touch tells which.
"""

import math

from sbip.estimation.records import Ahead, Terrain
from sbip.estimation.support import LEVEL
from sbip.planning.clock import is_standing
from sbip.planning.records import Clock, Obstacle, Orders, Outlook, Sounding
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import flat, inner, length, row, triple

WITHIN_REACH = 0.35  # of the height: it stops so far short of unseen ground, and feels as far in
# For each move: its time scales, whether it ends out there, and its last height in LEVELs.
# The foot stays down for the first, while the trunk leans away from it.
_MOVES = (
    (3.0, 0.0, 0.0),
    (1.0, 0.0, 2.0),
    (1.5, 1.0, 1.5),
    (3.0, 1.0, -2.5),
    (1.0, 1.0, 1.5),
    (1.5, 0.0, 2.0),
    (1.5, 0.0, 0.0),
)


@kernel
def sound_ground(
    body: Body,
    orders: Orders,
    ahead: Ahead,
    terrain: Terrain,
    outlook: Outlook,
    clock: Clock,
    sounding: Sounding,
) -> None:
    """The foot's depth tells, not its force: at so low a speed the joints' friction hides that."""
    if not sounding.under_way:
        is_called_for = outlook.waits and outlook.refusal == Obstacle.NONE
        if is_called_for and orders.may_step and is_standing(clock):
            _begin(body, ahead, terrain, outlook, sounding)
        return
    _, out, height = _MOVES[sounding.move]
    ground = _others_level(sounding.leg, ahead) + sounding.home_level
    sounding.aim = sounding.site if out else sounding.home
    ground += inner(terrain.slope, sounding.aim - sounding.home)
    sounding.aim_height = ground + height * LEVEL * body.height
    sounding.left -= ahead.dt
    if height < 0:
        sounding.bears = ahead.foot[sounding.leg, 2] > ground - LEVEL * body.height
        sounding.left *= sounding.bears
    if clock.walking or (sounding.left <= 0 and sounding.move == len(_MOVES) - 1):
        sounding.under_way, sounding.done = False, not clock.walking
    elif sounding.left <= 0:
        sounding.move += 1
        sounding.left = _MOVES[sounding.move][0] * body.time_scale


@kernel
def _others_level(leg: int, ahead: Ahead) -> float:
    """Heights are taken from the standing feet, since the odometry's drifts."""
    level = -ahead.foot[leg, 2]
    for each in range(4):
        level += ahead.foot[each, 2]
    return level / 3


@kernel
def _begin(
    body: Body, ahead: Ahead, terrain: Terrain, outlook: Outlook, sounding: Sounding
) -> None:
    leg = sounding.leg = outlook.nearest
    sounding.under_way, sounding.done, sounding.bears = True, False, False
    sounding.move, sounding.left = 0, _MOVES[0][0] * body.time_scale
    sounding.home = flat(row(ahead.foot, leg))
    sounding.home_level = ahead.foot[leg, 2] - _others_level(leg, ahead)
    base, way = flat(triple(ahead.position)), outlook.way * ahead.heading
    sounding.site = base + body.stance[leg] * ahead.heading
    sounding.site += (outlook.room[leg] + WITHIN_REACH * body.height) * way
    lean = -flat(triple(ahead.com)) - sounding.home / 3
    for other in range(4):
        lean += flat(row(ahead.foot, other)) / 3
    lean -= inner(lean, way) * way  # or the shin would lie so level that it felt the edge
    sounding.base = base + lean
    span = length(sounding.site - flat(row(ahead.hip, leg)) - lean)
    drop = math.sqrt(max(body.longest_leg**2 - span**2, body.longest_leg**2 / 4))
    lowest = ahead.foot[leg, 2] + inner(terrain.slope, sounding.site - sounding.home)
    lowest += body.foot_radius - LEVEL * body.height
    sounding.base_height = lowest + drop + ahead.position[2] - ahead.hip[leg, 2]


@kernel
def is_aloft(leg: int, sounding: Sounding) -> bool:
    return sounding.under_way and sounding.leg == leg and sounding.move > 0
