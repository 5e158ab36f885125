"""In-place edits and views: the same values and gradients as torch, or an error."""

import numpy as np
import pytest

import scratchml as torch
from tests.torch_oracle import check_against_differences, check_against_torch

# Each edits h, a (3, 4) result of x, using the leaf w of shape (4,).
EDITS = [
    "h += w", "h -= 2", "h *= w", "h /= 2 + w * w", "h.add_(w, alpha=3)", "h.relu_()", "h.zero_()",
    "h.copy_(w)", "h.fill_(2)", "h.clamp_(0, 1)", "h[0] = w", "h[1] += w", "h[:, 1] = 0",
    "h[1][2] = w[0]", "h[h > 0] = 0", "h[h > 0] *= 2", "h[[0, 2]] = w", "h[[0, 1], [1, 1]] = w[:2]",
    "h.T[1].mul_(w[:3])", "h.view(-1)[5:9] *= w", "h[0] = h[1]", "h[:1] = w[None, None]",
    "row = h[1]; h *= w; h = row", "row = h[1]; h.T[2] = w[1:]; h = row * 1",
    "h = T.zeros(3, 4, dtype=x.dtype); row = h[0]; h[0] = w; h = row + x",
    "h = T.zeros(3, 4, dtype=x.dtype); h += x; h[2] -= w",
    "h.scatter_(1, T.tensor([[0], [3], [1]]), w[:3, None])",
    "y = h * 2; h += 1; h = h + y",
]  # fmt: skip


@pytest.mark.parametrize("code", EDITS)
def test_an_edit_inside_a_graph_matches_torch(code):
    def edited(T, x, w):
        names = {"T": T, "x": x, "w": w, "h": x * 1.5}
        exec(code, names)
        return names["h"]

    rng = np.random.default_rng(0)
    x, w = rng.normal(size=(3, 4)), rng.normal(size=4)
    check_against_torch(edited, x.astype(np.float32), w.astype(np.float32), name=False)
    check_against_differences(edited, x, w)


def test_an_edit_that_reads_its_own_target_has_the_right_gradient():
    def squared(T, x):
        h = x * 1
        h *= h
        h[[0, 0]] = x[1:]  # the last write wins
        return h

    check_against_differences(squared, np.array([1.0, 2.0, 3.0]))


@pytest.mark.parametrize(
    "edit",
    ["x += 10", "x[0, 0] = 5", "x.T.mul_(2)", "x.view(-1).zero_()", "x.data.add_(1)",
     "x.detach().normal_()", "x[x > 1] = 0"],
)  # fmt: skip
def test_editing_a_value_that_backward_needs_raises(edit):
    x, w = torch.tensor([[1.0, 2.0]]), torch.tensor([[3.0], [4.0]], requires_grad=True)
    loss = (x @ w).sum()
    exec(edit)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_editing_an_index_after_use_leaves_the_gradient_right():
    x, index = torch.zeros(1, 3, requires_grad=True), torch.tensor([2])
    loss = x[:, index].sum() + x.gather(1, index[None]).sum()
    loss = loss + torch.nn.functional.nll_loss(x, index)
    index.zero_()
    loss.backward()
    assert x.grad.tolist() == [[0, 0, 1]]


def test_views_write_through():
    x = torch.zeros(2, 3)
    x[0].add_(1)
    x.view(-1)[4] = 5
    x.t()[2] *= 3
    x.unsqueeze(0).data[0, 1, 0].fill_(7)
    assert x.tolist() == [[1, 1, 3], [7, 5, 0]]


def test_a_reshaped_tensor_can_become_a_leaf():
    x = torch.arange(4.0).reshape(2, 2).requires_grad_()
    x[0].sum().backward()
    assert x.is_leaf and x.grad.tolist() == [[1, 1], [0, 0]]


def test_a_view_of_a_convolution_never_loses_an_edit():
    y = torch.nn.functional.conv2d(torch.ones(2, 1, 3, 3), torch.ones(2, 1, 2, 2))
    y.view(2, -1).add_(1)
    assert y.view(-1).tolist() == [5] * 16
    with pytest.raises(RuntimeError, match="contiguous"):
        y.view(-1).add_(1)


def test_from_numpy_shares_memory_and_tensor_copies(on_cpu):
    array = np.zeros(2)
    shared, copied = torch.from_numpy(array), torch.tensor(array)
    shared += 1
    shared.numpy()[0] = 5
    assert array.tolist() == [5, 1] and copied.tolist() == [0, 0]


def test_a_read_only_array_is_read_but_never_written(on_cpu):
    array = np.ones(2, dtype=np.float32)
    array.flags.writeable = False
    x, w = torch.from_numpy(array), torch.ones(2, requires_grad=True)
    (x * w).sum().backward()
    with pytest.raises(ValueError, match="read-only"):
        x += 1
    assert w.grad.tolist() == array.tolist() == [1, 1]
