"""`diagnose` names the cause of each failure, and is silent on the mended form."""

import copy

import numpy as np
import pytest

import scratchml as torch
from scratchml import diagnose, nn
from scratchml.datasets import load_digits, load_wine
from scratchml.nn import functional as F

CROSS_ENTROPY = nn.CrossEntropyLoss()
pytestmark = pytest.mark.filterwarnings("ignore:Cross-entropy applies")


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def kinds(model, x, y, loss_fn=CROSS_ENTROPY):
    return [finding.kind for finding in diagnose(model, loss_fn, x, y).findings]


def train(model, x, y, steps, loss_fn=CROSS_ENTROPY, optimizer=torch.optim.SGD, lr=0.01):
    optimizer = optimizer(model.parameters(), lr=lr)
    for _ in range(steps):
        rows = torch.randperm(len(x))[:16]
        optimizer.zero_grad()
        loss_fn(model(x[rows]), y[rows]).backward()
        optimizer.step()
    return model


def standardised(x):
    return (x - x.mean(0)) / x.std(0)


def digits():
    X, y = load_digits(return_X_y=True)
    return torch.FloatTensor(X[:200] / 16), torch.tensor(y[:200])


def stack(activation, depth, std=None):
    layers = [nn.Linear(64, 64) for _ in range(depth)]
    for layer in layers if std else []:
        nn.init.normal_(layer.weight, 0, std)
    return nn.Sequential(
        *(part for layer in layers for part in (layer, activation())), nn.Linear(64, 10)
    )


class Wine(nn.Module):
    def __init__(self):
        self.hidden, self.out = nn.Linear(13, 96), nn.Linear(96, 2)

    def forward(self, x):
        return F.log_softmax(self.out(F.relu(self.hidden(x))), dim=1)


def test_the_wine_network_that_never_learns():
    X, y = load_wine(return_X_y=True)
    x, y = torch.FloatTensor(X[:130]), torch.tensor(y[:130])
    assert kinds(Wine(), x, y) == ["unscaled inputs"]
    assert kinds(train(Wine(), x, y, 300), x, y) == ["unscaled inputs", "dead units"]
    x = standardised(x)
    assert kinds(Wine(), x, y) == kinds(train(Wine(), x, y, 300), x, y) == []


def test_the_cnn_that_feeds_a_softmax_to_cross_entropy():
    def cnn(*end):
        start = (
            nn.Conv2d(1, 6, 3),
            nn.ReLU(),
            nn.BatchNorm2d(6),
            nn.Conv2d(6, 8, 3, 2),
            nn.Flatten(),
        )
        return nn.Sequential(*start, nn.Linear(32, 30), nn.Dropout(0.2), *end)

    x, y = digits()
    x = x.view(-1, 1, 8, 8)
    broken = cnn(nn.Linear(30, 10), nn.Softmax(dim=-1))
    assert kinds(broken, x, y) == [
        "softmax before cross-entropy",
        "linear layers with nothing between them",
    ]
    assert "below 1.461" in diagnose(broken, CROSS_ENTROPY, x, y).findings[0].evidence
    mended = cnn(nn.ReLU(), nn.Linear(30, 10))
    assert kinds(mended, x, y) == kinds(train(mended, x, y, 60, lr=0.1).eval(), x, y) == []


def test_the_regression_that_reaches_nan_on_prices():
    prices = 800 + 20 * torch.rand(20, 4)
    prices[:, 2] *= 1500  # the number of shares traded
    x, y, mse = prices[:, :3], prices[:, 3:], nn.MSELoss()
    assert kinds(nn.Linear(3, 1), x, y, mse) == ["unscaled inputs"]
    report = diagnose(train(nn.Linear(3, 1), x, y, 20, mse, lr=1e-5), mse, x, y)
    assert [finding.kind for finding in report.findings] == ["unscaled inputs", "NaN"]
    assert "earlier update diverged" in report.findings[1].evidence
    x, y = standardised(x), standardised(y)
    assert kinds(train(nn.Linear(3, 1), x, y, 20, mse), x, y, mse) == []


@pytest.mark.parametrize(
    ("activation", "depth", "std", "kind"),
    [(nn.Sigmoid, 8, None, "vanishing gradients"), (nn.ReLU, 6, 1, "exploding gradients"),
     (nn.ReLU, 5, 1, "exploding gradients"), (nn.Tanh, 1, 5, "saturated units")],
)  # fmt: skip
def test_bad_depth_or_bad_starting_weights(activation, depth, std, kind):
    assert kinds(stack(activation, depth, std), *digits()) == [kind]


@pytest.mark.parametrize(
    "activation", [nn.ReLU, nn.Tanh, nn.Sigmoid, lambda: nn.ReLU(inplace=True)]
)
def test_healthy_networks_have_no_findings_fresh_or_trained(activation, on_cpu):
    model, (x, y) = stack(activation, 3), digits()
    assert kinds(model, x, y) == []
    assert kinds(train(model, x, y, 300, optimizer=torch.optim.Adam), x, y) == []


def test_the_first_operation_to_give_nan_is_named():
    model, x = nn.Linear(2, 2), torch.randn(30, 2)
    for loss_fn, inputs, cause in [
        (lambda out, y: (out.log() * 2).mean(), x, r"log() is the first operation to give NaN"),
        (lambda out, y: (out * 0).sqrt().mean(), x, "the gradient of sqrt()"),
        (nn.MSELoss(), x * torch.tensor([1, np.nan]), "the inputs themselves"),
    ]:
        (finding,) = diagnose(model, loss_fn, inputs, x).findings
        assert cause in f"{finding.cause} {finding.evidence}"


def test_the_table_is_right_and_nothing_is_changed():
    model = nn.Sequential(
        nn.Linear(64, 8), nn.BatchNorm1d(8), nn.ReLU(), nn.Dropout(), nn.Linear(8, 10)
    )
    x, y = digits()
    train(model, x, y, 1)
    before = copy.deepcopy((model.state_dict(), [p.grad for p in model.parameters()]))
    random_state = torch.get_rng_state()
    with torch.no_grad():
        report = diagnose(model, CROSS_ENTROPY, x.numpy().astype(float), y.tolist())
    assert all(t.equal(before[0][name]) for name, t in model.state_dict().items())
    assert all(p.grad.equal(grad) for p, grad in zip(model.parameters(), before[1]))
    assert torch.get_rng_state().equal(random_state)

    model.zero_grad()
    (loss := CROSS_ENTROPY(model(x), y)).backward()
    assert [layer.name for layer in report.layers] == [
        f"{i} ({type(m).__name__})" for i, m in enumerate(model)
    ]
    assert report.loss == pytest.approx(loss.item()) and report.layers[0].shape == (200, 8)
    assert report.layers[0].weight_grad == pytest.approx(model[0].weight.grad.norm().item())
    assert str(report).endswith("No findings.")


class ByHand(nn.Module):
    def __init__(self, formula):
        self.formula, self.b = formula, nn.Parameter(torch.zeros(64))
        self.w, self.v = (nn.Parameter(0.1 * torch.randn(n, 64)) for n in (64, 10))

    def forward(self, x):
        return self.formula(x, self.w, self.b) @ self.v.T


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (lambda x, w, b: x @ w + b, ["linear layers with nothing between them"]),
        (lambda x, w, b: F.dropout(x @ w.t()), ["linear layers with nothing between them"]),
        (lambda x, w, b: (x @ w + b - 50).relu_(), ["dead units"]),
        (lambda x, w, b: (x @ w - 50).clamp(min=0), ["dead units"]),
        (lambda x, w, b: (255 * x @ w.T).relu(), ["unscaled inputs"]),
        (lambda x, w, b: (x @ w + b).relu(), []),
        (lambda x, w, b: (x @ w) * (x @ w).sigmoid(), []),
    ],
)
def test_layers_written_by_hand_are_understood(formula, expected):
    assert kinds(ByHand(formula), *digits()) == expected


def test_saturation_is_seen_through_pooling_in_a_frozen_model():
    model = nn.Sequential(
        nn.Conv2d(1, 8, 3), nn.Tanh(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(72, 10)
    )
    nn.init.normal_(model[0].weight, 0, 50)
    x, y = digits()
    assert kinds(model.eval().requires_grad_(False), x.view(-1, 1, 8, 8), y) == ["saturated units"]


def test_a_network_that_saturates_by_learning_is_healthy():
    X, y = load_wine(return_X_y=True)
    x, y = standardised(torch.FloatTensor(X[:130])), torch.tensor(y[:130])
    model = nn.Sequential(nn.Linear(13, 16), nn.Tanh(), nn.Linear(16, 2))
    train(model, x, y, 100, optimizer=torch.optim.Adam, lr=0.3)
    assert (model[:2](x).abs() > 0.98).float().mean() > 0.7 and kinds(model, x, y) == []


def test_one_rare_value_does_not_make_the_inputs_unscaled():
    x, y = digits()
    x[0, 0] = 500
    assert kinds(stack(nn.ReLU, 1), x, y) == []


def test_only_the_last_layer_may_start_at_zero():
    model = stack(nn.Tanh, 1)
    nn.init.zeros_(model[2].weight)
    assert kinds(model, *digits()) == []
    nn.init.zeros_(model[0].weight)
    assert kinds(model, *digits()) == ["equal weights"]


def test_the_log_of_a_softmax_is_blamed():
    def by_hand(scores, y):
        return -(F.one_hot(y, 10) * (999 * scores).softmax(1).log()).sum(1).mean()

    (finding,) = diagnose(nn.Linear(64, 10), by_hand, *digits()).findings
    assert "log() reached infinity" in finding.evidence and "log_softmax" in finding.remedy
