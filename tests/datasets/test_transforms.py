import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import scratchml as torch
from scratchml.transforms import Compose, Lambda, Normalize, ToTensor

COLOUR = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8)
SCALED = COLOUR.transpose(2, 0, 1).astype(np.float32) / np.float32(255)


@pytest.mark.parametrize("form", [np.array, np.asfortranarray, Image.fromarray])
def test_to_tensor_puts_channels_first_and_scales_bytes(form):
    assert_array_equal(ToTensor()(form(COLOUR)).numpy(), SCALED, strict=True)
    assert_array_equal(ToTensor()(form(COLOUR[:, :, 0])).numpy(), SCALED[:1], strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32])
def test_to_tensor_copies_other_types_without_scaling(dtype):
    picture = COLOUR[:, :, 0].astype(dtype)
    result = ToTensor()(picture)
    assert_array_equal(result.numpy(), picture[None], strict=True)
    result.zero_()
    assert picture.any()


def test_a_black_and_white_picture_becomes_zeros_and_ones():
    ink = COLOUR[:, :, 0] > 127
    assert_array_equal(ToTensor()(Image.fromarray(ink)).numpy()[0], ink.astype("f4"), strict=True)


@pytest.mark.parametrize("form", [tuple, np.array, torch.tensor])
@pytest.mark.parametrize(("mean", "std"), [([0.5], [0.25]), ([0.1, 0.2, 0.3], [1.0, 2.0, 0.5])])
def test_normalize_follows_its_formula_in_float32(form, mean, std):
    image = torch.tensor(SCALED)
    expected = (SCALED - np.float32(mean)[:, None, None]) / np.float32(std)[:, None, None]
    assert_array_equal(Normalize(form(mean), form(std))(image).numpy(), expected, strict=True)
    assert_array_equal(image.numpy(), SCALED)


def test_normalize_in_place_edits_its_input():
    image = torch.tensor(SCALED)
    assert Normalize(0.5, 0.5, inplace=True)(image) is image
    assert_allclose(image.numpy(), 2 * SCALED - 1, atol=1e-7)


def test_gradients_pass_through_normalize_on_a_batch():
    images = torch.ones(2, 2, 1, 1, requires_grad=True)
    Normalize([0, 1], [2, 4])(images).sum().backward()
    assert images.grad.flatten().tolist() == [0.5, 0.25, 0.5, 0.25]


def test_compose_runs_in_order_and_prints_its_steps():
    steps = Compose([ToTensor(), Normalize((0.5,), (0.5,)), Lambda(torch.flatten)])
    assert_allclose(steps(COLOUR).numpy(), 2 * SCALED.ravel() - 1, atol=1e-7)
    assert repr(steps) == (
        "Compose(\n    ToTensor()\n    Normalize(mean=(0.5,), std=(0.5,))\n    Lambda()\n)"
    )


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: ToTensor()(torch.zeros(2, 2)), TypeError, "leave ToTensor out"),
        (lambda: ToTensor()(np.zeros((8, 2, 2, 3))), ValueError, "one picture"),
        (lambda: Normalize(0, 1)(COLOUR), TypeError, "Put ToTensor"),
        (lambda: Normalize(0, 1)(torch.tensor(COLOUR)), TypeError, "floats"),
        (lambda: Normalize(0, 1)(torch.zeros(2, 2)), ValueError, "channels, height, width"),
        (lambda: Normalize(0, 0)(torch.zeros(1, 2, 2)), ValueError, "zero"),
        (lambda: Normalize([0] * 3, [1] * 3)(torch.zeros(1, 2, 2)), RuntimeError, "3 values"),
        (lambda: Lambda(3), TypeError, "function"),
    ],
)
def test_misuse_names_the_fix(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_to_tensor_follows_the_default_dtype():
    torch.set_default_dtype(torch.float64)
    try:
        assert_array_equal(ToTensor()(COLOUR).numpy(), COLOUR.transpose(2, 0, 1) / 255, strict=True)
    finally:
        torch.set_default_dtype(torch.float32)
