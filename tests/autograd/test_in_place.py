"""In-place edits and views: the same values and gradients as torch, or an error."""

import numpy as np
import pytest
import torch as oracle

import scratchml as torch
from scratchml.backend import array_module
from tests.helpers import peak_memory_below
from tests.torch_oracle import assert_same, check_against_differences, check_against_torch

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
    "y = h * 2; h += 1; h = h + y", "h.masked_fill_(h > 0, 2).exp_()", "h.tril_().cumsum_(dim=1)",
    "h.unsqueeze_(0).transpose_(1, 2)[0, 1] *= w[:3]", "h.add_(other=w)", "h[1, 2] += w[0]",
    "h = h.T * 2; row = h[1]; h[:, 0] = w; h = h + row", "h.T[[3, 1], 1:] = w[:2]",
    "h[1] = h[0].clone() * w; h[2] = h[1].clone() * w; h = h + h[1]", "h[:, 1:] = h[:, :3].clone()",
    "h[0].expand(2, 4)[1] += w", "h[h > 0] = w[1]", "h.diagonal(1).mul_(w[1:])",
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


ROW_MAJOR = [
    "x[:, [0, 2]]", "x[..., [1, 0], :]", "T.cat([x.mT, x.mT])", "T.stack([x.mT, x.mT], 1)",
    "x.mT.sum(0)", "x.mT.mean(1)", "x.mT.std(0)", "x.mT.norm(dim=0)", "x.mT.softmax(1)",
    "x.mT.cumsum(0)", "x.mT.amax(0)", "x.mT.max(0).values", "x.mT.argmax(0)", "(x.mT > 0).any(0)",
    "x.transpose(0, 1) @ x[0, 0].T", "x.mT.repeat(1, 1, 1, 2)", "x.mT.tril()", "x.mT.prod(0)",
    "x.mT.gather(3, (x.mT > 0).long())", "F.conv2d(x, w)", "F.conv2d(x, w).relu() * 2 + x[:1, :1]",
    "F.conv2d(x, w).clone()", "F.conv2d(x, w) > 0", "F.conv2d(x, w) * x[:, :1]",
    "F.conv2d(x.mT, w)",
    "F.conv2d(x, w).half()", "F.conv2d(x[0], w)",
    "F.conv2d(x, w).mean((2, 3))", "F.max_pool2d(x, 2)", "F.avg_pool2d(x, 2)",
    "F.batch_norm(F.conv2d(x, w), None, None, training=True)", "F.linear(x[0, 0].T, x[0, 0].T)",
    "F.batch_norm(x[0, 0].T, None, None, training=True)",
]  # fmt: skip


@pytest.mark.parametrize("code", ROW_MAJOR)
def test_what_torch_lays_out_row_by_row_shares_its_edits(code):
    def edited(T, share):
        T.manual_seed(0)
        names = {"T": T, "F": T.nn.functional, "x": T.randn(2, 3, 4, 5), "w": T.randn(2, 3, 1, 1)}
        y = eval(code, names)
        alias = share(y)
        flat = alias.view(-1)
        y.reshape(-1)[1] = 1
        y[-1] = 0
        assert y.is_contiguous()
        return y, alias, flat

    for share in (lambda y: y, lambda y: y.data, lambda y: y[1], lambda y: y.flatten()):
        assert_same(edited(torch, share), edited(oracle, share))


def test_an_elementwise_result_of_a_transpose_is_still_a_transpose(on_cpu):
    ours, theirs = (T.ones(2, 3, 4, 5).transpose(0, 1).exp().clone() * 2 for T in (torch, oracle))
    assert ours.stride() == theirs.stride()


def test_a_convolution_edited_through_a_view_has_the_right_gradient():
    def edited(T, x, w):
        y = T.nn.functional.conv2d(x, w)
        y[0, 1] = 2
        y.view(-1)[3:12] *= w[0, 0, 0, 0]
        return y

    rng = np.random.default_rng(0)
    check_against_differences(edited, rng.normal(size=(2, 1, 3, 3)), rng.normal(size=(2, 1, 2, 2)))


@pytest.mark.parametrize(
    "step",
    ["out[t] = x[t]", "out[t] += x[t]", "out[:, t] = x[:, t]", "out[[t]] = x[[t]]",
     "out[t].copy_(x[t] + 0 * out[t - 1].clone())"],
)  # fmt: skip
def test_filling_and_slicing_step_by_step_never_touch_the_whole_tensor(step, monkeypatch):
    x, out = torch.ones(50, 50, 10, requires_grad=True), torch.zeros(50, 50, 10)  # 0.1 MB each
    xp, whole = array_module(x.array), []
    for name in ("zeros", "empty", "array", "arange"):

        def counted(*args, make=getattr(xp, name), **options):  # noqa: B008
            made = make(*args, **options)
            whole.extend([made] if made.size >= x.numel() else [])
            return made

        monkeypatch.setattr(xp, name, counted)
    with peak_memory_below(2):
        exec(f"for t in range(50): {step}")
        out.sum().backward()
    assert len(whole) <= 3 and (x.grad == 1).all()


def test_every_operation_has_the_in_place_form_that_torch_has():
    names = [f"{name}_" for name in dir(torch.Tensor) if not name.startswith("_")]
    names += [f"__i{name[2:]}" for name in dir(torch.Tensor) if name.startswith("__")]
    assert [n for n in names if hasattr(oracle.Tensor, n) and not hasattr(torch.Tensor, n)] == []
    x = alias = torch.tensor([5, 6])
    x ^= 3
    x <<= 1
    assert x is alias and x.tolist() == [12, 10]


def test_from_numpy_shares_memory_and_tensor_copies(on_cpu):
    array = np.zeros(2)
    shared, copied = torch.from_numpy(array), torch.tensor(array)
    shared += 1
    shared.numpy()[0] = 5
    assert array.tolist() == [5, 1] and copied.tolist() == [0, 0]


def test_a_read_only_array_gives_a_tensor_that_can_be_edited():
    array = np.ones(2, dtype=np.float32)
    array.flags.writeable = False
    for x in (torch.from_numpy(array), torch.as_tensor(array)):
        row = x[:1]
        x += 1
        assert (x.tolist(), row.tolist(), array.tolist()) == ([2, 2], [2], [1, 1])
