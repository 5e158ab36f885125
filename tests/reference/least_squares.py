"""The Gram matrix, ridge regression and the lasso, written as plain loops."""

from fractions import Fraction
from itertools import product

import numpy as np


def gram_by_rows(X, weights):
    """The weighted mean, and the weighted sum of each centred row's outer product."""
    mean = sum(weight * row for weight, row in zip(weights, X)) / sum(weights)
    return mean, sum(weight * np.outer(row - mean, row - mean) for weight, row in zip(weights, X))


def ridge_by_elimination(X, y, alpha=0):
    """The w and b of the normal equations, in fractions, so with no rounding at all."""
    H, c, x_mean, y_mean = exact_normal_equations(X, y, alpha)
    w = eliminate(H, c)
    return w.astype(float), float(y_mean - x_mean @ w)


def elastic_net_by_signs(X, y, l1, l2):
    """Try every pattern of signs, in fractions, and return the w that meets the KKT conditions."""
    H, c, _, _ = exact_normal_equations(X, y, l2)
    for signs in map(np.array, product([-1, 0, 1], repeat=len(c))):
        used, w = np.flatnonzero(signs), 0 * c
        w[used] = eliminate(H[np.ix_(used, used)], (c - Fraction(l1) * signs)[used])
        if (w * signs >= 0).all() and (abs(c - H @ w) <= Fraction(l1)).all():
            return w.astype(float)
    raise AssertionError("A convex problem has a minimum.")


def exact_normal_equations(X, y, alpha):
    exact = np.vectorize(Fraction, otypes=[object])
    X, y = exact(X.astype(float)), exact(y.astype(float))
    x_mean, y_mean = X.sum(axis=0) / len(X), y.sum() / len(y)
    A = X - x_mean
    return A.T @ A + exact(alpha * np.eye(X.shape[1])), A.T @ (y - y_mean), x_mean, y_mean


def eliminate(H, c):
    equations = np.column_stack([H, c])
    for j in range(len(equations)):
        equations[j] /= equations[j, j]
        for i in range(len(equations)):
            if i != j:
                equations[i] -= equations[i, j] * equations[j]
    return equations[:, -1]
