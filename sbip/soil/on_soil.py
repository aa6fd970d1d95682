"""Soil under one of Gymnasium's MuJoCo environments."""

from functools import partial
from typing import TYPE_CHECKING, Any

import mujoco

from sbip.core.errors import InputError, import_extra
from sbip.soil.bed import Bed

if TYPE_CHECKING:
    import gymnasium
else:
    gymnasium = import_extra("gymnasium", "gym")

__all__ = ["OnSoil"]


class OnSoil(gymnasium.Wrapper, gymnasium.utils.RecordConstructorArgs):
    """The environment with a `Bed` for its floor. Each episode starts on fresh soil."""

    def __init__(self, env: Any, floor: str | int = "floor", **ground: Any) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, floor=floor, **ground)
        gymnasium.Wrapper.__init__(self, env)
        self._inner = inner = getattr(env, "unwrapped", env)
        if not hasattr(inner, "_step_mujoco_simulation"):
            raise InputError(f"OnSoil needs a gymnasium MujocoEnv, not {type(inner).__name__}")
        self.bed = Bed(inner.model, floor, **ground)
        self._keys = {"floor": floor, **ground}
        inner._step_mujoco_simulation = self._simulate
        self._render, inner.render = inner.render, self._render_with_soil

    def reset(self, **options: Any) -> Any:
        self.bed.reset()
        return self.env.reset(**options)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of a MujocoEnv is made anew, so it needs a bed of its own."""
        return partial(type(self), **self._keys), (self.env,)

    def _simulate(self, ctrl: Any, n_frames: int) -> None:
        data = self._inner.data
        data.ctrl[:] = ctrl
        self.bed.step(data, n_frames)
        self.bed.find_body_forces(data)

    def _render_with_soil(self) -> Any:
        if self._inner.render_mode is None:
            return self._render()
        viewer = self._inner.mujoco_renderer._get_viewer(self._inner.render_mode)
        spare = viewer.scn.maxgeom - self.bed.model.ngeom - self.bed.model.nsite - 100
        kind = mujoco.mjtGeom.mjGEOM_TRIANGLE
        for size, pos, mat, rgba in self.bed.markers(spare):
            viewer.add_marker(type=kind, size=size, pos=pos, mat=mat, rgba=rgba)
        picture = self._render()
        viewer._markers.clear()  # Gymnasium 1.1 would keep them
        return picture
