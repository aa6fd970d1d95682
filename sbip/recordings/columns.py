"""Which column holds which sensor: the layouts that people use, and a user's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import Location, build, read_toml, without_version
from sbip.core.signals import LEGS
from sbip.recordings.recording import SENSORS
from sbip.robot import Robot

VERSION = 1
Names = str | tuple[str, ...]

UNITREE_SLOTS = (3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8)
"""Of our legs' joints: Unitree's legs are FR, FL, RR, RL."""

_PARTS = {
    "time": [""],
    "nanoseconds": [""],
    "tick": [""],
    "joint_positions": range(12),
    "joint_velocities": range(12),
    "joint_torques": range(12),
    "orientation": "xyzw",
    "roll_pitch_yaw": ("roll", "pitch", "yaw"),
    "angular_velocity": "xyz",
    "linear_acceleration": "xyz",
    "foot_forces": range(4),
}


def _of_joints(*words: str) -> list[Names]:
    forms = ("{leg}_{joint}_?", "motor_{slot}_?", "motor_state_{slot}_?", "?_{leg}_{joint}")
    return [form.replace("?", word) for word in words for form in (*forms, "{name}_?", "?_{name}")]


def _of_imu(*words: str) -> list[Names]:
    return [
        f"{device}{word}_{part}"
        for word in words
        for device in ("", "imu_", "imu_state_")
        for part in ("{axis}", "{slot}")[: 1 + ("quat" not in word or device == "imu_state_")]
    ]


# Case and punctuation do not count. Foot forces are not here: a Go2's have no known unit.
_USUAL: dict[str, Sequence[Names]] = {
    "time": ("timestamp", "time", "t", "stamp", "sec", "header_stamp_sec"),
    "nanoseconds": ("nanosec", "header_stamp_nanosec"),
    "tick": ("tick",),
    "joint_positions": _of_joints("q", "pos", "position", "joint_pos"),
    "joint_velocities": _of_joints("dq", "vel", "velocity", "joint_vel"),
    "joint_torques": _of_joints("tau_est", "tau", "torque", "effort", "joint_torque"),
    "orientation": (*_of_imu("quat", "quaternion"), "ori_q{axis}", "orientation_{axis}", "q{axis}"),
    "roll_pitch_yaw": ("{axis}", "imu_{axis}", "rpy_{slot}", "imu_rpy_{slot}"),
    "angular_velocity": _of_imu("gyro", "gyroscope", "angular_velocity"),
    "linear_acceleration": _of_imu("acc", "accel", "accelerometer", "linear_acceleration"),
    "foot_forces": (),
}
# As `sbip export` names them. They come first, since it writes the true state too.
_USUAL |= {
    sensor: (f"measured_{sensor}_{{{'name' if 'joint' in sensor else 'axis'}}}", *_USUAL[sensor])
    for sensor in SENSORS
}


@dataclass(frozen=True, kw_only=True)
class Columns:
    """A columns file. Each sensor has a pattern or a list of names; others have the usual ones."""

    time: str | None = None
    nanoseconds: str | None = None
    """Added to `time`."""
    tick: str | None = None
    """The robot's own counter."""
    joint_positions: Names | None = None
    """Names, or a pattern with `{leg}`, `{joint}`, the model's `{name}`, Unitree's `{slot}` or our
    `{index}`. So are the next two, and `joint_names`."""
    joint_velocities: Names | None = None
    joint_torques: Names | None = None
    orientation: Names | None = None
    """Names for x, y, z, w, or a pattern with `{axis}`, `{index}`, or `{slot}`, which counts w
    first. So are the next three."""
    roll_pitch_yaw: Names | None = None
    angular_velocity: Names | None = None
    linear_acceleration: Names | None = None
    foot_forces: Names | None = None
    """Names, or a pattern with `{leg}`, `{slot}` or `{index}`."""
    legs: tuple[str, str, str, str] = LEGS
    """The words for `{leg}`: FL, FR, RL, RR."""
    joints: tuple[str, str, str] = ("hip", "thigh", "calf")
    """The words for `{joint}`, hip to knee."""
    scales: dict[str, float] = field(default_factory=dict)
    """What a sensor's values are multiplied by, to be in SI units."""
    joint_topic: str | None = None
    """Of a bag."""
    imu_topic: str | None = None
    """Of a bag."""
    joint_names: Names | None = None
    """In a bag's `JointState`."""

    def __post_init__(self) -> None:
        for sensor, scale in self.scales.items():
            if sensor not in _PARTS:
                raise unknown_choice("key in [scales]", sensor, _PARTS)
            if scale == 0:
                raise InputError(f"scales.{sensor} must not be zero")
        if self.orientation and self.roll_pitch_yaw:
            raise InputError("give orientation or roll_pitch_yaw, not both")

    @property
    def mapped(self) -> dict[str, Names]:
        return {name: given for name in _PARTS if (given := getattr(self, name)) is not None}

    def choices(self, robot: Robot) -> dict[str, list[list[str]]]:
        """For each sensor, the lists of columns that may hold it, the best first."""
        patterns = {**_USUAL, **{sensor: [given] for sensor, given in self.mapped.items()}}
        if self.roll_pitch_yaw:
            patterns["orientation"] = ()
        return {
            sensor: [self.expand(sensor, pattern, robot) for pattern in each]
            for sensor, each in patterns.items()
        }

    def expand(self, sensor: str, pattern: Names, robot: Robot) -> list[str]:
        """Joints come leg by leg, hip to knee."""
        if isinstance(pattern, str):
            names = [_filled(pattern, words) for words in self._words(sensor, robot)]
        else:
            names = list(pattern)
        if len(set(names)) != len(_PARTS[sensor]) or len(names) != len(set(names)):
            marks = ", ".join(f"{{{mark}}}" for mark in next(self._words(sensor, robot)))
            raise InputError(
                f"{sensor} needs {len(_PARTS[sensor])} different names: a list of them, or a "
                f"pattern with some of {marks}; not {pattern!r:.80}"
            )
        return names

    def _words(self, sensor: str, robot: Robot) -> Iterator[dict[str, Any]]:
        places = np.ravel(robot.leg_joints).tolist()
        for index, part in enumerate(_PARTS[sensor]):
            if sensor.startswith("joint"):
                yield {
                    "leg": self.legs[index // 3],
                    "joint": self.joints[index % 3],
                    "name": robot.model.names[2 + places[index]],
                    "slot": UNITREE_SLOTS[index],
                    "index": index,
                }
            elif sensor == "foot_forces":
                yield {"leg": self.legs[index], "slot": index ^ 1, "index": index}
            else:  # Unitree's quaternion is wxyz
                slot = (index + 1) % 4 if sensor == "orientation" else index
                yield {"axis": part, "slot": slot, "index": index}


def _filled(pattern: str, words: Mapping[str, Any]) -> str:
    for mark, word in words.items():
        pattern = pattern.replace(f"{{{mark}}}", str(word))
    return pattern


def load_columns(source: Location | Mapping[str, Any] | None) -> Columns:
    """From a TOML file, or from its keys as a dictionary."""
    if source is None:
        return Columns()
    table, where = (
        (source, "columns") if isinstance(source, Mapping) else (read_toml(source), source)
    )
    if not (table or isinstance(source, Mapping)):
        raise InputError(f'{source}: is empty; a columns file has keys such as time = "t"')
    return build(Columns, without_version(table, VERSION, where), where)
