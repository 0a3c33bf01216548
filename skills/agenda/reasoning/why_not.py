"""Answering "why not Wednesday at 3?"."""

from datetime import datetime
from typing import NamedTuple

from ....config.refusal import Refusal
from ....daemon.messages.reasoning import Cause, Explanation, WhyNot
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.conflicts import explain_obstacle
from ....learners.scheduling.intervals import Interval, intersect, lasting, weekly_spans
from ....learners.scheduling.obligations import Appointment, Case, Obligation, Obstacle
from ....learners.scheduling.tasks.model import Task
from ....learners.scheduling.wording import listed
from ..availability import open_slots
from ..reading import LONGEST_RANGE, meeting_minutes, read_request, refuse_longer
from ..state import Agenda
from ..tasks.sentences import some_of
from .verdicts import case_of, cause_of, verdict_on
lazy from ....learners.scheduling.attributes import Meeting

_NAMED = 6
_WIDEST_DAYS, _YEARS = 31, 100
_VERBS = {"event": "move", "task": "postpone or shorten", "rule": "waive", "hours": "go beyond"}


class Question(NamedTuple):
    slot: Interval
    title: str
    people: tuple[str, ...]


def read_question(agenda: Agenda, query: WhyNot, now: datetime) -> Question:
    """A question about a stretch of time, such as "Friday", is about its most promising slot."""
    phrase = read_request(agenda, query.text, now, query.minutes, near=query.near)
    minutes = phrase.minutes or query.minutes
    minutes = minutes or meeting_minutes(agenda, query.text, phrase, LONGEST_RANGE)
    people = tuple(dict.fromkeys((*query.people, *phrase.people)))
    title = query.title or phrase.title or ""
    if start := query.start or next(iter(phrase.starts), None):
        if abs(start.year - now.year) > _YEARS:
            raise Refusal(f"Name a time within {_YEARS} years of today.")
        return Question(lasting(start, minutes), title, people)
    if not phrase.spans:
        raise Refusal('Name a time, such as "wednesday at 3".')
    refuse_longer(Interval(phrase.spans[0].start, phrase.spans[-1].end), _WIDEST_DAYS)
    free = open_slots(agenda, phrase.spans, minutes, now, people, any_hours=phrase.explicit_hours)
    risks = agenda.tasks.endangered(free, now)
    if safe := [slot for slot, risk in zip(free, risks, strict=True) if risk is None]:
        scores = agenda.preferences.rank(Meeting(minutes, title, people), safe, now).scores
        return Question(safe[int(scores.argmax())], title, people)
    hours = intersect(
        phrase.spans,
        weekly_spans(
            agenda.settings.hours,
            Interval(phrase.spans[0].start, phrase.spans[-1].end),
            agenda.zone,
        ),
    )
    return Question(lasting((free or hours or phrase.spans)[0].start, minutes), title, people)


@handles
def why_not(agenda: Agenda, query: WhyNot, now: datetime) -> Outputs:
    question = read_question(agenda, query, now)
    slot = question.slot
    if slot.end <= now:
        raise Refusal(f"{agenda.words.span(slot)} is in the past.")
    scene, budget = agenda.tasks.scene(now, also=[slot]), agenda.tasks.budget()
    case = case_of(agenda, scene, [slot], question.people, query.location)
    verdict = verdict_on(agenda, scene, case, now, budget)
    answer = Explanation(
        start=slot.start, end=slot.end, possible=verdict.possible, text=verdict.reason
    )
    if verdict.obstacle:
        answer = _explained(agenda, answer, case, verdict.obstacle)
    elif verdict.possible:
        parts = [f"Nothing forbids {agenda.words.span(slot)}.", verdict.reason]
        parts.append(_standing(agenda, question, query.offered, now))
        answer = answer.model_copy(update={"text": " ".join(filter(None, parts))})
    doubts = agenda.calendar.doubts(now)
    yield answer.model_copy(update={"doubts": doubts, "text": "\n".join([answer.text, *doubts])})


def _explained(agenda: Agenda, answer: Explanation, case: Case, obstacle: Obstacle) -> Explanation:
    (members, minimal), (sets, cheapest) = explain_obstacle(case, obstacle, _cost)
    conflict = [cause_of(agenda, member) for member in members]
    ways = [[cause_of(agenda, each) for each in way] for way in sets]
    lines = [answer.text]
    if len(conflict) > 1 and obstacle.kind in ("deadline", "cap"):
        names = some_of([cause.name for cause in conflict], _NAMED)
        lines.append(f"Together these forbid it{'' if minimal else ', and fewer may'}: {names}.")
    if obstacle.kind != "hours" or len(ways[0]) > 1:
        lines.append(f"To make room: {'; or '.join(map(_advice, ways))}.")
    lines += [] if cheapest else ["My time ran out, so less may do."]
    found = {"conflict": conflict, "minimal": minimal and cheapest, "ways_out": ways}
    return answer.model_copy(update={**found, "text": "\n".join(lines)})


def _cost(obligation: Obligation) -> float:
    """A short meeting is the easiest thing to move, and a deadline the hardest."""
    match obligation:
        case Appointment(span=span):
            return 1 + min(span.minutes, 480) / 240
        case Task(weight=weight):
            return 2 + weight / 8
        case _:
            return 3


def _advice(way: list[Cause]) -> str:
    return listed(
        f"{verb} {some_of(names, _NAMED)}"
        for kind, verb in _VERBS.items()
        if (names := [cause.name for cause in way if cause.kind == kind])
    )


def _standing(
    agenda: Agenda, question: Question, offered: tuple[datetime, ...], now: datetime
) -> str:
    """Why a possible time was not among those offered."""
    slot = question.slot
    if not offered:
        return ""
    if slot.start == offered[0]:
        return "It is my first choice."
    slots = [lasting(offered[0], slot.minutes), slot]
    place = f"It is number {offered.index(slot.start) + 1}. " if slot.start in offered else ""
    ranking = agenda.preferences.rank(
        Meeting(slot.minutes, question.title, question.people), slots, now
    )
    if ranking.scores[1] >= ranking.scores[0]:
        return place.strip() or "It ranks at least as high as the times that I offered."
    why = ", ".join(ranking.reasons(0, 1)[:2]) or "it is sooner, and no habit tells them apart"
    return f"{place}{agenda.words.moment(offered[0])} ranks higher: {why}."
