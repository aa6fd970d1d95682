"""The rows of the joints: their drives, dry friction and end stops."""

from sbip.core.signals import Array
from sbip.sim.records import DRIVE, DRY, LIMIT
from sbip.soil.rows import add_row, add_stop, find_response, implicit_shares
from sbip_kernels.compiled import Record, kernel

_APPROACH = 100.0  # rad/s: a stop gets its row once a joint this much faster would meet it
_STUCK = 1e9


@kernel
def _aim(rows: Record, slot: int, joint: int, sign: float) -> None:
    rows.jacobian[slot, 6 + joint] = sign
    find_response(rows, slot)


@kernel
def available_torque(drives: Record, joint: int, speed: float) -> float:
    """At this speed in the torque's own direction."""
    if drives.corner_speed < 0:
        return drives.torque_limit[joint]
    spare = (1 - speed / drives.speed_limit[joint]) / (1 - drives.corner_speed)
    return drives.torque_limit[joint] * min(max(spare, 0.0), 1.0)


@kernel
def explicit_torque(world: Record, command: Array, joint: int) -> float:
    """The same drive as in `add_drive`, from the state at the start of the substep."""
    drives, speed = world.drives, world.body.velocity[6 + joint]
    error = command[0, joint] - world.body.angles[joint] - drives.encoder_offset[joint]
    torque = command[4, joint] + command[2, joint] * error
    torque = drives.gain[joint] * (torque + command[3, joint] * (command[1, joint] - speed))
    limit = available_torque(drives, joint, speed if torque >= 0 else -speed)
    last = drives.torque[joint]
    return last + drives.response * (min(max(torque, -limit), limit) - last)


@kernel
def add_drive(world: Record, command: Array, joint: int) -> None:
    """`command` has the rows position, velocity, kp, kd and torque."""
    rows, drives = world.rows, world.drives
    angle = world.body.angles[joint] + drives.encoder_offset[joint]
    speed = world.body.velocity[6 + joint]
    limit, scale = drives.torque_limit[joint], drives.gain[joint]

    kp, kd = scale * command[2, joint], scale * command[3, joint]
    response = drives.response
    _aim(rows, DRIVE + joint, joint, 1.0)
    spring_share, damper_share = implicit_shares(rows, DRIVE + joint, response * kp, response * kd)
    implicit_kd = damper_share * max(kd, 0.0)
    torque = scale * command[4, joint] + kp * (command[0, joint] - angle)
    torque += kd * (command[1, joint] - speed) + implicit_kd * speed
    gain = implicit_kd + rows.timestep * spring_share * kp
    lower, upper = -limit, limit
    if drives.corner_speed >= 0:
        # The curve is steep, so it too is met at the speed that the substep ends with.
        top = drives.speed_limit[joint]
        slope = limit / ((1 - drives.corner_speed) * top)
        wanted = min(max(torque - gain * speed, lower), upper)
        sign = 1.0 if wanted >= 0 else -1.0
        if slope * (top - sign * speed) < abs(wanted) * (1 + slope * rows.mobility[DRIVE + joint]):
            torque, gain = sign * slope * top, slope
            lower, upper = min(wanted, 0.0), max(wanted, 0.0)
    kept = (1 - response) * drives.torque[joint]
    torque, lower, upper = (
        kept + response * torque,
        kept + response * lower,
        kept + response * upper,
    )
    add_row(rows, DRIVE + joint, torque, response * gain, lower, upper)

    if drives.dry[joint] > 0:
        _aim(rows, DRY + joint, joint, 1.0)
        add_row(rows, DRY + joint, 0.0, _STUCK, -drives.dry[joint], drives.dry[joint])


@kernel
def add_end_stop(world: Record, joint: int) -> None:
    rows, drives = world.rows, world.drives
    angle, speed = world.body.angles[joint], world.body.velocity[6 + joint]
    below, above = angle - drives.lower[joint], drives.upper[joint] - angle
    if min(below, above) < (_APPROACH + abs(speed)) * rows.timestep:
        _aim(rows, LIMIT + joint, joint, 1.0 if below < above else -1.0)
        add_stop(rows, LIMIT + joint, min(below, above), drives.torque_limit[joint])
