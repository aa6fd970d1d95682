"""The base's velocity from the IMU and the legs, on ground that moves under the feet.

A Kalman filter in which a stance foot is not taken to be still: it moves as the believed ground
would under the measured force. It is trusted less when it has just landed, moves much, or slips.
"""

from sbip.core.signals import GRAVITY
from sbip.core.tuning import Tuning
from sbip.estimation.legs import contact_velocity
from sbip.estimation.records import (
    FILTER_STATES,
    Contacts,
    Estimate,
    Legs,
    Reading,
    Terrain,
    VelocityFilter,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    add,
    blend,
    clip,
    direction,
    dot,
    flat,
    inner,
    minus,
    moved,
    rotate,
    row,
    set_row,
    store,
    times,
    triple,
)

_BIAS, _SHEAR = 3, 6  # places in the filter's state
_FIRST_SPEED_DOUBT, _FIRST_BIAS_DOUBT = 0.03, 0.15  # m/s and m/s²
_FIRST_SHEAR, _SHEAR_DOUBT, _MOST_SHEAR = 0.3, 0.5, 1.5
_VELOCITY_WALK, _BIAS_WALK, _SHEAR_WALK = 0.02, 0.01, 0.05  # per √s
_ALIASING = 0.3  # of the change between two accelerometer samples, missed between them
_FOOT_NOISE = 0.02  # of the pace, as is the next
_OUTLIER = 0.12  # a foot this far from its prediction is hardly trusted
_SINKING_OUTLIER = 0.025  # ground is far more often softer than believed than it rises
_NOISE_MEMORY = 0.02  # s: a foot's errors are not white
_LEAST_LAG = 0.05  # time scales, as are the next two
_ACTIVITY_MEMORY = 2.0
_LONGEST_STRIDE = 12.0
_LEAST_LOAD = 0.15  # of half the weight
_UNKNOWN_SINKAGE = 0.02  # of the height, under half the weight: what even firm ground may give
_UNFELT_SPEED = 0.5  # of the pace: a foot on unfelt ground says next to nothing of the climb
_SIDEWAYS_DOUBT = 0.1  # of the doubt in a foot's sinking
_LOAD_NOISE = 0.5  # of half the weight per time scale
_PLOUGHING = 0.5  # of a foot's sinking speed: how fast it may also move sideways
_PIVOT = 0.42  # of its depth in soil: a buried leg turns about a point this far up
_DOUBTS = 3.0  # standard deviations of the velocity that are no outlier
_LANDING_NOISE = 0.006  # of the height
_ROUGH_DOUBT = 0.7  # of the roughness, part of which is the drift that is to be found
_STEP_DOUBT = 0.3  # of a landing's surprise: a step in the ground is no drift


@kernel
def estimate_base(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    legs: Legs,
    contacts: Contacts,
    terrain: Terrain,
    estimate: Estimate,
) -> None:
    kalman, normal = estimate.kalman, triple(terrain.normal)
    nose = direction(complex(reading.rotation[0, 0], reading.rotation[1, 0]))
    estimate.heading = nose if inner(nose, nose) > 0.5 else 1 + 0j
    if reading.ticks == 1:
        _start(body, reading, legs, contacts, estimate)
    if reading.has_base:
        store(estimate.position, triple(reading.q))
        store(kalman.mean, rotate(reading.rotation, triple(reading.v)))
    elif reading.ticks > 1:
        _predict(reading, kalman)
        _correct(body, tuning, reading, legs, contacts, terrain, kalman)
        mean = add(triple(estimate.velocity), triple(kalman.mean))
        store(estimate.position, moved(triple(estimate.position), mean, reading.dt / 2))
    store(estimate.velocity, triple(kalman.mean))
    for leg in range(4):
        set_row(estimate.foot, leg, add(triple(estimate.position), row(legs.foot, leg)))
        estimate.foot[leg, 2] -= body.foot_radius
        relative = contact_velocity(legs, leg, normal, body.foot_radius)
        set_row(estimate.foot_velocity, leg, add(triple(estimate.velocity), relative))
        kalman.since_landing[leg] += reading.dt
        if contacts.touching[leg] and contacts.age[leg] == 0 and not reading.has_base:
            _compare_landing(leg, body, terrain, estimate)


@kernel
def _start(
    body: Body, reading: Reading, legs: Legs, contacts: Contacts, estimate: Estimate
) -> None:
    kalman = estimate.kalman
    for axis in range(3):
        kalman.covariance[axis, axis] = _FIRST_SPEED_DOUBT**2
        kalman.covariance[_BIAS + axis, _BIAS + axis] = _FIRST_BIAS_DOUBT**2
    kalman.mean[_SHEAR], kalman.covariance[_SHEAR, _SHEAR] = _FIRST_SHEAR, _SHEAR_DOUBT**2
    store(kalman.last_reading, triple(reading.specific_force))
    for leg in range(4):
        estimate.position[2] += (body.foot_radius - legs.foot[leg, 2]) / 4
        kalman.settled_force[leg, 2] = contacts.load[leg]
        kalman.since_landing[leg] = _LONGEST_STRIDE * body.time_scale


@kernel
def _predict(reading: Reading, kalman: VelocityFilter) -> None:
    mean, covariance, rotation, dt = kalman.mean, kalman.covariance, reading.rotation, reading.dt
    bias = rotate(rotation, (mean[_BIAS], mean[_BIAS + 1], mean[_BIAS + 2]))
    acceleration = minus(triple(reading.specific_force), add(bias, (0.0, 0.0, GRAVITY)))
    store(mean, moved(triple(mean), acceleration, dt))
    for axis in range(3):
        for j in range(FILTER_STATES):
            for k in range(3):
                covariance[axis, j] -= dt * rotation[axis, k] * covariance[_BIAS + k, j]
    for axis in range(3):
        for i in range(FILTER_STATES):
            for k in range(3):
                covariance[i, axis] -= dt * rotation[axis, k] * covariance[i, _BIAS + k]
    for axis in range(3):
        missed = _ALIASING * dt * (reading.specific_force[axis] - kalman.last_reading[axis])
        covariance[axis, axis] += _VELOCITY_WALK**2 * dt + missed * missed
        covariance[_BIAS + axis, _BIAS + axis] += _BIAS_WALK**2 * dt
    if covariance[_SHEAR, _SHEAR] < _SHEAR_DOUBT**2:
        covariance[_SHEAR, _SHEAR] += _SHEAR_WALK**2 * dt
    store(kalman.last_reading, triple(reading.specific_force))


@kernel
def _update(
    axis: int, shearing: float, miss: float, variance: float, kalman: VelocityFilter
) -> None:
    covariance, gain = kalman.covariance, kalman.gain
    for i in range(FILTER_STATES):
        gain[i] = covariance[axis, i] + shearing * covariance[_SHEAR, i]
    scale = 1 / (gain[axis] + shearing * gain[_SHEAR] + variance)
    for i in range(FILTER_STATES):
        kalman.mean[i] += gain[i] * scale * miss
        for j in range(FILTER_STATES):
            covariance[i, j] -= gain[i] * gain[j] * scale
    for leg in range(4):  # a vertical speed that was wrong has been wrong since each landing
        kalman.landing_height[leg] -= gain[2] * scale * miss * kalman.since_landing[leg]


@kernel
def _correct(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    legs: Legs,
    contacts: Contacts,
    terrain: Terrain,
    kalman: VelocityFilter,
) -> None:
    normal, mean, dt, half_weight = triple(terrain.normal), kalman.mean, reading.dt, body.weight / 2
    for leg in range(4):
        lag = max(terrain.lag[leg], _LEAST_LAG * body.time_scale)
        settled = row(kalman.settled_force, leg)
        rate = times(1 / (lag + dt), minus(row(contacts.force, leg), settled))
        set_row(kalman.settled_force, leg, moved(settled, rate, dt))
        pressing = dot(rate, normal)
        yielding = dot(settled, normal) + dt * pressing > kalman.peak_load[leg]
        peak = max(kalman.peak_load[leg], dot(settled, normal) + dt * pressing)
        kalman.peak_load[leg] = peak * contacts.touching[leg]
        compliance = terrain.compliance[leg] if yielding else terrain.elastic[leg]
        fading = 1 - blend(dt, _ACTIVITY_MEMORY * body.time_scale)
        change = abs(pressing) - _LOAD_NOISE * half_weight / body.time_scale
        kalman.activity[leg] = max(change, fading * kalman.activity[leg])
        load = min(contacts.load[leg], dot(settled, normal)) / half_weight
        trust = min(contacts.age[leg] / tuning.odometry_delay - 1, 1.0) * min(load, 1.0) ** 2
        if not contacts.touching[leg] or load < _LEAST_LOAD or trust <= 0:
            continue

        doubt = _UNKNOWN_SINKAGE * body.height / half_weight * abs(pressing)
        sideways = _SIDEWAYS_DOUBT * (doubt + compliance * abs(pressing))
        vertical = doubt + terrain.compliance[leg] * kalman.activity[leg]
        # Also on stated ground: a small error in the first sinking would pass for the IMU's bias.
        vertical += terrain.unfelt * _UNFELT_SPEED * body.pace
        foot = contact_velocity(legs, leg, normal, body.foot_radius - _PIVOT * terrain.cover[leg])
        sideways += _PLOUGHING * abs(mean[2] + foot[2])
        for axis in range(3):
            sinking = compliance * pressing * normal[axis]
            shearing = compliance * rate[axis] - sinking
            miss = -(mean[axis] + foot[axis] + sinking + mean[_SHEAR] * shearing)
            variance = (_FOOT_NOISE * body.pace) ** 2 / trust + (
                vertical if axis == 2 else sideways
            ) ** 2
            # A foot far from the prediction is slipping or sinking, more likely than not.
            usual = _SINKING_OUTLIER if axis == 2 and miss > 0 else _OUTLIER
            expected = (usual * body.pace) ** 2 + _DOUBTS**2 * kalman.covariance[axis, axis]
            variance *= (1 + miss * miss / expected) ** 2
            _update(axis, shearing, miss, variance * max(_NOISE_MEMORY / dt, 1.0), kalman)
    mean[_SHEAR] = clip(mean[_SHEAR], 0.0, _MOST_SHEAR)


@kernel
def _compare_landing(leg: int, body: Body, terrain: Terrain, estimate: Estimate) -> None:
    """A foot should land on the plane where it landed last.

    On soft ground no stance foot is ever still, so this is what holds the vertical speed.
    """
    kalman, site, height = estimate.kalman, flat(row(estimate.foot, leg)), estimate.foot[leg, 2]
    elapsed = kalman.since_landing[leg]
    if body.time_scale < elapsed < _LONGEST_STRIDE * body.time_scale:
        rise = inner(terrain.slope, site - kalman.landing_site[leg])
        surprise = height - kalman.landing_height[leg] - rise
        variance = (_LANDING_NOISE * body.height) ** 2 + (_ROUGH_DOUBT * terrain.roughness) ** 2
        variance += (_STEP_DOUBT * surprise) ** 2
        _update(2, 0.0, -surprise / elapsed, variance / elapsed**2, kalman)
    kalman.landing_site[leg], kalman.landing_height[leg] = site, height
    kalman.since_landing[leg] = 0.0
