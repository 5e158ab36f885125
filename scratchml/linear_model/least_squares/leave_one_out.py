"""RidgeCV: choose α by leave-one-out cross-validation, at the price of a single fit.

Ridge predicts ŷ = Hy, where H is the hat matrix. Had row i been left out of the fit, its error
would have been (Hastie, Tibshirani and Friedman, section 7.10)

    (yᵢ − ŷᵢ) / (1 − Hᵢᵢ)

With A = U·diag(s)·Vᵀ, H = U·diag(s² / (s² + α))·Uᵀ, so one SVD serves every α.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.base import BaseEstimator, RegressorMixin, all_or_nothing
from scratchml.linear_model.least_squares.base import SquaredErrorModel
from scratchml.linear_model.least_squares.estimators import Ridge, best_weights
from scratchml.metrics import get_scorer
from scratchml.model_selection import GridSearchCV
from scratchml.validation import as_numbers, as_sample_weight, as_targets
from scratchml.validation.parameters import BOOLEAN, one_of


def leave_one_out_errors(A: Array, Y: Array, alphas: Any, h: Array) -> Iterator[Array]:
    """For each α, each row's error when it is left out. `h` is the intercept's part of Hᵢᵢ."""
    U, s, _ = array_module(A).linalg.svd(A, full_matrices=False)
    rank = int((s > 1e-13 * s[0]).sum())
    U, s = U[:, :rank], s[:rank]
    Z, U2 = U.T @ Y, U**2

    # I − H = (what lies outside the span of U) + U·diag(α / (s² + α))·Uᵀ
    has_outside = rank + bool(h.any()) < len(A)  # if not, only rounding error is left there
    error_outside, diagonal_outside = (Y - U @ Z, 1 - h - U2.sum(axis=1)) if has_outside else (0, 0)
    for alpha in alphas:
        shrink = alpha / (s**2 + alpha)
        errors = error_outside + U @ (shrink[:, None] * Z)
        yield errors / (diagonal_outside + U2 @ shrink)[:, None]


class RidgeCV(SquaredErrorModel):
    """Ridge regression that chooses its own α.

    >>> RidgeCV(alphas=[0.1, 10]).fit([[0], [1], [2], [3]], [1, 3, 5, 7]).alpha_
    0.1

    Options:
        alphas: The values to try, such as np.logspace(-3, 3, 13). Widen them if one at an end wins.
        scoring: The name of a score. None is the squared error, or R² if `cv` is given.
        cv: A number of folds, or a splitter. None leaves out one row at a time, and is quickest.
        store_cv_results: Keep each row's squared error as `cv_results_`. Needs cv=None.
        alpha_per_target: Choose an α for each output. Needs cv=None.
        gcv_mode: Accepted and not used.

    Learns:
        alpha_, best_score_: The best α, and its score.
        coef_, intercept_: The weights and the intercept for that α, from all the rows.
    """

    _rules = {
        "fit_intercept": BOOLEAN,
        "gcv_mode": one_of(None, "auto", "svd", "eigen"),
        "store_cv_results": BOOLEAN,
        "alpha_per_target": BOOLEAN,
    }
    alpha_: Any  # a number, or one per output

    def __init__(
        self,
        alphas: Any = (0.1, 1.0, 10.0),
        *,
        fit_intercept: bool = True,
        scoring: Any = None,
        cv: Any = None,
        gcv_mode: str | None = None,
        store_cv_results: bool = False,
        alpha_per_target: bool = False,
    ) -> None:
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.scoring = scoring
        self.cv = cv
        self.gcv_mode = gcv_mode
        self.store_cv_results = store_cv_results
        self.alpha_per_target = alpha_per_target

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        alphas = to_host(as_numbers(self.alphas, "alphas")).ravel().tolist()
        if not alphas or min(alphas) < 0 or (min(alphas) == 0 and self.cv is None):
            raise ValueError(f"alphas must hold numbers > 0, not {self.alphas!r}.")
        vars(self).pop("cv_results_", None)
        if self.cv is None:
            self._leave_one_out(X, y, sample_weight, alphas)
            return self
        if self.store_cv_results or self.alpha_per_target:
            raise ValueError("store_cv_results and alpha_per_target both need cv=None.")

        self._fit_features(X, "any", order="K")
        ridge, grid = Ridge(fit_intercept=self.fit_intercept), {"alpha": alphas}
        search = GridSearchCV(ridge, grid, scoring=self.scoring, cv=self.cv, error_score="raise")
        search.fit(X, y, **({} if sample_weight is None else {"sample_weight": sample_weight}))
        best, self.best_score_ = search.best_estimator_, search.best_score_
        self.alpha_, self.coef_, self.intercept_ = best.alpha, best.coef_, best.intercept_
        return self

    def _leave_one_out(self, X: Any, y: Any, sample_weight: Any, alphas: list[float]) -> None:
        problem = self._problem(X, y, sample_weight, keep_rows=True)
        A, Y, xp = problem.A, problem.Y, array_module(problem.A)
        weights = as_sample_weight(sample_weight, len(A))
        weights = xp.ones(len(A)) if weights is None else weights
        if xp.count_nonzero(weights) < 2:
            raise ValueError("Cannot leave a row out of 1 sample. Pass more rows.")
        is_per_target = self.alpha_per_target and Y.shape[1] > 1
        parts: list[Any] = list(range(Y.shape[1])) if is_per_target else [slice(None)]
        targets = to_host(as_targets(y, len(A), multi_output=True)).reshape(Y.shape)
        roots = to_host(xp.sqrt(xp.where(weights > 0, weights, 1)))[:, None]

        scores, results = [], []
        h = weights / problem.total * self.fit_intercept
        for errors in map(to_host, leave_one_out_errors(A, Y, alphas, h)):
            result = errors**2 if self.scoring is None else targets - errors / roots
            scores.append([self._score(result[:, k], targets[:, k], sample_weight) for k in parts])
            results += [result] if self.store_cv_results else []
        if results:
            self.cv_results_ = np.stack(results, axis=-1).reshape(len(A), *problem.y_mean.shape, -1)

        best, best_scores = np.array(alphas)[np.argmax(scores, axis=0)], np.max(scores, axis=0)
        self.alpha_ = best if is_per_target else best.item()
        self.best_score_ = best_scores if is_per_target else best_scores.item()
        chosen = zip(xp.split(Y, len(best), axis=1), best.tolist())
        W = xp.hstack([best_weights(problem, y, a, self.fit_intercept)[0] for y, a in chosen])
        self._store(problem, W, flat=Y.shape[1] == 1)

    def _score(self, result: np.ndarray, y: np.ndarray, sample_weight: Any) -> float:
        """From the squared errors or, if there is a `scoring`, from the predictions."""
        if self.scoring is None:
            return -result.mean()
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        return get_scorer(self.scoring)(Echo(), result, y, **weighting)


class Echo(RegressorMixin, BaseEstimator):
    """A scorer asks a model for predictions. This one hands back those that it is given."""

    def predict(self, predictions: np.ndarray) -> np.ndarray:
        return predictions
