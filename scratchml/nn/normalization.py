"""Normalization: shift and scale values to mean 0 and variance 1, then let the network rescale.

    x̂ = (x − μ) / σ        y = γ·x̂ + β        ∂γ = Σ G·x̂        ∂β = Σ G

G is the gradient of y. Batch norm (Ioffe and Szegedy, 2015) takes μ and σ of each channel over the
batch. Layer norm (Ba, Kiros and Hinton, 2016) takes them over the features of each row.

μ and σ depend on every x that they were taken over, and with Ĝ = γ·G the chain rule gives

    ∂x = (Ĝ − mean(Ĝ) − x̂·mean(Ĝ·x̂)) / σ

which is the gradient, less its mean and less its part along x̂. At test time batch norm uses running
averages of μ and σ from training. Those are constants, so only Ĝ / σ is left.
"""

import math
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.aliasing import row_major
from scratchml.autograd.calling import operation
from scratchml.autograd.creation import ones, tensor, zeros
from scratchml.autograd.engine import record, shared
from scratchml.autograd.operands import matching, shape_of
from scratchml.autograd.ops.products import column_sums
from scratchml.autograd.recycling import add, multiply
from scratchml.backend import Array, array_module
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter
from scratchml.nn.windows import batch_first, batch_last
from scratchml.numerics.sums import total


@operation
def batch_norm(
    x: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    X, gamma, beta, mean, var = matching("Batch norm", x, weight, bias, running_mean, running_var)
    _check(X, training, mean, gamma, beta, var)
    xp, shape = array_module(X), X.shape
    is_batch_last = X.ndim >= 4 and X.strides[0] < X.strides[-1]  # see windows.py
    values = _grouped(X, is_batch_last)  # (before, channels, after)
    if X.dtype == np.float16:  # the square of 256 would already overflow
        values = values.astype(np.float32)
    m = len(values) * values.shape[2]  # the values of one channel

    if training:
        # μ = Σ x / m        σ² = Σ (x − μ)² / m
        # Measuring from each channel's first value keeps a large mean from eating the digits.
        centred = add(values, -values[0, :, :1])
        offset = total(centred, (0, 2), divisor=m)
        centred -= offset[:, None]
        var = _channel_dots(centred, centred) / m
        _update_average(running_mean, values[0, :, 0] + offset, momentum)
        _update_average(running_var, var * (m / (m - 1)), momentum)
    else:
        centred = values - mean[:, None]

    # y = γ·(x − μ) / σ + β
    inverse_std = 1 / xp.sqrt(var + eps)
    scale = inverse_std if gamma is None else gamma * inverse_std
    Y = multiply(centred, scale[:, None])
    if beta is not None:
        Y += beta[:, None]

    @shared
    def sums(grad: Array) -> tuple[Array, Array, Array]:  # G, ∂γ and ∂β
        G = _grouped(grad, is_batch_last).astype(centred.dtype, copy=False)
        return G, _channel_dots(G, centred) * inverse_std, total(G, (0, 2))

    def by_input(grad: Array) -> Array:
        G, by_gamma, by_beta = sums(grad)
        if not training:
            return _ungrouped(G * scale[:, None], shape, is_batch_last)
        # ∂x = γ/σ · (G − ∂β/m − x̂·∂γ/m)
        grad_x = multiply(centred, (inverse_std * by_gamma / -m)[:, None])
        grad_x -= (by_beta / m)[:, None]
        grad_x += G
        grad_x *= scale[:, None]
        return _ungrouped(grad_x, shape, is_batch_last)

    return record(
        "BatchNorm",
        _ungrouped(Y, shape, is_batch_last).astype(X.dtype, copy=False),
        (x, by_input),
        (weight, lambda grad: sums(grad)[1].copy()),
        (bias, lambda grad: sums(grad)[2].copy()),
    )


@operation
def layer_norm(
    x: Tensor,
    normalized_shape: Any,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize over the last axes of `x`, which must have the `normalized_shape`."""
    X, gamma, beta = matching("Layer norm", x, weight, bias)
    shape, features = X.shape, shape_of((normalized_shape,))
    others = [array.shape for array in (gamma, beta) if array is not None]
    if any(found != features for found in (shape[-len(features) :], *others)):
        raise RuntimeError(
            f"Layer norm over {list(features)} got input of shape {shape}. Its last dimensions, "
            "and the weight and the bias, must have that shape."
        )
    xp, d = array_module(X), math.prod(features)
    rows = row_major(X).reshape(-1, d).astype(np.promote_types(X.dtype, np.float32), copy=False)
    ones = xp.ones(d, dtype=rows.dtype)
    gamma = ones if gamma is None else gamma.ravel()

    def mean(A: Array, weights: Array = ones) -> Array:  # of each row; a product is quickest
        return (A @ weights / d)[:, None]

    # x̂ = (x − μ) / σ. Measuring from a row's first value keeps a large μ from costing digits.
    x_hat = add(rows, -rows[:, :1])
    x_hat -= mean(x_hat)
    inverse_std = 1 / xp.sqrt(xp.einsum("ij,ij->i", x_hat, x_hat)[:, None] / d + eps)
    x_hat *= inverse_std

    # y = γ·x̂ + β
    Y = multiply(x_hat, gamma)
    if beta is not None:
        Y += beta.ravel()

    @shared
    def products(grad: Array) -> tuple[Array, Array]:  # G and G·x̂
        G = grad.reshape(-1, d)
        return G, multiply(G, x_hat)

    def by_input(grad: Array) -> Array:
        # ∂x = (γ·G − mean(γ·G) − x̂·mean(γ·G·x̂)) / σ
        G, G_x_hat = products(grad)
        grad_x = multiply(G, gamma)
        grad_x -= mean(G, gamma)
        grad_x -= multiply(x_hat, mean(G_x_hat, gamma))
        grad_x *= inverse_std
        return grad_x.reshape(shape)

    return record(
        "LayerNorm",
        Y.reshape(shape).astype(X.dtype, copy=False),
        (x, by_input, weight),
        (weight, lambda grad: column_sums(products(grad)[1]).reshape(features)),
        (bias, lambda grad: column_sums(products(grad)[0]).reshape(features)),
    )


def _grouped(X: Array, is_batch_last: bool) -> Array:
    """(N, C, ...) as three axes: what lies before the channels in memory, C, and what after."""
    X = batch_last(X)[None] if is_batch_last else row_major(X)
    return X.reshape(*X.shape[:2], math.prod(X.shape[2:]))


def _ungrouped(groups: Array, shape: tuple[int, ...], is_batch_last: bool) -> Array:
    if is_batch_last:
        return batch_first(groups.reshape(*shape[1:], shape[0]))
    return groups.reshape(shape)


def _channel_dots(A: Array, B: Array) -> Array:
    if A.shape[2] >= 32 and A.flags.c_contiguous:  # BLAS reads each pair of runs only once
        return total(A[:, :, None, :] @ B[:, :, :, None], (0, 2, 3))
    return total(A * B, (0, 2))


def _update_average(running: Tensor | None, latest: Array, momentum: float) -> None:
    if running is not None:
        # running ← (1 − momentum)·running + momentum·latest
        running.array += momentum * (latest - running.array)
        running._version.count += 1


def _check(X: Array, training: bool, running_mean: Array, *others: Array) -> None:
    for array in (running_mean, *others):
        if X.ndim < 2 or (array is not None and array.shape != X.shape[1:2]):
            raise RuntimeError(
                f"Batch norm got input of shape {X.shape}. Its second dimension must hold the "
                "channels, and be as long as the layer's num_features."
            )
    if training and X.size <= X.shape[1]:
        raise ValueError(
            f"Batch norm needs more than 1 value per channel when training, but got {X.shape}. "
            "Call model.eval() to predict, or give the DataLoader drop_last=True."
        )
    if not training and running_mean is None:
        raise RuntimeError("Batch norm needs running statistics, or training=True.")


class LayerNorm(Module):
    """Normalizes each row by itself, so it acts the same in training and at test time.

    >>> LayerNorm(2)(Tensor([[10, 30]])).detach()
    tensor([[-1.,  1.]])

    Options:
        normalized_shape: The number of features, or the sizes of the last few axes.
        eps: Added to the variance, so that σ is never zero.
        elementwise_affine: Whether to learn γ and β.
        bias: Whether to learn β.

    Learns:
        weight, bias: γ and β, one of each for every feature.
    """

    def __init__(
        self,
        normalized_shape: Any,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        self.normalized_shape = shape = shape_of((normalized_shape,))
        self.eps, self.elementwise_affine = eps, elementwise_affine
        where = {"device": device, "dtype": dtype}
        self.weight = Parameter(ones(shape, **where)) if elementwise_affine else None
        self.bias = Parameter(zeros(shape, **where)) if elementwise_affine and bias else None

    def reset_parameters(self) -> None:
        for name, value in self.state_dict().items():
            value.fill_(1 if name == "weight" else 0)

    def forward(self, x: Tensor) -> Tensor:
        return layer_norm(x, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return (
            f"{self.normalized_shape}, eps={self.eps}, "
            f"elementwise_affine={self.elementwise_affine}, bias={self.bias is not None}"
        )


class _BatchNorm(Module):
    """Normalizes each channel over the batch.

    Options:
        num_features: The number of channels, C.
        eps: Added to the variance, so that σ is never zero.
        momentum: How far each batch moves the running averages. None weighs all batches equally.
        affine: Whether to learn γ and β.
        track_running_stats: Whether to keep running averages for `eval()`. Without them, the
            batch's own μ and σ are always used.
    """

    input_dims: tuple[int, ...]
    running_mean: Any
    running_var: Any
    num_batches_tracked: Any

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        where = {"device": device, "dtype": dtype}
        self.weight = Parameter(ones(num_features, **where)) if affine else None
        self.bias = Parameter(zeros(num_features, **where)) if affine else None
        starts = {
            "running_mean": zeros(num_features, **where),
            "running_var": ones(num_features, **where),
            "num_batches_tracked": tensor(0, device=device),
        }
        for name, start in starts.items():
            self.register_buffer(name, start if track_running_stats else None)

    def reset_parameters(self) -> None:
        """Forget what was learned, the running statistics included."""
        for name, value in self.state_dict().items():
            value.fill_(1 if name in ("weight", "running_var") else 0)

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim not in self.input_dims:
            expected = " or ".join(f"{n}D" for n in self.input_dims)
            raise ValueError(f"{type(self).__name__} expects {expected} input, not {x.ndim}D.")
        is_tracking, momentum = self.training and self.track_running_stats, self.momentum
        if momentum is None:  # a plain average of all batches so far
            momentum = 1 / (self.num_batches_tracked.item() + 1) if is_tracking else 0
        frozen = self.training and not is_tracking
        mean, var = (None, None) if frozen else (self.running_mean, self.running_var)
        use_batch = self.training or self.running_mean is None
        y = batch_norm(x, mean, var, self.weight, self.bias, use_batch, momentum, self.eps)
        if is_tracking:
            self.num_batches_tracked.array += 1
        return y

    def extra_repr(self) -> str:
        return (
            f"{self.num_features}, eps={self.eps}, momentum={self.momentum}, affine={self.affine}, "
            f"bias={self.bias is not None}, track_running_stats={self.track_running_stats}"
        )


class BatchNorm1d(_BatchNorm):
    """Batch normalization of input of shape (N, C) or (N, C, length).

    >>> BatchNorm1d(1)(Tensor([[10], [30]])).detach()
    tensor([[-1.],
            [ 1.]])

    Learns:
        weight, bias: γ and β, one of each for every channel.
        running_mean, running_var: μ and σ² for test time.
    """

    input_dims = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Batch normalization of images, (N, C, H, W).

    Learns:
        weight, bias: γ and β, one of each for every channel.
        running_mean, running_var: μ and σ² for test time.
    """

    input_dims = (4,)
