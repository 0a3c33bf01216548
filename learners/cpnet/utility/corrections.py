"""What the user has laid down. It is applied after learning, so relearning cannot undo it."""

from collections.abc import Collection, Iterable

import numpy as np

from .claims import Correction
from .tables import NO, YES, Scope, Utility

# By how much the better values must win, in log-odds.
_MARGINS = {"pinned": 0.5, "stated": 3.0, "corrected": 3.0}


def corrected(
    utility: Utility, corrections: Iterable[Correction], dependencies: Collection[Scope]
) -> Utility:
    """Later corrections win, and narrower ones. A context parent with no table is a flag."""
    tables = {scope: table.copy() for scope, table in utility.tables.items()}
    utility = Utility(utility.attributes, tables)
    for correction in sorted(corrections, key=lambda c: c.claim.parent is not None):
        claim = correction.claim
        name, parent, better, worse = claim.attribute, claim.parent, [*claim.better], [*claim.worse]
        own = tables[name,]
        if parent and parent not in utility.links(name):
            column = utility.columns.get(parent)
            size = 2 if column is None else len(utility.attributes[column].values)
            tables[parent, name] = np.zeros((size, len(own)))
        links = utility.links(name)
        contexts = [other for other in links if other not in utility.columns and other != parent]

        for given in claim.given or (0,):
            row = links[parent][given] if parent else own  # a view: changing it changes the table
            if correction.kind != "dropped":
                when = dict.fromkeys(contexts, (NO,)) if correction.kind == "pinned" else {}
                margins = utility.margins(name, when | ({parent: (given,)} if parent else {}))
                least = margins[np.ix_(better, worse)].min(axis=0)
                row[worse] -= np.maximum(_MARGINS[correction.kind] - least, 0)
                continue
            # Nothing may beat the values that were thought worse, but they may yet prove better.
            total = own + row if parent else own
            level = (total[better].mean() + total[worse].mean()) / 2
            change = np.minimum(level - total, 0)
            change[worse] = np.maximum(level - total[worse], 0)
            row += change
            for other in contexts:
                if (other, name) not in dependencies:
                    links[other][:] = 0  # or the habit would linger in them
                elif not parent:
                    links[other][YES] -= change
    return utility
