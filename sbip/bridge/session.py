"""The loop of a bridge run. Every command that reaches a back end is chosen in `_decide`."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sbip.bridge.dashboard import Readout, read_out
from sbip.bridge.heat import spare_motors
from sbip.bridge.interrupts import Interrupts
from sbip.bridge.modes import CONTROLLED, GETTING_UP, RESTING, Mode, Pilot, is_fall
from sbip.bridge.recorder import Recorder
from sbip.bridge.safety import Supervisor
from sbip.bridge.sight import Maps, Sight
from sbip.bridge.steering import Request, Steering
from sbip.bridge.watchdog import Watchdog
from sbip.control.adapter import describe
from sbip.core.backend import Backend
from sbip.core.errors import RunError, one_line
from sbip.core.signals import Fix, Measurement, Velocity
from sbip.runner.calls import Calls
from sbip.runner.navigator import Navigator

_STAND_FIRST = 0.5  # s, for the estimator to settle before an automatic start
_LINGER = 2.0  # s of damping before an unattended run ends
_FAREWELL = 50  # damping commands at the very end, in case some are lost
_RESTING_ROW = 0.02  # s between rows of the log while nothing moves
_SHOWN, _REMEMBERED = 0.25, 3.0  # s between readouts, and for which they show a passing warning
_ASKING = {Request.STAND_UP, Request.RECOVER}

Observer = Callable[[Measurement, Any], None]
Fixes = Callable[[float], Fix | None]
"""Given the robot's time, the outside fix that has come since the last call, if one has."""


@dataclass
class Outcome:
    """`fault` is why the run ended in damping, lay down unasked, or could not start."""

    fault: str | None = None
    ticks: int = 0
    """Those in which the robot was driven."""
    late_ticks: int = 0
    """Those whose command took more than one period."""
    longest_tick: float = 0.0
    events: list[tuple[float, str]] = field(default_factory=list)
    log: Path | None = None
    arrived: bool | None = None
    """Whether it believes that it finished its route; None without one."""


@dataclass(eq=False, kw_only=True)
class Session:
    backend: Backend
    controller: Any
    calls: Calls
    make_pilot: Callable[[Callable[[str], None]], Pilot]
    supervisor: Supervisor
    steering: Steering
    recorder: Recorder
    interrupts: Interrupts
    watchdog: Watchdog | None
    observers: Sequence[Observer]
    clock: Callable[[], float]
    say: Callable[[str], None]
    period: float
    arm: bool
    attended: bool
    duration: float
    navigator: Navigator | None = None
    fixes: Fixes | None = None
    maps: Maps | None = None
    show: Callable[[Readout], None] | None = None

    def run(self, measurement: Measurement) -> Outcome:
        self.outcome = Outcome(arrived=False if self.navigator else None)
        self._retired: str | None = None
        self._pilot = self.make_pilot(self._announce)
        self._sight = self.maps and Sight(self.maps, self.controller, self.calls, self._announce)
        self._command = self._pilot.damping
        self._wants_arming = self._starts_itself = self.arm
        self._engaged = self._quitting = self._may_tilt = self._is_stopped = False
        self._has_fix = False
        self._controller_steps = self._all_steps = 0
        self._shown, self._warning = -math.inf, (-math.inf, "")
        self.calls.keep = lambda call: self.recorder.journal.note(calls=[call])
        self._recorded = (-math.inf, Mode.PASSIVE)
        self._walk_at = self._damped_at = math.inf
        self._end = self.clock() + (math.inf if self.arm else self.duration)
        self.supervisor.restart(self.clock())
        if not self.arm:
            self._announce("passive: nothing moves until it is armed")
        try:
            while not (self._quitting and self._pilot.mode in RESTING):
                self._tick(measurement)
                measurement = self.backend.step(self._command)
        except BaseException as error:
            reason = _describe(error)
            self._pilot.halt(reason)
            self.outcome.fault = self._pilot.fault or reason
        finally:
            self._let_go()
        self.outcome.fault = self.outcome.fault or self._pilot.fault or self._retired
        return self.outcome

    def _tick(self, measurement: Measurement) -> None:
        pilot, supervisor, start = self._pilot, self.supervisor, self.clock()
        pilot.velocity = None
        requests, velocity = self.steering.poll(start)
        requests = self._heed(requests)
        trouble = self._trouble(measurement, requests, velocity, start)
        if trouble is not None:
            pilot.halt(trouble)
        if unfit := supervisor.check_endurance(self.backend):
            self._retire(unfit)
        self._follow(requests, start)
        if Request.RECOVER in requests:
            busy = self._quitting or pilot.mode in (Mode.STOP, Mode.LIE_DOWN)
            self.steering.answer(trouble or unfit or ("it is lying down" if busy else None))
        if self._wants_arming and self._try_arming(trouble or unfit):
            return
        try:
            if self._sight and supervisor.usable:
                self._sight.look(measurement.time, pilot.mode in CONTROLLED)
            self._decide(measurement, velocity)
            self._navigate(measurement)
            for observe in self.observers:
                observe(measurement, self.controller if pilot.mode in CONTROLLED else None)
            if self.show is not None and start >= self._shown + _SHOWN:
                self._shown = start
                self.show(self._readout(trouble or unfit, start))
        except Exception as error:
            if pilot.mode in RESTING and pilot.fault is None:
                raise
            pilot.halt(_describe(error))
        # Last of all: a command that was long in the making, or in a frozen process, is stale.
        work = self.clock() - start
        if late := (self.watchdog and self.watchdog.check()) or supervisor.check_deadline(work):
            pilot.halt(late)
        if pilot.mode in RESTING:
            self._command = pilot.damping
        else:
            self.outcome.ticks += 1
            self.outcome.late_ticks += work > self.period
            self.outcome.longest_tick = max(self.outcome.longest_tick, work)
        self._record(measurement, work)
        if self.watchdog is not None and self._engaged:
            self.watchdog.beat()

    def _heed(self, requests: list[Request]) -> list[Request]:
        """Only a request to get up lifts the tilt stop, and only until the robot stands."""
        mode = self._pilot.mode
        if Request.STOP in requests:
            self._is_stopped = True
        elif Request.NEXT in requests or Request.STAND_UP in requests:
            self._is_stopped = False
        if self._is_stopped and Request.RECOVER in requests:
            self.steering.answer("the stop button was pressed: arm it by key or remote")
            requests = [request for request in requests if request is not Request.RECOVER]
        if mode in RESTING and not _ASKING.isdisjoint(requests):
            self._may_tilt = self.controller is not None
        elif not (self._wants_arming or mode in (*GETTING_UP, Mode.LIE_DOWN)):
            self._may_tilt = False
        return requests

    def _readout(self, trouble: str | None, now: float) -> Readout:
        pilot, (since, passing) = self._pilot, self._warning
        return read_out(
            pilot.mode.label,
            pilot.velocity or Velocity(),
            pilot.fault or trouble or (passing if now < since + _REMEMBERED else None),
            self.backend,
            self.controller if pilot.mode in CONTROLLED else None,
            self.supervisor.names,
            self._sight,
        )

    def _trouble(
        self, measurement: Measurement, requests: list[Request], velocity: Velocity, now: float
    ) -> str | None:
        moving = self._pilot.mode is Mode.WALK and velocity != Velocity()
        temperatures = getattr(self.backend, "temperatures", None)
        sensed = self.supervisor.check_sensors(
            measurement, temperatures, now, moving, self._may_tilt
        )
        return (
            self.interrupts.reason
            or ("stop button" if Request.STOP in requests else None)
            or (self.watchdog.check() if self.watchdog else None)
            or sensed
            or getattr(self.backend, "fault", None)
        )

    def _decide(self, measurement: Measurement, velocity: Velocity) -> None:
        """The last command stands while there is no usable reading, or no usable answer."""
        pilot, supervisor = self._pilot, self.supervisor
        if pilot.mode in RESTING or not supervisor.usable:
            return
        spare_motors(self.controller, getattr(self.backend, "temperatures", None), self.calls.steps)
        wanted = pilot.step(measurement, velocity)
        self._command, reason = supervisor.admit(wanted, measurement, self._command)
        if reason:
            pilot.halt(reason)

    def _retire(self, reason: str) -> None:
        if self._pilot.mode not in RESTING and self._retired is None:
            self._retired, self._starts_itself = reason, False
            self._announce(f"lying down: {reason}")
            self.steering.forget()
            self._pilot.lie_down()

    def _navigate(self, measurement: Measurement) -> None:
        """A route is given up for good once the operator steers or stops it. A fall pauses it."""
        navigator, mode = self.navigator, self._pilot.mode
        if navigator is None:
            return
        if not self.steering.obeys_order or self._is_stopped or mode in (Mode.STOP, Mode.LIE_DOWN):
            self.navigator = None
            self.steering.order(Velocity())
            self._announce("the route is given up")
        elif mode not in CONTROLLED:
            if self.supervisor.usable:
                navigator.reckon(measurement)
        elif self._pilot.velocity is not None:  # the controller has just stepped
            navigator.observe(measurement)
            if self.fixes and (fix := self.fixes(measurement.time)):
                self._locate(navigator, fix)
            self.steering.order(navigator.velocity)
            if navigator.finished_at is not None:
                self.navigator, self.outcome.arrived = None, True
                self._announce("arrived")
                self._pilot.lie_down()

    def _locate(self, navigator: Navigator, fix: Fix) -> None:
        if refusal := navigator.locate(fix):
            if refusal != self._warning[1]:
                self._announce(f"warning: {refusal}")
            self._warning = self.clock(), refusal
        elif not self._has_fix:
            self._has_fix = True
            self._announce("the route follows outside fixes")

    def _follow(self, requests: list[Request], now: float) -> None:
        """Change the mode as the operator, the duration and the automatic start ask."""
        pilot = self._pilot
        if self.recorder.journal.error and not self._quitting:
            self.outcome.fault = f"the log cannot be written: {self.recorder.journal.error}"
            self._announce(self.outcome.fault)
            self._quitting = True
        if pilot.mode is not Mode.DAMPING:
            self._damped_at = math.inf
        elif self._damped_at == math.inf:
            self._damped_at, self._starts_itself = now, False
            self._end = min(self._end, now + self.duration)
            self.steering.forget(takes_orders=is_fall(pilot.fault))
        abandoned = not self.attended and (
            now > self._damped_at + _LINGER or (self._engaged and pilot.mode is Mode.PASSIVE)
        )
        if abandoned or now >= self._end or self.interrupts.reason or Request.QUIT in requests:
            self._quitting = True
        if self._quitting or Request.LIE_DOWN in requests:
            self._wants_arming = self._starts_itself = False
            pilot.lie_down()
        elif pilot.mode in RESTING and not _ASKING.isdisjoint(requests):
            self._wants_arming, self._starts_itself = True, Request.RECOVER in requests
        elif Request.NEXT in requests:
            self._wants_arming = pilot.mode in RESTING
            self._starts_itself &= pilot.mode is not Mode.STAND
            (pilot.stand if pilot.mode is Mode.WALK else pilot.walk)()
        if pilot.mode is not Mode.STAND:
            self._walk_at = math.inf
        elif self._starts_itself:
            self._walk_at = min(self._walk_at, self.supervisor.time + _STAND_FIRST)
            if self.supervisor.time >= self._walk_at:
                self._starts_itself = False
                pilot.walk()
        if pilot.mode is Mode.WALK and self._end == math.inf:
            self._end = now + self.duration

    def _try_arming(self, trouble: str | None) -> bool:
        if trouble is not None:
            self._wants_arming = self._starts_itself = False
            if is_fall(trouble) and self.controller is not None:
                trouble += "; to right it, press u or the remote's Up, or call /stand_up"
            if not self.attended:
                raise RunError(f"not armed: {trouble}")
            self._announce(f"not armed: {trouble}")
            self._end = min(self._end, self.clock() + self.duration)
        doubt = self.supervisor.suspicion or self.supervisor.unfit
        if not (self._wants_arming and self.supervisor.usable) or doubt:
            return False
        self._wants_arming, self._retired = False, None
        if warning := getattr(self.backend, "warning", None):
            self._announce(f"warning: {warning}")
        if self.watchdog is not None:
            self.watchdog.rest()
        self.calls("reset")
        if hasattr(self.backend, "engage"):
            self._announce("taking the motors")
            with self.interrupts.raising():
                self.backend.engage()
        self._engaged, self._controller_steps = True, 0
        self.supervisor.restart(self.clock())
        self._pilot.arm()
        return True

    def _record(self, measurement: Measurement, work: float) -> None:
        pilot, (time, mode) = self._pilot, self._recorded
        self._controller_steps += pilot.velocity is not None
        stepped = self.calls.steps > self._all_steps
        gap = _RESTING_ROW if pilot.mode in RESTING else 0.0
        if self.supervisor.time > time + gap or pilot.mode is not mode:
            self._recorded = (self.supervisor.time, pilot.mode)
            steps, self._all_steps = self._controller_steps, self.calls.steps
            self.recorder.record(
                measurement, self._command, pilot.velocity, pilot.mode, steps, stepped, work
            )

    def _announce(self, text: str) -> None:
        event = (self.supervisor.time if self.supervisor.time > -math.inf else 0.0, text)
        self.outcome.events.append(event)
        self.recorder.journal.note(events=[event])
        with suppress(OSError):
            self.say(text)

    def _let_go(self) -> None:
        """If damping cannot be sent from here, the watchdog stays on duty and sends it."""
        if not self._engaged:
            return
        with suppress(Exception):
            for _ in range(_FAREWELL):
                self.backend.step(self._pilot.damping)
                if self.watchdog is not None:
                    self.watchdog.beat()
            if self.watchdog is not None:
                self.watchdog.rest()


def _describe(error: BaseException) -> str:
    return one_line(error) if isinstance(error, RunError) else f"exception: {describe(error)}"
