"""The controller's estimators alone, for a walk that any controller drives."""

from collections.abc import Mapping

from sbip.control import tick
from sbip.control.senses import believed_state, gate, new_records
from sbip.control.status import Status, pooled_ground
from sbip.core.errors import InputError
from sbip.core.signals import Ground, Measurement, State
from sbip.estimation.gate import COMPLAINTS
from sbip.robot import Robot
from sbip_kernels.linking import kernel_calls, link, prepare


class Estimator:
    """Finds the base's motion, the contacts and the ground from a robot's sensors.

    The first measurement must find the robot standing on four feet.
    """

    def __init__(
        self, robot: Robot, rate: float = 400, tuning: Mapping[str, float] | None = None
    ) -> None:
        self._records = new_records(robot, None, rate, tuning)
        prepare(kernel_calls(tick.sense, tick.watch, gate).values())
        self._gate, self._sense, self._watch = link(gate), link(tick.sense), link(tick.watch)
        self._warning: str | None = None
        self._watch(self._records)

    def update(self, measurement: Measurement) -> None:
        """One that cannot be right is left out, and `status.warning` says why."""
        if not isinstance(measurement, Measurement):
            raise InputError(f"an Estimator takes a sbip.Measurement, not {measurement!r:.40}")
        self._warning = COMPLAINTS.get(self._gate(measurement, self._records))
        if self._warning is None:
            self._sense(self._records)
            self._watch(self._records)

    @property
    def state(self) -> State:
        """Its origin is where the robot began."""
        return believed_state(self._records)

    @property
    def ground(self) -> Ground:
        """Pooled over the feet."""
        return pooled_ground(self._records.telemetry.record, None)

    @property
    def status(self) -> Status:
        """`contacts`, `grounds`, `confidence` and `sinkage` are filled in; nothing is planned."""
        return Status(self._records.telemetry.record, None, self._warning)
