"""Stochastic gradient descent at a constant rate, one row and one weight at a time."""

import numpy as np


def sgd(X, y, gradient, rate, l1=0.0, l2=0.0):
    """The weights and then the intercept, after each step of one pass over the rows."""
    w, b, path = np.zeros(X.shape[1]), 0.0, []
    owed, paid = 0.0, np.zeros(X.shape[1])  # the L1 penalty so far, and what it did to each weight
    for x, target in zip(X, y):
        update = -rate * gradient(w @ x + b, target)
        w = max(0, 1 - rate * l2) * w + update * x
        b += update
        owed += rate * l1
        for j, before in enumerate(w):
            if before > 0:
                w[j] = max(0, before - (owed + paid[j]))
            elif before < 0:
                w[j] = min(0, before + (owed - paid[j]))
            paid[j] += w[j] - before
        path.append([*w, b])
    return np.array(path)
