"""The nets of Zanuttini 2011. The figures are rebuilt from what the examples say of them."""

from paribus.learners.cpnet.notation import read_net


def boolean_net(size, rules):
    return read_net("".join(f"x{n}: 0, 1\n" for n in range(1, size + 1)) + rules)


def bits(text):
    return {f"x{n}": bit for n, bit in enumerate(text, 1)}


FIGURE_2_2 = boolean_net(
    5,
    """x1: 0 > 1
    x2: 0 > 1 if x1=0
    x2: 1 > 0 if x1=1
    x4: 0 > 1 if x1=1
    x4: 1 > 0 if x1=0, x2=0
    x5: 1 > 0""",
)
FIGURE_7_1 = boolean_net(
    5,
    """x1: 1 > 0
    x2: 1 > 0
    x3: 1 > 0 if x1=1, x2=1
    x3: 0 > 1 if x1=1, x2=0
    x3: 0 > 1 if x1=0, x2=1
    x4: 1 > 0
    x5: 0 > 1 if x4=0
    x5: 1 > 0 if x4=1""",
)
FIGURE_7_2 = boolean_net(
    4,
    """x1: 1 > 0
    x2: 1 > 0 if x1=0
    x2: 0 > 1 if x1=1
    x3: 1 > 0 if x2=0
    x3: 0 > 1 if x2=1""",
)
