"""The stand-in's lidar, the bridge and the controller together; and the motors' heat."""

import numpy as np
import pinocchio as pin
import pytest

import sbip
from sbip.bridge.dashboard import lines_of
from sbip.bridge.go2.lidar import Lidar
from sbip.bridge.go2.standin import Link
from sbip.bridge.go2.vitals import Condition
from sbip.bridge.maps.listener import Listener
from sbip.bridge.maps.process import on_clock
from sbip.bridge.maps.source import MapSource
from sbip.bridge.replay import replay
from sbip.bridge.serve import lying_go2
from sbip.core.maps import calls_of_see, unpack_map
from tests.bridge.rig import Holder, Participant, Rig, go2

WORLD = {"ground.blocks": {"height": 0.15, "start": 1.5}, "sight": {"drift": 0, "until": 6.0}}
WORLD["start.heading_deg"] = -25  # along an axis of the map, which soonest shows its order


class Seeing(Holder):
    """Its command shows what it was told."""

    told = 0.0

    def see(self, seen):
        self.told += 1e-3 * (seen.time + np.nansum(seen.heights))

    def spare_motors(self, temperatures):
        self.told += 1e-4 * temperatures.sum()

    def step(self, observation, velocity):
        command = super().step(observation, velocity)
        command.torque = command.torque + np.sin(self.told)
        return command


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    scenario = sbip.Scenario(robot="go2", realistic=True).with_values(WORLD)
    rig = Rig(plant := lying_go2(sbip.load_robot("go2"), scenario), first=Condition(100, 70))
    rig.controller, rig.shown, rig.path = sbip.LocomotionController(go2(), rate=500), [], []
    lidar = Lidar(Participant(rig), plant, scenario.sight, Link())
    listener = Listener(Participant(rig), MapSource())

    def script():
        while True:
            lidar.tick()
            rig.path.append((plant.time, *plant.state.q[:7]))
            yield

    def maps(now):
        rig.lead = plant.time - now - 0.002  # a state goes out a period after it was true
        return on_clock(listener.poll(), now - rig.time)

    rig.script = script()
    rig.drive(
        tmp_path_factory.mktemp("walk"),
        arm=True,
        velocity=sbip.Velocity(0.3),
        duration=4.0,
        meta={"controller": {"rate": 500}},
        maps=maps,
        show=rig.shown.append,
    )
    rig.maps = [unpack_map(call[2]) for call in calls_of_see(rig.log.meta)]
    return rig


def test_the_maps_show_the_ground_where_it_is_and_the_base_when_they_were_true(walk):
    assert walk.outcome.fault is None and len(walk.maps) > 5
    times, *path = np.array(walk.path).T
    times -= walk.lead
    true = np.array(
        [[np.interp(seen.time, times, axis) for axis in path[:3]] for seen in walk.maps]
    )
    believed = np.array([seen.base_position for seen in walk.maps])
    gone = [np.linalg.norm(each - each[0], axis=1) for each in (true, believed)]
    assert gone[0][-1] > 0.1 and gone[1] == pytest.approx(gone[0], abs=0.004)
    seen, q = walk.maps[-1], np.array(walk.path)[np.abs(times - walk.maps[-1].time).argmin(), 1:]
    back = pin.XYZQUATToSE3(q) * pin.XYZQUATToSE3([*believed[-1], *seen.base_orientation]).inverse()
    rows, columns = np.nonzero(~np.isnan(seen.heights))
    cells = np.c_[seen.origin + seen.cell * np.c_[columns, rows], seen.heights[rows, columns]]
    x, y, z = (cells @ back.rotation.T + back.translation).T
    ground = walk.plant.relief.height(x, y)
    assert np.mean(ground > 0.05) > 0.05 and np.percentile(np.abs(z - ground), 90) < 0.03


def test_the_operator_is_told_when_maps_are_in_doubt_come_and_stop(walk):
    told = [line for line in walk.lines if "map" in line]
    assert "may be transposed" in told[0] and "maps come" in told and "blind" in told[-1]
    health = [lines_of(each, 0.4)[1] for each in walk.shown]
    assert health[0].startswith("no maps") and any("maps/s" in line for line in health)


def test_its_log_replays_exactly(walk):
    assert replay(walk.log, 0.0).first_difference is None


@pytest.mark.parametrize("without", [None, "maps", "temperatures"])
def test_a_replay_needs_the_maps_and_the_temperatures_which_even_a_journal_has(
    without, tmp_path, monkeypatch
):
    monkeypatch.setattr("sbip.bridge.recorder.MAX_BYTES", 0)
    rig, random = Rig(), np.random.default_rng(0)
    rig.controller = Seeing()

    def maps(now):
        if rig.ticks % 50 == 0:
            heights = random.normal(size=(40, 30))
            return sbip.HeightMap(now - 0.1, heights, 0.05, (0, 0), (0, 0, 0), (0, 0, 0, 1))
        return None

    assert rig.drive(tmp_path, arm=True, duration=0.6, maps=maps).log.suffix == ".journal"
    if without == "maps":
        rig.log.meta["calls"] = [call for call in rig.log.meta["calls"] if call[1] != "see"]
    elif without:
        del rig.log.meta["spares_motors"]  # as in an older log
    assert (replay(rig.log, 0.0, Seeing()).first_difference is None) == (without is None)


def test_maps_are_refused_for_a_controller_that_cannot_see(tmp_path):
    with pytest.raises(sbip.InputError, match="see method"):
        Rig().drive(tmp_path, maps=lambda _: None)
