"""A made-up calendar of a university researcher, with habits that can be learned.

The owner sees students in the afternoon and colleagues in the morning, likes one meeting to follow
another, keeps lunch free and seldom meets on a Friday afternoon. Around those meetings are what
real exports hold: series with moved and skipped dates, declined invitations, holidays, reminders
and descriptions.
"""

import math
import random
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import NamedTuple


class _Kind(NamedTuple):
    titles: tuple[str, ...]
    people: tuple[str, ...]
    minutes: tuple[int, ...]
    best_hour: float
    share: int


_KINDS = (
    _Kind(
        ("Student supervision", "Student thesis meeting", "Student office hour"),
        tuple(f"student{n}@students.example.org" for n in range(1, 7)),
        (30, 30, 45, 60),
        15.25,
        4,
    ),
    _Kind(
        ("Project meeting", "Paper review", "Grant planning", "Project catch-up"),
        ("colleague@example.org", "coauthor@example.org", "engineer@example.org"),
        (30, 45, 60, 60),
        10.25,
        4,
    ),
    _Kind(("Partner call",), ("partner@example.com", "editor@example.com"), (30, 60), 16.5, 1),
    _Kind(("Budget review", "Hiring committee"), ("office@example.org",), (60, 90), 11, 1),
)
# Title, weekday, start in minutes, length, and weeks between meetings.
_STANDING = (
    ("Team meeting", 0, 10 * 60, 60, 1),
    ("Seminar", 1, 14 * 60, 60, 1),
    ("Lecture", 2, 9 * 60, 90, 1),
    ("Reading group", 3, 11 * 60, 60, 2),
)
_NOTES = (
    "Agenda: progress since last time\\, open questions\\, next steps.\\nNotes and the call link "
    "are at https://example.org/notes"
)
_DAYS_AHEAD = 21
_EVENTS_A_YEAR = 1500
_WEEK = timedelta(weeks=1)


def sample_calendar(
    around: date,
    events: int = 400,
    *,
    seed: int = 0,
    zone: str = "Europe/Paris",
    me: str = "me@example.org",
) -> bytes:
    """One .ics file of exactly `events` VEVENTs, ending three weeks after `around`."""
    return _wrapped("".join(_series(around, events, seed, zone, me)))


def sample_vdir(
    around: date,
    events: int = 400,
    *,
    seed: int = 0,
    zone: str = "Europe/Paris",
    me: str = "me@example.org",
) -> Iterator[tuple[str, bytes]]:
    """The same calendar as the names and contents of files, one for each UID."""
    for number, text in enumerate(_series(around, events, seed, zone, me)):
        yield f"sample-{number}.ics", _wrapped(text)


def _series(around: date, events: int, seed: int, zone: str, me: str) -> Iterator[str]:
    # A small calendar has three meetings a day; 15,000 events cover ten years.
    per_day = 3.0 if events <= _EVENTS_A_YEAR else 5.6
    left = events
    for group in _Diary(around, per_day, random.Random(seed), zone, me).backwards():
        if left <= 0:
            return
        yield "".join(islice(group, left))
        left -= len(group)


class _Diary:
    def __init__(self, around: date, per_day: float, rng: random.Random, zone: str, me: str):
        self._around, self._per_day, self._rng = around, per_day, rng
        self._zone, self._me = zone, me
        self._count = 0

    def backwards(self) -> Iterator[list[str]]:
        """Groups of events, one for each UID, half a year at a time."""
        last = self._around + timedelta(days=_DAYS_AHEAD)
        monday = last - timedelta(days=last.weekday())
        endless = True
        while True:
            first = monday - 25 * _WEEK
            yield from (self._standing(first, endless, *standing) for standing in _STANDING)
            for week in range(26):
                for weekday in reversed(range(5)):
                    day = monday - week * _WEEK + timedelta(days=weekday)
                    if day <= last:
                        yield from ([event] for event in self._day(day))
            monday, endless = first - _WEEK, False

    def _standing(
        self, first: date, endless: bool, title: str, weekday: int, at: int, length: int, gap: int
    ) -> list[str]:
        uid, start = self._uid(), _at(first + timedelta(days=weekday), at)
        rule = f"RRULE:FREQ=WEEKLY;INTERVAL={gap}" + ("" if endless else f";COUNT={26 // gap}")
        skipped, moved = (start + n * gap * _WEEK for n in self._rng.sample(range(1, 10), 2))
        team = self._people("head@example.org", ["colleague@example.org"])
        pattern = [rule, self._time("EXDATE", skipped), *team]
        change = [self._time("RECURRENCE-ID", moved), "SEQUENCE:1", *team]
        return [
            self._event(uid, title, start, length, pattern),
            self._event(uid, title, _at(moved.date(), 18 * 60), length, change),
        ]

    def _day(self, day: date) -> Iterator[str]:
        rng, ahead = self._rng, (day - self._around).days
        if ahead < 0 and rng.random() < 0.03:
            span = [f"DTSTART;VALUE=DATE:{day:%Y%m%d}", "DURATION:P1D"]
            yield _component(self._uid(), "Day off", _at(day, 0) - 4 * _WEEK, span)
            return
        taken = [(at, at + length) for _, on, at, length, _ in _STANDING if on == day.weekday()]
        # The coming weeks are still filling up.
        expected = self._per_day * (1 if ahead < 0 else 0.7 * (1 - ahead / (_DAYS_AHEAD + 7)))
        for _ in range(max(0, round(rng.gauss(expected, 1.0)))):
            [kind] = rng.choices(_KINDS, [kind.share for kind in _KINDS])
            length, person = rng.choice(kind.minutes), rng.choice(kind.people)
            at = self._choose(kind, length, day, taken)
            if at is None:
                continue
            luck = rng.random()
            if luck < 0.04:
                lines = self._people(person, [], "DECLINED")
            else:
                taken.append((at, at + length))
                lines = self._people(self._me if luck < 0.85 else person, [person])
            yield self._event(self._uid(), rng.choice(kind.titles), _at(day, at), length, lines)

    def _choose(
        self, kind: _Kind, length: int, day: date, taken: list[tuple[int, int]]
    ) -> int | None:
        starts, weights = [], []
        for start in range(9 * 60, 18 * 60 - length + 1, 30):
            end = start + length
            if all(end <= a or b <= start for a, b in taken):
                liking = -0.35 * (start / 60 - kind.best_hour) ** 2
                liking += 0.8 * any(end == a or b == start for a, b in taken)
                liking -= 4 * (start < 13.5 * 60 and end > 12 * 60)
                liking -= 3 * (day.weekday() == 4 and start >= 13 * 60)
                starts.append(start)
                weights.append(math.exp(liking))
        return self._rng.choices(starts, weights)[0] if starts else None

    def _people(self, organizer: str, others: list[str], answer: str = "ACCEPTED") -> list[str]:
        return [
            f"ORGANIZER:mailto:{organizer}",
            f"ATTENDEE;ROLE=REQ-PARTICIPANT;PARTSTAT={answer}:mailto:{self._me}",
            *(f"ATTENDEE;ROLE=REQ-PARTICIPANT;PARTSTAT=ACCEPTED:mailto:{a}" for a in others),
        ]

    def _event(self, uid: str, title: str, start: datetime, length: int, more: list[str]) -> str:
        rng = self._rng
        lines = [self._time("DTSTART", start)]
        lines += [self._time("DTEND", start + timedelta(minutes=length)), *more]
        if rng.random() < 0.4:
            lines.append(f"DESCRIPTION:{_NOTES}")
        if rng.random() < 0.3:
            lines += ["BEGIN:VALARM", "ACTION:DISPLAY", "DESCRIPTION:Reminder"]
            lines += ["TRIGGER:-PT10M", "END:VALARM"]
        # Written in the order in which they were placed, so each saw the earlier ones.
        noon_before = _at(min(start.date(), self._around) - _WEEK, 12 * 60)
        return _component(uid, title, noon_before + timedelta(seconds=self._count % 10_000), lines)

    def _time(self, name: str, wall: datetime) -> str:
        return f"{name};TZID={self._zone}:{wall:%Y%m%dT%H%M%S}"

    def _uid(self) -> str:
        self._count += 1
        return f"{self._rng.getrandbits(64):016x}@sample.example.org"


def _at(day: date, minute: int) -> datetime:
    return datetime.combine(day, time()) + timedelta(minutes=minute)


def _component(uid: str, title: str, created: datetime, lines: list[str]) -> str:
    stamp = f"{created:%Y%m%dT%H%M%SZ}"
    head = ["BEGIN:VEVENT", f"UID:{uid}", f"DTSTAMP:{stamp}", f"CREATED:{stamp}"]
    whole = (*head, f"SUMMARY:{title}", "STATUS:CONFIRMED", *lines, "END:VEVENT")
    return "".join(_folded(line) + "\r\n" for line in whole)


def _folded(line: str) -> str:
    return "\r\n ".join(line[i : i + 74] for i in range(0, len(line), 74))


def _wrapped(events: str) -> bytes:
    head = "BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//Paribus//Sample calendar//EN\r\n"
    return f"{head}{events}END:VCALENDAR\r\n".encode()
