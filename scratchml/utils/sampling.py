"""Drawing the same rows from several arrays."""

from typing import Any

from scratchml.validation import check_random_state
from scratchml.validation.parameters import NONE, whole
from scratchml.validation.rows import count_rows, take_rows


def resample(
    *arrays: Any, replace: bool = True, n_samples: int | None = None, random_state: Any = None
) -> Any:
    """Rows drawn at random. By default as many as there are, with replacement: a bootstrap sample.

    >>> resample([1, 2, 3], ["a", "b", "c"], random_state=0)
    [[1, 2, 1], ['a', 'b', 'a']]
    """
    (whole(1) | NONE).check("n_samples", n_samples)
    random, n = check_random_state(random_state), count_rows(*arrays)
    size = n_samples or n
    if size > n and not replace:
        raise ValueError(f"Cannot draw {size} different rows from {n}. Pass replace=True.")
    rows = random.randint(n, size=size) if replace else random.permutation(n)[:size]
    drawn = [take_rows(array, rows) for array in arrays]
    return drawn if len(drawn) > 1 else drawn[0]


def shuffle(*arrays: Any, random_state: Any = None, n_samples: int | None = None) -> Any:
    """Copies of the arrays, with their rows in one new order."""
    return resample(*arrays, replace=False, n_samples=n_samples, random_state=random_state)
