"""What can be set about the ground's shape. Field names are the keys of a scenario file."""

import math
from dataclasses import dataclass

import numpy as np

from sbip.core.errors import InputError, require_between
from sbip.soil.attachments import attach, name_of
from sbip.soil.heightmap import facts_of, read_heightmap

FAR = 1e8  # past any map's coordinates
EDGE = 10 * FAR  # stands for no end
MAX_REGIONS = 200
MAX_BLOCKS = 10_000
COURSES = ("stairs", "blocks", "gaps", "stones", "beam")
"""The keys that make rectangles, besides `steps`."""
_MAX_STONE_ROWS = 40
_CELLS = 0.002, 1000.0

Raised = tuple[float, float, float, float, float]
"""x_min, x_max, y_min, y_max and height."""


@dataclass(frozen=True, kw_only=True)
class Rectangle:
    """Part of the world, seen from above. A side that is left out is infinitely far."""

    x_min: float | None = None
    """A side that is left out is infinitely far."""
    x_max: float | None = None
    y_min: float | None = None
    y_max: float | None = None

    def __post_init__(self) -> None:
        require_between(self, -FAR, FAR, "x_min", "x_max", "y_min", "y_max")
        x_min, x_max, y_min, y_max = self.bounds
        if x_min >= x_max or y_min >= y_max:
            raise InputError("x_min must be less than x_max, and y_min less than y_max")

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        def side(value: float | None, sign: int) -> float:
            return sign * EDGE if value is None else value

        return side(self.x_min, -1), side(self.x_max, 1), side(self.y_min, -1), side(self.y_max, 1)


@dataclass(frozen=True, kw_only=True)
class Step(Rectangle):
    """A rectangle that is `height` higher, with vertical risers. Overlapping steps add up."""

    height: float

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self, -2, 2, "height")


@dataclass(frozen=True, kw_only=True)
class Stairs:
    """A flight along +x, whose first riser is at `start`. A negative `rise` leads down."""

    rise: float
    """Of each stair; negative leads down."""
    tread: float = 0.3
    """From one riser to the next."""
    count: int = 6
    """Of risers."""
    start: float = 1.0
    """The x of the first."""

    def __post_init__(self) -> None:
        require_between(self, -2, 2, "rise")
        require_between(self, 0.02, 100, "tread")
        require_between(self, 1, MAX_REGIONS, "count")
        require_between(self, -FAR, FAR, "start")

    def rectangles(self, seed: int) -> list[Raised]:
        risers = (self.start + i * self.tread for i in range(self.count))
        return [(x, EDGE, -EDGE, EDGE, self.rise) for x in risers]


@dataclass(frozen=True, kw_only=True)
class Blocks:
    """A field of squares along +x from `start`, each from 0 to `height` high, by the seed."""

    height: float
    """Each is from 0 to this high, by the seed."""
    size: float = 0.4
    """A square's side."""
    start: float = 1.0
    """The x at which they begin."""
    length: float = 8.0
    """Of the field, along +x."""
    width: float = 4.0
    """Of the field, centred on y = 0."""

    def __post_init__(self) -> None:
        require_between(self, -2, 2, "height")
        require_between(self, 0.02, 1000, "size", "length", "width")
        require_between(self, -FAR, FAR, "start")
        if (count := math.prod(self._counts)) > MAX_BLOCKS:
            raise InputError(f"{count:,} blocks are more than the limit of {MAX_BLOCKS:,}")

    @property
    def _counts(self) -> list[int]:
        return [math.ceil(side / self.size - 1e-9) for side in (self.length, self.width)]

    def rectangles(self, seed: int) -> list[Raised]:
        along, across = self._counts
        xs = self.start + np.minimum(self.size * np.arange(along + 1), self.length)
        ys = np.minimum(self.size * np.arange(across + 1), self.width) - self.width / 2
        heights = self.height * np.random.default_rng([seed, 3]).random((along, across))
        return [(xs[i], xs[i + 1], ys[j], ys[j + 1], h) for (i, j), h in np.ndenumerate(heights)]


@dataclass(frozen=True, kw_only=True)
class Gaps:
    """Trenches across the way along +x, with vertical walls."""

    width: float
    """From one wall to the other."""
    depth: float = 1.0
    count: int = 1
    spacing: float = 1.0
    """The length of the ground between two."""
    start: float = 1.0
    """The x at which the first begins."""

    def __post_init__(self) -> None:
        require_between(self, 0.01, 100, "width", "spacing")
        require_between(self, 0.01, 2, "depth")
        require_between(self, 1, MAX_REGIONS, "count")
        require_between(self, -FAR, FAR, "start")

    def rectangles(self, seed: int) -> list[Raised]:
        edges = (self.start + i * (self.width + self.spacing) for i in range(self.count))
        return [(x, x + self.width, -EDGE, EDGE, -self.depth) for x in edges]


@dataclass(frozen=True, kw_only=True)
class Stones:
    """Rows of square stepping stones, in a pit across the way along +x."""

    size: float = 0.2
    """A stone's side."""
    spacing: float = 0.1
    """The gap between two, and at each bank."""
    height: float = 0.0
    """Each is up to this much above or below the banks, by the seed."""
    stagger: float = 0.0
    """Each row is up to this far to the left or the right, by the seed."""
    depth: float = 0.5
    """Of the pit."""
    count: int = 6
    """Of rows."""
    columns: int = 8
    """Stones in a row, which is centred on y = 0."""
    start: float = 1.0
    """The x at which the pit begins."""

    def __post_init__(self) -> None:
        require_between(self, 0.02, 100, "size")
        require_between(self, 0.01, 100, "spacing")
        require_between(self, 0, 100, "stagger")
        require_between(self, 0.01, 2, "depth")
        require_between(self, 0, self.depth, "height")
        require_between(self, 1, _MAX_STONE_ROWS, "count", "columns")
        require_between(self, -FAR, FAR, "start")

    def rectangles(self, seed: int) -> list[Raised]:
        pitch, random = self.size + self.spacing, np.random.default_rng([seed, 7])
        xs = self.start + self.spacing + pitch * np.arange(self.count + 1)
        row = pitch * (np.arange(self.columns) - self.columns / 2) + self.spacing / 2
        ys = row + self.stagger * random.uniform(-1, 1, (self.count, 1))
        heights = self.depth + self.height * random.uniform(-1, 1, ys.shape)
        return [(self.start, xs[-1], -EDGE, EDGE, -self.depth)] + [
            (x, x + self.size, y, y + self.size, height)
            for x, places, tops in zip(xs.tolist(), ys.tolist(), heights.tolist(), strict=False)
            for y, height in zip(places, tops, strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class Beam:
    """A level bridge along y = 0, over a pit across the way along +x."""

    width: float
    length: float = 2.0
    depth: float = 0.5
    """Of the pit."""
    start: float = 1.0
    """The x at which it begins."""

    def __post_init__(self) -> None:
        require_between(self, 0.01, 1000, "width", "length")
        require_between(self, 0.01, 2, "depth")
        require_between(self, -FAR, FAR, "start")

    def rectangles(self, seed: int) -> list[Raised]:
        sides = (-EDGE, -self.width / 2), (self.width / 2, EDGE)
        return [(self.start, self.start + self.length, *side, -self.depth) for side in sides]


@dataclass(frozen=True, kw_only=True)
class Cover(Rectangle):
    """Grass or light snow: it is seen, and bears nothing."""

    height: float
    """Over the ground."""
    fills: bool = False
    """Like snow, it lies as if there were no bumps, blocks, gaps, stones or beam, and so hides
    them. What is higher stands out of it."""
    ragged: float = 0.0
    """As in grass, each ray ends at random up to this share of the way down."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require_between(self, 0, 2, "height")
        require_between(self, 0, 1, "ragged")


@dataclass(frozen=True, kw_only=True)
class Landform:
    """The shape of the undeformed ground. Its parts add up."""

    slope_deg: float = 0.0
    slope_direction_deg: float = 0.0
    """The way uphill, anticlockwise from +x."""
    slope_start: float | None = None
    """The ground is level up to this far uphill of the world's origin."""
    roughness: float = 0.0
    """The RMS height of the bumps: 16 plane waves, drawn from the seed."""
    roughness_length: float = 0.5
    """Their wavelengths are half to twice this."""
    steps: tuple[Step, ...] = ()
    """Raised rectangles, up to 200. Overlapping ones add up."""
    stairs: Stairs | None = None
    """A flight along +x."""
    blocks: Blocks | None = None
    """A field of up to 10,000 squares of random height."""
    gaps: Gaps | None = None
    """Trenches across +x."""
    stones: Stones | None = None
    """Stepping stones over a pit, up to 40 by 40."""
    beam: Beam | None = None
    """A narrow bridge over a pit."""
    cover: Cover | None = None
    """Grass or snow, which `[sight]` sees and the feet do not feel."""
    heightmap: str | None = None
    """The path of a height map: text, `.npy` or `.png`. Its rows run along y. At most 5,000,000
    values, 130 MB of text, and 15 MB once packed."""
    heightmap_cell: float | None = None
    """The distance between its values, unless the file states it."""
    heightmap_origin: tuple[float, float] | None = None
    """x and y of its first value; else the file's, or it is centred on the origin."""
    heightmap_scale: float | None = None
    """Metres to a unit of its values: 1, or 0.001 for a PNG of 16 bits."""

    def __post_init__(self) -> None:
        require_between(self, -45, 45, "slope_deg")
        require_between(self, -360, 360, "slope_direction_deg")
        require_between(self, -FAR, FAR, "slope_start")
        require_between(self, 0, 0.5, "roughness")
        require_between(self, 0.05, 100, "roughness_length")
        if len(self.steps) > MAX_REGIONS:
            raise InputError(f"there may be at most {MAX_REGIONS} steps")
        require_between(self, *_CELLS, "heightmap_cell")
        require_between(self, -FAR, FAR, "heightmap_origin")
        require_between(self, 1e-9, 1e3, "heightmap_scale")
        if self.heightmap is not None:
            self._attach_map(self.heightmap)
        elif self.heightmap_cell or self.heightmap_origin or self.heightmap_scale:
            raise InputError(
                "heightmap_cell, heightmap_origin and heightmap_scale need a heightmap"
            )

    def _attach_map(self, path: str) -> None:
        attached = attach("height map", path, read_heightmap)
        object.__setattr__(self, "heightmap", attached)
        cell = self.heightmap_cell or facts_of(attached).cell
        if not _CELLS[0] <= cell <= _CELLS[1]:
            raise InputError(
                f"{name_of(attached)} needs heightmap_cell, the distance between its values, "
                f"from {_CELLS[0]:g} to {_CELLS[1]:g} m"
            )
        if self.roughness and cell > self.roughness_length / 8:
            raise InputError(
                f"bumps are added at the values of {name_of(attached)}, so roughness_length must "
                f"be at least 8 cells: {8 * cell:g} m"
            )

    @property
    def risers(self) -> list[str]:
        """The keys that are set, and that make vertical faces."""
        return [key for key in ("steps", *COURSES) if getattr(self, key)]
