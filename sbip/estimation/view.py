"""The seen surface about the robot, in the odometry frame, from height maps in frames of their own.

A map is placed by where the base was at its time, and taken in a few rows at each tick. What it
leaves unknown is remembered from the maps before it.
"""

import math

from sbip.estimation.records import CELLS, POSES, Estimate, Reading, Trail, View
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array
from sbip_kernels.vectors import (
    Triple,
    clip,
    direction,
    flat,
    moved,
    row,
    set_row,
    shorten,
    triple,
)

OLDEST_MAP = 2.0  # s
SPREAD = 3.0  # standard deviations, within which two heights are of one surface
_CELL = 1 / 12  # of the height: about a foot's radius
_CERTAIN = 3  # sightings of a cell: as many maps that end just short of it make it unknown
_ROWS = 16  # at each tick
_SAMPLED = 8  # cells apart, for a map's noise and its level


@kernel
def follow_base(reading: Reading, estimate: Estimate, trail: Trail) -> None:
    """The newest pose is always the present one."""
    newest, before = trail.count % POSES, (trail.count - 1) % POSES
    if reading.time < trail.time[newest]:  # the clock was set back
        trail.count = newest = 0
    trail.time[newest], trail.heading[newest] = reading.time, estimate.heading
    set_row(trail.position, newest, triple(estimate.position))
    if trail.count == 0 or reading.time - trail.time[before] > OLDEST_MAP / (POSES - 2):
        trail.count += 1
        following = trail.count % POSES
        trail.time[following], trail.heading[following] = reading.time, estimate.heading
        set_row(trail.position, following, triple(estimate.position))


@kernel
def _pose_at(time: float, trail: Trail) -> tuple[Triple, complex]:
    newer = older = trail.count % POSES
    for _ in range(min(trail.count, POSES - 1)):
        if trail.time[older] <= time:
            break
        newer, older = older, (older - 1) % POSES
    share = clip(
        (time - trail.time[older]) / max(trail.time[newer] - trail.time[older], 1e-9), 0, 1
    )
    first, second = row(trail.position, older), row(trail.position, newer)
    heading = (1 - share) * trail.heading[older] + share * trail.heading[newer]
    return moved(moved(first, first, -share), second, share), direction(heading)


@kernel
def place_map(
    heights: Array, frame: Array, body: Body, estimate: Estimate, trail: Trail, view: View
) -> None:
    """`frame` holds a map's time and cell, and the base's x, y, z from its origin and heading."""
    position, heading = _pose_at(frame[0], trail)
    if view.cell == 0:
        view.cell = view.noise = _CELL * body.height
        view.heights.fill(math.nan)
    view.scale = complex(frame[5], frame[6]) * heading.conjugate() * (1 / frame[1])
    view.offset = complex(frame[2], frame[3]) * (1 / frame[1]) - view.scale * flat(position)
    view.rise, view.time, view.rows_left = position[2] - frame[4], frame[0], CELLS
    view.grain = max(frame[1], view.cell)
    lead = shorten(2 * body.time_scale * flat(triple(estimate.velocity)), CELLS / 4 * view.cell)
    centre = (flat(triple(estimate.position)) + lead) * (1 / view.cell)
    _scroll(round(centre.real) - CELLS // 2, round(centre.imag) - CELLS // 2, view)

    # Cells that are not seen again must follow the odometry's drift in height.
    drift = scatter = matches = pairs = 0.0
    most = SPREAD * view.noise
    for j in range(view.south, view.south + CELLS, _SAMPLED):
        for i in range(view.west, view.west + CELLS, _SAMPLED):
            x, y = _source(i, j, view)
            change = _at(heights, x, y) + view.rise - view.lift - view.heights[j % CELLS, i % CELLS]
            if math.isfinite(change):
                drift, matches = drift + clip(change, -most, most), matches + 1
            bend = _at(heights, x - 1, y) + _at(heights, x + 1, y) - 2 * _at(heights, x, y)
            if math.isfinite(bend):
                scatter, pairs = scatter + min(abs(bend), 2 * most), pairs + 1
    view.lift += drift / max(matches, 1.0)
    if pairs > 0:  # the mean size of a second difference is √(12/π) deviations
        view.noise = max(scatter / pairs / math.sqrt(12 / math.pi), view.cell / 10)


@kernel
def _scroll(west: int, south: int, view: View) -> None:
    """Cells that leave the window at one side come in at the other, unknown."""
    for n in range(min(abs(west - view.west), CELLS)):
        for j in range(CELLS):
            view.heights[j, (min(west, view.west) + n) % CELLS] = math.nan
    for n in range(min(abs(south - view.south), CELLS)):
        for i in range(CELLS):
            view.heights[(min(south, view.south) + n) % CELLS, i] = math.nan
    view.west, view.south = west, south


@kernel
def _source(i: int, j: int, view: View) -> tuple[int, int]:
    place = view.offset + view.scale * complex(i * view.cell, j * view.cell)
    return math.floor(clip(place.real + 0.5, -9.0, 1e9)), math.floor(
        clip(place.imag + 0.5, -9.0, 1e9)
    )


@kernel
def _at(heights: Array, x: int, y: int) -> float:
    return heights[y, x] if 0 <= y < heights.shape[0] and 0 <= x < heights.shape[1] else math.nan


@kernel
def _denoised(heights: Array, x: int, y: int, spread: float) -> float:
    """The mean of those of nine cells that are of the middle one's surface, so edges stay sharp.

    A lone spike is unknown, and a lone hole takes a neighbour's surface.
    """
    middle, least = _at(heights, x, y), 2
    if not math.isfinite(middle):
        middle, least = _at(heights, x - 1, y), 5
        middle = middle if math.isfinite(middle) else _at(heights, x + 1, y)
        if not math.isfinite(middle):
            return math.nan
    count, change = 0, 0.0
    for j in range(y - 1, y + 2):
        for i in range(x - 1, x + 2):
            difference = _at(heights, i, j) - middle
            agrees = abs(difference) <= spread
            count, change = count + agrees, change + (difference if agrees else 0.0)
    return middle + change / count if count >= least else math.nan


@kernel
def _borders_known(heights: Array, x: int, y: int) -> bool:
    for i, j in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
        if math.isfinite(_at(heights, i, j)):
            return True
    return False


@kernel
def take_rows(heights: Array, view: View) -> bool:
    """True once the map is all in."""
    spread, rise = SPREAD * math.sqrt(2) * view.noise, view.rise - view.lift
    for j in range(view.south + view.rows_left - _ROWS, view.south + view.rows_left):
        for i in range(view.west, view.west + CELLS):
            x, y = _source(i, j, view)
            new, cell = _denoised(heights, x, y, spread) + rise, (j % CELLS, i % CELLS)
            old = view.heights[cell]
            if math.isfinite(new):
                agrees = abs(new - old) < spread / 2
                view.heights[cell] = (new + old) / 2 if agrees else new
                view.sightings[cell] = min(view.sightings[cell] * agrees + 1, _CERTAIN)
            elif math.isfinite(old) and _borders_known(heights, x, y):
                # Kept, every error in placing a map would widen the ground into its shadows.
                view.sightings[cell] -= 1
                view.heights[cell] = old if view.sightings[cell] > 0 else math.nan
    view.rows_left -= _ROWS
    return view.rows_left == 0


@kernel
def seen_at(view: View, place: complex) -> float:
    """NaN where nothing has been seen."""
    if view.cell == 0:
        return math.nan
    place = (place + view.shift) * (1 / view.cell)
    i, j = math.floor(place.real + 0.5), math.floor(place.imag + 0.5)
    inside = 0 <= i - view.west < CELLS and 0 <= j - view.south < CELLS
    return view.heights[j % CELLS, i % CELLS] + view.lift if inside else math.nan
