"""From categories to codes: a category's code is its place in the list of categories.

    values  oak, elm, oak        categories  elm, oak        codes  1, 0, 1

Arrays of one dtype are looked up by binary search, in O(log categories) per row, and Python objects
in a dict. Categories may be text, which a GPU cannot hold, so all of this runs on the host.
"""

from itertools import repeat

import numpy as np

from scratchml.validation.labels import distinct

UNKNOWN = -1  # the code of a value that is none of the categories
MISSING = {"None", "nan", "<NA>", "NaT", "inf", "-inf"}  # as Python, NumPy and pandas print them


def find_categories(values: np.ndarray, name: str) -> np.ndarray:
    """The distinct values, sorted."""
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data in {name} is not supported. Use text or real numbers.")
    if values.dtype.kind == "U":  # text is slow to sort, so a set drops the repeats first
        values = np.array(list(set(values.tolist())), dtype=values.dtype)
    if values.dtype != object:
        return refuse_missing(distinct(values), name)
    try:
        objects = np.fromiter(set(values), dtype=object)
        return np.sort(refuse_missing(objects, name))
    except TypeError:
        types = sorted({type(value).__name__ for value in values})
        raise TypeError(
            f"The values of {name} must be all text or all numbers, but their types are {types}. "
            "Convert them to one type, with astype(str) for example."
        ) from None


def refuse_missing(values: np.ndarray, name: str) -> np.ndarray:
    if values.dtype == object:
        missing = any(not isinstance(v, str) and str(v) in MISSING for v in values)
    else:
        missing = values.dtype.kind in "fmM" and not np.isfinite(values).all()
    if missing:
        raise ValueError(
            f"There is a missing value (NaN or None) or an infinity in {name}. Drop those rows, "
            "or give them a category of their own, with fillna('missing') for example."
        )
    return values


def find_codes(values: np.ndarray, categories: np.ndarray) -> np.ndarray:
    """The place of each value among the categories, or UNKNOWN."""
    kinds = {values.dtype.kind, categories.dtype.kind}
    if kinds == {"i"} and len(values) > 1000:
        least, most = int(values.min()), int(values.max())
        if most - least < len(values) // 10:  # look up each possible value once, not every row
            possible = least + np.arange(most - least + 1)
            return find_codes(possible, categories).take(np.subtract(values, least, dtype=np.intp))
    if len(categories) and (kinds <= set("biuf") or kinds in ({"U"}, {"M"})):
        order = categories.argsort()
        codes = order.take(categories[order].searchsorted(values), mode="clip")
        codes[categories.take(codes) != values] = UNKNOWN
        return codes
    code_of = {category: code for code, category in enumerate(categories.tolist())}
    return np.fromiter(map(code_of.get, values.tolist(), repeat(UNKNOWN)), np.int64, len(values))


def describe_unknown(values: np.ndarray, codes: np.ndarray, name: str) -> str:
    unknown = find_categories(values[codes == UNKNOWN], name).tolist()
    more = " and more" if len(unknown) > 10 else ""
    return f"There are unknown categories in {name}, unseen by fit: {unknown[:10]}{more}."
