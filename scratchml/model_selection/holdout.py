"""Holding rows out for testing: shuffle the row numbers, and cut the list in two.

A stratified split does that within each class. Class c, with nᶜ of the n rows, is owed m·nᶜ/n of
m places. It gets the whole part of that, and the places left over go to the largest remainders,
as seats in a parliament do. O(n), and a sort of the labels to stratify.
"""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from scratchml.model_selection.splitter import Split, Splitter, rows_by_class
from scratchml.validation import check_random_state
from scratchml.validation.parameters import BOOLEAN, NONE, between, is_whole, whole
from scratchml.validation.rows import count_rows, take_rows

SIZE = between(0, 1, "()") | whole(1) | NONE


def train_test_split(
    *arrays: Any,
    test_size: float | None = None,
    train_size: float | None = None,
    random_state: Any = None,
    shuffle: bool = True,
    stratify: Any = None,
) -> list[Any]:
    """Cut every array at the same rows, and return the training and the test part of each.

    A size is a share (a float) or a number of rows (an integer). By default a quarter is held out.
    With `stratify=y`, each class has the same share of both parts.

    >>> train_test_split(["a", "b", "c", "d"], [1, 2, 3, 4], random_state=0)
    [['d', 'b', 'a'], ['c'], [4, 2, 1], [3]]
    """
    if not arrays:
        raise ValueError("There is nothing to split. Call train_test_split(X, y).")
    BOOLEAN.check("shuffle", shuffle)
    n_rows = count_rows(*arrays, stratify)
    n_train, n_test = _sizes(n_rows, train_size, test_size, default_share=0.25)
    if shuffle:
        kind = ShuffleSplit if stratify is None else StratifiedShuffleSplit
        splitter = kind(test_size=n_test, train_size=n_train, random_state=random_state)
        parts = next(splitter.split(arrays[0], stratify))
    elif stratify is None:
        parts = np.arange(n_train), np.arange(n_train, n_train + n_test)
    else:
        raise ValueError("stratify needs shuffle=True, to draw rows from every class.")
    return [take_rows(array, rows) for array in arrays for rows in parts]


@dataclass(eq=False, repr=False)
class ShuffleSplit(Splitter):
    """Independent random splits. Unlike folds, their test rows can overlap.

    >>> [test for _, test in ShuffleSplit(2, test_size=2, random_state=0).split(range(5))]
    [array([2, 0]), array([0, 2])]

    Options:
        n_splits: How many splits. More give a steadier mean score, and cost more fits.
        test_size, train_size: A share (a float) or a number of rows. A tenth is tested by default.
        random_state: A seed. Give any integer, to get the same splits on every run.
    """

    n_splits: int = 10
    _: KW_ONLY
    test_size: float | None = None
    train_size: float | None = None
    random_state: Any = None

    def __post_init__(self) -> None:
        whole(1).check("n_splits", self.n_splits)

    def _splits(self, n_rows: int, y: Any) -> Iterator[Split]:
        n_train, n_test = _sizes(n_rows, self.train_size, self.test_size)
        random = check_random_state(self.random_state)
        for _ in range(self.n_splits):
            shuffled = random.permutation(n_rows)
            yield shuffled[n_test : n_test + n_train], shuffled[:n_test]


class StratifiedShuffleSplit(ShuffleSplit):
    """Random splits in which each class keeps its share of the rows.

    >>> y = np.array([0, 0, 0, 0, 1, 1])
    >>> train, test = next(StratifiedShuffleSplit(test_size=0.5).split(y, y))
    >>> np.bincount(y[test])
    array([2, 1])

    Options:
        n_splits, test_size, train_size, random_state: As in ShuffleSplit.
    """

    def _splits(self, n_rows: int, y: Any) -> Iterator[Split]:
        n_train, n_test = _sizes(n_rows, self.train_size, self.test_size)
        classes = rows_by_class(y)
        counts = np.array([len(rows) for rows in classes])
        _check_can_stratify(counts, n_train, n_test)
        random = check_random_state(self.random_state)
        for _ in range(self.n_splits):
            in_train = _apportion(n_train, counts, random)
            in_test = _apportion(n_test, counts - in_train, random)
            train, test = [], []
            for rows, cut, more in zip(classes, in_train, in_test):
                shuffled = random.permutation(rows)
                train.append(shuffled[:cut])
                test.append(shuffled[cut : cut + more])
            yield random.permutation(np.hstack(train)), random.permutation(np.hstack(test))


def _apportion(places: int, counts: np.ndarray, random: "np.random.RandomState") -> np.ndarray:
    """Share out `places` in proportion to `counts`. Equal remainders draw lots."""
    remainders, shares = np.modf(counts / counts.sum() * places)
    shares = shares.astype(int)
    while (left := places - shares.sum()) > 0:
        tied = np.flatnonzero(remainders == remainders.max())
        shares[random.permutation(tied)[:left]] += 1
        remainders[tied] = -1
    return shares


def _sizes(
    n_rows: int, train_size: Any, test_size: Any, default_share: float = 0.1
) -> tuple[int, int]:
    """The numbers of training and test rows. A size that is None takes the rest."""
    SIZE.check("train_size", train_size)
    SIZE.check("test_size", test_size)
    if train_size is None and test_size is None:
        test_size = default_share
    n_train, n_test = train_size, test_size
    if not (train_size is None or is_whole(train_size)):
        n_train = math.floor(train_size * n_rows)
    if not (test_size is None or is_whole(test_size)):
        n_test = math.ceil(test_size * n_rows)
    n_train = n_rows - n_test if n_train is None else n_train
    n_test = n_rows - n_train if n_test is None else n_test
    if min(n_train, n_test) < 1 or n_train + n_test > n_rows:
        raise ValueError(
            f"{n_rows} rows (n_samples={n_rows}) cannot be split with {train_size=} and "
            f"{test_size=}. Each part needs a row or more, and their sum cannot exceed the data."
        )
    return int(n_train), int(n_test)


def _check_can_stratify(counts: np.ndarray, n_train: int, n_test: int) -> None:
    if counts.min() < 2:
        raise ValueError(
            f"To stratify, every class needs at least 2 members, but {(counts < 2).sum()} of the "
            f"{len(counts)} have only 1. Drop or merge those, or bin y if it is a quantity."
        )
    if min(n_train, n_test) < len(counts):
        raise ValueError(
            f"{n_train} training and {n_test} test rows cannot each hold {len(counts)} classes. "
            "Change test_size or train_size, or do not stratify."
        )
