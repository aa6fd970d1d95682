"""Whether a run repeated an earlier one."""

from dataclasses import dataclass

from sbip.core.log import Log

_TIMED = "tick_time"  # the one channel that the machine's load decides


@dataclass(frozen=True)
class Repeat:
    matched: bool
    """Every channel that both have is the same, bit for bit."""
    first_difference: float | None
    """When they part."""
    changed: tuple[str, ...]
    """What the logs say is not as it was: the soil, versions, the robot, the controller."""

    def __str__(self) -> str:
        if self.matched:
            return "it matches the log exactly"
        cause = ", ".join(self.changed) or "nothing that the log records"
        return (
            f"it differs from the log from {self.first_difference:.3f} s on; changed since: {cause}"
        )


def compare_repeat(old: Log, new: Log) -> Repeat:
    rows = min(len(old), len(new))
    first = rows if len(old) != len(new) else None
    for name in (old.channels.keys() & new.channels.keys()) - {_TIMED}:
        a, b = old[name][:rows], new[name][:rows]
        if rows and a.shape == b.shape:
            differs = ((a != b) & ((a == a) | (b == b))).reshape(rows, -1).any(axis=1)
            if differs.any():
                first = min(int(differs.argmax()), rows if first is None else first)
    before, now = old.meta.get("versions", {}), new.meta["versions"]
    # The first soil's logs do not name it.
    has_new_soil = "ground" in new.meta.get("scenario", {}) and before.get("soil") != now["soil"]
    changed = ["the soil"] * has_new_soil + [
        f"{name} ({before[name]:.12} → {now[name]:.12})"
        for name in now
        if name in before and name != "soil" and before[name] != now[name]
    ]
    changed += ["perhaps sbip's source"] * ("source" not in before)
    changed += [
        f"the {key}"
        for key in ("robot", "controller")
        if key in old.meta and _differs(old.meta[key], new.meta[key])
    ]
    when = None if first is None else float(new["time"][min(first, len(new) - 1)])
    return Repeat(first is None, when, tuple(changed))


def _differs(old: object, new: object) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return any(_differs(old[key], new[key]) for key in old.keys() & new.keys())
    return old != new
