"""Finds the time zone that a TZID means.

icalendar's own look-up keeps the first definition of each name for the life of the process, so
two calendars that both define "Customized Time Zone" would share one.
"""

import re
from collections.abc import Mapping
from datetime import timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import available_timezones

from icalendar import Timezone
from icalendar.parser import unescape_backslash
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from .model import iana_zone, trusted_zone

_OFFSET = re.compile(r"\(?(?:utc|gmt)(?: ?([+-])([01]?\d)(?:[:.]?([0-5]\d))?)?\)?")
# What Outlook adds to a Windows name, and the other ways to say "standard time".
_SUFFIX = re.compile(r" (?:\d|\((?:us & )?canada\))$")
_SEASON = re.compile(r"(?: standard| daylight| summer)? time\b")
_NEEDED = re.compile(r"(BEGIN|END):(STANDARD|DAYLIGHT)$|DTSTART|TZOFFSET|RDATE|RRULE|TZID", re.I)
# A rule that changed the clocks more often would make every look-up slow.
_YEARLY_CHANGE = re.compile(
    r"RRULE:(?=.*FREQ=YEARLY)(?!.*BY(HOUR|MINUTE|SECOND|MONTH)=\d+,)(?=.*BYMONTH=|(?!.*BY))"
)


class Zones:
    """The zones of one document."""

    def __init__(self, definitions: Mapping[bytes, bytes], default: bytes, home: tzinfo) -> None:
        self.home = home
        self._definitions = {_plain(name): body for name, body in definitions.items()}
        self._found: dict[str, tzinfo | None] = {}
        self.floating = (default and self.find(default.decode(errors="replace"))) or home

    def is_defined(self, name: bytes) -> bool:
        """Whether the document's own definition of this zone has been used."""
        wanted = _plain(name)
        return any(used.casefold() == wanted and not trusted_zone(used) for used in self._found)

    def find(self, name: str) -> tzinfo | None:
        """An IANA name wins over its definition, which often covers only a few years."""
        if name not in self._found:
            definition = self._definitions.get(name.casefold())
            self._found[name] = (
                trusted_zone(name) or (definition and _defined(definition)) or _guessed(name)
            )
        return self._found[name]


def definition_lines(body: bytes) -> list[str]:
    """A VTIMEZONE, with only the lines that define it."""
    lines = (line.strip() for line in body.decode(errors="replace").split("\n"))
    return ["BEGIN:VTIMEZONE", *filter(_NEEDED.match, lines), "END:VTIMEZONE"]


def _plain(name: bytes) -> str:
    return str(unescape_backslash(name.decode(errors="replace"))).strip('"').casefold()


@lru_cache(maxsize=64)
def _defined(body: bytes) -> tzinfo | None:
    # A name that icalendar knows keeps the definition out of its global cache.
    lines = ["TZID:UTC" if n[:4] == "TZID" else n for n in map(str.upper, definition_lines(body))]
    if not all(_YEARLY_CHANGE.match(line) for line in lines if line.startswith("RRULE")):
        return None
    # Outlook's rules start in 1601, and each look-up walks through every change since.
    text = "\n".join(lines).replace("DTSTART:1601", "DTSTART:1970")
    try:
        component = Timezone.from_ical(text.encode())
        assert isinstance(component, Timezone)
        zone: tzinfo = component.to_tz(lookup_tzid=False)
    except ValueError, TypeError, LookupError, AssertionError:
        return None
    return zone


def _guessed(name: str) -> tzinfo | None:
    """Windows names, vendors' prefixes, "(UTC+01:00) Amsterdam, Berlin" and plain offsets."""
    known = _known_names()
    plain = " ".join(name.casefold().split()).strip("\"'/")
    offset = _OFFSET.match(plain)
    path = plain.split("/")
    candidates = [plain]
    candidates += ("/".join(path[i:]) for i in range(1, min(len(path), 6)))
    if offset:
        candidates += (place.strip() for place in re.split("[,:/]", plain[offset.end() :]))
    for candidate in candidates:
        for spelling in (candidate, _SEASON.sub(" standard time", _SUFFIX.sub("", candidate))):
            if spelling in known:
                return iana_zone(known[spelling])
    if offset and offset[1] and offset.end() == len(plain):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    return None


@cache
def _known_names() -> dict[str, str]:
    keys = sorted(available_timezones())
    # Etc/GMT+1 is an hour behind, the opposite of what anyone means by "GMT+1".
    cities = {key.rpartition("/")[2]: key for key in keys if not key.startswith("Etc/")}
    names = cities | {key: key for key in keys} | WINDOWS_TO_OLSON
    folded = {name.casefold(): key for name, key in names.items()}
    return folded | {name.replace("_", " "): key for name, key in folded.items()}
