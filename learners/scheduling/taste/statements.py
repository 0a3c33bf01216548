"""Reading "I prefer mornings for one-to-ones", and the two sides of a comparison."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...cpnet.utility.claims import Claim
from ..attributes import VALUES, Meeting
from ..wording import WEEKDAYS
from .traits import GROUP, LONG, ONE_TO_ONE, PAIR, SHORT, words_of
from .vocabulary import PARTS_OF_DAY

Side = dict[str, tuple[int, ...]]  # for some attributes, the values named

_HELP = 'Try "I prefer mornings for interviews", or "I prefer Tuesdays over Fridays".'
_ADDRESS = r"[^\s@<,]{1,64}@[^\s@>,]+"
_CLOCK = r"(?:noon|midday|\d\d?(?:[:.h]\d\d|h)?(?: ?[ap]m)?)"
_NAMED: dict[str, tuple[str, Iterable[int]]] = {
    **{f"{part}s?": ("hour", hours) for part, hours in PARTS_OF_DAY.items()},
    r"before lunch": ("hour", PARTS_OF_DAY["morning"]),
    r"after lunch": ("hour", range(13, 18)),
    r"(?:at|over|during|around) lunch": ("hour", PARTS_OF_DAY["lunchtime"]),
    r"(?:early in|(?:the )?start of) the week": ("weekday", (0, 1)),
    r"(?:later? in|(?:the )?end of) the week": ("weekday", (3, 4)),
    r"mid-?week": ("weekday", (1, 2, 3)),
    r"weekends?": ("weekday", (5, 6)),
    r"weekdays?": ("weekday", range(5)),
    **{
        rf"{day.lower()}s?|{short}": ("weekday", (number,))
        for number, (day, short) in enumerate(
            zip(WEEKDAYS, ("mon", "tues?", "wed", "thu(?:rs?)?", "fri", "sat", "sun"), strict=True)
        )
    },
    r"back.to.back|next to (?:each other|(?:an)?other meetings?)|bunched": ("adjacency", (1, 2, 3)),
    r"(?:spread|spaced) out|(?:a )?(?:break|gap)s?(?: between)?": ("adjacency", (0,)),
    r"(?:light|quiet|empty|free)(?:er)? days?": ("load", (0, 1)),
    r"(?:busy|busier|full|fuller|packed) days?": ("load", (2, 3)),
    r"on the hour": ("minute", (0,)),
    r"half past|on the half.hour": ("minute", (1,)),
    r"as soon as possible|asap|sooner|soon": ("notice", (0, 1)),
    r"(?:well )?in advance|(?:plenty of |more )notice": ("notice", (2, 3, 4)),
    r"early(?: in the day)?|first thing": ("hour", PARTS_OF_DAY["early morning"]),
    r"later?(?: in the day)?|(?:the )?end of the day": ("hour", range(16, 23)),
}
_FILLERS = (
    r"\b(?:i|it|be|do|to|see|seeing|have|having|hold|schedule|scheduled|book|keep|keeping|leave|put|take|start|"
    r"starting|times?|slots?|days?|people|someone|them|best|better|more|most|much|really|usually|"
    r"generally|always|all|any|is|are|that|o'clock|meetings?)\b"
)
_SPARED = (
    r"\b(?:(?:meeting.)?free|clear|off|empty|open|quiet|without|no meetings|fewer|less|avoiding"
    r"|(?:to|for) myself|for (?:focus(?:ed)?|deep)(?: work| time)?)\b(?! days?\b)"
)
_BEYOND_ME = (
    r"\b(?:except|unless|but|if|when|not|no|only|never|before|after|between|until|than|over|"
    r"next|this|today|tomorrow|week|month|\d\w*)\b"
)


class Unclear(ValueError):
    """Words that cannot be read as a preference."""


class Reading(NamedTuple):
    sides: list[Side]
    trait: str | None  # the meetings that it is about
    meeting: Meeting  # one of those


def _tidied(text: str) -> str:
    plain = text.casefold().translate(str.maketrans("’–\ufeff", "'- "))
    return " ".join(plain.split()).strip(".?! ")


def read_sides(text: str, separator: str) -> Reading:
    """The times named on either side of `separator`, and the meetings that the rest names."""
    text = _tidied(text)
    # Addresses and "1:1" must not be taken for times.
    people = re.findall(_ADDRESS, text)
    text, paired = re.subn(PAIR, " ", re.sub(_ADDRESS, " ", text))
    whole, rest = _take_times(text)
    sides = [whole] if whole else []
    for cut in re.finditer(rf"(?<= )(?:{separator})(?= )", text):
        (first, before), (second, after) = map(
            _take_times, (text[: cut.start()], text[cut.end() :])
        )
        if (
            first
            and second
            and not re.search(r"\b(?:from|between) \S+(?: [ap]m)? $", text[: cut.start()])
        ):
            sides, rest = [first, second], f"{before} {after}"
            break
    rest = re.sub(_FILLERS, " ", rest)
    if unread := re.search(_BEYOND_ME, rest):
        raise Unclear(f'I could not make sense of "{unread[0]}" there. {_HELP}')
    return Reading(sides, *_meetings(words_of(rest), people, bool(paired)))


def _meetings(words: list[str], people: list[str], paired: bool) -> tuple[str | None, Meeting]:
    sizes = {"group": GROUP, "long": LONG, "short": SHORT, "quick": SHORT}
    named = [f"with:{person}" for person in people] + [ONE_TO_ONE] * (paired and not people)
    if len(words) == 1 and words[0] in sizes:
        named.append(sizes[words.pop()])
    elif words:
        named.append(f"word:{' '.join(words[:4])}")
    if len(named) > 1:
        raise Unclear("Name one kind of meeting or one person at a time.")
    trait = named[0] if named else None
    minutes = {LONG: 90, SHORT: 30}.get(trait or "", 45)
    people = ["", " "] if trait == GROUP else people
    meeting = Meeting(minutes, "1:1" if paired else " ".join(words), people)
    return trait, meeting


def _take_times(text: str) -> tuple[Side, str]:
    found: dict[str, set[int]] = {}

    def take(attribute: str, values: Iterable[int]) -> str:
        found.setdefault(attribute, set()).update(values)
        return " "

    def clocks(match: re.Match[str]) -> str:
        first = _minutes(match["first"], match["last"] or "")
        if match["last"]:
            hours = range(first // 60, -(-_minutes(match["last"]) // 60))
        elif match["how"] in ("before", "until"):
            hours = range(-(-first // 60))
        else:
            hours = range(first // 60, 24 if match["how"] in ("after", "from") else first // 60 + 1)
        if not 0 < len(hours) < 24:
            raise Unclear(f'"{match[0].strip()}" holds no time of day.')
        return take("hour", hours)

    text = re.sub(
        rf"\b(?:(?P<how>before|until|after|from|between|at|around) )?(?P<first>{_CLOCK})"
        rf"(?:(?: ?- ?|(?(how) (?:to|and|until) |(?!)))(?P<last>{_CLOCK}))?\b(?! ?(?:min|hour))",
        clocks,
        text,
    )
    clocked = found.pop("hour", None)
    for pattern, (attribute, values) in _NAMED.items():
        if re.search(pattern := rf"\b(?:{pattern})\b", text):
            text = re.sub(pattern, take(attribute, values), text)
    if clocked:  # "mornings after 10" is the overlap, and "9am or afternoons" both
        parts = found.get("hour", set())
        found["hour"] = (clocked & parts) or (clocked | parts)
    return {attribute: tuple(sorted(values)) for attribute, values in found.items()}, text


def _minutes(clock: str, end: str = "") -> int:
    """A bare hour before 8 is in the afternoon."""
    match = re.match(r"(\d+)[:.h]?(\d\d)? ?([ap]m)?", clock)
    if not match:
        return 12 * 60
    hour, minute = int(match[1]), int(match[2] or 0)
    if hour > 24 or minute > 59 or (match[3] and not 1 <= hour <= 12):
        raise Unclear(f'"{clock}" is not a time of day.')
    if match[3]:
        hour = hour % 12 + 12 * (match[3] == "pm")
    elif hour < 8 and not clock.startswith("0") and not end.endswith("am"):
        hour += 12
    return min(60 * hour + minute, 24 * 60)


def read_statement(text: str) -> list[Claim]:
    """What "I prefer ..." or "I don't like ..." claims."""
    match = re.match(
        r"\s*(?:i(?:'d| would)? )?(?:(?:really|usually|generally|much|strongly) )?"
        r"(?:(?P<not>(?:don'?t|do not) (?:really )?(?:like|enjoy)|dislike|hate|(?:prefer to )?avoid"
        r"|(?:prefer|rather) not)|prefer|like|love|rather)\b",
        text := _tidied(text),
    )
    against = bool(match and match["not"])
    # "I like to keep Fridays free" is against meeting then.
    rest, spared = re.subn(_SPARED, " ", text[match.end() if match else 0 :])
    against ^= bool(spared)
    sides, trait, _ = read_sides(rest, "over|to|rather than|than")
    if not sides:
        raise Unclear(f"I found no time or day in that. {_HELP}")
    first, second = (*sides, {})[:2]
    parent = trait
    given: tuple[int, ...] = (1,) if trait else ()

    # In "mornings on Fridays" and "I don't like Friday afternoons" the day is a condition.
    days = [side["weekday"] for side in sides if "weekday" in side]
    on_day = against or len(sides) > 1 or re.search(r"\bon \w+(?:day|end)s?\b", text)
    both = len(set(days)) == 1 and all(side.keys() - {"weekday"} for side in sides)
    if both and on_day and (against or not trait):
        if trait:
            raise Unclear("I can tie a preference to a day or to a kind of meeting, not to both.")
        parent, given = "weekday", days[0]
        first, second = ({a: v for a, v in s.items() if a != "weekday"} for s in (first, second))
    if second and first.keys() != second.keys():
        raise Unclear("Compare like with like: days with days, or times with times.")

    claims = []
    for attribute, named in first.items():
        others = second.get(attribute, range(len(VALUES[attribute])))
        if others := tuple(value for value in others if value not in named):
            claim = Claim(attribute, named, others, parent, given)
            claims.append(claim.reversed() if against else claim)
    if not claims:
        raise Unclear(f"That sets nothing against anything else. {_HELP}")
    return claims
