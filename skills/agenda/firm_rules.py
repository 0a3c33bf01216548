"""Setting, listing and lifting firm rules. `availability` enforces them."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ...config.refusal import Refusal
from ...daemon.messages.base import Message, Reply
from ...daemon.messages.rules import (
    AddFirmRule,
    FirmRules,
    FirmRulesChanged,
    GetFirmRules,
    RemoveFirmRule,
)
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...learners.scheduling.intervals import Interval, subtract, weekly_spans
from ...learners.scheduling.rules import DAY_MINUTES, FirmRule, Never
from ...learners.scheduling.wording import listed, spelled
from .availability import busy_events, has_outsiders
from .state import Agenda
lazy from ...learners.scheduling.phrases import Ambiguous, Unreadable, read_rules

MAX_RULES = 100
_LOOK_AHEAD = timedelta(weeks=4)


class RevertFirmRules(Message):
    added: tuple[FirmRule, ...]
    removed: tuple[FirmRule, ...]


@handles
def add(agenda: Agenda, command: AddFirmRule, now: datetime) -> Outputs:
    try:
        rules = read_rules(command.text)
    except Ambiguous as doubt:
        yield _reply(agenda, str(doubt)).model_copy(update={"readings": list(doubt.options)})
    except Unreadable as error:
        raise Refusal(str(error)) from None
    else:
        yield from add_firm_rules(agenda, rules, now)


def add_firm_rules(agenda: Agenda, rules: Sequence[FirmRule], now: datetime) -> Outputs:
    """Set rules that the user has stated or confirmed. Yields the event, then the reply."""
    old = agenda.rules.values()
    new = [rule for rule in rules if rule not in old]
    if not new:
        yield _reply(agenda, f"You already have that rule: {_worded(agenda, rules)}.")
        return
    replaced = [r for r in old if r not in rules and any(_restates(rule, r) for rule in new)]
    if len(old) + len(new) - len(replaced) > MAX_RULES:
        raise Refusal(f"You have reached the limit of {MAX_RULES} firm rules; remove one first.")
    yield from _change(agenda, new, replaced, now)
    sentences = [f"New firm rule{'s' * (len(new) > 1)}: {_worded(agenda, new)}."]
    if replaced:
        sentences.append(f"That replaces: {_worded(agenda, replaced)}.")
    if count := _meetings_breaking(agenda, new, now):
        verb, left = ("breaks", "it") if count == 1 else ("break", "them")
        what = "it" if len(new) == 1 else "them"
        sentences.append(f"{spelled(count, 'meeting')} {verb} {what}; I left {left}.")
    if not _any_time_left(agenda, now):
        sentences.append("Your rules now cover all your working hours.")
    yield _reply(agenda, " ".join(sentences))


@handles
def remove(agenda: Agenda, command: RemoveFirmRule, now: datetime) -> Outputs:
    rules = agenda.rules.values()
    by_number = {str(number): rule for number, rule in enumerate(rules, 1)}
    try:
        named = (
            [by_number[command.which]] if command.which in by_number else read_rules(command.which)
        )
    except Ambiguous as doubt:
        raise Refusal(str(doubt)) from None
    except Unreadable:
        named = []
    if not (found := [rule for rule in named if rule in rules]):
        raise Refusal(f'You have no firm rule "{command.which}". List them with: paribus rule')
    yield from _change(agenda, [], found, now)
    yield _reply(agenda, f"Removed: {_worded(agenda, found)}.")


@handles
def revert(agenda: Agenda, change: RevertFirmRules, now: datetime) -> Outputs:
    _store(agenda, change.removed, change.added)
    yield FirmRulesChanged()
    steps = (("Removed", change.added), ("Restored", change.removed))
    yield Reply(text=" ".join(f"{verb}: {_worded(agenda, r)}." for verb, r in steps if r))


@handles
def list_rules(agenda: Agenda, query: GetFirmRules, now: datetime) -> Outputs:
    lines = [f"{n}. {agenda.words.rule(rule)}" for n, rule in enumerate(agenda.rules.values(), 1)]
    yield _reply(agenda, "\n".join(lines) or 'No firm rules yet. One might be "never before 9:30".')


def _change(
    agenda: Agenda, added: Sequence[FirmRule], removed: Sequence[FirmRule], now: datetime
) -> Outputs:
    _store(agenda, added, removed)
    reversal = RevertFirmRules(added=tuple(added), removed=tuple(removed))
    agenda.on_undo(f"rules {agenda.new_id()}", reversal, now)
    yield FirmRulesChanged()


def _store(agenda: Agenda, added: Sequence[FirmRule], removed: Sequence[FirmRule]) -> None:
    for key, rule in agenda.rules.items():
        if rule in removed:
            agenda.rules.delete(key)
    for rule in added:
        if rule not in agenda.rules.values():
            agenda.rules.put(agenda.new_id(), rule)


def _restates(new: FirmRule, old: FirmRule) -> bool:
    """Whether `new` moves the limit of `old`: "never before 9" after "never before 10"."""
    if not (isinstance(new, Never) and isinstance(old, Never)):
        return new.kind == old.kind
    sides = [(rule.start == 0, rule.end == DAY_MINUTES) for rule in (new, old)]
    same_scope = (new.weekdays, new.outsiders_only) == (old.weekdays, old.outsiders_only)
    return same_scope and sides[0] == sides[1] and any(sides[0])


def _meetings_breaking(agenda: Agenda, rules: Sequence[FirmRule], now: datetime) -> int:
    """Of two meetings that are too close, or too many on a day, the later ones count."""
    day = timedelta(days=1)
    events = [
        e for e in busy_events(agenda, Interval(now - day, now + _LOOK_AHEAD)) if not e.all_day
    ]
    earlier: list[Interval] = []
    count = 0
    for event in events:
        slot, outsiders = Interval(event.start, event.end), has_outsiders(agenda, event.attendees)
        earlier = [meeting for meeting in earlier if meeting.end > slot.start - day]
        closed = (
            s for rule in rules for s in rule.forbidden(slot, earlier, agenda.zone, outsiders)
        )
        count += slot.start >= now and any(slot.overlaps(span) for span in closed)
        earlier.append(slot)
    return count


def _any_time_left(agenda: Agenda, now: datetime) -> bool:
    week = Interval(now, now + timedelta(weeks=1))
    closed = [
        s for rule in agenda.rules.values() for s in rule.forbidden(week, [], agenda.zone, False)
    ]
    return bool(subtract(weekly_spans(agenda.settings.hours, week, agenda.zone), closed))


def _worded(agenda: Agenda, rules: Sequence[FirmRule]) -> str:
    return listed(map(agenda.words.rule, rules))


def _reply(agenda: Agenda, text: str) -> FirmRules:
    return FirmRules(text=text, rules=[agenda.words.rule(rule) for rule in agenda.rules.values()])
