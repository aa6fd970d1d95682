"""What the estimators may expect of each foot on the next tick."""

from sbip.core.tuning import Tuning
from sbip.estimation.records import DriveModel, Estimate, Expectation, Relief, Terrain
from sbip.estimation.support import support_at, tolerance
from sbip.planning.clock import is_standing
from sbip.planning.gait import EARLIEST_LANDING, LATEST_RETRY, is_airborne
from sbip.planning.records import FootState, Schedule, Setpoint, Stride, Swing
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, direction, flat, inner, row
from wbc.records import Result

BURIED = 0.03  # of the height: a foot that is this near to the surface may be on either side
_ALMOST = 0.8  # the contact expected of a foot at the end of its swing


@kernel
def expect(
    body: Body,
    tuning: Tuning,
    drives: DriveModel,
    estimate: Estimate,
    terrain: Terrain,
    relief: Relief,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    setpoint: Setpoint,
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
        if airborne:
            expectation.sighted[leg] = swing.sighted[leg]
        elif state != FootState.SEARCHING and state != FootState.REACHING:
            expectation.sighted[leg] = False
        expectation.surface[leg], slack = swing.surface[leg], tolerance(body, relief)
        if expectation.sighted[leg] and descent > 0:  # it may come down short of its foothold
            height = estimate.foot[leg, 2]
            under = support_at(body, relief, leg, flat(row(estimate.foot, leg)))
            if abs(under - height) < abs(swing.surface[leg] - height) - slack:
                expectation.surface[leg] = under
        expectation.unloading[leg] = state == FootState.UNLOADING or (airborne and descent < 0)
        # On four feet the whole-body controller keeps the plan's motion, but not always its forces.
        settled = is_standing(schedule.clock) and expectation.load[leg] > 0
        load = result.forces[leg, 2] if settled else setpoint.force[leg, 2]
        expectation.load[leg] = 0.0 if is_airborne(state) else max(load, 1e-9)
        expectation.aloft[leg] = state == FootState.SWING and _ALMOST / 2 < progress < _ALMOST
        # The filtered force must first forget the ground.
        lifted = progress * schedule.swing_time > 3 * tuning.force_filter
        swinging = state == FootState.SWING and lifted
        above = estimate.foot[leg, 2] - terrain.surface[leg] - terrain.cover[leg]
        clear = above > BURIED * body.height / 3
        expectation.free[leg] = swinging and clear and progress < LATEST_RETRY
        # What holds back a foot that is still in its print, or coming down, is no riser.
        watched = above > -terrain.cover[leg] / 3 - BURIED * body.height
        if progress > LATEST_RETRY:
            watched = (
                estimate.foot[leg, 2]
                > swing.landing_height[leg] + terrain.cover[leg] / 2 + BURIED * body.height
            )
        if swing.sighted[leg] and swing.surface[leg] < swing.rim[leg] - slack:
            watched &= swing.velocity[leg, 2] >= 0  # down a step, it is the shin that is caught
        # On tall seen steps the shin brushes edges, and a retry would not clear them.
        watched &= not (swing.hurdles.planned[leg] and stride.step > body.height / 2)
        goes_on = state == FootState.RETRYING and swing.over[leg] != 0
        watched &= (swinging or goes_on) and swing.crossing[leg] != 0
        way = direction(swing.target[leg] - flat(row(estimate.foot, leg)))
        expectation.speed[leg] = inner(flat(row(swing.velocity, leg)), way)
        expectation.way[leg] = way if watched else 0j
