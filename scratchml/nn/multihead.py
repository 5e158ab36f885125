"""Multi-head attention (Vaswani et al., 2017): several attentions side by side.

    headᵢ = Attention(Q·Wᵢ^Q, K·Wᵢ^K, V·Wᵢ^V)        output = Concat(head₁, ..., headₕ)·W^O

One softmax can look at only one thing at a time. Each head has its own, and a part of the features.
"""

from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.creation import empty, zeros
from scratchml.autograd.operands import array_of
from scratchml.nn import init
from scratchml.nn.attention import additive, attention_weights, causal_mask
from scratchml.nn.dropout import PROBABILITY, dropout
from scratchml.nn.linear import Linear, linear
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter
from scratchml.validation.parameters import whole

_SEPARATE = ("q_proj_weight", "k_proj_weight", "v_proj_weight")


class MultiheadAttention(Module):
    """`output, weights = layer(query, key, value)`. For self-attention, pass x three times.

    Options:
        embed_dim: The number of features of each query, and of the output.
        num_heads: How many heads share those features. It must divide embed_dim.
        dropout: The chance of zeroing an attention weight. Raise it against overfitting.
        bias: Whether the projections have biases.
        kdim, vdim: The features of the keys and of the values, if they are not embed_dim.
        batch_first: True for (batch, steps, features). False means (steps, batch, features).
    """

    in_proj_weight: Any
    in_proj_bias: Any

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        **where: Any,
    ) -> None:
        whole(1).check("num_heads", num_heads)
        PROBABILITY.check("dropout", dropout)
        if embed_dim % num_heads:
            raise ValueError(f"embed_dim = {embed_dim} must be divisible by {num_heads} heads.")
        self.embed_dim, self.kdim, self.vdim = embed_dim, kdim or embed_dim, vdim or embed_dim
        self.num_heads, self.head_dim = num_heads, embed_dim // num_heads
        self.dropout, self.batch_first = dropout, batch_first

        # W^Q, W^K and W^V of all the heads are one matrix, if their widths allow it.
        widths = embed_dim, self.kdim, self.vdim
        if len(set(widths)) == 1:
            self.in_proj_weight = Parameter(empty(3 * embed_dim, embed_dim, **where))
        else:
            self.in_proj_weight = None
            for name, width in zip(_SEPARATE, widths):
                setattr(self, name, Parameter(empty(embed_dim, width, **where)))
        self.in_proj_bias = Parameter(zeros(3 * embed_dim, **where)) if bias else None
        self.out_proj = NonDynamicallyQuantizableLinear(embed_dim, embed_dim, bias, **where)
        for parameter in self.parameters(recurse=False):
            if parameter.ndim == 2:
                init.xavier_uniform_(parameter)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        """In both masks, True (or -inf) hides a key.

        `key_padding_mask` is (batch, keys). `attn_mask` is (queries, keys), or has
        batch * num_heads of those.
        """
        self.__check(query, key, value)
        q, k, v = map(self.__heads, self.__project(query, key, value))  # (batch, heads, steps, d)
        mask = _joined_masks(attn_mask, key_padding_mask, is_causal, q, k)

        # headᵢ = softmax(Qᵢ·Kᵢᵀ / √d)·Vᵢ
        weights = attention_weights(q, k, mask, allow_nan=need_weights)  # as in torch
        weights = dropout(weights, self.dropout, self.training)
        heads = weights @ v

        # output = Concat(head₁, ..., headₕ)·W^O
        output = self.out_proj(heads.permute(2, 0, 1, 3).flatten(2))  # (steps, batch, features)

        if query.ndim == 2:
            output, weights = output[:, 0], weights[0]
        elif self.batch_first:
            output = output.transpose(0, 1)
        if not need_weights:
            return output, None
        return output, weights.mean(-3) if average_attn_weights else weights

    def __project(self, query: Tensor, key: Tensor, value: Tensor) -> Any:
        """Q·W^Q, K·W^K and V·W^V."""
        W, b = self.in_proj_weight, self.in_proj_bias
        if query is key is value:  # self-attention needs only one product
            return linear(query, W, b).chunk(3, dim=-1)
        matrices = [getattr(self, name) for name in _SEPARATE] if W is None else W.chunk(3)
        return map(linear, (query, key, value), matrices, [None] * 3 if b is None else b.chunk(3))

    def __heads(self, x: Tensor) -> Tensor:
        """Share the features out among the heads: (batch, heads, steps, features of one head)."""
        if x.ndim == 2:
            x = x[None]
        elif not self.batch_first:
            x = x.transpose(0, 1)
        return x.reshape(*x.shape[:2], self.num_heads, self.head_dim).transpose(1, 2)

    def __check(self, query: Tensor, key: Tensor, value: Tensor) -> None:
        q, k, v = (array_of(x).shape for x in (query, key, value))
        batch = 0 if self.batch_first else 1
        widths = self.embed_dim, self.kdim, self.vdim
        if not (
            len(q) == len(k) in (2, 3)
            and k[:-1] == v[:-1]
            and (q[-1], k[-1], v[-1]) == widths
            and (len(q) == 2 or q[batch] == k[batch])
        ):
            layout = "(batch, steps, features)" if self.batch_first else "(steps, batch, features)"
            raise RuntimeError(
                f"The query, key and value have shapes {q}, {k} and {v}. With batch_first="
                f"{self.batch_first} each must be {layout}, with the same batch, as many values as "
                f"keys, and {widths} features."
            )


class NonDynamicallyQuantizableLinear(Linear):
    """A plain `Linear`, under the name that torch prints for W^O."""


def _joined_masks(attn_mask: Any, padding: Any, is_causal: bool, q: Tensor, k: Tensor) -> Any:
    """One mask to add to the scores, which are (batch, heads, queries, keys)."""
    (batch, heads, queries, _), keys = q.shape, k.shape[2]
    mask, padding = additive(attn_mask, q, hides=True), additive(padding, q, hides=True)
    if mask is None:
        mask = causal_mask(q, k) if is_causal else None
    else:
        _check_mask("attn_mask", mask, (queries, keys), (batch * heads, queries, keys))
        mask = mask if mask.ndim == 2 else mask.reshape(batch, heads, queries, keys)
    if padding is None:
        return mask
    shapes = [(batch, keys), (keys,)] if batch == 1 else [(batch, keys)]
    _check_mask("key_padding_mask", padding, *shapes)
    padding = padding.reshape(batch, 1, 1, keys)
    return padding if mask is None else mask + padding


def _check_mask(name: str, mask: Tensor, *shapes: tuple[int, ...]) -> None:
    if mask.shape not in shapes:
        raise RuntimeError(
            f"{name} has shape {tuple(mask.shape)}, but this input needs "
            f"{' or '.join(map(str, shapes))}. If the mask is right, check batch_first."
        )
