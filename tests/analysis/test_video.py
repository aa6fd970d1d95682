import ctypes.util
import re

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from sbip.analysis.video import save_video
from sbip.analysis.video.ground import NODES, DentedGround
from sbip.analysis.video.shapes import robot_shapes
from sbip.cli import main
from sbip.core.errors import InputError
from sbip.core.files import bundled
from sbip.core.log import Log
from tests.analysis.logs import altered, arm_log, statue

needs_osmesa = pytest.mark.skipif(
    not ctypes.util.find_library("OSMesa"), reason="needs OSMesa: apt-get install libosmesa6"
)
TETRAHEDRON = "v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


def described(log, **scenario):
    return Log(log.channels, log.meta | {"scenario": log.meta["scenario"] | scenario})


def lowest_near(ground, row, place):
    middle, heights, _ = ground.around(np.zeros(2), row)
    i, j = np.rint((place[:2] - middle) / ground.cell + (NODES - 1) / 2).astype(int)
    return heights[j - 1 : j + 2, i - 1 : i + 2].min()


@pytest.mark.parametrize(("soil", "kept"), [({}, 0), ({"law": "bekker", "rebound": 0.25}, 0.75)])
def test_the_ground_is_dented_by_the_sinkage_and_soil_keeps_the_print(soil, kept):
    log = statue()
    lifted = log["q"].copy()
    lifted[300:, 2] += 0.2
    ground = DentedGround(described(altered(log, q=lifted), ground={"stiffness": 1500, **soil}))
    foot, sinkage = log["foot_position"][200, 1], log["sinkage"][:300, 1]
    assert lowest_near(ground, 200, foot) == pytest.approx(-sinkage[200], rel=0.02)
    assert lowest_near(ground, 400, foot) == pytest.approx(-kept * sinkage.max(), rel=0.02)
    assert lowest_near(ground, 200, np.zeros(2)) == pytest.approx(0, abs=1e-6)


@pytest.fixture
def meshed(tmp_path):
    """A run of a robot whose meshes lie in a ROS package, above its URDF."""
    urdf, mesh = tmp_path / "urdf" / "dog.urdf", tmp_path / "meshes" / "part.obj"
    text = (bundled("robots") / "go2" / "go2.urdf").read_text()
    text = re.sub(
        r'filename="[^"]*"', 'filename="package://dog/meshes/part.obj" scale="2 1 1"', text
    )
    for path, content in ((urdf, text), (mesh, TETRAHEDRON)):
        path.parent.mkdir()
        path.write_text(content)
    return described(statue(), robot=str(urdf)), mesh


def test_meshes_are_used_while_they_can_be_found(meshed):
    log, mesh = meshed
    shapes = robot_shapes(log)
    assert {shape.frame for shape in shapes if shape.kind == "mesh"} == set(range(-1, 12))
    assert np.ptp(shapes[0].size, axis=0) == pytest.approx([0.2, 0.1, 0.1])
    mesh.unlink()
    assert {shape.kind for shape in robot_shapes(log)} == {"box", "capsule", "sphere"}


@needs_osmesa
def test_side_by_side_only_the_soft_ground_shows_dents(tmp_path):
    logs = {"": statue(stiffness=1000), " ": statue(stiffness=100_000)}
    logs = {caption: described(log, robot="moved.urdf") for caption, log in logs.items()}
    film = Image.open(save_video(logs, tmp_path / "a.gif", size=(240, 150), rate=1))
    assert (film.size, film.n_frames) == ((484, 150), 3)
    red, _, blue = np.asarray(film.convert("RGB"), int).transpose(2, 0, 1)
    trunk, dent = blue > red + 60, red > 1.8 * blue
    assert min(trunk[:, :240].sum(), trunk[:, 244:].sum()) > 300
    assert dent[:, :240].sum() > 50 + 10 * dent[:, 244:].sum()


@needs_osmesa
def test_an_mp4_lasts_as_long_as_the_run(tmp_path, meshed):
    path = save_video(meshed[0], tmp_path / "a.mp4", size=(96, 64), rate=2)
    assert imageio_ffmpeg.count_frames_and_secs(path)[0] == 4
    with pytest.raises(InputError, match="exists already"):
        save_video(meshed[0], path)


def test_what_cannot_be_filmed_is_refused(tmp_path):
    with pytest.raises(InputError, match="only a quadruped"):
        save_video(arm_log(), tmp_path / "a.mp4")
    with pytest.raises(InputError, match=r"\.mp4 or \.gif"):
        save_video(statue(), tmp_path / "a.avi")
    assert not list(tmp_path.iterdir())


@needs_osmesa
def test_a_saved_log_is_filmed_at_a_chosen_size_and_camera(tmp_path, capsys):
    log, frames = str(statue().save(tmp_path / "log.npz")), []
    for camera in ("top", "90,89,6", "front"):
        out = tmp_path / f"{camera}.gif"
        words = ["--size", "96x64", "--camera", camera, "--rate", "1", "--out", str(out)]
        assert main(["video", log, *words]) == 0
        frames.append(np.asarray(Image.open(out).convert("RGB")))
    assert frames[0].shape == (64, 96, 3)
    assert np.array_equal(frames[0], frames[1]) and not np.array_equal(frames[0], frames[2])
    for words in (["--camera", "sid"], ["--size", "9999x64"], ["--speed", "0"], ["--size", "big"]):
        assert main(["video", log, *words]) == 2
    assert "choose from: oblique, side" in capsys.readouterr().err
