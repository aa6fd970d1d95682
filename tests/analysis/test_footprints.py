"""The playback, the video and the viewer show the prints that the simulation kept."""

import base64
from functools import cache
from itertools import cycle

import mujoco
import numpy as np

import sbip
from benchmarks.soil_rigs import GO2_DRIVES, blind_trot, go2_on
from sbip.analysis.footprints import footprints_of
from sbip.analysis.report.scene import playback
from sbip.analysis.video.ground import NODES, DentedGround
from sbip.runner.viewer import scene, show_footprints
from sbip.sim.settings import Terrain
from sbip.soil.footprints import dent_grid

GROUND = Terrain(hardness=3.0, slope_deg=3)


class BlindTrot:
    def __init__(self):
        self.commands = cycle(blind_trot(lift=0.6))

    def step(self, *_):
        return next(self.commands)


@cache
def walked():
    """A log, and the simulation as that run left it."""
    scenario = sbip.Scenario(robot="go2", duration=1.5, ground=GROUND, drives=GO2_DRIVES)
    simulation, controller = go2_on(GROUND), BlindTrot()
    for _ in range(600):
        simulation.advance(controller.step())
    return sbip.run(scenario, BlindTrot()), simulation


def test_a_log_gives_the_prints_that_the_simulation_kept():
    log, simulation = walked()
    kept, found = simulation.footprints, footprints_of(log)[:, 1:]
    assert len(kept) > 8
    assert np.linalg.norm(kept[:, None] - found, axis=2).min(axis=1).max() < 0.002


def test_the_video_dents_the_ground_by_them():
    log, simulation = walked()
    ground = DentedGround(log)
    middle, heights, _ = ground.around(np.zeros(2), len(log) - 1)
    xs, ys = middle[:, None] + ground.cell * (np.arange(NODES) - (NODES - 1) / 2)
    behind = xs < log["foot_position"][-1, :, 0].min() - 0.2
    expected = dent_grid(simulation.footprints, 0.023, xs, ys)[:, behind]
    assert expected.max() > 0.01
    dents = ground.height(xs, ys[:, None]) - heights
    np.testing.assert_allclose(dents[:, behind], expected, atol=0.002)


def test_the_playback_puts_them_on_its_ground():
    log, simulation = walked()
    prints = np.frombuffer(base64.b64decode(playback(log)["prints"]["bdata"]), np.float32)
    time, *place, depth = prints.reshape(-1, 5).T
    x, y, z = place + log["q"][0, :3, None]
    np.testing.assert_allclose(np.column_stack([time, x, y, depth]), footprints_of(log), atol=1e-6)
    np.testing.assert_allclose(z, simulation.relief.height(x, y), atol=1e-6)


def test_the_viewer_shows_each_from_the_surface_to_its_floor():
    _, simulation = walked()
    shapes = mujoco.MjvScene(scene(simulation), 1000)
    show_footprints(simulation, shapes)
    drawn = np.array([[*geom.pos, geom.size[2]] for geom in shapes.geoms[: shapes.ngeom]])
    x, y, z, half = drawn[np.argsort(drawn[:, 0])].T
    kept = simulation.footprints[np.argsort(simulation.footprints[:, 0])]
    np.testing.assert_allclose(np.column_stack([x, y, 2 * half]), kept, atol=1e-6)
    np.testing.assert_allclose(z + half, simulation.relief.height(x, y), atol=1e-6)
