"""When to stop, and what to keep. Each function returns the estimator's fitted attributes."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.autograd import no_grad
from scratchml.autograd.engine import quiet, wrap
from scratchml.backend import Array, array_module, move
from scratchml.exceptions import ConvergenceWarning, DivergenceError
from scratchml.neural_network import lbfgs
from scratchml.neural_network.epochs import Patience, make_optimizer, run_epoch, set_rate
from scratchml.neural_network.network import Network, data_loss
from scratchml.progress import progress_bar

Data = tuple[Array, Array, np.ndarray | None]  # features, targets, and row weights on the host
_BLOWN_UP = 1e6  # times the loss of the untrained network


def train_in_batches(
    network: Network,
    data: Data,
    output: str,
    options: Any,
    rng: "np.random.RandomState",
    validate: Callable[[], float] | None,
) -> dict[str, Any]:
    """Run epochs until the loss (or the score from `validate`) stops improving."""
    optimizer, patience = make_optimizer(network, options), Patience(options.tol)
    schedule = options.learning_rate if options.solver == "sgd" else "constant"
    order, losses, scores, best = np.arange(len(data[0])), [], [], None
    with no_grad():
        start = data_loss(network(wrap(data[0][:200])), data[1][:200], output, None).item()

    with progress_bar(options.max_iter, "epochs", options.verbose) as bar:
        for epoch in range(1, options.max_iter + 1):
            if options.shuffle:
                order = order[rng.permutation(len(order))]
            losses.append(run_epoch(network, optimizer, data, order, output, options))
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
def train_by_lbfgs(network: Network, data: Data, output: str, options: Any) -> dict[str, Any]:
    """Treat all the parameters as one vector, and minimise the loss of all the rows."""
    X, y, weights = data
    xp, parameters = array_module(X), [*network.weights, *network.biases]
    mass = len(X) if weights is None else float(weights.sum())
    shares = None if weights is None else move((weights / mass).astype(X.dtype), xp)
    ends = np.cumsum([parameter.numel() for parameter in parameters]).tolist()
    n_penalised = ends[len(network.weights) - 1]

    def assign(vector: Array) -> None:
        for parameter, end in zip(parameters, ends):
            parameter.data = wrap(vector[end - parameter.numel() : end].reshape(parameter.shape))
            parameter.grad = None

    def objective(vector: Array) -> tuple[float, Array]:
        assign(vector)
        loss = data_loss(network(wrap(X)), y, output, shares)
        loss.backward()
        grad = xp.concatenate([parameter.grad.array.ravel() for parameter in parameters])
        grad[:n_penalised] += options.alpha / mass * vector[:n_penalised]
        return float(loss.array + options.alpha / (2 * mass) * network.squared_weights()), grad

    start = xp.concatenate([parameter.array.ravel() for parameter in parameters])
    steps = min(options.max_iter, options.max_fun)
    vector, loss, n_iter, converged = lbfgs.minimize(objective, start, options.tol, steps)
    if not math.isfinite(loss):
        raise _diverged([loss])
    if not converged:
        _warn_unfinished(steps)
    assign(vector)
    coefs, intercepts = network.snapshot()
    return {"coefs_": coefs, "intercepts_": intercepts, "n_iter_": n_iter, "t_": 0, "loss_": loss}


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
