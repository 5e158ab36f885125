"""`diagnose` and `summary` on recurrent networks and transformers."""

import inspect

import pytest

import scratchml as torch
from scratchml import nn
from scratchml.teach import diagnose, summary
from scratchml.teach.diagnosing import findings, sequence_findings

LOSS = nn.CrossEntropyLoss()


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


class Reader(nn.Module):
    """Classifies a sequence of tokens from its last step."""

    def __init__(self, layer, carry=None):
        self.tokens, self.layer, self.out = nn.Embedding(9, 8), layer, nn.Linear(8, 3)
        self.carry, self.state = carry, None

    def forward(self, x, state=None):
        y = self.layer(self.tokens(x), self.state if state is None else state)
        if isinstance(y, tuple):
            y, last = y
            self.state = self.carry and self.carry(last)
        return self.out(y[:, -1])


def report(model, steps=6, *state):
    return diagnose(model, LOSS, (torch.randint(9, (20, steps)), *state), torch.randint(3, (20,)))


def kinds(*arguments):
    return [finding.kind for finding in report(*arguments).findings]


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    "call",
    [
        "RNN(8, 8",
        "LSTM(8, 4, 2, bidirectional=True",
        "GRU(8, 8",
        "TransformerEncoderLayer(8, 2, 16",
    ],
)
def test_only_a_mixed_up_batch_first_is_found_in_a_fresh_model(call, first):
    model = Reader(eval(f"nn.{call}, batch_first={first})"))
    assert kinds(model) == ([] if first else ["batch_first mixed up"])


def test_a_recurrent_layer_is_one_row_with_the_right_gradients():
    model = Reader(nn.GRU(8, 8, 2, batch_first=True))
    x, y = torch.randint(9, (20, 6)), torch.randint(3, (20,))
    layers = diagnose(model, LOSS, x.tolist(), y).layers
    LOSS(model(x), y).backward()
    assert [layer[:2] for layer in layers] == [
        ("tokens (Embedding)", (20, 6, 8)),
        ("layer (GRU)", (20, 6, 8)),
        ("out (Linear)", (20, 3)),
    ]
    assert layers[1].weight_grad == pytest.approx(model.layer.weight_ih_l0.grad.norm().item())


def test_a_linear_layer_on_sequences_shows_its_own_shape():
    x = torch.randn(5, 4, 3)
    assert diagnose(nn.Linear(3, 3), nn.MSELoss(), x, x).layers[0].shape == (5, 4, 3)


def test_gradients_that_vanish_or_explode_through_time():
    model = Reader(nn.RNN(8, 8, batch_first=True))
    assert kinds(model, 80) == ["vanishing gradients through time"]
    every_step = diagnose(
        model.layer, lambda out, _: out[0].square().mean(), torch.randn(5, 80, 8), None
    )
    assert every_step.findings == []
    model.layer.nonlinearity = "relu"
    model.layer.weight_hh_l0.data = 1.5 * torch.eye(8)
    assert "exploding gradients through time" in kinds(model, 50)


def test_a_state_that_is_carried_without_detach():
    layer, found = nn.GRU(8, 8, batch_first=True), ["hidden state never detached"]
    assert kinds(Reader(layer, lambda h: h)) == found
    assert kinds(Reader(layer, lambda h: h.detach())) == []
    y, h = layer(torch.ones(20, 2, 8))
    assert kinds(Reader(layer), 6, h) == []  # an encoder's state, in the same batch
    y.sum().backward()
    assert kinds(Reader(layer), 6, h) == found and kinds(Reader(layer), 6, h.detach()) == []


def test_an_error_becomes_a_finding_only_if_one_explains_it():
    model = Reader(nn.GRU(8, 8))
    assert kinds(model, 6, torch.zeros(1, 20, 8)) == ["batch_first mixed up"]
    model.tokens = nn.Embedding(8, 8)
    assert "layer tokens (Embedding) of Reader: Token 8" in " ".join(str(report(model)).split())
    with pytest.raises(RuntimeError, match="input_size"):
        report(Reader(nn.GRU(5, 8, batch_first=True)))


def test_summary_counts_each_parameter_once_and_changes_nothing():
    model = Reader(nn.TransformerEncoderLayer(8, 2, 16, batch_first=True))
    model.out, model.spare = nn.Linear(8, 9), nn.Linear(1, 1).requires_grad_(False)
    model.out.weight, model.scale = model.tokens.weight, nn.Parameter(torch.ones(5))
    table = summary(model, [[1, 2, 3]])
    assert table.layers[:2] == [
        ("tokens (Embedding)", (1, 3, 8), 72),
        ("layer.self_attn (MultiheadAttention)", (1, 3, 8), 288),
    ]
    assert table.layers[-3:] == [
        ("out (Linear)", (1, 9), 9),
        ("Reader", (1, 9), 5),
        ("spare (Linear)", None, 2),
    ]
    assert table.parameters == table.trainable + 2 == sum(p.numel() for p in model.parameters())
    assert model.training and str(table).isascii()


@pytest.mark.parametrize("module", [findings, sequence_findings])
def test_findings_can_be_printed_in_any_code_page(module):
    assert inspect.getsource(module).isascii()
