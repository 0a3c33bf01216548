"""Drafting the reply to "when are you free?"."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from ....config.refusal import Refusal
from ....daemon.messages.mail import Mail
from ....learners.scheduling.intervals import Interval
from ....learners.scheduling.wording import Wording
from ..reading import read_request
from ..state import Agenda
from .advice import good_times
from .records import Advice, threads
lazy from ....learners.scheduling.attributes import Meeting
lazy from ....learners.scheduling.phrases import Phrase

_USUAL = timedelta(days=8)
_FURTHEST = timedelta(days=120)
_WHEREABOUTS = re.compile(r"(?:['’]m|['’]re| am| are| based) in ([A-Z]\w+(?: [A-Z]\w+)?)")


def on_question(agenda: Agenda, mail: Mail, now: datetime) -> Advice:
    phrase, understood = _wishes(agenda, mail, now)
    zone = phrase.other_zone or _stated_zone(agenda, mail, now) or _their_zone(agenda, mail, now)
    meeting = Meeting(
        minutes=phrase.minutes or agenda.settings.meeting_minutes,
        people=(mail.author,) if mail.author else (),
        other_zone=zone,
    )
    asked = [span for span in phrase.spans if span.start < now + _FURTHEST]
    asked = [Interval(span.start, min(span.end, now + _FURTHEST)) for span in asked]
    times = good_times(agenda, meeting, asked, now, any_hours=phrase.explicit_hours)
    opening, why = "These times would suit me", f"The best free times in {phrase.echo}."
    if not times:
        first = max([now, *(span.start for span in asked[:1])])
        times = good_times(agenda, meeting, [Interval(first, first + _USUAL)], now)
        why = "The best free times in the coming week."
        if asked:
            opening = "I have no time then, but these would suit me"
            why = f"Nothing is free in {phrase.echo}, so these come after."
        elif not understood:
            why += " I could not read the dates in their mail, so check them."
    if not times:
        return Advice(action="decline", why="No time is free in the week that they ask about.")
    words = Wording(zone or agenda.zone, agenda.settings.twelve_hour)
    offers = sorted(Interval(time.start, time.end) for time in times)
    listing = "\n".join(f"- {words.span(offer)}" for offer in offers)
    draft = f"{opening} ({zone_name(words.zone)}):\n\n{listing}\n\nLet me know which one works."
    return Advice(action="propose", why=why, times=times, draft=draft)


def _wishes(agenda: Agenda, mail: Mail, now: datetime) -> tuple[Phrase, bool]:
    """What the mail says of days and length. "Next week" counts from when it was written."""
    written = min(mail.written or now, now)
    sentences = re.split(r"(?<=[.?!]) ", mail.question)
    # Its neighbours may speak of other times: "Thanks for yesterday."
    for text in (mail.question, *(s for s in sentences if s.endswith("?"))):
        try:
            return read_request(agenda, text, written), True
        except Refusal:
            continue
    return read_request(agenda, "", now), False


def _stated_zone(agenda: Agenda, mail: Mail, now: datetime) -> tzinfo | None:
    if place := _WHEREABOUTS.search(mail.question):
        with suppress(Refusal):
            return read_request(agenda, f"tomorrow {place[1]} time", now).other_zone
    return None


def _their_zone(agenda: Agenda, mail: Mail, now: datetime) -> tzinfo | None:
    """The zone of their invitations, or else the offset of their Date header. None if mine."""
    written = mail.written or now
    offset = None if mail.utc_offset is None else timedelta(minutes=mail.utc_offset)
    for thread in reversed(threads(agenda).values()):
        if thread.zone and mail.author in thread.speakers:
            zone = ZoneInfo(thread.zone)
            # Exchange dates all mail in UTC.
            if not offset or offset == written.astimezone(zone).utcoffset():
                return None if zone == agenda.zone else zone
    if not offset or offset == written.astimezone(agenda.zone).utcoffset():
        return None
    return timezone(offset)


def zone_name(zone: tzinfo) -> str:
    if isinstance(zone, ZoneInfo):
        return f"{zone.key.rpartition('/')[2].replace('_', ' ')} time"
    return str(zone)
