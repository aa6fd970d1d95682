"""Wheels at the ends of the legs. Each is locked, and is then a foot of its own radius."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.robot.geometry import Foot
from sbip.robot.legs import at_zero, joint_axis, link_frame
from sbip.robot.urdf import Shape

_ALIGNED = 0.95  # the cosine between two axes
_CENTRED = 0.1  # of a tyre's radius


@dataclass(frozen=True)
class Wheel:
    foot: Foot
    """Its radius is None if only a mesh has it."""
    gyration: float
    """The radius of gyration about its axle, which its rim must lie beyond."""


def find_wheel(model: pin.Model, shapes: Sequence[Shape], knee: int) -> Wheel | None:
    """What turns without end below the knee, and about the same axis. An ankle has a range."""
    data = at_zero(model)
    for joint in list(model.subtrees[knee])[1:]:
        place, axis = model.idx_qs[joint], joint_axis(model, data, joint)
        span = model.upperPositionLimit[place] - model.lowerPositionLimit[place]
        if not 0 < span < 0.99 * math.tau and abs(axis @ joint_axis(model, data, knee)) > _ALIGNED:
            return _wheel(model, shapes, joint, data.oMi[joint].rotation.T @ axis)
    return None


def _wheel(model: pin.Model, shapes: Sequence[Shape], joint: int, axle: np.ndarray) -> Wheel:
    body, tyres = model.inertias[joint], []
    gyration = math.sqrt(max(axle @ body.inertia @ axle / body.mass, 0)) if body.mass else 0.0
    for shape in shapes:
        frame, radius = model.frames[link_frame(model, shape.link)], float(shape.half_size[0])
        place = frame.placement * shape.placement
        is_round = shape.kind == "sphere" or (
            shape.kind == "cylinder" and abs(place.rotation[:, 2] @ axle) > _ALIGNED
        )
        is_centred = np.linalg.norm(np.cross(place.translation, axle)) < _CENTRED * radius
        if frame.parentJoint == joint and is_round and is_centred:
            tyres.append(Foot(shape.link, np.array(shape.placement.translation), radius))
    frame = next(f for f in model.frames if f.type == pin.BODY and f.parentJoint == joint)
    hub = Foot(frame.name, np.array(frame.placement.actInv(axle * (axle @ body.lever))))
    return Wheel(max(tyres, key=lambda foot: foot.radius or 0, default=hub), gyration)


def require_radius(wheels: Sequence[Wheel], given: float | None) -> tuple[str, ...]:
    """Refuse wheels of unknown size. Gives a warning if the radius in use cannot be theirs."""
    for wheel in wheels:
        link, own = wheel.foot.link, wheel.foot.radius
        if not (radius := given or own):
            raise InputError(
                f"{link} is a wheel, and no cylinder or mesh that can be read shows its size: "
                "give its radius as foot_radius in a robot file"
            )
        if radius < max(wheel.gyration, 0.9 * (own or 0)):
            return (f"the wheel {link} is larger than the foot radius of {radius:.3g} m",)
    return ()
