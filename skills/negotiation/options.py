"""Weighing the times of a negotiation: which to ask about, and which to propose."""

import math
from collections.abc import Iterable
from datetime import datetime, timedelta
from statistics import fmean

from ...daemon.messages.peers import MAX_TIMES
from ...learners.scheduling import agreement
from ...learners.scheduling.intervals import Interval
from ...learners.scheduling.slots import varied
from .state import Desk, Negotiation

MAX_POLLS, MAX_PROPOSALS, MAX_INVITATIONS, MAX_LAPSES = 4, 12, 6, 3
_NOTICE = timedelta(minutes=5)
_POOR = 1.35  # standard deviations of the group's welfare, above an average time
_RISK = 0.5  # of welfare, for each factor of e by which a time is likelier to be refused
_ANCHORS = 4  # known options that a later poll ranks again, so that old and new compare
_LISTED, _FALLBACKS = 4, 5
_AS_GOOD = 0.6  # of welfare: times this close to the best are the organiser's to choose from
# An invitation by mail may still be unanswered when its time comes.
_DAYS_TO_ANSWER, _NO_MEETING = 1.7, 2.5


class Options:
    def __init__(self, desk: Desk, negotiation: Negotiation, now: datetime) -> None:
        self._desk, self._negotiation, self._now = desk, negotiation, now
        self._search = search = negotiation.search
        # Who gave way is known only of those who rank.
        people = (desk.me, *negotiation.brief.peers)
        self.debts = {person: desk.debts.get(person) or 0 for person in people}
        self._known = {
            guest: desk.acquaintances.get(guest) or agreement.Acquaintance()
            for guest in negotiation.guests
        }
        pool = [c for c in search.candidates if bool(c.hours_outside) == search.widened]
        own = agreement.gains_from_scores([candidate.score for candidate in pool])
        self._own = {candidate.start: gain for candidate, gain in zip(pool, own, strict=True)}
        self._distance = {candidate.start: candidate.hours_outside for candidate in pool}
        self.open = [] if self.exhausted else [s for s in self._own if self._is_open(s, now)]
        # A lone time needs no ranks: proposing it asks the same question.
        needs_ranks = negotiation.brief.peers and (len(pool) > 1 or search.widened)
        self.unranked = [s for s in self.open if needs_ranks and s not in search.offered]
        if search.polls >= MAX_POLLS and not search.widened:
            self.unranked = []
        self.ranked = [s for s in self.open if not needs_ranks or s in search.offered]

    @property
    def exhausted(self) -> bool:
        search = self._search
        return (
            search.proposals >= MAX_PROPOSALS
            or search.invitations >= MAX_INVITATIONS
            or len(search.silent) >= MAX_LAPSES
        )

    def _is_open(self, start: datetime, now: datetime) -> bool:
        negotiation, search = self._negotiation, self._search
        if start < now + _NOTICE or start == negotiation.agreed or start in search.refused:
            return False
        # Whoever turned down 15:00 would not thank us for 15:30, unless she asked for it.
        length = timedelta(minutes=negotiation.brief.minutes)
        if start not in search.counters and any(abs(start - r) < length for r in search.refused):
            return False
        return all(search.gains.get(g, {}).get(start, 0) is not None for g in negotiation.guests)

    def outlook(self, start: datetime) -> tuple[dict[str, float], float]:
        """Each person's gain, known or expected, and the chance that all are free."""
        gains, chance = {self._desk.me: self._own.get(start, 0)}, 1.0
        for guest, acquaintance in self._known.items():
            gain = self._search.gains.get(guest, {}).get(start)
            if gain is None:
                free, gain = acquaintance.expects(self._negotiation.at(start), self._desk.zone)
                chance *= free
            gains[guest] = gain
        return gains, chance

    def promise(self, start: datetime) -> float:
        gains, chance = self.outlook(start)
        # Each invitation that fails leaves less time for the next.
        risk = _RISK * (1 + self._search.invitations)
        value = agreement.welfare(gains, self.debts) + risk * math.log(chance)
        if self._negotiation.brief.mailed:
            value -= _NO_MEETING * math.exp(-self._working_days_to(start) / _DAYS_TO_ANSWER)
        return value - self._distance[start] / 24

    def _working_days_to(self, start: datetime) -> float:
        today, day = (moment.astimezone(self._desk.zone).date() for moment in (self._now, start))
        weekdays = ((today.weekday() + ahead) % 7 for ahead in range(min((day - today).days, 14)))
        return 0.25 + sum(bool(self._desk.settings.hours.get(weekday)) for weekday in weekdays)

    def usual_gain(self, guest: str, starts: Iterable[datetime]) -> float:
        slots = map(self._negotiation.at, starts)
        return fmean(
            [self._known[guest].expects(slot, self._desk.zone)[1] for slot in slots] or [0]
        )

    def facts(self) -> set[str]:
        """The variables of the decision process that the times settle."""
        # A guest's own proposal is the likeliest to work, so the peers must rank it first.
        option = self.ranked and not set(self._search.counters) & set(self.unranked)
        facts = {
            "widened": self._search.widened,
            "more": self.unranked and not self._search.widened,
            "option": option,
            "poor": option and self._is_poor(),
        }
        return {name for name, holds in facts.items() if holds}

    def _is_poor(self) -> bool:
        """After a second poll, the best time is taken for what there is."""
        gains, _ = self.outlook(max(self.ranked, key=self.promise))
        spread = math.sqrt(1 + len(self._negotiation.brief.peers)) / len(gains)
        return self._search.polls < 2 and agreement.welfare(gains, self.debts) < _POOR * spread

    def choices(self) -> list[datetime]:
        """The best time, and a few different ones that suit the group about as well."""
        promises = {start: self.promise(start) for start in self.ranked}
        least = max(promises.values()) - _AS_GOOD
        starts = sorted((s for s in promises if promises[s] >= least), key=lambda s: -promises[s])
        return self._varied(starts)

    def fallbacks(self) -> tuple[datetime, ...]:
        starts = sorted(self.ranked, key=self.promise, reverse=True)
        return tuple(sorted(self._varied(starts, _FALLBACKS)))

    def _varied(self, starts: list[datetime], count: int = _LISTED) -> list[datetime]:
        slots = [self._negotiation.at(start) for start in starts]
        return [starts[place] for place in varied(slots, count, self._desk.zone)]

    def to_rank(self) -> tuple[datetime, ...]:
        starts = [start for start in self._search.counters if start in self.unranked][-_ANCHORS:]
        starts += sorted(self.ranked, key=self.promise)[-_ANCHORS:]
        slots = (self._negotiation.at(start) for start in self.unranked if start not in starts)
        fresh = agreement.shortlist(slots, self._promise_of, MAX_TIMES - len(starts))
        return tuple(sorted([*starts, *(slot.start for slot in fresh)]))

    def _promise_of(self, slot: Interval) -> float:
        return self.promise(slot.start)

    def nearest(self) -> tuple[datetime, ...]:
        counters = self._search.counters
        starts = sorted(
            self.ranked, key=lambda start: (start not in counters, self._distance[start])
        )
        return tuple(self._varied(starts))


def note_gains(
    desk: Desk, negotiation: Negotiation, person: str, gains: dict[datetime, float | None]
) -> None:
    negotiation.search.gains.setdefault(person, {}).update(gains)
    by_slot = {negotiation.at(start): gain for start, gain in gains.items()}
    known = desk.acquaintances.get(person) or agreement.Acquaintance()
    desk.acquaintances.put(person, known.after(by_slot, desk.zone))


def note_concessions(desk: Desk, negotiation: Negotiation, start: datetime, now: datetime) -> None:
    options = Options(desk, negotiation, now)
    gains = {p: gain for p, gain in options.outlook(start)[0].items() if p in options.debts}
    for person, debt in agreement.debts_after(gains, options.debts).items():
        desk.debts.put(person, debt)
