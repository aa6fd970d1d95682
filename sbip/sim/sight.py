"""A simulated lidar, and the mapper that makes height maps of what it has seen."""

import cmath
import math
from collections import deque

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.core.signals import Array, HeightMap
from sbip.robot import Robot
from sbip.sim.settings import Sight
from sbip.sim.shadows import cast_shadows, find_returns
from sbip.sim.simulator import Simulation
from sbip.soil.cover import SeenSurface

__all__ = ["Mapper"]

# In standing heights. A Go2's lidar is 10 cm ahead of its trunk and 4.7 cm below its base.
_CELL, _NOISE, _AHEAD, _BELOW = 0.09, 0.03, 0.3, 0.14
_GRAIN = 2.0**-10  # m: multiples of it are exact in the 32 bits of a message, and pack well
_FRAME = np.array([5.0, 5.0, 1.0, math.pi])  # the most by which the map's differs from the world's
_SOON = 1e-9


class Mapper:
    """A cell in view is measured anew for each map. Others stay as they were last measured.

    The map's frame is that of an odometry, so old cells go wrong as it drifts.
    """

    def __init__(self, settings: Sight, simulation: Simulation) -> None:
        self._settings, self._simulation = settings, simulation
        robot, setup = simulation.robot, simulation.setup
        height, outline = robot.standing_height, _outline(robot)
        self._cell = settings.cell or max(round(_CELL * height, 3), 0.005)
        self._noise = round(_NOISE * height, 3) if settings.noise is None else settings.noise
        nose = max(robot.trunk[1, 0] + _AHEAD * height, outline[1, 0] + self._cell)
        self._mount = np.array(settings.position or (nose, 0, -_BELOW * height))
        self._body = outline - self._mount
        if (self._body[0] <= 0).all() and (self._body[1] >= 0).all():
            raise InputError(
                f"{setup.source}: sight.position is among the trunk and the legs, which reach from "
                f"{outline[0].round(3).tolist()} to {outline[1].round(3).tolist()}: move it out"
            )
        if settings.size * self._cell / 2 < np.linalg.norm(self._mount) + self._cell:
            raise InputError(
                f"{setup.source}: a map {settings.size * self._cell:.3g} m wide does not reach the "
                "sensor: raise sight.size or sight.cell"
            )
        pitch = math.radians(settings.pitch_deg)
        self._axis = np.array([math.cos(pitch), 0, -math.sin(pitch)])
        self._surface = SeenSurface(simulation.relief, setup.ground, setup.start, simulation.seed)
        self._random = random = np.random.default_rng([simulation.seed, 6])
        self._pose = random.uniform(-_FRAME, _FRAME)
        """The base's place in the map's frame, and how far that frame's headings are ahead."""
        way = random.normal(size=3)
        self._drift = settings.drift * np.append(way / np.linalg.norm(way), random.choice([-1, 1]))
        self._place = simulation.state.q[:3].copy()
        self._heights = np.full((settings.size, settings.size), np.nan)
        self._corner = np.zeros(2, int)
        self._due = 0.0
        self._waiting: deque[HeightMap] = deque()

    def poll(self) -> HeightMap | None:
        """Call it every tick. It gives the newest map that has arrived since the last call."""
        settings, now, arrived = self._settings, self._simulation.time + _SOON, None
        if settings.until is not None and now >= settings.until:
            return None
        if now >= self._due:
            self._due = (math.floor(now * settings.rate) + 1) / settings.rate
            self._waiting.append(self._scan())
        while self._waiting and self._waiting[0].time + settings.delay <= now:
            arrived = self._waiting.popleft()
        return arrived

    def _scan(self) -> HeightMap:
        q, settings = self._simulation.state.q, self._settings
        moved, self._place = q[:3] - self._place, q[:3].copy()
        self._pose += self._drift * math.hypot(*moved[:2])
        turn = pin.rpy.rpyToMatrix(0, 0, self._pose[3])
        self._pose[:3] += turn @ moved
        rotation = turn @ pin.Quaternion(q[3:7]).normalized().matrix()
        self._scroll(np.rint(self._pose[:2] / self._cell).astype(int) - settings.size // 2)
        self._measure(rotation)
        heights = self._heights.copy()
        heights[self._random.random(heights.shape, np.float32) < settings.missing] = np.nan
        return HeightMap(
            self._simulation.time,
            heights,
            self._cell,
            self._cell * self._corner,
            self._pose[:3] - turn @ settings.offset,
            pin.Quaternion(rotation).coeffs(),
        )

    def _scroll(self, corner: Array) -> None:
        """The grid follows the base by whole cells, and forgets what it leaves."""
        size, shifts = self._settings.size, (corner - self._corner)[::-1].tolist()
        old, self._heights, self._corner = self._heights, np.full((size, size), np.nan), corner
        if max(map(abs, shifts)) < size:
            kept = tuple(slice(max(shift, 0), size + min(shift, 0)) for shift in shifts)
            fresh = tuple(slice(max(-shift, 0), size - max(shift, 0)) for shift in shifts)
            self._heights[fresh] = old[kept]

    def _measure(self, rotation: Array) -> None:
        eye, steps = rotation @ self._mount, np.arange(self._settings.size)
        xs, ys = self._cell * (self._corner[:, None] + steps) - self._pose[:2, None]
        back = cmath.rect(1, -self._pose[3])
        along, across = complex(*self._place[:2]) + back * xs, 1j * back * ys
        heights = self._surface.scan(along, across, self._random)
        heights -= self._place[2] + eye[2]
        xs, ys = xs - eye[0], ys - eye[1]
        shade, returns = np.empty((2, *heights.shape))
        is_top, axis = np.empty(heights.shape, bool), rotation @ self._axis
        cast_shadows(heights, int(np.abs(ys).argmin()), int(np.abs(xs).argmin()), shade)
        find_returns(heights, shade, xs, ys, axis, rotation, self._body, returns, is_top)
        returns += self._pose[2] + eye[2]
        if dark := self._settings.dark:
            x = across.real[:, None] + along.real
            returns[(dark[0] <= x) & (x < dark[1])] = np.nan
        # The face of a wall says only that its top is no lower.
        is_new = ~np.isnan(returns) & (is_top | ~(returns < self._heights))
        measured = self._random.normal(returns[is_new], self._noise)
        self._heights[is_new] = np.rint(measured / _GRAIN) * _GRAIN


def _outline(robot: Robot) -> Array:
    """The corners of a box around the trunk and the legs, which hide what is under and behind."""
    model, data = robot.model, robot.model.createData()
    pin.framesForwardKinematics(model, data, robot.standing)
    feet = [data.oMf[model.getFrameId(name)].translation for name in robot.feet]
    feet -= robot.standing[:3]
    corners = np.vstack([robot.trunk, feet - robot.foot_radius, feet + robot.foot_radius])
    return np.array([corners.min(axis=0), corners.max(axis=0)])
