"""Inputs on which a tree can be silently wrong."""

import copy
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import scratchml
from scratchml.tree import (
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    export_graphviz,
    export_text,
)
from tests.helpers import peak_memory_below
from tests.reference import tree as reference

BIGGEST = np.finfo(float).max


def consecutive(start, dtype):
    values = [dtype(start)]
    for _ in range(3):
        values.append(np.nextafter(values[-1], dtype(np.inf)))
    return np.array(values)


# ---- Feature values


def test_splits_epoch_seconds():
    X, y = (1_700_000_000 + np.arange(30))[:, None], (np.arange(30) >= 11).astype(int)
    assert_array_equal(DecisionTreeClassifier().fit(X, y).predict(X), y)


def test_splits_tiny_values():
    X, y = np.array([[1e-9], [2e-9], [6e-9], [7e-9]]), [0, 0, 1, 1]
    assert_array_equal(DecisionTreeClassifier().fit(X, y).predict(X), y)


@pytest.mark.parametrize(
    "values",
    [
        consecutive(100, np.float32),
        consecutive(1, np.float64),
        consecutive(-5e-324, np.float64),
        consecutive(1000, np.float16),
        np.array([-BIGGEST, -1e308, 1.7e308, BIGGEST]),
        np.int8([-128, -1, 126, 127]),
        np.uint8([0, 127, 254, 255]),
        np.uint64([0, 1, 2**63, 2**64 - 1]),
    ],
    ids=lambda values: f"{values.dtype} from {values[0]}",
)
@pytest.mark.parametrize("copies", [1, 5])
def test_splits_adjacent_and_extreme_values(values, copies, each_path):
    X, y = values.repeat(copies)[:, None], np.repeat([0, 1, 0, 1], copies)
    model = DecisionTreeClassifier(max_depth=8).fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert_array_equal(model.predict(X.astype(float)), y)


def test_threshold_near_float32_maximum(each_path):
    X = np.float32([[2.0e38], [2.2e38], [3.0e38], [3.2e38]])
    model = DecisionTreeClassifier(max_depth=4).fit(X, [0, 0, 1, 1])
    assert_array_equal(model.predict(X), [0, 0, 1, 1])


def test_zero_and_minus_zero_stay_together(each_path):
    assert DecisionTreeClassifier().fit([[0.0], [-0.0]], [0, 1]).get_n_leaves() == 1


@pytest.mark.parametrize(
    "start", [np.int64(1_700_000_000_000_000_001), np.int64(-(2**63)), np.uint64(2**64 - 300)]
)
def test_splits_integers_that_differ_beyond_float64(start, tmp_path, each_path):
    offsets = np.random.default_rng(3).permutation(60)
    X, y = (start + offsets.astype(start.dtype))[:, None], offsets // 7 % 3
    model = DecisionTreeClassifier(max_leaf_nodes=50).fit(X, y)
    scratchml.save(model, tmp_path / "tree")
    assert_array_equal(scratchml.load(tmp_path / "tree").predict(X), y)
    assert_array_equal(model.predict(X[:9]), y[:9])


def test_identical_rows_with_different_labels():
    X = np.array([[4.0, 1.0]] * 4 + [[4.0, 2.0]] * 2)
    model = DecisionTreeClassifier().fit(X, [0, 0, 0, 1, 1, 1])
    assert_allclose(model.predict_proba(X[[0, -1]]), [[0.75, 0.25], [0, 1]])


def test_exact_cut_among_many_distinct_values():
    x = np.random.default_rng(110).permutation(5000) ** 2 / 7
    y = (x > 3210.5**2 / 7).astype(int)
    model = DecisionTreeClassifier(max_depth=1).fit(x[:, None], y)
    assert_array_equal(model.predict(x[:, None]), y)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(),
        DecisionTreeClassifier(criterion="entropy"),
        DecisionTreeClassifier(max_leaf_nodes=4),
        DecisionTreeClassifier(ccp_alpha=0.1),
        DecisionTreeRegressor(),
    ],
    ids=repr,
)
def test_a_first_split_with_no_gain_is_still_made(model, each_path):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 3, [0, 1, 1, 0] * 3
    assert_array_equal(model.fit(X, y).predict(X), y)


# ---- Targets and weights


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@pytest.mark.parametrize("weight", [None, 0.3])
def test_one_odd_row_among_many_is_cut_out_exactly(criterion, weight):
    X, y = np.arange(100_000.0)[:, None], np.arange(100_000) == 41_000
    model = DecisionTreeClassifier(criterion=criterion).fit(X, y, sample_weight=weight)
    assert model.tree_.threshold.tolist() == [41_000.5, 40_999.5, -2, -2, -2]


def test_regression_target_with_large_offset(each_path):
    X, step = np.arange(200.0)[:, None], (np.arange(200) >= 137) * 1.0
    model = DecisionTreeRegressor(max_depth=1).fit(X, 1e10 + step)
    assert_allclose(model.predict(X) - 1e10, step, atol=1e-3)
    assert_allclose(model.tree_.impurity, [step.var(), 0, 0], atol=1e-12)


@pytest.mark.parametrize("unit", [1e-120, 1e-12, 1e140])
def test_the_unit_of_the_target_does_not_matter(unit, each_path):
    X, y = np.arange(8.0)[:, None], np.array([0, 0, 1, 1, -9, -9, -6, -6])
    model = DecisionTreeRegressor(max_leaf_nodes=3).fit(X, y * unit)
    assert_allclose(model.predict(X) / unit, [0.5, 0.5, 0.5, 0.5, -9, -9, -6, -6])
    assert_array_equal(model.feature_importances_, [1])


def test_a_huge_target_adds_no_rounding_error_to_other_nodes(each_path):
    X, y = np.arange(43.0)[:, None], np.array([1e140, -1e139, 1e138] + [0.1] * 23 + [0.3] * 17)
    model = DecisionTreeRegressor().fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert model.get_n_leaves() == 5


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_targets_whose_squares_do_not_exist_are_refused(size):
    with pytest.raises(ValueError, match="y.* to square.*[Ss]cale"):
        DecisionTreeRegressor().fit([[0], [1]], [-size, size])


@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 3, 777)], ids=["even", "weighted"])
def test_a_constant_target_is_one_exact_leaf(weights, each_path):
    X = np.arange(777.0)[:, None]
    model = DecisionTreeRegressor().fit(X, np.full(777, 98.6), weights)
    assert model.tree_.value.tolist() == [[[98.6]]]
    assert_array_equal(model.feature_importances_, [0])


@pytest.mark.parametrize("model", [DecisionTreeClassifier(), DecisionTreeRegressor()], ids=repr)
def test_rows_of_tiny_weight_are_split_as_well_as_any(model, each_path):
    X, y = np.arange(40.0)[:, None], np.repeat([0, 1, 2], [10, 13, 17])
    model.fit(X, y, sample_weight=np.where(y == 0, 1e100, 1e-100))
    assert_array_equal(model.predict(X), y)


@pytest.mark.parametrize("n_classes", [2, 3, 7])
@pytest.mark.parametrize("heavy", [10**10, 10**13, 10**16])
def test_gini_beside_one_very_heavy_row_is_the_exact_one(n_classes, heavy):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X, y = rng.permutation(20)[:, None], rng.integers(0, n_classes, 20)
        weights = np.array([Fraction(heavy), *(Fraction(w) for w in rng.uniform(0.5, 5, 19))])
        stump = DecisionTreeClassifier(max_depth=1).fit(X, y, weights.astype(float))
        assert stump.tree_.threshold[0] == reference.best_split(X, y, weights, reference.gini)[1]


def test_a_class_of_tiny_weight_is_cut_out_in_two_splits(each_path):
    X = np.arange(100.0)[:, None]
    y = (X[:, 0] >= 40) & (X[:, 0] < 70)
    model = DecisionTreeClassifier(class_weight={False: 1, True: 1e-6}).fit(X, y)
    assert model.tree_.threshold[model.tree_.feature == 0].tolist() == [39.5, 69.5]
    # Here all gains tie to within rounding. It takes more splits, but the leaves are still pure.
    model.set_params(class_weight={False: 1, True: 1e-12}).fit(X, y)
    assert_array_equal(model.predict(X), y)


def test_weights_whose_sum_would_overflow_are_refused():
    with pytest.raises(ValueError, match="sample_weight.*too large"):
        DecisionTreeRegressor().fit([[0], [1]], [0, 1], [BIGGEST, BIGGEST])


# ---- Degenerate tables, and input in other forms


def test_one_row_one_class_and_constant_columns_each_give_one_leaf(each_path):
    assert DecisionTreeRegressor().fit([[1, 2]], [7]).predict([[0, 0]] * 12).tolist() == [7] * 12
    assert DecisionTreeClassifier().fit([[1], [2]], ["a", "a"]).predict_proba([[0]]) == [[1]]
    flat = DecisionTreeClassifier(max_leaf_nodes=5, ccp_alpha=0.1).fit(
        np.ones((4, 2)), [5, 3, 3, 5]
    )
    assert (flat.get_depth(), flat.predict([[9, 9]])[0]) == (0, 3)


def test_a_class_for_every_row():
    X, y = np.random.default_rng(0).random((300, 2)), np.arange(300) * 7
    assert_array_equal(DecisionTreeClassifier(criterion="entropy").fit(X, y).predict(X), y)


def test_a_tree_that_cannot_fit_in_memory_is_refused():
    ids = np.arange(1_000_000)
    with pytest.raises(MemoryError, match="regressor"):
        DecisionTreeClassifier().fit(ids[:, None], ids)


@pytest.mark.parametrize(
    "form",
    [np.ndarray.tolist, np.asfortranarray, pd.DataFrame, np.float16, np.int16, np.uint8],
    ids=lambda form: form.__name__,
)
def test_the_form_of_the_table_does_not_matter(form):
    rng = np.random.default_rng(1)
    X, y = rng.integers(0, 256, (60, 4)).astype(float), rng.choice(["oak", "elm", "ash"], 60)
    labels = pd.Series(y, index=rng.permutation(60))
    model = DecisionTreeClassifier().fit(form(X), labels)
    assert export_text(model) == export_text(DecisionTreeClassifier().fit(X, y))
    assert model.predict(form(X)).tolist() == y.tolist()


def test_narrow_targets_in_a_column_do_not_wrap_around():
    model = DecisionTreeRegressor(max_depth=1).fit([[0], [0], [1]], np.uint8([[250], [254], [3]]))
    assert_array_equal(model.predict([[0], [1]]), [252.0, 3.0], strict=True)


def test_read_only_inputs_and_edited_outputs_change_nothing():
    X, y, weights = np.uint8([[3], [1], [2]]), np.array([3.0, 1.0, 2.0]), np.ones(3)
    for array in (X, y, weights):
        array.setflags(write=False)
    model = DecisionTreeRegressor().fit(X, y, weights)
    model.predict(X)[:] = 0
    assert_array_equal(model.predict(X), y)


# ---- Depth and memory


def test_a_tree_over_a_thousand_levels_deep(tmp_path):
    X, y = np.arange(1200.0)[:, None], np.arange(1200) % 2
    model = DecisionTreeClassifier().fit(X, y)
    assert model.get_depth() == 1199
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), y)
    scratchml.save(model, tmp_path / "deep")
    assert_array_equal(scratchml.load(tmp_path / "deep").predict(X), y)
    assert_array_equal(copy.deepcopy(model).predict(X[-1:]), y[-1:])
    assert export_text(model, max_depth=2000).count("class:") == 1200
    assert "truncated branch of depth 1189" in export_text(model)
    assert export_graphviz(model, filled=True).count("->") == 2398


def test_memory_does_not_grow_with_rows_times_features_times_classes(on_cpu):
    rng = np.random.default_rng(2)
    X, y = rng.random((4000, 100)), rng.integers(0, 200, 4000)  # 3 MB; with the classes, 640
    with peak_memory_below(15):
        DecisionTreeClassifier(max_depth=1).fit(X, y)
