"""Tiny workloads on a half-hour grid, and every way to place them."""

import random
from itertools import groupby, product

from paribus.learners.scheduling.tasks.model import Block, Task, placed_minutes

CELL = 30


def small_week(seed, nested=False):
    """Up to three tasks and seven free cells over three days."""
    rng = random.Random(seed)
    cells = sorted(
        rng.sample([day * 1440 + 540 + CELL * i for day in range(3) for i in range(4)], 7)
    )
    tasks = []
    for key in "abc"[: rng.randint(2, 3)]:
        earliest = rng.choice([0, 0, rng.choice(cells[:4])])
        due = rng.choice([1440, 2880, 4320, 4320, rng.choice(cells[2:]) + CELL])
        if not nested and earliest and earliest // 1440 == due // 1440:
            due += 1440
        minutes = CELL * rng.randint(1, 3)
        shortest = min(minutes, CELL * rng.choice([1, 1, 2]))
        tasks.append(Task(key, minutes, earliest, due, shortest, rng.choice([1, 1, 4])))
    return tasks, cells


def spans_of(cells):
    return [block.span for block in blocks_of(cells, "x" * len(cells))]


def blocks_of(cells, owners):
    blocks = []
    runs = groupby(
        enumerate(zip(cells, owners, strict=True)), lambda x: (x[1][0] - CELL * x[0], x[1][1])
    )
    for (_, owner), run in runs:
        starts = [cell for _, (cell, _) in run]
        if owner:
            blocks.append(Block(starts[0], starts[-1] + CELL, owner))
    return blocks


def placements(tasks, cells):
    """Every valid set of blocks, complete or not."""
    by_key = {task.key: task for task in tasks}
    options = [
        [None, *(task.key for task in tasks if task.earliest <= cell < task.due)] for cell in cells
    ]
    for owners in product(*options):
        if all(owners.count(task.key) * CELL <= task.minutes for task in tasks):
            blocks = blocks_of(cells, owners)
            if all(end - start >= by_key[key].shortest for start, end, key in blocks):
                yield blocks


def assert_valid(blocks, tasks, free):
    by_key = {task.key: task for task in tasks}
    reached = 0
    for start, end, key in sorted(blocks):
        task = by_key[key]
        assert reached <= start, "double-booked"
        assert task.earliest <= start and end <= task.due
        assert end - start >= min(task.shortest, task.minutes)
        assert any(first <= start and end <= last for first, last in free)
        reached = end
    assert all(minutes <= by_key[key].minutes for key, minutes in placed_minutes(blocks).items())
