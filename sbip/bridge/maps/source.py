"""Where maps come from, and what they are on their way to the controller."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.signals import Array, HeightMap

GO2 = "go2"
_TOPIC = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


@dataclass(frozen=True)
class MapSource:
    """The Go2's own map, or a GridMap's topic and layer with the topic of the base's pose."""

    topic: str = GO2
    layer: str = "elevation"
    pose: str = "/odom"

    def __post_init__(self) -> None:
        if self.topic != GO2 and not (self.topic[:1] == "/" and _TOPIC.fullmatch(self.topic)):
            raise InputError(
                f"--map must be go2, none, or a topic such as /elevation_map, not {self.topic!r}"
            )
        if not _TOPIC.fullmatch(self.pose):
            raise InputError(f"--map-pose must be a topic such as /odom, not {self.pose!r}")


class Dropped(Exception):
    """Why a map is not used. It has no figure that changes, so that a repeat can be told."""


class Grid(NamedTuple):
    """A `HeightMap` that has no pose yet. Its `stamp` is on its sender's clock."""

    stamp: float
    frame: str
    heights: NDArray[np.float32]
    cell: float
    origin: Array


class Sighting(NamedTuple):
    """A map, and the same packed for the log, which takes too long for a tick."""

    seen: HeightMap
    packed: dict[str, Any]
