"""The time of a state. `tick` counts milliseconds in one simulator, and stays 0 in another."""

from collections.abc import Sequence
from itertools import pairwise

_WRAP = 2**32
_RESTART = 1000  # ms: a tick further than this from the last is a new count


def _advance(earlier: int, later: int) -> int:
    return (later - earlier + _WRAP // 2) % _WRAP - _WRAP // 2


def counts_milliseconds(ticks: Sequence[int], elapsed: float) -> bool:
    """Judge from the ticks of consecutive states, heard over `elapsed` seconds of the host."""
    steps = [step for pair in pairwise(ticks) if (step := _advance(*pair)) > 0]
    if not steps:
        return False
    pace = _advance(ticks[0], ticks[-1]) / (1000 * elapsed)
    # A simulator may run slowly. A counter of messages looks slow too, but goes up by one.
    return pace < 3 and (pace > 0.8 or min(steps) >= 2)


class RobotClock:
    """Seconds since the first state: the robot's if its tick can be trusted, else the host's."""

    def __init__(self, uses_tick: bool, tick: int, now: float) -> None:
        self.uses_tick = uses_tick
        self._tick, self._milliseconds = tick, 0
        self._start = self._heard = now

    def stamp(self, tick: int, now: float) -> float | None:
        """None for a state that is a repeat, or has been overtaken."""
        if not self.uses_tick:
            return now - self._start
        step = _advance(self._tick, tick)
        if -_RESTART < step <= 0:
            return None
        if abs(step) >= _RESTART:
            step = max(1, round(1000 * (now - self._heard)))
        self._tick, self._heard = tick, now
        self._milliseconds += step
        return self._milliseconds / 1000
