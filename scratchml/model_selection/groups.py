"""Splits for rows that are not independent of each other.

Rows of one patient are alike, and so are those of neighbouring days. If they land on both sides of
a split, the model is tested on what it has nearly seen, and its score is too good: data leakage.
"""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from scratchml.model_selection.folds import KFold, each_fold_in_turn
from scratchml.model_selection.splitter import Split, Splitter, numbered
from scratchml.validation import check_random_state
from scratchml.validation.parameters import NONE, whole
from scratchml.validation.rows import count_rows


class GroupKFold(KFold):
    """Folds that keep each group of rows together. Pass `groups` to `split`, or to the search.

    >>> patients = ["a", "a", "b", "c"]
    >>> [test for _, test in GroupKFold(2).split(patients, groups=patients)]
    [array([0, 1]), array([2, 3])]

    Options:
        n_splits: k. More folds leave more rows to train on, and cost more fits.
        shuffle, random_state: Whether to deal the groups at random, and with what seed. Otherwise
            they are dealt so that the folds are of about one size.
    """

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        count_rows(X, y, groups)
        group = _group_of_each_row(groups, at_least=self.n_splits)
        sizes = np.bincount(group)
        fold_of_group, filled = np.empty(len(sizes), np.intp), np.zeros(self.n_splits)
        if self.shuffle:
            shuffled = check_random_state(self.random_state).permutation(len(sizes))
            for fold, hand in enumerate(np.array_split(shuffled, self.n_splits)):
                fold_of_group[hand] = fold
        else:
            for g in sizes.argsort(kind="stable")[::-1]:  # the largest goes to the emptiest fold
                fold_of_group[g] = fold = int(filled.argmin())
                filled[fold] += sizes[g]
        return each_fold_in_turn(fold_of_group[group], self.n_splits)


class LeaveOneGroupOut(Splitter):
    """Each group in turn is the test set."""

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        count_rows(X, y, groups)
        group = _group_of_each_row(groups, at_least=2)
        return each_fold_in_turn(group, int(group.max()) + 1)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return int(_group_of_each_row(groups, at_least=1).max()) + 1


@dataclass(eq=False, repr=False)
class TimeSeriesSplit(Splitter):
    """Train on the past and test on what comes next. The rows must be in the order of time.

    >>> list(TimeSeriesSplit(2).split(range(6)))
    [(array([0, 1]), array([2, 3])), (array([0, 1, 2, 3]), array([4, 5]))]

    Options:
        n_splits: How many test periods.
        max_train_size: The most rows to train on. Set it if the distant past no longer helps.
        test_size: The rows in each test period. By default they are rows // (n_splits + 1).
        gap: How many rows to skip before each test period.
    """

    n_splits: int = 5
    _: KW_ONLY
    max_train_size: int | None = None
    test_size: int | None = None
    gap: int = 0

    def __post_init__(self) -> None:
        whole(2).check("n_splits", self.n_splits)
        whole(0).check("gap", self.gap)
        for name in ("max_train_size", "test_size"):
            (whole(1) | NONE).check(name, getattr(self, name))

    def _splits(self, n_rows: int, y: Any) -> Iterator[Split]:
        size = self.test_size or n_rows // (self.n_splits + 1)
        first = n_rows - self.n_splits * size
        if size == 0 or first <= self.gap:
            raise ValueError(
                f"{n_rows} rows are too few for {self}. Ask for fewer or smaller tests."
            )
        for start in range(first, n_rows, size):
            past = np.arange(start - self.gap)
            yield past[-(self.max_train_size or n_rows) :], np.arange(start, start + size)


def _group_of_each_row(groups: Any, at_least: int) -> np.ndarray:
    if groups is None:
        raise ValueError(
            "This splitter needs each row's group. Pass groups=... along with X and y."
        )
    group = numbered(groups, "groups")
    if group.max() + 1 < at_least:
        raise ValueError(f"These splits need {at_least} groups, but there are {group.max() + 1}.")
    return group
