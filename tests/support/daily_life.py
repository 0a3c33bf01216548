"""A user who books, answers an invitation and works on a task, every working day."""

import random
from contextlib import suppress
from datetime import timedelta

from invitation_mail import User, eml, event

from paribus.config.refusal import Refusal
from paribus.daemon.messages.agenda import Book, Suggest
from paribus.daemon.messages.calendars import Sync
from paribus.daemon.messages.reachability import ReportActivity
from paribus.daemon.messages.tasks import AddTask, FinishTask
from paribus.simulator.sample_calendar import sample_calendar


class DailyLife:
    def __init__(self, world, folder, days):
        file = folder / "work.ics"
        file.write_bytes(sample_calendar((world.now + timedelta(days)).date(), events=2 * days))
        self.user = User(world, calendars={"work": {"source": str(file), "poll_minutes": 240}})
        self.user.ask(Sync())
        self.world, self.computer = world, self.user.computer
        self._chance, self._task = random.Random(0), None

    def live(self, days):
        for _ in range(days):
            if self.world.now.weekday() < 5:
                self._work()
            self.world.advance(timedelta(days=1))

    def _work(self):
        user, today = self.user, self.world.now.date()
        user.ask(ReportActivity())
        if today.weekday() == 0:
            if self._task:
                user.ask(FinishTask(which=self._task))
            self._task = f"report {today}"
            user.ask(AddTask(text=f'"{self._task}", 4 hours, by friday'))
        if starts := [option.start for option in user.ask(Suggest()).options]:
            user.ask(Book(start=self._chance.choice(starts), over=starts))
        start = f"DTSTART:{today + timedelta(weeks=1):%Y%m%d}T{self._chance.randint(9, 15):02}0000Z"
        user.receive(eml(event(None, start, "DURATION:PT30M", uid=str(today))))
        for item in user.inbox():
            with suppress(Refusal):
                user.answer("accept" if item.advice == "accept" else "decline", item.id)

    def rows(self):
        """How many rows each table of each service holds."""
        counts = {}
        for service in self.computer.services:
            db = self.computer.store(service.name).db
            for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
                name = "collection" if table == "records" else f"'{table}'"
                for kind, count in db.execute(f"SELECT {name}, count(*) FROM {table} GROUP BY 1"):
                    counts[f"{service.name}: {kind}"] = count
        return counts

    def stored_bytes(self):
        query = (
            "SELECT (page_count - freelist_count) * page_size"
            " FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        stores = (self.computer.store(service.name) for service in self.computer.services)
        return sum(store.db.execute(query).fetchone()[0] for store in stores)
