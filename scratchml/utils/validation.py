"""Input checks for a student's own estimator. They return NumPy arrays on any back end."""

from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.base import check_is_fitted
from scratchml.manual import public_names
from scratchml.validation import as_features, as_numbers, check_random_state, check_same_rows
from scratchml.validation.arrays import as_array, flattened, require_targets

__all__ = ["check_X_y", "check_array", "check_is_fitted", "check_random_state", "validate_data"]
__dir__ = public_names(globals())


def check_array(
    array: Any,
    accept_sparse: Any = False,
    *,
    dtype: Any = "numeric",
    copy: bool = False,
    ensure_all_finite: bool | str = True,
    ensure_2d: bool = True,
    input_name: str = "X",
) -> np.ndarray:
    """A table of finite numbers. `dtype=None` takes text too, and a sparse matrix is made dense."""
    table = to_host(as_array(array, input_name))
    if dtype not in (None, object) or table.dtype.kind in "biuf":
        convert: Any = as_features if ensure_2d else as_numbers
        table = to_host(convert(array, name=input_name, precision="any", allow_nan=True))
        if ensure_all_finite is True:
            as_numbers(array, input_name, "any")  # which names the first gap
    if dtype not in (None, "numeric"):
        allowed = list(dtype) if isinstance(dtype, list | tuple) else [dtype]
        table = table if table.dtype in allowed else table.astype(allowed[0])
    return table.copy() if copy else table


def check_X_y(
    X: Any,
    y: Any,
    accept_sparse: Any = False,
    *,
    multi_output: bool = False,
    y_numeric: bool = False,
    **options: Any,
) -> tuple[np.ndarray, np.ndarray]:
    """`check_array(X, **options)`, and y as an array with one value for each of its rows."""
    require_targets(y)
    table, dtype = check_array(X, **options), "numeric" if y_numeric else None
    targets = check_array(y, dtype=dtype, ensure_2d=False, input_name="y")
    check_same_rows(len(table), targets, "y")
    return table, targets if multi_output else flattened(targets, "y")


def validate_data(
    estimator: Any, /, X: Any, y: Any = "no_validation", reset: bool = True, **options: Any
) -> Any:
    """Check X, and y if given. `fit` remembers the columns; `predict` passes reset=False."""
    has_y = not (isinstance(y, str) and y == "no_validation")
    has_y &= y is not None or estimator.__sklearn_tags__().target_tags.required
    table, targets = check_X_y(X, y, **options) if has_y else (check_array(X, **options), None)
    (estimator._remember_columns if reset else estimator._check_columns)(X, table.shape[1])
    return (table, targets) if has_y else table
