"""Soil-bin experiments on a `Bed`, and the published laws written out apart from it."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import mujoco
import numpy as np
from scipy.optimize import brentq

import sbip.soil
from sbip.core.signals import GRAVITY, Array
from sbip.soil.granular import FIT, SAND_FRICTION

_IMMOVABLE = 1e7
_WHEEL_RADIUS, _WHEEL_WIDTH = 0.0625, 0.06
_WEDGE = np.array([(x, y, z) for x in (-0.06, 0.06) for y, z in ((-0.04, 0), (0.04, 0), (0, 0.08))])
# MJCF's attributes, and the depth of the lowest point below the body's origin.
PLATES = {
    "box": ('type="box" size=".06 .04 .03"', 0.03),
    "cylinder, on end": ('type="cylinder" size=".05 .03"', 0.03),
    "cylinder, lying": ('type="cylinder" size=".04 .06" zaxis="0 1 0"', 0.04),
    "sphere": ('type="sphere" size=".04"', 0.04),
    "capsule, lying": ('type="capsule" size=".03 .05" zaxis="0 1 0"', 0.03),
    "ellipsoid": ('type="ellipsoid" size=".06 .04 .03"', 0.03),
    "mesh": ('type="mesh" mesh="wedge"', 0.0),
}


def published_stress(normals: Array, motion: Any, friction: float = SAND_FRICTION) -> Array:
    """α of Agarwal, Goldman and Kamrin by the paper's own angles, over that of a level plate."""
    motion = np.broadcast_to(motion, normals.shape)
    level = np.hypot(motion[:, 0], motion[:, 1])
    heading = np.arctan2(motion[:, 1], motion[:, 0])
    folded = np.where(normals[:, 2:] > -1e-9, -normals, normals)
    beta, gamma = np.arccos(-folded[:, 2].clip(-1, 1)), np.arctan2(-motion[:, 2], level)
    psi = np.arctan2(folded[:, 1], folded[:, 0]) - heading
    a, b = np.sin(gamma), np.cos(beta)
    c = np.cos(psi) * np.cos(gamma) * np.sin(beta) + a * b
    terms = [a**0, a, b, c, a * a, b * b, c * c, a * b, b * c, c * a, a**3, b**3, c**3]
    terms += [a * b * b, b * a * a, b * c * c, c * b * b, c * a * a, a * c * c, a * b * c]
    f1, f2, f3 = FIT @ terms
    flat = (f1 * np.sin(beta) * np.exp(1j * psi) + f2 * np.cos(gamma)) * np.exp(1j * heading)
    alpha = np.column_stack([flat.real, flat.imag, -f1 * b - f2 * a - f3])
    outward = np.sum(alpha * normals, axis=1, keepdims=True)
    along, pressure = alpha - outward * normals, np.maximum(-outward, 0)
    held = np.minimum(friction * pressure / (np.linalg.norm(along, axis=1)[:, None] + 1e-12), 1)
    leads = np.sum(normals * motion, axis=1, keepdims=True) > -1e-9
    return leads * (held * along - pressure * normals) / -FIT.sum()


def _patches(name: str) -> Iterator[Any]:
    """Functions from the unit square onto each part of a plate's surface."""

    def ball(size: Any, stretch: float = 0.0) -> Any:
        def place(u: Array, v: Array) -> Array:
            ring, y = np.sin(np.pi * u) * np.exp(2j * np.pi * v), np.cos(np.pi * u)
            return (
                np.stack([ring.real, y, ring.imag], -1) * size
                + [0, stretch, 0] * np.sign(y)[..., None]
            )

        return place

    def lathe(radii: tuple[float, float], ends: tuple[float, float], axis: int) -> Any:
        def place(u: Array, v: Array) -> Array:
            ring = np.interp(u, (0, 1), radii) * np.exp(2j * np.pi * v)
            return np.roll(
                np.stack([np.interp(u, (0, 1), ends), ring.real, ring.imag], -1), axis, -1
            )

        return place

    def quad(a: Array, b: Array, c: Array, d: Array) -> Any:
        return lambda u, v: (
            np.stack([(1 - u) * (1 - v), (1 - u) * v, u * (1 - v), u * v], -1) @ [a, b, c, d]
        )

    if name == "box":
        corners = (np.array(list(product((-1, 1), repeat=3))) * (0.06, 0.04, 0.03)).reshape(
            2, 2, 2, 3
        )
        yield from (
            quad(*corners.take(end, axis).reshape(4, 3)) for axis in range(3) for end in (0, 1)
        )
    elif name == "mesh":
        sides = (0, 1, 3, 4), (1, 2, 4, 5), (2, 0, 5, 3), (0, 1, 2, 2), (3, 4, 5, 5)
        yield from (quad(*_WEDGE[list(side)]) for side in sides)
    elif name.startswith("cylinder"):
        radius, half, axis = (0.05, 0.03, 2) if name.endswith("end") else (0.04, 0.06, 1)
        yield lathe((radius, radius), (-half, half), axis)
        yield from (lathe((0, radius), (end, end), axis) for end in (-half, half))
    elif name.startswith("capsule"):
        yield lathe((0.03, 0.03), (-0.05, 0.05), 1)
        yield ball(0.03, 0.05)
    else:
        yield ball(0.04 if name == "sphere" else (0.06, 0.04, 0.03))


def surface_of(name: str, sinkage: float, count: int = 200) -> tuple[Array, Array, Array]:
    """The normals, areas and depths of a plate's buried surface, finely divided."""
    u, v = (np.mgrid[:count, :count].reshape(2, -1) + 0.5) / count
    points, areas = [], []
    for place in _patches(name):
        across = (place(u + 1e-6, v) - place(u, v)), (place(u, v + 1e-6) - place(u, v))
        points.append(place(u, v))
        areas.append(np.cross(*across) * 1e12 / count**2)
    at, area = np.vstack(points), np.vstack(areas)
    area *= np.sign(np.sum(area * (at - at.mean(axis=0)), axis=1, keepdims=True))
    size, depth = np.linalg.norm(area, axis=1), sinkage - PLATES[name][1] - at[:, 2]
    return (area / size[:, None])[depth > 0], size[depth > 0], depth[depth > 0]


def sand_force(name: str, sinkage: float, motion: Any, hardness: float) -> Array:
    normals, areas, depths = surface_of(name, sinkage)
    return 1e6 * hardness * (areas * depths) @ published_stress(normals, motion)


def scene(
    bodies: str, options: str = "", floor: str = 'type="plane" size="0 0 1"', more: str = ""
) -> Any:
    return mujoco.MjModel.from_xml_string(
        f"""<mujoco><option {options}/>{more}
        <asset><mesh name="wedge" vertex="{" ".join(map(str, _WEDGE.ravel()))}"/></asset>
        <worldbody><geom name="floor" {floor}/>{bodies}</worldbody></mujoco>"""
    )


class Plate:
    """A geom on a carriage that keeps its velocity whatever the force."""

    def __init__(self, name: str, options: str = "", **ground: Any) -> None:
        geom, self.height = PLATES[name]
        slides = "".join(
            f'<joint type="slide" axis="{axis}" armature="{_IMMOVABLE}"/>'
            for axis in ("1 0 0", "0 1 0", "0 0 1")
        )
        body = f"""<body name="plate" pos="0 0 {self.height}" gravcomp="1">
            {slides}<geom {geom} mass="5"/></body>"""
        self.model = scene(body, options)
        self.data, self.bed = mujoco.MjData(self.model), sbip.soil.Bed(self.model, **ground)

    def move(self, way: Any, seconds: float) -> Array:
        """The force at the end of a steady move."""
        self.data.qvel = np.divide(way, seconds)
        self.bed.step(self.data, round(seconds / self.model.opt.timestep))
        return self.bed.force("plate")


def _rim_speed(slip: float) -> float:
    """Over the axle's."""
    return 1 / (1 - slip) if slip > 0 else 1 + slip


def wheel_by_the_law(slip: float, load: float, hardness: float) -> float:
    """The sinkage at which the published stresses, on the rim and the sides, bear the load."""
    turn, out = (np.mgrid[:720, :41].reshape(2, -1) + 0.5) / [[720], [41]]
    spokes = np.column_stack([np.cos(2 * np.pi * turn), 0 * turn, np.sin(2 * np.pi * turn)])
    is_rim = out > 40 / 41
    places = spokes * np.minimum(out * 41 / 40, 1)[:, None]  # in radii
    normals = np.where(is_rim[:, None], spokes, [0, 1, 0])
    sides = 2 * _WHEEL_RADIUS * np.linalg.norm(places, axis=1) / 40
    areas = 2 * np.pi * _WHEEL_RADIUS / 720 * np.where(is_rim, _WHEEL_WIDTH, sides)
    motion = np.cross([0, _rim_speed(slip), 0], places) + np.array([1, 0, 0])
    lift = 1e6 * hardness * areas * published_stress(normals, motion)[:, 2]
    heights = _WHEEL_RADIUS * (1 + places[:, 2])
    return float(brentq(lambda sunk: lift @ (sunk - heights).clip(0) - load, 0, _WHEEL_RADIUS))


def driven_wheel(
    slip: float, load: float, seconds: float = 16, **ground: Any
) -> tuple[float, float]:
    """Sinkage and pull of a 125 × 60 mm wheel, carried along at 10 mm/s and free to sink."""
    radius, speed = _WHEEL_RADIUS, 0.01
    held = f'armature="{_IMMOVABLE}"'
    model = scene(
        f"""<body name="wheel" pos="0 0 {radius}">
        <joint type="slide" axis="1 0 0" {held}/><joint type="slide" axis="0 0 1" damping="300"/>
        <joint axis="0 1 0" {held}/>
        <geom type="cylinder" size="{radius} {_WHEEL_WIDTH / 2}" zaxis="0 1 0"
        mass="{load / GRAVITY}"/>
        </body>""",
        'timestep="0.004"',
    )
    data, bed = mujoco.MjData(model), sbip.soil.Bed(model, **ground)
    data.qvel = speed, 0, speed / radius * _rim_speed(slip)
    rows = []
    while data.time < seconds:
        bed.step(data, 5)
        rows.append((-data.qpos[1], bed.force("wheel")[0]))
    sinkage, pull = np.mean(rows[-len(rows) // 4 :], axis=0)
    return float(sinkage), float(pull)
