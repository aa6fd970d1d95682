"""The surface and its prints as triangles, for MuJoCo's viewer and renderer.

A compiled model can take no new height field, so they are added to the scene. Squares are halved
where the surface has detail, the nearest first, until the triangles are used up.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sbip.core.signals import Array
from sbip.soil.footprints import RIM, print_profile
from sbip.soil.world import World

MOST_TRIANGLES = 6000
_REACH = 12.0  # m: at least this much is drawn each way
_TRIANGLES_PER_PRINT = 70
_FLAT, _FINEST = 0.003, 0.04  # a bump and a square that are not seen, over their distance
# Dark, since a scene's lights often add up to more than one.
_TINTS = np.array([(222, 204, 168), (168, 196, 150), (164, 188, 208), (204, 160, 140)]) / 400
_DEEP = np.array([128, 78, 36]) / 400
_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


def triangles(world: World, around: Any = None, most: int = MOST_TRIANGLES) -> tuple[Array, Array]:
    """Their corners, by [triangle, corner, axis], and their colours."""
    from scipy.spatial import KDTree

    focus = world.links.origin.mean(axis=0)[:2] if around is None else np.asarray(around)[:2]
    radius, sunk = float(world.record.print_radius), world.balls[world.balls.sinkage > 0]
    limits = world.record.soils["print_limit"][sunk.soil]
    pressed = np.column_stack([sunk.centre[:, :2], np.minimum(sunk.sinkage, limits)])
    dents = np.vstack([world.prints, pressed, (*focus + 1e3 * _REACH, 0)])
    tree = KDTree(dents[:, :2])
    # Prints that overlap share their triangles.
    apart = np.hypot(*(dents[:, :2] - focus).T)
    spots = np.unique(
        np.floor(dents[apart.argsort(), :2] / (RIM * radius)), axis=0, return_index=True
    )[1]
    horizon = np.sort(apart)[np.sort(spots)[: most // _TRIANGLES_PER_PRINT][-1]]

    finest = 0.8 * radius
    size = finest * 2 ** np.ceil(np.log2(_REACH / finest))
    squares = size * (np.floor(focus / size) + np.mgrid[-1:2, -1:2].reshape(2, -1).T)
    kept, spare = [], most // 2 - len(squares)
    while len(squares):
        middles = squares + size / 2
        distances = np.hypot(*(middles - focus).T)
        x, y = (squares[:, None] + size * np.vstack([_CORNERS, (0.5, 0.5), (0.3, 0.7)])).T
        heights, soils = world.relief.height(x, y), world.relief.soil_index(x, y)
        level = np.array(
            [heights[[0, 2]].mean(0), heights[[1, 3]].mean(0), (0.7, 0.3) @ heights[[3, 1]]]
        )
        has_detail = np.abs(heights[[4, 4, 5]] - level).max(axis=0) > _FLAT * (0.5 + distances)
        has_detail = (has_detail | (np.ptp(soils, axis=0) > 0)) & (size > _FINEST * distances)
        has_print = tree.query(middles, p=np.inf)[0] < RIM * radius + size / 2
        wanted = (
            has_detail
            | (has_print & (distances < horizon + size + RIM * radius))
            | (size > distances)
        )
        halved = np.flatnonzero(wanted & (size > 1.5 * finest))
        halved = halved[distances[halved].argsort()[: max(spare, 0) // 3]]
        kept.append(np.delete(squares, halved, axis=0)[:, None] + size * _CORNERS)
        size, spare = size / 2, spare - 3 * len(halved)
        squares = (squares[halved, None] + size * _CORNERS).reshape(-1, 2)
    places = np.vstack(kept)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 2)
    gaps, nearest = tree.query(places, k=list(range(1, min(len(dents), 8) + 1)))
    depths = (dents[nearest, 2] * print_profile(gaps / radius)).max(axis=-1).clip(0)
    # A large square has none of the dent that touches its corner.
    depths *= np.ptp(places, axis=1).max(axis=1, keepdims=True) < 2.5 * finest
    heights = world.relief.height(places[..., 0], places[..., 1]) - depths
    tints = _TINTS[world.relief.soil_index(*places.mean(axis=1).T) % len(_TINTS)]
    colours = tints + (_DEEP - tints) * 0.8 * np.tanh(depths.mean(axis=1, keepdims=True) / radius)
    return np.dstack([places, heights]), colours


def markers(world: World, around: Any, most: int) -> Iterator[tuple[Array, Array, Array, Array]]:
    """The size, position, axes and colour of an `mjGEOM_TRIANGLE` for each."""
    corners, colours = triangles(world, around, min(most, MOST_TRIANGLES))
    sides = corners[:, 1:] - corners[:, :1]
    axes = np.concatenate([sides, np.cross(sides[:, :1], sides[:, 1:])], axis=1)
    sizes = np.linalg.norm(axes, axis=2)
    axes = (axes / sizes[..., None]).transpose(0, 2, 1).reshape(-1, 9)
    sizes[:, 2] = 1
    rgba = np.column_stack([colours, np.ones(len(colours))]).astype(np.float32)
    return zip(sizes, corners[:, 0], axes, rgba, strict=True)
