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

from sbip.core.errors import InputError, RunError, one_line
from sbip.gym.walk import WalkEnv
from sbip.soil.laws import LAWS

_AWAKE = 1e-3  # s


class _Batch:
    """The environments of one process. One that has ended is reset by its next step."""

    def __init__(self, count: int, settings: dict[str, Any]) -> None:
        self.envs = [WalkEnv(**settings) for _ in range(count)]
        self._ended = [False] * count

    def reset(self, seeds: Sequence[int | None]) -> list[Any]:
        self._ended = [False] * len(self.envs)
        return [np.array([env.reset(seed=s)[0] for env, s in zip(self.envs, seeds, strict=True)])]

    def step(self, actions: Any) -> list[Any]:
        results = [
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
    count, settings, laws = pickle.loads(recipe)
    LAWS.update(laws)
    batch = _Batch(count, settings)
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

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012 (Gymnasium's own field)

    def __init__(self, num_envs: int = 1, processes: int = 1, **settings: Any) -> None:
        self._workers: list[tuple[Any, Any]] = []
        if not 1 <= processes <= num_envs:
            raise InputError(f"processes must be from 1 to num_envs, {num_envs}, not {processes}")
        self.num_envs = num_envs
        self._shares = np.array_split(np.arange(num_envs), processes)
        self._own = _Batch(len(self._shares[0]), settings)
        first = self._own.envs[0]
        self.policy_file = first.policy_file
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(first.observation_space, num_envs)
        self.action_space = batch_space(first.action_space, num_envs)
        context = multiprocessing.get_context("spawn")
        for share in self._shares[1:]:
            ours, theirs = context.Pipe()
            recipe = cloudpickle.dumps((len(share), settings, LAWS))
            process = context.Process(target=_serve, args=(theirs, recipe), daemon=True)
            process.start()
            theirs.close()
            self._workers.append((process, ours))

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """One seed gives the environments seed, seed + 1, ...; or give a list."""
        if options:
            raise InputError("reset takes no options; give the environment randomize")
        if seed is None or isinstance(seed, int | np.integer):
            seed = [None if seed is None else int(seed) + i for i in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"give one seed or {self.num_envs}, not {len(seed)}")
        return self._call("reset", np.array(seed, object))[0], {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs, 12) or not np.isfinite(actions).all():
            raise InputError(f"the actions must be {self.num_envs} rows of 12 finite numbers")
        observations, rewards, terminated, truncated, each_info = self._call("step", actions)
        infos: dict[str, Any] = {}
        for index in np.flatnonzero(truncated):
            infos = self._add_info(infos, each_info[index], int(index))
        return observations, rewards, terminated, truncated, infos

    def close_extras(self, **_: Any) -> None:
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
