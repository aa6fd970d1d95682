"""A scenario as a Gymnasium environment. An action is that of a policy file."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from sbip.core.errors import InputError, unknown_choice
from sbip.core.files import Location, build
from sbip.gym.camera import Camera
from sbip.gym.draws import Draws
from sbip.gym.reward import Step, velocity_tracking
from sbip.policy.description import Description
from sbip.policy.wiring import Wiring
from sbip.robot import Robot, load_robot
from sbip.runner.episode import Episode
from sbip.scenario import Scenario, load_scenario
from sbip.sim.simulator import BlowUp

Vector = NDArray[np.float32]


class WalkEnv(gymnasium.Env[Vector, Vector]):
    """Ends by a fall, and is cut off at the scenario's duration.

    Args:
        scenario: a `Scenario`, a bundled name or a path.
        randomize: dotted scenario keys to draw at each reset; see `Draws`.
        reward: a function of a `Step`.
        policy: keys of a policy file, which replace the usual observation, action and gains.
        render_mode: "rgb_array", or None. OpenGL is not needed until the first picture.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012 (Gymnasium's own field)

    def __init__(
        self,
        scenario: Scenario | Location = "go2_soft",
        randomize: Mapping[str, Any] | None = None,
        reward: Callable[[Step], float] = velocity_tracking,
        policy: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown_choice("render_mode", render_mode, self.metadata["render_modes"])
        self.render_mode, self._camera = render_mode, Camera()
        loaded = scenario if hasattr(scenario, "kind") else load_scenario(scenario)
        if not isinstance(loaded, Scenario):
            raise InputError("the environment needs a quadruped's scenario")
        if loaded.route:
            raise InputError("the environment follows a velocity command, not a [route]")
        if loaded.sight:
            raise InputError("the environment's observations have no height map: drop [sight]")
        self.scenario: Scenario = loaded
        """That of the present episode, which `sbip.run` can repeat."""
        self.robot = load_robot(loaded.robot)
        self._draw, self._reward = Draws(loaded, randomize or {}), reward
        description = build(Description, _usual(self.robot) | dict(policy or {}), "policy")
        rate = loaded.controller.rate
        self._ticks = round(rate / description.rate)
        try:
            description.require_observable(rate, not loaded.on_sensors)
            if abs(self._ticks * description.rate - rate) > 1e-6:
                raise InputError(f"its rate must divide controller.rate, {rate:g}")
            self._wiring = Wiring(description, self.robot)
        except InputError as error:
            raise InputError(f"policy: {error}") from None
        self.observation_space = _box(description.clip_observations, self._wiring.size)
        self.action_space = _box(description.clip_actions, 12)
        self._episode: Episode | None = None
        self.metadata = self.metadata | {"render_fps": description.rate}

    def policy_file(self, network: str) -> str:
        """The text of the policy file for a network that was trained here."""
        return replace(self._wiring.description, network=network).to_toml()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        if options:
            raise InputError("reset takes no options; give the environment randomize")
        super().reset(seed=seed)
        self.scenario = self._draw(self.np_random)
        self._episode = episode = Episode(self.scenario, self.robot)
        self._wiring.reset()
        return self._observe(episode), {}

    def step(self, action: Vector) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        episode, wiring = self._episode, self._wiring
        if episode is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        last_action, asked, simulation = wiring.action, self._asked, episode.simulation
        command = episode.limit(wiring.command(action))
        try:
            episode.step(command, self._ticks)
        except BlowUp:
            self._episode = None
            return self._seen.copy(), 0.0, False, True, {"blew_up": True}
        fell = simulation.fell
        step = Step(simulation.truth[0], asked, wiring.action, last_action, fell, self.robot)
        reward = float(self._reward(step))
        return self._observe(episode), reward, fell, episode.over and not fell, {}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset first")
        return self._camera.picture(self._episode.simulation)

    def close(self) -> None:
        self._camera.close()

    def _observe(self, episode: Episode) -> Vector:
        seen = episode.observe()
        self._asked = self.scenario.orders(seen.time).velocity
        self._seen = self._wiring.observe(seen, self._asked)
        return self._seen


def _usual(robot: Robot) -> dict[str, Any]:
    """A blind policy, whose drives saturate at an error of half a radian."""
    weakest = float(robot.torque_limits.min())
    scales = {
        "angular_velocity": 0.25,
        "gravity": 1,
        "command": [2, 2, 0.25],
        "joint_positions": 1,
        "joint_velocities": 0.05,
        "last_action": 1,
    }
    return {
        "network": "",
        "rate": 50,
        "joints": list(robot.model.names)[2:],
        "default_pose": robot.standing[7:].tolist(),
        "action_scale": 0.5,
        "kp": 2 * weakest,
        "kd": weakest / 20,
        "observation": [{"term": term, "scale": scale} for term, scale in scales.items()],
        "frame_order": "oldest_first",
        "clip_observations": 100,
        "clip_actions": 1,
    }


def _box(limit: float | None, size: int) -> Any:
    limit = np.inf if limit is None else limit
    return gymnasium.spaces.Box(-limit, limit, (size,), np.float32)
