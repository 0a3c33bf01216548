from datetime import timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from habitual import AFTERNOON, MONDAY, MORNING, PARIS, WEEK, meetings

from paribus.daemon.messages.calendars import Occurrence
from paribus.learners.scheduling.attributes import COLUMN, VALUES, Meeting
from paribus.learners.scheduling.intervals import lasting
from paribus.learners.scheduling.taste.backtest import replay
from paribus.learners.scheduling.taste.evidence import Evidence
from paribus.learners.scheduling.taste.history import Diary, lessons
from paribus.learners.scheduling.taste.model import Taste

HOURS = dict.fromkeys(WEEK, ((9 * 60, 18 * 60),))
SLOTS = [lasting(MONDAY + timedelta(day, hours=h / 2), 30) for day in WEEK for h in range(18, 36)]


def taste_of(*groups):
    events = sorted((event for group in groups for event in group), key=lambda e: e.start)
    taste = Taste(PARIS, HOURS)
    taste.read_history(lessons(events, PARIS, HOURS, 750), Diary(events, PARIS, HOURS))
    return taste


def top(taste, title="", people=(), count=3):
    scores = taste.rank(Meeting(30, title, people), SLOTS, [], MONDAY).scores
    return [SLOTS[i].start.astimezone(PARIS) for i in np.argsort(-scores)[:count]]


def event(start, minutes, **details):
    return Occurrence(
        str(start), "work", *lasting(MONDAY + timedelta(hours=start), minutes), **details
    )


def test_with_no_evidence_earlier_slots_come_first_and_it_says_so():
    ranking = Taste(PARIS, HOURS).rank(Meeting(30), SLOTS, [], MONDAY)
    assert (np.diff(ranking.scores) < 0).all()
    assert ranking.why(0) == "the earliest free time"


@pytest.mark.parametrize("weeks", [4, 20])
@pytest.mark.parametrize("title", ["", "Sync", "Something new"])
def test_a_clear_habit_is_followed_whatever_the_title(weeks, title):
    taste = taste_of(meetings("Sync", (1, 3), AFTERNOON, range(-weeks, 0)))
    assert all(t.weekday() in (1, 3) and t.hour in AFTERNOON for t in top(taste, title))


def test_habits_differ_by_title_and_by_counterpart():
    taste = taste_of(
        meetings("Interview", WEEK, MORNING),
        meetings("Talk", (0, 1), AFTERNOON, attendees=("client@example.com",)),
        meetings("Talk", (3, 4), (12, 13), attendees=("colleague@example.org",)),
    )
    assert {t.hour for t in top(taste, "Two interviews")} <= {*MORNING}
    assert {t.weekday() for t in top(taste, "Talk", ["client@example.com"])} <= {0, 1}
    assert {t.hour for t in top(taste, people=["Colleague@example.org"])} <= {12, 13}


@pytest.mark.parametrize("rare", ["Admin", "Zoning"])
@pytest.mark.parametrize("title", ["", "Something new"])
def test_a_meeting_of_which_nothing_is_known_follows_the_commonest_habit(rare, title):
    taste = taste_of(
        meetings("Client", (1, 3), AFTERNOON, each_week=4),
        meetings(rare, [0], MORNING, each_week=1),
    )
    assert all(t.weekday() in (1, 3) and t.hour in AFTERNOON for t in top(taste, title))


def test_each_kind_of_meeting_has_its_rule_when_no_meeting_is_ordinary():
    kinds = {"Interview": MORNING, "Review": AFTERNOON, "Training": (15, 16, 17)}
    taste = taste_of(*(meetings(title, WEEK, hours) for title, hours in kinds.items()))
    liked = [h.claim.better for h in taste.explain().habits if h.claim.attribute == "hour"]
    assert any({*hours} <= {*MORNING} for hours in liked)
    assert any(15 in hours for hours in liked)


def test_each_of_many_counterparts_has_its_own_usual_time():
    people = {f"client{n}@example.com": (n % 5, 9 + n % 9) for n in range(30)}
    taste = taste_of(
        *(
            meetings(f"Account {n}", [day], [hour], range(-30 + n % 5, 0, 5), 1, attendees=(who,))
            for n, (who, (day, hour)) in enumerate(people.items())
        )
    )
    for who, place in people.items():
        [best] = top(taste, people=[who], count=1)
        assert (best.weekday(), best.hour) == place


def test_a_change_of_habit_in_the_calendar_is_followed():
    old = meetings("Sync", WEEK, MORNING, range(-50, -5), 5)
    taste = taste_of(old, meetings("Sync", WEEK, AFTERNOON, range(-5, 0), 5))
    assert {t.hour for t in top(taste, count=10)} <= {*AFTERNOON}


def test_meetings_that_i_organised_count_for_more_than_those_i_attended():
    theirs = meetings("Sync", WEEK, MORNING, organised_by_me=False)
    assert top(taste_of(theirs, meetings("Sync", WEEK, AFTERNOON)))[0].hour in AFTERNOON


def test_declined_times_are_avoided():
    declined = meetings("A", [0], range(9, 18), busy=False, declined=True)
    assert all(t.weekday() != 0 for t in top(taste_of(declined), count=40))


def test_a_series_counts_once_and_unconfirmed_bookings_not_at_all():
    series = [
        e._replace(uid="one", recurring=True) for e in meetings("Stand-up", [0], [9], each_week=1)
    ]
    series[3] = series[3]._replace(moved_from=series[3].start - timedelta(days=3))
    ignored = [
        *meetings("Booked", WEEK, MORNING, origin="booking"),
        *meetings("Transparent", WEEK, MORNING, busy=False),
        *meetings("At night", WEEK, [22]),
    ]
    found = lessons(series + ignored, PARIS, HOURS, 750)
    assert sorted(lesson.source for lesson in found.values()) == ["moved", "organised"]


def test_slots_are_described_by_what_is_around_them():
    around = [event(9, 60), event(10.5, 30), event(12, 60), event(15, 60, busy=False)]
    slots = [lasting(MONDAY + timedelta(hours=hour), 30) for hour in (10, 11, 14, 24 + 9.5)]
    meeting = Meeting(30, other_zone=ZoneInfo("America/New_York"))
    codes = Taste(PARIS, HOURS).describe(meeting, slots, around, MONDAY)
    seen = {name: [VALUES[name][v] for v in codes[:, COLUMN[name]]] for name in VALUES}
    assert seen["adjacency"] == ["between", "right after", "apart", "apart"]
    assert seen["gap before"] == ["no small gap", "no small gap", "an hour", "no small gap"]
    assert seen["gap after"][1] == "half an hour"
    assert seen["load"] == ["busy", "busy", "busy", "empty"]
    assert seen["notice"][2:] == ["today", "tomorrow"]
    assert seen["their time"][1:3] == ["night", "early or late"]


def test_evidence_from_other_versions_is_read_as_far_as_it_goes():
    options = Evidence("pick", 0, (), {"hour": "jp", "load": "aé", "weather": "ab"}).options
    assert options[:, COLUMN["hour"]].tolist() == [9, 15]
    assert options.sum() == 24
    with pytest.raises(ValueError, match="a letter for each slot"):
        Evidence("pick", 0, (), {"hour": "jp", "load": "a"})


def test_the_reason_given_is_what_raised_the_score():
    taste = taste_of(meetings("Sync", [3], range(9, 18)))
    ranking = taste.rank(Meeting(30), SLOTS, [], MONDAY)
    assert ranking.why(int(ranking.scores.argmax())).startswith("Thursday")
    assert "Monday" not in ranking.why(0)


def test_a_replay_cannot_foretell_random_times_but_does_foretell_a_habit():
    def mean_rank(events):
        found = lessons(events, PARIS, HOURS, 750)
        trials = replay(Taste(PARIS, HOURS), found, Diary(events, PARIS, HOURS))
        return np.mean([trial.ranks["Paribus"] for trial in trials])

    assert mean_rank(meetings("Sync", WEEK, range(9, 18))) > 35  # of about 89
    assert mean_rank(meetings("Sync", [2], AFTERNOON)) < 8
