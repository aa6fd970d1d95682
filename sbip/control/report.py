"""Fills the telemetry record at the end of a tick."""

from sbip.control.records import Records
from sbip.control.telemetry import Telemetry
from sbip.control.tracking import spring_and_damper
from sbip.estimation.kalman import in_world, turned
from sbip.estimation.relief import DEVIATIONS
from sbip.planning.gait import is_airborne
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import copy, flat, row, set_row, store, triple
from wbc.records import CAPPED


@kernel
def report(records: Records, out: Telemetry) -> None:
    estimate, terrain, contacts = records.estimate, records.terrain, records.contacts
    ahead, result, planning = records.ahead, records.result, records.planning
    goal, schedule, plan, swing = planning.goal, planning.schedule, planning.plan, planning.swing
    frame = records.kalman.frame
    velocity = flat(triple(estimate.velocity)) * estimate.heading.conjugate()
    limited = goal.limited_velocity
    store(out.limited_command, (limited.real, limited.imag, goal.yaw_rate))
    store(out.estimated_position, in_world(frame, triple(estimate.position)))
    store(out.estimated_velocity, (velocity.real, velocity.imag, estimate.velocity[2]))
    store(out.estimated_normal, turned(frame, triple(terrain.normal)))
    out.walking, out.top_speed = schedule.clock.walking, planning.stride.top_speed
    out.estimated_friction, out.estimated_mass = terrain.friction, records.payload.mass
    out.estimated_delay = records.drives.delay
    out.alert = min(DEVIATIONS * records.relief.doubt / records.tuning.high_step, 1.0)
    relief, shift = records.relief, frame.heading * records.relief.seen.shift
    out.map_trust, out.map_depth = relief.trust, relief.last_depth
    out.map_shift[0], out.map_shift[1] = shift.real, shift.imag
    out.estimated_gear_loss = records.gears.loss
    store(out.estimated_gyro_bias, triple(records.kalman.gyro_bias))
    store(out.estimated_accelerometer_bias, triple(records.kalman.accelerometer_bias))
    store(out.velocity_deviation, triple(estimate.velocity_doubt))
    store(out.planned_com, in_world(frame, triple(planning.setpoint.com)))
    out.planned_zmp[0], out.planned_zmp[1], _ = in_world(frame, (plan.zmp.real, plan.zmp.imag, 0.0))
    for n in range(3):
        joint = records.body.leg_joints[0, n]
        out.estimated_armature[n] = records.drives.armature[joint]
        out.estimated_dry_friction[n] = records.drives.friction[joint]
        out.estimated_viscous_friction[n] = records.drives.viscous_friction[joint]
    for leg in range(4):
        airborne = is_airborne(schedule.state[leg])
        foothold = swing.target[leg] if airborne else plan.foothold[leg]
        height = swing.surface[leg] if airborne and swing.sighted[leg] else terrain.surface[leg]
        surface = terrain.surface[leg] + terrain.cover[leg]
        depth = (surface - estimate.foot[leg, 2]) * terrain.normal[2]
        out.estimated_contacts[leg] = contacts.touching[leg]
        out.estimated_sinkage[leg] = 0.0 if airborne else max(depth, 0.0)
        out.estimated_surface[leg] = surface + frame.height
        out.estimated_stiffness[leg], out.estimated_damping[leg] = spring_and_damper(
            records.body, terrain.compliance[leg], terrain.lag[leg]
        )
        out.estimated_hip_offsets[leg] = records.kalman.zeros[1, leg]
        out.estimated_abduction_offsets[leg] = records.kalman.zeros[0, leg]
        out.estimated_rebound[leg] = records.ground.rebound[leg]
        out.ground_confidence[leg] = records.ground.confidence[leg]
        out.planned_contacts[leg], out.foot_states[leg] = not airborne, schedule.state[leg]
        out.planned_sinkage[leg] = result.deformation[leg]
        set_row(out.estimated_forces, leg, turned(frame, row(contacts.force, leg)))
        set_row(out.planned_forces, leg, turned(frame, row(result.forces, leg)))
        set_row(
            out.planned_footholds,
            leg,
            in_world(frame, (foothold.real, foothold.imag, height)),
        )
        set_row(
            out.planned_feet,
            leg,
            in_world(frame, row(swing.position if airborne else estimate.foot, leg)),
        )
    copy(out.slacks, result.slacks)
    out.solver_iterations, out.solver_capped = result.iterations, result.outcome == CAPPED
    out.planner_capped, out.replanned = records.scratch.solution.capped, plan.made_at == ahead.time
