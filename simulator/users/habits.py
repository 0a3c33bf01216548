"""A hidden utility over slots, drawn at random, and noisy choices by it.

Each attribute has a table of its own and up to two parents. Two things go beyond any CP-net:
attributes trade off against each other, and a kind of meeting is drawn back to where it last sat.
"""

from collections.abc import Mapping

import numpy as np

from ...learners.cpnet.utility.tables import Codes, Context, Floats, Scope, Utility, Variable

ATTRIBUTES = (
    Variable("weekday", ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")),
    Variable("time", ("09:00", "10:30", "12:00", "13:30", "15:00", "16:30"), smoothing=1.0),
    Variable("adjacency", ("apart", "right after", "right before")),
    Variable("load", ("light", "busy", "full")),
    Variable("notice", ("within a day", "within four days", "later")),
    Variable("gap", ("no small gap", "small gap")),
)
CONTEXTS = (
    Variable("kind", ("Catch-up", "Project review", "Interview", "Customer call")),
    Variable("length", ("30", "60", "90")),
)

_PARENT_COUNTS = (0.42, 0.39, 0.19)  # of none, one and two: 4.6 dependencies a person
_CONTEXT_ODDS = 4.0  # a context variable against an attribute, as a parent
_IMPORTANCE = {"weekday": 1.0, "time": 1.3}  # the rest: 0.7
_LINK_SIZE = 0.8  # of a parent's table, against the attribute's own
_EARLINESS = 0.1  # for each step of notice
_ROUTINE = 1.0


class Habits:
    def __init__(self, random: np.random.Generator, noise: float = 0.1) -> None:
        self.random, self.noise = random, noise
        self.tables: dict[Scope, Floats] = {}
        self._sizes: dict[str, float] = {}
        self._last_place: dict[int, tuple[int, ...]] = {}
        earlier = list(CONTEXTS)
        for index in random.permutation(len(ATTRIBUTES)):
            child = ATTRIBUTES[index]
            size = _IMPORTANCE.get(child.name, 0.7) * random.lognormal(0, 0.4)
            self._sizes[child.name] = size
            self.tables[child.name,] = size * self._table(child)
            odds = np.array([_CONTEXT_ODDS if other in CONTEXTS else 1 for other in earlier])
            count = random.choice(len(_PARENT_COUNTS), p=_PARENT_COUNTS)
            for parent in random.choice(len(earlier), count, replace=False, p=odds / odds.sum()):
                table = self._table(earlier[parent], child)
                self.tables[earlier[parent].name, child.name] = _LINK_SIZE * size * table
            earlier.append(child)
        self.tables["notice",] -= _EARLINESS * np.arange(3)

    def _table(self, *variables: Variable) -> Floats:
        """Random, with a standard deviation of one, and averaging zero along each axis."""
        table = self.random.standard_normal([len(variable.values) for variable in variables])
        for axis, variable in enumerate(variables):
            if variable.smoothing:
                table = np.apply_along_axis(np.convolve, axis, table, [0.5, 1, 0.5], "same")
            table -= table.mean(axis=axis, keepdims=True)
        return np.asarray(table / table.std())

    @property
    def dependencies(self) -> set[frozenset[str]]:
        return {frozenset(scope) for scope in self.tables if len(scope) == 2}

    def change(self) -> None:
        """She comes to like other weekdays and times."""
        for variable in ATTRIBUTES[:2]:
            self.tables[variable.name,] = self._sizes[variable.name] * self._table(variable)
        self._last_place.clear()

    def utilities(self, options: Codes, context: Context) -> Floats:
        scores = Utility(ATTRIBUTES, self.tables).scores(options, context)
        place = self._last_place.get(context["kind"], (-1, -1))
        return np.asarray(scores + _ROUTINE * (options[:, :2] == place).all(axis=1))

    def prefer(self, options: Codes, context: Context) -> int:
        """The best option or, with probability `noise`, any of the others."""
        best = int(self.utilities(options, context).argmax())
        if len(options) > 1 and self.random.random() < self.noise:
            return (best + int(self.random.integers(1, len(options)))) % len(options)
        return best

    def pick(self, options: Codes, context: Context) -> int:
        """As `prefer`, but the meeting takes place, so it may start a routine."""
        chosen = self.prefer(options, context)
        self.attend(options[chosen], context)
        return chosen

    def attend(self, option: Codes, context: Context) -> None:
        self._last_place[context["kind"]] = tuple(option[:2])


def regret(utilities: Floats, chosen: int) -> float:
    """What a choice loses: 0 for the best option, and 1 on average for one taken at random."""
    average_loss = utilities.max() - utilities.mean()
    return float((utilities.max() - utilities[chosen]) / average_loss) if average_loss > 1e-9 else 0


def random_options(random: np.random.Generator, count: int = 20) -> tuple[Codes, Mapping[str, int]]:
    """Slots whose attributes are drawn independently, earliest first, and a context."""
    options = random.integers(0, [len(v.values) for v in ATTRIBUTES], (count, len(ATTRIBUTES)))
    context = {variable.name: int(random.integers(len(variable.values))) for variable in CONTEXTS}
    return options[np.lexsort(options[:, [1, 0, 4]].T)], context
