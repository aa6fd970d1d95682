"""The one interface between the control loop and a robot, real or not."""

from typing import Protocol

from sbip.core.signals import JointCommand, Measurement


class Backend(Protocol):
    def reset(self) -> Measurement:
        """Start afresh, and give the first measurement."""

    def step(self, command: JointCommand, /) -> Measurement:
        """Hold the command for one control period, and give the measurement at its end."""

    def close(self) -> None:
        """Let go of the robot. Closing twice is harmless."""
