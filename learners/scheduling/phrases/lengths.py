"""How long: "45 min", "1.5h", "1h30", "an hour and a half"."""

import re

from .dates import MONTH
from .scanner import NUMBER, Scanner, attempt, number

HOURS = r"h|hrs?|hours?"
MINUTES = r"m|mn|mins?|minutes?"
_AMOUNT = rf"\d{{0,3}}[.,]\d{{1,2}}|{NUMBER}"
_PARTS = {"1/2": 30, "1/4": 15, "3/4": 45}


def _amount(text: str) -> float:
    return float(text.replace(",", ".")) if "." in text or "," in text else number(text)


@attempt
def length(s: Scanner) -> int | None:
    """A length in minutes."""
    start = s.at
    if m := s.take(rf"({_AMOUNT}) ?(?:-|to|or) ?({_AMOUNT}) ?({HOURS}|{MINUTES})"):
        if m[3] == "h" and _amount(m[2]) > 8:
            return None  # "14-16h" is a time of day
        if m[2] != "five":
            raise s.ask("How long?", start, f"{m[1]} {m[3]}", f"{m[2]} {m[3]}")
        s.at = start
    if s.take(rf"(?:an? )?half(?:[- ]an?)?[- ](?:{HOURS})"):
        return 30
    if m := s.take(rf"(?:an? )?(three[- ]|3 )?quarters?(?: of an)?[- ](?:{HOURS})"):
        return 45 if m[1] else 15
    if m := s.take(rf"(?:(\d) )?(1/2|1/4|3/4)(?: of)?(?: an)? ?(?:{HOURS})"):
        return 60 * int(m[1] or 0) + _PARTS[m[2]]
    if m := s.take(rf"({NUMBER})[- ]and[- ]a[- ]half[- ](?:{HOURS})"):
        return 60 * number(m[1]) + 30
    if s.take(r"(?:a )?couple (?:of )?hours"):
        return 120
    if m := s.take(rf"({_AMOUNT})[- ]?(?:{MINUTES})"):
        return round(_amount(m[1]))
    if m := s.take(rf"(\d\d?) ?(?:{HOURS})([0-5]?\d) ?({MINUTES})?"):
        return 60 * int(m[1]) + int(m[2]) if m[3] or not _is_clock(s, m[1], start) else None
    if m := s.take(r"(\d):([0-5]\d) ?(?:hrs?|hours?)"):
        return 60 * int(m[1]) + int(m[2])
    if s.take(r"(?:an )?hour[- ]and[- ]a[- ]half"):
        return 90
    if s.take("(?:an )?hour"):
        return 60 + _extra_minutes(s)
    if m := s.take(rf"(?!\d{{4}})({_AMOUNT})[- ]?({HOURS})"):  # "1400 hrs" is a time of day
        clock = m[2] == "h" and _is_clock(s, m[1], start)
        return None if clock else round(60 * _amount(m[1])) + _extra_minutes(s)
    return None


def _extra_minutes(s: Scanner) -> int:
    if m := s.take(r"and (?:a )?(half|quarter)"):
        return 30 if m[1] == "half" else 15
    if m := s.take(
        rf"(?:and )?({NUMBER}) ?(?:{MINUTES})|(?:and )?(15|20|30|45)(?= [a-z]"
        rf"|$)(?! (?:[ap]m|h|{MONTH})\b)"
    ):
        return number(m[1] or m[2])
    return 0


def _is_clock(s: Scanner, hours: str, start: int) -> bool:
    """Much of Europe writes 14h and 9h30 for times of day."""
    if (
        s.purpose == "task"
        or not hours.isdecimal()
        or re.search(r"\b(for|in|within)$", s.lower[:start])
    ):
        return False
    if hours in ("7", "8"):
        rest = s.since(start)[1:].strip("h ")
        raise s.ask(
            "Is that a time or a length?",
            start,
            f"at 0{hours}:{rest or '00'}",
            f"for {s.since(start)}",
        )
    return int(hours) > 8 or (hours.startswith("0") and int(hours) > 4)
