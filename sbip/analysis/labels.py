"""Plain names, units and digits for KPIs and settings, shared by reports, figures and tables."""

import json
import math
import re
import zlib
from collections.abc import Iterable, Mapping
from pathlib import PureWindowsPath
from typing import Any

from sbip.core.editable import dotted
from sbip.plots.panels import with_unit
from sbip.scenario.inputs import FILE_KEYS

# Each KPI's name, and the unit in which it is shown.
_KPIS = {
    "fell": ("Fell", ""),
    "falls": ("Falls", ""),
    "heading_rmse": ("Forward speed error, RMS", "m/s"),
    "lateral_rmse": ("Lateral speed error, RMS", "m/s"),
    "yaw_rate_rmse": ("Yaw rate error, RMS", "rad/s"),
    "slip": ("Foot slip", "m"),
    "slip_per_metre": ("Slip per metre", "m/m"),
    "cot": ("Cost of transport", ""),
    "distance": ("Distance", "m"),
    "duration": ("Duration", "s"),
    "mean_speed": ("Mean forward speed", "m/s"),
    "mean_lateral_speed": ("Mean lateral speed", "m/s"),
    "mean_yaw_rate": ("Mean yaw rate", "rad/s"),
    "progress_per_effort": ("Progress per effort", "m/s per (N·m)²"),
    "peak_torque_share": ("Peak torque", "% of limit"),
    "peak_speed_share": ("Peak joint speed", "% of limit"),
    "rms_torque_share": ("RMS torque, worst joint", "% of limit"),
    "energy_wh": ("Electrical energy", "Wh"),
    "arrived": ("Arrived", ""),
    "peak_sinkage": ("Peak sinkage", "mm"),
    "knee_clearance": ("Least knee clearance", "mm"),
    "trunk_clearance": ("Least trunk clearance", "mm"),
    "path_error": ("Peak path error", "mm"),
    "path_rmse": ("Path error, RMS", "mm"),
    "final_error": ("Final error", "mm"),
    "peak_force": ("Peak force", "N"),
    "mean_force": ("Mean force", "N"),
    "force_error": ("Peak force error", "N"),
    "force_rmse": ("Force error, RMS", "N"),
    "contacts": ("Contacts made", ""),
    "insertion": ("Insertion", "mm"),
    "saturation": ("Saturation", "%"),
    "active_at": ("Passive until", "s"),
    **{f"delay_{axis}": (f"Delay in {axis}", "ms") for axis in "xyz"},
    **{f"gain_{axis}": (f"Gain in {axis}", "") for axis in "xyz"},
    "rms_jerk": ("Jerk, RMS", "m/s³"),
    "vibration_rms": ("Vibration, RMS", "mm/s"),
    "rotation_drift": ("Rotation drift", "°"),
}
# The SI unit of each one that is not, and the factor from it.
_FROM_SI = {
    "mm": ("m", 1e3),
    "mm/s": ("m/s", 1e3),
    "ms": ("s", 1e3),
    "°": ("rad", 180 / math.pi),
    "%": ("", 100.0),
    "% of limit": ("of the limit", 100.0),
}
_HEADLINES = ("heading_rmse", "lateral_rmse", "slip_per_metre", "cot")
# By a key's last two parts, or else by its last.
_SETTING_UNITS = {
    **dict.fromkeys(("forward", "lateral", "upward", "max_speed", "speed"), "m/s"),
    **dict.fromkeys(("roughness", "roughness_length", "thickness", "height", "gap"), "m"),
    **dict.fromkeys(("duration", "time", "delay", "torque_lag"), "s"),
    **dict.fromkeys(("force", "max_force"), "N"),
    **dict.fromkeys(("command.yaw", "velocity.yaw", "gyro_noise", "gyro_bias"), "rad/s"),
    "stiffness": "N/m",
    "damping": "N·s/m",
    "force_mode.damping": "",
    "mass": "kg",
    "rate": "Hz",
    "hardness": "N/cm³",
    "drives.armature": "kg·m²",
    "drives.friction": "N·m",
    "drives.viscous_friction": "N·m·s/rad",
}


def kpi_name(key: str) -> str:
    return _KPIS.get(key, (key.replace("_", " ").capitalize(),))[0]


def shown_unit(key: str) -> str:
    return _KPIS.get(key, ("", ""))[1]


def kpi_unit(key: str) -> str:
    """Of the KPI's own value, which is in SI."""
    return _FROM_SI.get(unit := shown_unit(key), (unit,))[0]


def kpi_scale(key: str) -> float:
    return _FROM_SI.get(shown_unit(key), ("", 1.0))[1]


def kpi_heading(key: str) -> str:
    return with_unit(kpi_name(key), shown_unit(key))


def headline_kpis(keys: Iterable[str]) -> list[str]:
    """The few that come first."""
    known = [key for key in dict.fromkeys(keys) if key not in ("fell", "falls")]
    return [key for key in _HEADLINES if key in known] or known[: len(_HEADLINES)]


def kpi_text(key: str, value: Any) -> str:
    """In the shown unit: about three digits, and ± the reach of an interval if there is one."""
    if isinstance(value, Mapping):
        if value["high"] is None:
            return kpi_text(key, value["mean"])
        mean, reach = (x * kpi_scale(key) for x in (value["mean"], value["high"] - value["mean"]))
        size = max(abs(mean), reach)
        places = min(_places(reach, 2), max(_places(size, 3), _places(reach, 1)), _places(size, 4))
        places = places if reach else _places(mean, 3)
        if places > 6:
            return f"{mean:.3g} ± {reach:.2g}"
        return f"{mean:.{places}f} ± {reach:.{places}f}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float) or not math.isfinite(value):
        return "–"
    number = value * kpi_scale(key)
    places = 0 if number.is_integer() else _places(number, 3)
    return f"{number:.{places}f}" if places <= 6 else f"{number:.2g}"


def _places(number: float, digits: int) -> int:
    return max(digits - 1 - math.floor(math.log10(abs(number))), 0) if number else 0


def setting_name(key: str) -> str:
    """Such as "Ground stiffness (N/m)"."""
    parts = key.split(".")
    unit = _SETTING_UNITS.get(".".join(parts[-2:]), _SETTING_UNITS.get(parts[-1], ""))
    name = " ".join(parts).removesuffix("_deg").replace("_", " ").capitalize()
    name = {"Controllers": "Controller", "Variants": "Variant"}.get(name, name)
    return with_unit(name, "°" if key.endswith("_deg") else unit)


def setting_text(value: Any, key: str = "") -> str:
    """A table as its keys and values, and a file as its name."""
    if isinstance(value, Mapping):
        parts = (f"{name.replace('_', ' ')} {setting_text(x, name)}" for name, x in dotted(value))
        return ", ".join(parts) or "as the scenario"
    if isinstance(value, list | tuple):
        return f"[{'; '.join(map(setting_text, value))}]"
    if isinstance(value, str):
        if attached := re.match(r"data:([^;]*);base64,", value):  # a file's numbers, in its key
            return f"{attached[1]} ({zlib.crc32(value.encode()):08x})"
        if key.rpartition(".")[2] in FILE_KEYS and PureWindowsPath(value).root:
            return "/".join(PureWindowsPath(value).parts[1:][-2:])
        return value or ("sbip" if key.endswith("policy") else "none")
    if isinstance(value, float):
        return f"{value:.6g}"
    return "–" if value is None else json.dumps(value)
