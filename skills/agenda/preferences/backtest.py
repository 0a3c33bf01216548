"""How well the learner would have foretold the user's own calendar."""

from collections.abc import Callable
from datetime import datetime
from statistics import mean, stdev
from zoneinfo import ZoneInfo

from ....config.refusal import Refusal
from ....daemon.messages.base import Message, Progress
from ....daemon.messages.calendars import Occurrence
from ....daemon.messages.preferences import Backtest, BacktestResult, BacktestScore
from ....daemon.outputs import Defer, Job, Outputs, Start
from ....daemon.service import handles
from ....learners.scheduling.wording import counted
from ..state import Agenda
lazy from ....learners.scheduling.taste.backtest import replay
lazy from ....learners.scheduling.taste.history import Diary, lessons
lazy from ....learners.scheduling.taste.model import Taste

_FEWEST = 5


class Replayed(Message):
    ranks: dict[str, list[int]]
    rivals: float  # free times, for the average meeting


class Replay(Job):
    events: list[Occurrence]
    timezone: str
    hours: dict[int, list[tuple[int, int]]]
    meetings: int

    def run(self, report: Callable[[Progress], None]) -> Replayed:
        zone, ranks, sizes = ZoneInfo(self.timezone), dict[str, list[int]](), list[int]()
        found = lessons(self.events, zone, self.hours, self.meetings)
        for trial in replay(Taste(zone, self.hours), found, Diary(self.events, zone, self.hours)):
            if len(sizes) % 25 == 0:
                report(Progress(text="Replaying", done=len(sizes), total=len(found)))
            sizes.append(len(trial.choice.options))
            for method, rank in trial.ranks.items():
                ranks.setdefault(method, []).append(rank)
        if len(sizes) < _FEWEST:
            found_words = counted(len(sizes), "past meeting")
            raise Refusal(f"Your calendars have {found_words} in working hours: too few to replay.")
        return Replayed(ranks=ranks, rivals=mean(sizes))


@handles
def start(agenda: Agenda, command: Backtest, now: datetime) -> Outputs:
    settings, key = agenda.settings, f"backtest-{command.meetings}"
    events = agenda.calendar.history(now, 4 * command.meetings)
    job = Replay(
        events=events, timezone=settings.timezone, hours=settings.hours, meetings=command.meetings
    )
    yield Start(key, job)
    yield Defer(key)


@handles
def finish(agenda: Agenda, result: Replayed, now: datetime) -> Outputs:
    scores = [
        BacktestScore(
            method=method,
            mean_reciprocal_rank=round(mean(1 / rank for rank in ranks), 4),
            standard_error=round(stdev(1 / rank for rank in ranks) / len(ranks) ** 0.5, 4),
            first=round(mean(rank == 1 for rank in ranks), 4),
            top_five=round(mean(rank <= 5 for rank in ranks), 4),
        )
        for method, ranks in result.ranks.items()
    ]
    meetings = len(next(iter(result.ranks.values())))
    lines = [
        f"Ranked the real time of {counted(meetings, 'meeting')}, each among about "
        f"{result.rivals:.0f} free times of its week, before learning from it.",
        f"{'':14} {'first':>6} {'top 5':>6}   mean reciprocal rank",
        *(
            f"{s.method:14} {s.first:6.0%} {s.top_five:6.0%}   "
            f"{s.mean_reciprocal_rank:.3f} ± {s.standard_error:.3f}"
            for s in scores
        ),
    ]
    yield BacktestResult(meetings=meetings, scores=scores, text="\n".join(lines))
