"""Embedding: a table with one trained vector for each token (a word, a character, a category).

Looking up row k gives the same as onehot(k)·W, a linear layer, without multiplying all the zeros.
"""

import operator
from typing import Any, Self

import numpy as np

from scratchml.autograd import Tensor, recycling
from scratchml.autograd.calling import operation
from scratchml.autograd.creation import empty
from scratchml.autograd.engine import record
from scratchml.autograd.operands import array_of, mixed_devices
from scratchml.backend import Array, array_module, to_host
from scratchml.keywords import checks_keywords
from scratchml.nn import init
from scratchml.nn.labels import all_below
from scratchml.nn.module import Module
from scratchml.nn.parameter import Parameter


class TokenError(IndexError):
    """A token has no row in an embedding."""


@operation
def embedding(tokens: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    """Row k of `weight` for each token k. The row `padding_idx` gets no gradient."""
    W = array_of(weight)
    k = _checked_tokens(array_of(tokens), W)
    xp, (n, d), padding_idx = array_module(W), W.shape, _checked_padding(padding_idx, len(W))

    # ∂W[k] = the sum of the gradients at all the places where token k stands
    def by_weight(grad: Array) -> Array:
        gradient = xp.zeros((n, d), dtype=grad.dtype)
        positions = recycling.add(k[..., None] * d, xp.arange(d))  # flat, for a fast `add.at`
        xp.add.at(gradient.ravel(), positions.ravel(), grad.ravel())
        if padding_idx is not None:
            gradient[padding_idx] = 0
        return gradient

    # y = W[k]
    return record("Embedding", W[k.ravel()].reshape(*k.shape, d), (weight, by_weight))


def _checked_tokens(tokens: Array, W: Array) -> Array:
    if type(tokens) is not type(W):
        raise mixed_devices()
    if W.ndim != 2:
        raise RuntimeError(f"The weight of an embedding must be a table, not of shape {W.shape}.")
    if tokens.dtype.kind != "i":
        raise RuntimeError(f"Tokens must be integers (Long), not {tokens.dtype}. Call .long().")
    tokens = tokens.astype(np.int64, order="C")  # a copy: the caller may edit theirs
    if not all_below(tokens, len(W)):
        host = to_host(tokens)
        raise TokenError(
            f"Token {host.min() if host.min() < 0 else host.max()} is out of range: the vocabulary "
            f"runs from 0 to {len(W) - 1}. num_embeddings must be the largest token plus one, "
            "counting those for padding and for unknown words."
        )
    return tokens


def _checked_padding(padding_idx: int | None, n: int) -> int | None:
    if padding_idx is not None and not -n <= padding_idx < n:
        raise ValueError(f"padding_idx must be a token from 0 to {n - 1}, not {padding_idx}.")
    return None if padding_idx is None else operator.index(padding_idx) % n


class Embedding(Module):
    """From integer tokens of any shape to vectors, in a new last dimension.

    Options:
        num_embeddings: The size of the vocabulary. Tokens run from 0 to this minus one.
        embedding_dim: The length of each vector. More can tell more apart, and overfit more.
        padding_idx: A token whose vector starts at zero and is not trained.
        _weight: A table to start from, in place of random numbers.

    >>> from scratchml import tensor
    >>> Embedding(10, 4)(tensor([[1, 2, 9]])).shape
    torch.Size([1, 3, 4])
    """

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        _weight: Tensor | None = None,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = _checked_padding(padding_idx, num_embeddings)
        shape, where = (num_embeddings, embedding_dim), {"device": device, "dtype": dtype}
        self.weight = Parameter(empty(shape, **where) if _weight is None else _weight)
        if self.weight.shape != shape:
            raise ValueError(f"The table must have shape {shape}, not {tuple(self.weight.shape)}.")
        if _weight is None:
            self.reset_parameters()

    @classmethod
    @checks_keywords
    def from_pretrained(
        cls, embeddings: Tensor, freeze: bool = True, padding_idx: int | None = None
    ) -> Self:
        """A layer around a table of vectors that you have. With `freeze` it is not trained."""
        if array_of(embeddings).ndim != 2:
            raise ValueError(f"embeddings needs one row for each token, not {embeddings.shape}.")
        n, d = embeddings.shape
        return cls(n, d, padding_idx, _weight=embeddings).requires_grad_(not freeze)

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            self.weight.detach()[self.padding_idx] = 0

    def forward(self, input: Tensor) -> Tensor:
        return embedding(input, self.weight, self.padding_idx)

    def extra_repr(self) -> str:
        padding = "" if self.padding_idx is None else f", padding_idx={self.padding_idx}"
        return f"{self.num_embeddings}, {self.embedding_dim}{padding}"
