"""Every operation against torch (value, dtype, gradient, name) and against finite differences."""

import itertools
import operator

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

import scratchml
from tests.torch_oracle import assert_same, check_against_differences, check_against_torch

# Expressions in T (the library), x of shape (2, 3, 4), m of shape (3, 4) and v of shape (4,).
EXPRESSIONS = """
x + m; x - v; m * x; x / v; 2 - x; x - 2; 3 * x; x / 4; 2 / x; x + 1.5; T.add(x, m, alpha=2)
x ** 2; x.abs() ** 0.5; x.abs() ** m; 2 ** x; x ** 0; x.pow(3); x.square(); x % 0.7; -x; x.abs()
x.exp(); x.abs().log(); x.abs().sqrt(); x.sin(); x.cos(); x.tanh(); x.sigmoid(); x.relu()
x.clamp(-0.5, 0.5); x.clamp(min=0); T.clamp(x, max=0.1); x.sign(); x.floor(); x.ceil(); x.round()
T.where(x > 0, x, m); T.where(m > 0, x, 0.0); T.maximum(x, v); T.min(x, m)
m @ m.T; m @ v; v @ v; v @ m.t(); x @ v; x @ m.T; T.mm(m.T, m); T.dot(v, v)
x.sum(); x.sum(1); x.sum((0, 2), keepdim=True); x.sum(axis=-1, keepdims=True); x.sum().sum(0)
x.mean(); x.mean(0); x.mean(dim=(1, 2)); x.var(); x.var(1, unbiased=False); x.var(False)
x.std(); x.std(dim=2, keepdim=True); x.std(0, correction=0); x.norm(); x.norm(p=1, dim=1)
x.norm(3, dim=-1, keepdim=True); x.softmax(1); T.log_softmax(x, dim=-1)
x.max(); x.min(); x.max(1); T.min(x, dim=0, keepdim=True); x.topk(2); x.topk(1, dim=1)
x.topk(2, dim=1, largest=False); x.sort(1); x.sort(descending=True)
x.view(6, 4); x.view(-1); x.reshape((4, -1)); x.view_as(x); x.flatten(1); x.transpose(0, 2)
x.transpose(0, 1).reshape(-1); x.permute(2, 0, 1); m.t(); m.T; x.unsqueeze(-1); x[:1].squeeze()
x[:1].squeeze(0); v.expand(2, -1); x.clone(); x.permute(1, 0, 2).contiguous()
T.cat([m, m, x[0]]); T.cat((x, x), dim=-1); T.stack([m, x[1]], 1); T.cat([T.tensor([]), m])
x[0]; x[1, 2, 3]; x[:, 1]; x[..., ::2]; x[:, 1:]; x[None]; x[x > 0]; x[:, m > 0]; x[[1, 0, 1]]
x[0, :, [3, 3, 1]]; x[[0, 1], :, [1, 1]]; m[T.tensor([[0, 2], [2, 2]])]; m[range(3), [0, 0, -1]]
m[T.tensor(1)]; m[np.array([2, 0])]; x[..., [0, 0]]; m.gather(1, T.tensor([[0, 0], [3, 1]]))
m.scatter(1, T.tensor([[0, 1], [3, 2]]), x[0, :2, :2]); x.double()
x.cumsum(1); T.mv(m, v); x.sum().max(0)
T.sum(input=x, axis=1); T.mm(input=m, mat2=m.T); x.reshape(shape=(4, 6)); T.max(x, other=m)
T.where(condition=x > 0, input=x, other=m); x.sum(dim=()); T.hstack([v, v]); T.vstack([v, m])
x ** 3.0; x ** 4; x ** -3; x ** 11; x.abs().log10(); x.abs().log2(); x.abs().log1p(); x.expm1()
(x / 9).tan(); (x / 9).asin(); T.arccos(x / 9); x.atan(); T.atan2(x, m); x.sinh(); x.cosh()
x.asinh(); (x * x + 2).acosh(); (x / 9).atanh(); x.reciprocal(); x.abs().rsqrt(); x.trunc()
x.prod(); x.prod(1, keepdim=True); x.median(); x.median(1); m.median(dim=-1, keepdim=True)
m.scatter_add(1, T.tensor([[0, 0], [3, 2]]), x[0, :2, :2]); m[:, :1] @ m[:1]; x.mT
"""
# torch has one operation for each of these, so its grad_fn has a name that ours lacks.
SHORTHANDS = """
m.repeat(2, 1, 3); x.split(3, dim=2); x.split([1, 2], 1); T.chunk(v, 3); v.expand_as(x)
x.masked_fill(m > 0, -1); m.reshape_as(m.T); T.bmm(x, x.transpose(1, 2)); x.flip(0, 2); m[:, :3] @ x
x.tril(); T.triu(m, diagonal=1); x.unbind(1); x.logsumexp(1); x % m; x.fmod(m)
T.einsum('bij,kj->bik', x, m); T.einsum('...j,j', x, v); T.einsum('ii', m[:, :3]); T.einsum('ji', m)
T.einsum('bii,j,kj->kb', [x[..., :3], v, m]); T.einsum('i,j->ij', v, v); x.diagonal(1, 2, 1)
T.einsum('...ij, ...ij -> ...', x, m[:1]); m.diag(-1); T.diag(v, 1); m.trace(); T.outer(v, m[0])
x.roll(5); T.roll(x, (1, -1), dims=(1, 2)); T.cross(x, x * x, dim=1); x.masked_select(m > 0)
T.linalg.cross(m.T, x[0].T); x.index_select(1, T.tensor([2, 2])); m.repeat_interleave(2, dim=0)
v.repeat_interleave(T.tensor([0, 2, 1, 1])); T.meshgrid(v, m[:, 0], indexing='xy'); x.lerp(m, 0.3)
T.addmm(v, m.T, m, alpha=2); x.addcmul(m, v, value=2); x.addcdiv(m, v); T.linalg.norm(x)
T.linalg.norm(m, 1); T.linalg.norm(m, T.inf); T.linalg.norm(m, 2); T.linalg.norm(m, 1, dim=1)
T.linalg.norm(x, 'nuc', (2, 0), True); T.linalg.inv(x[..., :3]); T.det(x[..., 1:])
T.linalg.det(m[[0, 1, 1], :3]); T.linalg.svd(x).S; T.linalg.svd(x.mT, full_matrices=False).U.abs()
T.linalg.svd(m).U.abs(); T.linalg.svd(m).Vh[:3].abs(); T.svd(m.T).V.abs()
T.std_mean(x, 1); T.sin_(x * 1); (x * 1).index_add_(1, T.tensor([2, 0, 2]), x, alpha=2)
"""

NO_GRADIENT = """
x > m; x <= 0; x == x; x != 1; x.eq(v); (x > 0) & (m < 0); (x > 0) | (m < 0); ~(x > 0)
(x > 0).all(); (x > 0).any(1); (x > 0).sum(); (x > 0).float().mean(); x.argmax(); x.argmax(1)
x.argmin(dim=0, keepdim=True); x.argsort(1); x.long(); x.int() // 2; x.long() % 3; x.bool()
x.type(T.LongTensor); x.long().type_as(m); x.isnan(); (m > 0).nonzero(); T.where(m > 0)
x.long().exp(); x.long() / 2; T.where(x > 0, 1, 0); T.where(x > 0, 1.0, 0); x.int().sum(0)
x.long().clamp(0, 1); x.long().max(1); T.isclose(x, x); x.int().abs(); x.long() ** 2
x.long().unique(return_counts=True); (m > 0).nonzero(as_tuple=True); x.int().sum(dtype=T.int32)
x.detach()[:0].amax(1); x.detach().unsqueeze_(0)
x.long().cumsum(0); 7 // v.detach(); 7 % v.detach(); v.detach()[(v > 0).byte()]
m.detach().t_(); x.detach().resize_(6, 4); x.detach()[:1].squeeze_(); np.abs(x.detach())
T.tensor([v[0], 1.0]); T.tensor([v[:1], v[1:2]]); T.tensor([1, np.float64(2)])
T.add(v.detach(), 1, out=T.empty(0)); T.zeros(4).scatter_(0, T.tensor(3), value=1)
v.detach()[np.uint8([0, 1, 1, 0])]; T.tensor([1.0, -1, 0, 7]) // 0.1; T.tensor([1.0, -1]) % -0.1
x.detach() // m.detach(); v.detach() // 0; T.div(x.long() * 3, 2, rounding_mode='trunc')
T.div(v.detach(), 0.3, rounding_mode='floor'); x.long() << 2; 8 >> x.long().abs(); x.long() ^ 5
T.bitwise_and(x.int(), 3); T.logical_and(x.long(), m); T.logical_xor(x > 0, m > 0); x.logical_not()
x.int().prod(0); x.detach().log().median(2); (m > 0).tril(-1); x.short(); v.new([1, 2])
v.new(2, 3).zero_(); v.new_full((2,), 3); v.new_tensor([1], dtype=T.long); T.ones(2, out=T.empty(0))
T.max(m.detach(), 1, out=(T.empty(0), T.LongTensor()))[1]
x.long().abs().flatten().bincount(); T.bincount(T.tensor([3, 1, 1, 0]), v.detach(), minlength=6)
T.bucketize(x.detach(), T.tensor([-1, 0, 1])); T.bucketize(1, T.arange(3), right=True)
T.histogram(x.detach(), bins=5); T.histogram(x.detach(), 3, range=(-1, 1), density=True)
T.histogram(x.detach(), T.tensor([-1.0, 0, 2])); x.detach().histc(4, -2, 2)
x.long().count_nonzero(1)
"""


def listed(text):
    return [case.strip() for case in text.strip().replace("\n", ";").split(";")]


def evaluate(expression):
    return lambda T, x, m, v: eval(expression, {"T": T, "np": np, "x": x, "m": m, "v": v})


def operands(dtype):
    rng = np.random.default_rng(1)
    return [rng.normal(size=shape).astype(dtype) for shape in [(2, 3, 4), (3, 4), (4,)]]


@pytest.mark.parametrize("expression", listed(EXPRESSIONS) + listed(SHORTHANDS))
def test_operation_matches_torch_and_finite_differences(expression):
    for dtype in (np.float32, np.float64):
        same_name = expression not in listed(SHORTHANDS)
        check_against_torch(evaluate(expression), *operands(dtype), name=same_name)
    check_against_differences(evaluate(expression), *operands(np.float64))


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")  # torch's own
@pytest.mark.parametrize("expression", listed(NO_GRADIENT))
def test_operation_without_a_gradient_matches_torch(expression):
    check_against_torch(evaluate(expression), *operands(np.float32))


@given(
    mutually_broadcastable_shapes(num_shapes=2, max_dims=4, max_side=4),
    st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]),
    st.sampled_from(list(itertools.product([np.float32, np.float64], repeat=2))),
)
def test_any_broadcast_is_undone_in_the_gradient(shapes, operation, dtypes):
    rng = np.random.default_rng(2)
    a, b = (rng.uniform(1, 2, s).astype(d) for s, d in zip(shapes.input_shapes, dtypes))
    check_against_torch(lambda T, a, b: operation(a, b), a, b)


@given(mutually_broadcastable_shapes(signature="(m?,n),(n,p?)->(m?,p?)", max_dims=2, max_side=3))
def test_matmul_of_any_shapes(shapes):
    rng = np.random.default_rng(3)
    arrays = [rng.normal(size=shape) for shape in shapes.input_shapes]
    check_against_torch(lambda T, a, b: a @ b, *arrays, name=False)


@pytest.mark.parametrize(
    "shape", [(2, 3, 4), (2, 3, 2, 4), (2, 3, 1), (0, 3, 4), (2, 3, 0), (40, 30, 20)]
)
def test_a_transposed_batch_times_one_matrix(shape):
    rng = np.random.default_rng(3)
    a, b = rng.normal(size=shape), rng.normal(size=(shape[-1], 25))
    check_against_torch(lambda T, a, b: (a.transpose(0, 1) @ b).transpose(0, 1), a, b, name=False)


STEPS = [
    lambda a, b: a + b,
    lambda a, b: a * b.tanh(),
    lambda a, b: (a - b).sigmoid(),
    lambda a, b: a / (1 + b * b),
    lambda a, b: (a @ b.T).sin(),
    lambda a, b: a.softmax(0) + b.mean(1, keepdim=True),
    lambda a, b: a[[2, 0, 0]] - b[1],
    lambda a, b: a.clone().add_(b).T,
    lambda a, b: a.relu() + b.sum(),
]


@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0), st.integers(0)), min_size=1))
def test_random_expression_graphs(steps):
    def graph(T, *nodes):
        nodes = list(nodes)
        for step, i, j in steps:
            nodes.append(step(nodes[i % len(nodes)], nodes[j % len(nodes)]))
        return nodes[-1]

    check_against_torch(graph, *np.random.default_rng(4).normal(size=(2, 3, 3)))


@pytest.mark.parametrize("operation", [operator.add, operator.mul, operator.truediv, operator.lt])
def test_dtypes_promote_as_in_torch(operation):
    names = ["bool", "uint8", "int8", "int32", "int64", "float16", "float32", "float64"]
    others = [np.full(shape, 2, name) for name in names for shape in [(), (2,)]]
    for name, other in itertools.product(names, [*others, True, 2, 2.5, np.float64(2)]):
        results = [
            operation(
                T.tensor(np.ones(2, name)), T.tensor(other) if type(other) is np.ndarray else other
            )
            for T in (scratchml, torch)
        ]
        assert_same(*results)


@pytest.mark.parametrize(
    "expression",
    ["x.norm()", "x.std()", "x.abs()", "x.relu()", "x ** 0", "x ** 2", "x ** (m + 1)", "x.max()",
     "T.maximum(x, m)", "x.clamp(0, 0)", "x.norm(dim=1)", "x.relu().sqrt()", "(x + 1e4).sigmoid()",
     "(x - 1e4).sigmoid()", "(x + 1e4 * (v + T.arange(4))).log_softmax(2)", "x.max(1)",
     "x.prod()", "(v + T.tensor([0, 1, 2, 3])).prod()", "x.median()"],
)  # fmt: skip
def test_gradients_at_singular_points_and_ties(expression):
    check_against_torch(evaluate(expression), *(0 * a + 0 for a in operands(np.float32)))


def test_long_float32_columns_keep_their_digits():
    x = scratchml.tensor(np.tile(np.float32([[1000.25, 0.1], [1001.25, 0.3]]), (150_000, 1)))
    np.testing.assert_allclose(x.mean(0).numpy(), [1000.75, 0.2], rtol=1e-6)
    np.testing.assert_allclose(x.std(0, False).numpy(), [0.5, 0.1], rtol=1e-6)
    bias = scratchml.zeros(2, requires_grad=True)
    (x * bias).sum().backward()
    np.testing.assert_allclose(bias.grad.numpy(), [300_225_000, 60_000], rtol=1e-6)


def test_float16_mean_and_float32_norm_do_not_overflow():
    assert scratchml.full((5000,), 60.0).half().mean().item() == 60
    assert scratchml.tensor([3e30, 4e30]).norm().item() == pytest.approx(5e30)


@pytest.mark.parametrize(
    "expression",
    ["x + m.T", "m @ m", "x.view(5, -1)", "m.t().view(-1)", "x.sum(3)", "x.long().mean()", "x[2]",
     "x[[0, 2]]", "x[m > 0]", "x[v]", "x.item()", "bool(x)", "len(x.sum())", "x.backward()",
     "m @ v.double()", "T.cat([m, v])", "T.stack([m, m.T])", "x.numpy()", "x.add_(1)",
     "x[0].mul_(2)", "float(v)", "x.view(-2, 4)", "x.flatten(2, 1)", "x.sum((0, 0))", "T.cat([])",
     "(x > 0) - (x > 1)", "-(x > 0)", "x.long() ** -1", "v[:0].argmax()", "f'{v:.2f}'",
     "x.split([1, 2])", "T.nn.Module()(x)", "T.nn.Linear(1, 1).to(T.long)",
     "x.long().requires_grad_()", "x.long().add_(0.5)", "x.topk(5)", "x.detach().sum().backward()",
     "m.gather(1, T.tensor([[4]]))", "x.permute(0, 1)", "T.mm(x, m)", "x.t()", "T.exp([1.0])",
     "v.detach().add_(m.detach())", "[1, 2][v[0]]", "T.zeros(-1)", "T.device('tpu')",
     "T.tensor([[1, 2], [3]])", "v.detach().expand(2, 4).add_(1)", "x.long() // 0",
     "T.einsum('ij,jk', m, m)", "T.einsum('ij->k', m)", "T.einsum('i', m)", "T.linalg.inv(m)",
     "T.tensor([-1]).bincount()", "v.tril()", "T.cross(v, v, dim=0)"],
)  # fmt: skip
def test_mistakes_raise_the_same_kind_of_error_as_torch(expression):
    kinds = []
    for library in (scratchml, torch):
        tensors = [library.tensor(a, requires_grad=True) for a in operands(np.float32)]
        with pytest.raises((RuntimeError, IndexError, TypeError, ValueError)) as caught:
            evaluate(expression)(library, *tensors)
        kinds.append(caught.type)
    assert issubclass(*kinds)


@pytest.mark.parametrize(
    "shape", [(9000, 1), (3000, 3), (9, 1000), (3, 4096), (2, 5001), (4, 9, 320)]
)
def test_large_sums_over_any_axes(shape):
    x = np.random.default_rng(5).normal(size=shape).astype(np.float32)
    for dim in [None, 0, -1, (0, -1)]:
        check_against_torch(lambda T, x, dim=dim: x.sum(dim, keepdim=dim == -1), x, name=False)


@pytest.mark.parametrize("name", ["cumsum", "softmax", "log_softmax", "argsort"])
def test_a_0d_tensor_counts_as_one_element_along_dim_0(name):
    check_against_torch(lambda T, x: getattr(x, name)(0), np.array(2.0), name=False)


@pytest.mark.parametrize(
    "call",
    ["T.zeros(2, ", "T.randn(2, ", "T.arange(2, ", "T.tensor(2, ", "T.ones_like(x, ", "T.sum(x, ",
     "x.to(", "x.float(", "x.clone(", "x.contiguous(", "x.new_ones(2, ", "x.add_(1, ", "x.exp_(",
     "x.backward(", "x.uniform_(", "x.unique(", "T.nn.functional.max_pool2d(x, 2, "],
)  # fmt: skip
def test_an_option_that_we_lack_names_the_function_that_was_called(call):
    name = call.partition("(")[0].rpartition(".")[2].rstrip("_")
    with pytest.raises(TypeError, match=rf"{name}_?\(\) has no option 'layout' in scratchml"):
        eval(f"{call}layout=1)", {"T": scratchml, "x": scratchml.ones(2)})


def test_indexes_have_64_bits_where_those_of_numpy_have_32(on_cpu, monkeypatch):
    def narrowed(result):
        if isinstance(result, tuple):
            return tuple(map(narrowed, result))
        return result.astype(np.int32) if result.dtype == np.int64 else result

    def asarray(data, *args, real=np.asarray, **options):
        array = real(data, *args, **options)
        return array if isinstance(data, np.ndarray) else narrowed(array)

    monkeypatch.setattr(np, "asarray", asarray)
    for name in ("argsort", "nonzero", "unique"):
        real = getattr(np, name)
        monkeypatch.setattr(np, name, lambda *a, real=real, **k: narrowed(real(*a, **k)))
    x = scratchml.tensor([2.0, 1.0])
    made = [scratchml.tensor(data) for data in (1, [[1], [2]], range(2))]
    made += [x.argsort(), x.sort()[1], x.nonzero(), x.unique(return_counts=True)[1]]
    assert {t.dtype for t in (*made, *scratchml.where(x > 0))} == {scratchml.int64}
    assert scratchml.tensor(np.int32([1])).dtype == scratchml.int32


def test_a_singular_matrix_has_no_inverse():
    with pytest.raises(scratchml.linalg.LinAlgError, match="singular"):
        scratchml.ones(2, 2).inverse()


def test_large_sums_and_products_broadcast_and_keep_their_layout():
    def function(T, x, v):
        y = (x.T + v[:, None]) * (v[:, None] * v)
        assert y.is_cuda or (x.T * x).stride() == (1, 150)
        return y + x

    buffer, rng = np.getbufsize(), np.random.default_rng(6)
    check_against_torch(function, rng.normal(size=(150, 150)), rng.normal(size=150))
    assert np.getbufsize() == buffer
