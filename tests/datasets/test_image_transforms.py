"""Transforms against Pillow, NumPy and torch's own draws. torchvision is not needed."""

import math

import numpy as np
import pytest
import torch as oracle
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from torch.nn.functional import interpolate

import scratchml as torch
from scratchml import transforms as T

PIXELS = np.random.default_rng(0).integers(0, 256, (9, 14, 3), np.uint8)
PICTURE = Image.fromarray(PIXELS)
CHANNELS_FIRST = PIXELS.transpose(2, 0, 1).copy()


def padded(rows, columns, mode="constant", **options):
    return np.pad(PIXELS, (rows, columns, (0, 0)), mode, **options)


def turned(degrees, **options):
    return np.array(PICTURE.rotate(degrees, **options))


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (T.CenterCrop(4), PIXELS[2:6, 5:9]),
        (T.CenterCrop((12, 7)), padded((1, 2), (0, 0))[:, 4:11]),
        (T.Pad((1, 2), fill=7), padded((2, 2), (1, 1), constant_values=7)),
        (T.Pad((1, -2, 3, 0)), padded((0, 0), (1, 3))[2:]),
        *[
            (T.Pad((1, 2, 3, 4), padding_mode=mode), padded((2, 4), (1, 3), mode))
            for mode in ("edge", "reflect", "symmetric")
        ],
        (T.RandomHorizontalFlip(1), PIXELS[:, ::-1]),
        (T.RandomHorizontalFlip(0), PIXELS),
        (T.RandomRotation((90, 90), expand=True), np.rot90(PIXELS)),
        (
            T.RandomRotation((20, 20), center=(3, 4), fill=(1, 2, 3)),
            turned(20, center=(3, 4), fillcolor=(1, 2, 3)),
        ),
    ],
    ids=lambda value: type(value).__name__,
)
def test_pixels_move_alike_in_pictures_tensors_and_batches(transform, expected):
    assert_array_equal(transform(PICTURE), expected, strict=True)
    expected = expected.transpose(2, 0, 1)
    x = torch.tensor(CHANNELS_FIRST)
    assert_array_equal(transform(x).cpu().numpy(), expected, strict=True)
    batch = torch.stack([x, x]).double().requires_grad_()
    result = transform(batch)
    assert_array_equal(result.detach().cpu().numpy(), [expected, expected])
    if not getattr(transform, "fill", 0):  # the map is linear, so x·∂Σy/∂x = Σy
        result.sum().backward()
        assert (batch * batch.grad).sum().item() == 2 * expected.sum()


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGBA", "F"])
def test_padding_keeps_a_pictures_mode_and_palette(mode):
    picture = PICTURE.convert(mode)
    result = T.Pad(2, padding_mode="reflect")(picture)
    expected = np.pad(picture.convert("RGB"), ((2, 2), (2, 2), (0, 0)), "reflect")
    assert result.mode == T.Pad(2, fill=1)(picture).mode == mode
    assert_array_equal(result.convert("RGB"), expected)


@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
@pytest.mark.parametrize(
    ("size", "limit", "shape"), [(4, None, (4, 6)), ([20], 25, (16, 25)), ((21, 5), None, (21, 5))]
)
def test_resize_is_pillows_on_pictures_and_torchs_on_tensors(mode, size, limit, shape):
    number = Image.Resampling[mode.upper()]
    resize = T.Resize(size, number, limit)
    assert resize.interpolation is T.InterpolationMode[mode.upper()]
    assert_array_equal(resize(PICTURE), PICTURE.resize(shape[::-1], number))
    x, theirs = (
        lib.tensor(CHANNELS_FIRST[None] / 255, requires_grad=True) for lib in (torch, oracle)
    )
    y, expected = resize(x), interpolate(theirs, shape, mode=mode, antialias=mode != "nearest")
    (y * y).sum().backward()
    (expected * expected).sum().backward()
    assert_allclose(y.detach().cpu().numpy(), expected.detach(), atol=1e-6)
    assert_allclose(x.grad.cpu().numpy(), theirs.grad, atol=1e-5)
    whole = resize(torch.tensor(CHANNELS_FIRST))
    assert whole.dtype == torch.uint8
    assert_allclose(whole.cpu().numpy(), 255 * expected.detach()[0].clamp(0, 1), atol=0.501)


@pytest.mark.parametrize("seed", range(8))
def test_a_seed_gives_the_draws_of_torchs_own_functions(seed):
    def uniform(low, high):
        return oracle.empty(1).uniform_(low, high).item()

    def place(gap):
        return oracle.randint(gap + 1, ()).item()

    torch.manual_seed(seed)
    oracle.manual_seed(seed)
    flipped = oracle.rand(1) < 0.5
    assert_array_equal(T.RandomHorizontalFlip()(PICTURE), PIXELS[:, ::-1] if flipped else PIXELS)
    assert_array_equal(T.RandomCrop((9, 14))(PICTURE), PIXELS)  # no choice, so no draw
    expected = padded((3, 3), (1, 1))[place(2) :, place(11) :][:13, :5]
    assert_array_equal(T.RandomCrop((13, 5), 1, pad_if_needed=True)(PICTURE), expected)
    assert_array_equal(T.RandomRotation(40)(PICTURE), turned(uniform(-40, 40)))

    area, ratio = 9 * 14 * uniform(0.1, 0.3), math.exp(uniform(math.log(0.5), math.log(2)))
    height, width = round((area / ratio) ** 0.5), round((area * ratio) ** 0.5)
    box = PIXELS[place(9 - height) :, place(14 - width) :][:height, :width]
    result = T.RandomResizedCrop(6, (0.1, 0.3), (0.5, 2))(PICTURE)
    assert_array_equal(result, Image.fromarray(box).resize((6, 6), Image.Resampling.BILINEAR))
    assert torch.rand(1).item() == oracle.rand(1).item()


def test_a_box_that_never_fits_is_taken_from_the_middle():
    assert T.RandomResizedCrop.get_params(PICTURE, (1, 1), (0.5, 2 / 3)) == (0, 4, 9, 6)
    assert T.RandomResizedCrop.get_params(PICTURE, (1, 1), (3, 4)) == (2, 0, 5, 14)


@pytest.mark.parametrize("channels", [1, 3])
def test_grayscale_is_the_luma(channels):
    grey = T.Grayscale(channels)
    expected = np.stack([PIXELS @ [0.299, 0.587, 0.114] / 255] * channels)
    assert_allclose(T.ToTensor()(grey(PICTURE)).cpu().numpy(), expected, atol=0.51 / 255)
    once = grey(T.ToTensor()(PICTURE))
    assert_allclose(T.Grayscale(3)(once).cpu().numpy(), expected[[0, 0, 0]], atol=2e-4)
    assert once.shape == expected.shape


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "HSV"])
def test_to_pil_image_undoes_to_tensor(mode):
    picture = PICTURE.convert(mode)
    back = T.ToPILImage(mode if mode == "HSV" else None)
    assert back(T.ToTensor()(picture)) == back(np.array(picture)) == picture


def test_to_pil_image_clips_what_is_out_of_range():
    assert np.array(T.ToPILImage()(torch.tensor([[-0.5, 0.5, 1.5]]))).tolist() == [[0, 127, 255]]


def test_transforms_print_their_options():
    assert repr(T.RandomCrop(32, 4)) == "RandomCrop(size=(32, 32), padding=4)"
    assert "interpolation=bilinear, max_size=None" in repr(T.Resize(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: T.Resize(4)(PIXELS), "put ToPILImage"),
        (lambda x: T.Resize(28, 28), "28 is not a valid InterpolationMode"),
        (lambda x: T.Resize((1, 28, 28)), "height, width"),
        (lambda x: T.Resize(4, max_size=4)(x), "max_size"),
        (lambda x: T.Resize(4, antialias=False)(x), "antialias=True"),
        (lambda x: T.CenterCrop(0), "number of pixels"),
        (lambda x: T.RandomCrop(10)(x), "pad_if_needed"),
        (lambda x: T.RandomResizedCrop(4, ratio=(0, 1)), "ratio"),
        (lambda x: T.RandomRotation(-5), "degrees"),
        (lambda x: T.RandomRotation(5, "bilinear")(x), "before ToTensor"),
        (lambda x: T.Pad((1, 2, 3))(x), "1, 2 or 4"),
        (lambda x: T.Pad(1, (1, 2))(x), "each of 3 channels"),
        (lambda x: T.Pad(1, padding_mode="wrap")(x), "'symmetric'"),
        (lambda x: T.Grayscale(2)(x), "1 or 3"),
        (lambda x: T.Grayscale()(x[:2]), "1 or 3"),
        (lambda x: T.ToPILImage()(x.permute(1, 2, 0)), "come first"),
        (lambda x: T.ToPILImage()(x.long()), "uint8"),
        (lambda x: T.ToPILImage("L")(x), "'RGB'"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(torch.tensor(CHANNELS_FIRST))
