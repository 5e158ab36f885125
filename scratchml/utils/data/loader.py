"""The DataLoader: one pass over a data set, in batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from scratchml.autograd.generator import Generator, default_generator
from scratchml.utils.data.collate import default_collate
from scratchml.utils.data.dataset import checked_order, whole_batches
from scratchml.validation.parameters import NONE, whole


class DataLoader:
    """Batches are made in this process, so `num_workers` and its companions change nothing.

    >>> list(DataLoader([10, 20, 30], batch_size=2))
    [tensor([10, 20]), tensor([30])]
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int = 1,
        shuffle: bool | None = None,
        sampler: Iterable[int] | None = None,
        batch_sampler: None = None,
        num_workers: int = 0,
        collate_fn: Callable[[list[Any]], Any] | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        *,
        generator: Generator | None = None,
        worker_init_fn: Any = None,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
    ) -> None:
        whole(1).check("batch_size", batch_size)
        NONE.check("batch_sampler", batch_sampler)
        if shuffle and sampler is not None:
            raise ValueError("A sampler decides the order itself. Leave out shuffle=True.")
        if shuffle and not len(dataset):
            raise ValueError("There is nothing to shuffle: the data set is empty.")
        self.dataset, self.batch_size, self.shuffle = dataset, int(batch_size), shuffle
        self.sampler: Any = range(len(dataset)) if sampler is None else sampler
        self.collate_fn, self.drop_last = collate_fn or default_collate, drop_last
        self.num_workers, self.generator = num_workers, generator
        self._has_sampler, self._shuffler = sampler is not None, Generator()

    def __len__(self) -> int:
        n = len(self.sampler if self._has_sampler else self.dataset)
        return n // self.batch_size if self.drop_last else -(-n // self.batch_size)

    def __iter__(self) -> Iterator[Any]:
        # torch draws a seed for its workers here. Drawing it too keeps the two streams in step.
        (self.generator or default_generator).words(2)
        return self._batches()

    def _batches(self) -> Iterator[Any]:
        order, size = self._order(), self.batch_size
        if self.drop_last:
            order = order[: len(order) - len(order) % size]
        batches = None
        if self.collate_fn is default_collate:
            batches = whole_batches(self.dataset, order, size)
        yield from batches or (
            self.collate_fn([self.dataset[i] for i in order[start : start + size].tolist()])
            for start in range(0, len(order), size)
        )
        if self.shuffle and self.generator is not None:
            # torch ends with a shuffle that it discards.
            self.generator.words(len(self.dataset) - 1)

    def _order(self) -> np.ndarray:
        n = len(self.dataset)
        if self._has_sampler:
            return checked_order(np.array([int(i) for i in self.sampler]), n)
        if not self.shuffle:
            return np.arange(n)
        if self.generator is not None:
            return self.generator.permutation(n)
        return self._shuffler.manual_seed(int(default_generator.words(2)[1])).permutation(n)
