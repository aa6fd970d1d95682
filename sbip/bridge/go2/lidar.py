"""The stand-in's height map and pose, on the topics of a Go2's lidar."""

from collections import deque
from dataclasses import replace
from typing import Any

import numpy as np
import pinocchio as pin

from sbip.bridge import ros
from sbip.bridge.dds.network import Network
from sbip.bridge.go2.standin import Link
from sbip.bridge.maps.messages import GO2_MAPS, GO2_POSES, PoseStamped, write_go2_map
from sbip.bridge.maps.source import Grid
from sbip.robot.frames import ODOM
from sbip.sim.settings import Sight
from sbip.sim.sight import Mapper
from sbip.sim.simulator import Simulation

_EPOCH = 1_700_000_000  # s: a Go2's clock is not its host's
_TICKS_PER_POSE = 4


class Lidar:
    """Call `tick` after each of the plant's."""

    def __init__(self, network: Network, plant: Simulation, sight: Sight, link: Link) -> None:
        # A pose comes at once, so the delay is ours to add.
        self._mapper, self._plant = Mapper(replace(sight, delay=0.0), plant), plant
        self._delay, self._link = sight.delay, link
        self._random = np.random.default_rng([link.seed, 1])
        self._maps: deque[tuple[float, Any]] = deque()
        self._poses: deque[tuple[float, Any]] = deque()
        self._map_writer, self._pose_writer = network.writer(GO2_MAPS), network.writer(GO2_POSES)
        self._frame, self._ticks = pin.SE3.Identity(), 0
        self.maps = 0
        """That have been sent."""

    def tick(self) -> None:
        now, base = self._plant.time, self._plant.truth["q"][0, :7]
        if seen := self._mapper.poll():
            believed = pin.XYZQUATToSE3(np.append(seen.base_position, seen.base_orientation))
            self._frame = believed * pin.XYZQUATToSE3(base).inverse()
            grid = Grid(_EPOCH + now, ODOM, seen.heights.astype(np.float32), seen.cell, seen.origin)
            self._queue(self._maps, now + self._delay, grid)
        if self._ticks % _TICKS_PER_POSE == 0:
            place = pin.SE3ToXYZQUAT(self._frame * pin.XYZQUATToSE3(base)).tolist()
            stamp = ros.Time(*divmod(_EPOCH * 10**9 + round(1e9 * now), 10**9))
            pose = ros.Pose(ros.Point(*place[:3]), ros.Quaternion(*place[3:]))
            self._queue(self._poses, now, PoseStamped(ros.Header(stamp, ODOM), pose))
        self._ticks += 1
        while self._poses and self._poses[0][0] <= now:
            self._pose_writer.write(self._poses.popleft()[1])
        while self._maps and self._maps[0][0] <= now:
            self._map_writer.write(write_go2_map(self._maps.popleft()[1]))
            self.maps += 1

    def _queue(self, queue: deque[tuple[float, Any]], due: float, sample: Any) -> None:
        if self._random.random() >= self._link.loss:
            queue.append((due + self._link.delay / 2, sample))
