"""What the estimators may expect of each foot on the next tick."""

from sbip.core.signals import GRAVITY
from sbip.estimation.records import Ahead, DriveModel, Estimate, Expectation, Terrain
from sbip.planning.clock import is_standing
from sbip.planning.gait import EARLIEST_LANDING, is_airborne
from sbip.planning.records import FootState, Schedule, Swing
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, direction, flat, row, total
from wbc.records import Result

_FREE_FROM, _FREE_UNTIL = 0.15, 0.75  # of the swing, as is the next
_WATCHED_UNTIL = 0.92
_ALMOST = 0.8  # the contact expected of a foot at the end of its swing
_CLEAR, _BURIED = 0.01, 0.03  # of the height, above and below the surface
_OUT_OF_PRINT = 0.7  # of its depth


@kernel
def expect(
    body: Body,
    drives: DriveModel,
    estimate: Estimate,
    ahead: Ahead,
    terrain: Terrain,
    schedule: Schedule,
    swing: Swing,
    result: Result,
    expectation: Expectation,
) -> None:
    expectation.stepping = schedule.clock.walking
    for leg in range(4):
        state = schedule.state[leg]
        # The schedule runs ahead of the sensors by the delay.
        progress = schedule.progress[leg] - drives.delay / schedule.swing_time
        descent = (progress - EARLIEST_LANDING) / (1 - EARLIEST_LANDING)
        airborne = is_airborne(state) and state != FootState.REACHING
        expectation.contact[leg] = (
            clip((1 + _ALMOST) * descent - 1, -1.0, _ALMOST) if airborne else 1.0
        )
        expectation.unloading[leg] = state == FootState.UNLOADING or (airborne and descent < 0)
        expectation.load[leg] = schedule.share[leg] * schedule.push * ahead.mass * GRAVITY
        if is_standing(schedule.clock) and total(result.torque) != 0:  # the shares may be uneven
            expectation.load[leg] = result.forces[leg, 2]
        swinging = state == FootState.SWING and progress > _FREE_FROM
        clear = (
            estimate.foot[leg, 2] > terrain.surface[leg] + terrain.cover[leg] + _CLEAR * body.height
        )
        expectation.free[leg] = swinging and clear and progress < _FREE_UNTIL
        watched = swinging and swing.crossing_time[leg] > 0 and progress < _WATCHED_UNTIL
        # What holds back a foot that is still in its print is no riser.
        rim = terrain.surface[leg] + _OUT_OF_PRINT * terrain.cover[leg] - _BURIED * body.height
        watched &= estimate.foot[leg, 2] > rim
        way = direction(swing.target[leg] - flat(row(estimate.foot, leg)))
        expectation.way[leg] = way if watched else 0j
