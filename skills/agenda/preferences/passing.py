"""Meetings become history as time passes, even if no calendar changes."""

from datetime import datetime, timedelta

from ....daemon.messages.base import Message
from ....daemon.messages.lifecycle import Started
from ....daemon.outputs import Outputs, Poll
from ....daemon.service import handles
from ..state import Agenda


class LearnFromPast(Message):
    pass


@handles
def start(agenda: Agenda, event: Started, now: datetime) -> Outputs:
    if agenda.settings.calendars:
        yield Poll("preference-history", timedelta(hours=6), LearnFromPast())


@handles
def learn(agenda: Agenda, message: LearnFromPast, now: datetime) -> None:
    agenda.preferences.learn_history(now)
