"""The backward pass: order, accumulation, depth, memory, and the gradient check."""

import copy
import pickle

import numpy as np
import pytest

import scratchml as torch
from scratchml.autograd import GradcheckError, grad, gradcheck
from scratchml.autograd.engine import record
from tests.helpers import peak_memory_below


def leaf(values):
    return torch.tensor(values, requires_grad=True)


def test_a_long_chain_needs_no_recursion():
    x = total = leaf([0.5])
    for _ in range(4000):
        total = total + x
    assert copy.deepcopy(total).item() == pickle.loads(pickle.dumps(total)).item() == 2000.5
    total.sum().backward()
    assert x.grad.tolist() == [4001]


def test_stacked_diamonds_collect_every_path():
    x = h = leaf([3.0])
    for _ in range(18):
        h = h * 0.5 + h * 1.5
    h.sum().backward()
    assert x.grad.tolist() == [2**18]


def test_two_passes_over_a_retained_graph_add_up_and_a_third_raises():
    x = leaf([1.0, -2.0])
    loss = ((x * 3 + 1) ** 2).sum()
    loss.backward(retain_graph=True)
    loss.backward()
    assert x.grad.tolist() == [48, -60]
    with pytest.raises(RuntimeError, match="second time"):
        loss.backward()


def test_an_element_picked_several_times_gets_every_gradient():
    x = leaf([5.0, 6.0, 7.0])
    (x[torch.tensor([2, 0, 2, 2])] * torch.tensor([1.0, 10.0, 100.0, 1000.0])).sum().backward()
    assert x.grad.tolist() == [10, 0, 1101]


def test_leaves_of_a_sum_have_separate_gradients():
    a, b = leaf([1.0, 2.0]), leaf([1.0, 2.0])
    ((a + b) * 2).sum().backward()
    (a * 5).sum().backward()
    assert (a.grad.tolist(), b.grad.tolist()) == ([7, 7], [2, 2])


def test_the_gradient_passed_to_backward_is_not_kept():
    x, seed = leaf([1.0, 2.0]), torch.ones(2)
    for _ in range(2):
        (x + 1).backward(seed)
        x.backward(seed)
    assert (x.grad.tolist(), seed.tolist()) == ([4, 4], [1, 1])


def test_the_squared_norm_of_zero_has_gradient_zero():
    x = torch.zeros(4, requires_grad=True)
    (x.norm() ** 2).backward()
    assert x.grad.tolist() == [0] * 4


def test_a_failed_pass_changes_no_gradient():
    a, b = leaf([1.0]), leaf([2.0])
    h = a.exp()
    loss = (h + b * 2).sum()
    h += 1
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    assert a.grad is None and b.grad is None


def test_graphs_are_freed_without_the_cycle_collector():
    x, kept = torch.zeros(100_000, requires_grad=True), 0
    with peak_memory_below(20):
        for _ in range(100):
            loss = (x * 2).exp().sum()
            loss.backward()
            kept = kept + loss  # the usual mistake: no item()
            (x * 2).exp().tanh()  # and a graph that is never used
    assert (x.grad == 200).all()


def test_retain_grad_and_grad_reach_inner_values():
    x = leaf([1.0, 2.0])
    h = x * 3
    h.retain_grad()
    loss = (h * h).sum()
    assert [g.tolist() for g in grad(loss, [h, x], retain_graph=True)] == [[6, 12], [18, 36]]
    assert x.grad is None
    loss.backward()
    assert h.grad.tolist() == [6, 12]


def test_grad_modes_work_as_blocks_and_decorators():
    x = leaf([1.0])

    def is_recorded():
        return (x * 2).requires_grad

    assert not torch.no_grad()(is_recorded)() and not torch.no_grad(is_recorded)()
    with torch.no_grad():
        assert not is_recorded() and torch.enable_grad()(is_recorded)()
    with pytest.raises(KeyError), torch.set_grad_enabled(False):
        assert not is_recorded()
        raise KeyError
    assert is_recorded()


def test_the_gradient_check_catches_a_wrong_rule():
    def cube(factor):
        return lambda x: record("Cube", x.array**3, (x, lambda g: g * factor * x.array**2))

    x = leaf(np.array([0.5, -1.0]))
    assert gradcheck(cube(3), x)
    assert not gradcheck(cube(3.01), x, raise_exception=False)
    with pytest.raises(GradcheckError, match="input 0"):
        gradcheck(cube(2), x)
    assert x.tolist() == [0.5, -1.0] and x.grad is None


@pytest.mark.filterwarnings("error")
def test_a_diverging_loop_reaches_nan_quietly():
    w = leaf([1.0])
    for _ in range(40):
        ((w * 1000 - 1) ** 2).mean().backward()
        with torch.no_grad():
            w -= w.grad
        w.grad.zero_()
    assert w.isnan().all()


def test_sums_and_views_serve_several_backward_passes():
    w = torch.ones(2, requires_grad=True)
    column = (w + 1).view(2, 1)  # made once, outside the loop
    for scale in (2, 3):
        (scale * column).sum().backward()
    assert w.grad.tolist() == [5, 5]
