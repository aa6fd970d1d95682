"""What a controller is asked between its steps, which a log keeps so that a replay can ask too."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from sbip.control import adapter
from sbip.core.errors import unknown_choice
from sbip.core.signals import Fix

_NAMES = ("reset", "stand_up", "lie_down", "locate")

Call = list[Any]
"""The number of steps before it, its name, and for `locate` the fix as a table."""


class Calls:
    """Makes each call, and hands it to `keep`. Whoever steps the controller counts `steps`."""

    def __init__(self, controller: Any, keep: Callable[[Call], object] = lambda _: None) -> None:
        self._controller, self.keep, self.steps = controller, keep, 0

    def __call__(self, name: str, fix: Fix | None = None) -> Any:
        if fix is None:
            self.keep([self.steps, name])
        else:
            position = None if fix.position is None else fix.position.tolist()
            self.keep([self.steps, name, asdict(fix) | {"position": position}])
        if name == "reset":
            return adapter.reset(self._controller)
        method = getattr(self._controller, name, None)
        return method and (method() if fix is None else method(fix))


def by_step(kept: list[Call]) -> dict[int, list[tuple[str, Fix | None]]]:
    """Arguments for `Calls`. A log may name no other method."""
    due = defaultdict(list)
    for steps, name, *fix in kept:
        if name not in _NAMES:
            raise unknown_choice("call", name, _NAMES)
        due[int(steps)].append((name, Fix(**fix[0]) if name == "locate" else None))
    return due
