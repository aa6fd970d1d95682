"""Wheels at the ends of the legs. They are refused, unless a robot file makes balls of them."""

import math
from dataclasses import dataclass

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.robot.geometry import Foot
from sbip.robot.legs import at_zero, joint_axis

_ALIGNED = 0.95  # the cosine between two axes


@dataclass(frozen=True)
class Wheel:
    hub: Foot
    gyration: float
    """The radius of gyration about its axle, which its rim must lie beyond."""


def find_wheel(model: pin.Model, knee: int) -> Wheel | None:
    """What turns without end below the knee, and about the same axis. An ankle has a range."""
    data = at_zero(model)
    for joint in list(model.subtrees[knee])[1:]:
        place, axis = model.idx_qs[joint], joint_axis(model, data, joint)
        span = model.upperPositionLimit[place] - model.lowerPositionLimit[place]
        if not 0 < span < 0.99 * math.tau and abs(axis @ joint_axis(model, data, knee)) > _ALIGNED:
            body, axle = model.inertias[joint], data.oMi[joint].rotation.T @ axis
            link = next(f for f in model.frames if f.type == pin.BODY and f.parentJoint == joint)
            hub = Foot(link.name, np.array(link.placement.actInv(axle * (axle @ body.lever))))
            return Wheel(hub, math.sqrt(max(axle @ body.inertia @ axle, 0) / (body.mass or 1)))
    return None


def wheel_doubts(wheel: Wheel, radius: float | None) -> tuple[str, ...]:
    """Locking is not enough: at their true sizes Go2-W fell in sand, and M20 ran away."""
    if radius is None:
        raise InputError(
            f"{wheel.hub.link} is a wheel, and wheeled robots are not supported: sbip drives no "
            "wheel, and on locked ones a robot may fall or run away. To try it so all the same, "
            "give the wheels' radius as foot_radius in a robot file"
        )
    larger = f"the wheel {wheel.hub.link} is larger than the foot radius of {radius:.3g} m"
    return ("wheeled robots are not supported", *[larger] * (radius < wheel.gyration))
