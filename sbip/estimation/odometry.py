"""The legs' measurements for the base's filter, on ground that moves under the feet.

A stance foot is not taken to be still: it moves as its leg and the believed ground would under the
measured force. It is trusted less when it has just landed, moves much, or slips.

An encoder's wrong zero tilts the path on which a stance foot passes under the trunk. The foot then
seems to rise or sink, which shows the zero: the hip's, and half of the knee's.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.contact import BACKLASH, FLEX_DOUBT
from sbip.estimation.inertial import propagate_covariance, weigh_reported_attitude, weigh_rest
from sbip.estimation.kalman import (
    ACCELEROMETER_BIAS,
    CREEP,
    GYRO_BIAS,
    PIVOT,
    POSITION,
    SHEAR,
    SURFACE,
    VELOCITY,
    ZEROS,
    absorb,
    clear_row,
    innovation,
    predicted_variance,
    update,
)
from sbip.estimation.legs import contact_velocity
from sbip.estimation.records import (
    BaseFilter,
    Contacts,
    Estimate,
    Expectation,
    Legs,
    Observation,
    Reading,
    Stance,
    Terrain,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    Triple,
    add,
    blend,
    clip,
    cross,
    direction,
    dot,
    flat,
    inner,
    length,
    minus,
    moved,
    norm,
    row,
    set_row,
    store,
    times,
    triple,
    unrotate,
)

_SPAN = 0.02  # s between corrections: a foot's errors are not white, and last about so long
_FIRST_SPEED_DOUBT = 0.03  # m/s
_SPEED_NOISE = 0.05  # of the pace: what one sample of Go2's joint speeds may show of a still foot
_SWAY = 0.25  # time scales in which a leg that is found moving has gained its speed
# The ground's unknowns: their first means and standard deviations, and the seconds they last.
_FIRST_SHEAR, _SHEAR_DOUBT, _MOST_SHEAR = 0.3, 0.5, 1.5
_FIRST_PIVOT, _PIVOT_DOUBT = 0.42, 0.3
_CREEP_DOUBT = 0.04
_GROUND_MEMORY = 20.0
_ON_THE_SPOT = 0.2  # of the pace: the speed that stepping on the spot counts for
_RUNNING = 0.7  # of the pace: a Froude number of a half, at which animals start to run
_STILL_FOOT = 0.003  # of the pace: the noise in the speed of a leg at rest
_USUAL_DISAGREEMENT = 0.03  # of the pace
_ZERO_DOUBT = 0.05  # rad, of an encoder; and so the share of a foot's speed that is in doubt
_ZERO_MEMORY = 300.0  # s in which that doubt returns
_DOUBTS = 3.0  # standard deviations that are no outlier,
_OUTLIER, _SINKING_OUTLIER = 0.12, 0.025  # up to these paces: ground sinks more often than it rises
_LEAST_LAG = 0.05  # time scales, as are the next four
_ACTIVITY_MEMORY = 2.0
_DISAGREEMENT_MEMORY = 1.0
_LONGEST_STANCE = 4.0
_LONGEST_STRIDE = 12.0
_LEAST_LOAD = 0.15  # of half the weight
_FIRMEST, _SOFTEST = 0.02, 0.3  # sinkage ratios: what any ground, and one not yet felt, may give
_SIDEWAYS_DOUBT = 0.1  # of the doubt in a foot's sinking
_LOAD_NOISE = 0.5  # of half the weight per time scale
_PLOUGHING = 0.5  # of a foot's sinking speed: how fast it may also move sideways
_LANDING_NOISE = 0.006  # of the height
_ROUGH_DOUBT = 0.7  # of the roughness, part of which is the drift that is to be found
_STEP_DOUBT = 0.3  # of a landing's surprise: a step in the ground is no drift
_PLANE_ERROR, ATTITUDE_ERROR = 0.07, 0.02  # gradients


@kernel
def estimate_base(
    body: Body,
    tuning: Tuning,
    seen: Observation,
    reading: Reading,
    legs: Legs,
    expectation: Expectation,
    contacts: Contacts,
    terrain: Terrain,
    kalman: BaseFilter,
    estimate: Estimate,
) -> None:
    if reading.ticks == 1:
        _start(body, reading, legs, contacts, kalman, estimate)
    elif not reading.has_base:
        landed = False
        for leg in range(4):
            lifts = expectation.contact[leg] <= -1
            _follow_foot(
                leg, lifts, body, tuning, reading, legs, contacts, terrain, kalman, estimate
            )
            landed |= contacts.touching[leg] != 0 and contacts.age[leg] == 0
        if landed or kalman.span > _SPAN - reading.dt / 2 - 1e-6:
            _correct(body, seen, reading, legs, contacts, terrain, kalman, estimate)

    nose = direction(complex(reading.rotation[0, 0], reading.rotation[1, 0]))
    estimate.heading = nose if inner(nose, nose) > 0.5 else 1 + 0j
    store(estimate.position, triple(kalman.position))
    store(estimate.velocity, triple(kalman.velocity))
    for axis in range(3):
        variance = kalman.covariance[VELOCITY + axis, VELOCITY + axis]
        estimate.velocity_doubt[axis] = 0.0 if reading.has_base else math.sqrt(variance)
    for leg in range(4):
        set_row(estimate.foot, leg, _sole(leg, body, legs, contacts, kalman))
        relative = contact_velocity(legs, leg, triple(terrain.normal), body.foot_radius)
        set_row(estimate.foot_velocity, leg, add(triple(estimate.velocity), relative))


@kernel
def _sole(
    leg: int, body: Body, legs: Legs, contacts: Contacts, kalman: BaseFilter
) -> tuple[float, float, float]:
    x, y, z = add(add(triple(kalman.position), row(legs.foot, leg)), row(contacts.flex, leg))
    return x, y, z - body.foot_radius


@kernel
def _start(
    body: Body,
    reading: Reading,
    legs: Legs,
    contacts: Contacts,
    kalman: BaseFilter,
    estimate: Estimate,
) -> None:
    """It usually stands, but a recording may begin in mid-stride."""
    sole, velocity, borne, fastest = 0.0, (0.0, 0.0, 0.0), 1e-9, 0.0
    for leg in range(4):
        load = max(contacts.load[leg], 0.0) + 1e-3 * body.weight
        sole += load * _sole(leg, body, legs, contacts, kalman)[2]
        foot = contact_velocity(legs, leg, (0.0, 0.0, 1.0), body.foot_radius)
        velocity, borne, fastest = (
            moved(velocity, foot, -load),
            borne + load,
            max(fastest, norm(foot)),
        )
        estimate.settled_force[leg, 2] = contacts.load[leg]
        estimate.since_landing[leg] = _LONGEST_STRIDE * body.time_scale
    if not reading.has_base:
        kalman.position[2] = -sole / borne
        store(kalman.velocity, times(1 / borne, velocity))
    covariance = kalman.covariance
    for axis in range(3):
        covariance[VELOCITY + axis, VELOCITY + axis] = _FIRST_SPEED_DOUBT**2 + fastest**2 / 4
    kalman.shear, covariance[SHEAR, SHEAR] = _FIRST_SHEAR, _SHEAR_DOUBT**2
    kalman.pivot, covariance[PIVOT, PIVOT] = _FIRST_PIVOT, _PIVOT_DOUBT**2
    covariance[CREEP, CREEP] = _CREEP_DOUBT**2
    for i in range(ZEROS, ZEROS + 8):
        covariance[i, i] = _ZERO_DOUBT**2
    if not reading.has_base:
        moving = max(fastest - _SPEED_NOISE * body.pace, 0.0)
        weigh_rest(reading, moving / (_SWAY * body.time_scale), kalman)
        absorb(kalman)


@kernel
def _follow_foot(
    leg: int,
    lifts: bool,
    body: Body,
    tuning: Tuning,
    reading: Reading,
    legs: Legs,
    contacts: Contacts,
    terrain: Terrain,
    kalman: BaseFilter,
    estimate: Estimate,
) -> None:
    normal, dt, half_weight = triple(terrain.normal), reading.dt, body.weight / 2
    estimate.since_landing[leg] += dt
    lag = max(terrain.lag[leg], _LEAST_LAG * body.time_scale)
    settled = row(estimate.settled_force, leg)
    rate = times(1 / (lag + dt), minus(row(contacts.force, leg), settled))
    set_row(estimate.settled_force, leg, moved(settled, rate, dt))
    pressing = dot(rate, normal)
    yielding = dot(settled, normal) + dt * pressing > estimate.peak_load[leg]
    peak = max(estimate.peak_load[leg], dot(settled, normal) + dt * pressing)
    estimate.peak_load[leg] = peak * contacts.touching[leg]
    compliance = terrain.compliance[leg] if yielding else terrain.elastic[leg]
    fading = 1 - blend(dt, _ACTIVITY_MEMORY * body.time_scale)
    change = abs(pressing) - _LOAD_NOISE * half_weight / body.time_scale
    estimate.activity[leg] = max(change, fading * estimate.activity[leg])
    load = min(contacts.load[leg], dot(settled, normal)) / half_weight
    trust = min(contacts.age[leg] / tuning.odometry_delay - 1, 1.0) * min(load, 1.0) ** 2
    # The filtered force of a foot that is being lifted outlasts its hold on the ground.
    if lifts or not contacts.touching[leg] or load < _LEAST_LOAD or trust <= 0:
        return

    shearing = times(compliance, moved(rate, normal, -pressing))
    sweep = times(-terrain.cover[leg], cross(normal, row(legs.foot_spin, leg)))
    miss = add(triple(kalman.velocity), row(contacts.smooth_motion, leg))
    miss = moved(add(miss, row(contacts.flex_rate, leg)), normal, compliance * pressing)
    miss = moved(moved(miss, shearing, kalman.shear), sweep, kalman.pivot)
    stepping = contacts.age[leg] < _LONGEST_STANCE * body.time_scale
    creeping = stepping * max(length(flat(triple(kalman.velocity))), _ON_THE_SPOT * body.pace)
    creeping *= _creep_share(leg, body, terrain, kalman)
    miss = moved(miss, (0.0, 0.0, creeping), kalman.creep)
    stance, weight = estimate.stance, trust * dt
    stance.time[leg] += weight
    stance.creeping[leg] += weight * creeping
    stance.skew[leg] += weight * legs.skew[leg] * stepping
    stance.pressing[leg] += weight * pressing
    stance.sinking[leg] += weight * compliance * pressing
    for axis in range(3):
        stance.miss[leg, axis] -= weight * miss[axis]
        stance.shearing[leg, axis] += weight * shearing[axis]
        stance.sweep[leg, axis] += weight * sweep[axis]
        stance.flexing[leg, axis] += weight * contacts.flex_rate[leg, axis]


@kernel
def _creep_share(leg: int, body: Body, terrain: Terrain, kalman: BaseFilter) -> float:
    """A foot that walks on firm ground hardly creeps. If it seems to, it is the encoders' zeros."""
    softness = terrain.compliance[leg] * body.weight / (2 * _FIRMEST * body.height)
    haste = length(flat(triple(kalman.velocity))) / (_RUNNING * body.pace)
    return 1 - 0.9 / (1 + softness**2 / 4 + haste**4)


@kernel
def _correct(
    body: Body,
    seen: Observation,
    reading: Reading,
    legs: Legs,
    contacts: Contacts,
    terrain: Terrain,
    kalman: BaseFilter,
    estimate: Estimate,
) -> None:
    span, covariance, stance = kalman.span, kalman.covariance, estimate.stance
    propagate_covariance(reading, kalman)
    for i, doubt in ((SHEAR, _SHEAR_DOUBT), (PIVOT, _PIVOT_DOUBT), (CREEP, _CREEP_DOUBT)):
        covariance[i, i] += max(doubt**2 - covariance[i, i], 0.0) * span / _GROUND_MEMORY
    for i in range(ZEROS, ZEROS + 8):
        covariance[i, i] += max(_ZERO_DOUBT**2 - covariance[i, i], 0.0) * span / _ZERO_MEMORY
    # Feet that go on disagreeing in the same way are right: the floor moves, or the IMU is wrong.
    # So are those of a standing robot, at once, if they all do.
    memory = _DISAGREEMENT_MEMORY * body.time_scale
    for axis in range(3):
        along = _along(axis, estimate)
        excess = max(abs(estimate.disagreement[axis]) - _USUAL_DISAGREEMENT * body.pace, 0.0)
        lasting, common = excess**2 * span / memory, _common_miss(along, body, stance) ** 2
        if axis < 2:
            common += _unopposed_miss(axis, span, body, kalman, estimate) ** 2
        for i, felt in enumerate(unrotate(reading.rotation, along)):
            for j in range(3):
                covariance[VELOCITY + i, VELOCITY + j] += (lasting + common) * along[i] * along[j]
            share = (felt / memory) ** 2
            covariance[ACCELEROMETER_BIAS + i, ACCELEROMETER_BIAS + i] += share * (lasting + common)

    weigh_reported_attitude(span, seen, reading, kalman)
    for leg in range(4):
        if stance.time[leg] > 0:
            _weigh_foot(leg, body, reading, legs, terrain, kalman, estimate)
        stance.time[leg] = stance.pressing[leg] = stance.sinking[leg] = stance.creeping[leg] = 0.0
        stance.skew[leg] = 0.0
        for sums in (stance.miss, stance.shearing, stance.sweep, stance.flexing):
            set_row(sums, leg, (0.0, 0.0, 0.0))
        if contacts.touching[leg] and contacts.age[leg] == 0:
            _weigh_landing(leg, body, legs, contacts, terrain, kalman, estimate)
    absorb(kalman)
    kalman.shear, kalman.pivot = clip(kalman.shear, 0.0, _MOST_SHEAR), clip(kalman.pivot, 0.0, 1.0)


@kernel
def _along(axis: int, estimate: Estimate) -> Triple:
    """Forward, left or up: outliers sought along the world's axes would vary with the heading."""
    way = estimate.heading * (1j if axis else 1 + 0j)
    return (way.real, way.imag, 0.0) if axis < 2 else (0.0, 0.0, 1.0)


@kernel
def _common_miss(along: Triple, body: Body, stance: Stance) -> float:
    """The least speed that three or four standing feet all seem to have, beyond their noise."""
    low, high, feet = math.inf, -math.inf, 0
    for leg in range(4):
        if stance.time[leg] > 0 and stance.creeping[leg] == 0:
            miss = dot(row(stance.miss, leg), along) / stance.time[leg]
            noise = _STILL_FOOT * body.pace + abs(stance.sinking[leg]) / stance.time[leg]
            low, high, feet = min(low, miss - noise), max(high, miss + noise), feet + 1
    return max(low, -high, 0.0) if feet >= 3 else 0.0


@kernel
def _unopposed_miss(
    axis: int, span: float, body: Body, kalman: BaseFilter, estimate: Estimate
) -> float:
    """The same of stepping feet, if one of them seems to go the way that the ground pushes it.

    Motors that cross their backlash together look the same, but only for as far as that goes.
    """
    stance, low, high, feet, opposed = estimate.stance, math.inf, -math.inf, 0, True
    usual = _USUAL_DISAGREEMENT * body.pace + _ZERO_DOUBT * norm(triple(kalman.velocity))
    along = _along(axis, estimate)
    for leg in range(4):
        if stance.time[leg] > span / 4:
            miss = dot(row(stance.miss, leg), along) / stance.time[leg]
            moving = abs(stance.sinking[leg]) + abs(dot(row(stance.sweep, leg), along))
            noise = usual + moving / stance.time[leg]
            low, high, feet = min(low, miss - noise), max(high, miss + noise), feet + 1
            opposed &= miss * dot(row(estimate.settled_force, leg), along) > 0
    miss = clip(0.0, low, high)
    if feet < 2 or (opposed and miss != 0):
        return 0.0
    strayed = estimate.strayed[axis] * (miss * estimate.strayed[axis] > 0) + miss * span
    estimate.strayed[axis] = strayed
    return clip((abs(strayed) - BACKLASH * body.height) / span, 0.0, abs(miss))


@kernel
def _weigh_foot(
    leg: int,
    body: Body,
    reading: Reading,
    legs: Legs,
    terrain: Terrain,
    kalman: BaseFilter,
    estimate: Estimate,
) -> None:
    stance, time = estimate.stance, estimate.stance.time[leg]
    noise = _STILL_FOOT * body.pace + _ZERO_DOUBT * norm(triple(kalman.velocity))
    unit = body.height / (body.weight / 2)
    doubt = _FIRMEST * unit * abs(stance.pressing[leg]) / time
    sideways = _SIDEWAYS_DOUBT * (doubt + abs(stance.sinking[leg]) / time)
    sideways += _PLOUGHING * abs(stance.miss[leg, 2] + stance.sinking[leg]) / time
    unfelt = terrain.unfelt * _SOFTEST * unit
    vertical = doubt + (terrain.compliance[leg] + unfelt) * estimate.activity[leg]
    gain = blend(time, _DISAGREEMENT_MEMORY * body.time_scale)
    for axis in range(3):
        clear_row(kalman)
        along = _along(axis, estimate)
        kalman.row[SHEAR] = dot(row(stance.shearing, leg), along) / time
        kalman.row[PIVOT] = dot(row(stance.sweep, leg), along) / time
        kalman.row[CREEP] = stance.creeping[leg] / time * (axis == 2)
        kalman.row[ZEROS + 4 + leg] = -stance.skew[leg] / time * (axis == 2)
        for i, lever in enumerate(unrotate(reading.rotation, cross(along, row(legs.foot, leg)))):
            kalman.row[VELOCITY + i], kalman.row[GYRO_BIAS + i] = along[i], lever
        miss, predicted = (
            innovation(dot(row(stance.miss, leg), along) / time, kalman),
            predicted_variance(kalman),
        )
        variance = noise**2 + (vertical if axis == 2 else sideways) ** 2
        variance += (FLEX_DOUBT * dot(row(stance.flexing, leg), along) / time) ** 2
        # Ground of any softness only sinks under a growing load and rises under a fading one, and a
        # foot only slips against the ground's force. What is left disagrees with the filter.
        if axis == 2:
            speed, giving = (
                miss + stance.sinking[leg] / time,
                _SOFTEST * unit * stance.pressing[leg] / time,
            )
            slack = noise + _CREEP_DOUBT * stance.creeping[leg] / time
            beyond = speed - clip(speed, min(giving, 0.0) - noise, max(giving, 0.0) + slack)
        else:
            slipping = miss * dot(row(estimate.settled_force, leg), along) > 0
            beyond = (
                0.0 if slipping else miss - clip(miss, -math.sqrt(variance), math.sqrt(variance))
            )
        estimate.disagreement[axis] += gain * (beyond - estimate.disagreement[axis])
        # A foot far from the prediction is slipping or sinking, more likely than not.
        most = (_SINKING_OUTLIER if axis == 2 and miss > 0 else _OUTLIER) * body.pace
        usual = min(_DOUBTS**2 * variance, most**2) + _DOUBTS**2 * predicted
        variance *= (1 + miss * miss / usual) ** 2
        update(miss, predicted + variance * _SPAN / time, kalman)


@kernel
def _weigh_landing(
    leg: int,
    body: Body,
    legs: Legs,
    contacts: Contacts,
    terrain: Terrain,
    kalman: BaseFilter,
    estimate: Estimate,
) -> None:
    """A foot should land on the plane where it landed last.

    On soft ground no stance foot is ever still, so this is what holds the vertical speed.
    """
    sole, i = _sole(leg, body, legs, contacts, kalman), SURFACE + leg
    step = flat(sole) - estimate.landing_site[leg]
    stride = length(step) + 1e-9
    felt = (sole[2] - kalman.surface[leg]) / stride + kalman.creep * _creep_share(
        leg, body, terrain, kalman
    )
    kalman.surface[leg] += stride * _likely_slope(inner(terrain.slope, step) / stride, felt)
    clear_row(kalman)
    kalman.row[i], kalman.row[POSITION + 2] = 1.0, -1.0
    surprise = innovation(sole[2] - kalman.surface[leg], kalman)
    change = (_ROUGH_DOUBT * terrain.roughness) ** 2 + (_STEP_DOUBT * surprise) ** 2
    if not body.time_scale < estimate.since_landing[leg] < _LONGEST_STRIDE * body.time_scale:
        change += body.height**2
    kalman.covariance[i, i] += change
    update(surprise, predicted_variance(kalman) + (_LANDING_NOISE * body.height) ** 2, kalman)
    estimate.landing_site[leg], estimate.since_landing[leg] = flat(sole), 0.0


@kernel
def _likely_slope(plane: float, felt: float) -> float:
    """From the plane through the feet, and from the climb that the stance legs felt.

    Prints and the encoders' zeros tilt the one or the other, so a gentle slope needs both. The
    attitude's error tilts both, so a very gentle one is more likely a level floor.
    """
    both = clip(felt, min(plane, 0.0), max(plane, 0.0))
    both *= both**4 / (both**4 + ATTITUDE_ERROR**4)
    return both + (plane - both) * plane**8 / (plane**8 + _PLANE_ERROR**8)
