"""What the locomotion controller believes and intends at one tick, as one record that logs copy.

Positions are in the controller's world: the observation's with a true state, its own otherwise.
"""

from typing import Annotated

from sbip_kernels.structs import Array, Bytes, Struct


class Telemetry(Struct):
    limited_command: Annotated[Array, 3]  # forward, lateral, yaw, after the robot's limits
    top_speed: float
    walking: bool
    estimated_mass: float
    estimated_friction: float
    estimated_position: Annotated[Array, 3]
    estimated_velocity: Annotated[Array, 3]  # in the heading frame
    estimated_contacts: Annotated[Bytes, 4]
    estimated_forces: Annotated[Array, 4, 3]
    estimated_sinkage: Annotated[Array, 4]
    estimated_surface: Annotated[Array, 4]  # the height of the undeformed ground at each foot
    estimated_normal: Annotated[Array, 3]
    estimated_stiffness: Annotated[Array, 4]
    estimated_damping: Annotated[Array, 4]
    ground_confidence: Annotated[Array, 4]  # 0 to 1
    planned_contacts: Annotated[Bytes, 4]
    planned_forces: Annotated[Array, 4, 3]
    planned_sinkage: Annotated[Array, 4]
    planned_zmp: Annotated[Array, 2]
    planned_com: Annotated[Array, 3]
    planned_footholds: Annotated[Array, 4, 3]
    planned_feet: Annotated[Array, 4, 3]
    slacks: Annotated[Array, 5]
    solver_iterations: int
    solver_capped: bool
    planner_capped: bool
    replanned: bool
    foot_states: Annotated[Bytes, 4]  # each a FootState
    alert: float  # 0 to 1: the doubt in the ground's height, as a share of a high step
    estimated_rebound: Annotated[Array, 4]  # 1 for a spring, 0 for soil that stays down
    map_trust: float  # 0 to 1; zero while there has been no map
    map_depth: float  # of the support under the seen surface, at the latest footfall
    map_shift: Annotated[Array, 2]  # how far from where the feet find it the maps show the ground
    estimated_delay: float
    estimated_armature: Annotated[Array, 3]  # of the first leg, hip to knee, as are the next two
    estimated_dry_friction: Annotated[Array, 3]
    estimated_viscous_friction: Annotated[Array, 3]
    estimated_gear_loss: float
    estimated_hip_offsets: Annotated[Array, 4]  # of each encoder's zero, with half of its knee's
    estimated_abduction_offsets: Annotated[Array, 4]
    estimated_gyro_bias: Annotated[Array, 3]
    estimated_accelerometer_bias: Annotated[Array, 3]
    velocity_deviation: Annotated[Array, 3]  # the estimate's standard deviation


TELEMETRY = Telemetry.dtype
