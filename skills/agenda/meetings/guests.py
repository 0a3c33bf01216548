"""Who is meant by the names in a request."""

import re
from collections.abc import Iterable
from datetime import datetime

from ....config.refusal import Refusal
from ....config.settings import as_address
from ....learners.scheduling.wording import listed
from ..state import Agenda
from .records import paired

_QUOTED = r'["“]([^"”]*with [^"”]*)["”]|["“][^"”]*["”]'
_ACQUAINTANCE = 500  # past events in which to look for a name


def split_names(agenda: Agenda, title: str, text: str, now: datetime) -> tuple[str, list[str]]:
    """The phrase reader leaves "with" and any names in the title. Quoted words are no names."""
    found = re.fullmatch(r"(?i)(.*)\bwith (.+)", title)
    if not found or any(found[2] in quoted for quoted in re.findall(_QUOTED, text)):
        return title, []
    names = filter(None, re.split(r"(?i)\s*(?:,|&|\band\b)\s*", found[2]))
    return found[1].strip(), [_address_of(agenda, name, now) for name in names]


def _address_of(agenda: Agenda, name: str, now: datetime) -> str:
    """The name must be in one peer's address or, failing that, in one past attendee's."""
    parts = set(name.casefold().split())

    def named(addresses: Iterable[str]) -> list[str]:
        return sorted({a for a in addresses if parts <= set(re.split("[._]", a.partition("@")[0]))})

    found = named(address for address, _ in paired(agenda).items())
    if not found:
        events = agenda.calendar.history(now, _ACQUAINTANCE)
        found = named(a for event in events for a in event.attendees if as_address(a))
    if len(found) != 1:
        known = f" It could be {listed(found[:5], 'or')}." if found else ""
        raise Refusal(f'Who is "{name}"?{known} Give a mail address, and put any title in quotes.')
    return found[0]
