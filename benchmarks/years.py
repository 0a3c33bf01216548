"""Years of daily use through the real services, on the virtual clock: what grows, and how fast."""

import argparse
import gc
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil

from paribus.simulator.world import World

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from daily_life import DailyLife

QUARTER = 91


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=3)
    quarters = 4 * parser.parse_args().years
    with World(datetime(2027, 3, 1, 8, tzinfo=UTC)) as world, tempfile.TemporaryDirectory() as tmp:
        life = DailyLife(world, Path(tmp), quarters * QUARTER)
        print("months  databases (MB)  resident, less those (MB)  CPU a day (ms)")
        for quarter in range(1, quarters + 1):
            rows, began = life.rows(), time.process_time()
            life.live(QUARTER)
            cost = (time.process_time() - began) / QUARTER * 1000
            gc.collect()
            stored = life.stored_bytes() / 1e6  # a simulation's databases are in memory
            resident = psutil.Process().memory_info().rss / 1e6 - stored
            print(f"{3 * quarter:6}  {stored:14.2f}  {resident:25.1f}  {cost:14.0f}")
        print("Rows gained in the last quarter:")
        for table, count in life.rows().items():
            if (gain := count - rows.get(table, 0)) > 5:
                print(f"  {table}: {gain}, to {count}")
        print(f"Parked messages: {life.computer.parked()}")


if __name__ == "__main__":
    main()
