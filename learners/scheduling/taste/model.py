"""One person's evidence, and the utility that is learned from it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import Any

import numpy as np

from ...cpnet.utility.fit import Break
from ...cpnet.utility.layout import Layout
from ...cpnet.utility.learner import Learner
from ...cpnet.utility.tables import Codes, Scope, Variable
from ..attributes import (
    Meeting,
    Spans,
    add_notice,
    add_their_time,
    attributes,
    describe,
    wall_seconds,
)
from ..intervals import Interval, WeeklyHours
from .evidence import Evidence
from .history import Diary, Event, Lesson, meeting_of
from .memory import Memory
from .ranking import Ranking
from .traits import Tags, choose_tags, identifies, traits_of

MAX_MEETINGS = 500  # of the calendar's, the latest
MAX_SAID = 500
_AMONG_SLOTS: dict[Scope, float] = {
    ("weekday", "hour"): 0.15,
    ("hour", "minute"): 0.15,
    ("weekday", "adjacency"): 0.06,
    ("weekday", "load"): 0.06,
    ("hour", "adjacency"): 0.06,
    ("hour", "load"): 0.06,
    ("adjacency", "load"): 0.06,
}
_ON_TAG = 0.15
_RECENT = 40  # meetings: habits may have changed about this long ago
_OWN_SAY = 0.25  # the variance between what her calendar shows and what she would choose
_FEW = 12  # more changes to the calendar's past than this call for a full fit


class Taste:
    def __init__(self, zone: tzinfo, hours: WeeklyHours) -> None:
        self.zone, self.hours = zone, hours
        self.attributes = attributes(hours)
        self.evidence: dict[str, Evidence] = {}
        self.memory = Memory()
        self.tags = Tags()
        self.learner = Learner(self._layout())

    def _layout(self) -> Layout:
        links = dict(_AMONG_SLOTS)
        for tag in self.tags.names:
            more = () if identifies(tag) else ("adjacency", "load", "notice")
            links |= {(tag, name): _ON_TAG for name in ("hour", "weekday", *more)}
        flags = [Variable(tag, ("no", "yes"), flag=True) for tag in self.tags.names]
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
        context = self.tags.context(traits_of(meeting))
        return Ranking(slots, options, context, self.learner.utility, around)

    def add(self, key: str, evidence: Evidence) -> None:
        """The quick step: follow it with `refit` if that is `due`."""
        self.evidence[key] = evidence
        self.memory.add(evidence)
        self.learner.update(evidence.choice(self.tags))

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
        evidence = self._in_order(self.evidence)
        self.memory = Memory(evidence)
        taken = [(one.traits, slot) for one in evidence if (slot := one.taken) is not None]
        traits, slots = [traits for traits, _ in taken], np.array([slot for _, slot in taken])
        self.tags = choose_tags(traits, slots) if taken else Tags()
        choices = [one.choice(self.tags) for one in evidence]
        self.learner.refit(self._layout(), choices, _breaks(evidence))

    def to_json(self) -> dict[str, Any]:
        """What was inferred, and from which evidence. The evidence is the caller's to keep."""
        return {
            "keys": list(self.evidence),
            "tags": {"names": self.tags.names, "implied": self.tags.implied},
            "learner": self.learner.to_json(),
        }

    def restore(self, data: Mapping[str, Any] | None, evidence: Mapping[str, Evidence]) -> bool:
        """Take up `to_json`'s form and the evidence since. Returns whether it took a fit."""
        fitted = dict.fromkeys(key for key in (data["keys"] if data else ()) if key in evidence)
        later = [key for key in evidence if key not in fitted]
        if len(later) > 100 or (data and len(data["keys"]) - len(fitted) > 100):
            self.evidence = dict(evidence)
            self.refit()
            return True
        if data:
            self.evidence = {key: evidence[key] for key in fitted}
            self.tags = Tags(**data["tags"])
            self.memory = Memory(ordered := self._in_order(fitted))
            choices = [one.choice(self.tags) for one in ordered]
            self.learner = Learner.from_json(data["learner"], self._layout(), choices)
        for key in later:
            self.add(key, evidence[key])
        return False


def _breaks(evidence: Sequence[Evidence]) -> list[Break]:
    """Times at which habits may have changed, whether or not anything has been surprising.

    The last is where she began to choose for herself: her calendar shows what other people
    allowed, so however long it is, it must not drown her first picks.
    """
    read = [one.at for one in evidence if not one.said]
    said = [one.at for one in evidence if one.said]
    breaks = [Break(read[-_RECENT], 0.2)] if len(read) > 2 * _RECENT else []
    if read and (not said or read[0] < said[0]):
        breaks.append(Break(said[0] if said else read[-1] + 1, 1, variance=_OWN_SAY))
    return breaks
