"""How far a controller may take a robot. The bridge's stops lie just beyond, so the two agree."""

from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import clip

TIPPED_DEG = 60.0
"""The tilt from which there is no way back."""
EMERGENCY_SPEED = 2.2
"""Times a joint's rated speed: the most that is asked of it, to catch a stumble or a push."""
CORNER = 0.5
"""Of the rated speed, up to which a motor has its full torque: as Go2's, by its maker."""
HOTTEST = 80.0
"""°C in a motor, at which the robot must rest."""


@kernel
def available_torque(speed: float) -> float:
    """The share of a joint's torque that is left at this share of its speed, in the same sense."""
    return clip((1 - speed) / (1 - CORNER), 0.0, 1.0)
