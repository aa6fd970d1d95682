"""A log for other programs: CSV for spreadsheets, MCAP for Foxglove and PlotJuggler."""

import csv
import json
import math
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sbip._version import __version__
from sbip.core.errors import InputError, import_extra
from sbip.core.log import Log
from sbip.core.maps import without_maps
from sbip.core.output import staged
from sbip.core.signals import LEGS

__all__ = ["export_csv", "export_mcap"]

_BATCH = 2000
_TWISTS = ("command", "limited_command")
_QUATERNION = ["x", "y", "z", "w"]


def export_csv(log: Log, path: str | os.PathLike[str]) -> Path:
    """One row a tick and one column a number, with every digit."""
    names = ["_".join([name, *parts]) for name in log.channels for parts in _labels(log, name)]
    with staged(Path(path)) as partial, partial.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        # A spreadsheet would run a heading that begins like a formula.
        writer.writerow(re.sub(r"^(?=[-=+@\s])", "'", name) for name in names)
        for batch in _batches(log):
            writer.writerows(
                [value for cells in row for value in cells] for row in zip(*batch, strict=True)
            )
    return Path(path)


def export_mcap(log: Log, path: str | os.PathLike[str]) -> Path:
    """JSON messages: every channel on /sbip, and the base and feet as frames on /tf."""
    mcap = import_extra("mcap.writer", "mcap")
    if "time" not in log:
        raise InputError("MCAP needs a log with a time channel")
    labels = {name: ["_".join(parts) for parts in _labels(log, name)] for name in log.channels}
    stamps = np.rint((log["time"] - log["time"][:1]) * 1e9).clip(0).astype(np.int64).tolist()
    with staged(Path(path)) as partial, partial.open("wb") as file:
        writer = mcap.Writer(file)
        writer.start(library=f"sbip {__version__}")
        meta = without_maps(log.meta)
        writer.add_metadata("sbip", {key: json.dumps(value) for key, value in meta.items()})

        def topic(name: str, schema_name: str, schema: dict[str, Any]) -> int:
            schema_id = writer.register_schema(schema_name, "jsonschema", _json(schema))
            return int(writer.register_channel(name, "json", schema_id))

        number = {"type": "number"}
        properties = {
            name: _grouped(parts, [number] * len(parts)) for name, parts in labels.items()
        }
        nested = {name: p if p is number else _object(p) for name, p in properties.items()}
        ticks = topic("/sbip", "sbip.Tick", _object(nested))
        has_base = "q" in log and log["q"].shape[1:] == (19,)
        frames = topic("/tf", "foxglove.FrameTransforms", _TRANSFORMS) if has_base else None
        rows = (row for batch in _batches(log) for row in zip(*batch, strict=True))
        for tick, (stamp, row) in enumerate(zip(stamps, rows, strict=True)):
            message = {
                name: _grouped(parts, [value if math.isfinite(value) else None for value in cells])
                for (name, parts), cells in zip(labels.items(), row, strict=True)
            }
            writer.add_message(ticks, stamp, _json(message), stamp, tick)
            if frames is not None and (transforms := _transforms(log, tick, stamp)):
                writer.add_message(frames, stamp, _json({"transforms": transforms}), stamp, tick)
        writer.finish()
    return Path(path)


def _batches(log: Log) -> Iterator[list[list[list[float]]]]:
    for start in range(0, len(log), _BATCH):
        parts = [values[start : start + _BATCH] for values in log.channels.values()]
        numbers = [part.astype(int) if part.dtype == bool else part for part in parts]
        yield [part.reshape(len(part), -1).tolist() for part in numbers]


def _labels(log: Log, name: str) -> list[tuple[str, ...]]:
    """A name for each of a channel's numbers: its leg, joint or axis where that is known."""
    joints = [str(joint) for joint in log.meta.get("robot", {}).get("joint_names", [])]
    known = {2: ["x", "y"], 3: ["x", "y", "z"], 4: list(LEGS), len(joints): joints}
    if name in _TWISTS:
        known[3] = ["forward", "lateral", "yaw"]
    elif name.endswith("orientation"):
        known[4] = _QUATERNION
    elif name == "slacks":
        known[5] = ["1", "2", "3", "4", "5"]
    elif name == "q":
        known[len(joints) + 7] = ["x", "y", "z", *(f"q{axis}" for axis in _QUATERNION), *joints]
    elif name == "v":
        known[len(joints) + 6] = ["x", "y", "z", "wx", "wy", "wz", *joints]
    shape = log[name].shape[1:]
    return [
        tuple(
            known[size][i] if size in known else str(i)
            for size, i in zip(shape, index, strict=True)
        )
        for index in np.ndindex(shape)
    ]


def _grouped(parts: list[str], values: list[Any]) -> Any:
    return values[0] if parts == [""] else dict(zip(parts, values, strict=True))


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _numbers(names: str | list[str], kind: str = "number") -> dict[str, Any]:
    return _object({name: {"type": kind} for name in names})


_TRANSFORM = {
    "timestamp": {"title": "time", **_numbers(["sec", "nsec"], "integer")},
    "parent_frame_id": {"type": "string"},
    "child_frame_id": {"type": "string"},
    "translation": _numbers("xyz"),
    "rotation": _numbers("xyzw"),
}
_TRANSFORMS = _object({"transforms": {"type": "array", "items": _object(_TRANSFORM)}})


def _transforms(log: Log, tick: int, stamp: int) -> list[dict[str, Any]]:
    poses = {"base": log["q"][tick, :7].tolist()}
    if "foot_position" in log:
        feet = zip(LEGS, log["foot_position"][tick].tolist(), strict=True)
        poses |= {f"foot_{leg}": [*position, 0, 0, 0, 1] for leg, position in feet}
    return [
        {
            "timestamp": {"sec": stamp // 10**9, "nsec": stamp % 10**9},
            "parent_frame_id": "world",
            "child_frame_id": frame,
            "translation": dict(zip("xyz", pose[:3], strict=True)),
            "rotation": dict(zip("xyzw", pose[3:], strict=True)),
        }
        for frame, pose in poses.items()
        if math.isfinite(sum(pose)) and any(pose[3:])
    ]
