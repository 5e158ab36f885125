"""The Gram matrix, ridge regression and the lasso, written as plain loops."""

from fractions import Fraction

import numpy as np


def gram_by_rows(X, weights):
    """The weighted mean, and the weighted sum of each centred row's outer product."""
    mean = sum(weight * row for weight, row in zip(weights, X)) / sum(weights)
    return mean, sum(weight * np.outer(row - mean, row - mean) for weight, row in zip(weights, X))


def ridge_by_elimination(X, y, alpha=0):
    """The w and b of the normal equations, in fractions, so with no rounding at all."""
    exact = np.vectorize(Fraction, otypes=[object])
    X, y = exact(X.astype(float)), exact(y.astype(float))
    x_mean, y_mean = X.sum(axis=0) / len(X), y.sum() / len(y)
    A = X - x_mean
    equations = np.column_stack([A.T @ A, A.T @ (y - y_mean)])
    for j in range(len(equations)):
        equations[j, j] += Fraction(alpha)
    for j in range(len(equations)):
        equations[j] /= equations[j, j]
        for i in range(len(equations)):
            if i != j:
                equations[i] -= equations[i, j] * equations[j]
    w = equations[:, -1]
    return w.astype(float), float(y_mean - x_mean @ w)


def lasso_by_sweeps(X, y, alpha, sweeps):
    """Coordinate descent on ‖Xw + b − y‖² / 2n + α‖w‖₁: soft-threshold one weight at a time."""
    A, residual = X - X.mean(axis=0), y - y.mean()
    w = np.zeros(X.shape[1])
    for _ in range(sweeps):
        for j, column in enumerate(A.T):
            residual += w[j] * column
            z = column @ residual
            w[j] = np.sign(z) * max(abs(z) - len(y) * alpha, 0) / (column @ column)
            residual -= w[j] * column
    return w
