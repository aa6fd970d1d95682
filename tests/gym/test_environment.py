import ctypes.util
import os
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import sbip
import sbip.gym
from tests.policy.networks import gentle, save_network

RANDOMIZE = {
    "ground": [{"material": "sand"}, {"stiffness": 2000}],
    "ground.friction": (0.5, 0.9),
    "drives.gain_error": lambda random: 0.1 * random.random(),
}


def make(name="go2_soft", duration=0.2, **settings):
    scenario = sbip.load_scenario(name, {"duration": duration})
    return gymnasium.make("sbip/Walk-v0", scenario=scenario, **settings)


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_has_no_complaint():
    check_env(make("go2_blind", randomize=RANDOMIZE).unwrapped, skip_render_check=True)


def test_a_network_meets_the_same_episode_as_in_a_run(tmp_path):
    steps = []
    env = make(
        "go2_blind",
        randomize=RANDOMIZE,
        reward=lambda step: steps.append(step.truth["q"].copy()) or 7,
        policy={"frames": 2},
    )
    save_network(tmp_path / "net.onnx", gentle(90))
    (tmp_path / "policy.toml").write_text(env.unwrapped.policy_file("net.onnx"))
    (observation, _), truncated = env.reset(seed=3), False
    while not truncated:
        observation, reward, _, truncated, _ = env.step(observation @ np.float32(gentle(90)))
    scenario = env.unwrapped.scenario
    log = sbip.run(scenario, sbip.load_policy(tmp_path / "policy.toml", env.unwrapped.robot))
    assert (reward, len(steps)) == (7, 10)
    np.testing.assert_allclose(steps, log["q"][8::8], atol=1e-6)


def test_each_reset_draws_within_the_ranges():
    env, drawn = make(randomize=RANDOMIZE), []
    for seed in (0, *[None] * 7):
        env.reset(seed=seed)
        drawn.append(env.unwrapped.scenario)
    assert {each.ground.material for each in drawn} == {"sand", None}
    assert len({each.ground.friction for each in drawn}) == len({each.seed for each in drawn}) == 8
    assert all(0.5 <= each.ground.friction <= 0.9 for each in drawn)


def test_a_fall_ends_the_episode_and_a_nan_moves_nothing():
    env = make(duration=3, policy={"kp": 0, "kd": 0})
    env.reset(seed=0)
    with pytest.raises(ValueError, match="not finite"):
        env.step(np.full(12, np.nan, np.float32))
    while not any(ended := env.step(np.zeros(12, np.float32))[2:4]):
        pass
    assert ended == (True, False)


def rollout(envs, seed):
    actions = np.random.default_rng(0).uniform(-1, 1, (8, 3, 12)).astype(np.float32)
    first, steps = envs.reset(seed=seed)[0], [envs.step(action) for action in actions]
    assert [step[3].all() for step in steps] == [False] * 4 + [True] + [False] * 3
    return np.r_[first.ravel(), *(np.r_[step[0].ravel(), step[1]] for step in steps)]


def test_a_seed_repeats_a_vectorised_run_however_it_is_spread():
    scenario = sbip.load_scenario("go2_soft", {"duration": 0.1})
    settings = {"num_envs": 3, "scenario": scenario, "randomize": RANDOMIZE}
    ours, spread, stock = (
        gymnasium.make_vec("sbip/Walk-v0", **settings, **more)
        for more in ({}, {"processes": 2}, {"vectorization_mode": "sync"})
    )
    first = rollout(ours, 5)
    for envs in (ours, spread, stock):
        np.testing.assert_array_equal(rollout(envs, 5), first)
    assert not np.allclose(rollout(ours, 9), first)
    spread._workers[0][0].kill()
    with pytest.raises(sbip.RunError, match="died"):
        spread.reset()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"randomize": {"ground.stifness": (1, 2)}}, "did you mean 'stiffness'"),
        ({"randomize": {"ground.friction": (0.5, 50)}}, "friction must be between"),
        ({"randomize": {"ground.friction": 0.5}}, "must be a tuple"),
        ({"randomize": {"robot": ["solo12"]}}, "cannot draw robot"),
        ({"policy": {"rate": 60}}, "must divide"),
        ({"name": "ur5_press"}, "quadruped"),
    ],
)
def test_mistakes_are_refused_before_the_first_episode(settings, message):
    with pytest.raises(sbip.InputError, match=message):
        make(**settings)


def test_the_vector_options_do_what_they_do_in_gymnasiums_own():
    settings = {"num_envs": 3, "max_episode_steps": 3, "randomize": RANDOMIZE}
    actions, results = np.full((3, 12), 0.3, np.float32), []
    for more in ({"processes": 2}, {"vectorization_mode": "sync"}):
        envs = gymnasium.make_vec("sbip/Walk-v0", **settings, **more)
        envs.reset(seed=4), envs.step(actions)
        seen, _ = envs.reset(seed=10, options={"reset_mask": np.array([True, False, False])})
        steps = [envs.step(actions)[:4] for _ in range(4)]
        assert envs.np_random_seed == (10, 5, 6)
        assert [step[3].tolist() for step in steps[1:3]] == [[0, 1, 1], [1, 0, 0]]
        results.append([seen, steps])
        envs.close()
    np.testing.assert_equal(*results)


FILM = """
import gymnasium, numpy as np, sbip.gym
env = gymnasium.make("sbip/Walk-v0", render_mode="rgb_array", disable_env_checker=True)
env.reset(seed=0)
first = env.render()
for _ in range(5):
    env.step(np.ones(12))
assert first.shape == (400, 640, 3) and (env.render() != first).mean() > 0.005
env.close()
"""


def test_stable_baselines_may_ask_for_pictures_that_it_never_takes():
    env = make(render_mode="rgb_array")
    env.reset(seed=0)
    assert not env.step(np.zeros(12, np.float32))[2]


@pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="needs OSMesa")
def test_pictures_show_the_robot_move():
    environment = os.environ | {"MUJOCO_GL": "osmesa"}
    subprocess.run([sys.executable, "-c", FILM], env=environment, check=True)
