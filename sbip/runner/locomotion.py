"""The loop that walks a simulated quadruped."""

import math
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from time import perf_counter
from typing import Any

from sbip.control import adapter
from sbip.control.locomotion import LocomotionController
from sbip.control.rising import able_to_rise, mode_of
from sbip.core.editable import MAX_ROWS
from sbip.core.errors import InputError
from sbip.core.log import Log
from sbip.core.signals import Controller, HeightMap, JointCommand, State
from sbip.core.tuning import derive_tuning
from sbip.field.route import Follower
from sbip.policy import load_policy
from sbip.rising.modes import Mode
from sbip.robot import Robot, load_robot
from sbip.robot.posture import Postures
from sbip.runner.calls import Call, Calls
from sbip.runner.episode import Episode
from sbip.runner.facts import robot_facts
from sbip.runner.navigator import Navigator
from sbip.runner.recorder import Recorder
from sbip.runner.viewer import Draw, watching
from sbip.scenario import Scenario
from sbip.sim.fixes import Locator
from sbip.sim.sight import Mapper
from sbip.sim.simulator import BadCommand, BlowUp

__all__ = ["controller_for", "run_locomotion"]

_REPORTS_PER_SECOND = 20
_MAP_BYTES = 256e6  # in one log; the usual maps of the longest run that can be replayed fit
_STOPPING = 1.5  # s for which a run goes on after the end of its route


def controller_for(scenario: Scenario, robot: Robot) -> Any:
    """The controller that a scenario describes: its policy, or else sbip's own."""
    settings, ground = scenario.controller, None
    if settings.policy:
        policy = load_policy(settings.policy, robot)
        try:
            policy.description.require_observable(settings.rate, not scenario.on_sensors)
        except InputError as error:
            raise InputError(f"{settings.policy}: {error}") from None
        return policy
    if settings.ground == "known":
        true = scenario.ground.nominal(robot, scenario.start.position)
        ground = replace(
            true,
            stiffness=true.stiffness * settings.stiffness_factor,
            damping=true.damping * settings.damping_factor,
        )
    try:
        derive_tuning(scenario.tuning, robot.mass, robot.standing_height)
    except InputError as error:
        raise InputError(f"{getattr(scenario, 'source', scenario.name)}: {error}") from None
    return LocomotionController(
        robot,
        ground=ground,
        gait=settings.gait,
        planner=settings.planner,
        contact=settings.contact,
        rate=settings.rate,
        solver=settings.solver,
        tuning=scenario.tuning,
    )


def run_locomotion(
    scenario: Scenario,
    controller: Controller | adapter.Factory | None = None,
    *,
    progress: Callable[[float], object] | None = None,
    viewer: bool = False,
) -> Log:
    robot = load_robot(scenario.robot)
    episode = Episode(scenario, robot, scenario.controller.get_up)
    simulation = episode.simulation
    with ExitStack() as stack:
        draw = stack.enter_context(watching(simulation)) if viewer else None
        driver = controller_for(scenario, robot) if controller is None else controller
        driver = driver(robot) if isinstance(driver, adapter.Factory) else driver
        loop = _Loop(episode, driver, robot)
        status, reason = loop.run(progress, draw)
    meta: dict[str, Any] = {
        "kind": "locomotion",
        "robot": robot_facts(robot),
        "nominal_ground": asdict(scenario.ground.nominal(robot, scenario.start.position)),
        "timestep": simulation.timestep,
        "outcome": {
            "status": status,
            "fell": simulation.fell,
            "falls": simulation.falls,
            "reason": reason,
            "time": simulation.time,
            "fault": loop.fault,
            "fault_time": loop.fault_time,
        },
    }
    if loop.navigator:
        meta["outcome"]["route_finished"] = loop.navigator.finished_at
    if loop.ticks_per_row > 1:
        meta["ticks_per_row"] = loop.ticks_per_row
    if loop.calls:
        meta["calls"] = loop.calls
    if loop.traceback:
        meta["traceback"] = loop.traceback
    return Log(loop.recorder.channels(), meta)


class _Loop:
    def __init__(self, episode: Episode, controller: Any, robot: Robot) -> None:
        scenario, settings = episode.scenario, episode.scenario.controller
        self._episode, self._simulation, self._walker = episode, episode.simulation, controller
        if settings.get_up:
            controller = able_to_rise(controller, robot, settings.rate, bool(scenario.route))
        self._controller, self._has_modes = controller, mode_of(controller) is not None
        self._orders = episode.scenario.first_orders
        self._is_ours = isinstance(controller, LocomotionController)
        if not self._is_ours:
            self._damping = self._sent = Postures(episode.simulation.robot).damping
        self._bad_since: float | None = None
        self.fault: str | None = None
        self.fault_time: float | None = None
        self.traceback: str | None = None
        self.ticks_per_row, self._ticks = math.ceil(episode.ticks_left / MAX_ROWS), 0
        rows = math.ceil(episode.ticks_left / self.ticks_per_row) + 1
        self.recorder = Recorder(rows, episode.simulation.truth, episode.observe())
        self.navigator = self._locator = None
        self.calls: list[Call] = []
        self._map_bytes = 0
        self._ask, self._mode = Calls(controller, self._keep), mode_of(controller)
        if scenario.route:
            position, heading = scenario.start.position, math.radians(scenario.start.heading_deg)
            follower, start = (
                Follower(scenario.route, position, heading),
                (complex(*position), heading),
            )
            self.navigator = Navigator(follower, controller, robot, settings.rate, start, self._ask)
            self._locator = scenario.fixes and Locator(scenario.fixes, self._simulation)
        self._mapper = scenario.sight and Mapper(scenario.sight, self._simulation)
        if self._mapper and not (hasattr(self._walker, "see") and hasattr(controller, "see")):
            self._mapper, name = None, adapter.name_of(self._walker)
            if not settings.policy:  # of which the scenario warns
                warnings.warn(f"{name} has no see method, so it walks blind", stacklevel=4)
        try:
            adapter.reset(controller)
            if settings.get_up:
                self._ask("stand_up")
        except Exception as error:
            self._note_exception(error)
        self.recorder.follow(controller)

    def run(
        self, progress: Callable[[float], object] | None, draw: Draw | None
    ) -> tuple[str, str | None]:
        """How the run ended, and why."""
        episode, simulation = self._episode, self._simulation
        report_every = max(round(simulation.rate / _REPORTS_PER_SECOND), 1)
        while True:
            seen = self._look()
            command, over = self._control(), episode.over
            if progress is not None and (over or episode.ticks_left % report_every == 0):
                progress(simulation.time)
            if over or command is None:
                break
            if draw is not None and not draw(seen):
                return "stopped", "the viewer was closed"
            try:
                episode.step(command)
            except BlowUp as error:
                return "blew_up", str(error)
            except BadCommand as error:
                self._note_fault(str(error))
                break
        if simulation.fall:
            after = f", after the controller's fault: {self.fault}" if self.fault else ""
            return "fell", f"{simulation.fall}{after}"
        return ("fault", self.fault) if self.fault else ("completed", None)

    def _look(self) -> HeightMap | None:
        """Hand over a map, if one has arrived."""
        seen = self._mapper.poll() if self._mapper and not self.traceback else None
        if seen is not None:
            try:
                self._ask("see", seen)
            except Exception as error:
                self._note_exception(error)
        return seen

    def _control(self) -> JointCommand | None:
        """What the drives are sent; None when the controller has no more to give."""
        controller, observation, answer = self._controller, self._episode.observe(), None
        orders = self._episode.scenario.orders(observation.time)
        velocity = self.navigator.velocity if self.navigator else orders.velocity
        started = perf_counter()
        try:
            self._orders = adapter.pass_on(self._walker, self._orders, orders)
            if not self.traceback:
                answer = controller.step(observation, velocity)
        except Exception as error:
            self._note_exception(error)
        took = perf_counter() - started
        self._ask.steps += 1
        if self._has_modes:
            self._follow_mode()
        if self.navigator and not self.traceback:
            self.navigator.observe(observation)
            if self._locator and (fix := self._locator.poll()):
                self.navigator.locate(fix)
            end = self.navigator.finished_at
            if end is not None and observation.time >= end + _STOPPING:
                self._episode.ticks_left = 0
        if self._ticks % self.ticks_per_row == 0 or self._episode.over or self.traceback:
            self.recorder.add(observation, velocity, answer, took)
        self._ticks += 1
        if self.traceback:
            return None
        self._note_fault(adapter.fault_of(controller))
        # Ours promises to keep the limits, and to damp after a fault.
        return answer if self._is_ours else self._guarded(answer, observation.time)

    def _keep(self, call: Call) -> None:
        """Maps that would overfill the log are thinned, evenly over the run."""
        if call[1] == "see":
            share = (self._simulation.time + 1) / (self._episode.scenario.duration + 1)
            size = len(call[2]["heights"])
            has_room = self._map_bytes + size <= share * _MAP_BYTES
            self._map_bytes += size * has_room
            self.calls.append(call if has_room else call[:2])
        elif self.ticks_per_row == 1:  # only a replay needs it
            self.calls.append(call)

    def _follow_mode(self) -> None:
        """It is asked to get up once after each fall, and not again when it has given up."""
        before, self._mode = self._mode, mode_of(self._controller)
        self._simulation.may_lie = self._mode in (Mode.LOWERING, Mode.RESTING)
        has_fallen = before is Mode.UPRIGHT and self._mode is Mode.FAULT
        if has_fallen and self._episode.scenario.controller.get_up:
            self._ask("stand_up")

    def _guarded(self, answer: Any, time: float) -> JointCommand | None:
        if self.fault:
            return self._damping
        if (rows := adapter.as_rows(answer)) is not None:
            self._sent, self._bad_since = self._episode.limit(rows), None
        elif self._bad_since is None:
            self._bad_since = time
        elif time - self._bad_since >= adapter.RIDE_THROUGH - 1e-9:
            self._note_fault("the controller's command is not five finite vectors of 12")
            return None
        return self._sent

    def _note_exception(self, error: Exception) -> None:
        self.traceback = "".join(traceback.format_exception(error))
        reason = f"the controller raised {adapter.describe(error)}"
        if isinstance(error, AttributeError) and isinstance(error.obj, State):
            reason += '; for a Measurement, set controller.state = "estimated"'
        self._note_fault(reason)

    def _note_fault(self, reason: str | None) -> None:
        if self.fault is None and reason is not None:
            self.fault, self.fault_time = reason, self._simulation.time
