"""What the tuning keys come to for a robot that sets off on firm ground."""

from sbip.control.senses import new_records
from sbip.core.tuning import KEYS
from sbip.planning.choices import GAITS
from sbip.planning.stride import choose_stride
from sbip.robot import Robot

_SETTLING = 20  # each choice takes one step towards the most frugal stride


def firm_ground_tuning(robot: Robot) -> dict[str, float]:
    r = new_records(robot, None, 400, None)
    p, stride = r.planning, r.planning.stride
    r.terrain.elastic[:], r.terrain.compliance[:], r.ahead.mass = 0, 0, robot.mass
    r.orders.landing = p.schedule.clock.landing = 1 - GAITS["trot"].duty
    p.schedule.clock.walking = True
    believed = r.drives, r.ahead, r.terrain
    for second in range(_SETTLING):
        r.ahead.time = 1.0 + second
        choose_stride(r.body, r.tuning, r.orders, *believed, p.caution, p.goal, p.schedule, stride)
    return {name: r.tuning[name] for name in KEYS} | {
        "step_height": stride.clearance,
        "stride_period": (stride.transfer + stride.swing) / r.orders.landing,
        "top_speed": stride.top_speed,
    }
