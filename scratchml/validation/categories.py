"""From categories to codes: a category's code is its place in the list of categories.

    values  oak, elm, oak        categories  elm, oak        codes  1, 0, 1

A missing value is a category like any other, and comes last. Categories may be text, which a GPU
cannot hold, so all of this runs on the host.
"""

import operator
from itertools import repeat

import numpy as np

from scratchml.validation.labels import distinct

UNKNOWN = -1  # the code of a value that is none of the categories


def is_nan(values: np.ndarray) -> np.ndarray:
    """Which values are missing, in an array of any dtype. Only NaN differs from itself."""
    try:
        return values != values
    except TypeError:  # pandas' NA refuses to be compared
        return np.array([str(value) == "<NA>" or value != value for value in values])


def is_blank(values: np.ndarray) -> np.ndarray:
    """Which values are NaN or None."""
    if values.dtype != object:
        return is_nan(values)
    return is_nan(values) | np.fromiter(map(operator.is_, values, repeat(None)), bool)


def find_categories(values: np.ndarray, name: str) -> np.ndarray:
    """The distinct values, sorted, and then None and NaN if they occur."""
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data in {name} is not supported. Use text or real numbers.")
    if values.dtype.kind not in "OU":
        missing = is_nan(values)
        return np.concatenate([distinct(values[~missing]), values[missing][:1]])
    try:
        found = np.fromiter(set(values.tolist()), dtype=object)  # a set is quicker than a sort
        missing = is_nan(found)
        ordered = sorted(found[~missing], key=lambda value: (value is None, value))
    except TypeError:
        types = sorted({type(value).__name__ for value in values})
        raise TypeError(
            f"The values of {name} must be all text or all numbers, but their types are {types}. "
            "Convert them to one type, with astype(str) for example."
        ) from None
    return np.array([*ordered, np.nan] if missing.any() else ordered, dtype=values.dtype)


def find_codes(values: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """The place of each value among the categories, or UNKNOWN."""
    kinds = {values.dtype.kind, categories.dtype.kind}
    if len(categories) and (kinds <= set("biuf") or kinds in ({"U"}, {"M"})):
        order = categories.argsort()
        codes = order.take(categories[order].searchsorted(values), mode="clip")  # binary search
        codes[categories.take(codes) != values] = UNKNOWN
    else:
        code_of = {category: code for code, category in enumerate(categories.tolist())}
        codes = np.fromiter(map(code_of.get, values.tolist(), repeat(UNKNOWN)), np.intp)
    if (missing := is_nan(categories)).any():
        codes[is_nan(values)] = missing.argmax()
    return codes


def describe_unknown(values: np.ndarray, codes: np.ndarray, name: str) -> str:
    unknown = find_categories(values[codes == UNKNOWN], name).tolist()
    more = " and more" if len(unknown) > 10 else ""
    return f"There are unknown categories in {name}, unseen by fit: {unknown[:10]}{more}."
