"""Splines and the Nyström method against the oracle."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_approximation import Nystroem as OracleNystroem
from sklearn.preprocessing import SplineTransformer as OracleSplines

from scratchml.kernel_approximation import Nystroem
from scratchml.preprocessing import SplineTransformer

X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["a", "b", "c"])


def assert_same_features(ours, theirs):
    beyond_the_training_range = 2 * X
    expected = theirs.fit(X).transform(beyond_the_training_range)
    assert_allclose(ours.fit(X).transform(beyond_the_training_range), expected, atol=1e-8)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


@pytest.mark.parametrize(
    "options", [{}, {"degree": 1, "n_knots": 2}, {"knots": "quantile", "include_bias": False}]
)
def test_splines_match_the_oracle(options):
    assert_same_features(SplineTransformer(**options), OracleSplines(**options))


def test_a_column_of_repeated_values_has_uniform_splines_but_no_quantile_ones():
    table = X.assign(b=1.0)
    assert_allclose(SplineTransformer().fit_transform(table).sum(axis=1), 3)
    with pytest.raises(ValueError, match="column 'b' coincide"):
        SplineTransformer(knots="quantile").fit(table)


@pytest.mark.parametrize(
    "options",
    [{}, {"gamma": 2}, {"kernel": "poly"}, {"kernel": "sigmoid", "coef0": 0.0}],
)
def test_nystroem_draws_the_oracles_landmarks(options):
    options = {"n_components": 8, "random_state": 0} | options
    assert_same_features(Nystroem(**options), OracleNystroem(**options))


def test_unscaled_columns_keep_their_smallest_direction():
    table, options = X * [7, 2, 0.5] + [200, 44, 17], {"degree": 2, "n_components": 10}
    assert np.linalg.cond(Nystroem("poly", random_state=0, **options).fit_transform(table)) < 1e10


def test_a_landmark_for_each_of_the_ten_monomials_makes_the_kernel_exact():
    model = Nystroem("poly", degree=2, gamma=1, n_components=10, random_state=0)
    phi, A = model.fit_transform(X), X.to_numpy()
    assert_allclose(phi @ phi.T, (A @ A.T + 1) ** 2, atol=1e-8)
    with pytest.raises(ValueError, match="overflows"):
        Nystroem("poly").fit(X * 1e100)
