"""What a domain and a problem declare, before anything is grounded."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from .syntax import Form, Warn, typed_list

DOMAIN_SECTIONS = {":requirements", ":types", ":constants", ":predicates", ":functions", ":action"}
PROBLEM_SECTIONS = {
    ":domain",
    ":requirements",
    ":objects",
    ":init",
    ":goal",
    ":goal-reward",
    ":metric",
}
REQUIREMENTS = {
    ":strips",
    ":typing",
    ":equality",
    ":negative-preconditions",
    ":disjunctive-preconditions",
    ":existential-preconditions",
    ":universal-preconditions",
    ":quantified-preconditions",
    ":conditional-effects",
    ":probabilistic-effects",
    ":rewards",
    ":fluents",
    ":numeric-fluents",
    ":action-costs",
    ":adl",
    ":mdp",
}

Objects = dict[str, None]  # An ordered set.
Parameter = tuple[str, Objects]  # A variable, and what it ranges over.


class Schema(NamedTuple):
    name: str
    parameters: list[Parameter]
    precondition: Form | str
    effect: Form | str
    source: Form


class Declarations:
    def __init__(self, domain: Form, problem: Form, warn: Warn) -> None:
        self.warn = warn
        self.sections: dict[str, list[Form]] = defaultdict(list)
        for definition, allowed in ((domain, DOMAIN_SECTIONS), (problem, PROBLEM_SECTIONS)):
            for section in map(definition.form, definition[2:]):
                if section.head not in allowed:
                    raise section.error(f"({section.head} …) is not supported here")
                self.sections[section.head].append(section)
        for section in self.sections[":requirements"]:
            for name in map(section.word, section[1:]):
                if name not in REQUIREMENTS:
                    warn(section.at(f"ignored the unknown requirement {name}"))
        self._subtypes: dict[str, list[str]] = {"object": []}
        for section in self.sections[":types"]:
            for name, kinds in typed_list(section, 1, warn):
                self._subtypes.setdefault(name, [])
                for kind in kinds:
                    self._subtypes.setdefault(kind, []).append(name)
        self.objects: dict[str, set[str]] = {}  # Each with the types that it is declared to have.
        for section in self.sections[":constants"] + self.sections[":objects"]:
            for name, kinds in typed_list(section, 1, warn):
                self.objects.setdefault(name, {"object"}).update(self._known(kinds, section))
        self._members = cache(self._find_members)
        self.predicates = self._arities(":predicates")
        self.functions = self._arities(":functions")
        self.schemas: dict[str, Schema] = {}
        for schema in map(self._schema, self.sections[":action"]):
            name = schema.name
            while name in self.schemas:
                name += f"_{len(self.schemas) + 1}"
            if name != schema.name:
                warn(schema.source.at(f"a second action is named {schema.name}; called it {name}"))
            self.schemas[name] = schema._replace(name=name)

    def single(self, name: str) -> Form | None:
        found = self.sections[name]
        if len(found) > 1:
            raise found[1].error(f"a second {name}")
        return found[0] if found else None

    def parameters(self, form: Form) -> list[Parameter]:
        found: dict[str, Objects] = {}
        for name, kinds in typed_list(form, 0, self.warn):
            if not name.startswith("?"):
                raise form.error(f"expected a variable such as ?{name}, not {name}")
            if name in found:
                raise form.error(f"{name} is listed twice")
            found[name] = self._members(self._known(kinds, form))
        return list(found.items())

    def _known(self, kinds: tuple[str, ...], form: Form) -> tuple[str, ...]:
        for kind in kinds:
            if kind not in self._subtypes:
                self._subtypes[kind] = []
                self.warn(form.at(f"the type {kind} is not declared"))
        return kinds

    def _find_members(self, kinds: tuple[str, ...]) -> Objects:
        below, pending = set(), list(kinds)
        while pending:
            if (kind := pending.pop()) not in below:
                below.add(kind)
                pending += self._subtypes[kind]
        return {name: None for name, own in self.objects.items() if not below.isdisjoint(own)}

    def _arities(self, name: str) -> dict[str, int]:
        arities = {}
        for section in self.sections[name]:
            for item in section[1:]:
                if isinstance(item, Form):
                    arities[item.head] = len(typed_list(item, 1, self.warn))
                elif name == ":predicates":
                    self.warn(section.at(f"read {item} as ({item})"))
                    arities[item] = 0
        return arities

    def _schema(self, form: Form) -> Schema:
        if len(form) % 2:
            raise form.error(
                "expected a name, then one value each for :parameters, :precondition and :effect"
            )
        empty = Form(form.file, form.line)
        fields: dict[str, Form | str] = {}
        for key, value in zip(map(form.word, form[2::2]), form[3::2], strict=True):
            if key not in (":parameters", ":precondition", ":effect") or key in fields:
                raise form.error(f"unexpected {key} in an action")
            fields[key] = value
        return Schema(
            form.word(form[1]),
            self.parameters(form.form(fields.get(":parameters", empty))),
            fields.get(":precondition", empty),
            fields.get(":effect", empty),
            form,
        )
