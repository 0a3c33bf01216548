"""Short numbers for things that the user names. One is never used twice."""

from ...daemon.store import Store


def next_number(store: Store, kind: str) -> str:
    counters = store.table("counters", int)
    number = (counters.get(kind) or 0) + 1
    counters.put(kind, number)
    return str(number)
