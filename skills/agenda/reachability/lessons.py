"""Sending evidence to the PAGODA skill, and keeping the rules that it finds."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from ....daemon.messages.pagoda import (
    DeclareSubject,
    FeatureRange,
    LearnedRule,
    LearnedTheory,
    PastObservation,
    Reading,
)
from ....daemon.service import handles
from ....learners.scheduling.wording import weekdays_named
from ..state import Agenda

Facts = Mapping[str, Reading]

WEEKDAY = FeatureRange(name="weekday", values=tuple(range(7)), ordered=True)
HALF_HOUR = 30
TIME = FeatureRange(name="time", values=tuple(range(0, 24 * 60, HALF_HOUR)), ordered=True)


def yes_or_no(name: str) -> FeatureRange:
    return FeatureRange(name=name, values=(False, True))


def calendar_facts(agenda: Agenda, moment: datetime) -> dict[str, Reading]:
    local = moment.astimezone(agenda.zone)
    minute = local.hour * 60 + local.minute
    return {WEEKDAY.name: local.weekday(), TIME.name: minute - minute % HALF_HOUR}


def lesson(
    subject: str,
    features: Sequence[FeatureRange],
    goal: FeatureRange,
    evidence: Iterable[tuple[Facts, Reading]],
    caution: float,
) -> DeclareSubject:
    """All the evidence, afresh, so that what was undone or has aged out leaves no trace."""
    counts = Counter((tuple(facts.items()), outcome) for facts, outcome in evidence)
    history = tuple(
        PastObservation(situation=dict(facts), outcome=outcome, times=times)
        for (facts, outcome), times in counts.items()
    )
    return DeclareSubject(
        subject=subject,
        features=tuple(features),
        goal=goal,
        settings={"caution": caution, "bold": False, "effort": 20},
        afresh=True,
        history=history,
    )


@handles
def keep(agenda: Agenda, theory: LearnedTheory, now: datetime, request: DeclareSubject) -> None:
    agenda.store.table("theories", LearnedTheory).put(request.subject, theory)


def learned_rules(agenda: Agenda, subject: str) -> list[LearnedRule]:
    theory = agenda.store.table("theories", LearnedTheory).get(subject)
    return theory.rules if theory else []


def applies(rule: LearnedRule, facts: Facts) -> bool:
    return all(facts.get(name) in values for name, values in rule.when.items())


def deciding_rules(rules: Sequence[LearnedRule], facts: Facts) -> list[LearnedRule]:
    """The most specific of the rules that apply."""

    def within(one: LearnedRule, other: LearnedRule) -> bool:
        return all(n in one.when and set(one.when[n]) <= set(v) for n, v in other.when.items())

    applying = [rule for rule in rules if applies(rule, facts)]
    return [r for r in applying if not any(o is not r and within(o, r) for o in applying)]


def times_of(agenda: Agenda, rule: LearnedRule, weekdays: Collection[Reading]) -> list[str]:
    """A rule's days and hours, as in ["on Fridays", "from 14:00"].

    A range of days may run past the `weekdays` that were observed, which are all it speaks of.
    """

    def numbers(feature: FeatureRange) -> list[int]:
        return [value for value in rule.when.get(feature.name, ()) if isinstance(value, int)]

    spans: list[list[int]] = []
    for minute in numbers(TIME):
        if not spans or spans[-1][1] < minute:
            spans.append([minute, minute])
        spans[-1][1] = minute + HALF_HOUR
    hours = []
    for start, end in spans:
        first, last = agenda.words.minute(start), agenda.words.minute(end % (24 * 60))
        ranged = f"from {first}" if end == 24 * 60 else f"{first}–{last}"
        hours.append(ranged if start else f"before {last}")
    named = [day for day in numbers(WEEKDAY) if day in weekdays]
    days = f"on {weekdays_named(named)}" if named else ""
    return [words for words in (days, " and ".join(hours)) if words]
