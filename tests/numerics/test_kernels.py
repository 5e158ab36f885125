"""Kernel matrices against their loop version, on easy rows and on rows that invite cancellation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from scratchml.backend import to_active, to_host
from scratchml.numerics.kernels import Kernel
from scratchml.svm.fast.rbf_product import prepare
from tests.reference import kernel_svm as reference


@pytest.fixture(params=["plain", "fast"], scope="module")
def between(request):
    @np.errstate(all="ignore")
    def values(X, Z, kernel):
        X, Z = to_active(X), to_active(Z)
        if request.param == "fast":
            kernel, Z, augment = prepare(kernel, Z)
            X = augment(X)
        return to_host(kernel(X, Z))

    return values


@pytest.mark.parametrize("n_features", [1, 40])
@pytest.mark.parametrize(
    "kernel",
    [Kernel("linear"), Kernel("rbf", 0.3), Kernel("rbf", 0.0), Kernel("sigmoid", 0.2, coef0=-0.5)]
    + [Kernel("poly", 0.4, degree, -1.5) for degree in (0, 1, 2, 3, 6, 7)],
    ids=str,
)
def test_matches_the_loop_version(between, kernel, n_features):
    rng = np.random.default_rng(0)
    X, Z = rng.normal(size=(7, n_features)), rng.normal(size=(11, n_features))
    expected = reference.kernel_matrix(X, Z, *kernel)
    assert_allclose(between(X, Z, kernel), expected, rtol=1e-11, atol=1e-13)


@given(seed=st.integers(0, 999), offset=st.integers(0, 12), apart=st.integers(0, 12))
def test_rbf_keeps_its_digits_in_tight_clusters_anywhere(between, seed, offset, apart):
    rng = np.random.default_rng(seed)
    centres = 10.0**offset + 10.0**apart * rng.normal(size=(3, 4))
    cloud = centres[np.arange(30) % 3] + rng.normal(size=(30, 4))
    expected = reference.kernel_matrix(cloud[:10], cloud[10:], "rbf", 0.2)
    assert_allclose(between(cloud[:10], cloud[10:], Kernel("rbf", 0.2)), expected, atol=1e-10)


@pytest.mark.parametrize("sentinel", [-9999.0, 1e30, 1e200])
def test_rbf_is_unharmed_by_sentinel_rows(between, sentinel):
    X = np.random.default_rng(2).normal(size=(20, 3))
    X[[0, 7], 1] = sentinel
    expected = reference.kernel_matrix(X, X, "rbf", 2.0)
    assert_allclose(between(X, X, Kernel("rbf", 2.0)), expected, atol=1e-12)
