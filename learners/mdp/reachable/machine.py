"""Kernels that run a branching program on every reachable state, breadth first.

An instruction is ROW integers (operation, word, a, b, yes, no) and one number:

    TEST    go to `yes` if state[word] & a == b, else to `no`
    CHOOSE  action a applies: list its outcomes from `yes`, then go to `no`
    CHANGE  the outcome sets the bits a and clears the bits b of a word
    FORK    go to `yes` with the number as probability, and later to `no`
    EARN    the outcome earns the number
    EMIT    the outcome is complete
    GOAL    the state is a goal

`words` has an item for each word of a state. As a tuple, it makes that number a constant of the
compiled kernel.
"""

from .runner import Buffer

TEST, CHOOSE, CHANGE, FORK, EARN, EMIT, GOAL = range(7)
ROW = 6
STOP = -1
LOW_BITS = 2**31 - 1


def number(
    batch: Buffer, words: Buffer, states: Buffer, found: int, table: Buffer, rows: Buffer
) -> int:
    """Give each state of a batch its row, adding the new ones. Returns the number of states.

    `table` is a hash table with linear probing, whose entries are a row plus one.
    """
    width, mask = len(words), len(table) - 1
    for item in range(len(rows)):
        key = 0
        for word in range(width):
            # Products of 31-bit halves cannot overflow, which Python and numba do differently.
            key ^= batch[item * width + word]
            key = (key & LOW_BITS) * 1_013_904_223 + (key >> 31) * 747_796_405
            key ^= key >> 29
        rows[item] = ((key & LOW_BITS) * 1_597_334_677 + (key >> 31)) >> 16 & mask
    # These reads do not depend on each other, so their cache misses overlap. The result is
    # stored in a spare word only so that the compiler keeps them.
    touched = 0
    for slot in rows:
        touched ^= states[max(table[slot] - 1, 0) * width]
    states[-1] = touched
    for item in range(len(rows)):
        slot, start = rows[item], item * width
        while True:
            row = table[slot] - 1
            if row < 0:
                row = found
                found += 1
                table[slot] = found
                for word in range(width):
                    states[row * width + word] = batch[start + word]
                break
            differences = 0
            for word in range(width):
                differences |= states[row * width + word] ^ batch[start + word]
            if not differences:
                break
            slot = slot + 1 & mask
        rows[item] = row
    return found


def expand(
    code: Buffer,
    numbers: Buffer,
    entry: int,
    words: Buffer,
    states: Buffer,
    goal: Buffer,
    first_choice: Buffer,
    action: Buffer,
    reward: Buffer,
    first_branch: Buffer,
    probability: Buffer,
    batch: Buffer,
    changes: Buffer,
    resume: Buffer,
    weights: Buffer,
    counts: Buffer,
    fuel: int,
) -> int:
    """List successors in `batch` until it is full or the fuel runs out. Returns the steps taken.

    `counts` is the states expanded and found, the choices and the branches, and moves on by
    whole states. `changes`, `resume` and `weights` are a stack, a frame for each open FORK.
    """
    done, found, choices, branches = counts[0], counts[1], counts[2], counts[3]
    width, frame = len(words), 2 * len(words)
    steps = filled = depth = top = 0
    weight = 1.0
    while done < found and steps < fuel:
        base, at = done * width, entry
        goal[done] = False
        while at != STOP:
            steps += 1
            operation = code[at]
            if operation == TEST:
                passed = states[base + code[at + 1]] & code[at + 2] == code[at + 3]
                at = code[at + 4] if passed else code[at + 5]
                continue
            if operation == EMIT:
                steps += 12
                if filled == len(batch):
                    return steps
                for word in range(width):
                    kept = states[base + word] & ~changes[top + width + word]
                    batch[filled + word] = kept | changes[top + word]
                filled += width
                probability[branches] = weight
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
                goal[done] = True
            at = code[at + 4]
        done += 1
        first_choice[done] = choices
        counts[0], counts[2], counts[3] = done, choices, branches
    return steps
