"""A data set is anything with `len` and `[i]`.

Fetching items one by one and stacking them costs more than training a small network on them. So a
data set may also offer `batches(order, size)`, and cut each batch out of its arrays in one step.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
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


def whole_batches(dataset: Any, order: np.ndarray, size: int) -> Iterator[Any] | None:
    """The items `order`, in batches of `size`, or None if they must be fetched one by one."""
    # A subclass with its own `__getitem__` knows something that its parent's `batches` does not.
    owner = next((cls for cls in type(dataset).__mro__ if "__getitem__" in vars(cls)), object)
    if issubclass(owner, Dataset) and "batches" in vars(owner):
        return dataset.batches(order, size)
    return None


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

    def batches(self, order: np.ndarray, size: int) -> Iterator[Any] | None:
        order = checked_order(np.asarray(self.indices)[order], len(self.dataset))
        return whole_batches(self.dataset, order, size)


def checked_order(indices: np.ndarray, n_items: int) -> np.ndarray:
    """A GPU would wrap a stray index around, so indexes from users are checked on the host."""
    if indices.size and (
        indices.dtype.kind not in "iu" or indices.min() < -n_items or indices.max() >= n_items
    ):
        raise IndexError(f"The indices must be integers below {n_items}, the data set's length.")
    return indices.astype(np.int64)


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
