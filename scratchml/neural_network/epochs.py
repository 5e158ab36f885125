"""Training by mini-batches: take a few rows, find the gradient of their loss, and step."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from scratchml import optim
from scratchml.autograd.engine import quiet, wrap
from scratchml.backend import Array, array_module, move, to_host
from scratchml.neural_network.network import Network

Data = tuple[Array, Array, np.ndarray | None]  # features, targets, and row weights on the host


@quiet
def run_epoch(
    network: Network, optimizer: optim.Optimizer, data: Data, order: np.ndarray, options: Any
) -> float:
    """One pass over the rows `order`. Returns the mean loss, read from the device only once."""
    (group,) = optimizer.param_groups
    (theta,) = group["params"]
    values, sizes = [], []
    for X, y, shares, m in batches(data, order, batch_size(options)):
        loss, gradient = network.loss_and_gradient(X, y, shares)
        values += [loss, network.add_penalty(gradient, options.alpha / m)]
        sizes.append(len(X))

        if options.solver == "adam":  # scikit-learn adds ε to √v, where torch adds it to √v̂
            t = int(optimizer.state[theta].get("step", 0)) + 1
            group["eps"] = options.epsilon / math.sqrt(1 - options.beta_2**t)
        theta._grad = wrap(gradient)
        optimizer.step()

    losses, penalties = to_host(array_module(X).stack(values)).reshape(-1, 2).T
    n_targets = y.shape[1] if network.output == "identity" else 1  # the loss is reported per target
    return float((losses / n_targets + penalties) @ sizes) / len(order)


def batches(
    data: Data, order: np.ndarray, size: int
) -> Iterator[tuple[Array, Array, Array, float]]:
    """Each batch's X and y, each row's share of the batch's weight m, and m itself."""
    X, y, weights = data
    xp, n = array_module(X), len(order)
    starts, rows = range(0, n, size), move(order, xp)
    if weights is None:
        masses = [min(size, n - start) for start in starts]
        shares = xp.full(n, 1 / size, dtype=X.dtype)
        shares[starts[-1] :] = 1 / masses[-1]
    else:
        masses = np.add.reduceat(weights[order], starts).tolist()
        shares = move((weights[order] / np.take(masses, np.arange(n) // size)).astype(X.dtype), xp)

    y = y.take(rows, axis=0)
    for start, m in zip(starts, masses):
        if m > 0:
            batch = slice(start, start + size)
            yield X.take(rows[batch], axis=0), y[batch], shares[batch], m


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
