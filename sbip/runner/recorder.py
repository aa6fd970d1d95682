"""The channels of a locomotion log, allocated once and filled a tick at a time."""

from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbip.control.adapter import telemetry_of
from sbip.core.signals import JointCommand, Measurement, State, Velocity

_COMMAND_FIELDS = tuple(field.name for field in fields(JointCommand))


class Recorder:
    """Copies live one-element structured arrays, and what went into and out of the controller."""

    def __init__(self, ticks: int, truth: NDArray[Any], first: State | Measurement) -> None:
        self._count, self._ticks = 0, ticks
        self._channels: dict[str, NDArray[Any]] = {}
        self._copies: list[tuple[NDArray[Any], NDArray[Any]]] = []
        self._copy(truth)
        self._velocities, self._tick_times = np.zeros((ticks, 3)), np.zeros(ticks)
        self._channels |= {"command": self._velocities, "tick_time": self._tick_times}
        self._commands = [(name, np.zeros((ticks, 12))) for name in _COMMAND_FIELDS]
        self._channels |= {f"command_{name}": rows for name, rows in self._commands}
        self._sensors = [
            (field.name, np.zeros((ticks, len(reading))))
            for field in fields(first)
            if field.name not in ("time", "q", "v")
            and (reading := getattr(first, field.name)) is not None
        ]
        self._channels |= {f"measured_{name}": rows for name, rows in self._sensors}

    def follow(self, controller: object) -> None:
        """Log its telemetry too."""
        if (record := telemetry_of(controller, self._channels)) is not None:
            self._copy(record)

    def _copy(self, record: NDArray[Any]) -> None:
        rows = np.zeros(self._ticks, record.dtype)
        self._channels |= {name: rows[name] for name in rows.dtype.names or ()}
        # As bytes, a record is copied in one move rather than field by field.
        self._copies.append((rows.view(np.uint8).reshape(len(rows), -1), record.view(np.uint8)))

    def add(
        self, seen: State | Measurement, velocity: Velocity, command: Any, tick_time: float
    ) -> None:
        row = self._count
        self._count += 1
        for rows, record in self._copies:
            rows[row] = record
        self._velocities[row] = velocity.forward, velocity.lateral, velocity.yaw
        self._tick_times[row] = tick_time
        for name, rows in self._sensors:
            rows[row] = getattr(seen, name)
        try:
            for name, rows in self._commands:
                rows[row] = getattr(command, name)
        except (AttributeError, TypeError, ValueError):
            rows[row] = np.nan  # the loop refuses such a command next, and says why

    def channels(self) -> dict[str, NDArray[Any]]:
        order = sorted(self._channels, key=lambda name: name != "time")
        return {name: self._channels[name][: self._count] for name in order}
