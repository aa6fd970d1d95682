"""A ground law as a table over sinkage and its rate, so that any Python function can be one.

Nodes crowd towards zero. Interpolation is bilinear and carries on past the edges, so a
Kelvin–Voigt law is exact everywhere.
"""

import math

import numpy as np

from sbip.core.errors import InputError
from sbip.core.signals import Array
from sbip.soil.laws import Soil
from sbip_kernels.compiled import kernel

_DEPTHS = 512
_RATES = 16  # on each side of zero
_FASTEST = 8.0


def tabulate(soil: Soil, depth: float = 0.0) -> tuple[float, Array]:
    """The greatest sinkage in the table, which is at least `depth`, and the table."""
    span = max(soil.sinkage_under(16 * soil.load), depth)
    sinkage = span * np.linspace(0, 1, _DEPTHS + 1) ** 2
    spread = np.linspace(-1, 1, 2 * _RATES + 1)
    table = soil.force(*np.meshgrid(sinkage, _FASTEST * spread * abs(spread), indexing="ij"))
    if not np.isfinite(table).all():
        raise InputError(f"the ground law {soil.law!r} gives a force that is not finite")
    return span, table


@kernel
def look_up(table: Array, span: float, sinkage: float, rate: float) -> tuple[float, float, float]:
    """The force, and its slopes with sinkage and with rate."""
    i = int(min(_DEPTHS * math.sqrt(sinkage / span), _DEPTHS - 1))
    depth_step = span * (2 * i + 1) / _DEPTHS**2
    down = (sinkage - span * i * i / _DEPTHS**2) / depth_step
    ring = int(min(_RATES * math.sqrt(abs(rate) / _FASTEST), _RATES - 1))
    j = _RATES + ring if rate >= 0 else _RATES - 1 - ring
    rate_step = _FASTEST * (2 * ring + 1) / _RATES**2
    across = (rate - _FASTEST * (j - _RATES) * abs(j - _RATES) / _RATES**2) / rate_step
    slow = table[i, j] + down * (table[i + 1, j] - table[i, j])
    fast = table[i, j + 1] + down * (table[i + 1, j + 1] - table[i, j + 1])
    rise = (1 - across) * (table[i + 1, j] - table[i, j])
    rise += across * (table[i + 1, j + 1] - table[i, j + 1])
    return slow + across * (fast - slow), rise / depth_step, (fast - slow) / rate_step
