"""Height maps on their way to a controller, into its log, and back out for a replay."""

import json
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import sbip
from sbip.analysis.sight import Sightings
from sbip.bridge.replay import replay
from sbip.core.maps import calls_of_see, pack_map, unpack_map
from tests.sim.rig import Hold

SCENARIO = sbip.Scenario(robot="go2", duration=0.55, realistic=True).with_values({"sight": {}})


class Looker(Hold):
    """Its commands depend on every number of every map, if it `heeds` them."""

    def __init__(self, heeds=True):
        super().__init__()
        self.maps, self.heeds = [], heeds

    def see(self, seen):
        self.maps.append(seen)
        numbers = np.r_[np.nansum(seen.heights), seen.time, seen.origin, seen.base_position]
        self.command.torque = self.command.torque + self.heeds * np.sin(numbers).sum() / 100


def test_a_saved_log_replays_bit_for_bit_and_its_header_holds_no_map(tmp_path):
    path = sbip.run(SCENARIO, first := Looker()).save(tmp_path / "log.npz")
    assert [seen.time for seen in first.maps] == pytest.approx([0, 0.1, 0.2, 0.3, 0.4])
    assert replay(sbip.load_log(path), 0, Looker()).largest_difference == 0
    assert replay(sbip.load_log(path), 0, Looker(heeds=False)).largest_difference > 0
    with zipfile.ZipFile(path) as archive:
        assert b'"heights"' not in archive.read("sbip.json")


@pytest.mark.parametrize("simulator", ["sbip", "mujoco"])
def test_the_sensor_changes_nothing_else(simulator):
    scenario = SCENARIO.with_values({"simulator": simulator, "duration": 0.25})
    blind = sbip.run(scenario.with_values({"sight": None}), unaware := Looker())
    sighted = sbip.run(scenario, aware := Looker(heeds=False))
    assert (len(unaware.maps), len(aware.maps)) == (0, 2)
    for name in blind.channels.keys() - {"tick_time"}:
        assert np.array_equal(blind[name], sighted[name]), name


def test_a_controller_that_cannot_see_is_told_of_and_one_that_raises_leaves_its_log():
    with pytest.warns(UserWarning, match="Hold has no see method, so it walks blind"):
        assert "calls" not in sbip.run(SCENARIO, Hold()).meta
    broken = Looker(heeds="no number")
    outcome = sbip.run(SCENARIO, broken).meta["outcome"]
    assert (outcome["status"], outcome["time"]) == ("fault", pytest.approx(0.1))


def test_a_policy_and_a_training_environment_do_not_drop_sight_unsaid():
    from sbip.gym.walk import WalkEnv

    notes = SCENARIO.with_values({"controller.policy": "p.toml"}).warnings()
    assert any("a policy cannot see" in note for note in notes)
    with pytest.raises(sbip.InputError, match=r"drop \[sight\]"):
        WalkEnv(SCENARIO)


def test_a_run_too_long_to_replay_keeps_its_maps_for_the_report(monkeypatch):
    monkeypatch.setattr("sbip.runner.locomotion.MAX_ROWS", 55)
    log = sbip.run(SCENARIO, Looker())
    assert log.meta["ticks_per_row"] == 4
    assert log["time"][Sightings(log).rows] == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.5])


def test_maps_past_the_logs_room_are_seen_but_thinned_and_a_replay_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr("sbip.runner.locomotion._MAP_BYTES", 100_000)
    log = sbip.run(SCENARIO.with_values({"duration": 2}), looker := Looker())
    log = sbip.load_log(log.save(tmp_path / "log.npz"))
    kept = [call[2] for call in calls_of_see(log.meta) if call[2:]]
    assert len(looker.maps) == 20 and kept[-1]["time"] > 1.5
    assert 70_000 < sum(len(table["heights"]) for table in kept) <= 100_000
    with pytest.raises(sbip.InputError, match="no room for every height map"):
        replay(log, 0, Looker())


@given(arrays(st.sampled_from([np.float32, np.float64]), array_shapes(min_dims=2, max_dims=2)))
@settings(max_examples=50, derandomize=True, deadline=None)
def test_any_map_comes_back_from_its_text(heights):
    seen = sbip.HeightMap(0.1, heights.T, 0.03, (1 / 3, 2), (3, 4, 5), (0, 0.6, 0, 0.8))
    back = unpack_map(json.loads(json.dumps(pack_map(seen), allow_nan=False)))
    for name in ("time", "heights", "cell", "origin", "base_position", "base_orientation"):
        assert np.array_equal(getattr(back, name), getattr(seen, name), equal_nan=True)


@pytest.mark.parametrize(
    "damage", [{"shape": [4, 5]}, {"shape": [10**9, 10**9]}, {"heights": "AAAA"}, {"cell": None}]
)
def test_a_damaged_map_is_named(damage):
    seen = sbip.HeightMap(0, np.ones((4, 4)), 0.03, (0, 0), (0, 0, 0), (0, 0, 0, 1))
    with pytest.raises(sbip.InputError, match="height map in the log is damaged"):
        unpack_map(pack_map(seen) | damage)
