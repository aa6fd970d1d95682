"""When a controller is told its motors' temperatures: alike in a run and in its replay."""

from typing import Any

import numpy as np

from sbip.core.signals import Array

_STEPS = 250  # between tellings: a motor takes minutes to warm


def spare_motors(controller: Any, temperatures: Array | None, steps: int) -> None:
    """Call it before each step, with the number of those that went before."""
    if steps % _STEPS or temperatures is None or not hasattr(controller, "spare_motors"):
        return
    if np.isfinite(temperatures).all():
        controller.spare_motors(temperatures)
