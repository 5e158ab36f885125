"""Repeated rows, which tables of ages and categories are full of.

Copies of a row with one label enter the dual problem only through the sum of their α. So one row
stands in for them all, with the sum of their C. Its α is then poured back into them, one by one.
"""

from typing import Any

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.numerics.fast.duplicates import Copies
from scratchml.svm.fast.kernel_cache import KernelCache
from scratchml.svm.fast.working_set import converge_in_rounds
from scratchml.svm.smo import State
from scratchml.svm.stopping import Limits


def converge_on_distinct_rows(
    kernel: Any, X: Array, y: Array, C: Array, target: Array, limits: Limits, n_bytes: float
) -> tuple[State, int]:
    """What `converge_in_rounds` returns. SVR, with two α to a row, is passed on as it is."""
    is_worth_a_look = array_module(X) is np and X.shape[1] <= 100  # wide rows seldom repeat
    if len(X) < len(y) or C.max() == np.inf or not is_worth_a_look:
        return converge_in_rounds(KernelCache(kernel, X, n_bytes), y, C, target, limits)
    copies = Copies(np.column_stack([y, C, X]))
    first, group = copies.distinct()
    K, total = KernelCache(kernel, X[first], n_bytes), np.bincount(group) * C[first]
    end, n_steps = converge_in_rounds(K, y[first], total, target[first], limits)

    earlier = np.empty(len(y))  # how many copies come before each row
    earlier[copies.order] = np.arange(len(y)) - np.searchsorted(copies.group, copies.group)
    alpha = end.alpha[group]
    alpha = np.where(alpha >= (earlier + 1) * C, C, np.maximum(alpha - earlier * C, 0))
    return end._replace(alpha=alpha, E=end.E[group]), n_steps
