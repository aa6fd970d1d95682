"""What the Gymnasium environment adds to the simulator, and what a second process gains.

python -m benchmarks.environment
"""

import argparse
import os
from time import perf_counter, process_time

import gymnasium
import numpy as np

import sbip
import sbip.gym
from sbip.sim.simulator import Simulation

SCENARIO = "go2_soft"
RANDOMIZE = {"ground.stiffness": (800, 3000), "drives.gain_error": (0.0, 0.1)}


def overhead(rounds: int) -> None:
    """The same commands on the same ground, in turns, by CPU time."""
    env = gymnasium.make("sbip/Walk-v0", scenario=SCENARIO, randomize=RANDOMIZE)
    actions = np.random.default_rng(0).uniform(-0.2, 0.2, (500, 12)).astype(np.float32)
    robot, zero, times = env.unwrapped.robot, np.zeros(12), []
    kp = zero + 2 * robot.torque_limits.min()
    commands = [
        sbip.JointCommand(robot.standing[7:] + 0.5 * action, zero, kp, kp / 40, zero)
        for action in actions
    ]
    for seed in range(rounds + 1):
        start = process_time()
        env.reset(seed=seed)
        was_reset = process_time()
        for action in actions:
            fell = env.step(action)[2]
        assert not fell, "a fall would cut the steps short"
        stepped = process_time()
        scenario = env.unwrapped.scenario
        simulation = Simulation(robot, scenario, scenario.controller.rate, scenario.seed)
        built = process_time()
        for command in commands:
            for _ in range(8):
                simulation.advance(command)
        times.append([was_reset - start, stepped - was_reset, process_time() - built])
    resets, steps, bare = np.array(times[1:]).T
    print(f"a step: {1e6 * np.median(steps) / len(actions):.0f} µs")
    print(f"the simulator's 8 ticks alone: {1e6 * np.median(bare) / len(actions):.0f} µs")
    print(f"ratio: {np.median(steps / bare):.2f}; a reset: {1e3 * np.median(resets):.1f} ms")


def scaling(rounds: int, count: int) -> None:
    """By the wall clock, so it needs two idle cores."""
    actions = np.random.default_rng(0).uniform(-0.2, 0.2, (100, count, 12)).astype(np.float32)
    settings = {"num_envs": count, "scenario": SCENARIO, "randomize": RANDOMIZE}
    pools = [gymnasium.make_vec("sbip/Walk-v0", processes=n, **settings) for n in (1, 2)]
    walls, cpus = np.zeros((2, 2, rounds))
    for envs in pools:
        envs.reset(seed=0)
    for turn in range(rounds):
        for i, envs in enumerate(pools):
            wall, cpu = perf_counter(), process_time()
            for action in actions:
                envs.step(action)
            walls[i, turn], cpus[i, turn] = perf_counter() - wall, process_time() - cpu
    for envs in pools:
        envs.close()
    one, two = len(actions) * count / np.median(walls, axis=1)
    print(f"{count} environments: {one:.0f} steps/s in one process, {two:.0f} in two")
    print(f"ratio: {np.median(walls[0] / walls[1]):.2f}, at a load of {os.getloadavg()[0]:.1f}")
    print(f"ratio of the first process's CPU time: {np.median(cpus[0] / cpus[1]):.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--envs", type=int, default=16)
    arguments = parser.parse_args()
    overhead(arguments.rounds)
    scaling(arguments.rounds, arguments.envs)
