"""What the operator wants: requests that change the mode, and a velocity that fades when quiet."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Protocol

from sbip.bridge.safety import Limits
from sbip.core.signals import Velocity

HOLD = 0.5  # s: longer than the pause before a key repeats, or between messages at 2 Hz
FADE = 0.5


class Request(Enum):
    NEXT = auto()
    """Arm a resting robot; then go between standing and walking."""
    LIE_DOWN = auto()
    STOP = auto()
    """The stop button: damping at once."""
    QUIT = auto()
    """Lie down, then end the run."""
    STAND_UP = auto()
    """Arm a resting robot, even one that must right itself first."""
    RECOVER = auto()
    """A program's `STAND_UP`, which goes on to walk. It cannot undo the stop button."""


class Source(Protocol):
    """It may also have `answer(refusal)`, to hear what came of the last `RECOVER`."""

    def poll(self) -> tuple[Sequence[Request], Velocity | None]:
        """What has come since the last call. It must not block."""


class Steering:
    """Sources come highest first: one that spoke in the last second masks those after it.

    `standing_order` holds until any of them gives a velocity, and never comes back.
    """

    def __init__(self, sources: Sequence[Source], limits: Limits, standing_order: Velocity) -> None:
        self._sources, self._limits = sources, limits
        self._fallback, self.obeys_order = self._clip(standing_order), True
        self._heard = [(-math.inf, Velocity())] * len(sources)

    def order(self, velocity: Velocity) -> None:
        """Change the standing order, if it still stands."""
        if self.obeys_order:
            self._fallback = self._clip(velocity)

    def answer(self, refusal: str | None) -> None:
        for source in self._sources:
            if hasattr(source, "answer"):
                source.answer(refusal)

    def forget(self, takes_orders: bool = False) -> None:
        """After a fault, no velocity from before it applies."""
        self._fallback, self.obeys_order = Velocity(), self.obeys_order and takes_orders
        self._heard = [(-math.inf, Velocity())] * len(self._sources)

    def poll(self, now: float) -> tuple[list[Request], Velocity]:
        requests: list[Request] = []
        for index, source in enumerate(self._sources):
            asked, said = source.poll()
            requests += asked
            if said is not None and math.isfinite(said.forward + said.lateral + said.yaw):
                self._heard[index], self._fallback = (now, self._clip(said)), Velocity()
                self.obeys_order = False
        for time, said in self._heard:
            if (share := min(1.0, (time + HOLD + FADE - now) / FADE)) > 0:
                faded = Velocity(share * said.forward, share * said.lateral, share * said.yaw)
                return requests, faded
        return requests, self._fallback

    def _clip(self, velocity: Velocity) -> Velocity:
        limits = self._limits
        return Velocity(
            max(-limits.forward, min(limits.forward, velocity.forward)),
            max(-limits.lateral, min(limits.lateral, velocity.lateral)),
            max(-limits.yaw, min(limits.yaw, velocity.yaw)),
        )
