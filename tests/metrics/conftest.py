import warnings

import numpy as np
import pytest
import sklearn.metrics
from numpy.testing import assert_allclose

import scratchml.metrics


def assert_same(ours, theirs, rtol):
    """The same types, shapes, dtypes and values, all the way down."""
    assert type(ours) is type(theirs)
    if isinstance(theirs, dict):
        assert list(ours) == list(theirs)
        ours, theirs = tuple(ours.values()), tuple(theirs.values())
    if isinstance(theirs, tuple):
        for mine, expected in zip(ours, theirs, strict=True):
            assert_same(mine, expected, rtol)
    elif isinstance(theirs, np.ndarray | float):
        assert_allclose(ours, theirs, rtol=rtol, strict=True)
    else:
        assert ours == theirs


@pytest.fixture
def agrees():
    """`agrees("f1_score", truth, guess)` asserts that the oracle's metric returns the same."""

    def check(name, *arguments, rtol=1e-13, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            theirs = getattr(sklearn.metrics, name)(*arguments, **options)
            ours = getattr(scratchml.metrics, name)(*arguments, **options)
        assert_same(ours, theirs, rtol)

    return check
