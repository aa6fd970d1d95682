"""Height maps on their way into the controller's view."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sbip.control.records import Records
from sbip.core.errors import InputError
from sbip.core.signals import Array, HeightMap
from sbip.estimation.view import OLDEST_MAP, place_map, take_rows
from sbip_kernels.compiled import kernel
from sbip_kernels.linking import Call

_EARLIEST = -0.1  # s: two clocks that are meant to be one may differ by this much


@kernel
def take_map(heights: Array, frame: Array, r: Records) -> bool:
    """A part of it. True once it is all in."""
    view = r.relief.seen
    if view.rows_left == 0:
        place_map(heights, frame, r.body, r.estimate, r.trail, view)
    return take_rows(heights, view)


def map_call(r: Records) -> Call:
    return take_map, np.zeros((1, 1)), np.zeros(1), r


@dataclass
class Maps:
    """The one that is being taken in, and the newest since."""

    taking: tuple[Array, Array] | None = None
    waiting: HeightMap | None = None

    def offer(self, seen: HeightMap, r: Records) -> bool:
        if not isinstance(seen, HeightMap):
            raise InputError(f"see takes a sbip.HeightMap, not {seen!r:.40}")
        if r.reading.ticks > 0 and not _is_timely(seen, r):
            return False
        if self.waiting is None or seen.time >= self.waiting.time:
            self.waiting = seen
        return True

    def advance(self, take: Callable[[Array, Array, Records], bool], r: Records) -> None:
        if self.taking is None and (seen := self.waiting) is not None:
            self.waiting = None
            if _is_timely(seen, r):
                x, y, z, w = seen.base_orientation.tolist()
                yaw = math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
                base = *(seen.base_position[:2] - seen.origin), seen.base_position[2]
                frame = np.array([seen.time, seen.cell, *base, math.cos(yaw), math.sin(yaw)])
                self.taking = np.ascontiguousarray(seen.heights), frame
        if self.taking is not None and take(*self.taking, r):
            self.taking = None


def _is_timely(seen: HeightMap, r: Records) -> bool:
    """Nor may it be older than the last that was taken."""
    view, now = r.relief.seen, r.reading.time
    overtaken = view.cell > 0 and seen.time < view.time <= now
    return _EARLIEST <= now - seen.time <= OLDEST_MAP and not overtaken
