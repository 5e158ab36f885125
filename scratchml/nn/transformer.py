"""The transformer (Vaswani et al., 2017).

A layer has attention, which moves information between positions, and a small feed-forward network,
which works on each position alone. Each of these is wrapped in a residual connection. The encoder
reads the source. The decoder writes the target, and attends to the encoder's output, its *memory*.

Nothing here knows the order of the tokens: add a positional encoding to the embeddings first.
"""

import copy
import math
from collections.abc import Callable
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.creation import full
from scratchml.nn import init
from scratchml.nn.activations import relu
from scratchml.nn.containers import ModuleList
from scratchml.nn.dropout import Dropout
from scratchml.nn.gelu import gelu
from scratchml.nn.linear import Linear
from scratchml.nn.module import Module
from scratchml.nn.multihead import MultiheadAttention
from scratchml.nn.normalization import LayerNorm
from scratchml.validation.parameters import CALLABLE, one_of, whole

Sublayer = Callable[[Tensor], Tensor]
Mask = Tensor | None


def residual(x: Tensor, sublayer: Sublayer, norm: Module, drop: Module, norm_first: bool) -> Tensor:
    """Add a sublayer's output to its input, so that the gradient has a direct path back."""
    if norm_first:
        # x + Sublayer(LayerNorm(x))
        return x + drop(sublayer(norm(x)))
    # LayerNorm(x + Sublayer(x))
    return norm(x + drop(sublayer(x)))


def attend(
    layer: Module, mask: Mask, padding: Mask, is_causal: Any, memory: Any = None
) -> Sublayer:
    """The sublayer in which x attends to itself, or to `memory`."""

    def sublayer(x: Tensor) -> Tensor:
        source = x if memory is None else memory
        return layer(x, source, source, padding, False, mask, is_causal=bool(is_causal))[0]

    return sublayer


class _Layer(Module):
    """The parts of an encoder layer or a decoder layer.

    Options:
        d_model: The number of features at each position.
        nhead: The number of attention heads. It must divide d_model.
        dim_feedforward: The hidden units of the feed-forward network. Usually 4 * d_model.
        dropout: The chance of zeroing a value. Raise it against overfitting.
        activation: "relu", "gelu" or a function, for the feed-forward network.
        layer_norm_eps: Keeps layer normalisation from dividing by zero.
        batch_first: True for (batch, steps, features). False means (steps, batch, features).
        norm_first: Normalise before each sublayer, and not after it. Deep models then train more
            easily.
        bias: Whether the linear layers and the normalisations have biases.
    """

    norm1: Module
    norm2: Module
    norm3: Module
    dropout1: Module
    dropout2: Module
    dropout3: Module

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Any = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        **where: Any,
    ) -> None:
        (one_of("relu", "gelu") | CALLABLE).check("activation", activation)
        is_decoder = isinstance(self, TransformerDecoderLayer)
        options = {"bias": bias, "batch_first": batch_first, **where}
        self.self_attn = MultiheadAttention(d_model, nhead, dropout, **options)
        if is_decoder:
            self.multihead_attn = MultiheadAttention(d_model, nhead, dropout, **options)
        self.linear1 = Linear(d_model, dim_feedforward, bias, **where)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, bias, **where)
        sublayers = (1, 2, 3) if is_decoder else (1, 2)
        for i in sublayers:
            self.add_module(f"norm{i}", LayerNorm(d_model, layer_norm_eps, bias=bias, **where))
        for i in sublayers:
            self.add_module(f"dropout{i}", Dropout(dropout))
        self.activation: Any = {"relu": relu, "gelu": gelu}.get(activation, activation)
        self.norm_first = norm_first

    def _ff_block(self, x: Tensor) -> Tensor:
        # FFN(x) = activation(x·W₁ + b₁)·W₂ + b₂
        return self.linear2(self.dropout(self.activation(self.linear1(x))))


class TransformerEncoderLayer(_Layer):
    """Self-attention, then a feed-forward network. With a causal mask it is a block of a GPT."""

    def forward(
        self,
        src: Tensor,
        src_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        is_causal: bool = False,
    ) -> Tensor:
        self_attention = attend(self.self_attn, src_mask, src_key_padding_mask, is_causal)
        x = residual(src, self_attention, self.norm1, self.dropout1, self.norm_first)
        return residual(x, self._ff_block, self.norm2, self.dropout2, self.norm_first)


class TransformerDecoderLayer(_Layer):
    """Self-attention, then attention to the encoder's output, then a feed-forward network."""

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
        tgt_is_causal: bool = False,
        memory_is_causal: bool = False,
    ) -> Tensor:
        self_attention = attend(self.self_attn, tgt_mask, tgt_key_padding_mask, tgt_is_causal)
        cross_attention = attend(
            self.multihead_attn, memory_mask, memory_key_padding_mask, memory_is_causal, memory
        )
        x = residual(tgt, self_attention, self.norm1, self.dropout1, self.norm_first)
        x = residual(x, cross_attention, self.norm2, self.dropout2, self.norm_first)
        return residual(x, self._ff_block, self.norm3, self.dropout3, self.norm_first)


class TransformerEncoder(Module):
    """Encoder layers, one after another.

    Options:
        encoder_layer: The layer to copy. All the copies start with its weights.
        num_layers: How many copies.
        norm: A last normalisation. Give one if the layers have norm_first=True.
        enable_nested_tensor, mask_check: Accepted and not used.
    """

    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Module | None = None,
        enable_nested_tensor: bool = True,
        mask_check: bool = True,
    ) -> None:
        self.layers = _copies(encoder_layer, num_layers)
        self.num_layers, self.norm = num_layers, norm

    def forward(
        self,
        src: Tensor,
        mask: Mask = None,
        src_key_padding_mask: Mask = None,
        is_causal: bool | None = None,
    ) -> Tensor:
        masks = {"src_mask": mask, "src_key_padding_mask": src_key_padding_mask}
        for layer in self.layers:
            src = layer(src, **masks, is_causal=bool(is_causal))
        return src if self.norm is None else self.norm(src)


class TransformerDecoder(Module):
    """Decoder layers, one after another. It takes the masks that `TransformerDecoderLayer` takes.

    Options:
        decoder_layer: The layer to copy. All the copies start with its weights.
        num_layers: How many copies.
        norm: A last normalisation. Give one if the layers have norm_first=True.
    """

    def __init__(self, decoder_layer: Module, num_layers: int, norm: Module | None = None) -> None:
        self.layers = _copies(decoder_layer, num_layers)
        self.num_layers, self.norm = num_layers, norm

    def forward(self, tgt: Tensor, memory: Tensor, *masks: Any, **named_masks: Any) -> Tensor:
        for layer in self.layers:
            tgt = layer(tgt, memory, *masks, **named_masks)
        return tgt if self.norm is None else self.norm(tgt)


def _copies(layer: Module, n: int) -> ModuleList:
    whole(0).check("num_layers", n)
    return ModuleList([copy.deepcopy(layer) for _ in range(n)])


class Transformer(Module):
    """An encoder and a decoder, as for translation. It takes embeddings, and not tokens.

    Options:
        d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps: Passed to each layer.
            See `TransformerEncoderLayer`.
        batch_first, norm_first, bias: Passed to each layer too.
        num_encoder_layers, num_decoder_layers: The depth of each half.
        custom_encoder, custom_decoder: A module to use in place of that half.
    """

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Any = "relu",
        custom_encoder: Any = None,
        custom_decoder: Any = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        **where: Any,
    ) -> None:
        def half(stack: type, layer: type, depth: int) -> Module:
            sizes = d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps
            norm = LayerNorm(d_model, layer_norm_eps, bias=bias, **where)
            return stack(layer(*sizes, batch_first, norm_first, bias, **where), depth, norm)

        self.encoder, self.decoder = custom_encoder, custom_decoder
        if custom_encoder is None:
            self.encoder = half(TransformerEncoder, TransformerEncoderLayer, num_encoder_layers)
        if custom_decoder is None:
            self.decoder = half(TransformerDecoder, TransformerDecoderLayer, num_decoder_layers)
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        for parameter in self.parameters():
            if parameter.ndim > 1:
                init.xavier_uniform_(parameter)

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Mask = None,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
        src_is_causal: bool | None = None,
        tgt_is_causal: bool | None = None,
        memory_is_causal: bool = False,
    ) -> Tensor:
        memory = self.encoder(src, src_mask, src_key_padding_mask, src_is_causal)
        masks = tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask
        return self.decoder(tgt, memory, *masks, tgt_is_causal, memory_is_causal)

    @staticmethod
    def generate_square_subsequent_mask(sz: int, device: Any = None, dtype: Any = None) -> Tensor:
        """The causal mask, which hides every later position.

        >>> Transformer.generate_square_subsequent_mask(2)
        tensor([[0., -inf],
                [0., 0.]])
        """
        return full((sz, sz), -math.inf, device=device, dtype=dtype).triu(1)
