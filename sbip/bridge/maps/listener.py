"""From messages to maps that have a pose, and a time on the host's clock."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from sbip.bridge import ros
from sbip.bridge.dds.channels import Channel
from sbip.bridge.dds.network import Network
from sbip.bridge.maps import messages
from sbip.bridge.maps.layout import Layout
from sbip.bridge.maps.poses import Poses
from sbip.bridge.maps.source import GO2, Dropped, Grid, MapSource, Sighting
from sbip.core.maps import pack_map
from sbip.core.signals import Array, HeightMap

_POSE_DEPTH = 64
_PERIOD = 0.04  # s between maps, at the least
_PATIENCE = 0.5  # s for which a map waits for its pose
_EARLIEST, _OLDEST = -0.1, 2.0  # s
_WIDEST, _FINEST = 160, 0.019  # cells and m


class Listener:
    """The Go2's stamps are on a clock of its own. ROS's are on the `wall` clock."""

    def __init__(
        self, network: Network, source: MapSource, wall: Callable[[], float] = time.time
    ) -> None:
        self._network = network  # its readers die with it
        self._now, self._wall, self._layout = network.now, wall, None
        self._read: Callable[[Any], Grid] = messages.read_go2_map
        if source.topic == GO2:
            self._layout, poses = Layout(), [messages.GO2_POSES]
            self._maps = [network.reader(messages.GO2_MAPS)]
        else:
            kinds = ros.Odometry, messages.PoseStamped, ros.StampedPose
            poses = [Channel(f"rt/{source.pose.lstrip('/')}", kind) for kind in kinds]
            # A large map seldom comes whole unless its lost parts are sent again.
            channel = Channel(f"rt{source.topic}", messages.GridMap)
            self._maps = [network.reader(channel, reliable=True), network.reader(channel)]
            self._read = partial(messages.read_grid_map, layer=source.layer)
        self._pose_readers = [network.reader(channel, _POSE_DEPTH) for channel in poses]
        self._pose_topic, self._poses = poses[0].topic.removeprefix("rt"), Poses()
        self._waiting: Grid | None = None
        self._taken = -math.inf

    def poll(self) -> Sighting | str | None:
        """A new map, or why one was dropped."""
        self._hear_poses()
        try:
            if self._waiting is None and self._now() >= self._taken + _PERIOD:
                self._waiting = self._take()
            if (grid := self._waiting) is None:
                return None
            if (grid.stamp or 1.0) > self._poses.newest and self._now() < self._taken + _PATIENCE:
                return None
            self._waiting = None
            return self._place(grid)
        except Dropped as reason:
            return str(reason)

    def _hear_poses(self) -> None:
        for reader in self._pose_readers:
            with suppress(Exception):  # whatever the library makes of bytes that are no pose
                for heard in reader.take():
                    self._poses.add(heard, self._clock())

    def _clock(self) -> float:
        return self._now() if self._layout else self._wall()

    def _take(self) -> Grid | None:
        reader = next((each for each in self._maps if each.matched), self._maps[-1])
        try:
            heard = reader.take()
        except Dropped:
            raise
        except Exception:
            raise Dropped("it cannot be decoded") from None
        if not heard:
            return None
        self._taken, grid = self._now(), self._read(heard[-1])
        return self._layout.settle(grid) if self._layout else grid

    def _place(self, grid: Grid) -> Sighting:
        poses = self._poses
        if poses.newest == -math.inf:
            raise Dropped(f"no pose comes on {self._pose_topic}")
        if poses.frame.lstrip("/") != grid.frame.lstrip("/"):
            raise Dropped(f"it is in the frame {grid.frame!r:.40}, its pose in {poses.frame!r:.40}")
        stamp = grid.stamp or poses.newest
        age = self._clock() - stamp - (poses.offset if self._layout else 0.0)
        if not _EARLIEST <= age <= _OLDEST:
            what = "stamped in the future" if age < 0 else f"over {_OLDEST:g} s old"
            raise Dropped(f"it is {what}, or its clock is wrong")
        if (place := poses.at(stamp)) is None:
            raise Dropped(f"{self._pose_topic} has no pose of its time")
        near, then = _around(grid, place[:2]), self._now() - max(age, 0.0)
        seen = HeightMap(
            then, near.heights.astype(float), near.cell, near.origin, place[:3], place[3:]
        )
        return Sighting(seen, pack_map(seen))


def _around(grid: Grid, base: Array) -> Grid:
    """About as much as the controller uses. The time that a tick takes to log it grows with it."""
    stride = math.ceil(_FINEST / grid.cell)
    heights, cell = grid.heights[::stride, ::stride], stride * grid.cell
    spare = (np.array(heights.shape[::-1]) - _WIDEST).clip(0)
    x, y = first = np.clip((base - grid.origin) / cell - _WIDEST // 2, 0, spare).astype(int)
    heights = heights[y : y + _WIDEST, x : x + _WIDEST]
    return grid._replace(heights=heights, cell=cell, origin=grid.origin + cell * first)
