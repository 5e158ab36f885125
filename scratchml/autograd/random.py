"""Random tensors, drawn from the stream in `generator.py`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from scratchml.autograd.aliasing import is_secretly_reordered
from scratchml.autograd.calling import operation
from scratchml.autograd.creation import checked_shape, leaf, like, zeros
from scratchml.autograd.dtypes import default_float, to_numpy_dtype
from scratchml.autograd.engine import wrap
from scratchml.autograd.generator import Generator, default_generator
from scratchml.autograd.layout import memory_order
from scratchml.autograd.operands import array_of, floats_of
from scratchml.backend import to_host
from scratchml.manual import public_names

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = [
    "bernoulli", "get_rng_state", "initial_seed", "manual_seed", "multinomial", "normal", "rand",
    "rand_like", "randint", "randint_like", "randn", "randn_like", "randperm", "set_rng_state",
]  # fmt: skip
__dir__ = public_names(globals())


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


@operation
def rand(*sizes: Any, generator: Any = None, **options: Any) -> Tensor:
    return _draw(Generator.uniform, sizes, generator, **options)


@operation
def randn(*sizes: Any, generator: Any = None, **options: Any) -> Tensor:
    return _draw(Generator.normal, sizes, generator, **options)


@operation
def rand_like(input: Tensor, **options: Any) -> Tensor:
    return rand(array_of(input).shape, **like(input, options))


@operation
def randn_like(input: Tensor, **options: Any) -> Tensor:
    return randn(array_of(input).shape, **like(input, options))


@operation
def normal(mean: Any, std: Any = 1.0, size: Any = None, **options: Any) -> Tensor:
    """`size` numbers, or one for each element of `mean` and `std` if either is a tensor."""
    if size is None:
        mean, std = (x.detach() if hasattr(x, "detach") else x for x in (mean, std))
        size, options = array_of(mean + std).shape, like(mean + std, options)
    requires_grad = options.pop("requires_grad", False)
    if not (hasattr(mean, "detach") or hasattr(std, "detach")):
        generator = options.pop("generator", None)
        values = normal_(zeros(size, **options), mean, std, generator=generator)
        return values.requires_grad_(requires_grad)
    return (randn(size, **options) * std + mean).requires_grad_(requires_grad)


@operation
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


@operation
def randint_like(input: Tensor, low: int = 0, high: int | None = None, **options: Any) -> Tensor:
    return randint(low, high, array_of(input).shape, **like(input, options))


@operation
def randperm(
    n: int, *, generator: Generator | None = None, dtype: Any = None, **options: Any
) -> Tensor:
    order = (generator or default_generator).permutation(*checked_shape((n,)))
    return leaf(order.astype(to_numpy_dtype(dtype, np.int64), copy=False), **options)


@operation
def bernoulli(input: Tensor, p: float | None = None, *, generator: Any = None) -> Tensor:
    """1 with probability `p`, or with each element's own probability, and otherwise 0."""
    P = to_host(array_of(input)) if p is None else np.float64(p)
    if not ((P >= 0) & (P <= 1)).all():
        raise RuntimeError("bernoulli needs probabilities between 0 and 1. Try sigmoid().")
    if p is None:
        precision = np.promote_types(P.dtype, np.float32)
        heads = _laid_out(input, (generator or default_generator).uniform(P.size, precision)) < P
    else:
        heads = coin_flips(input, p, generator)
    return leaf(np.asarray(heads, input.array.dtype), input.device)


def coin_flips(x: Tensor, p: float, generator: Generator | None = None) -> np.ndarray:
    """For each element of `x`, True with probability p. It is a NumPy array, on any device."""
    return _laid_out(x, (generator or default_generator).bernoulli(x.array.size, p))


@operation
def multinomial(
    input: Tensor, num_samples: int, replacement: bool = False, *, generator: Any = None
) -> Tensor:
    """Draw category numbers. Each row of `input` holds weights, which need not add up to 1."""
    P, generator = to_host(floats_of(input)), generator or default_generator
    _check_weights(P, num_samples, replacement)
    if replacement and num_samples > 1:
        # Inverse transform sampling: find a uniform number among the cumulative probabilities.
        cumulative = np.atleast_2d(P).cumsum(axis=1)
        cumulative /= cumulative[:, -1:]
        draws = [row.searchsorted(generator.uniform(num_samples, np.float64)) for row in cumulative]
        chosen = np.reshape(draws, (*P.shape[:-1], num_samples))
    else:
        # A race: category i arrives after an exponential time of rate pᵢ, and the first ones win.
        times = _laid_out(input, -np.log1p(-generator.uniform(P.size, np.float64)))
        speeds = P / times.astype(P.dtype)
        if num_samples == 1:
            chosen = speeds.argmax(axis=-1, keepdims=True)
        else:
            chosen = np.argsort(-speeds, axis=-1, kind="stable")[..., :num_samples]
    return leaf(chosen.astype(np.int64, order="C"), input.device)


@operation
def uniform_(x: Tensor, a: float = 0, b: float = 1, *, generator: Any = None) -> Tensor:
    u = rand(x.numel(), generator=generator, dtype=x.dtype, device="cpu").array
    low, high = u.dtype.type(a), u.dtype.type(b)
    return x.copy_(wrap(_laid_out(x, u.astype(np.float64) * (high - low) + low)))


@operation
def normal_(x: Tensor, mean: float = 0, std: float = 1, *, generator: Any = None) -> Tensor:
    dtype = float if x.numel() < 16 else x.dtype  # torch draws a few numbers in float64
    z = randn(x.shape, generator=generator, dtype=dtype, device="cpu").array
    mean, std = z.dtype.type(mean), z.dtype.type(std)
    return x.copy_(wrap(z.astype(np.float64) * std + mean))


@operation
def bernoulli_(x: Tensor, p: Any = 0.5, *, generator: Any = None) -> Tensor:
    if hasattr(p, "detach"):
        return x.copy_(bernoulli(p.expand_as(x), generator=generator))
    return x.copy_(bernoulli(x, p, generator=generator))


@operation
def random_(x: Tensor, low: int, high: int | None = None, *, generator: Any = None) -> Tensor:
    return x.copy_(randint(low, high, x.shape, generator=generator))


def _laid_out(x: Tensor, draws: np.ndarray) -> np.ndarray:
    """The draws in the shape of `x`. torch hands them out in the order of its memory."""
    X = x.array
    if X.flags.c_contiguous or is_secretly_reordered(x):
        return draws.reshape(X.shape)
    axes = memory_order(X)
    return draws.reshape([X.shape[axis] for axis in axes]).transpose(np.argsort(axes))


def _check_weights(P: np.ndarray, num_samples: int, replacement: bool) -> None:
    if P.ndim not in (1, 2):
        raise RuntimeError(f"multinomial needs one or two dimensions, not the shape {P.shape}.")
    if num_samples < 1 or (num_samples > P.shape[-1] and not replacement):
        raise RuntimeError(
            f"Cannot draw {num_samples} of {P.shape[-1]} categories. Ask for at least 1, and pass "
            "replacement=True to let a category be drawn again."
        )
    sums = P.sum(axis=-1, dtype=np.float64)
    if not (P.min(initial=0) >= 0 and ((sums > 0) & (sums < np.inf)).all()):
        raise RuntimeError(
            "multinomial needs finite weights that are not negative and not all zero. Pass "
            "softmax(logits), and check that the logits hold no NaN."
        )


def _draw(
    distribution: Callable[[Generator, int, Any], np.ndarray],
    sizes: tuple[Any, ...],
    generator: Generator | None = None,
    dtype: Any = None,
    **options: Any,
) -> Tensor:
    shape = checked_shape(sizes)
    numpy_dtype = to_numpy_dtype(dtype, default_float())
    if numpy_dtype.kind != "f":
        raise RuntimeError(f"rand and randn make floats, not {numpy_dtype}. Use randint.")
    values = distribution(generator or default_generator, math.prod(shape), numpy_dtype)
    return leaf(values.reshape(shape), **options)
