"""How far a controller may take a robot. The bridge's stops lie just beyond, so the two agree."""

TIPPED_DEG = 60.0
"""The tilt from which there is no way back."""
EMERGENCY_SPEED = 2.2
"""Times a joint's rated speed: the most that is asked of it, to catch a stumble or a push."""
