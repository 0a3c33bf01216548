from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from paribus.learners.scheduling.intervals import Interval, at_minute, lasting
from paribus.learners.scheduling.phrases import (
    Ambiguous,
    Unreadable,
    read_days,
    read_deadline,
    read_length,
    read_phrase,
    read_rules,
    read_task,
)
from paribus.learners.scheduling.wording import Wording

PARIS = ZoneInfo("Europe/Paris")
HOURS = {day: [(9 * 60, 18 * 60)] for day in range(5)}
MONDAY = datetime(2027, 3, 1, 9, tzinfo=PARIS)
WORDS = Wording(PARIS)


def read(text, now=MONDAY):
    return read_phrase(text, now, PARIS, HOURS)


def cases(table):
    return [[cell.strip() for cell in line.split("|")] for line in table.strip().splitlines()]


ECHOES = """
45 min next tuesday after 2 | Tue 9 March after 14:00
friday 3-4pm | Fri 5 March 15:00–16:00
the week of 8 March | Mon 8 – Fri 12 March
10am New York time | Mon 1 March 10:00 New York time (16:00 here)
16 March 10am EST | Tue 16 March 10:00 New York time (15:00 here)
3pm tomorrow in Tokyo | Tue 2 March 15:00 Tokyo time (07:00 here)
2027-03-08T09:00:00Z | Mon 8 March 09:00 UTC (10:00 here)
an hour tomorrow morning | Tue 2 March before 12:00
day after tomorrow | Wed 3 March
monday at 3 | Mon 1 March 15:00
monday at 8am | Mon 8 March 08:00
half an hour before Friday | Mon 1 – Thu 4 March
by friday noon | Mon 1 – Fri 5 March, until Fri 12:00
before 3pm friday | Fri 5 March before 15:00
not on monday | Mon 1 – Fri 12 March, except Mondays
next week except friday afternoon | Mon 8 – Fri 12 March, except Fridays 12:00–18:00
not before 10 tomorrow | Tue 2 March after 10:00
between 2 and 4 | Mon 1 – Fri 12 March 14:00–16:00
between 2 and 4 March | Tue 2 – Thu 4 March
tuesday or thursday next week | Tue 9 March or Thu 11 March
next tuesday or thursday | Tue 9 March or Thu 11 March
tuesday 10am or thursday 2pm next week | Tue 9 March 10:00 or Thu 11 March 14:00
3pm monday or 4pm tuesday | Mon 1 March 15:00 or Tue 2 March 16:00
next week before thursday | Mon 8 – Wed 10 March
mon-wed next week | Mon 8 – Wed 10 March
Mon 8 – Fri 12 March | Mon 8 – Fri 12 March
tue 9/3 | Tue 9 March
3/15 | Mon 15 March
the 15th at half past two | Mon 15 March 14:30
tomorrow 12-1 | Tue 2 March 12:00–13:00
at 3 tomorrow until 5 | Tue 2 March 15:00–17:00
8 tonight | Mon 1 March 20:00
lunch tomorrow at 11:30 | Tue 2 March 11:30
1h30 tomorrow 14h | Tue 2 March 14:00
in 2 hours | Mon 1 March 11:00
a week on friday | Fri 12 March
end of next week | Thu 11 – Fri 12 March
first monday of april | Mon 5 April
first week in april | Thu 1 – Wed 7 April
friday 9am Pacific Standard Time | Fri 5 March 09:00 Los Angeles time (18:00 here)
sunday 9am 14 March | Sun 14 March 09:00
good morning, friday would be great | Fri 5 March
tomorrow 10:00-22:00 | Tue 2 March 10:00–22:00
29 Feb | Tue 29 February 2028
"""


@pytest.mark.parametrize(("text", "echo"), cases(ECHOES))
def test_the_echo_gives_the_reading(text, echo):
    assert read(text).echo == echo
    assert read(f"\ufeff {text.upper().replace(' ', '  ')}? ").echo == echo


SPANS = """
tomorrow after 2 | Tue 2 March 14:00–18:00
tomorrow after 7pm | Tue 2 March 19:00–22:00
saturday morning | Sat 6 March 09:00–12:00
friday 10pm-1am | Fri 5 March 22:00 – Sat 6 March 01:00
today before noon | Mon 1 March 09:00–12:00
tomorrow morning New York time | Tue 2 March 15:00–18:00
friday after 2, not between 3 and 4 | Fri 5 March 14:00–15:00, Fri 5 March 16:00–18:00
friday or saturday | Fri 5 March 09:00–18:00, Sat 6 March 09:00–18:00
next week, not tuesday to thursday | Mon 8 March, Fri 12 March
"""


@pytest.mark.parametrize(("text", "spans"), cases(SPANS))
def test_open_ends_stop_at_sensible_hours(text, spans):
    assert ", ".join(map(WORDS.span, read(text).spans)) == spans


LENGTHS = {
    "1.5h": 90, "1,5 h": 90, "1½ hours": 90, "1h30": 90, "an hour and a half": 90, "90m": 90,
    "1/2 hour": 30, "a 30-minute": 30, "forty-five minutes": 45, "1 hour 15 minutes": 75,
    "three quarters of an hour": 45, "for 10h": 600, "1 hour 15 March": 60,
}  # fmt: skip


@pytest.mark.parametrize("text", LENGTHS)
def test_lengths(text):
    phrase = read(text)
    assert (phrase.minutes, phrase.title) == (LENGTHS[text], None)


TITLES = """
can you find me a 30-minute slot for a design review on Thursday, please? | design review
lunch with Sam tomorrow | lunch with Sam
1:1 with April on wed | 1:1 with April
sprint 12 review next week | sprint 12 review
"Monday's 3 things" on friday | Monday's 3 things
30 min with May | Meeting with May
"""


@pytest.mark.parametrize(("text", "title"), cases(TITLES))
def test_other_words_become_the_title(text, title):
    assert read(text).title == title


def test_people_and_a_request_without_a_time():
    phrase = read("find 45 min with Colleague@Example.org and <guest@example.com>.")
    assert phrase.people == ("colleague@example.org", "guest@example.com")
    assert (phrase.minutes, phrase.spans, phrase.title) == (45, (), None)


AMBIGUOUS = """
45 min on 3/4 at 10 | next friday | tomorrow at 7 | Tuesday 3 March | friday 12 | tommorow at 3
tomorrow 3pm IST | 30-45 min | 31 October 2:30am | friday 8h30 | by April | next weekend
next week but friday | friday at ten to four
"""


@pytest.mark.parametrize("text", [text for row in cases(AMBIGUOUS) for text in row])
def test_each_option_of_an_ambiguous_phrase_reads_differently(text):
    with pytest.raises(Ambiguous) as doubt:
        read(text)
    assert len({read(option) for option in doubt.value.options}) == len(doubt.value.options) > 1


UNREADABLE = """
after the standup | every monday | 10am Narnia time | 2 hours friday 3-4pm | yesterday | 25 Feb
31 April | at 25:00 | monday doesn't work | friday week | 2 days before friday | friday 4-2
28 March at 2:30am | friday 10am their time | friday 10am Bob's time | two 30 min slots | 0 min
with colleague@example tomorrow | tomorrow morning at 3pm | friday, not friday | demain 14h
friday is full | friday excluded | this time tomorrow | standup every day | while Sam is here
"""


@pytest.mark.parametrize("text", [text for row in cases(UNREADABLE) for text in row] + ["x " * 300])
def test_what_is_not_understood_is_refused(text):
    with pytest.raises(Unreadable):
        read(text)


def test_next_tuesday_on_each_day_of_the_week():
    for ahead in range(7):
        assert read("next tuesday", MONDAY + timedelta(days=ahead)).echo == "Tue 9 March"


def test_a_day_with_a_clock_change_keeps_its_wall_times():
    assert read("28 March 1am-4am").spans[0].minutes == 120
    assert read("29 March at 9").start == datetime(2027, 3, 29, 7, tzinfo=UTC)


def test_phrases_built_from_known_parts_mean_what_they_were_built_from():
    random = Random(0)
    for _ in range(1500):
        now = MONDAY + timedelta(hours=random.randrange(24 * 400))
        day = now.date() + timedelta(days=random.randint(1, 200))
        hour, minutes = random.randint(8, 16), random.choice([20, 30, 45, 60])
        short, half = (hour - 1) % 12 + 1, "am" if hour < 12 else "pm"
        dates = [
            f"{day}",
            f"{day:%a} {day.day} {day:%B}",
            f"on {day:%b} {day.day}",
            f"{day:%d.%m.%Y}",
            f"{day:%A, %B} {day.day}, {day.year}",
            f"the {day.day}th of {day:%B}",
        ]
        starts = [
            f"at {short}",
            f"{short}{half}",
            f"{hour}:00",
            f"@ {short} {half.upper()}",
            f"at {hour}h",
        ]
        ranges = [
            f"{short}-{short % 12 + 1}",
            f"from {hour}:00 to {hour + 1}:00",
            f"between {short} and {hour + 1}:00",
        ]
        clock = random.choice(starts + ranges)
        length = random.choice([f"{minutes} min", f"for {minutes} minutes", f"{minutes}m"])
        parts = [random.choice(dates), clock, length, "with colleague@example.org", "budget review"]
        random.shuffle(parts)
        text = random.choice([" ", ", "]).join(parts)
        phrase = read(text, now)
        span = lasting(at_minute(day, hour * 60, PARIS), minutes if clock in starts else 60)
        assert (phrase.spans, phrase.minutes, phrase.title) == (
            (span,),
            minutes,
            "budget review",
        ), text


def test_word_salad_is_read_soundly_or_refused():
    random = Random(1)
    words = (ECHOES + SPANS + TITLES + AMBIGUOUS + UNREADABLE).split()
    words += [
        *"\"'(),;:-/@<\0٣İ",
        "9999",
        "0",
        "never",
        "only",
        "keep",
        "free",
        "meetings",
        "month",
        "weeks",
        "2999-12-31",
    ]
    for _ in range(4000):
        text = random.choice([" ", " ", " ", ""]).join(
            random.choices(words, k=random.randint(1, 6))
        )
        now = MONDAY + timedelta(hours=random.randrange(24 * 400))
        with suppress(Ambiguous, Unreadable):
            phrase = read(text, now)
            assert all(now <= span.start < span.end for span in phrase.spans), text
            assert bool(phrase.echo) == bool(phrase.spans), text
        with suppress(Ambiguous, Unreadable):
            read_task(text, now, PARIS, HOURS)
        with suppress(Ambiguous, Unreadable):
            read_days(text, now, PARIS)
        with suppress(Ambiguous, Unreadable):
            read_rules(f"never {text}")


DEADLINES = """
by Friday | Sat 6 March 00:00
before friday | Fri 5 March 00:00
before monday | Mon 8 March 00:00
friday 5pm | Fri 5 March 17:00
by 3pm friday | Fri 5 March 15:00
in 2 weeks | Tue 16 March 00:00
end of month | Thu 1 April 00:00
next week | Sat 13 March 00:00
by thursday next week | Fri 12 March 00:00
by 8am | Tue 2 March 08:00
2027-03-12 | Sat 13 March 00:00
"""


@pytest.mark.parametrize(("text", "due"), cases(DEADLINES))
def test_deadlines(text, due):
    assert WORDS.moment(read_deadline(text, MONDAY, PARIS, HOURS)) == due


@pytest.mark.parametrize("text", ["", "someday", "after friday", "monday or friday", "not friday"])
def test_what_is_no_deadline_is_refused(text):
    with pytest.raises(Unreadable):
        read_deadline(text, MONDAY, PARIS, HOURS)


def test_tasks_past_days_and_bare_lengths():
    due = at_minute(date(2027, 3, 6), 0, PARIS)
    assert read_task("grant report 10h by friday", MONDAY, PARIS, HOURS) == (
        "grant report",
        600,
        due,
    )
    last_week = Interval(*(at_minute(day, 0, PARIS) for day in (date(2027, 2, 22), MONDAY.date())))
    assert read_days("last week", MONDAY, PARIS) == last_week
    assert read_length("12h") == 720
