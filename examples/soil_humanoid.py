"""Gymnasium's humanoid in loose sand. It needs the extra `gym`.

With `--watch` it opens a window.
"""

import sys

import gymnasium

import sbip.soil

mode = "human" if "--watch" in sys.argv else None
env = gymnasium.make("Humanoid-v5", render_mode=mode, max_geom=5000)
env = sbip.soil.OnSoil(env, floor="floor", material="loose_sand")

env.reset(seed=0)
env.action_space.seed(0)
borne, done = [], False
while not done:
    observation, reward, terminated, truncated, _ = env.step(env.action_space.sample())
    borne.append(env.bed.force("left_foot")[2] + env.bed.force("right_foot")[2])
    done = terminated or truncated
env.close()

print(f"It fell after {len(borne)} steps. Its feet bore up to {max(borne):.0f} N,")
print(f"and the sand took {-env.bed.work:.0f} J.")
