"""The trees against scikit-learn where no splits tie, and the loop version where they do."""

import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import scratchml.tree
from scratchml import use_backend, use_path
from scratchml.base import clone
from scratchml.exceptions import InvalidParameterError, NotFittedError
from scratchml.numerics import blocks
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.tree.fast import levels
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
          "n_node_samples", "weighted_n_node_samples", "n_classes", "max_n_classes"]  # fmt: skip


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


LIMITS = [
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
]


@pytest.mark.parametrize("case", range(2 * len(LIMITS)))
def test_same_tree_as_scikit_learn(case, each_path):
    task, options = list(TASKS)[case % 6], LIMITS[case % 11]
    weights = WEIGHTS if case // 6 % 2 else None
    ours = fit(scratchml.tree, task, X, weights, **options)
    theirs = fit(sklearn.tree, task, X, weights, random_state=0, **options)
    assert_same_tree(ours, theirs)
    assert_array_equal(ours.apply(-X), theirs.apply(-X), strict=True)
    assert_allclose(ours.predict(-X), theirs.predict(-X), atol=1e-12, strict=True)
    assert_array_equal(*(model.decision_path(X[:9]).toarray() for model in (ours, theirs)))


@pytest.mark.parametrize("task", ["gini", "entropy", "regression"])
def test_missing_values_go_where_scikit_learn_sends_them(task, each_path):
    gaps = np.random.default_rng(5).random(X.shape) < [0.2, 0, 0, 0.1, 0] + np.outer(
        SIGNAL > 1.5, [0, 0, 0, 0, 0.8]
    )
    table, queries = np.where(gaps, np.nan, X), np.where(np.roll(gaps, 1, axis=1), np.nan, -X)
    ours, theirs = (
        fit(lib, task, table, min_samples_leaf=30) for lib in (scratchml.tree, sklearn.tree)
    )
    assert_same_tree(ours, theirs)
    assert np.inf in ours.tree_.threshold  # a split that only asks "is it missing?"
    assert_array_equal(ours.apply(queries), theirs.apply(queries))
    assert_array_equal(ours.apply(queries[:9]), theirs.apply(queries[:9]))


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
        "missing_go_to_left", "impurity", "n_node_samples", "weighted_n_node_samples", "value",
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
@given(problem=small_problems(), weighted=st.booleans(), min_leaf=st.integers(1, 3))
def test_same_tree_as_the_loop_version(criterion, problem, weighted, min_leaf):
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


@given(problem=small_problems(), scale=st.sampled_from([1e-100, 1e-9, 7.0, 1e140]))
def test_scaling_a_column_or_the_targets_changes_no_leaf(problem, scale):
    table, y, _ = problem
    scaled = table * [scale, 1, 1] + [0, 1e12, 0]
    plain = DecisionTreeRegressor(max_depth=3).fit(table, y)
    model = DecisionTreeRegressor(max_depth=3).fit(scaled, y * scale)
    assert_array_equal(model.apply(scaled), plain.apply(table))
    assert_allclose(model.feature_importances_, plain.feature_importances_, atol=1e-9)


def test_ties_go_to_the_first_feature_and_then_the_lowest_threshold(each_path):
    column = np.arange(4.0)
    table = np.column_stack([np.ones(4), -column, column])
    for seed in range(3):
        tree = DecisionTreeClassifier(random_state=seed).fit(table, [0, 1, 1, 0]).tree_
        assert (tree.feature[0], tree.threshold[0]) == (1, -2.5)


# ---- Every route to a split gives the same tree


def messy_problem(seed, is_sparse=False):
    """Ties, gaps, weights of 0, and a random choice of options."""
    rng = np.random.default_rng(seed)
    n, criterion = rng.choice([2, 12, 40]), ["gini", "entropy", "squared_error"][seed % 3]
    table = rng.integers(0, rng.choice([2, 4, 200], 4), (n, 4)).astype(rng.choice(list("ddfBq")))
    if is_sparse:  # the common value is the lowest of a column, or lies among the others
        table = np.hstack([table, table[::-1]])
        table = np.where(rng.random(table.shape) < 0.2, table, np.arange(8, dtype=table.dtype) % 3)
    elif table.dtype.kind == "f":
        table[rng.random(table.shape) < rng.choice([0, 0.1, 0.6], 4)] = np.nan
    weights = [None, rng.integers(0, 4, n) + (np.arange(n) == 0), rng.random(n)][rng.integers(3)]
    options = {"min_samples_leaf": 3, "max_features": 1, "max_leaf_nodes": 6, "splitter": "random",
               "min_weight_fraction_leaf": 0.1, "ccp_alpha": 0.01}  # fmt: skip
    options = {name: value for name, value in options.items() if rng.random() < 0.3}
    model = model_for(criterion, random_state=seed, **options)
    return model, (table, rng.integers(0, rng.choice([2, 3, 9]), n), weights)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("seed", range(45))
def test_both_paths_grow_the_same_tree(seed, is_sparse, monkeypatch):
    if seed % 5 == 0:  # many blocks of features, and many batches of nodes
        monkeypatch.setattr(blocks, "rows_per_block", lambda *_: 2)
        monkeypatch.setattr(levels, "rows_per_block", lambda *_: 10)
    model, data = messy_problem(seed, is_sparse)
    with use_path("plain"):
        plain = clone(model).fit(*data)
    with use_path("fast"):
        assert_same_tree(model.fit(*data), plain)
    assert_array_equal(model.tree_.missing_go_to_left, plain.tree_.missing_go_to_left)
    model.tree_._check_structure()


@pytest.mark.parametrize("weights", [None, WEIGHTS * (X[:, 4] < 1)], ids=["even", "some zero"])
def test_merged_repeats_give_the_same_tree(weights):
    table, options = X[:, :3].round().clip(-1, 1), {"min_samples_split": 70}
    with use_path("fast"):
        fast = fit(scratchml.tree, "entropy", table, weights, **options)
    assert_same_tree(fast, fit(scratchml.tree, "entropy", table, weights, **options))


def test_keys_beyond_32_bits_give_scikit_learns_tree():
    table = np.random.default_rng(2).integers(-(2**16), 2**16, (70_000, 2)) / 2**15
    y = np.sin(3 * table).sum(axis=1, dtype=float) + table[::-1, 0]
    ours = DecisionTreeRegressor(min_samples_leaf=3000).fit(table, y)
    theirs = sklearn.tree.DecisionTreeRegressor(min_samples_leaf=3000).fit(table, y)
    assert_same_tree(ours, theirs)
    assert_array_equal(ours.apply(table), theirs.apply(table))


def test_one_row_at_a_time_lands_where_the_batch_does():
    model = fit(scratchml.tree, "regression", X, max_depth=8)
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


def test_random_thresholds_are_spread_evenly_between_the_extremes():
    table, y = np.array([[2.0], [2.1], [2.2], [12.0]]), [0, 1, 0, 1]
    stumps = [model_for("gini", splitter="random", max_depth=1, random_state=i) for i in range(60)]
    drawn = np.sort([stump.fit(table, y).tree_.threshold[0] for stump in stumps])
    assert drawn[0] >= 2 and drawn[-1] < 12
    assert abs(drawn - np.linspace(2, 12, 60)).max() < 2.1  # Kolmogorov's 1% bound


# ---- Refusals


@pytest.mark.parametrize(
    "name, damage",
    [("children", lambda a: a * 0), ("children", lambda a: np.where(a > 0, a + 90, a)),
     ("children", lambda a: a[:, [0, 0]]), ("children", lambda a: a / 1), ("value", np.ravel),
     ("feature", lambda a: a + 5), ("feature", lambda a: a - 5), ("threshold", lambda a: a[1:]),
     ("impurity", list), ("max_depth", lambda depth: depth - 1), ("n_features", str)],
)  # fmt: skip
def test_arrays_that_are_not_a_tree_are_refused(name, damage):
    tree = fit(scratchml.tree, "gini", X, max_depth=2).tree_
    setattr(tree, name, damage(getattr(tree, name)))
    with pytest.raises(ValueError, match="not a valid tree"):
        tree._check_structure()


@pytest.mark.parametrize(
    "options",
    [{"criterion": "absolute_error"}, {"splitter": "worst"}, {"max_depth": 0},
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


def test_infinity_is_refused_by_column_and_the_earlier_model_stays():
    frame = pd.DataFrame({"age": [1.0, 2.0], "fare": [3.0, 4.0]})
    model = DecisionTreeClassifier().fit(frame, ["a", "b"])
    with pytest.raises(ValueError, match="infinity.*'fare'"):
        model.fit(frame.assign(fare=[1, np.inf]), [0, 1])
    assert model.predict(frame).tolist() == ["a", "b"]


# ---- On a device


@pytest.mark.parametrize("task", ["gini", "regression"])
@pytest.mark.parametrize("options", [{}, {"max_features": 3, "max_leaf_nodes": 500}], ids=str)
def test_waits_are_bounded_per_level_not_per_node_or_feature(task, options, counting):
    wide = np.tile(X, 16).round(1)
    with counting() as counts:
        model = fit(scratchml.tree, task, wide, max_depth=9, random_state=0, **options)
    assert model.tree_.node_count > 200
    assert len(counts.syncs) <= 25 * model.get_depth()
    assert len(counts.uploads) <= 25 * model.get_depth()  # a few numbers for each node
    assert counts.launches <= 150 * model.get_depth()


def test_a_device_grows_the_cpus_tree_and_returns_device_arrays(cupy, each_path):
    model = fit(scratchml.tree, "gini", cupy.asarray(X), WEIGHTS, max_depth=5)
    with use_backend("numpy"):
        assert_same_tree(model, fit(scratchml.tree, "gini", X, WEIGHTS, max_depth=5))
        expected = model.predict_proba(X)
    assert_array_equal(model.predict_proba(cupy.asarray(X)).get(), expected)
