"""The whole-body solution as a command to the joint drives.

The drives' own loops suffer no delay, so they do the fast work. They hold a swing leg to its path.
A stance leg is a source of force, with a damper that expects its foot to obey the ground's law.
"""

import math

from sbip.control.joint_paths import JointPaths, speed_range
from sbip.control.tracking import Demand
from sbip.core.tuning import Tuning
from sbip.estimation.drives import friction_sign
from sbip.estimation.history import remember
from sbip.estimation.records import Ahead, Commands, DriveModel, GearFit, Reading
from sbip.planning.gait import is_airborne
from sbip.planning.records import FootState, Planning
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import (
    Triple,
    add,
    clip,
    cross,
    dot,
    flat,
    minus,
    rotate,
    row,
    shorten,
    total,
    triple,
)
from wbc.records import FAILED, Dynamics, Result

_SLOWEST_LOOP = 0.003  # s: a drive's own loop must be stable though it acts only this often
_QUICKEST_SPRING = 0.02  # s: the least kd/kp, which leaves room for a lag in the torque
_STRONG = 0.45  # of weight × height: the torque of Go2's hips, for which the dampers were tuned
_LEVEL_SHANK = 0.1  # per height²: keeps a hip's speed finite where the knee cannot lower the foot
_GOVERNOR = 3.0  # times more damping, of the speed by which the ground makes a joint too fast
_PLANNED = 0.75  # of a damper's aim. The rest is the goal's velocity: a plan starts from any error
_EASING = 0.1  # rad per time scale
_LARGEST_ERROR = 0.5  # rad
_LARGEST_STEP = 0.4  # of a torque limit, from one tick to the next
_SMOOTH = 0.7  # of that, for the drive's whole law


@kernel
def command_drives(
    body: Body,
    tuning: Tuning,
    reading: Reading,
    drives: DriveModel,
    gears: GearFit,
    dynamics: Dynamics,
    ahead: Ahead,
    planning: Planning,
    paths: JointPaths,
    demand: Demand,
    result: Result,
    commands: Commands,
) -> bool:
    """False if the solve failed, in which case the last command stands."""
    if result.outcome == FAILED or not math.isfinite(
        total(result.torque) + total(result.acceleration)
    ):
        return False
    command, schedule, stride = commands.now, planning.schedule, planning.stride
    for leg in range(4):
        airborne = is_airborne(schedule.state[leg])
        reference = 0.0, 0.0, 0.0
        stiffness, damping = tuning.swing_stiffness, tuning.stance_damping
        if airborne:
            damping = tuning.swing_damping
        else:
            reference = stance_speeds(leg, body, dynamics, ahead, planning)
            damping *= 1 + planning.floor.confined / 2  # no step will catch a sway
            damping /= 1 + 2 * stride.elastic * body.weight / (2 * body.height)
        for n in range(3):
            joint = body.leg_joints[leg, n]
            angle, now = dynamics.q[7 + joint], dynamics.v[6 + joint]
            fastest = paths.speed_share * body.speed_limit[joint]
            fastest *= paths.hurry[leg] if n == 2 else 1.0
            kp, kd = _gains(joint, stiffness, damping, body, drives)
            if airborne:  # catching up must not take the joint past its speed limit
                speed = paths.speeds[leg, n]
                target = angle + clip(
                    paths.angles[leg, n] - angle,
                    (-fastest - speed) * kd / kp,
                    (fastest - speed) * kd / kp,
                )
            else:  # a spring only at the ends of its range
                least, most = speed_range(joint, angle, body, paths)
                speed = clip(reference[n], least, most)
                target = clip(angle, body.lower[joint], body.upper[joint])
                kp = 0.0 if target == angle else kp
                # A weak joint needs its torque for the load.
                kd *= min(body.torque_limit[joint] / (_STRONG * body.weight * body.height), 1.0)
            speed -= _GOVERNOR * (now - clip(now, -fastest, fastest))
            # From the reference: on the measured speed this would be negative damping, and late.
            dry = drives.friction[joint] + gears.loss * abs(result.torque[joint])
            losses = dry * friction_sign(speed / 2, body) + drives.viscous_friction[joint] * speed
            # A drive is not told to go past its rated speed: the torque asks for the rest.
            rated = clip(speed, -body.speed_limit[joint], body.speed_limit[joint])
            losses, speed = losses + kd * (speed - rated), rated
            target, angle = target + reading.zeros[joint], angle + reading.zeros[joint]
            strongest = tuning.torque_share * body.torque_limit[joint]
            torque = clip(result.torque[joint] + losses, -strongest, strongest)
            step = _LARGEST_STEP * strongest if commands.count > 0 else math.inf
            # Where the drive's spring is dropped, as at a landing, let go of its torque by steps.
            last = command[4, joint]
            was = command[2, joint] * (command[0, joint] - angle) + command[3, joint] * (
                command[1, joint] - now
            )
            level = last + was - kp * (target - angle) - kd * (speed - now)
            torque = clip(torque, level - _SMOOTH * step, level + _SMOOTH * step)
            command[4, joint] = clip(clip(torque, last - step, last + step), -strongest, strongest)
            command[0, joint], command[1, joint], command[2, joint], command[3, joint] = (
                target,
                speed,
                kp,
                kd,
            )

    linear = rotate(dynamics.rotation, triple(result.acceleration))
    for i in range(18):
        commands.planned_change[i] += reading.dt * (linear[i] if i < 3 else result.acceleration[i])
    remember(reading.time, commands)
    return True


@kernel
def _gains(
    joint: int, stiffness: float, damping: float, body: Body, drives: DriveModel
) -> tuple[float, float]:
    most = (body.link_inertia[joint] + drives.armature[joint]) / _SLOWEST_LOOP
    return min(stiffness, most / _QUICKEST_SPRING), min(damping, most)


@kernel
def stance_speeds(
    leg: int,
    body: Body,
    dynamics: Dynamics,
    ahead: Ahead,
    planning: Planning,
) -> Triple:
    """What a stance leg's dampers expect of its joints.

    A load hardly turns the hip. Where the ground gives, the knee alone would open, and sweep the
    foot out from under the trunk. So the hip goes with it, to send the foot straight down.
    """
    schedule, stride, setpoint = planning.schedule, planning.stride, planning.setpoint
    sinking = ahead.sinkage_rate[leg]
    if schedule.state[leg] == FootState.SEARCHING:
        sinking = max(sinking, stride.landing_speed)
    rolling = cross(row(dynamics.foot_spin, leg), (0.0, 0.0, body.foot_radius))
    spin = triple(planning.horizon.spin)  # the measured one is late, and would feed a roll
    climb = planning.trunk.climb + _PLANNED * (setpoint.velocity[2] - planning.trunk.climb)
    level = flat(triple(setpoint.velocity))
    level += (1 - _PLANNED) * shorten(planning.goal.velocity * ahead.heading - level, body.pace / 3)
    carried = add((level.real, level.imag, climb), cross(spin, row(dynamics.foot_position, leg)))
    motion = minus((rolling[0], rolling[1], -sinking), carried)  # the foot's, from the trunk

    inverse = dynamics.leg_inverse
    side = inverse[leg, 0, 0], inverse[leg, 0, 1], inverse[leg, 0, 2]
    hip = inverse[leg, 1, 0], inverse[leg, 1, 1], inverse[leg, 1, 2]
    knee = inverse[leg, 2, 0], inverse[leg, 2, 1], inverse[leg, 2, 2]
    giving = dynamics.v[6 + body.leg_joints[leg, 2]] - dot(knee, motion)
    rise = giving * knee[2] / (knee[2] ** 2 + _LEVEL_SHANK / body.height**2)
    share = 1.0 if schedule.state[leg] == FootState.SEARCHING else 0.5
    plumb = add(motion, (0.0, 0.0, share * rise))
    return dot(side, plumb), dot(hip, plumb), dot(knee, motion)


@kernel
def hold_legs(
    body: Body, tuning: Tuning, reading: Reading, drives: DriveModel, commands: Commands
) -> None:
    """A robot that hangs or is carried eases its legs into the standing pose, and holds it."""
    command, step = commands.now, reading.dt * _EASING / body.time_scale
    for joint in range(12):
        target = clip(
            command[0, joint],
            reading.q[7 + joint] - _LARGEST_ERROR,
            reading.q[7 + joint] + _LARGEST_ERROR,
        )
        command[0, joint] = target + clip(body.standing[joint] - target, -step, step)
        command[1, joint] = command[4, joint] = 0.0
        command[2, joint], command[3, joint] = _gains(
            joint, tuning.swing_stiffness, tuning.stance_damping, body, drives
        )
    remember(reading.time, commands)
