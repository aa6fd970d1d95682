import mujoco
import numpy as np
import pinocchio as pin
import pytest
from scipy.integrate import solve_ivp

import sbip
from sbip.sim.model import mujoco_spec
from sbip.sim.settings import Payload, Push, Start, Terrain
from sbip.sim.simulator import BadCommand, BlowUp
from tests.sim.rig import (
    LIMP,
    ROBOTS,
    ZERO,
    block,
    holding,
    lift,
    mass_of,
    robot_named,
    simulate,
    trace,
)

G = 9.81
GROUNDS = [
    ("anymal_c", 1750, 75),
    ("anymal_c", 1750, 150),
    ("anymal_c", 1e6, 300),
    ("go2", 800, 40),
    ("go2", 2e4, 100),
    ("solo12", 100, 5),
    ("solo12", 1e6, 50),
]


def dropped_mass(time, mass, stiffness, damping, height):
    """Sinkage in closed form, and whether the first contact still lasts."""
    t = time - np.sqrt(2 * height / G)
    speed, rest, decay = np.sqrt(2 * G * height), mass * G / stiffness, damping / (2 * mass)
    root = -decay + 1j * np.sqrt(stiffness / mass - decay**2)
    swing = (-rest - 1j * (speed - decay * rest) / root.imag) * np.exp(root * np.maximum(t, 0))
    force = stiffness * (rest + swing.real) + damping * (root * swing).real
    sinkage = np.where(t < 0, G * time**2 / 2 - height, rest + swing.real)
    return sinkage, np.cumsum((t > 0) & (force < 0)) == 0


@pytest.mark.parametrize(("name", "stiffness", "damping"), GROUNDS)
def test_a_robot_set_down_sinks_by_its_weight_over_the_stiffness(name, stiffness, damping):
    simulation = simulate(name, ground=Terrain(stiffness=stiffness, damping=damping))
    command, q = holding(simulation), simulation.state.q
    expected = simulation.robot.mass * G / (4 * stiffness)
    q[2] += expected / 2
    simulation.place(q)
    sinkage = trace(simulation, 2.5 if stiffness < 1e5 else 0.5, command)["sinkage"]
    assert sinkage[-20:].mean() == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("name", "stiffness", "damping"), GROUNDS)
def test_a_dropped_mass_follows_the_closed_form(name, stiffness, damping):
    simulation = block(name, ground=Terrain(stiffness=stiffness, damping=damping))
    mass, height = mass_of(simulation), 0.02
    # The same substep, seen one at a time. MuJoCo's velocity is that of half a step ago.
    simulation = block(name, 1 / simulation.timestep, 1, ground=simulation.setup.ground)
    lift(simulation, height, velocity=(0, 0, G * simulation.timestep / 2))
    rows = trace(simulation, 0.065 + 6 * np.sqrt(mass / stiffness))
    expected, holds = dropped_mass(rows["time"], mass, 4 * stiffness, 4 * damping, height)
    error = rows["sinkage"].mean(axis=1) - expected
    assert expected[holds].argmax() < holds.sum() - 1
    assert np.abs(error[holds]).max() < 0.01 * expected[holds].max()


@pytest.mark.parametrize("name", ROBOTS)
def test_rigid_ground_stops_a_drop_dead(name):
    simulation = block(name)
    lift(simulation, 0.05)
    sinkage = trace(simulation, 0.3)["sinkage"]
    assert sinkage.max() < 2e-3
    assert np.abs(sinkage[60:]).max() < 2e-4


@pytest.mark.parametrize("name", ROBOTS)
def test_mujoco_and_pinocchio_have_the_same_dynamics(name):
    robot, random = robot_named(name), np.random.default_rng(0)
    model = mujoco_spec(robot).compile()
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    data = mujoco.MjData(model)
    for _ in range(5):
        q = pin.integrate(robot.model, robot.standing, random.normal(size=18))
        v, torque = random.normal(size=(2, 18)) * 3
        torque[:6] = 0
        rotation = pin.Quaternion(q[3:7]).matrix()
        data.qpos = np.r_[q[:3], q[6], q[3:6], q[7:]]
        data.qvel, data.qfrc_applied = np.r_[rotation @ v[:3], v[3:]], torque
        mujoco.mj_forward(model, data)
        expected = pin.aba(robot.model, robot.model.createData(), q, v, torque)
        expected[:3] = rotation @ (expected[:3] + np.cross(v[3:6], v[:3]))
        np.testing.assert_allclose(data.qacc, expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(("name", "stiffness", "damping"), [GROUNDS[0], GROUNDS[3], GROUNDS[5]])
def test_it_agrees_with_explicit_forces_integrated_in_pinocchio(name, stiffness, damping):
    ground = Terrain(stiffness=stiffness, damping=damping, friction=10, shear_compliance=1)
    simulation = simulate(name, ground=ground)
    robot, start = simulation.robot, simulation.state.q
    command = holding(simulation, np.random.default_rng(1).uniform(-0.05, 0.05, 12))
    command.kp, command.kd = command.kp / 3, command.kd / 3
    model, data = robot.model, robot.model.createData()
    frames, arm = [model.getFrameId(foot) for foot in robot.feet], [0, 0, -robot.foot_radius]

    def motion(_, state):
        step, v, shear = state[:18], state[18:36], state[36:].reshape(4, 2)
        q, load, sliding = pin.integrate(model, start, step), np.zeros(18), []
        load[6:] = command.torque + command.kp * (command.position - q[7:]) - command.kd * v[6:]
        pin.computeJointJacobians(model, data, q)
        pin.updateFramePlacements(model, data)
        for frame, stretch in zip(frames, shear, strict=True):
            jacobian = pin.getFrameJacobian(model, data, frame, pin.LOCAL_WORLD_ALIGNED)
            jacobian = jacobian[:3] - pin.skew(np.array(arm)) @ jacobian[3:]
            offset = np.r_[stretch, data.oMf[frame].translation[2] - robot.foot_radius]
            load -= jacobian.T @ (stiffness * offset + damping * jacobian @ v)
            sliding.extend((jacobian @ v)[:2])
        rate = np.linalg.solve(pin.dIntegrate(model, start, step, pin.ARG1), v)
        return np.r_[rate, pin.aba(model, data, q, v, load), sliding]

    rows = trace(simulation, 0.3, command)
    exact = solve_ivp(motion, (0, 0.3), np.zeros(44), t_eval=rows["time"], rtol=1e-5, atol=1e-8)
    expected = exact.y[:18].T
    found = np.array([pin.difference(model, start, q) for q in rows["q"]])
    for part in (slice(0, 3), slice(3, 6), slice(6, 18)):
        assert np.abs(found - expected)[:, part].max() < 0.02 * np.abs(expected[:, part]).max()


@pytest.mark.parametrize("ground", [{}, {"stiffness": 400, "damping": 20}])
class TestFriction:
    def test_feet_do_not_creep_just_inside_the_cone(self, ground):
        simulation = block(ground=Terrain(slope_deg=15, friction=0.3, **ground))
        rows = trace(simulation, 3)[400:]
        assert np.ptp(rows["foot_position"], axis=0).max() < 1e-5

    @pytest.mark.parametrize("direction", [0, 30])
    def test_a_block_slides_as_coulomb_says_without_lifting(self, ground, direction):
        ground = Terrain(slope_deg=20, slope_direction_deg=direction, friction=0.2, **ground)
        simulation, slope = block(ground=ground), np.radians(20)
        rows = trace(simulation, 2)[400:]
        speed = rows["foot_slip"].mean(axis=1)
        expected = G * (np.sin(slope) - 0.2 * np.cos(slope))
        assert np.polyfit(rows["time"], speed, 1)[0] == pytest.approx(expected, rel=0.002)
        load = 4 * rows["sinkage"].mean() * ground.nominal(simulation.robot).stiffness
        assert load == pytest.approx(mass_of(simulation) * G * np.cos(slope), rel=0.005)
        travel = rows["com"][0] - rows["com"][-1]
        assert np.degrees(np.arctan2(travel[1], travel[0])) == pytest.approx(direction, abs=0.5)


def test_shear_compliance_is_a_ratio_to_the_vertical_one():
    ground = Terrain(stiffness=2000, damping=40, shear_compliance=0.5)
    simulation = block(ground=ground, pushes=(Push(time=0, forward=2, duration=2),))
    rows = trace(simulation, 1.5)
    give = rows["foot_velocity"][:, :, 0].mean(axis=1).sum() / 400
    assert give == pytest.approx(0.5 * mass_of(simulation) / (4 * 2000), rel=0.03)


def test_a_push_gives_its_impulse_in_the_heading_frame():
    push = Push(time=0.0113, forward=0.3, lateral=0.5, upward=0.2, duration=0.0371)
    simulation = block(pushes=(push,), start=Start(heading_deg=90))
    q = simulation.state.q
    q[2] += 5
    simulation.place(q)
    velocity = np.diff(trace(simulation, 0.1)["com"][-2:], axis=0)[0] * 400
    np.testing.assert_allclose(velocity, [-0.5, 0.3, 0.2 - G * 0.1], atol=0.007)


def test_a_payload_weighs_on_the_feet_below_it():
    payload = Payload(mass=3, position=(0.15, 0.05, 0.1))
    simulation = simulate(payload=payload)
    now = trace(simulation, 0.5, holding(simulation))[-1]
    robot, forces = simulation.robot, now["foot_force"][:, 2]
    own = pin.centerOfMass(robot.model, robot.model.createData(), now["q"])
    com = (robot.mass * own + 3 * (now["q"][:3] + payload.position)) / (robot.mass + 3)
    assert forces.sum() == pytest.approx((robot.mass + 3) * G, rel=1e-4)
    pressure_centre = forces @ now["foot_position"] / forces.sum()
    np.testing.assert_allclose(pressure_centre[:2], com[:2], atol=1e-4)


@pytest.mark.parametrize("name", ROBOTS)
def test_a_limp_robot_falls_and_comes_to_rest_on_its_trunk(name):
    simulation = simulate(name)
    limits = simulation.robot.torque_limits
    folded = simulate(name, start=Start(lying=True)).state.q[7:]
    fold = sbip.JointCommand(
        folded + (folded - simulation.state.q[7:]) / 10, ZERO, limits, limits / 5, ZERO
    )
    rows = trace(simulation, 2, fold)
    assert simulation.fall == "the trunk reached the ground"
    assert abs(rows["trunk_clearance"][-1]) < 2e-4
    assert np.abs(rows["v"][-1, :6]).max() < 0.02


def test_tipping_over_is_a_fall():
    simulation = block(pushes=(Push(time=0, lateral=3),), ground=Terrain(friction=3))
    trace(simulation, 1)
    assert "tilted" in simulation.fall


@pytest.mark.parametrize("name", ROBOTS)
def test_a_robot_that_starts_lying_has_not_fallen_and_can_stand_up(name):
    simulation = simulate(name, start=Start(lying=True))
    robot, folded = simulation.robot, simulation.state.q[7:]
    rows = trace(simulation, 0.3)
    assert np.abs(rows["trunk_clearance"]).max() < 2e-4
    command = holding(simulation)
    for share in np.linspace(0, 1, 600):
        command.position = folded + share * (robot.standing[7:] - folded)
        simulation.advance(command)
    assert not simulation.fell
    assert simulation.state.q[2] > 0.85 * robot.standing_height


def test_a_blow_up_is_not_a_fall():
    simulation = simulate()
    simulation.place(simulation.state.q, np.full(18, 5e3))
    with pytest.raises(BlowUp, match="blew up"):
        simulation.advance(LIMP)
    assert not simulation.fell


@pytest.mark.parametrize("torque", [np.full(12, np.nan), np.zeros(11)])
def test_a_malformed_command_is_refused(torque):
    with pytest.raises(BadCommand):
        simulate().step(sbip.JointCommand(ZERO, ZERO, ZERO, ZERO, torque))
