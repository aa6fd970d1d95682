"""Height maps in frames of their own, and what the feet make of them."""

import cmath

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbip
from sbip.control.senses import new_records
from sbip.control.sight import Maps, take_map
from sbip.estimation.alignment import align_by_footfall
from sbip.estimation.support import measure_depth, support_at, unevenness
from sbip.estimation.view import follow_base, seen_at
from tests.control.walking import robot

CELL, SIZE = 0.03, 128
SHIN = -0.15, 0.0, 0.15


def at(r, time, place=0j, heading=0.0):
    r.reading.ticks, r.reading.time = r.reading.ticks + 1, time
    r.estimate.position = place.real, place.imag, 0.3
    r.estimate.heading = cmath.rect(1, heading)
    follow_base(r.reading, r.estimate, r.trail)


def map_of(ground, time=0.0, place=0j, heading=0.0, turn=0.0, origin=0j, lift=0.0):
    """Of `ground(x, y)`, from a base at that pose, in a frame that is turned and moved."""
    base = origin + place * cmath.rect(1, turn)
    corner = base - CELL * SIZE / 2 * (1 + 1j)
    cells = corner + CELL * (np.arange(SIZE) + 1j * np.arange(SIZE)[:, None])
    world = (cells - origin) * cmath.rect(1, -turn)
    half = (heading + turn) / 2
    pose = (base.real, base.imag, 0.3 + lift), (0, 0, np.sin(half), np.cos(half))
    heights = ground(world.real, world.imag) + lift
    return sbip.HeightMap(time, heights, CELL, (corner.real, corner.imag), *pose)


def show(r, seen):
    maps = Maps()
    taken = maps.offer(seen, r)
    while maps.waiting or maps.taking:
        maps.advance(take_map, r)
    return taken


def seeing(ground):
    r = new_records(robot("go2"), None, 500, None)
    at(r, 0.0)
    show(r, map_of(ground))
    return r


def kerb(x, y):
    return 0.15 * (x > 0.5)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(-3, 3), st.complex_numbers(max_magnitude=1e4), st.floats(-50, 50), st.floats(0, 1))
def test_a_late_map_in_any_frame_lands_where_the_ground_is(turn, origin, lift, age):
    r = new_records(robot("go2"), None, 500, None)
    for time in np.arange(0, 1.2, 0.002):
        at(r, time, 0.5 * time + 0.1j, 0.4 * time)
    then = r.reading.time - age
    slope = map_of(
        lambda x, y: 0.2 * x - 0.1 * y, then, 0.5 * then + 0.1j, 0.4 * then, turn, origin, lift
    )
    assert show(r, slope)
    for place in (0.6 + 0.1j, 1.2 - 0.5j, -0.3 + 0.9j):
        error = seen_at(r.relief.seen, place) - 0.2 * place.real + 0.1 * place.imag
        assert abs(error) < 0.3 * CELL


def test_noise_is_measured_and_averaged_away_and_an_edge_stays_sharp():
    r, random = seeing(kerb), np.random.default_rng(0)

    def noisy(x, y):
        heights = kerb(x, y) + random.normal(0, 0.01, x.shape)
        return np.where(random.random(x.shape) < 0.05, np.nan, heights)

    for n in range(1, 9):
        at(r, 0.1 * n)
        show(r, map_of(noisy, 0.1 * n, turn=0.5))
    xs = np.r_[np.linspace(-1, 0.5 - 1.5 * CELL, 60), np.linspace(0.5 + 1.5 * CELL, 1.3, 40)]
    errors = np.array([seen_at(r.relief.seen, x + 0.2j) - kerb(x, 0) for x in xs])
    assert r.relief.seen.noise == pytest.approx(0.01, rel=0.25)
    assert errors.std() < 0.004 and np.abs(errors).max() < 0.015


def test_ground_that_is_hidden_now_is_remembered_and_follows_the_drift_in_height():
    r = seeing(kerb)
    at(r, 0.1)
    show(r, map_of(lambda x, y: np.where(np.hypot(x, y) < 0.4, np.nan, kerb(x, y) + 0.005), 0.1))
    assert seen_at(r.relief.seen, 0.1j) == pytest.approx(0.005, abs=1e-6)


def test_a_shadow_does_not_shrink_as_maps_jitter():
    def ledge(edge):
        return lambda x, y: np.where(x > edge, np.nan, 0.0 * x)

    r = seeing(ledge(0.5))
    for n, edge in enumerate((0.53, 0.5, 0.5), 1):
        at(r, 0.1 * n)
        show(r, map_of(ledge(edge), 0.1 * n))
    xs = np.arange(0.4, 0.6, 0.002)
    known = [np.isfinite(seen_at(r.relief.seen, complex(x))) for x in xs]
    assert known == [np.isfinite(seen_at(seeing(ledge(0.5)).relief.seen, complex(x))) for x in xs]


def test_what_is_left_behind_does_not_come_round_again():
    r, span = seeing(kerb), SIZE * new_records(robot("go2"), None, 500, None).body.height / 12
    at(r, 0.1, complex(span))
    show(r, map_of(lambda x, y: np.nan * x, 0.1, complex(span)))
    assert np.isnan([seen_at(r.relief.seen, place) for place in (1 + 0j, 1 + span + 0j)]).all()


@pytest.mark.parametrize("age", [2.5, -0.5])
def test_a_map_on_another_clock_is_refused(age):
    r = new_records(robot("go2"), None, 500, None)
    at(r, 10.0)
    assert not show(r, map_of(kerb, 10.0 - age))
    assert np.isnan(seen_at(r.relief.seen, 0j))


def test_a_plane_is_even_until_it_is_too_steep_and_a_kerb_is_as_uneven_as_it_is_high():
    def uneven(ground, place):
        return unevenness(seeing(ground).relief.seen, place, 0.06, 0.0)

    assert uneven(lambda x, y: 0.4 * x, 0.3 + 0j) < 0.4 * 2 * CELL
    assert uneven(lambda x, y: 2.0 * x, 0.3 + 0j) > 0.1
    assert uneven(kerb, 0.47 + 0j) == pytest.approx(0.15, abs=1e-6)


def test_the_depth_of_grass_is_carried_to_grass_and_not_to_bare_ground():
    r = seeing(kerb)
    for mark, site in enumerate((0.2 + 0j, 0.7 + 0j)):  # both feet found the floor at zero
        r.relief.site[mark], r.relief.leg[mark], r.relief.count = site, 3, mark + 1
        measure_depth(mark, r.body, r.relief)
    for place in (0.4 + 0j, 0.6 + 0j, 1.2 + 0j):
        assert support_at(r.body, r.relief, 0, place) == pytest.approx(0, abs=0.015)


def test_another_legs_small_error_is_not_taken_for_cover():
    r = seeing(kerb)
    for mark, (leg, site, top) in enumerate([(2, 0.2 + 0j, 0.0), (0, 0.7 + 0j, 0.135)]):
        r.relief.site[mark], r.relief.leg[mark], r.relief.top[mark] = site, leg, top
        r.relief.footprint[leg], r.relief.count = mark, mark + 1
        measure_depth(mark, r.body, r.relief)
    assert support_at(r.body, r.relief, 2, 0.7 + 0j) == pytest.approx(0.15, abs=0.004)
    assert support_at(r.body, r.relief, 0, 0.7 + 0j) == pytest.approx(0.135, abs=0.004)


def land(r, x, height):
    align_by_footfall(complex(x), height, SHIN, 0.033, r.body, r.relief.seen, r.relief.alignment)


@pytest.mark.parametrize("offset", [0.0, 0.1, -0.1])
def test_footfalls_on_stairs_find_how_far_the_maps_are_off(offset):
    def stairs(x):
        return 0.15 * np.floor(x / 0.3)

    r = seeing(lambda x, y: stairs(x - offset))
    for x in np.arange(0.05, 1.3, 0.07):
        land(r, x, stairs(x))
    assert r.relief.seen.shift == pytest.approx(offset, abs=0.025)


@pytest.mark.parametrize("offset", [0.0, 0.1, -0.1])
def test_a_foot_that_hangs_by_its_shin_on_an_edge_is_not_taken_for_one_on_the_tread(offset):
    def stairs(x):
        return -0.15 * np.floor(x / 0.3)

    r = seeing(lambda x, y: stairs(x - offset))
    for x in np.arange(0.05, 1.3, 0.07):
        land(r, x, stairs(x) + max(0.15 - x % 0.3 * SHIN[2] / -SHIN[0], 0))
    assert r.relief.seen.shift == pytest.approx(offset, abs=CELL)


@pytest.mark.parametrize(
    ("field", "value"),
    [("heights", [1, 2]), ("cell", 0), ("origin", [0, np.nan]), ("base_orientation", [0, 0, 0, 2])],
)
def test_a_misshapen_map_is_refused_by_the_field_at_fault(field, value):
    fields = {"time": 0, "heights": [[0]], "cell": 0.03, "origin": (0, 0)}
    fields |= {"base_position": (0, 0, 0), "base_orientation": (0, 0, 0, 1), field: value}
    with pytest.raises(sbip.InputError, match=field):
        sbip.HeightMap(**fields)
