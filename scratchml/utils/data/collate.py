"""From a list of items to one batch with the same structure."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.creation import from_numpy
from scratchml.autograd.engine import source_of, wrap
from scratchml.autograd.ops.shapes import stack
from scratchml.backend import Array, array_module


def default_collate(items: Sequence[Any]) -> Any:
    """Stack tensors, arrays or numbers. Tuples and dicts are stacked field by field.

    >>> default_collate([(1, "a"), (2, "b")])
    [tensor([1, 2]), ('a', 'b')]
    """
    first = items[0]
    if isinstance(first, Tensor):
        arrays = [item.array for item in items]
        kinds = {(type(array), array.dtype) for array in arrays}
        if len(kinds) > 1 or any(source_of(item) is not None for item in items):
            return stack(items)
        return wrap(_stacked(arrays))
    if isinstance(first, np.ndarray):
        return from_numpy(_stacked(items))
    if isinstance(first, str | bytes):
        return items
    if all(type(item) is int for item in items):  # a browser's NumPy would choose int32
        return from_numpy(np.array(items, np.int64))
    if isinstance(first, int | float | np.generic):
        return from_numpy(np.array(items))
    if isinstance(first, Mapping):
        return {key: default_collate([item[key] for item in items]) for key in first}
    if isinstance(first, Sequence):
        if len(set(map(len, items))) > 1:
            raise RuntimeError(
                "Each item of a batch must be of equal size. Pad them to one length."
            )
        fields = [default_collate(field) for field in zip(*items)]
        return first._make(fields) if hasattr(first, "_make") else fields
    raise TypeError(
        f"Cannot make a batch of {type(first).__name__} items. Have the data set return tensors, "
        "arrays or numbers; for images, give it transform=transforms.ToTensor()."
    )


def _stacked(arrays: Sequence[Array]) -> Array:
    shapes = {array.shape for array in arrays}
    if len(shapes) > 1:
        raise RuntimeError(
            f"Each item of a batch must be of equal size, but these have shapes {sorted(shapes)}. "
            "Pad or crop them, or give the DataLoader a collate_fn."
        )
    return array_module(arrays[0]).concatenate([array[None] for array in arrays])
