"""Making tensors, seeded or not, and printing them."""

import copy
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes

import scratchml
from tests.torch_oracle import assert_same

MADE = """
T.tensor(3); T.tensor([1, 2.5]); T.tensor([True]); T.tensor([]); T.tensor(np.ones(2)); T.tensor(1.5)
T.tensor([np.float64(1)]); T.tensor([1], dtype=T.float); T.tensor([T.tensor(1.0), T.tensor(2.0)])
T.tensor(range(3)); T.Tensor([1, 2]); T.Tensor(2, 3).zero_(); T.FloatTensor(np.ones(2)); T.Tensor()
T.Tensor([[0]], device=T.ones(1).device); T.LongTensor(2, 3, device=T.ones(1).device).zero_()
T.LongTensor([[1], [2]]); T.from_numpy(np.arange(3, dtype=np.int32)); T.as_tensor([1.0])
T.zeros(2, 3); T.zeros((2,), dtype=T.long); T.ones(size=(1, 2)); T.ones(()); T.full((2,), 7)
T.full([2], 0.5); T.eye(2); T.eye(2, 3); T.arange(4); T.arange(1, 2, 0.25); T.arange(5, 0, -2)
T.linspace(0, 1, 5); T.zeros_like(T.arange(2)); T.ones_like(T.arange(2), dtype=T.double)
T.full_like(T.ones(2), 3); T.zeros(0, 3); T.arange(0)
T.autograd.Variable(T.ones(1), requires_grad=True)
T.rand(5); T.rand(2, 3, dtype=T.float64); T.randn(3); T.randn(16); T.randn(5, 7); T.randn(())
T.randn(17, dtype=T.float64); T.randn_like(T.ones(2)); T.rand_like(T.ones(2)); T.randperm(50)
T.randint(10, (4,)); T.randint(-3, 3, size=(2, 2)); T.randint(0, 2**40, (3,))
T.randint(high=4, size=(2,))
T.empty(20).normal_(1, 2); T.empty(3).uniform_(-1, 1); T.normal(0, 0.1, (3,)); T.randperm(1)
T.rand(2, generator=T.Generator().manual_seed(7)); T.rand(2, generator=T.Generator())
T.ones(2, requires_grad=True); T.ones(30, requires_grad=True) * 2; T.arange(2000).view(2, 10, 100)
T.tensor([1e-5, 1, 0]); T.tensor([T.inf, T.nan, 1.5, 0]); T.tensor([1e9, 1.0])
T.tensor([-0.0, T.nan])
T.nn.Parameter(T.ones(2)); T.arange(6.0).view(2, 3).max(1); T.ones(2).half()
np.float32(2) * T.ones(1)
"""


@pytest.mark.parametrize("expression", MADE.strip().replace("\n", ";").split(";"))
def test_a_seeded_expression_gives_and_prints_what_torch_does(expression):
    results = []
    for T in (scratchml, torch):
        T.manual_seed(42)
        made = eval(expression.strip(), {"T": T, "np": np})
        results.append((made, T.randn(3), T.rand(1)))  # the streams must stay in step afterwards
    assert_same(*results)
    assert repr(results[0]) == repr(results[1])


@pytest.mark.filterwarnings("ignore:.*range is deprecated")
@pytest.mark.parametrize(
    "expression",
    ["T.empty(900).uniform_(-0.3, 0.7)", "T.empty(4, 5).T.uniform_(2, 3)", "T.randn(15)",
     "T.empty(9).normal_(0.1, 0.3)", "T.normal(0.1, 0.3, (9,))", "T.linspace(-3.1, 7.7, 201)",
     "T.linspace(2, 3, 1)", "T.arange(-5, 5, 0.1)", "T.range(0, 1, 0.25)", "T.range(1, 4)",
     "T.bernoulli(T.rand(9, 9))", "T.bernoulli(T.rand(9).double())", "T.empty(9).random_(2, 7)",
     "T.empty(3, 4, 5).permute(2, 0, 1).bernoulli_(0.3)", "T.multinomial(T.rand(50, 9), 1)",
     "T.rand(9).multinomial(40, replacement=True)", "T.rand(3, 9).multinomial(40, True)",
     "T.rand(3, 9).multinomial(num_samples=4)", "T.rand(40, 9).multinomial(1, True)"],
)  # fmt: skip
def test_a_seed_gives_torchs_very_bits(expression):
    results = []
    for T in (scratchml, torch):
        T.manual_seed(3)
        made = eval(expression)
        results.append((made.tolist(), str(made.dtype), T.rand(1).item()))
    assert results[0] == results[1]


@pytest.mark.parametrize("weights", [[0.0, 0.0], [1.0, -0.5], [1.0, np.nan], [1.0, np.inf]])
def test_multinomial_refuses_what_are_not_weights(weights):
    with pytest.raises(RuntimeError, match="softmax"):
        scratchml.tensor(weights).multinomial(1)


def test_the_default_dtype_and_device_can_be_changed():
    scratchml.set_default_dtype(scratchml.float64)
    try:
        made = [scratchml.tensor(0.1), scratchml.arange(2) / 2, scratchml.nn.Linear(1, 1).weight]
        made += [scratchml.Tensor([1]), scratchml.rand(1), scratchml.linspace(0, 1, 2)]
        assert {x.dtype for x in made} == {scratchml.float64} and repr(made[0]) == "tensor(0.1000)"
    finally:
        scratchml.set_default_dtype(scratchml.float32)
    with scratchml.use_backend(scratchml.get_backend()):
        scratchml.set_default_device("cpu")
        assert scratchml.ones(1).device == scratchml.get_default_device() == scratchml.device("cpu")


@given(array_shapes(min_dims=0, max_dims=4, max_side=14), st.integers(-6, 10), st.booleans())
def test_any_tensor_prints_as_in_torch(shape, exponent, is_whole):
    values = np.random.default_rng(0).normal(size=shape) * 10.0**exponent
    values = np.array(values.round() if is_whole else values)
    for array in (values, values.astype(np.float32), values.astype(np.int64), values > 0):
        ours, theirs = (
            T.tensor(array, requires_grad=array.dtype == "f8") for T in (scratchml, torch)
        )
        assert str(ours) == str(theirs)


@pytest.mark.parametrize(
    "expression",
    ["x.shape", "x.size(1)", "x.shape[1:]", "x.dtype", "x.cpu().device", "x.type()", "x.tolist()",
     "f'{x.sum():.2f} {x.sum()} {x[0]}'", "len(x)", "list(x)", "x.dim()", "x.numel()", "x == None",
     "'abc'[x.argmax() // 2]", "int(x[1, 1]), float(x.max())", "np.asarray(x)", "3 in x", "sum(x)",
     "T.equal(x, x), T.allclose(x, x + 1)", "T.svd(T.ones(1, 1))",
     "x.cpu().type(T.FloatTensor).cpu().dtype",
     "np.mean([x.sum(), x.max()])", "x * np.ones(3)", "range(x.long().sum())"],
)  # fmt: skip
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_conversions_to_python_match_torch(expression):
    ours, theirs = (
        repr(eval(expression, {"T": T, "np": np, "x": T.arange(6.0).view(2, 3)}))
        for T in (scratchml, torch)
    )
    assert ours == theirs


def test_matplotlib_takes_tensors():
    from matplotlib.figure import Figure

    ax, x = Figure().subplots(), scratchml.linspace(0, 1, 3)
    (line,), (losses,) = ax.plot(x, x * 2), ax.plot([x.sum(), x.max()])
    assert line.get_xydata()[:, 1].tolist() == [0, 1, 2]
    assert losses.get_xydata()[:, 1].tolist() == [1.5, 1]
    assert ax.imshow(scratchml.eye(2)).get_array().tolist() == [[1, 0], [0, 1]]


def test_copies_and_pickles_are_independent_leaves():
    x = scratchml.nn.Parameter(scratchml.ones(2))
    for twin in (copy.deepcopy(x), pickle.loads(pickle.dumps(x))):
        twin.data += 1
        assert type(twin) is type(x) and twin.requires_grad and twin.dtype == x.dtype
        assert (twin.tolist(), x.tolist()) == ([2, 2], [1, 1])


def test_the_random_state_can_be_put_back():
    scratchml.randn(3)  # leaves a spare normal number behind
    state, expected = scratchml.get_rng_state(), scratchml.randn(5).tolist()
    scratchml.set_rng_state(state)
    assert scratchml.randn(5).tolist() == expected
