"""The controller's estimators alone, for a walk that any controller drives."""

from collections.abc import Mapping

from sbip.control import tick
from sbip.control.report import report
from sbip.control.senses import Senses, gate, new_records
from sbip.control.status import Status, pooled_ground
from sbip.core.errors import InputError
from sbip.core.signals import Ground, Measurement
from sbip.estimation.gate import COMPLAINTS
from sbip.robot import Robot
from sbip_kernels.linking import kernel_calls, link, machine_code, prepare


class Estimator(Senses):
    """Finds the base's motion, the contacts and the ground from a robot's sensors.

    It calibrates the sensors best if the robot stands at first, but it may be walking.
    """

    def __init__(
        self, robot: Robot, rate: float = 400, tuning: Mapping[str, float] | None = None
    ) -> None:
        self._records = new_records(robot, None, rate, tuning)
        prepare(kernel_calls(tick.sense, tick.watch, gate).values())
        self._gate, self._sense, self._watch = link(gate), link(tick.sense), link(tick.watch)
        self._warning: str | None = None
        self.telemetry = self._records.telemetry.record
        """A live, one-element structured array of what it believes."""
        machine_code(report)(self._records, self._records.telemetry)

    def update(self, measurement: Measurement) -> None:
        """One that cannot be right is left out, and `status.warning` says why."""
        if not isinstance(measurement, Measurement):
            raise InputError(f"an Estimator takes a sbip.Measurement, not {measurement!r:.40}")
        self._warning = COMPLAINTS.get(self._gate(measurement, self._records))
        if self._warning is None:
            self._sense(self._records)
            self._watch(self._records)

    @property
    def ground(self) -> Ground:
        """Pooled over the feet."""
        return pooled_ground(self.telemetry, None)

    @property
    def status(self) -> Status:
        """`contacts`, `grounds`, `confidence` and `sinkage` are filled in; nothing is planned."""
        return Status(self.telemetry, None, self._warning)
