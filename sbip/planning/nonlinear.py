"""The nonlinear SBIP MPC: the QP's plan, improved by freeing the vertical motion and the timing."""

import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array
from sbip.core.tuning import Tuning
from sbip.estimation.records import Ahead, Terrain
from sbip.planning.preview import SHORTEST_ARM
from sbip.planning.records import INTERVALS, Planning
from sbip.planning.speed import swing_range
from sbip.robot.body import Body
from sbip_kernels.compiled import Record
from sbip_kernels.structs import Complexes

__all__ = ["NonlinearPlanner"]

_VERTICAL_WEIGHT = 0.3
_TIMING_WEIGHT = 0.3
_PUSH_FREEDOM = 0.4  # of the height loop's push, either way
_HEIGHT_FREEDOM = 0.1  # of the standing height
_MOST_STRETCH = 1.3  # and its inverse is the least
_LEAST_LAG = 1e-9


class NonlinearPlanner:
    """Refines `planning.plan`, given the records that the QP was posed from.

    With `vertical` and `timing` false, it solves the QP's own problem by other means.
    """

    def __init__(
        self,
        body: Body,
        tuning: Tuning,
        ahead: Ahead,
        terrain: Terrain,
        planning: Planning,
        *,
        vertical: bool = True,
        timing: bool = True,
    ) -> None:
        try:
            from sbip.planning import nonlinear_program as program
        except ImportError:
            raise InputError(
                "the planner 'nonlinear' needs the extra 'nonlinear' (casadi): "
                "in sbip's folder, run pip install '.[nonlinear]'"
            ) from None
        self._planning, self._body, self._ahead, self._terrain = planning, body, ahead, terrain
        self._tuning = tuning
        self._vertical, self._timing = vertical, timing
        self._program = program.Program()
        self._given = np.zeros(1, program.GIVEN)
        self._guess, self._lower, self._upper = (np.zeros(1, program.UNKNOWNS) for _ in range(3))
        self.solution: Record | None = None
        """The last optimum, laid out as `nonlinear_program.UNKNOWNS`; None after a failure."""

    def reset(self) -> None:
        """Withdraw the timing and the lift. No solve depends on an earlier one."""
        plan = self._planning.plan
        plan.haste, plan.sets_lift, plan.lift = 0.0, False, 0.0
        self.solution = None

    def refine(self) -> bool:
        """Call once the QP's plan is adopted. False leaves that plan in force."""
        self.reset()
        with np.errstate(all="ignore"):  # the program refuses what is not a number
            self._describe_setting()
            self._describe_vertical()
            self._describe_horizontal()
            self._describe_landings()
            self._bound()
        self.solution = self._program.solve(self._given, self._guess, self._lower, self._upper)
        if self.solution is not None:
            self._adopt(self.solution)
        return self.solution is not None

    @property
    def _units(self) -> tuple[float, float, float]:
        """Of length, time and speed."""
        length, time = self._body.height, self._body.time_scale
        return length, time, length / time

    def _describe_setting(self) -> None:
        planning, ahead, terrain = self._planning, self._ahead, self._terrain
        goal, setting = planning.goal, self._given["setting"]
        length, time, speed = self._units
        weight, to_heading = ahead.mass * GRAVITY, np.conj(ahead.heading)
        setting["command"], setting["yaw_rate"] = (
            planning.preview.wanted / speed,
            goal.yaw_rate * time,
        )
        setting["climb"] = _inner(terrain.slope * to_heading, planning.preview.wanted) / speed
        setting["outside"] = complex(*ahead.outside_force[:2]) * to_heading / weight
        setting["compliance"] = terrain.elastic * weight / length
        setting["lag"] = np.maximum(terrain.lag / time, _LEAST_LAG)
        setting["shortest_arm"] = SHORTEST_ARM * planning.stride.longest_drop / length
        setting["height_rate"] = self._tuning.height_bandwidth * time
        setting["sinking_speed"] = planning.stride.sinking_speed / speed
        setting["lateral_weight"] = planning.problem.lateral_weight
        setting["shift_weight"] = planning.problem.shift_weight
        setting["offset_weight"] = planning.problem.offset_weight
        setting["capture"] = planning.problem.capture / time
        setting["vertical_weight"], setting["timing_weight"] = _VERTICAL_WEIGHT, _TIMING_WEIGHT

    def _describe_vertical(self) -> None:
        preview, ahead, terrain = self._planning.preview, self._ahead, self._terrain
        interval, state = self._given["interval"][0], self._guess["state"][0]
        length, time, speed = self._units
        nodes = preview.time / time
        interval["start"], interval["duration"] = nodes[:-1], np.diff(nodes)
        interval["span"] = (np.append(nodes[2:], nodes[-1]) - nodes[:-1]) / 2
        interval["share"] = preview.share
        site = preview.site * ahead.heading + complex(*ahead.com[:2])
        surface = terrain.surface + _inner(terrain.slope, site - terrain.site) - ahead.com[2]
        interval["surface"] = (preview.share * surface).sum(axis=1) / length

        push = preview.gain * preview.arm / GRAVITY
        self._guess["control"]["push"] = interval["usual_push"] = push
        state["height"] = (preview.com_height - ahead.com[2]) / length
        state["rising"] = np.cumsum([ahead.com_velocity[2] / speed, *(push - 1) * np.diff(nodes)])
        state["sinkage"] = preview.sinkage / length
        interval["usual_height"], interval["usual_rising"] = (
            state["height"][1:],
            state["rising"][1:],
        )
        interval["usual_sinking"] = np.diff(state["sinkage"], axis=0)

    def _describe_horizontal(self) -> None:
        preview, problem = self._planning.preview, self._planning.problem
        interval, state = self._given["interval"][0], self._guess["state"][0]
        length, _, speed = self._units
        interval["leg_velocity"] = (preview.leg_velocity / preview.turn)[1:] / speed
        reaction = preview.reaction / GRAVITY - self._given["setting"]["outside"]
        interval["leg_impulse"] = reaction * preview.arm / length * interval["duration"]

        state["velocity"] = _evaluate(self._planning, problem.velocity) / speed
        travel = (state["velocity"][:-1] + state["velocity"][1:]) / 2 * interval["duration"]
        state["position"] = np.cumsum([0, *travel])
        shifts = self._shift_variables()
        interval["shift_axis"] = np.take_along_axis(problem.zmp, shifts, axis=1) / length
        self._guess["control"]["shift"] = self._planning.solution.x[shifts]

    def _describe_landings(self) -> None:
        planning = self._planning
        preview, problem, clock, goal = (
            planning.preview,
            planning.problem,
            planning.schedule.clock,
            planning.goal,
        )
        interval, state = self._given["interval"][0], self._guess["state"][0]
        length, time, _ = self._units
        which = np.arange(4), np.maximum(preview.foothold, 0)
        lands, when, place = (
            self._lands(),
            preview.landing_time[which],
            preview.landing_place[which],
        )
        interval["lands"] = lands
        interval["landing_delay"] = (when - preview.time[:-1, None]) / time
        usual = (preview.wanted * preview.turn + preview.leg_velocity)[:-1, None]
        interval["landing_place"] = (place - problem.capture * usual) / length
        # A longer contact starts further ahead of the hip, and further round a turn.
        half_contact = clock.period * (1 - clock.landing + clock.transfer) / 2
        turn = goal.yaw_rate * (when + half_contact)
        ahead = planning.preview.wanted * half_contact * np.exp(1j * turn)
        interval["place_per_stretch"] = (ahead + 1j * turn * place) / length

        footholds = _evaluate(self._planning, problem.foothold)[which]
        state["foot"][0] = preview.present / length
        state["foot"][1:] = np.where(preview.foothold < 0, preview.present, footholds) / length
        self._guess["control"]["offset"] = self._offsets(self._planning.solution.x)

    def _lands(self) -> NDArray[np.bool_]:
        """For each interval and foot, whether it is the first on a new foothold."""
        return np.diff(self._planning.preview.foothold, axis=0, prepend=-1) > 0

    def _shift_variables(self) -> NDArray[np.int64]:
        """The QP numbers an interval's two shifts after the offsets of its landings."""
        first = 2 * (np.arange(INTERVALS) + np.cumsum(self._lands().sum(axis=1)))
        return first[:, None] + np.arange(2)

    def _offsets(self, values: Array) -> Array:
        """From a value for each of the QP's variables, those of each interval's landings."""
        which = np.arange(4), np.maximum(self._planning.preview.foothold, 0)
        index = self._planning.problem.offset_variable[which]
        return np.where(self._lands(), values[index] + 1j * values[index + 1], 0)

    def _bound(self) -> None:
        problem, guess = self._planning.problem, self._guess
        guess["stretch"] = 1.0
        stretches = self._stretch_range() if self._timing else (1.0, 1.0)
        for bound, sign, limits, stretch in (
            (self._lower, -1, problem.lower, stretches[0]),
            (self._upper, 1, problem.upper, stretches[1]),
        ):
            bound.view(np.float64).fill(sign * np.inf)
            state, control = bound["state"], bound["control"]
            control["shift"] = limits[self._shift_variables()]
            control["offset"] = self._offsets(limits)
            control["push"] = guess["control"]["push"] * (1 + sign * _PUSH_FREEDOM * self._vertical)
            state["height"] = guess["state"]["height"] + sign * _HEIGHT_FREEDOM
            state[0, 0], bound["stretch"] = guess["state"][0, 0], stretch

    def _stretch_range(self) -> tuple[float, float]:
        """No quicker than the joints can swing and sink a foot, no slower than the legs reach."""
        planning, body = self._planning, self._body
        clock, stride = planning.schedule.clock, planning.stride
        if not clock.walking:
            return 1.0, 1.0
        speed = min(planning.goal.hip_speed, stride.top_speed)
        shortest, longest = swing_range(body, stride, clock.landing, speed)
        foot_load = self._ahead.mass * GRAVITY / (4 * (1 - clock.landing))
        sinking_time = self._terrain.elastic.max() * foot_load / stride.sinking_speed
        least = max(shortest / stride.swing, sinking_time / stride.transfer, 1 / _MOST_STRETCH)
        return min(least, 1.0), float(np.clip(longest / stride.swing, 1.0, _MOST_STRETCH))

    def _adopt(self, solution: Record) -> None:
        planning, ahead = self._planning, self._ahead
        plan, preview = planning.plan, planning.preview
        state, control, stretch = solution["state"], solution["control"], solution["stretch"]
        length, _, speed = self._units
        further = np.exp(1j * planning.goal.yaw_rate * (stretch - 1) * preview.time)
        velocity = state["velocity"] * speed - preview.leg_velocity * further
        plan.time, plan.base_velocity = stretch * preview.time, velocity * ahead.heading
        plan.load_factor = 1 + planning.problem.load_slope @ control["shift"][0]
        for k, leg in np.argwhere(self._lands() & (preview.foothold == 0)):
            place = state["foot"][k + 1, leg] * length
            plan.foothold[leg] = complex(*ahead.com[:2]) + place * ahead.heading
            plan.offset[leg] = control["offset"][k, leg] * length
        plan.haste = 1 / stretch - 1
        plan.sets_lift, plan.lift = self._vertical, (control["push"][0] - 1) * GRAVITY


def _inner(a: complex, b: Complexes | complex) -> Array:
    return np.real(np.conj(a) * b)


def _evaluate(planning: Planning, rows: Complexes) -> Complexes:
    """Predicted quantities at the QP's solution."""
    count = planning.problem.count
    return rows[..., :count] @ planning.solution.x[:count] + rows[..., -1]
