"""A shared broker that loses, repeats and delays."""

from datetime import timedelta
from random import Random

from ...daemon.bus import MemoryBus
from ...daemon.clock import VirtualClock
from ...daemon.wire import Packet

_LONGEST_DELAY = 2 * 3600  # seconds


class FaultyBus(MemoryBus):
    """Each packet is lost, repeated and delayed with chance `faults`, each drawn on its own."""

    clock: VirtualClock

    def __init__(self, faults: float, random: Random) -> None:
        super().__init__()
        self._faults, self._random = faults, random
        self.packets = 0

    def publish(self, packet: Packet) -> None:
        self.packets += 1
        lost, repeated, delayed = (self._random.random() < self._faults for _ in range(3))
        if repeated:
            self._deliver_later(packet)
        if delayed and not lost:
            self._deliver_later(packet)
        elif not lost:
            super().publish(packet)

    def _deliver_later(self, packet: Packet) -> None:
        delay = timedelta(seconds=self._random.uniform(0, _LONGEST_DELAY))
        self.clock.set_alarm(lambda: MemoryBus.publish(self, packet), self.clock.now() + delay)
