"""The ground around the robot as heights and colours, dented where the feet are and have been."""

import numpy as np
from numpy.typing import NDArray

from sbip.analysis.footprints import footprints_of
from sbip.analysis.skeleton import cover_of, outline, posed_rows, relief_of
from sbip.core.log import Log
from sbip.core.signals import Array
from sbip.soil.footprints import dent_grid

NODES = 192
_CELLS_PER_HEIGHT = 22
_TINTS = np.array([(222, 204, 168), (168, 196, 150), (164, 188, 208), (204, 160, 140)])
_DEEP = np.array([128, 78, 36])


class DentedGround:
    """A square that follows the robot. The width of the dent around a sunk foot is only drawn."""

    def __init__(self, log: Log) -> None:
        robot = log.meta["robot"]
        self.size, self.radius = robot["standing_height"], robot["foot_radius"]
        self.cell = self.size / _CELLS_PER_HEIGHT
        self.half_width = self.cell * (NODES - 1) / 2
        self.relief, self.cover = relief_of(log), cover_of(log)
        self.rows = posed_rows(log, 0)
        self.trunk, legs = outline(log, self.rows)
        self.feet = legs[:, :, 3]
        self.level = np.median(self.feet[..., 2].min(axis=1)) - self.radius
        self.depths = self.height(self.feet[..., 0], self.feet[..., 1]) - self.feet[..., 2]
        self.depths += self.radius
        self.time, self.prints = log["time"], footprints_of(log)

    def height(self, x: Array, y: Array) -> Array:
        return np.full(np.shape(x), self.level) if self.relief is None else self.relief.height(x, y)

    def floor(self, base: Array) -> float:
        """The mean height around the base, but for pits."""
        span = self.size * np.linspace(-1, 1, 15)
        heights = self.height(*np.meshgrid(base[0] + span, base[1] + span))
        return float(
            np.where(heights < base[2] - 2 * self.size, base[2] - self.size, heights).mean()
        )

    def cover_around(self, middle: Array) -> Array:
        """The top of the cover over a square. Where there is none, it is under the ground."""
        span = np.linspace(-self.half_width, self.half_width, NODES)
        x, y = np.meshgrid(middle[0] + span, middle[1] + span)
        ground = self.height(x, y)
        depth = self.cover.depth(x, y, ground) if self.cover else 0
        return ground + np.where(depth > 0, depth, -self.size)

    def sinkage(self, row: int) -> float:
        return float(self.depths[np.searchsorted(self.rows, row)].max().clip(0))

    def around(self, centre: Array, row: int) -> tuple[Array, Array, NDArray[np.uint8]]:
        """The square's centre, and its heights and colours by [y, x], at a row of the log."""
        corner = np.rint((centre - self.half_width) / self.cell).astype(int)
        i, j = np.meshgrid(corner[0] + np.arange(NODES), corner[1] + np.arange(NODES))
        x, y = i * self.cell, j * self.cell
        now = np.searchsorted(self.rows, row)
        pressed = np.column_stack([self.feet[now, :, :2], self.depths[now]])
        left = self.prints[self.prints[:, 0] <= self.time[row], 1:]
        near = np.abs(left[:, :2] - centre).max(axis=1, initial=0) < self.half_width

        def spot(place: Array, width: float) -> Array:
            return np.exp(-((((x - place[0]) ** 2 + (y - place[1]) ** 2) / width**2) ** 1.5))

        dents, shade = dent_grid(left[near], self.radius, x[0], y[:, 0]), np.zeros(x.shape)
        for dent in pressed[pressed[:, 2] > 0]:
            dents = np.maximum(dents, dent[2] * spot(dent, 2 * self.radius + 0.4 * dent[2]))
        # Painted shadows: real ones double the time of a software renderer, and speckle.
        rear, front = self.trunk[now, :4].mean(axis=0), self.trunk[now, 4:].mean(axis=0)
        for place in np.linspace(rear, front, 7):
            shade += 0.09 * spot(place, 0.4 * self.size)
        for foot in self.feet[now]:
            shade += 0.2 * spot(foot, 1.5 * self.radius)
        soils = np.zeros(x.shape) if self.relief is None else self.relief.soil_index(x, y)
        tile = _CELLS_PER_HEIGHT // 2
        shade += 0.07 * ((i // tile + j // tile) % 2)
        heights = self.height(x, y)
        # Walls and what lies below the feet are darker, or a pit would not show.
        shade += 0.3 * (np.hypot(*np.gradient(heights, self.cell)) > 1.5)
        shade += 0.5 * np.clip((self.feet[now, :, 2].min() - heights) / self.size - 0.4, 0, 1)
        colours = _TINTS[soils.astype(int) % len(_TINTS)] * (1 - shade.clip(0, 0.5))[..., None]
        colours += (_DEEP - colours) * np.tanh(dents / (0.1 * self.size))[..., None]
        middle = corner * self.cell + self.half_width
        return middle, heights - dents, colours.astype(np.uint8)
