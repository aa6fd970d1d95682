"""The cheapest periodic trot as a nonlinear program, solved by IPOPT.

Half a stride is solved: it starts as FL and RR land, and ends in its own mirror image. It has a
phase on those two feet, and a spare phase: on all four before it, or in flight after it.
Accelerations and forces are constant over an interval, and the dynamics hold at its middle.
"""

import math
from dataclasses import dataclass

import casadi as ca
import numpy as np

from benchmarks.optimum.dynamics import SIZE, Dynamics, mirror
from sbip.core.signals import GRAVITY, Array
from sbip.robot import Robot
from sbip.robot.motors import copper_losses, drive_power

LANDING, OTHERS = (0, 3), (1, 2)
CLEARANCE = 0.12  # of the standing height
_CORNER_SPEED = 0.5  # of the speed limit: where a drive's torque starts to fall
_STICTION = 0.2  # rad/s: dry friction turns round smoothly within this speed
_SHORTEST_PHASE = 0.005  # of the period
_SMOOTHING = 1e-3  # a price on heat even where braking pays for it, to make the optimum unique
_ACCELERATION = 100.0  # the scale of the unknown accelerations
# The friction cone is the octagon inside it that has corners ahead and to the sides.
_FACES = np.pi / 8 * np.arange(1, 16, 2)
_OCTAGON = np.column_stack([np.cos(_FACES), np.sin(_FACES)]) / np.cos(np.pi / 8)


@dataclass(frozen=True)
class Task:
    speed: float
    springs: tuple[float, float] | None = None
    """Stiffness and damping under a foot. None is a floor."""
    copper: float = 1.0
    """The copper loss, as a share of the robot file's."""
    friction: float = 0.8
    clearance: float = CLEARANCE
    """At mid-swing, in standing heights. Over the swing it goes as sin²."""
    tilt_deg: float = 20.0
    """The most roll, pitch and yaw."""
    period: float | None = None
    duty: float | None = None
    height: float | None = None
    """The trunk's mean, above the undisturbed ground. These three are free if left out."""


@dataclass(frozen=True)
class Trot:
    """Half a stride. `time`, `q` and `v` have a row for each knot, the rest for each interval."""

    task: Task
    time: Array
    q: Array
    v: Array
    forces: Array
    torques: Array
    impulses: Array
    losses: Array
    duty: float

    @property
    def period(self) -> float:
        return 2 * float(self.time[-1])

    @property
    def joint_speeds(self) -> Array:
        return (self.v[1:, 6:] + self.v[:-1, 6:]) / 2

    def mean(self, values: Array) -> Array:
        return np.diff(self.time) @ values / self.time[-1]

    @property
    def joules_per_metre(self) -> float:
        power = drive_power(self.losses, self.torques, self.joint_speeds)
        return float(self.mean(power).sum()) / self.task.speed


class TrotProblem:
    """Built once for a sequence of contacts and a mesh, and then solved for any task."""

    def __init__(self, robot: Robot, *, soft: bool, flight: bool, intervals: int) -> None:
        self.robot, self.soft, self.flight = robot, soft, flight
        self.dynamics, self.opti = Dynamics(robot), ca.Opti()
        single, spare = [LANDING] * intervals, [() if flight else range(4)] * (intervals // 2)
        self.stance = single + spare if flight else spare + single
        self.given = {
            name: self.opti.parameter()
            for name in ("speed", "stiffness", "damping", "copper", "friction", "clearance", "tilt")
        }
        self.ranges = {name: self.opti.parameter(2) for name in ("period", "duty", "height")}
        self._add_unknowns()
        self._add_motion()
        self._add_periodicity()
        for leg in range(4):
            self._add_contacts(leg)
        self._add_limits()
        self._add_cost()
        ipopt = {"print_level": 0, "sb": "yes", "tol": 1e-6, "max_iter": 400, "mu_init": 1e-2}
        self.opti.solver("ipopt", {"expand": True, "print_time": False}, ipopt)

    def _add_unknowns(self) -> None:
        new, robot, count = self.opti.variable, self.robot, len(self.stance)
        self.weight = robot.mass * GRAVITY
        self.period, self.duty = new(), new()
        spare = 0.5 - self.duty if self.flight else self.duty - 0.5
        paired = np.array([len(feet) == 2 for feet in self.stance])
        self.shares = (0.5 - spare) * (paired / paired.sum()) + spare * (~paired / (~paired).sum())
        self.steps = self.period * self.shares.T
        self.q, self.v = new(SIZE, count + 1), new(SIZE, count + 1)
        self.a = _ACCELERATION * new(SIZE, count)
        self.torques = ca.diag(robot.torque_limits) @ new(12, count)
        self.forces = [self._contact_forces(feet, self.weight) for feet in self.stance]
        # Springs take up a landing. A floor stops the foot at once, and the blow's energy is lost.
        self.impulses = self._contact_forces(() if self.soft else self.stance[0], robot.mass / 10)

    def _contact_forces(self, feet: tuple[int, ...] | range, scale: float) -> ca.MX:
        columns = [ca.MX.zeros(3)] * 4
        for leg in feet:
            columns[leg] = force = self.opti.variable(3)
            self.opti.subject_to(_OCTAGON @ force[:2] <= self.given["friction"] * force[2])
        return scale * ca.horzcat(*columns)

    def _add_motion(self) -> None:
        require, robot = self.opti.subject_to, self.robot
        for k, forces in enumerate(self.forces):
            q, v, a, step = self.q[:, k], self.v[:, k], self.a[:, k], self.steps[k]
            require(self.v[:, k + 1] == v + step * a)
            require(self.q[:, k + 1] == q + step * (v + self.v[:, k + 1]) / 2)
            q, v = q + step * (3 * v + self.v[:, k + 1]) / 8, (v + self.v[:, k + 1]) / 2
            friction = robot.dry_friction * v[6:] / ca.sqrt(v[6:] ** 2 + _STICTION**2)
            friction += robot.model.damping[6:] * v[6:]
            applied = ca.vertcat(np.zeros(6), self.torques[:, k] - friction)
            needed = self.dynamics.inverse(q, v, a, forces, GRAVITY)
            require((needed - applied) / (self.weight * robot.standing_height) == 0)
            if self.soft:
                soles, slips, _ = self.dynamics.feet(q, v)
                law = -self.given["stiffness"] * soles[2, :] - self.given["damping"] * slips[2, :]
                for leg in self.stance[k]:
                    require((forces[2, leg] - law[leg]) / self.weight == 0)
        self.points = [self.dynamics.feet(self.q[:, k], self.v[:, k]) for k in range(k + 2)]

    def _add_periodicity(self) -> None:
        require, swap = self.opti.subject_to, ca.sparsify(ca.DM(mirror(self.robot)))
        rest = np.r_[np.zeros(6), self.robot.standing[7:]]
        advance = np.eye(SIZE)[0] * self.given["speed"] * self.period / 2
        require(self.q[0, 0] == 0)
        require(self.q[:, 0] - rest == swap @ (self.q[:, -1] - rest) - advance)
        jump = self.v[:, 0] - swap @ self.v[:, -1]
        if not self.soft:
            jump = self.dynamics.inverse(self.q[:, 0], 0, jump, self.impulses, 0)
        require(jump == 0)

    def _add_contacts(self, leg: int) -> None:
        require, last = self.opti.subject_to, len(self.stance)
        length, lands = self.robot.standing_height, leg in LANDING
        lift_off = self.duty if lands else self.duty - 0.5
        for k, (soles, slips, _) in enumerate(self.points):
            height, velocity = soles[2, leg], slips[:, leg]
            holds = any(leg in feet for feet in self.stance[max(k - 1, 0) : k + 1])
            is_repeat = k == 0 and not lands  # of the last knot, by periodicity
            if holds and not (self.soft and is_repeat):
                require(velocity[: 2 if self.soft else 3] == 0)
            if k == 0 and lands:
                require(height / length == 0)
            if k == 0 or (k == last and not lands):
                continue
            lifting = holds and k < last and leg not in self.stance[k]
            if holds and not (self.soft and lifting):
                continue
            progress = (ca.sum1(self.shares[:k]) - lift_off) / (1 - self.duty)
            least = self.given["clearance"] * ca.sin(np.pi * progress) ** 2
            past_middle = sum(len(feet) == 2 for feet in self.stance[:k]) - last // 3
            if self.soft and (lands or past_middle < 0):
                # A rising foot is free of the ground once it outruns it: k·δ + c·δ̇ ≤ 0.
                height += self.given["damping"] / self.given["stiffness"] * velocity[2]
            require(height / length >= least)

    def _add_limits(self) -> None:
        require, within, robot = self.opti.subject_to, self.opti.bounded, self.robot
        tilt, sides = self.given["tilt"], np.array([[1, -1, 1, -1]])
        for k, (soles, _, knees) in enumerate(self.points[1:], 1):
            require(within(robot.lower_limits, self.q[6:, k], robot.upper_limits))
            require(within(-tilt, self.q[3:6, k], tilt))
            require(knees[2, :] >= robot.foot_radius)
            require(sides * (soles[1, :] - self.q[1, k]) >= robot.foot_radius)  # legs never cross
            load = self.torques[:, k - 1] / robot.torque_limits
            speed = (self.v[6:, k - 1] + self.v[6:, k]) / (2 * robot.speed_limits)
            require(within(-1, load, 1))
            require(within(-1, (1 - _CORNER_SPEED) * load + speed, 1))
        height = (self.q[2, 1:] + self.q[2, :-1]) @ self.shares
        for name, value in (("period", self.period), ("duty", self.duty), ("height", height)):
            require(within(self.ranges[name][0], value, self.ranges[name][1]))

    def _add_cost(self) -> None:
        """The cost of transport. Each drive draws max(τ·ω + R·τ², 0)."""
        scale = self.weight * self.given["speed"]
        heat = self.given["copper"] * ca.diag(copper_losses(self.robot)) @ self.torques**2 / scale
        work = self.torques * (self.v[6:, 1:] + self.v[6:, :-1]) / (2 * scale)
        drawn = self.opti.variable(*heat.shape)
        self.opti.subject_to(ca.vec(drawn - work - heat) >= 0)
        self.opti.subject_to(ca.vec(drawn) >= 0)
        self.opti.minimize(len(self.stance) * ca.sum1(drawn + _SMOOTHING * heat) @ self.shares)

    def solve(self, task: Task, start: Trot | float) -> Trot | None:
        """The local optimum from another trot, or from a glide of this period. None if it fails."""
        opti, robot = self.opti, self.robot
        stiffness, damping = task.springs or (1.0, 0.0)
        values = vars(task) | {"stiffness": stiffness, "damping": damping}
        values["tilt"] = math.radians(task.tilt_deg)
        for name, parameter in self.given.items():
            opti.set_value(parameter, values[name])
        beat = math.sqrt(robot.standing_height / GRAVITY)
        free = {
            "period": (0.5 * beat, 8 * beat),
            "duty": (0.1, 0.5 - _SHORTEST_PHASE) if self.flight else (0.5 + _SHORTEST_PHASE, 0.9),
            "height": (robot.trunk[1][2] - robot.trunk[0][2], 2 * robot.standing_height),
        }
        for name, parameter in self.ranges.items():
            opti.set_value(parameter, free[name] if values[name] is None else values[name])
        self._start_from(task, start)
        try:
            solution = opti.solve()
        except RuntimeError:
            return None

        def rows(value: ca.MX) -> Array:
            return np.array(solution.value(value)).T

        return Trot(
            task,
            np.r_[0, np.cumsum(rows(self.steps))],
            rows(self.q),
            rows(self.v),
            np.array([rows(each) for each in self.forces]),
            rows(self.torques),
            rows(self.impulses),
            task.copper * copper_losses(robot),
            float(solution.value(self.duty)),
        )

    def _start_from(self, task: Task, start: Trot | float) -> None:
        guess, knots = self.opti.set_initial, len(self.stance) + 1
        if isinstance(start, Trot):
            period, duty = start.period, start.duty
            q, v, torques = (
                _resampled(each, count)
                for each, count in ((start.q, knots), (start.v, knots), (start.torques, knots - 1))
            )
        else:
            period, duty, torques = start, 0.4 if self.flight else 0.55, np.zeros((knots - 1, 12))
            q = np.tile(
                np.r_[self.robot.standing[:3], 0, 0, 0, self.robot.standing[7:]], (knots, 1)
            )
            q[:, 0] = np.linspace(0, task.speed * period / 2, knots)
            v = np.tile(task.speed * np.eye(SIZE)[0], (knots, 1))
        guess(self.period, period)
        guess(self.duty, duty)
        guess(self.q, q.T)
        guess(self.v, v.T)
        guess(self.a, np.diff(v, axis=0).T / self.opti.value(self.steps, self.opti.initial()))
        guess(ca.symvar(self.torques)[0], (torques / self.robot.torque_limits).T)
        for forces in self.forces:
            for force in (unknowns := ca.symvar(forces)):
                guess(force, [0, 0, 1 / len(unknowns)])


def _resampled(rows: Array, count: int) -> Array:
    places = np.linspace(0, len(rows) - 1, count)
    return np.column_stack([np.interp(places, range(len(rows)), each) for each in rows.T])
