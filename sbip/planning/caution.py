"""How warily to step: high after a stumble, quick and wide after a push, frugally otherwise."""

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Contacts, Terrain
from sbip.planning.obstacles import foresee_risers, watch_feet
from sbip.planning.records import Caution, FootState, Goal, Schedule, Swing
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, direction, flat, inner, length, row, total, triple

_STARTLING = 0.25  # of the height: a landing this far from the last is as good as a stumble
_RISE, _FALL = 0.25, 2.5  # time scales for the alert to come, and to go
_LONGEST_WATCH = 3.0  # alert times for which it waits for the hind feet to reach the obstacle
_MEMORY = 3.0  # time scales, of a disturbance
_BRISK_RISE, _HIGHER = 0.25, 0.3  # time scales; the share more for each stumble
_SWEEP, _LEAST_HIGH = 1.9, 0.35  # paces at which a raised foot must still cross; of the height
_SHALLOW_SOIL, _DEEP_SOIL = 0.012, 0.05  # of the height, under half the weight
_DUNE = 0.3  # a gradient
_SPRINGY = 1.3  # times the rebound: a damped spring is slow to show all of it
_GRIPPY, _SLICK = 0.45, 0.3  # believed friction
_PUSHED, _HARD_PUSHED = 0.25, 0.6  # of the pace: the velocity errors between which it hurries
_EXCUSED = 0.7  # of the speed by which it is held back: a robot that is too slow is not falling
_UPSETTING_PUSH, _UPSETTING_LABOUR = 0.7, 0.6  # of a stumble's upset
_NIMBLE, _SLOW = 1.2, 0.65  # of the pace: the speeds at which knees lift a foot
_KEEPING_UP, _STRAINED = 0.08, 0.16  # of the height: how far a descending foot is behind its path
_STRAIN_MEMORY = 10.0  # time scales
_DESCENDING = 0.7  # of the swing
_MID_SWING = 0.4  # from here until it descends, a foot should be clear of the soil
_FREE_DRAG, _MOST_DRAG = 0.015, 0.15  # of the weight
_WADING_GAIN, _MOST_WADING = 6.0, 0.2  # heights per time scale and weight of drag; of the height
_ROUGH, _EASY_GOING = 0.08, 0.35  # of the height: hard going for slow knees; the share ignored
_DEEP_PRINT = 0.26  # of the height: as hard


@kernel
def take_caution(
    body: Body,
    tuning: Tuning,
    ahead: Ahead,
    contacts: Contacts,
    terrain: Terrain,
    goal: Goal,
    schedule: Schedule,
    swing: Swing,
    caution: Caution,
) -> None:
    dt, place = ahead.dt, flat(triple(ahead.position))
    way = direction(goal.limited_velocity) * ahead.heading
    stumbled = watch_feet(body, ahead, contacts, terrain, way, schedule, caution)
    # The first landings on unknown ground also correct a guess of how deep the feet stood.
    stumbled |= terrain.surprise > _STARTLING * (1 + 2 * terrain.unknown) * body.height
    caution.high_step = min(_highest_step(body, caution.stumbles), tuning.high_step)
    passing = length(place - caution.alert_place) < 2 * length(body.stance[0])
    caution.alert_left -= dt / _LONGEST_WATCH if passing else dt
    if stumbled:
        caution.alert_left, caution.alert_place = tuning.alert_time, place
    change = dt / _RISE if caution.alert_left > 0 else -dt / _FALL
    caution.alert = clip(caution.alert + change / body.time_scale, 0.0, 1.0)
    foresee_risers(body, ahead, terrain, caution)

    yielding = (total(terrain.compliance) - _SPRINGY * total(terrain.elastic)) * body.weight / 8
    soil = clip((yielding / body.height - _SHALLOW_SOIL) / (_DEEP_SOIL - _SHALLOW_SOIL), 0.0, 1.0)
    caution.soil += blend(dt, body.time_scale) * (soil - caution.soil)
    dune = caution.soil * clip(inner(terrain.slope, way) / _DUNE, 0.0, 1.0)
    caution.dune += blend(dt, _RISE * body.time_scale) * (dune - caution.dune)
    _feel_drag(body, ahead, contacts, schedule, caution)

    slick = clip((_GRIPPY - terrain.friction) / (_GRIPPY - _SLICK), 0.0, 1.0)
    caution.slick += blend(dt, body.time_scale) * (slick - caution.slick)

    wanted, velocity = goal.limited_velocity * ahead.heading, flat(triple(ahead.velocity))
    held_back = clip(inner(wanted - velocity, direction(wanted)), 0.0, length(wanted))
    error = length(wanted - velocity - _EXCUSED * held_back * direction(wanted)) / body.pace
    fading = 1 - blend(dt, _MEMORY * body.time_scale)
    caution.disturbance = max(error, fading * caution.disturbance)
    caution.hurry = clip((caution.disturbance - _PUSHED) / (_HARD_PUSHED - _PUSHED), 0.0, 1.0)
    _feel_strain(body, ahead, terrain, schedule, swing, caution)
    shaken = max(caution.alert, _UPSETTING_PUSH * caution.hurry, _UPSETTING_LABOUR * caution.labour)
    caution.upset = max(shaken, caution.soil * schedule.clock.walking)


@kernel
def _highest_step(body: Body, stumbles: float) -> float:
    """Slow knees go no higher than they can in a brisk step, until that has failed.

    Quicker ones leave the hip a lever: the nearer a foot is, the more slowly the hip sweeps it.
    """
    if body.lift_speed < body.pace:
        return _BRISK_RISE * body.time_scale * body.lift_speed * (1 + _HIGHER * stumbles)
    return max(1 - _SWEEP * body.pace / body.swing_speed, _LEAST_HIGH) * body.height


@kernel
def _feel_drag(
    body: Body, ahead: Ahead, contacts: Contacts, schedule: Schedule, caution: Caution
) -> None:
    """A foot that never leaves the soil lands on what seems firm ground, and steps lower still.

    Only the drag on it tells how deep it is.
    """
    for leg in range(4):
        swinging = schedule.state[leg] == FootState.SWING
        if swinging and _MID_SWING < schedule.progress[leg] < _DESCENDING:
            way = direction(flat(row(ahead.foot_velocity, leg)))
            drag = -inner(flat(row(contacts.force, leg)), way) / body.weight
            excess = clip(drag, -_MOST_DRAG, _MOST_DRAG) - _FREE_DRAG
            wading = caution.wading + _WADING_GAIN * excess * ahead.dt / body.time_scale
            caution.wading = clip(wading, 0.0, _MOST_WADING)


@kernel
def _feel_strain(
    body: Body, ahead: Ahead, terrain: Terrain, schedule: Schedule, swing: Swing, caution: Caution
) -> None:
    """Feet that land short of their footholds let the trunk run away, a little more each step."""
    caution.slow = clip((_NIMBLE - body.lift_speed / body.pace) / (_NIMBLE - _SLOW), 0.0, 1.0)
    caution.shortfall *= 1 - blend(ahead.dt, _STRAIN_MEMORY * body.time_scale)
    for leg in range(4):
        if schedule.state[leg] == FootState.SWING and schedule.progress[leg] > _DESCENDING:
            behind = length(flat(row(swing.position, leg)) - flat(row(ahead.foot, leg)))
            caution.shortfall = max(caution.shortfall, min(behind / body.height, _STRAINED))
    caution.strain = max(caution.shortfall - _KEEPING_UP, 0.0) / (_STRAINED - _KEEPING_UP)
    going = terrain.roughness / (_ROUGH * body.height) - _EASY_GOING
    depth = total(terrain.cover) / (4 * _DEEP_PRINT * body.height)
    trouble = max(caution.alert, _UPSETTING_PUSH * caution.hurry, caution.strain)
    labour = caution.slow * min(max(trouble, going, depth), 1.0)
    patience = _RISE if labour > caution.labour else _FALL
    caution.labour += blend(ahead.dt, patience * body.time_scale) * (labour - caution.labour)
