"""A standing quadruped presses the ground with its front left foot.

No sensor gives one foot's sinkage, since the base floats on the other three. But pressing with one
foot also loads its diagonal partner and relieves the other two, and that twist of the four feet out
of a plane depends on the joint angles alone, whatever the base does.
"""

import numpy as np
import pinocchio as pin

from sbip.core.errors import RunError
from sbip.core.signals import Array, Measurement
from sbip.probe.stance import PressingStance
from sbip.sim.simulator import Simulation

__all__ = ["FootPress"]

_SETTLING = 1.0
_LEVEL = np.array([0.0, 0, 0, 0, 0, 0, 1])  # a base at the origin
_STICKING = 0.01  # rad/s, below which a joint's dry friction cannot be told
_TRAVEL = 0.03  # of the standing height


class FootPress:
    """Records the twist's share of force and sinkage, which obey the ground's law per foot."""

    def __init__(self, plant: Simulation) -> None:
        self._plant, self._robot = plant, plant.robot
        self._model = model = plant.robot.model.copy()
        model.gravity = pin.Motion.Zero()  # the accelerometer's reading includes it
        self._data, self._feet = model.createData(), [model.getFrameId(f) for f in plant.robot.feet]
        self._seen = plant.reset()
        self._stance = PressingStance(plant.robot, self._seen)
        self.load = float(self._stance.shares.min())
        self.foot_radius = plant.robot.foot_radius
        self.travel = _TRAVEL * plant.robot.standing_height
        self._felt = float(self._stance.shares[0])
        self._agreement = np.zeros(2)
        self._twisted: Array | None = None
        self._find_plane()
        self.mass = self._leg_mass()

    def settle(self) -> None:
        self.run(np.zeros(round(_SETTLING * self._plant.rate)))
        self._find_plane()

    def run(self, extra_forces: Array) -> Array:
        rows = []
        for extra in extra_forces:
            before = self._seen
            self._seen = self._plant.step(self._stance.step(before, extra, self._felt))
            if self._plant.fell:
                raise RunError(f"the robot cannot stand on this ground: {self._plant.fall}")
            rows.append(self._sense(before, self._seen))
        record = np.array(rows)
        self._agreement += extra_forces @ record[:, [0, 3]]
        return record[:, [3 if self.sensor == "foot sensors" else 0, 1, 2]]

    @property
    def sensor(self) -> str:
        """Foot sensors are free of the joints' friction, and are used if they answer the press."""
        from_torques, from_feet = self._agreement
        alive = from_torques > 0 and 0.3 < from_feet / from_torques < 3
        return "foot sensors" if alive else "joint torques"

    def _find_plane(self) -> None:
        feet = self._legs(self._seen.joint_positions)[0]
        axes = np.linalg.svd(feet - feet.mean(axis=0))[2]
        self._normal = axes[2] * np.sign(axes[2, 2])
        twist = np.linalg.svd(np.vstack([np.ones(4), axes[:2] @ feet.T]))[2][3]
        self._twist = twist * np.sign(twist[0]) / abs(twist).sum()
        # From the twist of a foot's centre to the velocity of the point that touches the ground.
        self._to_sole = np.hstack([np.eye(3), pin.skew(self._robot.foot_radius * self._normal)])

    def _leg_mass(self) -> float:
        """The mass behind a foot that moves straight into the ground, as friction makes it."""
        angles, legs = self._seen.joint_positions, self._robot.leg_joints
        moves = np.linalg.solve(self._to_sole @ self._legs(angles)[1], self._normal)
        inertia = pin.crba(self._model, self._data, np.concatenate((_LEVEL, angles)))[6:, 6:]
        masses = [
            move @ inertia[np.ix_(leg, leg)] @ move for move, leg in zip(moves, legs, strict=True)
        ]
        return float(np.mean(masses))

    def _legs(self, angles: Array) -> tuple[Array, Array]:
        """In the base frame: each foot's position, and its 6×3 Jacobian for its own leg."""
        model, data = self._model, self._data
        pin.computeJointJacobians(model, data, np.concatenate((_LEVEL, angles)))
        feet = [pin.updateFramePlacement(model, data, foot).translation for foot in self._feet]
        jacobians = [
            pin.getFrameJacobian(model, data, foot, pin.LOCAL_WORLD_ALIGNED)[:, 6 + joints]
            for foot, joints in zip(self._feet, self._robot.leg_joints, strict=True)
        ]
        return np.array(feet), np.array(jacobians)

    def _sense(self, before: Measurement, seen: Measurement) -> tuple[float, float, float, float]:
        """The force by the joint torques, the sinkage, its rate, and the force by foot sensors."""
        rate, legs = self._plant.rate, self._robot.leg_joints
        # The tachometers lag the encoders by half a step of the simulator's leapfrog.
        angles = seen.joint_positions - seen.joint_velocities * self._plant.timestep / 2
        # The encoders are on the motors, and the links hang behind them by their compliance.
        turning, robot = seen.joint_velocities, self._robot
        rotors = robot.model.armature[6:] * (turning - before.joint_velocities) * rate
        rubbing = (
            robot.dry_friction * np.tanh(turning / _STICKING) + robot.model.damping[6:] * turning
        )
        twisted, self._twisted = (
            self._twisted,
            robot.compliance * (seen.joint_torques - rotors - rubbing),
        )
        angles = angles - self._twisted
        turning = turning - (0 if twisted is None else (self._twisted - twisted) * rate)
        feet, jacobians = self._legs(angles)
        soles = self._to_sole @ jacobians
        speeds = np.sum(self._normal @ soles * turning[legs], axis=1)
        earlier, later = (
            np.concatenate((np.zeros(3), each.angular_velocity, each.joint_velocities))
            for each in (before, seen)
        )
        v, acceleration = (earlier + later) / 2, (later - earlier) * rate
        acceleration[:3] = seen.linear_acceleration
        q = np.concatenate((_LEVEL, angles))
        needed = pin.rnea(self._model, self._data, q, v, acceleration) + self._model.damping * v
        needed[6:] += self._robot.dry_friction * np.tanh(v[6:] / _STICKING)
        from_ground = (needed[6:] - seen.joint_torques)[legs, None]
        forces = np.linalg.solve(soles.transpose(0, 2, 1), from_ground)[..., 0]
        self._felt = float(pin.Quaternion(seen.orientation).matrix()[2] @ forces[0])
        by_feet = 0.0 if seen.foot_forces is None else self._twist @ seen.foot_forces
        twist, normal = self._twist, self._normal
        return twist @ forces @ normal, -twist @ feet @ normal, -twist @ speeds, by_feet
