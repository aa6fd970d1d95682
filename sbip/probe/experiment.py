"""The probing procedure: feel the ground gently, choose a press, and repeat it until sure."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from sbip.arm.model import load_arm
from sbip.arm.press import ToolPress
from sbip.arm.scenario import ArmScenario
from sbip.arm.simulator import ArmSimulation
from sbip.core.errors import InputError, RunError
from sbip.core.signals import Array
from sbip.probe.fit import Fit, Tone, fit, tone_of
from sbip.probe.foot import FootPress
from sbip.probe.yielding import Yielding, find_yielding
from sbip.robot import load_robot
from sbip.scenario import Scenario
from sbip.sim.simulator import Simulation

__all__ = ["ProbeResult", "probe"]

RATE = 1000
GOAL = 0.015, 0.05
"""Pressing stops once the intervals of stiffness and damping are this narrow, as half-widths."""

_FIRST_FREQUENCY, _SLOWEST, _FASTEST = 4, 2, 48  # Hz
_GENTLE, _FIRM = 0.05, 0.5  # force amplitudes, as shares of the steady load
_FEWEST_RECORDS = 6


class Press(Protocol):
    """A robot that holds something against the ground. It sees its sensors and nothing else."""

    load: float
    """The steady force."""
    mass: float
    """What moves with the contact point."""
    travel: float
    """The largest amplitude that the contact point should move by."""

    def settle(self) -> None: ...

    def run(self, extra_forces: Array) -> Array:
        """Add one force to the load in each tick, and return a record for `tone_of`."""

    @property
    def sensor(self) -> str: ...


@dataclass(frozen=True)
class ProbeResult:
    """The fit, and the press that it holds for: `load` ± `amplitude` N at `frequency` Hz."""

    fit: Fit
    load: float
    amplitude: float
    frequency: float
    duration: float
    """Of the presses that were fitted, in s."""
    sensor: str
    """Where the force was read."""
    yielding: Yielding | None = None
    """Of ground that keeps a print. Its `fit` is then only that of the pressed soil's spring."""

    @property
    def notes(self) -> list[str]:
        """Which estimates fell short of the goal."""
        shares = zip(("stiffness", "damping"), self.fit.uncertainty, GOAL, strict=True)
        return [
            f"sensor noise leaves the {name} "
            + (f"uncertain by {share:.0%}" if share < 1 else "indistinguishable from zero")
            for name, share, goal in shares
            if share > goal
        ]


def probe(scenario: Scenario | ArmScenario, longest: float = 20.0) -> ProbeResult:
    """Press the scenario's ground, or its arm's surface, for at most `longest` seconds."""
    press = _press_for(scenario)
    press.settle()
    amplitude, frequency = _GENTLE * press.load, _FIRST_FREQUENCY
    (felt,) = _tones(press, amplitude, frequency, 1)
    amplitude = min(_FIRM * press.load, amplitude * press.travel / (abs(felt.sinkage) + 1e-12))
    rough = fit(_tones(press, amplitude, frequency, 2), frequency, 1 / RATE, press.mass)
    frequency = _best_frequency(rough, press.mass)
    # The first record is left out, while the change of frequency dies away.
    tones = _tones(press, amplitude, frequency, 1 + _FEWEST_RECORDS)[1:]
    while True:
        found, duration = fit(tones, frequency, 1 / RATE, press.mass), len(tones) * _span(frequency)
        room = int((longest - duration) / _span(frequency))
        if room < 1 or np.all(np.array(found.uncertainty) <= GOAL):
            break
        tones += _tones(press, amplitude, frequency, min(len(tones) // 2, room))
    # Soil that has been pressed seems stiff, so ground that seems stiff is pressed harder.
    yielding = None
    if isinstance(press, FootPress) and amplitude == _FIRM * press.load:
        yielding = find_yielding(press, RATE)
    if yielding is None and not found.uncertainty[0] < 1:
        raise RunError(
            f"after {duration:g} s the sinkage is still lost in the sensors' noise: "
            "the ground is too stiff for this robot to measure"
        )
    felt_amplitude = float(abs(np.mean([tone.force for tone in tones])))
    return ProbeResult(
        found, press.load, felt_amplitude, frequency, duration, press.sensor, yielding
    )


def _press_for(scenario: Scenario | ArmScenario) -> Press:
    if isinstance(scenario, ArmScenario):
        if scenario.surface is None:
            raise InputError(f"{scenario.name}: has no [surface] to probe")
        arm, sample = (
            load_arm(scenario.robot, scenario.arm),
            replace(scenario, hole=None, hand=None),
        )
        return ToolPress(ArmSimulation(arm, sample, RATE, scenario.seed), scenario.design().axes)
    standing = replace(scenario, pushes=(), start=replace(scenario.start, lying=False, pose=None))
    return FootPress(Simulation(load_robot(scenario.robot), standing, RATE, scenario.seed))


def _best_frequency(rough: Fit, mass: float) -> int:
    """Where the damper's force is as large as the spring's, if that is well below resonance."""
    if rough.stiffness <= 0:
        return _FASTEST
    corner = rough.stiffness / max(abs(rough.damping), 1e-9)
    best = min(corner, math.sqrt(rough.stiffness / mass) / 2) / math.tau
    # Whole cycles must fit in a record.
    return _SLOWEST if best < 3 else min(4 * round(best / 4), _FASTEST)


def _span(frequency: float) -> float:
    return max(2 / frequency, 0.25)


def _tones(press: Press, amplitude: float, frequency: float, count: int) -> list[Tone]:
    time = np.arange(round(_span(frequency) * RATE)) / RATE
    forces = amplitude * np.sin(math.tau * frequency * time)
    return [tone_of(press.run(forces), frequency, 1 / RATE) for _ in range(count)]
