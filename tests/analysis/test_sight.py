"""Maps, footholds and cover are drawn where they were."""

from functools import cache

import mujoco
import numpy as np
import pytest

import sbip
from sbip.analysis.ground_panels import terrain_profile
from sbip.analysis.report import run_page
from sbip.analysis.sight import Sightings, targets_of
from sbip.analysis.video import save_video
from sbip.core.log import Log
from sbip.runner.viewer import scene
from sbip.sim.marks import add_dots
from sbip.sim.simulator import Simulation
from tests.analysis.logs import Statue, altered
from tests.analysis.test_report import browser, opened  # noqa: F401 (a fixture)
from tests.analysis.test_video import needs_osmesa

SCENARIO = sbip.Scenario(robot="go2", duration=0.4).with_values(
    {
        "start": {"position": [5, 1], "height": 2, "heading_deg": 20},
        "ground.steps": [{"x_min": 5.7, "height": 0.1}],
        "ground.cover": {"height": 0.05, "y_min": 1.3},
        "sight": {"noise": 0, "drift": 0, "offset": [0.1, 0, 0]},
    }
)


class Watcher(Statue):
    def see(self, _):
        self.telemetry["planned_contacts"][0, 1] = 0
        self.telemetry["planned_footholds"][0, 1] = 5.4, 0.9, 7


@cache
def watched():
    return sbip.run(SCENARIO, Watcher(sbip.load_robot("go2")))


def blind():
    log = watched()
    return Log(log.channels, log.meta | {"calls": []})


def shown(x, y):
    return 2 + 0.1 * (x > 5.8) + 0.05 * (y > 1.3)


def test_a_map_is_drawn_from_its_arrival_with_its_error():
    sightings = Sightings(watched())
    assert watched()["time"][sightings.rows] == pytest.approx([0.1, 0.2, 0.3, 0.4])
    assert sightings.latest(39).size == 0
    x, y, z = sightings.latest(100).reshape(-1, 3).T
    known = np.isfinite(z)
    assert 0.2 < known.mean() < 0.6
    assert z[known] == pytest.approx(shown(x, y)[known], abs=6e-4)

    origin, cell, heights = sightings.mosaic()
    x, y = origin[:, None, None] + cell * np.indices(heights.shape)[::-1]
    clear = np.isfinite(heights) & (np.abs(x - 5.8) > cell) & (np.abs(y - 1.3) > cell)
    assert clear.sum() > 1000 and heights[clear] == pytest.approx(shown(x, y)[clear], abs=6e-4)
    assert np.isnan(heights[np.hypot(x - 5, y - 1) < 0.1]).all()


def test_a_bridges_maps_go_by_the_steps_of_its_controller():
    log = altered(watched(), stepped=np.arange(len(watched())) >= 30)
    assert Sightings(log).rows.tolist() == [70, 110, 150]


def test_a_foothold_is_carried_with_the_base_and_set_on_the_ground():
    log = altered(watched(), estimated_position=watched()["estimated_position"] - [0.5, 0, 3])
    early, late = targets_of(log, np.array([10, 100]))
    assert np.isnan(early).all() and np.isnan(late[[0, 2, 3]]).all()
    assert late[1] == pytest.approx([5.9, 0.9, 2.1])


def test_the_profile_and_the_viewer_show_the_cover_and_dots_stop_at_a_scenes_room():
    q = watched()["q"].copy()
    q[:, 1] = np.linspace(1, 2, len(q))
    series = {each.name: each.values for each in terrain_profile(altered(watched(), q=q)).series}
    assert (series["cover"] - series["surface"])[[0, -1]] == pytest.approx([0, 0.05])

    model = scene(Simulation(sbip.load_robot("go2"), SCENARIO))
    data, cover = mujoco.MjData(model), model.geom_dataid.tolist().index(model.hfield("cover").id)
    mujoco.mj_forward(model, data)
    drop = mujoco.mj_rayHfield(
        model, data, cover, np.array([7.01, 3.02, 9]), np.array([0, 0, -1.0])
    )
    assert 9 - drop == pytest.approx(2.15, abs=0.003)
    shapes = mujoco.MjvScene(model, 100)
    add_dots(shapes, Sightings(watched()).latest(100), 2, 0.3)
    x, y, z = shapes.geoms[99].pos
    assert shapes.ngeom == 100 and z == pytest.approx(shown(x, y), abs=0.015)


def test_the_report_plays_the_map_and_holds_no_copy_of_the_logs(browser, tmp_path):  # noqa: F811
    count = """() => {
        const slider = document.querySelector("#playback input");
        const canvas = document.querySelector("#playback canvas");
        return [0, slider.max].map((frame) => {
            slider.value = frame;
            slider.dispatchEvent(new Event("input"));
            const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            return data.filter((red, i) => i % 4 == 0 && red < 5 && data[i + 2] > 140).length;
        });
    }"""
    path = run_page(watched()).save(tmp_path / "report.html")
    assert watched().meta["calls"][0][2]["heights"][:50] not in path.read_text()
    with opened(browser, path) as page:
        before, after = page.evaluate(count)
        assert after > before + 3000
        assert page.locator(".heatmaplayer image").count() == 1
        assert "with height maps" in page.inner_text(".facts")


@needs_osmesa
def test_a_video_shows_the_map_the_foothold_and_the_cover(tmp_path):
    from PIL import Image

    runs = {"a": watched(), "b": blind()}
    path = save_video(runs, tmp_path / "v.gif", size=(320, 200), rate=1, camera="top")
    with Image.open(path) as film:
        film.seek(1)
        red, green, blue = np.asarray(film.convert("RGB"), int).transpose(2, 0, 1)
    dots, target = blue > red + 30, (red > green + 90) & (green > blue)
    assert dots[:, :320].sum() > dots[:, 324:].sum() + 300
    assert target[:, :320].sum() > 20 and not target[:, 324:].any()
    assert (green > red + 15)[:30, 324:].mean() > 0.3 > (green > red + 15)[-30:, 324:].mean()
