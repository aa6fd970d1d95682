"""Waypoints, and the velocity that follows the straight lines between them."""

import cmath
import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from sbip.core.errors import InputError, require_between
from sbip.core.signals import Array, Velocity

MAX_POINTS = 1000
_RETURN = 1.5  # 1/s: sideways speed for each metre off the line
_TURN, _FASTEST_TURN = 2.0, 0.8  # 1/s and rad/s
_SLOWING = 1.5  # 1/s: speed for each metre left before a corner or the end
_SLOWEST = 0.25  # m/s: learned policies stand still when asked for much less
_MOST_SIDEWAYS = 0.25  # m/s
_REACHED = 0.05  # m


@dataclass(frozen=True, kw_only=True)
class Route:
    """The `[route]` table. Its first line runs from the robot's start to the first point."""

    points: tuple[tuple[float, float], ...]
    """Pairs of x and y in the world."""
    speed: float = 0.5
    tolerance: float = 0.5
    """How near the last point the robot must truly end, to count as arrived."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.points) <= MAX_POINTS:
            raise InputError(f"points must be 1 to {MAX_POINTS} pairs, such as [[2.0, 0.0]]")
        require_between(self, -1e8, 1e8, "points")
        require_between(self, 0.05, 5, "speed")
        require_between(self, _REACHED, 100, "tolerance")

    def corners(self, start: Any) -> list[complex]:
        """With the start, and without points that repeat the one before."""
        places = [complex(*point) for point in (start, *self.points)]
        return places[:1] + [b for a, b in pairwise(places) if a != b]

    def seen_from(self, start: Any, heading: float) -> "Route":
        """The same route, with its origin at the start and x ahead."""
        moved = ((complex(*p) - complex(*start)) * cmath.rect(1, -heading) for p in self.points)
        return replace(self, points=tuple((place.real, place.imag) for place in moved))

    def length(self, start: Any) -> float:
        return sum(abs(b - a) for a, b in pairwise(self.corners(start)))

    def distances(self, start: Any, positions: Array) -> Array:
        """From each position to the nearest of the lines."""
        places, corners = positions[:, 0] + 1j * positions[:, 1], self.corners(start)
        nearest = np.abs(places - corners[0])
        for a, b in pairwise(corners):
            share = ((places - a) / (b - a)).real.clip(0, 1)
            nearest = np.minimum(nearest, np.abs(places - a - share * (b - a)))
        return nearest


class Follower:
    """The first pose that it is given, in any frame, is taken to be `start` on the route's map."""

    def __init__(self, route: Route, start: Any = (0.0, 0.0), heading: float = 0.0) -> None:
        self._speed, self._corners = route.speed, route.corners(start)
        self._heading, self._next, self._tolerance = heading, 1, route.tolerance
        self._frame: tuple[complex, complex] | None = None

    @property
    def finished(self) -> bool:
        return self._next == len(self._corners)

    def steer(self, q: Array) -> Velocity:
        x, y, _, i, j, k, w = q[:7].tolist()
        heading = math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k))
        if not math.isfinite(x + y + heading):
            return Velocity()
        if self._frame is None:
            self._frame = complex(x, y), cmath.rect(1, self._heading - heading)
        origin, turn = self._frame
        place, nose = (
            self._corners[0] + (complex(x, y) - origin) * turn,
            cmath.rect(1, heading) * turn,
        )
        while not self.finished:
            last, goal, *later = self._corners[self._next - 1 : self._next + 2]
            way = (goal - last) / abs(goal - last)
            left = (goal - place) / way  # along the line, and across it
            if left.real > _REACHED:
                sharpness = abs(cmath.phase((later[0] - goal) / way)) if later else math.pi
                return self._velocity(left, way / nose, sharpness)
            if (
                not later and abs(left.imag) > self._tolerance
            ):  # abreast of the end, as after a fall
                aside = 1j * math.copysign(_MOST_SIDEWAYS, left.imag) * way / nose
                return Velocity(aside.real, aside.imag)
            self._next += 1
        return Velocity()

    def _velocity(self, left: complex, way: complex, sharpness: float) -> Velocity:
        """`way` is in the heading frame. It goes on only as far as it faces that way."""
        at_corner = max(self._speed * _facing(sharpness), _SLOWEST)
        error = cmath.phase(way)
        onward = min(self._speed, at_corner + _SLOWING * left.real) * _facing(error)
        velocity = complex(onward, _clip(_RETURN * left.imag, _MOST_SIDEWAYS)) * way
        return Velocity(velocity.real, velocity.imag, _clip(_TURN * error, _FASTEST_TURN))


def _facing(angle: float) -> float:
    return max(math.cos(angle), 0.0) ** 4


def _clip(value: float, most: float) -> float:
    return max(-most, min(most, value))
