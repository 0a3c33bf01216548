"""A solved model: what to do in each state, and what each state is worth."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from .errors import PlanningError
from .forms import criterion_from_json, criterion_to_json
from .iteration import Integers
from .model import Criterion, StateCodes
from .rbab import Floats

type Words = NDArray[np.int64]

# A packed state is its code cut into words of so many bits, lowest first. They stay positive,
# so that Python's integers and the machine's agree on them.
WORD_BITS = 62
FORMAT = 1


def word_count(variables: int) -> int:
    return max(1, -(-variables // WORD_BITS))


def pack(codes: Iterable[int], width: int) -> Words:
    shifts, mask = range(0, width * WORD_BITS, WORD_BITS), (1 << WORD_BITS) - 1
    rows = [[code >> shift & mask for shift in shifts] for code in codes]
    return np.array(rows, dtype=np.int64).reshape(-1, width)


@dataclass(frozen=True, eq=False)
class Policy:
    """`value` is at the initial state. It and all of `values` are within `error` of the optimum."""

    variables: Sequence[str]
    actions: Sequence[str]
    criterion: Criterion
    value: float
    error: float
    engine: str
    values: Floats
    choices: Integers  # [steps left - 1, state], or one row: an index into `actions`, or -1.
    states: Words | None  # None if every state is covered, in the order of their codes.

    def action(self, state: Iterable[str], steps_left: int | None = None) -> str | None:
        """The best action, or None once the run is over or the goal is out of reach."""
        place, horizon = self._place(state), self.criterion.horizon
        steps = 1 if horizon is None else horizon if steps_left is None else steps_left
        if not 0 <= steps <= len(self.choices):
            raise PlanningError(f"the policy is for 0 to {horizon} steps left, not {steps}")
        choice = int(self.choices[steps - 1, place]) if steps else -1
        return self.actions[choice] if choice >= 0 else None

    def value_of(self, state: Iterable[str]) -> float:
        return float(self.values[self._place(state)])

    @cached_property
    def _codes(self) -> StateCodes:
        return StateCodes(self.variables)

    @cached_property
    def _index(self) -> tuple[NDArray[np.generic], NDArray[np.intp]]:
        assert self.states is not None
        keys = _keys(self.states)
        return keys, keys.argsort()

    def _place(self, state: Iterable[str]) -> int:
        code = self._codes.encode(state)
        if self.states is None:
            return code
        keys, order = self._index
        key = _keys(pack([code], self.states.shape[1]))
        place = int(order[keys.searchsorted(key, sorter=order)[0] % len(keys)])
        if keys[place] != key[0]:
            raise PlanningError("that state cannot be reached, so the policy does not cover it")
        return place

    def to_json(self) -> dict[str, Any]:
        states = None
        if self.states is not None:
            codes = sum(
                column.astype(object) << WORD_BITS * place
                for place, column in enumerate(self.states.T)
            )
            states = [f"{code:x}" for code in np.asarray(codes)]
        arrays = {
            "states": states,
            "values": self.values.tolist(),
            "choices": self.choices.tolist(),
        }
        return self._header() | arrays

    def _header(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "variables": list(self.variables),
            "actions": list(self.actions),
            "criterion": criterion_to_json(self.criterion),
            "value": self.value,
            "error": self.error,
            "engine": self.engine,
        }

    def save(self, file: BinaryIO) -> None:
        """As a numpy archive, which is far quicker than JSON for a large policy."""
        header = np.frombuffer(json.dumps(self._header()).encode(), dtype=np.uint8)
        states = np.empty(0) if self.states is None else self.states
        np.savez(file, header=header, values=self.values, choices=self.choices, states=states)

    @classmethod
    def load(cls, file: BinaryIO) -> Policy:
        try:
            with np.load(file, allow_pickle=False) as archive:
                form, states = json.loads(archive["header"].tobytes()), archive["states"]
                form |= {"values": archive["values"], "choices": archive["choices"]}
        except (KeyError, TypeError, ValueError, EOFError, BadZipFile) as error:
            raise PlanningError(f"this is not a saved policy: {error}") from None
        return cls.from_json(form | {"states": states if len(states) else None})

    @classmethod
    def from_json(cls, form: Mapping[str, Any]) -> Policy:
        try:
            if form["format"] != FORMAT:
                raise ValueError(f"its format is {form['format']!r}")
            variables, actions, states = form["variables"], form["actions"], form["states"]
            count = 2 ** len(variables) if states is None else len(states)
            criterion = criterion_from_json(form["criterion"])
            rows = 1 if criterion.horizon is None else criterion.horizon
            choices = np.array(form["choices"], dtype=np.int32).reshape(rows, count)
            if choices.max(initial=-1) >= len(actions):
                raise ValueError("it chooses an action that it does not list")
            if isinstance(states, list):
                states = pack((int(code, 16) for code in states), word_count(len(variables)))
            return cls(
                tuple(variables),
                tuple(actions),
                criterion,
                float(form["value"]),
                float(form["error"]),
                str(form["engine"]),
                np.array(form["values"], dtype=np.float64).reshape(count),
                choices,
                states,
            )
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise PlanningError(f"this is not a saved policy: {error}") from None


def _keys(states: Words) -> NDArray[np.generic]:
    if states.shape[1] == 1:
        return states.reshape(-1)
    return np.ascontiguousarray(states).view(f"V{8 * states.shape[1]}").reshape(-1)
