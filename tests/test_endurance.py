"""Long use, long sleep and travel."""

from datetime import UTC, date, datetime, timedelta

from calendar_files import configure
from daily_life import DailyLife

from paribus.daemon.messages.agenda import Book, GetBusy, Suggest


def test_the_journal_stops_growing(world, tmp_path):
    def journal():
        tables = ("handled", "outbox", "waiting", "wakeups", "jobs")
        return sum(n for name, n in life.rows().items() if name.endswith(tables))

    life = DailyLife(world, tmp_path, 70)
    life.live(35)
    after_five_weeks = journal()
    life.live(35)
    assert journal() <= 1.2 * after_five_weeks


def test_it_goes_on_after_a_week_of_sleep(world, tmp_path):
    life = DailyLife(world, tmp_path, 30)
    life.live(2)
    world.clock.jump(world.now + timedelta(weeks=1))
    world.advance(timedelta(seconds=5))
    offer = life.user.ask(Suggest())
    assert offer.doubts == [] and all(option.start >= world.now for option in offer.options)
    assert not any(name.endswith("outbox") for name in life.rows())


def test_a_new_time_zone_moves_floating_events_and_working_hours_but_not_bookings(
    computer, tmp_path
):
    event = "BEGIN:VEVENT\nUID:a\nDTSTART:20270302T120000\nDTEND:20270302T130000\nEND:VEVENT\n"
    (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\n{event}END:VCALENDAR\n")
    configure(computer, calendars={"lunch": {"source": str(tmp_path / "a.ics")}})
    computer.ask(Book(start=datetime(2027, 3, 2, 9, tzinfo=UTC)))
    days = {"from_day": date(2027, 3, 2), "to_day": date(2027, 3, 3)}
    assert [span.start.hour for span in computer.ask(GetBusy(**days)).busy] == [9, 11]
    configure(computer, timezone="America/New_York")
    assert [span.start.hour for span in computer.ask(GetBusy(**days)).busy] == [9, 17]
    assert (
        min(option.start for option in computer.ask(Suggest(all=True, **days)).options).hour == 14
    )
