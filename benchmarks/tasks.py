"""Task placement and explanation, beside earliest-deadline-first.

    python benchmarks/tasks.py [speed] [tight] [explain] [scale] [agenda]

Times are CPU seconds, after HiGHS is loaded.
"""

import random
import sys
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import mean, median
from time import process_time

from paribus.config.settings import Settings
from paribus.daemon.connectors.calendars.series import single_event
from paribus.daemon.messages.reasoning import WhatIf, WhyNot
from paribus.daemon.messages.tasks import AddTask, ListTasks
from paribus.learners.scheduling.conflicts import explain_obstacle
from paribus.learners.scheduling.intervals import Interval
from paribus.learners.scheduling.obligations import Appointment, Case, Request, Setting
from paribus.learners.scheduling.tasks.capacity import earliest_deadline_first
from paribus.learners.scheduling.tasks.deciding import Undecided
from paribus.learners.scheduling.tasks.model import (
    DAY,
    Budget,
    Task,
    as_placed,
    instant_of,
    interval_of,
    placeable,
    unplaced,
    without,
)
from paribus.learners.scheduling.tasks.placement import place
from paribus.learners.scheduling.tasks.room import Room
from paribus.simulator.world import World
from paribus.skills.agenda.availability import open_slots
from paribus.skills.agenda.service import SERVICE as AGENDA

MONDAY = 4 * DAY  # the epoch was a Thursday
HOURS = dict.fromkeys(range(5), ((540, 1080),))


def calendar(rng, weeks):
    """About three meetings a day, starting on any five minutes."""
    setting = Setting(UTC, HOURS, interval_of((MONDAY, MONDAY + 7 * weeks * DAY)))
    meetings = [
        Appointment(f"{opens}-{n}", interval_of((start, start + rng.choice([25, 30, 50, 60, 90]))))
        for opens, closes in setting.working_time()
        for n in range(rng.randint(1, 5))
        for start in [rng.randrange(opens, closes - 30, 5)]
    ]
    return setting, meetings, setting.free_time(meetings)


def planted(rng, free, count, fullness):
    """Tasks read off a hidden placement, so that everything is known to fit."""
    pieces = []
    for start, end in free:
        while end - start >= 15:
            length = rng.randrange(30, 180, 5)
            length = end - start if end - start - length < 15 else length
            pieces.append((start, start + length))
            start += length
    pieces = sorted(rng.sample(pieces, max(count, round(fullness * len(pieces)))))
    groups = [[] for _ in range(count)]
    reach = len(pieces) / 4 if count < 100 else 30
    order = sorted(range(len(pieces)), key=lambda index: index + rng.uniform(0, reach))
    for rank, index in enumerate(order):
        groups[rank * count // len(pieces)].append(pieces[index])
    return [
        Task(
            f"task {n}",
            sum(end - start for start, end in group),
            rng.choice([MONDAY, MONDAY, min(group)[0] // DAY * DAY]),
            (max(group)[1] // DAY + 1) * DAY,
            min(rng.choice([15, 30, 60, 90, 120]), *(end - start for start, end in group)),
            rng.choice([4, 16, 16, 64]),
        )
        for n, group in enumerate(groups)
    ]


def prices(rng):
    by_hour = [round(rng.random(), 1) for _ in range(7 * 24)]
    return lambda minute: by_hour[minute // 60 % len(by_hour)]


def timed(function, *arguments, **options):
    started = process_time()
    return function(*arguments, **options), process_time() - started


def spread(seconds):
    return f"median {median(seconds):.3f} s, worst {max(seconds):.3f} s"


def mean_price(blocks, price):
    return mean(price(minute) for start, end, _ in blocks for minute in range(start, end))


def speed():
    for fullness in (0.6, 0.9):
        rows = []
        for seed in range(15):
            rng = random.Random(seed)
            _, _, free = calendar(rng, 4)
            tasks, price = planted(rng, free, 50, fullness), prices(rng)
            ours, seconds = timed(place, tasks, free, price=price)
            greedy = earliest_deadline_first(placeable(tasks), free)
            slots = [(at, at + 60) for a, b in free for at in range(a, b - 59, 15)][:200]
            verdicts, asking = timed(Room(tasks, free, ours.blocks).squeezes, slots, Budget(1))
            slot = rng.choice([s for s, no in zip(slots, verdicts, strict=True) if not no])
            less = without(free, [slot])
            again, moving = timed(place, tasks, less, price=price, previous=ours.blocks)
            redone = earliest_deadline_first(placeable(tasks), less)
            rows.append(
                (
                    *(seconds, asking, moving, ours.cheapest),
                    *(len(ours.missing), len(unplaced(tasks, greedy))),
                    *(mean_price(ours.blocks, price), mean_price(greedy, price)),
                    *(len(set(ours.blocks) - set(again.blocks)), len(set(greedy) - set(redone))),
                )
            )
        seconds, asking, moving, proved, *pairs = zip(*rows, strict=True)
        print(f"50 tasks, four weeks, {fullness:.0%} full, {len(rows)} seeds")
        print(f"  placing: {spread(seconds)}; price proved least in {sum(proved)}")
        print(f"  judging 200 slots: {spread(asking)}\n  after a new meeting: {spread(moving)}")
        names = "deadlines missed", "mean price", "blocks moved by a meeting"
        for name, ours, greedy in zip(names, pairs[::2], pairs[1::2], strict=True):
            print(f"  {name}: {mean(ours):.2f}; earliest-deadline-first {mean(greedy):.2f}")


def tight():
    for fullness in (0.9, 1.0):
        ours, greedy, times = [], [], []
        for seed in range(100):
            rng = random.Random(seed)
            _, _, free = calendar(rng, 1)
            tasks = planted(rng, free, 10, fullness)
            placement, seconds = timed(place, tasks, free, price=prices(rng))
            ours.append(len(placement.missing))
            greedy.append(len(unplaced(tasks, earliest_deadline_first(placeable(tasks), free))))
            times.append(seconds)
        print(
            f"{len(times)} weeks of 10 tasks that can all fit, {fullness:.0%} full: {spread(times)}"
        )
        for name, missed in ("Paribus", ours), ("earliest-deadline-first", greedy):
            print(f"  {name}: {sum(missed)} deadlines missed, in {sum(map(bool, missed))} weeks")


def explanation(case):
    """With the time limits of `paribus why-not`."""
    obstacle = case.obstacle(case.obligations, Budget(3))
    return explain_obstacle(case, obstacle, lambda each: 3 if isinstance(each, Task) else 1)


def explain():
    for count, weeks in (10, 1), (50, 4):
        times, sizes, minimal, answered = [], [], 0, 0
        for seed in range(30):
            rng = random.Random(seed)
            setting, meetings, free = calendar(rng, weeks)
            tasks = planted(rng, free, count, 0.95)
            blocks = place(tasks, free, polish_seconds=0).blocks
            slots = [(a, min(b, a + 180)) for a, b in free if b - a >= 60]
            squeezes = Room(tasks, free, blocks).squeezes(slots, Budget(1))
            if harmful := [slot for slot, no in zip(slots, squeezes, strict=True) if no]:
                request = Request((interval_of(rng.choice(harmful)),))
                case = Case(request, [*meetings, *as_placed(tasks, blocks)], setting, blocks)
                try:
                    (conflict, ways), seconds = timed(explanation, case)
                except Undecided:
                    print(f"  seed {seed}: not known")
                    continue
                times.append(seconds)
                sizes.append(len(conflict.members))
                minimal, answered = minimal + conflict.minimal, answered + ways.cheapest
        print(f"{len(times)} deadline conflicts among {count} tasks: {spread(times)}")
        print(
            f"  {minimal} proved minimal (median size {median(sizes)});"
            f" ways out proved cheapest in {answered}"
        )


def scale():
    for count in (50, 500):
        rng = random.Random(0)
        _, _, free = calendar(rng, count * 4 // 50)
        tasks, price = planted(rng, free, count, 0.7), prices(rng)
        placement, seconds = timed(place, tasks, free, price=price)
        less = without(free, [placement.blocks[count // 2].span])
        _, moving = timed(place, tasks, less, price=price, previous=placement.blocks)
        greedy = earliest_deadline_first(placeable(tasks), free)
        print(
            f"{count} tasks: placed in {seconds:.2f} s, {len(placement.missing)} missed, mean price"
            f" {mean_price(placement.blocks, price):.2f} (earliest-deadline-first"
            f" {mean_price(greedy, price):.2f}); after a new meeting {moving:.3f} s"
        )


def agenda():
    """Requests through the services, with three meetings a day and eight tasks due a week."""
    for count in (5, 50, 500):
        rng, weeks = random.Random(0), max(2, count // 8)
        with World(datetime(2027, 3, 1, 8, tzinfo=UTC)) as world:
            computer = world.add(Settings(me="me@example.org", timezone="UTC"), [AGENDA])
            state, now = computer.state("agenda"), world.now
            shift = now.replace(hour=0) - instant_of(MONDAY)
            for meeting in calendar(rng, weeks)[1]:
                start, end = (instant + shift for instant in meeting.span)
                state.calendar.put("work", single_event(meeting.title, start, end, "Meeting"))
            adding = [
                timed(
                    computer.ask, AddTask(title=f"task {n}", hours=rng.randint(2, 8) / 2, due=due)
                )[1]
                for n in range(count)
                for due in [str((now + timedelta(days=rng.randint(3, 7 * weeks))).date())]
            ]
            slots = open_slots(state, [Interval(now, now + timedelta(weeks=5))], 30, now)[:200]
            steps = {
                "judging 200 slots": partial(state.tasks.endangered, slots, now),
                "list": partial(computer.ask, ListTasks()),
                "why-not": partial(computer.ask, WhyNot(start=slots[0].start)),
                "what-if": partial(computer.ask, WhatIf(text="task 1 takes 2 hours more")),
            }
            times = {name: median(timed(step)[1] for _ in range(5)) for name, step in steps.items()}
        figures = ", ".join(f"{name} {1000 * seconds:.1f}" for name, seconds in times.items())
        print(f"{count} tasks, in ms: add {1000 * median(adding[-5:]):.0f}, {figures}")


if __name__ == "__main__":
    place([Task("load the solver", 1, 0, 1)], [(0, 1)])
    for part in speed, tight, explain, scale, agenda:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
