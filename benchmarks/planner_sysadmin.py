"""Discounted SysAdmin on a ring: rule-based backups against QuantEcon on sparse matrices.

    PARIBUS_DATA=… python benchmarks/planner_sysadmin.py

Times are CPU seconds for building and solving, with every value within 5e-7 on both sides.
QuantEcon's matrix is made by numpy code written for this one domain, and solved by modified
policy iteration, its quickest method here. It needs about 3 GB at 14 machines.
"""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from paribus.learners import mdp

DISCOUNT = 0.95
TOLERANCE = 5e-7
RINGS = Path(os.environ["PARIBUS_DATA"], "ppddl", "sysadmin-ring")


def transition_matrix(machines):
    """A row for each state and machine to reboot."""
    from scipy.sparse import csr_matrix

    state = np.arange(2**machines, dtype=np.int32).repeat(machines)
    rebooted = np.tile(np.arange(machines), 2**machines)
    # Each row is a product of independent machines, filled in one machine at a time.
    sizes = np.ones(len(state), dtype=np.int64)
    columns, odds = np.zeros(len(state), dtype=np.int32), np.ones(len(state))
    for machine in range(machines):
        up, fed = state >> machine & 1, state >> (machine - 1) % machines & 1
        survives = up * np.where(fed, 0.95, 0.95 * 0.8)
        alive = np.where(rebooted == machine, np.where(up, 1.0, 0.9), survives)
        open_ = (alive > 0) & (alive < 1)
        copies = (open_.astype(np.int8) + 1).repeat(sizes)
        is_up = np.ones(int((sizes << open_).sum()), dtype=np.bool_)
        sizes <<= open_
        is_up[::2] = False  # Provisional: mended below for the rows that start at an odd place.
        is_up ^= ((sizes.cumsum() - sizes) & 1).astype(np.bool_).repeat(sizes)
        is_up &= open_.repeat(sizes)
        is_up |= (alive == 1).repeat(sizes)
        factor = alive.repeat(sizes)
        np.subtract(1, factor, out=factor, where=~is_up)
        factor *= odds.repeat(copies)
        odds, columns = factor, columns.repeat(copies)
        columns |= is_up.astype(np.int32) << machine
    starts = np.append(0, sizes.cumsum())
    return state, rebooted, csr_matrix((odds, columns, starts), (len(state), 2**machines))


def quantecon(machines):
    from quantecon.markov import DiscreteDP

    began = time.process_time()
    state, rebooted, matrix = transition_matrix(machines)
    rewards = np.bitwise_count(state).astype(float)
    problem = DiscreteDP(rewards, matrix, DISCOUNT, state, rebooted)
    built = time.process_time()
    values = problem.solve("modified_policy_iteration", epsilon=2 * TOLERANCE).v
    return built - began, time.process_time() - built, values[0]


def paribus(machines):
    began = time.process_time()
    model = mdp.read_ppddl(RINGS / "domain.pddl", RINGS / f"ring{machines}.pddl").model
    policy = mdp.solve(
        model.without_goal(), mdp.MaxReward(DISCOUNT), mdp.Budget(TOLERANCE), whole=False
    )
    return time.process_time() - began, policy.value


def whole_process(machines):
    files = RINGS / "domain.pddl", RINGS / f"ring{machines}.pddl"
    options = ["--criterion", "reward", "--discount", str(DISCOUNT), "--ignore-goal", "--json"]
    command = [sys.executable, "-m", "paribus.cli", "plan", *files, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        result = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    print(
        f"{machines} machines, whole process: {result['value']:.6f} ± {result['error']:.0e} in "
        f"{usage.ru_utime + usage.ru_stime:.1f} s and {usage.ru_maxrss / 1024:.0f} MB"
    )


def main():
    whole_process(20)  # First, as a child's peak memory starts from its parent's.
    quantecon(4)  # Its own compilation is not counted.
    print("machines  QuantEcon (build + solve)  Paribus  ratio")
    for machines in (10, 12, 14):
        build, solve, their_value = quantecon(machines)
        ours, value = paribus(machines)
        assert abs(value - their_value) <= 2 * TOLERANCE, (value, their_value)
        print(f"{machines:8}{build:19.2f} + {solve:5.2f}{ours:9.3f}{(build + solve) / ours:7.1f}")


if __name__ == "__main__":
    main()
