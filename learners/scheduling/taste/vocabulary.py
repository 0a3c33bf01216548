"""Attributes and traits in words."""

from collections.abc import Collection
from itertools import groupby

from ...cpnet.utility.claims import Claim
from ..attributes import VALUES
from ..wording import WEEKDAYS, Wording, listed, weekdays_named
from .traits import GROUP, LONG, ONE_TO_ONE, SHORT

PARTS_OF_DAY = {
    "early morning": range(5, 10),
    "late morning": range(10, 12),
    "lunchtime": range(12, 14),
    "early afternoon": range(14, 16),
    "late afternoon": range(16, 18),
    "evening": range(18, 23),
    "morning": range(5, 12),
    "afternoon": range(12, 18),
}
_GAPS = ("no small gap", "half an hour free", "an hour free", "up to two hours free")
_WORDS = {
    "weekday": WEEKDAYS,
    "minute": ("on the hour", "off the hour"),
    "adjacency": (
        "apart from other meetings",
        "right after a meeting",
        "right before a meeting",
        "filling a gap between meetings",
    ),
    "gap before": tuple(f"{gap} before it" for gap in _GAPS),
    "gap after": tuple(f"{gap} after it" for gap in _GAPS),
    "load": ("an empty day", "a light day", "a busy day", "a full day"),
    "notice": ("the same day", "the next day", "in a few days", "in about a week", "weeks ahead"),
    "company": (
        "a day of meetings of other kinds",
        "a day with one meeting of another kind",
        "a day with no other meeting",
        "a day of mixed meetings",
        "a day with a similar meeting",
        "a day of similar meetings",
    ),
    "usual time": (
        "a new time for this meeting",
        "not far from this meeting's usual time",
        "near this meeting's usual time",
        "a time this meeting has had lately",
        "this meeting's usual time",
    ),
    "usual day": (
        "a new day for this meeting",
        "a day this meeting has had lately",
        "this meeting's usual day",
    ),
    "their time": ("their working hours", "early or late for them", "their night"),
}
_GROUPS = {
    ("adjacency", (1, 2, 3)): "next to another meeting",
    ("adjacency", (1, 3)): "right after a meeting",
    ("adjacency", (2, 3)): "right before a meeting",
    ("gap before", (1, 2, 3)): "a gap before it",
    ("gap after", (1, 2, 3)): "a gap after it",
    ("load", (0, 1)): "a quiet day",
    ("load", (2, 3)): "a busy or full day",
    ("load", (1, 2, 3)): "a day that has meetings",
    ("company", (0, 1)): "a day with other kinds of meeting",
    ("company", (0, 1, 2)): "a day without similar meetings",
    ("company", (4, 5)): "a day with similar meetings",
    ("company", (3, 4, 5)): "a day with similar meetings",
    ("usual time", (0, 1)): "a new time",
    ("usual time", (0, 1, 2)): "other times",
    ("usual time", (0, 1, 2, 3)): "other times",
    ("usual time", (2, 3)): "around this meeting's usual time",
    ("usual time", (3, 4)): "this meeting's usual times",
    ("usual time", (2, 3, 4)): "around this meeting's usual time",
    ("usual time", (1, 2, 3, 4)): "around this meeting's usual time",
    ("usual day", (0, 1)): "other days",
    ("usual day", (1, 2)): "this meeting's usual days",
}
_TOPICS = {
    "hour": "the time of day",
    "minute": "starting on the hour",
    "adjacency": "being next to another meeting",
    "load": "how full the day is",
}
_OPEN_ENDED = ("before ", "after ")
_SITUATIONS = {
    ONE_TO_ONE: "for one-to-ones",
    GROUP: "for group meetings",
    SHORT: "for meetings of up to half an hour",
    LONG: "for meetings of over an hour",
}


def reason_for(attribute: str, value: int) -> str:
    if attribute == "hour":
        return next((part for part, hours in PARTS_OF_DAY.items() if value in hours), "night")
    return _WORDS[attribute][value]


def situation(trait: str) -> str:
    """As in "with colleague@example.org"."""
    kind, _, name = trait.partition(":")
    name = "".join(filter(str.isprintable, name))
    wording = {"with": f"with {name}", "domain": f"with people at {name}"}
    return _SITUATIONS.get(trait) or wording.get(kind, f"for “{name}” meetings")


def values_named(attribute: str, values: Collection[int], words: Wording) -> str:
    """As in "Tuesday or Thursday" and "14:00–17:00"."""
    ordered = tuple(sorted(values))
    if attribute != "hour":
        names = (_WORDS[attribute][value] for value in ordered)
        if attribute.startswith("gap") and (attribute, ordered) not in _GROUPS:
            return f"{listed((_GAPS[v] for v in ordered), 'or')} {attribute.split()[1]} it"
        return _GROUPS.get((attribute, ordered)) or listed(names, "or")
    for part in ("morning", "afternoon", "evening"):
        if ordered == tuple(PARTS_OF_DAY[part]):
            return part
    if ordered == tuple(range(len(ordered))):
        return f"before {words.minute(60 * len(ordered))}"
    if ordered == tuple(range(ordered[0], 24)):
        return f"after {words.minute(60 * ordered[0])}"
    runs = [[h for _, h in run] for _, run in groupby(enumerate(ordered), lambda p: p[1] - p[0])]
    spans = listed(
        (f"{words.minute(60 * r[0])}–{words.minute(60 * r[-1] + 60)}" for r in runs), "or"
    )
    for part in ("morning", "afternoon"):
        if set(ordered) <= set(PARTS_OF_DAY[part]) and len({*ordered} - {12, 13}) > 1:
            return f"{part} ({spans})"
    return spans


def condition(variable: str, values: Collection[int], words: Wording) -> str:
    """As in "on Fridays"."""
    if variable == "weekday":
        return f"on {weekdays_named(values)}"
    if variable not in _WORDS and variable != "hour":
        return situation(variable)
    named = values_named(variable, values, words)
    if named.startswith(_OPEN_ENDED):
        return named
    if variable == "hour":
        return f"at {named}" if named[0].isdigit() else f"in the {named}"
    return f"on {named}" if variable in ("load", "company") else f"when {named}"


def claimed(claim: Claim, words: Wording, ordinary: bool = False) -> str:
    """As in "On Fridays: morning over afternoon". `ordinary`: special meetings are excepted."""
    better, worse = (values_named(claim.attribute, v, words) for v in (claim.better, claim.worse))
    size = len(VALUES[claim.attribute])
    cut_in_two = better.startswith(_OPEN_ENDED) and worse.startswith(_OPEN_ENDED)
    if size > 6 and not cut_in_two and len(claim.better) + len(claim.worse) == size:
        rest = "other times" if claim.attribute == "hour" else "other days"
        several = len(claim.better) > len(claim.worse)
        better, worse = (rest, worse) if several else (better, rest)
    sentence = f"{better} over {worse}"
    if claim.parent:
        sentence = f"{condition(claim.parent, claim.given, words)}: {sentence}"
    elif ordinary:
        sentence = f"for other meetings: {sentence}"
    return sentence[0].upper() + sentence[1:]


def dependence(parent: str, child: str) -> str:
    """As in "How you value the time of day depends on the weekday"."""
    topics = {name: _TOPICS.get(name, f"the {name}") for name in VALUES}
    how = f"depends on {topics[parent]}" if parent in topics else f"differs {situation(parent)}"
    return f"How you value {topics[child]} {how}"
