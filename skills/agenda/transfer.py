"""What the user has taught the agenda, as far as export and import are concerned."""

from datetime import datetime

from ...daemon.messages.agenda import Span
from ...daemon.messages.calendars import CalendarChanged
from ...daemon.messages.grants import Grant
from ...daemon.messages.invitations import InvitationAnswered
from ...daemon.messages.pagoda import LearnedTheory
from ...daemon.messages.rules import FirmRulesChanged
from ...daemon.messages.tasks import Journey
from ...daemon.messages.transfer import ImportIntoAgenda
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from ...daemon.transfer import (
    Manifest,
    merge_tables,
    read_export,
    refuse_overwriting,
    staged_file,
    typed_tables,
)
from ...learners.scheduling.intervals import Interval
from ...learners.scheduling.rules import FirmRule
from .bookings import OWN_CALENDAR, BookingRecord, file_booking
from .reachability.routine import HalfHour
from .state import Agenda
from .taboos import HabitOffer
from .tasks.planning import save
from .tasks.records import TaskRecord
from .tasks.todos import TodoLink
lazy from ...learners.cpnet.utility.claims import Correction
lazy from ...learners.scheduling.taste.evidence import Evidence

# What she stated outright, which an import does not overwrite unasked.
_STATED = ("preference_corrections", "tasks", "journeys", "grants", "bookings")


def manifest() -> Manifest:
    return {
        "preference_evidence": Evidence,
        "preference_history": Evidence,
        "preference_corrections": Correction,
        "rules": FirmRule,
        "habits": HabitOffer,
        "grants": Grant,
        "bookings": BookingRecord,
        "tasks": TaskRecord,
        "todos": TodoLink,
        "journeys": Journey,
        "requested_times": Span,
        "missed_blocks": Span,
        "reported work": Interval,
        "days observed": list[HalfHour],
        "invitation answers": InvitationAnswered,
        "theories": LearnedTheory,
        "counters": int,
    }


@handles
def take_in(agenda: Agenda, command: ImportIntoAgenda, now: datetime) -> Outputs:
    kinds = manifest()
    tables = typed_tables(read_export(staged_file(agenda.home)).services.get("agenda", {}), kinds)
    counters, known_rules = agenda.store.table("counters", int), agenda.rules.values()
    for kind, last in tables.pop("counters", {}).items():
        counters.put(kind, max(last, counters.get(kind) or 0))
    tables["rules"] = {k: r for k, r in tables.get("rules", {}).items() if r not in known_rules}
    if not command.replace:
        refuse_overwriting(agenda.store, {name: tables.get(name, {}) for name in _STATED}, kinds)
    # Tasks and bookings also have events, which are written as their records change.
    tasks, bookings = tables.pop("tasks", {}), tables.pop("bookings", {})
    merge_tables(agenda.store, tables, kinds)
    agenda.forget_models()
    for key, task in tasks.items():
        yield from save(agenda, key, task, now)
    for uid, booking in bookings.items():
        yield from file_booking(agenda, uid, booking, now)
    yield CalendarChanged(calendar=OWN_CALENDAR)
    yield FirmRulesChanged()
