"""A profile as rows of text, in the units that people read: for the terminal and the report."""

from typing import Any

from sbip.profiler.tracking import AXES

HEADINGS = ("Measure", "x", "y", "z", "3-D")
MEASURES = {
    "rms_error": ("RMS error, mm", 1e3),
    "peak_error": ("Peak error, mm", 1e3),
    "initial_error": ("Initial error, mm", 1e3),
    "final_error": ("Final error, mm", 1e3),
    "delay": ("Delay, ms", 1e3),
    "gain": ("Gain", 1.0),
    "bias": ("Bias, mm", 1e3),
    "r_squared": ("R² of the fit", 1.0),
    "rms_jerk": ("RMS jerk, m/s³", 1.0),
    "peak_jerk": ("Peak jerk, m/s³", 1.0),
    "vibration_rms": ("Vibration, mm/s RMS", 1e3),
    "vibration_frequency": ("Spectral peak, Hz", 1.0),
}
VERDICTS = {True: "passed", False: "FAILED", None: "not checked"}
_DEGREES = 57.29577951308232


def figure(value: float | dict[str, Any] | None, scale: float = 1.0) -> str:
    """A number, or an interval as mean ± reach."""
    if isinstance(value, dict):
        if value["high"] is None:
            return figure(value["mean"], scale)
        return f"{figure(value['mean'], scale)} ± {(value['high'] - value['mean']) * scale:.2g}"
    return "–" if value is None else f"{value * scale:.4g}"


def measure_rows(table: dict[str, Any]) -> list[list[str]]:
    """From `Profile.to_table` or `over_repeats`."""
    groups = [*(table["axes"][axis] for axis in AXES), table["total"]]
    rows = [
        [label, *(figure(group.get(key), scale) for group in groups)]
        for key, (label, scale) in MEASURES.items()
        if key in groups[0]
    ]
    drift = table["rotation_drift"] or {}
    whole = {
        "Peak rotation drift, °": figure(drift.get("peak"), _DEGREES),
        "Final rotation drift, °": figure(drift.get("final"), _DEGREES),
        "Saturation, %": figure(table["saturation"], 100),
    }
    return rows + [[label, "", "", "", text] for label, text in whole.items() if text != "–"]


def extent(table: dict[str, Any]) -> str:
    timing, (start, end) = table["timing"], table["window"]
    size = f"{timing['rows']:,} rows at {timing['rate']:.5g} Hz over {timing['duration']:.6g} s"
    return f"{size}; measured from {start:.6g} to {end:.6g} s"


def remarks(table: dict[str, Any]) -> list[str]:
    """Why a delay was declined, and what was repaired."""
    reasons = {axis: table["axes"][axis]["reason"] for axis in AXES}
    declined = [f"no delay or gain for {axis}: {why}" for axis, why in reasons.items() if why]
    return [*declined, *table["notes"]]
