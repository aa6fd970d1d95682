"""Every record of the controller, in one block of memory, so that it can be reset and copied."""

from sbip.control.joint_paths import JointPaths
from sbip.control.telemetry import Telemetry
from sbip.control.tracking import Demand
from sbip.core.tuning import Tuning
from sbip.estimation.records import (
    Ahead,
    Commands,
    Contacts,
    DriveModel,
    Estimate,
    Expectation,
    GroundFit,
    Legs,
    Payload,
    Prediction,
    Reading,
    Terrain,
)
from sbip.planning.records import Orders, Planning
from sbip.robot.body import Body
from sbip_kernels.structs import Struct
from wbc.records import Dynamics, Result
from wbc.step import Workspace


class Records(Struct):
    workspace: Workspace  # first, where memory is aligned
    body: Body
    tuning: Tuning
    orders: Orders
    reading: Reading
    legs: Legs
    drives: DriveModel
    contacts: Contacts
    estimate: Estimate
    payload: Payload
    ground: GroundFit
    terrain: Terrain
    rigid_terrain: Terrain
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
