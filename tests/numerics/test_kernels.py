"""Kernel matrices against their loop version, on easy rows and on rows that invite cancellation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from scratchml.backend import to_active, to_host
from scratchml.numerics.kernels import Kernel, kernel_matrix, prepare
from tests.reference import kernel_svm as reference


def between(X, Z, kernel):
    with np.errstate(all="ignore"):
        points = prepare(to_active(Z), kernel)
        return to_host(kernel_matrix(points.alike(to_active(X)), points))


@pytest.mark.parametrize("n_features", [1, 5, 40])
@pytest.mark.parametrize(
    "kernel",
    [Kernel("rbf", 0.3), Kernel("rbf", 0.0), Kernel("sigmoid", 0.2, coef0=-0.5)]
    + [Kernel("poly", 0.4, degree, -1.5) for degree in (0, 1, 2, 3, 6, 7)],
    ids=str,
)
def test_matches_the_loop_version(kernel, n_features):
    rng = np.random.default_rng(0)
    X, Z = rng.normal(size=(7, n_features)), rng.normal(size=(11, n_features))
    expected = reference.kernel_matrix(X, Z, *kernel)
    assert_allclose(between(X, Z, kernel), expected, rtol=1e-11, atol=1e-13)


def test_linear_kernel_is_the_dot_product_about_the_origin_it_chose():
    X = 1e9 + np.random.default_rng(1).normal(size=(9, 3))
    points = prepare(to_active(X), Kernel("linear"))
    centred = X - to_host(points.origin)
    assert abs(centred).max() < 10
    assert_allclose(to_host(kernel_matrix(points, points)), centred @ centred.T, atol=1e-13)


@given(seed=st.integers(0, 999), offset=st.integers(0, 12), apart=st.integers(0, 12))
def test_rbf_keeps_its_digits_in_tight_clusters_anywhere(seed, offset, apart):
    rng = np.random.default_rng(seed)
    centres = 10.0**offset + 10.0**apart * rng.normal(size=(3, 4))
    cloud = centres[np.arange(30) % 3] + rng.normal(size=(30, 4))
    expected = reference.kernel_matrix(cloud[:10], cloud[10:], "rbf", 0.2)
    assert_allclose(between(cloud[:10], cloud[10:], Kernel("rbf", 0.2)), expected, atol=1e-10)


@pytest.mark.parametrize("sentinel", [-9999.0, 1e30, 1e200, -1.7e308])
def test_rbf_is_unharmed_by_sentinel_rows(sentinel):
    X = np.random.default_rng(2).normal(size=(20, 3))
    X[[0, 7], 1] = sentinel
    expected = reference.kernel_matrix(X, X, "rbf", 2.0)
    assert_allclose(between(X, X, Kernel("rbf", 2.0)), expected, atol=1e-12)


def test_rbf_of_distant_rows_is_never_subnormal():
    X = np.linspace(0, 40, 200)[:, None]
    values = between(X, X, Kernel("rbf", 1.0))
    assert not ((values > 0) & (values < np.finfo(float).tiny)).any()
    assert_allclose(values, np.exp(-((X - X.T) ** 2)), rtol=1e-11, atol=1e-250)
