"""Height maps on the wire: their layouts, their poses and times, and what is dropped."""

import math
import struct
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbip.bridge import ros
from sbip.bridge.dds.address import resolve
from sbip.bridge.dds.channels import Channel
from sbip.bridge.dds.network import Network
from sbip.bridge.maps import messages as m
from sbip.bridge.maps.layout import Layout
from sbip.bridge.maps.listener import Listener
from sbip.bridge.maps.process import MapProcess
from sbip.bridge.maps.source import Dropped, Grid, MapSource, Sighting
from sbip.core.maps import unpack_map
from tests.bridge.rig import Participant, Rig

MAPS, POSES = Channel("rt/map", m.GridMap), Channel("rt/odom", m.PoseStamped)
EPOCH = 1000.0


def plane(x, y):
    return 0.1 * x - 0.03 * y


def header(stamp, frame="odom"):
    return ros.Header(ros.Time(*divmod(round(1e9 * stamp), 10**9)), frame)


def pose(x=0.0, y=0.0, yaw=0.0):
    return ros.Pose(
        ros.Point(x, y, 0.3), ros.Quaternion(0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
    )


def layer(matrix):
    """As Eigen stores it: column by column."""
    rows, columns = matrix.shape
    sizes = [
        m.Dimension("column_index", columns, matrix.size),
        m.Dimension("row_index", rows, rows),
    ]
    return m.Layer(m.ArrayLayout(sizes, 0), matrix.ravel("F").tolist())


def grid_map(stamp, size=(7, 5), start=(0, 0), centre=(1.0, -2.0), cell=0.1):
    """Of `plane`. Each cell is where grid_map's `getPositionFromIndex` puts it."""
    x, y = (
        middle + count * cell / 2 - cell / 2 - cell * ((np.arange(count) - first) % count)
        for middle, count, first in zip(centre, size, start, strict=True)
    )
    info = m.GridInfo(cell, cell * size[0], cell * size[1], pose(*centre))
    layers = [layer(np.zeros(size)), layer(plane(x[:, None], y))]
    return m.GridMap(header(stamp), info, ["variance", "elevation"], [], layers, *start)


def assert_is_the_plane(seen):
    rows, columns = np.indices(seen.heights.shape)
    x, y = seen.origin[0] + seen.cell * columns, seen.origin[1] + seen.cell * rows
    np.testing.assert_allclose(seen.heights, plane(x, y), atol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 8), st.integers(0, 8))
def test_a_grid_map_is_unwound_wherever_its_buffer_starts(rows, columns, i, j):
    sent = grid_map(1.0, (rows, columns), (i % rows, j % columns))
    grid = m.read_grid_map(m.GridMap.deserialize(sent.serialize()), "elevation")
    assert grid.heights.shape == (columns, rows)
    assert_is_the_plane(grid)


def test_a_cell_that_a_basic_layer_lacks_is_unknown():
    sent = replace(grid_map(1.0), basic_layers=["variance"])
    sent.data[0].data[0] = math.nan
    assert np.argwhere(np.isnan(m.read_grid_map(sent, "elevation").heights)).tolist() == [[4, 6]]


def test_the_go2s_map_has_the_bytes_of_its_message_file():
    fields = struct.pack("<dI5s3xfIIffI", 7.5, 5, b"odom\0", 0.5, 3, 2, -1, 4, 6)
    data = b"\0\1\0\0" + fields + struct.pack("<6f", 0, 1, 2, 3, 1e9, 5)
    grid = m.read_go2_map(m.Go2Map.deserialize(data))
    np.testing.assert_array_equal(grid.heights, [[0, 1, 2], [3, np.nan, 5]])
    assert (grid.stamp, grid.frame, grid.cell, *grid.origin) == (7.5, "odom", 0.5, -1, 4)
    assert m.write_go2_map(grid).serialize(use_version_2=False) == data


def test_a_huge_message_is_not_decoded():
    with pytest.raises(Dropped, match="over 16 MB"):
        m.GridMap.deserialize(bytes(17 << 20))


def walk_over(ground, heading, is_transposed, shape=(64, 64), drift=0.0, steps=60):
    """What `Layout` passes on, of maps whose noise is new each time, and the truth of each."""
    layout, random, cell = Layout(), np.random.default_rng(0), 0.06
    for step in range(steps):
        corner = np.rint(0.04 * step * np.array([math.cos(heading), math.sin(heading)]) / cell)
        rows, columns = np.indices(shape)
        heights = ground(cell * (corner[0] + columns), cell * (corner[1] + rows)) + drift * step
        heights = random.normal(heights, 0.01).astype(np.float32)
        heights[random.random(shape) < 0.05] = np.nan
        sent = heights.T.reshape(shape) if is_transposed else heights
        try:
            yield layout.settle(Grid(step, "odom", sent, cell, cell * corner)).heights, heights
        except Dropped:
            continue


def stairs(x, y):
    return 0.15 * np.floor((x + 0.3 * y) / 0.3).clip(4, 9)


@pytest.mark.parametrize("shape", [(64, 64), (48, 80)])
@pytest.mark.parametrize("is_transposed", [False, True])
@pytest.mark.parametrize("heading", [0.0, 1.2, 2.5, -1.5])
def test_only_maps_in_the_true_order_are_passed_on(heading, is_transposed, shape):
    passed = list(walk_over(stairs, heading, is_transposed, shape))
    assert len(passed) > 35
    assert all(np.array_equal(*pair, equal_nan=True) for pair in passed)


@pytest.mark.parametrize(
    ("ground", "heading", "drift"),
    [(plane, 0.0, 0.0), (plane, 0.0, 0.005), (stairs, math.pi / 4, 0.0)],
    ids=["a bare slope", "one that drifts upwards", "along the diagonal"],
)
def test_no_map_is_passed_on_while_either_order_fits(ground, heading, drift):
    assert not list(walk_over(ground, heading, True, drift=drift, steps=200))


class Wire:
    """A base that moves and turns steadily, and whose poses come at 25 Hz."""

    def __init__(self, source, epoch=EPOCH):
        self.rig, self.epoch, self.sends_poses = Rig(), epoch, True
        self.listener = Listener(self.rig.network, source, lambda: EPOCH + self.rig.time)
        channels = (m.GO2_MAPS, m.GO2_POSES) if source.topic == "go2" else (MAPS, POSES)
        self.maps, self.poses = map(Participant(self.rig).writer, channels)

    def run(self, seconds):
        news = []
        for _ in range(round(seconds / 0.04)):
            self.rig.time = now = self.rig.time + 0.04
            if self.sends_poses:
                self.poses.write(m.PoseStamped(header(self.epoch + now), pose(now, 0, 0.5 * now)))
            news.append(self.listener.poll())
        return [each for each in news if each]


@pytest.mark.parametrize("stamp", [0.71, 1.05], ids=["late", "ahead of its pose"])
def test_a_map_gets_the_pose_of_its_own_time(stamp):
    wire = Wire(MapSource("/map"))
    wire.run(1.0)
    wire.maps.write(grid_map(EPOCH + stamp))
    ((seen, packed),) = wire.run(0.2)
    assert_is_the_plane(seen)
    assert (seen.time, *seen.base_position) == pytest.approx((stamp, stamp, 0, 0.3), abs=2e-4)
    assert 2 * math.asin(seen.base_orientation[2]) == pytest.approx(0.5 * stamp)
    assert np.array_equal(unpack_map(packed).heights, seen.heights)


def test_the_go2s_stamps_may_be_on_any_clock(monkeypatch):
    monkeypatch.setattr("sbip.bridge.maps.layout._VOTES", 0)
    wire = Wire(MapSource(), epoch=1.7e9)
    wire.run(1.0)
    wire.maps.write(m.write_go2_map(Grid(1.7e9 + 0.85, "odom", np.ones((2, 2)), 0.1, np.zeros(2))))
    ((seen, _),) = wire.run(0.1)
    assert (seen.time, seen.base_position[0]) == pytest.approx((0.85, 0.85), abs=2e-4)


def test_of_a_large_map_the_part_around_the_base_is_kept():
    wire = Wire(MapSource("/map"))
    wire.run(1.0)
    wire.maps.write(grid_map(EPOCH + 1, (400, 340), (17, 250), centre=(1.2, 0.4), cell=0.01))
    ((seen, _),) = wire.run(0.1)
    assert_is_the_plane(seen)
    assert seen.heights.shape == (160, 160) and seen.cell == 0.02
    assert seen.origin == pytest.approx((1 - 1.6, 0.4 - 1.695), abs=0.021)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda g: g.data.pop(), "not as many layers"),
        (lambda g: g.data[1].data.pop(), "do not fill"),
        (lambda g: g.data[1].layout.dim.clear(), "column_index"),
        (lambda g: g.layers.__setitem__(1, "z"), "no layer 'elevation', only variance, z"),
        (lambda g: setattr(g.info, "resolution", math.nan), "lengths"),
        (lambda g: setattr(g.info, "length_x", 0.5), "lengths"),
        (lambda g: setattr(g.info, "pose", pose(yaw=1)), "turned"),
        (lambda g: setattr(g.info, "pose", pose(math.inf)), "not finite"),
        (lambda g: setattr(g, "inner_start_index", 5), "starts outside"),
        (lambda g: setattr(g, "header", header(EPOCH + 3, "map")), "frame 'map', its pose in"),
        (lambda g: setattr(g, "header", header(EPOCH + 0.5)), "over 2 s old"),
        (lambda g: setattr(g, "header", header(EPOCH + 60)), "in the future"),
    ],
)
def test_a_bad_map_is_dropped_with_its_reason_and_the_next_is_taken(damage, reason):
    wire, bad = Wire(MapSource("/map")), grid_map(EPOCH + 3)
    wire.run(3.0)
    damage(bad)
    wire.maps.write(bad)
    (said,) = wire.run(0.8)
    wire.maps.write(grid_map(EPOCH + 3.7))
    assert reason in said and isinstance(*wire.run(0.1), Sighting)


@pytest.mark.parametrize(("heard", "reason"), [(0, "no pose comes on /odom"), (1, "of its time")])
def test_a_map_without_a_pose_is_dropped(heard, reason):
    wire = Wire(MapSource("/map"))
    wire.run(heard)
    wire.sends_poses = False
    wire.run(0.4)
    wire.maps.write(grid_map(EPOCH + heard + 0.4))
    assert reason in wire.run(0.8)[0]


def test_a_large_grid_map_crosses_loopback_and_the_death_of_its_reader_is_told(domain):
    network = Network(address := resolve(domain=domain))
    maps, poses = network.writer(MAPS), network.writer(Channel("rt/odom", ros.Odometry))
    reader, deadline = MapProcess(address, MapSource("/map")), time.monotonic() + 120
    sent, news, still = grid_map(0.0, (400, 400), (3, 399)), None, ros.Vector3(0, 0, 0)
    motion = (
        ros.UncertainPose(pose(1), [0] * 36),
        ros.UncertainTwist(ros.Twist(still, still), [0] * 36),
    )
    try:
        while not isinstance(news, Sighting):
            assert time.monotonic() < deadline and "ended" not in str(news), news
            poses.write(ros.Odometry(header(time.time()), "base_link", *motion))
            if maps.matched:
                maps.write(sent)
            time.sleep(0.2)
            news = reader(50.0) or news
    finally:
        reader.close()
    assert_is_the_plane(news.seen)
    assert news.packed["time"] == news.seen.time < 50
    assert "has ended" in reader(50.0)
