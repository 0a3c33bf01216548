"""Working hours, as people write them: "mon-thu 09:00-18:00, fri 9-12:30"."""

import re

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CLOCK = r"(\d{1,2})(?:[:.h](\d\d))?\s*([ap]m)?"
_TO = r"\s*(?:-|–|—|\bto\b)\s*"
_TOKEN = rf"[\s,;]*(?:and\b|{_CLOCK}{_TO}{_CLOCK}|([a-z]{{2,9}})(?:{_TO}([a-z]{{2,9}}))?)[\s,;]*"
_EXAMPLE = 'write hours like "mon-fri 09:00-18:00"'


def read_hours(text: str) -> dict[int, list[tuple[int, int]]]:
    """For each weekday (Monday is 0), spans in minutes after midnight."""
    hours: dict[int, list[tuple[int, int]]] = {}
    days: list[int] = []
    days_used = False
    position = 0
    lowered = text.lower()
    while position < len(lowered):
        token = re.compile(_TOKEN).match(lowered, position)
        if not token:
            raise ValueError(f"cannot read {text[position:][:30]!r}; {_EXAMPLE}")
        position = token.end()
        if token[7]:
            first, last = _weekday(token[7]), _weekday(token[8] or token[7])
            days = [] if days_used else days
            days += [(first + step) % 7 for step in range((last - first) % 7 + 1)]
            days_used = False
        elif token[1]:
            start, end = _minute(*token.group(1, 2, 3)), _minute(*token.group(4, 5, 6))
            if not days or not start < end:
                cause = "must end after it starts" if days else "needs its days first"
                raise ValueError(f"{token[0].strip(' ,;')!r} {cause}; {_EXAMPLE}")
            for day in days:
                hours.setdefault(day, []).append((start, end))
            days_used = True
    if not days_used:
        raise ValueError(f"the days need their times; {_EXAMPLE}")
    return hours


def _weekday(word: str) -> int:
    for number, name in enumerate(_WEEKDAYS):
        if name.startswith(word):
            return number
    raise ValueError(f"{word!r} is not a weekday; {_EXAMPLE}")


def _minute(hour: str, minute: str | None, half: str | None) -> int:
    hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
    total = hours * 60 + int(minute or 0)
    if int(minute or 0) > 59 or total > 24 * 60 or (half and int(hour) > 12):
        raise ValueError(f"{hour}:{minute or '00'}{half or ''} is not a time of day")
    return total
