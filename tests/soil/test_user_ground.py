"""Curves and height maps from the user's own files."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

import sbip
from benchmarks.bed_rigs import Plate
from sbip.analysis.footprints import footprints_of
from sbip.analysis.skeleton import relief_of
from sbip.cli import main
from sbip.sim.settings import Start, Terrain
from sbip.soil.attachments import attach
from sbip.soil.curve import read_curve
from sbip.soil.facets import surface_distance
from sbip.soil.heightmap import read_heightmap, values_of
from sbip.soil.relief import Relief
from tests.sim.rig import Hold, block, holding, mass_of, simulate, trace

DEPTHS, FORCES = np.array([0, 10.5, 20, 40, 60]), np.array([0, 12.5, 30, 95, 1250.5])
CURVE = "sinkage (mm),force (N)\n" + "".join(
    f"{z:g},{f:g}\n" for z, f in zip(DEPTHS, FORCES, strict=True)
)
X, Y = np.linspace(-2, 2, 81), np.linspace(-1, 2, 61)
GRID = {"heightmap_cell": 0.05, "heightmap_origin": (-2, -1)}


def dune(x, y):
    return 1 + 0.2 * np.exp(-((x - 0.5) ** 2)) + 0.05 * y


def written(folder, name, content):
    path = folder / name
    if isinstance(content, np.ndarray):
        np.save(path, content)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(path)


def table(values, separator=","):
    return "".join(separator.join(f"{v:.3f}" for v in row) + "\n" for row in values)


def rows_as(pattern, depth=1.0, force=1.0):
    pairs = enumerate(zip(DEPTHS * depth, FORCES * force, strict=True))
    return "".join(pattern.format(i=i, z=z, f=f) + "\n" for i, (z, f) in pairs)


CURVES = {
    "plain SI": rows_as("{z},{f}", 1e-3),
    "Windows": ("\ufeff" + CURVE.upper().replace("\n", "\r\n")).encode(),
    "Unicode text": CURVE.replace(",", "\t").encode("utf-16"),
    "German": "Weg [mm];Kraft [kN]\n" + rows_as("{z};{f:.5f};", 1, 1e-3).replace(".", ","),
    "a press": 'Foam, batch 3\nSpeed,5,mm/min\n\nTime,Load,Extension\n"(s)","(lbf)","(in)"\n'
    + rows_as('"{i}","{f}","{z}"', -1 / 25.4, -1 / 4.4482216)
    + "\nPeak load,281.1\n",
    "swapped": "force_N depth_cm\n" + rows_as("{f} {z}", 0.1),
    "thousands": "sinkage (mm),force (N)\n" + rows_as('{z},"{f:,.1f}"'),
    "deepest first": "\n".join(CURVE.split("\n")[:1] + CURVE.split("\n")[:0:-1]),
}


@pytest.mark.parametrize("form", CURVES)
def test_a_curve_is_the_same_however_it_was_saved(tmp_path, form):
    written(tmp_path, "c.csv", CURVES[form])
    np.testing.assert_allclose(read_curve(tmp_path / "c.csv")[0], [DEPTHS / 1e3, FORCES], rtol=1e-6)


@pytest.mark.parametrize("name", ["solo12", "go2", "anymal_c"])
def test_feet_sink_as_the_curve_says(tmp_path, name):
    simulation = block(name, ground=Terrain(curve=written(tmp_path, "c.csv", CURVE)))
    simulation.place(simulation.robot.standing)
    expected = np.interp(mass_of(simulation) * 9.81 / 4, FORCES, DEPTHS / 1e3)
    assert trace(simulation, 2)["sinkage"][-1] == pytest.approx(expected, rel=0.005)


def cycle(dwell=0):
    """A press's export of one push and its return, with compression negative."""
    stroke = [(depth, 3 * depth + 0.1 * depth**2) for depth in range(41)]
    stroke += [(40, 280 - each) for each in range(dwell)]
    stroke += [(depth, 260 * ((depth - 8) / 32) ** 2) for depth in range(39, 7, -1)] + [(-0.01, 0)]
    rows = (f"{n / 2},{-force:.2f},{-depth}\n" for n, (depth, force) in enumerate(stroke))
    return "Elapsed (s),Load (N),Travel (mm)\n" + "".join(rows)


@pytest.mark.parametrize("dwell", [0, 15])
def test_foam_comes_back_down_its_unloading_stroke_and_recovers(tmp_path, dwell):
    plate = Plate("sphere", curve=written(tmp_path, "c.csv", cycle(dwell)), damping=1e-3)
    for _ in range(2):
        pressed = [plate.move((0, 0, -0.01), 0.5)[2] for _ in range(4)]
        lifted = [plate.move((0, 0, 0.00801), 0.5)[2] for _ in range(5)]
        np.testing.assert_allclose(pressed, [40, 100, 180, 280], atol=1.5)
        np.testing.assert_allclose(lifted, 260 * np.array([9, 4, 1, 0, 0]) / 16, atol=1.5)
    loop = 3 * 40**2 / 2 + 0.1 * 40**3 / 3 - 260 * 32 / 3
    assert plate.bed.work == pytest.approx(-2e-3 * loop, rel=0.02)


def test_a_robot_stands_on_the_loading_stroke_and_a_rebound_beside_it_is_refused(tmp_path):
    path = written(tmp_path, "c.csv", cycle())
    simulation = block("go2", ground=Terrain(curve=path))
    depth = 1e3 * trace(simulation, 0.5)["sinkage"][-1]
    assert 3 * depth + 0.1 * depth**2 == pytest.approx(mass_of(simulation) * 9.81 / 4, rel=0.02)
    with pytest.raises(sbip.InputError, match="unloading stroke says how it springs back"):
        Terrain(curve=path, rebound=0.5)


def test_a_presss_noise_is_levelled(tmp_path):
    depth = np.linspace(0, 50, 5000)
    noisy = np.column_stack([depth, 4 * depth]) + np.random.default_rng(0).normal(
        0, (0.02, 0.3), (5000, 2)
    )
    written(tmp_path, "c.csv", "z (mm),F (N)\n" + table(noisy))
    sinkage, force = read_curve(tmp_path / "c.csv")[0]
    assert (np.diff(sinkage) > 0).all() and (np.diff(force) >= 0).all()
    np.testing.assert_allclose(force, 4000 * sinkage, atol=1.5)


HEIGHTS = dune(X, Y[:, None]).round(3)
ESRI = "NCOLS 81\nNROWS 61\nXLLCORNER -2.025\nYLLCORNER -1.025\nCELLSIZE 0.05\nNODATA_value -9999\n"
MAPS = {
    "plain.csv": table(HEIGHTS),
    "Windows.CSV": ("\ufeffDune 3, north side\n\n" + table(HEIGHTS)).replace("\n", ",\r\n"),
    "German.csv": table(HEIGHTS, ";").replace(".", ","),
    "millimetres.txt": ("height (mm)\n" + table(1e3 * HEIGHTS, "\t")).encode("utf-16"),
    "spaces.txt": "# heights\n" + table(HEIGHTS, "  "),
    "fortran.npy": np.asfortranarray(HEIGHTS, np.float32),
    "survey.asc": ESRI + table(HEIGHTS[::-1], " "),
    "grey.png": b"",
}


@pytest.mark.parametrize("name", MAPS)
def test_a_map_is_the_same_however_it_was_saved(tmp_path, name):
    path = written(tmp_path, name, MAPS[name])
    if name.endswith(".png"):
        Image.fromarray(np.rint(1e3 * HEIGHTS).astype(np.uint16)).save(path)
    relief = Relief(Terrain(heightmap=path, **({} if name.endswith(".asc") else GRID)), Start())
    np.testing.assert_allclose(relief.height(X, Y[:, None]), HEIGHTS, atol=1e-9)
    assert relief.height(50, -50) == pytest.approx(HEIGHTS[0, -1])


@settings(derandomize=True, deadline=None, max_examples=30)
@given(arrays(float, (3, 4), elements=st.floats(-9e3, 9e3)))
def test_packing_keeps_a_map_to_a_hundredth_of_a_millimetre(tmp_path_factory, heights):
    path = written(tmp_path_factory.mktemp("map"), "m.npy", heights)
    np.testing.assert_allclose(values_of(attach("map", path, read_heightmap)), heights, atol=6e-6)


def test_the_distance_to_a_rugged_map_is_that_to_its_nearest_point(tmp_path):
    random = np.random.default_rng(0)
    path = written(tmp_path, "m.npy", random.uniform(0, 0.08, (12, 12)))
    relief = Relief(Terrain(heightmap=path, heightmap_cell=0.04, slope_deg=10), Start())
    x, y = np.mgrid[-0.2:0.2:401j, -0.2:0.2:401j].reshape(2, -1)
    cloud = np.column_stack([x, y, relief.height(x, y)])
    for point in random.uniform((-0.1, -0.1, -0.02), (0.1, 0.1, 0.12), (60, 3)):
        found, normal = surface_distance(relief.box[0], relief.grids, tuple(point), 0.2)
        assert abs(found) == pytest.approx(np.linalg.norm(cloud - point, axis=1).min(), abs=1e-3)
        foot = point - found * np.array(normal)
        assert foot[2] == pytest.approx(relief.height(*foot[:2]), abs=1e-9)


@pytest.mark.parametrize("place", [(0, 0), (0.5, 0.3), (1.2, 1.0)])
def test_feet_stand_on_a_height_map(tmp_path, place):
    ground = Terrain(heightmap=written(tmp_path, "dune.csv", table(HEIGHTS)), **GRID)
    simulation = simulate(ground=ground, start=Start(position=place, heading_deg=30))
    command = holding(simulation)
    simulation.place(simulation.state.q + np.r_[0, 0, 0.02, np.zeros(16)])
    x, y, z = trace(simulation, 1.5, command)["foot_position"][-1].T
    np.testing.assert_allclose(z - simulation.robot.foot_radius, dune(x, y), atol=0.0015)


def test_a_cliff_in_a_map_stops_a_foot_and_a_crest_stops_a_shin(tmp_path):
    def backed_into(height):
        cliff = np.tile(height * (np.arange(200) < 65), (100, 1))
        path = written(tmp_path, f"{height}.npy", cliff)
        simulation = block(
            "go2", ground=Terrain(heightmap=path, heightmap_cell=0.01, friction=0.01)
        )
        simulation.place(simulation.state.q, np.r_[-0.3, np.zeros(17)])
        return trace(simulation, 0.6)["foot_position"][:, 2, 0].min()

    edge, lean = -0.995 + 0.64, 1.44 - 0.785
    assert backed_into(0.03) == pytest.approx(edge + 0.023 + 0.0036, abs=0.002)
    shin = edge + (0.0138 + (0.1 - 0.023) * np.sin(lean)) / np.cos(lean)
    assert backed_into(0.1) == pytest.approx(shin, abs=0.003)


def test_a_log_is_repeated_and_drawn_without_the_files(tmp_path, monkeypatch):
    (folder := tmp_path / "site").mkdir()
    files = written(folder, "dune.csv", table(HEIGHTS)), written(folder, "foam.csv", CURVE)
    keys = 'heightmap = "dune.csv"\nheightmap_cell = 0.05\nheightmap_origin = [-2, -1]'
    patch = 'patches = [{ y_min = 0, curve = "foam.csv" }]'
    text = f'robot = "go2"\nduration = 0.2\n[ground]\n{keys}\n{patch}'
    monkeypatch.chdir(tmp_path)
    log = sbip.run(sbip.load_scenario(written(folder, "run.toml", text)), Hold())
    for name in files:
        (folder / name).unlink()
    again = sbip.run(sbip.load_scenario(log.save("log.npz")), Hold())
    np.testing.assert_array_equal(again["q"], log["q"])
    assert log["sinkage"][-1, 0] > 0.015 > 0.001 > log["sinkage"][-1, 1]
    assert relief_of(sbip.load_log("log.npz")).height(0.5, 0) == pytest.approx(1.2)
    assert footprints_of(log).size == 0

    written(tmp_path, "flat.npy", np.full((61, 81), 3.0))
    for changed in (
        sbip.load_scenario("log.npz", {"ground.heightmap": "flat.npy"}),
        sbip.load_scenario("log.npz").with_values({"ground.heightmap": "flat.npy"}),
    ):
        assert Relief(changed.ground, changed.start).height(0.5, 0) == 3


RAGGED = table(HEIGHTS[:2]) + "1,2,3\n"
BAD = [
    (
        "curve",
        "c.csv",
        CURVE.replace(",95", ",3").replace("1250.5", "120"),
        "line 5: the force falls",
    ),
    ("curve", "c.csv", CURVE + "20,10\n50,100\n", "line 8: the sinkage grows again"),
    ("curve", "c.csv", CURVE + "50,10\n20,90\n", "line 8: the force rises as the foot comes back"),
    ("curve", "c.csv", "t (s),Load (N),z (mm)\n" + rows_as("{i},({f}),{z}"), "'Load (N)', must be"),
    ("curve", "c.csv", "0,0\n0.1,20\n", "never bears the robot: it ends at 20 N"),
    ("curve", "c.csv", rows_as("{z},{f}"), "reaches 60 m; give the first column's unit"),
    ("curve", "c.csv", CURVE.replace("(N)", "(kPa)"), "unknown unit of force 'kpa'"),
    ("curve", "c.csv", CURVE.replace("30", "#REF!"), "line 4: '#REF!' is not a number"),
    ("curve", "c.csv", "z (mm)\tF (N)\n0\t0\n9\t1,200\n", "1,200 is ambiguous"),
    ("curve", "c.csv", rows_as("{i},{z},{f}"), "which of its 3 columns"),
    ("heightmap", "m.csv", RAGGED, "ragged: line 3 has 3 values, but line 1 has 81"),
    ("heightmap", "m.csv", "#DIV/0!,1,2\n1,2,3\n1,2,3\n", "line 1: '#DIV/0!' is not a number"),
    ("heightmap", "m.csv", "0,1,2,3\n1,1,1,1\n1,1,1,1\n", "numbers the columns"),
    ("heightmap", "m.csv", ("0," * 4000 + "0\n") * 4000, "more than the limit of 5,000,000"),
    ("heightmap", "m.asc", ESRI + RAGGED.replace(",", " "), "ragged: it has 165 values"),
    ("heightmap", "m.asc", ESRI.replace("61", "900000"), "more than the limit"),
    ("heightmap", "m.asc", ESRI + table(HEIGHTS * 0 - 9999, " "), "every value is NODATA"),
    ("heightmap", "m.npy", np.array([[0, 3e9], [0, 0]]), "holds 3e+09, which is no height"),
    ("heightmap", "m.npy", np.zeros(5), "not a 2-D array"),
    ("heightmap", "m.png", b"not a picture", "is not a whole PNG"),
    ("heightmap", "m.tif", b"II", "choose from: .csv"),
]


@pytest.mark.parametrize(("key", "name", "content", "cause"), BAD, ids=[case[3] for case in BAD])
def test_a_bad_file_is_named_with_its_cause(tmp_path, capsys, key, name, content, cause):
    written(tmp_path, name, content)
    cell = "\nground.heightmap_cell = 0.05" * (key == "heightmap")
    scenario = written(tmp_path, "s.toml", f'robot = "go2"\nground.{key} = "{name}"{cell}')
    assert main(["run", scenario, "--out", str(tmp_path / "out")]) == 2
    said = capsys.readouterr().err.strip()
    assert "s.toml" in said and name in said and cause in said and "\n" not in said


@pytest.mark.parametrize(
    ("ground", "cause"),
    [
        ("stiffness = 20, damping = 30", "too soft to bear go2: it would sink 1.97 m"),
        ("hardness = 0.02", "too soft to bear go2"),
        ('heightmap = "m.npy"', "m.npy needs heightmap_cell"),
        ("heightmap_cell = 0.1", "need a heightmap"),
        ('heightmap = "m.npy", heightmap_cell = 1, heightmap_origin = [5, 5]', "is off m.npy"),
        ('heightmap = "m.npy", heightmap_cell = 1, roughness = 0.01', "at least 8 cells"),
        ('heightmap = "data:m.npy;base64,AAAA", heightmap_cell = 1', "m.npy is damaged"),
        ('curve = "c.csv", stiffness = 900', "only one"),
        ('curve = "gone.csv"', "gone.csv: no such curve file"),
    ],
)
def test_ground_that_cannot_be_is_named_with_its_cause(tmp_path, ground, cause):
    written(tmp_path, "m.npy", np.zeros((2, 2))), written(tmp_path, "c.csv", CURVE)
    path = written(tmp_path, "s.toml", f'robot = "go2"\nground = {{ {ground} }}')
    with pytest.raises(sbip.InputError, match=rf"s\.toml: .*{cause}"):
        sbip.run(sbip.load_scenario(path), Hold())
