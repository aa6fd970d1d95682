"""Where the maps really lie, from where the feet have met the ground.

Maps may all be off sideways, as when a sensor's mount is stated wrongly. A histogram filter weighs
each of a grid of such offsets by how well it explains the footfalls and the blocked swings.
"""

import math

from sbip.estimation.records import OFFSETS, Alignment, View
from sbip.estimation.view import SPREAD, seen_at
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import Triple, clip, flat, inner

_SPACING = 0.1  # of the height
_ALIGNED = 0.8  # the chance that maps are where they say
_OUTLIER = 0.02  # the likelihood of a footfall or a slide that an offset does not explain
_UNSEEN_BLOCK = 0.1  # and of a block: it may be the shin that was caught
_SHIN_POINTS = 6  # about a cell apart
_KEPT = 0.99  # of the evidence, at each footfall


@kernel
def _offset(n: int, body: Body) -> complex:
    return _SPACING * body.height * complex(n % OFFSETS - OFFSETS // 2, n // OFFSETS - OFFSETS // 2)


@kernel
def _seen_under_leg(place: complex, shin: Triple, view: View) -> float:
    """The height at which a sole stops, as its foot or its shin meets the seen ground."""
    height = seen_at(view, place)
    for n in range(1, _SHIN_POINTS):
        share = n / _SHIN_POINTS
        under = seen_at(view, place + share * flat(shin)) - share * shin[2]
        height = under if under > height else height
    return height


@kernel
def align_by_footfall(
    site: complex,
    top: float,
    shin: Triple,
    slack: float,
    body: Body,
    view: View,
    alignment: Alignment,
) -> None:
    """Each offset has its own depth of cover, which changes slowly."""
    for n in range(OFFSETS**2):
        place, miss = site + _offset(n, body) - view.shift, math.inf
        for way in (0j, 1 + 0j, 1j, -1 + 0j, -1j):  # an edge is known only to a cell
            change = (
                _seen_under_leg(place + view.grain * way, shin, view) - top - alignment.depth[n]
            )
            miss = change if abs(change) < abs(miss) else miss
        if miss < math.inf:
            alignment.depth[n] += clip(miss, -slack, slack)
            likelihood = math.exp(-((SPREAD * miss / slack) ** 2) / 8)
            alignment.odds[n] += math.log(_OUTLIER + (1 - _OUTLIER) * likelihood)
        alignment.odds[n] *= _KEPT
    _settle(body, view, alignment)


@kernel
def align_by_block(
    foot: complex, height: float, way: complex, body: Body, view: View, alignment: Alignment
) -> None:
    """Ground that is higher than the foot begins just ahead of it."""
    for n in range(OFFSETS**2):
        place, least = foot + _offset(n, body) - view.shift, height + alignment.depth[n]
        ahead = seen_at(view, place + (body.foot_radius + view.grain) * way)
        behind = seen_at(view, place - view.grain * way)
        if ahead < least - body.foot_radius or behind > least + 2 * body.foot_radius:
            alignment.odds[n] += math.log(_UNSEEN_BLOCK)
    _settle(body, view, alignment)


@kernel
def align_by_slide(
    site: complex, height: float, body: Body, view: View, alignment: Alignment
) -> None:
    """It was the shin that landed, on an edge: the ground under the foot is below this height."""
    for n in range(OFFSETS**2):
        seen = seen_at(view, site + _offset(n, body) - view.shift)
        if seen - alignment.depth[n] > height:
            alignment.odds[n] += math.log(_OUTLIER)
    _settle(body, view, alignment)


@kernel
def _settle(body: Body, view: View, alignment: Alignment) -> None:
    """On the mean. An offset's own prior is a bell that ends with the grid."""
    best, width = -math.inf, _SPACING * body.height * OFFSETS / 4
    for n in range(OFFSETS**2):
        best = max(best, alignment.odds[n])
    mean, weight = 0j, _ALIGNED * math.exp(alignment.odds[OFFSETS**2 // 2] - best)
    for n in range(OFFSETS**2):
        offset = _offset(n, body)
        share = math.exp(alignment.odds[n] - best - inner(offset, offset) / (2 * width * width))
        share *= (1 - _ALIGNED) / (math.tau * (OFFSETS / 4) ** 2)
        mean, weight = mean + share * offset, weight + share
    view.shift = mean * (1 / weight)
