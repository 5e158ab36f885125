"""Layers against torch, finite differences and their loop versions."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import scratchml
from scratchml import nn
from scratchml.autograd import recycling
from scratchml.nn import functional as F
from scratchml.nn.pooling import avg_pool1d
from tests.helpers import peak_memory_below
from tests.reference import layers as reference
from tests.torch_oracle import assert_same, check_against_differences, check_against_torch, values


def pairs(low, high):
    return st.tuples(st.integers(low, high), st.integers(low, high))


def normal(*shapes, dtype=np.float64):
    rng = np.random.default_rng(0)
    return [rng.normal(size=shape).astype(dtype) for shape in shapes]


DTYPES = st.sampled_from([np.float32, np.float64])


@given(pairs(1, 3), pairs(1, 3), pairs(0, 2), pairs(1, 2), pairs(5, 8), pairs(1, 3), DTYPES)
def test_convolution(each_path, kernel, stride, padding, dilation, size, counts, dtype):
    arrays = normal((*counts, *size), (2, counts[1], *kernel), 2, dtype=dtype)
    options = stride, padding, dilation
    check_against_torch(lambda T, *xs: T.nn.functional.conv2d(*xs, *options), *arrays)
    ours = F.conv2d(*map(scratchml.tensor, arrays), *options)
    assert_allclose(values(ours), reference.conv2d(*arrays, *options), atol=1e-5)


@given(pairs(2, 3), pairs(1, 3), pairs(0, 1), pairs(3, 8), DTYPES, st.booleans())
def test_pooling(kernel, stride, padding, size, dtype, with_padding):
    (x,), options = normal((2, 3, *size), dtype=dtype), (kernel, stride, padding)
    for images in (x, x.round()):  # rounding makes ties
        check_against_torch(lambda T, x: T.nn.functional.max_pool2d(x, *options), images)
    check_against_torch(lambda T, x: T.nn.functional.avg_pool2d(x, *options), x)
    check_against_torch(lambda T, x: T.nn.functional.max_pool2d(x, *options, 1, True), x)
    check_against_torch(lambda T, x: T.nn.functional.avg_pool2d(x, *options, True, with_padding), x)
    ours = F.max_pool2d(scratchml.tensor(x), *options)
    assert_allclose(values(ours), reference.max_pool2d(x, *options))


@given(pairs(3, 4), pairs(1, 3), pairs(0, 1), pairs(1, 2), pairs(1, 4), st.integers(1, 2), DTYPES)
def test_transposed_convolution(each_path, kernel, stride, padding, dilation, size, groups, dtype):
    arrays = normal((2, 2, *size), (2, 3, *kernel), 3 * groups, dtype=dtype)
    options = stride, padding, (stride[0] - 1, 0), groups, dilation
    check_against_torch(lambda T, *xs: T.nn.functional.conv_transpose2d(*xs, *options), *arrays)


@pytest.mark.parametrize(
    ("old", "new", "factor"),
    [((3, 9), (7, 2), 0.5), ((7, 5), (1, 12), 1.3), ((4, 1), (4, 3), 3), ((6, 6), (9, 10), 2.5)],
)
def test_resizing(old, new, factor):
    (x,) = normal((2, 2, *old), dtype=np.float32)
    for size in ({"size": new}, {"scale_factor": factor}):
        for mode, corners in [("nearest", None), ("area", None), ("bilinear", 0), ("bilinear", 1)]:
            options = size | {
                "mode": mode,
                "align_corners": corners if corners is None else bool(corners),
            }
            check_against_torch(
                lambda T, x, o=options: T.nn.functional.interpolate(x, **o), x, name=False
            )
    check_against_torch(lambda T, x: T.nn.functional.interpolate(x[0], new[0], mode="linear"), x)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("size", [(3, 4), (7, 13), (15, 20)])
@pytest.mark.parametrize("mode", ["nearest", "area", "bilinear", "pool"])
def test_resizing_keeps_one_bad_pixel_and_one_bad_gradient_local(mode, size, bad):
    x, grad = normal((1, 2, 7, 9), (1, 2, *size))
    x[0, 0, 2, 3] = grad[0, 1, 1, 2] = bad
    results = []
    for T in (scratchml, torch):
        images = T.tensor(x, requires_grad=True)
        if mode == "pool":
            y = T.nn.AdaptiveAvgPool2d(size)(images)
        else:
            y = T.nn.functional.interpolate(images, size, mode=mode)
        y.backward(T.tensor(grad))
        results.append((y, images.grad))
    assert_same(*results)


def test_a_lazy_layer_is_trained_by_an_optimiser_made_before_its_first_call():
    def trained(make):
        scratchml.manual_seed(0)
        layer = make()
        optimizer = scratchml.optim.Adam(layer.parameters(), 0.1)
        layer(scratchml.ones(1, 3)).sum().backward()
        optimizer.step()
        return layer.state_dict()

    expected, loaded = trained(lambda: nn.Linear(3, 2)), nn.LazyLinear(2)
    assert repr(trained(lambda: nn.LazyLinear(2))) == repr(expected)
    loaded.load_state_dict(expected)
    loaded(scratchml.ones(3))
    assert repr(loaded.state_dict()) == repr(expected) and loaded.in_features == 3


def test_the_memory_pool_reuses_only_what_nothing_refers_to_and_keeps_little(on_cpu):
    x = scratchml.ones(300, 300)
    row = x.relu()[0].numpy()
    assert not np.shares_memory(row, (-x).relu().numpy()) and row.min() == 1
    address, row = row.ctypes.data, None
    assert x.relu().numpy().ctypes.data == address
    arrays = [recycling.empty((n, 2**20), x.array) for n in range(1, 16)]  # 500 MB
    del arrays
    assert sum(block.nbytes for blocks in recycling._idle.values() for block in blocks) <= 2**27


@pytest.mark.parametrize(("kernel", "padding"), [((3, 3), 1), ((1, 2), 2), ((4, 2), "same")])
@pytest.mark.filterwarnings("ignore:Using padding")
def test_a_convolution_with_a_stride_of_one(each_path, kernel, padding):
    def convolved(T, x, w):
        return T.nn.functional.conv2d(x, w, padding=padding)

    arrays = normal((2, 2, 4, 3), (3, 2, *kernel))
    check_against_torch(convolved, *arrays)
    check_against_differences(convolved, *arrays)


@pytest.mark.parametrize("options", [{}, {"groups": 2}, {"dilation": 2}, {"stride": (1, 2)}])
def test_a_convolution_larger_than_one_band(each_path, options):
    arrays = normal((16, 8, 20, 20), (2, 8 // options.get("groups", 1), 5, 5))
    check_against_torch(lambda T, x, w: T.nn.functional.conv2d(x, w, padding=2, **options), *arrays)


def test_large_arrays_from_the_pool_keep_torchs_values():
    def block(T, x, w, b):
        F = T.nn.functional
        images = F.max_pool2d(F.relu(x), 2)
        rows = images.transpose(1, 3).reshape(-1, 20)  # no view has this shape
        return F.linear(F.linear(rows, w[:1]), w[:, :1], b).t().reshape(-1)

    check_against_torch(block, *normal((16, 6, 40, 40), (20, 20), 20), name=False)


LAYERS = {
    "Linear(4, 3)": [(5, 4), (4,), (2, 3, 4)],
    "Linear(4, 3, bias=False)": [(5, 4)],
    "Conv2d(2, 3, (3, 2), stride=2, padding=(1, 0))": [(2, 2, 5, 4), (2, 5, 4)],
    "Conv2d(2, 1, 2, padding='same', dilation=(1, 2), bias=False)": [(2, 2, 3, 4)],
    "Conv2d(2, 2, 1)": [(2, 2, 2, 2)],
    "MaxPool2d(2)": [(2, 2, 5, 4), (2, 4, 4)],
    "MaxPool2d(2, 1, dilation=2)": [(1, 2, 4, 4)],
    "AvgPool2d(2)": [(2, 2, 4, 4)],
    "BatchNorm1d(3)": [(6, 3), (2, 3, 4)],
    "BatchNorm1d(3, momentum=None, affine=False)": [(6, 3)],
    "BatchNorm2d(2)": [(3, 2, 2, 3)],
    "BatchNorm2d(2, track_running_stats=False)": [(3, 2, 2, 3)],
    "LayerNorm(3)": [(2, 3)],
    "LayerNorm([2, 3], bias=False)": [(2, 2, 2, 3)],
    "Conv2d(4, 2, 2, groups=2)": [(2, 4, 3, 3)],
    "Conv2d(2, 4, 3, padding=1, groups=2)": [(1, 2, 3, 3)],
    "Conv1d(2, 3, 3, stride=2, padding=1, dilation=2)": [(2, 2, 7)],
    "Conv1d(2, 2, 2, padding='same', groups=2)": [(1, 2, 4)],
    "ConvTranspose2d(2, 3, 3, 2, 1, 1)": [(2, 2, 2, 3), (2, 2, 2)],
    "ConvTranspose2d(2, 4, (1, 2), 3, groups=2, dilation=2, bias=False)": [(2, 2, 2, 2)],
    "MaxPool1d(3, 2, 1, ceil_mode=True)": [(2, 2, 6)],
    "AvgPool2d(3, 2, 1, True, False)": [(1, 2, 4, 5)],
    "AdaptiveAvgPool2d(1)": [(2, 2, 3, 2)],
    "AdaptiveAvgPool2d((3, None))": [(1, 2, 5, 2), (2, 2, 3)],
    "Upsample(scale_factor=2)": [(2, 1, 2, 3)],
    "Upsample(size=(3, 5), mode='bilinear', align_corners=True)": [(1, 2, 2, 3)],
    "Upsample(scale_factor=(1.5, 2), mode='bilinear')": [(1, 2, 3, 2)],
    "LazyLinear(2)": [(2, 3)],
    "Dropout(0.0)": [(3,)],
    "Flatten()": [(2, 3, 2)],
    **dict.fromkeys(["ReLU()", "LeakyReLU(0.2)", "Sigmoid()", "Tanh()", "Identity()"], [(2, 3)]),
    **dict.fromkeys(
        ["ReLU(True)", "LeakyReLU(inplace=True)", "Softmax(1)", "LogSoftmax(0)"], [(2, 3)]
    ),
}


@pytest.mark.filterwarnings("ignore:Using padding")
@pytest.mark.parametrize(("call", "shape"), [(c, s) for c, ss in LAYERS.items() for s in ss])
def test_a_seeded_layer_trains_evaluates_and_prints_as_in_torch(call, shape):
    (x,), layers = normal(shape, dtype=np.float32), {}
    for T in (scratchml, torch):
        T.manual_seed(0)
        layers[T] = eval(f"T.nn.{call}")
        layers[T].eval()(T.tensor(x))  # a lazy layer draws its weights now
    for training in (True, True, False):
        check_against_torch(
            lambda T, x, on=training: layers[T].train(on)(x * 2),
            x,
            name=x.ndim % 2 == 0 and "inplace" not in call,
        )
    ours, theirs = layers.values()
    assert repr(ours) == repr(theirs) and list(ours.state_dict()) == list(theirs.state_dict())
    assert_same(list(ours.state_dict().values()), list(theirs.state_dict().values()))
    assert_same([p.grad for p in ours.parameters()], [p.grad for p in theirs.parameters()])
    ours.double().train()
    check_against_differences(lambda T, x: ours(x * 2), x)


@pytest.mark.parametrize(
    "call",
    ["xavier_uniform_(w)", "xavier_normal_(w, 2)", "kaiming_uniform_(w, a=1)", "constant_(w, 3)",
     "kaiming_normal_(w, mode='fan_out', nonlinearity='relu')", "normal_(w, 1, 0.1)", "zeros_(w)",
     "uniform_(w, -2, 1)", "ones_(w.data)"],
)  # fmt: skip
def test_initialisers_give_torchs_numbers(call):
    results = []
    for T in (scratchml, torch):
        T.manual_seed(1)
        results.append(T.nn.Conv2d(2, 5, 3).weight)
        eval(f"T.nn.init.{call}", {"T": T, "w": results[-1]})
    assert_same(*results)


def test_dropout_keeps_the_mean_and_follows_the_seed():
    x, layer = scratchml.ones(40_000, requires_grad=True), nn.Dropout(0.2)
    scratchml.manual_seed(0)
    y = layer(x)
    y.sum().backward()
    assert set(y.tolist()) == {0, 1.25} and y.mean().item() == pytest.approx(1, abs=0.01)
    assert x.grad.equal(y) and not layer(x).equal(y) and layer.eval()(x) is x
    scratchml.manual_seed(0)
    assert layer.train()(x).equal(y) and F.dropout(x, 1).sum() == 0


def test_a_convolution_used_twice_keeps_both_outputs_and_both_gradients():
    conv = nn.Conv2d(1, 1, 2, bias=False)
    a, b = np.random.default_rng(112).normal(size=(2, 3, 3)).astype(np.float32)
    out_a, out_b = (conv(scratchml.tensor(image[None, None])) for image in (a, b))
    (out_a.sum() + 2 * out_b.sum()).backward()
    patches_a, patches_b = (np.lib.stride_tricks.sliding_window_view(v, (2, 2)) for v in (a, b))
    expected = (patches_a * values(conv.weight)[0, 0]).sum(axis=(2, 3))
    assert_allclose(values(out_a)[0, 0], expected, atol=1e-5)
    expected = (patches_a + 2 * patches_b).sum(axis=(0, 1))
    assert_allclose(values(conv.weight.grad)[0, 0], expected, atol=1e-5)


def test_a_convolution_never_holds_all_its_windows():
    x, conv = scratchml.ones(64, 16, 64, 64), nn.Conv2d(16, 1, 7)  # 675 MB of windows
    with peak_memory_below(150):
        conv(x).sum().backward()
    assert (conv.weight.grad == 64 * 58 * 58).all()


def test_each_tied_pooling_window_passes_its_gradient_once():
    x = scratchml.zeros(1, 1, 4, 4, requires_grad=True)
    nn.MaxPool2d(2)(x).sum().backward()
    assert_allclose(values(x.grad).reshape(2, 2, 2, 2).sum(axis=(1, 3)), np.ones((2, 2)))


@pytest.mark.parametrize("options", [(2,), (3, 2, 1), (2, 1, 0, 2)])
def test_a_pooling_window_with_nan_passes_its_gradient_to_its_last_nan(options):
    (x,) = normal((2, 3, 6, 7))
    x[x > 0.8] = np.nan
    results = []
    for T in (scratchml, torch):
        images = T.tensor(x, requires_grad=True)
        y = T.nn.functional.max_pool2d(images, *options)
        y.sum().backward()
        results.append([np.array(each.tolist()) for each in (y, images.grad)])
    for ours, theirs in zip(*results):
        assert_allclose(ours, theirs)


@pytest.mark.parametrize("shape", [(32, 3), (100_000, 3), (16, 3, 40, 40)])
def test_batch_norm_with_a_large_mean_and_a_small_spread(shape):
    x = (3000 + np.random.default_rng(109).normal(0, 0.5, shape)).astype(np.float32)
    wide, over = x.astype(np.float64), {"axis": (0, *range(2, x.ndim)), "keepdims": True}
    expected = (wide - wide.mean(**over)) / np.sqrt(wide.var(**over) + 1e-5)
    layer = nn.BatchNorm1d(3) if x.ndim == 2 else nn.BatchNorm2d(3)
    assert_allclose(values(layer(scratchml.tensor(x))), expected, atol=1e-2)


@pytest.mark.parametrize("rows", [7, 300])
def test_batch_norm_of_a_large_constant_is_zero(rows):
    assert nn.BatchNorm1d(2)(scratchml.full((rows, 2), 98765.4)).abs().max() < 1e-3


def test_batch_norm_on_one_row_raises_and_keeps_its_statistics():
    layer = nn.BatchNorm1d(3)
    with pytest.raises(ValueError, match="more than 1"):
        layer(scratchml.tensor([[0.5, 1.5, -4.0]]))
    assert layer.running_var.tolist() == [1, 1, 1] and layer.num_batches_tracked == 0


@pytest.mark.parametrize(
    ("layer", "x", "remedy"),
    [
        (lambda: nn.Linear(3, 1), np.ones((2, 3)), r"\.float\(\)"),
        (lambda: nn.Linear(3, 1), np.ones((2, 4), "f4"), "in_features"),
        (lambda: nn.Conv2d(1, 1, 3), np.ones((2, 5, 5), "f4"), "unsqueeze"),
        (lambda: nn.Conv2d(1, 1, 3), np.ones((1, 1, 2, 2), "f4"), "smaller kernel"),
        (lambda: nn.BatchNorm1d(3), np.ones((2, 1), "f4"), "num_features"),
    ],
)
def test_wrong_input_names_the_remedy(layer, x, remedy):
    with pytest.raises(RuntimeError, match=remedy):
        layer()(scratchml.tensor(x))


@pytest.mark.parametrize("batch", [2, 32, 45])
def test_layers_after_a_convolution_follow_its_layout(batch):
    def network(T, x, filters, weight):
        F = T.nn.functional
        h = F.batch_norm(F.conv2d(x, filters, stride=2), None, None, training=True)
        h = F.avg_pool2d(F.max_pool2d(h, 3, 1, 1), 2).flatten(1)
        return F.batch_norm(F.linear(h, weight), None, None, training=True, eps=0.1)

    check_against_torch(network, *normal((batch, 3, 41, 41), (12, 3, 3, 3), (5, 1200)))


def test_dropout_after_a_convolution_drops_each_value_alone():
    y = F.dropout(F.conv2d(scratchml.ones(50, 1, 20, 20), scratchml.ones(1, 1, 1, 1)))
    assert y.shape == (50, 1, 20, 20) and y.mean().item() == pytest.approx(1, abs=0.05)
    assert y.std(dim=0).min() > 0 and y.std(dim=(2, 3)).min() > 0


def test_a_gradient_edited_between_two_passes_is_read_afresh():
    layer, seed = nn.BatchNorm1d(1), scratchml.ones(2, 1)
    y = layer(scratchml.tensor([[1.0], [2.0]]))
    y.backward(seed, retain_graph=True)
    y.backward(seed.mul_(3))
    assert layer.bias.grad.tolist() == [8]


def test_batch_norm_can_be_reset():
    layer = nn.BatchNorm1d(2)
    nn.init.normal_(layer.weight)
    layer(scratchml.randn(4, 2))
    layer.reset_parameters()
    assert repr(layer.state_dict()) == repr(nn.BatchNorm1d(2).state_dict())


@pytest.mark.parametrize(("stride", "dilation"), [(1, 1), (2, 1), (2, 2), (3, 2), (4, 2), (1, 2)])
def test_bands_of_a_convolution_add_up_where_they_overlap(each_path, stride, dilation):
    arrays = normal((32, 8, 30, 30), (12, 8, 3, 3))  # large enough for several bands
    check_against_torch(
        lambda T, x, w: T.nn.functional.conv2d(x, w, None, stride, 1, dilation), *arrays
    )


def test_float16_means_and_variances_do_not_overflow():
    x = np.random.default_rng(0).uniform(0, 60_000, (4, 2, 4, 4)).astype(np.float16)
    check_against_torch(lambda T, x: T.nn.functional.avg_pool2d(x, 4), x, name=False)
    check_against_torch(lambda T, x: T.nn.functional.batch_norm(x, None, None, training=True), x)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_layer_norm(dtype):
    def function(T, x, *rest):
        return T.nn.functional.layer_norm(x.mT, (3, 4), *rest)

    arrays = normal((2, 5, 4, 3), (3, 4), (3, 4), dtype=dtype)
    for n in (1, 2, 3):
        check_against_torch(function, *arrays[:n])
    check_against_differences(function, *arrays)


def test_average_pooling_of_sequences():
    def pooled(T, x):
        return (avg_pool1d if T is scratchml else T.avg_pool1d)(x, 3, 2, 1, True, False)

    for x in normal((2, 6), (2, 2, 6)):
        check_against_torch(pooled, x, name=False)
        check_against_differences(pooled, x)
