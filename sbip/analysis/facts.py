"""An experiment in a few words: its robot, its ground, its controller and its command."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from typing import Any

from sbip.analysis.labels import setting_text
from sbip.core.maps import calls_of_see
from sbip.soil.shape import COURSES

Table = Mapping[str, Any]


def facts_of(meta: Table) -> dict[str, str]:
    """From a log's meta, or from as much of one as there is."""
    scenario, robot = meta.get("scenario") or {}, meta.get("robot") or {}
    name = robot.get("name") or setting_text(scenario.get("robot", "–"), "robot")
    facts = {"Robot": f"{name}, {robot['mass']:.3g} kg" if "mass" in robot else str(name)}
    if meta.get("kind") == "arm" or "arm" in scenario:
        facts["Surface"] = setting_text(scenario["surface"]) if "surface" in scenario else "none"
        return facts | {
            "Controller": _foreign(meta) or scenario.get("controller", {}).get("kind", "–")
        }
    if meta.get("kind") == "bridge":
        settings = meta.get("controller")
        settings = {"state": "estimated", "ground": "estimated"} | (
            settings if isinstance(settings, dict) else {}
        )
        known = _controller(meta, settings) if meta.get("controller") else "not recorded"
        return facts | {"Ground": "not known: driven over the bridge", "Controller": known}
    command = scenario.get("command", {})
    units = {"forward": "m/s forward", "lateral": "m/s to the left", "yaw": "rad/s of yaw"}
    asked = ", ".join(f"{command[k]:g} {unit}" for k, unit in units.items() if command.get(k))
    if route := scenario.get("route"):
        asked = f"a route of {len(route['points'])} points at {route['speed']:g} m/s"
    return facts | {
        "Ground": _ground(scenario.get("ground", {}), meta.get("nominal_ground", {})),
        "Controller": _controller(meta, scenario.get("controller", {}))
        + ", with height maps" * bool(calls_of_see(meta)),
        "Command": (asked or "stay still") + ", then a schedule" * bool(scenario.get("schedule")),
    }


def _foreign(meta: Table) -> str | None:
    name = meta.get("controller")
    return name if isinstance(name, str) and name != "scenario" else None


def _controller(meta: Table, settings: Table) -> str:
    senses = "on sensors" if settings.get("state") == "estimated" else "told the true state"
    if name := _foreign(meta):
        return f"{name}, {senses}"
    if settings.get("policy"):
        return f"the policy {PureWindowsPath(settings['policy']).name}, {senses}"
    gait = setting_text(settings.get("gait", "trot"))
    models = (f"{settings.get(part, 'soft')} {part}" for part in ("planner", "contact"))
    return f"sbip: {gait}, {', '.join(models)}, {senses}, ground {settings.get('ground', 'known')}"


def _ground(ground: Table, nominal: Table) -> str:
    parts = [str(ground[key]) for key in ("material", "law") if ground.get(key)]
    parts += [setting_text(ground[k]) for k in ("curve", "heightmap") if ground.get(k)]
    if not ground.keys() & {"material", "law", "stiffness", "hardness", "curve"}:
        parts, nominal = (
            ["rigid", *parts],
            {key: nominal[key] for key in nominal if key == "friction"},
        )
    numbers = {**nominal, **ground}
    forms = {
        "stiffness": "{:.4g} N/m",
        "damping": "{:.3g} N·s/m",
        "hardness": "hardness {:g} N/cm³",
        "friction": "friction {:.2g}",
        "slope_deg": "a slope of {:g}°",
        "roughness": "bumps of {:g} m RMS",
    }
    parts += [form.format(numbers[key]) for key, form in forms.items() if numbers.get(key)]
    shapes = ("patches", "steps", *COURSES, "cover")
    return ", ".join(parts + [f"with {key}" for key in shapes if ground.get(key)])
