"""The pace on a flight of stairs, where the treads set the length of a stride."""

import math

from sbip.planning.records import Outlook
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel

_QUICKEST = 1.6  # time scales, for a stride
_EASY_RISE = 0.6  # of the height: what a foot climbs in one stride with range to spare
_SPARE = 0.6  # of the pace, on steps half as tall as the tallest
_DESCENDING = 0.75  # of the speed upward: faster, the trunk outruns the front feet that brake it


@kernel
def flight_speed(rise: float, rising: bool, tread: float, tallest: float, body: Body) -> float:
    """A step that may come anywhere in a stride is taken slowly. With a `tread` to each stride,
    it is a matter of how soon a foot can rise, and of the range left up to the `tallest`."""
    period = max(_QUICKEST * body.time_scale, 4 * rise / body.lift_speed)
    in_step = min(tread / period, _SPARE * body.pace * (tallest / rise - 1))
    return max(body.climbing / rise, in_step) * (1.0 if rising else _DESCENDING)


@kernel
def longest_period(speed: float, body: Body, outlook: Outlook) -> float:
    """In a longer one, a foot would now and then have to take one more step at once."""
    rise = max(outlook.step[0], outlook.step[1], outlook.step[2], outlook.step[3])
    if outlook.tread * rise * speed == 0:
        return math.inf
    treads = max(math.floor(_EASY_RISE * body.height / rise), 1)
    return max(treads * outlook.tread / speed, _QUICKEST * body.time_scale)


@kernel
def tallest_stride(leg: int, body: Body, outlook: Outlook) -> float:
    """How far a foot is meant to climb at most: one tall step, or a few low ones.

    Going down there is no such bound: a front foot may need two treads to brake the trunk.
    """
    return max(1.25 * outlook.step[leg], _EASY_RISE * body.height)
