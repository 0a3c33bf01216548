"""Answering "what if I skip the seminar?" on a copy of the plan (Zanuttini 2011, 4.2.1)."""

from dataclasses import replace
from datetime import datetime

from ....daemon.messages.reasoning import Consequences, WhatIf
from ....daemon.outputs import Outputs
from ....daemon.service import handles
from ....learners.scheduling.obligations import Appointment
from ....learners.scheduling.tasks.model import interval_of
from ....learners.scheduling.tasks.placement import Placement
from ....learners.scheduling.wording import counted, listed
from ..state import Agenda
from ..tasks.planning import place_in
from ..tasks.records import BlockRecord, TaskRecord, this_minute
from ..tasks.sentences import need_of, share_of
from .suppositions import read_supposition
from .verdicts import case_of, cause_of, verdict_on
from .why_not import read_question


@handles
def what_if(agenda: Agenda, query: WhatIf, now: datetime) -> Outputs:
    question = read_question(agenda, query.about, now) if query.about else None
    supposed = read_supposition(agenda, query.text, question.slot if question else None, now)
    spans = [each.span for each in supposed.added] + ([question.slot] if question else [])
    scene = agenda.tasks.scene(now, records=supposed.records, also=spans)
    fixed = [each for each in scene.fixed if each not in supposed.dropped]
    scene = replace(scene, fixed=[*fixed, *supposed.added])
    placement = place_in(agenda, scene, now)
    records = {
        key: _with_blocks(key, record, placement, now) for key, record in supposed.records.items()
    }
    changed = {
        key for key, record in supposed.records.items() if record != agenda.tasks.records.get(key)
    }
    moved = sum(block.task not in changed for block in set(scene.blocks) - set(placement.blocks))

    lines = [f"If {listed(supposed.echo)}:"]
    lines += [
        f"That clashes with {cause_of(agenda, each).name}."
        for each in fixed
        if isinstance(each, Appointment)
        and any(each.span.overlaps(new.span) for new in supposed.added)
    ][:3]
    lines += _deadlines(agenda, records, placement.least_loss, now)
    lines += [f"{counted(moved, 'task block')} would move."] if moved else []
    possible = None
    if question and query.about:
        scene = replace(scene, blocks=placement.blocks)
        case = case_of(agenda, scene, [question.slot], question.people, query.about.location)
        verdict = verdict_on(agenda, scene, case, now, agenda.tasks.budget(), records)
        possible = verdict.possible
        lines.append(
            f"{agenda.words.span(question.slot)} would be possible." if possible else verdict.reason
        )
    minute = this_minute(now)
    yield Consequences(
        hours_unplaced={
            int(key): missing / 60
            for key, record in records.items()
            if (missing := record.unplaced(minute))
        },
        blocks_moved=moved,
        proved=placement.least_loss,
        possible=possible,
        text="\n".join([*lines, *agenda.calendar.doubts(now), "Nothing was changed."]),
    )


def _with_blocks(key: str, record: TaskRecord, placement: Placement, now: datetime) -> TaskRecord:
    """The work left, as a task of its own with the supposed blocks."""
    spans = (interval_of(block.span) for block in placement.blocks if block.task == key)
    blocks = tuple(BlockRecord(uid="", start=start, end=end) for start, end in spans)
    return record.changed(minutes=record.left(this_minute(now)), reported=0, blocks=blocks)


def _deadlines(
    agenda: Agenda, records: dict[str, TaskRecord], proved: bool, now: datetime
) -> list[str]:
    minute, lines, missed = this_minute(now), [], False
    for key, record in records.items():
        (before,) = agenda.tasks.some([key])
        if not record.due or (record.due <= now and record.due == before.due):
            continue
        if missing := record.unplaced(minute):
            share, missed = share_of(record.minutes - missing, record.minutes), True
            lines.append(f"There would be room for {share} that {need_of(agenda, [record], now)}.")
        elif before.unplaced(minute) and record.minutes:
            lines.append(f'"{record.title}" would fit.')
    if not missed:
        return [*lines, "Every deadline would be met." if records else "No task is affected."]
    return lines if proved else [*lines, "My time ran out, so whether more would fit is not known."]
