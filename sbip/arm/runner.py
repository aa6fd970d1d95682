"""One run of an arm scenario."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
import pinocchio as pin

from sbip.arm.controller import ArmController, ForceMode, ForceModeClient
from sbip.arm.design import ArmDesign
from sbip.arm.model import TIP, ArmMeasurement
from sbip.arm.scenario import ArmScenario
from sbip.arm.simulator import ArmSimulation
from sbip.arm.workcell import tilted_axes
from sbip.control import adapter
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import Array, JointCommand
from sbip.sim.simulator import BadCommand, BlowUp
from wbc.force import Frame, Target

__all__ = ["run_arm"]

# The run goes on this long after the arm has been stopped, to show that it stays still.
_AFTER_STOP = 0.5


class ToolController(Protocol):
    """Anything that can drive an arm in `sbip.run`."""

    def step(self, measurement: ArmMeasurement, target: Target, /) -> JointCommand: ...


def run_arm(
    scenario: ArmScenario,
    controller: ToolController | adapter.Factory | None = None,
    *,
    progress: Callable[[float], object] | None = None,
    viewer: bool = False,
) -> Log:
    """Simulate the scenario, under its own controller unless one is given."""
    if viewer:
        raise InputError("the viewer shows quadrupeds only; 'sbip report' draws an arm's run")
    run = _Run(scenario, controller)
    outcome: dict[str, Any] = {"status": "completed", "fell": False, "reason": None, "time": None}
    end, cycle = scenario.duration, scenario.ticks_per_cycle / scenario.controller.rate
    while (time := run.plant.time) < end - cycle / 2:
        try:
            run.cycle()
            status, reason = "fault", run.trouble()
        except (BlowUp, BadCommand) as error:
            status, reason, end = (
                "blew_up" if isinstance(error, BlowUp) else "fault",
                str(error),
                time,
            )
        if reason and not outcome["fell"]:
            outcome = {"status": status, "fell": True, "reason": reason, "time": time}
            end = min(end, time + _AFTER_STOP)
        if progress is not None and len(run.rows) % 100 == 0:
            progress(time)
    return Log(run.channels(), _meta(scenario, run.design) | {"outcome": outcome})


class _Run:
    def __init__(self, scenario: ArmScenario, controller: Any) -> None:
        self.scenario, self.design = scenario, scenario.design()
        arm, control = self.design.arm, scenario.controller
        self.plant = ArmSimulation(arm, scenario, control.rate, scenario.seed)
        self.measurement = self.plant.reset()
        self.target = Target(arm.tip_position, arm.tip_rotation)
        self.target.wrench[:3] = -control.force * self.design.axes[:, 2]
        if isinstance(controller, adapter.Factory):
            controller = controller(arm)
        self.client: ForceModeClient | None = None
        if controller is None and control.kind == "force_mode":
            controller = ForceMode(self.design, scenario.force_mode)
            self.client = ForceModeClient(*_client_gains(scenario), control.max_force)
            self.reported = Frame(arm.model, TIP)
        self.controller = controller or ArmController(arm, self.design.controller())
        self.rows: list[dict[str, Any]] = []

    def cycle(self) -> None:
        plant, target = self.plant, self.target
        offset, rate = self.scenario.path.at(plant.time)
        position = self.design.arm.tip_position + self.design.axes.dot(offset)
        velocity = self.design.axes.dot(rate)
        if self.scenario.hand:
            plant.hand[0], plant.hand[1] = position, velocity
        else:
            target.position, target.twist[:3] = position, velocity
        row = {
            "time": plant.time,
            "tick": len(self.rows),
            "q": plant.q.copy(),
            "v": plant.v.copy(),
            "torque": plant.torque,
            "tool_position": plant.tip_position.copy(),
            "tool_velocity": plant.twist[:3],
            "tool_rotation": pin.log3(plant.tip_rotation),
            "reference_position": position,
            "reference_velocity": velocity,
            "contact_force": plant.wrench[:3],
            "contact_moment": plant.wrench[3:],
            "measured_wrench": self.measurement.wrench,
        }
        if self.client:
            row |= self._ask_client(self.client)
        self.rows.append(row)
        command = self._control()
        if isinstance(self.controller, ArmController) and not self.client:
            law = self.controller.law
            row |= {"commanded_force": law.wrench[:3], "saturated": law.saturated}
        self.measurement = plant.step(command)
        for _ in range(self.scenario.ticks_per_cycle - 1):
            self.measurement = plant.step(self._control())

    def _control(self) -> JointCommand:
        try:
            return self.controller.step(self.measurement, self.target)
        except Exception as error:
            raise BadCommand(f"the controller raised {adapter.describe(error)}") from error

    def _ask_client(self, client: ForceModeClient) -> dict[str, Any]:
        """Like a real recording, the log then holds the pose that the robot reported."""
        tool, seen = self.reported, self.measurement
        tool.update(seen.joint_positions, seen.joint_velocities)
        force = client.step(tool.position, tool.twist[:3], self.target)
        silent_from = self.scenario.force_mode.commands_stop
        if isinstance(self.controller, ForceMode) and (
            silent_from is None or seen.time < silent_from
        ):
            self.controller.send(seen.time, force)
        return {
            "tool_position": tool.position,
            "tool_velocity": tool.twist[:3],
            "tool_rotation": pin.log3(tool.rotation),
            "commanded_force": force,
            "saturated": client.saturated,
        }

    def trouble(self) -> str | None:
        return getattr(self.controller, "fault", None) or self.design.arm.out_of_limits(
            self.plant.q, self.plant.v
        )

    def channels(self) -> dict[str, Any]:
        channels = {name: np.array([row[name] for row in self.rows]) for name in self.rows[-1]}
        count = len(self.rows)
        return channels | {
            "reference_force": np.tile(self.target.wrench[:3], (count, 1)),
            "pressing_force": -channels["contact_force"] @ _normal(self.scenario),
            "target_force": np.full(count, self.scenario.controller.force),
        }


def _normal(scenario: ArmScenario) -> Array:
    return tilted_axes(scenario.surface.tilt_deg if scenario.surface else 0.0)[:, 2]


def _client_gains(scenario: ArmScenario) -> tuple[float, float]:
    control = scenario.controller
    given = 50.0 if control.stiffness is None else control.stiffness, control.damping or 0.0
    stiffness, damping = np.array(given).tolist()
    return stiffness, damping


def _meta(scenario: ArmScenario, design: ArmDesign) -> dict[str, Any]:
    arm, model = design.arm, design.arm.model
    meta = {
        "kind": "arm",
        "robot": {
            "name": arm.name,
            "joint_names": list(model.names)[1:],
            "torque_limits": model.effortLimit.tolist(),
            "speed_limits": model.velocityLimit.tolist(),
            "tool_radius": arm.settings.tool_radius,
        },
        "task_axes": design.axes.tolist(),
        "surface_normal": _normal(scenario).tolist(),
        "checks": design.checks(),
        "warnings": scenario.warnings(),
    }
    if scenario.controller.kind == "force_mode":
        stiffness, damping = _client_gains(scenario)
        points = np.array(scenario.path.points)
        points[:, 1:] = arm.tip_position + points[:, 1:] @ design.axes.T
        # The window opens with the first move, and lasts to the path's final waypoint.
        first = (scenario.path.moving or (0.0,))[0]
        meta["profile"] = {
            "rate": scenario.force_mode.rate,
            "window": [first, min(points[-1, 0] or scenario.duration, scenario.duration)],
            "stiffness": stiffness,
            "damping": damping,
            "force_limit": scenario.controller.max_force,
            "waypoints": points.tolist(),
        }
    return meta
