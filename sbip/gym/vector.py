"""Many environments over a few processes.

Gymnasium's own gives each environment a process, and a step here is too short to pay for that.
"""

import multiprocessing
import pickle
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers import TimeLimit

from sbip.core.errors import InputError, RunError, one_line
from sbip.gym.walk import WalkEnv
from sbip.soil.laws import LAWS

_AWAKE = 1e-3  # s


class _Batch:
    """The environments of one process. One that has ended is reset by its next step."""

    def __init__(self, count: int, settings: dict[str, Any], most_steps: int | None) -> None:
        self.first = WalkEnv(**settings)
        envs = [self.first, *(WalkEnv(**settings) for _ in range(count - 1))]
        self.envs = [env if most_steps is None else TimeLimit(env, most_steps) for env in envs]
        self._ended = [False] * count

    def reset(self, requests: Any) -> list[Any]:
        """For each environment, whether to reset it, and its seed. Gives only those that were."""
        seen = []
        for index, (is_wanted, seed) in enumerate(requests):
            if is_wanted:
                seen.append(self.envs[index].reset(seed=seed)[0])
                self._ended[index] = False
        return [np.array(seen, np.float32).reshape(-1, *self.first.observation_space.shape or ())]

    def attribute(self, names: Sequence[str]) -> list[Any]:
        """A method is called."""
        found = np.empty(len(names), object)
        for index, name in enumerate(names):
            value = getattr(self.envs[index], name)
            found[index] = value() if callable(value) else value
        return [found]

    def step(self, actions: Any) -> list[Any]:
        results: list[Any] = [
            (env.reset()[0], 0.0, False, False, {}) if ended else env.step(action)
            for env, action, ended in zip(self.envs, actions, self._ended, strict=True)
        ]
        self._ended = [result[2] or result[3] for result in results]
        return [np.array(column) for column in zip(*results, strict=True)]


def _receive(pipe: Connection) -> Any:
    """Stay awake a little first: waking a core can take as long as a step."""
    until = time.monotonic() + _AWAKE
    while not pipe.poll() and time.monotonic() < until:
        pass
    return pipe.recv()


def _serve(pipe: Connection, recipe: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the first process decides when to stop
    *batch_of, laws = pickle.loads(recipe)
    LAWS.update(laws)
    batch = _Batch(*batch_of)
    with suppress(EOFError, ConnectionError):
        while True:
            method, given = _receive(pipe)
            try:
                answer = getattr(batch, method)(given)
            except Exception as error:
                answer = RunError(one_line(error))
            pipe.send(answer)


class WalkVectorEnv(VectorEnv[Any, Any, Any]):
    """`processes` counts this one, and changes no result. Other arguments are `WalkEnv`'s."""

    metadata = WalkEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        processes: int = 1,
        max_episode_steps: int | None = None,
        **settings: Any,
    ) -> None:
        self._workers: list[tuple[Any, Any]] = []
        if not 1 <= processes <= num_envs:
            raise InputError(f"processes must be from 1 to num_envs, {num_envs}, not {processes}")
        if max_episode_steps is not None and not max_episode_steps >= 1:
            raise InputError(f"max_episode_steps must be 1 or more, not {max_episode_steps}")
        self.num_envs, self._latest = num_envs, np.empty(0)
        self._shares = np.array_split(np.arange(num_envs), processes)
        self._own = _Batch(len(self._shares[0]), settings, max_episode_steps)
        first = self._own.first
        self.render_mode, self.metadata = first.render_mode, self.metadata | first.metadata
        self.policy_file = first.policy_file
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(first.observation_space, num_envs)
        self.action_space = batch_space(first.action_space, num_envs)
        context = multiprocessing.get_context("spawn")
        for share in self._shares[1:]:
            ours, theirs = context.Pipe()
            recipe = cloudpickle.dumps((len(share), settings, max_episode_steps, LAWS))
            process = context.Process(target=_serve, args=(theirs, recipe), daemon=True)
            process.start()
            theirs.close()
            self._workers.append((process, ours))

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """One seed gives the environments seed, seed + 1, ...; or give a list."""
        options = dict(options or {})
        mask = np.asarray(options.pop("reset_mask", [True] * self.num_envs))
        if options:
            raise InputError("reset takes no option but reset_mask; give the environment randomize")
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(f"reset_mask must be an array of {self.num_envs} booleans")
        if not (mask.all() or len(self._latest)):
            raise InputError("the first reset must be of all the environments")
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else int(seed) + i for i in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"give one seed or {self.num_envs}, not {len(seed)}")
        (seen,) = self._call("reset", np.array([mask, seed], object).T)
        if mask.all():
            self._latest = seen
        else:
            self._latest[mask] = seen
        return self._latest.copy(), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs, 12) or not np.isfinite(actions).all():
            raise InputError(f"the actions must be {self.num_envs} rows of 12 finite numbers")
        observations, rewards, terminated, truncated, each_info = self._call("step", actions)
        self._latest = observations.copy()
        infos: dict[str, Any] = {}
        for index in np.flatnonzero(truncated):
            infos = self._add_info(infos, each_info[index], int(index))
        return observations, rewards, terminated, truncated, infos

    @property
    def np_random_seed(self) -> Any:
        """One for each environment, as in Gymnasium's own vector environments."""
        return self._of_each("np_random_seed")

    @property
    def np_random(self) -> Any:
        """Those of other processes are copies."""
        return self._of_each("np_random")

    @np_random.setter
    def np_random(self, _: Any) -> None:
        raise InputError("each environment has its own generator; give reset a seed")

    def render(self) -> Any:
        return self._of_each("render")

    def _of_each(self, name: str) -> tuple[Any, ...]:
        return tuple(self._call("attribute", np.full(self.num_envs, name))[0])

    def close_extras(self, **_: Any) -> None:
        for env in self._own.envs if hasattr(self, "_own") else ():
            env.close()
        while self._workers:
            process, pipe = self._workers.pop()
            pipe.close()
            process.terminate()
            process.join()

    def _call(self, method: str, given: Any) -> list[Any]:
        if self.closed:
            raise RunError("the environments have been closed")
        try:
            for (_, pipe), share in zip(self._workers, self._shares[1:], strict=True):
                pipe.send((method, given[share]))
            answers = [getattr(self._own, method)(given[self._shares[0]])]
            answers += [_receive(pipe) for _, pipe in self._workers]
            for answer in answers:
                if isinstance(answer, RunError):
                    raise answer
        except BaseException as error:
            # The processes are now out of step with each other.
            self.close()
            if isinstance(error, EOFError | ConnectionError):
                raise RunError("a process of the environments died") from None
            raise
        return [np.concatenate(column) for column in zip(*answers, strict=True)]
