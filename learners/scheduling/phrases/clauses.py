"""A whole phrase, sorted into its length, people, title and alternatives of days and hours."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo

from . import clocks, dates, periods, titles, zones
from .clocks import Hours
from .lengths import length
from .periods import Days
from .scanner import Scanner, Unreadable, attempt

_ADDRESS = r"<?(?:mailto:)?([\w.+'%-]+@[\w-]+(?:\.[\w-]+)+)>?"
_QUOTED = "\"[^\"]+\"|'[^']+'"
_SOON = (
    r"a\.?s\.?a\.?p\.?|as soon as (?:possible|you can)|soon(?:est)?"
    r"|(?:the )?(?:next|first|earliest) (?:free |available |open )?(?:slot|time|opening|available)"
)
_VERDICT = r"is|are|was|would|will|might|could|should|looks?|seems?|sounds?"
_APPROVAL = r"good|fine|best|better|ok|okay|great|ideal|perfect|nice|free|possible|work|do|suit"
_ANY = r"any ?(?:time|day|thing|where)|every ?day(?= but)|whenever"
_NOT = (
    rf"(?:{_ANY}) but(?: not)?|(?:but |and |just )?(?:not|no|never|nothing|avoid(?:ing)?"
    r"|skip(?:ping)?)"
    r"|except(?: for)?|excluding|other than|(?:apart|aside) from|outside(?: of)?|neither"
    r"|besides|minus|barring|rather than|instead of"
    r"|(?:i )?(?:can'?t|cannot) (?:do|make)|i(?:'m| am) (?:busy|away|out|off)"
)


@dataclass
class Clause:
    """Any of some days, at any of some hours. Each choice of days meets all its conditions."""

    days: list[list[Days]] = field(default_factory=list)
    hours: list[Hours] = field(default_factory=list)


@dataclass
class Sentence:
    wanted: list[Clause] = field(default_factory=list)
    unwanted: list[Clause] = field(default_factory=list)
    minutes: int | None = None
    people: list[str] = field(default_factory=list)
    zone: tzinfo | None = None
    zone_at: tuple[int, int] | None = None  # where the text names it
    words: list[list[str]] = field(default_factory=lambda: [[]])  # runs that are not about time


class _Sorter:
    """Decides, as days and hours arrive, which of them go together."""

    def __init__(self, s: Scanner) -> None:
        self.s, self.sentence = s, Sentence()
        self.last: Days | Hours | None = None  # what was read just before, if about time
        self.previous: Days | Hours | None = None  # the same, however long ago
        self.link = ""  # "or", "and" or "," since then
        self.negated = False

    @property
    def clauses(self) -> list[Clause]:
        return self.sentence.unwanted if self.negated else self.sentence.wanted

    def interrupt(self) -> None:
        """Something other than a time was read."""
        self.end_negation()
        self.last, self.link = None, ""

    def negate(self) -> None:
        self.end_negation()
        self.negated, self.link, self.last, self.previous = True, "", None, None
        self.sentence.unwanted.append(Clause())

    def end_negation(self) -> None:
        if self.negated:
            if self.clauses[-1] == Clause():
                raise Unreadable("I did not understand what is ruled out.")
            self.negated, self.link, self.previous = False, "", None

    def _still_negated(self, found: Days | Hours) -> bool:
        if self.previous is None or self.link in ("or", "and"):
            return True
        if isinstance(found, Hours):
            return isinstance(self.previous, Days) != bool(self.link)
        if isinstance(self.previous, Hours):
            return any(clause.days for clause in self.sentence.wanted) and _is_one_day(found)
        return _is_one_day(found) and _is_one_day(self.previous)

    def add(self, found: Days | Hours) -> None:
        if self.negated and not self._still_negated(found):
            self.end_negation()
        if not self.clauses:
            self.clauses.append(Clause())
        if isinstance(found, Days):
            self._add_days(found)
        else:
            self._add_hours(found)
        self.last = self.previous = found
        self.link = ""

    def _add_days(self, found: Days) -> None:
        clause = self.clauses[-1]
        if not clause.days:
            if self.link == "or" and clause.hours:
                self.clauses.append(clause := Clause())
            clause.days.append([found])
            return
        before = clause.days[-1][-1]
        another_day = _is_one_day(found) and any(map(_is_one_day, clause.days[-1]))
        bounded = (found.first is None) != (found.last is None)
        other = self.link == "or" or (self.link == "and" and not bounded)
        if self.link and found.single and found.pivot and before.single and before.first:
            # In "next tuesday or wednesday", both are in one week.
            nearby = found.moved(dates.monday_of(before.first) - dates.monday_of(found.pivot))
            found = (
                nearby
                if before.pivot is None and (nearby.pivot or found.pivot) > self.s.today
                else found
            )
        dates_it = before.pivot and not found.weekdays and not self.link  # "sunday 9am 14 March"
        if isinstance(self.previous, Hours) and (other or another_day) and not dates_it:
            self.clauses.append(Clause([[found]]))
        elif other or (another_day and (self.link or (found.weekdays and before.weekdays))):
            clause.days.append([found])
        else:
            clause.days[-1].append(found)

    def _add_hours(self, found: Hours) -> None:
        clause = self.clauses[-1]
        after_days = isinstance(self.previous, Days)
        if self.link and clause.days and clause.hours:
            # In "monday 3pm or 4pm tuesday" the second hour belongs to the day that follows it.
            apart = (after_days and self.link != ",") or self.day_follows()
        else:
            apart = self.link == "or" and bool(clause.days)
        if apart:
            self.clauses.append(Clause(hours=[found]))
        elif not clause.hours or self.link == "or":
            clause.hours.append(found)
        elif both := self._narrowed(clause.hours, found):
            clause.hours = both
        elif self.link:
            clause.hours.append(found)
        else:
            raise Unreadable("Those times of day contradict each other.")

    def _narrowed(self, choices: list[Hours], found: Hours) -> list[Hours]:
        if self.link and found.name and all(hours.name for hours in choices):
            return []  # "mornings and lunchtime" is a list
        return [both for hours in choices if (both := clocks.narrowed(hours, found))]

    def day_follows(self) -> bool:
        start = self.s.at
        found = periods.days(self.s)
        self.s.at = start
        return found is not None and _is_one_day(found)


def _is_one_day(days: Days) -> bool:
    return days.single or (days.weekdays is not None and len(days.weekdays) <= 2)


def _moment(moment: datetime) -> list[Days | Hours]:
    minute = moment.hour * 60 + moment.minute
    return [Days(moment.date(), moment.date()), Hours(minute, minute, soft=False)]


@attempt
def _from_now(s: Scanner) -> list[Days | Hours] | None:
    """Times counted from this moment."""
    if s.take("(?:later )?tonight"):
        return [Days(s.today, s.today), clocks.EVENING]
    if s.take(r"(?:later )?this(?= (?:morning|afternoon|evening|lunch(?: ?time)?)\b)"):
        return [Days(s.today, s.today)]
    opener = s.take(
        r"(within(?: the next)?|(?:in |over )?the next)|in|(?:right |starting )?(now)|immediately"
    )
    if not opener:
        return None
    at_once = opener[2] or "immediately" in opener[0]
    if (minutes := 0 if at_once else 60 if opener[1] and s.take("the hour") else length(s)) is None:
        return None
    s.take("from now|'?s? time")
    # Rounded up, so that "now" has not passed by the time it is checked.
    then = s.now.astimezone(UTC) + timedelta(minutes=minutes, seconds=59, microseconds=999_999)
    then = then.astimezone(s.now.tzinfo)
    if opener[1]:
        return [Days(s.today, then.date(), closes=then.hour * 60 + then.minute)]
    return _moment(then)


@attempt
def _listed_dates(s: Scanner) -> list[Days] | None:
    """Days that share a month: "8, 9 or 12 March" and "March 8 or 9"."""
    start = s.at
    figure = r"(?:the )?\d\d?(?:st|nd|rd|th)?"
    several = rf"{figure}(?:(?:,|,? or|,? and) {figure})+"
    m = s.take(
        rf"(?:on )?(?:({several})(?: of)? ({dates.MONTH})|({dates.MONTH}) ({several})"
        rf"{dates.NOT_A_TIME}(?! ?-| to | (?:{dates.MONTH})\b)){dates.YEAR}"
    )
    if not m or (m[4] and not re.search("or|and", m[4])):
        return None
    month = dates.month_number(m[2] or m[3])
    found = [dates.dated(s, day, month, m[5], start) for day in re.findall(r"\d+", m[1] or m[4])]
    return [Days(day, day) for day in found]


def _timestamp(sorter: _Sorter) -> bool:
    s, start = sorter.s, sorter.s.at
    m = s.take(
        r"(?:at |on |(by|before|due"
        r"|after) )?(\d{4}-\d\d-\d\d)t(\d\d:\d\d)(?::\d\d(?:\.\d+)?)?(?:(z)|([+-])(\d\d):?(\d\d))?"
    )
    if not m:
        return False
    try:
        moment = datetime.fromisoformat(f"{m[2]}T{m[3]}")
    except ValueError:
        raise Unreadable(f"“{s.since(start)}” is not a date and time.") from None
    if m[4] or m[5]:
        _set_zone(sorter, UTC if m[4] else zones.fixed_offset(m[5], m[6], m[7]), start)
    minute = moment.hour * 60 + moment.minute
    bound = (
        Days(first=moment.date(), opens=minute)
        if m[1] == "after"
        else Days(last=moment.date(), closes=minute)
    )
    for found in [bound] if m[1] else _moment(moment):
        sorter.add(found)
    return True


def _set_zone(sorter: _Sorter, zone: tzinfo, start: int) -> None:
    if sorter.sentence.zone not in (None, zone):
        raise Unreadable("That names two time zones; give the time in one.")
    sorter.sentence.zone, sorter.sentence.zone_at = zone, (start, sorter.s.at)


def _time_words(sorter: _Sorter) -> bool:
    s, sentence, start = sorter.s, sorter.sentence, sorter.s.at
    if _timestamp(sorter):
        return True
    if several := _listed_dates(s):
        for index, days in enumerate(several):
            sorter.link = "or" if index else sorter.link
            sorter.add(days)
    elif s.take(_SOON):
        sorter.add(Days(s.today, dates.shifted(s.today, 2, "working")))
    elif days_found := periods.days(s):
        sorter.add(days_found)
    elif relative := _from_now(s):
        for found in relative:
            sorter.add(found)
    elif (minutes := _length(s)) is not None:
        if sentence.minutes not in (None, minutes):
            raise Unreadable("That gives two lengths; give one.")
        sorter.interrupt()
        sentence.minutes = minutes
    elif hours := clocks.hours(s, _expects_hour(sorter)):
        if (
            hours.name in clocks.MEALS
            and not sorter.negated
            and s.since(start).lower().removeprefix("for ") == hours.name
        ):
            sentence.words.append([s.since(start).split()[-1]])
        sorter.add(hours)
    elif zone := zones.zone(s, _expects_zone(sorter)):
        _set_zone(sorter, zone, start)
    else:
        return False
    return True


@attempt
def _length(s: Scanner) -> int | None:
    s.take("for")
    s.take("about|around|roughly|at least|up to|~")
    minutes = length(s)
    s.take("-?long|or so")
    return minutes


def _expects_zone(sorter: _Sorter) -> bool:
    clock = r"\S*\d ?(?:[ap]\.?m\.?|h)?|noon|midday|midnight|clock"
    timed = any(not hours.name for clause in sorter.clauses for hours in clause.hours)
    return timed and (sorter.s.follows(rf"(?:{clock}) ?\(?") or bool(sorter.s.peek("in")))


def _expects_hour(sorter: _Sorter) -> bool:
    if sorter.s.peek(
        rf"\d\d? (?:or |(?=tomorrow|today|tonight|this|(?:on )?(?:{dates.WEEKDAY})))\S+"
    ):
        return True
    return isinstance(sorter.last, Days) or (
        isinstance(sorter.last, Hours) and bool(sorter.link or sorter.last.name)
    )


def _logic(sorter: _Sorter) -> bool:
    s, start = sorter.s, sorter.s.at
    if s.take(_NOT):
        sorter.negate()
    elif s.take("but"):
        if sorter.day_follows():
            raise s.ask("Is that day wanted or not?", start, "except", "only")
        sorter.end_negation()
    elif sorter.last and s.take(_VERDICT):
        # "Friday is full" names a day in order to rule it out.
        if not s.take(rf"(?:be )?(?:{_APPROVAL})"):
            raise Unreadable("Say when it may be, or rule a time out with “not”.")
    else:
        return bool(s.take(rf"{_ANY}|some ?time|(?:one|some) day"))
    return True


def read_sentence(s: Scanner, ignoring: str | None = None) -> Sentence:
    """Read to the end, passing over the words that match `ignoring`."""
    sorter = _Sorter(s)
    sentence = sorter.sentence
    while not s.done:
        start = s.at
        if s.take(_QUOTED):
            sentence.words[-1].append(f'"{s.since(start)[1:-1]}"')
        elif m := s.take(_ADDRESS):
            sorter.interrupt()
            sentence.people.append(m[1])
            sentence.words.append([])
        elif s.take(r"good (?:morning|afternoon|evening)|(?:in|on|to|into) my (?:calendar|diary)"):
            continue
        elif s.take(titles.IDIOM):
            sentence.words[-1].append(s.since(start))
        elif (ignoring and s.take(ignoring)) or _time_words(sorter) or _logic(sorter):
            sentence.words.append([])
        elif m := s.take(r"(n?or|/|otherwise|failing that|if not)|(and|&)|[,;]"):
            sorter.link = "or" if m[1] else "and" if m[2] else sorter.link or ","
            sentence.words[-1].append(s.since(start).split()[0])
        else:
            sentence.words[-1].append(word := titles.leftover(s))
            if titles.title_from([[word]]):
                sorter.interrupt()
    sorter.end_negation()
    return sentence
