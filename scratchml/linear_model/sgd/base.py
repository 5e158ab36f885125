"""What the SGD estimators share: their options, and training from the present weights."""

import warnings
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.backend import to_host, use_backend
from scratchml.exceptions import ConvergenceWarning, DivergenceError, InvalidParameterError
from scratchml.linear_model.base import LinearModel
from scratchml.linear_model.descent import divergence, remedy
from scratchml.linear_model.sgd.diagnosis import has_run_away, mean_loss
from scratchml.linear_model.sgd.epochs import Problem, State, epochs
from scratchml.paths import is_large
from scratchml.progress import progress_bar
from scratchml.validation import as_numbers, as_sample_weight
from scratchml.validation import parameters as rules

MAX_SEED = 2**31 - 1
SCHEDULES = "constant", "optimal", "invscaling", "adaptive", "pa1", "pa2"


class SGDModel(LinearModel):
    """A linear model that learns by stochastic gradient descent.

    Options:
        penalty: The regularization. "l2" keeps weights small, "l1" sets some to 0, and
            "elasticnet" mixes the two. Or None.
        alpha: α, the strength of the penalty. Raise it for a simpler model.
        l1_ratio: The share of L1 in "elasticnet".
        epsilon: The error at which "huber" turns linear, or up to which errors are free.
        learning_rate: How η changes with the step t. "constant" is η₀, "invscaling" η₀ / tᵖ, and
            "optimal" 1 / (α·(t₀ + t)). "adaptive" divides η by 5 whenever progress stops. "pa1"
            and "pa2" are the passive-aggressive rules.
        eta0: η₀. Lower it if the loss bounces or grows, and raise it if learning is slow.
        power_t: The p of "invscaling". Raise it, and the rate falls sooner.
        max_iter: The most epochs, which are passes over the rows.
        tol, n_iter_no_change: Stop after that many epochs in a row that improve by less than tol.
            tol=None runs all epochs.
        early_stopping, validation_fraction: Whether to judge progress by the score on held-out
            rows, and not by the training loss; and the share of rows to hold out.
        shuffle: Whether each epoch takes the rows in a new order.
        average: True returns the mean of the weights over all steps, which is less noisy. A number
            starts the mean at that step.
    """

    _rules = {
        "penalty": rules.one_of("l2", "l1", "elasticnet", None),
        "alpha": rules.NON_NEGATIVE,
        "l1_ratio": rules.between(0, 1) | rules.NONE,
        "fit_intercept": rules.BOOLEAN,
        "max_iter": rules.whole(1),
        "tol": rules.NON_NEGATIVE | rules.NONE,
        "shuffle": rules.BOOLEAN,
        "verbose": rules.VERBOSE,
        "epsilon": rules.NON_NEGATIVE,
        "random_state": rules.SEED,
        "learning_rate": rules.one_of(*SCHEDULES),
        "eta0": rules.POSITIVE,
        "power_t": rules.NON_NEGATIVE,
        "early_stopping": rules.BOOLEAN,
        "validation_fraction": rules.between(0, 1, "()"),
        "n_iter_no_change": rules.whole(1),
        "warm_start": rules.BOOLEAN,
        "average": rules.BOOLEAN | rules.whole(1),
    }
    _passive_aggressive_loss: str
    if TYPE_CHECKING:  # the options, which `_store` sets

        def __getattr__(self, name: str) -> Any: ...

    _unaveraged: np.ndarray | None  # under `average`, where the steps are; coef_ is their mean
    t_: float  # the number of the next step

    # ---- The way in

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep each of the constructor's arguments under its own name."""
        vars(self).update({name: value for name, value in arguments.items() if name != "self"})

    def _check_params(self) -> None:
        super()._check_params()
        if self.learning_rate == "optimal" and self.alpha == 0:
            raise InvalidParameterError(
                "learning_rate='optimal' divides by alpha. Set alpha > 0, or choose another rate."
            )
        if self.learning_rate in ("pa1", "pa2") and self.loss != self._passive_aggressive_loss:
            raise InvalidParameterError(
                f"The rate {self.learning_rate!r} needs loss={self._passive_aggressive_loss!r}."
            )
        if self.penalty == "elasticnet" and self.l1_ratio is None:
            raise InvalidParameterError("penalty='elasticnet' needs an l1_ratio from 0 to 1.")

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

    def _train(self, problem: Problem, seeds: np.ndarray, held_out: np.ndarray, limit: int) -> None:
        """Carry on from the present weights. y has a column, and a seed, for each row of coef_."""
        X, y, weights = problem
        mean = np.vstack([np.atleast_2d(self.coef_).T, self.intercept_], dtype=np.float64)
        theta = mean.copy() if self._unaveraged is None else self._unaveraged.T.copy()

        work = len(X) * max(X.shape[1], 100)  # a step costs at least as much as 100 features
        fast = is_large(work, threshold=2e5) and not (self._l1_share() or self.average)

        # Five classes or more are quicker if they step together. For that they must share a rate.
        apart = fast or len(seeds) < 5 or self.learning_rate in ("adaptive", "pa1", "pa2")
        groups: Any = range(len(seeds)) if apart else [slice(None)]
        self.n_iter_ = 0
        bar = progress_bar(len(groups) * limit, type(self).__name__, self.verbose)
        with bar, np.errstate(all="ignore"):
            for k in groups:
                part, curve = Problem(X, y[:, k], weights[:, k]), []
                start = State(theta[:, k].copy(), mean[:, k].copy(), np.nan)
                run = epochs(self, part, start, seeds[k], held_out, fast)
                for end in islice(run, limit):
                    curve.append(end.objective)
                    bar.update()
                    if not np.isfinite(end.objective + end.theta.sum()):
                        raise self._divergence(part, start.theta, end.theta, curve)
                if has_run_away(part, start.theta, end.theta, self):
                    self._on_runaway(self._divergence(part, start.theta, end.theta, curve))
                theta[:, k], mean[:, k] = end.theta, end.mean
                self.n_iter_ = max(self.n_iter_, len(curve))
                bar.update(limit - len(curve))

        self.t_ += self.n_iter_ * len(X)
        self._unaveraged = theta.T.copy() if self.average else None
        self.coef_ = mean[:-1].T.astype(np.float32 if X.dtype == np.float32 else float, order="C")
        self.intercept_ = mean[-1].copy()

    def _l1_share(self) -> float:
        return float({"l1": 1, "elasticnet": self.l1_ratio}.get(self.penalty or "") or 0)

    def _held_out_score(self, z: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Any:
        raise NotImplementedError

    # ---- When it goes wrong

    def _divergence(self, problem: Problem, start: Any, end: Any, curve: Any) -> DivergenceError:
        losses = [mean_loss(problem, start, self), *curve[:-1], mean_loss(problem, end, self)]
        when = f"step {int(self.t_) - 1 + len(curve) * len(problem.y)} (epoch {len(curve)})"
        return divergence(losses, when, self._remedy(problem.X))

    def _remedy(self, X: np.ndarray) -> str:
        option = "eta0"
        if self.learning_rate == "optimal":
            option = "the rate (learning_rate='invscaling' with a small eta0)"
        return remedy(X, option, getattr(self, "feature_names_in_", None))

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
