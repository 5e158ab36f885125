"""K-fold splits: every row gets a fold number, and each fold in turn is the test set.

To stratify, line the rows up class by class and deal them round the folds like cards. Each fold
then holds its share of every class, to within one row. O(n) per fold.
"""

import itertools
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.base import is_classifier
from scratchml.model_selection.splitter import Split, Splitter, rows_by_class
from scratchml.validation import as_labels, check_random_state
from scratchml.validation.parameters import BOOLEAN, is_whole, whole
from scratchml.validation.rows import count_rows


def each_fold_in_turn(folds: np.ndarray, n_folds: int) -> Iterator[Split]:
    """(train, test) with each fold as the test set. `folds` holds every row's fold number."""
    for fold in range(n_folds):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


@dataclass(eq=False, repr=False)
class KFold(Splitter):
    """Consecutive blocks of rows, or random ones with `shuffle`.

    >>> [test for _, test in KFold(3).split(range(7))]
    [array([0, 1, 2]), array([3, 4]), array([5, 6])]

    Options:
        n_splits: k. More folds leave more rows to train on, and cost more fits.
        shuffle: Whether to shuffle the rows first. Turn it on if they are sorted.
        random_state: A seed for the shuffle. Give any integer, to get the same folds on every run.
    """

    n_splits: int = 5
    _: KW_ONLY
    shuffle: bool = False
    random_state: Any = None

    def __post_init__(self) -> None:
        whole(2).check("n_splits", self.n_splits)
        BOOLEAN.check("shuffle", self.shuffle)
        if self.random_state is not None and not self.shuffle:
            raise ValueError("random_state does nothing unless shuffle=True. Set it, or drop both.")

    def _splits(self, n_rows: int, y: Any) -> Iterator[Split]:
        if n_rows < self.n_splits:
            raise ValueError(
                f"{n_rows} rows (n_samples={n_rows}) cannot fill n_splits={self.n_splits} folds. "
                "Use fewer folds."
            )
        yield from each_fold_in_turn(self._fold_of_each_row(n_rows, y), self.n_splits)

    def _fold_of_each_row(self, n_rows: int, y: Any) -> np.ndarray:
        folds = _deal(n_rows, self.n_splits)
        if self.shuffle:
            folds[check_random_state(self.random_state).permutation(n_rows)] = folds.copy()
        return folds


class StratifiedKFold(KFold):
    """Folds in which each class keeps its share of the rows.

    >>> y = ["a", "a", "a", "a", "b", "b"]
    >>> [test for _, test in StratifiedKFold(2).split(y, y)]
    [array([0, 1, 4]), array([2, 3, 5])]

    Options:
        n_splits, shuffle, random_state: As in KFold.
    """

    def _fold_of_each_row(self, n_rows: int, y: Any) -> np.ndarray:
        labels = None if y is None else as_labels(y, warn=False)
        classes = sorted(rows_by_class(labels), key=lambda rows: rows[0])  # by first appearance
        self._check_class_sizes([len(rows) for rows in classes])
        random = check_random_state(self.random_state)
        folds, dealt = np.empty(n_rows, dtype=np.intp), 0
        for rows in classes:
            hand = _deal(len(rows), self.n_splits, first=dealt)
            folds[rows] = hand[random.permutation(len(rows))] if self.shuffle else hand
            dealt += len(rows)
        return folds

    def _check_class_sizes(self, sizes: list[int]) -> None:
        if max(sizes) < self.n_splits:
            raise ValueError(
                f"No class has more than {max(sizes)} rows, too few for n_splits={self.n_splits}. "
                "Use fewer folds, or KFold if y is a quantity."
            )
        if min(sizes) < self.n_splits:
            message = f"The smallest class has only {min(sizes)} members, so some of the"
            warnings.warn(f"{message} {self.n_splits} folds will not test it.", stacklevel=4)


class LeaveOneOut(Splitter):
    """As many folds as rows. It costs one fit per row, and R2 is undefined on a single row."""

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return count_rows(X)

    def _splits(self, n_rows: int, y: Any) -> Iterator[Split]:
        return KFold(max(2, n_rows))._splits(n_rows, y)


@dataclass(eq=False, repr=False, kw_only=True)
class RepeatedKFold(Splitter):
    """KFold several times over, with a new shuffle each time.

    Options:
        n_splits: k, the number of folds.
        n_repeats: How many shuffles. More give a steadier mean score, and cost more fits.
        random_state: A seed. Give any integer, to get the same folds on every run.
    """

    n_splits: int = 5
    n_repeats: int = 10
    random_state: Any = None
    _folds = KFold

    def __post_init__(self) -> None:
        whole(2).check("n_splits", self.n_splits)
        whole(1).check("n_repeats", self.n_repeats)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits * self.n_repeats

    def _splits(self, n_rows: int, y: Any) -> Iterator[Split]:
        random = check_random_state(self.random_state)
        for _ in range(self.n_repeats):
            folds = self._folds(self.n_splits, shuffle=True, random_state=random)
            yield from folds._splits(n_rows, y)


class RepeatedStratifiedKFold(RepeatedKFold):
    """StratifiedKFold several times over, with a new shuffle each time.

    Options:
        n_splits, n_repeats, random_state: As in RepeatedKFold.
    """

    _folds = StratifiedKFold


def _deal(n_rows: int, n_folds: int, first: int = 0) -> np.ndarray:
    """The folds that rows get when dealt in turn from fold `first`, sorted: 0, 0, 0, 1, 1, ..."""
    folds = np.arange(n_folds)
    sizes = n_rows // n_folds + ((folds - first) % n_folds < n_rows % n_folds)
    return folds.repeat(sizes)


def make_splits(cv: Any, estimator: Any, X: Any, y: Any, groups: Any) -> Iterator[Split]:
    """The rows of each split. `cv` is a number of folds, a splitter, or the splits themselves."""
    count_rows(X, y, groups)
    if cv is None or is_whole(cv):
        kind = StratifiedKFold if is_classifier(estimator) and _are_classes(y) else KFold
        cv = kind(5 if cv is None else cv)
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(f"cv must be a number of folds, a splitter or a list of splits: {cv!r}.")
    pairs = cv.split(X, y, groups) if hasattr(cv, "split") else cv
    splits = ((_row_numbers(train), _row_numbers(test)) for train, test in pairs)
    first = next(splits, None)  # so that a splitter's errors are raised here, and not in a worker
    if first is None:
        raise ValueError("cv gave no splits. A generator can be used only once: pass list(cv).")
    return itertools.chain([first], splits)


def _are_classes(y: Any) -> bool:
    try:
        as_labels(y, warn=False)
    except ValueError:  # one-hot rows, say. If y is truly wrong, the model will say why.
        return False
    return True


def _row_numbers(rows: Any) -> np.ndarray:
    rows = to_host(rows)
    return np.flatnonzero(rows) if rows.dtype == bool else rows
