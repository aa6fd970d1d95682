"""A robot file's figures, from logs taken on a hard floor."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY
from sbip.recordings.calibration import mechanics, sensors
from sbip.recordings.calibration.figure import Figure
from sbip.recordings.calibration.walk import fresh, walk_of
from sbip.recordings.recording import Recording
from sbip.recordings.statics import on_its_feet
from sbip.robot import Robot
from sbip.robot.drives import leg_compliance

__all__ = ["Calibration", "Figure", "calibrate"]

LONGEST = 300.0
"""Seconds on its feet that are used."""
_LEAST_RATE = 190.0
_SOFT = 0.04  # of the standing height, under half the weight: no leg gives so much

_NEVER_TOLD = (
    "the mass from the torques' scale: drives that report 10 % too much make it 10 % heavier. "
    "These are the figures in the N·m that the drives report, which is what the controller needs; "
    "weigh the robot to learn that scale.",
    "the floor's give from the foot's and the leg's, or one joint's from another's: "
    "drives.compliance holds them all, shared alike by the joints.",
    "the accelerometer's bias from its scale and its tilt, which take it in. The tilt is from the "
    "attitude's vertical, so it reads low if the attitude follows the accelerometer.",
    "noise from the trembling of a robot that stands, which adds to it, the torques' most.",
    "encoder_offset from imu_tilt_deg and from a slope of the floor; dropout from the rows that "
    "the logger lost; and attitude_gain, imu_resonance and the delays, which need the true motion "
    "or the commands. These stay as they were.",
)


@dataclass(frozen=True)
class Calibration:
    figures: dict[str, Figure]
    """By the dotted keys of a robot file."""
    untold: tuple[str, ...]
    """What these logs cannot tell."""
    duration: float
    """Seconds that were used."""


def calibrate(recordings: Sequence[Recording]) -> Calibration:
    """From recordings of one robot, which should both stand and walk."""
    robot, parts, duration = recordings[0].robot, [], 0.0
    for recording in recordings:
        if recording.rate < _LEAST_RATE:
            raise InputError(f"it has {recording.rate:.0f} rows a second, and this takes 200")
        for rows in on_its_feet(recording):
            part = recording[rows][: round((LONGEST - duration) * recording.rate)]
            if len(part) > 50 and fresh(part).sum() > 50:
                parts.append(part)
                duration = min(duration + float(np.ptp(part.time)), LONGEST)
    if not parts:
        raise InputError("the robot is never on its feet in it")
    moving = _mechanics(robot, parts) | _prefixed(sensors.joints(parts))
    resting, timed = _prefixed(sensors.at_rest(parts)), _prefixed(sensors.accelerometer(parts))
    needs = []
    for group, need in (
        (moving, "a few seconds of walking"),
        (resting, "a second of standing still"),
        (timed, "four seconds on its feet"),
    ):
        if keys := [key for key, figure in group.items() if figure is None and "step" not in key]:
            needs.append(f"{', '.join(keys)}, for which it lacks {need}.")
    found = {key: each for key, each in (moving | resting | timed).items() if each is not None}
    if not found:
        raise InputError(f"it is on its feet for only {duration:.1f} s, and this takes several")
    return Calibration(found, (*needs, *_NEVER_TOLD), duration)


def _prefixed(figures: dict[str, Figure | None]) -> dict[str, Figure | None]:
    return {f"sensors.{key}": figure for key, figure in figures.items()}


def _mechanics(robot: Robot, parts: Sequence[Recording]) -> dict[str, Figure | None]:
    """Each method's own error is what simulated robots showed; see docs/recordings.md."""
    walks = [walk_of(part) for part in parts]
    drives = mechanics.fit_drives(robot, walks)
    mass = drives and mechanics.fit_mass(robot, walks, drives)
    give = drives and mechanics.fit_compliance(robot, walks, drives)
    torque = robot.mass * GRAVITY * robot.standing_height
    time = np.sqrt(robot.standing_height / GRAVITY)
    if give:
        sinking = leg_compliance(replace(robot, compliance=np.full(12, give.value - give.reach)))
        if sinking * robot.mass * GRAVITY / 2 > _SOFT * robot.standing_height:
            raise InputError(
                f"its feet sink {1e5 * sinking:.0f} mm per 100 N, so the ground is soft; "
                "calibrate on a hard floor"
            )
    return {
        "mass": mass and mass.figure(0.035),
        "drives.armature": drives and drives.armature.figure(0.1, 3e-4 * torque * time**2),
        "drives.friction": drives and drives.friction.figure(0.1, 1e-3 * torque),
        "drives.viscous_friction": drives
        and drives.viscous_friction.figure(0.1, 1e-3 * torque * time),
        "drives.compliance": give and give.figure(0.1, 0.008 / torque),
    }
