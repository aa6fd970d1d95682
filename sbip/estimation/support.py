"""From the surface that is seen to the one that bears, by what the feet have found.

Each footprint tells how deep under the seen surface the support lay. That is carried to ground
which is near it and looks alike. The map is believed as far as it has foretold the footfalls.
"""

import math

from sbip.estimation.alignment import align_by_block, align_by_footfall, align_by_slide
from sbip.estimation.records import MARKS, Relief, View
from sbip.estimation.view import SPREAD, seen_at
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import Triple, inner, length

# Of the standing height:
LEVEL = 0.1  # unevenness that a foot does not mind: what a swing may miss its path by
_AIM = 0.05  # how far from its foothold a foot may land
BELIEVED = 0.5  # the trust from which a map's heights are taken as they are
_STEEPEST = 0.84  # the gradient of 40°
_RECENT = 12  # footprints: older ones have drifted with the odometry
_OWN = 6.0  # the weight of a leg's own footprints: its encoders err alike at each
_STALE = 0.6  # s, after which a map says nothing by leaving ground unknown
_LEARNING = 0.2  # for each footfall


@kernel
def tolerance(body: Body, relief: Relief) -> float:
    """The least difference of seen heights that is believed, and matters."""
    return max(LEVEL * body.height, SPREAD * max(relief.map_error, relief.seen.noise))


@kernel
def margin(body: Body, relief: Relief) -> float:
    """That a foothold keeps from an edge, whose place is known only to half a cell."""
    return body.foot_radius + _AIM * body.height + relief.seen.grain / 2


@kernel
def is_fresh(relief: Relief) -> bool:
    return relief.seen.cell > 0 and relief.map_age < _STALE


@kernel
def depth_under(leg: int, relief: Relief) -> float:
    """Of the support under the seen surface, where this foot last stood."""
    depth = relief.depth[relief.footprint[leg]]
    return depth if math.isfinite(depth) else relief.last_depth


@kernel
def level_of(leg: int, relief: Relief) -> float:
    """The height at which that place is seen, even if it is at an edge."""
    return relief.top[relief.footprint[leg]] + depth_under(leg, relief)


@kernel
def unevenness(view: View, place: complex, radius: float, unknown: float) -> float:
    """How far the seen ground about a foot is from a plane that it could stand on.

    It is at least `unknown` if any of that ground is.
    """
    middle, worst = seen_at(view, place), 0.0
    for way in (1 + 0j, 1j, (1 + 1j) / math.sqrt(2), (1 - 1j) / math.sqrt(2)):
        up = seen_at(view, place + radius * way) - middle
        down = middle - seen_at(view, place - radius * way)
        if math.isfinite(up + down):
            steep = max(min(up, down), min(-up, -down)) - _STEEPEST * radius
            worst = max(worst, abs(up - down), SPREAD * steep)
        else:
            worst = max(worst, unknown)
    return worst


@kernel
def is_seen(view: View, place: complex) -> bool:
    """With the ground about it. A few stray cells may be the face of a riser."""
    heights = seen_at(view, place)
    for way in (1 + 0j, 1j, -1 + 0j, -1j):
        heights += seen_at(view, place + view.grain * way)
    return math.isfinite(heights)


@kernel
def is_unseen(body: Body, relief: Relief, place: complex) -> bool:
    """With all the ground about it: a foot at the edge of a shadow is not in it."""
    unseen = True
    for way in (0j, 1 + 0j, 1j, -1 + 0j, -1j):
        unseen &= not math.isfinite(seen_at(relief.seen, place + margin(body, relief) * way))
    return unseen


@kernel
def support_at(body: Body, relief: Relief, leg: int, place: complex) -> float:
    """The undeformed top of the ground that bears, or NaN where nothing has been seen."""
    if not is_seen(relief.seen, place):
        return math.nan
    seen = seen_at(relief.seen, place)
    weight, alike = 1e-9, tolerance(body, relief)
    depth = weight * relief.last_depth
    for age in range(min(relief.count, _RECENT)):
        mark = (relief.count - 1 - age) % MARKS
        if math.isfinite(relief.depth[mark]):
            offset = (place - relief.site[mark]) * (1 / body.height)
            unlike = (seen - relief.top[mark] - relief.depth[mark]) / alike
            share = 1 / ((inner(offset, offset) + 0.25) ** 2 * (1 + unlike * unlike) * (4 + age))
            share *= _OWN if relief.leg[mark] == leg else 1.0
            weight, depth = weight + share, depth + share * relief.depth[mark]
    # A little more or less than under its own last print is the other legs' error, and no cover.
    own = depth_under(leg, relief)
    change = depth / weight - own
    return seen - own - change**3 / (change * change + alike * alike)


@kernel
def is_near_edge(place: complex, body: Body, relief: Relief) -> bool:
    """Whether a foot there, or its shin, may meet one that is seen."""
    middle = seen_at(relief.seen, place)
    for way in (1 + 0j, 1j):
        for reach in (margin(body, relief), body.straight_leg / 3):
            ends = (
                seen_at(relief.seen, place + reach * way),
                seen_at(relief.seen, place - reach * way),
            )
            if abs(ends[0] + ends[1] - 2 * middle) > 2 * tolerance(body, relief):
                return True
    return False


@kernel
def measure_depth(mark: int, body: Body, relief: Relief) -> None:
    """A footprint at a seen edge may be on either side of it, and tells nothing."""
    site = relief.site[mark]
    view, slack = relief.seen, tolerance(body, relief)
    plain = is_seen(view, site) and unevenness(view, site, margin(body, relief), 0.0) < slack
    tells = plain and relief.way[mark] == 0
    relief.depth[mark] = seen_at(view, site) - relief.top[mark] if tells else math.nan


@kernel
def judge_map(miss: float, body: Body, relief: Relief) -> None:
    """One miss may be a change of cover. It takes several to discredit the map."""
    size = min(math.sqrt(math.pi / 2) * abs(miss), 2 * tolerance(body, relief))
    doubt_map(relief.map_error + _LEARNING * (size - relief.map_error), body, relief)


@kernel
def doubt_map(error: float, body: Body, relief: Relief) -> None:
    relief.map_error, relief.trust = error, 1 / (1 + (error / (LEVEL * body.height)) ** 4)


@kernel
def _unsettle(shift: complex, body: Body, relief: Relief) -> None:
    """A map that has just been moved from there may be as far out still."""
    doubt_map(math.hypot(relief.map_error, length(relief.seen.shift - shift)), body, relief)


@kernel
def compare_footprint(leg: int, shin: Triple, body: Body, relief: Relief) -> None:
    """With what the others foretold of it."""
    mark = relief.footprint[leg]
    site, top, relief.depth[mark] = relief.site[mark], relief.top[mark], math.nan
    slack, shift = tolerance(body, relief), relief.seen.shift
    align_by_footfall(site, top, shin, slack, body, relief.seen, relief.alignment)
    _unsettle(shift, body, relief)
    miss = top - support_at(body, relief, leg, site)
    measure_depth(mark, body, relief)
    if math.isfinite(relief.depth[mark]):
        relief.last_depth = relief.depth[mark]
        judge_map(miss, body, relief)


@kernel
def compare_barrier(mark: int, was_sighted: bool, body: Body, relief: Relief) -> None:
    """A swing that was planned on the map should not have been blocked."""
    if was_sighted:
        judge_map(1.5 * LEVEL * body.height, body, relief)
    site, height, way = relief.site[mark], relief.height[mark], relief.way[mark]
    shift = relief.seen.shift
    align_by_block(site, height, way, body, relief.seen, relief.alignment)
    _unsettle(shift, body, relief)


@kernel
def compare_slide(site: complex, height: float, body: Body, relief: Relief) -> None:
    """Of a foot that landed there, and then went down."""
    shift = relief.seen.shift
    align_by_slide(site, height - tolerance(body, relief), body, relief.seen, relief.alignment)
    _unsettle(shift, body, relief)


@kernel
def unexplained(surprise: float, foot: complex, body: Body, relief: Relief) -> float:
    """To meet an edge that is seen and believed says nothing of hidden ones."""
    return surprise * (1 - relief.trust * is_near_edge(foot, body, relief))
