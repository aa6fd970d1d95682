"""Ground that gives way: its laws, materials, shape and prints, on any MuJoCo model."""

import lazy_loader

# Loaded on first use: a scenario's settings need neither MuJoCo nor Gymnasium.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"bed": ["Bed"], "on_soil": ["OnSoil"]}
)
