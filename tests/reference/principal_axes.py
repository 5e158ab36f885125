"""Principal component analysis, written as plain loops."""

import numpy as np


def axes_by_power_method(X, count, steps=500):
    """Find the direction of most variance, flatten the data along it, and repeat."""
    A = X - X.mean(axis=0)
    axes, variances = [], []
    for _ in range(count):
        v = np.ones(X.shape[1])
        for _ in range(steps):
            v = A.T @ (A @ v)
            v /= np.linalg.norm(v)
        axes.append(v * np.sign(v[np.abs(v).argmax()]))
        variances.append((A @ v).var(ddof=1))
        A = A - np.outer(A @ v, v)
    return np.array(axes), np.array(variances)
