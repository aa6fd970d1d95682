"""The surface that is seen: the ground, and on it grass or snow that bears nothing."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sbip.core.signals import Array
from sbip.soil.relief import Relief
from sbip.soil.terrain import Start, Terrain

__all__ = ["SeenSurface"]


class SeenSurface:
    def __init__(self, relief: Relief, terrain: Terrain, start: Start, seed: int) -> None:
        self._relief, self._cover, self._bed = relief, terrain.cover, None
        if terrain.cover and terrain.cover.fills:
            bare = replace(terrain, roughness=0.0, blocks=None, gaps=None, stones=None, beam=None)
            self._bed = Relief(bare, start, seed)
            self._bed.box["datum"] = relief.box["datum"]

    def height(
        self, x: ArrayLike, y: ArrayLike, random: np.random.Generator | None = None
    ) -> Array:
        """With `random`, it is where rays end in ragged cover."""
        ground, cover = self._relief.height(x, y), self._cover
        if cover is None:
            return ground
        x_min, x_max, y_min, y_max = cover.bounds
        x, y = np.asarray(x), np.asarray(y)
        depth = cover.height + (0 if self._bed is None else self._bed.height(x, y) - ground)
        if random is not None and cover.ragged:
            depth = depth * (1 - cover.ragged * random.random(ground.shape))
        is_inside = (x_min <= x) & (x < x_max) & (y_min <= y) & (y < y_max)
        return np.asarray(ground + np.maximum(depth, 0) * is_inside)
