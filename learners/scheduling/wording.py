"""Times, lengths and firm rules in words. English whatever the locale, as is the chat."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo

from .intervals import Interval, minute_of_day
from .rules import DAY_MINUTES, Buffer, DailyCap, FirmRule

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_NUMBERS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """As in "1 meeting", "14,212 events" and "2.5 hours"."""
    figure = f"{count:,.2f}".rstrip("0").rstrip(".")
    return f"{figure} {noun if figure == '1' else plural or noun + 's'}"


def spelled(count: int, noun: str) -> str:
    """A count that opens a sentence, as in "Three meetings"."""
    figure, _, rest = counted(count, noun).partition(" ")
    return f"{_NUMBERS[count] if count < len(_NUMBERS) else figure} {rest}"


def listed(items: Iterable[str], last: str = "and") -> str:
    """As in "a, b and c"."""
    words = list(items)
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def weekdays_named(weekdays: Iterable[int]) -> str:
    """As in "Mondays and Fridays" or "weekends"."""
    days = sorted(set(weekdays))
    if days == [0, 1, 2, 3, 4]:
        return "weekdays"
    return "weekends" if days == [5, 6] else listed(f"{WEEKDAYS[day]}s" for day in days)


@dataclass(frozen=True)
class Wording:
    """Words instants as the clocks of one zone show them."""

    zone: tzinfo
    twelve_hour: bool = False

    def minute(self, minute: int) -> str:
        """Minutes after midnight, as "14:00" or "2:00pm"."""
        hour, past = divmod(minute, 60)
        if not self.twelve_hour:
            return f"{hour:02}:{past:02}"
        return f"{hour % 12 or 12}:{past:02}{'am' if hour % 24 < 12 else 'pm'}"

    def clock(self, instant: datetime) -> str:
        return self.minute(minute_of_day(instant, self.zone))

    def day(self, day: date) -> str:
        """As in "Thu 11 March". An instant stands for its local date."""
        if isinstance(day, datetime):
            day = day.astimezone(self.zone).date()
        return f"{WEEKDAYS[day.weekday()][:3]} {day.day} {MONTHS[day.month - 1]}"

    def moment(self, instant: datetime) -> str:
        return f"{self.day(instant)} {self.clock(instant)}"

    def span(self, span: Interval) -> str:
        """As in "Thu 11 March 14:00–14:45"."""
        if self.day(span.start) == self.day(span.end) and span.minutes < 2 * DAY_MINUTES:
            return f"{self.moment(span.start)}–{self.clock(span.end)}"
        if minute_of_day(span.start, self.zone) == minute_of_day(span.end, self.zone) == 0:
            last = span.end - timedelta(minutes=1)
            return self.days(*(end.astimezone(self.zone).date() for end in (span.start, last)))
        return f"{self.moment(span.start)} – {self.moment(span.end)}"

    def days(self, first: date, last: date) -> str:
        """As in "Mon 8 – Fri 12 March". Both ends are included."""
        if first == last:
            return self.day(first)
        if first.year != last.year:
            return f"{self.day(first)} {first.year} – {self.day(last)} {last.year}"
        opening = (
            self.day(first).rpartition(" ")[0] if first.month == last.month else self.day(first)
        )
        return f"{opening} – {self.day(last)}"

    @staticmethod
    def length(minutes: float) -> str:
        """As in "45 minutes", "2 hours" and "1 hour 30 minutes"."""
        hours, rest = divmod(round(minutes), 60)
        parts = [counted(hours, "hour")] if hours else []
        return " ".join([*parts, counted(rest, "minute")] if rest or not hours else parts)

    def rule(self, rule: FirmRule) -> str:
        """As in "nothing before 09:30". The phrase reader reads this back as the same rule."""
        if isinstance(rule, Buffer):
            return f"{self.length(rule.minutes)} between meetings"
        if isinstance(rule, DailyCap):
            return f"at most {counted(rule.meetings, 'meeting')} a day"
        parts = ["no outside meetings" if rule.outsiders_only else "nothing"]
        if rule.start > 0 and rule.end < DAY_MINUTES:
            parts.append(f"between {self.minute(rule.start)} and {self.minute(rule.end)}")
        elif rule.start > 0:
            parts.append(f"after {self.minute(rule.start)}")
        elif rule.end < DAY_MINUTES:
            parts.append(f"before {self.minute(rule.end)}")
        if len(set(rule.weekdays)) < len(WEEKDAYS):
            parts.append(f"on {weekdays_named(rule.weekdays)}")
        return " ".join(parts if len(parts) > 1 else [*parts, "at any time"])
