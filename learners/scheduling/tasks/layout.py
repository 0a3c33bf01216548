"""Where the shares of a free stretch lie inside it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate
from math import inf

from .model import DAY, Block, Span
from .program import Price, Share, price_runs, window_in


def lay_out(shares: Iterable[Share], price: Price | None = None) -> list[Block]:
    by_stretch: dict[Span, list[Share]] = defaultdict(list)
    for share in shares:
        by_stretch[share.stretch].append(share)
    return sorted(
        block for stretch, its in by_stretch.items() for block in _arrange(stretch, its, price)
    )


def _arrange(stretch: Span, shares: list[Share], price: Price | None) -> list[Block]:
    """Urgent work first, with the idle minutes where they are dearest (dynamic programming)."""
    shares.sort(key=lambda share: (window_in(share.task, stretch), share.task.due, share.task.key))
    first, last = stretch
    work = sum(share.minutes for share in shares)
    # Only round-the-clock working hours make a stretch longer than this.
    last = min(last, max(first, *(share.task.earliest for share in shares)) + work + 7 * DAY)
    runs = price_runs((first, last), price or (lambda minute: 0))
    paid = [0.0, *accumulate(each for minutes, each in runs for _ in range(minutes))]
    idle = last - first - work

    # best[i]: the cheapest way to lay the shares so far with at most i idle minutes among them.
    best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())] * (idle + 1)
    worked = 0
    for task, _, minutes in shares:
        cheapest: tuple[float, tuple[int, ...]] = (inf, ())
        for waited, (cost, starts) in enumerate(best):
            at = worked + waited
            if task.earliest <= first + at <= task.due - minutes:
                cost += paid[at + minutes] - paid[at]
                if cost < cheapest[0] - 1e-6:
                    cheapest = cost, (*starts, first + at)
            best[waited] = cheapest
        worked += minutes
    return [
        Block(start, start + share.minutes, share.task.key)
        for start, share in zip(best[-1][1], shares, strict=True)
    ]
