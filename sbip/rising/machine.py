"""The modes between lying and walking. The controller, the bridge and scenarios all run this."""

import math
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from sbip.core.signals import GRAVITY, Array, Fix, Measurement, State
from sbip.rising.felt import Calm, Felt, feel
from sbip.rising.lifting import Lift, Lowering, is_lying
from sbip.rising.limbs import Limbs
from sbip.rising.modes import Mode
from sbip.rising.reckoning import Reckoning
from sbip.rising.righting import Righting
from sbip.rising.rolling import Rolling
from sbip.robot import Robot
from sbip.robot.envelope import TIPPED_DEG

TIPPED = "the robot has tipped over"
COLLAPSED = "the robot has collapsed"
TRIES = 6
_OVERTURNED = math.radians(40)
_LONGEST_TICK = 0.03  # s: the most that one observation moves it on
_LOOK = 0.02  # s between looks at a walking robot
_STANDING = 0.12  # heights from each foot's usual place, within which a robot needs no rising
_SLUMPED = 3.0  # time scales on legs that are folded
_STOPPED, _LONGEST_STOP = 1.5, 20.0  # time scales

_ROLLINGS: WeakKeyDictionary[Robot, Rolling] = WeakKeyDictionary()


def is_overturned(seen: State | Measurement) -> bool:
    """Whether it is so far over that it must roll before it can rise."""
    return feel(seen).tilt > _OVERTURNED


def _support(seen: State | Measurement, felt: Felt) -> float:
    """What the accelerometer reads along the way that is said to be up."""
    return GRAVITY if isinstance(seen, State) else float(felt.up @ seen.linear_acceleration)


class Walker(Protocol):
    """What has the joints while the robot is upright."""

    def restart(self) -> None:
        """Forget the past: the next observation is of a robot that stands on four feet."""

    @property
    def state(self) -> State | None: ...

    def locate(self, fix: Fix, /) -> object: ...


class Rising:
    """Call `step` with every sound observation, before the walker's."""

    def __init__(
        self, robot: Robot, rate: float, damping: Array, tilt_deg: float = TIPPED_DEG
    ) -> None:
        self._limbs, self._tipped = Limbs(robot), math.radians(tilt_deg)
        self._limp = np.array([robot.standing[7:], *np.zeros((2, 12)), damping, np.zeros(12)])
        self._ticks_per_look = max(1, round(_LOOK * rate))
        self.reset()

    def reset(self) -> None:
        self._enter(Mode.RESTING)
        self.fault: str | None = None
        """Why it is down and waits to be asked."""
        self.reckoning: Reckoning | None = None
        """While the walker does not know where the robot is."""
        self._seen: Felt | None = None
        self.walks = False
        """Whether the walker has the joints."""
        self._is_tipped = self._is_brisk = False
        self._tries = self._countdown = 0
        self._failed_way: int | None = None

    def prepare(self) -> Rolling:
        """Work out how to roll over, which takes a few seconds the first time."""
        robot = self._limbs.robot
        if robot not in _ROLLINGS:
            _ROLLINGS[robot] = Rolling(self._limbs)
        return _ROLLINGS[robot]

    @property
    def is_limp(self) -> bool:
        return self.mode in (Mode.RESTING, Mode.FAULT)

    def stand_up(self) -> None:
        if self.walks:
            self.mode = Mode.UPRIGHT
        elif self.is_limp or self.mode is Mode.LOWERING:
            self.fault, self._tries, self._failed_way = None, 0, None
            must_roll = self._seen is not None and self._seen.tilt > _OVERTURNED
            self._enter(Mode.RIGHTING if must_roll else Mode.RISING)

    def lie_down(self) -> None:
        if self.mode is Mode.RIGHTING:
            self._enter(Mode.RESTING)
        elif self.mode in (Mode.UPRIGHT, Mode.RISING) or self._seen is None:
            self._enter(Mode.LOWERING)

    def fall(self, reason: str, seen: State | Measurement, walker: Walker) -> Array:
        """The walker has lost the robot."""
        self._leave(seen, walker)
        self._seen, self.fault = feel(seen), reason
        self._enter(Mode.FAULT)
        return self._limp

    def step(self, seen: State | Measurement, last: Array, walker: Walker) -> Array | None:
        """A command's five rows, or None while the walker has the joints.

        While lowering, the walker is to be asked for no velocity. `last` is the last command.
        """
        if self._countdown:
            self._countdown -= 1
            return None
        felt, before = feel(seen), self._seen
        dt = 0.0 if before is None else min(max(felt.time - before.time, 0.0), _LONGEST_TICK)
        self._seen = felt
        if before is None:
            self._meet(seen, felt)
        if self.walks:
            return self._watch(seen, felt, dt, last, walker)
        self.reckoning = self.reckoning or Reckoning(self._limbs, None, seen)
        self.reckoning.follow(seen, felt, dt)
        if self._motion is None and not self.is_limp:
            self._begin(seen, felt, dt, last)
        if (motion := self._motion) is None:
            return self._limp
        command = motion.step(felt, dt)
        if isinstance(motion, Righting):
            self._is_brisk = motion.is_brisk
        if motion.failure:
            self._retry(motion)
        elif motion.done and isinstance(motion, Righting):
            self._enter(Mode.RISING, Lift(self._limbs, felt))
        elif motion.done and isinstance(motion, Lift):
            walker.restart()
            self._enter(Mode.UPRIGHT)
            self.walks, self._countdown = True, 1  # it takes no fix before an observation
        elif motion.done:
            self._enter(Mode.RESTING)
        return self._limp if self.is_limp else command

    def _enter(self, mode: Mode, motion: Righting | Lift | Lowering | None = None) -> None:
        self.mode = mode
        self._motion, self._held, scale = motion, 0.0, self._limbs.time_scale
        self._supports: list[float] = []
        self._calm = Calm(scale, _STOPPED, _LONGEST_STOP) if mode is Mode.LOWERING else Calm(scale)

    def _meet(self, seen: State | Measurement, felt: Felt) -> None:
        """A robot that stands goes straight to the walker."""
        limbs = self._limbs
        if felt.tilt > self._tipped:
            if not is_lying(limbs, felt):
                self._doubt_orientation(_support(seen, felt))
        elif self.mode is Mode.RISING:
            misses = np.linalg.norm(limbs.feet(felt.angles) - limbs.stance, axis=1)
            self.walks = felt.tilt < _OVERTURNED and misses.max() < _STANDING * limbs.height
        else:
            self.walks = not is_lying(limbs, felt)
        if self.walks and self.mode is not Mode.LOWERING:
            self.mode = Mode.UPRIGHT
        elif not self.walks and self.mode is Mode.LOWERING:
            self.mode = Mode.RESTING

    def _doubt_orientation(self, support: float) -> bool:
        """To right a robot that is only said to be on its back would throw it over."""
        if support > -GRAVITY / 2:
            return False
        self.fault = (
            f"the accelerometer denies that {TIPPED}: is its orientation a quaternion xyzw?"
        )
        self._enter(Mode.FAULT)
        return True

    def _watch(
        self, seen: State | Measurement, felt: Felt, dt: float, last: Array, walker: Walker
    ) -> Array | None:
        limbs = self._limbs
        if self.reckoning is not None:
            self.reckoning.follow(seen, felt, dt)
            if self.reckoning.has_frame and isinstance(seen, Measurement):
                walker.locate(self.reckoning.fix())
            self.reckoning = None
        was_tipped, self._is_tipped = self._is_tipped, felt.tilt > self._tipped
        if was_tipped and self._is_tipped:  # one reading may be a glitch
            return self.fall(TIPPED, seen, walker)
        if self.mode is Mode.LOWERING:
            if self._calm.has_come(felt.speeds, dt):
                self._leave(seen, walker)
                self._motion = Lowering(limbs, felt, last)
                return self._motion.step(felt, 0.0)
        elif limbs.depth(felt.angles) < limbs.folded_depth:
            self._held += dt / limbs.time_scale
            if self._held > _SLUMPED:
                return self.fall(COLLAPSED, seen, walker)
        else:
            self._held = 0.0
        self._countdown = self._ticks_per_look - 1
        return None

    def _leave(self, seen: State | Measurement, walker: Walker) -> None:
        self.reckoning = self.reckoning or Reckoning(self._limbs, walker.state, seen)
        self.walks, self._is_tipped, self._countdown = False, False, 0

    def _begin(self, seen: State | Measurement, felt: Felt, dt: float, last: Array) -> None:
        """Not until a tumble is over: what it finds then decides."""
        must_roll = felt.tilt > _OVERTURNED
        if self.mode is Mode.LOWERING:
            lowering = None if must_roll else Lowering(self._limbs, felt, last)
            self._enter(Mode.LOWERING if lowering else Mode.RESTING, lowering)
            return
        self._supports.append(_support(seen, felt))  # one reading may be of an impact
        has_calmed = self._calm.has_come(felt.spin, dt)
        if must_roll or has_calmed:
            self.mode = Mode.RIGHTING if must_roll else Mode.RISING
        if not has_calmed:
            return
        if not must_roll:
            self._motion = Lift(self._limbs, felt)
        elif not self._doubt_orientation(float(np.mean(self._supports))):
            self._motion = Righting(
                self._limbs, self.prepare(), felt, self._failed_way, self._is_brisk
            )

    def _retry(self, motion: Righting | Lift | Lowering) -> None:
        self._tries += 1
        if isinstance(motion, Righting):
            self._failed_way = motion.way
        if self._tries < TRIES:
            self._enter(self.mode)
        else:
            self.fault = f"the robot did not stand up in {TRIES} tries: {motion.failure}"
            self._enter(Mode.FAULT)
