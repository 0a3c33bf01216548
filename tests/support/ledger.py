"""Two small services that make every lost, repeated or reordered message visible."""

import os
import sys
import time
from datetime import datetime, timedelta

from paribus.config.home import Home
from paribus.config.refusal import Refusal
from paribus.daemon.messages.base import Command, Event, Failure, Message, Progress, Query, Reply
from paribus.daemon.messages.lifecycle import Started
from paribus.daemon.outputs import Await, Cancel, Defer, Delegate, Job, Poll, Start, Wake
from paribus.daemon.process import run_daemon
from paribus.daemon.service import Service, handles


class Entries(Reply):
    numbers: list[int] = []


class Enter(Command[Entries]):
    topic = "till/enter"
    number: int
    how: str = "plainly"


class Entered(Event):
    topic = "event/entered"
    number: int


class Audit(Command[Entries]):
    topic = "books/audit"
    number: int = 0


class ReadTill(Query[Entries]):
    topic = "till/read"


class ReadBooks(Query[Entries]):
    topic = "books/read"


class Later(Message):
    number: int


class Square(Job):
    number: int

    def run(self, report):
        report(Progress(text="squaring"))
        if self.number == -1:
            raise Refusal("No negative numbers.")
        if self.number == -2:
            os._exit(3)
        if self.number == -3:
            time.sleep(60)
        return Later(number=self.number**2)


class Ledger:
    def __init__(self, context):
        self.db = context.store.db
        self.db.execute("CREATE TABLE IF NOT EXISTS entries (number)")
        self.last = context.store.table("last", int)

    def add(self, number):
        self.db.execute("INSERT INTO entries VALUES (?)", (number,))
        self.last.put("number", number)

    def numbers(self):
        return [number for (number,) in self.db.execute("SELECT number FROM entries")]


@handles
def enter(till, command: Enter, now: datetime):
    number = command.number
    match command.how:
        case "tomorrow":
            yield Wake("later", now + timedelta(days=1), Later(number=number))
        case "cancelling":
            yield Cancel("later")
        case "polling":
            yield Poll("later", timedelta(minutes=1), Later(number=number))
        case "by job":
            yield Defer("later")
            yield Start("later", Square(number=number))
        case "by delegation":
            yield Delegate(Audit(number=number))
        case "after an audit":
            yield Await(Audit(number=number), Later(number=number), timedelta(seconds=5))
        case "asking":
            yield Audit(number=number)
        case how:
            till.add(number)
            yield Entered(number=number)
            if how == "refusing":
                raise Refusal("Not this one.")
            if how == "crashing":
                raise KeyError("a bug")
            yield Entries(numbers=[number])


@handles
def later(till, message: Later, now: datetime):
    till.add(message.number)
    yield Entries(numbers=[message.number])


@handles
def audited(till, reply: Entries | Failure, now: datetime, request: Audit):
    till.last.put(type(reply).__name__, request.number)


@handles
def started(till, message: Started, now: datetime):
    till.last.put("starts", (till.last.get("starts") or 0) + 1)


@handles
def read_till(till, query: ReadTill, now: datetime):
    yield Entries(numbers=till.numbers())


@handles
def copy(books, event: Entered, now: datetime):
    if event.number == 666_666:
        raise ValueError("a bug in a listener")
    books.add(event.number)


@handles
def audit(books, request: Audit | ReadBooks, now: datetime):
    if getattr(request, "number", 0) < 0:
        raise Refusal("The books are closed.")
    yield Entries(numbers=books.numbers())


SERVICES = [
    Service("till", Ledger, [enter, later, audited, started, read_till]),
    Service("books", Ledger, [copy, audit]),
]

if __name__ == "__main__":
    run_daemon(SERVICES, Home.current(), sys.argv[1:], lambda line: print(line, flush=True))
