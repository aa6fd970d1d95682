"""Tests that a lab can run on the back end it wrote for its own robot."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import astuple, fields

import numpy as np

from sbip.bridge.exercise import JointExercise
from sbip.core.backend import Backend
from sbip.core.signals import GRAVITY, MEASURED_SIZES, Array, JointCommand, Measurement
from sbip.robot import Robot
from sbip.robot.posture import Postures

__all__ = ["check_backend", "sensor_problems"]

_SAMPLES = 250
_SLOWEST_RATE = 100.0
_RANGE_MARGIN = 0.15


def check_backend(backend: Backend, robot: Robot, *, move: bool = False) -> list[str]:
    """What is wrong with a back end; nothing, if it conforms. The back end is closed afterwards.

    The robot must be upright and at rest. It is sent only damping, unless `move` is set: then it
    must hang with its legs free, and each joint is moved by 0.2 rad.
    """
    damping = Postures(robot).damping
    try:
        first = backend.reset()
        if not isinstance(first, Measurement):
            return [f"reset() gave a {type(first).__name__}, not a Measurement"]
        problems = _check_listening(backend, robot, first, damping)
        if move and not problems:
            if hasattr(backend, "engage"):
                backend.engage()
            try:
                problems = _check_motion(backend, robot, damping)
            finally:
                backend.step(damping)
    finally:
        backend.close()
    try:
        backend.close()
    except Exception as error:
        problems.append(f"a second close() raised {error!r}")
    return problems


def sensor_problems(samples: Sequence[Measurement], robot: Robot) -> list[str]:
    """What is implausible in consecutive readings of an upright robot at rest."""
    for name, size in MEASURED_SIZES.items():
        if wrong := {getattr(sample, name).shape for sample in samples} - {(size,)}:
            return [f"{name} has shape {wrong.pop()}, not ({size},)"]
    columns = {
        name: np.array([getattr(s, name) for s in samples]) for name in ("time", *MEASURED_SIZES)
    }
    if broken := [name for name, values in columns.items() if not np.isfinite(values).all()]:
        return [f"{name} is not finite" for name in broken]
    mean = {name: values.mean(axis=0) for name, values in columns.items()}
    problems = _check_time(columns["time"]) + _check_imu(samples[-1].orientation, mean)
    for joint, angle in enumerate(mean["joint_positions"]):
        lower, upper = robot.lower_limits[joint], robot.upper_limits[joint]
        if not lower - _RANGE_MARGIN <= angle <= upper + _RANGE_MARGIN:
            problems.append(
                f"{robot.model.names[joint + 2]} reads {angle:.2f}, outside {lower:.2f} to "
                f"{upper:.2f} rad: check the unit, the order and the zero"
            )
    return problems


def _check_time(times: Array) -> list[str]:
    steps = np.diff(times)
    if (steps < 0).any():
        return ["time goes backwards"]
    if not steps.any():
        return ["time does not advance"]
    if (period := float(np.median(steps[steps > 0]))) > 1 / _SLOWEST_RATE:
        return [f"time advances {period:g} a step: it must be in seconds, at 100 Hz or more"]
    return []


def _check_imu(orientation: Array, mean: dict[str, Array]) -> list[str]:
    x, y, z, w = orientation
    if abs((norm := math.hypot(x, y, z, w)) - 1) > 0.01:
        return [f"orientation has length {norm:.3f}: it must be a unit quaternion"]
    problems = []
    up = np.array([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)])
    felt = mean["linear_acceleration"]
    if up[2] < 0.7:
        problems.append("orientation is not upright: the quaternion must be x, y, z, w")
    elif np.linalg.norm(felt - GRAVITY * up) > 1.5:
        problems.append(
            f"linear_acceleration is {felt.round(1)}, but orientation implies "
            f"{(GRAVITY * up).round(1)} m/s² at rest"
        )
    if (spin := float(np.linalg.norm(mean["angular_velocity"]))) > 0.1:
        problems.append(f"angular_velocity averages {spin:.2f} rad/s at rest")
    return problems


def _check_listening(
    backend: Backend, robot: Robot, first: Measurement, damping: JointCommand
) -> list[str]:
    sent = deepcopy(damping)
    samples, copies = [first], [deepcopy(first)]
    for _ in range(_SAMPLES):
        sample = backend.step(sent)
        if not isinstance(sample, Measurement):
            return [f"step() gave a {type(sample).__name__}, not a Measurement"]
        if not all(map(np.array_equal, astuple(sent), astuple(damping))):
            return ["step() changed the command it was given"]
        samples.append(sample)
        copies.append(deepcopy(sample))
    problems = sensor_problems(copies, robot)
    if not problems and any(
        not np.array_equal(getattr(sample, field.name), getattr(copy, field.name))
        for sample, copy in zip(samples, copies, strict=True)
        for field in fields(Measurement)
    ):
        problems.append("step() changed a measurement that it had already given")
    return problems


def _check_motion(backend: Backend, robot: Robot, damping: JointCommand) -> list[str]:
    measurement = backend.step(damping)
    exercise = JointExercise(robot, measurement, say=lambda _: None)
    command, repeats = damping, 0
    while not (exercise.done or exercise.problems):
        command, time = exercise.step(measurement), measurement.time
        measurement = backend.step(command)
        repeats = 0 if measurement.time > time else repeats + 1
        if repeats > _SAMPLES:
            return ["time stopped advancing"]
    return exercise.problems or _check_drive_law(backend, command)


def _check_drive_law(backend: Backend, hold: JointCommand) -> list[str]:
    """A torque of kp·δ, or a velocity of kp·δ/kd, must shift a joint as a position of δ does."""

    def settle(**change: Array) -> Measurement:
        command = deepcopy(hold)
        for name, value in change.items():
            setattr(command, name, getattr(hold, name) + value)
        start = measurement = backend.step(command)
        for _ in range(20 * _SAMPLES):
            if measurement.time - start.time > 0.8:
                break
            measurement = backend.step(command)
        return measurement

    rest = settle()
    nudge = np.where(hold.position > 0, -0.05, 0.05)
    expected = settle(position=nudge).joint_positions - rest.joint_positions
    problems = []
    for name, value in (("torque", hold.kp * nudge), ("velocity", hold.kp * nudge / hold.kd)):
        moved = settle(**{name: value}).joint_positions - rest.joint_positions
        if np.abs(moved - expected).max() > 0.03:
            problems.append(f"the drives do not apply the command's {name} as they should")
    applied = hold.kp * (hold.position - rest.joint_positions)
    if np.abs(rest.joint_torques - applied).max() > 0.5 * np.abs(applied).max() + 0.02 * hold.kp[0]:
        problems.append("joint_torques is not the torque that the drives apply")
    return problems
