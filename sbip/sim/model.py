"""A robot's MuJoCo model, built from its Pinocchio model so that the two have the same dynamics."""

from itertools import product
from typing import Any

import mujoco
import numpy as np
import pinocchio as pin

from sbip.core.signals import GRAVITY, Array
from sbip.robot import Robot
from sbip.robot.hull import hip_balls
from sbip.robot.quadruped import Capsule
from sbip.sim.settings import Payload

__all__ = ["joint_axes", "mujoco_spec", "set_inertia", "trunk_points", "wxyz"]

_SHELL, _LIMB, _FOOT = (0.85, 0.45, 0.1, 1), (0.6, 0.62, 0.66, 1), (0.1, 0.1, 0.1, 1)


def joint_axes(robot: Robot) -> Array:
    """Each joint's axis in its own frame."""
    model, data = robot.model, robot.model.createData()
    return np.array(
        [
            pin.computeJointJacobian(model, data, robot.standing, joint)[3:, 4 + joint]
            for joint in range(2, model.njoints)
        ]
    )


def mujoco_spec(robot: Robot, payload: Payload | None = None) -> Any:
    """The robot alone as an `MjSpec`, with its joints in Pinocchio's order.

    Only the foot spheres collide. Each has a site at its centre, named as the foot's frame.
    """
    model, axes = robot.model, joint_axes(robot)
    spec = mujoco.MjSpec()
    spec.modelname = robot.name
    spec.compiler.degree = False
    spec.option.gravity = 0, 0, -GRAVITY
    bodies = [spec.worldbody]
    for index in range(1, model.njoints):
        placement, inertia = model.jointPlacements[index], model.inertias[index]
        body = bodies[model.parents[index]].add_body(
            pos=placement.translation, quat=wxyz(placement.rotation)
        )
        if index == 1:
            body.add_freejoint()
            if payload is not None and payload.mass > 0:
                where = np.array(payload.position, dtype=float)
                inertia = inertia + pin.Inertia(payload.mass, where, np.zeros((3, 3)))
        else:
            body.add_joint(
                name=model.names[index],
                axis=axes[index - 2],
                range=(robot.lower_limits[index - 2], robot.upper_limits[index - 2]),
                armature=model.armature[index + 4],
                damping=model.damping[index + 4],
                frictionloss=robot.dry_friction[index - 2],
            )
        set_inertia(body, inertia)
        bodies.append(body)

    low, high = robot.trunk
    box = mujoco.mjtGeom.mjGEOM_BOX
    _add_shape(bodies[1], type=box, pos=(low + high) / 2, size=(high - low) / 2, rgba=_SHELL)
    for limb in (*robot.limbs, *hip_balls(robot)):
        _add_limb(bodies[2 + limb.joint], limb)
    for name in robot.feet:
        frame = model.frames[model.getFrameId(name)]
        shank, centre = bodies[frame.parentJoint], frame.placement.translation
        shank.add_site(name=name, pos=centre)
        shank.add_geom(name=name, pos=centre, size=(robot.foot_radius, 0, 0), rgba=_FOOT)
    return spec


def trunk_points(robot: Robot) -> Array:
    """The corners of the trunk's box, and the middles of its long lower edges."""
    x, y, z = np.transpose(robot.trunk)
    return np.array([(i, j, k) for k, i, j in product(z, x, y)] + [(x.mean(), j, z[0]) for j in y])


def wxyz(rotation: Array) -> Array:
    return np.roll(pin.Quaternion(rotation).coeffs(), 1)


def set_inertia(body: Any, inertia: pin.Inertia) -> None:
    moments, axes = np.linalg.eigh(inertia.inertia)
    moments = np.maximum(moments, 1e-12)
    # MuJoCo refuses moments that no body can have, and some URDFs give them.
    moments[:2] += max(moments[2] * (1 + 1e-12) - moments[0] - moments[1], 0.0) / 2
    body.explicitinertial = True
    body.mass, body.ipos, body.inertia = max(inertia.mass, 1e-9), inertia.lever, moments
    body.iquat = wxyz(axes * np.linalg.det(axes))


def _add_shape(body: Any, **attributes: Any) -> None:
    body.add_geom(contype=0, conaffinity=0, **attributes)


def _add_limb(body: Any, limb: Capsule) -> None:
    size = limb.radius, 0, 0
    if np.array_equal(limb.start, limb.end):
        _add_shape(body, pos=limb.start, size=size, rgba=_LIMB)
    else:
        capsule = mujoco.mjtGeom.mjGEOM_CAPSULE
        _add_shape(body, type=capsule, fromto=(*limb.start, *limb.end), size=size, rgba=_LIMB)
