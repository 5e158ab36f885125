import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing as oracle

from scratchml.preprocessing import PolynomialFeatures
from tests.helpers import peak_memory_below
from tests.reference.polynomial import polynomial_features

TABLE = np.random.default_rng(0).normal(size=(7, 4))


@pytest.mark.parametrize("degree", [1, 2, 5, (0, 2), (2, 3), (3, 3), (4, 6)])
@pytest.mark.parametrize("interaction_only", [False, True])
@pytest.mark.parametrize("include_bias", [False, True])
def test_values_names_and_powers_match_the_oracle(degree, interaction_only, include_bias):
    options = {"interaction_only": interaction_only, "include_bias": include_bias}
    ours = PolynomialFeatures(degree, **options).fit(TABLE)
    theirs = oracle.PolynomialFeatures(degree, **options).fit(TABLE)
    assert_array_equal(ours.transform(TABLE), theirs.transform(TABLE))
    assert_array_equal(ours.powers_, theirs.powers_, strict=True)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out(), strict=True)
    assert ours.n_output_features_ == theirs.n_output_features_


@given(st.integers(1, 4), st.integers(0, 5), st.booleans())
def test_tails_give_the_same_terms_as_the_loop(n_features, degree, interaction_only):
    X = TABLE[:, :n_features]
    found = PolynomialFeatures(degree, interaction_only=interaction_only).fit_transform(X)
    assert_allclose(found, polynomial_features(X, degree, interaction_only), rtol=1e-14)


def test_many_blocks_of_float32():
    X = np.random.default_rng(1).random((30_000, 3), dtype=np.float32)
    found = PolynomialFeatures(3, order="F").fit_transform(X)
    assert_array_equal(found, oracle.PolynomialFeatures(3).fit_transform(X), strict=True)


@pytest.mark.parametrize("interaction_only", [False, True])
def test_many_columns_match_the_oracle(interaction_only):
    X = np.random.default_rng(2).normal(size=(5, 70))
    expected = oracle.PolynomialFeatures(interaction_only=interaction_only).fit_transform(X)
    assert_array_equal(
        PolynomialFeatures(interaction_only=interaction_only).fit_transform(X), expected
    )


def test_order_sets_the_layout(on_cpu):
    assert PolynomialFeatures().fit_transform(TABLE).flags.c_contiguous
    assert PolynomialFeatures(order="F").fit_transform(TABLE).flags.f_contiguous


def test_narrow_integers_do_not_wrap_around():
    assert_array_equal(PolynomialFeatures().fit_transform(np.uint8([[200]])), [[1, 200, 40_000]])


def test_names_come_from_a_data_frame():
    poly = PolynomialFeatures(include_bias=False).fit(pd.DataFrame({"a": [1], "키": [2]}))
    assert poly.get_feature_names_out().tolist() == ["a", "키", "a^2", "a 키", "키^2"]


@pytest.mark.parametrize("degree", [10, np.int64(10), (10, 10), 10**6])
def test_a_row_that_cannot_fit_is_refused_by_fit_with_its_size(degree):
    with peak_memory_below(1), pytest.raises(MemoryError, match=r"[\d,]+ features.* GB"):
        PolynomialFeatures(degree).fit(np.ones((5, 100)))


def test_a_table_that_cannot_fit_is_refused_by_transform():
    poly = PolynomialFeatures(8).fit(np.ones((1, 25)))
    with pytest.raises(MemoryError, match="13,884,156 features. 100,000 row"):
        poly.transform(np.ones((100_000, 25)))


def test_overflow_is_an_error_and_a_near_miss_is_not():
    X = np.float32([[1e30, 0.5]])
    with pytest.raises(ValueError, match="overflow float32"):
        PolynomialFeatures().fit_transform(X)
    assert_allclose(PolynomialFeatures(interaction_only=True).fit_transform(X)[0, -1], 5e29)


@pytest.mark.parametrize("degree", [-1, 1.5, (3, 2), (1, 2, 3), 0])
def test_a_bad_degree_is_refused(degree):
    with pytest.raises(ValueError, match="degree"):
        PolynomialFeatures(degree, include_bias=False).fit(TABLE)
