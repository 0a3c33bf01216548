"""Lifted conditions and effects, compiled to functions from a binding to the ground tree."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

from ..effects import NOTHING, Effect, Reward, chance, together, when
from ..errors import PlanningError
from ..formulas import FALSE, TRUE, Formula, Literal, all_of, any_of
from .declarations import Declarations, Objects, Parameter
from .numbers import COMPARISONS, UPDATES, Binding, Number, Numbers
from .syntax import Form, PPDDLError

type Scope = Sequence[Parameter]
type Condition = Callable[[Binding], Formula]
type Change = Callable[[Binding], Effect]

# Literals, rewards and connectives that grounding may write out in all.
MAX_NODES = 10_000_000


class Write(NamedTuple):
    """A literal of an effect, whatever its conditions."""

    name: Callable[..., str]
    value: bool
    scope: Scope

    def atoms(self, bindings: Sequence[Binding], parameters: int) -> list[str]:
        """Its atoms for these bindings of the first variables, and any of the others."""
        quantified = product(*(objects for _, objects in self.scope[parameters:]))
        return [self.name(*binding, *rest) for rest in quantified for binding in bindings]


class Templates:
    """An atom is named "predicate argument…".

    Grounding fills `literals` and `facts` before it calls any template.
    """

    def __init__(self, declared: Declarations) -> None:
        self._declared = declared
        self.numbers = Numbers(declared)
        self.literals: dict[bool, dict[str, Literal]] = {True: {}, False: {}}  # Atoms that vary.
        self.facts: set[str] = set()  # Atoms that are always true. All others are always false.
        self.writes: list[Write] = []
        self.size = 0  # Nodes that the templates so far give for one binding each.
        self.strict = False  # Whether a name that is new and not declared is an error.
        self._copies = 1
        self._undeclared: set[str] = set()

    def condition(
        self, item: Form | str, parent: Form, scope: Scope, value: bool = True
    ) -> Condition:
        """The condition, or its negation if `value` is false."""
        form = self._counted(self._form(item, parent))
        yes, no = (TRUE, FALSE) if value else (FALSE, TRUE)
        head = form.head if form else "and"
        if head == "not":
            return self.condition(form.arguments(1)[0], form, scope, not value)
        if head in ("and", "or", "imply"):
            items = form.arguments(2) if head == "imply" else form[1:]
            parts = [
                self.condition(part, form, scope, value != (head == "imply" and place == 0))
                for place, part in enumerate(items)
            ]
            join = all_of if (head == "and") == value else any_of
            return lambda binding: join([part(binding) for part in parts])
        if head in ("forall", "exists"):
            with self._quantified(form, scope) as (inner, ranges):
                body = self.condition(form[2], form, inner, value)
            join = all_of if (head == "forall") == value else any_of
            return lambda binding: join(body(binding + choice) for choice in product(*ranges))
        if head == "=" and all(isinstance(side, str) for side in form.arguments(2)):
            left, right = (self._term(form.word(side), form, scope).format for side in form[1:])
            return lambda binding: yes if left(*binding) == right(*binding) else no
        if head in COMPARISONS:
            first, second = (self.number(side, form, scope) for side in form.arguments(2))
            return lambda binding: yes if COMPARISONS[head](first(binding), second(binding)) else no
        name, literals, facts = self._atom(form, scope), self.literals[value], self.facts
        return lambda binding: (
            literals.get(atom := name(*binding)) or (yes if atom in facts else no)
        )

    def effect(self, item: Form | str, parent: Form, scope: Scope) -> Change:
        form = self._counted(self._form(item, parent))
        head = form.head if form else "and"
        if head == "and":
            parts = [self.effect(part, form, scope) for part in form[1:]]
            return lambda binding: together([part(binding) for part in parts])
        if head == "forall":
            with self._quantified(form, scope) as (inner, ranges):
                body = self.effect(form[2], form, inner)
            return lambda binding: together(body(binding + choice) for choice in product(*ranges))
        if head == "when":
            test = self.condition(form.arguments(2)[0], form, scope)
            then = self.effect(form[2], form, scope)
            return lambda b: NOTHING if (c := test(b)) is FALSE else when(c, then(b))
        if head == "probabilistic":
            if len(form) % 2 == 0:
                raise form.error("probabilistic takes pairs of a probability and an effect")
            odds = [self.number(number, form, scope) for number in form[1::2]]
            pairs = list(zip(odds, [self.effect(e, form, scope) for e in form[2::2]], strict=True))
            if all(isinstance(number, str) for number in form[1::2]):
                _located(form, lambda b: chance((p(b), NOTHING) for p in odds))(())
            return _located(form, lambda b: chance([(p(b), branch(b)) for p, branch in pairs]))
        if head in UPDATES and head not in self._declared.predicates:
            weight = self.numbers.weight(form)
            if not weight:
                return lambda _: NOTHING
            amount = self.number(form[2], form, scope)
            reward = _located(form, lambda binding: Reward(weight * amount(binding)))
            fixed = reward(()) if isinstance(form[2], str) else None
            return reward if fixed is None else lambda _: fixed
        if head == "oneof":
            raise form.error("oneof gives no probabilities: use probabilistic")
        value = head != "not"
        name = self._atom(form if value else self._form(form.arguments(1)[0], form), scope)
        self.writes.append(Write(name, value, scope))
        literals = self.literals[value]
        return lambda binding: literals.get(name(*binding), NOTHING)

    def number(self, item: Form | str, parent: Form, scope: Scope) -> Number:
        return self.numbers.number(item, parent, lambda form: self.namer(form, scope))

    def namer(self, form: Form, scope: Scope) -> Callable[..., str]:
        terms = [self._term(form.word(item), form, scope) for item in form[1:]]
        return " ".join([_escaped(form.head), *terms]).format

    def _atom(self, form: Form, scope: Scope) -> Callable[..., str]:
        if form.head not in self._declared.predicates:
            raise form.error(f"({form.head} …) is not a declared predicate, or cannot stand here")
        form.arguments(self._declared.predicates[form.head])
        return self.namer(form, scope)

    def _term(self, word: str, form: Form, scope: Scope) -> str:
        """The term as a field of a format string."""
        if word.startswith("?"):
            places = [place for place, (name, _) in enumerate(scope) if name == word]
            if not places:
                raise form.error(f"{word} is not a parameter")
            return f"{{{places[-1]}}}"
        if word not in self._declared.objects and word not in self._undeclared:
            if self.strict:
                raise form.error(f"{word} is not a declared object")
            self._undeclared.add(word)
            self._declared.warn(form.at(f"{word} is not declared; read it as a distinct object"))
        return _escaped(word)

    def _form(self, item: Form | str, parent: Form) -> Form:
        if isinstance(item, str):
            if item not in self._declared.predicates:
                raise parent.error(f"unexpected {item[:40]} in ({parent.head} …)")
            self._declared.warn(parent.at(f"read {item} as ({item})"))
            item = Form(parent.file, parent.line, [item])
        return item

    def _counted(self, form: Form) -> Form:
        self.size += self._copies
        if self.size > MAX_NODES:
            raise form.error(f"this expands to more than the limit of {MAX_NODES:,} expressions")
        return form

    @contextmanager
    def _quantified(self, form: Form, scope: Scope) -> Iterator[tuple[Scope, list[Objects]]]:
        """The scope within a quantifier, and what each of its variables ranges over."""
        bound = self._declared.parameters(form.form(form.arguments(2)[0]))
        ranges, outside = [objects for _, objects in bound], self._copies
        self._copies *= math.prod(map(len, ranges))
        yield [*scope, *bound], ranges
        self._copies = outside


def _located(form: Form, change: Change) -> Change:
    def located(binding: Binding) -> Effect:
        try:
            return change(binding)
        except PPDDLError:
            raise
        except PlanningError as error:
            raise form.error(str(error)) from None

    return located


def _escaped(word: str) -> str:
    return word.replace("{", "{{").replace("}", "}}")
