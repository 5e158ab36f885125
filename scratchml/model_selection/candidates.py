"""The combinations of options that a search tries: all of them, or a random few.

A grid is never built. Its combinations are numbered like the readings of an odometer, with one
wheel for each option, so the i-th comes from a few divisions however many there are.
"""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from scratchml.validation import check_random_state
from scratchml.validation.parameters import whole


class ParameterGrid:
    """Every combination of a dict of lists, or of each of several such dicts in turn.

    >>> list(ParameterGrid({"C": [1, 10], "kernel": ["rbf"]}))
    [{'C': 1, 'kernel': 'rbf'}, {'C': 10, 'kernel': 'rbf'}]
    """

    def __init__(self, param_grid: Any) -> None:
        self.param_grid = _as_spaces(param_grid, allow_distributions=False)

    def __len__(self) -> int:
        return sum(map(_size, self.param_grid))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(reversed(self[number].items())) for number in range(len(self)))

    def __getitem__(self, number: int) -> dict[str, Any]:
        for grid in self.param_grid:
            if 0 <= number < _size(grid):
                combination = {}
                for name in sorted(grid, reverse=True):  # the last name's wheel turns fastest
                    number, position = divmod(number, len(grid[name]))
                    combination[name] = grid[name][position]
                return combination
            number -= _size(grid)
        raise IndexError(f"This grid has only {len(self)} combinations.")


class ParameterSampler:
    """`n_iter` random combinations. A value is a list, or has `rvs` as SciPy's distributions do.

    If all are lists, no combination is drawn twice.

    >>> list(ParameterSampler({"depth": range(1, 11)}, n_iter=2, random_state=0))
    [{'depth': 3}, {'depth': 9}]
    """

    def __init__(self, param_distributions: Any, n_iter: int, *, random_state: Any = None) -> None:
        whole(1).check("n_iter", n_iter)
        self.param_distributions = _as_spaces(param_distributions, allow_distributions=True)
        self.n_iter = n_iter
        self.random_state = random_state

    def __len__(self) -> int:
        if self._has_distributions():
            return self.n_iter
        return min(self.n_iter, sum(map(_size, self.param_distributions)))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        random, spaces = check_random_state(self.random_state), self.param_distributions
        if self._has_distributions():
            for _ in range(self.n_iter):
                space = _draw(spaces, random)
                yield {name: _draw(space[name], random) for name in sorted(space)}
            return
        grid = ParameterGrid(spaces)
        if len(grid) < self.n_iter:
            message = f"n_iter is {self.n_iter}, but there are only {len(grid)} combinations."
            warnings.warn(f"{message} Each is tried once.", stacklevel=2)
        yield from (grid[number] for number in distinct_numbers(len(self), len(grid), random))

    def _has_distributions(self) -> bool:
        spaces = self.param_distributions
        return any(hasattr(values, "rvs") for space in spaces for values in space.values())


def _size(grid: Mapping[str, Any]) -> int:
    return math.prod(map(len, grid.values()))


def _draw(values: Any, random: "np.random.RandomState") -> Any:
    if hasattr(values, "rvs"):
        return values.rvs(random_state=random)
    return values[random.randint(len(values))]


def distinct_numbers(count: int, total: int, random: "np.random.RandomState") -> list[int]:
    """`count` different numbers below `total`. The three ways, and when, are scikit-learn's."""
    if count / total <= 0.01:  # few of many: draw, and draw again after a repeat
        drawn: dict[int, None] = {}
        while len(drawn) < count:
            drawn[int(random.randint(total))] = None
        return list(drawn)
    if count / total < 0.99:
        return random.permutation(total)[:count].tolist()
    chosen = list(range(count))  # nearly all: reservoir sampling
    for number in range(count, total):
        if (place := random.randint(number + 1)) < count:
            chosen[place] = number
    return chosen


def _as_spaces(given: Any, allow_distributions: bool) -> list[Mapping[str, Any]]:
    spaces = list(given) if isinstance(given, list | tuple) else [given]
    if not spaces or not all(isinstance(space, Mapping) for space in spaces):
        raise TypeError(f"The options to try must be a dict or a list of dicts, not {given!r}.")
    for name, values in (item for space in spaces for item in space.items()):
        if allow_distributions and hasattr(values, "rvs"):
            continue
        is_list = isinstance(values, Sequence) and not isinstance(values, str)
        if not (is_list or (isinstance(values, np.ndarray) and values.ndim == 1)):
            raise TypeError(
                f"The values to try for {name!r} must be a list or a flat array, not {values!r}. "
                "Put a single value in brackets. Distributions need RandomizedSearchCV."
            )
        if len(values) == 0:
            raise ValueError(f"The list of values to try for {name!r} is empty.")
    return spaces
