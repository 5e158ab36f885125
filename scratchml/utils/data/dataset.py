"""A data set is anything with `len` and `[i]`.

Fetching items one by one and stacking them costs more than training a small network on them. So
our own data sets also have `batches(order, size)`, which cuts each batch out in one step.
"""

import bisect
import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from types import GenericAlias
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.engine import wrap
from scratchml.autograd.generator import Generator, default_generator
from scratchml.autograd.operands import array_of
from scratchml.backend import array_module, move


class Dataset:
    """Subclass this, and write `__len__` and `__getitem__`."""

    __class_getitem__: Any = classmethod(GenericAlias)  # allows Dataset[...] in annotations

    def __getitem__(self, index: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a __getitem__(self, index) method.")

    def __add__(self, other: "Dataset") -> "ConcatDataset":
        return ConcatDataset([self, other])


def whole_batches(dataset: Any, keys: list[Any], size: int) -> Iterator[Any] | None:
    """The items `keys`, in batches of `size`, or None if they must be fetched one by one."""
    # Only the class that wrote `__getitem__` knows what an item is, and only ours are asked.
    owner: Any = next((c for c in type(dataset).__mro__ if "__getitem__" in vars(c)), object)
    if owner is Subset:
        return whole_batches(dataset.dataset, [dataset.indices[key] for key in keys], size)
    if not (owner.__module__.startswith("scratchml.") and "batches" in vars(owner)):
        return None
    try:
        order, n = np.fromiter(map(operator.index, keys), np.int64), len(dataset)
    except TypeError:  # a key may be a list of rows, or a slice
        return None
    if ((order < -n) | (order >= n)).any():  # a GPU would wrap a stray index around
        raise IndexError(f"The indices must be integers below {n}, the data set's length.")
    return owner.batches(dataset, order, size)


class TensorDataset(Dataset):
    """Item i is row i of each tensor.

    >>> TensorDataset(Tensor([[1, 2], [3, 4]]), Tensor([5, 6]))[1]
    (tensor([3., 4.]), tensor(6.))
    """

    def __init__(self, *tensors: Tensor) -> None:
        lengths = [len(array_of(tensor)) for tensor in tensors]
        if len(set(lengths)) != 1:
            raise ValueError(f"Size mismatch between tensors: they have {lengths} rows.")
        self.tensors = tensors

    def __len__(self) -> int:
        return len(self.tensors[0])

    def __getitem__(self, index: Any) -> tuple[Tensor, ...]:
        return tuple(tensor[index] for tensor in self.tensors)

    def batches(self, order: np.ndarray, size: int) -> Iterator[list[Tensor]] | None:
        if any(tensor.requires_grad for tensor in self.tensors):
            return None
        # The order goes to each tensor's device once for the whole pass.
        pairs = [(tensor, move(order, array_module(tensor.array))) for tensor in self.tensors]
        return (
            [wrap(tensor.array.take(rows[start : start + size], axis=0)) for tensor, rows in pairs]
            for start in range(0, len(order), size)
        )


class Subset(Dataset):
    """The items of `dataset` at `indices`."""

    def __init__(self, dataset: Any, indices: Any) -> None:
        self.dataset, self.indices = dataset, indices

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, list):
            return self.dataset[[self.indices[i] for i in index]]
        return self.dataset[self.indices[index]]


class ConcatDataset(Dataset):
    """The items of several data sets, one set after another.

    >>> ConcatDataset([[1, 2], [3]])[2]
    3
    """

    def __init__(self, datasets: Iterable[Any]) -> None:
        self.datasets = list(datasets)
        if not self.datasets:
            raise ValueError("ConcatDataset needs at least one data set.")
        self.cumulative_sizes = list(itertools.accumulate(map(len, self.datasets)))

    def __len__(self) -> int:
        return self.cumulative_sizes[-1]

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self))[index]  # checked, and counted from the start
        part = bisect.bisect_right(self.cumulative_sizes, index)
        return self.datasets[part][index - (self.cumulative_sizes[part - 1] if part else 0)]


def random_split(
    dataset: Any, lengths: Sequence[float], generator: Generator | None = None
) -> list[Subset]:
    """Random parts that do not overlap, of given sizes or given shares of the whole."""
    n, sizes = len(dataset), [int(length) for length in lengths]
    if math.isclose(sum(lengths), 1) and sum(lengths) <= 1:
        sizes = [math.floor(share * n) for share in lengths]
        for i in range(n - sum(sizes)):
            sizes[i % len(sizes)] += 1
    if sum(sizes) != n or min(lengths) < 0:
        raise ValueError(
            f"The lengths {list(lengths)} must add up to {n} items, or be shares of 1."
        )
    order = (generator or default_generator).permutation(n).tolist()
    spans = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    return [Subset(dataset, order[start:stop]) for start, stop in spans]
