"""The synthetic domain of appendix B, in which six features predict an object's colour."""

from collections.abc import Sequence
from functools import reduce
from random import Random

import numpy as np

from .features import Floats

COLOURS = ("purple", "red", "blue", "green")


def _telling(values: Sequence[str], chance: float) -> dict[str, list[float]]:
    """A feature whose values each go with one colour, in the order of `COLOURS`."""
    other = (1 - chance) / 3
    return {v: [chance if c == i else other for c in range(4)] for i, v in enumerate(values)}


# Table B.2: the probability of each value, given each colour.
FEATURES: dict[str, dict[str, list[float]]] = {
    "shape": _telling(("square", "hex", "round", "oblong"), 0.75),
    "location": _telling(("box2", "box1", "box3", "box4"), 0.9),
    "size": {
        "small": [0.3, 0.33, 0.3, 0.4],
        "medium": [0.3, 0.33, 0.4, 0.3],
        "large": [0.4, 0.34, 0.3, 0.3],
    },
    "texture": _telling(("smooth", "sticky", "rough", "slimy"), 0.5),
    "smell": {smell: [0.2] * 4 for smell in ("putrid", "nauseating", "horrible", "vile", "lovely")},
    "age": {
        "1": [0.2, 0.15, 0.16, 0.16],
        "2": [0.15, 0.2, 0.16, 0.16],
        "3": [0.15, 0.15, 0.16, 0.2],
        "4": [0.15, 0.2, 0.16, 0.16],
        "5": [0.15, 0.15, 0.2, 0.16],
        "6": [0.2, 0.15, 0.16, 0.16],
    },
}


def example(random: Random) -> tuple[dict[str, str], str]:
    """An object and its colour. The features are independent, given the colour."""
    colour = random.randrange(len(COLOURS))
    features = {
        name: random.choices(list(values), [chances[colour] for chances in values.values()])[0]
        for name, values in FEATURES.items()
    }
    return features, COLOURS[colour]


def joint(names: Sequence[str]) -> Floats:
    """The probability of each combination of these features' values (lines) with each colour."""

    def combined(one: Floats, other: Floats) -> Floats:
        return (one[:, None] * other).reshape(-1, len(COLOURS))

    tables = (np.array(list(FEATURES[name].values())) for name in names)
    return reduce(combined, tables, np.full((1, len(COLOURS)), 1 / len(COLOURS)))
