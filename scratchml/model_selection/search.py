"""Hyperparameter search: choosing options by cross-validation.

Score every candidate on the same splits, take the one with the best mean, and fit it again on
all the rows. The search then acts as that model. The cost is candidates × splits + 1 fits.

`best_score_` is the largest of many noisy means, so it is too optimistic. Judge the winner on
rows that the search never saw.
"""

import time
import warnings
from typing import Any, Self

import numpy as np

from scratchml.base import BaseEstimator, all_or_nothing, check_is_fitted
from scratchml.base.wrapping import WrapperMixin, offered_by
from scratchml.metrics.scorers import is_several, scorers_for, takes_weights
from scratchml.model_selection.candidates import ParameterGrid, ParameterSampler
from scratchml.model_selection.folds import make_splits
from scratchml.model_selection.results import results_table
from scratchml.model_selection.trials import Experiment, with_options
from scratchml.parallel import Workers
from scratchml.validation.parameters import BOOLEAN, CALLABLE, Rule, instance_of, is_whole, one_of


def _inner_model(search: "Search") -> Any:
    if not search.refit:
        raise AttributeError("With refit=False a search keeps no model. Fit one with best_params_.")
    return getattr(search, "best_estimator_", search.estimator)


class Search(WrapperMixin, BaseEstimator):
    """What both searches share. They differ only in their `_candidates`.

    Options:
        estimator: The model whose options are searched.
        scoring: A name from `get_scorer_names()`, a scorer, or a list or dict of those. None is
            the model's own `score`.
        refit: Whether to fit the winner again on all rows. With several scores, the name of the
            one that decides. Or a function from `cv_results_` to the winner's number.
        cv: A number of folds (5 by default), a splitter, or a list of splits.
        pre_dispatch: How many jobs wait in line. Lower it to save memory.
        error_score: What a fit that fails scores, or "raise" to see its traceback.
        return_train_score: Whether to score the training rows too, which shows overfitting.
    """

    _rules = {
        "estimator": Rule("a model that has a fit method", lambda model: hasattr(model, "fit")),
        "refit": BOOLEAN | instance_of(str, "the name of a score") | CALLABLE,
        "return_train_score": BOOLEAN,
    }
    estimator: Any
    scoring: Any
    n_jobs: int | None
    refit: Any
    cv: Any
    verbose: int
    pre_dispatch: int | str
    error_score: Any
    return_train_score: bool

    def _candidates(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """`groups` goes to the splitter, and other `params` to the model's own `fit`."""
        groups = params.pop("groups", None)
        experiment = self._experiment(params)
        candidates = self._candidates()
        splits = list(make_splits(self.cv, self.estimator, X, y, groups))
        trials = [(candidate, train, test) for candidate in candidates for train, test in splits]
        if self.verbose:
            each = f"{len(splits)} folds for each of {len(candidates)} candidates"
            print(f"Fitting {each}, totalling {len(trials)} fits")
        scores = experiment.run(X, y, trials, Workers(self.n_jobs, self.pre_dispatch, self.verbose))

        for stale in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, stale)
        self.cv_results_ = results_table(candidates, scores)
        self.n_splits_ = len(splits)
        names = [key.removeprefix("test_") for key in scores if key.startswith("test_")]
        self.multimetric_ = is_several(self.scoring) or names != ["score"]
        if self.multimetric_:
            self._check_refit(names)
        if self.refit or not self.multimetric_:
            self._choose_best()
        if self.refit:
            started = time.perf_counter()
            self.best_estimator_ = with_options(self.estimator, self.best_params_)
            self.best_estimator_.fit(*([X] if y is None else [X, y]), **params)
            self.refit_time_ = time.perf_counter() - started
        return self

    def _experiment(self, params: dict[str, Any]) -> Experiment:
        scorers, weights = scorers_for(self.estimator, self.scoring), params.get("sample_weight")
        if is_several(self.scoring):
            self._check_refit(list(scorers))  # now, and not after all the fits
        for name, scorer in scorers.items():
            if weights is not None and not takes_weights(scorer, self.estimator):
                message = f"The scorer {name!r} takes no sample_weight: only the fits are weighted."
                warnings.warn(message, stacklevel=4)
        settings = self.error_score, params, self.return_train_score
        return Experiment(self.estimator, scorers, *settings, score_weights=weights)

    def _check_refit(self, names: list[str]) -> None:
        (one_of(*names, False) | CALLABLE).check("With several scores, refit", self.refit)

    def _choose_best(self) -> None:
        results = self.cv_results_
        if callable(self.refit):
            best = self.refit(results)
            if not (is_whole(best) and 0 <= best < len(results["params"])):
                raise ValueError(f"refit must return the number of a candidate, not {best!r}.")
        else:
            name = self.refit if self.multimetric_ else "score"
            best = results[f"rank_test_{name}"].argmin()  # the first of any that tie
            self.best_score_ = results[f"mean_test_{name}"][best]
        self.best_index_, self.best_params_ = best, results["params"][best]

    # ---- Acting as the best model

    def _best(self) -> Any:
        check_is_fitted(self)
        return _inner_model(self)

    def score(self, X: Any, y: Any = None) -> Any:
        """The score that chose the model, which may not be the model's own `score`."""
        scorer = self.scorer_[self.refit] if is_several(self.scoring) else self.scorer_
        score = scorer(self._best(), X, y)
        return score[self.refit] if isinstance(score, dict) else score

    @offered_by(_inner_model)
    def predict(self, X: Any) -> Any:
        return self._best().predict(X)

    @offered_by(_inner_model)
    def predict_proba(self, X: Any) -> Any:
        return self._best().predict_proba(X)

    @offered_by(_inner_model)
    def predict_log_proba(self, X: Any) -> Any:
        return self._best().predict_log_proba(X)

    @offered_by(_inner_model)
    def decision_function(self, X: Any) -> Any:
        return self._best().decision_function(X)

    @offered_by(_inner_model)
    def transform(self, X: Any) -> Any:
        return self._best().transform(X)

    @offered_by(_inner_model)
    def inverse_transform(self, X: Any) -> Any:
        return self._best().inverse_transform(X)

    @property
    def scorer_(self) -> Any:
        check_is_fitted(self)
        scorers = scorers_for(self.estimator, self.scoring)
        return scorers if is_several(self.scoring) else scorers["score"]

    @property
    def classes_(self) -> np.ndarray:
        return self._best().classes_

    @property
    def n_features_in_(self) -> int:  # type: ignore[override]
        return self._best().n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:  # type: ignore[override]
        return self._best().feature_names_in_

    def _wrapped(self) -> Any:
        return self.estimator


class GridSearchCV(Search):
    """Try every combination of the values in `param_grid`.

    >>> from scratchml.linear_model import Ridge
    >>> X, y = [[0], [1], [2], [3], [4], [5]], [1, 3, 5, 7, 9, 11]
    >>> GridSearchCV(Ridge(), {"alpha": [10, 0.1]}, cv=2).fit(X, y).best_params_
    {'alpha': 0.1}

    Options:
        param_grid: A dict of option: values to try, or a list of such dicts.

    Learns:
        best_params_, best_score_, best_estimator_: The winner's options, mean score and model.
        cv_results_: Every candidate's scores and times, ready for `pandas.DataFrame`.
    """

    def __init__(
        self,
        estimator: Any,
        param_grid: Any,
        *,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        error_score: Any = np.nan,
        return_train_score: bool = False,
    ) -> None:
        self.estimator = estimator
        self.param_grid = param_grid
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.refit = refit
        self.cv = cv
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.error_score = error_score
        self.return_train_score = return_train_score

    def _candidates(self) -> list[dict[str, Any]]:
        return list(ParameterGrid(self.param_grid))


class RandomizedSearchCV(Search):
    """Try `n_iter` random combinations.

    When only a few options matter, this beats a grid of the same cost, which spends most of its
    fits on the same few values of them.

    >>> from scratchml.linear_model import Ridge
    >>> X, y = [[0], [1], [2], [3], [4], [5]], [1, 3, 5, 7, 9, 11]
    >>> space = {"alpha": range(1, 11)}
    >>> search = RandomizedSearchCV(Ridge(), space, n_iter=3, cv=2, random_state=0)
    >>> search.fit(X, y).best_params_
    {'alpha': 3}

    Options:
        param_distributions: A dict of option: a list of values, or a SciPy distribution.
        n_iter: How many candidates to draw. More find better options, and cost more fits.

    Learns:
        best_params_, best_score_, best_estimator_: The winner's options, mean score and model.
        cv_results_: Every candidate's scores and times, ready for `pandas.DataFrame`.
    """

    def __init__(
        self,
        estimator: Any,
        param_distributions: Any,
        *,
        n_iter: int = 10,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: Any = np.nan,
        return_train_score: bool = False,
    ) -> None:
        self.estimator = estimator
        self.param_distributions = param_distributions
        self.n_iter = n_iter
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.refit = refit
        self.cv = cv
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.random_state = random_state
        self.error_score = error_score
        self.return_train_score = return_train_score

    def _candidates(self) -> list[dict[str, Any]]:
        spaces = self.param_distributions
        return list(ParameterSampler(spaces, self.n_iter, random_state=self.random_state))
