"""What the estimators that use Newton's method do just before it, and just after."""

import warnings
from typing import Any

from scratchml.backend import Array, array_module
from scratchml.exceptions import ConvergenceWarning
from scratchml.numerics.newton.objective import Solution


def counted_rows(
    X: Array, y: Array, cost: Array | float, weights: Array | None
) -> tuple[Array, Array, Array]:
    """X, y and cost·weights, without the rows that count for nothing: they may hold anything."""
    xp = array_module(X)
    cost = cost * (xp.ones(len(X)) if weights is None else weights)
    counted = xp.flatnonzero(cost)
    if len(counted) == 0:
        raise ValueError(
            "sample_weight times class_weight is zero for every row. Give some a positive weight."
        )
    return (X, y, cost) if len(counted) == len(X) else (X[counted], y[counted], cost[counted])


def warn_if_unconverged(model: Any, solutions: list[Solution]) -> None:
    if not all(solution.converged for solution in solutions):
        warnings.warn(
            f"{type(model).__name__} did not converge. It took {max(s.n_iter for s in solutions)} "
            f"of at most max_iter={model.max_iter} Newton steps. "
            "Raise max_iter, or make the problem easier: lower C, or scale the features.",
            ConvergenceWarning,
            stacklevel=4,
        )
