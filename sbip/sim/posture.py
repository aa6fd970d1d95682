"""The robot's first posture: at rest on the terrain, standing, lying or fallen."""

import math
from typing import NamedTuple

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array
from sbip.robot import Robot
from sbip.robot.hull import lowest_points
from sbip.robot.posture import Postures
from sbip.sim.model import trunk_points
from sbip.sim.settings import Setup
from sbip.soil.laws import Soil
from sbip.soil.relief import Relief
from sbip.soil.resting import resting_sphere
from sbip_kernels.vectors import Triple

_REACHED = 1e-7
_ROLLS = {"side": math.pi / 2, "back": math.pi}


class Posture(NamedTuple):
    q: Array
    torque: Array
    foot_forces: Array
    motions: tuple[Triple, ...] = ((0.0, 0.0, -1.0),) * 4
    """The direction in which each foot last sank."""


def first_posture(robot: Robot, setup: Setup, relief: Relief, soils: list[Soil]) -> Posture:
    """The trunk lies along the ground under the feet, and the legs reach for the surface."""
    legs = _Legs(robot)
    stance = legs.feet(robot.standing) - robot.standing[:3]
    origin = np.array([*setup.start.position, setup.start.height])
    heading = pin.rpy.rpyToMatrix(0, 0, math.radians(setup.start.heading_deg))
    around = origin + stance @ heading.T
    plane = np.column_stack([(around - origin)[:, :2], np.ones(4)])
    rise = np.linalg.lstsq(plane, relief.height(*around.T[:2]))[0][:2]
    forward = heading[:, 0] + [0, 0, rise @ heading[:2, 0]]
    forward, up = (axis / np.linalg.norm(axis) for axis in (forward, np.append(-rise, 1)))
    rotation = np.column_stack([forward, np.cross(up, forward), up])
    q = np.concatenate([origin, pin.Quaternion(rotation).coeffs(), robot.standing[7:]])

    def on_surface(stance: Array) -> tuple[Array, Array]:
        points = origin + (stance * [1, 1, 0]) @ rotation.T
        points[:, 2] = relief.height(*points.T[:2])
        normals = relief.normal(*points.T[:2])
        points[:, 2] += robot.foot_radius / normals[:, 2]
        return points, normals

    if rolled := _ROLLS.get(setup.start.posture):
        rotation = rotation @ pin.rpy.rpyToMatrix(rolled, 0, 0)
        q[3:7] = pin.Quaternion(rotation).coeffs()
        if setup.start.posture == "back":
            q[7:] = Postures(robot).folded
        points = np.vstack([origin + trunk_points(robot) @ rotation.T, lowest_points(robot, q)])
        q[2] += np.max(relief.height(*points.T[:2]) - points[:, 2])
        return Posture(q, np.zeros(12), np.zeros((4, 3)))

    if setup.start.posture == "lying":
        belly = origin + trunk_points(robot) @ rotation.T
        q[2] += np.max(relief.height(*belly.T[:2]) - belly[:, 2])
        # Joint limits may keep the feet from tucking in under the hips. Then they splay, and
        # failing that the robot crouches as low as it can.
        splays = np.linspace(0, robot.standing_height, 11)
        spreads = [on_surface(stance + splay * np.sign(stance) * [0, 1, 0])[0] for splay in splays]
        for _ in range(20):
            if any(legs.reach(q, targets) for targets in spreads):
                return Posture(q, np.zeros(12), np.zeros((4, 3)))
            q[2] += 0.05 * robot.standing_height
        raise InputError("start.position: the ground there is too uneven to lie on")

    targets, normals = on_surface(stance)
    under = [soils[index] for index in relief.soil_index(*targets.T[:2])]
    _require_bearing(robot, under)
    q[2] = targets[:, 2].mean() - stance[:, 2].mean()
    surface_height = q[2]
    levers = tuple(-robot.foot_radius * normals)
    for _ in range(4):
        forces, torque = legs.statics(q, np.array(levers), setup)
        depths, motions, levers = zip(*map(_at_rest, under, normals, forces), strict=True)
        drop = np.outer(depths / normals[:, 2], [0, 0, 1])
        q[2] = surface_height - drop[:, 2].mean()
        # On uneven ground the trunk comes down until the lowest foot is within reach.
        for _ in range(10):
            if legs.reach(q, targets - drop):
                break
            q[2] -= 0.03 * robot.standing_height
        else:
            raise InputError("start.position: the ground there is too uneven or steep to stand on")
    return Posture(q, torque, forces, motions)


def _at_rest(soil: Soil, normal: Array, force: Array) -> tuple[float, Triple, Array]:
    """A foot's sinkage, its last direction of motion, and where from its centre the force acts."""
    sinkage = soil.sinkage_under(max(float(force @ normal), 0))
    if soil.law != "granular":
        return sinkage, tuple(-normal), -soil.foot_radius * normal
    leaning, motion, lever = resting_sphere(soil, normal, force)
    if soil.thickness is not None and leaning > soil.thickness:
        return max(sinkage, soil.thickness), motion, -soil.foot_radius * normal
    return leaning, motion, lever


def _require_bearing(robot: Robot, under: list[Soil]) -> None:
    """Its own weight only: to sink under a payload is a result, not a wrong scenario."""
    sinkage = np.mean([soil.sinkage_under(robot.mass * GRAVITY / 4) for soil in under])
    room = robot.standing_height + robot.trunk[0, 2]
    if sinkage >= room:
        raise InputError(
            f"the ground is too soft to bear {robot.name}: it would sink {sinkage:.2f} m standing, "
            f"and its trunk is {room:.2f} m up; raise ground.stiffness or ground.hardness, or give "
            "a firm base with ground.thickness"
        )


class _Legs:
    def __init__(self, robot: Robot) -> None:
        self.robot, self.model, self.data = robot, robot.model, robot.model.createData()
        self.frames = [robot.model.getFrameId(name) for name in robot.feet]

    def feet(self, q: Array) -> Array:
        pin.framesForwardKinematics(self.model, self.data, q)
        return np.array([self.data.oMf[frame].translation for frame in self.frames])

    def jacobians(self, q: Array) -> Array:
        axes = pin.LOCAL_WORLD_ALIGNED
        return np.array(
            [pin.computeFrameJacobian(self.model, self.data, q, f, axes) for f in self.frames]
        )

    def reach(self, q: Array, targets: Array) -> bool:
        """Move the joints of `q`, within their limits, until the feet are at the targets."""
        q[7:] = self.robot.standing[7:]
        damping = (0.01 * self.robot.standing_height) ** 2 * np.eye(12)
        for _ in range(60):
            error = (targets - self.feet(q)).ravel()
            if np.abs(error).max() < _REACHED:
                return True
            jacobian = self.jacobians(q)[:, :3, 6:].reshape(12, 12)
            step = np.linalg.solve(jacobian.T @ jacobian + damping, jacobian.T @ error)
            q[7:] += step / max(np.abs(step).max() / 0.3, 1)
            q[7:] = np.clip(q[7:], self.robot.lower_limits, self.robot.upper_limits)
        return False

    def statics(self, q: Array, levers: Array, setup: Setup) -> tuple[Array, Array]:
        """The least foot forces that bear the robot and its payload, and the torques for them."""
        jacobians = self.jacobians(q)
        turning = np.cross(jacobians[:, 3:], levers[:, :, None], axis=1)
        contact = (jacobians[:, :3] + turning).reshape(12, 18)
        gravity = pin.computeGeneralizedGravity(self.model, self.data, q).copy()
        lift = setup.payload.mass * GRAVITY * pin.Quaternion(q[3:7]).matrix()[2]
        gravity[:6] += np.concatenate([lift, np.cross(setup.payload.position, lift)])
        forces = np.linalg.lstsq(contact[:, :6].T, gravity[:6])[0]
        return forces.reshape(4, 3), gravity[6:] - contact[:, 6:].T @ forces
