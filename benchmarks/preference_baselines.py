"""What the preference benchmarks compare with. Each fits choices and returns a scoring function."""

from itertools import combinations, product

import lightgbm
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from paribus.learners.cpnet.utility.counts import Counts


def _columns(layout, options, context):
    """The attributes and the context, side by side."""
    values = np.array([context.get(variable.name, 0) for variable in layout.contexts], int)
    return np.hstack([options, np.tile(values, (len(options), 1))])


def _stacked(layout, choices):
    sizes = np.array([len(choice.options) for choice in choices])
    starts = np.cumsum(sizes) - sizes
    rows = np.vstack([_columns(layout, choice.options, choice.context) for choice in choices])
    return rows, sizes, starts, starts + [choice.chosen for choice in choices]


def counts(layout, choices, smoothing):
    learner = Counts(layout.attributes, smoothing)
    for choice in choices:
        learner.learn(choice)
    return learner.utility.scores


def logit(layout, choices, main, pair):
    """A conditional logit with every interaction. `main` and `pair` are prior variances."""
    variables = [*layout.attributes, *layout.contexts]
    own, others = range(len(layout.attributes)), range(len(layout.attributes), len(variables))
    scopes = [*((i,) for i in own), *combinations(own, 2), *product(others, own)]
    shapes = [[len(variables[i].values) for i in scope] for scope in scopes]
    edges = np.cumsum([0, *map(np.prod, shapes)])
    scales = np.repeat([main if len(s) == 1 else pair for s in scopes], np.diff(edges)) ** 0.5

    def design(rows):
        cells, values = [], []
        for scope, shape, edge in zip(scopes, shapes, edges, strict=False):
            cells.append(edge + np.ravel_multi_index(rows[:, scope].T, shape))
            present = rows[:, scope[0]] > 0 if variables[scope[0]].flag else 1
            values.append(scales[cells[-1]] * present)
        pointers = np.arange(len(rows) + 1) * len(scopes)
        parts = np.transpose(values).ravel(), np.transpose(cells).ravel(), pointers
        matrix = csr_matrix(parts, (len(rows), edges[-1]))
        matrix.eliminate_zeros()
        return matrix

    rows, sizes, starts, chosen = _stacked(layout, choices)
    matrix = design(rows)

    def loss(weights):
        scores = matrix @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        errors = odds / np.repeat(np.add.reduceat(odds, starts), sizes)
        value = weights @ weights / 2 - np.log(errors[chosen] + 1e-300).sum()
        errors[chosen] -= 1
        return value, matrix.T @ errors + weights

    weights = minimize(loss, np.zeros(edges[-1]), jac=True, method="L-BFGS-B", tol=1e-5).x
    return lambda options, context: design(_columns(layout, options, context)) @ weights


def boosted(layout, choices, **settings):
    """LightGBM's LambdaMART. Ordered attributes are numbers, and the rest categories."""
    rows, sizes, _, chosen = _stacked(layout, choices)
    labels = np.zeros(len(rows))
    labels[chosen] = 1
    variables = [*layout.attributes, *layout.contexts]
    categories = [i for i, variable in enumerate(variables) if not variable.smoothing]
    fixed = {"objective": "lambdarank", "verbose": -1, "num_threads": 1, "learning_rate": 0.1}
    fixed |= {"min_data_per_group": 5, "cat_smooth": 2, "feature_fraction": 0.7, "seed": 0}
    data = lightgbm.Dataset(rows, labels, group=sizes, categorical_feature=categories)
    model = lightgbm.train(fixed | settings, data)
    return lambda options, context: model.predict(_columns(layout, options, context), num_threads=1)


def grid(**choices):
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def mean_and_error(values):
    values = np.asarray(values, float)
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))


def cell(values):
    return "{:.3f} ± {:.3f}".format(*mean_and_error(values))
