"""Embeddings, recurrent layers and packing, against torch and finite differences."""

import tracemalloc

import numpy as np
import pytest
import torch

import scratchml
from scratchml import nn
from scratchml.nn.utils import rnn
from tests.nn.twins import check_twins, follow_torch
from tests.torch_oracle import check_against_torch


def as_state(kind, h, c):
    return (h, c) if "LSTM" in kind else h


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", ["RNN", "LSTM", "GRU"])
def test_random_layers_match_torch(kind, seed):
    rng = np.random.default_rng([seed, len(kind)])
    steps, batch, features, hidden, layers = rng.integers(1, [6, 5, 4, 4, 4]).tolist()
    flags = ["bias", "batch_first", "bidirectional"]
    options = dict(zip(flags, (rng.random(3) < [0.7, 0.5, 0.6]).tolist()))
    if kind == "RNN":
        options["nonlinearity"] = ["tanh", "relu"][seed // 4]
    form = ["batch", "one", "packed", "no state"][seed % 4]
    lengths, first = rng.integers(1, steps + 1, batch).tolist(), options["batch_first"]

    def run(T, layer, x, h, c):
        if form == "one":
            return layer(x[:, 0], as_state(kind, h[:, 0], c[:, 0]))
        x, state = x.transpose(0, 1) if first else x, as_state(kind, h, c)
        if form != "packed":
            return layer(x, state if form == "batch" else None)
        y, state = layer(T.nn.utils.rnn.pack_padded_sequence(x, lengths, first, False), state)
        return T.nn.utils.rnn.pad_packed_sequence(y, first, -1.0, steps + 1)[0], state

    state = (layers * (1 + options["bidirectional"]), batch, hidden)
    call = f"{kind}({features}, {hidden}, {layers}, **{options})"
    check_twins(call, run, (steps, batch, features), state, state)


@pytest.mark.parametrize("batch", [(), (2,)])
@pytest.mark.parametrize(
    "call", ["RNNCell(3, 2)", "RNNCell(3, 2, False, 'relu')", "LSTMCell(3, 2)", "GRUCell(3, 2)"]
)
def test_cells_match_torch(call, batch):
    def run(T, cell, x, h, c):
        return cell(x, cell(x, as_state(call, h, c))), cell(x)

    check_twins(call, run, (*batch, 3), (*batch, 2), (*batch, 2))


@pytest.mark.parametrize("call", ["Embedding(5, 3)", "Embedding(5, 4, padding_idx=-1)"])
def test_embeddings_match_torch(call):
    tokens = [[4, 0, 0], [2, 4, 0]] if "padding" in call else [[1, 1], [3, 4]]
    check_twins(
        call,
        lambda T, table: (table(T.tensor(tokens).T), table(T.tensor(2).int())),
        differences="padding" not in call,
    )
    frozen = nn.Embedding.from_pretrained(scratchml.eye(3))
    assert frozen(scratchml.tensor([1])).tolist() == [[0, 1, 0]] and not frozen.weight.requires_grad


@pytest.mark.parametrize("lengths", [(3, 2, 2), (1, 3, 1, 3)])
def test_padding_and_packing_match_torch(lengths):
    def pack(T, *xs):
        packed = T.nn.utils.rnn.pack_sequence(list(xs), enforce_sorted=len(xs) == 3)
        return (*(part for part in packed if part is not None), *unpack(T, packed))

    def unpack(T, packed):
        return T.nn.utils.rnn.pad_packed_sequence(packed)

    arrays = [np.random.default_rng(n).normal(size=(n, 2)) for n in lengths]
    check_against_torch(pack, *arrays, name=False)
    check_against_torch(
        lambda T, *xs: T.nn.utils.rnn.pad_sequence(xs, True, 7), *arrays, name=False
    )


@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_a_seeded_network_with_dropout_follows_torch_and_samples_its_text(kind, on_cpu):
    def build(T, vocabulary):
        layers = T.nn.ModuleList(
            [
                T.nn.Embedding(vocabulary, 8),
                getattr(T.nn, kind)(8, 16, 2, batch_first=True, dropout=0.2),
                T.nn.Dropout(0.1),
                T.nn.Linear(16, vocabulary),
            ]
        )
        return layers, lambda x: layers[3](layers[2](layers[1](layers[0](x))[0]))

    follow_torch(build)


def test_memory_is_linear_in_the_length(on_cpu):
    layer, peaks = nn.LSTM(8, 8), []
    for steps in (100, 400):
        tracemalloc.start()
        layer(scratchml.ones(steps, 8, 8))[0].sum().backward()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 4.5 * peaks[0]


def test_edits_after_the_forward_pass_are_harmless_or_refused():
    layer, x, h = nn.GRU(2, 2), scratchml.ones(3, 1, 2), scratchml.ones(1, 1, 2)
    (expected,) = scratchml.autograd.grad(layer(x, h)[0].relu().sum(), layer.weight_hh_l0)
    y = layer(x, h)[0].relu_()
    h.zero_()
    y.sum().backward(retain_graph=True)
    assert layer.weight_hh_l0.grad.equal(expected)
    layer.weight_hh_l0.detach().zero_()
    with pytest.raises(RuntimeError, match="inplace"):
        y.sum().backward()


@pytest.mark.parametrize(
    ("call", "message"),
    [("nn.LSTM(2, 4)(x)", "In LSTM: .*input_size = 2"), ("nn.GRU(3, 4)(x[None])", "must be .steps"),
     ("nn.RNN(3, 4)(x.double())", r"\.float\(\)"), ("nn.LSTM(3, 3)(x, x[:1])", r"pair \(h, c\)"),
     ("nn.GRU(3, 3, batch_first=True)(x, x[:1])", r"shape \(1, 5, 3\).*batch_first"),
     ("nn.RNN(3, 3)(x[:0])", "no steps"), ("nn.LSTM(3, 4, proj_size=2)", "LSTM.. has no option"),
     ("nn.GRUCell(3, 4)(x)", "In GRUCell: .*batch, features"), ("nn.Embedding(4, 2)(x)", "long"),
     ("nn.Embedding(4, 2)(x.long() * 4)", "In Embedding: Token 4 .* 0 to 3"),
     ("nn.Embedding(4, 2)(-x.long())", "Token -1"),
     ("rnn.pack_padded_sequence(x, [1, 2])", "enforce_sorted=False"),
     ("rnn.pack_padded_sequence(x, [6, 2])", "batch_first"),
     ("rnn.pack_padded_sequence(x, [1, 0])", "greater than 0")],
)  # fmt: skip
def test_a_mistake_names_the_layer_and_the_fix(call, message):
    with pytest.raises((RuntimeError, ValueError, IndexError, TypeError), match=message):
        eval(call, {"nn": nn, "rnn": rnn, "x": scratchml.ones(5, 2, 3)})


def test_clipping_matches_torch():
    grads = []
    for T in (scratchml, torch):
        w = T.ones(2, requires_grad=True)
        w.grad = T.tensor([3.0, -4.0])
        length = T.nn.utils.clip_grad_norm_([w], 2.5).item()
        T.nn.utils.clip_grad_value_(w, 1.75)
        grads.append([length, *w.grad.tolist()])
    assert grads[0] == pytest.approx(grads[1])
