"""The base's recent poses in a map's frame, from which that of the map's time is found."""

from collections import deque
from typing import Any, NamedTuple

import numpy as np
import pinocchio as pin

from sbip.bridge.maps.messages import seconds_of
from sbip.core.signals import Array

_KEPT = 2000
_WIDEST_GAP = 0.3  # s between the two poses around a map
_RECENT = 0.5  # s of poses, from which their clock is set
_RESTART = 1.0  # s by which a stamp goes back when its clock is set


class _Pose(NamedTuple):
    stamp: float
    arrival: float
    place: Array


class Poses:
    def __init__(self) -> None:
        self._poses: deque[_Pose] = deque(maxlen=_KEPT)
        self.frame = ""

    def add(self, heard: Any, arrival: float) -> None:
        """A stamp of zero is one that was left out. What is no pose is silence."""
        pose, stamp = getattr(heard.pose, "pose", heard.pose), seconds_of(heard.header) or arrival
        p, q = pose.position, pose.orientation
        place = np.array([p.x, p.y, p.z, q.x, q.y, q.z, q.w])
        if not (np.isfinite(place).all() and abs(np.linalg.norm(place[3:]) - 1) < 0.1):
            return
        if heard.header.frame_id != self.frame or stamp < self.newest - _RESTART:
            self._poses.clear()
        if stamp > self.newest:
            self.frame, place[3:] = heard.header.frame_id, place[3:] / np.linalg.norm(place[3:])
            self._poses.append(_Pose(stamp, arrival, place))

    @property
    def newest(self) -> float:
        return self._poses[-1].stamp if self._poses else -np.inf

    @property
    def offset(self) -> float:
        """From their clock to ours, by the recent pose that was quickest to come."""
        since = self.newest - _RECENT
        return min(pose.arrival - pose.stamp for pose in self._poses if pose.stamp >= since)

    def at(self, stamp: float) -> Array | None:
        """Position and quaternion, if there is a pose close on either side."""
        after = None
        for before in reversed(self._poses):
            if abs(before.stamp - stamp) < 1e-6:
                return before.place
            if before.stamp < stamp:
                if after is None or (gap := after.stamp - before.stamp) > _WIDEST_GAP:
                    return None
                ends = pin.XYZQUATToSE3(before.place), pin.XYZQUATToSE3(after.place)
                between = pin.SE3.Interpolate(*ends, (stamp - before.stamp) / gap)
                return np.array(pin.SE3ToXYZQUAT(between))
            after = before
        return None
