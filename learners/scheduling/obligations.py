"""Deduction: whether a request can be honoured (Zanuttini 2011, sections 3.1.1 and 4.2.1).

The obligations are the facts and the laws of time are the rules. They are not written as
propositional formulas: "too much work for the time" is a pigeonhole problem, which is hard
for clause solvers and easy to count.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Literal

from .intervals import Interval, WeeklyHours, subtract, weekly_spans
from .rules import Buffer, DailyCap, FirmRule, Never
from .tasks.capacity import FreeMinutes, tight_windows
from .tasks.deciding import Unfit, decide
from .tasks.model import Block, Budget, Span, Task, covering, placeable, unplaced, without
from .tasks.moves import still_standing
from .travel import USUAL_PLACE, Travel


@dataclass(frozen=True)
class Appointment:
    title: str
    span: Interval
    place: str = USUAL_PLACE
    meeting: bool = True  # whether buffers and daily caps count it
    key: str = ""  # tells apart two that are otherwise alike


@dataclass(frozen=True)
class WorkingHours:
    """The obligation to meet within working hours. Tasks keep to them regardless."""


Obligation = Appointment | FirmRule | Task | WorkingHours


@dataclass(frozen=True)
class Request:
    """One meeting, or a series to be honoured as a whole."""

    spans: tuple[Interval, ...]
    place: str = USUAL_PLACE
    outsiders: bool = False


@dataclass(frozen=True)
class Obstacle:
    """Obligations that together forbid a request.

    Any way out drops members whose `relief` adds up to `missing`, unless `relief` is empty.
    """

    kind: Literal["clash", "travel", "hours", "never", "buffer", "cap", "deadline"]
    members: tuple[Obligation, ...]
    span: Interval | None = None  # the part of the request that is forbidden
    missing: int = 1  # for a deadline, minutes
    relief: Mapping[Obligation, int] = field(default_factory=dict)
    tasks: tuple[Task, ...] = ()  # those that lack the minutes


@dataclass(frozen=True)
class Setting:
    """What no obligation changes. Tasks may use the working hours inside `horizon`."""

    zone: tzinfo
    hours: WeeklyHours
    horizon: Interval
    travel: Travel = field(default_factory=Travel)

    def working_time(self) -> list[Span]:
        return [covering(span) for span in weekly_spans(self.hours, self.horizon, self.zone)]

    def away(self, span: Interval, place: str) -> Span:
        """A meeting, with the journeys there and back."""
        (start, end), journey = covering(span), self.travel.minutes(place)
        return start - journey, end + journey

    def taken_by(self, obligation: Obligation) -> list[Span]:
        """The time that an obligation keeps from tasks."""
        if isinstance(obligation, Appointment):
            return [self.away(obligation.span, obligation.place)]
        if isinstance(obligation, Never) and not obligation.outsiders_only:
            return [covering(span) for span in obligation.spans(self.horizon, self.zone)]
        return []

    def free_time(self, obligations: Iterable[Obligation]) -> list[Span]:
        taken = (span for obligation in obligations for span in self.taken_by(obligation))
        return without(self.working_time(), taken)


class Case:
    """A request, to be tried against any subset of some obligations."""

    def __init__(
        self,
        request: Request,
        obligations: Iterable[Obligation],
        setting: Setting,
        plan: Sequence[Block] = (),
    ) -> None:
        """`plan`, the blocks as they stand, only makes the answers quicker."""
        self.request, self.setting, self._plan = request, setting, plan
        self.obligations = list(dict.fromkeys(obligations))
        self._taken = {each: setting.taken_by(each) for each in self.obligations}
        requested = (setting.away(span, request.place) for span in request.spans)
        self._working = without(setting.working_time(), requested)

    def obstacle(self, held: Sequence[Obligation], budget: Budget) -> Obstacle | None:
        """Something in `held` that forbids the request, or None. May raise `Undecided`."""
        return next(self.direct_obstacles(held), None) or self._deadline(held, budget)

    def direct_obstacles(self, held: Sequence[Obligation]) -> Iterator[Obstacle]:
        """Every obstacle but deadlines."""
        setting, request = self.setting, self.request
        appointments = [each for each in held if isinstance(each, Appointment)]
        rules = [each for each in held if isinstance(each, Never | Buffer | DailyCap)]
        reach = max([setting.travel.longest, *(r.minutes for r in rules if isinstance(r, Buffer))])
        for span in request.spans:
            around = span.widened(reach)
            for other in (each for each in appointments if each.span.overlaps(around)):
                journey = setting.travel.minutes(request.place, other.place)
                if other.span.overlaps(span):
                    yield _each_suffices("clash", span, other)
                elif other.span.overlaps(span.widened(journey)):
                    yield _each_suffices("travel", span, other)
                for rule in rules:
                    apart = rule.minutes if isinstance(rule, Buffer) and other.meeting else 0
                    if other.span.overlaps(span.widened(apart)) and not other.span.overlaps(span):
                        yield _each_suffices("buffer", span, rule, other)
            for rule in rules:
                if isinstance(rule, DailyCap):
                    yield from self._over_cap(rule, span, appointments)
                elif isinstance(rule, Never) and rule.forbidden(
                    span, (), setting.zone, request.outsiders
                ):
                    yield _each_suffices("never", span, rule)
            if WorkingHours() in held and subtract(
                [span], weekly_spans(setting.hours, span, setting.zone)
            ):
                yield _each_suffices("hours", span, WorkingHours())

    def tasks_in_the_way(self) -> list[Task]:
        """Without these, what is left of the plan places the other tasks around the request."""
        tasks = [each for each in self.obligations if isinstance(each, Task)]
        free = without(self._working, (span for taken in self._taken.values() for span in taken))
        short = {
            task.key for task in unplaced(tasks, still_standing(placeable(tasks), free, self._plan))
        }
        return [task for task in tasks if task.key in short]

    def _over_cap(
        self, cap: DailyCap, span: Interval, appointments: Collection[Appointment]
    ) -> Iterator[Obstacle]:
        zone = self.setting.zone
        day = span.start.astimezone(zone).date()
        near = span.widened(25 * 60)
        others = [
            each
            for each in appointments
            if each.meeting
            and each.span.overlaps(near)
            and each.span.start.astimezone(zone).date() == day
        ]
        asked = sum(each.start.astimezone(zone).date() == day for each in self.request.spans)
        if (excess := len(others) + asked - cap.meetings) > 0:
            relief: dict[Obligation, int] = {cap: excess, **dict.fromkeys(others, 1)}
            yield Obstacle("cap", tuple(relief), span, excess, relief)

    def _deadline(self, held: Sequence[Obligation], budget: Budget) -> Obstacle | None:
        tasks = [each for each in held if isinstance(each, Task)]
        if not tasks:
            return None
        free = without(self._working, (span for each in held for span in self._taken[each]))
        if windows := tight_windows(tasks, free, 0):
            slack, start, end = window = windows[0]
            inside = tuple(filter(window.holds, tasks))
            relief: dict[Obligation, int] = {task: task.minutes for task in inside}
            relief |= self._time_taken(held, start, end)
            return Obstacle("deadline", tuple(relief), None, -slack, relief, inside)
        outcome = decide(placeable(tasks), free, budget, self._plan)
        if not isinstance(outcome, Unfit):
            return None
        keys, short = (
            {task.key for task in outcome.group},
            {t.key: t.minutes for t in outcome.short},
        )
        tasks = [task for task in tasks if task.key in keys]
        start, end = min(task.earliest for task in tasks), max(task.due for task in tasks)
        members = (*tasks, *self._time_taken(held, start, end))
        lacking = tuple(task for task in tasks if task.key in short)
        return Obstacle("deadline", members, None, sum(short.values()), {}, lacking)

    def _time_taken(
        self, held: Iterable[Obligation], start: int, end: int
    ) -> dict[Obligation, int]:
        working = FreeMinutes(self._working)
        taken = {
            each: sum(working.between(max(a, start), min(b, end)) for a, b in self._taken[each])
            for each in held
        }
        return {each: minutes for each, minutes in taken.items() if minutes}


def _each_suffices(
    kind: Literal["clash", "travel", "hours", "never", "buffer"],
    span: Interval,
    *members: Obligation,
) -> Obstacle:
    """An obstacle that goes with any one of its members."""
    return Obstacle(kind, members, span, relief=dict.fromkeys(members, 1))
