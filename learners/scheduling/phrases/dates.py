"""Single days: "tomorrow", "next tuesday", "Fri 12 March", "2027-03-08", "the 12th"."""

import calendar
from datetime import date, timedelta

from ..wording import MONTHS, WEEKDAYS
from .scanner import NUMBER, Scanner, Unreadable, attempt, number

WEEKDAY = (
    r"mon(?:day)?|tue(?:s|sday)?|wed(?:s|nesday)?|thu(?:rs?|rsday)?|fri(?:day)?|sat(?:urday)?"
    r"|sun(?:day)?"
)
MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?! be| work| suit)|june?|july?"
    r"|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
DAY = r"(\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?:,? (20[2-9]\d|19[7-9]\d|20[01]\d))?"
# What shows that the number before it is a time or a length, and not a day of the month.
NOT_A_TIME = r"(?! ?(?:[ap]\.?m|h|hrs?|hours?|m|mins?|minutes?|o'? ?clock)\b)"
COUNT = rf"{NUMBER}|an?|(?:a )?couple(?: of)?|(?:a )?few"
NTH = r"first|1st|second|2nd|third|3rd|fourth|4th|last"
WEEK = timedelta(weeks=1)

# A date without a year that went by this recently is meant as past, not as next year's.
_RECENT = timedelta(days=60)


def weekday_number(name: str) -> int:
    return [day[:3].lower() for day in WEEKDAYS].index(name[:3])


def month_number(name: str) -> int:
    return [month[:3].lower() for month in MONTHS].index(name[:3]) + 1


def count(text: str) -> int:
    return (
        1
        if text in ("a", "an")
        else 2
        if "couple" in text
        else 3
        if "few" in text
        else number(text)
    )


def nth(text: str) -> int:
    """An index from 0, or -1 for the last."""
    return -1 if text == "last" else NTH.split("|").index(text) // 2


def coming(weekday: int, today: date) -> date:
    return today + timedelta(days=(weekday - today.weekday()) % 7)


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def month_end(day: date) -> date:
    return day.replace(day=calendar.monthrange(day.year, day.month)[1])


def months_after(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    first = date(year, month + 1, 1)
    return first.replace(day=min(day.day, month_end(first).day))


def in_full(day: date) -> str:
    return f"{WEEKDAYS[day.weekday()][:3]} {day.day} {MONTHS[day.month - 1]} {day.year}"


def shifted(day: date, amount: int, unit: str) -> date:
    if unit.startswith("month"):
        return months_after(day, amount)
    if unit.startswith(("work", "business")):
        for _ in range(amount):
            day += timedelta(days={4: 3, 5: 2}.get(day.weekday(), 1))
        return day
    return day + timedelta(days=amount * {"w": 7, "f": 14}.get(unit[0], 1))


def _on_calendar(s: Scanner, day: int, month: int, year: str | None) -> date | None:
    years = (
        [int(year) + 2000 * (len(year) == 2)] if year else range(s.today.year - 1, s.today.year + 2)
    )
    for candidate in years:
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(candidate, month)[1]:
            found = date(candidate, month, day)
            if year or found >= s.today - _RECENT:
                return found
    return None


def dated(s: Scanner, day: str, month: int, year: str | None, start: int) -> date:
    if found := _on_calendar(s, int(day), month, year):
        return found
    raise Unreadable(f"“{s.since(start)}” is not a date.")


@attempt
def month(s: Scanner) -> date | None:
    """The first day of a month."""
    this = s.today.replace(day=1)
    if s.take("(?:the )?month after next"):
        return months_after(this, 2)
    if m := s.take("(this|the|next|last|the following) month"):
        return months_after(this, {"this": 0, "the": 0, "last": -1}.get(m[1], 1))
    if m := s.take(rf"(this |next )?({MONTH})\.?{YEAR}"):
        if m[3]:
            return date(int(m[3]), month_number(m[2]), 1)
        ahead = (month_number(m[2]) - this.month) % 12
        return months_after(this, ahead or 12 * (m[1] == "next "))
    return None


@attempt
def _calendar_date(s: Scanner, weekday: int | None) -> date | None:
    start = s.at
    if m := s.take(r"(19[7-9]\d|2\d\d\d)[-/.](\d\d?)[-/.](\d\d?)"):
        return dated(s, m[3], int(m[2]), m[1], start)
    if m := s.take(rf"(?:the )?{DAY}(?: of |[- ]|\. )?({MONTH})\.?(?:-(?=20\d\d)(20\d\d))?{YEAR}"):
        return dated(s, m[1], month_number(m[2]), m[3] or m[4], start)
    if m := s.take(rf"({MONTH})\.? ?(?:the )?{DAY}{NOT_A_TIME}{YEAR}"):
        return dated(s, m[2], month_number(m[1]), m[3], start)
    if m := s.take(r"(\d\d?)\.(\d\d?)\.(20\d\d|\d\d)?(?! ?[ap]m)"):
        if m[3] or int(m[2]) in range(1, 13):
            return dated(s, m[1], int(m[2]), m[3], start)
        return None
    if m := s.take(
        rf"(\d\d?)(?:/|-(?=\d\d?-20\d\d))(\d\d?)(?:[/-](20\d\d)|/(\d\d))?{NOT_A_TIME}(?! of an)"
    ):
        one, other, year = int(m[1]), int(m[2]), m[3] or m[4]
        both = _on_calendar(s, one, other, year), _on_calendar(s, other, one, year)
        readings = list(dict.fromkeys(filter(None, both)))
        readings = [day for day in readings if day.weekday() == weekday] or readings
        if len(readings) > 1:
            raise s.ask(
                f"Which date is {s.since(start)}?", start, *(in_full(d)[4:] for d in readings)
            )
        return readings[0] if readings else dated(s, m[1], other, year, start)
    if m := s.take(rf"(?:the )?(\d\d?)(?:st|nd|rd|th)|the (\d\d?){NOT_A_TIME}(?=$|[,.]| at)"):
        if s.peek(rf"week|{WEEKDAY}|floor|round|interview|quarter|meeting|session|half"):
            return None
        end = s.at
        s.take("of")
        if first := month(s):
            return dated(s, m[1] or m[2], first.month, str(first.year), start)
        s.at = end
        return day_of_month(s, int(m[1] or m[2]), s.today, start)
    return None


def day_of_month(s: Scanner, day: int, earliest: date, start: int) -> date:
    for ahead in range(62):
        if (found := earliest + timedelta(days=ahead)).day == day:
            return found
    raise Unreadable(f"“{s.since(start)}” is not a date.")


@attempt
def _nth_weekday(s: Scanner) -> date | None:
    if not (m := s.take(rf"(?:the )?({NTH}) ({WEEKDAY}|day) (?:of|in)")) or not (first := month(s)):
        return None
    days = [first.replace(day=day) for day in range(1, month_end(first).day + 1)]
    return [d for d in days if m[2] == "day" or d.weekday() == weekday_number(m[2])][nth(m[1])]


def _next_weekday(s: Scanner, weekday: int, start: int) -> date:
    """ "Next Friday" is next week's, unless this week's is still far enough off to be meant."""
    soonest = coming(weekday, s.today + timedelta(days=1))
    tomorrow = (soonest - s.today).days == 1
    if (monday_of(soonest) == monday_of(s.today)) != tomorrow:
        options = in_full(soonest), in_full(soonest + WEEK)
        raise s.ask(f"Which {WEEKDAYS[weekday]}?", start, *options)
    return soonest + WEEK * tomorrow


@attempt
def _offset_day(s: Scanner) -> date | None:
    units = "(?:working |work ?|business )?days?|weeks?|fortnight|months?"
    if m := s.take(rf"(?:in )?({COUNT}) ({units}) (?:from|on|after)|(a) (week) (?=today|tomorrow)"):
        base = s.today if s.take("now") else single_day(s)
        if base:
            return shifted(base, count(m[1] or m[3]), m[2] or m[4])
        s.at = m.start()
    m = s.take(rf"in (?!a few)({COUNT}) ({units})(?:'? time|'s time)?")
    # For a meeting, "in two weeks" names a week and not a day.
    if m and ("day" in m[2] or s.purpose == "task"):
        return shifted(s.today, count(m[1]), m[2])
    return None


@attempt
def fixed_day(s: Scanner) -> date | None:
    """A day named by more than its weekday."""
    start = s.at
    tomorrow = "tomorrow|tmrw?|tmw|tomo|2moro"
    for pattern, ahead in (
        (f"(?:the )?day after (?:{tomorrow})", 2),
        ("(?:the )?day before yesterday", -2),
        (tomorrow, 1),
        ("(?:later )?today|(?:the )?rest of (?:the day|today)", 0),
        ("yesterday", -1),
    ):
        if s.take(pattern):
            return s.today + timedelta(days=ahead)
    if s.take("(?:the )?next (?:working |work ?|business )day"):
        return shifted(s.today, 1, "working")
    if found := _nth_weekday(s) or _offset_day(s):
        return found
    named = s.take(rf"(?:(this coming|this|the coming|coming|next|nxt|last) )?({WEEKDAY})\.?")
    weekday = weekday_number(named[2]) if named else None
    end = s.at
    if named:
        s.take(",")
    found = _calendar_date(s, weekday)
    if found and weekday is not None and found.weekday() != weekday:
        nearest = coming(weekday, found - timedelta(days=3))
        question = f"{in_full(found)[4:]} is a {WEEKDAYS[found.weekday()]}. Which day?"
        raise s.ask(question, start, in_full(found), in_full(nearest))
    if found or not named or weekday is None:
        return found
    s.at = end
    if s.take("after next"):
        return monday_of(s.today) + 2 * WEEK + timedelta(days=weekday)
    if named[1] in ("next", "nxt"):
        return _next_weekday(s, weekday, start)
    if named[1] == "last":
        return coming(weekday, s.today) - WEEK
    if named[1]:
        return coming(weekday, s.today + timedelta(days="coming" in named[1]))
    return None


@attempt
def single_day(s: Scanner, earliest: date | None = None) -> date | None:
    """Any one day. A bare weekday is the first such from `earliest`, or from today."""
    if found := fixed_day(s):
        return found
    if not (m := s.take(rf"({WEEKDAY})\.?(?: (?:of )?(this|next) week)?")):
        return None
    if m[2]:
        return coming(weekday_number(m[1]), monday_of(s.today) + WEEK * (m[2] == "next"))
    return coming(weekday_number(m[1]), earliest or s.today)
