"""The whole agent: it learns a theory of utility, adopts further goals, plans and explores."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any, Self

import numpy as np

from .counts import Counts, Evidence, fingerprints
from .curiosity import Curiosity
from .features import Feature, Floats, Ints, PagodaError, Value, members
from .focus import Focus, choose_focus, goal_feature, lesson
from .frame import Frame, Latch
from .internal_states import describe, find_latch, hidden_states
from .learner import Learner
from .planner import Model, Plan
from .settings import DEFAULT, Settings
from .theory import Rule, Theory

Situation = Mapping[str, Value | None]
FORMAT = 1
LARGEST_UTILITY = 1e12
GOAL_CAUTION = 2.5  # the theories of sensors have much to explain, and no need to explain it all
STORY = 2000  # the latest ticks, kept in order, in which to look for a hidden state
REVIEW = 1.4  # goals are reviewed each time the agent's experience grows by this factor
REPLAN = 0.04  # and the plan is made again each time it grows by this share


class Agent:
    """PAGODA (section 7.1). Without actions it only predicts its goal.

    With actions, the goal's values are utilities. An observation that says what was sensed
    `after` it is a step in a sequence, and lets the agent remember and look ahead.
    """

    def __init__(
        self,
        sensors: Sequence[Feature],
        goal: Feature,
        actions: Sequence[Value] = (),
        settings: Settings = DEFAULT,
    ) -> None:
        self.sensors, self.goal, self.actions = tuple(sensors), goal, tuple(actions)
        self.settings = settings
        self.utilities = np.array(goal.numbers if actions else [])
        if np.abs(self.utilities).max(initial=0) > LARGEST_UTILITY:
            raise PagodaError(f"a utility must lie within ±{LARGEST_UTILITY:g}")
        frame = self.frame = Frame(sensors, goal, actions, settings.memory if actions else 0)
        self.learner = Learner(frame.language, goal, settings, frame.present, frame.memories)
        self.ticks = Counts(len(frame.blank), settings.horizon)
        self.curiosity = Curiosity(frame, settings)
        self.memories = frame.blank[frame.memories]
        self.story: deque[list[int]] = deque(maxlen=STORY)
        self.reviewed_at = 0
        self._plan: Plan | None = None
        self._planned_at = 0
        named = list(map(frame.language.column, settings.goals))
        if not set(named) <= {*frame.sensors, *frame.memories}:
            raise PagodaError("only features and memories of them can be goals")
        goals = [column for column in named if column in frame.sensors]
        if goal.name in frame.language.columns:
            goals.append(self._sensor(goal.name))
        self._attend(Focus.on_everything(frame, goals))

    def _sensor(self, name: str) -> int:
        if self.frame.language.columns.get(name) not in self.frame.sensors:
            raise PagodaError(f"there is no feature called {name!r:.40}")
        return self.frame.language.columns[name]

    def _tick(self, situation: Situation, action: Value | None = None) -> Ints:
        frame, tick = self.frame, self.frame.blank.copy()
        for name, value in situation.items():
            column = self._sensor(name)
            tick[column] = self.sensors[column].code(value)
        if action is not None and not self.actions:
            raise PagodaError("no actions were declared")
        tick[frame.action] = frame.language.features[frame.action].code(action)
        tick[frame.memories] = self.memories
        return tick

    def observe(
        self,
        situation: Situation,
        outcome: Value,
        action: Value | None = None,
        after: Situation | None = None,
    ) -> None:
        frame, code = self.frame, self.learner.outcome_code(outcome)
        if self.actions and action is None:
            raise PagodaError("an observation must say which action was taken")
        tick = self._tick(situation, action)
        sensed = None if after is None else self._tick(after)
        self.learner.observe_row(tuple(tick.tolist()), code)
        if not self.actions:
            return
        same = sensed is not None and bool((sensed == tick)[: frame.action].all())
        self.curiosity.note(tick, self._key(tick), float(self.utilities[code]), same)
        if sensed is None:
            self.memories = frame.blank[frame.memories]
            self.story.clear()
            return
        tick[list(frame.next.values())] = sensed[list(frame.next)]
        tick[frame.outcome] = code
        self.memories = frame.advanced(tick[None])[0, frame.memories]
        self.ticks.add(tuple(tick.tolist()), code)
        if frame.hidden is not None and not frame.latch:
            self.story.append(tick.tolist())
        self._learn_goals(tick)

    def teach(self, observations: Iterable[tuple[Situation, Value, Value | None, int]]) -> None:
        """Take separate observations at once, as (situation, outcome, action, how many times)."""
        rows, outcomes, weights = [], [], []
        for situation, outcome, action, times in observations:
            rows.append(self._tick(situation, action))
            outcomes.append(self.learner.outcome_code(outcome))
            weights.append(times)
        if rows:
            self.learner.teach(Evidence(*map(np.array, (rows, outcomes, weights))))

    def _learn_goals(self, tick: Ints) -> None:
        age = self.learner.observations
        if self.settings.adopt_goals and age >= REVIEW * self.reviewed_at + 10:
            self.reviewed_at = age
            self._seek_hidden_state()
            ticks, utility = self.ticks.evidence(), self.theory
            self._attend(
                choose_focus(self.frame, ticks, utility, self.curiosity.spread, self.settings)
            )
            seen = ticks._replace(rows=self.focus.view(ticks.rows))
            for target, learner in self.goal_learners.items():
                learner.teach(lesson(self.frame, seen, target, learner.usable).merged())
            return
        one = np.ones(1, dtype=np.int64)
        seen = Evidence(self.focus.view(tick[None]), one, one)
        for target, learner in self.goal_learners.items():
            rows, outcomes, _ = lesson(self.frame, seen, target, learner.usable)
            if len(rows):
                learner.observe_row(tuple(rows[0].tolist()), int(outcomes[0]))

    def _seek_hidden_state(self) -> None:
        """If there is one, learn again from the story, because the counts know nothing of it."""
        frame, ticks = self.frame, np.array(self.story)
        frame.latch = frame.latch or (find_latch(frame, ticks, self.theory) if self.story else None)
        if not (frame.latch and self.story):
            return
        self.story.clear()
        ticks[:, frame.hidden] = hidden_states(frame, ticks, frame.latch)
        self.memories = frame.advanced(ticks[-1:])[0, frame.memories]
        self.ticks = Counts(len(frame.blank), self.settings.horizon)
        self.learner.counts = Counts(len(frame.blank), self.settings.horizon)
        unknown = frame.language.unknown[frame.outcome :]
        for tick in ticks.tolist():
            self.ticks.add(tuple(tick), tick[frame.outcome])
            self.learner.counts.add((*tick[: frame.outcome], *unknown), tick[frame.outcome])
        self.learner.revise()

    def _attend(self, focus: Focus) -> None:
        """Start afresh a learner for each goal of this focus."""
        self.focus, self._plan = focus, None
        settings = replace(self.settings, uniformities=(), shift_bias=False)
        targets = focus.predicted[1:]
        if settings.adopt_goals:
            # Utility is learned again over just the features that the planner can foresee.
            targets = focus.predicted
            settings = replace(settings, effort=0, patience=0.1, caution=GOAL_CAUTION, bold=False)
        self.goal_learners = {
            target: Learner(
                self.frame.language,
                goal_feature(self.frame, target),
                settings,
                focus.inputs(target),
            )
            for target in targets
        }

    def _key(self, tick: Ints) -> int:
        return int(fingerprints(self.focus.situations(tick[None]))[0])

    @property
    def theory(self) -> Theory:
        return self.learner.theory

    @property
    def goals(self) -> list[str]:
        """The sensors that the agent predicts and the memories that it plans with."""
        columns = self.focus.bands if self.reviewed_at else self.focus.goals
        return [self.frame.language.features[column].name for column in columns]

    def predict(self, situation: Situation, action: Value | None = None) -> dict[Value, float]:
        chances = self.theory.infer(self._rules_for(situation, action))
        return dict(zip(self.goal.values, chances.tolist(), strict=True))

    def classify(
        self, situation: Situation, action: Value | None = None, balanced: bool = False
    ) -> Value:
        """The likeliest outcome or, with `balanced`, the best guess if rare ones matter as much."""
        (code,) = self.learner.classify(self._tick(situation, action)[None], balanced).tolist()
        return self.goal.values[int(code)]

    def reasons(self, situation: Situation, action: Value | None = None) -> list[Rule]:
        """The rules from which `predict` answers."""
        return list(map(self.theory.rule, members(self._rules_for(situation, action))))

    def describe(self) -> str:
        return describe(self.theory, self.frame)

    def _rules_for(self, situation: Situation, action: Value | None) -> int:
        return self.theory.rules_for(tuple(self._tick(situation, action).tolist()))

    def expected_utilities(self, situation: Situation) -> Floats:
        """For each action, looking as far ahead as the settings and the observations allow."""
        if not self.actions:
            raise PagodaError("no actions were declared")
        settings, tick = self.settings, self._tick(situation)
        theories = {target: learner.theory for target, learner in self.goal_learners.items()}
        if not self.ticks.total or (settings.adopt_goals and not self.reviewed_at):
            ticks = np.tile(tick, (len(self.actions), 1))
            ticks[:, self.frame.action] = range(len(self.actions))
            at_once: Floats = self.theory.predict_rows(ticks) @ self.utilities
            return at_once
        model = Model(self.focus, {self.frame.outcome: self.theory} | theories)
        here = self.focus.situations(tick[None])[0]
        if not settings.adopt_goals:
            near = model.reachable(here, settings.lookahead)
            return Plan(model, near, settings.lookahead, settings.discount).utilities(here)
        age = self.learner.observations
        if self._plan is None or age > self._planned_at + 3 + REPLAN * self.ticks.total:
            met = self.focus.situations(self.ticks.evidence().rows)
            met = met[np.unique(fingerprints(met), return_index=True)[1]]
            # Novelty wears off at once, but a plan would collect it at every step.
            bonus = self.curiosity.novelty(met) * (1 - settings.discount)
            self._plan = Plan(
                model, met, settings.lookahead, settings.discount, bonus, self.ticks.evidence()
            )
            self._planned_at = age
        return self._plan.utilities(here)

    def act(self, situation: Situation, random: Random) -> Value:
        """The action to take, which is sometimes an experiment."""
        worth = self.expected_utilities(situation)
        if random.random() < self.settings.randomness:
            return random.choice(self.actions)
        tick = self._tick(situation)
        if self.ticks.total:
            horizon = sum(self.settings.discount**step for step in range(self.settings.lookahead))
            worth = worth + self.curiosity.doubts(
                self._key(tick), float(worth.max()), horizon, random
            )
        worth = worth + self.curiosity.appeal(tick)
        best = np.flatnonzero(worth >= worth.max() - 1e-9).tolist()
        return self.actions[random.choice(best)]

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "sensors": [sensor.to_json() for sensor in self.sensors],
            "goal": self.goal.to_json(),
            "actions": list(self.actions),
            "settings": self.settings.to_json(),
            "learner": self.learner.state(),
            "ticks": self.ticks.to_json(),
            "curiosity": self.curiosity.state(),
            "memories": self.memories.tolist(),
            "story": list(self.story),
            "latch": self.frame.latch,
            "reviewed_at": self.reviewed_at,
            "goals": self.focus.goals,
            "bands": [[column, codes] for column, codes in self.focus.bands.items()],
            "goal_learners": [learner.state() for learner in self.goal_learners.values()],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        try:
            if data["format"] != FORMAT:
                raise PagodaError(f"this agent is in format {data['format']}, not {FORMAT}")
            sensors = [Feature.from_json(sensor) for sensor in data["sensors"]]
            settings = DEFAULT.changed(data["settings"])
            agent = cls(sensors, Feature.from_json(data["goal"]), data["actions"], settings)
            agent.learner.restore(data["learner"])
            agent.ticks = Counts(len(agent.frame.blank), settings.horizon, data["ticks"])
            agent.curiosity.restore(data["curiosity"])
            agent.memories = np.array(data["memories"], dtype=np.int64)
            agent.story.extend(data["story"])
            agent.frame.latch = Latch(*data["latch"]) if data["latch"] else None
            agent.reviewed_at = data["reviewed_at"]
            agent._attend(Focus(agent.frame, data["goals"], dict(data["bands"])))
            for learner, state in zip(
                agent.goal_learners.values(), data["goal_learners"], strict=True
            ):
                learner.restore(state)
        except (KeyError, TypeError, IndexError) as error:
            raise PagodaError(f"this is not a stored agent: {error!r}") from error
        return agent
