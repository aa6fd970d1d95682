"""The joints' speeds, corrected by the slope of their positions.

A drive's speed is smooth, but may be scaled and filtered. Its position is true, but sampled with a
jitter that would swamp a difference. So, by least squares over all the joints,

    slope of the position = scale·speed + lag·slope of the speed + the joint's own offset
"""

from sbip.estimation.records import Observation, SpeedModel
from sbip_kernels.compiled import kernel
from sbip_kernels.vectors import blend, clip

_SMOOTHING = 0.02  # s, of all three terms alike
_MEMORY = 10.0  # s
_PRIOR = 0.01  # rad²/s: as much evidence as one joint gives in 10 ms at 1 rad/s
_SLOW = 0.2  # rad/s: past this, the other errors hide an offset
_MOST_SCALE_ERROR, _LONGEST_LAG = 0.25, 0.02


@kernel
def correct_speeds(seen: Observation, model: SpeedModel) -> None:
    dt, sums = seen.dt, model.sums
    for joint in range(12):
        model.speed[joint] = seen.v[6 + joint]
    if seen.ticks == 1:
        model.scale = 1.0
    elif seen.has_torque:  # a true state needs none of it
        gain = blend(dt, _SMOOTHING)
        for i in range(5):
            sums[i] *= 1 - blend(dt, _MEMORY)
        for joint in range(12):
            speed, before = seen.v[6 + joint], model.last_speed[joint]
            change = (speed - before) / dt
            slope = (seen.q[7 + joint] - model.last_angle[joint]) / dt
            for i, value in enumerate(((speed + before) / 2, change, slope)):
                model.smooth[i, joint] += gain * (value - model.smooth[i, joint])
            a, b, y = model.smooth[0, joint], model.smooth[1, joint], model.smooth[2, joint]
            for i, value in enumerate((a * a, a * b, b * b, a * (y - a), b * (y - a))):
                sums[i] += dt * value
            weight = dt / (1 + (a / _SLOW) ** 2 + (b * _SMOOTHING / _SLOW) ** 2) ** 2
            model.stillness[joint] = min(model.stillness[joint] + weight, _MEMORY)
            miss = y - model.scale * a - model.lag * b - model.offset[joint]
            model.offset[joint] += miss * weight / (model.stillness[joint] + _SMOOTHING)
            model.speed[joint] = model.scale * speed + model.lag * change + model.offset[joint]
        aa, ab, bb = sums[0] + _PRIOR, sums[1], sums[2] + _PRIOR / _LONGEST_LAG**2
        inverse = 1 / (aa * bb - ab * ab)
        error = (bb * sums[3] - ab * sums[4]) * inverse
        model.scale = 1 + clip(error, -_MOST_SCALE_ERROR, _MOST_SCALE_ERROR)
        model.lag = clip((aa * sums[4] - ab * sums[3]) * inverse, 0.0, _LONGEST_LAG)
    for joint in range(12):
        model.last_angle[joint], model.last_speed[joint] = seen.q[7 + joint], seen.v[6 + joint]
