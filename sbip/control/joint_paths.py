"""Each swing foot's path as the angles, speeds and accelerations of its joints."""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead
from sbip.planning.gait import is_airborne
from sbip.planning.obstacles import LEAST_DUNE
from sbip.planning.records import Caution, Schedule, Swing
from sbip.robot.body import Body
from sbip.robot.envelope import EMERGENCY_SPEED
from sbip.robot.kinematics import Frame, follow, foot_drift, joints_for, place_leg, step_towards
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array, FootVectors, Struct
from sbip_kernels.vectors import (
    Triple,
    add,
    clip,
    cross,
    minus,
    moved,
    row,
    set_row,
    times,
    triple,
    unrotate,
)
from wbc.records import Dynamics

BRAKING_TIME = 0.05  # time scales in which a joint meets its speed limit
_LEAST_DROP = 0.27  # of the height, below the hip: nearer, a leg cannot move its foot sideways
_NUDGE = 0.15  # a hurry that is no emergency
_FEW_STUMBLES = 1.5  # nor is a lone stumble on a dune, which gives way
_LOOSE = 0.3  # of the trunk's spin, that a foot then goes along with: fighting it adds to it
_STRONGEST = 0.8  # of a joint's torque
_STAND_IN_SPEED = 0.55  # of a labouring knee's lag in speed, that the hip makes up for


class JointPaths(Struct):
    on_path: FootVectors  # the angles that put a foot on its path; of (leg, n), as are the others
    angles: FootVectors
    speeds: FootVectors
    accelerations: FootVectors
    speed_share: float  # of each joint's limit, that may be asked for


@kernel
def of_leg(values: Array, first: int, leg: int, body: Body) -> Triple:
    """A leg's three entries of a vector whose joints start at `first`."""
    joints = body.leg_joints
    return (
        values[first + joints[leg, 0]],
        values[first + joints[leg, 1]],
        values[first + joints[leg, 2]],
    )


@kernel
def braking_time(body: Body) -> float:
    return max(BRAKING_TIME * body.time_scale, 3 * body.period)


@kernel
def speed_range(joint: int, angle: float, body: Body, paths: JointPaths) -> tuple[float, float]:
    """Within the speed limit, and slowing towards the ends of the joint's range."""
    limit, time = paths.speed_share * body.speed_limit[joint], 2 * braking_time(body)
    return clip((body.lower[joint] - angle) / time, -limit, 0.0), clip(
        (body.upper[joint] - angle) / time, 0.0, limit
    )


@kernel
def _in_place_of_knee(jacobian: Frame, body: Body) -> Triple:
    """The hip's turn that swings a foot as far as a radian of the knee would.

    A hip that keeps to its own path while the knee lags puts the foot down short, or long.
    """
    return joints_for((jacobian[0], jacobian[1], (0.0, 0.0, 0.0)), jacobian[2], body)


@kernel
def _below_hip(leg: int, foot: Triple, body: Body) -> Triple:
    """A foot's place in the base frame, lowered to where the leg can work.

    A leg's plane is offset from its first joint. So a foot that is raised inboard meets the hip's
    level early, and from there its joints would flip the leg over.
    """
    side = row(body.links.origin, 1 + 3 * leg)
    room = body.leg_offset**2 + (_LEAST_DROP * body.height) ** 2 - (foot[1] - side[1]) ** 2
    highest = body.hip[leg, 2] - max(_LEAST_DROP * body.height, body.shortest_leg)
    return foot[0], foot[1], min(foot[2], highest, side[2] - math.sqrt(max(room, 0.0)))


@kernel
def aim_joints(
    body: Body,
    tuning: Tuning,
    dynamics: Dynamics,
    ahead: Ahead,
    caution: Caution,
    schedule: Schedule,
    swing: Swing,
    paths: JointPaths,
) -> None:
    rotation, joints, time = dynamics.rotation, body.leg_joints, braking_time(body)
    stumbling = caution.alert * max(1 - caution.dune / LEAST_DUNE, caution.stumbles > _FEW_STUMBLES)
    need = min(2 * max(stumbling, caution.hurry - _NUDGE), 1.0)
    paths.speed_share = tuning.speed_share + need * (EMERGENCY_SPEED - tuning.speed_share)
    for leg in range(4):
        if not is_airborne(schedule.state[leg]):
            set_row(paths.on_path, leg, of_leg(dynamics.q, 7, leg, body))
            continue
        arm = minus(
            add(row(swing.position, leg), (0.0, 0.0, body.foot_radius)), triple(ahead.position)
        )
        foot = _below_hip(leg, unrotate(rotation, arm), body)
        lower, upper = of_leg(body.lower, 0, leg, body), of_leg(body.upper, 0, leg, body)
        angles = step_towards(leg, foot, row(paths.on_path, leg), lower, upper, body)
        _, jacobian, axes = place_leg(body.links, leg, angles)

        a = speed_range(joints[leg, 0], angles[0], body, paths)
        b = speed_range(joints[leg, 1], angles[1], body, paths)
        c = speed_range(joints[leg, 2], angles[2], body, paths)
        slowest, fastest = (a[0], b[0], c[0]), (a[1], b[1], c[1])
        carried = moved(triple(ahead.velocity), cross(triple(ahead.spin), arm), 1 - _LOOSE * need)
        speeds = follow(
            jacobian,
            unrotate(rotation, minus(row(swing.velocity, leg), carried)),
            slowest,
            fastest,
            body,
        )
        wanted = minus(
            unrotate(rotation, row(swing.acceleration, leg)), foot_drift(jacobian, axes, speeds)
        )
        least, most = (
            times(1 / time, minus(slowest, speeds)),
            times(1 / time, minus(fastest, speeds)),
        )
        accelerations = follow(jacobian, wanted, least, most, body)
        set_row(paths.on_path, leg, angles)
        knee, hip = joints[leg, 2], times(caution.labour, _in_place_of_knee(jacobian, body))
        lag, lag_rate = angles[2] - dynamics.q[7 + knee], speeds[2] - dynamics.v[6 + knee]
        for n in range(3):
            joint, speed = joints[leg, n], speeds[n] + _STAND_IN_SPEED * hip[n] * lag_rate
            paths.angles[leg, n] = clip(angles[n] + hip[n] * lag, lower[n], upper[n])
            paths.speeds[leg, n] = clip(speed, slowest[n], fastest[n])
            limit = (
                _STRONGEST * body.torque_limit[joint] / dynamics.mass_matrix[6 + joint, 6 + joint]
            )
            paths.accelerations[leg, n] = clip(accelerations[n], -limit, limit)
