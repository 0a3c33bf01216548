"""An agent for each declared subject, kept across restarts.

Storing an agent costs far more than an observation does. So each is stored now and then, and the
observations since are kept beside it and replayed.
"""

import json

from ...config.refusal import Refusal
from ...daemon.messages.base import Record
from ...daemon.messages.pagoda import DeclareSubject, Observe
from ...daemon.service import Context
from ...daemon.store import Table
lazy from ...learners.pagoda.agent import Agent
lazy from ...learners.pagoda.features import Feature
lazy from ...learners.pagoda.settings import DEFAULT

MOST_SUBJECTS = 100
_REPLAYED = 250
_IN_MEMORY = 8


class Subject(Record):
    declaration: DeclareSubject
    agent: str  # in the learner's JSON form


class Subjects:
    def __init__(self, context: Context) -> None:
        self.store, self.home = context.store, context.home
        self.stored = context.store.table("subjects", Subject)
        self._agents: dict[str, Agent] = {}

    def _recent(self, name: str) -> Table[Observe]:
        return self.store.table(f"observations of {name}", Observe)

    def subject(self, name: str) -> Subject:
        if (subject := self.stored.get(name)) is None:
            raise Refusal(f'No subject is called "{name}". Declare it on pagoda/declare.')
        return subject

    def agent(self, name: str) -> Agent:
        if name not in self._agents:
            agent = Agent.from_json(json.loads(self.subject(name).agent))
            for seen in self._recent(name).values():
                agent.observe(seen.situation, seen.outcome, seen.action, seen.after)
            if len(self._agents) >= _IN_MEMORY:
                del self._agents[next(iter(self._agents))]
            self._agents[name] = agent
        return self._agents[name]

    def declare(self, command: DeclareSubject) -> None:
        declaration = command.model_copy(update={"afresh": False, "history": ()})
        existing = self.stored.get(command.subject)
        if existing and not command.afresh:
            if existing.declaration != declaration:
                raise Refusal(
                    f'"{command.subject}" is declared differently. Set "afresh" to start it again.'
                )
            return
        if not existing and len(self.stored) >= MOST_SUBJECTS:
            raise Refusal(f"There are already {MOST_SUBJECTS} subjects. Forget one first.")
        goal, *features = (Feature(**f.model_dump()) for f in (command.goal, *command.features))
        agent = Agent(features, goal, command.actions, DEFAULT.changed(command.settings))
        agent.teach((h.situation, h.outcome, h.action, h.times) for h in command.history)
        self._save(declaration, agent)
        self._agents.pop(command.subject, None)

    def observe(self, seen: Observe) -> None:
        agent, recent = self.agent(seen.subject), self._recent(seen.subject)
        agent.observe(seen.situation, seen.outcome, seen.action, seen.after)
        recent.put(str(len(recent)), seen)
        if len(recent) >= _REPLAYED:
            self._save(self.subject(seen.subject).declaration, agent)

    def forget(self, name: str) -> None:
        self.subject(name)
        self.stored.delete(name)
        self._clear_recent(name)
        self._agents.pop(name, None)

    def _save(self, declaration: DeclareSubject, agent: Agent) -> None:
        text = json.dumps(agent.to_json(), separators=(",", ":"))
        self.stored.put(declaration.subject, Subject(declaration=declaration, agent=text))
        self._clear_recent(declaration.subject)

    def _clear_recent(self, name: str) -> None:
        recent = self._recent(name)
        for key, _ in recent.items():
            recent.delete(key)
