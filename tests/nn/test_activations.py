"""Activations and dropout against torch, bit for bit where they are random."""

import numpy as np
import pytest
import torch

import scratchml
from tests.torch_oracle import assert_same, check_against_differences, check_against_torch


@pytest.mark.parametrize(
    "call",
    ["GELU()", "GELU('tanh')", "SiLU()", "SiLU(True)", "ELU()", "ELU(0.5, True)", "SELU()",
     "SELU(True)", "Softplus()", "Softplus(2, 3)", "Dropout2d(0.0)"],
)  # fmt: skip
def test_an_activation_matches_torch_and_finite_differences(call):
    def layer(T, x):
        return eval(f"T.nn.{call}")(x * 1)

    x = np.append(np.linspace(-6, 6, 12), [-200, -30, 30, 200]).reshape(2, 2, 2, 2)
    for dtype in (np.float32, np.float64):
        check_against_torch(layer, x.astype(dtype), name=False)
    check_against_differences(layer, x)
    assert repr(eval(f"scratchml.nn.{call}")) == repr(eval(f"torch.nn.{call}"))


def test_gelu_in_blocks_on_a_transposed_table():
    x = np.random.default_rng(0).normal(0, 2, (300, 200)).astype(np.float32)
    check_against_torch(lambda T, x: T.nn.functional.gelu(x.T), x)


@pytest.mark.parametrize(
    "call",
    ["dropout(x, 0.3)", "dropout(x.transpose(0, 2), 0.1)", "dropout(x[:, 1:, ::2].double())",
     "dropout(x, 1)", "dropout(x * 1, 0.7, inplace=True)", "dropout2d(x, 0.4)",
     "dropout(F.max_pool2d(x, 2))", "dropout(F.max_pool2d(x, 2).flatten(1))"],
)  # fmt: skip
def test_dropout_masks_are_torchs_bit_for_bit(call, on_cpu):
    results = []
    for T in (scratchml, torch):
        T.manual_seed(1)
        names = {"F": T.nn.functional, "x": T.rand(5, 3, 4, 6)}
        results.append([eval(f"F.{call}", names).tolist(), T.rand(2).tolist()])
    assert results[0] == results[1]


def test_a_seeded_script_with_dropout_has_torchs_weights_and_losses(on_cpu):
    starts, runs = [], []
    for T in (scratchml, torch):
        T.manual_seed(0)
        nn, data = T.nn, T.utils.data
        model = nn.Sequential(
            *(nn.Conv2d(1, 4, 3), nn.Dropout2d(0.2), nn.ReLU(), nn.Dropout(0.1), nn.Flatten()),
            *(nn.Linear(64, 30), nn.ReLU(), nn.Dropout(), nn.Linear(30, 3)),
        )
        nn.init.xavier_uniform_(model[5].weight)
        starts.append([p.tolist() for p in model.parameters()])
        rows = data.TensorDataset(T.rand(40, 1, 6, 6), T.randint(3, (40,)))
        optimizer, losses = T.optim.Adam(model.parameters()), []
        for _ in range(4):
            for x, y in data.DataLoader(rows, 8, shuffle=True):
                optimizer.zero_grad()
                losses.append(nn.functional.cross_entropy(model(x), y))
                losses[-1].backward()
                optimizer.step()
        runs.append(losses)
    assert starts[0] == starts[1]
    assert_same(*runs)
