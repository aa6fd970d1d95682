"""A short trot on a floor, which shows whether a model that loads can also walk."""

from dataclasses import dataclass

from sbip.analysis.kpi import kpis
from sbip.core.errors import InputError, RunError
from sbip.core.signals import Velocity
from sbip.robot import Robot
from sbip.runner import run
from sbip.scenario import Scenario
from sbip.sweep.challenges import natural_speed
from sbip.sweep.survival import failure

FROUDE_SPEED, _DURATION = 0.15, 6.0


@dataclass(frozen=True)
class Trial:
    speed: float
    duration: float
    failure: str | None


def trial_walk(source: str, robot: Robot) -> Trial:
    speed = FROUDE_SPEED * natural_speed(robot)
    scenario = Scenario(robot=source, duration=_DURATION, command=Velocity(speed))
    try:
        log = run(scenario)
    except (InputError, RunError) as error:
        return Trial(speed, _DURATION, str(error))
    return Trial(speed, _DURATION, failure(scenario, log, kpis(log)))
