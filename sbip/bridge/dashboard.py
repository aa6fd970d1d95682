"""The lines at the foot of the operator's terminal."""

import math
import os
import select
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from sbip.bridge.sight import Sight
from sbip.control.adapter import state_of
from sbip.core.errors import printable
from sbip.core.signals import Ground, Velocity

_ERASE, _UP = "\r\x1b[J", "\r\x1b[A"


class Readout(NamedTuple):
    """What is not known is None."""

    mode: str
    asked: Velocity
    speed: float | None
    battery: float | None
    hottest: tuple[str, float] | None
    ground: Ground | None
    warning: str | None
    maps: float | None = None
    """A second, if any are looked for."""


def read_out(
    mode: str,
    asked: Velocity,
    warning: str | None,
    backend: Any,
    controller: Any,
    names: list[str],
    sight: Sight | None,
) -> Readout:
    """`controller` is None while it does not walk the robot."""
    state, ground = state_of(controller), getattr(controller, "ground", None)
    heat = getattr(backend, "temperatures", None)
    own = getattr(getattr(controller, "status", None), "warning", None)
    return Readout(
        mode,
        asked,
        None if state is None else math.hypot(*state.v[:2]),
        getattr(backend, "battery", None),
        None if heat is None else (names[int(heat.argmax())], float(heat.max())),
        ground if isinstance(ground, Ground) else None,
        warning or own or (sight and sight.warning) or getattr(backend, "warning", None),
        None if sight is None else sight.rate,
    )


def lines_of(r: Readout, keys: float) -> tuple[str, str, str]:
    """`keys` is the speed that the keyboard is set to."""
    asked = f"asked {r.asked.forward:+.2f}, {r.asked.lateral:+.2f} m/s, {r.asked.yaw:+.2f} rad/s"
    motion = [r.mode, r.speed is not None and f"{r.speed:.2f} m/s", asked, f"keys {keys:.1f} m/s"]
    health = [
        r.maps is not None and (f"{r.maps:g} maps/s" if r.maps else "no maps"),
        r.battery is not None and f"battery {r.battery:.0f} %",
        r.hottest and "{} {:.0f} °C".format(*r.hottest),
        r.ground and f"ground {r.ground.stiffness:.0f} N/m, {r.ground.damping:.0f} N·s/m",
    ]
    first, second = (" · ".join(part for part in line if part) for line in (motion, health))
    return first, second, f"! {r.warning}" if r.warning else ""


class Dashboard:
    """The cursor stays above its lines. A terminal that has stalled is skipped, not waited for."""

    def __init__(self, terminal: int, keys: Callable[[], float]) -> None:
        self._terminal, self._keys = terminal, keys

    def show(self, readout: Readout) -> None:
        with suppress(OSError):
            width = (os.get_terminal_size(self._terminal).columns or 80) - 1
            lines = [
                printable(" ".join(x.split()))[:width] for x in lines_of(readout, self._keys())
            ]
            self._write("\r\n".join(lines) + _UP * (len(lines) - 1))

    def say(self, text: str) -> None:
        """The log has it too."""
        self._write(printable(text) + "\r\n")

    def close(self) -> None:
        self._write("")

    def _write(self, text: str) -> None:
        with suppress(OSError):
            if select.select([], [self._terminal], [], 0)[1]:
                os.write(self._terminal, (_ERASE + text).encode(errors="replace"))
