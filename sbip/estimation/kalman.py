"""The invariant extended Kalman filter of the base: its errors, and a scalar measurement of them.

The errors of attitude and velocity are right-invariant, in world axes:

    R = exp(φ)·R̂,  v = exp(φ)·v̂ + ν

so a foot's velocity in the base's axes measures ν alone, however wrong the attitude is.

The controller works in an odometry frame that never jumps. Corrections of position and heading
move that frame within the world instead, as in ROS's REP 105.
"""

import cmath

from sbip.estimation.records import FILTER_STATES, BaseFilter, Frame
from sbip.robot.body import STOP_MARGIN
from sbip_kernels.compiled import kernel
from sbip_kernels.lines import add_line, dot_lines
from sbip_kernels.quaternions import product, quaternion, small_turn, store_quaternion, unit
from sbip_kernels.vectors import Triple, add, clip, cross, flat, store, triple

# Places among the errors. Each foot has a `SURFACE`: the height at which it last met the ground.
ATTITUDE, VELOCITY, POSITION, GYRO_BIAS, ACCELEROMETER_BIAS = 0, 3, 6, 9, 12
SHEAR, PIVOT, CREEP, SURFACE, ZEROS = 15, 16, 17, 18, 22


@kernel
def clear_row(kalman: BaseFilter) -> None:
    for i in range(FILTER_STATES):
        kalman.row[i] = 0.0


@kernel
def predicted_variance(kalman: BaseFilter) -> float:
    """Of `row`·errors. To be called before `update`."""
    for i in range(FILTER_STATES):
        kalman.gain[i] = dot_lines(kalman.covariance, i, kalman.row, 0)
    return dot_lines(kalman.gain, 0, kalman.row, 0)


@kernel
def innovation(measured: float, kalman: BaseFilter) -> float:
    """What this tick's earlier measurements leave unexplained of `row`·errors."""
    return measured - dot_lines(kalman.row, 0, kalman.error, 0)


@kernel
def update(miss: float, variance: float, kalman: BaseFilter) -> None:
    """`variance` is the innovation's."""
    scale = 1 / variance
    add_line(kalman.error, 0, scale * miss, kalman.gain, 0)
    for i in range(FILTER_STATES):
        add_line(kalman.covariance, i, -scale * kalman.gain[i], kalman.gain, 0)


@kernel
def _part(kalman: BaseFilter, first: int) -> Triple:
    return kalman.error[first], kalman.error[first + 1], kalman.error[first + 2]


@kernel
def absorb(kalman: BaseFilter) -> None:
    """Move the errors found into the mean."""
    error, velocity = kalman.error, triple(kalman.velocity)
    tilt = error[ATTITUDE], error[ATTITUDE + 1], 0.0
    attitude = product(small_turn(tilt), quaternion(kalman.attitude, 0))
    store_quaternion(kalman.attitude, 0, unit(attitude))
    store(kalman.velocity, add(add(velocity, cross(tilt, velocity)), _part(kalman, VELOCITY)))
    store(kalman.gyro_bias, add(triple(kalman.gyro_bias), _part(kalman, GYRO_BIAS)))
    bias = add(triple(kalman.accelerometer_bias), _part(kalman, ACCELEROMETER_BIAS))
    store(kalman.accelerometer_bias, bias)
    kalman.shear += error[SHEAR]
    kalman.pivot += error[PIVOT]
    kalman.creep += error[CREEP]
    for leg in range(4):
        kalman.surface[leg] += error[SURFACE + leg] - error[POSITION + 2]
        for n in range(2):  # no more, so that what is asked of a drive stays within its range
            zero = kalman.zeros[n, leg] + error[ZEROS + 4 * n + leg]
            kalman.zeros[n, leg] = clip(zero, -STOP_MARGIN, STOP_MARGIN)

    frame, here = kalman.frame, flat(triple(kalman.position))
    place = frame.origin + frame.heading * (here + flat(_part(kalman, POSITION)))
    frame.heading *= cmath.rect(1.0, error[ATTITUDE + 2])
    frame.origin = place - frame.heading * here
    frame.height += error[POSITION + 2]
    for i in range(FILTER_STATES):
        error[i] = 0.0


@kernel
def turned(frame: Frame, vector: Triple) -> Triple:
    level = frame.heading * flat(vector)
    return level.real, level.imag, vector[2]


@kernel
def in_world(frame: Frame, point: Triple) -> Triple:
    return add(turned(frame, point), (frame.origin.real, frame.origin.imag, frame.height))
