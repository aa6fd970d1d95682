"""The nonlinear SBIP MPC as a program for IPOPT, by multiple shooting.

The nodes keep their places in the gait, so the feet's shares of the load are given. `stretch`
scales the time between them. Lengths are in standing heights and times in √(height/g), so g is 1.
Horizontal vectors are in the heading frame, from the present centre of mass.
"""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

import casadi
import numpy as np

from sbip.core.signals import Array
from sbip.planning.records import INTERVALS
from sbip_kernels.compiled import Record, layout

STATE = layout(
    position=complex,
    velocity=complex,
    height=float,
    rising=float,
    sinkage=4,
    foot=(np.complex128, 4),  # where each stood during the interval before
)
CONTROL = layout(shift=2, push=float, offset=(np.complex128, 4))
UNKNOWNS = layout(state=(STATE, INTERVALS + 1), control=(CONTROL, INTERVALS), stretch=float)

# Times, and all that is called usual, are as the QP has them: at a stretch of 1.
INTERVAL = layout(
    start=float,
    duration=float,
    span=float,  # the time that its last node stands for in the cost
    share=4,
    shift_axis=(np.complex128, 2),
    lands=4,  # 1 for a foot that takes a new foothold
    landing_delay=4,  # from the interval's start
    landing_place=(np.complex128, 4),
    place_per_stretch=(np.complex128, 4),
    surface=float,  # the undeformed ground's height, averaged over the feet by their load
    leg_impulse=complex,  # the moment that swinging legs give the pendulum, per mass
    leg_velocity=complex,  # at the last node, in the heading there
    usual_push=float,
    usual_height=float,  # at the last node, as is the next
    usual_rising=float,
    usual_sinking=4,  # over the interval
)
SETTING = layout(
    command=complex,
    yaw_rate=float,
    climb=float,
    outside=complex,  # the acceleration from loads that the model lacks
    compliance=4,  # sinkage under the whole weight
    lag=4,
    shortest_arm=float,
    height_rate=float,
    sinking_speed=float,
    lateral_weight=float,
    shift_weight=float,
    offset_weight=float,
    capture=float,
    vertical_weight=float,
    timing_weight=float,
)
GIVEN = layout(interval=(INTERVAL, INTERVALS), setting=SETTING)

Symbol = Any
_SERIES_TERMS = 7  # exact to 1e-10 for an interval as long as the pendulum's time constant
_OPTIONS = {
    "print_time": False,
    "show_eval_warnings": False,
    "calc_lam_p": False,
    "ipopt": {
        "sb": "yes",
        "print_level": 0,
        "option_file_name": "",  # or an ipopt.opt in the working folder would be obeyed
        "max_iter": 60,
        "tol": 1e-8,
        "obj_scaling_factor": 100.0,
        "honor_original_bounds": "yes",
        # The QP's solution is feasible and near the optimum: stay close to it.
        "mu_init": 1e-3,
        "bound_push": 1e-3,
        "bound_frac": 1e-3,
        "bound_mult_init_method": "mu-based",
        "mumps_pivot_order": 0,
        "mumps_permuting_scaling": 0,
        "mumps_scaling": 0,
        "min_refinement_steps": 0,
    },
}


def _numbers(record: Record) -> Array:
    """A flat view of a one-element array of any layout here."""
    return record.view(np.float64)


class Program:
    """Built once. Every solve starts afresh from its guess."""

    def __init__(self) -> None:
        unknowns, x = _symbols(UNKNOWNS)
        given, p = _symbols(GIVEN)
        cost, gaps = given.setting.timing_weight * (unknowns.stretch - 1) ** 2, []
        for k, interval in enumerate(given.interval):
            before, after, control = unknowns.state[k], unknowns.state[k + 1], unknowns.control[k]
            arguments = before, after, control, unknowns.stretch, interval, given.setting
            gaps += _gaps(*arguments)
            cost += _horizontal_cost(*arguments[1:]) + _vertical_cost(*arguments)
        program = {"x": x, "p": p, "f": cost / 2, "g": casadi.vertcat(*gaps)}
        self._solver = casadi.nlpsol("sbip", "ipopt", program, _OPTIONS)

    def solve(self, given: Record, guess: Record, lower: Record, upper: Record) -> Record | None:
        """The UNKNOWNS at a local optimum, or None."""
        x, p, lbx, ubx = (_numbers(each) for each in (guess, given, lower, upper))
        if not (np.isfinite(x).all() and np.isfinite(p).all() and (lbx <= ubx).all()):
            return None
        with _interrupts_deferred():
            result = self._solver(x0=x, p=p, lbx=lbx, ubx=ubx, lbg=0, ubg=0)
        if not self._solver.stats()["success"]:
            return None
        return result["x"].full().ravel().view(UNKNOWNS)[0]


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """CasADi would swallow a Ctrl-C, and report one failed solve."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def _symbols(kind: np.dtype) -> tuple[Symbol, Symbol]:
    """Symbols named and nested as a layout is, and the same as one vector in its memory order."""
    vector = casadi.SX.sym("x", kind.itemsize // 8)

    def part(kind: np.dtype, at: int) -> Symbol:
        if kind.fields:
            fields = kind.fields.items()
            return SimpleNamespace(**{name: part(f[0], at + f[1]) for name, f in fields})
        if kind.shape:
            return [part(kind.base, at + n * kind.base.itemsize) for n in range(kind.shape[0])]
        return vector[at // 8 : (at + kind.itemsize) // 8]

    return part(kind, 0), vector


def _turned(vector: Symbol, angle: Symbol) -> Symbol:
    return casadi.cos(angle) * vector + casadi.sin(angle) * casadi.vertcat(-vector[1], vector[0])


def _gaps(
    before: Symbol,
    after: Symbol,
    control: Symbol,
    stretch: Symbol,
    interval: Symbol,
    setting: Symbol,
) -> list[Symbol]:
    """How far `after` is from where the pendulum goes in one interval."""
    dt, lift = stretch * interval.duration, control.push - 1
    gaps = [
        before.height + dt * (before.rising + lift * dt / 2) - after.height,
        before.rising + lift * dt - after.rising,
    ]
    floor = interval.surface + setting.climb * (stretch - 1) * interval.start
    zmp = sum(axis * shift for axis, shift in zip(interval.shift_axis, control.shift, strict=True))
    for leg, share in enumerate(interval.share):
        settled = setting.compliance[leg] * control.push * share
        excess, lags = before.sinkage[leg] - settled, dt / setting.lag[leg]
        gaps.append(settled + excess * casadi.exp(-lags) - after.sinkage[leg])
        floor -= share * (settled + excess * (1 - casadi.exp(-lags)) / lags)

        foothold = (
            before.position
            + (stretch * interval.landing_delay[leg] + setting.capture) * before.velocity
        )
        foothold += interval.landing_place[leg] + (stretch - 1) * interval.place_per_stretch[leg]
        foothold += _turned(control.offset[leg], setting.yaw_rate * stretch * interval.start)
        lands = interval.lands[leg]
        gaps.append(lands * foothold + (1 - lands) * before.foot[leg] - after.foot[leg])
        zmp += share * after.foot[leg]

    mean_height = before.height + dt * (before.rising / 2 + lift * dt / 6)
    arm = casadi.fmax(mean_height - floor, setting.shortest_arm)
    stiffness = control.push / arm
    acceleration = stiffness * (before.position - zmp) + setting.outside
    acceleration += interval.leg_impulse / (arm * dt)
    # sinh(ω·dt)/ω and (cosh(ω·dt) − 1)/ω² as series in ω², which stay smooth in flight.
    powers = [(stiffness * dt * dt) ** n for n in range(_SERIES_TERMS)]
    once = dt * sum(power / math.factorial(2 * n + 1) for n, power in enumerate(powers))
    twice = dt * dt * sum(power / math.factorial(2 * n + 2) for n, power in enumerate(powers))
    return [
        *gaps,
        before.position + once * before.velocity + twice * acceleration - after.position,
        (1 + stiffness * twice) * before.velocity + once * acceleration - after.velocity,
    ]


def _horizontal_cost(
    after: Symbol, control: Symbol, stretch: Symbol, interval: Symbol, setting: Symbol
) -> Symbol:
    """The QP's. Its weights do not stretch, or a shorter window would be cheaper for nothing."""
    heading = setting.yaw_rate * stretch * (interval.start + interval.duration)
    miss = _turned(after.velocity, -heading) - interval.leg_velocity - setting.command
    return (
        interval.span * (miss[0] ** 2 + setting.lateral_weight * miss[1] ** 2)
        + interval.duration * setting.shift_weight * casadi.sumsqr(casadi.vertcat(*control.shift))
        + setting.offset_weight * casadi.sumsqr(casadi.vertcat(*control.offset))
    )


def _vertical_cost(
    before: Symbol,
    after: Symbol,
    control: Symbol,
    stretch: Symbol,
    interval: Symbol,
    setting: Symbol,
) -> Symbol:
    """The price of leaving the height loop's motion, weighted so that the loop is its LQR."""
    end, rate = interval.start + interval.duration, setting.height_rate
    height = after.height - interval.usual_height - setting.climb * (stretch - 1) * end
    cost = (rate * rate * height) ** 2 + 2 * (rate * (after.rising - interval.usual_rising)) ** 2
    cost += (control.push - interval.usual_push) ** 2
    for leg, usual in enumerate(interval.usual_sinking):
        extra = after.sinkage[leg] - before.sinkage[leg] - usual
        cost += (extra / (interval.duration * setting.sinking_speed)) ** 2
    return setting.vertical_weight * interval.duration * cost
