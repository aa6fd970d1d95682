"""Steering from the Go2's own remote."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sbip.bridge.steering import Request
from sbip.core.signals import Velocity

if TYPE_CHECKING:
    from sbip.bridge.go2.backend import Go2

_STOP_KEYS = frozenset(("B", "Select"))
_REQUESTS = {"Start": Request.NEXT, "Up": Request.STAND_UP, "Down": Request.LIE_DOWN}
_FULL_STICK = Velocity(forward=0.8, lateral=0.4, yaw=1.0)
_DEAD_ZONE = 0.1


class Handset:
    """Silent while its sticks are centred, so that other sources can steer."""

    def __init__(self, go2: "Go2") -> None:
        self._go2 = go2
        self._was_steering = False

    def poll(self) -> tuple[Sequence[Request], Velocity | None]:
        pressed, remote = self._go2.take_presses(), self._go2.remote
        requests = [request for key, request in _REQUESTS.items() if key in pressed]
        if len(pressed | remote.keys) > 1:  # a chord is meant for the factory controller
            requests = [request for request in requests if request is Request.LIE_DOWN]
        if _STOP_KEYS & (pressed | remote.keys):
            requests.append(Request.STOP)
        forward, lateral, yaw = map(_deflection, (remote.left_y, -remote.left_x, -remote.right_x))
        was_steering, self._was_steering = self._was_steering, bool(forward or lateral or yaw)
        if not (was_steering or self._was_steering):
            return requests, None
        full = _FULL_STICK
        return requests, Velocity(forward * full.forward, lateral * full.lateral, yaw * full.yaw)


def _deflection(stick: float) -> float:
    """From 0 at the edge of the dead zone to ±1. A reading that no stick can give is 0."""
    if not _DEAD_ZONE < abs(stick) < 1.1:
        return 0.0
    return min(1.0, (abs(stick) - _DEAD_ZONE) / (1 - _DEAD_ZONE)) * (1 if stick > 0 else -1)
