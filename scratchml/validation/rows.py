"""Counting and choosing the rows of whatever users pass, which comes back as the same kind."""

from typing import Any

import numpy as np

from scratchml.backend import array_module, on_gpu


def count_rows(*arrays: Any) -> int:
    """The number of rows that the arrays share. Any but the first may be None."""
    lengths = [_length(arrays[0])] + [_length(array) for array in arrays[1:] if array is not None]
    if len(set(lengths)) > 1:
        raise ValueError(
            f"The inputs have inconsistent numbers of samples: {lengths} rows. "
            "Pass one label for each row, in the same order."
        )
    return lengths[0]


def take_rows(data: Any, rows: np.ndarray) -> Any:
    """The rows at these positions. A DataFrame's own index goes along, and is not consulted."""
    if data is None:
        return None
    if type(data) is np.ndarray and data.flags.c_contiguous:
        return data.take(rows, axis=0)  # copies whole rows, several times faster than data[rows]
    if hasattr(data, "iloc"):
        return data.take(rows)
    if on_gpu(data):
        return data[array_module(data).asarray(rows)]
    if hasattr(data, "shape"):
        return (data.tocsr() if hasattr(data, "tocsr") else data)[rows]
    if not hasattr(data, "__getitem__"):
        return np.asarray(data)[rows]
    return [data[row] for row in rows.tolist()]


def _length(data: Any) -> int:
    if getattr(data, "shape", ()):
        return int(data.shape[0])
    if hasattr(data, "__array__") and np.asarray(data).ndim:
        return len(np.asarray(data))
    if isinstance(data, str | dict | set) or hasattr(data, "shape") or not hasattr(data, "__len__"):
        raise TypeError(
            f"Expected rows (an array, a list or a DataFrame), not {type(data).__name__} "
            f"{data!r:.40}. Options must be named, as in test_size=0.2."
        )
    return len(data)
