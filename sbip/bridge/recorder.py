"""The log of a bridge run: a journal while it lasts, an ordinary log once it has ended."""

from pathlib import Path
from typing import Any

import numpy as np

from sbip.bridge.modes import Mode
from sbip.control.adapter import state_of, telemetry_of
from sbip.core.errors import InputError
from sbip.core.files import fresh_path
from sbip.core.journal import Journal, read_journal
from sbip.core.log import MAX_BYTES, Log
from sbip.core.signals import MEASURED_SIZES, JointCommand, Measurement, Velocity

_VITALS = {"temperatures": (12,), "battery": ()}
_COMMANDED = ("position", "velocity", "kp", "kd", "torque")


class Recorder:
    def __init__(
        self,
        folder: Path,
        meta: dict[str, Any],
        controller: Any,
        first: Measurement,
        backend: Any = None,
    ) -> None:
        self._controller = controller
        self._measured = MEASURED_SIZES | ({} if first.foot_forces is None else {"foot_forces": 4})
        fields: list[Any] = [
            ("time", "f8"),
            *((f"measured_{name}", "f8", size) for name, size in self._measured.items()),
            *((f"command_{name}", "f8", 12) for name in _COMMANDED),
            ("q", "f8", 19),  # estimated; at rest, the base stays where it was last believed
            ("v", "f8", 18),
            ("torque", "f8", 12),
            ("command", "f8", 3),
            ("tick_time", "f8"),
            ("mode", "u1"),
            ("controller_steps", "i8"),  # upright ones since arming, with this one; else 0
            ("stepped", "u1"),  # whether the controller was called, to rise or lie down too
        ]
        self._backend = backend
        self._vitals = [name for name in _VITALS if hasattr(backend, name)]
        fields += [(name, "f8", _VITALS[name]) for name in self._vitals]
        self._telemetry = telemetry_of(controller, (name for name, *_ in fields))
        if self._telemetry is not None:
            kinds = self._telemetry.dtype
            fields += [(name, kinds[name]) for name in kinds.names or ()]
        folder.mkdir(parents=True, exist_ok=True)
        meta = meta | {"modes": [mode.label for mode in Mode], "events": [], "calls": []}
        self.journal = Journal(fresh_path(folder / "log.journal"), np.dtype(fields), meta)
        row = self.journal.row
        self._columns = {name: row[name] for name, *_ in fields}
        if self._telemetry is not None:
            self._beliefs = row[list(self._telemetry.dtype.names or ())]
        self._readings = [(name, row[f"measured_{name}"]) for name in self._measured]
        self._orders = [(name, row[f"command_{name}"]) for name in _COMMANDED]

    def record(
        self,
        measurement: Measurement,
        command: JointCommand,
        velocity: Velocity | None,
        mode: Mode,
        controller_steps: int,
        stepped: bool,
        tick_time: float,
    ) -> None:
        """`velocity` is what the controller was asked for; None unless it had the robot upright."""
        columns = self._columns
        columns["time"][0], columns["tick_time"][0] = measurement.time, tick_time
        columns["mode"][0], columns["stepped"][0] = mode, stepped
        for name, column in self._readings:
            column[0] = getattr(measurement, name)
        for name, column in self._orders:
            column[0] = getattr(command, name)
        for name in self._vitals:
            value = getattr(self._backend, name)
            columns[name][0] = np.nan if value is None else value
        self._record_state(measurement, controlled=velocity is not None)
        if velocity is not None:
            columns["command"][0] = velocity.forward, velocity.lateral, velocity.yaw
            columns["controller_steps"][0] = controller_steps
            if self._telemetry is not None:
                self._beliefs[:] = self._telemetry
        elif columns["controller_steps"][0]:
            columns["command"][0] = columns["controller_steps"][0] = 0
            if self._telemetry is not None:
                self._beliefs[:] = 0
        self.journal.append()

    def _record_state(self, m: Measurement, controlled: bool) -> None:
        q, v = self._columns["q"][0], self._columns["v"][0]
        self._columns["torque"][0] = m.joint_torques
        if controlled and (state := state_of(self._controller)) is not None:
            q[:], v[:] = state.q, state.v
        else:
            q[3:7], q[7:] = m.orientation, m.joint_positions
            v[:3], v[3:6], v[6:] = 0, m.angular_velocity, m.joint_velocities

    def close(self, files: dict[str, bytes]) -> Path:
        """Where the log is. It stays a journal if it cannot be converted."""
        journal = self.journal
        journal.close()
        try:
            if journal.path.stat().st_size > MAX_BYTES // 4:
                return journal.path
            path = Log(*read_journal(journal.path), files).save(
                fresh_path(journal.path.with_suffix(".npz"))
            )
            journal.path.unlink()
        except (InputError, OSError, MemoryError):
            return journal.path
        return path
