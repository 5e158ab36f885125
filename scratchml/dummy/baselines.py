"""Predicting from y alone. X may hold anything, since only its rows are counted."""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import (
    BaseEstimator,
    ClassifierMixin,
    RegressorMixin,
    all_or_nothing,
    check_is_fitted,
)
from scratchml.exceptions import InvalidParameterError
from scratchml.validation import (
    as_numbers,
    as_sample_weight,
    as_targets,
    check_random_state,
    encode_labels,
)
from scratchml.validation import parameters as rules
from scratchml.validation.rows import count_rows


class Baseline(BaseEstimator):
    _allow_nan = True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.no_validation = True
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        return tags

    def _read(self, X: Any, sample_weight: Any) -> np.ndarray | None:
        """Remember the columns of X, if it has any, and return the weights of its rows."""
        if count_rows(X) == 0:
            raise ValueError("X is empty: it has no rows (0 samples). Pass at least one.")
        shape = X.shape if hasattr(X, "shape") else np.asarray(X, dtype=object).shape
        if len(shape) == 2:
            self._remember_columns(X, shape[1])
        weights = as_sample_weight(sample_weight, count_rows(X))
        return None if weights is None else to_host(weights)


class DummyClassifier(ClassifierMixin, Baseline):
    """A classifier that ignores X. With a rare class, its accuracy can be surprisingly high.

    >>> DummyClassifier().fit([[1], [2], [3], [4]], ["no", "no", "no", "yes"]).predict([[4]])
    array(['no'], dtype='<U3')

    Options:
        strategy: "prior" predicts the commonest class, and gives the classes' shares as
            probabilities. "most_frequent" gives that class a probability of 1. "stratified" draws
            classes by their shares, and "uniform" with equal chances. Or "constant".
        constant: The label that "constant" predicts.

    Learns:
        classes_: The labels, sorted.
        class_prior_: Each one's share of the training rows.
    """

    _rules = {
        "strategy": rules.one_of("prior", "most_frequent", "stratified", "uniform", "constant"),
        "random_state": rules.SEED,
    }

    def __init__(
        self, *, strategy: str = "prior", random_state: Any = None, constant: Any = None
    ) -> None:
        self.strategy = strategy
        self.random_state = random_state
        self.constant = constant

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        weights = self._read(X, sample_weight)
        self.classes_, labels = encode_labels(y, count_rows(X))
        if self.strategy == "constant":
            rules.one_of(*self.classes_.tolist()).check("constant", self.constant)
        counts = np.bincount(labels, weights)
        self.class_prior_, self.n_classes_, self.n_outputs_ = counts / counts.sum(), len(counts), 1
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        if self.strategy == "uniform":
            random = check_random_state(self.random_state)
            chosen = random.randint(self.n_classes_, size=count_rows(X))
        else:
            chosen = to_host(self.predict_proba(X)).argmax(axis=1)
        return returned_like(self.classes_[chosen], X)

    def predict_proba(self, X: Any) -> Array:
        """The probability of each class, in the order of `classes_`."""
        check_is_fitted(self)
        p: Any = self.class_prior_
        if self.strategy == "most_frequent":
            p = np.arange(len(p)) == p.argmax()
        elif self.strategy == "constant":
            p = self.classes_ == self.constant
        elif self.strategy == "uniform":
            p = 1 / len(p)
        elif self.strategy == "stratified":
            p = check_random_state(self.random_state).multinomial(1, p, size=count_rows(X))
        return returned_like(np.full((count_rows(X), self.n_classes_), p, dtype=np.float64), X)

    @np.errstate(divide="ignore")
    def predict_log_proba(self, X: Any) -> Array:
        return returned_like(np.log(to_host(self.predict_proba(X))), X)


class DummyRegressor(RegressorMixin, Baseline):
    """A regressor that ignores X. Predicting the mean is what R² = 0 stands for.

    >>> DummyRegressor().fit([[1], [2], [3]], [10, 20, 60]).predict([[9]])
    array([30.])

    Options:
        strategy: "mean" has the least squared error, and "median" the least absolute error. Or
            "quantile", or "constant".
        constant: The number that "constant" predicts, or one for each output.
        quantile: The one that "quantile" predicts, from 0 to 1.

    Learns:
        constant_: The prediction, with shape (1, outputs).
    """

    _multi_output = True
    _rules = {
        "strategy": rules.one_of("mean", "median", "quantile", "constant"),
        "quantile": rules.between(0, 1) | rules.NONE,
    }

    def __init__(
        self, *, strategy: str = "mean", constant: Any = None, quantile: float | None = None
    ) -> None:
        self.strategy = strategy
        self.constant = constant
        self.quantile = quantile

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if self.strategy in ("constant", "quantile") and getattr(self, self.strategy) is None:
            raise InvalidParameterError(f"strategy={self.strategy!r} needs {self.strategy}= too.")
        weights = self._read(X, sample_weight)
        Y = to_host(as_targets(y, count_rows(X), multi_output=True)).reshape(count_rows(X), -1)
        if self.strategy == "mean":
            constant = np.average(Y, axis=0, weights=weights)
        elif self.strategy == "constant":
            constant = to_host(as_numbers(self.constant, "constant")).flatten()
            if len(constant) != Y.shape[1]:
                raise InvalidParameterError(f"constant must hold {Y.shape[1]} numbers, as y does.")
        else:
            q: Any = 0.5 if self.strategy == "median" else self.quantile
            method: Any = "linear" if weights is None else "inverted_cdf"
            constant = np.quantile(Y, q, axis=0, weights=weights, method=method)
        self.constant_, self.n_outputs_ = constant[None], Y.shape[1]
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        Y = self.constant_.repeat(count_rows(X), axis=0)
        return returned_like(Y[:, 0] if self.n_outputs_ == 1 else Y, X)
