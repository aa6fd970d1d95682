"""The believed height of the ground, and the doubt in it, from the marks that the legs leave.

The plane through the last four footholds is the prior. A footprint tells the height near it. A
barrier tells the least height beyond it, along a line across the way that the leg was going.
"""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import MARKS, Contacts, Estimate, Expectation, Reading, Relief, Terrain
from sbip.estimation.terrain import expected_surface
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, direction, flat, inner, length, row, store

# Of the standing height:
_PLAY = 0.08  # the error in a foot's height that flex, backlash and odometry explain
_FOOTPRINT = 0.2  # the distance at which a footprint says as little as the plane
_AT_RISER, _TREAD = 0.04, 0.6  # beyond a barrier: where its top begins and ends
_FREE_DRAG, _MOST_DRAG = 0.015, 0.15  # of the weight: on a foot in the air, and in soil
_DRAG_DOUBTS = 0.3  # of a force's deviation, that is left in its mean over a swing
_WADING_RATE = 6.0  # paces per weight of drag
_NEAR = 3.0  # times a foot's distance from the centre: the hind feet have then passed a place
_FADING_AT_REST = 0.15  # of the rate on the move
_AFTER_DROP = 0.3  # of a drop: the rise that it makes likely
DEVIATIONS = 3.0  # of the height's, that a swing clears


@kernel
def _mark(site: complex, height: float, way: complex, surprise: float, relief: Relief) -> int:
    mark = relief.count % MARKS
    relief.site[mark], relief.height[mark], relief.way[mark] = site, height, way
    relief.surprise[mark], relief.made_at[mark] = surprise, relief.time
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
    expectation: Expectation,
    contacts: Contacts,
    estimate: Estimate,
    terrain: Terrain,
    relief: Relief,
) -> None:
    relief.time += reading.dt
    surprise = max(abs(terrain.surprise) - _PLAY * body.height, 0.0)
    for leg in range(4):
        foot, height = flat(row(estimate.foot, leg)), estimate.foot[leg, 2]
        if contacts.touching[leg] and (contacts.age[leg] == 0 or reading.ticks == 1):
            relief.footprint[leg] = _mark(foot, height, 0j, surprise, relief)
        if contacts.touching[leg]:
            mark = relief.footprint[leg]
            relief.site[mark], relief.height[mark] = terrain.site[leg], terrain.surface[leg]
        if contacts.blocked[leg] and not relief.was_blocked[leg]:
            way = expectation.way[leg]
            relief.barrier[leg] = _mark(foot, height, way, tuning.high_step / DEVIATIONS, relief)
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
    tilt = terrain.slope * (1 / (1 + (relief.doubt / (_AT_RISER * body.height)) ** 2))
    upright = 1 / math.sqrt(1 + inner(tilt, tilt))
    store(relief.normal, (-tilt.real * upright, -tilt.imag * upright, upright))


@kernel
def height_at(body: Body, terrain: Terrain, relief: Relief, leg: int, place: complex) -> float:
    """Of the surface, for this leg. Its encoders err alike at each landing, so on even ground its
    own last one tells most."""
    height = expected_surface(terrain, leg, place)
    variance, noise = relief.doubt**2, (_PLAY * body.height / 4) ** 2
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
    return max(total / weight, least)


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
