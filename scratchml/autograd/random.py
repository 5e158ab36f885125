"""Random tensors, drawn from the stream in `generator.py`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.autograd.creation import checked_shape, leaf, like
from scratchml.autograd.dtypes import to_numpy_dtype
from scratchml.autograd.engine import wrap
from scratchml.autograd.generator import Generator, default_generator
from scratchml.autograd.operands import array_of

if TYPE_CHECKING:
    from scratchml.autograd import Tensor


def manual_seed(seed: int) -> Generator:
    """
    >>> _ = manual_seed(0)
    >>> rand(3)
    tensor([0.4963, 0.7682, 0.0885])
    """
    return default_generator.manual_seed(seed)


def initial_seed() -> int:
    return default_generator.initial_seed()


def get_rng_state() -> Tensor:
    """The state of the random stream. Save it in a checkpoint to resume a run exactly."""
    return wrap(default_generator.state_bytes())


def set_rng_state(state: Tensor) -> None:
    default_generator.restore(array_of(state))


def rand(*sizes: Any, **options: Any) -> Tensor:
    return _draw(Generator.uniform, sizes, **options)


def randn(*sizes: Any, **options: Any) -> Tensor:
    return _draw(Generator.normal, sizes, **options)


def rand_like(input: Tensor, **options: Any) -> Tensor:
    return rand(array_of(input).shape, **like(input, options))


def randn_like(input: Tensor, **options: Any) -> Tensor:
    return randn(array_of(input).shape, **like(input, options))


def normal(mean: Any, std: Any = 1.0, size: Any = None, **options: Any) -> Tensor:
    """`size` numbers, or one for each element of `mean` and `std` if either is a tensor."""
    if size is None:
        mean, std = (x.detach() if hasattr(x, "detach") else x for x in (mean, std))
        size, options = array_of(mean + std).shape, like(mean + std, options)
    requires_grad = options.pop("requires_grad", False)
    return (randn(size, **options) * std + mean).requires_grad_(requires_grad)


def randint(
    low: Any = 0,
    high: Any = None,
    size: Any = None,
    *,
    generator: Generator | None = None,
    dtype: Any = None,
    **options: Any,
) -> Tensor:
    """Integers from `low` (which may be left out) up to but not including `high`."""
    if size is None:
        low, high, size = 0, low, high
    elif high is None:
        low, high = 0, low
    low, high, shape = int(low), int(high), checked_shape((size,))
    if high <= low:
        raise RuntimeError(f"randint needs low < high, but got {low} and {high}.")
    values = low + (generator or default_generator).integers(math.prod(shape), high - low)
    return leaf(values.reshape(shape).astype(to_numpy_dtype(dtype, np.int64)), **options)


def randint_like(input: Tensor, low: int = 0, high: int | None = None, **options: Any) -> Tensor:
    return randint(low, high, array_of(input).shape, **like(input, options))


def randperm(
    n: int, *, generator: Generator | None = None, dtype: Any = None, **options: Any
) -> Tensor:
    order = (generator or default_generator).permutation(*checked_shape((n,)))
    return leaf(order.astype(to_numpy_dtype(dtype, np.int64), copy=False), **options)


def uniform_(x: Tensor, a: float = 0, b: float = 1, *, generator: Any = None) -> Tensor:
    return x.copy_(rand_like(x, generator=generator) * (b - a) + a)


def normal_(x: Tensor, mean: float = 0, std: float = 1, *, generator: Any = None) -> Tensor:
    return x.copy_(randn_like(x, generator=generator) * std + mean)


def _draw(
    distribution: Callable[[Generator, int, Any], np.ndarray],
    sizes: tuple[Any, ...],
    size: Any = None,
    generator: Generator | None = None,
    dtype: Any = None,
    **options: Any,
) -> Tensor:
    shape = checked_shape(sizes if size is None else (size,))
    numpy_dtype = to_numpy_dtype(dtype, np.dtype(np.float32))
    if numpy_dtype.kind != "f":
        raise RuntimeError(f"rand and randn make floats, not {numpy_dtype}. Use randint.")
    values = distribution(generator or default_generator, math.prod(shape), numpy_dtype)
    return leaf(values.reshape(shape), **options)
