"""A log as a back end: it gives what was measured then, whatever it is told now."""

from dataclasses import fields

from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import JointCommand, Measurement, State

__all__ = ["Replay"]

_SENSORS = [f"measured_{field.name}" for field in fields(Measurement)[1:-1]]
_COMMAND = [f"command_{field.name}" for field in fields(JointCommand)]


class Replay:
    """After the last row, `step` gives it again. A run that was told the true state gives that."""

    def __init__(self, log: Log) -> None:
        self._log, self.row = log, 0
        self._measured = _SENSORS[0] in log
        self._observed = _SENSORS if self._measured else ["q", "v"]
        widths = (12, 12, 12, 4, 3, 3) if self._measured else (19, 18)
        shapes = {"time": (), **dict.fromkeys(_COMMAND, (12,))}
        shapes |= {name: (width,) for name, width in zip(self._observed, widths, strict=True)}
        for name, shape in shapes.items():
            if name not in log or log[name].shape[1:] != shape:
                raise InputError(f"the log has no quadruped's channel {name!r}")
        if not len(log):
            raise InputError("the log is empty")
        if "measured_foot_forces" in log:
            self._observed = [*self._observed, "measured_foot_forces"]

    @property
    def recorded(self) -> JointCommand:
        """The command that answered this row."""
        return JointCommand(*(self._log[name][self.row] for name in _COMMAND))

    def reset(self) -> Measurement | State:
        self.row = 0
        return self._observation()

    def step(self, _command: JointCommand, /) -> Measurement | State:
        self.row = min(self.row + 1, len(self._log) - 1)
        return self._observation()

    def close(self) -> None:
        """The log is in memory: there is nothing to let go of."""

    def _observation(self) -> Measurement | State:
        values = [self._log[name][self.row] for name in self._observed]
        return (Measurement if self._measured else State)(
            float(self._log["time"][self.row]), *values
        )
