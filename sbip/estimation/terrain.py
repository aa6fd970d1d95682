"""The one owner of the ground's height: where each foot found it, and the plane through them."""

from sbip.core.tuning import Tuning
from sbip.estimation.records import (
    Contacts,
    Estimate,
    Expectation,
    GroundFit,
    Reading,
    Terrain,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array, Complexes
from sbip_kernels.vectors import (
    blend,
    clip,
    direction,
    flat,
    inner,
    row,
    shorten,
    store,
    total,
)

_STEEPEST = 0.8  # the gradient that the plane is held to
_STEEPEST_SLIDE = 0.97  # a foot that comes down more steeply has sunk, or fallen off an edge
_NARROWEST = 0.13  # of the height: feet nearer to a line than this say little across it
_TILT_BY_PRINTS = 0.1  # the most
_SINKAGE_MARGIN = 1.3  # on the believed sinkage, beyond which the foot must have slid down
_HEIGHT_MARGIN = 0.01  # of the height, as are the next two
_SEARCH_MARGIN, _FARTHEST_GUESS = 0.04, 0.3
_SETTLED = 4.0  # time scales, after which a foot's sinkage is that of its load
_ROUGHNESS_GAIN = 0.15  # for each landing
_DRIFT = 6.0  # time scales: a stride, at two standard deviations of the vertical speed
_ENTRY = 0.7  # of a foot's unfelt sinking: a surface believed too high costs more than too low
_KNOWN = 0.5  # the confidence of a stated ground
_OWN_SHARE = 0.4  # of a foot's own last height, against the plane's, in what it expects


@kernel
def plane_height(terrain: Terrain, place: complex) -> float:
    return terrain.level + inner(terrain.slope, place - terrain.centre)


@kernel
def expected_surface(terrain: Terrain, leg: int, place: complex) -> float:
    if terrain.sighted[leg]:
        return terrain.foreseen[leg] - terrain.cover[leg]
    return felt_surface(terrain, leg, place)


@kernel
def felt_surface(terrain: Terrain, leg: int, place: complex) -> float:
    """As expected from the last footholds alone."""
    return _OWN_SHARE * (terrain.surface[leg] + inner(terrain.slope, place - terrain.site[leg])) + (
        1 - _OWN_SHARE
    ) * plane_height(terrain, place)


@kernel
def map_terrain(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    expectation: Expectation,
    contacts: Contacts,
    estimate: Estimate,
    fit: GroundFit,
    terrain: Terrain,
) -> None:
    terrain.friction, terrain.surprise = fit.friction, 0.0
    felt = 0.0
    for leg in range(4):
        felt += fit.informed[leg] * fit.confidence[leg]
    terrain.unfelt = max(1 - felt / (4 * _KNOWN), 0.0)
    for leg in range(4):
        # A height that was worked out from a standing foot's load moves with the belief.
        revision = fit.compliance[leg] - terrain.compliance[leg]
        terrain.landing_height[leg] += revision * terrain.guessed_load[leg]
        compliance = terrain.compliance[leg] = fit.compliance[leg]
        terrain.lag[leg], terrain.elastic[leg] = fit.lag[leg], fit.rebound[leg] * compliance
        site, height = flat(row(estimate.foot, leg)), estimate.foot[leg, 2]
        load = body.weight / 4 if reading.ticks <= 2 else max(fit.smooth_load[leg], 0.0)
        terrain.sighted[leg], terrain.foreseen[leg] = (
            expectation.sighted[leg],
            expectation.surface[leg],
        )
        if not contacts.touching[leg]:
            known = terrain.surface[leg] + terrain.beyond[leg]
            if terrain.sighted[leg]:
                known = terrain.foreseen[leg] - terrain.cover[leg]
            if expectation.contact[leg] >= 1 and height < known:
                # It is lower still: the further the foot has searched, the further off.
                usual = _SEARCH_MARGIN * body.height + compliance * body.weight
                missed = max(_due_height(leg, site, terrain) - height - usual, 0.0)
                terrain.beyond[leg] = min(missed, _FARTHEST_GUESS * body.height)
                terrain.surface[leg] = height - terrain.beyond[leg]
                terrain.surprise = min(terrain.surprise, -missed - terrain.beyond[leg])
            continue
        if contacts.age[leg] == 0:
            doubt = estimate.velocity_doubt[2]
            _land(
                leg,
                site,
                height + _ENTRY * fit.entry[leg],
                _DRIFT * body.time_scale * doubt,
                terrain,
            )
        elif contacts.age[leg] > _SETTLED * body.time_scale and not expectation.unloading[leg]:
            gain = 1.0 if reading.ticks == 1 else blend(reading.dt, body.time_scale)
            terrain.landing_height[leg] += gain * (
                height + compliance * load - terrain.landing_height[leg]
            )
            terrain.guessed_load[leg] += gain * (load - terrain.guessed_load[leg])
        if not expectation.unloading[leg] and expectation.contact[leg] > -1:
            terrain.peak_load[leg] = max(terrain.peak_load[leg], load)
            deepest = (
                _SINKAGE_MARGIN * compliance * terrain.peak_load[leg] + _HEIGHT_MARGIN * body.height
            )
            terrain.site[leg] = site
            sinkage = clip(terrain.landing_height[leg] - height, 0.0, deepest)
            drop = terrain.landing_height[leg] - height
            back = inner(terrain.landing_site[leg] - site, direction(terrain.slope))
            terrain.slid[leg] = (drop - sinkage) * (drop < _STEEPEST_SLIDE * back)
            # A foot that is still taking load has further to sink.
            to_come = max(body.weight / 2 - terrain.peak_load[leg], 0.0) * expectation.stepping
            further = _SINKAGE_MARGIN * compliance * to_come
            terrain.cover[leg] = (1 - fit.rebound[leg]) * (sinkage + further)
            terrain.surface[leg] = height + sinkage - terrain.cover[leg]
    _fit_plane(1.0 if reading.ticks == 1 else blend(reading.dt, tuning.slope_filter), body, terrain)


@kernel
def _due_height(leg: int, site: complex, terrain: Terrain) -> float:
    if terrain.sighted[leg]:
        return terrain.foreseen[leg]
    return terrain.landing_height[leg] + inner(terrain.slope, site - terrain.site[leg])


@kernel
def _land(leg: int, site: complex, height: float, drift: float, terrain: Terrain) -> None:
    """As much of the surprise as the odometry may have drifted by is no roughness."""
    surprise = height - _due_height(leg, site, terrain)
    terrain.surprise = surprise if abs(surprise) > abs(terrain.surprise) else terrain.surprise
    terrain.roughness += _ROUGHNESS_GAIN * (max(abs(surprise) - drift, 0.0) - terrain.roughness)
    terrain.landing_height[leg] = height
    terrain.peak_load[leg] = terrain.guessed_load[leg] = 0.0
    terrain.beyond[leg], terrain.slid[leg], terrain.landing_site[leg] = 0.0, 0.0, site


@kernel
def refit_plane(
    sites: Complexes, heights: Array, slope: complex, gain: float, body: Body
) -> tuple[complex, float, complex]:
    """The centre and level of four points, and a slope moved by `gain` towards theirs."""
    centre, level = 0j, total(heights) / 4
    for leg in range(4):
        centre += sites[leg] / 4
    xx = yy = (_NARROWEST * body.height) ** 2
    xy, rise = 0.0, 0j
    for leg in range(4):
        arm = sites[leg] - centre
        xx, xy, yy = xx + arm.real**2, xy + arm.real * arm.imag, yy + arm.imag**2
        rise += arm * (heights[leg] - level - inner(slope, arm))
    change = complex(yy * rise.real - xy * rise.imag, xx * rise.imag - xy * rise.real)
    return centre, level, shorten(slope + gain / (xx * yy - xy * xy) * change, _STEEPEST)


@kernel
def believed_slope(fitted: complex, body: Body, terrain: Terrain) -> complex:
    """Feet that bear more sink further, which tilts their plane over level ground."""
    sinkage = total(terrain.compliance) / 4 * body.weight / 2
    tilt = min(sinkage / body.stance[0].real, _TILT_BY_PRINTS) ** 4
    steepness = inner(fitted, fitted) ** 2
    return fitted * (steepness / (steepness + tilt + 1e-30))


@kernel
def _fit_plane(gain: float, body: Body, terrain: Terrain) -> None:
    terrain.centre, terrain.level, fitted = refit_plane(
        terrain.site, terrain.surface, terrain.fitted_slope, gain, body
    )
    terrain.fitted_slope, terrain.slope = fitted, believed_slope(fitted, body, terrain)
    upright = (1 + inner(terrain.slope, terrain.slope)) ** -0.5
    store(terrain.normal, (-terrain.slope.real * upright, -terrain.slope.imag * upright, upright))


@kernel
def assume_rigid(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    contacts: Contacts,
    estimate: Estimate,
    expectation: Expectation,
    terrain: Terrain,
    rigid: Terrain,
) -> None:
    """The terrain as a rigid-ground planner sees it: the surface is wherever a foot stands."""
    rigid.friction, rigid.roughness, rigid.surprise = (
        terrain.friction,
        terrain.roughness,
        terrain.surprise,
    )
    for leg in range(4):
        rigid.cover[leg] = max(terrain.surface[leg] + terrain.cover[leg] - rigid.surface[leg], 0.0)
        height = estimate.foot[leg, 2]
        bearing = contacts.touching[leg] and not expectation.unloading[leg]
        if expectation.contact[leg] > -1 and (bearing or height < rigid.surface[leg]):
            rigid.site[leg], rigid.surface[leg] = flat(row(estimate.foot, leg)), height
    _fit_plane(1.0 if reading.ticks == 1 else blend(reading.dt, tuning.slope_filter), body, rigid)
