"""The policy file. Field names are its keys, and joint vectors are in the order of `joints`."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from sbip.core.errors import InputError, require_between, unknown_choice
from sbip.core.files import to_table

VERSION = 1
TERMS = {
    "linear_velocity": 3,
    "angular_velocity": 3,
    "gravity": 3,
    "euler_angles": 3,
    "roll_pitch": 2,
    "command": 3,
    "joint_positions": 12,
    "joint_velocities": 12,
    "last_action": 12,
    "gait_phase": 2,
}
"""How many numbers each has."""
SINE_AND_COSINE = (0.0, 0.25)

Numbers = float | tuple[float, ...]


def _require_length(key: str, value: Numbers, length: int) -> None:
    if isinstance(value, tuple) and len(value) != length:
        raise InputError(f"{key} must be one number or a list of {length}, not of {len(value)}")


@dataclass(frozen=True)
class Term:
    term: str
    """Vectors are in the base's axes: `gravity` is the unit vector down, and `linear_velocity`
    needs the true state. Euler angles are roll, pitch and yaw about fixed axes. `command` has no
    ramp, `joint_positions` are less `default_pose`, and `last_action` is as clipped."""
    scale: Numbers = 1.0
    """One number, or one for each component."""
    clip: tuple[float, float] | None = None
    """Before the scale."""
    frames: int | None = None
    """Its own length of history."""
    period: float | None = None
    """Of a gait clock, which gives sin 2π(t / period + offset) for each of its offsets."""
    offsets: tuple[float, ...] | None = None
    """Shares of the period. The default, `[0, 0.25]`, gives sine and cosine."""
    still_below: float | None = None
    """The clock reads zero while the command's norm is less."""

    def __post_init__(self) -> None:
        if self.term not in TERMS:
            raise unknown_choice("term", self.term, TERMS)
        if self.term != "gait_phase":
            for key in ("period", "offsets", "still_below"):
                if getattr(self, key) is not None:
                    raise InputError(f"{key} is only for the term gait_phase")
        elif self.period is None:
            raise InputError("gait_phase needs its period, in seconds")
        if self.offsets is not None and not 1 <= len(self.offsets) <= 100:
            raise InputError("offsets must list 1 to 100 shares of the period")
        if self.clip and not self.clip[0] < self.clip[1]:
            raise InputError("clip must be the lower bound, then the upper")
        _require_length("scale", self.scale, self.size)
        require_between(self, 1, 1000, "frames")
        require_between(self, 0.01, 100, "period")
        require_between(self, -1, 1, "offsets")
        require_between(self, 0, 100, "still_below")

    @property
    def size(self) -> int:
        return len(self.offsets) if self.offsets else TERMS[self.term]


@dataclass(frozen=True, kw_only=True)
class Description:
    network: str
    """An ONNX file of up to 500 MB, from this file's folder. Its first output that is not state is
    12 actions. Beside the whole observation, it may take the newest frame as another input."""
    rate: float
    """Times a second that the network runs. Its targets are held in between."""
    joints: tuple[str, ...]
    """The 12 joints' names, in the network's order, which every joint vector here has."""
    default_pose: Numbers
    """The joints' target is `default_pose + action_scale · action`."""
    action_scale: Numbers
    kp: Numbers
    kd: Numbers
    observation: tuple[Term, ...]
    """The terms, in order."""
    frames: int = 1
    """How many observations the network takes."""
    history: Literal["by_frame", "by_term"] | None = None
    """Whole observations in turn, or all frames of each term in turn. The latter is the default if
    a term has `frames`."""
    frame_order: Literal["oldest_first", "newest_first"] | None = None
    """Oldest first by default. Required if the network heeds its first frame over twice as much as
    any other."""
    first_frames: Literal["zero", "repeat"] = "zero"
    """What stands for the frames before the first."""
    clip_observations: float | None = None
    """A bound on the scaled observations."""
    clip_actions: float | None = None
    """A bound on the network's output, before `action_scale`."""
    state: dict[str, str] | None = None
    """A recurrent network's inputs, each with the output that feeds it. Else they are paired by
    name, then by shape. State starts at zero."""

    def __post_init__(self) -> None:
        if len(self.joints) != 12 or len(set(self.joints)) != 12:
            raise InputError(f"joints must name 12 different joints, not {len(set(self.joints))}")
        if not 1 <= len(self.observation) <= 100:
            raise InputError(f"observation must list 1 to 100 terms, from: {', '.join(TERMS)}")
        for key in ("default_pose", "action_scale", "kp", "kd"):
            _require_length(key, getattr(self, key), 12)
        require_between(self, 1, 2000, "rate")
        require_between(self, 1, 1000, "frames")
        require_between(self, -7, 7, "default_pose")
        require_between(self, -100, 100, "action_scale")
        require_between(self, 0, 1e5, "kp", "kd")
        require_between(self, 1e-3, 1e9, "clip_observations", "clip_actions")

    def require_observable(self, rate: float, has_state: bool) -> None:
        """Refuse a loop that is too slow for the policy, or cannot tell it all that it needs."""
        if rate < self.rate:
            raise InputError(f"its rate, {self.rate:g}, is above the loop's, {rate:g}")
        if not has_state and any(each.term == "linear_velocity" for each in self.observation):
            raise InputError(
                "no sensor gives its term linear_velocity: it runs only in simulation, "
                'with controller.state = "true"'
            )

    def to_toml(self) -> str:
        table = {"version": VERSION, **to_table(self)}
        return "".join(f"{key} = {_toml(value)}\n" for key, value in table.items())


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_key(key)} = {_toml(item)}' for key, item in value.items())} }}"
    if isinstance(value, list) and isinstance(value[0], dict):
        return "[\n" + "".join(f"    {_toml(item)},\n" for item in value) + "]"
    return json.dumps(value, ensure_ascii=False)
