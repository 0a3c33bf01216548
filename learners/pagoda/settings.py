"""What distinguishes the default agent from the thesis's: settings of the same code."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Self

from .features import PagodaError

PRIORS = ("uniform", "rules", "features", "huffman")


def _between(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class Settings:
    """The defaults suit a world of which nothing is known. docs/pagoda.md explains each one."""

    # Evaluating theories
    prior: str = "uniform"
    free_actions: bool = True
    smoothing: float = _between(0.2, 0, 100)
    caution: float = _between(3.0, 0, 100)
    bold: bool = True
    # Searching for them
    beam: int = _between(1, 1, 10)
    effort: int = _between(40, 0, 1000)
    patience: float = _between(0.03, 0, 10)
    regrow: bool = True
    horizon: int = _between(100_000, 10, 1_000_000)
    # Bias, goals and memory
    uniformities: tuple[tuple[tuple[str, ...], float], ...] = ()
    shift_bias: bool = True
    goals: tuple[str, ...] = ()
    adopt_goals: bool = True
    goal_cost: float = _between(1.0, 0, 100)
    memory: int = _between(2, 0, 4)
    # Acting
    lookahead: int = _between(60, 1, 200)
    discount: float = _between(0.95, 0, 1)
    randomness: float = _between(0.0, 0, 1)
    curiosity: float = _between(0.5, 0, 100)
    habit: float = _between(0.15, 0, 100)
    restlessness: float = _between(0.05, 0, 100)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, kind = getattr(self, setting.name), setting.type
            if kind is bool and not isinstance(value, bool):
                raise PagodaError(f"{setting.name} must be true or false")
            if "range" in setting.metadata:
                low, high = setting.metadata["range"]
                kinds, noun = (int, "whole number") if kind is int else (int | float, "number")
                if not isinstance(value, kinds) or not low <= value <= high:
                    raise PagodaError(f"{setting.name} must be a {noun} from {low} to {high}")
        if self.prior not in PRIORS:
            raise PagodaError(f"prior must be one of {', '.join(PRIORS)}")
        try:
            given = tuple((tuple(map(str, names)), float(u)) for names, u in self.uniformities)
            goals = (self.goals,) if isinstance(self.goals, str) else tuple(map(str, self.goals))
        except TypeError, ValueError:
            raise PagodaError("goals lists names, and uniformities [names, number] pairs") from None
        if not all(0 <= uniformity <= 1 for _, uniformity in given):
            raise PagodaError("a uniformity lies between 0 and 1")
        object.__setattr__(self, "uniformities", given)
        object.__setattr__(self, "goals", goals)

    def changed(self, changes: Mapping[str, Any]) -> Self:
        for name in changes.keys() - {setting.name for setting in fields(self)}:
            raise PagodaError(f"there is no setting called {name!r:.40}")
        return replace(self, **changes)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


DEFAULT = Settings()

THESIS = Settings(
    prior="rules",
    smoothing=0,
    caution=0,
    beam=3,
    effort=150,
    patience=0,
    regrow=False,
    shift_bias=False,
    adopt_goals=False,
    memory=0,
    lookahead=3,
    discount=1,
    randomness=0.25,
    curiosity=0,
    habit=0,
    restlessness=0,
)
