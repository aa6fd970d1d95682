"""Changing the MPC: a weight by its name, and a constraint of your own that spares a sore foot."""

import sbip

MOST = 60.0  # N


def spare_front_left(forecast: sbip.Forecast) -> sbip.Term:
    return sbip.Term(forecast.forces[:, 0, 2], upper=MOST, weight=1.0)


controller = sbip.LocomotionController(sbip.load_robot("go2"))
controller.weights["sideways"] *= 2
controller.add_term(spare_front_left)
scenario = sbip.load_scenario("go2_soft").with_values({"duration": 3})
log = sbip.run(scenario, controller=controller)
print("peak loads, N:", log["foot_force"][log["time"] > 1, :, 2].max(axis=0).round())
