"""A sampler is anything that yields indexes: it tells a DataLoader which items to take."""

from collections.abc import Iterator, Sequence

from scratchml.autograd.generator import Generator, default_generator


class SubsetRandomSampler:
    """The given indexes, in a new order at each pass. Lessons hold out validation rows with it.

    >>> sorted(SubsetRandomSampler([7, 3, 5]))
    [3, 5, 7]
    """

    def __init__(self, indices: Sequence[int], generator: Generator | None = None) -> None:
        self.indices, self.generator = indices, generator

    def __len__(self) -> int:
        return len(self.indices)

    def __iter__(self) -> Iterator[int]:
        order = (self.generator or default_generator).permutation(len(self))
        return (self.indices[i] for i in order.tolist())
