"""Every reason to stop a robot, and the limits on every command, whatever the back end."""

import math
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from sbip.control.adapter import INSIDE, RIDE_THROUGH, as_rows, command_bounds
from sbip.core.errors import InputError
from sbip.core.signals import Array, JointCommand, Measurement
from sbip.robot import Robot
from sbip.robot.envelope import EMERGENCY_SPEED, HOTTEST, TIPPED_DEG

_OVERLOAD = 1.2  # of a speed or torque limit, as measured
_RUNAWAY = 1.1 * EMERGENCY_SPEED
_THRASHING = 0.25  # s over the speed limit, less half of that under it: no swing lasts so long
_YIELDING, _WEAKENED = 0.1, 0.5  # of the speed limit: a joint gives way; a motor weakens
_PEAK = 1.5  # of a torque limit, as measured: a drive at its own limit may read 1.3
_ROUND_TRIP = 0.06  # s for which a drive may meet an impact under an old command
_STALL = 0.5  # s for which a joint may be asked for more than its limit
_DEAD_DRIVE = 0.1  # s for which a drive may give a small part of a large torque
_OVERHEATED = 10.0  # °C past the limit, at which there is no time to lie down
_LARGE, _SMALL_PART = 0.15, 0.1


@dataclass(frozen=True)
class Limits:
    timeout: float = 0.1
    """Seconds without a new reading, or of lateness, or of a frozen controller."""
    tilt_deg: float = TIPPED_DEG
    temperature: float = HOTTEST
    """At which it lies down."""
    joint_margin: float = 0.15
    """How far a joint may read beyond its range and its flex: a lying robot rests on its stops."""
    forward: float = 1.5
    lateral: float = 0.5
    yaw: float = 1.5
    battery: float = 20.0
    """The charge in % at which it lies down."""
    state_rate: float = 300.0
    """The fewest readings a second."""

    def __post_init__(self) -> None:
        highest = {"timeout": 10.0, "tilt_deg": 90.0, "temperature": 127.0, "joint_margin": 1.0}
        highest |= {"battery": 100.0, "state_rate": 1e4}
        for field in fields(self):
            value, top = getattr(self, field.name), highest.get(field.name, 10.0)
            if not 0 < value <= top:
                raise InputError(f"{field.name} must be above 0 and at most {top:g}, not {value!r}")


class CommandLimiter:
    """Brings a finite command within the robot's limits."""

    def __init__(self, robot: Robot) -> None:
        self._torque = robot.torque_limits * INSIDE
        self._lowest, self._highest = command_bounds(robot)
        self.total = np.zeros(12)
        """What the drives would apply at the measured state."""
        self.saturated = np.zeros(12, bool)

    def __call__(self, wanted: Array, measurement: Measurement) -> JointCommand:
        """`wanted` has the five vectors of a `JointCommand` as its rows."""
        limited = np.minimum(np.maximum(wanted, self._lowest), self._highest)
        position, velocity, kp, kd, torque = limited
        total = torque + kp * (position - measurement.joint_positions)
        total += kd * (velocity - measurement.joint_velocities)
        share = self._torque / np.maximum(np.abs(total), self._torque)
        limited[2:] *= share
        self.total = total * share
        self.saturated = np.maximum(np.abs(self.total), np.abs(wanted[4])) > 0.99 * self._torque
        return JointCommand(position, velocity, kp, kd, torque)


class Supervisor:
    """Each check gives the reason to stop, or None. It keeps no latch: the modes do."""

    def __init__(self, robot: Robot, limits: Limits, period: float) -> None:
        self.limits, self._period = limits, period
        self.limit = CommandLimiter(robot)
        self.names = list(robot.model.names)[2:]
        self._torques, self._speeds = robot.torque_limits, robot.speed_limits
        margin = limits.joint_margin + robot.compliance * robot.torque_limits
        most = np.append(_RUNAWAY * self._speeds, _PEAK * self._torques)
        self._lowest = np.append(robot.lower_limits - margin, -most)
        self._highest = np.append(robot.upper_limits + margin, most)
        self._large = _LARGE * self._torques
        self._overload = _OVERLOAD * np.append(self._speeds, self._torques)
        self._upright = math.cos(math.radians(limits.tilt_deg))
        self._readings = b""
        self.time = -math.inf
        """Of the latest measurement."""
        self.usable = False
        """Whether the latest measurement was new, and made of numbers."""
        self.suspicion: str | None = None
        """What was wrong with it, even if that has not lasted yet."""
        self.unfit: str | None = None
        """The latest reason to lie down, even if that has not lasted yet."""
        self._lasting: str | None = None
        self.restart(0.0)

    def restart(self, now: float) -> None:
        """Forget what has built up, after a pause in the loop."""
        self._heard = now
        self._lateness = 0.0
        self._reports_torque = False
        self._since: dict[str, float] = {}
        self._stalled_since = np.full(12, math.inf)
        self._dead_since = np.full(12, math.inf)
        self._overloaded = np.zeros(24)

    def check_sensors(
        self,
        measurement: Measurement,
        temperatures: Array | None,
        now: float,
        moving: bool,
        may_tilt: bool = False,
    ) -> str | None:
        """A robot `may_tilt` once it has been asked to right itself, until it stands."""
        silence = now - self._heard
        self.usable = False
        if self.time < measurement.time < math.inf:
            elapsed = min(measurement.time - self.time, 2 * self._period)
            self._heard, self.time = now, measurement.time
            self.suspicion = self._suspect(measurement, temperatures, moving, may_tilt, elapsed)
            # The blow that ends a roll drives joints into their stops, and damping would not help.
            struck = may_tilt and str(self.suspicion).startswith(("joint", "speed"))
            patience = _THRASHING if struck else RIDE_THROUGH
            confirmed = self._lasts("sensors", self.suspicion is not None, patience)
            self._lasting = self.suspicion if confirmed else None
        if silence > self.limits.timeout:
            return f"stale sensors: no new reading for {silence * 1e3:.0f} ms"
        return None if may_tilt and str(self._lasting).startswith("tilt") else self._lasting

    def check_endurance(self, backend: object) -> str | None:
        """A reason to lie down in good order, once it has lasted."""
        limits = self.limits
        battery, rate = getattr(backend, "battery", None), getattr(backend, "state_rate", None)
        reason = self._heat(getattr(backend, "temperatures", None), limits.temperature)
        if battery is not None and battery <= limits.battery:
            reason = f"low battery: {battery:.0f} %"
        if rate is not None and rate < limits.state_rate:
            reason = f"slow sensors: {rate:.0f} states a second, and it needs {limits.state_rate:g}"
        self.unfit = reason = reason or getattr(backend, "trouble", None)
        return reason if self._lasts("endurance", reason is not None) else None

    def _heat(self, temperatures: Array | None, limit: float) -> str | None:
        if temperatures is None or not (hot := temperatures >= limit).any():
            return None
        joint = int(hot.argmax())
        return f"temperature limit: {self.names[joint]} is at {temperatures[joint]:.0f} °C"

    def admit(
        self, wanted: JointCommand, measurement: Measurement, last: JointCommand
    ) -> tuple[JointCommand, str | None]:
        """The command within the limits, or the last if it is unusable; and any reason to stop."""
        rows = as_rows(wanted)
        command = last if rows is None else self.limit(rows, measurement)
        if self._lasts("command", rows is None):
            return command, "the controller's command is not finite"
        return command, self._check_drives(command, measurement)

    def _check_drives(self, command: JointCommand, measurement: Measurement) -> str | None:
        """Compare a usable measurement with the last command that was limited."""
        asked, given = np.abs(self.limit.total), np.abs(measurement.joint_torques)
        # A robot without torque readings gives zeros throughout.
        self._reports_torque = self._reports_torque or bool(given.any())
        dead = (asked > self._large) & (given < _SMALL_PART * asked)
        if not np.count_nonzero(dead | self.limit.saturated):  # as in nearly every tick
            self._dead_since[:] = self._stalled_since[:] = math.inf
            return None
        speeds = np.abs(measurement.joint_velocities)
        # A joint that follows its target has gone further by the time that the command acts.
        dead &= asked > command.kp * speeds * _ROUND_TRIP / 2
        dead &= speeds < _WEAKENED * self._speeds
        joint = self._lasts_at(self._dead_since, dead & self._reports_torque, _DEAD_DRIVE)
        if joint is not None:
            return (
                f"the drive of {self.names[joint]} tripped: it gives {given[joint]:.1f} N·m "
                f"of {asked[joint]:.1f}"
            )
        joint = self._lasts_at(self._stalled_since, self.limit.saturated, _STALL)
        if joint is not None:
            return f"torque limit: {self.names[joint]} has been at it for {_STALL:g} s"
        return None

    def check_deadline(self, work: float) -> str | None:
        """Lateness builds up while ticks take over two periods, and drains while they do not."""
        self._lateness = max(0.0, self._lateness + work - 2 * self._period)
        if self._lateness > self.limits.timeout:
            return f"missed deadlines: the loop is {self._lateness * 1e3:.0f} ms behind"
        return None

    def _suspect(
        self,
        m: Measurement,
        temperatures: Array | None,
        moving: bool,
        may_tilt: bool,
        elapsed: float,
    ) -> str | None:
        joints = (m.joint_positions, m.joint_velocities, m.joint_torques)
        imu = (m.orientation, m.angular_velocity, m.linear_acceleration)
        readings = np.concatenate(joints + imu)
        if not np.isfinite(readings).all():
            name = next(n for n in m.__slots__[1:] if not np.isfinite(getattr(m, n)).all())
            return f"non-finite sensors: {name}"
        x, y, z, w = m.orientation.tolist()
        if abs((square := x * x + y * y + z * z + w * w) - 1) > 0.2:
            return "bad sensors: the orientation is not a unit quaternion"
        self.usable = True
        if (cosine := 1 - 2 * (x * x + y * y) / square) < self._upright and not may_tilt:
            return f"tilt: {math.degrees(math.acos(max(-1.0, cosine))):.0f}° from upright"
        if beyond := self._beyond_limits(m, readings[:36], elapsed):
            return beyond
        if hot := self._heat(temperatures, self.limits.temperature + _OVERHEATED):
            return hot
        previous, self._readings = self._readings, readings.tobytes()
        if self._lasts("frozen", moving and previous == self._readings, self.limits.timeout):
            return "stale sensors: time advances, but no reading changes"
        return None

    def _beyond_limits(self, m: Measurement, readings: Array, elapsed: float) -> str | None:
        outside = (readings < self._lowest) | (readings > self._highest)
        over = np.abs(readings[12:]) > self._overload
        if not any(map(np.count_nonzero, (outside, over, self._overloaded))):
            return None
        self._overloaded = np.maximum(self._overloaded + np.where(over, elapsed, -elapsed / 2), 0)
        outside[12:] |= over & (self._overloaded > np.repeat((_THRASHING, _ROUND_TRIP), 12))
        # A drive's damper may meet an impact with the motor's peak torque, and that does no harm.
        outside[24:] &= np.sign(m.joint_torques) * m.joint_velocities > -_YIELDING * self._speeds
        if not outside.any():
            return None
        kind, joint = divmod(index := int(outside.argmax()), 12)
        what, unit = (("joint", "rad"), ("speed", "rad/s"), ("torque", "N·m"))[kind]
        return f"{what} limit: {self.names[joint]} is at {readings[index]:.2f} {unit}"

    def _lasts(self, name: str, holds: bool, duration: float = RIDE_THROUGH) -> bool:
        if not holds:
            self._since.pop(name, None)
            return False
        return self.time - self._since.setdefault(name, self.time) >= duration - 1e-9

    def _lasts_at(self, since: Array, holds: NDArray[np.bool_], duration: float) -> int | None:
        """The joint at which a condition has held for long enough, if there is one."""
        since[:] = np.where(holds, np.minimum(since, self.time), math.inf)
        joint = int(since.argmin())
        return joint if self.time - since[joint] >= duration else None
