"""One trial: fit a fresh copy of a model on some rows, and score it on others.

Cross-validation, learning curves and searches are all lists of trials. They differ only in what
changes from one trial to the next: the fold, the number of rows, or the options.
"""

import itertools
import math
import time
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import to_host
from scratchml.base import clone, is_classifier
from scratchml.exceptions import FitFailedWarning
from scratchml.model_selection.folds import KFold, StratifiedKFold
from scratchml.model_selection.rows import count_rows, take_rows
from scratchml.model_selection.scoring import Scorers, apply_scorer, takes_weights
from scratchml.model_selection.splitter import Split
from scratchml.parallel import Workers
from scratchml.validation import as_labels
from scratchml.validation.parameters import Rule, is_real, is_whole, one_of

ERROR_SCORE = one_of("raise") | Rule("a number", is_real)


class Trial(NamedTuple):
    options: dict[str, Any]  # for `set_params`
    train: np.ndarray  # row numbers
    test: np.ndarray


@dataclass
class Outcome:
    test: dict[str, float] = field(default_factory=dict)  # each score by name
    train: dict[str, float] = field(default_factory=dict)
    fit_time: float = 0.0
    score_time: float = 0.0
    model: Any = None
    fit_error: str = ""
    score_errors: list[str] = field(default_factory=list)


@dataclass
class Experiment:
    """What all the trials have in common, apart from the data."""

    estimator: Any
    scorers: Scorers
    error_score: Any  # what a trial scores if it raises, or "raise" to stop there
    fit_params: dict[str, Any]
    score_train: bool = False
    keep_models: bool = False
    score_weights: Any = None

    def __post_init__(self) -> None:
        ERROR_SCORE.check("error_score", self.error_score)

    def run(self, X: Any, y: Any, trials: Iterable[Trial], workers: Workers) -> list[Outcome]:
        outcomes = workers.run(self.trial, (X, y), trials)
        report_failures(outcomes, self.error_score)
        return outcomes

    def trial(
        self, X: Any, y: Any, options: dict[str, Any], train: np.ndarray, test: np.ndarray
    ) -> Outcome:
        model = with_options(self.estimator, options)
        outcome = Outcome(model=model if self.keep_models else None)
        started = time.perf_counter()
        try:
            fit_on_rows(model.fit, X, y, train, self.fit_params)
        except Exception as error:
            outcome.fit_error = self._error_text(error)
        outcome.fit_time = time.perf_counter() - started
        if not outcome.fit_error:
            self.score(model, X, y, train, test, outcome)
        return outcome

    def score(
        self, model: Any, X: Any, y: Any, train: np.ndarray, test: np.ndarray, outcome: Outcome
    ) -> None:
        """Score a fitted model, and write the scores into `outcome`."""
        started = time.perf_counter()
        outcome.test = self._scores(model, X, y, test, outcome.score_errors)
        outcome.score_time = time.perf_counter() - started
        if self.score_train:
            outcome.train = self._scores(model, X, y, train, outcome.score_errors)

    def _scores(
        self, model: Any, X: Any, y: Any, rows: np.ndarray, errors: list[str]
    ) -> dict[str, float]:
        X, y, weights = (take_rows(data, rows) for data in (X, y, self.score_weights))
        predictions: dict[str, Any] = {}
        scores: dict[str, Any] = {}
        for name, scorer in self.scorers.items():
            weighted = weights is not None and takes_weights(scorer, model)
            try:
                score = apply_scorer(
                    scorer, model, X, y, weights if weighted else None, predictions
                )
            except Exception as error:
                errors.append(self._error_text(error))
            else:  # a function may return several scores at once, as a dict
                scores |= score if isinstance(score, dict) else {name: score}
        return {name: _as_score(score) for name, score in scores.items()}

    def _error_text(self, error: Exception) -> str:
        """What to report once all trials are over, unless the user asked to stop here."""
        if self.error_score == "raise":
            raise error
        return f"{type(error).__name__}: {error}"

    @property
    def sides(self) -> list[str]:
        return ["test", "train"] if self.score_train else ["test"]

    def score_names(self, outcomes: list[Outcome]) -> list[str]:
        """The scorers' names, or the keys that a scoring function returned in their place."""
        found = dict.fromkeys(name for outcome in outcomes for name in outcome.test)
        return list(found if found.keys() - self.scorers.keys() else self.scorers)

    def column(self, outcomes: list[Outcome], side: str, name: str) -> np.ndarray:
        """One score of every trial. `side` is "test" or "train"."""
        missing = math.nan if self.error_score == "raise" else self.error_score
        return np.array([getattr(o, side).get(name, missing) for o in outcomes])


def fit_on_rows(fit: Any, X: Any, y: Any, rows: np.ndarray, params: dict[str, Any]) -> None:
    """Call `fit` on these rows. A parameter with one value per row is cut to match."""
    n_rows = count_rows(X)
    params = {
        name: take_rows(value, rows) if _has_rows(value, n_rows) else value
        for name, value in params.items()
    }
    fit(*(take_rows(data, rows) for data in (X, y) if data is not None), **params)


def with_options(estimator: Any, options: dict[str, Any]) -> Any:
    """An unfitted copy. An option can itself be an estimator, so the options are copied too."""
    model = clone(estimator)
    return model.set_params(**clone(options, safe=False)) if options else model


def make_splits(cv: Any, estimator: Any, X: Any, y: Any, groups: Any) -> Iterator[Split]:
    """The rows of each split. `cv` is a number of folds, a splitter, or the splits themselves."""
    count_rows(X, y, groups)
    if cv is None or is_whole(cv):
        kind = StratifiedKFold if is_classifier(estimator) and _are_classes(y) else KFold
        cv = kind(5 if cv is None else cv)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            f"cv must be a number of folds, a splitter or a list of splits, not {cv!r}."
        )
    pairs = cv.split(X, y, groups) if hasattr(cv, "split") else cv
    splits = ((_row_numbers(train), _row_numbers(test)) for train, test in pairs)
    first = next(splits, None)  # so that a splitter's errors are raised here, and not in a worker
    if first is None:
        raise ValueError("cv gave no splits. A generator can be used only once: pass list(cv).")
    return itertools.chain([first], splits)


def report_failures(outcomes: list[Outcome], error_score: Any) -> None:
    """Said here, once, because a warning inside a worker would not reach the user."""
    fits = Counter(outcome.fit_error for outcome in outcomes if outcome.fit_error)
    scores = Counter(error for outcome in outcomes for error in outcome.score_errors)
    if fits.total() == len(outcomes):
        raise ValueError(f"All {len(outcomes)} fits failed. {_causes(fits)}")
    if fits:
        message = f"{fits.total()} of {len(outcomes)} fits failed, and score {error_score}."
        warnings.warn(f"{message} {_causes(fits)}", FitFailedWarning, stacklevel=4)
    if scores:
        message = f"Scoring failed {scores.total()} times, and gave {error_score}."
        warnings.warn(f"{message} {_causes(scores)}", stacklevel=4)


def _causes(errors: Counter[str]) -> str:
    lines = [f"\n  {count} × {error}" for error, count in errors.most_common()]
    return "Pass error_score='raise' for a traceback. The causes:" + "".join(lines)


def _as_score(score: Any) -> float:
    if getattr(score, "shape", None) == ():
        return score.item()
    if isinstance(score, int | float):
        return score
    raise ValueError(f"scoring must return one number, but it returned {score!r}.")


def _are_classes(y: Any) -> bool:
    try:
        as_labels(y, warn=False)
    except ValueError:  # one-hot rows, say. If y is truly wrong, the model will say why.
        return False
    return True


def _has_rows(value: Any, n_rows: int) -> bool:
    is_array = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
    return is_array and count_rows(value) == n_rows


def _row_numbers(rows: Any) -> np.ndarray:
    rows = to_host(rows)
    return np.flatnonzero(rows) if rows.dtype == bool else rows
