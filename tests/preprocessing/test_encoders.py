import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn import preprocessing as oracle

from scratchml.exceptions import DataConversionWarning, NotFittedError
from scratchml.preprocessing import LabelEncoder, OneHotEncoder

ROWS = [["oak", 3, "y"], ["elm", 10, "n"], ["참나무", 3, "n"], ["oak", -2, "y"]]
TABLES = {
    "list": ROWS,
    "text": np.array(ROWS),
    "frame": pd.DataFrame(ROWS, columns=["tree", "age", "cut"], index=[3, 0, 2, 1]),
    "categorical": pd.DataFrame(ROWS, columns=["tree", "age", "cut"]).astype("category"),
    "numbers": np.array([[4, 0, 1], [2, 0, 0], [9, 0, 1]], dtype=np.uint8),
    "gaps": pd.DataFrame({"port": ["S", np.nan, "C"], "age": [np.nan, 3, np.nan]}),
    "floats": np.float32([[0.1, 2], [0.5, 2], [0.1, -1]]),
}


@pytest.mark.parametrize(
    "y",
    [
        ["b", "a", "c", "a"],
        [7, -1, 7, 10**12],
        [0.5, 0.25, 0.5],
        [True, False, True],
        np.uint8([255, 0, 3]),
        np.array([b"x", b"a"]),
        np.array(["2020-02-01", "2019-01-01"], dtype="datetime64[D]"),
        pd.Series(["b", "a", "b"], index=[2, 0, 1]),
        pd.Series(["b", "a", "b"], dtype="category"),
    ],
    ids=lambda y: str(np.asarray(y).dtype),
)
def test_label_encoder_matches_the_oracle(y):
    ours, theirs = LabelEncoder(), oracle.LabelEncoder()
    codes = theirs.fit_transform(y)
    assert_array_equal(ours.fit_transform(y), codes, strict=True)
    assert_array_equal(ours.classes_, theirs.classes_, strict=True)
    assert_array_equal(ours.inverse_transform(codes), theirs.inverse_transform(codes), strict=True)


@pytest.mark.parametrize(
    ("fitted", "given"), [(["ab", "c"], "abc"), ([1, 2], 1.5), ([1, 2], "1"), (["a"], 0), ([1], 9)]
)
def test_a_label_that_only_resembles_a_class_is_unknown(fitted, given):
    with pytest.raises(ValueError, match="unseen"):
        LabelEncoder().fit(fitted).transform([given])


@pytest.mark.parametrize("code", [-1, 2, 0.5, "a"])
def test_a_code_out_of_range_does_not_wrap_around(code):
    with pytest.raises(ValueError, match="from 0 to 1"):
        LabelEncoder().fit(["a", "b"]).inverse_transform([code])


def test_label_encoder_takes_a_column_whole_floats_and_nothing():
    with pytest.warns(DataConversionWarning):
        encoder = LabelEncoder().fit([["b"], ["a"]])
    assert encoder.inverse_transform([1.0, 0.0]).tolist() == ["b", "a"]
    assert len(encoder.transform([])) == len(encoder.inverse_transform([])) == 0


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("drop", [None, "first", "if_binary"])
def test_one_hot_matches_the_oracle(name, drop):
    X, options = TABLES[name], {"drop": drop, "sparse_output": False}
    ours, theirs = OneHotEncoder(**options), oracle.OneHotEncoder(**options)
    hot = theirs.fit_transform(X)
    assert_array_equal(ours.fit_transform(X), hot, strict=True)
    assert_array_equal(ours.drop_idx_, theirs.drop_idx_, strict=True)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out(), strict=True)
    back, expected = ours.inverse_transform(hot), theirs.inverse_transform(hot)
    assert back.dtype == expected.dtype and pd.DataFrame(back).equals(pd.DataFrame(expected))
    for found, expected in zip(ours.categories_, theirs.categories_, strict=True):
        assert repr(found) == repr(expected)


@pytest.mark.parametrize(
    "options",
    [
        {"categories": [["oak", "참나무", "fir", "elm"], [-2, 3, 10], ["y", "n"]]},
        {"categories": [["oak"], [3], ["y", "n"]], "handle_unknown": "ignore"},
        {"drop": ["oak", 10, "y"]},
        {"dtype": int},
        {"feature_name_combiner": lambda name, category: f"{name}={category}"},
    ],
    ids=lambda options: "-".join(options),
)
def test_one_hot_options_match_the_oracle(options):
    ours, theirs = OneHotEncoder(**options), oracle.OneHotEncoder(**options)
    hot = theirs.fit_transform(ROWS).toarray()
    assert_array_equal(ours.fit_transform(ROWS).toarray(), hot, strict=True)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    assert_array_equal(ours.inverse_transform(hot), theirs.inverse_transform(hot))


def test_the_default_result_is_a_dense_array_that_answers_toarray():
    hot = OneHotEncoder().fit_transform([[1], [2]])
    assert_array_equal(hot, np.eye(2))
    assert type(hot.toarray()) is type(hot[:1].toarray()) is type(hot * 2) is np.ndarray
    assert type(hot.sum()) is np.float64
    assert type(OneHotEncoder(sparse_output=False).fit_transform([[1]])) is np.ndarray


def test_unknown_categories_raise_warn_or_become_zeros():
    known, new = pd.DataFrame({"tree": ["elm", "oak"]}), pd.DataFrame({"tree": ["fir", "oak"]})
    with pytest.raises(ValueError, match=r"column 'tree'.*\['fir'\].*handle_unknown"):
        OneHotEncoder().fit(known).transform(new)
    with pytest.raises(ValueError, match="unknown"):
        OneHotEncoder(categories=[["oak"]]).fit(known)
    with pytest.warns(UserWarning, match="fir"):
        OneHotEncoder(handle_unknown="warn").fit(known).transform(new)
    hot = OneHotEncoder(handle_unknown="ignore").fit(known).transform(new)
    assert_array_equal(hot, [[0, 0], [0, 1]])
    with pytest.raises(ValueError, match="Row 0 is all zeros"):
        OneHotEncoder().fit(known).inverse_transform(hot)


@pytest.mark.parametrize(
    "column", [["a", None], ["a", np.nan], [1.0, np.nan], pd.array(["a", None], dtype="string")]
)
def test_a_missing_value_is_the_last_category(column):
    frame = pd.DataFrame({"port": pd.Series(column, dtype=getattr(column, "dtype", object))})
    assert_array_equal(OneHotEncoder().fit_transform(frame[::-1]), [[0, 1], [1, 0]])
    assert_array_equal(LabelEncoder().fit_transform(frame["port"]), [0, 1])
    ignoring = OneHotEncoder(handle_unknown="ignore").fit(frame[:1])
    assert_array_equal(ignoring.transform(frame), [[1], [0]])
    with pytest.raises(ValueError, match="unknown.*'port'"):
        OneHotEncoder().fit(frame[:1]).transform(frame)


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({}, ["a", "b"], "2-D"),
        ({}, np.empty((0, 2)), "no rows"),
        ({}, [["a"], [1]], "all text or all numbers"),
        ({"drop": ["z"]}, [["a"]], "drop names 'z'"),
        ({"drop": ["a", "b"]}, [["a"]], "one entry per column"),
        ({"categories": [["a", "a"]]}, [["a"]], "none repeated"),
        ({"min_frequency": 0}, [["a"]], "min_frequency must be"),
    ],
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises((ValueError, TypeError), match=message):
        OneHotEncoder(**options).fit(X)


def test_encoders_must_be_fitted_first():
    for method in (LabelEncoder().transform, OneHotEncoder().transform):
        with pytest.raises(NotFittedError):
            method([[1]])


def test_a_column_of_ids_is_refused_with_its_size():
    with pytest.raises(MemoryError, match="8,000.0 GB"):
        OneHotEncoder().fit_transform(np.arange(10**6)[:, None])


@given(
    st.lists(
        st.tuples(st.sampled_from(["", "a", "1", "nan", "a\0", "키"]), st.integers(-3, 3)),
        min_size=1,
        max_size=8,
    )
)
def test_inverse_transform_undoes_one_hot(rows):
    encoder = OneHotEncoder(drop="if_binary").fit(rows)
    hot = encoder.transform(rows)
    assert encoder.inverse_transform(hot).tolist() == [list(row) for row in rows]


def test_device_arrays_come_back_on_the_device(cupy):
    values = cupy.asarray([5, 2, 5])
    assert_array_equal(LabelEncoder().fit_transform(values).get(), [1, 0, 1])
    assert_array_equal(OneHotEncoder().fit_transform(values[:, None]).get()[:, 1], [1, 0, 1])
