"""Logistic regression, one row at a time: slow, and plainly what the formulas say."""

import numpy as np


def newton_by_rows(X, y, C, n_steps=30):
    """The weights and intercept for labels y of 0 and 1, with an L2 penalty."""
    rows = np.column_stack([X, np.ones(len(X))])
    penalty = np.diag([1.0] * X.shape[1] + [0.0])  # the intercept is spared
    w = np.zeros(rows.shape[1])
    for _ in range(n_steps):
        gradient, hessian = penalty @ w, penalty.copy()
        for row, label in zip(rows, y):
            p = 1 / (1 + np.exp(-row @ w))
            gradient += C * (p - label) * row
            hessian += C * p * (1 - p) * np.outer(row, row)
        w -= np.linalg.solve(hessian, gradient)
    return w[:-1], w[-1]


def proximal_gradient(X, y, C, n_steps=2000):
    """The same with an L1 penalty: a gradient step, and then every weight shrinks towards zero."""
    rate = 4 / (C * (np.linalg.norm(X, 2) ** 2 + len(X)))  # one over the largest curvature
    w, b = np.zeros(X.shape[1]), 0.0
    for _ in range(n_steps):
        error = 1 / (1 + np.exp(-(X @ w + b))) - y
        w, b = w - rate * C * X.T @ error, b - rate * C * error.sum()
        w = np.sign(w) * np.maximum(np.abs(w) - rate, 0)
    return w, b
