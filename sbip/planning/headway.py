"""How much of the command to follow: less among obstacles, and none where it gets nowhere.

A robot that has given up stands. It goes on when the command changes, and tries again now and then.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Relief, Terrain
from sbip.planning.goal import is_sliding_back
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
_STALLING, _UNDER_WAY = 0.2, 0.5  # shares of the limited command
_LEAST_SPEED = 0.02  # of the pace: below it, progress cannot be judged
_CHANGED = 0.2  # of the command
_REST, _RETRY = 2.5, 0.6  # give-up times: between tries, and of each
_HOPELESS, _HOPEFUL = 4.0, 2.0  # times as fast as usual, that patience runs out, and returns
_TOO_STEEP, _STEEP = 0.62, 0.2  # gradients
_SMOOTH = 0.12  # of the height: the roughness below which a slope is no staircase
_LEANING = 0.03  # of the weight: a steady force against the trunk
_SLIPPERY = 0.25  # friction
_DEEP = 0.3  # of the height, under half the weight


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
        headway.obstacle, headway.stalled, headway.progress = Obstacle.NONE, 0.0, _UNDER_WAY

    gain, limited = blend(dt, _MEMORY * body.time_scale), goal.limited_velocity * ahead.heading
    headway.climb += gain * (inner(terrain.slope, direction(asked) * ahead.heading) - headway.climb)
    if headway.stalled >= tuning.give_up_time:
        headway.rested += dt
        if headway.rested > _REST * tuning.give_up_time:
            headway.stalled, headway.progress = (1 - _RETRY) * tuning.give_up_time, 0.0
    elif goal.hip_speed > _LEAST_SPEED * body.pace:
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
    too_steep = climb > _TOO_STEEP and terrain.roughness < _SMOOTH * body.height
    too_steep |= climb > _STEEP and is_sliding_back(body, terrain)
    if too_steep:
        headway.stalled += _HOPELESS * dt
    elif headway.progress < _STALLING:
        headway.stalled += dt
    elif headway.progress > _UNDER_WAY:
        headway.stalled = max(headway.stalled - _HOPEFUL * dt, 0.0)
    if headway.stalled == 0:
        headway.obstacle = Obstacle.NONE
    elif headway.stalled > tuning.give_up_time / 3 and headway.obstacle == Obstacle.NONE:
        headway.obstacle = Obstacle.STALLING
    if headway.stalled < tuning.give_up_time:
        return
    headway.rested, headway.obstacle = 0.0, Obstacle.UNKNOWN
    if too_steep or headway.climb > _STEEP:
        headway.obstacle = Obstacle.SLOPE
    elif total(terrain.compliance) / 4 * body.weight / 2 > _DEEP * body.height:
        headway.obstacle = Obstacle.SOFT_GROUND
    elif total(relief.blocks) > 0 or resistance > _LEANING * body.weight:
        headway.obstacle = Obstacle.WALL
    elif terrain.friction < _SLIPPERY:
        headway.obstacle = Obstacle.ICE
