"""Elevation grids as surveys and GIS programs save them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import sbip
from sbip.sim.settings import Start
from sbip.soil.heightmap import facts_of, notes_on, values_of
from sbip.soil.relief import Relief
from sbip.soil.spreadsheet import number_in
from sbip.soil.terrain import Terrain

X, Y = 100 + 2.0 * np.arange(6), 50 + 2.0 * np.arange(4)
START = Start(position=(104, 52))


def hill(x, y):
    return 200 + 0.25 * x - 0.5 * y


def lines(values, separator=" "):
    return "".join(separator.join(f"{v:g}" for v in row) + "\n" for row in values)


def terrain(folder, name, text, **keys):
    (folder / name).write_text(text, encoding="utf-8")
    return Terrain(heightmap=str(folder / name), **keys)


HEIGHTS = hill(X, Y[:, None])
HEAD = "ncols 6\nnrows 4\nxllcorner 99\nyllcorner 49\ncellsize 2\n"
ESRI = HEAD + "NODATA_value -9999\n" + lines(HEIGHTS[::-1])
POINTS = [(x, y, hill(x, y)) for y in Y[::-1] for x in X]
FORMS = {
    "esri.txt": ESRI,
    "titled.grd": "North field, 3 May\n\n" + ESRI.upper(),
    "through a spreadsheet.csv": ESRI.replace(" ", ";").replace(".", ","),
    "commas.csv": ESRI.replace(" ", ","),
    "wrapped.asc": HEAD + lines(HEIGHTS[::-1].reshape(-1, 8)),
    "centres.asc": ESRI.replace("corner 99", "center 100").replace("corner 49", "center 50"),
    "oblong.asc": HEAD.replace("nrows 4", "nrows 3").replace("49\ncellsize 2", "48.5\ndx 2\ndy 3")
    + lines(hill(X, np.c_[[56, 53, 50]])),
    "grass.txt": "north: 57\nsouth: 49\neast: 111\nwest: 99\nrows: 4\ncols: 6\nnull: *\n"
    + lines(HEIGHTS[::-1]),
    "points.xyz": lines(POINTS),
    "surveyed.csv": "Exported: 2024-05-03 10:00\nnote,Elevation,Northing,Easting\n"
    + "".join(f"ok,{z},{y},{x}\n" for x, y, z in POINTS),
    "points.csv": "X,Y,Z (mm)\n" + lines(np.multiply(POINTS[::-1], [1, 1, 1e3]), ","),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_grid_is_known_by_what_it_holds(tmp_path, name):
    relief = Relief(terrain(tmp_path, name, FORMS[name]), START)
    np.testing.assert_allclose(relief.height(X, Y[:, None]), HEIGHTS, atol=1e-9)


@pytest.mark.parametrize(
    ("head", "mark"),
    [
        (HEAD, "-9999"),
        (HEAD + "NODATA_value 0\n", "0"),
        (HEAD + "NODATA_value nan\n", "nan"),
        (HEAD + "NODATA_value -3.4028234663852885981e+38\n", "-3.402823e+38"),
        ("", "-9999"),
        ("", "-32768"),
        ("", "NA"),
    ],
)
def test_a_margin_without_data_goes_on_level_with_a_note(tmp_path, head, mark):
    rows = lines(HEIGHTS[:: -1 if head else 1, :-1]).replace("\n", f" {mark}\n")
    ground = terrain(tmp_path, "m.txt", head + rows, heightmap_cell=2)
    np.testing.assert_array_equal(values_of(ground.heightmap), HEIGHTS[:, [0, 1, 2, 3, 4, 4]])
    assert notes_on(ground.heightmap)[0].startswith("m.txt: 4 values are missing")


def test_what_only_looks_like_another_form_is_a_table_of_heights(tmp_path):
    for heights in (
        np.array([[-9999, -9990], [-9980, -9970]]),
        np.arange(30).reshape(10, 3),
        np.array([[0, 0, 0], [0, 1, 0], [1, 1, 1]]),
    ):
        ground = terrain(tmp_path, f"{heights.size}.txt", lines(heights), heightmap_cell=1)
        np.testing.assert_array_equal(values_of(ground.heightmap), heights)
        assert not notes_on(ground.heightmap)


@pytest.mark.parametrize(("latitude", "east", "north"), [(0, 111320, 110574), (60, 55800, 111412)])
def test_degrees_become_metres(tmp_path, latitude, east, north):
    """The lengths of a degree are WGS 84's."""
    second = 1 / 3600
    head = f"ncols 6\nnrows 4\nxllcorner -105\nyllcorner {latitude}\ncellsize {second:.12f}\n"
    ground = terrain(tmp_path, "srtm.asc", head + lines(HEIGHTS[::-1]))
    relief = Relief(ground, Start())
    assert relief.height(0, 0) == pytest.approx(HEIGHTS.mean(), abs=1e-4)
    rises = relief.height([10, 0], [0, 10]) - relief.height(0, 0)
    assert rises == pytest.approx([5 / (east * second), -10 / (north * second)], rel=1e-3)
    assert "in degrees" in notes_on(ground.heightmap)[0]


def test_a_fine_scan_is_not_taken_for_degrees(tmp_path):
    text = ESRI.replace("corner 99", "corner 0").replace("cellsize 2", "cellsize 0.005")
    assert facts_of(terrain(tmp_path, "scan.asc", text).heightmap).cell == 0.005


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.permutations(POINTS), st.integers(0, 5))
def test_points_may_come_in_any_order_and_some_may_be_missing(tmp_path_factory, points, lost):
    ground = terrain(tmp_path_factory.mktemp("points"), "m.xyz", lines(points[lost:]))
    x, y, z = np.transpose(points[lost:])
    start = Start(position=(x[0], y[0]))  # a map that lacks the start is refused
    np.testing.assert_allclose(Relief(ground, start).height(x, y), z, atol=1e-9)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
def test_a_picture_of_8_bits_takes_its_unit_from_the_scenario(tmp_path, mode):
    levels = np.arange(24, dtype=np.uint8).reshape(4, 6) * 10
    Image.fromarray(levels).convert(mode).save(path := tmp_path / "m.png")
    keys = {"heightmap": str(path), "heightmap_cell": 2, "heightmap_origin": (100, 50)}
    relief = Relief(Terrain(**keys, heightmap_scale=0.002), START)
    np.testing.assert_allclose(relief.height(X, Y[:, None]), 0.002 * levels, atol=1e-9)
    with pytest.raises(sbip.InputError, match=r"8 bits.*heightmap_scale"):
        Relief(Terrain(**keys), START)


def test_what_is_no_grid_of_heights_is_refused(tmp_path):
    Image.new("RGB", (3, 3), "green").save(tmp_path / "m.png")
    with pytest.raises(sbip.InputError, match="colour"):
        Terrain(heightmap=str(tmp_path / "m.png"), heightmap_cell=1)
    for text, cause in (
        ("x,y,z\n0,0,1\n0.4,1,1\n1,0.4,2\n", "not on a regular grid"),
        ("x,y\n0,0\n0,1\n1,0\n1,1\n", "one column of heights"),
        ("990;1.010\n1.005;1.020\n", "1.010 is ambiguous"),
        ("999.5\t1,010\n1,005.5\t1,020\n", "1,010 is ambiguous"),
        ("1;2\n3;1,2.3\n", "line 2: '1,2.3' is not a number"),
        ("DSAA\n2 2\n0 1\n0 1\n0 1\n0 1\n1 0\n", "Surfer"),
        (ESRI.replace("cellsize 2\n", ""), "needs a positive cellsize"),
        (ESRI.replace("cellsize 2", "cellsize two"), "line 5: 'two' is not a number"),
        (ESRI.replace("198.5", "x", 1), "line 7: 'x' is not a number"),
    ):
        with pytest.raises(sbip.InputError, match=cause):
            terrain(tmp_path, f"{len(text)}.txt", text, heightmap_cell=1)


@settings(derandomize=True, max_examples=50)
@given(st.integers(-(10**11), 10**11), st.sampled_from([",.", ".,", " ,", " .", "\u202f,", "'."]))
def test_a_number_is_read_by_any_convention(hundredths, marks):
    cell = f"{hundredths / 100:+,.2f}".translate(str.maketrans(",.", marks))
    assert number_in(cell, 1) == hundredths / 100


def test_a_survey_takes_a_start_in_its_own_coordinates_where_it_has_data(tmp_path):
    head = HEAD.replace("corner 99", "corner 431299").replace("corner 49", "corner 4702549")
    ground = terrain(tmp_path, "utm.asc", head + lines(HEIGHTS[::-1, :-1]).replace("\n", " nan\n"))
    start = Start(position=(431304, 4702552))
    assert Relief(ground, start).height(*start.position) == pytest.approx(hill(104, 52))
    assert "missing" in sbip.Scenario(robot="go2", ground=ground, start=start).warnings()[0]
    with pytest.raises(sbip.InputError, match=r"utm\.asc has no data"):
        Relief(ground, Start(position=(431310, 4702552)))
