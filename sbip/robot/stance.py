"""A standing pose from the legs' geometry: knees well bent, feet around the centre of mass."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
import pinocchio as pin

from sbip.core.errors import InputError
from sbip.core.signals import GRAVITY, Array
from sbip.robot.description import Knees
from sbip.robot.geometry import leg_segments
from sbip.robot.legs import Legs, at_zero, joint_axis

# Which way the front and the hind knees point along x, in order of preference.
KNEES: dict[Knees, tuple[int, int]] = {
    "backward": (-1, -1),
    "inward": (-1, 1),
    "forward": (1, 1),
    "outward": (1, -1),
}
# Hip-to-foot distances as shares of the straight leg. The first leaves room to crouch and reach;
# the second spares weak knees; the rest are for legs whose limits allow neither.
_USUAL_EXTENSIONS = (0.75, 0.8)
_OTHER_EXTENSIONS = (0.7, 0.85, 0.65, 0.6, 0.9, 0.5)
_EASY_KNEE_LOAD = 0.6
_WIDEST_STANCE = 0.25  # of the leg's length, outside the hip: more would load the first joint
_FURTHEST_SHIFT = 0.2
_LIMIT_MARGIN = 0.1


class _Leg:
    """One leg's kinematics, with the base at the origin."""

    def __init__(self, model: pin.Model, joints: Sequence[int], foot: str, side: int) -> None:
        self.model, self.data, self.joints = model, at_zero(model), joints
        self.frame = model.getFrameId(foot)
        self.places = np.array([model.idx_qs[joint] for joint in joints])
        self.lower = model.lowerPositionLimit[self.places]
        self.upper = model.upperPositionLimit[self.places]
        self.middle = np.where(self.upper - self.lower < 6, (self.lower + self.upper) / 2, 0.0)
        self.q = pin.neutral(model)

        tip = np.array(self.data.oMf[self.frame].translation)
        first, second = (np.array(self.data.oMi[joint].translation) for joint in joints[:2])
        thigh, shank = leg_segments(model, self.data, joints, tip)
        self.length = float(np.linalg.norm(thigh) + np.linalg.norm(shank))
        axis = joint_axis(model, self.data, joints[2])
        outside = min(abs((tip - first) @ axis), _WIDEST_STANCE * self.length)
        self.hip = np.array([second[0], first[1] + side * outside, second[2]])
        # A shank mounted at an angle shows the way the knee was designed to bend.
        bend = math.atan2(np.linalg.norm(np.cross(thigh, shank)), thigh @ shank)
        self.natural_knee = self.knee_direction(np.zeros(3)) if 0.1 < bend < 0.8 else 0

    def kinematics(self, angles: Array) -> tuple[Array, Array]:
        """The foot's position and its Jacobian."""
        self.q[self.places] = angles
        jacobian = pin.computeFrameJacobian(
            self.model, self.data, self.q, self.frame, pin.LOCAL_WORLD_ALIGNED
        )
        return np.array(self.data.oMf[self.frame].translation), jacobian[:3, self.places - 1]

    def knee_direction(self, angles: Array) -> int:
        foot, _ = self.kinematics(angles)
        hip, knee = (self.data.oMi[joint].translation for joint in self.joints[1:])
        return 1 if np.cross(knee - hip, foot - knee)[1] > 0 else -1

    def reach(self, target: Array, angles: Array) -> Array | None:
        """Angles near the given ones that put the foot at `target`, clear of the limits."""
        for _ in range(40):
            foot, jacobian = self.kinematics(angles)
            error, jacobian = (target - foot) / self.length, jacobian / self.length
            if error @ error < 1e-22:
                angles = self.middle + (angles - self.middle + math.pi) % math.tau - math.pi
                room = np.minimum(angles - self.lower, self.upper - angles)
                return angles if room.min() > _LIMIT_MARGIN else None
            damped = jacobian.T @ jacobian + (0.1 * error @ error + 1e-12) * np.eye(3)
            angles = angles + np.linalg.solve(damped, jacobian.T @ error)
        return None

    def postures(self, target: Array) -> dict[int, Array]:
        """For each way that the knee can point, the angles with the hip nearest mid-range."""
        starts = product([0.0], (-2.4, -0.8, 0.8, 2.4), (-2.4, -0.8, 0.8, 2.4))
        solved = (self.reach(target, self.middle + start) for start in starts)
        found = [angles for angles in solved if angles is not None]
        found.sort(key=lambda angles: -abs(angles[0] - self.middle[0]))
        return {self.knee_direction(angles): angles for angles in found}


def derive_stance(
    model: pin.Model, joints: Legs, feet: Sequence[str], knees: Knees | None, depth: float | None
) -> tuple[Array, Knees]:
    """Each leg's angles, and the way the knees point. `depth` is from the base down to the feet."""
    legs = [_Leg(model, joints[i], feet[i], side) for i, side in enumerate((1, -1, 1, -1))]
    length = min(leg.length for leg in legs)
    hip_height = max(leg.hip[2] for leg in legs)

    def attempt(extension: float) -> tuple[Array, Knees] | None:
        return _stand(model, legs, knees, extension * length - hip_height)

    if depth is not None:
        stance = _stand(model, legs, knees, depth)
    else:
        usual = [stance for stance in map(attempt, _USUAL_EXTENSIONS) if stance]
        easy = [each for each in usual if _knee_load(model, legs, each[0]) <= _EASY_KNEE_LOAD]
        choices = easy or usual[::-1] or filter(None, map(attempt, _OTHER_EXTENSIONS))
        stance = next(iter(choices), None)
    if stance is None:
        asked = (f" and the knees {knees}" if knees else "") + (" at that height" if depth else "")
        raise InputError(
            f"cannot stand with its feet under its hips{asked} within its joint limits; "
            "check the axes and limits, or give standing in a robot file"
        )
    return stance


def _stand(
    model: pin.Model, legs: Sequence[_Leg], knees: Knees | None, depth: float
) -> tuple[Array, Knees] | None:
    targets = np.array([[*leg.hip[:2], -depth] for leg in legs])
    postures = [leg.postures(target) for leg, target in zip(legs, targets, strict=True)]

    def directions(name: Knees) -> list[int]:
        return np.repeat(KNEES[name], 2).tolist()

    def strain(name: Knees) -> int:
        return -sum(way * leg.natural_knee for way, leg in zip(directions(name), legs, strict=True))

    for name in [knees] if knees else sorted(KNEES, key=strain):
        angles = [found.get(way) for found, way in zip(postures, directions(name), strict=True)]
        if all(each is not None for each in angles):
            return _centred(model, legs, targets, np.array(angles)), name
    return None


def _centred(model: pin.Model, legs: Sequence[_Leg], targets: Array, angles: Array) -> Array:
    """Move the feet along x until front and hind share the weight, as far as the legs allow."""
    q, data = pin.neutral(model), model.createData()
    furthest = _FURTHEST_SHIFT * legs[0].length
    for _ in range(8):
        q[[leg.places for leg in legs]] = angles
        shift = pin.centerOfMass(model, data, q)[0] - targets[:, 0].mean()
        moved = targets + np.array([np.clip(shift, -furthest, furthest), 0, 0])
        reached = [leg.reach(moved[i], angles[i]) for i, leg in enumerate(legs)]
        if any(each is None for each in reached):
            break
        angles = np.array(reached)
    return angles


def _knee_load(model: pin.Model, legs: Sequence[_Leg], angles: Array) -> float:
    """The largest share of a knee's torque limit that standing on two legs takes."""
    force = pin.computeTotalMass(model) * GRAVITY / 2
    return max(
        float(force * abs(leg.kinematics(own)[1][2, 2]) / model.effortLimit[leg.places[2] - 1])
        for leg, own in zip(legs, angles, strict=True)
    )
