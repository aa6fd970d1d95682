"""Importing this registers "sbip/Walk-v0" with Gymnasium."""

from sbip.core.errors import import_extra

import_extra("gymnasium", "gym").register(
    "sbip/Walk-v0", "sbip.gym.walk:WalkEnv", vector_entry_point="sbip.gym.vector:WalkVectorEnv"
)
