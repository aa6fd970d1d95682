"""Each swing foot's path as the angles, speeds and accelerations of its joints."""

import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Relief
from sbip.estimation.support import LEVEL
from sbip.planning.economy import STRONGEST
from sbip.planning.gait import is_airborne
from sbip.planning.records import Goal, Outlook, Schedule, Stride, Swing
from sbip.planning.swing import CROSSING, LEAST_DROP
from sbip.robot.body import Body
from sbip.robot.envelope import EMERGENCY_SPEED
from sbip.robot.kinematics import (
    follow,
    foot_drift,
    joints_for,
    of_leg,
    place_leg,
    step_towards,
)
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import FootVectors, PerFoot, Struct
from sbip_kernels.vectors import (
    Triple,
    add,
    clip,
    cross,
    flat,
    inner,
    length,
    minus,
    moved,
    row,
    set_row,
    shorten,
    times,
    triple,
    unrotate,
)
from wbc.records import Dynamics

BRAKING_TIME = 0.05  # time scales in which a joint meets its speed limit
_HURRY = 0.75  # of a knee's spare speed: a late drive overshoots by the rest
_DIRE = 0.2  # of the height: a surprise, or a time scale's error, for which joints give their all
_INWARD = 0.45  # rad, of a leg towards the belly as it climbs: a late drive goes further


class JointPaths(Struct):
    on_path: FootVectors  # the angles that put a foot on its path; of (leg, n), as are the others
    angles: FootVectors
    speeds: FootVectors
    accelerations: FootVectors
    speed_share: float  # of each joint's limit, that may be asked for
    hurry: PerFoot  # times that, for a knee that is late in folding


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
def _climbs(leg: int, body: Body, swing: Swing) -> bool:
    rises = swing.surface[leg] > swing.rim[leg] + LEVEL * body.height
    return bool(swing.hurdles.planned[leg] and rises)


@kernel
def _least_drop(leg: int, body: Body, ahead: Ahead, outlook: Outlook, swing: Swing) -> float:
    """Up a flight the nose is raised, so a hind foot that trails meets its hip's level too soon."""
    way, on_flight = swing.hurdles.way[leg], outlook.tread > 0 and _climbs(leg, body, swing)
    if not on_flight or inner(body.stance[leg] * ahead.heading, way) > 0:
        return LEAST_DROP * body.height
    behind = inner(flat(minus(row(ahead.hip, leg), row(swing.position, leg))), way)
    return LEAST_DROP * (body.height - clip(2.5 * behind, 0.0, body.height / 2))


@kernel
def _below_hip(leg: int, foot: Triple, least_drop: float, body: Body, swing: Swing) -> Triple:
    """A foot's place in the base frame, moved to where the leg can work.

    A leg's plane is offset from its first joint. So a foot that is raised inboard meets the hip's
    level early, and from there its joints would flip the leg over. Swung outward, it rises further.
    """
    side, ahead = row(body.links.origin, 1 + 3 * leg), foot[0] - body.hip[leg, 0]
    drop = max(least_drop**2, body.shortest_leg**2 - ahead * ahead)
    in_time = swing.fold[leg] ** 2 - body.shortest_leg**2  # a slow knee does not fold all the way
    below = max(side[2] - foot[2], math.sqrt(max(drop / 9, in_time)))
    out, least = foot[1] - side[1], body.leg_offset**2 + drop - below * below
    outward = math.copysign(1.0, body.stance[leg].imag)
    if _climbs(leg, body, swing):  # so high, a little inboard is past the first joint's range
        inmost = (abs(body.leg_offset) - below * math.sin(_INWARD)) / math.cos(_INWARD)
        out = outward * max(outward * out, inmost)
    if out * out < least:
        out = outward * math.sqrt(least)
    return foot[0], side[1] + out, side[2] - below


@kernel
def _within_reach(foot: Triple, hip: Triple, body: Body) -> Triple:
    """It is better to land short than late, by up to a third of the way."""
    way = minus(foot, hip)
    room = math.sqrt(max(body.longest_leg**2 - way[2] ** 2, 0.0))
    level = shorten(flat(way), max(room, 2 / 3 * length(flat(way))))
    return add(hip, (level.real, level.imag, way[2]))


@kernel
def _point_leg(leg: int, foot: Triple, angles: Triple, body: Body) -> tuple[Triple, Triple]:
    """The angles that bring a foot nearest to a place with its knee as it is; and the turns of the
    hip that then best stand in for a radian of the knee."""
    lower, upper = of_leg(body.lower, 0, leg, body), of_leg(body.upper, 0, leg, body)
    for _ in range(2):
        now, jacobian, _ = place_leg(body.links, leg, angles)
        hips = jacobian[0], jacobian[1], (0.0, 0.0, 0.0)
        side, hip, _ = add(angles, joints_for(hips, minus(foot, now), body))
        angles = clip(side, lower[0], upper[0]), clip(hip, lower[1], upper[1]), angles[2]
    return angles, joints_for(hips, jacobian[2], body)


@kernel
def aim_joints(
    body: Body,
    tuning: Tuning,
    dynamics: Dynamics,
    ahead: Ahead,
    relief: Relief,
    goal: Goal,
    outlook: Outlook,
    stride: Stride,
    schedule: Schedule,
    swing: Swing,
    paths: JointPaths,
) -> None:
    rotation, joints, time = dynamics.rotation, body.leg_joints, braking_time(body)
    need = relief.startle + goal.error * body.time_scale + _DIRE * stride.step
    need = min(need / (_DIRE * body.height), 1.0)
    paths.speed_share = tuning.speed_share + need * need * (EMERGENCY_SPEED - tuning.speed_share)
    for leg in range(4):
        paths.hurry[leg] = 1.0
        if not is_airborne(schedule.state[leg]):
            set_row(paths.on_path, leg, of_leg(dynamics.q, 7, leg, body))
            continue
        centre = add(row(swing.position, leg), (0.0, 0.0, body.foot_radius))
        if schedule.progress[leg] > 0.5 and not swing.hurdles.planned[leg]:
            centre = _within_reach(centre, row(ahead.hip, leg), body)
        arm = minus(centre, triple(ahead.position))
        drop = _least_drop(leg, body, ahead, outlook, swing)
        foot = _below_hip(leg, unrotate(rotation, arm), drop, body, swing)
        lower, upper = of_leg(body.lower, 0, leg, body), of_leg(body.upper, 0, leg, body)
        angles = step_towards(leg, foot, row(paths.on_path, leg), lower, upper, body)
        _, jacobian, axes = place_leg(body.links, leg, angles)

        a = speed_range(joints[leg, 0], angles[0], body, paths)
        b = speed_range(joints[leg, 1], angles[1], body, paths)
        c = speed_range(joints[leg, 2], angles[2], body, paths)
        slowest, fastest = (a[0], b[0], c[0]), (a[1], b[1], c[1])
        # The dampers let a leg tip with the trunk. Held still in the world, four legs in flight
        # would leave all the robot's roll to the trunk, which is light.
        carried = add(triple(ahead.velocity), cross((0.0, 0.0, ahead.spin[2]), arm))
        motion = unrotate(rotation, minus(row(swing.velocity, leg), carried))
        if _climbs(leg, body, swing):  # speeds that went on past the bounds would flip the leg
            soon = _below_hip(leg, moved(unrotate(rotation, arm), motion, time), drop, body, swing)
            motion = times(1 / time, minus(soon, foot))
        speeds = follow(jacobian, motion, slowest, fastest, body)
        wanted = minus(
            unrotate(rotation, row(swing.acceleration, leg)), foot_drift(jacobian, axes, speeds)
        )
        least, most = (
            times(1 / time, minus(slowest, speeds)),
            times(1 / time, minus(fastest, speeds)),
        )
        accelerations = follow(jacobian, wanted, least, most, body)
        set_row(paths.on_path, leg, angles)

        # A late knee would swing the foot off its path, so the hip points the leg as it is.
        slack = time * body.speed_limit[joints[leg, 2]] / 3
        late = angles[2] - dynamics.q[7 + joints[leg, 2]]
        late -= clip(late, -slack, slack)
        if late != 0:
            share = clip(schedule.progress[leg] / CROSSING, 0.0, 1.0)
            now = of_leg(dynamics.q, 7, leg, body)
            pointed, hips = _point_leg(leg, foot, (now[0], now[1], angles[2] - late), body)
            knee, free = speeds[2] + late / (2 * time), joints_for(jacobian, motion, body)
            lateness = min(abs(late) / slack, 1.0)
            if late * angles[2] > 0:  # too long a leg would plough, so it keeps less in hand
                paths.hurry[leg] += _HURRY * lateness * max(1 / paths.speed_share - 1, 0.0)
            knee = clip(knee, paths.hurry[leg] * slowest[2], paths.hurry[leg] * fastest[2])
            hip = free[1] + share * hips[1] * (free[2] - knee) * lateness
            angles = moved(angles, (pointed[0] - angles[0], pointed[1] - angles[1], 0.0), share)
            speeds = speeds[0], clip(hip, slowest[1], fastest[1]), knee
        for n in range(3):
            joint = joints[leg, n]
            paths.angles[leg, n], paths.speeds[leg, n] = angles[n], speeds[n]
            limit = (
                STRONGEST * body.torque_limit[joint] / dynamics.mass_matrix[6 + joint, 6 + joint]
            )
            paths.accelerations[leg, n] = clip(accelerations[n], -limit, limit)
