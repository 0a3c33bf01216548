"""Declaring a subject, observing it, and asking what follows or what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from random import Random

from ...config.refusal import Refusal
from ...daemon.messages import pagoda
from ...daemon.messages.base import Reply
from ...daemon.outputs import Outputs
from ...daemon.service import handles
from .subjects import Subjects
lazy from ...learners.pagoda.agent import Agent
lazy from ...learners.pagoda.features import PagodaError


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except PagodaError as error:
        raise Refusal(str(error)) from None


def _theory_of(agent: Agent) -> pagoda.LearnedTheory:
    return pagoda.LearnedTheory(
        rules=[pagoda.LearnedRule(**rule._asdict()) for rule in agent.theory.rules()],
        observations=agent.learner.observations,
        goals=agent.goals,
        text=agent.describe() or "Nothing has been observed yet.",
    )


@handles
def declare(subjects: Subjects, command: pagoda.DeclareSubject, now: datetime) -> Outputs:
    with _refusing():
        subjects.declare(command)
        yield _theory_of(subjects.agent(command.subject))


@handles
def observe(subjects: Subjects, command: pagoda.Observe, now: datetime) -> None:
    with _refusing():
        subjects.observe(command)


@handles
def predict(subjects: Subjects, query: pagoda.Predict, now: datetime) -> Outputs:
    with _refusing():
        agent = subjects.agent(query.subject)
        chances = agent.predict(query.situation, query.action)
        rules = agent.reasons(query.situation, query.action)
    if not agent.learner.observations:
        raise Refusal(f'Nothing has been observed of "{query.subject}" yet.')
    yield pagoda.Prediction(
        outcome=agent.classify(query.situation, query.action, query.balanced),
        chances=sorted(chances.items(), key=lambda chance: -chance[1]),
        rules=[pagoda.LearnedRule(**rule._asdict()) for rule in rules],
        text="\n".join(rule.text for rule in rules),
    )


@handles
def choose(subjects: Subjects, query: pagoda.ChooseAction, now: datetime) -> Outputs:
    with _refusing():
        agent = subjects.agent(query.subject)
        if query.explore:
            seed = subjects.subject(query.subject).declaration.seed
            action = agent.act(query.situation, Random(f"{seed} {agent.learner.observations}"))
        else:
            action = agent.actions[int(agent.expected_utilities(query.situation).argmax())]
        chances = agent.predict(query.situation, action)
    outcome = max(chances, key=chances.__getitem__)
    yield pagoda.ChosenAction(action=action, outcome=outcome, text=str(action))


@handles
def show(subjects: Subjects, query: pagoda.GetTheory, now: datetime) -> Outputs:
    with _refusing():
        yield _theory_of(subjects.agent(query.subject))


@handles
def list_all(subjects: Subjects, query: pagoda.ListSubjects, now: datetime) -> Outputs:
    names = [name for name, _ in subjects.stored.items()]
    yield pagoda.Subjects(subjects=names, text="\n".join(names) or "No subject is declared.")


@handles
def forget(subjects: Subjects, command: pagoda.ForgetSubject, now: datetime) -> Outputs:
    subjects.forget(command.subject)
    yield Reply(text=f'Forgot "{command.subject}".')
