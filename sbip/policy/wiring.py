"""From observations to a network's input, and from its actions to joint commands."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbip.core.errors import unknown_choice
from sbip.core.signals import Array, Measurement, State, Velocity
from sbip.policy.description import SINE_AND_COSINE, Description, Term
from sbip.robot import Robot

_LARGEST = 1e30  # within single precision


class Wiring:
    """A running policy and the training environment share this, so that they agree exactly."""

    def __init__(self, description: Description, robot: Robot) -> None:
        self.description, names = description, list(robot.model.names)[2:]
        for name in description.joints:
            if name not in names:
                raise unknown_choice("joint", name, names)
        self._from_model = np.array([names.index(name) for name in description.joints])
        self._to_model = self._from_model.argsort()
        self._pose, self._action_scale, kp, kd = (
            np.zeros(12) + getattr(description, key)
            for key in ("default_pose", "action_scale", "kp", "kd")
        )
        self._rows = np.zeros((5, 12))
        self._rows[2:4] = kp[self._to_model], kd[self._to_model]
        terms = description.observation
        self._terms = {each.term for each in terms}
        self._scale = np.concatenate([np.zeros(each.size) + each.scale for each in terms])
        sizes, depths = [t.size for t in terms], [t.frames or description.frames for t in terms]
        self._frames = np.zeros((max(depths), sum(sizes)), np.float32)
        places = np.arange(self._frames.size).reshape(self._frames.shape)
        ages = np.arange(len(places))[::-1, None] + 0 * places
        if description.frame_order == "newest_first":
            places, ages = places[::-1], ages[::-1]
        wanted = ages < np.repeat(depths, sizes)
        history = description.history or ("by_term" if any(t.frames for t in terms) else "by_frame")
        ends = np.cumsum(sizes) if history == "by_term" else 1
        blocks = zip(np.hsplit(places, ends), np.hsplit(wanted, ends), strict=True)
        self._order = np.concatenate([block[kept] for block, kept in blocks])
        self.size = len(self._order)
        self.ages = len(places) - 1 - self._order // sum(sizes)
        """Of each number of the input, in steps of the policy."""
        self.reset()

    def reset(self) -> None:
        self._frames[:] = self._steps = 0
        self._fills = self.description.first_frames == "repeat"
        self.action: Array = np.zeros(12)
        """The last one, as clipped."""

    def observe(self, seen: State | Measurement, velocity: Velocity) -> NDArray[np.float32]:
        """Add a frame to the history, and give the input. A bad one raises and leaves no trace."""
        values = self._values(seen, velocity)
        terms = [self._term(each, values) for each in self.description.observation]
        frame = _clipped(
            np.concatenate(terms) * self._scale, self.description.clip_observations, "it"
        )
        self._frames[:-1] = frame if self._fills else self._frames[1:]
        self._frames[-1], self._fills = frame, False
        self._steps += 1
        return self._frames.take(self._order)

    def command(self, action: ArrayLike) -> Array:
        """A `JointCommand`'s vectors as rows. Raises ValueError unless given 12 finite numbers."""
        action = np.array(action, np.float64)
        if action.shape != (12,):
            raise ValueError(f"an action must have 12 numbers, not the shape {action.shape}")
        self.action = _clipped(action, self.description.clip_actions, "the action")
        rows = self._rows.copy()
        rows[0] = (self._pose + self._action_scale * self.action)[self._to_model]
        return rows

    def _term(self, term: Term, values: dict[str, Any]) -> ArrayLike:
        if term.period is None:
            value = values[term.term]
        else:
            cycles = self._steps / (self.description.rate * term.period)
            value = np.sin(math.tau * np.add(cycles, term.offsets or SINE_AND_COSINE))
            value *= math.hypot(*values["command"]) >= (term.still_below or 0)
        return (
            value
            if term.clip is None
            else np.clip(_clipped(np.array(value), None, "it"), *term.clip)
        )

    def _values(self, seen: State | Measurement, velocity: Velocity) -> dict[str, ArrayLike]:
        values: dict[str, ArrayLike] = {}
        if isinstance(seen, State):
            orientation, angles, speeds = seen.q[3:7], seen.q[7:], seen.v[6:]
            values["linear_velocity"], values["angular_velocity"] = seen.v[:3], seen.v[3:6]
        else:
            orientation, angles = seen.orientation, seen.joint_positions
            speeds, values["angular_velocity"] = seen.joint_velocities, seen.angular_velocity
            if "linear_velocity" in self._terms:
                raise ValueError("the term linear_velocity needs a State")
        x, y, z, w = orientation.tolist()
        if not abs((square := x * x + y * y + z * z + w * w) - 1) < 0.2:
            raise ValueError("the orientation is not a unit quaternion")
        if angles.shape != (12,) or speeds.shape != (12,):
            raise ValueError("it does not have 12 joints")
        s = 2 / square
        down = s * (w * y - z * x), -s * (z * y + w * x), s * (x * x + y * y) - 1
        tilt = math.atan2(-down[1], -down[2]), math.atan2(down[0], math.hypot(*down[1:]))
        yaw = math.atan2(s * (w * z + x * y), 1 - s * (y * y + z * z))
        values["gravity"], values["roll_pitch"], values["euler_angles"] = down, tilt, (*tilt, yaw)
        values["command"] = velocity.forward, velocity.lateral, velocity.yaw
        values["joint_positions"] = angles[self._from_model] - self._pose
        values["joint_velocities"] = speeds[self._from_model]
        values["last_action"] = self.action
        return values


def _clipped(values: Array, limit: float | None, what: str) -> Array:
    size = math.hypot(*values.tolist())  # faster than NumPy's reductions, on so few
    if not size < _LARGEST:
        raise ValueError(f"{what} is not finite")
    return (
        values if limit is None or size <= limit else np.minimum(np.maximum(values, -limit), limit)
    )
