"""A search's `cv_results_`: columns with one row per candidate, ready for `pandas.DataFrame`."""

import warnings
from typing import Any

import numpy as np


def results_table(candidates: list[dict[str, Any]], trials: dict[str, Any]) -> dict[str, Any]:
    """A column of `trials` holds every split of the first candidate, then of the second, ..."""
    table: dict[str, Any] = {}
    for key, column in trials.items():
        values = column.astype(float).reshape(len(candidates), -1)  # (candidates, splits)
        if key.startswith(("test", "train")):
            table |= {f"split{split}_{key}": scores for split, scores in enumerate(values.T)}
        with np.errstate(invalid="ignore"):  # an infinite score has no spread
            table[f"mean_{key}"], table[f"std_{key}"] = values.mean(axis=1), values.std(axis=1)
        if key.startswith("test"):
            table[f"rank_{key}"] = _ranks(table[f"mean_{key}"])
        if key == "score_time":  # the options stand between the times and the scores
            options = dict.fromkeys(name for candidate in candidates for name in candidate)
            table |= {f"param_{name}": _option_column(candidates, name) for name in options}
            table["params"] = candidates
    return table


def _ranks(means: np.ndarray) -> np.ndarray:
    """One more than the number of better candidates. NaN sorts last, so failures rank last."""
    if not np.isfinite(means).all():
        warnings.warn(f"Some mean test scores are non-finite: {means}.", stacklevel=5)
    return (np.sort(-means).searchsorted(-means) + 1).astype(np.int32)


def _option_column(candidates: list[dict[str, Any]], option: str) -> np.ndarray:
    """The option's value in each candidate, masked where a candidate does not set it."""
    values = {row: each[option] for row, each in enumerate(candidates) if option in each}
    numeric = all(
        isinstance(value, int | float | np.number | np.bool_) for value in values.values()
    )
    dtype = np.array(list(values.values())).dtype if numeric else object
    data = np.full(len(candidates), 0 if numeric else None, dtype=dtype)
    for row, value in values.items():
        data[row] = value
    return np.ma.MaskedArray(data, mask=[option not in each for each in candidates])
