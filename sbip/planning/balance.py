"""A plan with no foresight, for a planner that gives only footholds and an acceleration.

A spring and damper on the trunk ask for a wrench, which is split over the feet that are due to bear
(Focchi et al., "High-slope terrain locomotion for torque-controlled quadruped robots", 2017).
"""

import numpy as np
from scipy.linalg import block_diag

from sbip.core.signals import GRAVITY, Array
from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead
from sbip.planning.records import Planning
from sbip.robot.body import Body
from wbc.qp import solve_with_daqp
from wbc.records import Dynamics

_NODES = 3  # they outlast the time to the next plan
_WRENCH = np.array([0.3, 0.3, 1.0, 2.0, 2.0, 1.0])  # the worth of its parts, by weight and height
_EVEN = 0.02  # and of forces that are near the gait's shares


def balance(
    footholds: Array,
    acceleration: Array,
    forces: Array | None,
    friction: float,
    body: Body,
    tuning: Tuning,
    dynamics: Dynamics,
    ahead: Ahead,
    planning: Planning,
) -> bool:
    """Write the plan, unless the split fails. Given `forces` take the split's place."""
    horizon, plan, weight = planning.horizon, planning.plan, ahead.mass * GRAVITY
    rate = tuning.height_bandwidth
    lift = rate * (rate * horizon.com[0, 2] + 2 * (horizon.velocity[0, 2] - ahead.velocity[2]))
    rate = tuning.attitude_bandwidth
    turning = rate * (2 * (horizon.spin - ahead.spin) - rate * horizon.attitude)
    moment = dynamics.rotation @ body.inertia @ dynamics.rotation.T @ turning
    force = ahead.mass * np.append(acceleration, lift)
    force[:2] -= ahead.outside_force[:2]

    for k in range(_NODES):
        at = slice(4 * k, 4 * k + 4)
        loads, arms = horizon.load[at], horizon.present.copy()
        landed = horizon.landing[at] >= 0
        arms[landed, :2] = footholds[landed] - ahead.com[:2]
        arms[landed, 2] = horizon.site[::2][landed, 2]
        if forces is None:
            wrench = np.append(force / weight + [0, 0, loads.sum()], moment / weight / body.height)
            shares = _split(wrench, arms / body.height, loads, friction)
            if shares is None:
                return False
            plan.force[at] = weight * shares
        else:
            plan.force[at] = forces * (loads > 0)[:, None]

    time = horizon.time[:_NODES, None]
    plan.made_at, plan.nodes, plan.time = ahead.time, _NODES, horizon.time
    plan.state, plan.foothold[:] = planning.schedule.state, footholds @ [1, 1j]
    plan.velocity[:_NODES] = ahead.velocity + time * np.append(acceleration, lift)
    plan.com[:_NODES] = ahead.com + time * ahead.velocity
    plan.spin[:_NODES] = ahead.spin + time * turning
    pressing = plan.force[:4, 2].clip(min=1e-9)
    plan.zmp = complex(*np.average(ahead.foot[:, :2], axis=0, weights=pressing))
    return True


def _split(wrench: Array, arms: Array, loads: Array, friction: float) -> Array | None:
    """Each foot's force within its pyramid. All are in weights and heights."""
    forces, down = np.zeros((4, 3)), loads > _EVEN
    if not down.any():
        return forces
    effect = np.hstack([np.vstack([np.eye(3), np.cross(np.eye(3), arm)]) for arm in arms[down]])
    effect, even = _WRENCH[:, None] * effect, np.repeat(_EVEN / loads[down], 3)
    usual = np.outer(loads[down], [0, 0, 1]).ravel()
    faces = np.column_stack([[1, -1, 0, 0], [0, 0, 1, -1], np.full(4, -friction)])
    found, _ = solve_with_daqp(
        effect.T @ effect + np.diag(even),
        -effect.T @ (_WRENCH * wrench) - even * usual,
        block_diag(*[faces] * down.sum()),
        np.zeros(4 * down.sum()),
    )
    if found is None:
        return None
    forces[down] = found.reshape(-1, 3)
    return forces
