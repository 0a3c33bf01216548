"""Puts the services together, for the daemon, the command and the simulator alike."""

from ..daemon.connectors import desktop, home_assistant
from ..daemon.connectors.calendars import service as calendars
from ..daemon.connectors.mail import service as mail
from ..daemon.connectors.peers import service as peers
from ..daemon.service import Service
from .agenda import service as agenda
from .negotiation import service as negotiation
from .pagoda import service as pagoda
from .planner import service as planner


def skills() -> list[Service]:
    return [agenda.SERVICE, pagoda.SERVICE, planner.SERVICE, negotiation.SERVICE]


def all_services() -> list[Service]:
    connectors = (calendars, mail, peers, desktop, home_assistant)
    return [*skills(), *(connector.SERVICE for connector in connectors)]
