"""How much of the command to follow: less among obstacles, and none where it gets nowhere.

A robot that has given up stands. It goes on when the command changes, and tries again now and then.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Relief, Terrain
from sbip.estimation.support import LEVEL
from sbip.planning.goal import STILL, is_sliding_back
from sbip.planning.records import Goal, Headway, Obstacle
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    blend,
    clip,
    direction,
    flat,
    inner,
    length,
    store,
    total,
    triple,
)

REASONS: dict[int, str] = {
    Obstacle.WALL: "it has stopped: something too high to step onto is in the way",
    Obstacle.SLOPE: "it has stopped: the slope is too steep",
    Obstacle.ICE: "it has stopped: the ground is too slippery",
    Obstacle.SOFT_GROUND: "it has stopped: the ground will not bear it",
    Obstacle.DROP: "it has stopped: the ground ahead drops too far, or a gap in it is too wide",
    Obstacle.UNSEEN: "it has stopped: the ground ahead can be neither seen nor felt",
    Obstacle.UNKNOWN: "it has stopped: something holds it back",
    Obstacle.STALLING: "it is making no headway, and will give up if that lasts",
}
_LARGEST_COMMAND = 1e6
_MEMORY = 4.0  # time scales, of the progress and of the climb
_STALLING = 0.2  # of the limited command: with less, patience runs out, and with more it returns
_CHANGED = 0.2  # of the command
_WARNING, _REST = 1 / 3, 2.5  # give-up times: from which it warns or tries again; between tries
_HOPELESS = 4.0  # times as fast as usual, that patience runs out on too steep a slope
_TOO_STEEP = 0.62  # a gradient
_TELLING = 0.25  # a gradient, sinkage ratio or friction that explains a stall
_LEANING = 0.03  # of the weight: a steady force against the trunk


@kernel
def judge_headway(
    forward: float,
    lateral: float,
    yaw: float,
    body: Body,
    tuning: Tuning,
    ahead: Ahead,
    terrain: Terrain,
    relief: Relief,
    goal: Goal,
    headway: Headway,
) -> None:
    sound, dt = math.isfinite(forward + lateral + yaw), ahead.dt
    for axis, value in enumerate((forward, lateral, yaw)):
        headway.asked[axis] = clip(value, -_LARGEST_COMMAND, _LARGEST_COMMAND) if sound else 0.0
    asked, radius = flat(triple(headway.asked)), length(body.stance[0])
    change = length(asked - flat(triple(headway.asked_then))) + radius * abs(
        headway.asked[2] - headway.asked_then[2]
    )
    if change > _CHANGED * (length(asked) + radius * abs(headway.asked[2])):
        store(headway.asked_then, triple(headway.asked))
        headway.obstacle, headway.stalled, headway.progress = Obstacle.NONE, 0.0, 2 * _STALLING

    gain, limited = blend(dt, _MEMORY * body.time_scale), goal.limited_velocity * ahead.heading
    headway.climb += gain * (inner(terrain.slope, direction(asked) * ahead.heading) - headway.climb)
    if headway.stalled >= tuning.give_up_time:
        headway.rested += dt
        if headway.rested > _REST * tuning.give_up_time:
            headway.stalled, headway.progress = _WARNING * tuning.give_up_time, 0.0
    elif goal.hip_speed > STILL * body.pace:
        turning = radius * radius * goal.yaw_rate
        made = inner(flat(triple(ahead.velocity)), limited) + turning * ahead.spin[2]
        made /= inner(limited, limited) + turning * goal.yaw_rate
        headway.progress += gain * (clip(made, -2.0, 2.0) - headway.progress)
        resistance = -inner(flat(triple(ahead.outside_force)), direction(limited))
        _judge(body, tuning, dt, resistance, terrain, relief, headway)

    stalled = headway.stalled / tuning.give_up_time
    headway.effort = (1 - stalled**2 / 2) * (stalled < 1)


@kernel
def _judge(
    body: Body,
    tuning: Tuning,
    dt: float,
    resistance: float,
    terrain: Terrain,
    relief: Relief,
    headway: Headway,
) -> None:
    climb = (1 - relief.steps) * headway.climb
    too_steep = climb > _TOO_STEEP and terrain.roughness < LEVEL * body.height
    too_steep |= climb > _TELLING and is_sliding_back(body, terrain)
    if too_steep:
        headway.stalled += _HOPELESS * dt
    elif headway.progress < _STALLING:
        headway.stalled += dt
    else:
        headway.stalled = max(headway.stalled - (headway.progress / _STALLING - 1) * dt, 0.0)
    if headway.stalled == 0:
        headway.obstacle = Obstacle.NONE
    elif headway.stalled > _WARNING * tuning.give_up_time and headway.obstacle == Obstacle.NONE:
        headway.obstacle = Obstacle.STALLING
    if headway.stalled < tuning.give_up_time:
        return
    headway.rested, headway.obstacle = 0.0, Obstacle.UNKNOWN
    if too_steep or headway.climb > _TELLING:
        headway.obstacle = Obstacle.SLOPE
    elif total(terrain.compliance) / 4 * body.weight / 2 > _TELLING * body.height:
        headway.obstacle = Obstacle.SOFT_GROUND
    elif total(relief.blocks) > 0 or resistance > _LEANING * body.weight:
        headway.obstacle = Obstacle.WALL
    elif terrain.friction < _TELLING:
        headway.obstacle = Obstacle.ICE
