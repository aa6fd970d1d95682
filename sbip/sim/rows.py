"""The forces of one substep, solved together and implicitly, so that light feet stay stable.

Each force is a row: `force = bias − gain·speed` within bounds, where `speed = jacobian·v` is taken
at the end of the substep. Friction is a pair of rows whose bound is a disc, and sand a triple whose
bound is an ellipsoid. The solver is projected Gauss–Seidel, started from the forces of the substep
before.
"""

import math

import numpy as np

from sbip_kernels.compiled import Array, Record, kernel, layout

DOFS = 18
SLOTS = 772
_TOLERANCE = 1e-6  # m/s or rad/s: the largest change of a speed in the last sweep
_PROGRESS = 3e-3  # or this share of that in the first sweep
_MAX_SWEEPS = 200

ROWS = layout(
    timestep=float,
    inverse_mass=(DOFS, DOFS),
    velocity=DOFS,  # at the end of the substep, under the forces so far
    jacobian=(SLOTS, DOFS),
    response=(SLOTS, DOFS),  # the change of velocity per unit force
    mobility=SLOTS,  # the change of a row's own speed per unit force
    coupling=SLOTS,  # the same between the two rows of a pair
    bias=SLOTS,
    gain=SLOTS,
    lower=SLOTS,
    upper=SLOTS,  # of a pair: the radius of its disc under no load
    friction=SLOTS,  # the radius grows by this times the force of the slot before the pair
    force=SLOTS,
    last_force=SLOTS,
    ellipsoid=(SLOTS, 3),  # of a triple: the matrix M. The centre C is in `upper`.
    triple_mobility=(SLOTS, 3),
    yielding=(SLOTS, 3),  # of a triple: its mobility with its give, times M
    yield_speed=SLOTS,  # of a triple: the same times C
    flow=SLOTS,  # of a triple: the speed at which it last yielded
    width=(np.uint8, SLOTS),  # 1, 2 or 3 rows
    active=(np.int64, SLOTS),
    count=np.int64,
)


@kernel
def clear_rows(rows: Record) -> None:
    rows.count = 0
    for slot in range(SLOTS):
        rows.last_force[slot] = rows.force[slot]
        rows.force[slot] = 0.0


@kernel
def row_speed(rows: Record, slot: int) -> float:
    speed = 0.0
    for i in range(DOFS):
        speed += rows.jacobian[slot, i] * rows.velocity[i]
    return speed


@kernel
def _set_force(rows: Record, slot: int, force: float) -> float:
    change = force - rows.force[slot]
    rows.force[slot] = force
    if change == 0:
        return 0.0
    for i in range(DOFS):
        rows.velocity[i] += rows.response[slot, i] * change
    return abs(change) * rows.mobility[slot]


@kernel
def find_response(rows: Record, slot: int) -> None:
    """To be called once a slot's Jacobian is written, and before it is added."""
    for i in range(DOFS):
        rows.response[slot, i] = 0.0
    for j in range(DOFS):
        impulse = rows.timestep * rows.jacobian[slot, j]
        if impulse != 0.0:
            for i in range(DOFS):
                rows.response[slot, i] += rows.inverse_mass[j, i] * impulse
    mobility = 0.0
    for i in range(DOFS):
        mobility += rows.jacobian[slot, i] * rows.response[slot, i]
    rows.mobility[slot] = mobility


@kernel
def add_row(rows: Record, slot: int, bias: float, gain: float, lower: float, upper: float) -> None:
    rows.bias[slot], rows.gain[slot] = bias, gain
    rows.lower[slot], rows.upper[slot] = lower, upper
    rows.width[slot] = 1
    rows.active[rows.count] = slot
    rows.count += 1


@kernel
def add_pair(
    rows: Record, slot: int, bias: tuple[float, float], gain: float, grip: float, friction: float
) -> None:
    """Friction in `slot` and the next, of at most `grip` plus `friction` times the slot before."""
    add_row(rows, slot, bias[0], gain, 0.0, grip)
    rows.width[slot] = 2
    rows.bias[slot + 1] = bias[1]
    rows.friction[slot] = friction
    coupling = 0.0
    for i in range(DOFS):
        coupling += rows.jacobian[slot, i] * rows.response[slot + 1, i]
    rows.coupling[slot] = coupling


@kernel
def add_triple(rows: Record, slot: int, bias: Array, gain: float) -> None:
    """Three rows whose force is C − M·u with |u| ≤ 1, and which yield along u once |u| = 1.

    C and M are to be written first, into `upper` and `ellipsoid`.
    """
    add_row(rows, slot, 0.0, gain, 0.0, rows.upper[slot])
    rows.width[slot] = 3
    for row in range(slot, slot + 3):
        rows.bias[row], rows.yield_speed[row] = bias[row - slot], 0.0
        for axis in range(3):
            rows.yielding[row, axis] = 0.0
        for other in range(slot, slot + 3):
            mobility = (row == other) / gain
            for i in range(DOFS):
                mobility += rows.jacobian[row, i] * rows.response[other, i]
            rows.yield_speed[row] += mobility * rows.upper[other]
            rows.triple_mobility[row, other - slot] = mobility - (row == other) / gain
            for axis in range(3):
                rows.yielding[row, axis] += mobility * rows.ellipsoid[other, axis]


@kernel
def add_stop(rows: Record, slot: int, gap: float, load: float) -> None:
    """A hard stop that does not bounce. Under `load` it gives by 1e-4 m or rad."""
    # An overlap closes within 10 ms, but never fast enough to throw the robot.
    speed = -gap / rows.timestep if gap > 0 else min(-gap / 0.01, 0.2)
    gain = load / 0.01
    add_row(rows, slot, gain * speed, gain, 0.0, math.inf)


@kernel
def implicit_shares(
    rows: Record, slot: int, stiffness: float, damping: float
) -> tuple[float, float]:
    """How much of a spring and of a damper to take at the end of the substep.

    While the substep resolves them they are 0 and 1/2, which is leapfrog and of second order. They
    tend to 1, backward Euler, where the mass on them is too light to follow.
    """
    spring = stiffness * rows.timestep * rows.mobility[slot]
    damper = damping * rows.mobility[slot]
    return 1 - 1 / max(spring, 1.0), 1 - 1 / max(damper, 2.0)


@kernel
def _relax_pair(rows: Record, slot: int) -> float:
    """The friction force of greatest dissipation, the other forces being what they are."""
    other, give = slot + 1, 1 / rows.gain[slot]
    a, b, c = rows.mobility[slot], rows.coupling[slot], rows.mobility[other]
    x, y = rows.force[slot], rows.force[other]
    need_x = rows.bias[slot] * give - row_speed(rows, slot) + a * x + b * y
    need_y = rows.bias[other] * give - row_speed(rows, other) + b * x + c * y
    radius = rows.upper[slot] + rows.friction[slot] * max(rows.force[slot - 1], 0.0)
    x = y = 0.0
    for _ in range(8 if radius > 0 else 0):
        # Sliding is a further give, found by Newton's method on 1/|force|.
        determinant = (a + give) * (c + give) - b * b
        x = ((c + give) * need_x - b * need_y) / determinant
        y = ((a + give) * need_y - b * need_x) / determinant
        size = math.sqrt(x * x + y * y)
        if size <= radius * (1 + 1e-9):
            break
        slope = ((c + give) * x * x - 2 * b * x * y + (a + give) * y * y) / determinant
        give += (size / radius - 1) * size * size / slope
        x, y = x * radius / size, y * radius / size
    return max(_set_force(rows, slot, x), _set_force(rows, other, y))


@kernel
def _relax_triple(rows: Record, slot: int) -> float:
    """Solve (yielding + flow·I)·u = need, for the least flow that keeps |u| ≤ 1."""
    p = q = r = 0.0
    for row in range(slot, slot + 3):
        need = row_speed(rows, row) - rows.bias[row] / rows.gain[slot] + rows.yield_speed[row]
        for axis in range(3):
            need -= rows.triple_mobility[row, axis] * rows.force[slot + axis]
        p, q, r = q, r, need
    matrix, flow, low, high = rows.yielding, rows.flow[slot], -1.0, math.inf
    b, c, d = matrix[slot, 1], matrix[slot, 2], matrix[slot + 1, 0]
    f, g, h = matrix[slot + 1, 2], matrix[slot + 2, 0], matrix[slot + 2, 1]
    x = y = z = size = 0.0
    for _ in range(30):
        a, e, i = matrix[slot, 0] + flow, matrix[slot + 1, 1] + flow, matrix[slot + 2, 2] + flow
        xx, xy, xz = e * i - f * h, c * h - b * i, b * f - c * e
        yx, yy, yz = f * g - d * i, a * i - c * g, c * d - a * f
        zx, zy, zz = d * h - e * g, b * g - a * h, a * e - b * d
        inverse = 1 / (a * xx + b * yx + c * zx)
        x = (xx * p + xy * q + xz * r) * inverse
        y = (yx * p + yy * q + yz * r) * inverse
        z = (zx * p + zy * q + zz * r) * inverse
        size = math.sqrt(x * x + y * y + z * z)
        if abs(size - 1) < 1e-5 or (size < 1 and flow == 0):
            break
        # Newton's method on 1/|u|, kept within a bracket.
        low, high = (flow, high) if size > 1 else (low, flow)
        slope = x * (xx * x + xy * y + xz * z) + y * (yx * x + yy * y + yz * z)
        slope = (slope + z * (zx * x + zy * y + zz * z)) * inverse
        flow = max(flow + (size - 1) * size * size / slope, 0.0)
        if not low < flow < high:
            flow = min((max(low, 0.0) + high) / 2, 2 * max(low, 0.0) + 0.01)
    rows.flow[slot], change, scale = flow, 0.0, 1 / max(size, 1.0)
    for row in range(slot, slot + 3):
        reach = rows.ellipsoid[row, 0] * x + rows.ellipsoid[row, 1] * y + rows.ellipsoid[row, 2] * z
        change = max(change, _set_force(rows, row, rows.upper[row] - scale * reach))
    return change


@kernel
def solve_rows(rows: Record) -> None:
    for index in range(rows.count):
        first = rows.active[index]
        for slot in range(first, first + rows.width[first]):
            _set_force(rows, slot, rows.last_force[slot])
    tolerance = _TOLERANCE
    for sweep in range(_MAX_SWEEPS):
        change = 0.0
        for index in range(rows.count):
            slot = rows.active[index]
            if rows.width[slot] == 2:
                change = max(change, _relax_pair(rows, slot))
                continue
            if rows.width[slot] == 3:
                change = max(change, _relax_triple(rows, slot))
                continue
            unloaded = row_speed(rows, slot) - rows.mobility[slot] * rows.force[slot]
            gain = rows.gain[slot]
            force = (rows.bias[slot] - gain * unloaded) / (1 + gain * rows.mobility[slot])
            force = min(max(force, rows.lower[slot]), rows.upper[slot])
            change = max(change, _set_force(rows, slot, force))
        if change < tolerance:
            break
        if sweep == 0:
            tolerance = max(tolerance, _PROGRESS * change)
