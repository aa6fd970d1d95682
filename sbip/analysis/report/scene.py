"""A quadruped in space: the playback's frames, and the view from above."""

import base64
from typing import Any

import numpy as np

from sbip.analysis.footprints import footprints_of
from sbip.analysis.locomotion_panels import attitude
from sbip.analysis.sight import Sightings, targets_of
from sbip.analysis.skeleton import cover_of, outline, posed_rows, relief_of
from sbip.core.log import Log
from sbip.core.signals import GRAVITY, LEGS, Array
from sbip.plots.figures import Figure, colour, figure, line, packed
from sbip.sim.marks import LIFT
from sbip.soil.footprints import FLOOR, RIM

_FRAME_INTERVAL = 0.02
_MAX_FRAMES = 4000
_MAX_MAPS = 150
_MAX_CELLS = 100_000
_MAX_PATH_POINTS = 10_000


def playback(log: Log) -> dict[str, Any] | None:
    """In the layout that playback.js reads. Positions are from the first base position."""
    rows = posed_rows(log, max(_FRAME_INTERVAL, np.ptp(log["time"]) / _MAX_FRAMES))
    if not len(rows):
        return None
    robot = log.meta["robot"]
    size, radius = robot["standing_height"], robot["foot_radius"]
    trunk, legs = outline(log, rows)
    feet, path = legs[:, :, 3], log["q"][rows, :3]

    low, high = path[:, :2].min(axis=0) - 4 * size, path[:, :2].max(axis=0) + 4 * size
    cell = max(size / 6, float(np.sqrt(np.prod(high - low) / _MAX_CELLS)))
    x, y = np.meshgrid(*map(np.arange, low, high + cell, [cell, cell]), indexing="ij")
    surface, prints = feet.copy(), np.empty((0, 5))
    if (relief := relief_of(log)) is not None:
        heights, soils = relief.height(x, y), relief.soil_index(x, y)
        surface[..., 2] = relief.height(feet[..., 0], feet[..., 1])
        prints = footprints_of(log)
        prints = np.insert(prints, 3, relief.height(prints[:, 1], prints[:, 2]), axis=1)
    else:
        surface[..., 2] = level = np.median(feet[..., 2].min(axis=1)) - radius
        heights, soils = np.full(x.shape, level), np.zeros(x.shape)

    forces = next((log[n][rows] for n in ("foot_force", "estimated_forces") if n in log), 0 * feet)
    arrows = surface + np.nan_to_num(forces) * size / (robot["mass"] * GRAVITY)
    sightings, cover = Sightings(log), cover_of(log)
    targets = targets_of(log, rows) if sightings else np.nan * feet
    per_leg = np.concatenate([legs, np.stack([surface, arrows, targets], axis=2)], axis=2)
    points = np.concatenate([trunk, per_leg.reshape(len(rows), -1, 3)], axis=1)
    return {
        "time": packed(log["time"][rows]),
        "points": packed(points - path[0]),
        "heights": packed(heights - path[0, 2]),
        "soils": packed(soils),
        "cover": packed(cover.depth(x, y, heights) if cover else []),
        "coverColour": cover and cover.colour,
        "maps": [
            _map(float(log["time"][sightings.rows[index]]), cells - path[0], size)
            for index in sightings.some(_MAX_MAPS)
            if min((cells := sightings.cells(index)).shape) > 1
        ],
        "prints": packed(prints - [0, *path[0], 0]),
        "printRadii": [FLOOR * radius, RIM * radius],
        "origin": (low - path[0, :2]).tolist(),
        "cell": cell,
        "shape": x.shape,
        "size": size,
        "footRadius": radius,
        "heading": float(attitude(log)[rows[0], 2]),
        "legs": LEGS,
        "colours": [colour(i) for i in range(len(LEGS))],
    }


def _map(time: float, cells: Array, size: float) -> dict[str, Any]:
    """A height is a byte: steps from the lowest, or 255 if it is unknown."""
    heights = cells[..., 2] + LIFT * size
    known = heights[np.isfinite(heights)] if np.isfinite(heights).any() else np.zeros(1)
    step = max(float(np.ptp(known)) / 254, 1e-6)
    steps = np.nan_to_num(np.rint((heights - known.min()) / step), nan=255).astype(np.uint8)
    return {
        "time": time,
        "first": [*cells[0, 0, :2].tolist(), float(known.min())],
        "along": (cells[0, 1, :2] - cells[0, 0, :2]).tolist(),
        "across": (cells[1, 0, :2] - cells[0, 0, :2]).tolist(),
        "columns": cells.shape[1],
        "step": step,
        "heights": base64.b64encode(steps.tobytes()).decode(),
    }


def _mosaic(sightings: Sightings) -> dict[str, Any]:
    (x, y), cell, heights = sightings.mosaic()
    return {
        "type": "heatmap",
        "z": packed(heights) | {"shape": f"{heights.shape[0]}, {heights.shape[1]}"},
        **{"x0": float(x), "dx": cell, "y0": float(y), "dy": cell},
        "colorscale": [[0, "#9c9178"], [1, "#f3ebd2"]],
        "colorbar": {"title": {"text": "Seen, m"}, "thickness": 12},
        "hovertemplate": "%{z:.3f} m<extra></extra>",
        "hoverongaps": False,
    }


def from_above(log: Log) -> Figure:
    rows = posed_rows(log, max(np.ptp(log["time"]) / _MAX_PATH_POINTS, 1e-3))
    base = log["q"][:, :2]
    name, centre = ("CoM", log["com"]) if "com" in log else ("base", base)
    traces = [_mosaic(sightings)] if (sightings := Sightings(log)) else []
    if "foot_force" in log:
        loads = log["foot_force"][rows, :, 2:]
        total = np.where(loads.sum(axis=1) > 1, loads.sum(axis=1), np.nan)
        pressure = (loads * log["foot_position"][rows, :, :2]).sum(axis=1) / total
        traces.append(line("ZMP", pressure[:, 0], pressure[:, 1], 5, width=0.8))
    traces.append(line(name, centre[rows, 0], centre[rows, 1], 6, width=2))
    if route := (scenario := log.meta.get("scenario", {})).get("route"):
        corners = np.array([scenario["start"]["position"], *route["points"]])
        traces.append(line("route", corners[:, 0], corners[:, 1], 2, dash="dash"))
    planned = "planned_zmp" in log
    if planned:
        # The controller's world drifts when its state is estimated: carry its plan with the base.
        drift = base - log["estimated_position"][:, :2]
        running = rows[log["planned_com"][rows].any(axis=1)]
        for label, channel, shade in (("ZMP", "planned_zmp", 4), ("CoM", "planned_com", 6)):
            path = log[channel][running, :2] + drift[running]
            traces.append(line(f"{label} planned", path[:, 0], path[:, 1], shade, dash="dash"))
    contacts = next((log[name] for name in ("contacts", "estimated_contacts") if name in log), None)
    for i, leg in enumerate(LEGS if contacts is not None else ()):
        landings = np.intersect1d(_landings(contacts, i), posed_rows(log, 0))
        if len(landings):
            traces.append(_footholds(leg, outline(log, landings)[1][:, i, 3], i, "circle"))
        if planned:
            before = _landings(log["planned_contacts"], i)[1:] - 1
            targets = log["planned_footholds"][before, i, :2] + drift[before]
            traces.append(_footholds(f"{leg} planned", targets, i, "circle-open"))
    return figure(traces, {"title": "x, m"}, {"title": "y, m", "scaleanchor": "x"}, height=420)


def _landings(contacts: Any, leg: int) -> np.ndarray:
    return np.flatnonzero(np.diff((contacts[:, leg] != 0).astype(int), prepend=0) > 0)


def _footholds(name: str, places: Array, shade: int, symbol: str) -> dict[str, Any]:
    marker = {"color": colour(shade), "symbol": symbol, "size": 11 if "open" in symbol else 7}
    x, y = packed(places[:, 0]), packed(places[:, 1])
    return {"name": name, "x": x, "y": y, "mode": "markers", "marker": marker}
