"""Losses against torch and finite differences, and the mistakes that they refuse."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scratchml as torch
from scratchml import nn
from scratchml.nn import functional as F
from tests.torch_oracle import check_against_differences, check_against_torch, values

# z and t are scores of shape (4, 3), y is four labels, and w is a weight for each class.
CALLS = [
    ("CrossEntropyLoss", "", "z, y"),
    ("CrossEntropyLoss", "w", "z, y"),
    ("CrossEntropyLoss", "ignore_index=2", "z, y"),
    ("CrossEntropyLoss", "w", "z, T.where(y == 2, -100, y)"),
    ("CrossEntropyLoss", "", "z[0], y[0]"),
    ("CrossEntropyLoss", "", "z.T[None], y[None]"),
    ("CrossEntropyLoss", "w", "z, t.softmax(1)"),
    ("CrossEntropyLoss", "label_smoothing=0.1", "z, t.softmax(1)"),
    ("CrossEntropyLoss", "w, label_smoothing=0.2, ignore_index=1", "z, y"),
    ("NLLLoss", "", "z.log_softmax(1), y"),
    ("NLLLoss", "w, ignore_index=0", "z, y"),
    ("MSELoss", "", "z, t"),
    ("L1Loss", "", "z, t"),
    ("SmoothL1Loss", "beta=0.7", "z, t"),
    ("CosineEmbeddingLoss", "-0.2", "z, t, T.tensor([1, -1, -1, 1])"),
    ("MSELoss", "size_average=False", "z, t"),
    ("NLLLoss", "reduce=False", "z, y"),
    ("BCELoss", "", "z.sigmoid(), t.sigmoid()"),
    ("BCELoss", "w", "z.sigmoid(), t.sigmoid()"),
    ("BCEWithLogitsLoss", "", "z, t.sigmoid()"),
    ("BCEWithLogitsLoss", "w, pos_weight=2 * w", "z, t.sigmoid()"),
]


@pytest.mark.filterwarnings("ignore:size_average")
@pytest.mark.parametrize("reduction", ["mean", "sum", "none"])
@pytest.mark.parametrize(("name", "options", "arguments"), CALLS)
def test_loss_matches_torch_and_finite_differences(name, options, arguments, reduction):
    def loss(T, z, t, y):
        code = f"T.nn.{name}({options}{',' * bool(options)} reduction={reduction!r})({arguments})"
        return eval(code, {"T": T, "z": z, "t": t, "y": y, "w": T.tensor([1, 2, 0.5]).to(z.dtype)})

    (z, t), y = np.random.default_rng(0).normal(size=(2, 4, 3)), np.array([2, 0, 1, 2])
    is_plain = arguments in ("z, y", "z, t") and "smoothing" not in options
    check_against_torch(loss, z.astype("f4"), t.astype("f4"), y, name=is_plain)
    check_against_differences(loss, z, t, y)


def test_cross_entropy_with_huge_logits():
    logits = torch.tensor([[2000.0, 0.0, -2000.0], [-3000.0, -3000.0, -5000.0]], requires_grad=True)
    loss = F.cross_entropy(logits, torch.tensor([1, 0]))
    loss.backward()
    assert_allclose(loss.item(), (2000 + np.log(2)) / 2, rtol=1e-6)
    assert_allclose(values(logits.grad), [[0.5, -0.5, 0], [-0.25, 0.25, 0]], atol=1e-6)


def test_certain_answers_have_finite_losses_and_gradients():
    y = np.float32([0, 1, 0, 1])
    bce, with_logits = "binary_cross_entropy", "binary_cross_entropy_with_logits"
    for name, x in [(bce, [0, 0, 1, 1]), (with_logits, [-1e4, -1e4, 1e4, 1e4])]:
        check_against_torch(
            lambda T, x, name=name: getattr(T.nn.functional, name)(x, T.tensor(y)), np.float32(x)
        )
    masked = np.float32([[0, -np.inf, 1]])
    check_against_torch(lambda T, z: T.nn.functional.cross_entropy(z, T.tensor([0])), masked)


@pytest.mark.parametrize("loss", [nn.MSELoss, nn.L1Loss, nn.BCELoss, nn.BCEWithLogitsLoss])
def test_a_column_against_a_flat_target_raises(loss):
    target = torch.tensor([2.0, 5.0, 9.0, 4.0])
    for pair in [(target[:, None], target), (target, target[:, None])]:
        with pytest.raises(ValueError, match="shape.*view_as"):
            loss()(*pair)


@pytest.mark.parametrize("loss", [F.cross_entropy, F.nll_loss])
@pytest.mark.parametrize("label", [-1, 4])
def test_a_label_out_of_range_raises(loss, label):
    with pytest.raises(IndexError, match=f"Target {label} .* from 0 to 3"):
        loss(torch.zeros(2, 4), torch.tensor([1, label]))


@pytest.mark.parametrize(
    ("target", "remedy"), [([0.0, 1.0], r"\.long\(\)"), ([[0], [1]], "squeeze"), ([0], "each row")]
)
def test_a_misshapen_target_names_the_remedy(target, remedy):
    with pytest.raises((RuntimeError, ValueError), match=remedy):
        F.cross_entropy(torch.zeros(2, 3), torch.tensor(target))


def test_bce_refuses_raw_scores():
    with pytest.raises(RuntimeError, match="BCEWithLogitsLoss"):
        nn.BCELoss()(torch.tensor([1.5]), torch.ones(1))


def test_softmax_before_cross_entropy_warns_once_and_computes_the_same():
    z, y, loss = torch.eye(2, requires_grad=True), torch.tensor([0, 1]), nn.CrossEntropyLoss()
    with pytest.warns(UserWarning, match="Remove the model's final Softmax") as caught:
        losses = [loss(nn.Softmax(dim=1)(z), y).item() for _ in range(3)]
    assert len(caught) == 1 and losses == [loss(z.softmax(1).detach(), y).item()] * 3


def test_one_hot():
    check_against_torch(lambda T, y: T.nn.functional.one_hot(y), np.array([[2, 0], [1, 1]]))
    with pytest.raises(RuntimeError, match="num_classes"):
        F.one_hot(torch.tensor([3]), 3)


@pytest.mark.parametrize("name", ["mse_loss", "l1_loss"])
@pytest.mark.parametrize("shapes", [((4, 3), (3,)), ((1, 3), (3,)), ((3,), ()), ((1,), (3,))])
def test_repeating_only_one_side_warns_and_computes_as_torch_does(name, shapes):
    arrays = [np.random.default_rng(i).normal(size=shape) for i, shape in enumerate(shapes)]
    with pytest.warns(UserWarning) as caught:
        check_against_torch(lambda T, *xs: getattr(T.nn.functional, name)(*xs), *arrays)
    assert "view_as" in str(caught[0].message)
