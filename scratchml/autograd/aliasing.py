"""Tensors that share memory: noticing an edit, and finding a view's elements in its base."""

from collections.abc import Callable

from scratchml.backend import Array, address_of, array_module


class Version:
    """Counts the in-place edits of one block of memory. A tensor and its views share one."""

    count = 0
    locked = False  # a copy that stands in for a view, so that an edit would be lost


def positions_in(base: Array, view: Array) -> Array:
    """For each element of `view`, its index in `base.ravel()`.

    Two elements are the same when their addresses are, whichever slices, transposes and reshapes
    led from one array to the other.
    """
    addresses = _addresses(base).ravel()
    order = array_module(base).argsort(addresses, kind="stable")
    return order[addresses[order].searchsorted(_addresses(view))]


def gradient_through_view(base: Array, view: Array) -> Callable[[Array], Array]:
    return lambda grad: scatter_add(base.shape, positions_in(base, view), grad)


def scatter_add(shape: tuple[int, ...], positions: Array, values: Array) -> Array:
    """Zeros, with `values` added at flat `positions`. `+=` would count a repeated one only once."""
    xp = array_module(positions)
    result = xp.zeros(shape, dtype=values.dtype)
    xp.add.at(result.ravel(), positions.ravel(), values.ravel())
    return result


def _addresses(array: Array) -> Array:
    xp = array_module(array)
    addresses = xp.full((), address_of(array), dtype=xp.int64)
    for length, stride in zip(array.shape, array.strides):
        addresses = addresses[..., None] + xp.arange(length) * stride
    return addresses
