"""Footfalls become stretches of like ground, and those a `[ground]` table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array
from sbip.field.footfalls import Footfalls, distances, firm_stiffness, footfalls
from sbip.field.motion import Motion, motions_of
from sbip.recordings.recording import Recording
from sbip.soil.granular import sphere_in_sand
from sbip.soil.materials import sand_of
from sbip.soil.shape import MAX_REGIONS

_LEAST_STEPS = 6
_LEAST_RATE = 190.0  # Hz: a foot takes its load in a few hundredths of a second
_ALIKE = math.log(1.22)  # stretches that differ by less are the same ground
# What counts against a stretch: up to 1 for a step's figure, once that is off by this factor;
_WILD = math.log(2)
_OTHER_LAW = 0.5  # a step that fits the other law;
_CHANGE = 3.0  # and its beginning, so that a few wild steps make no stretch.
_HALF_WIDTH = 1.5  # standing heights to each side of the path, for which a stretch speaks


@dataclass(frozen=True)
class Stretch:
    """From `start` to `end` along the path, with the medians of its steps.

    Sand has the stiffness and the damping of the spring that sinks as deep under half the weight.
    """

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
    """In sand their stiffness is as a stretch's is."""
    usual: Stretch
    """The ground on which most steps fell, over the whole walk."""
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
    load, firm_above = robot.mass * GRAVITY / 2, firm_stiffness(robot)
    levels = np.log([steps.stiffness.clip(max=1.5 * firm_above), steps.hardness])
    along = steps.along
    places = np.r_[along[0], (along[1:] + along[:-1]) / 2, along[-1]]
    laws, figures = _grounds(levels, steps.yields)

    def stretch(rows: NDArray[np.int64], start: float, end: float) -> Stretch:
        k, c, hardness = (
            float(np.median(each[rows]))
            for each in (steps.stiffness, steps.damping, steps.hardness)
        )
        if not laws[rows[0]]:
            return Stretch(float(start), float(end), k, c, k > firm_above, len(rows))
        sand = sand_of(hardness, load, robot.foot_radius).nominal()
        figures = sand.stiffness, sand.damping, False, len(rows), hardness
        return Stretch(float(start), float(end), *figures)

    edges = np.flatnonzero(np.diff(laws) | (np.diff(figures) != 0)) + 1
    stretches = [
        stretch(np.arange(a, b), places[a], places[b]) for a, b in pairwise([0, *edges, len(laws)])
    ]
    alike = [(laws == laws[row]) & (np.abs(figures - figures[row]) < _ALIKE) for row in (0, *edges)]
    commonest = max(alike, key=np.sum)
    usual = stretch(np.flatnonzero(commonest), along[0], along[-1])
    patches = [
        each.keys | box
        for each, row in zip(stretches, (0, *edges), strict=True)
        if not ((each.firm and usual.firm) or commonest[row])
        for box in _boxes(steps.path, each.start, each.end, _HALF_WIDTH * robot.standing_height)
    ]
    table = usual.keys | ({"patches": patches[:MAX_REGIONS]} if patches else {})
    depths = np.geomspace(1e-4, 10, 200)
    sunk = np.interp(load / steps.hardness, sphere_in_sand(depths, robot.foot_radius), depths)
    steps = replace(steps, stiffness=np.where(laws, load / sunk, steps.stiffness))
    return Survey(steps, usual, stretches, table, firm_above)


def _grounds(levels: Array, yields: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], Array]:
    """For each step, whether its stretch is sand, and the logarithm of that stretch's figure.

    `levels` are those of the steps as springs, then as sand. Viterbi's algorithm finds the
    stretches against which the least counts.
    """
    grids = [np.arange(row.min(), row.max() + 0.05, 0.05) for row in levels]
    laws, figures = np.repeat([0, 1], [len(grid) for grid in grids]), np.concatenate(grids)
    costs, choices = np.zeros(len(laws)), []
    for level, law in zip(levels.T, yields, strict=True):
        best = int(costs.argmin())
        stays = costs <= costs[best] + _CHANGE
        choices.append((best, stays))
        costs = np.where(stays, costs, costs[best] + _CHANGE) + _OTHER_LAW * (laws != law)
        costs += np.minimum(np.abs(figures - level[laws]) / _WILD, 1)
    states = [int(costs.argmin())]
    for best, stays in choices[:0:-1]:
        states.append(states[-1] if stays[states[-1]] else best)
    return laws[states[::-1]] > 0, figures[states[::-1]]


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
