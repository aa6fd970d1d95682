"""From the numbers in a file to a Recording: units, conventions, the clock and the IMU's place."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array
from sbip.recordings.clock import clean_clock
from sbip.recordings.recording import SENSORS, Recording
from sbip.recordings.statics import rocks_with_its_legs
from sbip.robot import Robot
from sbip.robot.sensors import ImuLever

MAX_ROWS = 2_000_000
_OVERRUN = 0.5  # rad past a joint's stop
_CLEARLY = 0.1  # a trotting Go2 scores 0.4 to 0.6 less with left and right swapped
_UNIX_TIME = 1e9, 4e9  # s: from 2001 to 2096


@dataclass(frozen=True)
class Readings:
    """By the keys of a columns file, one row a message. Joints are leg by leg, hip to knee."""

    sensors: dict[str, Array]
    unitree: bool = False
    """The layout is a Go2's."""
    by_slot: bool = False
    """The joints have numbers for names, and were taken to be in Unitree's order."""
    at_origin: bool = False
    """The accelerometer is at the base's origin already."""
    notes: tuple[str, ...] = ()


def to_recording(readings: Readings, robot: Robot, scales: Mapping[str, float]) -> Recording:
    if unused := scales.keys() - readings.sensors.keys():
        raise InputError(f"has no {min(unused)} for [scales] to scale")
    values = {name: each * scales.get(name, 1.0) for name, each in readings.sensors.items()}
    count, notes = len(values["joint_positions"]), list(readings.notes)
    if count > MAX_ROWS:
        raise InputError(f"has more rows than the limit of {MAX_ROWS:,}: split it")
    whole = np.all([np.isfinite(each).all(axis=1) for each in values.values()], axis=0)
    if "orientation" in values:  # a driver sends zeros until it has heard from the robot
        whole &= np.abs(np.linalg.norm(values["orientation"], axis=1) - 1) < 0.5
    if whole.sum() < 2:
        raise InputError(f"has {whole.sum()} whole rows, with every number and a unit quaternion")
    if not whole.all():
        notes.append(f"left out {count - whole.sum()} of {count} rows, which are not whole")
        values = {name: each[whole] for name, each in values.items()}
    _require_si(values, robot)
    if "roll_pitch_yaw" in values:
        values["orientation"] = Rotation.from_euler("xyz", values["roll_pitch_yaw"]).as_quat()
    ticks = values["tick"][:, 0] if "tick" in values else None
    clock = clean_clock(_stamps(values), ticks, *(values[name] for name in SENSORS[:2]))
    sensors: dict[str, Any] = {
        name: values[name][clock.rows] for name in (*SENSORS, "foot_forces") if name in values
    }
    for name in SENSORS[:3]:
        sensors[name] = np.ascontiguousarray(sensors[name][:, np.argsort(robot.leg_joints, None)])
    if readings.by_slot and _put_left_first(sensors, robot):
        notes.append("by their motion, its legs are in the order FL, FR, RL, RR, not Unitree's")
    sensors["orientation"] /= np.linalg.norm(sensors["orientation"], axis=1, keepdims=True)
    _require_one_vertical(sensors)
    if not readings.at_origin and any(robot.imu_position):
        lever, spins = ImuLever(robot.imu_position), sensors["angular_velocity"]
        sensors["lever"] = np.array(list(map(lever, clock.time.tolist(), spins)))
        sensors["linear_acceleration"] -= sensors["lever"]
    notes += filter(None, [clock.note])
    return Recording(robot, clock.time, **sensors, notes=tuple(notes))


def _stamps(values: Mapping[str, Array]) -> Array | None:
    if "time" not in values:
        return None
    time = values["time"][:, 0]
    size, (early, late) = np.median(time), _UNIX_TIME
    unit = next((unit for unit in (1e-3, 1e-6, 1e-9) if early < size * unit < late), 1.0)
    time = (time - time[0]) * unit
    return time + 1e-9 * values["nanoseconds"][:, 0] if "nanoseconds" in values else time


def _require_si(values: Mapping[str, Array], robot: Robot) -> None:
    places = robot.leg_joints.ravel()
    usual = np.median(values["joint_positions"], axis=0)
    beyond = np.maximum(robot.lower_limits[places] - usual, usual - robot.upper_limits[places])
    if beyond.max() > _OVERRUN:
        worst = int(beyond.argmax())
        raise InputError(
            f"has {robot.model.names[2 + int(places[worst])]} at {usual[worst]:.3g}, far outside "
            f"the limits of {robot.name}: is that its robot (--robot), and are the angles in "
            "radians ([scales] in --columns)?"
        )
    if np.abs(values.get("roll_pitch_yaw", 0)).max() > 100 or (
        "roll_pitch_yaw" in values and np.median(np.abs(values["roll_pitch_yaw"][:, 1])) > 1.6
    ):
        raise InputError("its roll, pitch and yaw are not in radians: see [scales] in --columns")
    felt = np.median(np.linalg.norm(values["linear_acceleration"], axis=1))
    if not 0.5 * GRAVITY < felt < 2 * GRAVITY:
        raise InputError(
            f"its accelerometer reads {felt:.3g}, and should read gravity, in m/s²: see [scales] "
            "in --columns"
        )


def _put_left_first(sensors: dict[str, Array], robot: Robot) -> bool:
    """Some programs number a Go2's motors as its URDF does."""
    swap = np.arange(12)
    swap[robot.leg_joints] = robot.leg_joints[[1, 0, 3, 2]]
    rows = slice(None, None, max(len(sensors["orientation"]) // 1000, 1))
    joints, spins = [sensors[name][rows] for name in SENSORS[:3]], sensors["angular_velocity"][rows]
    given = rocks_with_its_legs(robot, joints, spins)
    if rocks_with_its_legs(robot, [each[:, swap] for each in joints], spins) < given + _CLEARLY:
        return False
    sensors |= {name: np.ascontiguousarray(sensors[name][:, swap]) for name in SENSORS[:3]}
    return True


def _require_one_vertical(sensors: Mapping[str, Array]) -> None:
    mean = Rotation.from_quat(sensors["orientation"]).apply(sensors["linear_acceleration"]).mean(0)
    if len(sensors["orientation"]) > 100 and mean[2] < 0.8 * np.linalg.norm(mean):
        raise InputError(
            "its attitude and its accelerometer disagree on which way is up: are the "
            "quaternion's parts in another order? Map them with --columns"
        )
