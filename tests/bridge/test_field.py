"""What ends a run in the field, the routes, and what the stand-in lets one rehearse."""

import math
import time

import numpy as np
import pytest

import sbip
from sbip.bridge import Limits
from sbip.bridge.go2 import idl
from sbip.bridge.go2.translate import MOTORS
from sbip.bridge.go2.vitals import Condition, Vitals
from sbip.bridge.go2.wire import LOW_STATE
from sbip.bridge.modes import Mode
from sbip.bridge.serve import lying_go2
from sbip.cli import main
from sbip.field.route import Route
from tests.bridge.rig import Rig, go2, hanging, is_damping, postures


@pytest.fixture(autouse=True)
def quick_start(monkeypatch):
    monkeypatch.setattr("sbip.bridge.go2.backend._QUIET", 0.02)


def standing_rig(**options):
    return Rig(hanging(postures().standing), released=True, **options)


def every(nth):
    return lambda data: data if LOW_STATE.decode(data)["tick"] % (2 * nth) == 0 else None


def switch_off(rig):
    rig.standin.message["wireless_remote"] = 0


TROUBLES = {
    "low battery: 20 %": (lambda rig: setattr(rig.standin.vitals, "battery", 20.2), 0.03),
    "FL_calf_joint is at 81 °C": (lambda rig: rig.standin.vitals.temperatures.put(2, 81.2), 0.03),
    "the remote is lost": (switch_off, 3.01),
    "slow sensors: 167 states": (lambda rig: rig.tamper.update({"rt/lowstate": every(3)}), 0.7),
}


@pytest.mark.parametrize("reason", TROUBLES)
def test_it_lies_down_in_good_order_and_is_not_armed_again(reason, tmp_path):
    (inject, delay), rig = TROUBLES[reason], standing_rig()

    def script():
        yield from rig.until("walk")
        rig.onset = rig.time
        inject(rig)

    rig.script = script()
    outcome = rig.drive(tmp_path, arm=True, velocity=sbip.Velocity(0.3), duration=10)
    assert reason in outcome.fault
    assert rig.lines[-4:] == [f"lying down: {outcome.fault}", "stop", "lie down", "passive"]
    assert rig.said[-4][0] - rig.onset == pytest.approx(
        delay, abs=0.4 if "slow" in reason else 0.02
    )
    times, rows = rig.commands()
    assert times[is_damping(rows) & (times > rig.onset)].min() >= rig.said[-1][0]
    assert rig.log["measured_joint_positions"][-1] == pytest.approx(postures().folded, abs=0.05)
    if "remote" not in reason:
        rig.standin.vitals.temperatures.put(2, 81.2 if "°C" in reason else 30)
        assert "not armed: " in rig.drive(tmp_path, arm=True).fault


def test_a_slow_robot_is_not_armed_unless_the_limit_allows(tmp_path):
    rig = standing_rig()
    rig.tamper["rt/lowstate"] = every(2)
    assert "not armed: slow sensors: 250 states" in rig.drive(tmp_path, arm=True).fault
    assert not rig.traffic["rt/lowcmd"]
    assert rig.drive(tmp_path, arm=True, duration=0.1, limits=Limits(state_rate=200)).fault is None


def test_a_simulator_with_no_battery_and_no_remote_is_driven_with_a_warning(tmp_path):
    rig = standing_rig()
    rig.standin.vitals.battery = rig.standin.message["bms_state"]["soc"] = 0
    switch_off(rig)
    assert rig.drive(tmp_path, arm=True, duration=1.5).fault is None
    assert "no remote is heard" in rig.lines[0] and np.isnan(rig.log["battery"]).all()


def test_a_chord_with_start_does_not_arm(tmp_path):
    rig = standing_rig()

    def script():
        yield from rig.until("passive")
        yield from rig.press("L2", "Start")

    rig.script = script()
    rig.drive(tmp_path, duration=0.5)
    assert not rig.traffic["rt/lowcmd"]


def test_the_battery_and_the_motors_follow_their_closed_forms():
    vitals, zero = Vitals(go2(), Condition(battery=50)), np.zeros(12)
    held = sbip.Measurement(0, zero, zero, zero + 6, (0, 0, 0, 1), zero[:3], zero[:3])
    for _ in range(300):
        vitals.advance(held, 1.0)
    heat = np.tile(0.35 * (6 / np.array([0.64, 0.64, 1.23])) ** 2, 4)
    assert vitals.temperatures == pytest.approx(30 + 2 * heat * (1 - 1 / math.e))
    assert vitals.battery == pytest.approx(50 - 100 * (35 + heat.sum()) / 12 / 230)
    vitals.write(message := LOW_STATE.blank())
    assert message["motor_state"]["temperature"][MOTORS] == pytest.approx(
        vitals.temperatures, abs=0.5
    )


def simulated(material, **options):
    values = {"ground.material": material, "start.heading_deg": 90}
    rig = Rig(lying_go2(sbip.load_robot("go2"), sbip.load_scenario("go2_sand", values)), **options)
    rig.controller = sbip.LocomotionController(go2(), rate=500)
    return rig


def test_on_sand_it_stands_up_follows_a_route_and_leaves_a_log_for_every_tool(tmp_path, capsys):
    rig, before = simulated("sand"), time.time()
    outcome = rig.drive(tmp_path, arm=True, route=Route(points=((1, 0), (1, 0.7))), duration=20)
    assert outcome.fault is None and outcome.arrived
    assert rig.lines[-4:] == ["arrived", "stop", "lie down", "passive"]
    assert rig.plant.state.q[:2] == pytest.approx([-0.7, 1], abs=0.15)
    angles = rig.log["measured_joint_positions"]
    assert (angles > go2().lower_limits - 0.02).all() and (angles < go2().upper_limits).all()

    assert before <= rig.log.meta["started"] <= time.time()
    assert rig.log["temperatures"][-1].max() > 30 and rig.log["battery"][0] == 100
    assert main(["replay", str(outcome.log), "--tolerance", "0", "--controller", "sbip"]) == 0
    assert main(["report", str(outcome.log)]) == 0
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(text in page for text in ("Hottest motor", "Electrical energy", "Ground map"))


def test_a_walk_runs_the_battery_down_to_its_stop(tmp_path):
    rig = simulated("firm_sand", first=Condition(battery=20.55))
    outcome = rig.drive(tmp_path, arm=True, velocity=sbip.Velocity(0.4), duration=20)
    assert outcome.fault == "low battery: 20 %" and "walk" in rig.lines
    lowering = np.isin(rig.log["mode"], (Mode.STOP, Mode.LIE_DOWN))
    assert lowering.sum() > 900 and Mode.DAMPING not in rig.log["mode"]


def test_steering_ends_a_route_for_good(tmp_path):
    rig = standing_rig()
    rig.controller.state = sbip.State(0.0, go2().standing, np.zeros(18))

    def script():
        yield from rig.until("walk")
        yield 0.1
        rig.set_remote(right_x=1.0)
        yield 0.1
        rig.set_remote()

    rig.script = script()
    outcome = rig.drive(tmp_path, arm=True, route=Route(points=((9, 0),)), duration=2)
    forward = [velocity.forward for velocity in rig.controller.velocities]
    assert outcome.arrived is False and "the route is given up" in rig.lines
    assert 40 < forward.count(0.5) == np.count_nonzero(forward) < 60


def test_a_route_file_is_checked_before_anything_is_sent(tmp_path, capsys):
    path = tmp_path / "way.toml"
    for text, more, cause in (
        ("[ruote]", [], "has no [route]"),
        ("route = {points = [[1, 0]], speed = 2}", [], "limit of 1.5"),
        ("route.points = [[1, 0]]", ["--forward", "0.2"], "cannot go with"),
    ):
        path.write_text(text)
        assert main(["bridge", "--route", str(path), *more]) == 2
        assert cause in capsys.readouterr().err
    (point,) = Route(points=((3, 3),)).seen_from((3, 1), math.pi / 2).points
    assert point == pytest.approx((2, 0))


def test_both_kinds_of_twist_come_in_and_the_frames_go_out_on_loopback(domain):
    from sbip.bridge import ros
    from sbip.bridge.dds.address import resolve
    from sbip.bridge.dds.network import DomainParticipant, Network, Reader, Topic, Writer

    network = Network(resolve(domain=domain))
    node = ros.Ros(network, go2())
    peer, still = DomainParticipant(domain), ros.Vector3(0, 0, 0)

    def end(kind, channel, **options):
        return kind(peer, Topic(peer, channel.topic, channel.kind), channel, 1, **options)

    def eventually(attempt):
        for tick in range(1000):
            if result := attempt(tick):
                return result
            time.sleep(0.01)

    twists = [ros.Twist(ros.Vector3(speed, 0, 0), still) for speed in (0.25, 0.5)]
    stamped = ros.TwistStamped(ros.Header(ros.Time(1, 2), "base_link"), twists[1])
    for channel, sample, speed in (
        (ros.CMD_VEL, twists[0], 0.25),
        (ros.STAMPED_CMD_VEL, stamped, 0.5),
    ):
        writer = end(Writer, channel)
        assert eventually(lambda _: writer.write(sample) or node.poll()[1] == sbip.Velocity(speed))  # noqa: B023

    reader = end(Reader, ros.TF, reliable=False)
    zero, walker = np.zeros(12), standing_rig().controller
    walker.state = sbip.State(0.0, go2().standing, np.zeros(18))
    readings = zero, zero, zero, (0, 0, 0, 1), zero[:3], zero[:3]
    (heard,) = eventually(
        lambda t: node.publish(sbip.Measurement(t, *readings), walker) or reader.take()
    )
    assert [(t.header.frame_id, t.child_frame_id) for t in heard.transforms] == [
        ("odom", "base_link"),
        ("base_link", "base"),
    ]
    assert heard.transforms[0].transform.translation.z == go2().standing_height


def test_the_stand_in_answers_with_unitrees_codes():
    rig = Rig()
    ask = rig.network.writer(idl.requests("motion_switcher")).write
    for parameter in ('{"name": "normal"}', '{"name": "dance"}', "{"):
        header = idl.RequestHeader(idl.Identity(1, 1002), idl.Lease(0), idl.Policy(0, False))
        ask(idl.Request(header, parameter, []))
    rig.network.sleep(0.02)
    answers = rig.traffic["rt/api/motion_switcher/response"]
    assert [answer.header.status.code for _, answer in answers] == [0, 7004, 7001]
