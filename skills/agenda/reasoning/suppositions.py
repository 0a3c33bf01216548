"""Reading the changes that a "what if" supposes."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from ....config.refusal import Refusal
from ....learners.scheduling.intervals import Interval, lasting
from ....learners.scheduling.obligations import Appointment, Obligation
from ..availability import busy_events
from ..reading import read_request
from ..state import Agenda
from ..tasks.board import appointment
from ..tasks.reading import read_due, refuse_todays_weekday, resized
from ..tasks.records import TaskRecord
from ..tasks.sentences import deadline

_SEARCH = timedelta(days=92)
_GIVE_UP = (
    r"(?:skip(?:ped)?|miss(?:ed)?|drop(?:ped)?|cancel(?:led)?|moved?|waived?|lift(?:ed)?"
    r"|d(?:o|id)(?:n'?t| not) (?:go to|attend|have|do))"
)
_MEET = (
    r"(?:book(?:ed)?|accept(?:ed)?|meet|met|take|took|have a meeting"
    r"|(?:am|was|were) (?:away|off|out|busy|sick|ill|on (?:holiday|vacation|leave)))"
)
_MOVE = (
    r"(?:i )?(?:moved?|push(?:ed)?|postponed?) (?:the |my )?"
    r"(?P<what>.+?)(?: deadline)? to (?P<due>.+)"
)
_TAKES = r"(?:takes?|took|needs?|needed)"
_CHANGE = r"(?:less|fewer|more|longer)"
_DUE = r"(?:is|was|were) due"
_JOINT = rf",? and (?=i |{_GIVE_UP} |[^,]*? (?:{_TAKES}|{_DUE}) )"
_EXAMPLES = '"I skip the seminar", "the report takes 2 hours less" or "I book friday 2-4pm"'


@dataclass
class Supposition:
    records: dict[str, TaskRecord]
    dropped: list[Obligation] = field(default_factory=list)
    added: list[Appointment] = field(default_factory=list)
    echo: list[str] = field(default_factory=list)  # each change as it was understood


def read_supposition(
    agenda: Agenda, text: str, near: Interval | None, now: datetime
) -> Supposition:
    """Of a recurring event, the occurrence nearest to `near` is meant, or else the next."""
    supposed = Supposition(dict(agenda.tasks.records.items()))
    text = re.sub(r"(?i)^what if ", "", text).rstrip("?. ")
    text = re.sub(r"(?i)\bi['’]?m\b", "I am", text)
    for clause in re.split(_JOINT, text, flags=re.IGNORECASE):
        resized = _match(
            clause,
            rf"(?:i )?(?:work|spend) (?P<length>.*\b{_CHANGE}\b.*?) on (?P<task>.+)",
            rf"(?!i )(?P<task>.+) {_TAKES} (?P<length>.+)",
        )
        if resized:
            _resize(agenda, supposed, resized)
        elif (found := _match(clause, _MOVE)) and not agenda.tasks.matching(found["what"]):
            _move(agenda, supposed, found["what"], found["due"], near, now)
        elif found := _match(clause, rf"(?P<what>.+) {_DUE} (?P<due>.+)", _MOVE):
            key, _ = agenda.tasks.find(found["what"])
            refuse_todays_weekday(agenda, found["due"], now)
            due = read_due(agenda, found["due"], now)
            record = supposed.records[key] = supposed.records[key].changed(due=due)
            when = deadline(agenda, due, now) if due else "at no set time"
            supposed.echo.append(f'"{record.title}" is due {when}')
        elif found := _match(
            clause,
            rf"(?:i )?{_GIVE_UP} (?:the |my )?(?P<what>.+)",
            r"(?:the |my )?(?P<what>.+) (?:is|was|were|gets) (?:cancell?ed|dropped|off)",
        ):
            _give_up(agenda, supposed, found["what"], near, now)
        elif found := _match(clause, rf"(?:i )?{_MEET} (?P<when>.+?)(?: off)?"):
            _meet(agenda, supposed, found["when"], now)
        else:
            raise Refusal(f'I did not understand "{clause}". Try {_EXAMPLES}.')
    return supposed


def _match(clause: str, *patterns: str) -> re.Match[str] | None:
    return next(filter(None, (re.fullmatch(each, clause, re.I) for each in patterns)), None)


def _resize(agenda: Agenda, supposed: Supposition, found: re.Match[str]) -> None:
    key, _ = agenda.tasks.find(found["task"])
    record = supposed.records[key]
    minutes = resized(record.minutes, found["length"])
    supposed.records[key] = record.changed(minutes=minutes)
    supposed.echo.append(f'"{record.title}" takes {agenda.words.length(minutes)} in all')


def _give_up(
    agenda: Agenda, supposed: Supposition, what: str, near: Interval | None, now: datetime
) -> None:
    """An event, a task or a firm rule."""
    name, rules = what.strip("\"'").casefold(), agenda.rules.values()
    if named := _match(name, r"(?:firm )?rule:? ?\"?(?P<rule>.*)"):
        wanted = [
            rule
            for number, rule in enumerate(rules, 1)
            if (
                named["rule"] == str(number)
                if named["rule"].isdigit()
                else named["rule"] in agenda.words.rule(rule).casefold()
            )
        ]
        if len(wanted) != 1:
            raise Refusal("Which firm rule? Give its number.")
        supposed.dropped += wanted
        supposed.echo.append(f'you waive "{agenda.words.rule(wanted[0])}"')
        return
    events = busy_events(agenda, Interval(now, max(now, near.end if near else now) + _SEARCH))
    found = [event for event in events if name == event.title.casefold()]
    if not found and agenda.tasks.matching(what):
        key, record = agenda.tasks.find(what)
        supposed.records[key] = record.changed(minutes=0)
        supposed.echo.append(f'you drop "{record.title}"')
        return
    found = found or [event for event in events if name in event.title.casefold()]
    if not found:
        phrase = read_request(agenda, what, now)
        found = [
            event
            for event in events
            if (phrase.title or "").casefold() in event.title.casefold()
            and any(span.overlaps(Interval(event.start, event.end)) for span in phrase.spans)
        ]
    if not found:
        raise Refusal(f'No coming event or open task matches "{what}".')
    event = min(found, key=lambda event: abs(event.start - (near.start if near else now)))
    supposed.dropped.append(skipped := appointment(event, agenda.tasks.travel))
    supposed.echo.append(f'you skip "{skipped.title}" ({agenda.words.span(skipped.span)})')


def _move(
    agenda: Agenda, supposed: Supposition, what: str, to: str, near: Interval | None, now: datetime
) -> None:
    _give_up(agenda, supposed, what, near, now)
    event, start = supposed.dropped[-1], read_request(agenda, to, now).start
    if not (isinstance(event, Appointment) and start):
        raise Refusal('Say to which day and time the event would move, such as "friday at 2".')
    supposed.added.append(moved := replace(event, span=lasting(start, event.span.minutes)))
    supposed.echo[-1] = f'"{event.title}" moves to {agenda.words.span(moved.span)}'


def _meet(agenda: Agenda, supposed: Supposition, when: str, now: datetime) -> None:
    """A start means one meeting; a stretch, such as "friday", means all of it."""
    phrase = read_request(agenda, when, now)
    minutes = phrase.minutes or agenda.settings.meeting_minutes
    spans = [lasting(start, minutes) for start in phrase.starts] or list(phrase.spans)
    if not spans:
        raise Refusal(f'"{when}" names no time.')
    supposed.added += [Appointment(phrase.title or "that meeting", span) for span in spans]
    supposed.echo.append(
        f"you are busy {phrase.echo if spans[1:] else agenda.words.span(spans[0])}"
    )
