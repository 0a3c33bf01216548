"""Kernels for the probability of reaching a goal in a graph of states.

A state's links are the choices of other states that may lead to it. `owner` gives each choice's
state, and a blocked choice is passed over.
"""

from .runner import Buffer

# Marks in a search for components, below and above the order in which states are visited.
UNSEEN, CLOSED = -1, 2**31 - 1


def link(
    first_choice: Buffer,
    first_branch: Buffer,
    target: Buffer,
    owner: Buffer,
    first_link: Buffer,
    links: Buffer,
) -> int:
    """Fill `owner`, and sort the branches by target. `first_link` starts as zeros."""
    count = len(first_choice) - 1
    for state in range(count):
        for branch in range(
            first_branch[first_choice[state]], first_branch[first_choice[state + 1]]
        ):
            if target[branch] != state:
                first_link[target[branch]] += 1
    for state in range(count):
        first_link[state + 1] += first_link[state]
    for state in range(count):
        for choice in range(first_choice[state], first_choice[state + 1]):
            owner[choice] = state
            for branch in range(first_branch[choice], first_branch[choice + 1]):
                reached = target[branch]
                if reached != state:
                    first_link[reached] -= 1
                    links[first_link[reached]] = choice
    return count


def attract(
    first_link: Buffer,
    links: Buffer,
    owner: Buffer,
    blocked: Buffer,
    queue: Buffer,
    count: int,
    reached: Buffer,
    chosen: Buffer,
) -> int:
    """Mark the states that can reach those queued, each with a choice that leads nearer."""
    for head, state in enumerate(queue):
        if head == count or count == len(queue):
            break
        for place in range(first_link[state], first_link[state + 1]):
            choice = links[place]
            source = owner[choice]
            if not reached[source] and not blocked[choice]:
                reached[source], chosen[source], queue[count] = True, choice, source
                count += 1
    return count


def avoid(
    first_link: Buffer,
    links: Buffer,
    owner: Buffer,
    blocked: Buffer,
    queue: Buffer,
    count: int,
    kept: Buffer,
    options: Buffer,
) -> int:
    """Block each choice that may lead to a queued state; a state left with none is queued too."""
    head = 0
    while head < count:
        state = queue[head]
        head += 1
        for place in range(first_link[state], first_link[state + 1]):
            choice = links[place]
            if not blocked[choice]:
                blocked[choice] = True
                source = owner[choice]
                options[source] -= 1
                if options[source] == 0 and kept[source]:
                    kept[source], queue[count] = False, source
                    count += 1
    return count


def components(
    first_choice: Buffer,
    first_branch: Buffer,
    target: Buffer,
    blocked: Buffer,
    roots: Buffer,
    mark: Buffer,
    leader: Buffer,
    order: Buffer,
    work: Buffer,
) -> int:
    """Tarjan's strongly connected components among the states marked UNSEEN.

    Each state gets its component's leader, and `order` lists them with successors first.
    `work` holds the open states, then the path as (state, choice, branch, lowest mark).
    """
    bottom = len(roots)
    visited = closed = opened = 0
    for root in roots:
        entering, top = root, bottom - 4
        while mark[root] != CLOSED:
            if entering >= 0:
                top += 4
                mark[entering], work[opened] = visited, entering
                work[top], work[top + 1] = entering, first_choice[entering]
                work[top + 2], work[top + 3] = first_branch[first_choice[entering]], visited
                visited += 1
                opened += 1
            state, choice, branch, low = work[top], work[top + 1], work[top + 2], work[top + 3]
            entering = -1
            while entering < 0 and choice < first_choice[state + 1]:
                if blocked[choice] or branch == first_branch[choice + 1]:
                    choice += 1
                    branch = first_branch[choice]
                else:
                    seen = mark[target[branch]]
                    if seen == UNSEEN:
                        entering = target[branch]
                    elif seen < low:
                        low = seen
                    branch += 1
            if entering >= 0:
                work[top + 1], work[top + 2], work[top + 3] = choice, branch, low
                continue
            top -= 4
            if low == mark[state]:
                while mark[state] != CLOSED:
                    opened -= 1
                    member = work[opened]
                    mark[member], leader[member], order[closed] = CLOSED, state, member
                    closed += 1
            elif low < work[top + 3]:
                work[top + 3] = low
    return closed


def confine(
    first_choice: Buffer,
    first_branch: Buffer,
    target: Buffer,
    blocked: Buffer,
    states: Buffer,
    leader: Buffer,
    options: Buffer,
) -> int:
    """Block each choice that may leave its component, and count them."""
    count = 0
    for state in states:
        for choice in range(first_choice[state], first_choice[state + 1]):
            if not blocked[choice]:
                for branch in range(first_branch[choice], first_branch[choice + 1]):
                    if leader[target[branch]] != leader[state]:
                        blocked[choice] = True
                        options[state] -= 1
                        count += 1
                        break
    return count


def tighten(
    first_choice: Buffer,
    first_branch: Buffer,
    target: Buffer,
    probability: Buffer,
    states: Buffer,
    leader: Buffer,
    lower: Buffer,
    upper: Buffer,
    exits: Buffer,
    sweeps: int,
) -> int:
    """Gauss-Seidel sweeps on both bounds of each group of states, which are listed together.

    A choice that falls back into its group can be tried again, so only what leaves counts.
    """
    for _ in range(sweeps):
        ceiling = 0.0
        for place in range(len(states)):
            state = states[place]
            group = leader[state]
            for choice in range(first_choice[state], first_choice[state + 1]):
                leaving = low = high = 0.0
                for branch in range(first_branch[choice], first_branch[choice + 1]):
                    other = leader[target[branch]]
                    if other != group:
                        weight = probability[branch]
                        leaving += weight
                        low += weight * lower[other]
                        high += weight * upper[other]
                if leaving > 0:
                    if low / leaving > lower[group]:
                        lower[group], exits[group] = low / leaving, choice
                    if high / leaving > ceiling:
                        ceiling = high / leaving
            if place + 1 == len(states) or leader[states[place + 1]] != group:
                upper[group], ceiling = min(upper[group], ceiling), 0.0
    return sweeps
