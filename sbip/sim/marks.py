"""A height map among the true shapes of a MuJoCo scene, as a dot for each known cell."""

from typing import Any

import mujoco
import numpy as np

from sbip.core.signals import Array, HeightMap

__all__ = ["LIFT", "MOST_DOTS", "REACH", "add_dots", "add_marks", "cells_around"]

MOST_DOTS = 6500
REACH, LIFT = 3.5, 0.04  # in standing heights; lifted, so that noise buries few dots
_ACROSS = 80  # cells, of which a finer map shows only some
_LOW, _HIGH = np.array([0.05, 0.15, 0.6, 1]), np.array([0.0, 0.75, 0.75, 1])


def cells_around(seen: HeightMap, pose: Array, reach: float, most: int = _ACROSS) -> Array:
    """x, y and height by [row, column], in the frame in which the base then had that pose."""
    here, there = _x_and_y(pose[3:7]), _x_and_y(seen.base_orientation)
    turn = np.exp(1j * np.angle(np.vdot(there, here)))
    offsets, picks = [], []
    for axis, count in enumerate(seen.heights.shape[::-1]):
        along = seen.origin[axis] + seen.cell * np.arange(count) - seen.base_position[axis]
        near = np.flatnonzero(np.abs(along) <= reach)
        picks.append(near[:: max(-(-len(near) // most), 1)])
        offsets.append(along[picks[-1]])
    places = complex(*pose[:2]) + turn * (offsets[0] + 1j * offsets[1][:, None])
    heights = seen.heights[np.ix_(picks[1], picks[0])] + pose[2] - seen.base_position[2]
    return np.dstack([places.real, places.imag, np.where(np.abs(heights) < 1e6, heights, np.nan)])


def add_dots(scene: Any, cells: Array, floor: float, size: float) -> None:
    """They are lighter above `floor`, and darker below."""
    dots = cells[np.isfinite(cells[..., 2])]
    colours = _LOW + (_HIGH - _LOW) * np.clip(0.5 + (dots[:, 2:] - floor) / size, 0, 1)
    box, lift = mujoco.mjtGeom.mjGEOM_BOX, np.array([0, 0, LIFT * size])
    add_marks(scene, box, size * np.array([0.014, 0.014, 0.004]), dots + lift, colours)


def add_marks(scene: Any, kind: Any, size: Array, places: Array, colours: Array) -> None:
    """As many as the `MjvScene` has room for."""
    geoms, axes, room = scene.geoms, np.eye(3).ravel(), scene.maxgeom - scene.ngeom
    for geom, place, colour in zip(
        geoms[scene.ngeom :], places[:room], colours.astype(np.float32), strict=False
    ):
        mujoco.mjv_initGeom(geom, kind, size, place, axes, colour)
    scene.ngeom += min(len(places), room)


def _x_and_y(quaternion: Array) -> Array:
    """The level parts of a body's axes. Unlike a heading, they never all vanish."""
    matrix = np.empty(9)
    mujoco.mju_quat2Mat(matrix, np.roll(quaternion, 1))
    return matrix[:3] + 1j * matrix[3:6]
