"""One person's evidence, and the utility that is learned from it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import Any

import numpy as np

from ...cpnet.utility.choices import Choice
from ...cpnet.utility.claims import Correction
from ...cpnet.utility.corrections import corrected
from ...cpnet.utility.export import TENTATIVE, Explanation, Tally, explain
from ...cpnet.utility.layout import Layout
from ...cpnet.utility.learner import Learner
from ...cpnet.utility.tables import YES, Codes, Context, Scope, Utility, Variable
from ..attributes import (
    COLUMN,
    Meeting,
    Spans,
    add_notice,
    add_their_time,
    attributes,
    describe,
    wall_seconds,
)
from ..intervals import Interval, WeeklyHours
from .breaks import OWN_SAY, breaks_in
from .evidence import Evidence, Source
from .history import Diary, Event, Lesson, meeting_of
from .memory import Memory
from .ranking import Ranking
from .traits import Tags, Traits, choose_tags, fits, identifies, traits_of

MAX_MEETINGS = 750  # of the calendar's, the latest
MAX_SAID = 500
_AMONG_SLOTS: dict[Scope, float] = {
    ("weekday", "hour"): 0.15,
    ("hour", "minute"): 0.45,
    ("minute", "adjacency"): 0.15,
    ("weekday", "adjacency"): 0.06,
    ("weekday", "load"): 0.06,
    ("hour", "adjacency"): 0.15,
    ("hour", "load"): 0.06,
    ("adjacency", "load"): 0.06,
}
_ON_TAG = 0.3
_USUAL = {"hour": "usual time", "weekday": "usual day"}
_PATIENCE = 5  # choices against a statement, beyond those for it
_MOST_STEPS = 100  # since a saved fit; past that, a new fit is quicker
_FEW = 12  # more changes to the calendar's past than this call for a full fit


class Taste:
    def __init__(
        self, zone: tzinfo, hours: WeeklyHours, corrections: Iterable[Correction] = ()
    ) -> None:
        self.zone, self.hours = zone, hours
        self.attributes = attributes(hours)
        self.evidence: dict[str, Evidence] = {}
        self.memory = Memory()
        self.tags = Tags()
        self.learner = Learner(self._layout())
        sizes = {variable.name: len(variable.values) for variable in self.attributes}
        # Oldest first. Those from another version of the attributes cannot be applied.
        self.corrections = tuple(c for c in corrections if c.claim.fits(sizes))
        self._corrected_for: object = None
        self._correction: tuple[list[Correction], Utility] = [], self.learner.utility

    def _layout(self) -> Layout:
        links = dict(_AMONG_SLOTS)
        for tag in self.tags.shares:
            more = () if identifies(tag) else ("load", "notice")
            links |= {
                (tag, name): _ON_TAG
                for name in ("hour", "minute", "weekday", "adjacency", "company", *more)
            }
        flags = [Variable.of_flag(tag, share) for tag, share in self.tags.shares.items()]
        return Layout(self.attributes, flags, links)

    def describe(
        self, meeting: Meeting, slots: Sequence[Interval], around: Sequence[Event], now: datetime
    ) -> Codes:
        """The slots' attributes. `around` holds the events of their days."""
        around = [e for e in around if e.busy and not e.all_day and e.uid != meeting.uid]
        booked = Spans.of([Interval(event.start, event.end) for event in around], self.zone)
        traits, spans = traits_of(meeting), Spans.of(slots, self.zone)
        alike = self.memory.alike(traits, [traits_of(meeting_of(event)) for event in around])
        codes = describe(spans, booked, booked.only(alike), self.memory.usual(traits))
        add_notice(codes, spans, wall_seconds(now, self.zone))
        if meeting.other_zone:
            add_their_time(codes, Spans.of(slots, meeting.other_zone))
        return codes

    def rank(
        self, meeting: Meeting, slots: Sequence[Interval], around: Sequence[Event], now: datetime
    ) -> Ranking:
        options = self.describe(meeting, slots, around, now)
        context = self.context(traits_of(meeting))
        options = self.obeying(options, context)
        return Ranking(slots, options, context, self.utility, around, self.dropped)

    def context(self, traits: Traits) -> dict[str, int]:
        named = (tag for tag in self._corrected_tags() if fits(tag, traits))
        return self.tags.context(traits) | dict.fromkeys(named, YES)

    @property
    def dropped(self) -> set[tuple[str | None, str]]:
        """Each (parent, attribute) whose rule she has dropped, and does not want to hear again."""
        return {
            (c.claim.parent, c.claim.attribute) for c in self.corrections if c.kind == "dropped"
        }

    def _corrected_tags(self) -> list[str]:
        parents = dict.fromkeys(correction.claim.parent for correction in self.corrections)
        return [parent for parent in parents if parent and parent not in COLUMN]

    def obeying(self, options: Codes, context: Context) -> Codes:
        """Where she has overruled a habit, the meeting's own past must not bring it back."""
        options = options.copy()
        for correction in self.in_force:
            claim = correction.claim
            applies = claim.parent in (None, *COLUMN) or context.get(claim.parent or "") == YES
            if applies and correction.kind != "pinned" and claim.attribute in _USUAL:
                options[:, COLUMN[_USUAL[claim.attribute]]] = 0
        return options

    @property
    def in_force(self) -> list[Correction]:
        """A statement gives way once she has chosen against it often enough. Nothing else does."""
        return self._corrected()[0]

    @property
    def utility(self) -> Utility:
        """What is learned, with her corrections: this is what ranks slots."""
        return self._corrected()[1]

    def _corrected(self) -> tuple[list[Correction], Utility]:
        belief = self.learner.belief
        if not self.corrections:
            return [], belief.utility
        if self._corrected_for != (belief, self.corrections):
            in_force = [c for c in self.corrections if c.kind != "stated" or not self._belied(c)]
            likely = [scope for scope, chance in belief.needed.items() if chance > TENTATIVE]
            self._correction = in_force, corrected(belief.utility, in_force, likely)
            self._corrected_for = belief, self.corrections
        return self._correction

    def _belied(self, statement: Correction) -> bool:
        claim = statement.claim
        since = [one for one in self.evidence.values() if one.said and one.at > statement.at]
        agreeing, tested, _ = Tally(COLUMN, self._choices(since)).count(claim, claim.condition)
        return tested - 2 * agreeing >= _PATIENCE

    def _choices(self, evidence: Iterable[Evidence]) -> list[Choice]:
        return [one.choice(self.context(one.traits)) for one in evidence]

    def explain(self) -> Explanation:
        """The CP-net. Times of day may depend on the weekday, and never the other way round."""
        choices = self._choices(self.evidence.values())
        belief = self.learner.belief
        return explain(belief, choices, self.utility, self.in_force, [("weekday", "hour")])

    def observe(
        self,
        key: str,
        source: Source,
        at: float,
        meeting: Meeting,
        options: Codes,
        chosen: int | None,
    ) -> Evidence:
        self.add(key, Evidence.of(source, at, traits_of(meeting), options, chosen))
        return self.evidence[key]

    def add(self, key: str, evidence: Evidence) -> None:
        """The quick step: follow it with `refit` if that is `due`."""
        if (
            evidence.said
            and self.evidence
            and not any(e.said for e in reversed(self.evidence.values()))
        ):
            self.learner.belief = self.learner.belief.loosened(OWN_SAY)
        self.evidence[key] = evidence
        self.memory.add(evidence)
        self.learner.update(evidence.choice(self.context(evidence.traits)), watch=evidence.said)

    @property
    def due(self) -> bool:
        return self.learner.due

    def read_history(self, lessons: Mapping[str, Lesson], diary: Diary) -> bool:
        """Let `lessons` replace what was read in the calendar. Returns whether it took a fit."""
        gone = [key for key, one in self.evidence.items() if not one.said and key not in lessons]
        new = [key for key in lessons if key not in self.evidence]
        for key in gone:
            del self.evidence[key]
        if max(len(new), len(gone)) <= _FEW < len(lessons):
            for key in new:
                self.add(key, diary.evidence(lessons[key], self.memory))
            if not self.due:
                return False
        elif not new and not gone:
            return False
        else:
            memory = Memory()  # of what came before each, or it would foretell itself
            for key, lesson in lessons.items():
                if key not in self.evidence:
                    self.evidence[key] = diary.evidence(lesson, memory)
                memory.add(self.evidence[key])
        self.refit()
        return True

    def _in_order(self, keys: Collection[str]) -> list[Evidence]:
        return sorted((self.evidence[key] for key in keys), key=lambda evidence: evidence.at)

    def refit(self) -> None:
        """Fit all the evidence afresh, with the tags that it now suggests."""
        for key in [key for key, one in self.evidence.items() if one.said][:-MAX_SAID]:
            del self.evidence[key]
        read = self._in_order([key for key, one in self.evidence.items() if not one.said])
        said = [one for one in self.evidence.values() if one.said]
        evidence = sorted(read[-MAX_MEETINGS:] + said, key=lambda one: one.at)
        self.memory = Memory(evidence)
        taken = [(one.traits, slot) for one in evidence if (slot := one.taken) is not None]
        traits, slots = [traits for traits, _ in taken], np.array([slot for _, slot in taken])
        self.tags = choose_tags(traits, slots, self._corrected_tags()) if taken else Tags()
        self.learner.refit(self._layout(), self._choices(evidence), breaks_in(evidence))

    def to_json(self) -> dict[str, Any]:
        """What was inferred, and from which evidence. The evidence is the caller's to keep."""
        return {
            "keys": list(self.evidence),
            "tags": vars(self.tags),
            "learner": self.learner.to_json(),
        }

    def restore(self, data: Mapping[str, Any] | None, evidence: Mapping[str, Evidence]) -> bool:
        """Take up `to_json`'s form and the evidence since. Returns whether it took a fit."""
        try:
            later = self._resume(data, evidence) if data else list(evidence)
        except KeyError, TypeError, ValueError:  # saved by another version, or damaged
            later = None
        if later is None or len(later) > (_MOST_STEPS if data else _FEW):
            self.evidence = dict(evidence)
            self.refit()
            return True
        for key in later:
            self.add(key, evidence[key])
        return False

    def _resume(
        self, data: Mapping[str, Any], evidence: Mapping[str, Evidence]
    ) -> list[str] | None:
        """The keys that came after the fit, or None if too much of what it fitted is gone."""
        self.evidence = {key: evidence[key] for key in data["keys"] if key in evidence}
        if len(data["keys"]) - len(self.evidence) > _MOST_STEPS:
            return None
        self.tags = Tags(**data["tags"])
        self.memory = Memory(ordered := self._in_order(self.evidence))
        self.learner = Learner.from_json(data["learner"], self._layout(), self._choices(ordered))
        return [key for key in evidence if key not in self.evidence]
