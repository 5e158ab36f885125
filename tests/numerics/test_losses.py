from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchml.backend import to_active, to_host
from scratchml.numerics import losses

RNG = np.random.default_rng(0)
Z, Y = RNG.normal(0, 2, 300), RNG.choice([-1.0, 1.0], 300)
FORMULAS = {"squared_error": (Z - Y) ** 2}


def evaluate(name, z, y, **options):
    loss = partial(getattr(losses, name), **options)
    return [to_host(part) for part in loss(to_active(z), to_active(y))]


@pytest.mark.parametrize("name", FORMULAS)
def test_value_follows_the_formula_and_gradient_follows_the_value(name):
    value, gradient = evaluate(name, Z, Y)
    assert_allclose(value, FORMULAS[name], atol=1e-13)
    rise = evaluate(name, Z + 1e-6, Y)[0] - evaluate(name, Z - 1e-6, Y)[0]
    assert_allclose(gradient, rise / 2e-6, atol=1e-7)


@pytest.mark.parametrize("name", [*FORMULAS, "cross_entropy"])
def test_float32_stays_float32(name):
    value, gradient = evaluate(name, np.float32([Z]), np.float32([Y]))
    assert value.dtype == gradient.dtype == np.float32


def test_cross_entropy_along_either_axis():
    z, y = Z.reshape(100, 3), np.eye(3)[RNG.integers(0, 3, 100)]
    p = np.exp(z) / np.exp(z).sum(axis=1, keepdims=True)
    for value, gradient in (
        evaluate("cross_entropy", z, y),
        evaluate("cross_entropy", z.T, y.T, axis=0),
    ):
        assert_allclose(value, -np.log(p[y == 1]))
        assert_allclose(gradient if len(gradient) == 100 else gradient.T, p - y, atol=1e-15)


def test_huge_scores_give_exact_losses_and_gradients():
    value, gradient = evaluate("cross_entropy", np.array([[2000.0, 0, -2000]]), np.eye(3)[[1]])
    assert_array_equal(value, [2000])
    assert_array_equal(gradient, [[1, -1, 0]])
