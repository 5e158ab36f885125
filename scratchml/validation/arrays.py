"""From what users pass (lists, DataFrames, arrays of any dtype) to finite arrays of numbers."""

import datetime
import math
import numbers
import warnings
from typing import Any, Literal, TypeAlias

import numpy as np

from scratchml.backend import Array, array_module, on_gpu, to_active, to_host
from scratchml.exceptions import DataConversionWarning
from scratchml.validation.magnitude import column_label
from scratchml.validation.memory import require_memory

# "float64" converts everything, "float" keeps float32, and "any" keeps integers too.
Precision: TypeAlias = Literal["float64", "float", "any"]
# "C" stores the table row by row. "K" keeps its layout, so a DataFrame needs no slow copy.
Order: TypeAlias = Literal["C", "K"]


def as_features(
    X: Any,
    precision: Precision = "float64",
    name: str = "X",
    order: Order = "C",
    allow_nan: bool = False,
    upload: bool = True,
) -> Array:
    """A table of shape (rows, features) on the active back end. It may be the caller's memory."""
    table = as_numbers(X, name, precision, order, allow_nan)
    if table.ndim == 1 and hasattr(X, "to_frame"):
        raise ValueError(
            f"{name} must be a 2-D table with one row per sample, but it is a Series. Select the "
            f"column with two pairs of brackets, df[[{X.name!r}]], or call {name}.to_frame()."
        )
    if table.ndim == 1:
        raise ValueError(
            f"{name} must be a 2-D table with one row per sample, but it is flat, with shape "
            f"{table.shape}. Reshape your data: {name}.reshape(-1, 1) if it is one feature, or "
            f"{name}.reshape(1, -1) if it is one sample."
        )
    if table.ndim != 2:
        raise ValueError(
            f"{name} must be a 2-D table with one row per sample, but its shape is {table.shape}. "
            f"For images, flatten each one with {name}.reshape(len({name}), -1)."
        )
    if table.size == 0:
        missing = "rows (0 samples)" if len(table) == 0 else "columns (0 features)"
        raise ValueError(f"{name} is empty: it has no {missing}. Pass at least one.")
    return to_active(table) if upload else table


def as_targets(y: Any, n_rows: int, multi_output: bool = False) -> Array:
    """Float64 regression targets on the active back end: (rows,), or (rows, outputs) if allowed."""
    require_targets(y)
    targets = as_numbers(y, "y")
    if not (multi_output and targets.ndim == 2 and targets.shape[1] > 0):
        targets = flattened(targets, "y")
    check_same_rows(n_rows, targets, "y")
    return to_active(targets)


def as_sample_weight(sample_weight: Any, n_rows: int) -> Array | None:
    """Float64 weights of shape (rows,) on the active back end, or None if there are none."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, numbers.Real):
        sample_weight = np.full(n_rows, sample_weight)
    weights = as_numbers(sample_weight, "sample_weight")
    if weights.ndim != 1:
        raise ValueError(
            f"sample_weight must be flat, one weight per row, but its shape is {weights.shape}."
        )
    check_same_rows(n_rows, weights, "sample_weight")
    if weights.min() < 0:
        raise ValueError("sample_weight has a negative weight. Use 0 to leave a row out.")
    if weights.max() == 0:
        raise ValueError("Every sample weight is zero. Give at least one row a positive weight.")
    return to_active(weights)


def as_numbers(
    data: Any,
    name: str,
    precision: Precision = "float64",
    order: Order = "C",
    allow_nan: bool = False,
) -> Array:
    """`data` as a finite array of any shape, left on the device where it is."""
    array = as_array(data, name)
    if array.dtype.kind in "OUST":
        array = _parsed(array, name, data)
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf":
        what = "Complex data" if kind == "c" else f"The dtype {array.dtype}"
        raise ValueError(f"{what} in {name} is not supported. Convert it to real numbers first.")

    dtype: np.dtype = np.dtype(np.float64)
    if precision != "float64" and kind == "f" and size <= 4:
        dtype = np.dtype(np.float32)
    elif precision == "any" and kind != "f":
        dtype = np.dtype(np.uint8) if kind == "b" else array.dtype.newbyteorder("=")
    array = array.astype(dtype, order=order, copy=False)
    if kind == "f":
        _check_finite(array, name, data, allow_nan)
    return array


def as_array(data: Any, name: str) -> Array:
    """`data` as an array of whatever dtype it has, refusing what `np.asarray` would misread."""
    if type(data) is np.ndarray or on_gpu(data):
        return data
    if hasattr(data, "tocsr"):
        size = math.prod(data.shape) * 8
        require_memory(size, f"The sparse {name}, made dense,", "Use fewer rows or features.")
        return data.toarray()
    if isinstance(data, np.ndarray) and np.any(getattr(data, "mask", False)):
        raise ValueError(f"{name} has masked (missing) values. Drop or fill them first.")
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError(
            f"The rows of {name} have different lengths. Give every row the same number of values."
        ) from error
    if array.ndim == 0 and array.dtype.kind == "O":
        what = "None" if data is None else f"a {type(data).__name__}"
        raise ValueError(f"{name} is {what}. Pass an array, a list or a DataFrame.")
    return array


def as_mixed_array(X: Any) -> Any:
    """A DataFrame as it is, or else an array. Beside text, a list's numbers stay numbers."""
    if hasattr(X, "iloc"):
        return X
    array = as_array(X, "X")
    is_text = isinstance(X, list | tuple) and array.dtype.kind == "U"
    return np.array(X, dtype=object) if is_text else array


def column_names(X: Any) -> np.ndarray | None:
    """The column names of a DataFrame, as text. Columns that are only numbered have none."""
    columns = getattr(X, "columns", None)
    names = [] if columns is None else np.array(columns, dtype=object).tolist()
    if not any(isinstance(name, str) for name in names):
        return None
    return np.array([str(name) for name in names], dtype=object)


def check_same_rows(n_rows: int, array: Any, name: str, other: str = "X") -> None:
    if len(array) != n_rows:
        raise ValueError(
            f"{other} has {n_rows} rows but {name} has {len(array)}: their numbers of samples are "
            "inconsistent. Pass one for each row, in the same order."
        )


def require_targets(y: Any) -> None:
    if y is None:
        raise ValueError("This model learns from targets, but y is None. Call fit(X, y).")


def flattened(array: Array, name: str, warn: bool = True) -> Array:
    """A flat array from a flat array or a single column."""
    if array.ndim == 2 and array.shape[1] == 1:
        if warn:
            message = f"{name} is a column and was read as a flat array. Pass {name}.ravel()."
            warnings.warn(message, DataConversionWarning, stacklevel=5)
        return array[:, 0]
    if array.ndim != 1:
        raise ValueError(
            f"{name} must be flat (1-D), one value per row, but its shape is {array.shape}. "
            f"If its rows are one-hot, pass {name}.argmax(axis=1)."
        )
    return array


def _parsed(array: np.ndarray, name: str, source: Any) -> np.ndarray:
    """Numbers from an array of text or Python objects."""
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        parsed = np.empty(array.shape)
        for position, value in np.ndenumerate(array.astype(object)):
            try:
                is_missing = str(value) == "<NA>"  # pandas' mark
                parsed[position] = np.nan if is_missing else np.float64(value).item()
            except (TypeError, ValueError) as error:
                is_time = isinstance(value, datetime.date | datetime.timedelta)
                remedy = (
                    "turn it into a count of days" if is_time else "encode it with OneHotEncoder"
                )
                raise type(error)(
                    f"{name} must hold numbers, but {_place(position, source)} holds {value!r}. "
                    f"Drop that column, or {remedy}."
                ) from None
        return parsed


def _check_finite(array: Array, name: str, source: Any, allow_nan: bool) -> None:
    xp = array_module(array)
    flat = (array.T if array.flags.f_contiguous else array).ravel()
    # One NaN or infinity spoils a dot product, and BLAS reads memory faster than `isfinite` does.
    with np.errstate(all="ignore"):
        if math.isfinite(flat.dot(flat)):
            return
    flat = array.ravel()
    bad = xp.isinf(flat) if allow_nan else ~xp.isfinite(flat)
    if bad.any():  # otherwise the squares merely overflowed
        first = int(bad.argmax())
        what = "NaN" if np.isnan(to_host(flat[first])) else "infinity"
        place = _place(np.unravel_index(first, array.shape), source)
        raise ValueError(
            f"{name} contains {what}, first in {place}. "
            "Drop those rows, or fill the gaps (with the column's median, for example)."
        )


def _place(position: tuple[Any, ...], source: Any) -> str:
    if len(position) != 2:
        return f"row {position[0] if position else 0}"
    row, column = map(int, position)
    return f"{column_label(source, column)}, row {row}"
