"""A simulated outside system, such as GNSS or SLAM, that says where the robot is."""

import math

import numpy as np

from sbip.core.signals import Fix
from sbip.sim.settings import Fixes
from sbip.sim.simulator import Simulation


class Locator:
    """Its errors are independent from fix to fix."""

    def __init__(self, settings: Fixes, simulation: Simulation) -> None:
        self._settings, self._simulation = settings, simulation
        self._random, self._given = np.random.default_rng([simulation.seed, 5]), 0

    def poll(self) -> Fix | None:
        settings, simulation = self._settings, self._simulation
        if simulation.time * settings.rate < self._given + 1:
            return None
        self._given += 1
        x, y, _, i, j, k, w = simulation.state.q[:7].tolist()
        place = self._random.normal((x, y), settings.accuracy)
        if (doubt := settings.heading_accuracy) is None:
            return Fix(simulation.time, place, accuracy=settings.accuracy)
        heading = math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k))
        heading = self._random.normal(heading, doubt)
        return Fix(simulation.time, place, heading, settings.accuracy, doubt)
