"""Steering from a terminal. The robot moves while a key is held."""

import math
import os
import re
import select
import termios
import time
import tty
from collections.abc import Callable, Sequence
from contextlib import suppress

from sbip.bridge.steering import FADE, HOLD, Request
from sbip.core.signals import Velocity

HELP = (
    "Enter: arm, then walk or stand · Space: STOP · u: get up · l: lie down\n"
    "hold w/s: forward, back · a/d: left, right · q/e: turn, or steer if it walks · arrows: drive\n"
    "x: halt · 1 to 9, + and -: set the speed · z: lie down and quit"
)
_REQUESTS = {
    b"\n": Request.NEXT,
    b"\r": Request.NEXT,
    b" ": Request.STOP,
    b"u": Request.STAND_UP,
    b"l": Request.LIE_DOWN,
    b"z": Request.QUIT,
}
_WAYS = {
    b"w": (1.0, 0.0),
    b"s": (-0.75, 0.0),
    b"a": (0.0, 0.5),
    b"d": (0.0, -0.5),
    b"x": (0.0, 0.0),
}
_TURNS = {b"q": 0.6, b"e": -0.6}  # rad/s
_NUDGES = {b"+": 1, b"=": 1, b"-": -1}
_TENTHS = 4  # of a m/s, at first
_ARROWS = {b"A": b"w", b"B": b"s", b"C": b"e", b"D": b"q"}
_KEY = re.compile(rb"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)


class Keyboard:
    """Takes keys from a terminal one by one, until closed.

    What was typed before the first poll is dropped: a stray Enter must not arm the robot.
    A terminal repeats only the last key pressed, so a turn carries on the walk that it interrupts.
    """

    def __init__(
        self, terminal: int, fastest: float = 1.5, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._terminal, self._fastest, self._clock = terminal, fastest, clock
        self.speed, self._way, self._turn = min(_TENTHS / 10, fastest), (0.0, 0.0), 0.0
        self._steered = -math.inf
        self._settings = termios.tcgetattr(terminal)
        self._open, self._polled = True, False
        tty.setcbreak(terminal, termios.TCSAFLUSH)

    def poll(self) -> tuple[Sequence[Request], Velocity | None]:
        if not self._polled:
            self._polled = True
            termios.tcflush(self._terminal, termios.TCIFLUSH)
        if not (self._open and select.select([self._terminal], [], [], 0)[0]):
            return (), None
        try:
            typed = os.read(self._terminal, 256)
        except OSError:
            typed = b""
        if not typed:  # the terminal has gone, and the stop key with it
            self._open = False
            return (Request.STOP, Request.QUIT), None
        keys = [_ARROWS.get(k[-1:]) if len(k) > 1 else k.lower() for k in _KEY.findall(typed)]
        said = [velocity for key in keys if key and (velocity := self._steer(key)) is not None]
        requests = [_REQUESTS[key] for key in keys if key in _REQUESTS]
        if requests:
            self._steered = -math.inf
        return requests, said[-1] if said else None

    def _steer(self, key: bytes) -> Velocity | None:
        now = self._clock()
        moves = now < self._steered + HOLD + FADE / 2
        if key in _WAYS:
            self._way, self._turn = _WAYS[key], 0.0
        elif key in _TURNS:
            self._way, self._turn = self._way if moves else (0.0, 0.0), _TURNS[key]
        elif key in _NUDGES or key.isdigit():
            tenths = round(10 * self.speed) + _NUDGES[key] if key in _NUDGES else int(key)
            self.speed = min(max(tenths, 1) / 10, self._fastest)
            if not moves:
                return None
        else:
            return None
        self._steered = now
        return Velocity(self.speed * self._way[0], self.speed * self._way[1], self._turn)

    def close(self) -> None:
        with suppress(termios.error):
            termios.tcsetattr(self._terminal, termios.TCSAFLUSH, self._settings)
