"""k nearest neighbours: the model is the training set.

`fit` only remembers the rows. To predict, find the k rows nearest to the query (exhaustive.py),
give each a weight wᵢ, and let them vote or take their average:

    P(class c) = Σᵢ wᵢ·[yᵢ = c] / Σᵢ wᵢ            ŷ = Σᵢ wᵢ·yᵢ / Σᵢ wᵢ

The weights are all 1, or 1/distance. Of two rows at the same distance the earlier is the nearer,
and of two classes with the same vote the first in `classes_` wins.

The search is nearly all of the work, and runs on the active back end. The vote, k numbers per
query, is counted on the host. The loop versions are in tests/reference/neighbors.py.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import ClassifierMixin, RegressorMixin, all_or_nothing
from scratchml.neighbors.base import KNeighbors
from scratchml.numerics.blocks import MIB, row_blocks
from scratchml.validation import as_targets, encode_labels


class KNeighborsClassifier(ClassifierMixin, KNeighbors):
    """The class that most of the k nearest training rows have.

    >>> lengths, species = [[10], [12], [30], [33], [35]], ["smelt"] * 2 + ["bream"] * 3
    >>> model = KNeighborsClassifier(n_neighbors=3).fit(lengths, species)
    >>> model.predict([[14], [28]])
    array(['smelt', 'bream'], dtype='<U5')
    >>> model.kneighbors([[14]])
    (array([[ 2.,  4., 16.]]), array([[1, 0, 2]]))
    """

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        self._remember_rows(X)
        self.classes_, self._y = encode_labels(y, self.n_samples_fit_)
        self.outputs_2d_ = False
        return self

    def predict(self, X: Any) -> Array:
        row, weights = self._weighted_neighbours(X)
        n_classes = len(self.classes_)
        winners = np.empty(len(row), np.intp)
        for block in row_blocks(len(row), 8 * (n_classes + row.shape[1]), np, MIB):
            block_weights = None if weights is None else weights[block]
            winners[block] = votes(self._y[row[block]], block_weights, n_classes).argmax(axis=1)
        return returned_like(self.classes_.take(winners), X)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote: (queries, classes)."""
        row, weights = self._weighted_neighbours(X)
        totals = votes(self._y[row], weights, len(self.classes_))
        return returned_like(totals / totals.sum(axis=1, keepdims=True), X)


class KNeighborsRegressor(RegressorMixin, KNeighbors):
    """The average target of the k nearest training rows.

    >>> model = KNeighborsRegressor(n_neighbors=2).fit([[1], [2], [4]], [10, 20, 60])
    >>> model.predict([[0], [5]])
    array([15., 40.])
    """

    _multi_output = True

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        self._remember_rows(X)
        self._y = to_host(as_targets(y, self.n_samples_fit_, multi_output=True)).copy()
        return self

    def predict(self, X: Any) -> Array:
        row, weights = self._weighted_neighbours(X)
        unit = 2.0 ** row.shape[1].bit_length()  # in which k targets add up without overflow
        targets = self._y[row] / unit  # (queries, k) or (queries, k, outputs)
        if weights is None:
            return returned_like(unit * targets.mean(axis=1), X)
        totals = np.einsum("qk,qk...->q...", weights, targets)
        return returned_like(unit * (totals.T / weights.sum(axis=1)).T, X)


def votes(codes: np.ndarray, weights: np.ndarray | None, n_classes: int) -> np.ndarray:
    """The total weight of each class, (queries, classes), from the neighbours' class codes."""
    n_queries = len(codes)
    cells = codes + n_classes * np.arange(n_queries)[:, None]  # places in the flattened result
    flat_weights = None if weights is None else weights.ravel()
    return np.bincount(cells.ravel(), flat_weights, n_queries * n_classes).reshape(n_queries, -1)
