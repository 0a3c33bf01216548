"""Whose clock: "New York time", "CET", "UTC+2", "Asia/Tokyo"."""

import re
from datetime import timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from .scanner import Scanner, Unreadable, attempt

_REGIONS = ("Europe", "America", "Asia", "Australia", "Africa", "Pacific", "America/Argentina")

# People write EST all year round, so an abbreviation stands for the place and not the offset.
_NAMES = {
    "UTC": "utc, gmt, zulu",
    "America/New_York": "et, est, edt, eastern, east coast, ny, nyc, boston, washington, dc, "
    "miami, atlanta, philadelphia, ottawa",
    "America/Chicago": "ct, cdt, central, dallas, houston, austin, texas",
    "America/Denver": "mt, mst, mdt, mountain, colorado",
    "America/Los_Angeles": "pt, pst, pdt, pacific, west coast, la, sf, san francisco, seattle, "
    "california, san diego",
    "America/Sao_Paulo": "brt, brazil, são paulo, rio",
    "Pacific/Honolulu": "hst, hawaii",
    "Europe/London": "bst, uk, british, england, edinburgh, manchester",
    "Europe/Dublin": "ireland, irish",
    "Europe/Lisbon": "portugal",
    "Europe/Paris": "cet, cest, central european, france, french",
    "Europe/Berlin": "germany, german, munich, frankfurt, hamburg",
    "Europe/Madrid": "spain, spanish, barcelona",
    "Europe/Rome": "italy, italian, milan",
    "Europe/Zurich": "switzerland, swiss, geneva, zürich",
    "Europe/Athens": "eet, eest, eastern european, greece",
    "Europe/Moscow": "msk",
    "Africa/Johannesburg": "sast, south africa, cape town",
    "Asia/Jerusalem": "israel, tel aviv",
    "Asia/Kolkata": "india, indian, delhi, new delhi, mumbai, bangalore, bengaluru, chennai",
    "Asia/Shanghai": "china, beijing, shenzhen",
    "Asia/Hong_Kong": "hkt, hk",
    "Asia/Singapore": "sgt",
    "Asia/Tokyo": "jst, japan",
    "Asia/Seoul": "kst, korea",
    "Australia/Sydney": "aest, aedt",
    "Pacific/Auckland": "nzst, nzdt, nz, new zealand, wellington",
}
_ZONES = {name: key for key, names in _NAMES.items() for name in names.split(", ")}
_SHARED = {"ist": ("India", "Ireland", "Israel"), "cst": ("Chicago", "China")}
_WORD = r"[^\W\d]+"


@cache
def _load(key: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(key)
    except ZoneInfoNotFoundError, ValueError, OSError:
        return None


def _place(name: str) -> ZoneInfo | None:
    if name in _ZONES:
        return _load(_ZONES[name])
    city = name.title().replace(" ", "_")
    return next(filter(None, (_load(f"{region}/{city}") for region in _REGIONS)), None)


def zone_name(zone: tzinfo) -> str:
    name = str(zone)
    return f"{name.rpartition('/')[2].replace('_', ' ')} time" if "/" in name else name


def fixed_offset(sign: str, hours: str, minutes: str | None) -> tzinfo:
    offset = timedelta(hours=int(hours), minutes=int(minutes or 0))
    if offset > timedelta(hours=14):
        raise Unreadable(f"No time zone is {hours} hours from UTC.")
    return timezone(-offset if sign == "-" else offset)


@attempt
def zone(s: Scanner, after_clock: bool) -> tzinfo | None:
    """A place counts as a zone if "time" follows it or a clock time precedes it."""
    start = s.at
    if s.take(r"(?:in )?(?:my|our|local)(?: local)? time(?: ?zone)?"):
        return s.now.tzinfo
    if m := s.take(r"(?:utc|gmt) ?([+-]) ?(\d\d?)(?::?([0-5]\d))?(?! ?[ap]m)"):
        return fixed_offset(m[1], m[2], m[3])
    if m := s.take(
        rf"(?:in )?((?:{'|'.join(_REGIONS).lower()}|atlantic|indian|us)/[a-z_/-]+)(?: time)?"
    ):
        typed = s.text[m.start(1) : m.end(1)]
        if found := _load(typed) or _load(typed.title()):
            return found
        raise Unreadable(f"I do not know the time zone “{typed}”.")
    if m := s.take("(ist|cst)(?: time)?"):
        places = (f"{place} time" for place in _SHARED[m[1]])
        raise s.ask(f"Which {m[1].upper()}?", start, *places)
    s.take("in|us")
    begin, unknown = s.at, ""
    for count in (3, 2, 1):
        s.at = begin
        if not (m := s.take(" ".join([_WORD] * count))):
            continue
        name = m[0].strip()
        marked = s.take(r"(?:standard |daylight |summer )?time(?: ?zone)?")
        abbreviation = name in _ZONES and re.fullmatch("utc|[a-z]{2,3}t", name)
        if (marked or after_clock or abbreviation) and (found := _place(name)):
            return found
        typed = s.since(begin)
        if re.fullmatch("[A-Z]{2,3}T", typed) or (marked and (count == 1 or typed[0].isupper())):
            unknown = typed
    if after_clock and unknown:
        raise Unreadable(f"I do not know the time zone “{unknown}”; name a big city.")
    return None
