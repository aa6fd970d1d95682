"""Hands maps to the controller between its steps, and tells the operator how they fare."""

import math
from collections import deque
from collections.abc import Callable
from typing import Any

from sbip.bridge.maps.source import Sighting
from sbip.core.maps import pack_map
from sbip.core.signals import HeightMap
from sbip.runner.calls import Calls

Maps = Callable[[float], HeightMap | Sighting | str | None]
"""Given the robot's time: a map that has come since the last call, or why one was dropped."""

_WINDOW = 2.0  # s over which maps are counted, and after which they are missed


class Sight:
    """`say` is told of each change, but a trouble that comes and goes does not flood it."""

    def __init__(
        self, maps: Maps, controller: Any, calls: Calls, say: Callable[[str], None]
    ) -> None:
        self._maps, self._controller, self._calls, self._say = maps, controller, calls, say
        self._arrivals: deque[float] = deque()
        self._trouble, self._troubled = "", -math.inf
        self._told, self._quiet_until = "", -math.inf
        self._first: float | None = None
        self.warning: str | None = None

    @property
    def rate(self) -> float:
        """Usable maps a second."""
        return len(self._arrivals) / _WINDOW

    def look(self, now: float, is_wanted: bool) -> None:
        """A controller wants maps only while it has the robot upright."""
        news = self._maps(now)
        if isinstance(news, HeightMap):
            news = Sighting(news, pack_map(news))
        if isinstance(news, Sighting) and is_wanted:
            self._calls.keep([self._calls.steps, "see", news.packed])
            if self._controller.see(news.seen) is False:
                news = "the controller finds it out of date"
        if isinstance(news, str):
            self._trouble, self._troubled = f"a map was dropped: {news}", now
        elif news is not None:
            self._arrivals.append(now)
        while self._arrivals and self._arrivals[0] < now - _WINDOW:
            self._arrivals.popleft()
        self._tell(now)

    def _tell(self, now: float) -> None:
        if self._first is None:
            self._first = now
        if now < self._troubled + _WINDOW:
            self.warning = self._trouble
        elif not self._arrivals and now > self._first + _WINDOW:
            self.warning = "no maps come, so it is blind"
        else:
            self.warning = None
        state = f"warning: {self.warning}" if self.warning else "maps come" * bool(self._arrivals)
        if state and state != self._told and now >= self._quiet_until:
            self._told, self._quiet_until = state, now + _WINDOW
            self._say(state)
