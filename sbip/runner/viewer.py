"""MuJoCo's viewer, showing a simulation in real time."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import mujoco
import numpy as np

from sbip.core.errors import InputError
from sbip.core.signals import Array, HeightMap
from sbip.sim.marks import REACH, add_dots, cells_around
from sbip.sim.model import mujoco_spec
from sbip.sim.simulator import Simulation
from sbip.soil.cover import SeenSurface
from sbip.soil.elements import tangents
from sbip.soil.footprints import RIM

_FRAME = 1 / 60
_HALF_WIDTH, _NODES = 10.0, 401  # of the ground that is drawn around the start
_MOST_PRINTS = 200
_OLDEST_MAP = 6.0  # s
_DOTS_ACROSS = 40  # few enough to keep up with the clock
_PRINT = np.array([0.36, 0.27, 0.15, 1], np.float32)

Draw = Callable[[HeightMap | None], bool]


@contextmanager
def watching(simulation: Simulation) -> Iterator[Draw]:
    """Opens the window. Call what it yields every tick, with any new map: False means closed."""
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise InputError("the viewer needs a display; without one, use --video")
    try:
        viewer = import_module("mujoco.viewer")
    except ImportError:
        raise InputError("the viewer needs the extra 'viewer': install sbip[viewer]") from None
    model = scene(simulation)
    data = mujoco.MjData(model)
    others = set(threading.enumerate())
    try:
        window = viewer.launch_passive(model, data, show_left_ui=False, show_right_ui=False)
    except RuntimeError as error:  # macOS allows it only under mjpython
        raise InputError(f"the viewer cannot open: {error}") from None
    painters = set(threading.enumerate()) - others
    window.cam.type, window.cam.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, 1
    window.cam.distance, window.cam.elevation = 5 * simulation.robot.standing_height, -15
    drawn, wall = -np.inf, time.monotonic()
    poses: deque[Array] = deque(maxlen=round(_OLDEST_MAP * simulation.rate))
    size, cells = simulation.robot.standing_height, np.empty((0, 0, 3))

    def draw(seen: HeightMap | None) -> bool:
        nonlocal drawn, wall, cells
        poses.appendleft(simulation.state.q[:7].copy())
        if seen is not None:
            pose = poses[round((simulation.time - seen.time) * simulation.rate)]
            cells = cells_around(seen, pose, REACH * size, _DOTS_ACROSS)
        if simulation.time - drawn >= _FRAME:
            time.sleep(max(min(simulation.time - drawn, 0.1) - (time.monotonic() - wall), 0))
            drawn, wall = simulation.time, time.monotonic()
            with window.lock():
                data.qpos = simulation.data.qpos
                mujoco.mj_forward(model, data)
                show_footprints(simulation, window.user_scn)
                add_dots(window.user_scn, cells, poses[0][2] - size, size)
            window.sync()
        return bool(window.is_running())

    try:
        yield draw
    finally:
        window.close()
        # Python crashes on exit if the window's thread is still drawing.
        for thread in painters:
            thread.join(timeout=30)


def show_footprints(simulation: Simulation, shapes: Any) -> None:
    """Fill an `MjvScene` with the prints nearest to the robot, each as deep as it is."""
    prints, width = simulation.footprints, RIM * simulation.robot.foot_radius
    apart = np.linalg.norm(prints[:, :2] - simulation.data.qpos[:2], axis=1)
    x, y, depths = prints[np.argsort(apart)[: min(_MOST_PRINTS, shapes.maxgeom)]].T
    places = np.column_stack([x, y, simulation.relief.height(x, y) - depths / 2])
    for index, normal in enumerate(simulation.relief.normal(x, y)):
        axes = np.column_stack([*tangents(tuple(normal)), normal]).ravel()
        size, kind = np.array([width, width, depths[index] / 2]), mujoco.mjtGeom.mjGEOM_ELLIPSOID
        mujoco.mjv_initGeom(shapes.geoms[index], kind, size, places[index], axes, _PRINT)
    shapes.ngeom = len(places)


def scene(simulation: Simulation) -> Any:
    """A model for looking at only: the robot, and a see-through surface that shows sunk feet."""
    spec = mujoco_spec(simulation.robot)
    x, y = simulation.setup.start.position
    offsets = np.linspace(-_HALF_WIDTH, _HALF_WIDTH, _NODES)
    heights = simulation.relief.height(x + offsets, y + offsets[:, None])
    _add_surface(spec, "ground", (x, y), heights, material="ground")
    if (setup := simulation.setup).ground.cover:
        seen = SeenSurface(simulation.relief, setup.ground, setup.start, simulation.seed)
        depth = seen.depth(x + offsets, y + offsets[:, None], heights)
        _add_surface(spec, "cover", (x, y), heights + depth - 2e-3, rgba=(*seen.colour, 0.4))
    spec.add_texture(
        name="ground",
        type=mujoco.mjtTexture.mjTEXTURE_2D,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_CHECKER,
        rgb1=(0.8, 0.74, 0.6),
        rgb2=(0.7, 0.64, 0.5),
        width=64,
        height=64,
    )
    material = spec.add_material(name="ground", texrepeat=(20, 20), rgba=(1, 1, 1, 0.55))
    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "ground"
    spec.add_texture(
        type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
        builtin=mujoco.mjtBuiltin.mjBUILTIN_FLAT,
        rgb1=(0.8, 0.85, 0.9),
        rgb2=(0.8, 0.85, 0.9),
        width=8,
        height=48,
    )
    spec.visual.headlight.ambient = 0.5, 0.5, 0.5
    return spec.compile()


def _add_surface(
    spec: Any, name: str, middle: tuple[float, float], heights: Array, **look: Any
) -> None:
    size = _HALF_WIDTH, _HALF_WIDTH, max(np.ptp(heights), 1e-6), 1e-3
    spec.add_hfield(name=name, size=size, nrow=_NODES, ncol=_NODES, userdata=heights.ravel())
    kind, place = mujoco.mjtGeom.mjGEOM_HFIELD, (*middle, heights.min())
    spec.worldbody.add_geom(type=kind, hfieldname=name, pos=place, contype=0, conaffinity=0, **look)
