"""How much of the command to follow: less among obstacles, and none where it gets nowhere.

A robot that has given up stands. It goes on when the command changes, and tries again now and then.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Terrain
from sbip.planning.records import Caution, Goal, Headway, Obstacle
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    blend,
    clip,
    direction,
    flat,
    inner,
    length,
    place_of_largest,
    store,
    total,
    triple,
)

REASONS: dict[int, str] = {
    Obstacle.WALL: "it has stopped: something too high to step onto is in the way",
    Obstacle.SLOPE: "it has stopped: the slope is too steep",
    Obstacle.ICE: "it has stopped: the ground is too slippery",
    Obstacle.SOFT_GROUND: "it has stopped: the ground will not bear it",
    Obstacle.UNKNOWN: "it has stopped: something holds it back",
}
_LARGEST_COMMAND = 1e6
_WARY_SPEED, _LEAST_EFFORT = 0.22, 0.9  # of the speed at which a foot can rise; of the command
_LABOURED_SPEED, _LEAST_LABOURED_EFFORT = 0.28, 0.62  # the same, for slow knees on hard going
_CLIMBING = 0.3  # a gradient
_QUICK_LIFT = 1.25  # of the pace: knees quicker than this are no reason to go faster
_MEMORY = 4.0  # time scales, of the progress and of the climb
_STALLING, _UNDER_WAY = 0.2, 0.5  # shares of the limited command
_LEAST_SPEED = 0.02  # of the pace: below it, progress cannot be judged
_CHANGED = 0.2  # of the command
_REST, _RETRY = 2.5, 0.6  # give-up times: between tries, and of each
_HOPELESS, _HOPEFUL = 4.0, 2.0  # times as fast as usual, that patience runs out, and returns
_TOO_STEEP, _STEEP = 0.62, 0.2  # gradients
_SMOOTH = 0.12  # of the height: the roughness below which a slope is no staircase
_STUMBLING = 1.5  # recent blocked feet
_SLIDING = 0.05  # recent feet that slid back
_SHEER = 0.55  # of the height: a foot that slides down so tall a riser is on no slope
_LEANING = 0.03  # of the weight: a steady force against the trunk
_SLIPPERY = 0.25  # friction
_SOIL = 0.9
_DEEP = 0.3  # of the height, under half the weight
_LIGHT_LABOUR = 0.45  # up to here its steps change, but not its speed


@kernel
def judge_headway(
    forward: float,
    lateral: float,
    yaw: float,
    body: Body,
    tuning: Tuning,
    ahead: Ahead,
    terrain: Terrain,
    caution: Caution,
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
        _judge(body, tuning, dt, resistance, terrain, caution, headway)

    lift = min(body.lift_speed, _QUICK_LIFT * body.pace) / (length(asked) + 1e-9)
    # Climbing slows it enough: every edge that a foot meets holds it back.
    wary = caution.alert * clip(1 - headway.climb / _CLIMBING, 0.0, 1.0)
    labour = max(caution.labour - _LIGHT_LABOUR, 0.0) / (1 - _LIGHT_LABOUR)
    effort = min(
        1 - wary * (1 - clip(_WARY_SPEED * lift, _LEAST_EFFORT, 1.0)),
        1 - labour * (1 - clip(_LABOURED_SPEED * lift, _LEAST_LABOURED_EFFORT, 1.0)),
    )
    stalled = headway.stalled / tuning.give_up_time
    headway.effort = effort * (1 - stalled**2 / 2) * (stalled < 1)


@kernel
def _judge(
    body: Body,
    tuning: Tuning,
    dt: float,
    resistance: float,
    terrain: Terrain,
    caution: Caution,
    headway: Headway,
) -> None:
    too_steep = headway.climb > _TOO_STEEP and terrain.roughness < _SMOOTH * body.height
    if too_steep:
        headway.stalled += _HOPELESS * dt
    elif headway.progress < _STALLING:
        headway.stalled += dt
    elif headway.progress > _UNDER_WAY:
        headway.stalled = max(headway.stalled - _HOPEFUL * dt, 0.0)
    if headway.stalled == 0:
        headway.obstacle = Obstacle.NONE
    if headway.stalled < tuning.give_up_time:
        return
    headway.rested, headway.obstacle = 0.0, Obstacle.UNKNOWN
    sheer = caution.riser[place_of_largest(caution.riser)] > _SHEER * body.height
    if too_steep or headway.climb > _STEEP or (caution.slides > _SLIDING and not sheer):
        headway.obstacle = Obstacle.SLOPE
    elif (
        total(terrain.compliance) / 4 * body.weight / 2 > _DEEP * body.height
        or caution.soil > _SOIL
    ):
        headway.obstacle = Obstacle.SOFT_GROUND
    elif caution.stumbles > _STUMBLING or resistance > _LEANING * body.weight:
        headway.obstacle = Obstacle.WALL
    elif terrain.friction < _SLIPPERY:
        headway.obstacle = Obstacle.ICE
