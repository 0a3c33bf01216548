"""Times of day: "at 3", "3-4pm", "after lunch", "half past two", "mornings"."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..rules import DAY_MINUTES
from .dates import MONTH
from .scanner import SMALL, Scanner, Unreadable, attempt, number

NOON = 12 * 60
Side = Literal["at", "after", "before"]


@dataclass(frozen=True)
class Hours:
    """Minutes after midnight. `start == end` names the moment at which the meeting starts."""

    start: int = 0
    end: int = DAY_MINUTES
    soft: bool = True  # to be narrowed to working hours
    name: str = ""  # of a part of the day; empty if clock times were given

    @property
    def exact(self) -> bool:
        return self.start == self.end


_EARLY = r"first thing(?: in the morning)?|early (?:in the )?(?:day|morning)|start of (?:the )?day"
_LATE = (
    r"later? (?:in the )?(?:afternoon|day)|last thing|(?:the )?end of (?:the )?(?:day|afternoon)"
    r"|eod|cob|close of business"
)
EVENING = Hours(1080, name="evening")
_PARTS = {
    _EARLY: Hours(0, 600, name="early morning"),
    r"mid[- ]?morning": Hours(570, 690, name="mid-morning"),
    r"late(?:r)? (?:in the )?morning": Hours(630, NOON, name="late morning"),
    r"early (?:in the )?afternoon": Hours(NOON, 900, name="early afternoon"),
    r"mid[- ]?afternoon": Hours(840, 960, name="mid-afternoon"),
    _LATE: Hours(960, name="end of day"),
    r"early evening": Hours(1020, 1140, False, "early evening"),
    r"late evening": Hours(1200, 1380, False, "late evening"),
    r"morning|a\.m\.?|(?<!i )am(?! i\b)": Hours(0, NOON, name="morning"),
    r"afternoon|p\.?m\.?": Hours(NOON, 1080, name="afternoon"),
    r"evening|night|after (?:work|hours)": EVENING,
    r"lunch(?: ?time| break| hour)?": Hours(NOON, 840, False, "lunch"),
    r"breakfast": Hours(450, 570, False, "breakfast"),
    r"dinner(?: ?time)?": Hours(1110, 1290, False, "dinner"),
    r"early(?: on)?": Hours(0, 630, name="early morning"),
    r"late(?: on)?": Hours(960, name="end of day"),
    r"(?:work(?:ing)?|office|business) hours|daytime": Hours(name="working hours"),
}
MEALS = ("lunch", "breakfast", "dinner")

BEFORE = (
    r"before|b4|by|until|till?|'til|up (?:to|until)|prior to|earlier than"
    r"|(?:no|not|nothing) later than|(?:not|nothing|never) after"
    r"|(?:end|finish)(?:ing|ed)? (?:by|before)|done by|<"
)
AFTER = (
    r"after|from|past|later than|(?:no|not|nothing) (?:earlier|sooner) than"
    r"|(?:not|nothing|never) (?:before|until)|(?:starting|beginning) (?:from|after)|as of|>"
)
THROUGH = r"-|to|until|till?|through|thru|\.\."
_MINUTES_TO = {f"at {minutes}" for minutes in ("5", "10", "20", "five", "ten")}
_COUNTED = (
    r" ?(?:hours?|hrs?|mins?|minutes?|days?|weeks?|months?|people|meetings?|times"
    rf"|(?:of )?(?:{MONTH})(?!\.? \d))\b"
)


class _Clock(NamedTuple):
    minute: int
    sure: bool  # whether the half of the day is known
    marked: bool  # whether it could be nothing but a clock time
    span: tuple[int, int]


@attempt
def _clock(s: Scanner) -> _Clock | None:
    start = s.at
    if m := s.take(r"(?:12(?::00)? ?)?(noon|mid-?day|midnight)"):
        return _Clock(DAY_MINUTES if m[1] == "midnight" else NOON, True, True, (start, s.at))
    shift = 0
    if m := s.take(r"(?:a )?(half|quarter|five|ten|twenty|5|10|20|25)[- ]past|(?:a )?quarter to"):
        shift = {"half": 30, "quarter": 15, None: -15}.get(m[1]) or number(m[1])
    digits = r"(\d\d?)(?:[:.h]([0-5]\d)(?::00)?|([0-5]\d)| ([0-5]\d)(?= ?[ap]m))?"
    words = rf"({SMALL})(?:[- ](fifteen|thirty|forty[- ]five))?"
    ending = (
        r"(?: ?o'? ?clock)?(?: ?([ap])\.?m\.?|([ap])|( ?h|(?<=\d\d\d\d) ?hrs| ?(?<=:\d\d )hrs))?"
    )
    if not (m := s.take(rf"(?:{digits}|{words}){ending}(?:(?=-?ish)-?ish)?(?!{_COUNTED})")):
        return None
    hour = number(m[1] or m[5])
    past = number(m[2] or m[3] or m[4] or m[6] or "0")
    half = m[7] or m[8]
    marked = bool(half or m[2] or m[6] or m[9] or shift or "clock" in m[0] or "ish" in m[0])
    if m[3] and not half and past % 5:
        return None  # a year or a room number
    if hour * 60 + past > DAY_MINUTES or (half == "a" and hour > 12) or (half == "p" and not hour):
        if marked:
            raise Unreadable(f"“{s.since(start)}” is not a time of day.")
        return None
    if half:
        hour = hour % 12 + 12 * (half == "p")
    padded = bool(m[1]) and (m[1].startswith("0") or bool(m[3] and len(m[1]) == 2))
    sure = bool(half or padded or hour > 12 or (hour > 6 and "h" in m[0] and m[1]))
    return _Clock(
        hour * 60 + past + shift,
        sure,
        marked or bool(m[3] and padded and hour != 20),
        (start, s.at),
    )


def _settle(s: Scanner, clock: _Clock, side: Side) -> int:
    """Choose the half of the day, from the words around it or else from office habits."""
    if clock.sure or clock.minute >= NOON:
        return clock.minute
    breaks = r"\b(?:or|and|not|except|but)\b|;"
    near = re.split(breaks, s.lower[: clock.span[0]])[-1]
    near += re.split(r"\b(?:not|except|but)\b|;|\bor (?!\d)", s.lower[clock.span[1] :])[0]
    hour = clock.minute // 60
    if re.search("morning|breakfast", near) and hour >= 4:
        return clock.minute
    if re.search("evening|night|dinner|drinks", near) or ("afternoon" in near and hour < 8):
        return clock.minute + NOON
    if s.purpose == "ban":
        morning, unsure = {"before": (6, ()), "after": (10, (10, 11)), "at": (7, ())}[side]
    else:
        morning, unsure = 7, (7, 8) if side == "before" else (7,)
    if hour in unsure and not re.match(r" ?\d\d:", s.lower[clock.span[0] :]):
        s.at = clock.span[1]
        figure = f"{hour}:{clock.minute % 60:02}"
        raise s.ask(
            f"{figure} in the morning or the evening?", clock.span[0], f"{figure}am", f"{figure}pm"
        )
    return clock.minute if hour >= morning else clock.minute + NOON


@attempt
def _range(s: Scanner) -> Hours | None:
    start = s.at
    opener = s.take("between|btwn?|from|at")
    if not (first := _clock(s)):
        return None
    link = s.take(f"and|&|{THROUGH}" if opener and "b" in opener[0] else THROUGH)
    if not link or not (last := _clock(s)):
        return None
    if link[0].strip() == "to" and s.lower[start : first.span[1]].strip() in _MINUTES_TO:
        before = _settle(s, last, "at") - first.minute // 60
        options = f"at {before // 60:02}:{before % 60:02}", s.since(start).replace("at", "from", 1)
        raise s.ask("Is that one time or a range?", start, *options)
    in_24_hours = "m" not in s.lower[slice(*last.span)]  # neither am, pm nor midnight
    if last.sure and not first.sure and in_24_hours and first.minute >= 7 * 60:
        opens = first.minute
    elif last.sure and not first.sure:
        early = first.minute % NOON
        opens = early + NOON if early + NOON < (last.minute or DAY_MINUTES) else early
        opens += NOON if opens >= last.minute and last.minute < 6 * 60 and opens < NOON else 0
    else:
        opens = _settle(s, first, "at")
    closes = last.minute
    if not last.sure:
        closes = closes % NOON + (NOON if closes % NOON <= opens else 0)
    if closes <= opens:
        closes += DAY_MINUTES if last.sure else NOON
        if closes - opens > (DAY_MINUTES - 1 if s.purpose == "ban" else 8 * 60):
            raise Unreadable(f"“{s.since(start)}” ends before it starts.")
    return Hours(opens, closes, soft=False)


@attempt
def part_of_day(s: Scanner) -> Hours | None:
    s.take(r"(?:in|during|over|at|around|for)(?: the| an?)?|the")
    return next((part for words, part in _PARTS.items() if s.take(f"(?:{words})s?")), None)


@attempt
def _bound(s: Scanner) -> Hours | None:
    side: Side = "before"
    if not s.take(BEFORE):
        side = "after"
        if not s.take(AFTER):
            return None
    s.take("about|around")
    if clock := _clock(s):
        minute = _settle(s, clock, side)
    elif part := part_of_day(s):
        if part.name == "end of day" and side == "before":
            return Hours(name=part.name)
        from_its_start = side == "before" or s.follows(r"from (?:the )?\w+")
        minute = part.start if from_its_start else 13 * 60 if part.name == "lunch" else part.end
    else:
        return None
    s.take("on(?:wards?)|at the (?:earliest|latest)")
    if minute == (0 if side == "before" else DAY_MINUTES):
        return None
    return Hours(end=minute) if side == "before" else Hours(start=minute)


@attempt
def hours(s: Scanner, expected: bool = False) -> Hours | None:
    """A bare number is an hour only where one is `expected`: beside a day or another time."""
    if found := _range(s) or part_of_day(s) or _bound(s):
        return found
    opener = s.take(
        r"(?:at )?(around|about|approx(?:imately)?|roughly|~)|(?:start(?:ing|s)? )?at|@|starting"
    )
    if not opener:
        s.take("for")
    if not (clock := _clock(s)) or not (opener or clock.marked or expected):
        return None
    if s.take(r"(?:or|and) (?:later|after)(?! ?\d| noon| lunch)|onwards?|at the earliest|\+"):
        return Hours(start=_settle(s, clock, "after"))
    if s.take(r"(?:or|and) (?:earlier|before)(?! ?\d| noon| lunch)|at the latest"):
        return Hours(end=_settle(s, clock, "before"))
    minute = _settle(s, clock, "at")
    if (opener and opener[1]) or s.follows(r"\S*ish") or s.take("-?ish|or so"):
        return Hours(max(0, minute - 60), minute + 60, soft=False)
    s.take("sharp")
    return Hours(minute, minute, soft=False)


def narrowed(one: Hours, other: Hours) -> Hours | None:
    """Both at once, as in "in the afternoon, before 4"; None if that cannot be."""
    part, clock = (one, other) if one.name else (other, one)
    if part.name and not clock.name and not clock.soft:
        fits = part.name in MEALS or (part.start <= clock.end and clock.start <= part.end + 60)
        return clock if fits else None
    if one.exact and other.start == 0 and one.start < other.end:  # "at 3 until 5"
        return Hours(one.start, other.end, soft=False)
    start, end = max(one.start, other.start), min(one.end, other.end)
    if one.exact or other.exact:
        return (one if one.exact else other) if start == end else None
    closed = not (one.name or other.name) and start > 0 and end < DAY_MINUTES
    return Hours(start, end, one.soft and other.soft and not closed) if start < end else None
