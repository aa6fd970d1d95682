"""Your own ground law: a thin soft layer of turf on stiffer earth, under a trotting Go2."""

import sbip
from sbip.soil.laws import Soil, register_law

TURF_DEPTH = 0.02


def turf(sinkage: float, rate: float, soil: Soil) -> float:
    """The normal force on one foot. `soil` has the scenario's stiffness and damping."""
    earth = 4 * soil.stiffness * max(sinkage - TURF_DEPTH, 0)
    return soil.stiffness * sinkage + earth + soil.damping * rate


register_law("turf", turf)
scenario = sbip.load_scenario("go2_soft").with_values({"ground.law": "turf", "duration": 3})
log = sbip.run(scenario)
print(
    f"{log.meta['outcome']['status']}: the feet sank {sbip.kpis(log)['peak_sinkage']:.4f} m at most"
)
