import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import datasets as oracle

from scratchml import datasets

LOADERS = ["load_iris", "load_wine", "load_digits", "load_breast_cancer"]


@pytest.mark.parametrize(
    ("loader", "options"), [*((name, {}) for name in LOADERS), ("load_digits", {"n_class": 3})]
)
def test_fields_and_values_are_the_oracles(loader, options):
    ours, theirs = (getattr(module, loader)(**options) for module in (datasets, oracle))
    assert list(ours) == list(theirs)
    for field in set(theirs) - {"DESCR", "data_module"}:
        assert type(ours[field]) is type(theirs[field])
        assert_array_equal(ours[field], theirs[field], strict=True)
    assert "Credit" in ours.DESCR


@pytest.mark.parametrize("loader", LOADERS)
def test_frames_are_the_oracles(loader):
    ours, theirs = (getattr(module, loader)(as_frame=True) for module in (datasets, oracle))
    pd.testing.assert_frame_equal(ours.frame, theirs.frame)
    X, y = getattr(datasets, loader)(as_frame=True, return_X_y=True)
    pd.testing.assert_frame_equal(X, theirs.data)
    pd.testing.assert_series_equal(y, theirs.target)


def test_fish_are_35_bream_then_14_smelt():
    fish = datasets.load_fish()
    assert fish.target_names[fish.target].tolist() == ["bream"] * 35 + ["smelt"] * 14
    assert fish.data[[0, 34, 35, 48]].tolist() == [[25.4, 242], [41, 950], [9.8, 6.7], [15, 19.9]]


def test_editing_one_copy_leaves_the_next_whole():
    X, _ = datasets.load_iris(return_X_y=True)
    X[:] = 0
    assert datasets.load_iris().data[0, 0] == 5.1


def test_a_bunch_pickles_and_names_its_fields():
    wine = pickle.loads(pickle.dumps(datasets.load_wine()))
    assert isinstance(wine.data, np.ndarray)
    assert "target" in dir(wine)
    with pytest.raises(AttributeError, match="feature_names"):
        _ = wine.columns


@pytest.mark.parametrize("n_class", [0, 11, 2.5])
def test_an_impossible_number_of_digits_is_refused(n_class):
    with pytest.raises(ValueError, match="n_class"):
        datasets.load_digits(n_class=n_class)


def test_as_frame_without_pandas_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        datasets.load_iris(as_frame=True)
