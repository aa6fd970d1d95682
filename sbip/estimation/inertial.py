"""The IMU carries the base's filter forward, and the filter corrects what the IMU reads."""

from sbip.core.signals import GRAVITY
from sbip.estimation.kalman import (
    ACCELEROMETER_BIAS,
    ATTITUDE,
    GYRO_BIAS,
    POSITION,
    VELOCITY,
    clear_row,
    innovation,
    predicted_variance,
    update,
)
from sbip.estimation.records import (
    FILTER_STATES,
    BaseFilter,
    Observation,
    Reading,
    SpeedModel,
)
from sbip.robot.body import Body
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line
from sbip_kernels.quaternions import (
    product,
    quaternion,
    set_rotation,
    small_turn,
    store_quaternion,
    unit,
    up_of,
)
from sbip_kernels.structs import Array
from sbip_kernels.vectors import (
    Triple,
    add,
    blend,
    copy,
    cross,
    flat,
    length,
    minus,
    moved,
    norm,
    rotate,
    store,
    times,
    triple,
)

# Standard deviations for a MEMS IMU. They span what was measured on Go2s.
_GYRO_BIAS, _ACCELEROMETER_BIAS = 0.01, 0.5  # rad/s and m/s², before any reading
_ANGLE_WALK, _VELOCITY_WALK = 5e-4, 0.02  # per √s, as are the next two
_GYRO_BIAS_WALK, _ACCELEROMETER_BIAS_WALK = 1e-4, 0.02
_AT_REST = 0.1  # m/s², in one sample
_SAMPLING = 0.005  # s between an accelerometer's new values, however often it is read
_ALIASING = 0.3  # of the change between two samples: a uniform error has 1/√12 of its range
_REPORTED_TILT, _ATTITUDE_MEMORY = 0.01, 1.0  # rad and s: the error of an IMU's own filter at rest
_ODOMETRY_ERROR, _ODOMETRY_MEMORY = 0.03, 1.0  # of the speed, and s: what no foot can tell
_MOVED = POSITION + 3  # the errors that a step of time changes


@kernel
def read_sensors(
    body: Body,
    seen: Observation,
    speeds: SpeedModel,
    kalman: BaseFilter,
    reading: Reading,
) -> None:
    """With a true state there is nothing to correct."""
    reading.ticks, reading.time, reading.dt = seen.ticks, seen.time, seen.dt
    reading.has_base, reading.has_torque = seen.has_base, seen.has_torque
    copy(reading.last_v, reading.v)
    copy(reading.q, seen.q)
    copy(reading.v, seen.v)
    for joint in range(12):
        reading.v[6 + joint] = speeds.speed[joint]
    for leg in range(4):
        for n in range(2):
            joint, zero = body.leg_joints[leg, n], kalman.zeros[n, leg]
            reading.zeros[joint] = zero
            reading.q[7 + joint] -= zero
    copy(reading.torque, seen.torque)
    copy(reading.foot_forces, seen.foot_forces)
    spin, felt = (seen.v[3], seen.v[4], seen.v[5]), triple(seen.accelerometer)
    if seen.ticks == 1:
        _start(kalman)
        copy(reading.last_v, reading.v)
    if seen.has_base or seen.ticks == 1:
        store_quaternion(kalman.attitude, 0, quaternion(seen.q, 3))
        set_rotation(reading.rotation, quaternion(seen.q, 3))
        store(reading.specific_force, rotate(reading.rotation, felt))
    else:
        _propagate(spin, felt, body.period, kalman, reading)
    store(kalman.last_spin, spin)
    store(kalman.last_felt, felt)
    if seen.has_base:
        store(kalman.position, triple(seen.q))
        store(kalman.velocity, rotate(reading.rotation, triple(seen.v)))


@kernel
def _start(kalman: BaseFilter) -> None:
    covariance = kalman.covariance
    for axis in range(3):
        covariance[GYRO_BIAS + axis, GYRO_BIAS + axis] = _GYRO_BIAS**2
        covariance[ACCELEROMETER_BIAS + axis, ACCELEROMETER_BIAS + axis] = _ACCELEROMETER_BIAS**2
    for axis in range(2):
        covariance[ATTITUDE + axis, ATTITUDE + axis] = _REPORTED_TILT**2


@kernel
def _propagate(
    spin: Triple, felt: Triple, period: float, kalman: BaseFilter, reading: Reading
) -> None:
    dt, bias, before = reading.dt, triple(kalman.gyro_bias), triple(kalman.velocity)
    turn = times(dt, minus(times(0.5, add(spin, triple(kalman.last_spin))), bias))
    attitude = unit(product(quaternion(kalman.attitude, 0), small_turn(turn)))
    store_quaternion(kalman.attitude, 0, attitude)
    store_quaternion(reading.q, 3, attitude)
    set_rotation(reading.rotation, attitude)
    reading.v[3], reading.v[4], reading.v[5] = minus(spin, bias)
    force = rotate(reading.rotation, minus(felt, triple(kalman.accelerometer_bias)))
    store(reading.specific_force, force)
    change = rotate(reading.rotation, minus(felt, triple(kalman.last_felt)))
    velocity = moved(before, (force[0], force[1], force[2] - GRAVITY), dt)
    # Lost readings lay between these two. A footfall's peak must not stand for them all.
    velocity = moved(velocity, change, -max(dt - period, 0.0) / 2)
    store(kalman.velocity, velocity)
    store(kalman.position, moved(triple(kalman.position), add(before, velocity), dt / 2))

    kalman.span += dt
    kalman.missed_turn += (_ALIASING * dt * norm(minus(spin, triple(kalman.last_spin)))) ** 2 / 3
    for axis, jump in enumerate(change):
        kalman.missed[axis] += (_ALIASING * max(dt, _SAMPLING) * jump) ** 2
    kalman.lasting += blend(dt, _ATTITUDE_MEMORY) * (flat(force) - kalman.lasting)


@kernel
def propagate_covariance(reading: Reading, kalman: BaseFilter) -> None:
    """Over the span since the last call."""
    dt, covariance, velocity = kalman.span, kalman.covariance, triple(kalman.velocity)
    _transition(dt, reading.rotation, velocity, covariance)
    for i in range(FILTER_STATES):
        for j in range(min(i, _MOVED)):
            covariance[i, j], covariance[j, i] = covariance[j, i], covariance[i, j]
    _transition(dt, reading.rotation, velocity, covariance)
    for i in range(FILTER_STATES):  # rounding must not build up in the half that is never measured
        for j in range(i):
            covariance[i, j] = covariance[j, i]

    drift = _ODOMETRY_ERROR * norm(velocity)
    for axis in range(3):
        covariance[ATTITUDE + axis, ATTITUDE + axis] += _ANGLE_WALK**2 * dt + kalman.missed_turn
        covariance[VELOCITY + axis, VELOCITY + axis] += _VELOCITY_WALK**2 * dt + kalman.missed[axis]
        covariance[POSITION + axis, POSITION + axis] += (
            drift**2 * _ODOMETRY_MEMORY * dt * (axis < 2)
        )
        covariance[GYRO_BIAS + axis, GYRO_BIAS + axis] += _GYRO_BIAS_WALK**2 * dt
        i = ACCELEROMETER_BIAS + axis
        covariance[i, i] += _ACCELEROMETER_BIAS_WALK**2 * dt
    store(kalman.missed, (0.0, 0.0, 0.0))
    kalman.span = kalman.missed_turn = 0.0


@kernel
def _transition(dt: float, rotation: Array, velocity: Triple, rows: Array) -> None:
    """Multiply from the left by one step of

    φ̇ = −R·δb_g,  ν̇ = g × φ − R·δb_a − v × R·δb_g,  δṗ = ν + φ × v
    """
    for axis in range(3):
        second, third = (axis + 1) % 3, (axis + 2) % 3
        add_line(rows, POSITION + axis, dt, rows, VELOCITY + axis)
        add_line(rows, POSITION + axis, dt * velocity[third], rows, ATTITUDE + second)
        add_line(rows, POSITION + axis, -dt * velocity[second], rows, ATTITUDE + third)
    add_line(rows, VELOCITY, dt * GRAVITY, rows, ATTITUDE + 1)
    add_line(rows, VELOCITY + 1, -dt * GRAVITY, rows, ATTITUDE)
    for k in range(3):
        column = rotation[0, k], rotation[1, k], rotation[2, k]
        swept = cross(velocity, column)
        for axis in range(3):
            add_line(rows, VELOCITY + axis, -dt * column[axis], rows, ACCELEROMETER_BIAS + k)
            add_line(rows, VELOCITY + axis, -dt * swept[axis], rows, GYRO_BIAS + k)
            add_line(rows, ATTITUDE + axis, -dt * column[axis], rows, GYRO_BIAS + k)


@kernel
def weigh_reported_attitude(
    span: float, seen: Observation, reading: Reading, kalman: BaseFilter
) -> None:
    """Only this tells a tilt from the accelerometer's bias, until the robot has turned.

    The IMU's own filter takes a lasting acceleration for a tilt, and is trusted less by as much.
    """
    up = rotate(reading.rotation, up_of(quaternion(seen.q, 3)))
    noise = _REPORTED_TILT + length(kalman.lasting) / GRAVITY
    variance = (noise**2 + up[0] ** 2 + up[1] ** 2) * _ATTITUDE_MEMORY / span
    for axis, tilt in enumerate((up[1], -up[0])):
        clear_row(kalman)
        kalman.row[ATTITUDE + axis] = 1.0
        update(innovation(tilt, kalman), predicted_variance(kalman) + variance, kalman)


@kernel
def weigh_rest(reading: Reading, restlessness: float, kalman: BaseFilter) -> None:
    """A robot that stands feels gravity alone, give or take `restlessness` in m/s².

    On ground of unknown softness, the feet would take several steps to show as much.
    """
    force = minus(triple(reading.specific_force), (0.0, 0.0, GRAVITY))
    unlikely = (norm(force) / (3 * _ACCELEROMETER_BIAS)) ** 8 * norm(force) ** 2
    for axis in range(3):
        clear_row(kalman)
        for i in range(3):
            kalman.row[ACCELEROMETER_BIAS + i] = reading.rotation[axis, i]
        if axis < 2:
            kalman.row[ATTITUDE + 1 - axis] = GRAVITY if axis else -GRAVITY
        variance = predicted_variance(kalman) + _AT_REST**2 + restlessness**2 + unlikely
        update(innovation(force[axis], kalman), variance, kalman)
