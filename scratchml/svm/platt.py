"""Platt scaling (Platt, 1999): from an SVM's score f to a probability, by a fitted sigmoid.

    P(y = +1 | f) = 1 / (1 + exp(A·f + B))

The scores of the training rows are too good to be true, so A and B are fitted to scores from
cross-validation.
"""

from collections.abc import Iterator

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.activations import sigmoid, softplus
from scratchml.svm.one_vs_one import pair_table


def fit_sigmoid(f: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The A and B of maximum likelihood, by Newton's method (Lin, Lin and Weng, 2007)."""
    # The targets stop short of 1 and 0, as Laplace's rule has it, so that A stays finite.
    n_plus, n_minus = (y > 0).sum(), (y < 0).sum()
    t = np.where(y > 0, (n_plus + 1) / (n_plus + 2), 1 / (n_minus + 2))
    F = np.column_stack([f, np.ones(len(f))])

    def cross_entropy(AB: np.ndarray) -> float:
        return (softplus(F @ AB) - (1 - t) * (F @ AB)).sum()

    AB = np.array([0, np.log((n_minus + 1) / (n_plus + 1))])
    for _ in range(100):
        p = sigmoid(-F @ AB)
        gradient, hessian = F.T @ (t - p), F.T * (p * (1 - p)) @ F
        if abs(gradient).max() < 1e-5:
            break
        step = np.linalg.lstsq(hessian, gradient)[0]
        while cross_entropy(AB - step) > cross_entropy(AB):  # backtracking line search
            step /= 2
        AB = AB - step
    return AB


def class_probabilities(scores: Array, A: Array, B: Array, k: int) -> Array:
    """Pairwise coupling (Wu, Lin and Weng, 2004): (pairs, rows) → (rows, classes).

    Each pair's sigmoid estimates rᵢⱼ = pᵢ / (pᵢ + pⱼ). We find the p that agrees best with all.
    """
    xp = array_module(scores)
    wins = sigmoid(-(A[:, None] * scores + B[:, None])).clip(1e-7, 1 - 1e-7)
    r = pair_table(wins, 1 - wins, k).transpose(2, 0, 1)  # (rows, i, j)

    # minimize Σᵢⱼ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)² = 2 pᵀQp,  subject to Σp = 1
    Q = xp.eye(k) * (r * r).sum(axis=1)[:, None] - r * r.transpose(0, 2, 1)

    # At the minimum all entries of Qp are equal, and so are those of (Q + 1)p.
    p = xp.linalg.solve(Q + 1, xp.ones((len(Q), k, 1)))[:, :, 0]
    return p / p.sum(axis=1, keepdims=True)


def five_folds(n: int, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and held-out rows, from the Fisher-Yates shuffle that scikit-learn's seed gives."""
    order = np.arange(n)[::-1].copy()  # a pair's rows are listed last to first
    for i, bits in enumerate(np.random.RandomState(seed).randint(2**32, size=n, dtype=np.uint32)):
        j = i + (int(bits) * (n - i) >> 32)
        order[i], order[j] = order[j], order[i]
    for fold in range(5):
        held_out = slice(fold * n // 5, (fold + 1) * n // 5)
        yield np.delete(order, held_out), order[held_out]
