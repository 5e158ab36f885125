"""Counting values and sorting them into bins. Counts have no gradient."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scratchml.autograd.calling import operation
from scratchml.autograd.creation import tensor
from scratchml.autograd.dtypes import result_type
from scratchml.autograd.engine import wrap
from scratchml.autograd.operands import array_of, floats_of, indexes, on_one_device
from scratchml.backend import array_module, move, to_host

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = ["bincount", "bucketize", "count_nonzero", "histc", "histogram", "unique"]


class Histogram(NamedTuple):
    hist: Tensor
    bin_edges: Tensor

    def __repr__(self) -> str:
        return f"torch.return_types.histogram(\nhist={self.hist},\nbin_edges={self.bin_edges})"


@operation
def unique(
    x: Tensor, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False
) -> Any:
    """The distinct values, in rising order."""
    X = array_of(x)
    found = array_module(X).unique(X, return_inverse=return_inverse, return_counts=return_counts)
    return (wrap(found[0]), *map(indexes, found[1:])) if isinstance(found, tuple) else wrap(found)


@operation
def count_nonzero(x: Tensor, dim: Any = None) -> Tensor:
    return x.ne(0).sum(dim)


@operation
def bincount(x: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each of 0, 1, 2, ... occurs, or the sum of its `weights`."""
    X = array_of(x)
    if X.ndim != 1 or X.dtype.kind not in "iu" or (X < 0).any():
        raise RuntimeError("bincount needs one dimension of integers that are not negative.")
    if weights is not None and array_of(weights).shape != X.shape:
        raise RuntimeError(f"bincount needs one weight for each of the {len(X)} values.")
    if weights is None:
        weights = x.new_ones(len(X), dtype=int)
    elif weights.array.dtype != np.float32:
        weights = weights.double()
    n_bins = max(minlength, int(X.max()) + 1 if X.size else 0)
    return weights.new_zeros(n_bins).scatter_add(0, x.long(), weights.detach())


@operation
def bucketize(x: Any, boundaries: Tensor, *, right: bool = False) -> Tensor:
    """For each value, how many of the rising `boundaries` lie below it (or at it, if `right`)."""
    if array_of(boundaries).ndim != 1:
        raise RuntimeError(f"The boundaries must have one dimension, not {boundaries.shape}.")
    x = x if hasattr(x, "array") else tensor(x, device=boundaries.device)
    X, B = on_one_device(x.array, boundaries.array)
    dtype = result_type((X, B))
    X, B = X.astype(dtype, copy=False), B.astype(dtype, copy=False)
    return indexes(B.searchsorted(X, side="right" if right else "left"))


@operation
def histogram(
    x: Tensor,
    bins: Any = 100,
    *,
    range: Any = None,
    weight: Tensor | None = None,
    density: bool = False,
) -> Histogram:
    """The count in each bin, and the edges. `bins` is a number of equal bins, or the edges."""
    X = floats_of(x)
    bins = to_host(bins.array) if hasattr(bins, "array") else bins
    weights = None if weight is None else to_host(array_of(weight))
    found = np.histogram(to_host(X), bins, range, density=density, weights=weights)
    return Histogram(*(wrap(move(part.astype(X.dtype), array_module(X))) for part in found))


@operation
def histc(x: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """The counts of `histogram`, between `min` and `max` if those differ."""
    return histogram(x, bins, range=None if min == max else (min, max)).hist
