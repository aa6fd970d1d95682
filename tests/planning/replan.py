"""The MPC's stages, run again on a controller's memory from the middle of a walk."""

from functools import cache

import numpy as np

from sbip.control.tick import pose_mpc
from sbip.planning.dual_qp import solve_program
from sbip.planning.forecast import forecast
from sbip.planning.records import ONE
from tests.control.walking import FORWARD, controller, recorded


@cache
def _replanned(tick):
    scenario, _, observations = recorded(False)
    driver = controller(scenario)
    for row, seen in enumerate(observations):
        driver.step(seen, FORWARD)
        if row >= tick and driver.telemetry["replanned"][0]:
            return driver._records
    raise AssertionError("the controller never planned again")


def just_replanned(tick):
    """At its first plan after this tick of a Go2's trot on 800 N/m."""
    return _replanned(tick).copy()


def replan(r):
    """The horizon stays, and the plan is not adopted, so the same problem can be posed again."""
    pose_mpc(False, r)
    solve_program(r.scratch.program, r.scratch.solution)
    return planned(r)


def planned(r):
    """The forecast's values at the solution, and each foot's place while it is down."""
    horizon, model, x = r.planning.horizon, r.scratch.model, r.scratch.solution.x
    rows = vars(forecast(r.body, r.ahead, horizon, model))
    plan = {name: each @ x if each.shape[-1] == ONE + 1 else each for name, each in rows.items()}
    feet = np.zeros((horizon.nodes, 4, 3))
    for k, leg in np.argwhere(plan["contacts"]):
        landing = horizon.landing[4 * k + leg]
        if landing < 0:
            feet[k, leg] = horizon.present[leg] + [0, 0, plan["sinkage"][0, leg]]
        else:
            first = model.foothold_variable[2 * leg + landing]
            feet[k, leg] = horizon.site[2 * leg + landing]
            feet[k, leg, :2] += r.body.height * x[first : first + 2]
    feet[..., 2] -= plan["sinkage"]
    return plan | {"feet": feet + r.ahead.com}


def moments(plan):
    """Of the ground's forces about the CoM, at each node."""
    return np.cross(plan["feet"] - plan["com"][:, None], plan["forces"]).sum(axis=1)
