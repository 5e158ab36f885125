"""The three naive Bayes classifiers. Learning is averaging or counting, class by class."""

from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, to_active, to_host
from scratchml.base import all_or_nothing
from scratchml.naive_bayes import likelihoods
from scratchml.naive_bayes.base import BayesClassifier, class_priors
from scratchml.naive_bayes.likelihoods import smoothed_log_frequency
from scratchml.numerics.moments import Moments, column_moments, pooled_moments
from scratchml.validation import (
    as_labels,
    as_numbers,
    as_sample_weight,
    check_magnitude,
    column_label,
    encode_labels,
)
from scratchml.validation.parameters import BOOLEAN, FINITE, NON_NEGATIVE, NONE, Rule


class NaiveBayes(BayesClassifier):
    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X)
        classes, codes = encode_labels(y, len(table))
        self._start(classes)
        return self._add_rows(table, X, codes, sample_weight)

    @all_or_nothing
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn from some more rows. The first call must list all the `classes`."""
        if classes is not None:
            classes = np.unique(as_labels(classes, "classes"))
        if hasattr(self, "classes_"):
            table = self._features(X)
            if classes is not None and classes.tolist() != self.classes_.tolist():
                raise ValueError(f"classes must stay as it was, {self.classes_.tolist()}.")
        elif classes is None:
            raise ValueError("The first call to partial_fit needs classes=, a list of every label.")
        else:
            table = self._fit_features(X)
            self._start(classes)
        seen, codes = encode_labels(y, len(table))
        if unknown := set(seen.tolist()) - set(self.classes_.tolist()):
            raise ValueError(f"y has the label {min(unknown)!r}, which classes did not list.")
        return self._add_rows(table, X, self.classes_.searchsorted(seen)[codes], sample_weight)

    def _start(self, classes: np.ndarray) -> None:
        self.classes_, self.class_count_ = classes, np.zeros(len(classes))

    def _add_rows(self, table: Array, source: Any, codes: np.ndarray, sample_weight: Any) -> Self:
        xp, weights = array_module(table), as_sample_weight(sample_weight, len(table))
        check_magnitude(table, source)
        w = xp.ones(len(table)) if weights is None else weights
        Y = w * (to_active(codes) == xp.arange(len(self.classes_))[:, None])  # (classes, rows)
        self._learn(table, Y, source)
        return self

    def _learn(self, X: Array, Y: Array, source: Any) -> None:
        """Add the rows X. Y holds each row's weight under its own class, and 0 under the others."""
        raise NotImplementedError


class GaussianNB(NaiveBayes):
    """Naive Bayes for measurements: a normal distribution for each feature in each class.

    >>> model = GaussianNB().fit([[10], [12], [30], [34]], ["smelt", "smelt", "bream", "bream"])
    >>> model.theta_.ravel(), model.predict([[15]])
    (array([32., 11.]), array(['smelt'], dtype='<U5'))

    Options:
        priors: P(c) for each class. None is each class's share of the rows.
        var_smoothing: This share of the largest feature's variance is added to every variance, so
            that none is zero. Raise it for a smoother model.

    Learns:
        theta_, var_: The mean and the variance of each feature in each class.
        classes_, class_count_, class_prior_: The labels, their numbers of rows, and P(c).
        epsilon_: What was added to the variances.
    """

    _rules = {"var_smoothing": NON_NEGATIVE}

    def __init__(self, *, priors: Any = None, var_smoothing: float = 1e-9) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing

    def _start(self, classes: np.ndarray) -> None:
        super()._start(classes)
        self.theta_, self.var_ = np.zeros((2, len(classes), self.n_features_in_))
        self.epsilon_ = 0.0

    def _learn(self, X: Array, Y: Array, source: Any) -> None:
        xp, counts = array_module(X), to_host(Y.sum(axis=1))
        means, variances = self.theta_.copy(), np.maximum(self.var_ - self.epsilon_, 0)
        for c in np.flatnonzero(counts).tolist():
            rows = xp.flatnonzero(Y[c])
            new = Moments(*map(to_host, column_moments(X.take(rows, axis=0), Y[c].take(rows))))
            old = Moments(means[c], variances[c], np.sqrt(variances[c]))
            means[c], variances[c], _ = pooled_moments(old, self.class_count_[c], new, counts[c])

        self.epsilon_ = self.var_smoothing * (float(column_moments(X).variance.max()) or 1.0)
        self.theta_, self.var_ = means, variances + self.epsilon_
        self.class_count_ = self.class_count_ + counts
        self.class_prior_ = class_priors(self.priors, self.class_count_)
        if len(constant := np.argwhere(self.var_ == 0)):
            raise ValueError(
                f"In class {self.classes_.tolist()[constant[0, 0]]!r}, "
                f"{column_label(source, constant[0, 1])} has no variance. Raise var_smoothing."
            )

    def _log_prior(self) -> np.ndarray:
        return np.log(self.class_prior_)

    def _log_likelihood(self, X: Array) -> Array:
        return likelihoods.gaussian(X, to_active(self.theta_), to_active(self.var_))


class CountingNB(NaiveBayes):
    """What the two models that count share.

    Options:
        alpha: Laplace smoothing: what is added to every count, or one number for each feature.
            Raise it to trust rare features less.
        force_alpha: False raises an alpha below 1e-10 to that.
        fit_prior: False gives every class the same prior.
        class_prior: P(c) for each class. None is each class's share of the rows.
    """

    _rules = {
        "alpha": NON_NEGATIVE | Rule("one for each feature", lambda value: np.ndim(value) == 1),
        "force_alpha": BOOLEAN,
        "fit_prior": BOOLEAN,
    }
    feature_log_prob_: np.ndarray

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        self.alpha = alpha
        self.force_alpha = force_alpha
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    def _start(self, classes: np.ndarray) -> None:
        super()._start(classes)
        self.feature_count_ = np.zeros((len(classes), self.n_features_in_))

    def _count(self, X: Array, Y: Array) -> None:
        self.feature_count_ = self.feature_count_ + to_host(Y @ X)
        self.class_count_ = self.class_count_ + to_host(Y.sum(axis=1))
        counts = self.class_count_ if self.fit_prior else np.ones(len(Y))
        with np.errstate(divide="ignore"):  # a prior of 0 is allowed
            self.class_log_prior_ = np.log(class_priors(self.class_prior, counts, "class_prior"))

    def _alpha(self) -> np.ndarray:
        alpha = to_host(as_numbers(self.alpha, "alpha"))
        if alpha.size not in (1, self.n_features_in_) or alpha.min() < 0:
            raise ValueError("alpha must be one number ≥ 0, or one such number for each feature.")
        return alpha if self.force_alpha else np.maximum(alpha, 1e-10)

    def _log_prior(self) -> np.ndarray:
        return self.class_log_prior_

    def __sklearn_tags__(self) -> SimpleNamespace:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on data that is not counts
        tags.input_tags.positive_only = isinstance(self, MultinomialNB)
        return tags


class MultinomialNB(CountingNB):
    """Naive Bayes for counts, such as how often each word occurs in a text.

    >>> MultinomialNB().fit([[3, 0], [0, 2]], ["spam", "ham"]).predict_proba([[1, 0]]).round(2)
    array([[0.24, 0.76]])

    Learns:
        feature_count_, feature_log_prob_: Each feature's count in each class, and log θ.
        classes_, class_count_, class_log_prior_: The labels, their numbers of rows, and log P(c).
    """

    def _learn(self, X: Array, Y: Array, source: Any) -> None:
        if X.min() < 0:
            raise ValueError(
                f"Negative values in data, in {column_label(source, int(X.min(axis=0).argmin()))}: "
                "MultinomialNB needs counts. For measurements, use GaussianNB."
            )
        self._count(X, Y)
        self.feature_log_prob_ = smoothed_log_frequency(self.feature_count_, self._alpha(), axis=1)

    def _log_likelihood(self, X: Array) -> Array:
        return likelihoods.multinomial(X, to_active(self.feature_log_prob_))


class BernoulliNB(CountingNB):
    """Naive Bayes for features that are 0 or 1, such as whether each word occurs in a text.

    >>> BernoulliNB().fit([[1, 0], [0, 1]], ["spam", "ham"]).predict_proba([[1, 0]])
    array([[0.2, 0.8]])

    Options:
        binarize: Values above this count as 1, and the rest as 0. None if they are 0 and 1 already.

    Learns:
        feature_count_, feature_log_prob_: How often each feature is 1 in each class, and log θ.
        classes_, class_count_, class_log_prior_: The labels, their numbers of rows, and log P(c).
    """

    _rules = CountingNB._rules | {"binarize": FINITE | NONE}

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.binarize = binarize

    def _learn(self, X: Array, Y: Array, source: Any) -> None:
        self._count(self._binary(X), Y)
        ones, zeros = self.feature_count_, self.class_count_[:, None] - self.feature_count_
        log_one, _ = smoothed_log_frequency(np.stack([ones, zeros]), self._alpha(), axis=0)
        self.feature_log_prob_ = log_one

    def _log_likelihood(self, X: Array) -> Array:
        return likelihoods.bernoulli(self._binary(X), to_active(self.feature_log_prob_))

    def _binary(self, X: Array) -> Array:
        if self.binarize is not None:
            return (self.binarize < X).astype(np.float64)
        if X.min() < 0 or X.max() > 1:
            raise ValueError("X has values outside 0 to 1. Give a threshold, as in binarize=0.5.")
        return X
