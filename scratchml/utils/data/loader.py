"""The DataLoader: one pass over a data set, in batches."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from scratchml.autograd.generator import Generator, default_generator
from scratchml.keywords import checks_keywords
from scratchml.utils.data.collate import default_collate
from scratchml.utils.data.dataset import whole_batches
from scratchml.utils.data.sampler import RandomSampler, SequentialSampler
from scratchml.validation.parameters import whole

_KEYS_AT_ONCE = 2**16  # not all of them, since a sampler may never end


class DataLoader:
    """Iterate over it to get the items of a data set, stacked into batches.

    Options:
        dataset: Anything with `len` and `[i]`.
        batch_size: The items in a batch. Fewer give more steps in an epoch, and noisier ones.
        shuffle: Whether each pass has a new order. Turn it on for training.
        sampler: Gives the indexes to take, in place of `shuffle`.
        batch_sampler: Gives a list of indexes for each batch, in place of the three above.
        collate_fn: Makes a batch from a list of items, for example by padding them.
        drop_last: Whether to leave out a last batch that is not full.
        generator: A random stream of its own for the shuffle.
        num_workers, pin_memory, worker_init_fn, prefetch_factor, persistent_workers: Accepted and
            not used: batches are made in this process.

    >>> list(DataLoader([10, 20, 30], batch_size=2))
    [tensor([10, 20]), tensor([30])]
    """

    @checks_keywords
    def __init__(
        self,
        dataset: Any,
        batch_size: int = 1,
        shuffle: bool | None = None,
        sampler: Iterable[Any] | None = None,
        batch_sampler: Any = None,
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
        if shuffle and sampler is not None:
            raise ValueError("A sampler decides the order itself. Leave out shuffle=True.")
        if batch_sampler is not None and (batch_size > 1 or shuffle or drop_last or sampler):
            raise ValueError(
                "A batch_sampler makes the batches itself. Leave out batch_size, shuffle, sampler "
                "and drop_last."
            )
        if shuffle:
            sampler = RandomSampler(dataset, generator=generator)
        self.sampler: Any = SequentialSampler(dataset) if sampler is None else sampler
        self.dataset, self.batch_size, self.batch_sampler = dataset, int(batch_size), batch_sampler
        self.collate_fn, self.drop_last = collate_fn or default_collate, drop_last
        self.num_workers, self.generator = num_workers, generator

    def __len__(self) -> int:
        if self.batch_sampler is not None:
            return len(self.batch_sampler)
        n = len(self.sampler)
        return n // self.batch_size if self.drop_last else math.ceil(n / self.batch_size)

    def __iter__(self) -> Iterator[Any]:
        # torch draws a seed for its workers here. Drawing it too keeps the two streams in step.
        (self.generator or default_generator).words(2)
        if self.batch_sampler is not None:
            return map(self.__batch, self.batch_sampler)
        return self.__batches()

    def __batch(self, keys: Iterable[Any]) -> Any:
        return self.collate_fn([self.dataset[key] for key in keys])

    def __batches(self) -> Iterator[Any]:
        # A RandomSampler draws once more when it is run to its end, so that is left until last.
        stream, size = iter(self.sampler), self.batch_size
        n = len(self.sampler) if type(self.sampler) is RandomSampler else None
        wanted = itertools.islice(stream, n)
        while keys := list(itertools.islice(wanted, size * math.ceil(_KEYS_AT_ONCE / size))):
            if self.drop_last:
                keys = keys[: len(keys) - len(keys) % size]
            batches = None
            if self.collate_fn is default_collate:
                batches = whole_batches(self.dataset, keys, size)
            starts = range(0, len(keys), size)
            yield from batches or (self.__batch(keys[i : i + size]) for i in starts)
        next(stream, None)
