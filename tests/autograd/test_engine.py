"""The backward pass: order, accumulation, depth, memory, and the gradient check."""

import copy
import pickle

import numpy as np
import pytest
import torch as oracle

import scratchml as torch
from scratchml.autograd import GradcheckError, grad, gradcheck
from scratchml.autograd.engine import record
from tests.helpers import peak_memory_below
from tests.torch_oracle import check_against_torch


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


def test_the_name_of_an_operation_does_not_decide_whether_it_is_freed():
    x = leaf([1.0])
    y = record("Add", x.array * 2, (x, lambda grad: grad * 2))
    y.backward()
    with pytest.raises(RuntimeError, match="second time"):
        y.backward()


def test_the_mean_of_one_number_leaves_a_gradient_that_can_grow():
    x = leaf([1.0])
    x.mean().backward()
    x.mean().backward()
    assert x.grad.tolist() == [2]


def test_no_grad_covers_each_step_of_a_generator_and_not_its_caller():
    @torch.no_grad()
    def modes():
        try:
            sent = yield torch.is_grad_enabled()
            yield sent, torch.is_grad_enabled()
        except KeyError:
            yield "caught", torch.is_grad_enabled()

    steps = modes()
    assert next(steps) is False and torch.is_grad_enabled()
    assert steps.send(3) == (3, False) and steps.throw(KeyError()) == ("caught", False)
    assert list(steps) == [] and torch.is_grad_enabled()


def test_hooks_see_and_replace_gradients_as_in_torch():
    def run(T):
        x, seen = T.tensor([1.0, 2.0], requires_grad=True), []
        h = x * 3
        h.retain_grad()
        h.register_hook(lambda grad: seen.append(grad.tolist()))
        h.register_hook(lambda grad: grad.clamp(max=8))
        h.register_hook(lambda grad: grad * 0).remove()
        x.register_hook(lambda grad: grad + 1)
        (h[0] * h[0] + h[1] * h[1] + x.sum()).backward()
        return seen, h.grad.tolist(), x.grad.tolist()

    assert run(torch) == run(oracle)


def test_a_custom_function_acts_as_in_torch():
    def run(T, x, w):
        class Scaled(T.autograd.Function):
            @staticmethod
            def forward(ctx, x, k, w):
                ctx.save_for_backward(x, w)
                ctx.k = k
                return x * w * k, x.exp(), x.argmax()

            @staticmethod
            def backward(ctx, first, second, _):
                x, w = ctx.saved_tensors
                assert ctx.needs_input_grad == (True, False, True)
                return first * w * ctx.k + second * x.exp(), None, first * x * ctx.k

        class Reversed(T.autograd.Function):
            forward = staticmethod(lambda x: x.view_as(x))
            setup_context = staticmethod(lambda ctx, inputs, output: None)
            backward = staticmethod(lambda ctx, grad: -grad)

        a, b, index = Scaled.apply(x, 2, w)
        assert a.grad_fn.name() == "ScaledBackward"
        return Reversed.apply(a * b + x), a, index

    check_against_torch(run, np.array([[0.5, 1.0], [2.0, -1.0]]), np.array([3.0, 4.0]), name=False)


def test_the_graph_can_be_walked_as_in_torch():
    def walk(node):
        return node and (repr(node).split()[0], [walk(n) for n, _ in node.next_functions])

    xs = [T.ones(2, 2, requires_grad=True) for T in (torch, oracle)]
    ours, theirs = (((x.detach() @ x + 2).exp() * x).sum().grad_fn for x in xs)
    assert walk(ours) == walk(theirs)
    assert ours.next_functions[0][0].next_functions[1][0].variable is xs[0]


@pytest.mark.parametrize(
    "ask",
    ["torch.jit.script(x)", "torch.compile", "torch.distributed.barrier",
     "grad(y, x, create_graph=True)",
     "y.backward(create_graph=True)"],
)  # fmt: skip
def test_what_we_lack_says_so(ask):
    x = leaf(1.0)
    with pytest.raises((AttributeError, NotImplementedError), match="does not support"):
        eval(ask, {"torch": torch, "grad": grad, "x": x, "y": x * x})
