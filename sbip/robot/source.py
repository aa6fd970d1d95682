"""What any kind of model file is reduced to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

MAX_FILES = 200


@dataclass(frozen=True)
class Source:
    """A model as URDF, with what a URDF cannot say."""

    urdf: str
    includes: tuple[Path, ...] = ()
    """The other files that it was read from."""
    armature: Mapping[str, float] = field(default_factory=dict)
    """By the joint's name."""
    notes: tuple[str, ...] = ()
    delays: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """By the joint's name: its drive's delay, and the time constant of its torque."""
