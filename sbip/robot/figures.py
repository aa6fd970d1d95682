"""Numbers that a robot file gives for each joint, and its `[motors]` table."""

from dataclasses import dataclass

from sbip.core.errors import InputError, require_between

Triple = tuple[float, float, float]
PerLeg = Triple | tuple[Triple, Triple, Triple, Triple]
"""The same three numbers for every leg, or three for each of FL, FR, RL, RR."""


@dataclass(frozen=True, kw_only=True)
class Motors:
    torque_constant: float | PerLeg | None = None
    """N·m at the joint for each ampere."""
    resistance: float | PerLeg | None = None
    """Ω, such that the windings lose resistance·current²."""
    idle_power: float = 0.0
    """W, for all but the motors."""
    battery: float | None = None
    """Wh."""
    thermal_resistance: float = 2.0
    """K/W, from a motor's windings to the air."""
    thermal_time: float = 300.0
    """The time constant of their warming."""

    def __post_init__(self) -> None:
        require_between(self, 1e-4, 1e3, "torque_constant", "resistance", "thermal_resistance")
        require_between(self, 0, 1e5, "idle_power")
        require_between(self, 1e-3, 1e6, "battery", "thermal_time")
        if (self.torque_constant is None) != (self.resistance is None):
            raise InputError("give both torque_constant and resistance, or neither")
