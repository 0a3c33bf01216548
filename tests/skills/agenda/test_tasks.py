import random
from contextlib import suppress
from datetime import timedelta

import pytest
from workdays import FRI, MON, THU, TUE, WED, at, between, blocks, book, hours, put_event

from paribus.config.refusal import Refusal
from paribus.config.tasks import TaskSettings
from paribus.daemon.messages.agenda import Book, CancelBooking, Suggest, Undo
from paribus.daemon.messages.notices import Noticed
from paribus.daemon.messages.rules import AddFirmRule
from paribus.daemon.messages.tasks import (
    AddTask,
    DeadlineEndangered,
    EditTask,
    FinishTask,
    ListTasks,
    MissBlock,
    RemoveTask,
    SetJourney,
)
from paribus.learners.linear import Program
from paribus.learners.scheduling.intervals import Interval, intersect, subtract, weekly_spans
from paribus.skills.agenda.reasoning.verdicts import judge


def add(computer, title="report", hours=10, due="2027-03-05", **fields):
    return computer.ask(AddTask(title=title, hours=hours, due=due, **fields))


def only_task(computer):
    (task,) = computer.ask(ListTasks()).tasks
    return task


def written(computer):
    return sorted(path.read_text() for path in computer.home.path.rglob("*.ics"))


def test_example_4_1_a_full_day_on_friday_brings_the_work_forward(computer, world):
    computer.ask(AddFirmRule(text="never on wednesdays"))
    add(computer, "IJCAI article", 27, earliest="2027-03-01")
    friday = between(FRI, 9, 18)
    book(computer, MON, 9, 11, "Teaching")
    assert any(block.overlaps(friday) for block in blocks(computer))

    verdict = judge(computer.state("agenda"), [friday], world.now)
    assert verdict.possible is False
    assert verdict.reason.endswith(
        'leaves 25 of the 27 hours that "IJCAI article" needs by Friday.'
    )

    computer.ask(CancelBooking(which="Teaching"))
    verdict = judge(computer.state("agenda"), [friday], world.now)
    assert verdict.possible and "would move" in verdict.reason
    book(computer, FRI, 9, 18, "Full-day meeting")
    assert hours(blocks(computer)) == 27
    assert {block.start.day for block in blocks(computer)} == {MON, TUE, THU}
    assert blocks(computer)[0].start == world.now


def test_blocks_keep_to_free_working_time_off_the_grid(computer, world):
    world.advance(timedelta(minutes=7, seconds=30))
    meeting = between(MON, 10 + 13 / 60, 16 + 50 / 60)
    put_event(computer, meeting)
    add(computer, hours=2.2, due="2027-03-01")
    assert hours(blocks(computer)) == 2.2
    for block in blocks(computer):
        assert Interval(world.now, at(MON, 18)).contains(block) and not block.overlaps(meeting)


def test_a_booking_moves_only_the_block_that_it_hits(computer, monkeypatch):
    add(computer)
    add(computer, "slides", 6)
    before = blocks(computer)
    book(computer, before[-1].start.day, 9, 18)
    assert set(before) - set(blocks(computer)) == {
        b for b in before if b.start.day == before[-1].start.day
    }
    assert hours(blocks(computer)) == 16

    monkeypatch.delattr(Program, "minimise")
    book(computer, 8, 9, 10)


def test_suggestions_leave_out_only_what_breaks_a_deadline(computer):
    add(computer, hours=8.5, due="2027-03-01")
    short, long = (computer.ask(Suggest(text="today", minutes=n, all=True)) for n in (30, 45))
    assert at(MON, 10) in [option.start for option in short.options]
    assert not long.options and "leaves 8.25 of the 8.5 hours" in long.text
    with pytest.raises(Refusal, match="report"):
        book(computer, MON, 10, 11)


def test_a_warning_comes_once_and_freed_time_is_used(computer):
    notices, events = computer.follow(Noticed), computer.follow(DeadlineEndangered)
    add(computer, hours=17, due="2027-03-02")
    book(computer, TUE, 9, 12, "Board", force=True)
    book(computer, THU, 9, 12)
    assert [notice.text for notice in notices] == [
        'At risk: there is room for 15 of the 17 hours that "report" needs by Tuesday.'
    ]
    assert [event.hours_unplaced for event in events] == [2]
    computer.ask(CancelBooking(which="Board"))
    assert hours(blocks(computer)) == 17


def test_priority_decides_what_gives_way_and_undated_work_goes_first(computer):
    add(computer, "someday", 9, due="")
    add(computer, "minor", 6, "2027-03-01", priority="low")
    reply = add(computer, "major", 6, "2027-03-01", priority="high")
    assert [hours(blocks(computer, title)) for title in ("major", "minor", "someday")] == [6, 3, 9]
    assert '3 of the 6 hours that "minor"' in reply.text


def test_a_hopeless_task_does_not_make_an_equal_one_late(computer):
    add(computer, "filler", 3, "2027-03-12")
    add(computer, "report", 16, "2027-03-02")
    add(computer, "hopeless", 30, "2027-03-01")
    assert [hours(blocks(computer, title)) for title in ("report", "hopeless")] == [16, 2]
    assert len(blocks(computer, "report")) <= 3


def test_blocks_keep_to_times_that_were_not_missed(computer, world):
    add(computer, hours=2, due="2027-03-26")
    for _ in range(3):
        world.advance(blocks(computer)[0].end + timedelta(hours=8))
        computer.ask(MissBlock())
    assert not blocks(computer)[0].overlaps(between(blocks(computer)[0].start.day, 9, 11))


def test_past_blocks_count_until_they_are_called_missed(computer, world):
    add(computer)
    monday = blocks(computer)[0]
    world.advance(at(MON, 20))
    assert only_task(computer).hours_left == 10 - hours([monday]) == hours(blocks(computer))
    computer.ask(MissBlock())
    assert hours(blocks(computer)) == 10 and not only_task(computer).past_blocks
    with pytest.raises(Refusal, match="No block"):
        computer.ask(MissBlock())
    computer.ask(Undo())
    assert only_task(computer).hours_left == 10 - hours([monday]) == hours(blocks(computer))


def test_reported_work_replaces_todays_blocks(computer, world):
    add(computer)
    world.advance(at(MON, 20))
    computer.ask(FinishTask(which="report", hours=1.5))
    computer.ask(FinishTask(which="report", length="30 min"))
    assert only_task(computer).hours_left == hours(blocks(computer)) == 8
    computer.ask(EditTask(which="1", left="3h"))
    assert only_task(computer).hours_left == hours(blocks(computer)) == 3


def test_the_block_under_way_stays_until_a_meeting_cuts_it(computer, world):
    add(computer, hours=4, shortest_minutes=120)
    world.advance(at(MON, 12))
    add(computer, "slides", 1)
    assert blocks(computer, "report") == [between(MON, 9, 13)]
    book(computer, MON, 12, 13)
    report = computer.ask(ListTasks()).tasks[0]
    assert [(block.start, block.end) for block in report.past_blocks] == [between(MON, 9, 12)]
    assert hours(blocks(computer, "report")) == 1


def test_a_meeting_read_late_undoes_the_block_beneath_it(computer, world):
    add(computer, hours=3)
    world.advance(at(MON, 20))
    put_event(computer, between(MON, 10, 11))
    book(computer, FRI, 9, 10)
    assert hours(blocks(computer)) == 1


def test_an_open_task_is_raised_at_its_deadline(computer, world):
    notices = computer.follow(Noticed)
    add(computer, due="2027-03-02")
    add(computer, "closed", 1, "2027-03-02")
    computer.ask(FinishTask(which="closed"))
    world.advance(at(WED, 8))
    assert [notice.text.split(" and ")[0] for notice in notices] == ['"report" was due Tue 2 March']


def test_blocks_are_written_to_the_calendar_and_never_count_as_busy(computer):
    add(computer)
    assert len(written(computer)) == len(blocks(computer)) > 1
    assert not computer.state("agenda").calendar.between(Interval(at(MON, 0), at(FRI, 24)))
    computer.ask(RemoveTask(which="report"))
    assert not written(computer)
    computer.ask(Undo())
    assert len(written(computer)) == len(blocks(computer)) > 1


def test_blocks_avoid_the_times_at_which_meetings_usually_come(computer):
    for day in range(1, 22):
        span = Interval(*(end - timedelta(days=day) for end in between(MON, 9, 12)))
        put_event(computer, span, attendees=["colleague@example.org"])
    add(computer)
    assert all(block.start >= at(block.start.day, 12) for block in blocks(computer))


def test_blocks_follow_the_settings(computer):
    liked = TaskSettings(liked_hours="mon-fri 14-18")
    computer.settings = computer.settings.model_copy(update={"tasks": liked})
    add(computer, hours=8)
    assert blocks(computer) == [between(MON, 14, 18), between(TUE, 14, 18)]
    computer.settings = type(computer.settings)(
        me="me@example.org", timezone="Europe/Paris", working_hours="tue-fri 9-12"
    )
    computer.restart()
    assert hours(blocks(computer)) == 8
    assert all(between(b.start.day, 9, 12).contains(b) for b in blocks(computer))


def test_blocks_leave_time_to_travel(computer):
    put_event(computer, between(MON, 12, 14), location="Lab, room 2")
    computer.ask(SetJourney(place="lab", minutes=30))
    add(computer, hours=9, due="2027-03-01")
    assert blocks(computer) == [between(MON, 9, 11.5), between(MON, 14.5, 18)]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"due": "2027-02-26"}, "has passed"),
        ({"due": "soonish"}, "not a deadline"),
        ({"due": "9000-12-31"}, "year"),
        ({"earliest": "2027-03-09"}, "before the deadline"),
        ({"hours": None}, "how many hours"),
        ({"title": " "}, "title"),
    ],
)
def test_a_mistake_is_named_and_adds_nothing(computer, fields, cause):
    with pytest.raises(Refusal, match=cause):
        add(computer, **fields)
    assert not computer.ask(ListTasks()).tasks


@pytest.mark.parametrize("seed", range(4))
def test_through_a_busy_fortnight_no_minute_is_lost_or_booked_twice(computer, world, seed):
    rng, agenda = random.Random(seed), computer.state("agenda")
    warnings = computer.follow(DeadlineEndangered)
    for step in range(40):
        world.advance(timedelta(minutes=rng.choice([1, 37, 130, 1000])))
        soon = world.now + timedelta(minutes=rng.randrange(3000))
        due = str((soon + timedelta(days=rng.randint(0, 4))).date())
        request = rng.choice(
            [
                AddTask(title=f"t{step}", hours=rng.uniform(0.1, 9), due=due),
                AddTask(title=f"t{step}", hours=4, due=due, shortest_minutes=90),
                *[Book(start=soon, minutes=rng.randint(10, 200), chosen=False)] * 3,
                MissBlock(),
                FinishTask(which=str(rng.randint(1, 5)), hours=1),
                Undo(),
            ]
        )
        warned = len(warnings)
        with suppress(Refusal):
            computer.ask(request)
        assert len(warnings) == warned or not isinstance(request, Book)

        ahead = Interval(world.now, world.now + timedelta(weeks=2))
        placed = intersect(blocks(computer), [ahead])
        events = [
            Interval(e.start, e.end) for e in computer.state("agenda").calendar.between(ahead)
        ]
        assert not intersect(placed, events)
        assert not subtract(placed, weekly_spans(agenda.settings.hours, ahead, agenda.zone))
        tasks = computer.ask(ListTasks()).tasks
        assert hours(placed) == pytest.approx(sum(t.hours_left - t.hours_unplaced for t in tasks))
        assert all(block.end <= task.due for task in tasks for block in task.blocks)
        total = sum(len(task.blocks) + len(task.past_blocks) for task in tasks)
        assert sum("task" in text for text in written(computer)) == total
