"""Steering from a terminal. The robot moves while a key is held."""

import os
import re
import select
import termios
import tty
from collections.abc import Sequence
from contextlib import suppress

from sbip.bridge.steering import Request
from sbip.core.signals import Velocity

HELP = (
    "Enter: arm, then walk or stand · Space: STOP · l: lie down · z: lie down and quit\n"
    "hold w/s: forward, back · a/d: left, right · q/e: turn · arrows: drive · x: halt"
)
_REQUESTS = {
    b"\n": Request.NEXT,
    b"\r": Request.NEXT,
    b" ": Request.STOP,
    b"l": Request.LIE_DOWN,
    b"z": Request.QUIT,
}
_VELOCITIES = {
    b"w": Velocity(forward=0.4),
    b"s": Velocity(forward=-0.3),
    b"a": Velocity(lateral=0.2),
    b"d": Velocity(lateral=-0.2),
    b"q": Velocity(yaw=0.6),
    b"e": Velocity(yaw=-0.6),
    b"x": Velocity(),
}
_ARROWS = {b"A": b"w", b"B": b"s", b"C": b"e", b"D": b"q"}
_KEY = re.compile(rb"\x1b[\[O][0-9;]*[@-~]|.", re.DOTALL)


class Keyboard:
    """Takes keys from a terminal one by one, until closed.

    What was typed before the first poll is dropped: a stray Enter must not arm the robot.
    """

    def __init__(self, terminal: int) -> None:
        self._terminal = terminal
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
        velocities = [_VELOCITIES[key] for key in keys if key in _VELOCITIES]
        requests = [_REQUESTS[key] for key in keys if key in _REQUESTS]
        return requests, velocities[-1] if velocities else None

    def close(self) -> None:
        with suppress(termios.error):
            termios.tcsetattr(self._terminal, termios.TCSAFLUSH, self._settings)
