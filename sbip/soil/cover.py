"""The surface that is seen: the ground, and on it grass or snow that bears nothing."""

from copy import copy
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import Array
from sbip.soil.relief import Relief
from sbip.soil.terrain import Start, Terrain

__all__ = ["SeenSurface"]

_GRASS, _SNOW = (0.3, 0.56, 0.2), (0.98, 0.99, 1.0)


class SeenSurface:
    def __init__(self, relief: Relief, terrain: Terrain, start: Start, seed: int) -> None:
        self._relief, self._cover, self._bed, self._unruffled = relief, terrain.cover, None, None
        self.colour = _GRASS
        """Of the cover, in pictures."""
        if terrain.cover and terrain.cover.fills:
            bare = replace(terrain, roughness=0.0, blocks=None, gaps=None, stones=None, beam=None)
            self._bed, self.colour = Relief(bare, start, seed), _SNOW
            self._bed.box["datum"] = relief.box["datum"]
        if terrain.roughness and not terrain.heightmap:
            self._unruffled = copy(relief)
            self._unruffled.box = relief.box.copy()
            self._unruffled.box["wave_count"] = 0

    def depth(self, x: Array, y: Array, ground: Array) -> Array:
        """Of the cover, at places where the ground is that high."""
        if self._cover is None:
            return np.zeros(ground.shape)
        x_min, x_max, y_min, y_max = self._cover.bounds
        hollow = 0 if self._bed is None else self._bed.height(x, y) - ground
        is_inside = (x_min <= x) & (x < x_max) & (y_min <= y) & (y < y_max)
        return np.asarray(np.maximum(self._cover.height + hollow, 0) * is_inside)

    def scan(
        self,
        along: NDArray[np.complex128],
        across: NDArray[np.complex128],
        random: np.random.Generator,
    ) -> Array:
        """The heights at which rays end, at the places `across[row] + along[column]`."""
        places = across[:, None] + along
        x, y = places.real, places.imag
        ground = (self._unruffled or self._relief).height(x, y)
        if self._unruffled:
            # On a grid a plane wave is a row times a column, which saves nearly all the sines.
            box = self._relief.box
            numbers, phases = box["waves"][0, :, :2] @ (1, -1j), box["waves"][0, :, 2]
            rows = np.exp(1j * (np.outer(across, numbers).real + phases))
            columns = np.exp(1j * np.outer(numbers, along).real)
            ground += box["wave_amplitude"] * (rows @ columns).imag
        if self._cover is None:
            return ground
        reached = self._cover.ragged * random.random(ground.shape) if self._cover.ragged else 0
        return ground + self.depth(x, y, ground) * (1 - reached)
