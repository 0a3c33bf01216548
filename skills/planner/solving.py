"""Submitting, revising and cancelling. The solving itself is a job for a worker process."""

import json
import os
import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from ...config.refusal import Refusal
from ...daemon.messages.base import Failure, Message, Progress, Reply
from ...daemon.messages.lifecycle import JobFailed
from ...daemon.messages.planner import (
    CancelSolving,
    ForgetModel,
    ModelForgotten,
    PlanSummary,
    PolicyComputed,
    Problem,
    ReviseModel,
    SolvingFailed,
    SubmitModel,
)
from ...daemon.outputs import Answer, Cancel, Defer, Job, Outputs, Start, Wake
from ...daemon.service import handles
from .state import Plan, Planner, Version, refusing_mistakes
lazy from ...learners import mdp
lazy from ...learners.mdp import action_from_json, forms, wording

MAX_MODELS = 1000
MAX_SOLVING = 8
# A policy with more values and choices than this goes to a file, not through the daemon's loop.
MAX_INLINE_ENTRIES = 20_000
REPORT_SECONDS = 0.5
KEY = "solve/"


class ModelSolved(Message):
    name: str
    summary: PlanSummary
    policy: str | None


class TidyPolicies(Message):
    """Files are removed in a later transaction than their plans, which may yet roll back."""


class SolveModel(Job):
    name: str
    draft: Version
    start: str | None
    memory: int
    file: Path

    def run(self, report: Callable[[Progress], None]) -> ModelSolved:
        reported = time.monotonic()

        def progress(text: str) -> None:
            nonlocal reported
            if time.monotonic() - reported > REPORT_SECONDS:
                reported = time.monotonic()
                report(Progress(text=text))

        problem = self.draft.problem
        with refusing_mistakes():
            criterion = forms.criterion_from_json(
                {
                    "name": problem.criterion,
                    "discount": problem.discount,
                    "horizon": problem.horizon,
                }
            )
            model, warnings = self.draft.build()
            policy = mdp.solve(
                model,
                criterion,
                mdp.Budget(problem.tolerance, self.memory, progress=progress),
                whole=problem.whole,
                start=mdp.Policy.from_json(json.loads(self.start)) if self.start else None,
            )
        inline = (
            policy.values.size + policy.choices.size + len(policy.actions) <= MAX_INLINE_ENTRIES
        )
        if not inline:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.file.open("wb") as file:
                policy.save(file)
                file.flush()
                os.fsync(file.fileno())
        summary = PlanSummary(
            name=self.name,
            solving=False,
            value=policy.value,
            error=policy.error,
            states=len(policy.values),
            warnings=warnings[:100],
            text=wording.describe_value(policy),
        )
        text = json.dumps(policy.to_json()) if inline else None
        return ModelSolved(name=self.name, summary=summary, policy=text)


@handles
def submit(planner: Planner, command: SubmitModel, now: datetime) -> Outputs:
    if (command.model is None) == (command.ppddl is None):
        raise Refusal("Give either a model or a PPDDL text.")
    if command.name not in planner.plans and len(planner.plans) >= MAX_MODELS:
        raise Refusal(f"The planner holds {MAX_MODELS:,} models, its limit. Forget one first.")
    problem = Problem(**{field: getattr(command, field) for field in Problem.model_fields})
    yield from _solve(planner, command, Version(token=planner.context.new_id(), problem=problem))


@handles
def revise(planner: Planner, command: ReviseModel, now: datetime) -> Outputs:
    last = planner.pending.get(command.name) or planner.plan(command.name).version
    with refusing_mistakes():
        revisions = last.revisions | {action_from_json(form).name: form for form in command.actions}
    version = Version(token=planner.context.new_id(), problem=last.problem, revisions=revisions)
    if command.name in planner.pending and last.problem.model is not None:
        with refusing_mistakes():  # A faulty revision must not take the earlier ones down with it.
            version.build()[0].check()
    yield from _solve(planner, command, version)


def _solve(planner: Planner, command: SubmitModel | ReviseModel, version: Version) -> Outputs:
    name = command.name
    if name not in planner.pending and len(planner.pending) >= MAX_SOLVING:
        raise Refusal(f"{MAX_SOLVING} models are being solved, the limit. Wait, or cancel one.")
    if isinstance(command, SubmitModel):
        planner.drop_pending(name)
        yield Answer(KEY + name, Failure(error=f"Another model was submitted as {name!r}."))
    planner.pending.put(name, version)
    plan = planner.plans.get(name)
    job = SolveModel(
        name=name,
        draft=version,
        start=plan.policy if plan else None,
        memory=planner.settings.planner.memory_mb * 2**20,
        file=planner.folder / version.token,
    )
    yield Start(KEY + name, job)
    yield Defer(KEY + name) if command.wait else planner.summary(name)


@handles
def keep(planner: Planner, solved: ModelSolved, now: datetime) -> Outputs:
    version = planner.pending.get(solved.name)
    assert version and solved.summary.value is not None
    planner.plans.put(
        solved.name, Plan(version=version, summary=solved.summary, policy=solved.policy)
    )
    yield from _settle(planner, solved.name, now)
    yield PolicyComputed(name=solved.name, value=solved.summary.value)
    yield solved.summary


@handles
def give_up(planner: Planner, failed: JobFailed, now: datetime) -> Outputs:
    if failed.key.startswith(KEY):
        name = failed.key.removeprefix(KEY)
        yield from _settle(planner, name, now)
        yield SolvingFailed(name=name, error=failed.error)


@handles
def cancel(planner: Planner, command: CancelSolving, now: datetime) -> Outputs:
    yield from _stop(planner, command.name, now)
    yield planner.summary(command.name)


@handles
def forget(planner: Planner, command: ForgetModel, now: datetime) -> Outputs:
    yield from _stop(planner, command.name, now)
    planner.plans.delete(command.name)
    yield ModelForgotten(name=command.name)
    yield Reply(text=f"Forgot {command.name!r}.")


def _stop(planner: Planner, name: str, now: datetime) -> Outputs:
    if name not in planner.pending:
        planner.plan(name)  # Refuses a name that is not known.
    yield Cancel(KEY + name)
    yield Answer(KEY + name, Failure(error=f"Solving {name!r} was cancelled."))
    yield from _settle(planner, name, now)


def _settle(planner: Planner, name: str, now: datetime) -> Outputs:
    planner.drop_pending(name)
    if planner.folder.exists():
        yield Wake("tidy-policies", now, TidyPolicies())


@handles
def tidy(planner: Planner, message: TidyPolicies, now: datetime) -> None:
    versions = [*planner.pending.values(), *(plan.version for plan in planner.plans.values())]
    tokens = {version.token for version in versions}
    for file in planner.folder.glob("*"):
        if file.name not in tokens:
            file.unlink(missing_ok=True)
