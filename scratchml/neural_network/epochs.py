"""Training by mini-batches: take a few rows, find the gradient of their loss, and step."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from scratchml import optim
from scratchml.autograd.engine import quiet, wrap
from scratchml.backend import Array, array_module, move
from scratchml.neural_network.network import Network

Data = tuple[Array, Array, np.ndarray | None]  # features, targets, and row weights on the host


@quiet
def run_epoch(
    network: Network, optimizer: optim.Optimizer, data: Data, order: np.ndarray, options: Any
) -> float:
    """One pass over the rows `order`. Returns the mean loss, read from the device only once."""
    X, y, weights = data
    xp, size = array_module(X), batch_size(options)
    (group,) = optimizer.param_groups
    (theta,) = group["params"]
    n_targets = y.shape[1] if network.output == "identity" else 1  # the loss is reported per target
    starts, rows_in_order = range(0, len(order), size), move(order, xp)
    if weights is None:
        row_weights = xp.ones(len(order), dtype=X.dtype)
        masses = [min(size, len(order) - start) for start in starts]
    else:
        row_weights = move(weights[order].astype(X.dtype), xp)
        masses = np.add.reduceat(weights[order], starts).tolist()

    total = 0.0
    for start, m in zip(starts, masses):
        if m == 0:  # m is the weight of the whole batch
            continue
        batch = slice(start, start + size)
        rows = rows_in_order[batch]
        X_batch, y_batch = X.take(rows, axis=0), y.take(rows, axis=0)
        loss, gradient = network.loss_and_gradient(X_batch, y_batch, row_weights[batch] / m)
        penalty = network.add_penalty(gradient, options.alpha / m)
        total = total + (loss / n_targets + penalty) * len(rows)

        if options.solver == "adam":  # scikit-learn adds ε to √v, where torch adds it to √v̂
            t = int(optimizer.state[theta].get("step", 0)) + 1
            group["eps"] = options.epsilon / math.sqrt(1 - options.beta_2**t)
        theta._grad = wrap(gradient)
        optimizer.step()
    return float(total) / len(order)


def batch_size(options: Any) -> int:
    return 200 if options.batch_size == "auto" else int(options.batch_size)


def make_optimizer(network: Network, options: Any) -> optim.Optimizer:
    theta, rate = wrap(network.theta), options.learning_rate_init
    if options.solver == "adam":
        return optim.Adam([theta], rate, betas=(options.beta_1, options.beta_2))
    nesterov = options.nesterovs_momentum and options.momentum > 0
    return optim.SGD([theta], rate, options.momentum, nesterov=nesterov)


def set_rate(optimizer: optim.Optimizer, rate: float) -> None:
    """Change SGD's rate. The speed gathered so far keeps its size, as it does in scikit-learn."""
    (group,) = optimizer.param_groups
    for state in optimizer.state.values():
        state["momentum_buffer"] *= group["lr"] / rate
    group["lr"] = rate


@dataclass
class Patience:
    """Counts the epochs in a row that did not beat the best score so far by `tol`."""

    tol: float
    best: float = -math.inf
    stalled: int = 0

    def is_new_best(self, score: float) -> bool:
        self.stalled = self.stalled + 1 if score < self.best + self.tol else 0
        improved, self.best = score > self.best, max(score, self.best)
        return improved
