"""Post's clones by their generators: the other side of the Galois connection, as an oracle."""

from functools import cache
from itertools import product

from paribus.learners.logic.relations import AND, MAJORITY, MINORITY, NOT, OR, Operation, Relation

ZERO = Operation(1, lambda x: 0)
ONE = Operation(1, lambda x: 1)
IMPLIES = Operation(2, lambda x, y: 1 - x | y)
BUT_NOT = Operation(2, lambda x, y: x & 1 - y)
XOR = Operation(2, lambda x, y: x ^ y)
IFF = Operation(2, lambda x, y: 1 ^ x ^ y)

GENERATORS = {
    "IBF": [AND, NOT],
    "IR0": [AND, XOR],
    "IR1": [OR, IFF],
    "IR2": [OR, Operation(3, lambda x, y, z: x & (1 ^ y ^ z))],
    "IM": [AND, OR, ZERO, ONE],
    "IM0": [AND, OR, ZERO],
    "IM1": [AND, OR, ONE],
    "IM2": [AND, OR],
    "ID": [Operation(3, lambda x, y, z: (x + 2 - y - z) // 2)],
    "ID1": [Operation(3, lambda x, y, z: (x + y + 1 - z) // 2)],
    "ID2": [MAJORITY],
    "IL": [XOR, ONE],
    "IL0": [XOR],
    "IL1": [IFF],
    "IL2": [MINORITY],
    "IL3": [Operation(3, lambda x, y, z: 1 ^ x ^ y ^ z)],
    "IN": [NOT, ZERO],
    "IN2": [NOT],
    "BR": [],
    "IS0": [IMPLIES],
    "IS1": [BUT_NOT],
    "IS02": [Operation(3, lambda x, y, z: x | y & 1 - z)],
    "IS12": [Operation(3, lambda x, y, z: x & (y | 1 - z))],
    "IS00": [Operation(3, lambda x, y, z: x | y & z)],
    "IS10": [Operation(3, lambda x, y, z: x & (y | z))],
}
GENERATORS["IS01"] = [*GENERATORS["IS00"], ONE]
GENERATORS["IS11"] = [*GENERATORS["IS10"], ZERO]
for chain in [name for name in GENERATORS if name.startswith("IS")]:
    for degree in (2, 3):
        needed = 2 if chain[2] == "0" else degree
        threshold = Operation(degree + 1, lambda *xs, needed=needed: int(sum(xs) >= needed))
        GENERATORS[f"{chain}^{degree}"] = [*GENERATORS[chain], threshold]
for family, base in {"IE": [AND], "IV": [OR], "II": []}.items():
    GENERATORS |= {family: [*base, ZERO, ONE], f"{family}0": [*base, ZERO]}
    GENERATORS[f"{family}1"] = [*base, ONE]
GENERATORS |= {"IE2": [AND], "IV2": [OR]}

TERNARY = [
    Relation(3, frozenset(row for row in range(8) if chosen[row]))
    for chosen in product((0, 1), repeat=8)
]


@cache
def _preserves(operation, relation):
    return operation.preserves(relation)


def invariant(name, relation):
    return all(_preserves(operation, relation) for operation in GENERATORS[name])


def closure(name, rows, arity):
    relation = Relation(arity, frozenset(rows))
    while escapes := {op.escape(relation) for op in GENERATORS[name]} - {None}:
        relation = Relation(arity, relation.tuples | escapes)
    return relation
