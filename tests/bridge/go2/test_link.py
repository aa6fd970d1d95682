"""The back end and the stand-in, talking to each other."""

import socket
from xml.etree import ElementTree

import numpy as np
import pytest

from sbip import InputError, JointCommand, RunError
from sbip.bridge.dds.address import Address, resolve
from sbip.bridge.go2 import idl
from sbip.bridge.go2.standin import Link
from sbip.bridge.go2.translate import MOTORS, CommandEncoder
from sbip.bridge.go2.wire import LOW_STATE
from tests.bridge.rig import Participant, Rig, hanging, postures

SWITCH, SPORT = "rt/api/motion_switcher/", "rt/api/sport/"


def hold(joints):
    zero = np.zeros(12)
    return JointCommand(joints, zero, zero + 40, zero + 2, zero)


def connected(**options):
    rig = Rig(**options)
    rig.backend.reset()
    return rig


def with_code(code, api):
    def tamper(response):
        if response.header.identity.api_id == api:
            response.header.status.code = code
        return response

    return tamper


def test_a_standing_robot_is_laid_down_before_it_is_released():
    rig = connected(plant=hanging(postures().standing))
    rig.backend.engage()
    calls = rig.calls()
    assert [call[1:] for call in calls] == [
        ("motion_switcher", 1001),
        ("sport", 1005),
        ("motion_switcher", 1003),
        ("motion_switcher", 1001),
    ]
    state = next(data for time, data in rig.traffic["rt/lowstate"] if time >= calls[2][0])
    assert LOW_STATE.decode(state)["motor_state"]["q"][:12] == pytest.approx(
        postures().folded[MOTORS], abs=0.01
    )
    assert rig.standin.mode == "" and not rig.traffic["rt/lowcmd"]


@pytest.mark.parametrize(
    ("topic", "tamper", "message"),
    [
        (SWITCH + "request", lambda _: None, "motion_switcher did not answer call 1001"),
        (SPORT + "request", lambda _: None, "sport did not answer call 1005"),
        (SPORT + "response", with_code(3202, 1005), "refused call 1005 with code 3202"),
        (SWITCH + "response", with_code(7002, 1001), "refused call 1001 with code 7002"),
        (SWITCH + "response", lambda r: idl.Response(r.header, "[]", []), "named no mode"),
        (
            SWITCH + "response",
            lambda r: idl.Response(r.header, '{"name": "ai"}', []) if r.data else r,
            "refused call 1005|still active",
        ),
    ],
)
def test_a_failed_release_sends_no_command(topic, tamper, message):
    rig = connected(plant=hanging(postures().standing))
    rig.tamper[topic] = tamper
    with pytest.raises(RunError, match=message):
        rig.backend.engage()
    rig.backend.step(postures().damping)
    assert not rig.traffic["rt/lowcmd"]


def test_a_lying_robot_may_refuse_to_lie_down():
    rig = connected()
    rig.tamper[SPORT + "response"] = with_code(3202, 1005)
    rig.backend.engage()
    assert rig.standin.mode == ""


@pytest.mark.parametrize("code", [0, 7002])
def test_a_busy_switcher_is_asked_once_and_then_watched(code):
    rig = connected()

    def slow(response):
        asked = [time for time, _, api in rig.calls() if api == 1003]
        if asked and rig.time < asked[0] + 4:
            response.header.status.code, response.data = code, '{"name": "ai"}'
        return response

    rig.tamper[SWITCH + "response"] = slow
    rig.backend.engage()
    assert [api for *_, api in rig.calls()].count(1003) == 1 and rig.time > 5


def test_a_robot_that_stays_standing_is_not_released():
    rig = connected(plant=hanging(postures().standing))
    rig.plant.sdk.exchange = lambda _: setattr(rig.plant.sdk, "microseconds", rig.ticks * 2000)
    with pytest.raises(RunError, match="did not lie down"):
        rig.backend.engage()
    assert rig.standin.mode == "normal"


def test_a_lost_request_is_sent_again():
    rig = connected()
    rig.tamper[SWITCH + "request"] = lambda request: request if rig.time > 0.8 else None
    rig.backend.engage()
    assert rig.standin.mode == ""


@pytest.mark.parametrize("interval", [0.002, 0.5])
def test_it_refuses_to_start_beside_another_publisher(interval):
    rig = connected()
    rival = Participant(rig).writer(idl.COMMANDS)

    def publish():
        while True:
            rival.write(CommandEncoder()(postures().damping))
            yield interval

    rig.script = publish()
    with pytest.raises(RunError, match="another program"):
        rig.backend.engage()


def test_no_robot_is_an_error_that_says_where_to_look():
    rig = Rig()
    rig.standin.tick = lambda: None
    with pytest.raises(RunError, match=r"no robot on the rig.*--interface"):
        rig.backend.reset()


def test_the_stand_in_obeys_only_a_good_crc_after_release_and_holds_it():
    rig, encode = Rig(), CommandEncoder()
    send, first = rig.network.writer(idl.COMMANDS).write, postures().standing

    def joints_after(data):
        send(data)
        rig.network.sleep(0.5)
        return rig.standin.measurement.joint_positions

    assert joints_after(encode(hold(first))) == pytest.approx(postures().folded)
    rig.standin.mode = ""
    assert joints_after(encode(hold(first))) == pytest.approx(first, abs=1e-3)
    assert joints_after(encode(hold(first + 0.3))[:-1] + b"!") == pytest.approx(first, abs=1e-3)
    assert joints_after(encode(hold(first * np.nan))) == pytest.approx(first, abs=1e-3)
    tally = rig.standin.tally
    assert (tally.unreleased_commands, tally.commands, tally.bad_commands) == (1, 1, 2)


def test_the_link_loses_and_delays_what_it_is_told_to():
    rig = connected(link=Link(delay=0.01), released=True)
    rig.backend.engage()
    start, target = rig.time, hold(postures().standing)
    while not rig.backend.step(target).joint_torques.any():
        pass
    assert rig.time - start == pytest.approx(0.01 + 2 * 0.002)

    rig = connected(link=Link(loss=0.2), released=True)
    rig.backend.engage()
    for _ in range(1000):
        rig.backend.step(target)
    assert len(rig.traffic["rt/lowstate"]) / rig.ticks == pytest.approx(0.8, abs=0.03)
    assert rig.standin.tally.commands == pytest.approx(800, abs=40)


def test_a_corrupt_state_is_dropped_if_the_robot_sets_its_crc():
    rig = connected()
    before = rig.backend.step(postures().damping)
    rig.tamper["rt/lowstate"] = lambda data: data[:90] + b"\xff" + data[91:]
    assert rig.backend.step(postures().damping) is before
    assert rig.backend.bad_states == 1


def test_a_simulator_that_sets_neither_tick_nor_crc_works():
    rig = Rig()

    def blank(data):
        message = LOW_STATE.decode(data)
        message["tick"] = 0
        return LOW_STATE.encode(message)[:-4] + bytes(4)

    rig.tamper["rt/lowstate"] = blank
    rig.backend.reset()
    times = [rig.backend.step(postures().damping).time for _ in range(3)]
    assert times == pytest.approx([0.002, 0.004, 0.006])


def test_the_default_address_cannot_reach_a_robot():
    address = resolve()
    settings = ElementTree.fromstring(address.configuration)
    assert address.interface in ("lo", "lo0") and address.domain == 1
    assert settings.find(".//NetworkInterface").get("multicast") == "false"
    assert settings.find(".//AllowMulticast").text == "false"
    assert [peer.get("Address") for peer in settings.iter("Peer")] == ["127.0.0.1"]


def test_an_interface_is_named_in_full_and_stays_text(monkeypatch):
    monkeypatch.setattr(socket, "if_nameindex", lambda: [(1, "lo"), (2, 'a"<b')])
    assert resolve('a"<b') == Address('a"<b', 0)
    settings = ElementTree.fromstring(resolve('a"<b').configuration)
    assert settings.find(".//NetworkInterface").get("name") == 'a"<b'
    with pytest.raises(InputError, match="choose from: lo, a"):
        resolve("eth9")
