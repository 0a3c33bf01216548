"""The long crash test: 10,000 commands, while producer, consumers and broker are killed."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from crashing import crash_test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    exact = True
    for broker in ("embedded", "mosquitto"):
        began = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            sent, *held = crash_test(
                Path(folder), options.commands, options.kills, broker, options.seed
            )
        lost = sum(len(set(sent) - set(numbers)) for numbers in held)
        repeated = sum(len(numbers) - len(set(numbers)) for numbers in held)
        exact &= all(numbers == sent for numbers in held)
        print(
            f"{broker}: {len(sent):,} acknowledged, {options.kills} kills, {lost} lost,"
            f" {repeated} repeated, {time.monotonic() - began:.0f} s"
        )
    sys.exit(0 if exact else "Not every command took effect exactly once and in order.")


if __name__ == "__main__":
    main()
