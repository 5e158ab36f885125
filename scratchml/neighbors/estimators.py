"""The classifier and the regressor. `fit` stores the training set, and `predict` runs knn.py."""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import ClassifierMixin, RegressorMixin, all_or_nothing
from scratchml.neighbors.base import KNeighbors
from scratchml.neighbors.knn import average, vote
from scratchml.numerics.blocks import row_blocks
from scratchml.validation import as_targets, check_magnitude, encode_labels


class KNeighborsClassifier(ClassifierMixin, KNeighbors):
    """The class that most of the k nearest training rows have.

    >>> lengths, species = [[10], [12], [30], [33], [35]], ["smelt"] * 2 + ["bream"] * 3
    >>> model = KNeighborsClassifier(n_neighbors=3).fit(lengths, species)
    >>> model.predict([[14], [28]])
    array(['smelt', 'bream'], dtype='<U5')
    >>> model.kneighbors([[14]])
    (array([[ 2.,  4., 16.]]), array([[1, 0, 2]]))

    Learns:
        classes_: The labels, sorted. Otherwise it only keeps a copy of the training set.
    """

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        self._remember_rows(X)
        self.classes_, self._y = encode_labels(y, self.n_samples_fit_)
        self.outputs_2d_ = False
        return self

    def predict(self, X: Any) -> Array:
        """The winning class for each row of X. These rows are the queries, Q in knn.py."""
        neighbours, w = self._weighted_neighbours(X)
        y, n_classes = self._y[neighbours], len(self.classes_)
        blocks = row_blocks(len(y), 8 * n_classes, np)  # one, unless the votes would fill memory

        # ŷ = argmax P(class c). A tie goes to the class that sorts first.
        winners = [vote(y[block], w[block], n_classes).argmax(axis=1) for block in blocks]
        return returned_like(self.classes_[np.concatenate(winners)], X)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the vote: (queries, classes)."""
        neighbours, w = self._weighted_neighbours(X)
        return returned_like(vote(self._y[neighbours], w, len(self.classes_)), X)


class KNeighborsRegressor(RegressorMixin, KNeighbors):
    """The average target of the k nearest training rows.

    >>> model = KNeighborsRegressor(n_neighbors=2).fit([[1], [2], [4]], [10, 20, 60])
    >>> model.predict([[0], [5]])
    array([15., 40.])

    Learns:
        n_samples_fit_: The number of training rows. It only keeps a copy of the training set.
    """

    _multi_output = True

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        self._remember_rows(X)
        self._y = to_host(as_targets(y, self.n_samples_fit_, multi_output=True)).copy()
        check_magnitude(self._y, y, "y", tiny=False)
        return self

    def predict(self, X: Any) -> Array:
        neighbours, w = self._weighted_neighbours(X)
        return returned_like(average(self._y[neighbours], w), X)
