"""Whether a request can be honoured, with the reason in words."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from ....daemon.messages.reasoning import Cause
from ....learners.scheduling.intervals import Interval
from ....learners.scheduling.obligations import (
    Appointment,
    Case,
    Obligation,
    Obstacle,
    Request,
    WorkingHours,
)
from ....learners.scheduling.tasks.deciding import Undecided
from ....learners.scheduling.tasks.model import Budget, Task, as_placed, interval_of, overlap
from ..availability import has_outsiders
from ..state import Agenda
from ..tasks.board import Scene
from ..tasks.records import TaskRecord
from ..tasks.sentences import some_of, squeeze_sentence

_REASONS = 3


@dataclass(frozen=True)
class Verdict:
    possible: bool | None  # None: the solver's time ran out
    reason: str  # one line; empty if it is possible and moves nothing
    obstacle: Obstacle | None = None
    moves: tuple[tuple[str, Interval], ...] = ()  # the task blocks that would have to move


def judge(
    agenda: Agenda,
    spans: Sequence[Interval],
    now: datetime,
    *,
    people: Iterable[str] = (),
    location: str = "",
    ignoring: Collection[str] = (),
    any_hours: bool = False,
) -> Verdict:
    """Whether all of `spans` together agree with events, holds, travel, rules and deadlines."""
    scene = agenda.tasks.scene(now, also=spans, ignoring=ignoring)
    case = case_of(agenda, scene, spans, people, location, any_hours)
    return verdict_on(agenda, scene, case, now, agenda.tasks.budget())


def case_of(
    agenda: Agenda,
    scene: Scene,
    spans: Sequence[Interval],
    people: Iterable[str],
    location: str,
    any_hours: bool = False,
) -> Case:
    """Work that has no place as things stand is not held against the request."""
    place = scene.setting.travel.place_of(location)
    request = Request(tuple(spans), place, has_outsiders(agenda, people))
    hours = [] if any_hours else [WorkingHours()]
    tasks = as_placed(scene.dated, scene.blocks)
    return Case(request, [*scene.fixed, *hours, *tasks], scene.setting, scene.blocks)


def verdict_on(
    agenda: Agenda,
    scene: Scene,
    case: Case,
    now: datetime,
    budget: Budget,
    records: dict[str, TaskRecord] | None = None,
) -> Verdict:
    """`records` stand in for the stored tasks."""
    words, spans = agenda.words, case.request.spans
    if direct := list(islice(case.direct_obstacles(case.obligations), _REASONS)):
        reasons = dict.fromkeys(_direct_reason(agenda, case, obstacle) for obstacle in direct)
        return Verdict(False, " ".join(reasons), direct[0])

    records = dict(agenda.tasks.records.items()) if records is None else records
    taken = [scene.setting.away(span, case.request.place) for span in spans]
    hit = [b for b in sorted(scene.blocks) if any(overlap(b.span, span) for span in taken)]
    if not hit:
        return Verdict(True, "")
    subject = "The series" if spans[1:] else words.moment(spans[0].start)
    try:
        obstacle = case.obstacle(case.obligations, budget)
    except Undecided:
        return Verdict(
            None, f"{subject}: whether your tasks would still fit is not known; my time ran out."
        )
    if obstacle:
        short = [records[task.key] for task in obstacle.tasks]
        return Verdict(
            False, f"{subject} {squeeze_sentence(agenda, short, obstacle.missing, now)}", obstacle
        )
    moves = tuple((records[block.task].title, interval_of(block.span)) for block in hit)
    titles = some_of(list(dict.fromkeys(f'"{title}"' for title, _ in moves)))
    return Verdict(True, f"Work on {titles} would move, and still be done in time.", moves=moves)


def _direct_reason(agenda: Agenda, case: Case, obstacle: Obstacle) -> str:
    assert obstacle.span
    first, last = (cause_of(agenda, obstacle.members[end]).name for end in (0, -1))
    match obstacle.kind, obstacle.members[-1]:
        case "clash", _:
            what = f"clashes with {first}"
        case "travel", Appointment(place=place):
            journey = agenda.words.length(case.setting.travel.minutes(case.request.place, place))
            what = f"leaves less than the {journey} of travel for {first}"
        case "hours", _:
            what = "is outside your working hours"
        case "buffer", _:
            what = f"is too close to {last} for {first}"
        case _:
            what = f"breaks {first}"
    return f"{agenda.words.span(obstacle.span)} {what}."


def cause_of(agenda: Agenda, obligation: Obligation) -> Cause:
    match obligation:
        case Appointment(title=title, span=span):
            return Cause(kind="event", name=f'"{title}" ({agenda.words.span(span)})')
        case Task(key=key):
            return Cause(kind="task", name=f'"{agenda.tasks.some([key])[0].title}"')
        case WorkingHours():
            return Cause(kind="hours", name="your working hours")
        case _:
            return Cause(kind="rule", name=f'your firm rule "{agenda.words.rule(obligation)}"')
