"""Training by mini-batches: the loop of any PyTorch lesson, with scikit-learn's options."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from scratchml import optim
from scratchml.autograd.engine import quiet, wrap
from scratchml.backend import Array, array_module, move
from scratchml.neural_network.network import Network, data_loss


def make_optimizer(network: Network, options: Any) -> optim.Optimizer:
    groups = [{"params": network.weights}, {"params": network.biases}]
    rate = options.learning_rate_init
    if options.solver == "adam":
        return optim.Adam(groups, rate, betas=(options.beta_1, options.beta_2))
    nesterov = options.nesterovs_momentum and options.momentum > 0
    return optim.SGD(groups, rate, options.momentum, nesterov=nesterov)


def batch_size(options: Any) -> int:
    return 200 if options.batch_size == "auto" else int(options.batch_size)


def steps_taken(optimizer: optim.Optimizer) -> int:
    return next((int(state["step"]) for state in optimizer.state.values()), 0)


def set_rate(optimizer: optim.Optimizer, rate: float) -> None:
    """Change SGD's rate. The speed gathered so far keeps its size, as it does in scikit-learn."""
    for state in optimizer.state.values():
        state["momentum_buffer"] *= optimizer.param_groups[0]["lr"] / rate
    for group in optimizer.param_groups:
        group["lr"] = rate


@quiet
def run_epoch(
    network: Network,
    optimizer: optim.Optimizer,
    data: tuple[Array, Array, np.ndarray | None],
    order: np.ndarray,
    output: str,
    options: Any,
) -> float:
    """One pass over the rows `order`. Returns the mean loss, read from the device only once."""
    X, y, weights = data
    xp, size = array_module(X), batch_size(options)
    rows_on_device = move(order, xp)
    weights_on_device = None if weights is None else move(weights.astype(X.dtype), xp)
    n_outputs = y.shape[1] if output == "identity" else 1
    total = 0.0
    for start in range(0, len(order), size):
        rows = rows_on_device[start : start + size]
        mass = len(rows) if weights is None else float(weights[order[start : start + size]].sum())
        if not mass:
            continue
        shares = None if weights_on_device is None else weights_on_device[rows] / mass

        optimizer.zero_grad()
        loss = data_loss(network(wrap(X.take(rows, axis=0))), y.take(rows, axis=0), output, shares)
        loss.backward()
        penalty = options.alpha / (2 * mass) * network.squared_weights()
        total = total + (loss.array / n_outputs + penalty) * len(rows)

        optimizer.param_groups[0]["weight_decay"] = options.alpha / mass  # the penalty's gradient
        if options.solver == "adam":  # scikit-learn adds ε to √v, where torch adds it to √v̂
            root = math.sqrt(1 - options.beta_2 ** (steps_taken(optimizer) + 1))
            for group in optimizer.param_groups:
                group["eps"] = options.epsilon / root
        optimizer.step()
    return float(total) / len(order)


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
