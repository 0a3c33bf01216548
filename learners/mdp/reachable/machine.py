"""Kernels that run a branching program on every reachable state, breadth first.

An instruction is ROW integers (operation, word, a, b, yes, no) and one number:

    TEST    go to `yes` if state[word] & a == b, else to `no`
    CHOOSE  action a applies: list its outcomes from `yes`, then go to `no`
    CHANGE  the outcome sets the bits a and clears the bits b of a word
    FORK    go to `yes` with the number as probability, and later to `no`
    EARN    the outcome earns the number
    EMIT    the outcome is complete
    GOAL    the state is a goal
"""

from .runner import Buffer, subroutine

TEST, CHOOSE, CHANGE, FORK, EARN, EMIT, GOAL = range(7)
ROW = 6
STOP = -1
LOW_BITS = 2**31 - 1


@subroutine
def locate(states: Buffer, table: Buffer, width: int, row: int) -> int:
    """The first row that holds the same state as this one, entering it if it is new."""
    start, key = row * width, 0
    for word in range(width):
        # Products of 31-bit halves do not overflow, which Python and numba would do differently.
        key ^= states[start + word]
        key = (key & LOW_BITS) * 1_013_904_223 + (key >> 31) * 747_796_405
        key ^= key >> 29
    key = ((key & LOW_BITS) * 1_597_334_677 + (key >> 31)) >> 16
    found = -1
    while found < 0:
        key &= len(table) - 1
        found = table[key] - 1
        if found < 0:
            table[key] = row + 1
            found = row
        for word in range(width):
            if states[found * width + word] != states[start + word]:
                found = -1
                break
        key += 1
    return found


def enter(states: Buffer, table: Buffer, width: int, count: int) -> int:
    for row in range(count):
        locate(states, table, width, row)
    return count


def expand(
    code: Buffer,
    numbers: Buffer,
    entry: int,
    width: int,
    states: Buffer,
    table: Buffer,
    goal: Buffer,
    first_choice: Buffer,
    action: Buffer,
    reward: Buffer,
    first_branch: Buffer,
    target: Buffer,
    probability: Buffer,
    changes: Buffer,
    resume: Buffer,
    weights: Buffer,
    counts: Buffer,
    fuel: int,
) -> int:
    """Expand states until the fuel runs out or an array is full; returns the fuel left.

    `counts` is the states expanded and found, the choices and the branches, and then the
    branches that were wanted when room ran out. `changes`, `resume` and `weights` are a stack
    with a frame for each open FORK.
    """
    done, found, choices, branches = counts[0], counts[1], counts[2], counts[3]
    frame = 2 * width
    depth = top = 0
    weight = 1.0
    while done < found and fuel > 0:
        base, at = done * width, entry
        goal[done] = 0
        while at != STOP:
            fuel -= 1
            operation = code[at]
            if operation == TEST:
                passed = states[base + code[at + 1]] & code[at + 2] == code[at + 3]
                at = code[at + 4] if passed else code[at + 5]
                continue
            if operation == EMIT:
                fuel -= 12
                if found + 1 >= len(goal) or branches + 1 >= len(target):
                    counts[1], counts[4] = found, branches + 1
                    return fuel
                moved = False
                for word in range(width):
                    old = states[base + word]
                    new = old & ~changes[top + width + word] | changes[top + word]
                    states[found * width + word] = new
                    moved |= new != old
                row = locate(states, table, width, found) if moved else done
                if row == found:
                    found += 1
                target[branches], probability[branches] = row, weight
                branches += 1
                depth -= 1
                top -= frame
                at, weight = resume[depth], weights[depth]
                continue
            if operation == CHANGE:
                changes[top + code[at + 1]] |= code[at + 2]
                changes[top + width + code[at + 1]] |= code[at + 3]
            elif operation == CHOOSE:
                action[choices], first_branch[choices] = code[at + 2], branches
                if len(reward):
                    reward[choices] = 0.0
                choices += 1
                resume[0], depth, top, weight = code[at + 5], 1, frame, 1.0
                for word in range(frame):
                    changes[top + word] = 0
            elif operation == FORK:
                if code[at + 5] != STOP:
                    resume[depth], weights[depth] = code[at + 5], weight
                    for word in range(top, top + frame):
                        changes[word + frame] = changes[word]
                    depth += 1
                    top += frame
                weight *= numbers[at // ROW]
            elif operation == EARN:
                reward[choices - 1] += weight * numbers[at // ROW]
            else:
                goal[done] = 1
            at = code[at + 4]
        done += 1
        first_choice[done] = choices
        counts[0], counts[1], counts[2], counts[3] = done, found, choices, branches
    return fuel
