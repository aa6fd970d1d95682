"""From observations to a network's input, and from its actions to joint commands."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sbip.core.errors import unknown_choice
from sbip.core.signals import Array, Measurement, State, Velocity
from sbip.policy.description import TERMS, Description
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
        self._terms = [each.term for each in terms]
        self._scale = np.concatenate([np.zeros(TERMS[each.term]) + each.scale for each in terms])
        self._frames = np.zeros((description.frames, len(self._scale)), np.float32)
        places = np.arange(self._frames.size).reshape(self._frames.shape)
        ends = np.cumsum([TERMS[name] for name in self._terms])
        blocks = np.hsplit(places, ends) if description.history == "by_term" else [places]
        self._order = np.concatenate([block.ravel() for block in blocks])
        self.size = self._frames.size
        self.reset()

    def reset(self) -> None:
        self._frames[:] = 0
        self._fills = self.description.first_frames == "repeat"
        self.action: Array = np.zeros(12)
        """The last one, as clipped."""

    def observe(self, seen: State | Measurement, velocity: Velocity) -> NDArray[np.float32]:
        """Add a frame to the history, and give the input. A bad one raises and leaves no trace."""
        values = self._values(seen, velocity)
        frame = np.concatenate([values[name] for name in self._terms]) * self._scale
        frame = _clipped(frame, self.description.clip_observations, "it")
        self._frames[:-1] = frame if self._fills else self._frames[1:]
        self._frames[-1], self._fills = frame, False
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
        values["gravity"] = s * (w * y - z * x), -s * (z * y + w * x), s * (x * x + y * y) - 1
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
