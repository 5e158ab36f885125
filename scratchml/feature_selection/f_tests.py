"""The F-test of each column on its own: the variance that is explained, over what is left.

Its p-value is the chance of an F this large if the column had nothing to do with y.
"""

import math
from typing import Any

import numpy as np

from scratchml.backend import array_module, to_active, to_host
from scratchml.numerics.moments import centred
from scratchml.validation import as_features, as_targets, check_magnitude, encode_labels


@np.errstate(all="ignore")
def f_classif(X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """F and its p-value for each column, by analysis of variance. A constant column gets NaN.

    >>> F, p = f_classif([[1, 5], [2, 7], [8, 7], [9, 5]], ["a", "a", "b", "b"])
    >>> F, p.round(3)
    (array([98.,  0.]), array([0.01, 1.  ]))
    """
    table = as_features(X)
    check_magnitude(table, X)
    classes, labels = encode_labels(y, len(table), min_classes=2)
    xp, n, k = array_module(table), len(table), len(classes)
    table = centred(table)[1]

    # between = Σₖ nₖ·(meanₖ − mean)²        within = Σₖ Σᵢ (xᵢ − meanₖ)²
    between, within = xp.zeros(table.shape[1]), xp.zeros(table.shape[1])
    for label in range(k):
        mean, gaps = centred(table[to_active(np.flatnonzero(labels == label))])
        between += len(gaps) * mean**2
        within += xp.einsum("ij,ij->j", gaps, gaps)

    # F = (between / (k − 1)) / (within / (n − k))
    F = (to_host(between) / (k - 1)) / (to_host(within) / (n - k))
    return F, p_value(F, k - 1, n - k)


@np.errstate(all="ignore")
def f_regression(X: Any, y: Any, *, center: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """F and its p-value for each column, from its correlation r with y. A constant column gets 0.

    >>> f_regression([[1], [2], [3], [4]], [1, 3, 2, 4])[1].round(3)
    array([0.2])
    """
    table = as_features(X)
    targets = as_targets(y, len(table))[:, None]
    check_magnitude(table, X)
    check_magnitude(targets, y, "y")
    if center:
        table, targets = centred(table)[1], centred(targets)[1]
    norm, freedom = array_module(table).linalg.norm, len(table) - 1 - bool(center)

    # r = x·y / (‖x‖·‖y‖)        F = (n − 2)·r² / (1 − r²)
    r = to_host(targets[:, 0] @ table / norm(table, axis=0) / norm(targets))
    F = np.nan_to_num(freedom * r**2 / np.maximum(1 - r**2, 0))
    return F, p_value(F, 1, freedom)


def p_value(F: np.ndarray, d1: int, d2: int) -> np.ndarray:
    """The tail of the F distribution, with d1 and d2 degrees of freedom."""
    if d2 < 1:
        raise ValueError("An F-test needs more rows than the means and slopes that it estimates.")

    # P(F′ > F) = Iₓ(d2/2, d1/2),  where x = d2 / (d2 + d1·F)
    a, b, x, rest = d2 / 2, d1 / 2, d2 / (d2 + d1 * F), 1 / (1 + d2 / (d1 * F))  # rest = 1 − x
    p, is_low = np.empty(len(F)), x < (a + 1) / (a + b + 2)
    p[is_low] = incomplete_beta(x[is_low], a, b)
    p[~is_low] = 1 - incomplete_beta(rest[~is_low], b, a)  # Iₓ(a, b) = 1 − I₁₋ₓ(b, a)
    return p


def incomplete_beta(x: np.ndarray, a: float, b: float) -> np.ndarray:
    """Iₓ(a, b), by its continued fraction (DLMF 8.17.22), which is quick for x below the mean."""
    # Iₓ(a, b) = xᵃ·(1 − x)ᵇ / (a·B(a, b)) · 1 / (1 + d₁ / (1 + d₂ / (1 + ...)))
    fraction = np.ones(len(x))
    for m in reversed(range(30 + 2 * math.isqrt(int(min(a, b)) + 1000))):
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        fraction = 1 + odd / (1 + even / fraction)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return np.exp(a * np.log(x) + b * np.log1p(-x) - log_beta) / (a * fraction)
