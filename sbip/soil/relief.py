"""The shape of the undeformed ground, and which soil lies where.

A smooth surface (slope, bumps and height map) carries terraces with vertical risers. The grids of
both are in one flat array: the terraces' edges along x and y, their levels, then the map.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.soil.attachments import name_of
from sbip.soil.heightmap import facts_of, is_gap, values_of
from sbip.soil.shape import MAX_REGIONS
from sbip.soil.terraces import terraces_of
from sbip.soil.terrain import Start, Terrain
from sbip_kernels.compiled import Box, Record, kernel, layout, new_boxed_record
from sbip_kernels.vectors import Triple

__all__ = ["Floor", "Relief"]

_WAVES = 16
_SLOPE_BLEND = 0.1  # level ground bends into a slope over this length, so normals never jump

RELIEF = layout(
    datum=float,
    uphill=2,
    gradient=float,
    tilt=2,  # the rise of the floor itself along x and y
    bump_gradient=float,  # the most that bumps and the map add to the gradient
    bump_range=float,  # and to a difference of heights
    slope_has_start=np.bool_,
    slope_start=float,
    wave_count=np.int64,
    wave_amplitude=float,
    waves=(_WAVES, 3),  # wave numbers along x and y, and phase
    is_curved=np.bool_,
    terrace_count=(np.int64, 2),
    edges_at=(np.int64, 2),
    levels_at=np.int64,
    map_at=np.int64,
    map_count=(np.int64, 2),  # of values along x and y
    map_origin=2,
    map_cell=float,  # zero without a map
    map_upright=float,  # no triangle's normal has less of z
    patch_count=np.int64,
    patches=(MAX_REGIONS, 4),
)


class Floor(NamedTuple):
    """What the ground's shape is added to: a plane, and perhaps a grid of heights by [y, x]."""

    tilt: tuple[float, float] = (0.0, 0.0)
    heights: Array | None = None
    cell: float = 0.0
    origin: tuple[float, float] = (0.0, 0.0)


_LEVEL = Floor()


class Relief:
    """The surface of a scenario's ground.

    It passes through `start.height` at the start, before a height map adds its own heights.
    """

    def __init__(
        self, terrain: Terrain, start: Start, seed: int = 0, floor: Floor = _LEVEL
    ) -> None:
        self.box, relief = new_boxed_record(RELIEF)
        direction = math.radians(terrain.slope_direction_deg)
        relief.uphill = math.cos(direction), math.sin(direction)
        relief.gradient = math.tan(math.radians(terrain.slope_deg))
        relief.tilt = floor.tilt
        relief.slope_has_start = terrain.slope_start is not None
        relief.slope_start = terrain.slope_start or 0.0
        if terrain.roughness > 0:
            random = np.random.default_rng([seed, 0])
            angle, phase = random.uniform(0, 2 * np.pi, (2, _WAVES))
            number = 2 * np.pi / terrain.roughness_length * 2 ** random.uniform(-1, 1, _WAVES)
            relief.waves = np.column_stack([number * np.cos(angle), number * np.sin(angle), phase])
            relief.wave_count = _WAVES
            relief.wave_amplitude = terrain.roughness * math.sqrt(2 / _WAVES)
        relief.bump_gradient = relief.wave_amplitude * np.hypot(*relief.waves.T[:2]).sum()
        relief.bump_range = 2 * relief.wave_amplitude * _WAVES
        relief.is_curved = relief.wave_count > 0 or relief.slope_has_start
        relief.patch_count = len(terrain.patches)
        for index, patch in enumerate(terrain.patches):
            relief.patches[index] = patch.bounds
        self.terraces = xs, ys, levels = terraces_of(terrain, seed)
        relief.terrace_count, relief.edges_at = levels.shape, (0, len(xs))
        relief.levels_at = len(xs) + len(ys)
        self.grids = np.concatenate([xs, ys, levels.ravel()])
        # In plain Python, so that a run which asks for no heights need not compile the survey.
        i, j = (
            np.searchsorted(at, on, "right") - 1
            for at, on in zip((xs, ys), start.position, strict=True)
        )
        smooth = getattr(_slope_and_bumps, "py_func", _slope_and_bumps)(relief, *start.position)[0]
        relief.datum = start.height - (smooth + levels[i, j])
        if terrain.heightmap is not None:
            self._add_map(relief, terrain, terrain.heightmap, start)
        elif floor.heights is not None:
            self._add_heights(relief, floor.heights, floor.cell, floor.origin)

    def _add_map(self, relief: Record, terrain: Terrain, attached: str, start: Start) -> None:
        facts, heights = facts_of(attached), values_of(attached)
        heights *= terrain.heightmap_scale or facts.scale
        cell, count = terrain.heightmap_cell or facts.cell, heights.shape[::-1]
        extent = cell * np.subtract(count, 1)
        origin = terrain.heightmap_origin or (
            -extent / 2 if math.isnan(facts.x + facts.y) else facts[2:]
        )
        (west, south), (east, north), (x, y) = origin, origin + extent, start.position
        if not (west - cell <= x <= east + cell and south - cell <= y <= north + cell):
            raise InputError(
                f"start.position is off {name_of(attached)}, which covers x from {west:.9g} to "
                f"{east:.9g} and y from {south:.9g} to {north:.9g}; "
                "set it, or ground.heightmap_origin"
            )
        if is_gap(attached, np.subtract(start.position, origin) / cell):
            raise InputError(f"start.position is where {name_of(attached)} has no data; move it")
        self._add_heights(relief, heights, cell, origin)

    def _add_heights(self, relief: Record, heights: Array, cell: float, origin: ArrayLike) -> None:
        relief.map_cell, relief.map_count, relief.map_origin = cell, heights.shape[::-1], origin
        rises = [max(d.max(), -d.min()) for d in (np.diff(heights, axis=a) for a in (0, 1))]
        relief.bump_gradient += math.hypot(*rises) / cell
        relief.bump_range += np.ptp(heights)
        steepest = 1.5 * relief.bump_gradient + 2 * abs(relief.gradient) + math.hypot(*relief.tilt)
        relief.map_upright = 1 / math.hypot(1, steepest)
        relief.map_at, relief.is_curved = len(self.grids), True
        self.grids = np.concatenate([self.grids, heights.ravel()])

    def height(self, x: ArrayLike, y: ArrayLike) -> Array:
        return self._survey(x, y)[..., 0]

    def normal(self, x: ArrayLike, y: ArrayLike) -> Array:
        return self._survey(x, y)[..., 1:4]

    def soil_index(self, x: ArrayLike, y: ArrayLike) -> Array:
        """0 on the ground itself, and i + 1 on patch i."""
        return self._survey(x, y)[..., 4].astype(int)

    def _survey(self, x: ArrayLike, y: ArrayLike) -> Array:
        points = np.stack(np.broadcast_arrays(x, y), axis=-1).astype(float)
        found = np.empty((*points.shape[:-1], 5))
        _survey(self.box, self.grids, points.reshape(-1, 2), found.reshape(-1, 5))
        return found


@kernel
def _survey(box: Box, grids: Array, points: Array, found: Array) -> None:
    relief = box[0]
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        height, normal = smooth_surface(relief, grids, x, y)
        found[i, 0] = height + step_level(relief, grids, x, y)
        found[i, 1], found[i, 2], found[i, 3] = normal
        found[i, 4] = soil_at(relief, x, y)


@kernel
def _slope_and_bumps(relief: Record, x: float, y: float) -> Triple:
    """The height, and its rise along x and along y."""
    along = x * relief.uphill[0] + y * relief.uphill[1] - relief.slope_start
    steepness = 1.0
    if relief.slope_has_start and along < _SLOPE_BLEND / 2:
        steepness = max(along / _SLOPE_BLEND + 0.5, 0.0)
        along = _SLOPE_BLEND / 2 * steepness**2
    height = relief.datum + relief.gradient * along + relief.tilt[0] * x + relief.tilt[1] * y
    rise_x = relief.gradient * steepness * relief.uphill[0] + relief.tilt[0]
    rise_y = relief.gradient * steepness * relief.uphill[1] + relief.tilt[1]
    for i in range(relief.wave_count):
        angle = relief.waves[i, 0] * x + relief.waves[i, 1] * y + relief.waves[i, 2]
        height += relief.wave_amplitude * math.sin(angle)
        rise_x += relief.wave_amplitude * math.cos(angle) * relief.waves[i, 0]
        rise_y += relief.wave_amplitude * math.cos(angle) * relief.waves[i, 1]
    return height, rise_x, rise_y


@kernel
def map_node(relief: Record, grids: Array, i: int, j: int) -> Triple:
    """A corner of the map's triangles. Past the map's edge, its last values go on."""
    x, y = relief.map_origin[0] + i * relief.map_cell, relief.map_origin[1] + j * relief.map_cell
    columns, rows = relief.map_count[0], relief.map_count[1]
    place = relief.map_at + min(max(j, 0), rows - 1) * columns + min(max(i, 0), columns - 1)
    return x, y, grids[place] + _slope_and_bumps(relief, x, y)[0]


@kernel
def map_cell(relief: Record, axis: int, place: float) -> int:
    return math.floor((place - relief.map_origin[axis]) / relief.map_cell)


@kernel
def smooth_surface(relief: Record, grids: Array, x: float, y: float) -> tuple[float, Triple]:
    """Height and unit normal, without the terraces."""
    if relief.map_cell > 0:
        i, j = map_cell(relief, 0, x), map_cell(relief, 1, y)
        first, last = map_node(relief, grids, i, j), map_node(relief, grids, i + 1, j + 1)
        below = int(x - first[0] > y - first[1])
        third = map_node(relief, grids, i + below, j + 1 - below)[2]
        rise_x, rise_y = (third - first[2]) / relief.map_cell, (last[2] - third) / relief.map_cell
        rise_x, rise_y = (rise_x, rise_y) if below else (rise_y, rise_x)
        height = first[2] + rise_x * (x - first[0]) + rise_y * (y - first[1])
    else:
        height, rise_x, rise_y = _slope_and_bumps(relief, x, y)
    upward = 1 / math.sqrt(1 + rise_x * rise_x + rise_y * rise_y)
    return height, (-rise_x * upward, -rise_y * upward, upward)


@kernel
def terrace_index(relief: Record, grids: Array, axis: int, place: float) -> int:
    low, high = 0, relief.terrace_count[axis]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (
            (low, middle) if place < grids[relief.edges_at[axis] + middle] else (middle, high)
        )
    return low


@kernel
def terrace_level(relief: Record, grids: Array, i: int, j: int) -> float:
    along, across = relief.terrace_count[0], relief.terrace_count[1]
    return grids[relief.levels_at + min(max(i, 0), along - 1) * across + min(max(j, 0), across - 1)]


@kernel
def step_level(relief: Record, grids: Array, x: float, y: float) -> float:
    i, j = terrace_index(relief, grids, 0, x), terrace_index(relief, grids, 1, y)
    return terrace_level(relief, grids, i, j)


@kernel
def terraces_near(
    relief: Record, grids: Array, axis: int, a: float, b: float, reach: float
) -> range:
    first = terrace_index(relief, grids, axis, min(a, b) - reach)
    return range(first, terrace_index(relief, grids, axis, max(a, b) + reach) + 1)


@kernel
def highest_near(relief: Record, grids: Array, x: float, y: float, reach: float) -> float:
    """A height that no ground within `reach` is above."""
    top = -math.inf
    for i in terraces_near(relief, grids, 0, x, x, reach):
        for j in terraces_near(relief, grids, 1, y, y, reach):
            top = max(top, terrace_level(relief, grids, i, j))
    top += reach * (abs(relief.gradient) + abs(relief.tilt[0]) + abs(relief.tilt[1]))
    top += min(reach * relief.bump_gradient, relief.bump_range)
    return top + smooth_surface(relief, grids, x, y)[0]


@kernel
def soil_at(relief: Record, x: float, y: float) -> int:
    for i in range(relief.patch_count - 1, -1, -1):
        patch = relief.patches[i]
        if patch[0] <= x < patch[1] and patch[2] <= y < patch[3]:
            return i + 1
    return 0
