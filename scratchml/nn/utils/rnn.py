"""Batches of sequences that differ in length.

*Padding* fills the short ones up to one length. *Packing* leaves the padding out, so that a
recurrent layer never reads it. With the longest sequence first, it lists the values step by step:

    a1 a2 a3
    b1 b2 --      data = a1 b1 c1 | a2 b2 | a3      batch_sizes = 3, 2, 1
    c1 -- --
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.creation import tensor
from scratchml.autograd.operands import array_of
from scratchml.autograd.ops.shapes import cat, stack
from scratchml.keywords import checks_keywords
from scratchml.manual import public_names

__all__ = [
    "PackedSequence", "pack_padded_sequence", "pack_sequence", "pad_packed_sequence",
    "pad_sequence",
]  # fmt: skip
__dir__ = public_names(globals())


class PackedSequence(NamedTuple):
    """What `pack_padded_sequence` makes, and a recurrent layer takes and returns."""

    data: Tensor
    batch_sizes: Tensor  # how many sequences are still running at each step
    sorted_indices: Any = None  # the sequences' numbers, longest first; None if they came sorted
    unsorted_indices: Any = None  # the way back

    def to(self, *targets: Any, **options: Any) -> "PackedSequence":
        data = self.data.to(*targets, **options)
        orders = [None if order is None else order.to(data.device) for order in self[2:]]
        return PackedSequence(data, self.batch_sizes, *orders)


@checks_keywords
def pad_sequence(
    sequences: Iterable[Tensor], batch_first: bool = False, padding_value: float = 0.0
) -> Tensor:
    """One tensor (steps, batch, ...) from sequences of any lengths.

    >>> pad_sequence([tensor([1, 2, 3]), tensor([4])], batch_first=True)
    tensor([[1, 2, 3],
            [4, 0, 0]])
    """
    sequences = list(sequences)
    longest = max((len(array_of(x)) for x in sequences), default=0)
    padded = [cat([x, _padding(x, longest - len(x), padding_value)]) for x in sequences]
    return stack(padded, 0 if batch_first else 1)


@checks_keywords
def pack_padded_sequence(
    input: Tensor, lengths: Any, batch_first: bool = False, enforce_sorted: bool = True
) -> PackedSequence:
    """Leave out the padding of (steps, batch, ...), given each sequence's true length."""
    x = input.transpose(0, 1) if batch_first else input
    lengths = np.array([int(length) for length in lengths], dtype=np.int64)
    _check_lengths(lengths, array_of(x).shape, enforce_sorted)
    order = np.argsort(-lengths, kind="stable")
    is_running = np.arange(lengths.max())[:, None] < lengths[order]  # (steps, batch)
    steps, ranks = is_running.nonzero()

    orders = [] if enforce_sorted else [order, order.argsort()]
    return PackedSequence(
        x[steps, order[ranks]],
        tensor(is_running.sum(axis=1, dtype=np.int64), device="cpu"),
        *(tensor(indexes.astype(np.int64), device=x.device) for indexes in orders),
    )


@checks_keywords
def pack_sequence(sequences: list[Tensor], enforce_sorted: bool = True) -> PackedSequence:
    """Pack a list of sequences."""
    lengths = [len(x) for x in sequences]
    return pack_padded_sequence(pad_sequence(sequences), lengths, enforce_sorted=enforce_sorted)


@checks_keywords
def pad_packed_sequence(
    sequence: PackedSequence,
    batch_first: bool = False,
    padding_value: float = 0.0,
    total_length: int | None = None,
) -> tuple[Tensor, Tensor]:
    """The reverse of packing: the padded tensor, and the length of each sequence."""
    if not isinstance(sequence, PackedSequence):
        raise TypeError(f"Expected a PackedSequence, but got {type(sequence).__name__}.")
    data, sizes = sequence.data, sequence.batch_sizes.tolist()
    if total_length is not None and total_length < len(sizes):
        raise ValueError(f"total_length must be at least the longest length, {len(sizes)}.")
    sizes += [0] * ((total_length or 0) - len(sizes))

    # For each place, its row of `data`. One more row, at the end, holds the padding.
    is_running = np.arange(sizes[0]) < np.array(sizes)[:, None]  # (steps, batch)
    rows = np.full(is_running.shape, len(data))
    rows[is_running] = np.arange(len(data))
    if sequence.unsorted_indices is not None:
        rows = rows[:, sequence.unsorted_indices.tolist()]
    lengths = tensor((rows < len(data)).sum(axis=0, dtype=np.int64), device="cpu")
    padded = cat([data, _padding(data, 1, padding_value)])[rows.T if batch_first else rows]
    return padded.contiguous(), lengths


def _padding(x: Tensor, steps: int, value: float) -> Tensor:
    return x.new_zeros(steps, *x.shape[1:]).fill_(value)


def _check_lengths(lengths: np.ndarray, shape: tuple[int, ...], enforce_sorted: bool) -> None:
    if shape[1:2] != lengths.shape or not lengths.size or lengths.max() > shape[0]:
        raise RuntimeError(
            f"The lengths {lengths.tolist()} do not fit a tensor of (steps, batch) = {shape[:2]}. "
            "Give one length for each sequence, and check batch_first."
        )
    if lengths.min() < 1:
        raise RuntimeError("Every length must be greater than 0. Leave out empty sequences.")
    if enforce_sorted and (np.diff(lengths) > 0).any():
        raise RuntimeError("The longest sequence must come first. Pass enforce_sorted=False.")
