"""Every record of the controller, in one block of memory, so that it can be reset and copied."""

from sbip.control.joint_paths import JointPaths
from sbip.control.telemetry import Telemetry
from sbip.control.tracking import Demand
from sbip.core.tuning import Tuning
from sbip.estimation.records import (
    Ahead,
    BaseFilter,
    Commands,
    Contacts,
    DriveModel,
    Estimate,
    Expectation,
    GearFit,
    GroundFit,
    Imbalance,
    Legs,
    Observation,
    Payload,
    Prediction,
    Reading,
    Relief,
    SpeedModel,
    Terrain,
    Trail,
)
from sbip.planning.records import Orders, Planning, Scratch, Weights
from sbip.robot.body import Body
from sbip_kernels.structs import Struct
from wbc.records import Dynamics, Result
from wbc.step import Workspace


class Records(Struct):
    scratch: Scratch  # these two first, where memory is aligned
    workspace: Workspace
    body: Body
    tuning: Tuning
    weights: Weights
    orders: Orders
    observation: Observation
    kalman: BaseFilter
    speeds: SpeedModel
    reading: Reading
    legs: Legs
    drives: DriveModel
    gears: GearFit
    contacts: Contacts
    estimate: Estimate
    payload: Payload
    imbalance: Imbalance
    ground: GroundFit
    terrain: Terrain
    rigid_terrain: Terrain
    relief: Relief
    trail: Trail
    prediction: Prediction
    dynamics: Dynamics
    ahead: Ahead
    planning: Planning
    expectation: Expectation
    paths: JointPaths
    demand: Demand
    result: Result
    commands: Commands
    telemetry: Telemetry
