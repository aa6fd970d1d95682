"""One try at rolling a robot from its side or back onto its belly."""

import numpy as np

from sbip.core.signals import Array
from sbip.rising.felt import Felt
from sbip.rising.limbs import Glide, Limbs
from sbip.rising.rolling import NEVER, Rolling

_PATIENCE = 5.0  # time scales in which it must come a step nearer
_OVERSHOT = 10.0  # steps lost, after which it chooses its way anew
_LEADING = 0.3  # rad per time scale without headway


class Righting:
    """It takes the quicker way round, unless that is the one to `avoid` and there is another."""

    def __init__(
        self, limbs: Limbs, rolling: Rolling, felt: Felt, avoid: int | None, is_brisk: bool
    ) -> None:
        self.is_brisk = is_brisk
        """Whether it expects to roll fast, as it does once it has rolled too far."""
        self._limbs, self._rolling, self._avoid = limbs, rolling, avoid
        self._node = rolling.nearest(felt.angles)
        self._from = self._to = rolling.pose(self._node)
        self._gathering = Glide(limbs, felt.angles, self._to)
        self._phase, self._least, self._stalled = 1.0, np.inf, 0.0
        self._period = rolling.period
        self.way: int | None = None
        self.done = self._has_overshot = False
        self.failure: str | None = None

    def step(self, felt: Felt, dt: float) -> Array:
        limbs = self._limbs
        if self._gathering.progress < 1:
            angles, speeds = self._gathering.advance(dt)
        else:
            self._phase += dt / self._period
            if self._phase >= 1:
                self._phase = min(self._phase - 1, 1.0)
                self._choose(felt)
            way = self._to - self._from
            angles, speeds = self._from + self._phase * way, way / self._period
        angles = self._rolling.spacing(felt, angles, speeds)
        return limbs.servo(felt, angles, speeds, limbs.own_weight(felt))

    def _left(self, way: int, roll: float) -> float:
        return self._rolling.choose(way + 2 * self.is_brisk, self._node, roll)[1]

    def _choose(self, felt: Felt) -> None:
        rolling, self._from = self._rolling, self._to
        if rolling.has_arrived(self._node, felt.roll):
            self.done = True
            return
        roll = felt.roll + rolling.period * felt.spin[0]
        if self.way is not None and self._left(self.way, roll) > self._least + _OVERSHOT:
            self.failure = "it rolls too far" if self._has_overshot else None
            self.way, self._avoid, self._least = None, None, np.inf
            self._has_overshot = self.is_brisk = True
        if self.way is None:
            steps = [self._left(way, roll) for way in (0, 1)]
            self.way = min((0, 1), key=lambda w: (steps[w] >= NEVER, w == self._avoid, steps[w]))
        # Friction and sag hold it short of the table's roll. Then the legs go on as if it had come.
        lead = _LEADING * max(self._stalled / self._limbs.time_scale - 1, 0.0)
        left, ahead = self._left(self.way, roll), roll + (lead if self.way else -lead)
        node = rolling.choose(self.way + 2 * self.is_brisk, self._node, ahead)[0]
        self._period = rolling.duration(self._node, node, felt.roll)
        self._node, self._to = node, rolling.pose(node)
        self._stalled += rolling.period
        if left < self._least - 1:
            self._least, self._stalled = left, 0.0
        if self._stalled > _PATIENCE * self._limbs.time_scale:
            self.is_brisk = False
            self.failure = (
                "its legs cannot reach far enough to roll it over"
                if self._least >= NEVER
                else "it does not roll over when its legs push"
            )
