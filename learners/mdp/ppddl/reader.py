"""Reading PPDDL (Younes and Littman 2004) into a grounded model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..conflicts import conflicts, two_way
from ..effects import parts_of
from ..formulas import FALSE, Literal
from ..model import Action, Model
from .declarations import Declarations
from .instances import Instances, explore
from .syntax import MAX_CHARACTERS, Form, PPDDLError, Warn, parse
from .templates import Templates

# Looking for conflicts takes time in the square of an action's effects.
MAX_CHECKED_EFFECTS = 1000


class Reading(NamedTuple):
    model: Model
    warnings: list[str]  # What was forgiven, and conflicting effects.
    has_goal: bool  # The model's goal is also false when the problem's can never hold.


def read_ppddl(*paths: str | Path) -> Reading:
    """Read a domain file and a problem file, or one file that holds both."""
    texts = []
    for path in dict.fromkeys(map(Path, paths)):
        try:
            # Comments in old files are often not UTF-8; anywhere else the parser objects.
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                texts.append((str(path), file.read(MAX_CHARACTERS + 1)))
        except OSError as error:
            raise PPDDLError(f"{path}: {error.strerror}") from None
    return _read(texts)


def parse_ppddl(text: str, name: str = "ppddl") -> Reading:
    """Read a text that holds a domain and a problem."""
    return _read([(name, text)])


def _read(texts: Sequence[tuple[str, str]]) -> Reading:
    warnings: dict[str, None] = {}
    declared = Declarations(*_definitions(texts, warnings.setdefault), warnings.setdefault)
    return Reading(_ground(declared), list(warnings), bool(declared.sections[":goal"]))


def _definitions(texts: Sequence[tuple[str, str]], warn: Warn) -> tuple[Form, Form]:
    found: dict[str, list[tuple[str, Form]]] = {"domain": [], "problem": []}
    for file, text in texts:
        for form in parse(text, file):
            title = form[1] if form.head == "define" and len(form) > 1 else ""
            if isinstance(title, str) or title.head not in found:
                raise form.error("expected (define (domain …) …) or (define (problem …) …)")
            found[title.head].append((title.word(title.arguments(1)[0]), form))
    for kind, definitions in found.items():
        if not definitions:
            files = " or ".join(file for file, _ in texts)
            raise PPDDLError(f"no (define ({kind} …) …) in {files}: give a {kind} file too")
    problems = [pair for pair in found["problem"] if pair[1].file == found["problem"][-1][1].file]
    name, problem = problems[0]
    if len(problems) > 1:
        warn(problem.at(f"the file has {len(problems)} problems; took the first, {name}"))
    wanted = [item[1:] for item in problem if isinstance(item, Form) and item.head == ":domain"]
    for name, domain in found["domain"]:
        if [name] in wanted:
            return domain, problem
    name, domain = found["domain"][0]
    warn(problem.at(f"the problem does not name the domain {name}"))
    return domain, problem


def _ground(declared: Declarations) -> Model:
    templates = Templates(declared)
    facts = Form("", 0, ["and"])
    for section in declared.sections[":init"]:
        facts.file, facts.line = section.file, section.line
        for item in section[1:]:
            if isinstance(item, Form) and item.head == "=":
                function, number = item.arguments(2)
                name = function if isinstance(function, str) else templates.namer(function, ())()
                templates.numbers.values[name] = templates.number(number, item, ())(())
            else:
                facts.append(_unconditional(item))
    initial = templates.effect(facts, facts, ())
    possible = [name for write in templates.writes if write.value for name in write.atoms([()], 0)]
    certain = {
        templates.namer(fact, ())()
        for fact in facts
        if isinstance(fact, Form) and fact.head in declared.predicates
    }
    schemas = [Instances(schema, templates) for schema in declared.schemas.values()]
    changed = explore(schemas, possible)
    templates.facts.update(certain.difference(changed[False]))
    variables = sorted({*possible, *changed[True]} - templates.facts)
    for value, literals in templates.literals.items():
        literals.update({name: Literal(name, value) for name in variables})
    goal, prize = declared.single(":goal"), declared.single(":goal-reward")
    templates.size, templates.strict = 0, True  # A misspelt goal would quietly be worth nothing.
    earned = templates.number(prize.arguments(1)[0], prize, ())(()) if prize else 0.0
    return Model(
        variables,
        [action for instances in schemas for action in _actions(instances, declared.warn)],
        initial(()),
        templates.condition(goal.arguments(1)[0], goal, ())(()) if goal else FALSE,
        earned * templates.numbers.goal_weight,
    )


def _unconditional(item: Form | str) -> Form | str:
    if isinstance(item, Form):
        if item.head == "when":
            raise item.error("when cannot stand in :init, as there is no earlier state to test")
        for part in item:
            _unconditional(part)
    return item


def _actions(instances: Instances, warn: Warn) -> list[Action]:
    schema = instances.schema
    actions = [
        Action(" ".join((schema.name, *binding)), instances.effect(binding), precondition)
        for binding in sorted(instances.bindings)
        if (precondition := instances.precondition(binding)) is not FALSE
    ]
    for action in actions:
        if len(parts_of(action.effect)) > MAX_CHECKED_EFFECTS and two_way(action.effect):
            warn(schema.source.at(f"({action.name}) has too many effects to check for conflicts"))
            break
        if found := conflicts(action.effect, action.precondition):
            clash = f"({action.name}) can both add and delete ({found[0].variable}); adding wins"
            warn(schema.source.at(clash))
            break
    return actions
