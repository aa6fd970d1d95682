"""An arm presses a sample with its tool."""

from dataclasses import replace

import numpy as np

from sbip.arm.control_settings import ArmControl
from sbip.arm.controller import ArmController
from sbip.arm.design import ArmDesign
from sbip.arm.model import TIP
from sbip.arm.simulator import ArmSimulation
from sbip.core.errors import RunError
from sbip.core.signals import Array
from wbc.force import Frame, Target

__all__ = ["ToolPress"]

# Slow integral action is stable on any surface, so these gains need no knowledge of this one.
_CONTROL = ArmControl(force=10, integral_gain=1.5, approach_speed=0.01, surface_stiffness=1e4)
_LONGEST_APPROACH = 30.0


class ToolPress:
    """Hybrid control along the z of `axes`; the encoders give the sinkage."""

    load, travel, sensor = _CONTROL.force, 0.005, "wrist sensor"

    def __init__(self, plant: ArmSimulation, axes: Array) -> None:
        self._plant, arm, self._down = plant, plant.arm, -axes[:, 2]
        design = ArmDesign(arm, replace(_CONTROL, rate=plant.rate), axes, None)
        self.mass = float(design.mass[2])
        self._controller, self._tip = ArmController(arm, design.controller()), Frame(arm.model, TIP)
        self._target = Target(arm.tip_position, arm.tip_rotation)
        self._seen, self._speed = plant.reset(), 0.0

    def settle(self) -> None:
        firm = 0
        while firm < 4:
            firm = firm + 1 if self.run(np.zeros(250))[:, 0].mean() > 0.8 * self.load else 0
            if self._seen.time > _LONGEST_APPROACH:
                raise RunError(f"the tool found nothing to press in {_LONGEST_APPROACH:g} s")

    def run(self, extra_forces: Array) -> Array:
        record, plant, down = [], self._plant, self._down
        for extra in extra_forces:
            self._target.wrench[:3] = (self.load + extra) * down
            self._seen = seen = plant.step(self._controller.step(self._seen, self._target))
            if trouble := self._controller.fault or plant.arm.out_of_limits(plant.q, plant.v):
                raise RunError(f"the probe stopped at {seen.time:.2f} s: {trouble}")
            self._tip.update(seen.joint_positions, seen.joint_velocities)
            # The tachometers lag the encoders by half a step of the simulator's leapfrog.
            speed = float(self._tip.twist[:3] @ down)
            sinkage = self._tip.position @ down - speed * plant.model.opt.timestep / 2
            inertia = plant.arm.settings.tool_mass * (speed - self._speed) * plant.rate
            self._speed = speed
            record.append((seen.wrench[:3] @ down - inertia, sinkage, speed))
        return np.array(record)
