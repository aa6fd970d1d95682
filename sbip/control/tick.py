"""One tick. Each stage writes the record that it names last, and only reads the others.
The base's Kalman filter alone has three: one predicts, and the legs' motion and forces correct.

A call from Python costs more than most stages do, so they are compiled in runs. A run ends
wherever a user's own code may step in.
"""

from collections.abc import Callable

from sbip.control.command import command_drives, hold_legs
from sbip.control.joint_paths import aim_joints
from sbip.control.records import Records
from sbip.control.report import report
from sbip.control.tracking import track
from sbip.core.signals import Velocity
from sbip.estimation.contact import sense_contacts
from sbip.estimation.drives import learn_drives
from sbip.estimation.gears import learn_gears
from sbip.estimation.ground import estimate_ground
from sbip.estimation.inertial import read_sensors
from sbip.estimation.legs import measure_legs
from sbip.estimation.motion import expect_from_motion
from sbip.estimation.odometry import estimate_base
from sbip.estimation.payload import estimate_payload
from sbip.estimation.prediction import locate, predict
from sbip.estimation.relief import map_relief
from sbip.estimation.speeds import correct_speeds
from sbip.estimation.terrain import assume_rigid, map_terrain
from sbip.estimation.view import follow_base
from sbip.estimation.zeros import learn_zeros
from sbip.planning.dual_qp import solve_program
from sbip.planning.expectation import expect
from sbip.planning.floor import lay_floor
from sbip.planning.gait import advance_gait
from sbip.planning.goal import govern
from sbip.planning.headway import judge_headway
from sbip.planning.horizon import look_ahead
from sbip.planning.mpc import adopt_solution, follow_plan, is_due, pose_program
from sbip.planning.outlook import look_out
from sbip.planning.sounding import sound_ground
from sbip.planning.stride import choose_stride
from sbip.planning.swing import move_swing
from sbip.planning.trunk import aim_trunk
from sbip_kernels.compiled import kernel
from wbc.step import solve_step


# fmt: off
def sense(r: Records) -> int:
    """From the observation that the gate accepted to what is believed."""
    observe(r)
    return map_and_predict(r)


def act(r: Records, asked: Velocity, rigid: bool, find_dynamics: Callable[[], None]) -> str | None:
    """From what is believed to the drives' command; or why the last command must stand."""
    find_dynamics()
    if plan_motion(asked.forward, asked.lateral, asked.yaw, rigid, r):
        s, p = r.scratch, r.planning
        pose_mpc(rigid, r)
        solve_program(s.program, s.solution)
        if not adopt_solution(r.body, r.dynamics, r.ahead, s.model, s.solution, p.schedule,
                              p.horizon, p.plan):
            return "the planner found no solution"
    request_motion(r)
    solve_step(r.dynamics, r.demand.limits, r.demand.request, r.workspace, r.result)
    return None if send_command(r) else "the whole-body controller found no solution"


@kernel
def observe(r: Records) -> None:
    body, tuning, reading, legs, expected = r.body, r.tuning, r.reading, r.legs, r.expectation
    contacts, estimate, terrain = r.contacts, r.estimate, r.terrain
    correct_speeds(r.observation, r.speeds)
    read_sensors(body, r.observation, r.speeds, r.kalman, reading)
    measure_legs(body, reading, legs)
    learn_drives(body, tuning, reading, legs, r.commands, expected, r.gears, r.drives)
    sense_contacts(body, tuning, reading, legs, r.drives, expected, estimate, terrain, contacts)
    learn_gears(body, reading, legs, contacts, r.drives, r.gears)
    estimate_base(body, tuning, r.observation, reading, legs, expected, contacts, terrain,
                  r.kalman, estimate)
    estimate_ground(body, tuning, reading, expected, contacts, estimate, terrain, r.ground)


@kernel
def map_and_predict(r: Records) -> int:
    body, reading, expected, estimate = r.body, r.reading, r.expectation, r.estimate
    follow_base(reading, estimate, r.trail)
    map_terrain(body, r.tuning, reading, expected, r.contacts, estimate, r.ground, r.terrain)
    map_relief(body, r.tuning, reading, r.legs, expected, r.contacts, estimate, r.terrain, r.relief)
    footing = estimate_payload(body, reading, r.legs, expected, r.contacts, estimate, r.payload)
    learn_zeros(body, reading, r.legs, expected, r.contacts, r.payload, r.kalman, r.imbalance)
    predict(body, reading, r.commands, r.drives, estimate, r.terrain, expected, r.prediction)
    return footing


@kernel
def plan_motion(forward: float, lateral: float, yaw: float, rigid: bool, r: Records) -> bool:
    """True if the MPC is due. Its horizon is then ready."""
    body, tuning, orders, reading, ahead = r.body, r.tuning, r.orders, r.reading, r.ahead
    p, terrain, relief = r.planning, r.rigid_terrain if rigid else r.terrain, r.relief
    goal, stride, schedule, plan = p.goal, p.stride, p.schedule, p.plan
    locate(body, reading, r.payload, r.prediction, r.dynamics, ahead)
    if rigid:
        assume_rigid(body, tuning, reading, r.contacts, r.estimate, r.expectation, r.terrain,
                     terrain)
    judge_headway(forward, lateral, yaw, body, tuning, ahead, r.terrain, relief, goal, p.headway)
    look_out(body, ahead, r.terrain, relief, p.headway, p.sounding, p.outlook)
    sound_ground(body, orders, ahead, r.terrain, p.outlook, schedule.clock, p.sounding)
    if is_due(tuning, ahead, schedule, plan):
        choose_stride(body, tuning, orders, r.drives, ahead, terrain, relief, p.outlook, goal,
                      schedule, stride)
    govern(body, tuning, orders, reading, r.estimate, terrain, relief, p.headway, p.outlook,
           p.sounding, p.floor, stride, schedule, goal)
    advance_gait(body, tuning, orders, ahead, r.contacts, terrain, p.sounding, goal, stride,
                 p.swing, schedule)
    move_swing(body, tuning, ahead, r.contacts, terrain, relief, p.sounding, stride, schedule,
               plan, p.swing)
    aim_trunk(body, tuning, orders, r.dynamics, ahead, terrain, p.sounding, goal, stride, schedule,
              p.floor, p.trunk)
    if not is_due(tuning, ahead, schedule, plan):
        return False
    if plan.made_at > 0:
        follow_plan(body, ahead, plan, p.setpoint)
    look_ahead(body, r.dynamics, ahead, terrain, relief, p.outlook, p.floor, goal, stride, schedule,
               p.swing, p.trunk, p.horizon)
    if relief.seen.cell > 0:
        lay_floor(body, tuning, ahead, terrain, relief, schedule.clock, p.horizon, p.floor)
    return True


@kernel
def pose_mpc(rigid: bool, r: Records) -> None:
    terrain, s = r.rigid_terrain if rigid else r.terrain, r.scratch
    pose_program(r.body, r.tuning, r.weights, r.orders, r.dynamics, r.ahead, terrain, r.relief,
                 r.planning, s.model, s.program)


@kernel
def request_motion(r: Records) -> None:
    body, tuning, p = r.body, r.tuning, r.planning
    follow_plan(body, r.ahead, p.plan, p.setpoint)
    expect(body, tuning, r.drives, r.estimate, r.terrain, r.relief, p.stride, p.schedule, p.swing,
           p.setpoint, r.result, r.expectation)
    aim_joints(body, tuning, r.dynamics, r.ahead, r.relief, p.goal, p.outlook, p.stride, p.schedule,
               p.swing, r.paths)
    track(body, tuning, r.orders, r.dynamics, r.ahead, r.terrain, r.relief, p.schedule, r.paths,
          p.setpoint, r.result.torque, r.demand)


@kernel
def send_command(r: Records) -> bool:
    solved = command_drives(r.body, r.tuning, r.reading, r.drives, r.gears, r.dynamics, r.ahead,
                            r.planning, r.paths, r.demand, r.result, r.commands)
    if solved:
        report(r, r.telemetry)
    return solved
# fmt: on


def watch(r: Records) -> None:
    """In place of `act`, while another controller walks the robot."""
    expect_from_motion(r.body, r.contacts, r.estimate, r.ground, r.terrain, r.expectation)
    report(r, r.telemetry)


def hang(r: Records) -> None:
    """In place of `act`, while something other than its feet bears the robot."""
    hold_legs(r.body, r.tuning, r.reading, r.drives, r.commands)
    report(r, r.telemetry)
