"""The keys of `[sensors]`: noise and bias while it stands, and scales over the whole log."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from sbip.core.signals import GRAVITY, Array
from sbip.recordings.calibration.figure import FEWEST_BLOCKS, Figure, Scatter, mean_of, regress
from sbip.recordings.calibration.walk import fresh
from sbip.recordings.recording import Recording
from sbip.recordings.statics import leg_kinematics

_STILL_FOR, _STILL_WITHIN = 0.2, 0.004  # s, and rad that no joint moves in them
_APART = 0.01  # s: a sensor's own filter has forgotten its last noise by then
_TRAVEL = 0.05  # s over which speeds are summed
_BLOCK = 0.5  # s


def _blocks(recordings: Sequence[Recording], length: float) -> Iterator[Recording]:
    for recording in recordings:
        size = round(length * recording.rate)
        for first in range(0, len(recording) - size + 1, size):
            yield recording[first : first + size]


def at_rest(recordings: Sequence[Recording]) -> dict[str, Figure | None]:
    still = [block for block in _blocks(recordings, _STILL_FOR) if _is_still(block)]
    noises = [_noises(block) for block in still]
    figures: dict[str, Figure | None] = {}
    for key in _NOISY:
        found = mean_of([each[key] for each in noises])
        figures[key] = found and found.figure(0.1, _NOISY[key])
    biases = np.array([_gyro_bias(block) for block in still]).reshape(-1, 3)
    return figures | {"gyro_bias": _size(biases, 1 / np.sqrt(3), 5e-4)}


# What the trembling of a robot that stands passes for.
_NOISY = {
    "gyro_noise": 1e-3,
    "accelerometer_noise": 0.02,
    "orientation_noise": 2e-5,
    "joint_position_noise": 5e-5,
    "joint_velocity_noise": 3e-3,
    "torque_noise": 1.2e-3,
}


def _as_logged(block: Recording) -> Array:
    """Moving the accelerometer adds the gyro's noise to it, in every row."""
    return block.linear_acceleration + (0 if block.lever is None else block.lever)


def _is_still(block: Recording) -> bool:
    quarters = [part.mean(axis=0) for part in np.array_split(block.joint_positions, 4)]
    return bool(np.ptp(quarters, axis=0).max() < _STILL_WITHIN)


def _noises(block: Recording) -> dict[str, float]:
    """From second differences, which leave out the slow sway of a standing robot."""
    turns, lag = Rotation.from_quat(block.orientation), max(round(_APART * block.rate), 1)
    readings = (
        block.angular_velocity,
        _as_logged(block),
        (turns[0].inv() * turns).as_rotvec(),
        block.joint_positions,
        block.joint_velocities,
        block.joint_torques / block.robot.torque_limits,
    )
    bends = (x[2 * lag :] - 2 * x[lag:-lag] + x[: -2 * lag] for x in readings)
    return {key: float(np.sqrt(np.mean(x**2) / 6)) for key, x in zip(_NOISY, bends, strict=True)}


def _gyro_bias(block: Recording) -> Array:
    """Less the turn that the legs tell of."""
    parts = np.array_split(np.arange(len(block)), 8)
    angles = np.array([block.joint_positions[rows].mean(axis=0) for rows in (parts[0], parts[-1])])
    feet = leg_kinematics(block.robot, angles)[0]
    turn = Rotation.align_vectors(*(feet - feet.mean(axis=1, keepdims=True)))[0].as_rotvec()
    span = block.time[parts[-1]].mean() - block.time[parts[0]].mean()
    return np.array(block.angular_velocity.mean(axis=0) - turn / span)


def _size(vectors: Array, scale: float, least: float) -> Figure | None:
    """Of the mean of one vector for each block."""
    parts = [found for axis in vectors.T if (found := mean_of(axis))]
    if not parts:
        return None
    value, reach = (scale * np.linalg.norm(each) for each in zip(*parts, strict=True))
    return Scatter(value, reach).figure(0.0, least)


def accelerometer(recordings: Sequence[Recording]) -> dict[str, Figure | None]:
    """At rest if it can be: in a trot, a Go2's reads another 1.5 % low."""
    seconds = list(_blocks(recordings, 2 * _BLOCK))
    still = [block for block in _blocks(recordings, _STILL_FOR) if _is_still(block)]
    blocks, doubt = (still, 0.003) if len(still) >= FEWEST_BLOCKS else (seconds, 0.02)
    felt = np.array([_mean_felt(block) for block in blocks]).reshape(-1, 3)
    scale = mean_of(np.linalg.norm(felt, axis=1) / GRAVITY - 1)
    rate = mean_of([_rate(block) for block in seconds])
    if rate and rate.value > 0.97 * recordings[0].rate:
        rate = Scatter(0 * rate.value, 0 * rate.reach)
    return {
        "accelerometer_scale_error": scale and scale.figure(0.0, doubt, -0.5),
        "accelerometer_tilt_deg": _size(np.degrees(np.arctan(felt[:, :2] / felt[:, 2:])), 1, 0.15),
        "accelerometer_rate": rate and rate.figure(0.02),
    }


def _mean_felt(block: Recording) -> Array:
    """In level axes that turn with it. The taper averages out the trunk's own acceleration."""
    turns = Rotation.from_quat(block.orientation)
    ahead = turns.apply([1, 0, 0])
    level = Rotation.from_euler("z", -np.arctan2(ahead[:, 1:2], ahead[:, :1])) * turns
    weights = np.hanning(len(block)) * np.gradient(block.time)
    return np.array(np.average(level.apply(block.linear_acceleration), 0, weights))


def _rate(block: Recording) -> float:
    """From how often it is new between two ticks that both came through."""
    new = fresh(block)
    pairs = new[1:] & new[:-1] & (np.diff(block.time) * block.rate < 1.5)
    changed = np.abs(np.diff(_as_logged(block), axis=0)).max(axis=1) > 1e-9
    return block.rate * float(changed[pairs].sum() / max(pairs.sum(), 1))


def joints(recordings: Sequence[Recording]) -> dict[str, Figure | None]:
    """Speeds that are scaled and filtered sum to: scale·travel − filter·(change of speed)."""
    parts = []
    for block in _blocks(recordings, _BLOCK):
        rows, lag = fresh(block), round(_TRAVEL * block.rate)
        angles, speeds = block.joint_positions[rows], block.joint_velocities[rows]
        summed = cumulative_trapezoid(speeds, block.time[rows], axis=0, initial=0)
        travel, change, said = ((x[lag:] - x[:-lag]).ravel() for x in (angles, speeds, summed))
        if (moving := np.abs(travel) > 5 * _STILL_WITHIN).sum() > lag:
            parts.append((np.column_stack([travel, -change])[moving], (said - travel)[moving]))
    found = regress(parts)
    scale, lag_time = [Scatter(*each) for each in zip(*found, strict=True)] if found else [None] * 2
    return {
        "joint_velocity_scale_error": scale and scale.figure(0.0, 0.01, -0.5),
        "joint_velocity_filter": lag_time and lag_time.figure(0.05, 8e-4),
        "encoder_step": _encoder_step(recordings[0].joint_positions),
    }


def _encoder_step(angles: Array) -> Figure | None:
    """The coarsest of the joints', if their readings lie on a lattice."""
    steps = []
    for gaps in (np.diff(np.unique(each)) for each in angles.T):
        if len(gaps) >= 5 * FEWEST_BLOCKS:
            counts = gaps[gaps < 20 * gaps.min()] / gaps.min()
            if len(counts) > len(gaps) / 2 and np.abs(counts - np.rint(counts)).mean() < 0.1:
                steps.append(gaps.min() * counts.sum() / np.rint(counts).sum())
    return Scatter(np.max(steps), np.zeros(())).figure(0.01) if len(steps) >= 6 else None
