"""Both ends of the Go2's protocol in one process, on a clock that only waiting advances."""

from collections import defaultdict, deque
from functools import cache
from types import SimpleNamespace

import numpy as np

from examples.own_backend import SLOTS, OwnBackend, VendorSdk
from sbip import JointCommand, load_log
from sbip.bridge.go2 import idl
from sbip.bridge.go2.backend import Go2
from sbip.bridge.go2.limits import cautious_go2
from sbip.bridge.go2.remote import Remote
from sbip.bridge.go2.standin import StandIn
from sbip.bridge.go2.translate import read_command
from sbip.bridge.go2.wire import LOW_COMMAND
from sbip.robot.posture import Postures

PERIOD = 0.002
go2 = cache(cautious_go2)


@cache
def postures():
    return Postures(go2())


def hanging(joints):
    return OwnBackend(VendorSdk(np.degrees(joints)[SLOTS.argsort()]))


def hurry_the_exercise(monkeypatch):
    monkeypatch.setattr("sbip.bridge.exercise._STROKE", 0.15)
    monkeypatch.setattr("sbip.bridge.exercise._PAUSE", 0.05)


class Participant:
    """Stands in for `Network`."""

    address = "the rig"

    def __init__(self, rig):
        self.rig = rig

    def now(self):
        return self.rig.time

    def sleep(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            self.rig.tick()

    def reader(self, channel, depth=1, reliable=False):
        queue = deque(maxlen=depth)
        self.rig.readers[channel.topic].append((self, queue))

        def take(timeout=0.0):
            for _ in range(round(timeout / PERIOD)):
                if not queue:
                    self.rig.tick()
            return [queue.popleft() for _ in range(len(queue))]

        return SimpleNamespace(take=take, matched=True)

    def writer(self, channel, depth=1):
        def write(sample):
            rig = self.rig
            sample = rig.tamper.get(channel.topic, lambda same: same)(sample)
            if sample is not None:
                rig.traffic[channel.topic].append((rig.time, sample))
                for owner, queue in rig.readers[channel.topic]:
                    if owner is not self:
                        queue.append(sample)

        return SimpleNamespace(write=write, matched=True)


class UnguardedGo2(Go2):
    second_sender = None


class Holder:
    """A controller that holds the standing pose, and sways so that its sensors change."""

    def __init__(self):
        self.status = SimpleNamespace(fault=None)
        self.velocities = []

    def step(self, observation, velocity):
        self.velocities.append(velocity)
        pose, zero = postures().standing + 0.02 * np.sin(9 * observation.time), np.zeros(12)
        return JointCommand(pose, zero, zero + 40, zero + 2, zero)


class Rig:
    """`script` is a generator that is resumed at each tick, or after the seconds that it yields."""

    def __init__(self, plant=None, link=None, released=False, first=None):
        self.ticks, self.time = 0, 0.0
        self.readers, self.traffic, self.tamper = defaultdict(list), defaultdict(list), {}
        self.said, self.script, self._resume = [], iter(()), 0.0
        self.plant = plant or hanging(postures().folded)
        self.standin = StandIn(Participant(self), self.plant, go2(), link, first)
        self.set_remote()
        if released:
            self.standin.mode = ""
        self.network = Participant(self)
        self.backend = UnguardedGo2(self.network, go2(), released=released)
        self.controller = Holder()
        self.script_error = None

    def tick(self):
        self.ticks += 1
        self.time = self.ticks * PERIOD
        assert self.time < 120, "the run does not end"
        if self.time >= self._resume:
            self._resume = self.time + (next(self.script, 0) or 0) - 1e-9
        self.standin.tick()

    def until(self, text):
        start = len(self.said)
        while not any(line.startswith(text) for _, line in self.said[start:]):
            yield

    def set_remote(self, *keys, **sticks):
        self.standin.message["wireless_remote"] = list(Remote(frozenset(keys), **sticks).encode())

    def press(self, *keys):
        self.set_remote(*keys)
        yield 0.01
        self.set_remote()

    def drive(self, out, sources=(), **options):
        from sbip.bridge import drive
        from sbip.bridge.handset import Handset

        self.outcome = drive(
            self.backend,
            go2(),
            self.controller,
            out,
            sources=[Handset(self.backend), *sources],
            clock=self.network.now,
            say=lambda text: self.said.append((self.time, text)),
            **options,
        )
        self.log = load_log(self.outcome.log)
        return self.outcome

    @property
    def lines(self):
        return [text for _, text in self.said]

    def commands(self):
        """The times of all that went out on rt/lowcmd, and each as five rows of 12."""
        sent = self.traffic[idl.COMMANDS.topic]
        assert all(LOW_COMMAND.intact(data) for _, data in sent)
        decoded = [read_command(LOW_COMMAND.decode(data)) for _, data in sent]
        rows = [[c.position, c.velocity, c.kp, c.kd, c.torque] for c in decoded]
        return np.array([time for time, _ in sent]), np.array(rows).reshape(-1, 5, 12)

    def calls(self):
        asked = [
            (time, topic.split("/")[2], request.header.identity.api_id)
            for topic, sent in self.traffic.items()
            if topic.endswith("/request")
            for time, request in sent
        ]
        return sorted(asked, key=lambda call: (call[0], call[2] == 1003))


def is_damping(rows):
    return (rows[..., [1, 2, 4], :] == 0).all(axis=(-1, -2)) & (rows[..., 3, :] > 1).all(axis=-1)


def assert_within_limits(rows):
    robot = go2()
    position, velocity, kp, kd, torque = rows.transpose(1, 0, 2)
    assert np.isfinite(rows).all()
    assert (position >= robot.lower_limits).all() and (position <= robot.upper_limits).all()
    assert (np.abs(velocity) <= np.tile([30.1, 30.1, 20.07], 4)).all()
    assert (np.abs(torque) <= np.tile([23.7, 23.7, 35.55], 4)).all()
    assert (kp >= 0).all() and (kd >= 0).all()
