"""Attention and the transformer, against torch and finite differences."""

import numpy as np
import pytest

import scratchml
from scratchml import nn
from tests.nn.twins import check_twins, follow_torch
from tests.torch_oracle import check_against_differences, check_against_torch

pytestmark = pytest.mark.filterwarnings("ignore:.*(nested_tensor|mismatched)")


@pytest.mark.parametrize("batch", [(), (2,), (2, 3)])
@pytest.mark.parametrize(
    "options", ["", "is_causal=True, scale=0.3", "m", "m > 0", "m.masked_fill(m <= 0, -T.inf)"]
)
def test_attention_matches_torch_and_finite_differences(batch, options):
    def attention(T, q, k, v, m):
        call = f"T.nn.functional.scaled_dot_product_attention(q, k, v, {options})"
        return eval(call, {"T": T, "q": q, "k": k, "v": v, "m": m})

    rng = np.random.default_rng(len(batch))
    arrays = [rng.normal(size=(*batch, *shape)) for shape in [(3, 2), (4, 2), (4, 2)]]
    arrays.append(rng.normal(size=(3, 4)))
    arrays[-1][1] = -1  # as a mask, this hides every key from one query
    for dtype in (np.float32, np.float64):
        check_against_torch(attention, *(a.astype(dtype) for a in arrays), name=False)
    if len(batch) < 2:
        check_against_differences(attention, *arrays)


@pytest.mark.parametrize("seed", range(16))
def test_random_multihead_attention_matches_torch(seed):
    rng = np.random.default_rng(seed)
    queries, keys, batch, heads, d = rng.integers(1, 4, 5).tolist()
    bias, first, is_self, need, average, padded = (rng.random(6) < 0.5).tolist()
    width, keys, is_single = heads * d, queries if is_self else keys, seed % 5 == 0
    batch, (kdim, vdim) = (
        1 if is_single else batch,
        (width, width) if is_self or seed % 2 else (5, 7),
    )
    hidden = rng.random((batch * heads, queries, keys)) < 0.4
    padding = rng.random((batch, keys)) < 0.4
    hidden[..., 0] = padding[:, 0] = False
    mask = [None, hidden, hidden[0], rng.normal(size=(queries, keys))][seed % 4]

    def run(T, layer, *xs):
        xs = [x[:, 0] if is_single else x.transpose(0, 1) if first else x for x in xs]
        m = None if mask is None else T.tensor(mask)
        m = m.to(xs[0].dtype) if seed % 4 == 3 else m
        pad = T.tensor(padding[0] if is_single else padding) if padded else None
        return layer(*(xs[:1] * 3 if is_self else xs), pad, need, m, average)

    call = f"MultiheadAttention({width}, {heads}, 0, {bias}, {kdim=}, {vdim=}, batch_first={first})"
    check_twins(call, run, (queries, batch, width), (keys, batch, kdim), (keys, batch, vdim))


@pytest.mark.parametrize("need_weights", [False, True])
def test_a_sequence_that_is_all_padding(need_weights):
    def run(T, x):
        T.manual_seed(0)
        padding = T.tensor([[False, True, False], [True] * 3])
        return T.nn.MultiheadAttention(4, 2)(x, x, x, padding, need_weights)[0].detach()

    x = np.random.default_rng(0).normal(size=(3, 2, 4)).astype(np.float32)
    check_against_torch(run, x, name=False)


@pytest.mark.parametrize(
    "options", ["", "'gelu', norm_first=True, batch_first=True", "T.nn.functional.silu, bias=False"]
)
def test_a_transformer_matches_torch(options):
    def run(T, model, src, tgt):
        if model.batch_first:
            src, tgt = src.transpose(0, 1), tgt.transpose(0, 1)
        padding = T.tensor([[False] * 4, [False, False, True, True]])
        causal = model.generate_square_subsequent_mask(3, dtype=src.dtype)
        masks = {"src_key_padding_mask": padding, "memory_key_padding_mask": padding}
        return model(src, tgt, tgt_mask=causal, **masks)

    check_twins(f"Transformer(6, 2, 2, 2, 5, 0.0, {options})", run, (4, 2, 6), (3, 2, 6))


@pytest.mark.parametrize("norm_first", [False, True])
def test_a_seeded_transformer_with_dropout_follows_torch_and_samples_its_text(norm_first, on_cpu):
    def build(T, vocabulary):
        tokens, places = T.nn.Embedding(vocabulary, 16), T.nn.Embedding(8, 16)
        layer = T.nn.TransformerEncoderLayer(16, 2, 24, 0.1, "gelu", 1e-5, True, norm_first)
        blocks, head = T.nn.TransformerEncoder(layer, 2), T.nn.Linear(16, vocabulary)

        def scores_of(x):
            mask = T.nn.Transformer.generate_square_subsequent_mask(x.shape[1])
            return head(blocks(tokens(x) + places(T.arange(x.shape[1])), mask, is_causal=True))

        return T.nn.ModuleList([tokens, places, blocks, head]), scores_of

    follow_torch(build)


@pytest.mark.parametrize(
    ("call", "message"),
    [("nn.MultiheadAttention(4, 3)", "divisible"), ("mha(x, x[:, :1], x[:, :1])", "batch_first"),
     ("mha(x, x, x, x[..., 0] > 0)", r"key_padding_mask has shape \(3, 2\).*\(2, 3\)"),
     ("mha(x, x, x, attn_mask=x[0].long())", "boolean or floating"),
     ("nn.TransformerEncoderLayer(8, 2, 4)(x)", r"In layer self_attn \(MultiheadAttention\)"),
     ("sdpa(x, x[..., :2], x)", "their shapes"), ("sdpa(x, x, x, x[0] > 0)", "does not fit")],
)  # fmt: skip
def test_a_mistake_names_the_layer_and_the_fix(call, message):
    names = {"nn": nn, "mha": nn.MultiheadAttention(4, 2), "x": scratchml.ones(3, 2, 4)}
    with pytest.raises((RuntimeError, ValueError), match=message):
        eval(call, names | {"sdpa": nn.functional.scaled_dot_product_attention})


def test_a_decoder_keeps_an_activation_that_is_a_module():
    """torch's copies of a decoder layer fall back to ReLU."""
    decoder = nn.TransformerDecoder(nn.TransformerDecoderLayer(2, 1, 2, activation=nn.GELU()), 2)
    assert all(isinstance(layer.activation, nn.GELU) for layer in decoder.layers)
