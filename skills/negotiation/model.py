"""Negotiating with one colleague, as a decision process (Zanuttini 2011, 4.3.2).

The chances are a first guess, which each colleague's answers revise. The rewards are the only
statement of what is worth what. A step of waiting is half a working day at most.
"""

from typing import Any, Literal

Step = Literal["offer", "widen", "wait", "remind", "ask", "settle", "give up"]
Form = Any

VARIABLES = (
    "waiting",  # someone owes an answer
    "proposed",  # to one proposed time, not to a request for ranks
    "overdue",  # and has been silent for a step
    "forgotten",  # or for two
    "option",  # some time suits everyone, as far as is known
    "poor",  # but none suits them well
    "more",  # there are times left to ask about, within the dates
    "widened",  # the search has gone beyond the dates
    "done",
)
DISCOUNT = 0.95

_AGREEMENT, _ALTERNATIVES = 10, 3
_ROUND, _STEP, _REMINDER, _POOR_TIME, _UNRANKED_TIME = 0.3, 0.5, 0.7, 2.5, 1.5
_LAPSING = 1.0  # for each further step, once the time itself may pass unanswered


def _not(*names: str) -> list[Form]:
    return [{"not": name} for name in names]


def _when(condition: Form, *effects: Form) -> Form:
    return {"when": condition, "then": list(effects)}


def _chance(*branches: tuple[float, Form]) -> Form:
    return {"chance": [list(branch) for branch in branches]}


def _cost(amount: float) -> Form:
    return {"reward": -amount}


_HEARD = _not("waiting", "overdue", "forgotten")


def _ranks_come(chance: float) -> Form:
    found = _chance(
        (0.5, ["option", *_not("poor")]), (0.35, _when(_not("option"), "option", "poor"))
    )
    return _chance((chance, [*_HEARD, found]), (1 - chance, "overdue"))


def _verdict_comes(chance: float, silence: Form) -> Form:
    return _chance(
        (0.85 * chance, ["done", {"reward": _AGREEMENT}]),
        (0.15 * chance, [*_HEARD, *_not("proposed")]),
        (1 - chance, silence),
    )


_ACTIONS: dict[Step, tuple[Form, Form]] = {
    "settle": (
        ["option", *_not("proposed", "widened"), {"or": [*_not("waiting"), "overdue"]}],
        [
            *("waiting", "proposed", *_not("overdue", "forgotten"), _cost(_ROUND)),
            _when("poor", _cost(_POOR_TIME)),
            _when("waiting", _cost(_UNRANKED_TIME)),
        ],
    ),
    "offer": (
        ["more", *_not("waiting", "widened")],
        ["waiting", _cost(_ROUND), _chance((0.6, _not("more")))],
    ),
    "widen": (_not("waiting", "option", "more", "widened"), ["waiting", "widened", _cost(_ROUND)]),
    "wait": (
        "waiting",
        [
            _cost(_STEP),
            _when("forgotten", _cost(_LAPSING)),
            _when(_not("proposed", "overdue"), _ranks_come(0.95)),
            _when(["overdue", *_not("proposed")], _ranks_come(0.2)),
            _when(["proposed", *_not("overdue")], _verdict_comes(0.6, "overdue")),
            _when(["proposed", "overdue", *_not("forgotten")], _verdict_comes(0.55, "forgotten")),
            _when(["proposed", "overdue", "forgotten"], _verdict_comes(0.2, [])),
        ],
    ),
    "remind": (
        ["waiting", "proposed", "overdue"],
        [_cost(_STEP + _REMINDER), _verdict_comes(0.65, _not("overdue", "forgotten"))],
    ),
    "ask": (
        ["widened", "option", {"or": [*_not("waiting"), "overdue"]}],
        ["done", {"reward": _ALTERNATIVES}],
    ),
    "give up": ([*_not("waiting", "option"), {"or": ["widened", *_not("more")]}], "done"),
}

MODEL = {
    "variables": list(VARIABLES),
    "actions": [
        {"name": name, "precondition": precondition, "effect": effect}
        for name, (precondition, effect) in _ACTIONS.items()
    ],
    "initial": ["more"],
    "goal": "done",
}


def after_answer(state: frozenset[str], accepted: bool) -> frozenset[str]:
    """Where a colleague's verdict on a proposal leads."""
    return state | {"done"} if accepted else state - {"waiting", "proposed", "overdue", "forgotten"}


def after_silence(state: frozenset[str], step: Step) -> frozenset[str]:
    if step == "remind":
        return state - {"overdue", "forgotten"}
    return state | {"forgotten" if {"overdue", "proposed"} <= state else "overdue"}


def fixed_step(state: frozenset[str]) -> Step:
    """For when the planner has given no policy: take the first time that works."""
    if "proposed" in state:
        return "remind" if "forgotten" in state else "wait"
    if "waiting" in state and not {"overdue", "option"} <= state:
        return "wait"
    if "option" in state:
        return "ask" if "widened" in state else "settle"
    if "widened" in state:
        return "give up"
    return "offer" if "more" in state else "widen"
