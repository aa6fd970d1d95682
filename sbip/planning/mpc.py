"""The SBIP MPC: a QP over the ZMPs and the footholds of the next few steps.

The ZMP of an interval is the feet's mean position, weighted by their scheduled loads, plus a shift
along each principal axis of the support. A foothold is its usual place under the predicted CoM plus
an offset. Shifts and offsets are the variables: bounds on the first keep every foot loaded, bounds
on the second keep it within reach, and the QP is always feasible.
"""

import cmath
import math

from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead
from sbip.planning.gait import is_airborne
from sbip.planning.pendulum import transition
from sbip.planning.records import (
    INTERVALS,
    Caution,
    Plan,
    Preview,
    Problem,
    Schedule,
    Solution,
    Stride,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.structs import Array, Complexes
from sbip_kernels.vectors import clip, flat, inner, triple

_SPARE_LOAD = 0.8  # the fraction of its scheduled load that a foot may give up
# Weights are relative to that of the forward velocity's error.
_SWAY_WEIGHT = 570.0  # per unit of a leg's share of the mass: heavy legs throw the base sideways
_MOST_SWAY_WEIGHT = 16.0
_DISTURBED_SHIFT_WEIGHT = 5.0  # times the usual
_DOUBTFUL_OFFSET_WEIGHT = 60.0  # likewise
_CAPTURE = 0.41  # time scales: a foothold moves by this times the velocity's error
_LEEWAY = 0.5  # of the swing speed
_WIDEST_SHIFT = 2.0  # standard deviations of the support
_LINE = 1e-4  # of the height: a narrower support has no shift across it to solve for
_DISTURBED = 0.08  # the velocity error, as a share of the pace, that ends the smooth ride


@kernel
def is_due(tuning: Tuning, ahead: Ahead, plan: Plan) -> bool:
    return plan.made_at == 0 or ahead.time - plan.made_at > tuning.replan_period


@kernel
def pose_problem(
    body: Body,
    tuning: Tuning,
    caution: Caution,
    stride: Stride,
    schedule: Schedule,
    preview: Preview,
    plan: Plan,
    problem: Problem,
) -> None:
    # Sway costs more than surge, and a shift of load is cheap, until there is a stumble to catch.
    smooth = stride.smoothness / (1 + (caution.disturbance / _DISTURBED) ** 4)
    sway_weight = min(_SWAY_WEIGHT * body.leg_mass[0] / body.mass, _MOST_SWAY_WEIGHT)
    problem.lateral_weight = 1 + tuning.sway_weight * sway_weight * smooth
    problem.shift_weight = tuning.zmp_weight * (smooth + _DISTURBED_SHIFT_WEIGHT * (1 - smooth))
    # Where the pendulum is a poor model, footholds keep near to a plain rule of capture.
    doubt = max(caution.hurry, caution.soil, caution.alert, caution.slick, caution.labour)
    problem.capture = doubt * _CAPTURE * body.time_scale
    problem.offset_weight = tuning.foothold_weight * _DOUBTFUL_OFFSET_WEIGHT**doubt
    problem.lateral_weight += doubt * (1 - problem.lateral_weight)
    problem.count = 0
    problem.hessian.fill(0.0)
    problem.gradient.fill(0.0)
    problem.position.fill(0.0)
    problem.velocity.fill(0.0)
    problem.zmp.fill(0.0)
    problem.foothold.fill(0.0)
    problem.offset_variable.fill(-1)
    problem.velocity[0, -1] = preview.velocity
    for k in range(INTERVALS):
        for leg in range(4):
            landing = preview.foothold[k, leg]
            if landing >= 0 and problem.offset_variable[leg, landing] < 0:
                descending = landing == 0 and is_airborne(schedule.state[leg])
                _add_foothold(k, leg, landing, descending, body, stride, preview, plan, problem)
        _add_zmp(problem, preview, body, k)
        _propagate(problem, preview, k)
        _track_command(problem, preview, body, k + 1)


@kernel
def _add_variable(problem: Problem, weight: float, lower: float, upper: float) -> int:
    index = problem.count
    problem.hessian[index, index] = weight
    problem.lower[index], problem.upper[index] = lower, upper
    problem.count += 1
    return index


@kernel
def _add_foothold(
    k: int,
    leg: int,
    landing: int,
    descending: bool,
    body: Body,
    stride: Stride,
    preview: Preview,
    plan: Plan,
    problem: Problem,
) -> None:
    capture = problem.capture
    row, time = problem.foothold[leg, landing], preview.landing_time[leg, landing]
    for i in range(-1, problem.count):
        row[i] = problem.position[i] + (time - preview.time[k] + capture) * problem.velocity[k, i]
    wanted = preview.wanted * preview.turn[k] + preview.leg_velocity[k]
    row[-1] += preview.landing_place[leg, landing] - capture * wanted

    reach = stride.reach
    inward = min(abs(body.stance[leg].imag) * stride.width, reach)
    right, left = (inward, reach) if body.stance[leg].imag > 0 else (reach, inward)
    # A foot on its way down can still change its mind, but only so fast.
    last = plan.offset[leg]
    leeway = _LEEWAY * body.swing_speed * time if descending else math.inf
    problem.offset_variable[leg, landing] = problem.count
    for axis, was, low, high in ((1 + 0j, last.real, -reach, reach), (1j, last.imag, -right, left)):
        lower, upper = clip(was - leeway, low, high), clip(was + leeway, low, high)
        index = _add_variable(
            problem, problem.offset_weight, lower / body.height, upper / body.height
        )
        row[index] = axis * preview.turn[k] * body.height


@kernel
def support_axis(shares: Array, sites: Complexes) -> tuple[complex, complex]:
    """The centre of the loaded feet, and the direction in which they spread the most."""
    centre = spread = 0j
    for leg in range(4):
        centre += shares[leg] * sites[leg]
    for leg in range(4):
        spread += shares[leg] * (sites[leg] - centre) * (sites[leg] - centre)
    root = cmath.sqrt(spread)
    return centre, root / abs(root) if abs(root) > 1e-9 else 1 + 0j


@kernel
def _add_zmp(problem: Problem, preview: Preview, body: Body, k: int) -> None:
    zmp, shares, sites = problem.zmp[k], preview.share[k], preview.site[k]
    for leg in range(4):
        landing = preview.foothold[k, leg]
        if landing < 0:
            zmp[-1] += shares[leg] * preview.present[leg]
        elif shares[leg] > 0:
            for i in range(-1, problem.count):
                zmp[i] += shares[leg] * problem.foothold[leg, landing, i]

    centre, major = support_axis(shares, sites)
    duration = (preview.time[k + 1] - preview.time[k]) / body.time_scale
    if k == 0:
        problem.shift_variable = problem.count
    for number, axis in enumerate((major, 1j * major)):
        variance, behind, ahead = 1e-12, 1e-9, 1e-9
        for leg in range(4):
            arm = inner(sites[leg] - centre, axis)
            variance += shares[leg] * arm * arm
            if shares[leg] > 1e-6:
                behind, ahead = max(behind, -arm), max(ahead, arm)
        spread = variance**0.5
        lower, upper = -min(spread / ahead, _WIDEST_SHIFT), min(spread / behind, _WIDEST_SHIFT)
        weight = problem.shift_weight * duration
        spare = _SPARE_LOAD * (spread > _LINE * body.height)
        index = _add_variable(problem, weight, spare * lower, spare * upper)
        zmp[index] = axis * spread
        if k == 0:
            for leg in range(4):
                arm = inner(sites[leg] - centre, axis) if shares[leg] > 1e-6 else 0.0
                problem.load_slope[leg, number] = arm / spread


@kernel
def _propagate(problem: Problem, preview: Preview, k: int) -> None:
    gain = preview.gain[k]
    a, b, c = transition(gain, preview.time[k + 1] - preview.time[k])
    for i in range(-1, problem.count):
        position, velocity = problem.position[i], problem.velocity[k, i]
        pull = -gain * problem.zmp[k, i]
        problem.position[i] = a * position + b * velocity + c * pull
        problem.velocity[k + 1, i] = gain * b * position + a * velocity + b * pull
    problem.position[-1] += c * preview.reaction[k]
    problem.velocity[k + 1, -1] += b * preview.reaction[k]


@kernel
def _track_command(problem: Problem, preview: Preview, body: Body, node: int) -> None:
    """Penalise the base's velocity error along and across the heading."""
    after = preview.time[min(node + 1, INTERVALS)]
    duration = (after - preview.time[node - 1]) / (2 * body.time_scale)
    scale = duration**0.5 * body.time_scale / body.height * preview.turn[node].conjugate()
    wanted = preview.wanted * preview.turn[node] + preview.leg_velocity[node]
    miss = (problem.velocity[node, -1] - wanted) * scale
    along, across = problem.error[0], problem.error[1]

    for i in range(problem.count):
        effect = problem.velocity[node, i] * scale
        along[i], across[i] = effect.real, effect.imag
    for i in range(problem.count):
        x, y, row = along[i], problem.lateral_weight * across[i], problem.hessian[i]
        problem.gradient[i] += x * miss.real + y * miss.imag
        for j in range(i + 1):
            row[j] += x * along[j] + y * across[j]


@kernel
def evaluate(problem: Problem, solution: Solution, row: Complexes) -> complex:
    value = row[-1]
    for i in range(problem.count):
        value += row[i] * solution.x[i]
    return value


@kernel
def adopt_solution(
    body: Body, ahead: Ahead, preview: Preview, problem: Problem, solution: Solution, plan: Plan
) -> bool:
    """Turn it into a plan in world axes. False if it is not a number: the last plan then stands."""
    com, x = flat(triple(ahead.com)), solution.x
    zmp = com + evaluate(problem, solution, problem.zmp[0]) * ahead.heading
    if not math.isfinite(zmp.real + zmp.imag):
        return False
    plan.made_at, plan.zmp = ahead.time, zmp
    for node in range(INTERVALS + 1):
        velocity = evaluate(problem, solution, problem.velocity[node]) - preview.leg_velocity[node]
        plan.time[node], plan.base_velocity[node] = preview.time[node], velocity * ahead.heading
    for leg in range(4):
        plan.load_factor[leg] = 1.0
        for axis in range(2):
            plan.load_factor[leg] += (
                problem.load_slope[leg, axis] * x[problem.shift_variable + axis]
            )
        index = problem.offset_variable[leg, 0]
        if index >= 0:
            place = evaluate(problem, solution, problem.foothold[leg, 0])
            plan.foothold[leg] = com + place * ahead.heading
            plan.offset[leg] = complex(x[index], x[index + 1]) * body.height
    return True
