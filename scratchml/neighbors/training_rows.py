"""The training rows are the model, so an edit such as `X -= mean` after `fit` must not reach them.

A table of ordinary size is copied. A copy of a large one would double the memory in use, so that
is shared with the caller, and a few of its rows are kept to notice an edit by. They catch whatever
changes a whole column, as scaling does. They can miss a change to a few cells.
"""

import numpy as np

from scratchml.numerics.blocks import MIB

LARGEST_COPY = 16 * MIB
N_SAMPLED = 32


def keep_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    """The table to search, and a sample of its rows if the caller may still edit it."""
    if table.nbytes <= LARGEST_COPY:
        return table.copy(), None
    return table, _sample_of(table).copy()


def check_unedited(table: np.ndarray, sample: np.ndarray | None) -> None:
    if sample is not None and not np.array_equal(_sample_of(table), sample):
        raise ValueError(
            "The array given to fit has been edited since, and the model shares it, because it "
            f"is large ({table.nbytes / 1e6:,.0f} MB). Fit again, or call fit(X.copy(), y)."
        )


def _sample_of(table: np.ndarray) -> np.ndarray:
    return table[:: max(1, (len(table) - 1) // N_SAMPLED)]
