"""A measured force–sinkage curve, from the file that a press or a spreadsheet saves."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import read_text
from sbip.core.signals import Array
from sbip.soil.attachments import arrays_of, name_of
from sbip.soil.laws import STROKE_NODES, Soil, damping_for
from sbip.soil.spreadsheet import (
    FORCES,
    LENGTHS,
    is_number,
    number_in,
    rows_of,
    unit_in,
)

__all__ = ["has_stroke", "measured_soil", "read_curve"]

MAX_BYTES = 10_000_000
_MAX_POINTS = 2000  # that are kept
_NOISE = 0.02  # of the largest value: a dip that is smaller is levelled
_SLACK = 1e-3  # of the largest force: less is none
_DEEPEST = 2.0
_COLUMNS = (
    ("sinkage", r"sink|depth|displ|penetr|exten|deflec|travel|stroke|posit|indent", LENGTHS),
    ("force", r"force|load", FORCES),
)
_PRESSING = (
    "the sinkage goes back; keep one push, and its return if you like, in order",
    "the force falls as the foot sinks; a curve must rise or stay level",
)
_RETURNING = (
    "the sinkage grows again; keep one push, and its return if you like, in order",
    "the force rises as the foot comes back; it must fall or stay level",
)

Row = tuple[int, list[str]]


def read_curve(path: Path) -> list[Array]:
    """Sinkage in m and force in N, both rising from zero, then any force on the way back."""
    header, rows = _split(list(rows_of(read_text(path, MAX_BYTES))))
    if len(rows) < 2:
        raise InputError(
            "needs lines of two plain numbers, sinkage then force, with any units in a header"
        )
    lines = np.array([line for line, _ in rows])
    sinkage, force = (_column(rows, *found) for found in _columns(header, rows[0][1]))
    # Many presses count compression as negative.
    sinkage, force = (v if v.max() >= -v.min() else -v for v in (sinkage, force))
    if sinkage[0] > sinkage.max() - _NOISE * np.ptp(sinkage):
        lines, sinkage, force = lines[::-1], sinkage[::-1], force[::-1]
    if sinkage.max() > _DEEPEST:
        raise InputError(
            f"the sinkage reaches {sinkage.max():g} m; give the first column's unit in a header, "
            "such as: sinkage (mm), force (N)"
        )
    # A press may wait at its deepest while the force relaxes. That is part of the way back.
    deepest = sinkage >= (1 - _NOISE) * sinkage.max()
    has_return = not deepest[-1]
    turn = int(np.argmax(force * deepest)) + 1 if has_return else len(force)
    _require_steady(lines[:turn], sinkage[:turn], force[:turn], _PRESSING)
    _require_steady(lines[turn - 1 :], -sinkage[turn - 1 :], -force[turn - 1 :], _RETURNING)
    depths, first = np.unique(np.maximum.accumulate(sinkage[:turn]), return_index=True)
    forces = np.maximum.accumulate(force[:turn]).clip(0)[first]
    curve = [np.r_[0, values[depths > 0]] for values in (depths, forces)]
    if curve[1][-1] <= 0:
        raise InputError("never bears any load: it has no force at a sinkage above zero")
    if has_return:
        back = [np.minimum.accumulate(v[turn - 1 :])[::-1].clip(0) for v in (sinkage, force)]
        places = np.union1d(curve[0], back[0].clip(max=curve[0][-1]))
        curve = [places, np.interp(places, *curve)]
        # Short of where the stroke ends, it goes on to nothing at the surface.
        lower = np.interp(places, np.r_[0, back[0]], np.r_[0, back[1]])
        curve.append(np.minimum(lower, curve[1]))
    kept = np.unique(np.linspace(0, len(curve[0]) - 1, _MAX_POINTS).round().astype(int))
    return [np.array(curve)[:, kept]]


def _require_steady(lines: Array, sinkage: Array, force: Array, causes: tuple[str, str]) -> None:
    for values, cause in zip((sinkage, force), causes, strict=True):
        dips = np.maximum.accumulate(values) - values > _NOISE * np.abs(values).max()
        if dips.any():
            raise InputError(f"line {lines[dips.argmax()]}: {cause}")


def has_stroke(attached: str) -> bool:
    return len(arrays_of(attached, 1)[0]) > 2


def measured_soil(attached: str, load: float, foot_radius: float) -> Soil:
    curve = arrays_of(attached, 1)[0]
    sinkage, force = curve[:2]
    if force[-1] < load:
        raise InputError(
            f"the curve {name_of(attached)} never bears the robot: it ends at {force[-1]:.3g} N, "
            f"and a foot carries {load:.3g} N in a trot; check its unit, or press deeper"
        )
    last = int(np.searchsorted(force, load))
    stiffness = load / float(
        np.interp(load, force[last - 1 : last + 1], sinkage[last - 1 : last + 1])
    )
    damping = damping_for(0.2, stiffness, load)
    soil = Soil("curve", stiffness, damping, load, foot_radius, curve=curve[:2])
    if len(curve) == 2:
        return soil
    # The ground springs back to where the stroke's force ends.
    back = curve[2]
    rest = sinkage[np.flatnonzero(back <= _SLACK * force[-1])[-1]]
    rest = min(rest, 0.99 * sinkage[-1])
    borne = np.interp(np.linspace(rest, sinkage[-1], STROKE_NODES), sinkage, back)
    unloading = np.r_[0, np.interp(borne[1:-1], force, sinkage) / sinkage[-1], 1]
    return replace(soil, rebound=1 - rest / sinkage[-1], unloading=unloading)


def _split(rows: list[Row]) -> tuple[list[list[str]], list[Row]]:
    """The lines just above the table, and the table: the longest run of lines of numbers.

    Presses write their settings above it and their results below.
    """
    numeric = np.array([sum(map(is_number, cells)) >= 2 for _, cells in rows], bool)
    runs = np.flatnonzero(np.diff(numeric, prepend=False, append=False)).reshape(-1, 2)
    if not len(runs):
        return [], []
    first, last = runs[np.diff(runs).argmax()]
    # A run just beside it is more of the table, cut off by a bad line that must be reported.
    for start, end in runs[::-1]:
        first = start if 0 < first - end == 1 and any(map(is_number, rows[end][1])) else first
    last = max(
        [last, *(end for start, end in runs if start > last and is_number(rows[start][1][0]))]
    )
    while last < len(rows) and is_number(rows[last][1][0]):
        last += 1
    while first > 0 and is_number(rows[first - 1][1][0]):
        first -= 1
    return [cells for _, cells in rows[max(first - 2, 0) : first]], rows[first:last]


def _columns(header: list[list[str]], sample: list[str]) -> list[tuple[int, float]]:
    """The place of the sinkage and of the force, and what brings each to SI units."""
    numeric = [i for i, cell in enumerate(sample) if is_number(cell)]
    # Names may have their units on a line of their own, above or below.
    labels = {i: [cells[i] for cells in header if len(cells) >= max(numeric) + 1] for i in numeric}
    units = {i: next(filter(None, map(unit_in, labels[i][::-1])), None) for i in numeric}
    places: list[list[int]] = []
    for _, names, known in _COLUMNS:
        named = [i for i in numeric if re.search(names, " ".join(labels[i]), re.IGNORECASE)]
        by_unit = [i for i in numeric if units[i] in known]
        places.append([i for i in named if i in by_unit] or by_unit or named)
    foreign = any(units[i] not in (None, *LENGTHS, *FORCES) for i in numeric)
    for (what, names, _), place in zip(_COLUMNS, places, strict=True):
        heads = [cell for row in header for cell in row if re.search(names, cell, re.IGNORECASE)]
        if foreign and heads and not place:
            raise InputError(f"its {what}, {heads[0]!r}, must be plain numbers such as -1.5")
    if len(numeric) == 2:
        swapped = places[0] == numeric[1:] or places[1] == numeric[:1]
        places = [[i] for i in (numeric[::-1] if swapped else numeric)]
    found = []
    for (what, _, known), place in zip(_COLUMNS, places, strict=True):
        if len(place) != 1:
            raise InputError(
                f"which of its {len(numeric)} columns is the {what}? Keep two, or head them as: "
                "sinkage (mm), force (N)"
            )
        unit = units[place[0]]
        if unit is not None and unit not in known:
            raise unknown_choice(f"unit of {what}", unit, known)
        found.append((place[0], known[unit] if unit else 1.0))
    return found


def _column(rows: list[Row], place: int, scale: float) -> Array:
    cells = [(cells[place] if place < len(cells) else "", line) for line, cells in rows]
    marked = [(cell, line) for cell, line in cells if re.search(r"[.,]", cell)]
    # 1,200 is a thousand in some countries and about one in others.
    doubtful = [each for each in marked if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", each[0])]
    if doubtful and not any("," in cell for cell, _ in set(marked) - set(doubtful)):
        cell, line = doubtful[0]
        raise InputError(f"line {line}: {cell} is ambiguous; save it without a thousands mark")
    return scale * np.array([number_in(cell, line) for cell, line in cells])
