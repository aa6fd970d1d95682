"""Where on seen ground a foot is to land, and the convex region in which the MPC may move that.

Costs are squares of lengths: a place is as bad as moving the foot so far from Raibert's foothold.
"""

import math

from sbip.estimation.records import Relief
from sbip.estimation.support import margin, tolerance, unevenness
from sbip.estimation.view import seen_at
from sbip.planning.economy import FURTHEST
from sbip.planning.goal import SIDEWAYS_COST
from sbip.planning.records import Footholds, Step
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip, direction, inner, length

# Of the standing height:
_PATCH = 0.33  # ground that is good this far is taken to go on
_SWINGING_KNEE = 0.25  # how much further a knee sticks out on the way down than once it stands
_RISING = 0.7  # time scales, from a foot's lift-off until it is above a step
# The cost of each, per unit of its length:
_CLIMB = 0.3  # a change of level
_INWARD = 1.5  # a move towards the other two feet, which shortens the base that it pitches on
_UNSOUND = 20.0  # unevenness, or too tall a step: the foot would not stand
_AWKWARD = 5.0  # a shin on an edge, too long a step, a pit or a corner
_HELD = _UNSOUND * _AWKWARD  # the inertia of a foot in mid-swing: only very bad ground moves it


@kernel
def knee_from_foot(leg: int, body: Body, ahead: float, above: float) -> complex:
    """Seen from the side, when the hip is that far ahead of the foot's centre and above it."""
    hip = complex(ahead, above)
    bend = math.sqrt(max(body.straight_leg**2 - inner(hip, hip), 0.0)) / length(hip)
    return hip * complex(0.5, -0.5 * body.knee_way[leg] * bend)


@kernel
def _knee_trapped(beyond: float, drop: float, step: Step, body: Body) -> float:
    """How much further past an edge a hip must be, for the knee that swings round it to get by.

    A leading hip has come half way down by then. A trailing one has been drawn all the way.
    """
    leads = inner(body.stance[step.leg] * step.heading, step.travel) > 0
    above = max(body.standing_leg + body.foot_radius - drop / (1 + leads), 0.0)
    square = body.straight_leg**2 / 4 - above * above
    return max(math.sqrt(square) - beyond, 0.0) if square > 0 else 0.0


@kernel
def _shin_overlap(place: complex, step: Step, body: Body, relief: Relief) -> float:
    """Of a riser on its knee's side, at the worse end of its stance and on the way down to it."""
    view, way = relief.seen, body.knee_way[step.leg] * step.heading
    height, slack, edge = seen_at(view, place), tolerance(body, relief), margin(body, relief)
    distance, descends = view.cell, step.level > height + slack and inner(step.travel, way) < 0
    while not seen_at(view, place + distance * way) > height + slack:
        distance += view.cell
        if distance > (1.0 if descends else 2 / 3) * body.straight_leg:
            return 0.0
    top = seen_at(view, place + (distance + view.cell) * way)
    if top - seen_at(view, place + (distance - edge) * way) < 2 * slack:  # it is a slope
        return 0.0
    top = top if math.isfinite(top) else seen_at(view, place + distance * way)

    # At the landing, the hip is half way between the two footholds' heights.
    hip, above, overhang = step.hip + step.travel, 0.85 * body.standing_leg, body.foot_radius
    if inner(step.travel, way) < 0:
        hip, above = step.hip - step.travel, above + (step.level - height) / 2
        overhang += _SWINGING_KNEE * body.height
    ahead, least = inner(hip - place, step.heading), body.longest_leg / 3
    above = clip(above, least, math.sqrt(max(body.longest_leg**2 - ahead**2, least**2)))
    knee = knee_from_foot(step.leg, body, ahead, above)
    share = min((top - height) / max(knee.imag, 1e-3), 1.0)
    overlap = max(share * (abs(knee.real) + overhang) - distance, 0.0)
    if descends:
        beyond = distance - view.cell / 2 - inner(hip - place, way)
        overlap += 2 * _knee_trapped(beyond, top - height, step, body)
    return overlap


@kernel
def _cramped(place: complex, step: Step, body: Body, relief: Relief) -> float:
    """A foot needs room to roll, and to rise out of a corner while the trunk carries it on."""
    view, slack, edge = relief.seen, 2 * tolerance(body, relief), margin(body, relief)
    height, riser = seen_at(view, place), 0.0
    for way in (1 + 0j, 1j, -1 + 0j, -1j):
        rise = seen_at(view, place + 2.2 * edge * way * step.heading) - height
        rise = rise if math.isfinite(rise) else height - step.level  # a flight may go on unseen
        riser = max(riser, rise - slack)
    cost = min(_AWKWARD * riser, FURTHEST * body.longest_leg)
    for share in (1 / 4, 1.0):
        carried = edge + share * _RISING * body.time_scale * step.speed
        riser = seen_at(view, place + carried * direction(step.travel)) - height - slack
        cost += step.speed / body.pace * min(_AWKWARD * riser, body.height) if riser > 0 else 0.0
    return cost


@kernel
def _badness(place: complex, step: Step, body: Body, relief: Relief) -> float:
    """Zero on ground that is even, within reach, in the open and clear of the shin."""
    view, slack, edge = relief.seen, tolerance(body, relief), margin(body, relief)
    height, unknown = seen_at(view, place), body.height * (not step.gropes)
    if not math.isfinite(height):
        return (_UNSOUND * unknown) ** 2
    uneven = max(unevenness(view, place, edge, unknown) - slack, 0.0)
    uneven += max(abs(height - step.level) - body.tallest_step - slack / 2, 0.0)
    shin = _shin_overlap(place, step, body, relief)
    forward = inner(place - step.hip + step.travel, direction(step.travel))
    too_far = max(forward - FURTHEST * body.longest_leg, 0.0)
    too_far += max(height - step.level - step.tallest, 0.0)
    pit = 0.0
    for way in (step.heading, 1j * step.heading):
        ahead = behind = 0.0
        for share in (1 / 3, 2 / 3, 1.0):
            ahead = max(ahead, seen_at(view, place + share * body.height * way) - height)
            behind = max(behind, seen_at(view, place - share * body.height * way) - height)
        pit = max(pit, min(ahead, behind) - slack)
    cramped = _cramped(place, step, body, relief)
    return (_UNSOUND * uneven) ** 2 + _AWKWARD**2 * (shin**2 + too_far**2 + pit**2) + cramped**2


@kernel
def _nearness(place: complex, step: Step, body: Body, relief: Relief) -> float:
    """How much nearer than two margins it is to an edge ahead or behind: feet and maps err."""
    view, way = relief.seen, relief.seen.cell * step.heading
    cells, step_height = int(2 * margin(body, relief) / view.cell) + 1, 2 * tolerance(body, relief)
    ahead = behind = seen_at(view, place)
    for n in range(1, cells + 1):
        before, after = seen_at(view, place - n * way), seen_at(view, place + n * way)
        if not (abs(before - behind) < step_height and abs(after - ahead) < step_height):
            return (cells + 1 - n) * view.cell
        behind, ahead = before, after
    return 0.0


@kernel
def _cheapest(centre: complex, inertia: float, step: Step, body: Body, relief: Relief) -> complex:
    """The nearest places are tried first. `inertia` weighs leaving the patch it was aimed at."""
    spacing, best, least = relief.seen.cell, centre, math.inf
    stance, cells = body.stance[step.leg], FURTHEST * body.longest_leg / spacing
    outward = complex(math.copysign(spacing, stance.real), math.copysign(spacing, stance.imag))
    for n in range(2 * math.ceil(cells / SIDEWAYS_COST) + 1):
        j = (n + 1) // 2 * (1 if n % 2 else -1)
        for m in range(2 * int(cells) + 1):
            i = (m + 1) // 2 * (1 if m % 2 else -1)
            across = (SIDEWAYS_COST * j * spacing) ** 2
            if across + (i * spacing) ** 2 >= least:
                break
            cost = across + (i * (_INWARD if i < 0 else 1.0) * spacing) ** 2
            place = centre + complex(i * outward.real, j * outward.imag) * step.heading
            cost += inertia * max(length(place - step.aimed) - 0.6 * _PATCH * body.height, 0.0) ** 2
            climb = abs(seen_at(relief.seen, place) - step.level) - tolerance(body, relief)
            cost += (_CLIMB * climb) ** 2 if climb > 0 else 0.0
            if cost < least and inertia < _HELD:
                cost += _nearness(place, step, body, relief) ** 2
            if cost < least:
                cost += _badness(place, step, body, relief)
            if cost < least:
                best, least = place, cost
    return best


@kernel
def _room(
    place: complex, way: complex, worst: float, step: Step, body: Body, relief: Relief
) -> float:
    """How far a foothold may move that way, over ground that is no worse than `worst`."""
    good, stride = 0.0, margin(body, relief)
    while _badness(place + (good + stride) * way, step, body, relief) <= worst:
        good += stride
        if good >= _PATCH * body.height:
            return math.inf
    for _ in range(2):
        stride /= 2
        good += stride * (_badness(place + (good + stride) * way, step, body, relief) <= worst)
    return good + stride / 4


@kernel
def choose_foothold(
    at: int, usual: complex, inertia: float, body: Body, relief: Relief, footholds: Footholds
) -> complex:
    """For `footholds.step`, near Raibert's. At infinite `inertia` it stays on its present patch."""
    step, grain = footholds.step, relief.seen.cell
    if inertia < math.inf:
        site = _cheapest(usual, inertia, step, body, relief)
    else:
        site = _cheapest(step.aimed, _HELD, step, body, relief)
    worst, way = _badness(site, step, body, relief) + grain * grain, step.heading
    if inertia == math.inf:
        towards = direction(usual - site)
        room = _room(site, towards, worst, step, body, relief) - grain / 4
        site += min(length(usual - site), room) * towards
    for side in range(4):
        footholds.room[at, side] = _room(site, way, worst, step, body, relief)
        way *= 1j
    footholds.aside[at] = inner(site - usual, 1j * step.heading)
    return site


@kernel
def leave_free(at: int, footholds: Footholds) -> None:
    footholds.aside[at] = 0.0
    for side in range(4):
        footholds.room[at, side] = math.inf
