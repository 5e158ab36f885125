"""A search's `cv_results_`: columns with one row per candidate, ready for `pandas.DataFrame`."""

import warnings
from typing import Any

import numpy as np

from scratchml.model_selection.trials import Experiment, Outcome


def results_table(
    candidates: list[dict[str, Any]], experiment: Experiment, outcomes: list[Outcome]
) -> dict[str, Any]:
    """`outcomes` holds every split of the first candidate, then of the second, and so on."""
    table: dict[str, Any] = {}

    def summarise(key: str, values: Any, each_split: bool = False) -> None:
        values = np.array(values, dtype=float).reshape(len(candidates), -1)  # (candidates, splits)
        if each_split:
            table.update({f"split{split}_{key}": column for split, column in enumerate(values.T)})
        with np.errstate(invalid="ignore"):  # an infinite score has no spread
            table[f"mean_{key}"], table[f"std_{key}"] = values.mean(axis=1), values.std(axis=1)

    summarise("fit_time", [outcome.fit_time for outcome in outcomes])
    summarise("score_time", [outcome.score_time for outcome in outcomes])
    for option in dict.fromkeys(name for candidate in candidates for name in candidate):
        table[f"param_{option}"] = _option_column(candidates, option)
    table["params"] = candidates
    for name in experiment.score_names(outcomes):
        summarise(f"test_{name}", experiment.column(outcomes, "test", name), each_split=True)
        table[f"rank_test_{name}"] = _ranks(table[f"mean_test_{name}"])
        if experiment.score_train:
            summarise(f"train_{name}", experiment.column(outcomes, "train", name), each_split=True)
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
