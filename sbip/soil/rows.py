"""The forces of one step, solved together and implicitly, so that light bodies stay stable.

Each force is a row: `force = bias − gain·speed` within bounds, where `speed = jacobian·v` is taken
at the end of the step. Friction is a pair of rows whose bound is a disc, and sand a block of six
whose bound is an ellipsoid. The solver is projected Gauss–Seidel, started from the forces of the
step before.
"""

import math

import numpy as np

from sbip.soil.limit_surface import BLOCK, prepare_block, solve_block
from sbip_kernels.compiled import Array, Record, kernel, layout

UNROLLED = 18  # rows of up to this many entries are always taken whole, which is faster
EXACTLY = 3e-3, 200  # arguments of `solve_rows`
_TOLERANCE = 1e-6  # m/s or rad/s: the largest change of a speed in the last sweep

# Where a contact's rows are, and in which step. By it they start from their last force.
CLAIM = layout(step=np.int64, slot=np.int64)


def rows_layout(dofs: int, slots: int, blocks: int = 1) -> np.dtype:
    return layout(
        timestep=float,
        dofs=np.int64,
        step=np.int64,
        used=np.int64,  # slots
        is_full=np.bool_,  # whether a claim found none left
        count=np.int64,  # of `active`
        block_count=np.int64,
        velocity=dofs,  # at the end of the step, under the forces so far
        inverse_mass=(dofs, dofs),
        jacobian=(slots, dofs),
        response=(slots, dofs),  # the change of velocity per unit force
        mobility=slots,  # the change of a row's own speed per unit force
        coupling=slots,  # the same between the two rows of a pair
        bias=slots,
        gain=slots,
        lower=slots,
        upper=slots,  # of a pair: the radius of its disc under no load
        friction=slots,  # the radius grows by this times the force of the slot before the pair
        opposed=(np.int64, slots),  # of a pull: the row that pushes on the same line, or -1
        force=slots,
        last_force=slots,  # by the slots of the step before
        guess=slots,
        width=(np.uint8, slots),  # 1, 2 or 6 rows
        active=(np.int64, slots),
        blocks=(BLOCK, blocks),  # in the order of their rows in `active`
    )


@kernel
def dofs_of(rows: Record) -> int:
    return len(rows.velocity) if len(rows.velocity) <= UNROLLED else rows.dofs


@kernel
def clear_rows(rows: Record, fixed: int) -> None:
    """Begin a step. The first `fixed` slots are the caller's, and `claim` hands out the rest."""
    for slot in range(max(rows.used, fixed)):
        rows.guess[slot] = rows.last_force[slot] = rows.force[slot]
        rows.force[slot] = 0.0
    rows.count = rows.block_count = 0
    rows.used, rows.step = fixed, rows.step + 1


@kernel
def claim(rows: Record, held: Record, width: int) -> int:
    """The first of `width` slots for a contact."""
    slot = rows.used
    if slot + width < len(rows.force):
        rows.used += width
    else:
        slot, rows.is_full, rows.count = len(rows.force) - width, True, 0
    for i in range(width):
        rows.guess[slot + i] = rows.last_force[held.slot + i] * (held.step == rows.step - 1)
    held.step, held.slot = rows.step, slot
    return slot


@kernel
def row_speed(rows: Record, slot: int) -> float:
    speed = 0.0
    for i in range(dofs_of(rows)):
        speed += rows.jacobian[slot, i] * rows.velocity[i]
    return speed


@kernel
def _set_force(rows: Record, slot: int, force: float) -> float:
    change = force - rows.force[slot]
    rows.force[slot] = force
    if change == 0:
        return 0.0
    for i in range(dofs_of(rows)):
        rows.velocity[i] += rows.response[slot, i] * change
    return abs(change) * rows.mobility[slot]


@kernel
def _coupling(rows: Record, slot: int, other: int) -> float:
    coupling = 0.0
    for i in range(dofs_of(rows)):
        coupling += rows.jacobian[slot, i] * rows.response[other, i]
    return coupling


@kernel
def find_response(rows: Record, slot: int) -> None:
    """To be called once a slot's Jacobian is written, and before it is added."""
    dofs = dofs_of(rows)
    for i in range(dofs):
        rows.response[slot, i] = 0.0
    for j in range(dofs):
        impulse = rows.timestep * rows.jacobian[slot, j]
        if impulse != 0.0:
            for i in range(dofs):
                rows.response[slot, i] += rows.inverse_mass[j, i] * impulse
    rows.mobility[slot] = _coupling(rows, slot, slot)


@kernel
def add_row(rows: Record, slot: int, bias: float, gain: float, lower: float, upper: float) -> None:
    rows.bias[slot], rows.gain[slot] = bias, gain
    rows.lower[slot], rows.upper[slot] = lower, upper
    rows.width[slot], rows.opposed[slot] = 1, -1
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
    rows.coupling[slot] = _coupling(rows, slot, slot + 1)


@kernel
def add_block(rows: Record, slot: int, bias: Array, gain: float) -> Record:
    """Six rows that yield on a limit surface, which the caller writes into the block returned."""
    add_row(rows, slot, 0.0, gain, 0.0, 0.0)
    rows.width[slot], block = 6, rows.blocks[rows.block_count]
    rows.block_count += 1
    for i in range(6):
        rows.bias[slot + i] = bias[i]
        for j in range(i + 1):
            block.mobility[i, j] = block.mobility[j, i] = _coupling(rows, slot + i, slot + j)
    prepare_block(block, gain)
    return block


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
    """How much of a spring and of a damper to take at the end of the step.

    While the step resolves them they are 0 and 1/2, which is leapfrog and of second order. They
    tend to 1, backward Euler, where the mass on them is too light to follow.
    """
    spring = stiffness * rows.timestep * rows.mobility[slot]
    damper = damping * rows.mobility[slot]
    return 1 - 1 / max(spring, 1.0), 1 - 1 / max(damper, 2.0)


@kernel
def _row_force(rows: Record, slot: int, unloaded: float) -> float:
    """`unloaded` is the speed that the row would have without it."""
    gain = rows.gain[slot]
    force = (rows.bias[slot] - gain * unloaded) / (1 + gain * rows.mobility[slot])
    return min(max(force, rows.lower[slot]), rows.upper[slot])


@kernel
def _relax_row(rows: Record, slot: int) -> float:
    mobility, other = rows.mobility[slot], rows.opposed[slot]
    unloaded = row_speed(rows, slot) - mobility * rows.force[slot]
    if other < 0:
        return _set_force(rows, slot, _row_force(rows, slot, unloaded))
    # In turn, a pull and a push would settle slowly. While the pull holds, the push is its bias.
    unloaded -= mobility * rows.force[other]
    pull = _row_force(rows, slot, unloaded + mobility * max(rows.bias[other], 0.0))
    push = _row_force(rows, other, unloaded + mobility * pull)
    return max(_set_force(rows, slot, pull), _set_force(rows, other, push))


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
def _relax_block(rows: Record, slot: int, block: Record) -> float:
    for i in range(6):
        drift = row_speed(rows, slot + i) - rows.bias[slot + i] / rows.gain[slot]
        for j in range(6):
            drift -= block.mobility[i, j] * rows.force[slot + j]
        block.drift[i] = drift
    solve_block(block)
    change = 0.0
    for i in range(6):
        change = max(change, _set_force(rows, slot + i, block.force[i]))
    return change


@kernel
def solve_rows(rows: Record, progress: float, sweeps: int) -> None:
    """Until a sweep changes the speeds by `progress` times as much as the first did."""
    for index in range(rows.count):
        first = rows.active[index]
        for slot in range(first, first + rows.width[first]):
            _set_force(rows, slot, rows.guess[slot])
    tolerance = _TOLERANCE
    for sweep in range(sweeps):
        change, block = 0.0, 0
        for index in range(rows.count):
            slot = rows.active[index]
            if rows.width[slot] == 2:
                change = max(change, _relax_pair(rows, slot))
                continue
            if rows.width[slot] == 6:
                change = max(change, _relax_block(rows, slot, rows.blocks[block]))
                block += 1
                continue
            change = max(change, _relax_row(rows, slot))
        if change < tolerance:
            break
        if sweep == 0:
            tolerance = max(tolerance, progress * change)
