from statistics import median

import pytest
from calendar_texts import NOW, PARIS, index_of
from icalendar import Calendar

from paribus.simulator.sample_calendar import sample_calendar, sample_vdir


@pytest.mark.parametrize("events", [0, 1, 150])
def test_it_is_valid_seeded_and_of_the_size_asked(events):
    ical = sample_calendar(NOW.date(), events, seed=3)
    assert len(Calendar.from_ical(ical).events) == events
    assert ical == sample_calendar(NOW.date(), events, seed=3)
    files = sample_vdir(NOW.date(), events, seed=3)
    assert sum(content.count(b"BEGIN:VEVENT") for _, content in files) == events


def test_its_owner_sees_students_later_than_colleagues():
    past = index_of(work=sample_calendar(NOW.date())).history(NOW, 1000)

    def hour(word):
        return median(o.start.astimezone(PARIS).hour for o in past if word in o.title)

    assert hour("Project") < 12 < 14 <= hour("Student")
