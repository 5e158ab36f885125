"""An ensemble's prediction as a sum, with a term for each feature (Saabas, 2014).

Give each node of a tree the mean answer of the training rows that reach it. Each question on a
row's path then moves the answer, and the move is credited to the feature that it asks about. Over
all trees, these *contributions* and the roots' answers make up the prediction.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np

from scratchml.ensemble.adaboost import vote, weighted_median
from scratchml.teach.explaining.explanation import Explanation, Term
from scratchml.teach.explaining.workings import Row, score_name
from scratchml.tree.base import DecisionTree
from scratchml.tree.structure import Tree


def averaged(model: Any, row: Row, choice: int) -> Explanation:
    """Forests and bagging."""
    members, x = model.estimators_, model._features(row.table, "any")
    quantity = (
        f"probability of {model.classes_[choice]}" if hasattr(model, "classes_") else "prediction"
    )
    if not _are_trees(members):
        answers = [model._member_output(b, x)[0, choice] for b in range(len(members))]
        terms = [
            Term(f"member {b}: {a:.4g} / {len(members)}", a / len(members))
            for b, a in enumerate(answers)
        ]
        return Explanation(quantity, terms)
    features = getattr(model, "estimators_features_", [np.arange(x.shape[1])] * len(members))
    parts = []
    for member, own in zip(members, features):
        answers = member.tree_.value.reshape(member.tree_.node_count, -1)[:, choice]
        parts.append(_moves(member.tree_, answers / len(members), x[0, own], own))
    return _by_feature(quantity, parts, row)


def boosted(model: Any, row: Row, choice: int) -> Explanation:
    """Both kinds of gradient boosting."""
    x, k = model._table(row.table)[0], choice if len(model.baseline_) > 1 else 0
    features = np.arange(len(x))
    if (mask := getattr(model, "is_categorical_", None)) is not None:  # one-hot columns come last
        widths = [len(categories) for categories in model._encoder.categories_]
        features = np.concatenate([np.flatnonzero(~mask), np.flatnonzero(mask).repeat(widths)])
    parts = [[(-1, model.baseline_[k])]]
    for trees, rate in zip(model._rounds(), model._rates):
        parts.append(_moves(trees[k], rate * trees[k].value[:, 0, 0], x, features))
    return _by_feature(score_name(model, choice), parts, row)


def adaboost_vote(model: Any, row: Row, choice: int) -> Explanation:
    members, classes, x = model.estimators_, model.classes_, model._features(row.table, "any")
    alphas = model.estimator_weights_ / model.estimator_weights_.sum()
    quantity = score_name(model, choice)

    def score(labels: np.ndarray, alpha: float) -> np.ndarray:
        votes = vote(labels, alpha, classes)
        return votes[:, 1] - votes[:, 0] if len(classes) == 2 else votes[:, choice]

    if not _are_trees(members):
        labels = [member.predict(x) for member in members]
        terms = [
            Term(f"member {m} votes {c[0]}", score(c, alphas[m])[0]) for m, c in enumerate(labels)
        ]
        return Explanation(quantity, terms)
    parts = []
    for member, alpha in zip(members, alphas):
        answers = score(member.classes_[member.tree_.value[:, 0].argmax(axis=1)], alpha)
        parts.append(_moves(member.tree_, answers, x[0], np.arange(x.shape[1])))
    return _by_feature(quantity, parts, row)


def adaboost_median(model: Any, row: Row, choice: int) -> Explanation:
    predictions, x = model._predictions(row.table), model._features(row.table, "any")[0]
    (m,) = weighted_median(predictions, model.estimator_weights_)
    member, note = model.estimators_[m], f"Member {m} gives the weighted median, so it decides."
    if not _are_trees([member]):
        return Explanation("prediction", [Term(f"member {m}", predictions[0, m])], [note])
    moves = _moves(member.tree_, member.tree_.value[:, 0, 0], x, np.arange(len(x)))
    explanation = _by_feature("prediction", [moves], row)
    explanation.notes.insert(0, note)
    return explanation


def _moves(tree: Tree, answers: np.ndarray, x: np.ndarray, features: np.ndarray) -> list[Any]:
    """(−1, the root's answer), and then (feature, move) for each question on x's path.

    Only the leaves' `answers` are used. Any other node gets the weighted mean of its leaves.
    """
    sums, weights = (answers * tree.weighted_n_node_samples).tolist(), tree.weighted_n_node_samples
    for node, (left, right) in reversed(list(enumerate(tree.children.tolist()))):
        if left > 0:
            sums[node] = sums[left] + sums[right]
    means, path = sums / weights, tree.path(x)
    return [
        (-1, means[0]),
        *((features[tree.feature[a]], means[b] - means[a]) for a, b in pairwise(path)),
    ]


def _by_feature(quantity: str, parts: Iterable[list[Any]], row: Row) -> Explanation:
    totals = np.zeros(len(row.names) + 1)  # the last, at −1, is for the roots
    for moves in parts:
        for feature, move in moves:
            totals[feature] += move
    values = ["missing" if x != x else f"{x:.4g}" for x in row.x]
    terms = [Term(f"{name} = {x}", t) for name, x, t in zip(row.names, values, totals) if t]
    note = "A feature's term is how far the questions about it moved the answer."
    return Explanation(quantity, [Term("average of the training rows", totals[-1]), *terms], [note])


def _are_trees(members: list[Any]) -> bool:
    return all(isinstance(member, DecisionTree) for member in members)
