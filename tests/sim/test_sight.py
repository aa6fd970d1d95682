"""The simulated lidar and mapper, against the geometry of rays."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import sbip
from sbip.sim.shadows import cast_shadows
from sbip.sim.sight import Mapper
from sbip.sim.simulator import Simulation
from tests.sim.rig import ROBOTS, holding, robot_named

PERFECT = {"noise": 0, "missing": 0, "drift": 0, "delay": 0}
GRAIN = 2.0**-11 + 1e-9
LIDAR = np.array([0.28945, 0, -0.046825])  # the Go2's, in its URDF


class Rig:
    """A robot that is carried about, and its maps in the world's frame."""

    def __init__(self, ground=None, robot="go2", seed=0, simulator="sbip", **sight):
        values = {"ground": ground or {}, "sight": PERFECT | sight, "simulator": simulator}
        scenario = sbip.Scenario(robot=robot).with_values(values)
        self.simulation = Simulation(robot_named(robot), scenario, 100, seed)
        self.mapper = Mapper(scenario.sight, self.simulation)
        self.q = self.simulation.robot.standing.copy()

    def look(self, x=0.0, y=0.0, rise=0.0, angles=(0, 0, 0)):
        """x, y and height of each cell, placed by the map's own pose of the base."""
        q, turn = self.q.copy(), Rotation.from_euler("xyz", angles)
        q[:3], q[3:7] = np.add(q[:3], (x, y, rise)), turn.as_quat()
        self.simulation.place(q)
        self.seen = seen = self.mapper._scan()
        j, i = np.indices(seen.heights.shape).reshape(2, -1)
        cells = np.column_stack([seen.origin + seen.cell * np.c_[i, j], 0 * i])
        back = turn * Rotation.from_quat(seen.base_orientation).inv()
        assert back.apply([0, 0, 1]) == pytest.approx([0, 0, 1]), "the map has z up"
        x, y, z = (q[:3] + back.apply(cells - seen.base_position)).T
        return x, y, z + seen.heights.ravel()


@pytest.mark.parametrize(
    ("robot", "ground", "simulator"),
    [
        ("go2", {"stairs": {"rise": 0.05}, "stones": {"height": 0.03, "start": 0.5}}, "mujoco"),
        ("anymal_c", {"roughness": 0.01, "slope_deg": 8, "slope_direction_deg": 50}, "sbip"),
        ("solo12", {"blocks": {"height": 0.04}, "gaps": {"width": 0.2, "depth": 0.1}}, "sbip"),
    ],
)
def test_a_map_and_its_pose_give_back_the_ground(robot, ground, simulator):
    rig = Rig(ground, robot, 3, simulator)
    for place in [(0, 0, 0, (0, 0, 0)), (0.4, -0.3, 0.1, (0.1, 0.1, 1)), (0, 1, 0.2, (0, 0, -2))]:
        x, y, z = rig.look(*place)
        known = np.isfinite(z)
        assert known.mean() > 0.15
        assert z[known] == pytest.approx(rig.simulation.relief.height(x, y)[known], abs=GRAIN)
    assert np.abs(rig.seen.base_position - rig.simulation.state.q[:3]).min() > 0.01


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("drop", [0.1, 0.3])
def test_the_shadow_below_a_drop_ends_where_the_ray_over_its_edge_lands(drop, seed):
    rig = Rig({"steps": [{"x_min": 0.8, "height": -drop}]}, seed=seed)
    x, y, z = rig.look()
    eye = rig.q[:3] + LIDAR
    stretch = 1 + drop / eye[2]
    end, slack = eye[0] + (0.8 - eye[0]) * stretch, 0.045 * stretch
    ahead = (x > 0.3) & (np.abs(y) < 0.6)
    assert np.isnan(z[ahead & (x > 0.8) & (x < end - slack)]).all()
    assert np.isfinite(z[ahead & ((x < 0.8) | (x > end + slack))]).all()


@given(st.floats(-1, 1), st.floats(-1, 1), st.integers(0, 19), st.integers(0, 29))
@settings(max_examples=25, derandomize=True, deadline=None)
def test_no_plane_shades_itself(along, across, row, column):
    j, i = np.indices((20, 30))
    far, shade = np.maximum(abs(j - row), abs(i - column)), np.empty((20, 30))
    heights = along * (i - column) + across * (j - row) - 0.5
    cast_shadows(heights, row, column, shade)
    assert (heights - shade)[far > 1] == pytest.approx(0.5 / (far[far > 1] - 1))


def test_of_a_wall_it_sees_the_face_as_high_as_its_view_reaches_and_nothing_behind():
    rig = Rig({"steps": [{"x_min": 1.0, "height": 1.5}]})
    x, y, z = rig.look()
    eye, face = rig.q[:3] + LIDAR, (x > 1) & np.isfinite(z)
    assert face.sum() > 100 and x[face].max() < 1.06
    assert z[face] == pytest.approx(eye[2] + (x[face] - eye[0]) * np.tan(np.radians(15)), abs=2e-3)
    nearer = rig.look(x=0.5)
    assert np.nanmin(nearer[2][nearer[0] > 1]) == pytest.approx(z[face].min(), abs=0.01)
    assert np.isfinite(z[(x > 0.3) & (x < 1) & (np.abs(y) < 1)]).all()


@pytest.mark.parametrize("robot", ROBOTS)
def test_the_ground_under_the_robot_is_known_only_once_it_has_been_ahead(robot):
    rig = Rig(robot=robot)
    size = rig.simulation.robot.standing_height
    for travel, is_known in ((0, False), (2 * size, True), (20 * size, False)):
        x, y, z = rig.look(x=travel)
        under = np.hypot(x - travel, y) < 0.4 * size
        assert (np.isfinite(z[under]) == is_known).all()
    assert rig.seen.cell == pytest.approx(0.09 * size, abs=5e-4)
    assert np.mean([x - travel, y], axis=1) == pytest.approx([0, 0], abs=1.5 * rig.seen.cell)


def test_noise_and_holes_have_their_sizes_and_what_is_out_of_view_keeps_its_noise():
    visible = np.isfinite(Rig().look()[2])
    rig = Rig(noise=None, missing=0.05)
    first, second = rig.look()[2][visible], rig.look()[2][visible]
    assert np.nanstd(first) == pytest.approx(0.01, rel=0.03) and abs(np.nanmean(first)) < 4e-4
    assert np.nanstd(first - second) == pytest.approx(0.01 * np.sqrt(2), rel=0.03)
    assert np.isnan(first).mean() == pytest.approx(0.05, abs=0.008)
    assert np.isnan(first + second).mean() == pytest.approx(1 - 0.95**2, abs=0.012)
    (x, y, first), second = rig.look(x=1), rig.look(x=1)[2]
    assert np.nanmax(np.abs(first - second)[np.hypot(x - 1, y) < 0.15]) == 0


def test_dark_ground_returns_no_ray():
    x, y, z = Rig(dark=[0.8, 1.2]).look()
    ahead = (x > 0.5) & (x < 1.5) & (abs(y) < 0.5)
    assert np.array_equal(np.isnan(z[ahead]), ((x >= 0.8) & (x < 1.2))[ahead])


def test_an_offset_moves_the_ground_that_is_shown():
    rig = Rig({"steps": [{"x_min": 1.0, "height": 0.1}]}, offset=[0.1, 0.3, -0.05])
    x, _, z = rig.look(angles=(0, 0, 0.5))
    known = np.isfinite(z)
    assert z[known] == pytest.approx(0.1 * (x[known] > 1.1) - 0.05, abs=GRAIN)


def test_the_frame_drifts_with_the_distance_walked():
    maps = []
    for drift in (0, 0.02):
        rig = Rig(drift=drift)
        rig.look(x=1), rig.look(), rig.look()
        maps.append(rig.seen)
    turns = [Rotation.from_quat(each.base_orientation) for each in maps]
    assert (turns[0].inv() * turns[1]).magnitude() == pytest.approx(0.04)
    assert 0.02 < np.linalg.norm(maps[0].base_position - maps[1].base_position) < 0.06


def test_maps_come_late_at_their_rate_until_they_stop():
    rig = Rig(rate=5, delay=0.33, until=1.0, size=32)
    simulation, command, arrivals = rig.simulation, holding(rig.simulation), []
    while simulation.time < 1.5:
        if seen := rig.mapper.poll():
            arrivals.append((seen.time, simulation.time))
        simulation.advance(command)
    assert arrivals == [pytest.approx((t, t + 0.33)) for t in (0, 0.2, 0.4, 0.6)]


def test_grass_follows_the_ground_and_snow_hides_it():
    rubble = {"blocks": {"height": 0.12, "start": 0.5}, "roughness": 0.002, "slope_deg": 3}
    for fills in (False, True):
        rig = Rig(rubble | {"cover": {"height": 0.1, "fills": fills, "y_min": 0}})
        x, y, z = rig.look(rise=0.2)
        ground, known = rig.simulation.relief.height(x, y), np.isfinite(z)
        assert np.array_equal(ground, Rig(rubble).simulation.relief.height(x, y))
        level = rig.simulation.relief.box["datum"] + x * np.tan(np.radians(3))
        top = np.maximum(level + 0.1, ground) if fills else ground + 0.1
        assert z[known] == pytest.approx(np.where(y < 0, ground, top)[known], abs=GRAIN)


def test_rays_end_at_any_depth_in_ragged_cover():
    z = Rig({"cover": {"height": 0.1, "ragged": 0.4}}).look()[2]
    assert (np.nanmin(z), np.nanmax(z)) == pytest.approx((0.06, 0.1), abs=2e-3)


@pytest.mark.parametrize(
    ("sight", "cause"),
    [
        ({"position": [0, 0, -0.1]}, "sight.position is among the trunk and the legs"),
        ({"size": 16}, "raise sight.size or sight.cell"),
        ({"size": 10**6}, r"\[sight\]: size must be between 16 and 512"),
        ({"dark": [2, 1]}, "dark must be a lower x and then a higher"),
        ({"rate": 0}, "rate must be between"),
        ({"offset": 0.1}, "sight.offset must be a list of 3"),
        ({"latency": 0.1}, r"key in \[sight\].*delay"),
    ],
)
def test_an_impossible_sensor_is_refused(sight, cause):
    with pytest.raises(sbip.InputError, match=cause):
        Rig(**sight)
