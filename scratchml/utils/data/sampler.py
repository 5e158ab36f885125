"""A sampler is anything that yields indexes: it tells a DataLoader which items to take."""

from collections.abc import Iterator, Sequence, Sized
from types import GenericAlias
from typing import Any

from scratchml.autograd.creation import as_tensor
from scratchml.autograd.dtypes import float64
from scratchml.autograd.generator import Generator, default_generator
from scratchml.keywords import announce_options
from scratchml.validation.parameters import whole


class Sampler:
    """Subclass this, and write `__iter__` and `__len__`.

    Options:
        data_source: The data set. Only its length is used.
        num_samples: How many indexes one pass gives.
        replacement: Whether an index may be drawn again before all have had their turn.
        generator: A random stream of its own. None is the one that `manual_seed` sets.
    """

    __class_getitem__: Any = classmethod(GenericAlias)  # allows Sampler[int] as a base class

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        announce_options(cls)


announce_options(Sampler)


class SequentialSampler(Sampler):
    """0, 1, 2, ... This is what `shuffle=False` uses."""

    def __init__(self, data_source: Sized) -> None:
        self.data_source = data_source

    def __len__(self) -> int:
        return len(self.data_source)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))


class RandomSampler(Sampler):
    """Every index, in a new order at each pass. This is what `shuffle=True` uses."""

    def __init__(
        self,
        data_source: Sized,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: Generator | None = None,
    ) -> None:
        if not len(data_source):
            raise ValueError("There is nothing to shuffle: the data set is empty.")
        if num_samples is not None:
            whole(1).check("num_samples", num_samples)
        self.data_source, self.replacement = data_source, replacement
        self._num_samples, self.generator = num_samples, generator
        self.__shuffler = Generator()

    @property
    def num_samples(self) -> int:
        return self._num_samples or len(self.data_source)

    def __len__(self) -> int:
        return self.num_samples

    def __iter__(self) -> Iterator[int]:
        n = len(self.data_source)
        # A new Generator is slow to start. A plain shuffle is drawn at once, so it can reuse one.
        own = Generator() if self.replacement or self._num_samples else self.__shuffler
        generator = self.generator or own.manual_seed(int(default_generator.words(2)[1]))
        if self.replacement:
            for left in range(self.num_samples, 0, -32):  # a few at a time: it may be billions
                yield from generator.integers(min(left, 32), n).tolist()
            return
        passes, rest = divmod(self.num_samples, n)
        for _ in range(passes):
            yield from generator.permutation(n).tolist()
        if rest or self.generator:  # torch shuffles once more even if it needs no more
            yield from generator.permutation(n)[:rest].tolist()


class SubsetRandomSampler(Sampler):
    """The given indexes, in a new order at each pass. Lessons hold out validation rows with it.

    Options:
        indices: The indexes to take.

    >>> sorted(SubsetRandomSampler([7, 3, 5]))
    [3, 5, 7]
    """

    def __init__(self, indices: Sequence[Any], generator: Generator | None = None) -> None:
        self.indices, self.generator = indices, generator

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[Any]:
        order = (self.generator or default_generator).permutation(len(self))
        return (self.indices[i] for i in order.tolist())


class WeightedRandomSampler(Sampler):
    """Indexes drawn with unequal chances, as when a rare class should be seen more often.

    Options:
        weights: One for each item (not each class). They need not add up to 1.
    """

    def __init__(
        self,
        weights: Any,
        num_samples: int,
        replacement: bool = True,
        generator: Generator | None = None,
    ) -> None:
        whole(1).check("num_samples", num_samples)
        self.weights = as_tensor(weights, dtype=float64, device="cpu")
        if self.weights.ndim != 1:
            raise ValueError(f"weights needs one number for each item, not {self.weights.shape}.")
        self.num_samples, self.replacement, self.generator = num_samples, replacement, generator

    def __len__(self) -> int:
        return self.num_samples

    def __iter__(self) -> Iterator[int]:
        drawn = self.weights.multinomial(len(self), self.replacement, generator=self.generator)
        return iter(drawn.tolist())
