"""Capsules for the thighs, knees and shins, from a URDF's primitive shapes or else its joints."""

from collections.abc import Iterator, Sequence

import numpy as np
import pinocchio as pin

from sbip.core.signals import Array
from sbip.robot.legs import BASE, Legs, at_zero, joint_axis, link_frame
from sbip.robot.quadruped import Capsule
from sbip.robot.urdf import Shape

_USUAL_RADIUS = 0.6  # of the foot's, where the URDF has only meshes
_SHORTEST_SHAFT = 0.4  # of the link's length
_ALIGNED = 0.9  # the cosine between a shaft and its link


def find_limbs(
    model: pin.Model, shapes: Sequence[Shape], legs: Legs, feet: Sequence[str], foot_radius: float
) -> tuple[Capsule, ...]:
    """For each leg its thigh, its shin, and a ball for any housing at the knee that is wider."""
    limbs, usual = [], _USUAL_RADIUS * foot_radius
    for (_, hip, knee), name in zip(legs, feet, strict=True):
        foot = np.array(model.frames[model.getFrameId(name)].placement.translation)
        thigh = _shaft(model, shapes, hip, np.array(model.jointPlacements[knee].translation), usual)
        shin = _shaft(model, shapes, knee, foot, usual)
        # A shin ends inside its foot, so that it is the foot that stands on level ground.
        limbs += [thigh, Capsule(shin.joint, shin.start, foot, min(shin.radius, 0.9 * foot_radius))]
        housing = max(_housings(model, shapes, knee), key=lambda ball: ball.radius, default=None)
        if housing and thigh.radius < housing.radius < np.linalg.norm(foot) / 3:
            limbs.append(housing)
    return tuple(limbs)


def _on_joint(
    model: pin.Model, shapes: Sequence[Shape], joint: int
) -> Iterator[tuple[Shape, pin.SE3]]:
    for shape in shapes:
        frame = model.frames[link_frame(model, shape.link)]
        if frame.parentJoint == joint and shape.half_size.min() > 0:
            yield shape, frame.placement * shape.placement


def _shaft(
    model: pin.Model, shapes: Sequence[Shape], joint: int, tip: Array, usual: float
) -> Capsule:
    """Along the longest shape that lies as the link does, from the joint to the `tip`."""
    best, longest = Capsule(joint - BASE - 1, np.zeros(3), tip, usual), 0.0
    reach = float(np.linalg.norm(tip))
    for shape, placement in _on_joint(model, shapes, joint):
        *across, along = np.argsort(shape.half_size)
        axis, centre = placement.rotation[:, along], placement.translation
        size = 2 * shape.half_size[along]
        if size > max(longest, _SHORTEST_SHAFT * reach) and abs(axis @ tip) > _ALIGNED * reach:
            start, end = (centre + axis * (axis @ (point - centre)) for point in (0 * tip, tip))
            radius = float(shape.half_size[across].mean())
            best, longest = Capsule(best.joint, start, end, radius), size
    return best


def _housings(model: pin.Model, shapes: Sequence[Shape], knee: int) -> Iterator[Capsule]:
    """Spheres and wheels on the knee's axis."""
    data = at_zero(model)
    axis = data.oMi[knee].rotation.T @ joint_axis(model, data, knee)
    for shape, placement in _on_joint(model, shapes, knee):
        centre, radius = np.array(placement.translation), float(shape.half_size[0])
        is_wheel = shape.kind == "cylinder" and abs(placement.rotation[:, 2] @ axis) > _ALIGNED
        on_axis = np.linalg.norm(np.cross(centre, axis)) < radius / 2
        if on_axis and (is_wheel or shape.kind == "sphere"):
            yield Capsule(knee - BASE - 1, centre, centre, radius)
