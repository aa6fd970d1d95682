"""Drives whose rotor turns its link through a spring with backlash. The encoder is on the rotor.

Each rotor is integrated here, implicitly, so that it may be as light as it likes. Its link takes
the spring's torque explicitly, which bounds the time step.
"""

import math

import numpy as np

from sbip.core.signals import Array
from sbip.sim.joints import available_torque
from sbip_kernels.compiled import Record, kernel

RETARDATION = 1e-3  # s: the spring's damping over its stiffness
_LEAST_INERTIA = 1e-9


def longest_timestep(stiffness: Array, inverse_mass: Array) -> float:
    """Half of what would make the links' quickest mode on these springs unstable."""
    root = np.sqrt(stiffness)
    square = np.linalg.eigvalsh(root[:, None] * inverse_mass * root)[-1]
    return math.sqrt(RETARDATION**2 + 2 / square) - RETARDATION


@kernel
def _past(value: float, dead: float) -> float:
    return value - min(max(value, -dead), dead)


@kernel
def transmit(world: Record, command: Array, joint: int) -> float:
    """Advance a rotor by one substep, and return the torque on its link."""
    drives, h = world.drives, world.rows.timestep
    angle, speed = drives.rotor_angle[joint], drives.rotor_speed[joint]
    stiffness, gap = drives.stiffness[joint], drives.backlash[joint] / 2
    # The motor's torque and the spring's twist are both linear in the rotor's new speed.
    scale, kept = drives.response * drives.gain[joint], (1 - drives.response) * drives.torque[joint]
    error = command[0, joint] - angle - drives.encoder_offset[joint]
    asked = command[4, joint] + command[2, joint] * error + command[3, joint] * command[1, joint]
    asked = kept + scale * asked
    slope = scale * max(command[3, joint] + h * command[2, joint], 0.0)
    lower = kept - drives.response * available_torque(drives, joint, -speed)
    upper = kept + drives.response * available_torque(drives, joint, speed)
    twist = angle - world.body.angles[joint] - RETARDATION * world.body.velocity[6 + joint]
    dry = drives.dry[joint] + drives.gear_loss * abs(drives.torque[joint])
    inertia = max(drives.armature[joint], _LEAST_INERTIA) / h

    motor = new_speed = 0.0
    for side in (1.0, -1.0, 0.0):  # the flank that bears, or neither
        drag = inertia + drives.viscous[joint] + abs(side) * stiffness * RETARDATION
        push = inertia * speed - abs(side) * stiffness * (twist - side * gap)
        new_speed = _past(push + asked, dry) / (drag + slope)
        motor = min(max(asked - slope * new_speed, lower), upper)
        if not lower < motor < upper:
            new_speed = _past(push + motor, dry) / drag
        if side * (twist + RETARDATION * new_speed) >= gap:
            break
    drives.torque[joint], drives.rotor_speed[joint] = motor, new_speed
    drives.rotor_angle[joint] += h * new_speed
    return stiffness * _past(twist + RETARDATION * new_speed, gap)
