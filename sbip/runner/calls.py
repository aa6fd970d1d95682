"""What a controller is asked between its steps, which a log keeps so that a replay can ask too."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from sbip.control import adapter
from sbip.core.errors import InputError, unknown_choice
from sbip.core.maps import pack_map, unpack_map
from sbip.core.signals import Fix, HeightMap

_NAMES = ("reset", "stand_up", "lie_down", "locate", "see")

Call = list[Any]
"""The number of steps before it, its name, and for `locate` and `see` the argument as a table."""
Argument = Fix | HeightMap | dict[str, Any] | None
"""A map may be packed already. A replay's are, since a whole run's would fill the memory."""


class Calls:
    """Makes each call, and hands it to `keep`. Whoever steps the controller counts `steps`."""

    def __init__(self, controller: Any, keep: Callable[[Call], object] = lambda _: None) -> None:
        self._controller, self.keep, self.steps = controller, keep, 0

    def __call__(self, name: str, given: Argument = None) -> Any:
        if given is None:
            self.keep([self.steps, name])
        elif isinstance(given, Fix):
            position = None if given.position is None else given.position.tolist()
            self.keep([self.steps, name, asdict(given) | {"position": position}])
        elif isinstance(given, HeightMap):
            self.keep([self.steps, name, pack_map(given)])
        else:
            self.keep([self.steps, name, given])
            given = unpack_map(given)
        if name == "reset":
            return adapter.reset(self._controller)
        method = getattr(self._controller, name, None)
        return method and (method() if given is None else method(given))


def by_step(kept: list[Call]) -> dict[int, list[tuple[str, Argument]]]:
    """Arguments for `Calls`. A log may name no other method."""
    due = defaultdict(list)
    for steps, name, *tables in kept:
        if name not in _NAMES:
            raise unknown_choice("call", name, _NAMES)
        given: Argument = None
        if name == "locate":
            given = Fix(**tables[0])
        elif name == "see":
            if not tables:
                raise InputError("this log had no room for every height map, so it has no replay")
            given = dict(tables[0])
            unpack_map(given)  # so that damage is not taken for the controller's fault
        due[int(steps)].append((name, given))
    return due
