"""Footfalls become stretches of like ground, and those a `[ground]` table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.ndimage import median_filter

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array
from sbip.field.footfalls import Footfalls, distances, footfalls
from sbip.field.motion import Motion, motions_of
from sbip.recordings.recording import Recording
from sbip.soil.laws import sphere_in_sand
from sbip.soil.shape import MAX_REGIONS

FIRM_RATIO = 0.015
"""The sinkage ratio below which the legs cannot tell ground from a floor."""
_LEAST_STEPS = 6
_LEAST_RATE = 190.0  # Hz: a foot takes its load in a few hundredths of a second
_UNLIKE = math.log(1.5)
# By the sinkage ratio, the share of its sinking that springs give a foot back, and sand does not.
# Deep springs lag behind a rising foot; in shallow sand, the leg's own flex comes back.
_YIELDING = (0.1, 0.2), (0.37, 0.25)
_STEEPER = 1.65  # sand's slope under a step over its secant to half the weight, in simulated trots
_HALF_WIDTH = 1.5  # standing heights to each side of the path, for which a stretch speaks


@dataclass(frozen=True)
class Stretch:
    """From `start` to `end` along the path, with the medians of its steps."""

    start: float
    end: float
    stiffness: float
    damping: float
    firm: bool
    steps: int
    hardness: float | None = None
    """Of the sand that it is like, N/cm³; None if it springs back."""

    @property
    def name(self) -> str:
        if self.hardness:
            return f"sand of hardness {self.hardness:.2g}"
        return "hard" if self.firm else f"soft, of {float(f'{self.stiffness:.2g}'):g} N/m"

    @property
    def keys(self) -> dict[str, Any]:
        if self.firm:
            return {"material": "rigid"}
        if self.hardness:
            return {"law": "granular", "hardness": float(f"{self.hardness:.3g}")}
        figures = {"stiffness": self.stiffness, "damping": max(self.damping, 1e-3)}
        return {key: float(f"{value:.3g}") for key, value in figures.items()}


@dataclass(frozen=True)
class Survey:
    steps: Footfalls
    usual: Stretch
    """The ground of the median step, over the whole walk."""
    stretches: list[Stretch]
    table: dict[str, Any]
    """A scenario's `[ground]`: the usual ground, with patches where the path left it."""
    firm_above: float
    """N/m."""

    def to_toml(self) -> str:
        lines = []
        for heading, keys in (
            ("[ground]", self.table),
            *(("\n[[ground.patches]]", patch) for patch in self.table.get("patches", [])),
        ):
            lines += [heading, *(f"{k} = {v!r}" for k, v in keys.items() if k != "patches")]
        return "\n".join(lines).replace("'", '"') + "\n"


def survey(recording: Recording, motions: Sequence[Motion] | None = None) -> Survey:
    """`motions` spares estimating them again."""
    if (rate := recording.rate) < _LEAST_RATE:
        raise InputError(f"it has {rate:.0f} rows a second, and feeling the ground takes 200")
    robot, motions = recording.robot, motions or motions_of(recording)
    steps = footfalls(motions, robot)
    if len(steps.time) < _LEAST_STEPS:
        raise InputError(f"it has {len(steps.time)} steps; feeling the ground takes {_LEAST_STEPS}")
    load = robot.mass * GRAVITY / 2
    firm_above = load / (FIRM_RATIO * robot.standing_height)
    order = np.argsort(steps.along, kind="stable")
    along, stiffness, damping = steps.along[order], steps.stiffness[order], steps.damping[order]
    level = np.log(stiffness.clip(max=1.5 * firm_above))
    places = np.r_[along[0], (along[1:] + along[:-1]) / 2, along[-1]]

    def stretch(rows: Any, start: float, end: float) -> Stretch:
        k, c = float(np.median(stiffness[rows])), float(np.median(damping[rows]))
        least = np.interp(load / k / robot.standing_height, *_YIELDING)
        yields = k <= firm_above and np.mean(steps.rebound[order][rows] < least) > 0.5
        sand = load / float(sphere_in_sand(_STEEPER * load / k, robot.foot_radius))
        count, hardness = len(stiffness[rows]), sand if yields else None
        return Stretch(float(start), float(end), k, c, k > firm_above, count, hardness)

    # The median of all would lie at the edge of the commonest ground's spread, or between grounds.
    middle = np.sort(level)[len(level) // 2]
    usual = stretch(np.abs(level - middle) < _UNLIKE, along[0], along[-1])
    stretches = [stretch(slice(a, b), places[a], places[b]) for a, b in pairwise(_edges(level))]
    patches = [
        each.keys | box
        for each in stretches
        if not (each.firm and usual.firm)
        and (
            abs(math.log(each.stiffness / usual.stiffness)) > _UNLIKE / 2
            or each.keys.keys() != usual.keys.keys()
        )
        for box in _boxes(steps.path, each.start, each.end, _HALF_WIDTH * robot.standing_height)
    ]
    table = usual.keys | ({"patches": patches[:MAX_REGIONS]} if patches else {})
    return Survey(steps, usual, stretches, table, firm_above)


def _edges(level: Array) -> list[int]:
    """Where stretches begin, and the end. Like or short neighbours merge, the most alike first."""
    smooth = median_filter(level, 5, mode="mirror")
    edges = [0]
    for row in range(1, len(level)):
        if abs(smooth[row] - np.median(smooth[edges[-1] : row][-200:])) > _UNLIKE:
            edges.append(row)
    edges.append(len(level))
    levels = [np.median(level[a:b]) for a, b in pairwise(edges)]
    while len(levels) > 1:
        gaps, short = np.abs(np.diff(levels)), np.diff(edges) < _LEAST_STEPS
        mergeable = np.where((gaps < _UNLIKE) | short[1:] | short[:-1], gaps, np.inf)
        if np.isinf(mergeable[at := int(mergeable.argmin())]):
            break
        del edges[at + 1]
        levels[at : at + 2] = [np.median(level[edges[at] : edges[at + 1]])]
    return edges


def _boxes(path: Array, start: float, end: float, half_width: float) -> Iterator[dict[str, float]]:
    """Rectangles that cover a strip along the path. A slanting or bent strip takes several."""
    if len(path) < 2 or end - start < 0.02:
        return
    known, wanted = distances(path), np.linspace(start, end, 9)
    leg = np.searchsorted(known, wanted).clip(1, len(path) - 1)
    ways = (path[leg] - path[leg - 1]) / (known[leg] - known[leg - 1])[:, None]
    centres = path[leg] + ways * (wanted - known[leg])[:, None]  # feet reach past the path's ends
    sideways = half_width * ways[:, ::-1] * (-1, 1)
    corners = np.vstack([centres + sideways, centres - sideways])
    low, high = corners.min(axis=0), corners.max(axis=0)
    if end - start > 2 * half_width and np.prod(high - low) > 3 * half_width * (end - start):
        yield from _boxes(path, start, (start + end) / 2, half_width)
        yield from _boxes(path, (start + end) / 2, end, half_width)
    else:
        sides = {"x_min": low[0], "x_max": high[0], "y_min": low[1], "y_max": high[1]}
        yield {name: round(float(value), 2) + 0.0 for name, value in sides.items()}
