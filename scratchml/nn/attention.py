"""Attention (Vaswani et al., 2017):

    Attention(Q, K, V) = softmax(Q·Kᵀ / √d)·V

Each query is compared with every key by a dot product. Softmax turns those scores into weights,
and the answer is the weighted mean of the values. A dot product of d terms has a variance of about
d, so it is divided by √d; otherwise softmax would saturate, and pass no gradient.

A mask is added to the scores. Where it is −∞ the weight is 0, and the query cannot see that key.
"""

import math
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import RESULT, quiet, record, shared, wrap
from scratchml.autograd.operands import array_of, check_broadcast, matching, mixed_devices
from scratchml.autograd.ops.products import product
from scratchml.autograd.recycling import out_like
from scratchml.backend import Array, array_module
from scratchml.nn.dropout import dropout
from scratchml.numerics.sums import total


@operation
def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
) -> Tensor:
    """softmax(Q·Kᵀ / √d)·V, for Q (..., queries, d), K (..., keys, d) and V (..., keys, any).

    `attn_mask` is added to the scores, or is True where a query may look. With `is_causal`, no
    query sees a later key. `scale` replaces 1/√d.

    >>> keys, values = Tensor([[9, 0], [0, 9]]), Tensor([[1], [2]])
    >>> scaled_dot_product_attention(Tensor([[0, 9], [0, 0]]), keys, values)
    tensor([[2.0000],
            [1.5000]])
    """
    _check_shapes(query, key, value)
    if is_causal and attn_mask is not None:
        raise RuntimeError("Pass attn_mask or is_causal=True, not both.")
    mask = causal_mask(query, key) if is_causal else additive(attn_mask, query, hides=False)
    return dropout(attention_weights(query, key, mask, scale), dropout_p) @ value


@quiet
def attention_weights(
    q: Tensor, k: Tensor, mask: Any = None, scale: float | None = None, allow_nan: bool = False
) -> Tensor:
    """How much each query attends to each key: (..., queries, keys), with rows that add up to 1.

    A query that can see no key has the weights 0/0. They are 0, or NaN with `allow_nan`.
    """
    xp, K = array_module(q.array), k.array
    scale = 1 / math.sqrt(K.shape[-1]) if scale is None else float(scale)

    # S = Q·Kᵀ / √d + mask
    Q = xp.multiply(q.array, scale, out=out_like(q.array))
    S = product(Q, K.swapaxes(-1, -2))
    if mask is not None:
        _check_mask(mask, S.shape)
        S += mask.array

    # P = softmax(S) = exp(S − max) / Σ exp(S − max)
    S -= xp.maximum(S.max(axis=-1, keepdims=True), np.finfo(S.dtype).min)  # never −∞ − (−∞)
    P = xp.exp(S, out=S)
    sums = _row_sums(P)
    P /= sums if allow_nan else xp.where(sums == 0, 1, sums)

    # ∂S = P·(∂P − Σ P·∂P)
    @shared
    def by_scores(dP: Array) -> Array:
        dS = xp.multiply(P, dP, out=out_like(P))
        xp.subtract(dP, _row_sums(dS), out=dS)
        dS *= P
        return dS

    return record(
        "Attention",
        P,
        (q, lambda dP: product(by_scores(dP), K) * scale, k, RESULT),  # ∂Q = ∂S·K / √d
        (k, lambda dP: product(by_scores(dP).swapaxes(-1, -2), Q), RESULT),  # ∂K = ∂Sᵀ·Q / √d
        (mask, lambda dP: by_scores(dP).copy(), RESULT),
    )


def causal_mask(q: Tensor, k: Tensor) -> Tensor:
    """−∞ above the diagonal: query i may see the keys 0 to i, and nothing of the future."""
    xp = array_module(q.array)
    is_future = xp.arange(k.shape[-2]) > xp.arange(q.shape[-2])[:, None]
    return wrap(_minus_infinity(is_future, q))


def additive(mask: Tensor | None, like: Tensor, hides: bool) -> Tensor | None:
    """A mask as numbers to add to the scores. `hides` is the boolean value that hides a key."""
    if mask is None:
        return None
    M = array_of(mask)
    if type(M) is not type(like.array):
        raise mixed_devices()
    if M.dtype.kind not in "bf":
        raise RuntimeError(f"A mask must be boolean or floating point, not {M.dtype}. Use .bool().")
    return wrap(_minus_infinity(hides == M, like)) if M.dtype.kind == "b" else mask.to(like.dtype)


def _minus_infinity(is_hidden: Array, like: Tensor) -> Array:
    return array_module(is_hidden).where(is_hidden, -math.inf, 0).astype(like.array.dtype)


def _row_sums(A: Array) -> Array:
    return total(A, (A.ndim - 1,), keepdims=True)


def _check_shapes(query: Tensor, key: Tensor, value: Tensor) -> None:
    Q, K, V = matching("Attention", query, key, value)
    if Q.dtype.kind != "f":
        raise RuntimeError(f"Attention needs floating point tensors, not {Q.dtype}. Call .float().")
    if min(Q.ndim, K.ndim, V.ndim) < 2 or Q.shape[-1] != K.shape[-1] or K.shape[-2] != V.shape[-2]:
        raise RuntimeError(
            "Attention needs a query (..., queries, d), a key (..., keys, d) and a value "
            f"(..., keys, any), but their shapes are {Q.shape}, {K.shape} and {V.shape}."
        )
    check_broadcast(Q.shape[:-2], K.shape[:-2])


def _check_mask(mask: Tensor, shape: tuple[int, ...]) -> None:
    sizes = zip(reversed(mask.shape), reversed(shape))
    if mask.ndim > len(shape) or any(m not in (1, n) for m, n in sizes):
        raise RuntimeError(
            f"A mask of shape {tuple(mask.shape)} does not fit scores of shape {shape}, which is "
            "(..., queries, keys). Use unsqueeze to line them up."
        )
