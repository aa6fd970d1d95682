"""The keys of a policy file, from what mjlab and Isaac Lab's exporters write into a network."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from sbip.core.errors import InputError
from sbip.policy.description import TERMS

_JOINT_VECTORS = {
    "default_pose": "default_joint_pos",
    "action_scale": "action_scale",
    "kp": "joint_stiffness",
    "kd": "joint_damping",
}
_TERMS = {name: name for name in TERMS} | {
    "base_lin_vel": "linear_velocity",
    "base_ang_vel": "angular_velocity",
    "projected_gravity": "gravity",
    "velocity_commands": "command",
    "joint_pos": "joint_positions",
    "joint_pos_rel": "joint_positions",
    "joint_vel": "joint_velocities",
    "joint_vel_rel": "joint_velocities",
    "actions": "last_action",
    "phase": "gait_phase",
}
_ROUNDING = 1e-3  # the exporters keep three decimals
_NO_BOUND = 1e30


def completed(
    table: Mapping[str, Any], metadata: Mapping[str, str]
) -> tuple[dict[str, Any], list[str]]:
    """The file's keys with the network's for those left out, and notes on what was so found."""
    found: dict[str, Any] = {}
    if "joint_names" in metadata:
        found["joints"] = names = _entries(metadata["joint_names"])
        wanted = table.get("joints", names)
        if isinstance(wanted, list) and all(name in names for name in wanted):
            for key, theirs in _JOINT_VECTORS.items():
                values = _numbers(metadata.get(theirs, ""))
                if len(values) in (1, len(names)):
                    found[key] = [values[names.index(name) % len(values)] for name in wanted]
    terms = [_TERMS.get(name, name) for name in _entries(metadata.get("observation_names", ""))]
    notes = [
        f"the key {key} differs from the network's metadata"
        for key, value in found.items()
        if key in table and _differ(table[key], value)
    ]
    if terms and "observation" not in table:
        found["observation"] = _observation(terms, metadata)
        if any("frames" in term for term in found["observation"]):
            found |= {"first_frames": "repeat", "frame_order": "oldest_first"}
    elif terms and set(terms) <= set(TERMS) and isinstance(table["observation"], list):
        given = [each.get("term") for each in table["observation"] if isinstance(each, dict)]
        if terms != given:
            notes.append(f"the network's metadata lists other terms: {', '.join(terms)}")
    if taken := [key for key in found if key not in table]:
        notes.append(f"taking {', '.join(taken)} from the network's metadata")
    if "observation" in taken and "observation_terms_scale" not in metadata:
        notes.append("the network's metadata has no scales for its terms; assuming 1")
    return found | dict(table), notes


def _observation(names: list[str], metadata: Mapping[str, str]) -> list[dict[str, Any]]:
    for name in names:
        if name not in TERMS or name == "gait_phase":
            raise InputError(
                f"the network's metadata does not say enough of its term {name!r:.60}; "
                f"write out observation, from: {', '.join(TERMS)}"
            )
    terms: list[dict[str, Any]] = [{"term": name} for name in names]
    for key, theirs in (
        ("scale", "observation_terms_scale"),
        ("clip", "observation_terms_clip"),
        ("frames", "observation_terms_history_length"),
        ("frames", "observation_history_lengths"),
    ):
        entries = [_numbers(entry) for entry in _entries(metadata.get(theirs, ""))]
        if entries and (len(entries) != len(terms) or not all(entries)):
            raise InputError(
                f"the network's {theirs} does not fit its terms; write out observation"
            )
        for term, values in zip(terms, entries, strict=False):
            if key != "frames" or values[0] > 1:
                bounded = np.clip(values, -_NO_BOUND, _NO_BOUND).tolist()
                term[key] = bounded if len(bounded) > 1 else bounded[0]
    return terms


def _entries(text: str) -> list[str]:
    """Of a list between commas. An inner list stays whole."""
    return re.findall(r"[\[(][^\])]*[\])]|[^,\s]+", text)


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in re.findall(r"[^\s,;\[\]()]+", text)]
    except ValueError:
        return []


def _differ(ours: Any, theirs: list[Any]) -> bool:
    try:
        return not np.allclose(ours, theirs, atol=_ROUNDING)
    except (TypeError, ValueError):
        return bool(ours != theirs)
