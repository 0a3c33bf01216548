"""Which version of an event stands, whatever the order of arrival (RFC 5546, section 2.1.5).

The RFC orders versions of one occurrence, by SEQUENCE and then DTSTAMP. It does not say when a
new version of a series overrules an older change to one of its dates; `_overrules` does.
"""

from collections.abc import Iterable
from datetime import datetime

from ....daemon.messages.mail import Entry
from .records import Part, Thread


def fingerprint(entry: Entry) -> str:
    return " ".join(map(str, (entry.occurrence, entry.start, *_rank(entry))))


def merged(thread: Thread, arrivals: Iterable[Part]) -> tuple[Part, ...]:
    """The parts that stand once `arrivals` are taken in: the whole first, then by date."""
    parts = {part.entry.occurrence: part for part in thread.parts}
    for part in arrivals:
        old = parts.get(part.entry.occurrence)
        if fingerprint(part.entry) not in thread.rejected and (not old or _newer(part, old)):
            parts[part.entry.occurrence] = part
    wide = [part for key, part in parts.items() if key is None or part.entry.onward]
    standing = [p for p in parts.values() if not any(_overrules(other, p) for other in wide)]
    return in_order(standing)


def in_order(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(sorted(parts, key=lambda part: _seconds(part.entry.occurrence)))


def _rank(entry: Entry) -> tuple[int, float, bool]:
    """Some programs cancel without raising either number, so a cancellation wins a tie."""
    return entry.sequence, _seconds(entry.stamp), entry.cancelled


def _newer(part: Part, old: Part) -> bool:
    if old.own:
        return True
    if part.vouched != old.vouched and _rank(part.entry) != _rank(old.entry):
        return part.vouched
    return _rank(part.entry) > _rank(old.entry)


def _overrules(wide: Part, part: Part) -> bool:
    """Whether a word on a series, or on the rest of one, replaces a word on one of its dates."""
    whole, one = wide.entry, part.entry
    if _seconds(one.occurrence) <= _seconds(whole.occurrence) or part.vouched > wide.vouched:
        return False
    if whole.cancelled:
        # Google counts the revisions of each date apart, so a date's number may be the higher.
        return one.sequence <= whole.sequence or _seconds(one.stamp) < _seconds(whole.stamp)
    revised = whole.sequence > max(one.sequence, part.basis)
    return revised and _seconds(whole.stamp) >= _seconds(one.stamp)


def _seconds(instant: datetime | None) -> float:
    return instant.timestamp() if instant else float("-inf")
