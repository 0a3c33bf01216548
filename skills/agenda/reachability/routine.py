"""When the user is reachable (Zanuttini 2011, 4.2.3).

Each half-hour of a working day on which anything was heard is an observation: she was there, she
was away, or all was quiet. Quiet is weak evidence of absence, but there is a lot of it.
"""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Literal

from ....daemon.messages.base import Instant, Message, Record
from ....daemon.messages.pagoda import FeatureRange, LearnedRule
from ....daemon.outputs import Outputs, Wake
from ....daemon.service import handles
from ....daemon.store import Table
from ....learners.scheduling.intervals import Interval, local_days, weekly_spans
from ....learners.scheduling.wording import counted
from ..state import Agenda
from . import lessons

SUBJECT = "reachability"
STEP = timedelta(minutes=lessons.HALF_HOUR)
THERE, AWAY, QUIET = "there", "away", "quiet"
_DAYS_KEPT = 60
_HORIZON = timedelta(days=7)
_PRESENCE_HOLDS = timedelta(hours=4)
_ATTENTION = timedelta(minutes=10)
_QUIET_WEIGHT = 0.15
_CAUTION = 0.0  # a hunch that moves a question by an hour costs little if it is wrong
_FEWEST_ABSENCES = 2  # before which there is no reason to keep anyone waiting
_RULES_SHOWN = 10
_BEST_PART = 0.05
_MARGIN = 0.9  # a time is good if it promises this share of what the best times do

Kind = Literal["active", "ignored", "present", "absent"]


class Sign(Record):
    kind: Kind
    at: Instant


class HalfHour(Record):
    start: Instant
    in_meeting: bool
    seen: str


class CloseDay(Message):
    day: date


def _latest(agenda: Agenda) -> Table[Sign]:
    return agenda.store.table("latest signs", Sign)


def _open_day(agenda: Agenda) -> Table[str]:
    """By the start of each half-hour that is not yet learned from, what was seen in it."""
    return agenda.store.table("sightings", str)


def _days(agenda: Agenda) -> Table[list[HalfHour]]:
    return agenda.store.table("days observed", list[HalfHour])


def _floor(moment: datetime) -> datetime:
    return moment.replace(minute=moment.minute - moment.minute % 30, second=0, microsecond=0)


def note(agenda: Agenda, kind: Kind, at: datetime) -> Outputs:
    """Record a sign of the user, or of her absence."""
    if kind != "ignored":
        yield from _carry_presence(agenda, at)
        if kind == "active" and _presence(agenda, at) is False:
            _latest(agenda).delete("presence")
        _latest(agenda).put("activity" if kind == "active" else "presence", Sign(kind=kind, at=at))
    yield from _mark(agenda, at, THERE if kind in ("active", "present") else AWAY, kind)


def _mark(agenda: Agenda, at: datetime, seen: str, kind: Kind) -> Outputs:
    sightings, key = _open_day(agenda), _floor(at).isoformat()
    # A question that she ignored outweighs a sensor that says she was in the room.
    if key not in sightings or kind in ("active", "ignored"):
        sightings.put(key, seen)
        day = at.astimezone(agenda.zone).date()
        end = local_days(day, day + timedelta(days=1), agenda.zone).end
        yield Wake(f"reachability {day}", end + STEP, CloseDay(day=day))


def _carry_presence(agenda: Agenda, until: datetime) -> Outputs:
    """Sensors often report changes only, so a report also speaks for the time after it."""
    if report := _latest(agenda).get("presence"):
        moment = _floor(report.at) + STEP
        while moment + STEP / 2 <= min(until, report.at + _PRESENCE_HOLDS):
            yield from _mark(
                agenda, moment, THERE if report.kind == "present" else AWAY, report.kind
            )
            moment += STEP


def _presence(agenda: Agenda, now: datetime) -> bool | None:
    report = _latest(agenda).get("presence")
    if report is None or now - report.at >= _PRESENCE_HOLDS:
        return None
    return report.kind == "present"


def _half_hours(agenda: Agenda, span: Interval) -> Iterator[tuple[datetime, bool]]:
    """The working moments of a span at which the prospects may change, and if in a meeting."""
    meetings = [o for o in agenda.calendar.between(span) if o.busy and not o.all_day]
    for start, end in weekly_spans(agenda.settings.hours, span, agenda.zone):
        while start < end:
            yield start, any(meeting.start <= start < meeting.end for meeting in meetings)
            start = _floor(start) + STEP


def _facts(agenda: Agenda, moment: datetime, in_meeting: bool) -> lessons.Facts:
    return lessons.calendar_facts(agenda, moment) | {"meeting": in_meeting}


@handles
def learn(agenda: Agenda, message: CloseDay, now: datetime) -> Outputs:
    span = local_days(message.day, message.day + timedelta(days=1), agenda.zone)
    carried = list(_carry_presence(agenda, span.end))
    yield from (w for w in carried if isinstance(w, Wake) and w.due > span.end + STEP)
    if (report := _latest(agenda).get("presence")) and report.at < span.end:
        _latest(agenda).delete("presence")
    sightings, days = _open_day(agenda), _days(agenda)
    observed = [
        HalfHour(
            start=start, in_meeting=busy, seen=sightings.get(_floor(start).isoformat()) or QUIET
        )
        for start, busy in _half_hours(agenda, span)
    ]
    for key, _ in sightings.items():
        if datetime.fromisoformat(key) < span.end:
            sightings.delete(key)
    if all(half.seen == QUIET for half in observed):
        return
    days.put(message.day.isoformat(), observed)
    for key, _ in days.items()[:-_DAYS_KEPT]:
        days.delete(key)
    yield lessons.lesson(
        SUBJECT,
        [lessons.WEEKDAY, lessons.TIME, lessons.yes_or_no("meeting")],
        FeatureRange(name="user", values=(THERE, AWAY, QUIET)),
        ((_facts(agenda, h.start, h.in_meeting), h.seen) for day in days.values() for h in day),
        _CAUTION,
    )


def _promise(rule: LearnedRule) -> float:
    counts = dict(rule.outcomes)
    there, away, quiet = (counts.get(seen, 0) for seen in (THERE, AWAY, QUIET))
    return (there + 1) / (there + away + _QUIET_WEIGHT * quiet + 2)


def _standard(rules: list[LearnedRule]) -> float:
    """The promise that makes a time good, judged by the best part of the week."""
    if sum(dict(rule.outcomes).get(AWAY, 0) for rule in rules) < _FEWEST_ABSENCES:
        return 0.0
    sizes = [(_promise(rule), sum(count for _, count in rule.outcomes)) for rule in rules]
    wanted = sum(size for _, size in sizes) * _BEST_PART
    for promise, size in sorted(sizes, reverse=True):
        if (wanted := wanted - size) <= 0:
            return _MARGIN * promise
    return 0.0


def _good_moments(agenda: Agenda, span: Interval) -> Iterator[datetime]:
    rules = lessons.learned_rules(agenda, SUBJECT)
    standard, reported = _standard(rules), _latest(agenda).get("presence")
    for moment, in_meeting in _half_hours(agenda, span):
        present = _presence(agenda, moment)
        # Being there now says little of later, but being away does until she is back.
        if in_meeting or present is False:
            continue
        just_seen = present and reported and moment - reported.at < STEP
        deciding = lessons.deciding_rules(rules, _facts(agenda, moment, in_meeting))
        if just_seen or all(_promise(rule) >= standard for rule in deciding):
            yield moment


def reachable(agenda: Agenda, now: datetime) -> bool:
    """She has just typed, or it is a working hour, outside meetings, that tends to be good."""
    typed, report = _latest(agenda).get("activity"), _latest(agenda).get("presence")
    left_since = typed and report and report.kind == "absent" and report.at >= typed.at
    if typed and abs(now - typed.at) < _ATTENTION and not left_since:
        return True
    return now in _good_moments(agenda, Interval(now, now + timedelta(seconds=1)))


def next_reachable(agenda: Agenda, now: datetime) -> datetime:
    """`now` if she is reachable. If no time within a week is good, the end of that week."""
    if reachable(agenda, now):
        return now
    return next(_good_moments(agenda, Interval(now, now + _HORIZON)), now + _HORIZON)


def best_moment(agenda: Agenda, now: datetime, latest: datetime) -> datetime:
    """When to ask what cannot wait past `latest`: the first time that is about the best left."""
    if latest <= now or reachable(agenda, now):
        return now
    rules, promises = lessons.learned_rules(agenda, SUBJECT), {}
    for moment, in_meeting in _half_hours(agenda, Interval(now, min(latest, now + _HORIZON))):
        if not in_meeting and _presence(agenda, moment) is not False:
            deciding = lessons.deciding_rules(rules, _facts(agenda, moment, in_meeting))
            promises[moment] = min(map(_promise, deciding), default=1)
    enough = min(_standard(rules), _MARGIN * max(promises.values(), default=0))
    return next((moment for moment, promise in promises.items() if promise >= enough), latest)


def describe(agenda: Agenda) -> list[str]:
    """The rules in words, exceptions first."""
    rules = lessons.learned_rules(agenda, SUBJECT)
    if not rules:
        return ["I have not learned that yet, so I ask in working hours, outside meetings."]
    lines, standard = [], _standard(rules)
    # The good times, then the rules that cover most, as far as there is room.
    shown = sorted(rules, key=lambda r: (_promise(r) < standard, -sum(n for _, n in r.outcomes)))
    for rule in (rule for rule in rules if rule in shown[:_RULES_SHOWN] or not rule.when):
        words = lessons.times_of(
            agenda, rule, [day for day, spans in agenda.settings.hours.items() if spans]
        )
        if "meeting" in rule.when:
            words.append("in meetings" if True in rule.when["meeting"] else "outside meetings")
        when = " ".join(words) or ("otherwise" if len(rules) > 1 else "in working hours")
        counts = dict(rule.outcomes)
        verdict = "I ask" if _promise(rule) >= standard else "I wait"
        lines.append(
            f"{when[0].upper()}{when[1:]}: {verdict} (of {sum(counts.values())} half-hours, "
            f"there in {counts.get(THERE, 0)} and away in {counts.get(AWAY, 0)})."
        )
    if hidden := len(rules) - len(lines):
        lines.append(f"I left out {counted(hidden, 'narrow rule')}.")
    return ["Earlier lines are exceptions to later ones."] * (len(rules) > 2) + lines
