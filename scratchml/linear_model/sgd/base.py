"""What SGDClassifier and SGDRegressor share: their options, and training each row of coef_."""

import math
import warnings
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import numpy as np

from scratchml.backend import to_host, use_backend
from scratchml.exceptions import ConvergenceWarning, DivergenceError, InvalidParameterError
from scratchml.linear_model.base import LinearModel
from scratchml.linear_model.descent import divergence
from scratchml.linear_model.sgd.diagnosis import has_run_away, mean_loss
from scratchml.linear_model.sgd.epochs import Options, Problem, State, epochs, row_orders
from scratchml.progress import progress_bar
from scratchml.validation import as_numbers, as_sample_weight
from scratchml.validation.parameters import (
    BOOLEAN,
    NON_NEGATIVE,
    NONE,
    POSITIVE,
    SEED,
    VERBOSE,
    between,
    one_of,
    whole,
)

MAX_SEED = 2**31 - 1


class SGDModel(LinearModel):
    _rules = {
        "penalty": one_of("l2", "l1", "elasticnet", None),
        "alpha": NON_NEGATIVE,
        "l1_ratio": between(0, 1) | NONE,
        "fit_intercept": BOOLEAN,
        "max_iter": whole(1),
        "tol": NON_NEGATIVE | NONE,
        "shuffle": BOOLEAN,
        "verbose": VERBOSE,
        "epsilon": NON_NEGATIVE,
        "random_state": SEED,
        "learning_rate": one_of("constant", "optimal", "invscaling", "adaptive", "pa1", "pa2"),
        "eta0": POSITIVE,
        "power_t": NON_NEGATIVE,
        "early_stopping": BOOLEAN,
        "validation_fraction": between(0, 1, "()"),
        "n_iter_no_change": whole(1),
        "warm_start": BOOLEAN,
        "average": BOOLEAN | whole(1),
    }
    _passive_aggressive_loss: str

    loss: str
    penalty: str | None
    alpha: float
    l1_ratio: float | None
    fit_intercept: bool
    max_iter: int
    tol: float | None
    shuffle: bool
    verbose: int
    epsilon: float
    random_state: Any
    learning_rate: str
    eta0: float
    power_t: float
    early_stopping: bool
    validation_fraction: float
    n_iter_no_change: int
    warm_start: bool
    average: bool | int

    _unaveraged: np.ndarray | None  # under `average`, where the steps are; coef_ is their mean
    t_: float  # the number of the next step

    def _options(self) -> Options:
        """The options as the solver takes them, once we know that they go together."""
        if self.learning_rate == "optimal" and self.alpha == 0:
            raise InvalidParameterError(
                "learning_rate='optimal' divides by alpha. Set alpha > 0, or choose another rate."
            )
        if self.learning_rate in ("pa1", "pa2") and self.loss != self._passive_aggressive_loss:
            raise InvalidParameterError(
                f"The rate {self.learning_rate!r} needs loss={self._passive_aggressive_loss!r}."
            )
        l1_share = {None: 0, "l2": 0, "l1": 1, "elasticnet": self.l1_ratio}[self.penalty]
        if l1_share is None:
            raise InvalidParameterError("penalty='elasticnet' needs an l1_ratio from 0 to 1.")
        return Options(
            loss=self.loss,
            epsilon=float(self.epsilon),
            alpha=float(self.alpha),
            l1=float(l1_share),
            l2=0.0 if self.penalty is None else 1 - float(l1_share),
            fit_intercept=bool(self.fit_intercept),
            schedule=self.learning_rate,
            eta0=float(self.eta0),
            power_t=self.power_t,
            average_from=int(self.average),
            tol=self.tol,
            patience=self.n_iter_no_change,
        )

    # ---- The way in

    def _table(self, X: Any, first: bool) -> np.ndarray:
        with use_backend("numpy"):
            return self._fit_features(X, "any") if first else self._features(X, "any")

    def _row_weights(self, sample_weight: Any, n_rows: int) -> np.ndarray:
        with use_backend("numpy"):
            weights = as_sample_weight(sample_weight, n_rows)
        return np.ones(n_rows) if weights is None else weights

    def _restart(self, n_models: int, coef: Any = None, intercept: Any = None) -> None:
        """Go back to step 1, with the weights given, or the last ones if `warm_start`, or zeros."""
        if self.warm_start and hasattr(self, "coef_"):
            coef = self.coef_ if coef is None else coef
            intercept = self.intercept_ if intercept is None else intercept
        self.coef_ = starting_values(coef, (n_models, self.n_features_in_), "coef_init")
        self.intercept_ = starting_values(intercept, (n_models,), "intercept_init")
        self.t_, self._unaveraged = 1.0, None

    def _held_out(self, splitter: type, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each row, whether early stopping keeps it back to judge the epochs by."""
        held_out = np.zeros(len(y), dtype=bool)
        if self.early_stopping:
            cv = splitter(test_size=self.validation_fraction, random_state=self.random_state)
            held_out[next(cv.split(y, y))[1]] = True
            if not weights[held_out].any():
                raise ValueError(
                    "All rows held out for early stopping have a sample weight of zero. "
                    "Raise validation_fraction, or change random_state."
                )
        return held_out

    def _refuse_early_stopping(self) -> None:
        if self.early_stopping:
            raise InvalidParameterError(
                "partial_fit runs one epoch, so it cannot stop early. Set early_stopping=False."
            )

    # ---- Training

    def _train(
        self, problems: Iterable[tuple[Problem, int]], held_out: np.ndarray, n_epochs: int
    ) -> None:
        """Carry on from the present weights: one problem and its seed for each row of `coef_`."""
        average = np.column_stack([np.atleast_2d(self.coef_), self.intercept_]).astype(np.float64)
        latest = average.copy() if self._unaveraged is None else self._unaveraged.copy()
        self.n_iter_ = 0
        with progress_bar(len(average) * n_epochs, type(self).__name__, self.verbose) as bar:
            for k, (problem, seed) in enumerate(problems):
                start = State(latest[k], average[k])
                end, used = self._run(problem, seed, start, held_out, n_epochs, bar)
                latest[k], average[k] = end
                self.n_iter_ = max(self.n_iter_, used)
                bar.update(n_epochs - used)

        self.t_ += self.n_iter_ * len(held_out)
        self._unaveraged = latest if self.average else None
        dtype = np.float32 if problem.X.dtype == np.float32 else np.float64
        self.coef_, self.intercept_ = average[:, :-1].astype(dtype), average[:, -1].copy()

    def _run(
        self, problem: Problem, seed: int, start: State, held_out: np.ndarray, limit: int, bar: Any
    ) -> tuple[State, int]:
        """Where up to `limit` epochs on one problem end, and how many it took."""
        options, scorer, curve = self._options(), self._validation_scorer(problem, held_out), []
        orders = row_orders(len(held_out), seed if self.shuffle else None, held_out)
        run = epochs(problem, start, self.t_, options, orders, scorer)
        with np.errstate(over="ignore", invalid="ignore"):
            for state, objective in islice(run, limit):
                curve.append(objective)
                bar.update()
                if not (math.isfinite(objective) and np.isfinite(state.latest).all()):
                    raise self._divergence(problem, start, state, curve)
            if has_run_away(problem, start, state, options):
                self._on_runaway(self._divergence(problem, start, state, curve))
        return state, len(curve)

    def _validation_scorer(
        self, problem: Problem, held_out: np.ndarray
    ) -> Callable[..., float] | None:
        """A function that scores weights on the held-out rows, if there are any."""
        if not held_out.any():
            return None
        X, y, weights = (array[held_out] for array in problem)
        return lambda latest: self._held_out_score(X @ latest[:-1] + latest[-1], y, weights)

    def _held_out_score(self, z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> float:
        raise NotImplementedError

    def _divergence(
        self, problem: Problem, start: State, end: State, curve: list[float]
    ) -> DivergenceError:
        first, last = (mean_loss(problem, state.latest, self._options()) for state in (start, end))
        when = f"step {int(self.t_) - 1 + len(curve) * len(problem.y)} (epoch {len(curve)})"
        return divergence([first, *curve[:-1], last], when, problem.X, self._rate_option())

    def _rate_option(self) -> str:
        if self.learning_rate == "optimal":
            return "the rate (learning_rate='invscaling' with a small eta0)"
        return "eta0"

    def _on_runaway(self, error: DivergenceError) -> None:
        raise error

    def _warn_if_unfinished(self) -> None:
        if self.tol is not None and self.n_iter_ == self.max_iter:
            warnings.warn(
                f"{type(self).__name__} used all max_iter={self.max_iter} epochs and may not have "
                "converged. Raise max_iter, or scale the features with StandardScaler.",
                ConvergenceWarning,
                stacklevel=4,
            )


def starting_values(given: Any, shape: tuple[int, ...], name: str) -> np.ndarray:
    if given is None:
        return np.zeros(shape)
    values = to_host(as_numbers(given, name))
    if values.squeeze().shape != np.empty(shape).squeeze().shape:
        raise ValueError(
            f"{name} (or the earlier fit, under warm_start) has shape {values.shape}, but this "
            f"data needs {shape}. Leave it out to start from zeros."
        )
    return values.reshape(shape)
