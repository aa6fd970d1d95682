"""The bytes are checked against Unitree's SDK, because our stand-in would share our mistakes."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from cyclonedds.idl import Endianness
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sbip import JointCommand, Measurement, load_robot
from sbip.bridge.go2 import idl
from sbip.bridge.go2.clock import RobotClock, counts_milliseconds
from sbip.bridge.go2.remote import Remote
from sbip.bridge.go2.translate import CommandEncoder, read_state, write_state
from sbip.bridge.go2.wire import LOW_COMMAND, LOW_STATE, crc
from sbip.robot.sensors import ImuLever

IMU = load_robot("go2").imu_position
CASES = json.loads(Path(__file__).with_name("vectors.json").read_text())["cases"]
STAND, STATE = CASES[1], CASES[3]
each_case = pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])


def channel_of(case):
    return idl.COMMANDS if case["type"].endswith("LowCmd_") else idl.STATES


def plain(record):
    if record.dtype.names is None:
        return record.tolist()
    if record.shape:
        return [plain(each) for each in record]
    return {name: plain(record[name]) for name in record.dtype.names}


def fill(record, fields):
    if record.dtype.names is None:
        record[...] = fields
    else:
        for key, value in enumerate(fields) if record.shape else fields.items():
            fill(record[key, ...] if record.shape else record[key], value)


@each_case
def test_encoding_gives_the_bytes_and_crc_of_the_sdk(case):
    codec = channel_of(case).codec
    message = codec.blank()
    fill(message, case["fields"] | {"crc": 0})
    assert codec.encode(message).hex() == case["cdr_hex"]
    assert crc(bytes.fromhex(case["crc_input_hex"])) == case["crc"]


@each_case
def test_decoding_gives_the_fields_of_the_sdk(case):
    codec, data = channel_of(case).codec, bytes.fromhex(case["cdr_hex"])
    assert plain(codec.decode(data)) == case["fields"]
    assert codec.intact(data)
    assert not codec.intact(data[:100] + bytes([data[100] ^ 1]) + data[101:])


@each_case
@pytest.mark.parametrize("version_2", [False, True])
@pytest.mark.parametrize("order", list(Endianness))
def test_other_cdr_encodings_are_read_too(case, version_2, order):
    kind, data = channel_of(case).kind, bytes.fromhex(case["cdr_hex"])
    fields = kind.__idl__.deserialize(data)
    other = kind.__idl__.serialize(fields, use_version_2=version_2, endianness=order)
    assert kind.deserialize(other).data == data


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.integers(0, 2**32 - 1), min_size=1, max_size=20))
def test_the_crc_is_the_bit_by_bit_one(words):
    remainder = 0xFFFFFFFF
    for word in words:
        remainder ^= word
        for _ in range(32):
            remainder = (remainder << 1 ^ (0x04C11DB7 if remainder >> 31 else 0)) & 0xFFFFFFFF
    assert crc(struct.pack(f"<{len(words)}I", *words)) == remainder


@pytest.mark.parametrize(
    ("channel", "topic", "name", "minimal", "complete"),
    [
        (
            idl.COMMANDS,
            "rt/lowcmd",
            "unitree_go::msg::dds_::LowCmd_",
            "832876ceec9737d69f6ed62a3f63",
            "52cc8eb0d427d692aa2b20a90540",
        ),
        (
            idl.STATES,
            "rt/lowstate",
            "unitree_go::msg::dds_::LowState_",
            "853a99e23d0daa1610b65c526b40",
            "08f239c471d3a27e67e7c7723184",
        ),
    ],
)
def test_type_hashes_are_those_of_the_cpp_sdk(channel, topic, name, minimal, complete):
    info = channel.kind.__idl__.get_type_info()
    assert (channel.topic, channel.kind.__idl__.idl_transformed_typename) == (topic, name)
    assert bytes(info.minimal.typeid_with_size.type_id.equivalence_hash).hex() == minimal
    assert bytes(info.complete.typeid_with_size.type_id.equivalence_hash).hex() == complete


@pytest.mark.parametrize("kind", [idl.Request, idl.Response])
def test_service_types_declare_octets_and_not_uint8(kind):
    members = kind.__idl__.get_type_mapping().identifier_object_pair_complete[0].type_object
    binary = members.complete.struct_type.member_seq[-1].common.member_type_id
    assert binary.seq_sdefn.element_identifier.discriminator == 0x02  # TK_BYTE


def test_a_joint_command_becomes_the_sdks_stand_example():
    zero = np.zeros(12)
    command = JointCommand(np.tile([0, 0.67, -1.3], 4), zero, zero + 60, zero + 5, zero)
    assert CommandEncoder()(command).hex() == STAND["cdr_hex"]


def test_motors_are_sent_in_the_order_fr_fl_rr_rl():
    names = list(load_robot("go2").model.names)[2:]
    theirs = [
        f"{leg}_{j}_joint" for leg in ("FR", "FL", "RR", "RL") for j in ("hip", "thigh", "calf")
    ]
    rows = np.arange(60.0).reshape(5, 12)
    motors = LOW_COMMAND.decode(CommandEncoder()(JointCommand(*rows)))["motor_cmd"]
    for row, field in zip(rows, ("q", "dq", "kp", "kd", "tau"), strict=True):
        assert motors[field][:12].tolist() == [row[names.index(name)] for name in theirs]


def test_a_state_is_read_in_our_order():
    fields, message = STATE["fields"], LOW_STATE.decode(bytes.fromhex(STATE["cdr_hex"]))
    read = read_state(message, 0.0, ImuLever(IMU))
    motors = [fields["motor_state"][slot] for slot in (3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8)]
    assert read.joint_positions.tolist() == [motor["q"] for motor in motors]
    assert read.joint_velocities.tolist() == [motor["dq"] for motor in motors]
    assert read.joint_torques.tolist() == [motor["tau_est"] for motor in motors]
    w, x, y, z = fields["imu_state"]["quaternion"]
    assert read.orientation.tolist() == [x, y, z, w]
    assert Remote.decode(message["wireless_remote"].tobytes()).keys == {"L2", "B"}

    again = LOW_STATE.blank()
    write_state(again, read, ImuLever(IMU))
    for name in ("quaternion", "gyroscope", "accelerometer", "rpy"):
        assert again["imu_state"][name] == pytest.approx(fields["imu_state"][name], abs=1e-5)


def test_the_sticks_are_where_the_sdk_reads_them():
    data = bytearray(40)
    for offset, value in ((4, 0.25), (8, 0.5), (12, 0.75), (20, -1.0)):
        struct.pack_into("<f", data, offset, value)
    assert Remote.decode(data) == Remote(left_x=0.25, right_x=0.5, right_y=0.75, left_y=-1.0)


def test_the_accelerometer_is_moved_to_the_base_origin():
    """The base turns about its fixed origin, so the IMU feels only its own path's curvature."""

    axis, place, step = np.array([2, -1, 2]) / 3, np.array([-0.02557, 0, 0.04232]), 1e-4

    def rotation(time):
        return Rotation.from_rotvec(axis * (3 * time + 20 * time**2))

    lever, message = ImuLever(IMU), LOW_STATE.blank()
    for time in (0.098, 0.1):
        path = [rotation(time + k * step).apply(place) for k in (-1, 0, 1)]
        felt = rotation(time).inv().apply((path[0] - 2 * path[1] + path[2]) / step**2)
        message["imu_state"]["accelerometer"] = felt
        message["imu_state"]["gyroscope"] = axis * (3 + 40 * time)
        read = read_state(message, time, lever)
    assert np.linalg.norm(felt) > 2
    assert read.linear_acceleration == pytest.approx(0, abs=1e-3)


def test_foot_forces_are_sent_in_the_order_fr_fl_rr_rl():
    message, zero = LOW_STATE.blank(), np.zeros(12)
    measured = Measurement(1.5, zero, zero, zero, [0, 0, 0, 1], zero[:3], zero[:3], [1, 2, 3, 4])
    write_state(message, measured, ImuLever(IMU))
    assert (message["foot_force"].tolist(), message["tick"]) == ([2, 1, 4, 3], 1500)


@pytest.mark.parametrize(
    ("step", "interval", "trusted"),
    [
        (2, 0.002, True),
        (1, 0.001, True),
        (2, 0.02, True),
        (0, 0.002, False),
        (1, 0.002, False),
        (2000, 0.002, False),
    ],
)
def test_a_tick_is_trusted_only_if_it_counts_milliseconds(step, interval, trusted):
    ticks = [(2**32 - 50 + step * k) % 2**32 for k in range(100)]
    assert counts_milliseconds(ticks, 99 * interval) == trusted


def test_the_clock_survives_wrapping_repeats_and_a_restart():
    clock = RobotClock(True, 2**32 - 2, now=0.0)
    stamps = [clock.stamp(tick, 0.002) for tick in (0, 0, 2**32 - 1, 5000, 5002)]
    assert stamps == [0.002, None, None, 0.003, 0.005]
