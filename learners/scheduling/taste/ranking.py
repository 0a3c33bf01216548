"""Scores for slots, and the reasons that in fact ranked them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...cpnet.utility.tables import YES, Codes, Context, Floats, Utility
from ..attributes import COLUMN, TOUCHING
from ..intervals import Interval
from .history import Event
from .vocabulary import reason_for, situation

_NEGLIGIBLE = 0.05  # of utility


@dataclass(frozen=True, eq=False)
class Ranking:
    slots: Sequence[Interval]
    options: Codes
    context: Context
    utility: Utility
    around: Sequence[Event]
    unsaid: Collection[tuple[str | None, ...]] = ()  # tables not to name in a reason

    @cached_property
    def scores(self) -> Floats:
        """Log-odds that she would choose each slot. A hair's breadth puts earlier ones first."""
        days = (
            np.array([(s.start - self.slots[0].start).total_seconds() for s in self.slots]) / 86400
        )
        return np.asarray(
            self.utility.scores(self.options, self.context) - 1e-3 * np.arctan(days / 30)
        )

    @cached_property
    def _credit(self) -> tuple[dict[str, Floats], dict[str, dict[str, Floats]]]:
        """What each attribute adds to each score, and how much of that is owed to each tag."""
        credit: dict[str, Floats] = {name: np.zeros(len(self.slots)) for name in COLUMN}
        by_tag: dict[str, dict[str, Floats]] = {name: {} for name in COLUMN}
        for scope, term in self.utility.terms(self.options, self.context).items():
            names = [name for name in scope if name in COLUMN]
            for name in names:
                credit[name] += term / len(names)
            if self.context.get(scope[0]) == YES and scope not in self.unsaid:
                by_tag[scope[1]][scope[0]] = term
        return credit, by_tag

    def why(self, index: int) -> str:
        """The one or two attributes that lift this slot most above the average one."""
        if reasons := self.reasons(index)[:2]:
            return ", ".join(reasons)
        if np.ptp(self.scores) >= _NEGLIGIBLE:
            return "free, though no habit of yours favours it"
        if self.slots[index].start == min(slot.start for slot in self.slots):
            return "the earliest free time"
        return "free; no habit applies, so earlier times come first"

    def reasons(self, index: int, other: int | None = None) -> list[str]:
        """What favours a slot over another, or over the average one, weightiest first."""

        def gain(term: Floats) -> float:
            return float(term[index] - (term.mean() if other is None else term[other]))

        credit, by_tag = self._credit
        gains = {name: gain(term) for name, term in credit.items()}
        if other is not None:  # what the two have in common explains nothing
            differ = self.options[index] != self.options[other]
            gains = {name: value for name, value in gains.items() if differ[COLUMN[name]]}
        least = max(_NEGLIGIBLE, max(gains.values(), default=0) / 5)
        reasons = []
        for name in sorted((n for n in gains if gains[n] >= least), key=lambda n: -gains[n]):
            words = reason_for(name, int(self.options[index, COLUMN[name]]))
            if name == "adjacency":
                words = words.replace("a meeting", self._neighbour(index))
            tags = {tag: gain(term) for tag, term in by_tag[name].items()}
            if tags and tags[tag := max(tags, key=tags.__getitem__)] > gains[name] / 2:
                words += f" ({situation(tag)})"
            reasons.append(words)
        return reasons

    def _neighbour(self, index: int) -> str:
        reach = self.slots[index].widened(TOUCHING + 1)
        for event in self.around:
            near = reach.overlaps(Interval(event.start, event.end))
            if near and event.busy and not event.all_day and event.title.strip():
                title = "".join(filter(str.isprintable, " ".join(event.title.split())))
                return f"“{title[:39] + '…' if len(title) > 40 else title}”"
        return "a meeting"
