import pytest
from workdays import MON, TUE, WED, between, blocks, book, put_event

from paribus.config.refusal import Refusal
from paribus.daemon.messages.reasoning import WhatIf, WhyNot
from paribus.daemon.messages.rules import AddFirmRule
from paribus.daemon.messages.tasks import AddTask, SetJourney
from paribus.learners.scheduling.tasks import deciding
from paribus.skills.agenda.reasoning.verdicts import judge


@pytest.fixture
def tight(computer):
    """Fifteen hours of work in fifteen free hours."""
    book(computer, MON, 14, 16, "Seminar")
    book(computer, TUE, 9, 10, "Stand-up")
    book(computer, WED, 9, 10, "Unrelated")
    computer.ask(AddTask(title="report", hours=15, due="2027-03-02"))
    computer.ask(AddTask(title="later", hours=2, due="2027-03-12"))
    return computer


def names(causes):
    return {cause.name.split('"')[1] for cause in causes}


def test_why_not_names_a_minimal_conflict_and_the_cheapest_ways_out(tight):
    answer = tight.ask(WhyNot(text="tuesday at 3 for 2 hours"))
    assert answer.text.startswith(
        'Tue 2 March 15:00 leaves 13 of the 15 hours that "report" needs by Tuesday.'
    )
    assert answer.possible is False and answer.minimal
    assert names(answer.conflict) == {"report", "Seminar"}
    assert list(map(names, answer.ways_out)) == [{"Seminar"}, {"report"}]


def test_moving_a_clashing_event_may_not_be_enough(tight):
    answer = tight.ask(WhyNot(text="tuesday at 9 for 2 hours"))
    assert names(answer.conflict) == {"Stand-up"}
    assert names(answer.ways_out[0]) == {"Stand-up", "Seminar"}


def test_why_not_knows_of_travel_rules_and_hours(computer):
    put_event(computer, between(WED, 14, 15.5), "Visit", location="The Lab")
    computer.ask(SetJourney(place="lab", minutes=45))
    computer.ask(AddFirmRule(text="never before 10"))
    assert "45 minutes of travel" in computer.ask(WhyNot(text="wednesday at 4")).text
    assert computer.ask(WhyNot(text="wednesday at 4", location="lab")).possible
    assert "nothing before 10:00" in computer.ask(WhyNot(text="thursday at 9")).text
    assert "working hours" in computer.ask(WhyNot(text="saturday at 3")).text
    assert computer.ask(WhyNot(text="wednesday")).possible


@pytest.mark.parametrize(
    ("change", "possible", "unplaced"),
    [
        ("I skip the seminar", True, {}),
        ("the report takes two hours less", True, {}),
        ("I work half an hour less on my report", False, {}),
        ("I skip the stand-up and the report takes 1 hour less", True, {}),
        ("the report is due thursday", True, {}),
        ("I drop the report", True, {}),
        ("the report takes 3 hours more", False, {1: 3}),
        ("I book today at 10 for 90 min", False, {1: 1.5}),
    ],
)
def test_what_if_answers_and_changes_nothing(tight, change, possible, unplaced):
    records = tight.store("agenda").db.execute("SELECT * FROM records").fetchall()
    before = blocks(tight)
    answer = tight.ask(WhatIf(text=change, about=WhyNot(text="tuesday at 3 for 2 hours")))
    assert (answer.possible, answer.hours_unplaced) == (possible, unplaced)
    assert tight.store("agenda").db.execute("SELECT * FROM records").fetchall() == records
    assert blocks(tight) == before


def test_what_if_refuses_what_it_cannot_read(tight):
    for text in "pigs fly", "I skip the opera", "the novel takes 2 hours less":
        with pytest.raises(Refusal):
            tight.ask(WhatIf(text=text))


def test_a_time_out_is_reported_as_not_known(computer, world, monkeypatch):
    for title in "abc":
        computer.ask(AddTask(title=title, hours=3, due="2027-03-01T18:00", shortest_minutes=180))
    computer.ask(AddTask(title="d", hours=1, due="2027-03-02"))

    def out_of_time(*arguments):
        raise deciding.Undecided

    monkeypatch.setattr("paribus.learners.scheduling.obligations.decide", out_of_time)
    slot = blocks(computer, "d")[0]
    answer = computer.ask(WhyNot(start=slot.start))
    assert answer.possible is None and "not known" in answer.text and not answer.conflict
    assert judge(computer.state("agenda"), [slot], world.now).possible is None
