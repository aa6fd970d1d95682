"""Signals, turned into a reason to stop that the loop reads between two commands."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sbip.core.errors import RunError

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class Interrupts:
    def __init__(self) -> None:
        self.reason: str | None = None
        self._raises = False
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> "Interrupts":
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                # nohup asks that a hang-up be ignored.
                if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                    self._previous[number] = signal.signal(number, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    @contextmanager
    def raising(self) -> Iterator[None]:
        """Within this, a signal raises `RunError`: for waits during which nothing is driven."""
        self._raises = True
        try:
            yield
        finally:
            self._raises = False

    def _handle(self, number: int, _frame: object) -> None:
        name = "Ctrl-C" if number == signal.SIGINT else signal.Signals(number).name
        self.reason = self.reason or f"interrupted by {name}"
        if self._raises:
            self._raises = False
            raise RunError(self.reason)
