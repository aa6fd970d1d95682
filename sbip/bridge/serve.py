"""The simulator as a stand-in Go2, in real time."""

import gc
import math
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from sbip.bridge.dds.network import Network
from sbip.bridge.go2.lidar import Lidar
from sbip.bridge.go2.standin import Link, StandIn
from sbip.bridge.go2.translate import RATE, roll_pitch_yaw
from sbip.bridge.go2.vitals import Condition
from sbip.core.signals import State
from sbip.rising.felt import feel
from sbip.robot import Robot
from sbip.sim.settings import Setup, Sight
from sbip.sim.simulator import FALL_TILT_DEG, Simulation

_MOST_DEBT = 2 / RATE
_TICKS_PER_LOOK = 25


def lying_go2(robot: Robot, setup: Setup, seed: int = 0) -> Simulation:
    """The Go2 has foot sensors, so they work unless the setup says how they fail."""
    sensors = setup.sensors
    if sensors.foot_forces == "absent":
        sensors = replace(sensors, foot_forces="working")
    pose = "lying" if setup.start.posture == "standing" else setup.start.posture
    setup = replace(setup, start=replace(setup.start, pose=pose), sensors=sensors)
    return Simulation(robot, setup, RATE, seed)


class Journey:
    """What the robot truly did. Tipping over is a fall; lying down, or starting fallen, is none."""

    def __init__(self, first: State) -> None:
        self._first = self._last = first
        self.fell, self.is_tipped = False, _is_tipped(first)
        self.distance = self.turn = self.highest = 0.0

    def add(self, state: State) -> None:
        before, self._last = self._last, state
        yaw = roll_pitch_yaw(state.q[3:7])[2]
        self.turn += math.remainder(yaw - roll_pitch_yaw(before.q[3:7])[2], math.tau)
        self.distance += math.dist(state.q[:2], before.q[:2])
        self.highest = max(self.highest, self.height)
        was_tipped, self.is_tipped = self.is_tipped, _is_tipped(state)
        self.fell |= self.is_tipped and not was_tipped

    @property
    def height(self) -> float:
        """Above where it lay at first."""
        return float(self._last.q[2] - self._first.q[2])


def _is_tipped(state: State) -> bool:
    return feel(state).tilt > math.radians(FALL_TILT_DEG)


def serve(
    network: Network,
    plant: Simulation,
    link: Link,
    duration: float,
    stopped: Callable[[], bool],
    first: Condition | None = None,
    sight: Sight | None = None,
) -> dict[str, Any]:
    """Tick until `duration` has passed on the host, and sum up.

    After a stall the robot's clock slips: racing to catch up would starve the controller.
    """
    standin, journey = StandIn(network, plant, plant.robot, link, first), Journey(plant.state)
    lidar = sight and Lidar(network, plant, sight, link)
    gc.freeze()
    start = due = network.now()
    try:
        while due - start < duration and not stopped():
            standin.tick()
            if lidar:
                lidar.tick()
            if standin.tally.states % _TICKS_PER_LOOK == 0:
                journey.add(plant.state)
            due = max(due + 1 / RATE, network.now() - _MOST_DEBT)
            network.sleep(max(0.0, due - network.now()))
    finally:
        gc.unfreeze()
    return {
        "fell": journey.fell,
        "upright": not journey.is_tipped,
        "time": plant.time,
        "real_time_factor": plant.time / max(network.now() - start, 1 / RATE),
        "distance": journey.distance,
        "turn": journey.turn,
        "highest": journey.highest,
        "height": journey.height,
        "released": not standin.mode,
        "battery": standin.vitals.battery,
        "hottest": float(standin.vitals.temperatures.max()),
        **asdict(standin.tally),
        **({"maps": lidar.maps} if lidar else {}),
    }
