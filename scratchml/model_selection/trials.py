"""One trial: fit a fresh copy of a model on some rows, and score it on others.

Cross-validation, learning curves and searches are all lists of trials. They differ only in what
changes from one trial to the next: the fold, the number of rows, or the options.
"""

import math
import time
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.base import clone
from scratchml.exceptions import FitFailedWarning
from scratchml.metrics.scorers import apply_scorer
from scratchml.parallel import Workers
from scratchml.validation.parameters import Rule, is_real, one_of
from scratchml.validation.rows import count_rows, take_rows


@dataclass
class Outcome:
    test: dict[str, float] = field(default_factory=dict)  # each score by name
    train: dict[str, float] = field(default_factory=dict)
    fit_time: float = 0.0
    score_time: float = 0.0
    model: Any = None
    fit_errors: list[str] = field(default_factory=list)
    score_errors: list[str] = field(default_factory=list)


@dataclass
class Experiment:
    """What all the trials have in common."""

    estimator: Any
    scorers: dict[str, Any]
    error_score: Any  # what a trial scores if it raises, or "raise" to stop there
    fit_params: dict[str, Any] | None
    score_train: bool = False
    keep_models: bool = False
    score_weights: Any = None

    def __post_init__(self) -> None:
        (one_of("raise") | Rule("a number", is_real)).check("error_score", self.error_score)

    def run(self, X: Any, y: Any, trials: Iterable[tuple], workers: Workers) -> dict[str, Any]:
        """The table of results, for trials of the form (options, training rows, test rows)."""
        return self.table(workers.run(self.trial, (X, y), trials))

    def trial(self, X: Any, y: Any, options: dict[str, Any], train: Any, test: Any) -> Outcome:
        model = with_options(self.estimator, options)
        X = usable_columns(model, X, train)
        outcome = self.fit(model.fit, X, y, train)
        return self.score(model, X, y, train, test, outcome)

    def fit(self, method: Any, X: Any, y: Any, rows: np.ndarray) -> Outcome:
        started, errors = time.perf_counter(), []
        try:
            fit_on_rows(method, X, y, rows, self.fit_params)
        except Exception as error:
            errors.append(self._error_text(error))
        return Outcome(fit_time=time.perf_counter() - started, fit_errors=errors)

    def score(self, model: Any, X: Any, y: Any, train: Any, test: Any, outcome: Outcome) -> Outcome:
        outcome.model = model if self.keep_models else None
        if not outcome.fit_errors:
            started = time.perf_counter()
            outcome.test = self._scores(model, X, y, test, outcome.score_errors)
            outcome.score_time = time.perf_counter() - started
            if self.score_train:
                outcome.train = self._scores(model, X, y, train, outcome.score_errors)
        return outcome

    def table(self, outcomes: list[Outcome]) -> dict[str, Any]:
        """Columns with one entry per trial: the times, the models if kept, and each score."""
        _report_failures(outcomes, self.error_score)
        table: dict[str, Any] = {
            "fit_time": np.array([outcome.fit_time for outcome in outcomes]),
            "score_time": np.array([outcome.score_time for outcome in outcomes]),
        }
        if self.keep_models:
            table["estimator"] = [outcome.model for outcome in outcomes]
        found = dict.fromkeys(name for outcome in outcomes for name in outcome.test)
        failed = math.nan if self.error_score == "raise" else self.error_score
        has_own_names = found.keys() - self.scorers.keys()  # a scorer returned a dict of scores
        for name in found if has_own_names else self.scorers:
            table[f"test_{name}"] = np.array([o.test.get(name, failed) for o in outcomes])
            if self.score_train:
                table[f"train_{name}"] = np.array([o.train.get(name, failed) for o in outcomes])
        return table

    def _scores(self, model: Any, X: Any, y: Any, rows: Any, errors: list[str]) -> dict[str, float]:
        X, y, weights = (take_rows(data, rows) for data in (X, y, self.score_weights))
        predictions: dict[str, Any] = {}  # made once, for all the scorers
        scores: dict[str, Any] = {}
        for name, scorer in self.scorers.items():
            try:
                score = apply_scorer(scorer, model, X, y, weights, predictions)
            except Exception as error:
                errors.append(self._error_text(error))
            else:  # a function may return several scores at once, as a dict
                scores |= score if isinstance(score, dict) else {name: score}
        return {name: _checked_score(score) for name, score in scores.items()}

    def _error_text(self, error: Exception) -> str:
        """What to report once all trials are over, unless the user asked to stop here."""
        if self.error_score == "raise":
            raise error
        return f"{type(error).__name__}: {error}"


def fit_on_rows(fit: Any, X: Any, y: Any, rows: np.ndarray, params: dict[str, Any] | None) -> None:
    """Call `fit` on these rows. A parameter with one value per row is cut to match."""
    params = dict(params or {})
    for name, value in params.items():
        is_array = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
        if is_array and count_rows(value) == count_rows(X):
            params[name] = take_rows(value, rows)
    fit(*(take_rows(data, rows) for data in (X, y) if data is not None), **params)


def usable_columns(model: Any, X: Any, train: np.ndarray) -> Any:
    """X, unless it is a precomputed kernel, whose columns stand for rows: then those of `train`."""
    if not (hasattr(model, "__sklearn_tags__") and model.__sklearn_tags__().input_tags.pairwise):
        return X
    kernel = to_host(X)
    if kernel.shape != (len(kernel), len(kernel)):
        raise ValueError(f"A precomputed kernel must be square, but X has shape {kernel.shape}.")
    return kernel[:, train]


def with_options(estimator: Any, options: dict[str, Any]) -> Any:
    """An unfitted copy. An option can itself be an estimator, so the options are copied too."""
    model = clone(estimator)
    return model.set_params(**clone(options, safe=False)) if options else model


def _report_failures(outcomes: list[Outcome], error_score: Any) -> None:
    """Said here, once, because a warning inside a worker would not reach the user."""
    fits = Counter(error for outcome in outcomes for error in outcome.fit_errors)
    scores = Counter(error for outcome in outcomes for error in outcome.score_errors)
    if fits.total() == len(outcomes):
        raise ValueError(f"All {len(outcomes)} fits failed. {_causes(fits)}")
    if fits:
        message = f"{fits.total()} of {len(outcomes)} fits failed, and score {error_score}."
        warnings.warn(f"{message} {_causes(fits)}", FitFailedWarning, stacklevel=5)
    if scores:
        message = f"Scoring failed {scores.total()} times, and gave {error_score}."
        warnings.warn(f"{message} {_causes(scores)}", stacklevel=5)


def _causes(errors: Counter[str]) -> str:
    lines = [f"\n  {count} x {error}" for error, count in errors.most_common()]
    return "Pass error_score='raise' for a traceback. The causes:" + "".join(lines)


def _checked_score(score: Any) -> float:
    if getattr(score, "shape", None) == ():
        return score.item()
    if isinstance(score, int | float):
        return score
    raise ValueError(f"scoring must return one number, but it returned {score!r}.")
