"""What sets a meeting apart: its people, the words of its title, its size and its length.

A trait is text such as `with:colleague@example.org` or `word:interview`. The few traits that seem
to matter most become tags: context variables on which preferences may depend.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ...cpnet.utility.tables import UNKNOWN, YES, Codes
from ..attributes import COLUMN, Meeting

Traits = tuple[str, ...]

ONE_TO_ONE, GROUP = "size:one-to-one", "size:group"
SHORT, LONG = "length:short", "length:long"
MAX_TAGS = 12
_MAX_PEOPLE, _MAX_WORDS = 8, 12
PAIR = r"(?i)\b(?:1[:-]1|(?:1|one)[- ]?(?:on|to)[- ]?(?:1|one))'?s?\b"
_EMPTY_WORDS = {
    *("a", "an", "and", "at", "by", "for", "from", "in", "meet", "meeting", "my", "of", "on"),
    *("or", "re", "the", "to", "vs", "w", "with"),
}


def words_of(text: str) -> list[str]:
    """In lower case and the singular, without those that say nothing."""
    words = re.findall(r"[^\W_]+", text[:300].casefold())
    singular = (w[:-1] if len(w) > 3 and w[-1] == "s" and w[-2] not in "sui" else w for w in words)
    return [word for word in singular if word not in _EMPTY_WORDS]


def traits_of(meeting: Meeting) -> Traits:
    return _traits(meeting.title, tuple(meeting.people), meeting.minutes)


@lru_cache(maxsize=512)
def _traits(title: str, people: tuple[str, ...], minutes: float) -> Traits:
    title, one_to_one = re.subn(PAIR, " ", title[:300])
    traits = [f"word:{word}" for word in words_of(title)[:_MAX_WORDS]]
    for person in sorted({person.strip().lower() for person in people})[:_MAX_PEOPLE]:
        name, _, domain = person.partition("@")
        if domain:
            traits += [f"with:{person}", f"domain:{domain}"]
        if len(people) <= 2:  # so that "with colleague" finds colleague@example.org
            traits += [f"word:{word}" for word in words_of(re.sub(r"\d+", " ", name))]
    if len(people) == 1 or one_to_one:
        traits.append(ONE_TO_ONE)
    elif people:
        traits.append(GROUP)
    if minutes <= 30 or minutes > 60:
        traits.append(SHORT if minutes <= 30 else LONG)
    return tuple(dict.fromkeys(traits))


def fits(trait: str, traits: Traits) -> bool:
    """A trait that the user named may have several words, all of which must be there."""
    kind, _, names = trait.partition(":")
    return all(f"{kind}:{name}" in traits for name in names.split(" "))


def identifies(trait: str) -> bool:
    """Whether it says which meeting this is, as size and length do not."""
    return not trait.startswith(("size:", "length:"))


def _is_person(trait: str) -> bool:
    return trait.startswith(("with:", "domain:", "size:"))


@dataclass(frozen=True)
class Tags:
    shares: Mapping[str, float] = field(default_factory=dict)  # of the meetings, for each tag
    implied: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the tags a trait brings
    exhaustive: bool = False  # hardly any meeting has been without a tag

    def context(self, traits: Traits) -> dict[str, int]:
        """A meeting's tags. A request says less than an event does, so the rest is inferred.

        A meeting of which nothing is known is taken for an average one, not for one unlike all.
        """
        names_people = any(trait.startswith("with:") for trait in traits)
        inferred = (tag for trait in traits for tag in self.implied.get(trait, ()))
        known = {*traits, *(tag for tag in inferred if not (names_people and _is_person(tag)))}
        context = {name: YES for name in self.shares if name in known}
        if any(map(identifies, context if self.exhaustive else traits)):
            return context
        unsaid = (n for n in self.shares if identifies(n) or (_is_person(n) and not names_people))
        return dict.fromkeys(unsaid, UNKNOWN) | context


def choose_tags(traits: Sequence[Traits], chosen: Codes, keep: Collection[str] = ()) -> Tags:
    """The traits whose meetings sit most unlike the rest. `chosen` describes where each sat.

    Those in `keep` come first, so that a corrected habit cannot return under another name.
    """
    rows: dict[str, set[int]] = {}
    for row, own in enumerate(traits):
        for trait in own:
            rows.setdefault(trait, set()).add(row)
    rows = {trait: own for trait, own in rows.items() if len(own) >= 2}
    cells = [chosen[:, COLUMN["weekday"]], chosen[:, COLUMN["hour"]] // 2]
    overall = [np.bincount(column) / len(column) for column in cells]

    def promise(trait: str) -> float:
        """A G-test's statistic, less what chance gives, and a little for being common."""
        own, total = list(rows[trait]), 0.0
        for column, shares in zip(cells, overall, strict=True):
            counts = np.bincount(column[own], minlength=len(shares))
            seen = counts > 0
            total += 2 * float(counts[seen] @ np.log(counts[seen] / (len(own) * shares[seen])))
            total -= int(np.count_nonzero(shares)) - 1
        return float(total + 3 * np.log(len(own)) + (0 if identifies(trait) else 8))

    names = [trait for trait in keep if trait in rows][:MAX_TAGS]
    candidates = [trait for trait, own in rows.items() if 3 <= len(own) <= 0.85 * len(traits)]
    for trait in sorted(candidates, key=lambda t: (-promise(t), t.startswith("domain:"), t)):
        if len(names) < MAX_TAGS and all(_overlap(rows[trait], rows[n]) < 0.8 for n in names):
            names.append(trait)
    implied = {
        trait: tags
        for trait, own in rows.items()
        if identifies(trait) and (tags := _nearly_always(names, (traits[row] for row in own)))
    }
    tagged = set[int]().union(*(rows[name] for name in names if identifies(name)))
    shares = {name: len(rows[name]) / len(traits) for name in sorted(names)}
    return Tags(shares, implied, len(tagged) > 0.9 * len(traits))


def _overlap(some: set[int], others: set[int]) -> float:
    return len(some & others) / len(some | others)


def _nearly_always(tags: Collection[str], meetings: Iterable[Traits]) -> list[str]:
    meetings = list(meetings)
    counts = Counter(trait for traits in meetings for trait in traits)
    enough = max(3, 0.9 * len(meetings))
    return [tag for tag in tags if counts[tag] >= enough and not tag.startswith("length:")]
