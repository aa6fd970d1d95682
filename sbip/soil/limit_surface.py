"""An ellipsoid of the wrenches that soil can bear, and a body's implicit step on it.

The wrench is C − M·u. The body holds while |u| < 1, and flows along u once |u| = 1.
"""

import math

from sbip_kernels.compiled import Array, Record, kernel, layout

_NEAR = 0.01  # of |u| from 1: near enough to finish without inverting again
_LEAST_DISSIPATION = 0.05  # of a wrench's size

BLOCK = layout(
    centre=6,  # C
    shape=(6, 6),  # M
    mobility=(6, 6),  # the change of the body's twist per unit wrench
    inertia=(6, 6),  # H: the inverse of that, with the soil's elastic give
    inverse=(6, 6),  # of flow·H + M
    inverted_at=float,
    drift=6,  # the twist with which it would flow under no wrench
    flow=float,  # the speed at which it yields
    direction=6,  # u
    force=6,
    momentum=6,
    slope=6,
)


@kernel
def _invert(matrix: Array) -> None:
    """In place, by Gauss and Jordan. A positive matrix needs no pivoting."""
    for k in range(6):
        pivot, matrix[k, k] = 1 / matrix[k, k], 1.0
        for j in range(6):
            matrix[k, j] *= pivot
        for i in range(6):
            if i != k:
                factor, matrix[i, k] = matrix[i, k], 0.0
                for j in range(6):
                    matrix[i, j] -= factor * matrix[k, j]


@kernel
def inner6(a: Array, b: Array) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3] + a[4] * b[4] + a[5] * b[5]


@kernel
def prepare_block(block: Record, gain: float) -> None:
    for i in range(6):
        for j in range(6):
            block.inertia[i, j] = block.mobility[i, j] + (i == j) / gain
    _invert(block.inertia)
    block.inverted_at = -1.0


@kernel
def fit_surface(block: Record, motion: Array, wrenches: Array, least: float) -> None:
    """Through the wrenches F and B of a unit motion and of its reverse, which it may alter.

    Across the motion its radius is T. No wrench on it does work on the body, whatever u is, if
    4·T ≥ |F|²/P + |B|²/Q, where P and Q are the powers that F and B take. A third more than that
    is about what sand has across a plate that sinks.
    """
    across = 0.0
    for side in range(2):
        wrench, sign = wrenches[side], 1.0 - 2 * side
        power = -sign * inner6(wrench, motion)
        lacking = max(_LEAST_DISSIPATION * math.sqrt(inner6(wrench, wrench)) + least - power, 0.0)
        for i in range(6):
            wrench[i] -= sign * lacking * motion[i]
        across += inner6(wrench, wrench) / (3 * (power + lacking))
    for i in range(6):
        block.centre[i] = (wrenches[0, i] + wrenches[1, i]) / 2
        along = (wrenches[1, i] - wrenches[0, i]) / 2 - across * motion[i]
        for j in range(6):
            block.shape[i, j] = across * (i == j) + along * motion[j]


@kernel
def solve_block(block: Record) -> None:
    """Solve (flow·H + M)·u = H·drift + C, for the least flow that keeps |u| ≤ 1."""
    u, low, high, size, step = block.direction, -1.0, math.inf, 0.0, 0.0
    for i in range(6):
        block.momentum[i] = block.centre[i] + inner6(block.inertia[i], block.drift)
    flow = block.flow if block.inverted_at < 0 else block.inverted_at
    for _ in range(30):
        if flow != block.inverted_at:
            for i in range(6):
                for j in range(6):
                    block.inverse[i, j] = flow * block.inertia[i, j] + block.shape[i, j]
            _invert(block.inverse)
            block.inverted_at = flow
        for i in range(6):
            u[i] = inner6(block.inverse[i], block.momentum)
        size, step = math.sqrt(inner6(u, u)), 0.0
        if size <= 1 and flow == 0:
            break
        # Newton's method on 1/|u|, kept within a bracket.
        for i in range(6):
            block.force[i] = inner6(block.inertia[i], u)
        for i in range(6):
            block.slope[i] = inner6(block.inverse[i], block.force)
        newton = (size - 1) * size * size / inner6(u, block.slope)
        if abs(size - 1) < _NEAR and flow + newton > 0 and newton * (size - 1) >= 0:
            step = newton
            break
        low, high = (flow, high) if size > 1 else (low, flow)
        flow = max(flow + newton, 0.0)
        if not low < flow < high:
            flow = min((max(low, 0.0) + high) / 2, 2 * max(low, 0.0) + 0.01)
    block.flow = flow + step
    if block.flow > 0:
        for i in range(6):
            u[i] -= step * block.slope[i] / size
        size = math.sqrt(inner6(u, u))
        for i in range(6):
            u[i] /= size
    for i in range(6):
        block.force[i] = block.centre[i] - inner6(block.shape[i], u)
