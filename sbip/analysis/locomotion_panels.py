"""What is worth plotting in a quadruped's log. A panel whose channels are missing is left out."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from sbip.analysis.ground_panels import force_against_sinkage, terrain_profile
from sbip.analysis.kpi import heading_velocity
from sbip.analysis.skeleton import relief_of, soils_of
from sbip.core.log import Log
from sbip.core.signals import LEGS, Array
from sbip.plots.panels import Panel, Series, Style, tick_panel

_JOINTS = ("hip abduction", "hip flexion", "knee")
OVERVIEW = ("forward", "lateral", "gait", "sinkage", "forces", "stiffness", "torque")


def locomotion_panels(log: Log) -> dict[str, Panel]:
    # A bridge has no ground truth: its q and v are the estimate.
    truth = "estimated" if log.meta.get("kind") == "bridge" else "actual"
    panels = {
        **dict(_velocity(log, truth)),
        "attitude": _attitude(log),
        "gait": gait_panel(log),
        "sinkage": Panel("Sinkage", "mm", _per_leg(log, "sinkage", "sinkage", 1e3), rows=LEGS),
        "forces": Panel("Vertical force", "N", _per_leg(log, "foot_force", "forces", 1), rows=LEGS),
        "force_sinkage": force_against_sinkage(log),
        "terrain": terrain_profile(log),
        "stiffness": _stiffness(log),
        "torque": _against_limits(log, "Torque", log["torque"], "torque_limits"),
        "speed": _against_limits(log, "Joint speed", log["v"][:, 6:], "speed_limits"),
        "slack": _slack(log),
        "ticks": tick_panel(log),
    }
    return {name: panel for name, panel in panels.items() if panel.series}


def attitude(log: Log) -> Array:
    """Roll, pitch and heading; NaN where the log has no orientation."""
    quaternion = log["q"][:, 3:7]
    known = np.isfinite(quaternion).all(axis=1) & quaternion.any(axis=1)
    angles = np.full((len(log), 3), np.nan)
    if known.any():
        r = Rotation.from_quat(quaternion[known]).as_matrix()
        roll, pitch = np.arctan2(r[:, 2, 1], r[:, 2, 2]), -np.arcsin(r[:, 2, 0].clip(-1, 1))
        angles[known] = np.column_stack([roll, pitch, np.arctan2(r[:, 1, 0], r[:, 0, 0])])
    return angles


def estimates(log: Log, what: str) -> bool:
    """Whether the controller had to estimate its "state" or its "ground"."""
    controller = log.meta.get("scenario", {}).get("controller", {})
    return log.meta.get("kind") == "bridge" or controller.get(what) == "estimated"


def _velocity(log: Log, truth: str) -> Iterator[tuple[str, Panel]]:
    time, actual = log["time"], heading_velocity(log["q"], log["v"])
    titles = {"forward": "Forward velocity", "lateral": "Lateral velocity", "yaw": "Yaw rate"}
    for i, (name, title) in enumerate(titles.items()):
        series = [Series(truth, time, actual[:, i])]
        if i < 2 and truth == "actual" and estimates(log, "state") and "estimated_velocity" in log:
            series.append(Series("estimated", time, log["estimated_velocity"][:, i], 1, "dot"))
        series.append(Series("command", time, log["command"][:, i], 6, "dash"))
        if "limited_command" in log:
            series.append(Series("after limits", time, log["limited_command"][:, i], 2, "dash"))
        yield name, Panel(title, "m/s" if i < 2 else "rad/s", series)


def _attitude(log: Log) -> Panel:
    angles = np.degrees(attitude(log))
    series = [
        Series(name, log["time"], angles[:, i], i) for i, name in enumerate(["roll", "pitch"])
    ]
    return Panel("Trunk attitude", "°", series)


def gait_panel(log: Log) -> Panel:
    actual = "contacts" if "contacts" in log else "estimated_contacts"
    bars = {
        "on the ground" if actual == "contacts" else "estimated": (actual, -0.1, 0, 9),
        "planned": ("planned_contacts", 0.28, 4, 4),
    }
    series = []
    for name, (channel, offset, colour, width) in bars.items():
        if channel in log:
            edges = np.diff(np.pad(log[channel].T != 0, ((0, 0), (1, 1))).astype(int))
            (legs, starts), (_, ends) = np.nonzero(edges > 0), np.nonzero(edges < 0)
            time = log["time"][np.minimum(np.column_stack([starts, ends, ends]), len(log) - 1)]
            lanes = (legs + offset)[:, None] * [1, 1, np.nan]
            series.append(Series(name, time.ravel(), lanes.ravel(), colour, width=width))
    return Panel("Gait", "", series, lanes=LEGS)


def _per_leg(log: Log, actual: str, believed: str, scale: float) -> list[Series]:
    channels: dict[str, tuple[str, int, Style]] = {"actual": (actual, 0, "solid")}
    channels["planned"] = (f"planned_{believed}", 4, "dash")
    if actual not in log or estimates(log, "state") or estimates(log, "ground"):
        channels["estimated"] = (f"estimated_{believed}", 2, "dot")
    return [
        Series(
            f"{leg} {label}",
            log["time"],
            _vertical(log[name])[:, i],
            colour,
            style,
            scale,
            label,
            row=i,
        )
        for label, (name, colour, style) in channels.items()
        if name in log
        for i, leg in enumerate(LEGS)
    ]


def _vertical(values: Array) -> Array:
    """The upward part of forces; of sinkage, the part below the surface."""
    return values[:, :, 2] if values.ndim == 3 else np.maximum(values, 0)


def _stiffness(log: Log) -> Panel:
    panel = Panel("Ground stiffness under each foot", "N/m", [], logarithmic=True, name="Stiffness")
    if not (estimates(log, "ground") and np.any(log.channels.get("estimated_stiffness", 0))):
        return panel
    curves: list[tuple[str, Array, Style]] = [(" estimated", log["estimated_stiffness"], "dot")]
    if (relief := relief_of(log)) is not None:
        feet, stiffnesses = log["foot_position"], [soil.stiffness for soil in soils_of(log)]
        true = np.take(stiffnesses, relief.soil_index(feet[..., 0], feet[..., 1]).astype(int))
        curves.insert(0, ("", true, "solid"))
    panel.series.extend(
        Series(
            leg + label,
            log["time"],
            values[:, i],
            i,
            style,
            group=leg if style == curves[0][2] else "estimated",
        )
        for label, values, style in curves
        for i, leg in enumerate(LEGS)
    )
    return panel


def _against_limits(log: Log, title: str, values: Array, limits: str) -> Panel:
    robot = log.meta["robot"]
    series = [
        Series(f"{leg} {joint}", log["time"], values[:, i], colour, "solid", share, joint, 0.9, row)
        for row, (leg, places) in enumerate(zip(LEGS, robot["leg_joints"], strict=True))
        for colour, (joint, i) in enumerate(zip(_JOINTS, places, strict=True))
        if (share := 100 / robot[limits][i])
    ]
    return Panel(title, "% of limit", series, {"limit": 100, "": -100}, rows=LEGS)


def _slack(log: Log) -> Panel:
    slacks = log["slacks"].T if "slacks" in log else np.empty((0, 0))
    series = [
        Series(f"level {i + 1}", log["time"], np.maximum(slack, 1e-9), i, width=0.9)
        for i, slack in enumerate(slacks)
    ]
    return Panel("Slack per level (zero is drawn at 10⁻⁹)", "norm", series, logarithmic=True)
