"""The controller's settable numbers. Defaults and ranges are multiples of the robot's scales."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import GRAVITY
from sbip_kernels.structs import Struct


class Scale(NamedTuple):
    """weight^a · height^b · √(height/g)^c"""

    unit: str
    a: int = 0
    b: int = 0
    c: int = 0

    def of(self, mass: float, height: float) -> float:
        time = math.sqrt(height / GRAVITY)
        return (mass * GRAVITY) ** self.a * height**self.b * time**self.c


class Key(NamedTuple):
    scale: Scale
    default: float
    least: float
    most: float
    meaning: str


KEYS: dict[str, Key] = {}
_RATIO = Scale("1")
_LENGTH = Scale("m", b=1)
_TIME = Scale("s", c=1)
_RATE = Scale("1/s", c=-1)
_SPEED = Scale("m/s", b=1, c=-1)
_ACCELERATION = Scale("m/s²", b=1, c=-2)
_FORCE = Scale("N", a=1)
_STIFFNESS = Scale("N·m/rad", a=1, b=1)
_DAMPING = Scale("N·m·s/rad", a=1, b=1, c=1)


def _key(scale: Scale, default: float, least: float, most: float, meaning: str) -> Any:
    return Key(scale, default, least, most, meaning)


class _Keyed(Struct):
    def __init_subclass__(cls) -> None:
        KEYS.update({name: key for name, key in vars(cls).items() if isinstance(key, Key)})
        super().__init_subclass__()


class Tuning(_Keyed):
    """In SI units. The first five follow the robot, ground and speed: zero unless given."""

    step_height: float = _key(
        _LENGTH,
        0,
        0.02,
        0.6,
        "A swing foot's clearance above the surface that the planner believes",
    )
    stride_period: float = _key(_TIME, 0, 1.2, 8, "From one landing of a foot to its next")
    top_speed: float = _key(_SPEED, 0, 0.02, 3, "A faster command is scaled down to this")
    walking_height: float = _key(_LENGTH, 0, 0.55, 1.15, "Of the base, above firm ground")
    tallest_step: float = _key(_LENGTH, 0, 0.1, 1.5, "A seen step that is taller is refused")
    transfer_time: float = _key(
        _TIME, 0.12, 0.05, 1, "The least time in which load passes from foot to foot"
    )
    landing_speed: float = _key(_SPEED, 0.34, 0.01, 0.5, "The least speed at which a foot lands")
    pitch_with_slope: float = _key(
        _RATIO, 1, 0, 1, "The share of a slope ahead that the trunk follows; a fifth less downhill"
    )
    roll_with_slope: float = _key(
        _RATIO, 0.4, 0, 1, "The share of a side slope that the trunk follows"
    )
    counter_pitch: float = _key(
        _RATIO, 1.3, 0, 2, "How freely the trunk pitches against the swinging legs"
    )
    acceleration: float = _key(_ACCELERATION, 0.4, 0.01, 0.6, "The fastest change of the command")
    catch_up: float = _key(_RATE, 0.3, 0, 1.5, "The integral gain on velocity and tilt")

    high_step: float = _key(
        _LENGTH,
        0.63,
        0.1,
        0.75,
        "A blocked foot's clearance; other feet's too, if joints are quick",
    )
    alert_time: float = _key(_TIME, 8, 0, 60, "How long steps stay high after a stumble")
    retry_time: float = _key(_TIME, 0.66, 0.3, 3, "The least time for a blocked foot's second try")
    give_up_time: float = _key(_TIME, 16, 4, 1e4, "How long it tries without getting anywhere")

    energy_weight: float = _key(
        _RATIO, 1, 0.1, 10, "The worth of the battery's energy, against that of tracking"
    )
    replan_period: float = _key(_TIME, 0.1, 0.005, 0.5, "From one solve of the MPC to the next")
    sway_weight: float = _key(
        _RATIO, 1.5, 0, 10, "The MPC's extra cost of sideways speed error, relative to the usual"
    )
    foothold_weight: float = _key(_RATIO, 0.5, 0.005, 10, "The MPC's cost of moving a foothold")
    zmp_weight: float = _key(
        _RATIO, 0.2, 0.005, 10, "The MPC's cost of shifting load, and so the ZMP"
    )

    height_bandwidth: float = _key(_RATE, 2.6, 0.5, 8, "At which the MPC restores the height")
    attitude_bandwidth: float = _key(_RATE, 2.9, 0.5, 8, "At which the MPC restores the attitude")
    velocity_lead: float = _key(
        _TIME, 0.3, 0.05, 1, "In which the trunk is brought to the plan's spin"
    )
    law_horizon: float = _key(_TIME, 0.18, 0.03, 1, "How far ahead the ground's law is taken")
    swing_stiffness: float = _key(_STIFFNESS, 1.5, 0.05, 4, "The drives' kp in swing")
    swing_damping: float = _key(_DAMPING, 0.18, 0.01, 0.6, "The drives' kd in swing")
    stance_damping: float = _key(_DAMPING, 0.18, 0, 0.8, "The drives' kd in stance; less if weak")
    torque_share: float = _key(_RATIO, 0.98, 0.2, 1, "The share of each torque limit that is used")
    speed_share: float = _key(_RATIO, 0.88, 0.2, 1, "The share of each speed limit in a plan")

    friction: float = _key(
        _RATIO, 0.7, 0.05, 2, "Assumed until a foot slips, if the ground is not stated"
    )
    touch_force: float = _key(_FORCE, 0.06, 0.02, 0.4, "Tells of a landing, if nothing else does")
    block_force: float = _key(_FORCE, 0.09, 0.03, 2, "Against a swing foot, tells of an obstacle")
    force_filter: float = _key(_TIME, 0.055, 0.005, 0.2, "The time constant of the feet's forces")
    slope_filter: float = _key(_TIME, 0.55, 0.1, 10, "The time constant of the ground's slope")
    odometry_delay: float = _key(
        _TIME, 0.2, 0.01, 0.6, "How long a landed foot is not trusted to be still"
    )


def check_keys(given: object) -> dict[str, float]:
    """What can be checked with no robot at hand."""
    if not isinstance(given, Mapping):
        raise InputError(f"tuning must be a table of keys and numbers, not {given!r:.60}")
    for name, value in given.items():
        if name not in KEYS:
            raise unknown_choice("key in [tuning]", name, KEYS)
        if isinstance(value, bool) or not isinstance(value, Real):
            raise InputError(f"tuning.{name} must be a number, not {value!r:.60}")
    return {name: float(value) for name, value in given.items()}


def derive_tuning(given: Mapping[str, float], mass: float, height: float) -> Tuning:
    """For a robot of this mass and standing height."""
    tuning, given = Tuning(), check_keys(given)
    for name, key in KEYS.items():
        usual = key.default * key.scale.of(mass, height)
        setattr(
            tuning, name, checked_value(name, given[name], mass, height) if name in given else usual
        )
    return tuning


def checked_value(name: str, value: float, mass: float, height: float) -> float:
    key = KEYS[name]
    least, most = key_range(key, mass, height)
    if not least <= value <= most:
        unit = "" if key.scale is _RATIO else f" {key.scale.unit}"
        raise InputError(
            f"tuning.{name} must be between {least:g} and {most:g}{unit} for this robot, "
            f"not {value:g}"
        )
    return value


def key_range(key: Key, mass: float, height: float) -> tuple[float, float]:
    """Rounded, so that the ends as printed are valid."""
    scale = key.scale.of(mass, height)
    return float(f"{key.least * scale:.3g}"), float(f"{key.most * scale:.3g}")
