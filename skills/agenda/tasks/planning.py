"""Keeping every task's blocks placed, and written to the calendar."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Mapping
from datetime import datetime

from ....daemon.messages.agenda import HoldsChanged
from ....daemon.messages.base import Message
from ....daemon.messages.calendars import CalendarChanged, EraseEvent, WriteEvent
from ....daemon.messages.lifecycle import Started
from ....daemon.messages.notices import Noticed
from ....daemon.messages.rules import FirmRulesChanged
from ....daemon.messages.tasks import DeadlineEndangered
from ....daemon.outputs import Cancel, Output, Outputs, Wake
from ....daemon.service import handles
from ....learners.scheduling.intervals import Interval, at_minute, merge
from ....learners.scheduling.tasks.model import (
    DAY,
    Span,
    covering,
    instant_of,
    interval_of,
    lies_in,
    minute_before,
    unplaced,
    without,
)
from ....learners.scheduling.tasks.moves import still_standing
from ....learners.scheduling.tasks.placement import Placement, place
from ..availability import busy_events
from ..state import Agenda
from .board import Scene
from .prices import task_prices
from .records import BlockRecord, TaskRecord, this_minute
from .sentences import deadline, shortage_sentence, some_of

_LATE_NEWS_DAYS = 14  # how far back a meeting that turns up late undoes a block


class DeadlineReached(Message):
    key: str


@handles
def follow_changes(
    agenda: Agenda, event: CalendarChanged | HoldsChanged | FirmRulesChanged, now: datetime
) -> Outputs:
    if len(agenda.tasks.records):
        yield from _discount_meetings(agenda, now)
        yield from replan_and_warn(agenda, now, only_if_needed=True)


@handles
def follow_settings(agenda: Agenda, started: Started, now: datetime) -> Outputs:
    settings, seen = agenda.settings, agenda.store.table("task_state", str)
    current = f"{settings.timezone} {settings.working_hours} {settings.tasks.model_dump_json()}"
    if seen.get("settings") != current:
        seen.put("settings", current)
        yield from replan_and_warn(agenda, now)


@handles
def ask_at_deadline(agenda: Agenda, message: DeadlineReached, now: datetime) -> Outputs:
    record = agenda.tasks.records.get(message.key)
    if record and record.due:
        yield Noticed(
            text=f'"{record.title}" was due {deadline(agenda, record.due, now)} and is still open.'
            f' Say "done {message.key}", or give it a new deadline.'
        )


def replan_and_warn(agenda: Agenda, now: datetime, only_if_needed: bool = False) -> Outputs:
    before = agenda.tasks.records.items()
    warnings = yield from replan(agenda, {}, now, only_if_needed)
    minute, titles = this_minute(now), []
    for key, record in before:
        after = agenda.tasks.records.get(key)
        if after and after is not record and without(record.coming(minute), after.coming(minute)):
            titles.append(f'"{record.title}"')
    if titles and not warnings:
        yield Noticed(text=f"Moved work on {some_of(titles)} to make room.", keep=False)
    yield from (Noticed(text=warning) for warning in warnings)


def replan(
    agenda: Agenda,
    changes: Mapping[str, TaskRecord],
    now: datetime,
    only_if_needed: bool = False,
) -> Generator[Output, None, list[str]]:
    """Store `changes`, and give blocks to all that lacks them. Returns the new warnings."""
    board, minute = agenda.tasks, this_minute(now)
    records = dict(board.records.items()) | dict(changes)
    if not records:
        return []
    scene = board.scene(now, records=records)
    if only_if_needed and still_standing(scene.tasks, scene.free, scene.blocks) == sorted(
        scene.blocks
    ):
        more_room = not all(lies_in(span, board.searched_in) for span in scene.free)
        if not (more_room and unplaced(scene.tasks, scene.blocks)):
            return []
    placement = place_in(agenda, scene, now)
    board.searched_in = scene.free
    spans: dict[str, list[Span]] = defaultdict(list)
    for block in placement.blocks:
        spans[block.task].append(block.span)

    warnings = []
    for key, record in records.items():
        record = record.changed(blocks=_blocks(agenda, record, spans[key], minute))
        missing = placement.missing.get(key, 0)
        if record.due and missing > (0 if key in changes else record.warned):
            warnings.append(shortage_sentence(agenda, record, placement.least_loss, now))
            yield DeadlineEndangered(
                number=int(key), title=record.title, due=record.due, hours_unplaced=missing / 60
            )
        yield from save(agenda, key, record.changed(warned=missing), now)
    return warnings


def place_in(agenda: Agenda, scene: Scene, now: datetime) -> Placement:
    midnight = at_minute(now.astimezone(agenda.zone).date(), DAY, agenda.zone)
    return place(
        scene.tasks,
        scene.free,
        price=task_prices(agenda, now),
        previous=scene.blocks,
        settled_until=minute_before(midnight),
        seconds=agenda.settings.tasks.solver_seconds,
    )


def _blocks(
    agenda: Agenda, record: TaskRecord, spans: Iterable[Span], minute: int
) -> tuple[BlockRecord, ...]:
    """The past as it was, then `spans`. A block that keeps its start keeps its UID."""
    ends = {
        block.span[0]: min(block.span[1], minute)
        for block in record.blocks
        if block.span[0] < minute
    }
    under_way = next((b.span[0] for b in record.blocks if b.span[0] < minute < b.span[1]), minute)
    joined = map(covering, merge(map(interval_of, spans)))
    ends |= {under_way if start == minute else start: end for start, end in joined}
    return blocks_at(agenda, record, sorted(ends.items()))


def blocks_at(agenda: Agenda, record: TaskRecord, spans: Iterable[Span]) -> tuple[BlockRecord, ...]:
    uids = {block.span[0]: block.uid for block in record.blocks}
    return tuple(
        BlockRecord(
            uid=uids.get(start) or f"{agenda.new_id()}@paribus",
            start=instant_of(start),
            end=instant_of(end),
        )
        for start, end in spans
    )


def save(agenda: Agenda, key: str, record: TaskRecord, now: datetime) -> Outputs:
    """Store a task, and bring its events and its wake-up into line."""
    before = agenda.tasks.records.get(key) or TaskRecord(title="")
    if record == before:
        return
    agenda.tasks.records.put(key, record)
    yield from _erase(before.blocks, unless={block.uid for block in record.blocks})
    written = set(before.blocks) if record.title == before.title else set()
    for block in record.blocks:
        if block not in written:
            yield WriteEvent(
                uid=block.uid, start=block.start, end=block.end, title=record.title, origin="task"
            )
    if (record.due, record.minutes) != (before.due, before.minutes):
        if record.due and record.due > now and record.minutes:
            yield Wake(f"deadline {key}", record.due, DeadlineReached(key=key))
        else:
            yield Cancel(f"deadline {key}")


def close(agenda: Agenda, key: str, now: datetime, keep_past: bool) -> Outputs:
    """Forget a task. With `keep_past`, the time spent on it stays in the calendar."""
    if record := agenda.tasks.records.get(key):
        past = _blocks(agenda, record, (), this_minute(now)) if keep_past else ()
        yield from save(agenda, key, record.changed(blocks=past, due=None), now)
        agenda.tasks.records.delete(key)


def _erase(blocks: Iterable[BlockRecord], unless: set[str]) -> Outputs:
    return (EraseEvent(uid=block.uid) for block in blocks if block.uid not in unless)


def _discount_meetings(agenda: Agenda, now: datetime) -> Outputs:
    """Time spent in a meeting that was read only afterwards was not spent on a task."""
    minute = this_minute(now)
    since = minute - _LATE_NEWS_DAYS * DAY
    recent = {
        key: (record, spans)
        for key, record in agenda.tasks.records.items()
        if (spans := [span for span in record.assumed(minute) if span[0] > since])
    }
    if not recent:
        return
    first = min(spans[0][0] for _, spans in recent.values())
    events = busy_events(agenda, interval_of((first, minute)))
    meetings = [covering(Interval(event.start, event.end)) for event in events]
    for key, (record, spans) in recent.items():
        if lost := without(spans, without(spans, meetings)):
            kept = without((block.span for block in record.blocks), lost)
            yield from save(
                agenda, key, record.changed(blocks=blocks_at(agenda, record, kept)), now
            )
            agenda.tasks.searched_in = []
