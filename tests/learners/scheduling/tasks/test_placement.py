import random
from itertools import combinations

import pytest
from small_weeks import CELL, assert_valid, placements, small_week, spans_of

from paribus.learners.scheduling.tasks.fitting import least_loss
from paribus.learners.scheduling.tasks.model import (
    Block,
    Budget,
    Task,
    loss,
    placed_minutes,
    unplaced,
    without,
)
from paribus.learners.scheduling.tasks.placement import place, surcharge
from paribus.learners.scheduling.tasks.room import Room

DAYS = [(day * 1440 + 540, day * 1440 + 1080) for day in range(5)]


def least(tasks, cells):
    return min(loss(tasks, blocks) for blocks in placements(tasks, cells))


@pytest.mark.parametrize("seed", range(80))
def test_loses_as_little_as_brute_force(seed):
    tasks, cells = small_week(seed, nested=seed % 2)
    placement = place(tasks, spans_of(cells))
    assert_valid(placement.blocks, tasks, spans_of(cells))
    assert placement.least_loss or seed % 2
    assert loss(tasks, placement.blocks) == least(tasks, cells) or not placement.least_loss


def test_pays_as_little_as_brute_force():
    compared = 0
    for seed in range(100):
        tasks, cells = small_week(seed)
        free, by_key = spans_of(cells), {task.key: task for task in tasks}
        slopes = random.Random(seed).choices([-0.004, 0, 0.004], k=3)

        def price(minute, slopes=slopes):
            return 1 + slopes[minute // 1440] * (minute % 1440 // CELL * CELL - 600)

        def cost(blocks, free=free, by_key=by_key, price=price):
            return sum(
                CELL * (price(cell) + surcharge(by_key[key], stretch, free[0][0]))
                for start, end, key in blocks
                for cell in range(start, end, CELL)
                for stretch in free
                if stretch[0] <= cell < stretch[1]
            )

        costs = [cost(blocks) for blocks in placements(tasks, cells) if not loss(tasks, blocks)]
        if costs:
            placement = place(tasks, free, price=price, tolerance=0, polish_seconds=30)
            assert placement.cheapest
            assert cost(placement.blocks) == pytest.approx(min(costs)), seed
            compared += 1
    assert compared > 30


def test_a_new_meeting_moves_as_few_blocks_as_brute_force():
    chains = 0
    for seed in range(150):
        tasks, cells = small_week(seed)
        rng = random.Random(seed)
        ways = list(placements(tasks, cells))
        best = min(loss(tasks, way) for way in ways)
        before = rng.choice([way for way in ways if loss(tasks, way) == best])
        if not before:
            continue
        cells.remove(rng.choice(before).start)
        free, best = spans_of(cells), least(tasks, cells)
        unhit = [b for b in before if set(range(b.start, b.end, CELL)) <= set(cells)]
        most = max(
            size
            for size in range(len(unhit) + 1)
            for kept in combinations(unhit, size)
            if best
            == least(
                unplaced(tasks, kept),
                [cell for cell in cells if not any(b.start <= cell < b.end for b in kept)],
            )
        )
        after = place(tasks, free, previous=before)
        assert_valid(after.blocks, tasks, free)
        assert (loss(tasks, after.blocks), len(set(after.blocks) & set(before))) == (best, most)
        assert after.fewest_moves
        chains += most < len(unhit)
    assert chains > 10


@pytest.mark.parametrize("seed", range(60))
def test_a_meeting_is_called_harmful_exactly_when_it_is(seed):
    tasks, cells = small_week(seed)
    blocks = place(tasks, spans_of(cells)).blocks
    placed = placed_minutes(blocks)
    promised = [task._replace(minutes=placed[task.key]) for task in tasks]
    slots = [(cell, cell + 2 * CELL) for cell in cells]
    squeezes = Room(tasks, spans_of(cells), blocks).squeezes(slots, Budget(30))
    for (start, end), squeeze in zip(slots, squeezes, strict=True):
        rest = [cell for cell in cells if not start <= cell < end]
        assert bool(squeeze) == bool(least(promised, rest))


@pytest.mark.parametrize("seed", range(25))
def test_nothing_is_double_booked_off_the_grid(seed):
    rng = random.Random(seed)
    tasks = [
        Task(
            str(n),
            rng.randint(1, 400),
            start,
            start + rng.randint(30, 5000),
            rng.choice([1, 15, 50]),
        )
        for n in range(7)
        for start in [rng.choice([0, rng.randrange(5000)])]
    ]
    free, blocks = DAYS, []
    for _ in range(3):
        starts = [rng.randrange(7000) for _ in range(9)]
        free = without(free, [(start, start + rng.randint(1, 130)) for start in starts])
        prices = [rng.random() for _ in range(48)]
        blocks = place(
            tasks,
            free,
            price=lambda m, p=prices: p[m // 30 % 48],
            previous=blocks,
            polish_seconds=0.1,
        ).blocks
        assert_valid(blocks, tasks, free)


def test_placing_again_changes_nothing():
    tasks = [Task("a", 700, 0, 4320, 30), Task("b", 2500, 0, 7200, 30)]
    first = place(tasks, DAYS)
    assert first.missing == {"b": 500}
    assert place(tasks, DAYS, price=lambda m: -m / 7200, previous=first.blocks) == first


def test_of_two_blocks_that_could_move_todays_stays():
    free = [(540, 600), (1980, 2040), (3420, 3480)]
    tasks = [Task("a", 60, 0, 4320), Task("b", 60, 0, 4000), Task("urgent", 60, 0, 2880)]
    before = [Block(540, 600, "a"), Block(1980, 2040, "b")]
    assert before[0] in place(tasks, free, previous=before, settled_until=1440).blocks


def test_a_time_out_is_not_a_proof():
    tasks = [Task(key, 40, 0, 1440, 40) for key in "abc"]
    free = [(0, 60), (100, 160)]
    assert least_loss(tasks, free, Budget(0)).fits is None
    assert least_loss(tasks, free, Budget(30)).fits is False
    assert not place(tasks, free, seconds=0).least_loss
