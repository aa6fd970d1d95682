"""Where a logged quadruped's parts and ground are, from the log alone."""

from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial.transform import Rotation

from sbip.core.editable import dotted, edited
from sbip.core.files import build
from sbip.core.log import Log
from sbip.core.signals import GRAVITY, Array
from sbip.sim.settings import Start, Terrain
from sbip.soil.laws import LAWS, Soil

if TYPE_CHECKING:
    from sbip.soil.cover import SeenSurface
    from sbip.soil.relief import Relief


def frames(log: Log, rows: np.ndarray) -> tuple[Array, Array]:
    """Positions (row, frame, 3) and rotations (row, frame, 3, 3): the joints, then the base."""
    q, joints = log["q"][rows], log.meta["robot"]["skeleton"]["joints"]
    positions = np.empty((len(q), len(joints) + 1, 3))
    rotations = np.empty((*positions.shape, 3))
    positions[:, -1], rotations[:, -1] = q[:, :3], Rotation.from_quat(q[:, 3:7]).as_matrix()
    for i, joint in enumerate(joints):
        parent = joint["parent"]
        turn = Rotation.from_rotvec(np.outer(q[:, 7 + i], joint["axis"])).as_matrix()
        positions[:, i] = positions[:, parent] + rotations[:, parent] @ joint["position"]
        rotations[:, i] = rotations[:, parent] @ np.reshape(joint["rotation"], (3, 3)) @ turn
    return positions, rotations


def outline(log: Log, rows: np.ndarray) -> tuple[Array, Array]:
    """The trunk's corners (row, 8, 3), and each leg's three joints and foot (row, 4, 4, 3)."""
    robot = log.meta["robot"]
    positions, rotations = frames(log, rows)
    corners = np.array(list(product(*np.transpose(robot["trunk"]))))
    trunk = positions[:, -1:] + corners @ rotations[:, -1].transpose(0, 2, 1)
    feet = [
        positions[:, foot["parent"]] + rotations[:, foot["parent"]] @ foot["position"]
        for foot in robot["skeleton"]["feet"]
    ]
    legs = positions[:, np.array(robot["leg_joints"])]
    return trunk, np.concatenate([legs, np.stack(feet, axis=1)[:, :, None]], axis=2)


def posed_rows(log: Log, interval: float) -> np.ndarray:
    """Rows about `interval` seconds apart, the last included, in which the robot has a pose.

    An interval of zero gives them all.
    """
    q = log["q"]
    posed = np.flatnonzero((np.abs(q) < 1e6).all(axis=1) & q[:, 3:7].any(axis=1))
    if not len(posed) or not interval:
        return posed
    time = log["time"][posed]
    wanted = np.arange(time[0], time[-1] + interval, interval) - 1e-9
    return posed[np.minimum(np.searchsorted(time, wanted), len(posed) - 1)]


def relief_of(log: Log) -> "Relief | None":
    """The undeformed ground of a simulated run. A real robot's is unknown."""
    if log.meta.get("kind") != "locomotion":
        return None
    from sbip.soil.relief import Relief

    return Relief(*_world(log))


def cover_of(log: Log) -> "SeenSurface | None":
    """The grass or snow of a simulated run, if it had any."""
    has_cover = log.meta.get("scenario", {}).get("ground", {}).get("cover")
    if not has_cover or (relief := relief_of(log)) is None:
        return None
    from sbip.soil.cover import SeenSurface

    return SeenSurface(relief, *_world(log))


def soils_of(log: Log) -> list[Soil]:
    """A simulated run's soils, by `Relief.soil_index`."""
    robot = log.meta["robot"]
    return _terrain(log).soils(robot["mass"] * GRAVITY / 2, robot["foot_radius"])


def _world(log: Log) -> tuple[Terrain, Start, int]:
    scenario = log.meta.get("scenario", {})
    start = build(Start, scenario.get("start", {}), "its start")
    return _terrain(log), start, scenario.get("seed", 0)


def _terrain(log: Log) -> Terrain:
    table = {"ground": log.meta.get("scenario", {}).get("ground", {})}
    # A user's law is code, which a log does not hold. The ground's shape does not depend on it.
    keys = dotted(table, into_lists=True)
    unknown = {key: None for key, name in keys if key.endswith(".law") and name not in LAWS}
    return build(Terrain, edited(table, unknown)["ground"], "its ground")
