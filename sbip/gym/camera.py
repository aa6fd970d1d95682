"""Pictures of an episode, for Gymnasium's `render`."""

from typing import Any

import mujoco

from sbip.core.errors import InputError
from sbip.runner.viewer import scene
from sbip.sim.simulator import Simulation

_HEIGHT, _WIDTH = 400, 640


class Camera:
    """Follows the robot, in the viewer's scene."""

    def __init__(self) -> None:
        self._simulation: Simulation | None = None
        self._renderer: Any = None

    def picture(self, simulation: Simulation) -> Any:
        if simulation is not self._simulation:
            self.close()
            model = scene(simulation)
            try:
                self._renderer = mujoco.Renderer(model, _HEIGHT, _WIDTH)
            except Exception as error:  # each backend fails in a way of its own
                advice = "without a display, start Python with MUJOCO_GL=egl or osmesa"
                raise InputError(f"OpenGL did not start ({error}): {advice}") from None
            self._simulation, self._data = simulation, mujoco.MjData(model)
        self._data.qpos = simulation.data.qpos
        mujoco.mj_forward(self._renderer.model, self._data)
        view = mujoco.MjvCamera()
        view.lookat, view.elevation = self._data.qpos[:3], -15
        view.distance = 5 * simulation.robot.standing_height
        self._renderer.update_scene(self._data, view)
        return self._renderer.render()

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
        self._simulation = self._renderer = None
