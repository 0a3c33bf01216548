from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import icalendar
import pytest
from calendar_files import configure, write_calendar

from paribus.config.refusal import Refusal
from paribus.daemon.messages.agenda import (
    Book,
    Briefed,
    CancelBooking,
    GetBusy,
    MeetingApproached,
    Suggest,
    Undo,
)
from paribus.daemon.messages.calendars import Sync
from paribus.daemon.messages.notices import Noticed
from paribus.daemon.messages.rules import AddFirmRule
from paribus.skills.agenda.state import Hold

PARIS = ZoneInfo("Europe/Paris")
TUESDAY = {"from_day": date(2027, 3, 2), "to_day": date(2027, 3, 3)}
SEMINAR = ("20270302T100000", "20270302T120000", "Seminar")


def at(day, hour, minute=0):
    return datetime(2027, 3, day, hour, minute, tzinfo=PARIS).astimezone(UTC)


def starts(suggestions):
    return [option.start for option in suggestions.options]


@pytest.fixture
def work(computer, tmp_path):
    path = write_calendar(tmp_path / "work.ics", SEMINAR)
    configure(computer, calendars={"work": {"source": str(path)}})
    return path


def test_all_lists_every_free_half_hour_of_the_working_day(computer, work):
    found = starts(computer.ask(Suggest(minutes=60, all=True, **TUESDAY)))
    afternoon = [at(2, 12) + timedelta(minutes=30 * step) for step in range(11)]
    assert sorted(found) == [at(2, 9), *afternoon]


def test_a_few_suggestions_differ_and_have_reasons(computer, work):
    options = computer.ask(Suggest(text="45 min this week")).options
    assert len({option.start.date() for option in options}) == 3
    assert all(option.why and option.start >= computer.world.now for option in options)


def test_words_narrow_the_dates_given_beside_them(computer):
    window = {"from_day": date(2027, 5, 3), "to_day": date(2027, 5, 5)}
    found = starts(computer.ask(Suggest(text="after 4pm", all=True, **window)))
    assert {(start.date().day, start.astimezone(PARIS).hour) for start in found} == {
        (3, 16),
        (3, 17),
        (4, 16),
        (4, 17),
    }
    with pytest.raises(Refusal, match="not within"):
        computer.ask(Suggest(text="tomorrow", **window))


def test_picks_move_the_next_suggestion(computer):
    def place_of_four_o_clock():
        ranked = starts(
            computer.ask(Suggest(all=True, from_day=date(2027, 3, 25), to_day=date(2027, 3, 26)))
        )
        return ranked.index(at(25, 16))

    before = place_of_four_o_clock()
    for day in (2, 10, 19):
        computer.ask(Book(start=at(day, 16), over=[at(day, 9), at(day, 11), at(day, 13)]))
    assert place_of_four_o_clock() < min(before, 4)


def test_a_time_that_no_person_chose_teaches_nothing(computer):
    query = Suggest(all=True, from_day=date(2027, 3, 25), to_day=date(2027, 3, 26))
    before = starts(computer.ask(query))
    for day in (2, 3, 4, 5):
        computer.ask(Book(start=at(day, 16), over=[at(day, 9)], chosen=False))
    computer.world.advance(timedelta(days=8))
    computer.ask(Sync())
    assert starts(computer.ask(query)) == before


def test_a_booking_is_a_valid_event_and_undo_removes_it(computer):
    title = "Budget; 2027, draft\r\nATTENDEE:mailto:x@example.org \x1b[2J"
    booking = computer.ask(Book(start=at(2, 14), minutes=45, title=title))
    (file,) = computer.home.path.rglob("*.ics")
    (event,) = icalendar.Calendar.from_ical(file.read_bytes()).events
    assert (event.start, event.end, event["UID"]) == (at(2, 14), at(2, 14, 45), booking.uid)
    assert event["SUMMARY"].startswith("Budget; 2027, draft ATTENDEE") and "ATTENDEE" not in event
    computer.ask(Undo())
    assert not file.exists()
    assert computer.ask(GetBusy(**TUESDAY)).busy == []
    with pytest.raises(Refusal, match="nothing recent"):
        computer.ask(Undo())


def test_booking_sees_an_event_added_since_the_suggestion(computer, work):
    assert at(2, 15) in starts(computer.ask(Suggest(all=True, **TUESDAY)))
    write_calendar(work, SEMINAR, ("20270302T151500", "20270302T160000", "Dentist"))
    with pytest.raises(Refusal, match='clashes with "Dentist"'):
        computer.ask(Book(start=at(2, 15), force=True))


def test_the_past_and_held_times_cannot_be_booked(computer):
    with pytest.raises(Refusal, match="past"):
        computer.ask(Book(start=at(1, 8)))
    hold = Hold(meeting="m", start=at(2, 9), end=at(2, 10), expires=at(1, 12))
    computer.state("agenda").holds.put("m", hold)
    with pytest.raises(Refusal, match="held"):
        computer.ask(Book(start=at(2, 9)))
    computer.world.advance(at(1, 12))
    assert computer.ask(Book(start=at(2, 9))).start == at(2, 9)


def test_a_firm_rule_holds_until_the_user_insists(computer):
    computer.ask(AddFirmRule(text="never before 9:30"))
    assert at(2, 9) not in starts(computer.ask(Suggest(all=True, **TUESDAY)))
    with pytest.raises(Refusal, match="firm rule"):
        computer.ask(Book(start=at(2, 9)))
    assert computer.ask(Book(start=at(2, 9), force=True)).start == at(2, 9)


def test_only_its_own_bookings_are_cancelled_and_that_can_be_undone(computer, work):
    computer.ask(Book(text="tomorrow at 3pm", title="Budget"))
    with pytest.raises(Refusal, match="never edit"):
        computer.ask(CancelBooking(which="tomorrow at 10am"))
    computer.ask(CancelBooking(which="budget"))
    assert len(computer.ask(GetBusy(**TUESDAY)).busy) == 1
    computer.ask(Undo())
    assert len(computer.ask(GetBusy(**TUESDAY)).busy) == 2


def test_the_agenda_works_while_every_other_service_is_down(computer, work):
    computer.restart(only=["agenda"])
    request = Book(start=starts(computer.ask(Suggest(**TUESDAY)))[0])
    with pytest.raises(Refusal, match="No answer"):
        computer.ask(request, id="alone")
    computer.world.advance(timedelta(seconds=11))
    assert computer.ask(request, id="alone").start == request.start


def test_a_meeting_is_announced_once_and_not_after_it_began(computer, work):
    soon, notices = computer.follow(MeetingApproached), computer.follow(Noticed)
    computer.ask(Book(start=at(3, 10), title="Slept through"))
    computer.world.advance(at(2, 9, 49))
    assert soon == []
    computer.world.advance(at(2, 9, 51))
    computer.restart()
    computer.world.clock.jump(at(3, 10, 5))
    computer.world.advance(timedelta(hours=1))
    assert [event.title for event in soon] == ["Seminar"]
    assert not any("Seminar" in notice.text for notice in notices)


def test_reminders_go_on_across_a_clock_change(computer):
    soon = computer.follow(MeetingApproached)
    computer.ask(Book(start=at(29, 9)))
    computer.world.advance(at(29, 8, 50))
    assert [event.start for event in soon] == [at(29, 9)]


def test_the_briefing_comes_on_working_days(computer, work):
    computer.world.advance(at(1, 20))
    configure(computer, reminders={"briefing": "08:30"})
    briefings = computer.follow(Briefed)
    computer.world.advance(at(7, 23))
    assert [briefing.text[:3] for briefing in briefings] == ["Tue", "Wed", "Thu", "Fri"]
    assert "10:00–12:00  Seminar" in briefings[0].text
