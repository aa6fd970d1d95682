"""Whether ground keeps a print, and how readily it yields, from one slow, firm press."""

from dataclasses import dataclass

import numpy as np

from sbip.probe.foot import FootPress
from sbip.soil.laws import depth_bearing, sphere_in_sand

__all__ = ["Yielding", "find_yielding"]

_FROM, _TO = 0.72, 0.87  # extra force, as shares of the steady load: past any that came before
_RAMP, _HOLD = 0.6, 0.3  # s
_LEAST = 2e-4  # m: a print that is shallower is not told from a joint's play


@dataclass(frozen=True)
class Yielding:
    stiffness: float
    """The slope of force against sinkage in fresh soil, N/m."""
    footprint: float
    """How much deeper the press left the foot, m."""
    hardness: float
    """Of the sand with that slope under that load, N/cm³."""


def find_yielding(press: FootPress, rate: int) -> Yielding | None:
    """Press from one load to a higher one and back. Soil does not follow the foot back up."""
    holds, level = [], 0.0
    # Each hold is reached from below, so that the joints' friction acts alike in all three.
    for share in (_FROM, _TO, 0.0, _FROM):
        eased = (1 - np.cos(np.linspace(0, np.pi, round(_RAMP * rate)))) / 2
        press.run(level + (share * press.load - level) * eased)
        level = share * press.load
        holds.append(press.run(np.full(round(2 * _HOLD * rate), level))[round(_HOLD * rate) :, :2])
    before, pressed, _, after = np.mean(holds, axis=1)
    noise = holds[3][:, 1].std() / np.sqrt(len(holds[3]))
    (force, sinkage), (force_left, kept) = pressed - before, after - before
    if force <= 0 or kept - force_left * sinkage / force < max(sinkage / 2, _LEAST, 6 * noise):
        return None
    # Of the four feet in the twist only the pressed diagonal sinks, so it sinks twice as far.
    stiffness, load = force / (2 * sinkage), press.load * (1 + (_FROM + _TO) / 2)

    def force_over_slope(depth: float) -> float:
        here, deeper = sphere_in_sand(depth * np.array([1, 1.001]), press.foot_radius)
        return float(0.001 * depth * here / (deeper - here))

    depth = depth_bearing(load / stiffness, force_over_slope)
    hardness = load / float(sphere_in_sand(depth, press.foot_radius))
    return Yielding(float(stiffness), float(2 * kept), hardness)
