"""The locomotion controller: an observation and a velocity in, a joint command out."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sbip.control import seams, tick
from sbip.control.driver_check import DriverCheck, posture_mistake
from sbip.control.replanning import TermMaker, replanning_stages
from sbip.control.report import report
from sbip.control.senses import Senses, gate, new_records
from sbip.control.sight import Maps, map_call
from sbip.control.status import Status, pooled_ground
from sbip.core.errors import InputError, unknown_choice
from sbip.core.signals import Ground, HeightMap, JointCommand, Measurement, Pose, State, Velocity
from sbip.estimation.gate import COMPLAINTS, Verdict
from sbip.estimation.payload import Footing
from sbip.planning.choices import CONTACTS, GAITS, PLANNERS, SOLVERS, Gait
from sbip.planning.forecast import NamedWeights
from sbip.planning.headway import REASONS
from sbip.planning.records import Planning
from sbip.rising.machine import TIPPED, Rising, is_overturned
from sbip.rising.modes import Mode
from sbip.robot import Robot
from sbip.robot.motors import scarcity
from sbip_kernels.compiled import entry_point
from sbip_kernels.linking import kernel_calls, link, machine_code, prepare
from wbc.dynamics import RigidBodies
from wbc.levels import UserTask, solve_with_tasks
from wbc.records import Dynamics, Limits, Request, Result
from wbc.task import Task

_STILL = Velocity()
_PATIENCE = 0.02  # s for which the last good command may be repeated
_REPEATED = 3  # times as long while a driver stamps its last sample anew: they come in bursts
_FAULT_DAMPING = 0.3  # of each torque limit, at a radian per time scale
_CARRIED = "the robot hangs or is carried: its legs keep still until its feet bear it"


class LocomotionController(Senses):
    """Walks a quadruped on soft or rigid ground.

    Args:
        ground: what is under each foot, or None to estimate it while walking. A stated ground
            stands until the feet clearly contradict it.
        gait: a name, or a `Gait` of your own.
        planner: "soft" plans with the SBIP; "lip" is the same but for the MPC's model, which takes
            the ground as rigid; "rigid" takes it so throughout; "nonlinear" does not linearise
            that model, and is slower than real time. Or a function of your own.
        contact: "rigid" takes stance feet as fixed in the whole-body controller.
        rate: the nominal calls per second. The observations' own times rule.
        solver: the QP back end.
        tuning: values for the keys that `sbip tuning` lists, over those of the robot file.
        state_estimator: your own function from a `Measurement` to a `State`.
        ground_estimator: your own function from a `Situation` to one `Ground`, or four.
    """

    def __init__(
        self,
        robot: Robot,
        ground: Ground | None = None,
        gait: str | Gait = "trot",
        planner: str | seams.Planner = "soft",
        contact: str = "soft",
        rate: float = 400,
        solver: str = "compiled",
        tuning: Mapping[str, float] | None = None,
        state_estimator: seams.StateEstimator | None = None,
        ground_estimator: seams.GroundEstimator | None = None,
    ) -> None:
        for what, given, valid in (
            ("planner", "soft" if callable(planner) else planner, PLANNERS),
            ("contact", contact, CONTACTS),
            ("solver", solver, SOLVERS),
        ):
            if given not in valid:
                raise unknown_choice(what, given, valid)
        for what, part in (("state", state_estimator), ("ground", ground_estimator)):
            if not (part is None or callable(part)):
                raise InputError(f"{what}_estimator must be a function or None, not {part!r}")
        self._records = r = new_records(robot, ground, rate, tuning)
        self._settings: tuple[Any, ...] = (
            robot,
            ground,
            gait,
            planner,
            contact,
            rate,
            solver,
            tuning,
        )
        self.robot: Robot = robot
        self._stated_ground, self._first_gait, self._solver = ground, gait, solver
        self._state_estimator, self._ground_estimator = state_estimator, ground_estimator
        self._planner, self._is_rigid = planner, planner == "rigid"
        self._most_repeats = max(2, round(_PATIENCE * rate))
        self._tasks: list[UserTask] = []
        self._terms: list[TermMaker] = []
        self.weights = NamedWeights(r.weights)
        """The MPC's, by the names of its terms. Set one at any time."""
        self._task_inputs = seams.TaskInputs(r.dynamics.record)
        self._command = r.commands.now
        self._command[3] = self._fault_damping = (
            _FAULT_DAMPING * robot.torque_limits * r.body.time_scale
        )
        r.orders.soft_pendulum, r.orders.soft_contact = planner != "lip", contact == "soft"
        self.telemetry = r.telemetry.record
        """A live, one-element structured array of what the controller believes and intends."""
        self._obstacle = r.planning.headway.record["obstacle"]
        self._refusal = r.planning.outlook.record["refusal"]

        model = robot.model.copy()
        model.armature = np.zeros(model.nv)  # the learned one takes its place
        state = r.prediction.q, r.prediction.v, r.drives.armature
        self._bodies = RigidBodies(model, robot.feet, robot.leg_joints, state, r.dynamics)
        stages = kernel_calls(tick.act, tick.sense, tick.hang, gate).values()
        prepare([*stages, self._bodies.call, map_call(r)])
        self._take_map = entry_point(*map_call(r))
        self._link()
        machine_code(report)(r, r.telemetry)
        self._fresh = bytes(r)
        self.rising = Rising(robot, rate, self._fault_damping)
        """What has the joints while it is not upright."""
        self.reset()

    def _link(self) -> None:
        """Make the tick, with what stands in for our own stages."""
        r = self._records
        stages = replanning_stages(self._planner, self._solver, self._terms, r)
        if self._tasks or self._solver != "compiled":
            stages["solve_step"] = self._solve_plainly
        if self._ground_estimator is not None:
            stages["observe"] = seams.ground_stage(
                self._ground_estimator, machine_code(tick.observe)
            )
        self._gate, self._hang, self._update = link(gate), link(tick.hang), self._bodies.update
        self._sense, self._act = link(tick.sense, stages), link(tick.act, stages)

    def reset(self) -> None:
        """Forget everything, as if newly made. Your own parts are reset too, if they can be."""
        self.rising.reset()
        self._gait, self._pose = self._first_gait, Pose()
        self.restart()

    def restart(self) -> None:
        """`reset`, of the walking alone: the gait, the pose and the mode stay."""
        weights, heat = bytes(self._records.weights), self._records.orders.scarcity.copy()
        self._records.restore(self._fresh)
        self._records.weights.restore(weights)
        self._records.orders.scarcity = heat
        self._fault: str | None = None
        self._trouble: str | None = None
        self._repeats, self._carried, self._maps = 0, False, Maps()
        self._check: DriverCheck | None = DriverCheck()
        self.gait, self.pose = self._gait, self._pose
        for part in (self._planner, self._state_estimator, self._ground_estimator):
            if part is not None and hasattr(part, "reset"):
                part.reset()

    def __deepcopy__(self, memo: dict[int, Any]) -> "LocomotionController":
        """A controller is full of views of its own memory, which a plain copy would sever."""
        robot, ground, gait, planner, *rest = self._settings
        parts = planner, self._state_estimator, self._ground_estimator
        twin = LocomotionController(
            robot, ground, gait, "soft" if callable(planner) else planner, *rest
        )
        twin._planner, twin._state_estimator, twin._ground_estimator = copy.deepcopy(parts, memo)
        twin._tasks, twin._check = list(self._tasks), copy.deepcopy(self._check)
        twin._terms, twin._maps = list(self._terms), copy.copy(self._maps)
        twin._fault, twin._trouble = self._fault, self._trouble
        twin._repeats, twin._carried = self._repeats, self._carried
        twin.gait, twin.pose = self.gait, self.pose
        twin.rising = copy.deepcopy(self.rising)
        twin._link()
        twin._records.restore(bytes(self._records))
        return twin

    @property
    def gait(self) -> str | Gait:
        """Set it at any time: one gait turns into the next over a few strides."""
        return self._gait

    @gait.setter
    def gait(self, choice: str | Gait) -> None:
        if not isinstance(choice, Gait) and choice not in tuple(GAITS):
            raise unknown_choice("gait", choice, GAITS)
        gait = choice if isinstance(choice, Gait) else GAITS[choice]
        self._gait, orders = choice, self._records.orders
        orders.may_step = gait.duty < 1
        if orders.may_step or not orders.landing:
            steps = gait if orders.may_step else GAITS["trot"]
            orders.offsets = np.subtract(steps.offsets, min(steps.offsets))
            orders.landing, orders.width = 1 - steps.duty, steps.width

    @property
    def pose(self) -> Pose:
        """Offsets of the base from its usual height and attitude. Set it at any time."""
        return self._pose

    @pose.setter
    def pose(self, pose: Pose) -> None:
        offsets = np.array([pose.height, pose.roll, pose.pitch, pose.yaw], np.float64)
        if not np.isfinite(offsets).all():
            raise InputError(f"a pose must be finite, not {pose!r}")
        self._pose, self._records.orders.pose = pose, offsets

    @property
    def ground(self) -> Ground:
        """The ground now believed, pooled over the feet."""
        return pooled_ground(self.telemetry, self._stated_ground)

    @property
    def fault(self) -> str | None:
        """`status.fault`, without the cost of a snapshot."""
        return self._fault or self.rising.fault

    @property
    def mode(self) -> Mode:
        """`status.mode`, likewise."""
        return Mode.FAULT if self._fault else self.rising.mode

    @property
    def state(self) -> State:
        """From sensors alone its origin is where the robot began, until it is given a fix."""
        return self.rising.reckoning.state if self.rising.reckoning else super().state

    def stand_up(self) -> None:
        """From any pose on the ground. It clears a fault that a fall caused, and no other."""
        if self.rising.is_limp:  # it may have been moved, and not been stepped meanwhile
            self._records.observation.ticks = 0
        self.rising.stand_up()

    def lie_down(self) -> None:
        """Stop, lower the trunk, and rest in damping."""
        self.rising.lie_down()

    @property
    def status(self) -> Status:
        reason = REASONS.get(self._refusal[0] or self._obstacle[0])
        warning = _CARRIED if self._carried else reason or self._trouble
        return Status(self.telemetry, self.fault, warning, self.mode)

    def add_task(self, level: int, rows: Callable[[Any], Task | None]) -> None:
        """Join a task of your own to one of the five levels; see `wbc.UserTask`.

        The dynamics that `rows` is given have the base at the origin, with no linear velocity.
        They also hold the `time`, the planned `contacts` and each foot's `phase`.
        Ticks then take the general solver, which is several times slower.
        """
        self._tasks.append(UserTask(level, rows))
        self._link()

    def remove_task(self, rows: Callable[[Any], Task | None]) -> None:
        """Take away a function that `add_task` was given."""
        if all(task.rows != rows for task in self._tasks):
            raise InputError(f"{rows!r} is not among the added tasks")
        self._tasks = [task for task in self._tasks if task.rows != rows]
        self._link()

    def add_term(self, make: TermMaker) -> None:
        """Add a cost or a constraint of your own to the MPC. `make` is called for each plan."""
        if callable(self._planner):
            raise InputError("a term joins the MPC, and your own planner has taken its place")
        self._terms.append(make)
        self._link()

    def remove_term(self, make: TermMaker) -> None:
        if make not in self._terms:
            raise InputError(f"{make!r} is not among the added terms")
        self._terms.remove(make)
        self._link()

    def see(self, heights: HeightMap) -> bool:
        """Take a map, over the next few ticks. False if it is left out: over 2 s old, from the
        future, or older than the last."""
        return self._maps.offer(heights, self._records)

    def spare_motors(self, temperatures: ArrayLike) -> None:
        """Given each motor's °C, the MPC prices its heat by how little room is left for more."""
        self._records.orders.scarcity = scarcity(temperatures)

    def _solve_plainly(
        self, _: Dynamics, limits: Limits, request: Request, __: object, result: Result
    ) -> None:
        self._task_inputs.follow(self._records)
        solve_with_tasks(self._task_inputs, limits, request, result, self._tasks, self._solver)

    def step(self, observation: State | Measurement, velocity: Velocity = _STILL) -> JointCommand:
        """One tick. Whatever the observation holds, the command is finite and within the limits."""
        if self._fault is None:
            self._trouble = trouble = self._tick(observation, velocity)
            self._repeats = 0 if trouble is None else self._repeats + 1
            patience = _REPEATED if trouble == COMPLAINTS[Verdict.FROZEN] else 1
            if self._repeats > patience * self._most_repeats:
                self._fail(str(trouble))
        rows, command = (
            self._command.copy(),
            object.__new__(JointCommand),
        )  # they need no converting
        command.position, command.velocity, command.torque = rows[0], rows[1], rows[4]
        command.kp, command.kd = rows[2], rows[3]
        return command

    def _tick(self, seen: State | Measurement, velocity: Velocity) -> str | None:
        """Update the command, or say why not."""
        r = self._records
        if verdict := self._gate(seen, r):
            if verdict == Verdict.OUT_OF_RANGE and r.observation.ticks == 0:
                angles = seen.q[7:] if isinstance(seen, State) else seen.joint_positions
                return posture_mistake(self.robot, angles) or COMPLAINTS[verdict]
            return COMPLAINTS[verdict]
        if (rows := self.rising.step(seen, self._command, self)) is not None:
            self._command[:] = rows
            return None
        if (
            self._state_estimator
            and isinstance(seen, Measurement)
            and not seams.take_base(self._state_estimator, seen, r)
        ):
            return "the state estimator's answer is not finite"
        footing = self._sense(r)
        self._maps.advance(self._take_map, r)
        if self._check is not None and (mistake := self._check_driver(self._check)):
            return self._fail(mistake)
        if footing:
            return self._off_its_feet(footing, seen)
        self._carried = False
        asked = velocity if self.rising.mode is Mode.UPRIGHT else _STILL
        trouble = self._act(r, asked, self._is_rigid, self._update)
        return self._fall(seen) if trouble and is_overturned(seen) else trouble

    def _check_driver(self, check: DriverCheck) -> str | None:
        mistake = check.watch(self.robot, self._records)
        if check.passed:
            self._check, self._records.orders.checked = None, True
        return mistake

    def _off_its_feet(self, footing: int, seen: State | Measurement) -> str | None:
        r = self._records
        if footing == Footing.TIPPED:
            if self._check is not None:
                return f"{TIPPED}, or its orientation is not a quaternion xyzw"
            return self._fall(seen)
        if not self._carried:  # once it is set down, it starts afresh
            self._carried = True
            r.planning.restore(bytes(Planning()))
            r.expectation.restore(bytes(type(r.expectation)()))
            r.expectation.contact[:] = 1
        self._hang(r)
        return None

    def _fall(self, seen: State | Measurement) -> str | None:
        self._command[:] = self.rising.fall(TIPPED, seen, self)
        return None

    def _fail(self, reason: str) -> str:
        self._fault = reason
        self._command[1:] = 0.0
        self._command[3] = self._fault_damping
        return reason
