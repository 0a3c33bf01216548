"""Travel time between named places."""

import re
from collections.abc import Iterable

USUAL_PLACE = ""  # where tasks are done, and any event whose location names no known place


def place_name(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


class Travel:
    """Journeys as (place, place, minutes), the same both ways.

    Between two places with no journey of their own, the way leads through the usual place.
    """

    def __init__(self, journeys: Iterable[tuple[str, str, int]] = ()) -> None:
        self._minutes = {
            frozenset((place_name(one), place_name(other))): minutes
            for one, other, minutes in journeys
        }
        names = {name for pair in self._minutes for name in pair} - {USUAL_PLACE}
        self._names = sorted(names, key=lambda name: (-len(name), name))

    @property
    def longest(self) -> int:
        """No journey takes more minutes."""
        return 2 * max(self._minutes.values(), default=0)

    def place_of(self, location: str) -> str:
        """The longest known name that occurs in a location as whole words."""
        if not (location and self._names):
            return USUAL_PLACE
        words = f" {place_name(location)} "
        return next((name for name in self._names if f" {name} " in words), USUAL_PLACE)

    def minutes(self, one: str, other: str = USUAL_PLACE) -> int:
        if one == other:
            return 0
        if (direct := self._minutes.get(frozenset((one, other)))) is not None:
            return direct
        return sum(self._minutes.get(frozenset((end, USUAL_PLACE)), 0) for end in (one, other))
