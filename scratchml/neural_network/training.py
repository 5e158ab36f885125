"""When to stop, and what to keep. Each function returns the estimator's fitted attributes."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.autograd.engine import quiet
from scratchml.backend import Array, array_module, move
from scratchml.exceptions import ConvergenceWarning, DivergenceError
from scratchml.neural_network import lbfgs
from scratchml.neural_network.epochs import Data, Patience, make_optimizer, run_epoch, set_rate
from scratchml.neural_network.network import LOSSES, Network, forward
from scratchml.progress import progress_bar

_BLOWN_UP = 1e6  # times the loss of the untrained network


def train_in_batches(
    network: Network,
    data: Data,
    options: Any,
    rng: "np.random.RandomState",
    validate: Callable[[], float] | None,
) -> dict[str, Any]:
    """Run epochs until the loss (or the score from `validate`) stops improving."""
    optimizer, patience = make_optimizer(network, options), Patience(options.tol)
    schedule = options.learning_rate if options.solver == "sgd" else "constant"
    order, losses, scores, best = np.arange(len(data[0])), [], [], None
    start = _untrained_loss(network, data)

    with progress_bar(options.max_iter, "epochs", options.verbose) as bar:
        for epoch in range(1, options.max_iter + 1):
            if options.shuffle:
                order = order[rng.permutation(len(order))]
            losses.append(run_epoch(network, optimizer, data, order, options))
            bar.update()
            if not math.isfinite(losses[-1]):
                raise _diverged(losses)

            if validate is None:
                patience.is_new_best(-losses[-1])
            else:
                scores.append(validate())
                best = network.snapshot() if patience.is_new_best(scores[-1]) else best

            rate = optimizer.param_groups[0]["lr"]
            if schedule == "invscaling":
                rate = options.learning_rate_init / (epoch * len(order) + 1) ** options.power_t
                set_rate(optimizer, rate)
            if patience.stalled > options.n_iter_no_change:
                if schedule != "adaptive" or rate <= 1e-6:
                    break
                set_rate(optimizer, rate / 5)
                patience.stalled = 0
        else:
            _warn_unfinished(options.max_iter)
    if best is None and losses[-1] > _BLOWN_UP * (start + 1):
        raise _diverged(losses)

    coefs, intercepts = best or network.snapshot()
    return {
        "coefs_": coefs,
        "intercepts_": intercepts,
        "n_iter_": len(losses),
        "t_": len(losses) * len(order),
        "loss_": losses[-1],
        "loss_curve_": losses,
        "best_loss_": None if validate else min(losses),
        "validation_scores_": scores if validate else None,
        "best_validation_score_": max(scores) if validate else None,
    }


@quiet
def train_by_lbfgs(network: Network, data: Data, options: Any) -> dict[str, Any]:
    """Minimise the loss of all the rows at once."""
    X, y, weights = data
    weights = np.ones(len(X)) if weights is None else weights
    m = float(weights.sum())
    shares = move((weights / m).astype(X.dtype), array_module(X))

    def objective(theta: Array) -> tuple[float, Array]:
        network.theta[:] = theta
        loss, gradient = network.loss_and_gradient(X, y, shares)
        return float(loss + network.add_penalty(gradient, options.alpha / m)), gradient

    start, steps = network.theta.copy(), min(options.max_iter, options.max_fun)
    network.theta[:], loss, n_iter, converged = lbfgs.minimize(objective, start, options.tol, steps)
    if not math.isfinite(loss):
        raise _diverged([loss])
    if not converged:
        _warn_unfinished(steps)
    coefs, intercepts = network.snapshot()
    return {"coefs_": coefs, "intercepts_": intercepts, "n_iter_": n_iter, "t_": 0, "loss_": loss}


@quiet
def _untrained_loss(network: Network, data: Data) -> float:
    X, y = data[0][:200], data[1][:200]  # a few rows give its size
    losses, _ = LOSSES[network.output](forward(X, network.layers, network.activation)[-1], y)
    return float(losses.mean())


def _diverged(losses: list[float]) -> DivergenceError:
    return DivergenceError(
        f"Training diverged: after epoch {len(losses)} the loss is {losses[-1]:.3g}. Scale the "
        "features (and a regressor's targets) with StandardScaler, or lower learning_rate_init.",
        losses,
    )


def _warn_unfinished(max_iter: int) -> None:
    warnings.warn(
        f"The network had not converged after max_iter={max_iter} iterations. Raise max_iter, "
        "or scale the features with StandardScaler.",
        ConvergenceWarning,
        stacklevel=6,
    )
