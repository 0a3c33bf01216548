from datetime import timedelta

from paribus.learners.scheduling.attributes import Meeting
from paribus.learners.scheduling.intervals import Interval
from paribus.simulator.office.measures import Request
from paribus.simulator.office.staff import START, WEEK, Colleague

SMALL = ("simulate", "office", "--people", 4, "--weeks", 2, "--history-weeks", 2)


def test_a_faulty_office_books_its_meetings_once_and_repeats_itself(paribus):
    report = paribus.json(*SMALL, "--faults", 0.1)
    assert (report["meetings"], report["double_bookings"], report["parked"]) == (12, 0, 0)
    assert report["unbooked"] <= 3 and 0 < report["regret"] < 1
    shown = paribus(*SMALL, "--faults", 0.1)
    assert f"{report['regret']:.3f}     {report['baseline_regret']:.3f}" in shown


def test_regret_spans_the_common_times_and_an_unbooked_meeting_is_the_worst():
    people = [Colleague(number, seed=0) for number in (0, 1)]
    request = Request(Meeting(60, "Interview"), people, Interval(START, START + WEEK), START, "m")
    regrets = []
    for slot in request.common:
        for person in people:
            person.write("m", slot)
        regrets.append(request.regrets()[0])
    assert (min(regrets), max(regrets)) == (0, 1)
    people[1].write("m", request.common[0])
    assert request.regrets() == (1, [1, 1])


def test_an_overlap_counts_as_a_double_booking():
    person = Colleague(0, seed=0)
    person.write("one", Interval(START, START + timedelta(hours=1)))
    person.write("two", Interval(START + timedelta(minutes=30), START + timedelta(hours=2)))
    assert person.double_bookings == 1
