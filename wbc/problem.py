"""The whole-body problem: five strict levels over x = [v̇, f, δ_d], one function for each task.

Every task is rows of one table, each saying  lower ≤ coefficients·x + constant ≤ upper  on a level.
A level minimises the sum of the squares of what its rows leave unmet.
"""

import numpy as np

from sbip_kernels.compiled import Array, kernel
from wbc.records import Dynamics, Limits, Request

FORCES, DEFORMATION, UNKNOWNS = 18, 30, 34  # where each block of x starts, and its end
CONSTANT, LOWER, UPPER, LEVEL, COLUMNS = range(UNKNOWNS, UNKNOWNS + 5)
TORQUES = 6  # the first of the twelve rows whose values are the joint torques
MOST_ROWS = 100
RECOVERY_SPEED = 1.0  # rad/s: the most that is asked of a joint found beyond its limit


@kernel
def state_levels(dynamics: Dynamics, limits: Limits, request: Request, rows: Array) -> int:
    """Fill the first rows, and return how many. Each task takes and returns that count."""
    for n in range(MOST_ROWS):
        for j in range(COLUMNS):
            rows[n, j] = 0.0
    n = _dynamics_and_torque_limits(dynamics, limits, request, rows)
    n = _joint_limits(dynamics, limits, rows, n)
    n = _base_motion(request, rows, n)
    for leg in range(4):
        n = _deformation(dynamics, request, leg, rows, n)
        if request.stance[leg]:
            n = _friction_and_load(request, leg, rows, n)
            n = _contact(dynamics, request, leg, rows, n)
            n = _force_target(request, leg, rows, n)
        else:
            n = _swing(dynamics, request, leg, rows, n)
    return _least_torque(request, rows, n)


@kernel
def _dynamics_and_torque_limits(
    dynamics: Dynamics, limits: Limits, request: Request, rows: Array
) -> int:
    """M·v̇ + h − Jᵀ·f is the outside load on the base (level 1), and τ on the joints (level 2)."""
    for n in range(18):
        for j in range(18):
            rows[n, j] = dynamics.mass_matrix[n, j]
        for j in range(12):
            rows[n, FORCES + j] = -dynamics.foot_jacobian[j // 3, j % 3, n]
        rows[n, CONSTANT] = dynamics.bias[n]
        if n < TORQUES:
            _close(rows, n, 1, request.base_wrench[n], request.base_wrench[n])
        else:
            _close(rows, n, 2, -limits.torque[n - TORQUES], limits.torque[n - TORQUES])
    return 18


@kernel
def _deformation(dynamics: Dynamics, request: Request, leg: int, rows: Array, n: int) -> int:
    """δ_d = δ + T·δ̇ + T²·δ̈/2 under a foot on soft ground, and zero elsewhere."""
    rows[n, DEFORMATION + leg], T, coasting = 1.0, request.law_horizon, 0.0
    if request.stance[leg] and request.soft[leg]:
        _add_motion(dynamics, request, leg, 2, T * T / 2, rows, n)
        coasting = request.sinkage[leg] + T * request.sinkage_rate[leg]
    return _close(rows, n, 1, coasting, coasting)


@kernel
def _friction_and_load(request: Request, leg: int, rows: Array, n: int) -> int:
    """The pyramid's four faces, and the least and the most normal force."""
    for face in range(4):
        _add_force(request, leg, face // 2, 1.0 if face % 2 else -1.0, rows, n)
        _add_force(request, leg, 2, -request.friction[leg], rows, n)
        n = _close(rows, n, 2, -np.inf, 0.0)
    _add_force(request, leg, 2, 1.0, rows, n)
    n = _close(rows, n, 2, request.min_force[leg], np.inf)
    _add_force(request, leg, 2, 1.0, rows, n)
    return _close(rows, n, 2, -np.inf, request.max_force[leg])


@kernel
def _contact(dynamics: Dynamics, request: Request, leg: int, rows: Array, n: int) -> int:
    """A stance foot accelerates as asked, except into soft ground, where the ground's law rules."""
    for axis in range(3):
        if axis == 2 and request.soft[leg]:
            # f + T·ḟ = kp·δ_d + kd·(δ̇ + T·δ̈), scaled to be an acceleration like the other rows.
            T, kp, kd = request.law_horizon, request.stiffness[leg], request.damping[leg]
            scale = 1 / (kp * T * T / 2 + kd * T)
            _add_force(request, leg, axis, scale, rows, n)
            _add_motion(dynamics, request, leg, axis, scale * kd * T, rows, n)
            rows[n, DEFORMATION + leg] = -scale * kp
            target = scale * (kd * request.sinkage_rate[leg] - T * request.force_rate[leg])
        else:
            _add_motion(dynamics, request, leg, axis, 1.0, rows, n)
            target = along(request, leg, axis, request.foot_acceleration)
        n = _close(rows, n, 3, target, target)
    return n


@kernel
def _joint_limits(dynamics: Dynamics, limits: Limits, rows: Array, n: int) -> int:
    for joint in range(12):
        rows[n, 6 + joint] = 1.0
        lower, upper = acceleration_bounds(dynamics, limits, joint)
        n = _close(rows, n, 3, lower, upper)
    return n


@kernel
def _swing(dynamics: Dynamics, request: Request, leg: int, rows: Array, n: int) -> int:
    """A swing foot bears no force (level 2), and accelerates as asked (level 4)."""
    for i in range(3):
        rows[n, FORCES + 3 * leg + i] = 1.0
        n = _close(rows, n, 2, 0.0, 0.0)
        for j in range(18):
            rows[n, j] = request.swing_weight * dynamics.foot_jacobian[leg, i, j]
        wanted = request.foot_acceleration[leg, i] - dynamics.foot_drift[leg, i]
        n = _close(rows, n, 4, request.swing_weight * wanted, request.swing_weight * wanted)
    return n


@kernel
def _base_motion(request: Request, rows: Array, n: int) -> int:
    for i in range(6):
        for j in range(6):
            rows[n, j] = request.base_rows[i, j]
        level = 4 if i < request.strict_rows else 5
        n = _close(rows, n, level, request.base_target[i], request.base_target[i])
    return n


@kernel
def _force_target(request: Request, leg: int, rows: Array, n: int) -> int:
    for axis in range(3):
        weight = request.force_weight[leg, axis]
        _add_force(request, leg, axis, weight, rows, n)
        target = weight * along(request, leg, axis, request.force_target)
        n = _close(rows, n, 5, target, target)
    return n


@kernel
def _least_torque(request: Request, rows: Array, n: int) -> int:
    for joint in range(12):
        for j in range(CONSTANT + 1):
            rows[n, j] = request.torque_weight * rows[TORQUES + joint, j]
        n = _close(rows, n, 5, 0.0, 0.0)
    return n


@kernel
def acceleration_bounds(dynamics: Dynamics, limits: Limits, joint: int) -> tuple[float, float]:
    """The joint accelerations that respect its speed and position limits. Lower ≤ upper, always.

    The speed allowed towards a stop is its distance over four horizons, which damps critically.
    """
    position, speed, limit = dynamics.q[7 + joint], dynamics.v[6 + joint], limits.speed[joint]
    rate, recovery = 1.0 / limits.horizon, min(limit, RECOVERY_SPEED)
    slowest = min(max(0.25 * rate * (limits.lower[joint] - position), -limit), recovery)
    fastest = max(min(0.25 * rate * (limits.upper[joint] - position), limit), -recovery)
    return rate * (slowest - speed), rate * (fastest - speed)


@kernel
def along(request: Request, leg: int, axis: int, vectors: Array) -> float:
    """A foot's vector, along an axis of its contact frame."""
    total = 0.0
    for i in range(3):
        total += request.contact_frame[leg, axis, i] * vectors[leg, i]
    return total


@kernel
def _add_force(request: Request, leg: int, axis: int, weight: float, rows: Array, n: int) -> None:
    for i in range(3):
        rows[n, FORCES + 3 * leg + i] += weight * request.contact_frame[leg, axis, i]


@kernel
def _add_motion(
    dynamics: Dynamics, request: Request, leg: int, axis: int, weight: float, rows: Array, n: int
) -> None:
    """The foot's acceleration along an axis of its contact frame. Along the normal, it is −δ̈."""
    rows[n, CONSTANT] += weight * along(request, leg, axis, dynamics.foot_drift)
    for i in range(3):
        share = weight * request.contact_frame[leg, axis, i]
        for j in range(18):
            rows[n, j] += share * dynamics.foot_jacobian[leg, i, j]


@kernel
def _close(rows: Array, n: int, level: int, lower: float, upper: float) -> int:
    rows[n, LEVEL], rows[n, LOWER], rows[n, UPPER] = level, lower, upper
    return n + 1
