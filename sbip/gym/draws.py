"""Scenario keys that are drawn anew for each episode."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from sbip.core.editable import merged
from sbip.core.errors import InputError
from sbip.scenario import Scenario

_FIXED = ("robot", "controller", "seed")


class Draws:
    """A tuple is a uniform range, a list is a choice, and a function is given the generator."""

    def __init__(self, scenario: Scenario, ranges: Mapping[str, Any]) -> None:
        self._scenario, self._ranges = scenario, dict(ranges)
        for key, given in self._ranges.items():
            if key.partition(".")[0] in _FIXED:
                raise InputError(f"randomize cannot draw {key}, nor any of: {', '.join(_FIXED)}")
            if not (callable(given) or _is_range(given) or (isinstance(given, list) and given)):
                raise InputError(
                    f"randomize[{key!r}] must be a tuple (low, high), a list of choices, or a "
                    f"function of a NumPy generator, not {given!r:.60}"
                )
        # A bad value is refused now, and not hours into training.
        usual = self._values(np.random.default_rng(0))
        for key, given in self._ranges.items():
            for value in [usual[key]] if callable(given) else given:
                scenario.with_values(merged(usual | {key: value}))

    def __call__(self, random: np.random.Generator) -> Scenario:
        seed = int(random.integers(2**31))
        return self._scenario.with_values(merged(self._values(random)) | {"seed": seed})

    def _values(self, random: np.random.Generator) -> dict[str, Any]:
        return {key: _draw(given, random) for key, given in self._ranges.items()}


def _is_range(given: Any) -> bool:
    numbers = isinstance(given, tuple) and all(isinstance(each, Real) for each in given)
    return numbers and len(given) == 2 and given[0] <= given[1]


def _draw(given: Any, random: np.random.Generator) -> Any:
    if callable(given):
        return given(random)
    return random.uniform(*given) if _is_range(given) else given[random.integers(len(given))]
