"""Ticks recorded from simulated trots, and the whole-body step alone, to replay them through."""

from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

import sbip
from sbip.runner.locomotion import controller_for
from sbip_kernels.linking import machine_code
from sbip_kernels.structs import Array, Struct
from wbc.dynamics import RigidBodies
from wbc.records import Dynamics, Limits, Request, Result
from wbc.step import Workspace, solve_step

SCENARIO = "anymal_c_soft"


class _Step(Struct):
    work: Workspace  # first, as in the controller
    dynamics: Dynamics
    limits: Limits
    request: Request
    result: Result


@dataclass(frozen=True)
class Recording:
    scenario: Any
    robot: sbip.Robot
    calls: list[tuple[Any, sbip.Velocity]]
    """The arguments of each `controller.step`."""
    limits: Any
    q: Array
    v: Array
    requests: Any

    def __len__(self) -> int:
        return len(self.q)

    def controller(self) -> Any:
        return controller_for(self.scenario, self.robot)

    def saturated(self) -> "Recording":
        """The same ticks, asking six times the accelerations."""
        requests = self.requests.copy()
        requests["base_target"] *= 6
        requests["foot_acceleration"][requests["stance"] == 0] *= 6
        return replace(self, requests=requests)

    def straightened(self) -> "Recording":
        """The same ticks, with one knee after another from 0.3 to 1e-9 rad from singular."""
        step, q, rng = WholeBodyStep(self), self.q.copy(), np.random.default_rng(0)
        for leg, joints in enumerate(self.robot.leg_joints):
            count = len(q[leg::4])
            offsets = rng.choice([-0.3, 0.3], count) * 10.0 ** (-8.5 * rng.random(count) ** 2)
            q[leg::4, 7 + joints[2]] = step.singular_knee(leg) + offsets
        return replace(self, q=q)


@cache
def record(ticks: int, estimated: bool = False) -> Recording:
    values = {"duration": ticks / 400, "controller.rate": 400}
    if estimated:
        values |= {"controller.state": "estimated", "controller.ground": "estimated"}
    scenario = sbip.load_scenario(SCENARIO).with_values(values)
    robot = sbip.load_robot(scenario.robot)
    tap = _Tap(controller_for(scenario, robot))
    outcome = sbip.run(scenario, controller=tap).meta["outcome"]
    if outcome["status"] != "completed" or tap.controller.status.fault:
        raise SystemExit(f"the trot to be recorded did not complete: {outcome}")
    q, v, requests = (np.array(column[:ticks]) for column in zip(*tap.steps, strict=True))
    requests = requests[:, 0]
    return Recording(
        scenario, robot, tap.calls[:ticks], tap.memory.demand.limits.record.copy(), q, v, requests
    )


class _Tap:
    def __init__(self, controller: Any) -> None:
        self.controller, self.memory = controller, controller._records
        self.calls: list[tuple[Any, sbip.Velocity]] = []
        self.steps: list[tuple[Array, Array, Any]] = []

    def step(self, observation: Any, velocity: sbip.Velocity) -> sbip.JointCommand:
        command, dynamics = self.controller.step(observation, velocity), self.memory.dynamics
        self.calls.append((observation, velocity))
        self.steps.append(
            (dynamics.q.copy(), dynamics.v.copy(), self.memory.demand.request.copy().record)
        )
        return command


class WholeBodyStep:
    """`tick(*inputs[i])` takes a state and a request, and leaves the torques in `memory.result`."""

    def __init__(self, recording: Recording) -> None:
        self.memory = memory = _Step()
        self.robot = robot = recording.robot
        memory.limits.record[:] = recording.limits
        to_q, to_v, to_request = (
            memory.dynamics.q,
            memory.dynamics.v,
            memory.request.record.view(np.uint8),
        )
        state = to_q, to_v, np.zeros(12)
        self.dynamics = RigidBodies(
            robot.model, robot.feet, robot.leg_joints, state, memory.dynamics
        )
        requests = (
            np.ascontiguousarray(recording.requests).view(np.uint8).reshape(len(recording), -1)
        )
        self.inputs = list(zip(recording.q, recording.v, requests, strict=True))
        crba, update = self.dynamics.crba, self.dynamics.update
        records = memory.dynamics, memory.limits, memory.request, memory.work, memory.result
        solve = partial(machine_code(solve_step), *records)

        def floor(q: Array, v: Array, _: Any) -> None:
            to_q[:], to_v[:] = q, v
            crba()

        def dynamics_only(q: Array, v: Array, request: Any) -> None:
            to_q[:], to_v[:], to_request[:] = q, v, request
            update()

        def tick(q: Array, v: Array, request: Any) -> None:
            to_q[:], to_v[:], to_request[:] = q, v, request
            update()
            solve()

        self.floor, self.dynamics_only, self.tick = floor, dynamics_only, tick

    def results(self) -> Any:
        results = np.zeros(len(self.inputs), Result.dtype)
        for index, inputs in enumerate(self.inputs):
            self.tick(*inputs)
            results[index] = self.memory.result.record[0]
        return results

    def singular_knee(self, leg: int) -> float:
        from scipy.optimize import brentq

        state, joints = self.memory.dynamics, self.robot.leg_joints[leg]

        def determinant(angle: float) -> float:
            state.q = self.robot.standing
            state.q[7 + joints[2]] = angle
            self.dynamics.update()
            return float(np.linalg.det(state.foot_jacobian[leg][:, 6 + joints]))

        return float(brentq(determinant, -0.6, 0.6))
