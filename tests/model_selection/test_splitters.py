import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn import model_selection as oracle

from scratchml import model_selection as ours
from scratchml.model_selection import KFold, StratifiedKFold, train_test_split

rng = np.random.default_rng(0)
X = rng.normal(size=(53, 3))
Y = rng.permutation(np.repeat(["pike", "bream", "smelt", "roach"], [20, 11, 11, 11]))


def assert_same_splits(name, y, *arguments, **options):
    mine, theirs = (getattr(library, name)(*arguments, **options) for library in (ours, oracle))
    assert repr(mine) == repr(theirs)
    assert mine.get_n_splits() == theirs.get_n_splits()
    for split, expected in zip(mine.split(y, y), theirs.split(y, y), strict=True):
        assert_array_equal(split[0], expected[0], strict=True)
        assert_array_equal(split[1], expected[1], strict=True)


labels = st.lists(st.integers(5, 14), min_size=1, max_size=6).flatmap(
    lambda sizes: st.permutations(np.repeat(range(len(sizes)), sizes).tolist())
)


@pytest.mark.parametrize("name", ["KFold", "StratifiedKFold"])
@given(labels, st.integers(2, 5), st.none() | st.integers(0, 2**32 - 1))
def test_folds_are_the_oracles(name, y, n_splits, seed):
    assert_same_splits(name, y, n_splits, shuffle=seed is not None, random_state=seed)


@pytest.mark.parametrize("name", ["ShuffleSplit", "StratifiedShuffleSplit"])
@given(labels, st.sampled_from([None, 0.3, 0.5]), st.integers(0, 999))
def test_random_splits_are_the_oracles(name, y, train_size, seed):
    assert_same_splits(name, y, 3, test_size=0.35, train_size=train_size, random_state=seed)


@pytest.mark.filterwarnings("ignore:.*groups")
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("GroupKFold", {"n_splits": 3}),
        ("GroupKFold", {"n_splits": 4, "shuffle": True, "random_state": 1}),
        ("LeaveOneGroupOut", {}),
        ("LeaveOneOut", {}),
        ("TimeSeriesSplit", {}),
        ("TimeSeriesSplit", {"n_splits": 3, "max_train_size": 36, "test_size": 5, "gap": 4}),
        ("RepeatedKFold", {"n_repeats": 2, "random_state": 0}),
        ("RepeatedStratifiedKFold", {"n_splits": 3, "n_repeats": 2, "random_state": 0}),
    ],
)
def test_the_other_splitters_are_the_oracles(name, options):
    groups = np.random.default_rng(1).choice(list("qwertyuiopasdfghjklz"), 53)
    mine, theirs = (getattr(library, name)(**options) for library in (ours, oracle))
    assert repr(mine) == repr(theirs)
    assert mine.get_n_splits(X, Y, groups) == theirs.get_n_splits(X, Y, groups)
    assert repr(list(mine.split(X, Y, groups))) == repr(list(theirs.split(X, Y, groups)))


def test_more_folds_and_classes_than_a_byte_holds():
    assert_same_splits("KFold", np.arange(300), 257, shuffle=True, random_state=0)
    assert_same_splits("StratifiedKFold", np.arange(600) % 300, 2, shuffle=True, random_state=0)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"test_size": 0.28, "stratify": Y},
        {"train_size": 0.7, "stratify": pd.Series(Y, index=rng.permutation(53))},
        {"train_size": 20, "test_size": 9, "stratify": Y.tolist()},
        {"stratify": np.column_stack([Y == "pike", np.arange(53) % 2])},
        {"stratify": pd.qcut(X[:, 0], 3)},
        {"stratify": np.arange(53) % 2 + 0.5},
        {"train_size": 0.5, "test_size": 0.2, "shuffle": False},
    ],
)
def test_train_test_split_picks_the_oracles_rows(options):
    parts, expected = (
        library.train_test_split(X, Y, random_state=1024, **options) for library in (ours, oracle)
    )
    for part, same in zip(parts, expected, strict=True):
        assert_array_equal(part, same, strict=True)


def test_without_a_seed_numpys_global_generator_is_used_as_the_oracle_uses_it():
    def draws(library):
        np.random.seed(5)
        rows = library.train_test_split(list(range(53)), stratify=Y)
        folds = [test.tolist() for _, test in library.KFold(shuffle=True).split(X)]
        return rows, folds, np.random.random()

    assert draws(ours) == draws(oracle)


def test_each_kind_of_input_comes_back_as_it_came():
    frame = pd.DataFrame(X, columns=list("abc"), index=rng.permutation(53)).assign(name=Y)
    inputs = [frame, frame["name"], frame.index, X.tolist(), tuple(Y), range(53)]
    inputs += [np.asfortranarray(X, dtype=np.float32), X[:, :, None], X[::-1, 0]]
    parts, expected = (lib.train_test_split(*inputs, random_state=0) for lib in (ours, oracle))
    for part, same in zip(parts, expected, strict=True):
        assert type(part) is type(same)
        assert_array_equal(part, same, strict=True)
    assert parts[0].equals(expected[0])


def test_parts_do_not_share_memory_with_the_input():
    assert not any(np.shares_memory(part, X) for part in train_test_split(X, shuffle=False))


def test_device_arrays_are_split_on_the_device(cupy):
    y = np.arange(53) % 2
    parts = train_test_split(cupy.asarray(X), random_state=0, stratify=cupy.asarray(y))
    for part, expected in zip(parts, oracle.train_test_split(X, random_state=0, stratify=y)):
        assert_array_equal(part.get(), expected)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"test_size": 1.0}, "test_size"),
        ({"test_size": 53}, "cannot be split"),
        ({"test_size": 0.6, "train_size": 0.6}, "cannot be split"),
        ({"test_size": 2, "stratify": Y}, "4 classes"),
        ({"stratify": X[:, 0]}, "at least 2 members"),
        ({"stratify": Y, "shuffle": False}, "shuffle=True"),
        ({"stratify": Y[:-1]}, "inconsistent"),
        ({"stratify": np.where(Y == "pike", np.nan, 1)}, "missing"),
        ({"stratify": pd.Series(Y).where(Y != "pike")}, "missing"),
        ({"random_state": "42"}, "random_state"),
    ],
)
def test_a_split_that_cannot_be_made_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        train_test_split(X, **options)


def test_a_size_passed_without_its_name_is_explained():
    with pytest.raises(TypeError, match="test_size=0.2"):
        train_test_split(X, Y, 0.2)


def test_folds_that_cannot_be_made_name_their_cause():
    with pytest.raises(ValueError, match="n_splits"):
        KFold(1)
    with pytest.raises(ValueError, match="shuffle=True"):
        KFold(random_state=0)
    with pytest.raises(ValueError, match="fewer folds"):
        list(KFold(54).split(X))
    with pytest.raises(ValueError, match="continuous"):
        list(StratifiedKFold().split(X, X[:, 0]))
    for splitter, groups, cause in [
        (ours.GroupKFold(), None, "Pass groups"),
        (ours.GroupKFold(), Y, "need 5 groups"),
        (ours.LeaveOneGroupOut(), np.where(Y == "pike", np.nan, 1), "missing"),
        (ours.TimeSeriesSplit(gap=13), None, "too few"),
    ]:
        with pytest.raises(ValueError, match=cause):
            list(splitter.split(X, Y, groups))
    with pytest.warns(UserWarning, match="only 11 members"):
        list(StratifiedKFold(12).split(X, Y))
    with pytest.warns(UserWarning, match="ignores groups"):
        KFold().split(X, groups=Y)
