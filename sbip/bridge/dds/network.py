"""One DDS participant, and the host's clock: all that either end of the link needs of the world."""

import time
from typing import Any

from cyclonedds.core import (
    DDSException,
    InstanceState,
    ReadCondition,
    SampleState,
    ViewState,
    WaitSet,
)
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from sbip.bridge.dds.address import Address
from sbip.bridge.dds.channels import Channel
from sbip.core.errors import RunError

_NANOSECONDS = 1_000_000_000


class Reader:
    """Unless it is reliable, it matches any writer. It never hears its own participant."""

    def __init__(
        self, participant: Any, topic: Any, channel: Channel, depth: int, reliable: bool
    ) -> None:
        qos = Qos(
            Policy.Reliability.Reliable(0) if reliable else Policy.Reliability.BestEffort,
            Policy.History.KeepLast(depth),
            Policy.IgnoreLocal.Participant,
        )
        self._reader = DataReader(participant, topic, qos)
        self._codec = channel.codec
        self._depth = depth
        self._unread = ReadCondition(
            self._reader, SampleState.Any | ViewState.Any | InstanceState.Any
        )
        self._waiter = WaitSet(participant)
        self._waiter.attach(self._unread)

    @property
    def matched(self) -> bool:
        return bool(self._reader.get_subscription_matched_status().current_count)

    def take(self, timeout: float = 0.0) -> list[Any]:
        """What has arrived, oldest first, after waiting up to `timeout` for the first."""
        if timeout > 0:
            self._waiter.wait(int(timeout * _NANOSECONDS))
        samples = [s for s in self._reader.take(self._depth) if s.sample_info.valid_data]
        if self._codec is None:
            return samples
        return [sample.data for sample in samples if len(sample.data) >= self._codec.size]


class Writer:
    """Reliable, so that it matches any reader. It keeps only the last samples, so never blocks."""

    def __init__(self, participant: Any, topic: Any, channel: Channel, depth: int) -> None:
        qos = Qos(
            Policy.Reliability.Reliable(max_blocking_time=_NANOSECONDS // 100),
            Policy.History.KeepLast(depth),
        )
        self._writer = DataWriter(participant, topic, qos)
        self._carrier: Any = None if channel.codec is None else object.__new__(channel.kind)

    @property
    def matched(self) -> bool:
        return bool(self._writer.get_publication_matched_status().current_count)

    def write(self, sample: Any) -> None:
        if self._carrier is not None:
            self._carrier.data = sample
            sample = self._carrier
        self._writer.write(sample)


class Network:
    """A participant at an address. A process can have one for each domain."""

    now = staticmethod(time.monotonic)
    sleep = staticmethod(time.sleep)

    def __init__(self, address: Address) -> None:
        self.address = address
        try:
            self._domain = Domain(address.domain, address.configuration)
            self._participant = DomainParticipant(address.domain)
        except DDSException as error:
            raise RunError(f"DDS cannot start on {address}; is the interface up? {error}") from None
        self._topics: dict[tuple[str, Any], Any] = {}

    def reader(self, channel: Channel, depth: int = 1, reliable: bool = False) -> Reader:
        return Reader(self._participant, self._topic(channel), channel, depth, reliable)

    def writer(self, channel: Channel, depth: int = 1) -> Writer:
        return Writer(self._participant, self._topic(channel), channel, depth)

    def _topic(self, channel: Channel) -> Any:
        if (key := (channel.topic, channel.kind)) not in self._topics:
            self._topics[key] = Topic(self._participant, *key)
        return self._topics[key]
