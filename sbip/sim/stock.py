"""`simulator = "mujoco"`: MuJoCo's own contacts, joint friction and stops, as a second opinion.

Only the drives' law is ours, and it is explicit, as in most users' loops.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import mujoco
import numpy as np

from sbip.core.signals import Array
from sbip.robot import Robot
from sbip.sim.joints import explicit_torque
from sbip.sim.records import DOFS
from sbip.sim.settings import Setup
from sbip.sim.substep import (
    BAD_COMMAND,
    BLOWN_UP,
    FASTEST,
    SOUND,
    apply_push,
    is_finite,
)
from sbip.sim.transmission import transmit
from sbip.soil.contacts import contact_point
from sbip.soil.links import find_twist, point_velocity
from sbip.soil.relief import Relief
from sbip_kernels.compiled import Box, kernel
from sbip_kernels.vectors import dot, moved, norm, triple

_EXTENT = 1000.0  # m from the start: where ground with no end stops
_GROUND, _ROBOT, _FIRST_LEG, _LEGS = 1, 2, 4, 60  # collision classes, as bits


def add_ground(spec: Any, robot: Robot, setup: Setup, relief: Relief, friction: float) -> None:
    """Give the robot's spec the scenario's ground, and let the whole robot collide with it."""
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 100
    for name in robot.feet:
        # On a body of its own, so that the force on a foot is told from that on its shin.
        geom = spec.geom(name)
        foot = geom.parent.add_body(name=name, pos=geom.pos)
        foot.add_geom(size=geom.size, density=0)
        geom.delete() if hasattr(geom, "delete") else spec.delete(geom)  # MuJoCo 3.3.0, or later
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = _ROBOT, _GROUND
    for shape in _shapes(setup, relief):
        geom = spec.worldbody.add_geom(contype=_GROUND, conaffinity=0, priority=1, **shape)
        geom.friction[0] = friction


def let_legs_collide(spec: Any, robot: Robot) -> None:
    """Without friction. The ground's own figures rule where a leg meets that."""
    for leg, (_, hip, _) in enumerate(robot.leg_joints.tolist()):
        own = _FIRST_LEG << leg
        for geom in spec.joint(robot.model.names[hip + 2]).parent.find_all("geom"):
            geom.contype, geom.conaffinity, geom.condim = own, _GROUND | (_LEGS & ~own), 1


def _shapes(setup: Setup, relief: Relief) -> Iterator[dict[str, Any]]:
    ground, (x, y) = setup.ground, setup.start.position
    plane = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (0, 0, 1)}
    if ground.risers:
        blocks = list(_blocks(relief, x, y))
        floor = min(top for *_, top in blocks)
        yield plane | {"pos": (x, y, floor)}
        for x_min, x_max, y_min, y_max, top in blocks:
            low, high = np.array([[x_min, y_min, floor - 1], [x_max, y_max, top]])
            if top > floor:
                box = mujoco.mjtGeom.mjGEOM_BOX
                yield {"type": box, "pos": (low + high) / 2, "size": (high - low) / 2}
        return
    uphill = np.exp(1j * math.radians(ground.slope_direction_deg))
    start = ground.slope_start
    # A point on each side of the bend, if there is one.
    places = [complex(x, y)] if start is None else [(start + side) * uphill for side in (-1, 1)]
    for index, place in enumerate(places):
        point = np.array([place.real, place.imag, relief.height(place.real, place.imag)])
        normal = relief.normal(place.real, place.imag)
        if start is None or ground.slope_deg >= 0:
            yield plane | {"pos": point, "quat": _axes(normal, uphill)[0]}
        else:  # two planes would hide a ridge, so each side is a box that ends at it
            quaternion, along = _axes(normal, uphill)
            side = 2 * index - 1
            ridge = point - side * along / math.hypot(*along[:2])
            centre = ridge + _EXTENT * side * along - normal
            size = (_EXTENT, _EXTENT, 1)
            yield {
                "type": mujoco.mjtGeom.mjGEOM_BOX,
                "pos": centre,
                "quat": quaternion,
                "size": size,
            }


def _axes(normal: Array, uphill: complex) -> tuple[Array, Array]:
    """The quaternion of a frame with z along the normal, and its x axis, which points uphill."""
    across, quaternion = np.array([-uphill.imag, uphill.real, 0.0]), np.zeros(4)
    along = np.cross(across, normal)
    mujoco.mju_mat2Quat(quaternion, np.column_stack([along, across, normal]).ravel())
    return quaternion, along


def _blocks(relief: Relief, x: float, y: float) -> Iterator[tuple[float, ...]]:
    """Level rectangles that tile the ground: their four sides, then their height."""
    xs, ys = (
        np.unique(np.clip(edges, middle - _EXTENT, middle + _EXTENT))
        for edges, middle in ((relief.terraces.xs, x), (relief.terraces.ys, y))
    )
    heights = relief.height(((xs[:-1] + xs[1:]) / 2)[:, None], (ys[:-1] + ys[1:]) / 2)
    begun: dict[tuple[float, ...], float] = {}
    for x_min, row in zip(xs, heights, strict=False):
        edges = np.r_[0, 1 + np.flatnonzero(np.diff(row)), len(row)]
        strips = [(ys[i], ys[j], row[i]) for i, j in pairwise(edges)]
        yield from ((first, x_min, *strip) for strip, first in begun.items() if strip not in strips)
        begun = {strip: begun.get(strip, x_min) for strip in strips}
    yield from ((first, xs[-1], *strip) for strip, first in begun.items())


class StockStepper:
    """Takes one substep of a model whose `mj_step1` has been called."""

    def __init__(self, model: Any, data: Any, robot: Robot, box: Box, rubber: float) -> None:
        self._model, self._data, self._box = model, data, box
        self._applied = data.qfrc_applied
        feet = np.array([model.body(name).id for name in robot.feet])
        # A contact's softness goes by its body's inertia, which must be the shank's.
        model.body_invweight0[feet] = model.body_invweight0[model.body_parentid[feet]]
        # At rest a contact gives by about (1 − impedance)·time constant² over that inertia.
        softness = model.body_invweight0[feet, 0].mean() * (1 - model.geom_solimp[:, 1])
        model.geom_solref[:, 0] = np.sqrt(model.geom_solref[:, 0] ** 2 + rubber / softness)
        self._results = data.qvel, data.cfrc_ext, feet

    def __call__(self, command: Array) -> int:
        if not _drive(self._box, command, self._applied):
            return BAD_COMMAND
        mujoco.mj_step2(self._model, self._data)
        mujoco.mj_rnePostConstraint(self._model, self._data)
        return _tally(self._box, *self._results)


@kernel
def _drive(box: Box, command: Array, applied: Array) -> bool:
    if not is_finite(command):
        return False
    world = box[0]
    apply_push(world, applied)
    for joint in range(12):
        if world.drives.is_flexible:
            applied[6 + joint] = transmit(world, command, joint)
        else:
            applied[6 + joint] = world.drives.torque[joint] = explicit_torque(world, command, joint)
        world.tick.torque[joint] += world.drives.torque[joint] / world.substeps
    return True


@kernel
def _tally(box: Box, velocity: Array, wrenches: Array, feet: Array) -> int:
    """Add the substep to the tick's means."""
    world = box[0]
    body, tick, share = world.body, world.tick, 1 / world.substeps
    for axis in range(3):
        change = velocity[axis] - body.velocity[axis]
        tick.acceleration[axis] += share * change / world.rows.timestep
    for i in range(DOFS):
        body.velocity[i] = velocity[i]
        if not abs(velocity[i]) < FASTEST:
            return BLOWN_UP
    for leg in range(4):
        foot = world.balls[body.feet[leg]]
        force, normal = triple(wrenches[feet[leg], 3:]), triple(foot.normal)
        if norm(force) > 0:
            find_twist(world, world.links[foot.link], body.velocity)
            motion = point_velocity(world, world.links[foot.link], contact_point(foot))
            tick.foot_slip[leg] += share * norm(moved(motion, normal, -dot(motion, normal)))
            tick.normal_force[leg] += share * max(dot(force, normal), 0.0)
            for axis in range(3):
                tick.foot_force[leg, axis] += share * force[axis]
    return SOUND
