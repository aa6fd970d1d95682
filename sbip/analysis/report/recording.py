"""The report of a real robot's recording. All that it shows of the motion is estimated."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sbip.analysis.kpi import path_length
from sbip.analysis.locomotion_panels import gait_panel
from sbip.analysis.report import field, scene
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import LEGS, Array
from sbip.field.lie import lie_of
from sbip.field.motion import Motion, motions_of
from sbip.field.survey import survey
from sbip.field.words import in_words
from sbip.plots.figures import figure, line
from sbip.plots.page import Page
from sbip.plots.panels import Panel, Series
from sbip.recordings.recording import Recording


def walk_page(title: str, recording: Recording, robot_facts: dict[str, Any]) -> Page:
    robot, motions = recording.robot, motions_of(recording)
    try:
        found, doubt = survey(recording, motions), None
    except InputError as error:
        found, doubt = None, f"It has no map: {error}."
    log, words = _log(recording, motions, robot_facts), in_words(found, lie_of(motions, robot))
    page = Page(title, words, {"Robot": robot.name, "Rate": f"{recording.rate:.0f} Hz"})
    page.section("Summary")
    page.cards(_cards(recording, motions))
    page.text("There is no ground truth here: it is all estimated from the joints and the IMU.")
    page.items(f"Reading the file: {note}." for note in recording.notes)
    if frames := scene.playback(log):
        page.section("Playback")
        page.playback(frames)
    page.section("Ground")
    page.text(" ".join(filter(None, [words, doubt])))
    if found:
        field.add_survey(page, found)
    time, q, v, feet, loads, contacts, stiffness = (
        _joined(motions, name)
        for name in ("time", "q", "v", "feet", "loads", "contacts", "stiffness")
    )
    floor = np.where(contacts > 0, feet[..., 2] - robot.foot_radius, np.nan)
    page.panels(
        [
            Panel("Height of the ground under each foot", "m", _by_leg(time, floor)),
            Panel(
                "Stiffness believed", "N/m", [Series("ground", time, stiffness)], logarithmic=True
            ),
        ]
    )
    page.section("Motion")
    if not found:  # or the map has shown it
        axes = {"title": "x, m"}, {"title": "y, m", "scaleanchor": "x"}
        page.figure("Path", figure([line("path", q[:, 0], q[:, 1], 0)], *axes, height=420))
    speeds = [Series(name, time, v[:, i], i) for i, name in enumerate(("forward", "left", "up"))]
    heights = q[:, 2], q[:, 2] - feet[..., 2].min(axis=1) + robot.foot_radius
    names = "above the first floor", "above the lowest foot"
    page.panels(
        [
            Panel("Speed, in the base's axes", "m/s", speeds),
            Panel("Height", "m", [Series(names[i], time, z, i) for i, z in enumerate(heights)]),
        ]
    )
    page.section("Contacts")
    page.panels([_contacts(time, contacts), Panel("Load", "N", _by_leg(time, loads))])
    field.add_energy(page, log)
    return page


def _cards(recording: Recording, motions: Sequence[Motion]) -> dict[str, str]:
    distance = sum(path_length(each.time - each.time[0], each.q[:, :2]) for each in motions)
    upright = sum(np.ptp(each.time) for each in motions)
    return {
        "Duration": f"{np.ptp(recording.time):.1f} s",
        "On its feet": f"{upright:.1f} s",
        "Distance": f"{distance:.2f} m",
        "Mean speed": f"{distance / upright:.2f} m/s",
        "The base's climb": f"{motions[-1].q[-1, 2] - motions[0].q[0, 2]:.2f} m",
    }


def _joined(motions: Sequence[Motion], name: str) -> Array:
    """With a row after each stretch that breaks the curves."""
    parts = [getattr(each, name) for each in motions]
    gap = 1.0 if name == "time" else np.nan
    return np.concatenate([each for part in parts for each in (part, part[-1:] * gap)])


def _by_leg(time: Array, values: Array) -> list[Series]:
    return [Series(leg, time, values[:, i], i) for i, leg in enumerate(LEGS)]


def _contacts(time: Array, contacts: Array) -> Panel:
    return gait_panel(Log({"time": time, "estimated_contacts": contacts > 0}))


def _log(recording: Recording, motions: Sequence[Motion], robot_facts: dict[str, Any]) -> Log:
    time, q, v = (
        np.concatenate([getattr(m, name) for m in motions]) for name in ("time", "q", "v")
    )
    torque = recording.joint_torques[np.searchsorted(recording.time, time)]
    torque[np.cumsum([len(each.time) for each in motions[:-1]], dtype=int)] = 0  # over a pause
    return Log({"time": time, "q": q, "v": v, "torque": torque}, {"robot": robot_facts})
