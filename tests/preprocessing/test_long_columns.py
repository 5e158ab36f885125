"""The shortcuts that the transformers take only when there are thousands of rows."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from scratchml.preprocessing import LabelEncoder, MinMaxScaler


@pytest.mark.parametrize("row", [0, 700, 2047, 2050])
def test_the_extremes_are_found_in_any_row(row):
    X = np.random.default_rng(0).normal(size=(2051, 3))
    X[row] = 9, -9, 0
    scaler = MinMaxScaler().fit(X)
    assert_array_equal([scaler.data_min_, scaler.data_max_], [X.min(axis=0), X.max(axis=0)])


@pytest.mark.parametrize(
    "classes",
    [np.int8([-128, 3, 127]), np.int64([-2, 0]) + (2**63 - 1), [-(2**62), 2**62], ["b", "", "ab"]],
    ids=str,
)
def test_many_labels_get_their_places_in_sorted_order(classes):
    y = np.random.default_rng(0).choice(classes, 3000)
    expected, codes = np.unique(y, return_inverse=True)
    encoder = LabelEncoder()
    assert_array_equal(encoder.fit_transform(y), codes)
    assert_array_equal(encoder.classes_, expected, strict=True)


def test_an_unseen_number_among_many_known_ones_is_refused():
    with pytest.raises(ValueError, match=r"unseen by fit: \[1\]"):
        LabelEncoder().fit([0, 2]).transform([0, 2] * 2000 + [1])
