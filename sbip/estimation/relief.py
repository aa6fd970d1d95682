"""The believed height of the ground, and the doubt in it, from the marks that the legs leave.

The plane through the last four footholds is the prior. A footprint tells the height near it. A
barrier tells the least height beyond it, along a line across the way that the leg was going.
Where the ground is seen, `support` corrects all that.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.odometry import ATTITUDE_ERROR
from sbip.estimation.records import (
    MARKS,
    Contacts,
    Estimate,
    Expectation,
    Legs,
    Reading,
    Relief,
    Terrain,
)
from sbip.estimation.support import (
    BELIEVED,
    LEVEL,
    compare_barrier,
    compare_footprint,
    compare_slide,
    doubt_map,
    margin,
    measure_depth,
    support_at,
    tolerance,
    unexplained,
)
from sbip.estimation.terrain import felt_surface
from sbip.estimation.view import seen_at
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip, direction, flat, inner, length, row, store, triple

# Of the standing height:
PLAY = 0.08  # the error in a foot's height that flex, backlash and odometry explain
_FOOTPRINT = 0.2  # the distance at which a footprint says as little as the plane
_AT_RISER, _TREAD = 0.04, 0.6  # beyond a barrier: where its top begins and ends
_FREE_DRAG, _MOST_DRAG = 0.015, 0.15  # of the weight: on a foot in the air, and in soil
_DRAG_DOUBTS = 0.3  # of a force's deviation, that is left in its mean over a swing
_WADING_RATE = 6.0  # paces per weight of drag
_NEAR = 3.0  # times a foot's distance from the centre: the hind feet have then passed a place
_FADING_AT_REST = 0.15  # of the rate on the move
_AFTER_DROP = 0.3  # of a drop: the rise that it makes likely
_BEARING = 0.3  # time scales after a landing, by which a foot that met an edge has come off it
DEVIATIONS = 3.0  # of the height's, that a swing clears


@kernel
def _mark(site: complex, height: float, way: complex, surprise: float, relief: Relief) -> int:
    mark = relief.count % MARKS
    relief.site[mark], relief.height[mark], relief.way[mark] = site, height, way
    relief.surprise[mark], relief.made_at[mark] = surprise, relief.time
    relief.depth[mark] = math.nan
    relief.count += 1
    return mark


@kernel
def beyond(relief: Relief, mark: int, place: complex) -> float:
    return inner(place - relief.site[mark], relief.way[mark])


@kernel
def map_relief(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    legs: Legs,
    expectation: Expectation,
    contacts: Contacts,
    estimate: Estimate,
    terrain: Terrain,
    relief: Relief,
) -> None:
    relief.time += reading.dt
    stride = 2 * body.time_scale * length(flat(triple(estimate.velocity)))
    surprise = max(abs(terrain.surprise) - PLAY * body.height - 2 * ATTITUDE_ERROR * stride, 0.0)
    for leg in range(4):
        if terrain.sighted[leg] and surprise > 0:
            surprise = unexplained(surprise, flat(row(estimate.foot, leg)), body, relief)
    for leg in range(4):
        foot, height = flat(row(estimate.foot, leg)), estimate.foot[leg, 2]
        if contacts.touching[leg] and (contacts.age[leg] == 0 or reading.ticks == 1):
            relief.footprint[leg] = _mark(foot, height, 0j, surprise, relief)
            relief.leg[relief.footprint[leg]] = leg
        if contacts.touching[leg]:
            mark = relief.footprint[leg]
            relief.site[mark], relief.height[mark] = terrain.site[leg], terrain.surface[leg]
            relief.top[mark] = terrain.surface[leg] + terrain.cover[leg]
        if contacts.blocked[leg] and not relief.was_blocked[leg]:
            way, hidden = expectation.way[leg], tuning.high_step / DEVIATIONS
            hidden = unexplained(hidden, foot, body, relief) if terrain.sighted[leg] else hidden
            relief.barrier[leg] = _mark(foot, height, way, hidden, relief)
            if relief.seen.cell > 0:
                compare_barrier(relief.barrier[leg], terrain.sighted[leg] != 0, body, relief)
            relief.blocks[leg] += 1
        relief.was_blocked[leg] = contacts.blocked[leg]
        if relief.blocks[leg] > 0:
            mark = relief.barrier[leg]
            past = beyond(relief, mark, foot) / body.height
            if abs(past) < _AT_RISER:
                relief.height[mark] = max(relief.height[mark], height)
            stale = relief.time - relief.made_at[mark] > tuning.alert_time or relief.way[mark] == 0
            if past > 2 * _AT_RISER or length(foot - relief.site[mark]) > body.height or stale:
                relief.blocks[leg] = 0.0
        if expectation.aloft[leg]:
            _feel_drag(leg, body, reading, contacts, estimate, relief)
    _weigh_surprises(surprise, reading.dt, body, tuning, estimate, terrain, relief)
    if relief.seen.cell > 0:
        _touch_view(body, reading, legs, contacts, terrain, relief)
    _find_normal(reading.dt, body, terrain, relief)


@kernel
def _touch_view(
    body: Body, reading: Reading, legs: Legs, contacts: Contacts, terrain: Terrain, relief: Relief
) -> None:
    """What the feet tell of the seen ground. Maps change, so old footprints count too."""
    relief.map_age = reading.time - relief.seen.time
    drift, relief.lift = relief.seen.lift - relief.lift, relief.seen.lift
    for mark in range(MARKS * (drift != 0)):  # or the odometry's drift would pass for cover
        relief.top[mark] += drift
    if relief.map_error == 0:  # no foot's own error is known yet
        doubt_map(PLAY / 2 * body.height, body, relief)
    for leg in range(4):
        bearing = contacts.age[leg] - _BEARING * body.time_scale
        top = relief.top[relief.footprint[leg]]
        if contacts.age[leg] == 0:
            relief.has_slid[leg] = False
        fall = terrain.landing_height[leg] - top
        if contacts.touching[leg] and fall > 1.5 * LEVEL * body.height and not relief.has_slid[leg]:
            relief.has_slid[leg] = True
            compare_slide(terrain.landing_site[leg], terrain.landing_height[leg], body, relief)
        if contacts.touching[leg] and 0 <= bearing < reading.dt:
            compare_footprint(leg, row(legs.shin, leg), body, relief)
    relief.renewed = (relief.renewed + 1) % min(relief.count, MARKS)
    measure_depth(relief.renewed, body, relief)


@kernel
def _find_normal(dt: float, body: Body, terrain: Terrain, relief: Relief) -> None:
    """A slope of steps has level footholds. Where they are not seen, surprises tell of them."""
    view, run, rise, feet = relief.seen, margin(body, relief) * direction(terrain.slope), 0.0, 0
    for leg in range(4 * (view.cell > 0)):
        site = terrain.site[leg]
        up = seen_at(view, site + run) - seen_at(view, site)
        down = seen_at(view, site) - seen_at(view, site - run)
        if abs(up - down) < tolerance(body, relief):
            rise, feet = rise + (up + down) / 2, feet + 1
    # Ground that is two thirds as steep as the feet's plane is that plane, and noise.
    ramp = clip(1.5 * rise / (feet * inner(terrain.slope, run) + 1e-12), 0.0, 1.0) if feet else 1.0
    relief.steps += blend(dt, body.time_scale) * (1 - ramp - relief.steps)
    tilt = (1 - relief.steps) / (1 + (relief.doubt / (_AT_RISER * body.height)) ** 2)
    slope = tilt * terrain.slope
    upright = 1 / math.sqrt(1 + inner(slope, slope))
    store(relief.normal, (-slope.real * upright, -slope.imag * upright, upright))


@kernel
def _feel_drag(
    leg: int, body: Body, reading: Reading, contacts: Contacts, estimate: Estimate, relief: Relief
) -> None:
    """A foot that never leaves the soil lands on what seems firm ground. Only its drag tells."""
    way = direction(flat(row(estimate.foot_velocity, leg)))
    drag = clip(-inner(flat(row(contacts.force, leg)), way) / body.weight, -_MOST_DRAG, _MOST_DRAG)
    free = _FREE_DRAG + _DRAG_DOUBTS * contacts.doubt[leg] / body.weight
    rise = _WADING_RATE * (drag - free) * body.pace * reading.dt
    relief.wading[leg] = clip(relief.wading[leg] + rise, 0.0, _FOOTPRINT * body.height)


@kernel
def _weigh_surprises(
    latest: float,
    dt: float,
    body: Body,
    tuning: Tuning,
    estimate: Estimate,
    terrain: Terrain,
    relief: Relief,
) -> None:
    """Ground near a surprise may hold another as large. Footprints that follow fade it."""
    here = complex(estimate.position[0], estimate.position[1])
    rising = latest * (1.0 if terrain.surprise > 0 else _AFTER_DROP)
    relief.falling = max(relief.falling, latest * (terrain.surprise < 0))
    for leg in range(4):
        mark = relief.barrier[leg]
        if relief.made_at[mark] == relief.time and relief.way[mark] != 0:
            latest = rising = max(latest, relief.surprise[mark])
            relief.startled_at = here
    if rising > relief.rising or latest > relief.startle:
        relief.startled_at = here
    passed = length(here - relief.startled_at) / (_NEAR * length(body.stance[0]))
    rate = (_FADING_AT_REST + min(passed, 1.5) ** 4) / max(tuning.alert_time, dt)
    fading, most = math.exp(-rate * dt), tuning.high_step / DEVIATIONS
    relief.startle = fading * min(max(relief.startle, latest), most)
    relief.rising = fading * min(max(relief.rising, rising), most)
    relief.falling = fading * min(relief.falling, most)
    relief.rise = DEVIATIONS * max(relief.rising, terrain.roughness / 2)
    relief.doubt = max(relief.startle, terrain.roughness / 2)


@kernel
def height_at(body: Body, terrain: Terrain, relief: Relief, leg: int, place: complex) -> float:
    """Of the surface, for this leg. Its encoders err alike at each landing, so on even ground its
    own last one tells most."""
    height = felt_surface(terrain, leg, place)
    variance, noise = relief.doubt**2, (PLAY * body.height / 4) ** 2
    own = terrain.landing_height[leg] + inner(terrain.slope, place - terrain.landing_site[leg])
    if terrain.landing_site[leg] != 0:
        height += 2 / 3 * noise / (noise + variance) * (own - terrain.cover[leg] - height)
    weight, total, least = 1.0, height, -math.inf
    for mark in range(min(relief.count, MARKS)):
        offset = (place - relief.site[mark]) * (1 / body.height)
        if relief.way[mark] == 0:
            far = (inner(offset, offset) / _FOOTPRINT**2) ** 2
            share = variance / (noise + variance * far) * (far < 16)
            weight, total = weight + share, total + share * relief.height[mark]
        elif _AT_RISER < inner(offset, relief.way[mark]) < _TREAD and length(offset) < 2 * _TREAD:
            least = max(least, relief.height[mark] - _AT_RISER * body.height)
    height = total / weight
    seen = support_at(body, relief, leg, place) - terrain.cover[leg] - height
    if math.isfinite(seen):  # what sight adds is believed once it stands out from the map's error
        belief = min(relief.trust / BELIEVED, 1.0)  # half way up a riser there is no ground
        height += belief * seen**3 / (seen * seen + relief.map_error**2 + 1e-12)
    return max(height, least)


@kernel
def highest_barrier(body: Body, relief: Relief, start: complex, end: complex) -> float:
    """The top of the highest that lies between two places, or minus infinity."""
    top, slack = -math.inf, 2 * _AT_RISER * body.height
    for mark in range(min(relief.count, MARKS)):
        near = length(start - relief.site[mark]) < 2 * _TREAD * body.height
        crossed = beyond(relief, mark, start) < slack and beyond(relief, mark, end) > -slack
        if relief.way[mark] != 0 and near and crossed:
            top = max(top, relief.height[mark])
    return top
