"""Sends a service's outbox, one message at a time to each recipient, until it is answered.

Waiting for each answer keeps the messages between two services in order, whatever the broker
loses or repeats.
"""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from .journal import Journal, Outgoing
from .wire import Packet

_FIRST_WAIT = timedelta(seconds=1)
_LONGEST_WAIT = timedelta(seconds=30)


class _InFlight(NamedTuple):
    outgoing: Outgoing
    sent: datetime
    wait: timedelta


class Courier:
    def __init__(self, journal: Journal, publish: Callable[[Packet], None]) -> None:
        self._journal = journal
        self._publish = publish
        self._in_flight: dict[str, _InFlight] = {}

    def send(self, recipients: Iterable[str], now: datetime) -> None:
        for recipient in recipients:
            if recipient not in self._in_flight and (outgoing := self._journal.next_for(recipient)):
                self._transmit(recipient, _InFlight(outgoing, now, _FIRST_WAIT))

    def send_afresh(self, now: datetime) -> None:
        self._in_flight.clear()
        self.send(self._journal.recipients(), now)

    def resend(self, now: datetime) -> None:
        for recipient, (outgoing, sent, wait) in list(self._in_flight.items()):
            if not sent <= now < sent + wait:  # the clock may have been set back
                self._transmit(recipient, _InFlight(outgoing, now, min(2 * wait, _LONGEST_WAIT)))

    def answered_by(self, recipient: str, cause: str | None) -> Outgoing | None:
        """The message that a reply answers, unless that reply is a late copy."""
        flight = self._in_flight.get(recipient)
        return flight.outgoing if flight and flight.outgoing.id == cause else None

    def send_next(self, recipient: str, now: datetime) -> None:
        del self._in_flight[recipient]
        self.send([recipient], now)

    def due_times(self) -> list[datetime]:
        return [flight.sent + flight.wait for flight in self._in_flight.values()]

    def _transmit(self, recipient: str, flight: _InFlight) -> None:
        self._in_flight[recipient] = flight
        self._publish(flight.outgoing.packet)
