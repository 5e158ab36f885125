"""The trees against scikit-learn where no splits tie, and the loop version where they do."""

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import scratchml.tree
from scratchml.backend import use_backend
from scratchml.exceptions import InvalidParameterError, NotFittedError
from scratchml.numerics import blocks
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.tree.search import keys, splitter
from tests.reference import tree as reference

rng = np.random.default_rng(0)
X = rng.normal(size=(900, 5)).astype(np.float32)
SIGNAL = X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2]) + X[:, 3] + rng.normal(0, 0.5, len(X))
# Sums of these are exact. With others, rounding leads scikit-learn to split some pure nodes.
WEIGHTS = rng.integers(100, 2000, len(X)) / 1024
FOUR_CLASSES = np.digitize(SIGNAL, [-1, 0, 1])

TASKS = {
    "two classes": ("DecisionTreeClassifier", {}, SIGNAL > 0),
    "gini": ("DecisionTreeClassifier", {}, FOUR_CLASSES),
    "seven classes": ("DecisionTreeClassifier", {}, np.digitize(SIGNAL, np.arange(6) * 0.7 - 1.75)),
    "entropy": ("DecisionTreeClassifier", {"criterion": "entropy"}, FOUR_CLASSES),
    "regression": ("DecisionTreeRegressor", {}, SIGNAL),
    "two outputs": ("DecisionTreeRegressor", {}, np.column_stack([SIGNAL, X[:, 4]])),
}
ARRAYS = ["children_left", "children_right", "feature", "threshold", "impurity", "value",
          "n_node_samples", "weighted_n_node_samples", "n_classes"]  # fmt: skip


def fit(library, task, X, weights=None, **options):
    name, settings, y = TASKS[task]
    return getattr(library, name)(**settings, **options).fit(X, y, sample_weight=weights)


def assert_same_tree(ours, theirs):
    for name in ARRAYS:
        found, expected = getattr(ours.tree_, name), getattr(theirs.tree_, name)
        assert_allclose(found, expected, rtol=1e-9, atol=1e-12, err_msg=name, strict=True)
    assert ours.get_depth() == theirs.get_depth()
    assert ours.get_n_leaves() == theirs.get_n_leaves()
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)


def nodes_of(model):
    tree = model.tree_
    return list(zip(tree.feature.tolist(), tree.threshold.tolist(), tree.n_node_samples.tolist()))


# ---- Against scikit-learn


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["even", "weighted"])
@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 2},
        {"min_samples_leaf": 40},
        {"min_samples_leaf": 0.07},
        {"min_samples_split": 250},
        {"min_samples_split": 0.3},
        {"min_weight_fraction_leaf": 0.08},
        {"min_impurity_decrease": 0.025},
        {"max_leaf_nodes": 11},
        {"max_leaf_nodes": 7, "max_depth": 3},
        {"max_leaf_nodes": 12, "ccp_alpha": 0.02},
        {"ccp_alpha": 0.03, "max_depth": 6},
    ],
    ids=str,
)
def test_same_tree_as_scikit_learn(task, weights, options):
    ours = fit(scratchml.tree, task, X, weights, **options)
    theirs = fit(sklearn.tree, task, X, weights, random_state=0, **options)
    assert_same_tree(ours, theirs)
    assert_array_equal(ours.apply(-X), theirs.apply(-X), strict=True)
    assert_allclose(ours.predict(-X), theirs.predict(-X), atol=1e-12, strict=True)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 3.0, 2: 0.5}, {1: 0.0}], ids=str)
@pytest.mark.parametrize("weights", [None, WEIGHTS * (X[:, 4] < 1)], ids=["even", "some zero"])
def test_class_weights_and_probabilities(class_weight, weights):
    options = {"class_weight": class_weight, "min_samples_leaf": 50}
    ours, theirs = (
        fit(lib, "gini", X, weights, **options) for lib in (scratchml.tree, sklearn.tree)
    )
    assert_same_tree(ours, theirs)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)
    assert_allclose(np.exp(ours.predict_log_proba(X)), theirs.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize("task", ["entropy", "regression"])
def test_pruning_path_and_each_tree_on_it(task):
    name, settings, y = TASKS[task]
    options = {"min_samples_leaf": 50, "random_state": 0}
    ours, theirs = (
        getattr(lib, name)(**options, **settings).cost_complexity_pruning_path(X, y)
        for lib in (scratchml.tree, sklearn.tree)
    )
    assert_allclose(ours.ccp_alphas, theirs.ccp_alphas, atol=1e-12)
    assert_allclose(ours["impurities"], theirs["impurities"], atol=1e-12)
    for our_alpha, their_alpha in zip(ours.ccp_alphas, theirs.ccp_alphas):
        assert_same_tree(
            fit(scratchml.tree, task, X, ccp_alpha=our_alpha, **options),
            fit(sklearn.tree, task, X, ccp_alpha=their_alpha, **options),
        )


@pytest.mark.parametrize("max_features", [None, 2, 0.7, "sqrt", "log2"])
def test_fitted_attributes(max_features):
    ours, theirs = (
        fit(lib, "gini", X, max_depth=1, max_features=max_features)
        for lib in (scratchml.tree, sklearn.tree)
    )
    assert vars(ours).keys() == vars(theirs).keys()
    assert set(vars(ours.tree_)) == {  # saved files hold these names
        "n_features", "max_depth", "children", "feature", "threshold", "integer_threshold",
        "sqrt_decrease", "impurity", "n_node_samples", "weighted_n_node_samples", "value",
    }  # fmt: skip
    for name in ["classes_", "n_classes_", "n_outputs_", "max_features_", "n_features_in_"]:
        assert repr(getattr(ours, name)) == repr(getattr(theirs, name))


# ---- Against the loop version, on data that is full of ties


@st.composite
def small_problems(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    n_rows = draw(st.integers(1, 30))
    table = rng.integers(0, draw(st.sampled_from([2, 4, 20])), (n_rows, 3)).astype(float)
    return (
        table,
        rng.integers(0, draw(st.sampled_from([2, 3, 5, 9])), n_rows),
        rng.integers(1, 4, n_rows),
    )


def model_for(criterion, **options):
    if criterion == "squared_error":
        return DecisionTreeRegressor(**options)
    return DecisionTreeClassifier(criterion=criterion, **options)


CRITERIA = pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])


@CRITERIA
@pytest.mark.parametrize("few_values", [0, np.inf], ids=["two passes", "one pass"])
@given(problem=small_problems(), weighted=st.booleans(), min_leaf=st.integers(1, 3))
def test_same_tree_as_the_loop_version(
    criterion, few_values, monkeypatch, problem, weighted, min_leaf
):
    monkeypatch.setattr(splitter, "FEW_VALUES", few_values)
    table, y, counts = problem
    weights = counts / 10 if weighted else None
    model = model_for(criterion, min_samples_leaf=min_leaf).fit(table, y, weights)
    w = np.ones(len(y)) if weights is None else weights
    impurity = getattr(reference, criterion)
    assert nodes_of(model) == reference.grow(table, y, w, impurity, min_leaf=min_leaf)


@CRITERIA
@given(problem=small_problems())
def test_whole_weights_equal_repeated_rows_in_any_order(criterion, problem):
    table, y, counts = problem
    weighted = model_for(criterion).fit(table, y, counts).tree_
    repeated = model_for(criterion).fit(table.repeat(counts, 0)[::-1], y.repeat(counts)[::-1]).tree_
    for name in ["feature", "threshold", "value", "weighted_n_node_samples"]:
        assert_allclose(getattr(weighted, name), getattr(repeated, name), atol=1e-12)


@given(problem=small_problems(), scale=st.sampled_from([1e-300, 1e-9, 7.0, 1e300]))
def test_scaling_a_column_or_the_targets_changes_no_leaf(problem, scale):
    table, y, _ = problem
    scaled = table * [scale, 1, 1] + [0, 1e12, 0]
    plain = DecisionTreeRegressor(max_depth=3).fit(table, y)
    model = DecisionTreeRegressor(max_depth=3).fit(scaled, y * scale)
    assert_array_equal(model.apply(scaled), plain.apply(table))
    assert_allclose(model.feature_importances_, plain.feature_importances_, atol=1e-9)


def test_ties_go_to_the_first_feature_and_then_the_lowest_threshold():
    column = np.arange(4.0)
    table = np.column_stack([np.ones(4), -column, column])
    for seed in range(3):
        tree = DecisionTreeClassifier(random_state=seed).fit(table, [0, 1, 1, 0]).tree_
        assert (tree.feature[0], tree.threshold[0]) == (1, -2.5)


# ---- Every route to a split gives the same tree


@pytest.mark.parametrize("task", ["two classes", "gini", "entropy"])
@pytest.mark.parametrize("options", [{"min_samples_leaf": 7}, {"max_features": 9}], ids=str)
def test_counting_finds_what_sorting_finds(task, options, monkeypatch):
    pixels = (np.tile(X, 14) * 3 + np.random.default_rng(1).normal(9, 2, (900, 70))).clip(0, 20)
    pixels = pixels.astype(np.uint8)
    monkeypatch.setattr(splitter, "FEW_VALUES", 0)
    counted = fit(scratchml.tree, task, pixels, max_depth=6, random_state=0, **options)
    monkeypatch.setattr(splitter, "rows_worth_counting", lambda *_: np.inf)
    assert_same_tree(
        counted, fit(scratchml.tree, task, pixels, max_depth=6, random_state=0, **options)
    )


@pytest.mark.parametrize("task", ["gini", "regression"])
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["even", "weighted"])
def test_small_blocks_and_keys_without_room_for_a_tag(task, weights, monkeypatch):
    usual = fit(scratchml.tree, task, X.round(1), weights, max_depth=6)
    monkeypatch.setattr(keys, "KEY_BITS", 0)
    monkeypatch.setattr(splitter, "FEW_VALUES", 0)
    monkeypatch.setattr(blocks, "rows_per_block", lambda *_: 2)
    assert_same_tree(fit(scratchml.tree, task, X.round(1), weights, max_depth=6), usual)


def test_many_rows_give_scikit_learns_tree():
    table = np.random.default_rng(2).integers(-(2**16), 2**16, (20_000, 2)) / 2**15
    y = np.sin(3 * table).sum(axis=1, dtype=float) + table[::-1, 0]
    ours = DecisionTreeRegressor(min_samples_leaf=60).fit(table, y)
    theirs = sklearn.tree.DecisionTreeRegressor(min_samples_leaf=60).fit(table, y)
    assert_same_tree(ours, theirs)
    assert_array_equal(ours.apply(table), theirs.apply(table))


def test_one_row_at_a_time_lands_where_the_batch_does():
    model = fit(scratchml.tree, "regression", X)
    assert [model.apply(row[None])[0] for row in -X[:20]] == model.apply(-X[:20]).tolist()


# ---- max_features


def test_drawn_features_follow_the_seed_and_are_split_exactly():
    stumps = [
        fit(scratchml.tree, "regression", X, max_depth=1, max_features=1, random_state=seed).tree_
        for seed in [*range(20), 0]
    ]
    assert stumps[0].feature[0] == stumps[-1].feature[0]
    assert {stump.feature[0] for stump in stumps} == set(range(5))
    for stump in stumps[:5]:
        alone = fit(sklearn.tree, "regression", X[:, stump.feature[:1]], max_depth=1)
        assert stump.threshold[0] == alone.tree_.threshold[0]


def test_a_node_goes_on_drawing_past_constant_features():
    table = np.column_stack([np.zeros((100, 20)), X[:100, 0]])
    model = DecisionTreeClassifier(max_features=1, random_state=0).fit(table, FOUR_CLASSES[:100])
    assert model.score(table, FOUR_CLASSES[:100]) == 1


# ---- Refusals


@pytest.mark.parametrize(
    "options",
    [{"criterion": "absolute_error"}, {"splitter": "random"}, {"max_depth": 0},
     {"min_samples_split": 1}, {"min_samples_leaf": 1.0}, {"max_features": "auto"},
     {"max_leaf_nodes": 1}, {"ccp_alpha": -1}, {"monotonic_cst": [1]}],
    ids=str,
)  # fmt: skip
def test_an_unsupported_option_is_named(options):
    with pytest.raises(InvalidParameterError, match=f"{next(iter(options))} must be"):
        DecisionTreeRegressor(**options).fit(X, SIGNAL)


def test_use_before_fit_raises():
    model = DecisionTreeClassifier()
    for use in (model.get_depth, model.get_n_leaves, lambda: model.predict(X)):
        with pytest.raises(NotFittedError):
            use()
    assert not hasattr(model, "feature_importances_")


def test_nan_is_refused_by_column_and_the_earlier_model_stays():
    frame = pd.DataFrame({"age": [1.0, 2.0], "fare": [3.0, 4.0]})
    model = DecisionTreeClassifier().fit(frame, ["a", "b"])
    with pytest.raises(ValueError, match="NaN.*'fare'"):
        model.fit(frame.assign(fare=[1, np.nan]), [0, 1])
    assert model.predict(frame).tolist() == ["a", "b"]


# ---- On a device


@pytest.mark.parametrize("task", ["gini", "regression"])
@pytest.mark.parametrize("options", [{}, {"max_features": 3, "max_leaf_nodes": 500}], ids=str)
def test_waits_are_bounded_per_level_not_per_node_or_feature(task, options, counting):
    wide = np.tile(X, 12).round(1)
    with counting() as counts:
        model = fit(scratchml.tree, task, wide, max_depth=9, random_state=0, **options)
    assert model.tree_.node_count > 200
    assert len(counts.syncs) <= 25 * model.get_depth()
    assert len(counts.uploads) <= 2 + ("max_features" in options) * model.get_depth()


def test_a_device_grows_the_cpus_tree_and_returns_device_arrays(cupy):
    model = fit(scratchml.tree, "gini", cupy.asarray(X), WEIGHTS)
    with use_backend("numpy"):
        assert_same_tree(model, fit(scratchml.tree, "gini", X, WEIGHTS))
        expected = model.predict_proba(X)
    assert_array_equal(model.predict_proba(cupy.asarray(X)).get(), expected)
