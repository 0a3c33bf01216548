"""Ranked and explained times for a meeting."""

from collections.abc import Collection, Sequence
from datetime import datetime

from ...config.refusal import Refusal
from ...daemon.messages.agenda import Option, Span, Suggest, Suggestions
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval, intersect, lasting
from ...learners.scheduling.slots import varied
from ...learners.scheduling.wording import Wording, listed
from .availability import open_slots
from .objections import clash_objection, other_objections
from .reading import (
    LONGEST_RANGE,
    SHORT_RANGE,
    between_dates,
    meeting_minutes,
    name_days,
    read_request,
    refuse_longer,
)
from .state import Agenda
lazy from ...learners.scheduling.attributes import Meeting
lazy from ...learners.scheduling.phrases import Ambiguous, Phrase

MAX_DAYS = 370
_USUAL_DAYS = 8  # today and a week


@handles
def suggest(agenda: Agenda, query: Suggest, now: datetime) -> Outputs:
    usual_days = 7 if query.from_day else _USUAL_DAYS
    dates = between_dates(agenda, query.from_day, query.to_day, now, usual_days)
    # Words that name no day, such as "after 2", must reach the dates given beside them.
    horizon = min(max((dates.end - now).days + 1, _USUAL_DAYS), MAX_DAYS)
    try:
        phrase = read_request(agenda, query.text, now, query.minutes, horizon, query.near)
    except Refusal as refusal:
        if not isinstance(doubt := refusal.__cause__, Ambiguous):
            raise
        yield Suggestions(text=doubt.question, readings=list(doubt.options))
        return
    longest_range = LONGEST_RANGE if query.to_book else SHORT_RANGE
    meeting = Meeting(
        minutes=query.minutes or meeting_minutes(agenda, query.text, phrase, longest_range),
        title=query.title or phrase.title or "",
        people=tuple(dict.fromkeys((*query.people, *phrase.people))),
        other_zone=phrase.other_zone,
    )
    spans, echo = _window(agenda, query, phrase, dates)
    named = [lasting(start, meeting.minutes) for start in phrase.starts]
    if named:
        named = [slot for slot in named if any(slot.overlaps(span) for span in spans)]
        slots = [slot for slot in named if not _objections(agenda, slot, meeting, now)]
    else:
        slots = possible_slots(agenda, meeting, spans, now, any_hours=phrase.explicit_hours)
        named = [span for span in spans if len(spans) == 1 and span.minutes == meeting.minutes]
    options = best_options(agenda, meeting, slots, now, None if query.all else query.count)
    lines = [f"{echo}, {agenda.words.length(meeting.minutes)}{_about(meeting)}:"]
    lines += _listing(agenda, meeting, options)
    if not options:
        reasons = [reason for slot in named for reason in _objections(agenda, slot, meeting, now)]
        lines += reasons or [_nothing_free(agenda, spans, meeting, phrase, now)]
    doubts = agenda.calendar.doubts(now)
    yield Suggestions(
        options=options,
        minutes=meeting.minutes,
        title=meeting.title,
        people=list(meeting.people),
        other_zone=phrase.other_zone.key if phrase.other_zone else None,
        window=Span(start=spans[0].start, end=spans[-1].end),
        exact=len(named) == 1,
        doubts=doubts,
        text="\n".join(lines + doubts),
    )


def _window(
    agenda: Agenda, query: Suggest, phrase: Phrase, dates: Interval
) -> tuple[list[Interval], str]:
    spans, echo = list(phrase.spans), phrase.echo
    if not spans:
        spans, echo = [dates], name_days(agenda, dates)
    elif query.from_day or query.to_day:
        spans, echo = intersect(spans, [dates]), f"{name_days(agenda, dates)}, {query.text}"
        if not spans:
            raise Refusal(f"{phrase.echo} is not within {name_days(agenda, dates)}.")
    refuse_longer(Interval(spans[0].start, spans[-1].end), MAX_DAYS)
    return spans, echo


def _objections(agenda: Agenda, slot: Interval, meeting: Meeting, now: datetime) -> list[str]:
    clash = clash_objection(agenda, slot, now)
    return [clash] if clash else other_objections(agenda, slot, meeting.people, now)


def possible_slots(
    agenda: Agenda,
    meeting: Meeting,
    spans: Sequence[Interval],
    now: datetime,
    *,
    any_hours: bool = False,
    ignoring: Collection[str] = (),
) -> list[Interval]:
    """The open slots that leave every deadline possible."""
    free = open_slots(
        agenda, spans, meeting.minutes, now, meeting.people, any_hours=any_hours, ignoring=ignoring
    )
    risks = agenda.tasks.endangered(free, now, ignoring)
    return [slot for slot, risk in zip(free, risks, strict=True) if risk is None]


def best_options(
    agenda: Agenda, meeting: Meeting, slots: list[Interval], now: datetime, count: int | None
) -> list[Option]:
    """Best first: `count` that really differ, or with None, all of them."""
    if not slots:
        return []
    ranking = agenda.preferences.rank(meeting, slots, now)
    order: list[int] = (-ranking.scores).argsort(kind="stable").tolist()
    if count is not None:
        order = [order[i] for i in varied([slots[i] for i in order], count, agenda.zone)]
    return [Option(start=slots[i].start, end=slots[i].end, why=ranking.why(i)) for i in order]


def _about(meeting: Meeting) -> str:
    people = f" with {listed(meeting.people)}" if meeting.people else ""
    return people + (f', "{meeting.title}"' if meeting.title else "")


def _listing(agenda: Agenda, meeting: Meeting, options: list[Option]) -> list[str]:
    times = [agenda.words.moment(option.start) for option in options]
    if zone := meeting.other_zone:
        theirs = Wording(zone, agenda.settings.twelve_hour)
        place = str(zone).rpartition("/")[2].replace("_", " ")
        times = [
            f"{time} ({theirs.clock(option.start)} {place})"
            for time, option in zip(times, options, strict=True)
        ]
    width = max(map(len, times), default=0)
    return [
        f"{number}. {time:{width}}   {option.why}"
        for number, (time, option) in enumerate(zip(times, options, strict=True), 1)
    ]


def _nothing_free(
    agenda: Agenda, spans: list[Interval], meeting: Meeting, phrase: Phrase, now: datetime
) -> str:
    if spans[-1].end <= now:
        return "That time has passed."
    hours = phrase.explicit_hours
    if free := open_slots(agenda, spans, meeting.minutes, now, meeting.people, any_hours=hours):
        return f"Every free time puts a deadline at risk. {agenda.tasks.endangered(free, now)[0]}"
    limits = ([] if hours else ["working hours"]) + (["firm rules"] if len(agenda.rules) else [])
    return "No time is free then" + (f", within your {listed(limits)}." if limits else ".")
