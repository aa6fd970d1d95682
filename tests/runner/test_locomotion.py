from dataclasses import replace
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sbip
from sbip.control.telemetry import TELEMETRY
from sbip.runner.viewer import scene
from sbip.scenario import scenario_from_table
from sbip.sim.settings import Start, Terrain
from tests.sim.rig import LIMP, ZERO, Hold, simulate


def scenario(**table):
    ground = {"stiffness": 1500, "damping": 50}
    return scenario_from_table({"robot": "go2", "duration": 0.5, "ground": ground} | table, "test")


def test_each_row_holds_what_the_controller_saw_and_said():
    controller, reports = Hold(), []
    log = sbip.run(scenario(command={"forward": 0.3}), controller, progress=reports.append)
    np.testing.assert_array_equal(log["time"], np.arange(201) / 400)
    np.testing.assert_array_equal(log["q"], [state.q for state, _ in controller.seen])
    assert (log["command"] == [0.3, 0, 0]).all()
    assert (log["command_kp"] == controller.command.kp).all()
    assert log.meta["outcome"]["status"] == "completed"
    assert reports == sorted(reports) and reports[-1] == 0.5


def test_a_saved_log_repeats_its_run_exactly(tmp_path):
    first = scenario(
        seed=7,
        ground={"material": "sand", "roughness": 0.01, "patches": [{"y_min": 0, "friction": 0.3}]},
        controller={"state": "estimated"},
        sensors={"gyro_noise": 0.01, "joint_position_noise": 0.01, "foot_forces": "working"},
        drives={"gain_error": 0.1},
        pushes=[{"time": 0.1, "lateral": 0.3}],
    )
    controller = Hold()
    log = sbip.load_log(sbip.run(first, controller).save(tmp_path / "run.npz"))
    again = sbip.run(scenario_from_table(log.meta["scenario"], "log"), Hold())
    assert again.meta == log.meta
    assert {"sbip", "source", "pin"} <= log.meta["versions"].keys()
    for name in log.channels.keys() - {"tick_time"}:
        np.testing.assert_array_equal(again[name], log[name])
    gyro = [measurement.angular_velocity for measurement, _ in controller.seen]
    np.testing.assert_array_equal(log["measured_angular_velocity"], gyro)


def test_the_schedule_reaches_the_controller_and_its_telemetry_the_log():
    class Obedient(Hold):
        gait, pose, telemetry = "trot", sbip.Pose(), np.zeros(1, TELEMETRY)

        def step(self, observation, velocity):
            self.telemetry["planned_zmp"] = self.gait == "walk", self.pose.height
            return super().step(observation, velocity)

    schedule = [
        {"time": 0.1, "gait": "walk", "velocity": {"yaw": 1}},
        {"time": 0.2, "pose": {"height": -0.05}},
    ]
    log = sbip.run(scenario(schedule=schedule), Obedient())
    time = log["time"]
    np.testing.assert_array_equal(log["planned_zmp"].T, [time >= 0.1, -0.05 * (time >= 0.2)])
    np.testing.assert_array_equal(log["command"][:, 2], time >= 0.1)


def test_a_fall_ends_the_run():
    log = sbip.run(scenario(duration=5), SimpleNamespace(step=lambda *_: LIMP))
    assert log.meta["outcome"]["reason"] == "the trunk reached the ground"
    assert log["trunk_clearance"][-1] <= 1e-4 < log["trunk_clearance"][:-1].min()
    assert sbip.kpis(log)["fell"] is True


def test_a_fault_is_recorded_with_its_reason():
    class Faulty(Hold):
        def step(self, observation, velocity):
            self.status = SimpleNamespace(fault="stale IMU" if observation.time >= 0.25 else None)
            return super().step(observation, velocity)

    outcome = sbip.run(scenario(), Faulty()).meta["outcome"]
    assert (outcome["status"], outcome["fault"], outcome["fault_time"]) == (
        "fault",
        "stale IMU",
        0.25,
    )


@pytest.mark.parametrize(
    ("command", "pushes", "status"),
    [
        (None, [], "fault"),
        (sbip.JointCommand(ZERO, ZERO, ZERO, ZERO, ZERO + np.nan), [], "fault"),
        (LIMP, [{"time": 0.01, "upward": 20, "duration": 0.001}] * 2000, "blew_up"),
    ],
)
def test_a_run_that_breaks_down_is_not_called_a_fall(command, pushes, status):
    log = sbip.run(scenario(pushes=pushes), SimpleNamespace(step=lambda *_: command))
    assert log.meta["outcome"]["status"] == status
    assert sbip.kpis(log)["fell"] is False


def test_a_payload_that_the_ground_cannot_bear_is_a_fall_at_once():
    log = sbip.run(scenario(ground={"stiffness": 200}, payload={"mass": 16}), Hold())
    assert (len(log), sbip.kpis(log)["fell"]) == (1, True)


def test_the_logged_skeleton_puts_the_feet_where_they_were():
    log = sbip.run(scenario(robot="anymal_c", duration=0.05), Hold("anymal_c"))
    q, skeleton = log["q"][-1], log.meta["robot"]["skeleton"]
    frames = {-1: (q[:3], Rotation.from_quat(q[3:7]).as_matrix())}
    for index, joint in enumerate(skeleton["joints"]):
        origin, axes = frames[joint["parent"]]
        turn = Rotation.from_rotvec(q[7 + index] * np.array(joint["axis"])).as_matrix()
        frames[index] = origin + axes @ joint["position"], axes @ joint["rotation"] @ turn
    feet = [
        frames[f["parent"]][0] + frames[f["parent"]][1] @ f["position"] for f in skeleton["feet"]
    ]
    np.testing.assert_allclose(feet, log["foot_position"][-1], atol=1e-9)


def test_the_viewer_shows_the_ground_that_is_simulated():
    ground = Terrain(slope_deg=10, slope_direction_deg=30)
    simulation = simulate(ground=ground, start=Start(position=(3, -2), height=4))
    model = scene(simulation)
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    drop = mujoco.mj_rayHfield(model, data, 0, np.array([5.01, 1.02, 20]), np.array([0, 0, -1.0]))
    assert 20 - drop == pytest.approx(simulation.relief.height(5.01, 1.02), abs=1e-4)


def test_a_name_is_not_a_scenario():
    with pytest.raises(sbip.InputError, match="load_scenario"):
        sbip.run("go2_soft")


def test_a_controller_that_raises_leaves_its_log():
    class NeedsSensors(Hold):
        def step(self, observation, velocity):
            return (
                observation.orientation
                if observation.time >= 0.1
                else super().step(observation, velocity)
            )

    log = sbip.run(scenario(), NeedsSensors())
    outcome = log.meta["outcome"]
    assert (outcome["status"], outcome["fault_time"], len(log)) == ("fault", 0.1, 41)
    assert "AttributeError" in outcome["reason"] and "test_locomotion.py:" in outcome["reason"]
    assert 'controller.state = "estimated"' in outcome["reason"]
    assert "observation.orientation" in log.meta["traceback"]


def test_an_arms_controller_that_raises_leaves_its_log():
    log = sbip.run(sbip.load_scenario("ur5_press"), SimpleNamespace(step=lambda *_: 1 / 0))
    assert (len(log), log.meta["controller"]) == (1, "SimpleNamespace")
    assert "ZeroDivisionError" in log.meta["outcome"]["reason"]


def test_a_controller_is_reset_but_keeps_the_gait_and_pose_that_it_was_given():
    controller = sbip.LocomotionController(sbip.load_robot("go2"))
    controller.gait, controller.pose = "stand", sbip.Pose(height=-0.03)
    first, second = (sbip.run(scenario(command={"forward": 0.3}), controller) for _ in range(2))
    np.testing.assert_array_equal(first["q"], second["q"])
    assert (controller.gait, controller.pose.height) == ("stand", -0.03)
    assert first["planned_contacts"].all()


def test_one_bad_command_is_ridden_through_and_gains_are_limited_as_on_the_bridge():
    def run(kd, glitch):
        class Mine(Hold):
            def step(self, observation, velocity):
                command = replace(super().step(observation, velocity), kd=ZERO + kd)
                return (
                    replace(command, torque=ZERO + np.nan)
                    if observation.time == glitch
                    else command
                )

        return sbip.run(scenario(duration=0.2), Mine())

    wild, tame = run(kd=-5, glitch=0.1), run(kd=0, glitch=None)
    assert wild.meta["outcome"]["status"] == "completed"
    np.testing.assert_array_equal(wild["torque"], tame["torque"])


def test_any_telemetry_is_logged_unless_it_would_hide_a_channel():
    controller = Hold()
    controller.telemetry = np.full(1, 3, [("phase", float), ("mood", np.uint8, 2)])
    assert sbip.run(scenario(duration=0.01), controller)["mood"].tolist() == [[3, 3]] * 5
    controller.telemetry = np.zeros(1, [("torque", float)])
    with pytest.raises(sbip.InputError, match="channel 'torque' already"):
        sbip.run(scenario(), controller)
