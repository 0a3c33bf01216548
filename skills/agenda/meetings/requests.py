"""Asking for a meeting or a move, and telling the negotiation which times the organiser has."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from ....config.refusal import Refusal
from ....daemon.messages import negotiation as messages
from ....daemon.messages.agenda import Span
from ....daemon.messages.peers import MAX_GUESTS, MAX_TITLE, Call
from ....daemon.messages.reachability import ReportActivity
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval, intersect, lasting
from ....learners.scheduling.wording import listed
from ..log import record
from ..numbering import next_number
from ..reading import (
    SHORT_RANGE,
    between_dates,
    meeting_minutes,
    name_days,
    read_request,
    refuse_longer,
)
from ..state import Agenda
from ..suggestions import MAX_DAYS, possible_slots
from .guests import split_names
from .ranks import feasible, scores
from .records import Attendance, Wish, attendances, find, for_ranking, keep, keep_and_tell, paired
lazy from ....learners.scheduling.phrases import Phrase

MAX_WINDOW_DAYS = 62
_USUAL_DAYS = 8
_MOST_CANDIDATES, _MOST_NEARBY = 200, 60
_NEARBY_MINUTES = 7 * 24 * 60
_NO_MEETING = f"{'0' * 16}@paribus"


@handles
def arrange(agenda: Agenda, command: messages.ArrangeMeeting, now: datetime) -> Outputs:
    phrase = read_request(agenda, command.text, now, command.minutes)
    minutes = command.minutes or meeting_minutes(agenda, command.text, phrase, SHORT_RANGE)
    wish, when = _read_wish(agenda, phrase, minutes, now, command.from_day, command.to_day)
    title, by_name = split_names(agenda, phrase.title or "", command.text, now)
    named = (*command.people, *by_name, *phrase.people)
    guests = tuple(dict.fromkeys(a for a in named if a not in agenda.settings.addresses))
    if not 0 < len(guests) <= MAX_GUESTS:
        raise Refusal(f"Name 1 to {MAX_GUESTS} colleagues to meet, by their mail addresses.")
    call = Call(
        meeting=_NO_MEETING if command.dry_run else f"{agenda.new_id()}@paribus",
        step=0,
        title=(command.title or title or "Meeting")[:MAX_TITLE],
        minutes=minutes,
        guests=guests,
    )
    number = "" if command.dry_run else next_number(agenda.store, "meeting")
    meeting = Attendance(number=number, organiser=agenda.settings.me, call=call, wish=wish)
    yield from negotiate(agenda, meeting, when, now, command.dry_run)


@handles
def move(agenda: Agenda, command: messages.MoveMeeting, now: datetime) -> Outputs:
    meeting = find(agenda, command.which, now)
    if (wish := meeting.wish) is None:
        yield from _ask_organiser(agenda, meeting, command, now)
        return
    when = "the same dates"
    if command.text:
        phrase = read_request(agenda, command.text, now, meeting.call.minutes)
        if not phrase.spans or phrase.people or phrase.minutes not in (None, meeting.call.minutes):
            raise Refusal('A move changes only the time. Name one, such as "thursday afternoon".')
        wish, when = _read_wish(agenda, phrase, meeting.call.minutes, now)
        meeting = meeting.changed(wish=wish)
    elif wish.starts:
        raise Refusal('Say when to move it to, such as "next week".')
    yield from negotiate(agenda, meeting, when, now, command.dry_run)


def _ask_organiser(
    agenda: Agenda, meeting: Attendance, command: messages.MoveMeeting, now: datetime
) -> Outputs:
    if meeting.call.agreed is None:
        raise Refusal(f"No time is agreed yet for {meeting.name}. You can decline a proposal.")
    if command.text:
        raise Refusal(
            f'Only {meeting.organiser} can choose the dates. "move {meeting.question}" asks for '
            "another time."
        )
    text = f"I will ask {meeting.organiser} for another time for {meeting.name}."
    if not command.dry_run:
        record(agenda, "you", text, now)
        yield from keep_and_tell(agenda, meeting.changed(unwanted=meeting.call.agreed), now)
    yield messages.Arrangement(text=text, number=None if command.dry_run else meeting.number)


def negotiate(
    agenda: Agenda, meeting: Attendance, when: str, now: datetime, dry_run: bool = False
) -> Outputs:
    call = meeting.call
    peers = tuple(guest for guest in call.guests if guest in paired(agenda))
    mailed = tuple(guest for guest in call.guests if guest not in peers)
    lines = [f'"{call.title}", {agenda.words.length(call.minutes)}, {when}.']
    if peers:
        lines.append(
            f"I send the title, the guests and some times to {listed(peers)}, for ranking."
        )
    if mailed:
        lines.append(
            f"Once a time is confirmed, I mail {listed(mailed)} an invitation that names a few "
            "other times too, and reminders if need be."
        )
    if dry_run:
        yield messages.Arrangement(text="\n".join(lines + agenda.calendar.doubts(now)))
        return
    lines[0] = f"Meeting {meeting.number}: {lines[0]}"
    record(agenda, "you", " ".join(lines), now)
    starts = meeting.wish.starts if meeting.wish else ()
    chosen = starts[0] if len(starts) == 1 else None
    yield from keep(agenda, meeting.changed(progress="", alternatives=(), chosen=chosen), now)
    yield ReportActivity()
    brief = messages.Brief(
        meeting=meeting.uid, title=call.title, minutes=call.minutes, peers=peers, mailed=mailed
    )
    yield messages.Negotiate(brief=brief)
    text = "\n".join(lines + agenda.calendar.doubts(now))
    yield messages.Arrangement(number=meeting.number, uid=meeting.uid, text=text)


def wish_for(spans: Iterable[Interval], starts: Iterable[datetime], any_hours: bool) -> Wish:
    stored = tuple(Span(start=start, end=end) for start, end in spans)
    return Wish(spans=stored, starts=tuple(starts), any_hours=any_hours)


def _read_wish(
    agenda: Agenda,
    phrase: Phrase,
    minutes: int,
    now: datetime,
    first: date | None = None,
    until: date | None = None,
) -> tuple[Wish, str]:
    dates = between_dates(agenda, first, until, now, _USUAL_DAYS)
    spans = [lasting(start, minutes) for start in phrase.starts] or list(phrase.spans)
    when = phrase.echo
    if first or until or not spans:
        when = ", ".join(filter(None, (name_days(agenda, dates), when)))
        spans = intersect(spans or [dates], [dates])
    if not spans or spans[-1].end <= now:
        raise Refusal(f"No time is left in {when}.")
    if spans[-1].end > now + timedelta(days=MAX_DAYS):
        raise Refusal(f"That is further ahead than the limit of {MAX_DAYS} days.")
    refuse_longer(Interval(spans[0].start, spans[-1].end), MAX_WINDOW_DAYS)
    exact = all(span.minutes == minutes for span in spans)
    starts = [span.start for span in spans] if exact else phrase.starts
    return wish_for(spans, starts, phrase.explicit_hours), when


@handles
def survey(agenda: Agenda, query: messages.Survey, now: datetime) -> Outputs:
    meeting = attendances(agenda).get(query.meeting)
    if not (meeting and meeting.wish):
        yield messages.Candidates(candidates=[])
        return
    wish, kind, ignoring = meeting.wish, for_ranking(agenda, meeting), [meeting.uid]
    spans = [Interval(span.start, span.end) for span in wish.spans]
    if wish.starts:
        inside = feasible(agenda, meeting, wish.starts, now, any_hours=True)
    else:
        hours = wish.any_hours
        inside = possible_slots(agenda, kind, spans, now, any_hours=hours, ignoring=ignoring)
    around = Interval(spans[0].start, spans[-1].end).widened(_NEARBY_MINUTES)
    nearby = set(possible_slots(agenda, kind, [around], now, ignoring=ignoring)) - set(inside)
    asked_for = feasible(agenda, meeting, query.also, now, wish.any_hours)
    outside = sorted(nearby, key=lambda slot: (_hours_from(spans, slot), slot))[:_MOST_NEARBY]
    slots = list(dict.fromkeys(inside + asked_for + outside))
    scored = dict(zip(slots, scores(agenda, meeting, slots, now), strict=True))
    best = sorted(inside, key=lambda slot: -scored[slot])[:_MOST_CANDIDATES]
    yield messages.Candidates(
        candidates=[
            messages.Candidate(
                start=slot.start, score=scored[slot], hours_outside=_hours_from(spans, slot)
            )
            for slot in sorted({*best, *asked_for, *outside})
        ]
    )


def _hours_from(spans: Sequence[Interval], slot: Interval) -> float:
    """How far the slot would have to shift to lie within one of the spans."""
    shifts = (max(span.start - slot.start, slot.end - span.end, timedelta()) for span in spans)
    return min(shifts) / timedelta(hours=1)
