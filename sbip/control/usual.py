"""What the tuning keys come to for a robot that sets off on firm ground."""

from sbip.control.senses import new_records
from sbip.core.tuning import KEYS
from sbip.planning.choices import GAITS
from sbip.planning.stride import choose_stride
from sbip.robot import Robot


def firm_ground_tuning(robot: Robot) -> dict[str, float]:
    r, trot = new_records(robot, None, 400, None), GAITS["trot"]
    p, stride, clock = r.planning, r.planning.stride, r.planning.schedule.clock
    r.terrain.elastic[:], r.terrain.compliance[:], r.ahead.mass = 0, 0, robot.mass
    r.orders.landing, clock.width, clock.walking = 1 - trot.duty, trot.width, True
    believed = r.drives, r.ahead, r.terrain, r.relief, p.outlook
    choose_stride(r.body, r.tuning, r.orders, *believed, p.goal, p.schedule, stride)
    return {name: r.tuning[name] for name in KEYS} | {
        "step_height": stride.clearance,
        "stride_period": stride.period,
        "top_speed": stride.top_speed,
        "walking_height": stride.height,
        "tallest_step": r.body.tallest_step,
    }
