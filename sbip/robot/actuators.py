"""What the actuators of a compiled MuJoCo model make of a joint's drive."""

from typing import Any, NamedTuple

import mujoco
import numpy as np

from sbip.core.signals import Array

_ON_JOINTS = mujoco.mjtTrn.mjTRN_JOINT, mujoco.mjtTrn.mjTRN_JOINTINPARENT
_FILTERS = mujoco.mjtDyn.mjDYN_FILTER, mujoco.mjtDyn.mjDYN_FILTEREXACT
_VOLTAGE = 8  # mjINPUT_VOLTAGE
_UNBOUNDED = np.array([-np.inf, np.inf])


class _Actuator(NamedTuple):
    number: int
    control: int
    """An actuator may have several controls and outputs, so they are numbered apart from it."""
    gear: float
    works: bool


def is_enabled(model: Any, *flags: str) -> bool:
    """Not every release of MuJoCo has every flag."""
    bits = (int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}", 0)) for flag in flags)
    return not model.opt.disableflags & sum(bits)


def with_rotors(model: Any, joint: int, figure: str) -> float:
    """A joint's armature or damping, with that of its actuators through their gears."""
    own = getattr(model, f"dof_{figure}")[model.jnt_dofadr[joint]]
    rotors = getattr(model, f"actuator_{figure}", np.zeros(model.nu))
    return float(own + sum(rotors[a.number] * a.gear**2 for a in _actuators(model, joint)))


def torque_limit(model: Any, joint: int) -> float:
    """What its actuators can give either way, at rest; zero if nothing bounds that."""
    driving = [a for a in _actuators(model, joint) if a.works]
    torques = [np.sort(a.gear * _forces(model, a)) for a in driving]
    allowed = _range(model, "jnt_actfrc", joint)
    low, high = np.clip(np.sum(torques, axis=0), *allowed) if driving else allowed
    limit = float(min(-low, high))
    return limit if 0 < limit < np.inf else 0.0


def delays(model: Any, joint: int) -> tuple[float, float]:
    """The delay of its commands, and the time constant of the filter that they pass."""
    numbers = [a.number for a in _actuators(model, joint) if a.works]
    late = getattr(model, "actuator_delay", np.zeros(model.nu))[numbers]
    filtered = [i for i in numbers if mujoco.mjtDyn(model.actuator_dyntype[i]) in _FILTERS]
    return float(late.max(initial=0)), float(model.actuator_dynprm[filtered, 0].max(initial=0))


def _actuators(model: Any, joint: int) -> list[_Actuator]:
    in_turn = range(model.nu)  # where each has one control and one output, as in MuJoCo 3.3
    controls, outputs = (getattr(model, f"actuator_{x}adr", in_turn) for x in ("ctrl", "out"))
    found = []
    for i in np.flatnonzero(model.actuator_trnid[:, 0] == joint).tolist():
        if mujoco.mjtTrn(model.actuator_trntype[i]) in _ON_JOINTS:
            gear, group = float(model.actuator_gear[outputs[i], 0]), int(model.actuator_group[i])
            disabled = 0 <= group <= 30 and model.opt.disableactuator >> group & 1
            works = bool(gear) and not disabled and is_enabled(model, "ACTUATION")
            found.append(_Actuator(i, int(controls[i]), gear, works))
    return found


def _range(model: Any, name: str, index: int) -> Array:
    limited = getattr(model, f"{name}limited")[index]
    return np.array(getattr(model, f"{name}range")[index]) if limited else _UNBOUNDED


def _forces(model: Any, actuator: _Actuator) -> Array:
    """The least and the greatest. A servo's control is a target, and does not bound them."""
    i, forces = actuator.number, _UNBOUNDED
    kind, gains = mujoco.mjtGain(model.actuator_gaintype[i]).name, model.actuator_gainprm[i]
    gain = None  # the force for a unit of control
    if model.actuator_biastype[i] == mujoco.mjtBias.mjBIAS_NONE:
        gain = (
            gains[0]
            if kind == "mjGAIN_FIXED" or (kind == "mjGAIN_AFFINE" and not gains[1])
            else None
        )
    elif kind == "mjGAIN_DCMOTOR" and model.actuator_ctrlspec[i] == _VOLTAGE:
        gain = gains[1] / gains[0]  # the motor's constant over its resistance
    if gain is not None:
        dynamics, inputs = mujoco.mjtDyn(model.actuator_dyntype[i]), _UNBOUNDED
        if dynamics != mujoco.mjtDyn.mjDYN_INTEGRATOR and is_enabled(model, "CLAMPCTRL"):
            inputs = _range(model, "actuator_ctrl", actuator.control)
        inputs = np.clip(inputs, *_range(model, "actuator_act", i))
        forces = np.sort(gain * inputs) if gain else np.zeros(2)
    return np.clip(forces, *_range(model, "actuator_force", i))
