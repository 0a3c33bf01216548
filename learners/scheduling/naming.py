"""Which of some numbered things a few words name."""

import re
from collections.abc import Mapping

_SHORTEST_STEM = 3


def named_by(words: str, titles: Mapping[str, str]) -> list[str]:
    """The keys named by number, by whole title, or by words of a title or their beginnings."""
    typed = words.strip("\"' ").casefold()
    bare = re.sub(r"^(?:the |my )?(?:task )?#?|(?<=.) task$", "", typed)
    if bare in titles:
        return [bare]
    if whole := [key for key, title in titles.items() if title.casefold() in (typed, bare)]:
        return whole
    if not bare or bare.isdecimal():
        return []
    wanted = [
        rf"(?<!\w){re.escape(word)}" + (r"(?!\w)" if len(word) < _SHORTEST_STEM else "")
        for word in bare.split()
    ]
    return [
        key for key, title in titles.items() if all(re.search(w, title.casefold()) for w in wanted)
    ]
