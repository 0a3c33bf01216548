"""Which features the agent predicts and plans with, and how finely (section 9.1).

A feature is worth what figure 4.2 says, plus a share of the worth of each goal that it helps to
predict. It costs in proportion to the situations it adds, as a share of the ticks lived. This is
equation 4.3, with the cost that the thesis leaves out.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from .counts import Evidence, fingerprints
from .features import Feature, Ints, members
from .frame import Frame
from .goals import goal_value
from .growth import grow
from .settings import Settings
from .theory import Theory

MOST_BANDS = 7
MOST_SITUATIONS = 1200
TEST_COST = 4.0  # in natural logs, for a test in the theory of a sensor
UNCHANGED = "(unchanged)"


class Focus:
    """The features that matter, and for each the code that stands for each of its codes."""

    def __init__(
        self, frame: Frame, goals: Sequence[int], bands: Mapping[int, Sequence[int]]
    ) -> None:
        self.frame, self.goals = frame, list(goals)
        self.bands = {column: list(codes) for column, codes in bands.items()}
        whole = {frame.action, frame.outcome}
        shown = self.bands | {frame.next[goal]: self.bands[goal] for goal in goals}
        self._lookup = np.concatenate(
            [
                range(unknown + 1)
                if column in whole
                else shown.get(column, [unknown] * (unknown + 1))
                for column, unknown in enumerate(frame.language.unknown)
            ]
        )

    @classmethod
    def on_everything(cls, frame: Frame, goals: Sequence[int]) -> Focus:
        unknown = frame.language.unknown
        return cls(frame, goals, {c: range(unknown[c] + 1) for c in frame.present})

    def view(self, ticks: Ints) -> Ints:
        seen: Ints = self._lookup[ticks + self.frame.language.offsets]
        return seen

    def situations(self, ticks: Ints) -> Ints:
        """The ticks as the planner knows them, before anything is done."""
        seen, frame = self.view(ticks), self.frame
        seen[:, frame.outcome :] = frame.blank[frame.outcome :]
        seen[:, frame.action] = frame.blank[frame.action]
        return seen

    @property
    def predicted(self) -> list[int]:
        """The columns that theories predict, in order. Each may depend on those before it."""
        sensors = (self.frame.next[goal] for goal in self.goals)
        return list(dict.fromkeys([self.frame.outcome, *sensors]))

    def inputs(self, target: int) -> list[int]:
        earlier = self.predicted[: self.predicted.index(target)]
        return [*dict.fromkeys([self.frame.action, *self.bands, *earlier])]


def sensor_of(frame: Frame, target: int) -> int:
    return next(sensor for sensor, column in frame.next.items() if column == target)


def goal_feature(frame: Frame, target: int) -> Feature:
    """What a theory of this column predicts. "Unchanged" saves a rule for each value."""
    feature = frame.language.features[target]
    return (
        frame.goal
        if target == frame.outcome
        else Feature(feature.name, (*feature.values, UNCHANGED))
    )


def lesson(frame: Frame, ticks: Evidence, target: int, inputs: Sequence[int]) -> Evidence:
    """What some ticks say of one column, given only the inputs."""
    known = ticks.rows[:, target] != frame.blank[target]
    rows = ticks.rows[known]
    outcomes = rows[:, target]
    if target != frame.outcome:
        unchanged = outcomes == rows[:, sensor_of(frame, target)]
        outcomes = np.where(unchanged, frame.blank[target], outcomes)
    shown = np.tile(frame.blank, (len(rows), 1))
    shown[:, inputs] = rows[:, inputs]
    return Evidence(shown, outcomes, ticks.weights[known])


def choose_focus(
    frame: Frame, ticks: Evidence, utility: Theory, spread: float, settings: Settings
) -> Focus:
    """Adopt features one at a time, best first, while they are worth more than they cost."""
    language = frame.language
    candidates = [column for column in frame.present if column != frame.action]
    bands = {column: _bands(frame, column, ticks, utility) for column in candidates}
    banded = ticks._replace(rows=Focus(frame, frame.sensors, bands).view(ticks.rows))
    worth = dict.fromkeys(candidates, 0.0)
    for column in set(utility.structure.columns) - {frame.action}:
        worth[column] = max(0.0, goal_value(utility, language.features[column].name))

    def credit_causes(target: int, value: float) -> None:
        evidence = lesson(frame, banded, target, frame.present)
        if len(evidence.rows):
            shares = grow(language, evidence, dict.fromkeys(frame.present, TEST_COST)).shares
            for column in shares.keys() - {frame.action}:
                worth[column] += value * shares[column]

    def situations(columns: list[int]) -> int:
        return len(np.unique(fingerprints(banded.rows[:, columns])))

    def needs(column: int | None) -> list[int]:
        if column is None or column in adopted or column == frame.action:
            return []
        return [*needs(frame.source(column)), column]

    def adopt(columns: list[int]) -> None:
        for column in columns:
            adopted.append(column)
            if frame.next.get(column, frame.outcome) != frame.outcome:
                credit_causes(frame.next[column], min(spread, max(worth[c] for c in columns)))

    adopted: list[int] = []
    credit_causes(frame.outcome, spread)
    for name in settings.goals:
        adopt(needs(language.column(name)))
    while True:
        now, profits = max(1, situations(adopted)), {}
        for column in candidates:
            if worth[column] > 0 and column not in adopted:
                then = situations(adopted + needs(column))
                cost = settings.goal_cost * spread * (then - now) / ticks.weights.sum()
                if then <= MOST_SITUATIONS and worth[column] > cost:
                    profits[column] = worth[column] / (cost + 1e-9)
        if not profits:
            goals = sorted((c for c in adopted if c in frame.sensors), key=lambda c: -worth[c])
            return Focus(frame, goals, {column: bands[column] for column in sorted(adopted)})
        adopt(needs(max(profits, key=profits.__getitem__)))


def _bands(frame: Frame, column: int, ticks: Evidence, utility: Theory) -> list[int]:
    """Pool the levels of a fine sensor, keeping the thresholds on which utility depends most."""
    column = frame.copies.get(column, column)
    feature = frame.language.features[column]
    counts = np.bincount(ticks.rows[:, column], ticks.weights, feature.unknown + 1)[:-1]
    if (
        not feature.ordered
        or feature is frame.goal
        or feature == frame.goal
        or np.count_nonzero(counts) <= MOST_BANDS
    ):
        return list(range(feature.unknown + 1))
    utilities = utility.distributions() @ frame.goal.numbers
    stakes = utility.counts.sum(axis=1) * np.abs(utilities - utilities[0])
    thresholds = np.zeros(feature.unknown)
    for context, stake in zip(utility.structure.contexts, stakes, strict=True):
        allowed = frame.language.allowed(context, column)
        edges = (allowed ^ allowed << 1) & feature.span(1, feature.unknown - 1)
        thresholds[members(edges)] += stake
    cuts = {0, *(int(code) for code in np.argsort(-thresholds)[:2] if thresholds[code])}
    quarters = np.searchsorted(np.cumsum(counts), counts.sum() * np.array([0.25, 0.5, 0.75]))
    cuts.update((quarters + 1).tolist())
    lowest = [max(cut for cut in cuts if cut <= code) for code in range(feature.unknown)]
    return [*lowest, feature.unknown]
