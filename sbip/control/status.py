"""The controller's beliefs and intentions, as values for users to read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbip.core.signals import Array, Ground, Velocity
from sbip.rising.modes import Mode


class Status:
    """A snapshot of one tick. Per-foot values are in the order FL, FR, RL, RR."""

    def __init__(
        self,
        telemetry: NDArray[Any],
        fault: str | None,
        warning: str | None,
        mode: Mode = Mode.UPRIGHT,
    ) -> None:
        self._row = np.frombuffer(telemetry.tobytes(), telemetry.dtype)[0]
        self.mode = mode
        self.fault = fault
        """Why the controller gives only damping, until it is reset or, after a fall, stood up."""
        self.warning = warning
        """Why the last command was a repeat, or why the robot does not follow its command."""

    def __repr__(self) -> str:
        return f"Status(fault={self.fault!r}, command={self.command}, contacts={self.contacts})"

    @property
    def walking(self) -> bool:
        return bool(self._row["walking"]) and self.mode in (Mode.UPRIGHT, Mode.LOWERING)

    @property
    def command(self) -> Velocity:
        """The user's, limited to what the robot can do on this ground."""
        return Velocity(*self._row["limited_command"].tolist())

    @property
    def top_speed(self) -> float:
        return float(self._row["top_speed"])

    @property
    def delay(self) -> float:
        """From a command to the drives' torque, as believed."""
        return float(self._row["estimated_delay"])

    @property
    def gyro_bias(self) -> Array:
        return np.array(self._row["estimated_gyro_bias"])

    @property
    def accelerometer_bias(self) -> Array:
        return np.array(self._row["estimated_accelerometer_bias"])

    @property
    def gear_loss(self) -> float:
        """The share of a motor's torque that is believed lost in its gear."""
        return float(self._row["estimated_gear_loss"])

    @property
    def contacts(self) -> NDArray[np.bool_]:
        """As sensed."""
        return self._row["estimated_contacts"] != 0

    @property
    def planned_contacts(self) -> NDArray[np.bool_]:
        return self._row["planned_contacts"] != 0

    @property
    def planned_forces(self) -> Array:
        """In world axes."""
        return np.array(self._row["planned_forces"])

    @property
    def sinkage(self) -> Array:
        return np.array(self._row["estimated_sinkage"])

    @property
    def grounds(self) -> tuple[Ground, ...]:
        row, friction = self._row, float(self._row["estimated_friction"])
        feet = zip(
            row["estimated_stiffness"].tolist(), row["estimated_damping"].tolist(), strict=True
        )
        return tuple(Ground(stiffness, damping, friction) for stiffness, damping in feet)

    @property
    def confidence(self) -> Array:
        """In each foot's ground: 0 for a guess, towards 1 as step after step agrees."""
        return np.array(self._row["ground_confidence"])

    @property
    def slacks(self) -> Array:
        """How far each of the five levels is from being met."""
        return np.array(self._row["slacks"])

    @property
    def capped(self) -> bool:
        """Whether a solver reached its iteration cap, so that its best solution so far was used."""
        return bool(self._row["solver_capped"] or self._row["planner_capped"])


def pooled_ground(telemetry: NDArray[Any], stated: Ground | None) -> Ground:
    """That of the two middle feet, so that one which is snagged or in a hole does not count."""
    row = telemetry[0]
    middle = np.argsort(row["estimated_stiffness"])[1:3]
    compliance = 1 / row["estimated_stiffness"][middle]
    stiffness = float(1 / compliance.mean())
    if stated is not None and 0.8 < stated.stiffness / stiffness < 1.2:
        return stated
    damping = float((row["estimated_damping"][middle] * compliance**2).mean()) * stiffness**2
    return Ground(stiffness, damping, float(row["estimated_friction"]))
