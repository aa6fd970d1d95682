"""A scenario in progress: what a controller sees, is asked for, and may command."""

import numpy as np

from sbip.control.adapter import command_bounds
from sbip.core.signals import Array, JointCommand, Measurement, State
from sbip.robot import Robot
from sbip.scenario import Scenario
from sbip.sim.simulator import Simulation

_FAR = 1e3  # rad


class Episode:
    """`sbip.run` and the Gymnasium environment both step this."""

    def __init__(self, scenario: Scenario, robot: Robot, outlasts_falls: bool = False) -> None:
        self.scenario, self._outlasts_falls = scenario, outlasts_falls
        self.simulation = Simulation(robot, scenario, scenario.controller.rate, scenario.seed)
        self.ticks_left = round(scenario.duration * self.simulation.rate)
        self._blind = scenario.on_sensors
        self._lowest, self._highest = command_bounds(robot)
        # Policies make torque by aiming past a joint's stop, and a simulated stop takes no harm.
        self._lowest[0], self._highest[0] = -_FAR, _FAR

    @property
    def over(self) -> bool:
        return not self.ticks_left or (self.simulation.fell and not self._outlasts_falls)

    def observe(self) -> State | Measurement:
        return self.simulation.measurement if self._blind else self.simulation.state

    def limit(self, rows: Array) -> JointCommand:
        """A finite command's five vectors, within the bridge's bounds. The drives limit the sum."""
        rows = np.minimum(np.maximum(rows, self._lowest), self._highest)
        return JointCommand(rows[0], rows[1], rows[2], rows[3], rows[4])

    def step(self, command: JointCommand, ticks: int = 1) -> None:
        """Hold a command for so many ticks, or until the episode is over."""
        simulation = self.simulation
        for _ in range(min(ticks, self.ticks_left)):
            simulation.advance(command)
            self.ticks_left -= 1
            if self.over:
                break
