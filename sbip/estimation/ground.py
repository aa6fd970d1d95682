"""Each foot's ground, fitted afresh while the foot takes load and bears it.

    height = surface − compliance·force − lag·vertical speed

is the Kelvin–Voigt law, linear in its unknowns. Unloading is left out, because soil does not spring
back: there the figures are those of the spring and damper that would sink as far, as fast.
A fit far from the belief counts only as far as a second fit bears it out.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Contacts, Estimate, Expectation, GroundFit, Reading, Terrain
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, dot, row, set_row, triple

_FIRST_RATIO, _FIRST_LAG = 0.04, 0.15  # assumed until the feet have felt the ground
_FIRST_REBOUND = 0.3
_RATIO_DOUBT = 0.15  # of a new fit, as a sinkage ratio
_LAG_DOUBT, _MOST_LAG = 0.15, 2.0  # in time scales, as are the next four
_SETTLING = 0.4  # before which the filtered loads are still finding their level
_BLOCK = 0.05
_LONGEST_FIT = 4.0
_LOAD_FILTER = 0.1
_LANDING_DOUBT, _STANDING_DOUBT = 0.005, 0.1  # of the height: in where the surface is
_HEIGHT_NOISE, _LAW_ERROR = 0.002, 0.03  # of the height, and of the sinkage
_ONSET = 0.3  # of the force that tells of a landing
_TELLING_LOAD = 0.25  # of half the weight: a smaller rise is lost in the noise
_USUAL_CHANGE, _USUAL_RATIO = 0.25, 0.01  # a fit within this share, plus this ratio, is no surprise
_AVERAGING = 0.35  # the weight of such a fit
_TRUSTED_MARGIN = 0.2  # a stated ground stands while the feet agree with it this closely
_EAGER = 6.0  # times the surprise: ground taken too firm trips a foot, too soft only costs power
_SHAKEN = 0.8  # of the confidence, by a full surprise
_UNLOADED = 0.08  # of the weight
_RISE_NOISE = 0.015  # of the height
_SOIL_RISE, _SPRING_RISE = 0.25, 0.75  # of what a spring would give
_OWN_REBOUND, _OTHERS_REBOUND = 0.5, 0.25  # the weight of one unloading
_LEAST_FRICTION = 0.1
_SLIP_FILTER, _GRIP_FILTER = 0.8, 10.0  # time scales in which friction is lost, and returns


@kernel
def _unit(body: Body) -> float:
    """The compliance at a sinkage ratio of one."""
    return body.height / (body.weight / 2)


@kernel
def start_ground(body: Body, tuning: Tuning, fit: GroundFit) -> None:
    stated = fit.stated[0] > 0
    fit.friction = fit.stated[2] if stated else tuning.friction
    fit.witness.fill(-1.0)
    for leg in range(4):
        fit.compliance[leg] = fit.prior[leg, 0] = (
            fit.stated[0] if stated else _FIRST_RATIO * _unit(body)
        )
        fit.lag[leg] = fit.prior[leg, 1] = fit.stated[1] if stated else _FIRST_LAG * body.time_scale
        fit.rebound[leg] = 1.0 if stated else _FIRST_REBOUND
        fit.confidence[leg] = 0.5 if stated else 0.0


@kernel
def estimate_ground(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    expectation: Expectation,
    contacts: Contacts,
    estimate: Estimate,
    terrain: Terrain,
    fit: GroundFit,
) -> None:
    if reading.ticks == 1:
        return
    dt, normal = reading.dt, triple(terrain.normal)
    felt = felt_compliance = felt_lag = 0.0
    for leg in range(4):
        load = dot(row(contacts.raw_force, leg), normal)
        smoothing = 1.0 if reading.ticks == 2 else blend(dt, _LOAD_FILTER * body.time_scale)
        fit.smooth_load[leg] += smoothing * (load - fit.smooth_load[leg])
        bearing = contacts.touching[leg] and not expectation.unloading[leg]
        bearing &= (
            contacts.load[leg] > tuning.touch_force * _ONSET
            or contacts.age[leg] < tuning.odometry_delay
        )
        if _is_held(leg, tuning, contacts):
            fit.fitting[leg] = bearing = False
        if fit.fitting[leg] and not (bearing and fit.age[leg] < _LONGEST_FIT * body.time_scale):
            _conclude(leg, body, fit)
        speed = dot(row(estimate.foot_velocity, leg), normal)
        landed = contacts.touching[leg] and contacts.age[leg] == 0
        if contacts.load[leg] < _ONSET * tuning.touch_force:
            # The filter holds a step in the load back not at all, and a ramp by its whole time.
            fit.onset[leg] = estimate.foot[leg, 2] - speed * tuning.force_filter / 2
        if landed:
            # A foot that ploughs in is felt late. A mere guess at the ground cannot say how deep.
            late = contacts.load[leg] * fit.informed[leg]
            most = fit.compliance[leg] * max(late, tuning.touch_force)
            most += abs(speed) * tuning.force_filter
            fit.entry[leg] = clip(fit.onset[leg] - estimate.foot[leg, 2], 0.0, most)
        if fit.fitting[leg]:
            # The force is a mean over the last tick, so take the height at its middle.
            height = estimate.foot[leg, 2] + contacts.raw_flex[leg] - contacts.flex[leg, 2]
            height = (height - fit.origin[leg]) / normal[2] - speed * dt / 2
            _add_sample(leg, height, load, speed + contacts.raw_flex_rate[leg], dt, body, fit)
        elif bearing and (landed or reading.ticks * dt > _SETTLING * body.time_scale):
            _begin(leg, estimate.foot[leg, 2] + landed * fit.entry[leg], landed, body, fit)

        # The filtered load is late, and a foot that is lifted briskly would seem to have sprung.
        height_then = estimate.foot[leg, 2] - (not bearing) * max(speed, 0.0) * tuning.force_filter
        _watch_rebound(leg, height_then, contacts.load[leg], bearing, dt, body, fit)

        compliance, lag = fit.prior[leg, 0], fit.prior[leg, 1]
        telling = fit.fitting[leg] and _is_telling(leg, body, fit)
        fit.witness[4 + leg] = clip(fit.mean[leg, 1], 0.0, _unit(body)) if telling else -1.0
        # A fit sees little of the law at first, and only softening is urgent.
        first = fit.origin_load[leg] == 0 and not fit.informed[leg]
        hasty = fit.mean[leg, 1] < compliance and not first
        if telling and not hasty:
            compliance, lag, _ = _revised(leg, 0.0, body, fit)
        if fit.informed[leg] or (telling and not hasty):
            felt, felt_compliance, felt_lag = felt + 1, felt_compliance + compliance, felt_lag + lag
        if fit.stated[0] > 0:
            distance = abs(compliance - fit.stated[0]) / (_TRUSTED_MARGIN * fit.stated[0])
            compliance += clip(2 - distance, 0.0, 1.0) * (fit.stated[0] - compliance)
            lag = fit.stated[1] if distance <= 1 else lag
        fit.compliance[leg], fit.lag[leg] = compliance, lag

    for leg in range(4):  # a foot that has felt nothing yet goes by the others
        if felt > 0 and not fit.informed[leg]:
            fit.prior[leg, 0], fit.prior[leg, 1] = felt_compliance / felt, felt_lag / felt
    _watch_for_slip(body, tuning, dt, contacts, fit)


@kernel
def _is_held(leg: int, tuning: Tuning, contacts: Contacts) -> bool:
    """By a wire, a hand or a riser: ground pushes a foot more up than sideways."""
    force, load = row(contacts.force, leg), contacts.load[leg]
    return dot(force, force) - load * load > max(load, tuning.touch_force) ** 2


@kernel
def _begin(leg: int, height: float, landed: bool, body: Body, fit: GroundFit) -> None:
    fit.fitting[leg], fit.age[leg], fit.origin[leg] = True, 0.0, height
    fit.origin_load[leg] = 0.0 if landed else max(fit.smooth_load[leg], 0.0)
    fit.load_range[leg, 0] = fit.load_range[leg, 1] = fit.origin_load[leg]
    for i in range(4):
        fit.block[leg, i] = 0.0
    set_row(fit.mean, leg, (0.0, fit.prior[leg, 0], fit.prior[leg, 1]))
    doubt = (_LANDING_DOUBT if landed else _STANDING_DOUBT) * body.height
    set_row(fit.covariance, 3 * leg, (doubt**2, 0.0, 0.0))
    set_row(fit.covariance, 3 * leg + 1, (0.0, (_RATIO_DOUBT * _unit(body)) ** 2, 0.0))
    set_row(fit.covariance, 3 * leg + 2, (0.0, 0.0, (_LAG_DOUBT * body.time_scale) ** 2))


@kernel
def _add_sample(
    leg: int, height: float, load: float, speed: float, dt: float, body: Body, fit: GroundFit
) -> None:
    block, covariance = fit.block, fit.covariance
    for i, value in enumerate((1.0, height, load, speed)):
        block[leg, i] += dt * value
    fit.age[leg] += dt
    fit.load_range[leg, 0] = min(fit.load_range[leg, 0], fit.smooth_load[leg])
    fit.load_range[leg, 1] = max(fit.load_range[leg, 1], fit.smooth_load[leg])
    span = block[leg, 0]
    if span < _BLOCK * body.time_scale:
        return
    mean_height, mean_load, mean_speed = (
        block[leg, 1] / span,
        block[leg, 2] / span,
        block[leg, 3] / span,
    )
    for i in range(4):
        block[leg, i] = 0.0
    # Noise in a steady load, under a foot that keeps still, would pass for rigid ground.
    steady = abs(fit.smooth_load[leg] - fit.origin_load[leg]) < _TELLING_LOAD * body.weight / 4
    if steady and fit.origin_load[leg] > 0 and fit.age[leg] > 2 * span:
        return
    effects = 1.0, fit.origin_load[leg] - mean_load, -mean_speed
    noise = (
        _HEIGHT_NOISE * body.height
        + _LAW_ERROR * max(fit.mean[leg, 1], fit.prior[leg, 0]) * body.weight / 2
    )
    gain = (
        dot(row(covariance, 3 * leg), effects),
        dot(row(covariance, 3 * leg + 1), effects),
        dot(row(covariance, 3 * leg + 2), effects),
    )
    scale = 1 / (dot(gain, effects) + noise * noise)
    miss = mean_height - dot(row(fit.mean, leg), effects)
    for i in range(3):
        fit.mean[leg, i] += gain[i] * scale * miss
        for j in range(3):
            covariance[3 * leg + i, j] -= gain[i] * gain[j] * scale


@kernel
def _is_telling(leg: int, body: Body, fit: GroundFit) -> bool:
    """A standing robot's loads wander, and friction hides that: it must not undo a walk's fit."""
    least = _TELLING_LOAD * (1 + (fit.informed[leg] and fit.origin_load[leg] > 0))
    return fit.load_range[leg, 1] - fit.load_range[leg, 0] > least * body.weight / 2


@kernel
def _revised(leg: int, least: float, body: Body, fit: GroundFit) -> tuple[float, float, float]:
    """The belief moved towards the fit, by `least` unless the ground has changed; the surprise."""
    compliance, lag, unit = fit.prior[leg, 0], fit.prior[leg, 1], _unit(body)
    change = clip(fit.mean[leg, 1], 0.0, unit) - compliance
    usual = _USUAL_CHANGE * compliance + _USUAL_RATIO * unit
    doubt = 2 * math.sqrt(fit.covariance[3 * leg + 1, 1])
    surprise = change**4 / (change**4 + (usual**2 + doubt**2) ** 2)
    # Only a whole step replaces a guess outright: at rest, friction hides the load.
    weight = 1.0 if fit.origin_load[leg] == 0 and least > 0 else min(_EAGER * surprise, 1.0)
    if fit.informed[leg] or fit.stated[0] > 0:
        softer = firmer = 0.0
        for other in range(8):
            if fit.witness[other] >= 0 and other != 4 + leg:
                softer = max(softer, fit.witness[other] - compliance)
                firmer = min(firmer, fit.witness[other] - compliance)
        borne_out = clip(change, firmer - usual, softer + usual) / change if change else 1.0
        weight = max(surprise, least) * borne_out
    fitted_lag = clip(fit.mean[leg, 2], 0.0, _MOST_LAG * body.time_scale)
    return compliance + weight * change, lag + weight * (fitted_lag - lag), surprise


@kernel
def _conclude(leg: int, body: Body, fit: GroundFit) -> None:
    fit.fitting[leg] = False
    if _is_telling(leg, body, fit):
        fit.prior[leg, 0], fit.prior[leg, 1], surprise = _revised(leg, _AVERAGING, body, fit)
        fit.informed[leg], fit.witness[leg] = True, clip(fit.mean[leg, 1], 0.0, _unit(body))
        fit.confidence[leg] += (1 - _SHAKEN * surprise - fit.confidence[leg]) / 2


@kernel
def _watch_rebound(
    leg: int, height: float, load: float, bearing: bool, dt: float, body: Body, fit: GroundFit
) -> None:
    """How far a foot has risen once it bears nothing, against how far a spring would have."""
    fit.settled_load[leg] += blend(dt, fit.lag[leg]) * (load - fit.settled_load[leg])
    if bearing:
        fit.lowest[leg, 0], fit.lowest[leg, 1], fit.recovering[leg] = (
            height,
            fit.settled_load[leg],
            True,
        )
    elif fit.recovering[leg] and load < _UNLOADED * body.weight:
        fit.recovering[leg] = False
        due = fit.compliance[leg] * (fit.lowest[leg, 1] - fit.settled_load[leg])
        noise = _RISE_NOISE * body.height
        risen = (height - fit.lowest[leg, 0]) / max(due, noise)
        shown = clip((risen - _SOIL_RISE) / (_SPRING_RISE - _SOIL_RISE), 0.0, 1.0)
        weight = due * due / (due * due + noise * noise) if due > 0 else 0.0
        for other in range(4):
            gain = weight * (_OWN_REBOUND if other == leg else _OTHERS_REBOUND)
            fit.rebound[other] += gain * (shown - fit.rebound[other])


@kernel
def _watch_for_slip(
    body: Body, tuning: Tuning, dt: float, contacts: Contacts, fit: GroundFit
) -> None:
    """A loaded foot that slides shows the friction. Without one, the usual value returns."""
    usual = fit.stated[2] if fit.stated[0] > 0 else tuning.friction
    fit.friction += blend(dt, _GRIP_FILTER * body.time_scale) * (usual - fit.friction)
    for leg in range(4):
        force, load = row(contacts.force, leg), contacts.load[leg]
        resisted = dot(force, row(contacts.slide, leg)) < 0
        if contacts.slipping[leg] and resisted and load > body.weight / 4:
            shown = math.sqrt(max(dot(force, force) / (load * load) - 1, _LEAST_FRICTION**2))
            fit.friction += blend(dt, _SLIP_FILTER * body.time_scale) * min(
                shown - fit.friction, 0.0
            )
