"""Boxes, cylinders, ellipsoids and meshes as convex surfaces of triangles, in their own frame."""

import math
from itertools import product
from typing import Any, NamedTuple

import mujoco
import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import Array
from sbip.soil.records import BOX, CYLINDER, ELLIPSOID, MESH

_WHEEL_SIDES, _ROD_SIDES = 48, 8
_ELLIPSOID_VERTICES, _MESH_VERTICES = 400, 40
_MESH_TOLERANCE = 0.01  # of its length: how far a mesh may stand out of its simpler hull


class Solid(NamedTuple):
    kind: int
    vertices: Array
    triangles: NDArray[np.int64]
    corners: NDArray[np.bool_]
    """The vertices that rigid ground meets."""
    props: int = 0
    """How many more points meet it, by sliding to wherever the true surface is lowest."""

    @property
    def areas(self) -> Array:
        """Of the triangles, as outward vectors."""
        a, b, c = self.vertices[self.triangles.T]
        areas = np.cross(b - a, c - a) / 2
        return areas * np.sign(np.sum(areas * (a - self.vertices.mean(axis=0)), 1, keepdims=True))

    def contains(self, points: Array) -> NDArray[np.bool_]:
        areas = self.areas
        limits = np.sum(areas * self.vertices[self.triangles[:, 0]], axis=1)
        return np.all(points @ areas.T <= limits, axis=1)


def solid_of(model: Any, geom: int, foot_radius: float) -> Solid:
    kinds, kind, size = mujoco.mjtGeom, model.geom_type[geom], model.geom_size[geom]
    if kind == kinds.mjGEOM_BOX:
        return _box(size)
    if kind == kinds.mjGEOM_CYLINDER:
        return _cylinder(
            size[0], size[1], _WHEEL_SIDES if size[0] > foot_radius * 0.7 else _ROD_SIDES
        )
    if kind == kinds.mjGEOM_ELLIPSOID:
        return _ellipsoid(size)
    first, count = (
        each[model.geom_dataid[geom]] for each in (model.mesh_vertadr, model.mesh_vertnum)
    )
    return _mesh(model.mesh_vert[first : first + count].astype(float))


def _grid(numbers: NDArray[np.int64]) -> NDArray[np.int64]:
    """Two triangles for each cell of a grid of vertices, with diagonals that alternate."""
    triangles = []
    for i, j in np.ndindex(numbers.shape[0] - 1, numbers.shape[1] - 1):
        (a, b), (c, d) = numbers[i : i + 2, j : j + 2]
        triangles += [(a, b, d), (a, c, d)] if (i + j) % 2 else [(a, b, c), (b, c, d)]
    return np.array([each for each in triangles if len(set(each)) == 3])


def _box(size: Array) -> Solid:
    counts = np.where(size > 0.35 * size.max(), 2, 1)
    counts[size.argmax()] += size.max() > 1.5 * np.median(size)
    places = np.array(list(product(*(np.linspace(-1, 1, count + 1) for count in counts))))
    outer = np.abs(places).max(axis=1) == 1
    numbers = (np.cumsum(outer) - 1).reshape(counts + 1)
    faces = [_grid(numbers.take(end, axis)) for axis in range(3) for end in (0, -1)]
    return Solid(BOX, places[outer] * size, np.vstack(faces), (np.abs(places[outer]) == 1).all(1))


def _cylinder(radius: float, half: float, sides: int) -> Solid:
    # The polygon is as wide as the circle, on average.
    rim = radius * math.pi / sides / math.sin(math.pi / sides)
    ring = rim * np.exp(1j * math.tau * np.arange(sides) / sides)
    # A wheel has a third ring, or its rut would have a ridge.
    levels = np.linspace(-half, half, 3 if sides == _WHEEL_SIDES else 2)
    rings = [np.column_stack([ring.real, ring.imag, np.full(sides, z)]) for z in levels]
    around = np.arange(sides + 1) % sides
    numbers = np.array(
        [0 * around, *(2 + i * sides + around for i in range(len(rings))), around**0]
    )
    vertices = np.vstack([(0, 0, -half), (0, 0, half), *rings])
    return Solid(CYLINDER, vertices, _grid(numbers), np.zeros(len(vertices), bool), 6)


def _ellipsoid(size: Array) -> Solid:
    from scipy.spatial import ConvexHull

    count = np.arange(_ELLIPSOID_VERTICES)
    z, turn = 1 - (2 * count + 1) / len(count), count * math.pi * (3 - math.sqrt(5))
    hull = ConvexHull(np.column_stack([*np.sqrt(1 - z * z) * [np.cos(turn), np.sin(turn)], z]))
    vertices = hull.points * size * (4 * math.pi / 3 / hull.volume) ** (1 / 3)
    return Solid(ELLIPSOID, vertices, hull.simplices, np.zeros(len(count), bool), 1)


def _mesh(points: Array) -> Solid:
    """Its convex hull, as in MuJoCo, through the vertices that stand out most."""
    from scipy.spatial import ConvexHull

    whole = ConvexHull(points)
    kept = np.append(whole.simplices[0], (points @ whole.equations[0, :3]).argmin())
    seeds = np.array(list(product((-1, 1), repeat=3))) / np.ptp(points, axis=0)
    kept = np.union1d(kept, (points @ seeds.T).argmax(axis=0))
    while True:
        hull = ConvexHull(points[kept])
        outside = (points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1)
        if outside.max() < _MESH_TOLERANCE * np.ptp(points) or len(kept) == _MESH_VERTICES:
            return Solid(MESH, points[kept], hull.simplices, np.ones(len(kept), bool))
        kept = np.append(kept, outside.argmax())
