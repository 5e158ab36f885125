"""Linear support vector machines, one row at a time. The last weight is the intercept."""

import numpy as np


def solve_on_violators(X, y, C, n_steps=30):
    """The squared hinge for y = ±1: ridge regression on the rows inside the margin, repeated."""
    rows = np.column_stack([X, np.ones(len(X))])
    w = np.zeros(rows.shape[1])
    for _ in range(n_steps):
        matrix, target = np.eye(len(w)), np.zeros(len(w))
        for row, label in zip(rows, y):
            if label * (row @ w) < 1:
                matrix += 2 * C * np.outer(row, row)
                target += 2 * C * label * row
        w = np.linalg.solve(matrix, target)
    return w


def dual_ascent(X, y, low, high, epsilon=0.0, n_sweeps=400):
    """The hinge or ε-insensitive loss. w = Σ αᵢ·xᵢ, and each αᵢ in turn takes its best value."""
    rows = np.column_stack([X, np.ones(len(X))])
    w, alpha = np.zeros(rows.shape[1]), np.zeros(len(rows))
    for _ in range(n_sweeps):
        for i, row in enumerate(rows):
            best = alpha[i] + (y[i] - row @ w) / (row @ row)
            best = np.sign(best) * max(abs(best) - epsilon / (row @ row), 0)
            best = min(max(best, low[i]), high[i])
            w += (best - alpha[i]) * row
            alpha[i] = best
    return w
