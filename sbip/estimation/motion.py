"""What to expect of each foot when there is no gait to ask: what its own motion suggests."""

from sbip.estimation.records import Contacts, Estimate, Expectation, GroundFit, Terrain
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel

_CLEAR = 0.03  # of the height, above the surface
_UNLOADING = 0.75  # of the most that a foot has borne since it landed
_BEARING = 0.2  # of the weight
_PAUSE = 2.0  # time scales on four feet, after which the robot stands


@kernel
def expect_from_motion(
    body: Body,
    contacts: Contacts,
    estimate: Estimate,
    fit: GroundFit,
    terrain: Terrain,
    expectation: Expectation,
) -> None:
    expectation.stepping = False
    for leg in range(4):
        touching, load = contacts.touching[leg], fit.smooth_load[leg]
        peak = expectation.peak_load[leg] = (
            max(expectation.peak_load[leg], load) if touching else 0.0
        )
        unloading = peak > _BEARING * body.weight and load < _UNLOADING * peak
        expectation.unloading[leg] = touching and (unloading or expectation.unloading[leg])
        above = estimate.foot[leg, 2] - terrain.surface[leg] - terrain.cover[leg]
        expectation.free[leg] = not touching and above > _CLEAR * body.height
        expectation.contact[leg] = 0.0
        expectation.stepping |= not touching or contacts.age[leg] < _PAUSE * body.time_scale
