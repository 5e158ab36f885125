"""How far apart, or how alike, each row of X and each row of Y are: a table (len(X), len(Y)).

Without Y, the rows of X are compared with each other. The formulas are in numerics/.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_host
from scratchml.manual import public_names
from scratchml.numerics.distances import METRICS, pairwise, squared_distances, unit_rows
from scratchml.numerics.kernels import rbf
from scratchml.validation import as_features, check_magnitude, require_memory
from scratchml.validation.parameters import CALLABLE, NON_NEGATIVE, NONE, one_of

__all__ = ["cosine_similarity", "euclidean_distances", "pairwise_distances", "rbf_kernel"]
__dir__ = public_names(globals())


def pairwise_distances(
    X: Any, Y: Any = None, metric: Any = "euclidean", *, n_jobs: int | None = None
) -> Array:
    """Distances: "euclidean", "manhattan", "chebyshev", "cosine", or by a function of two rows.

    >>> pairwise_distances([[0, 0], [3, 4]], metric="manhattan")
    array([[0., 7.],
           [7., 0.]])
    """
    (one_of(*METRICS) | CALLABLE).check("metric", metric)
    if callable(metric):
        return _all_pairs(
            lambda A, B: np.array([[metric(a, b) for b in to_host(B)] for a in to_host(A)]), X, Y
        )
    distances = _all_pairs(lambda A, B: pairwise(A, B, metric), X, Y)
    if Y is None:  # a row's cosine with itself can round to just under 1
        array_module(distances).fill_diagonal(distances, 0)
    return distances


def euclidean_distances(X: Any, Y: Any = None, *, squared: bool = False) -> Array:
    """The straight-line distances |x - y|, or their squares."""
    return _all_pairs(squared_distances if squared else pairwise, X, Y)


def cosine_similarity(X: Any, Y: Any = None, dense_output: bool = True) -> Array:
    """The cosine of the angle between two rows: 1 if they point the same way."""
    # cos(x, y) = x·y / (‖x‖·‖y‖)
    return _all_pairs(lambda A, B: unit_rows(A) @ unit_rows(B).T, X, Y)


def rbf_kernel(X: Any, Y: Any = None, gamma: float | None = None) -> Array:
    """The Gaussian similarity exp(-gamma |x - y|^2). By default gamma is 1 / features."""
    (NON_NEGATIVE | NONE).check("gamma", gamma)
    return _all_pairs(lambda A, B: rbf(A, B, 1 / A.shape[1] if gamma is None else gamma), X, Y)


def _all_pairs(formula: Callable[[Array, Array], Array], X: Any, Y: Any) -> Array:
    A = as_features(X)
    B = A if Y is None else as_features(Y, name="Y")
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"X has {A.shape[1]} columns but Y has {B.shape[1]}. They must match.")
    check_magnitude(A, X)
    check_magnitude(B, Y, "Y")
    what, remedy = f"A table of {len(A):,} by {len(B):,} pairs", "Pass fewer rows at a time."
    require_memory(8 * len(A) * len(B), what, remedy, array_module(A))
    return returned_like(formula(A, B), X)
