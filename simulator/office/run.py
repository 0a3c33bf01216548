"""One office, run twice: with the assistants, and with the baseline."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from statistics import fmean, median

from ...learners.scheduling.intervals import Interval, weekly_spans
from ..world import World
from .assisted import AssistedOffice
from .measures import Regrets, Request
from .network import FaultyBus
from .routine import Office, Setup
from .staff import HOURS, START


@dataclass(frozen=True)
class Report:
    """docs/office.md defines each figure."""

    regret: float
    baseline_regret: float
    worst_off: float
    baseline_worst_off: float
    meetings: int
    unbooked: int
    baseline_unbooked: int
    median_rounds: float
    mean_rounds: float
    median_hours_to_agree: float
    mean_hours_to_agree: float
    questions: int
    questions_missed: int
    preference_questions: int
    reminders: int
    tasks: int
    missed_deadlines: int
    double_bookings: int
    packets: int
    parked: int
    cpu_seconds: float
    regret_by_week: list[float]
    baseline_regret_by_week: list[float]
    effort_by_week: dict[str, list[float]]
    regret_by_person: dict[str, float]
    baseline_regret_by_person: dict[str, float]


def run_office(setup: Setup, each_week: Callable[[int], None] = lambda week: None) -> Report:
    baseline = Office(setup)
    baseline.run()
    bus = FaultyBus(setup.faults, Random(setup.seed))
    with World(START, bus) as world:
        bus.clock = world.clock
        office = AssistedOffice(setup, world)
        began = time.process_time()
        office.run(each_week)
        seconds = time.process_time() - began
        parked = sum(len(computer.parked()) for computer in world.computers)
    requests, counts = office.requests, office.counts
    ours, theirs = Regrets.of(requests), Regrets.of(baseline.requests)
    rounds = [request.rounds for request in requests if request.ended] or [0]
    hours = [_working_hours(request) for request in requests if request.booked] or [0]
    return Report(
        regret=ours.mean,
        baseline_regret=theirs.mean,
        worst_off=ours.worst_off,
        baseline_worst_off=theirs.worst_off,
        meetings=len(requests),
        unbooked=sum(request.booked is None for request in requests),
        baseline_unbooked=sum(request.booked is None for request in baseline.requests),
        median_rounds=median(rounds),
        mean_rounds=fmean(rounds),
        median_hours_to_agree=median(hours),
        mean_hours_to_agree=fmean(hours),
        questions=counts["questions"],
        questions_missed=counts["questions missed"],
        preference_questions=counts["preference questions"],
        reminders=sum(request.reminders for request in requests),
        tasks=counts["tasks"],
        missed_deadlines=counts["missed deadlines"],
        double_bookings=sum(person.double_bookings for person in office.staff),
        packets=bus.packets,
        parked=parked,
        cpu_seconds=seconds,
        regret_by_week=ours.by_week,
        baseline_regret_by_week=theirs.by_week,
        effort_by_week=_effort_by_week(requests),
        regret_by_person=ours.by_person,
        baseline_regret_by_person=theirs.by_person,
    )


def _effort_by_week(requests: list[Request]) -> dict[str, list[float]]:
    windows = sorted({request.window for request in requests})
    weeks = [[request for request in requests if request.window == window] for window in windows]
    return {
        "working hours to agree": [fmean(map(_working_hours, week)) for week in weeks],
        "rounds": [fmean(request.rounds for request in week) for week in weeks],
        "questions": [fmean(request.questions for request in week) for week in weeks],
    }


def _working_hours(request: Request) -> float:
    taken = Interval(request.asked, request.ended or request.window.end)
    return sum(span.minutes for span in weekly_spans(HOURS, taken, request.people[0].zone)) / 60
