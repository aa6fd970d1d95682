"""What is worth plotting in a recording."""

from sbip.core.signals import Array
from sbip.plots.panels import Panel, Series, thin
from sbip.profiler.tracking import AXES, Track

_KEPT = 200_000  # samples of a derived signal; more than any plot draws


def track_panels(track: Track) -> dict[str, Panel]:
    time, origin = track.time, (track.actual if track.reference is None else track.reference)[0]
    positions, errors = [], []
    for i, axis in enumerate(AXES):
        actual = track.actual[:, i]
        positions.append(Series(axis, *thin(time, actual - origin[i], _KEPT), i, scale=1e3))
        if track.reference is not None:
            reference = track.reference[:, i]
            wanted = thin(time, reference - origin[i], _KEPT)
            positions.append(Series(f"{axis} reference", *wanted, i, "dash", 1e3))
            errors.append(Series(axis, *thin(time, actual - reference, _KEPT), i, scale=1e3))
    panels = {
        "position": Panel("Position from the start", "mm", positions),
        "error": Panel("Position error", "mm", errors),
        "velocity": Panel("Velocity", "mm/s", _per_axis(time, track.velocity, 1e3)),
        "commanded": Panel("Commanded force", "N", _per_axis(time, track.commanded_force)),
        "contact": Panel("Contact force", "N", _per_axis(time, track.contact_force)),
    }
    return {name: panel for name, panel in panels.items() if panel.series}


def _per_axis(time: Array, values: Array | None, scale: float = 1.0) -> list[Series]:
    if values is None or not values.any():
        return []
    return [Series(axis, time, values[:, i], i, scale=scale) for i, axis in enumerate(AXES)]
