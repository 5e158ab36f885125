"""Refusing the tables that float64 cannot fit. `source` is X as the user passed it."""

from typing import Any

import numpy as np

from scratchml.backend import Array, array_module, to_host
from scratchml.validation import column_label


def check_outliers(column: np.ndarray, source: Any, j: int) -> float | None:
    """An ordinary value of a column that has outliers, such as 999999 for "missing". Else None.

    However often such a value occurs, it makes only one large gap between the distinct values. So
    the median gap measures the spread of the ordinary ones.
    """
    values = np.unique(column).astype(np.float64)
    if len(values) < 3:
        return None
    gaps = np.diff(values)
    middle = np.argpartition(gaps, (len(gaps) - 1) // 2)[(len(gaps) - 1) // 2]
    ratio = (values[-1] - values[0]) / max(gaps[middle] * len(gaps), 1e-3)
    if ratio > 1e10:
        raise ValueError(
            f"X holds {max(values[0], values[-1], key=abs):.3g} in {column_label(source, j)}, so "
            "far from its other values that rounding would hide them. If it marks a missing value, "
            "drop those rows or fill the gaps. Otherwise clip the column, or take its logarithm."
        )
    return float(values[middle]) if ratio > 1e3 else None


def check_tiny_columns(X: Array, source: Any) -> None:
    """With no regularization even a tiny column counts, but the Hessian needs its square."""
    spreads = to_host(X.max(axis=0).astype(np.float64) - X.min(axis=0))
    for j in np.flatnonzero((spreads > 0) & (spreads < 1e-130)).tolist():
        raise ValueError(
            f"The values in {column_label(source, j)} of X differ by {spreads[j]:.3g} at most: too "
            "little to square. Scale the features, with StandardScaler for example."
        )


def check_repeated_columns(A: Array, mean_squares: Array, source: Any, l1: float) -> None:
    """L1 rules out a rotation, so a small difference between huge columns of A would be lost."""
    xp, lengths = array_module(A), np.sqrt(len(A) * to_host(mean_squares))
    huge = np.flatnonzero(lengths[:-1] > 1e5 * l1)[: len(A) - 1]
    if len(huge):
        # In a QR factorisation, |Rⱼⱼ| is what column j adds to those before it.
        R = xp.linalg.qr(xp.hstack([A[:, -1:], A.take(xp.asarray(huge), axis=1)]), mode="r")
        new, whole = abs(to_host(R).diagonal()[1:]), lengths[huge]
        for j in huge[(new < 1e-6 * whole) & (new > 1e-14 * whole + l1 / 10)]:
            raise ValueError(
                f"In X, {column_label(source, j)} is huge and nearly repeats a constant or the "
                "columns before it, and under L1 regularization the difference is lost. Replace it "
                "with that difference, or use L2 regularization."
            )


def badly_scaled(problem: str, X: Array, source: Any) -> ValueError:
    """The error for a fit that failed, which names the likeliest cause."""
    sizes = to_host(abs(X.astype(np.float64)).max(axis=0))
    return ValueError(
        f"{problem}. The largest values of X, up to {sizes.max():.3g}, are in "
        f"{column_label(source, sizes.argmax())}. Fill or drop any that mark a missing value, "
        "scale the features with StandardScaler, or lower C."
    )
