"""A robot's links as ROS's tree of frames, under REP 105's `odom` and `base_link`."""

from typing import NamedTuple

import numpy as np
import pinocchio as pin

from sbip.core.signals import Array
from sbip.robot.legs import BASE

ODOM, BASE_LINK = "odom", "base_link"
MEASURED_AT = "sbip_base"
"""sbip's own base frame, at whose origin a measurement's IMU is."""


class Mount(NamedTuple):
    parent: str
    child: str
    placement: pin.SE3


class TrunkFrame(NamedTuple):
    name: str
    placement: pin.SE3
    """In sbip's base frame, which may have been turned and moved from the URDF's."""

    def pose(self, q: Array) -> Array:
        """Position and quaternion in `odom`."""
        if self.placement.isIdentity():
            return q[:7]
        return np.array(pin.SE3ToXYZQUAT(pin.XYZQUATToSE3(q[:7]) * self.placement))

    def twist(self, v: Array) -> Array:
        """In its own axes, as ROS wants it."""
        return np.array(self.placement.actInv(pin.Motion(v[:6])).vector)


class LinkTree:
    """A frame has one parent, so `odom` can only be put above the URDF's root."""

    def __init__(self, model: pin.Model) -> None:
        links = [index for index, frame in enumerate(model.frames) if frame.type == pin.BODY]
        first = {model.frames[index].parentJoint: index for index in reversed(links)}
        named = {model.frames[index].name: model.frames[index] for index in links}
        root, own = model.frames[first[BASE]], named.get(BASE_LINK)
        self.top = TrunkFrame(root.name, root.placement)
        """What hangs from `odom`."""
        self.base = self.top
        """What the odometry is of: the URDF's own `base_link`, if that is on the trunk."""
        self.above_root: list[Mount] = []
        """What `robot_state_publisher` cannot know."""
        if own is None:
            self.top = self.base = TrunkFrame(BASE_LINK, pin.SE3.Identity())
            self.above_root = [Mount(BASE_LINK, root.name, root.placement)]
        elif own.parentJoint == BASE:
            self.base = TrunkFrame(BASE_LINK, own.placement)
        self.fixed = list(self.above_root)
        for frame in (model.frames[index] for index in links if index not in first.values()):
            carrier = model.frames[first[frame.parentJoint]]
            self.fixed.append(
                Mount(carrier.name, frame.name, carrier.placement.actInv(frame.placement))
            )
        self.moving = [(first[model.parents[j]], first[j]) for j in range(BASE + 1, model.njoints)]
        """Each joint's two links, as frame numbers."""
