"""Refusing numbers whose squares float64 cannot hold, for models that square their input."""

from typing import Any

import numpy as np

from scratchml.backend import Array, to_host

LARGEST, SMALLEST = 1e150, 1e-130


def column_label(source: Any, column: int) -> str:
    """A column as an error should name it: by its name in a DataFrame, else by its number."""
    label = list(source.columns)[column] if hasattr(source, "columns") else int(column)
    return f"column {label!r}"


def check_magnitude(table: Array, source: Any = None, name: str = "X", tiny: bool = True) -> None:
    """Raise if a value's square overflows or, with `tiny`, if all differences' squares vanish.

    `source` is what the user passed, for the names of its columns.
    """
    if table.dtype != np.float64:
        return
    columns = table.reshape(len(table), -1)
    if max(float(columns.max()), -float(columns.min())) > LARGEST:
        sizes = np.abs(to_host(columns)).max(axis=0)
        raise ValueError(
            f"{name} holds a value of size {sizes.max():.3g} in "
            f"{column_label(source, sizes.argmax())}, too large to square. If it marks a missing "
            "value, drop those rows or fill the gaps. Otherwise scale the column."
        )
    if tiny and float(abs(columns[0] - columns[-1]).max()) < SMALLEST:  # rarely, so look closer
        spreads = to_host(columns.max(axis=0) - columns.min(axis=0))
        if 0 < spreads.max() < SMALLEST:
            raise ValueError(
                f"The values of {name} differ by {spreads.max():.3g} at most, in "
                f"{column_label(source, spreads.argmax())}: too little to square. "
                "Scale the columns, with StandardScaler for example."
            )
