"""Quadruped locomotion on ground that gives way."""

import lazy_loader

from sbip._version import __version__ as __version__

# Loaded on first use: the command line starts fast, and a controller never pulls in MuJoCo.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "analysis.kpi": ["kpis"],
        "control.estimator": ["Estimator"],
        "control.locomotion": ["LocomotionController"],
        "control.seams": ["Situation", "Steps"],
        "core.errors": ["InputError", "RunError"],
        "core.log": ["Log", "load_log"],
        "planning.choices": ["Gait"],
        "planning.forecast": ["Forecast", "Term"],
        "policy": ["load_policy"],
        "recordings.load": ["load_recording"],
        "recordings.recording": ["Recording"],
        "robot": ["Robot", "load_robot"],
        "runner": ["run"],
        "scenario": ["Scenario", "load_scenario"],
        "core.signals": [
            "Fix",
            "Ground",
            "HeightMap",
            "JointCommand",
            "Measurement",
            "Pose",
            "State",
            "Velocity",
        ],
    },
)
