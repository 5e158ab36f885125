import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from scratchml import metrics
from scratchml.exceptions import UndefinedMetricWarning
from tests.reference import metrics as loops

rng = np.random.default_rng(1)
TRUTH = rng.integers(0, 2, 80)
SMOOTH = rng.normal(TRUTH)
WEIGHTS = rng.integers(0, 9, 80) / 4
CLASSES = rng.integers(0, 3, 80)
TABLE = rng.dirichlet(np.ones(3), 80)
SCORES = {
    "smooth": SMOOTH,
    "tied": SMOOTH.round(1),
    "float32": SMOOTH.astype(np.float32),
    "integers": (SMOOTH * 3).astype(int),
    "constant": np.zeros(80),
    "column": SMOOTH[:, None],
}


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("kind", SCORES)
def test_curves_and_areas_are_the_oracles(kind, weights, agrees):
    for drop in (True, False):
        for name in ("roc_curve", "precision_recall_curve"):
            agrees(name, TRUTH, SCORES[kind], sample_weight=weights, drop_intermediate=drop)
    agrees("roc_auc_score", TRUTH, SCORES[kind], sample_weight=weights, rtol=0)
    agrees("average_precision_score", TRUTH, SCORES[kind], sample_weight=weights)


@pytest.mark.parametrize("max_fpr", [0.05, 0.25, 0.5, 1])
def test_partial_area(max_fpr, agrees):
    agrees("roc_auc_score", TRUTH, SCORES["tied"], max_fpr=max_fpr)
    agrees("roc_auc_score", [0, 1, 0, 1, 0, 0], [6, 5, 4, 3, 2, 1], max_fpr=max_fpr)


def test_the_positive_class_can_have_any_label(agrees):
    words = np.array(["spam", "ham"])[TRUTH]
    agrees("roc_auc_score", words, SMOOTH)
    agrees("roc_curve", words, SMOOTH, pos_label="ham")
    agrees("roc_curve", 2 * TRUTH - 1, SMOOTH)
    agrees("precision_recall_curve", CLASSES, SMOOTH, pos_label=2)
    agrees("average_precision_score", words, SMOOTH, pos_label="spam")


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("average", ["macro", "weighted", "micro", None])
def test_each_class_against_the_rest(average, weights, agrees):
    options = {"average": average, "sample_weight": weights}
    agrees("roc_auc_score", CLASSES, TABLE, multi_class="ovr", **options)
    agrees("roc_auc_score", np.eye(3)[CLASSES], TABLE, **options)
    agrees("average_precision_score", CLASSES, TABLE, **options)


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_each_pair_of_classes(average, agrees):
    agrees("roc_auc_score", CLASSES, TABLE, multi_class="ovo", average=average)
    agrees("roc_auc_score", TRUTH, TABLE, multi_class="ovo", average=average, labels=[0, 1, 2])


def test_area_under_a_rising_or_falling_curve(agrees):
    agrees("auc", [0, 1, 3], [2, 5, 1])
    agrees("auc", [3, 1, 1, 0], [2, 5, 4, 1])


def test_roc_auc_with_tiny_and_tied_scores():
    scores = np.array([2.0, 1.0, 3.0, 2.0, 0.0]) * 1e-14
    assert_allclose(metrics.roc_auc_score([1, 0, 1, 0, 0], scores), 5.5 / 6)


@pytest.mark.parametrize(
    "scores",
    [
        np.array([0, 5e-324]),
        np.array([-1.7e308, 1.7e308]),
        np.array([1, np.nextafter(1, 2)]),
        np.uint8([0, 255]),
        np.array([2**60, 2**60 + 1]),
    ],
)
def test_any_two_different_scores_are_told_apart(scores):
    assert metrics.roc_auc_score([0, 1], scores) == 1
    assert_array_equal(metrics.roc_curve([0, 1], scores)[1], [0, 1, 1])


def test_one_class_alone_has_no_area(agrees):
    with pytest.warns(UndefinedMetricWarning, match="no negative|no positive"):
        assert np.isnan(metrics.roc_auc_score([1, 1], [0.2, 0.4]))
    agrees("roc_curve", [0, 0, 0], [0.2, 0.4, 0.5])
    agrees("precision_recall_curve", [0, 0, 0], [0.2, 0.4, 0.5])


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(-4, 4)), max_size=30))
def test_curve_and_area_match_their_loop_versions(rows):
    truth, scores = map(list, zip((0, 1), (1, 0), *rows))
    fpr, tpr, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    assert_allclose(np.column_stack([fpr, tpr]), loops.roc_points(truth, scores))
    assert_allclose(metrics.roc_auc_score(truth, scores), loops.roc_auc(truth, scores))


@pytest.mark.parametrize(
    ("name", "first", "second", "options", "cause"),
    [
        ("roc_curve", ["a", "b"], [0.1, 0.2], {}, "pos_label"),
        ("roc_curve", ["a", "b"], [0.1, 0.2], {"pos_label": 1}, "text and numbers"),
        ("roc_curve", [0, 1], [0.1, np.nan], {}, "NaN"),
        ("roc_auc_score", [0, 1], [[0.9, 0.1], [0.2, 0.8]], {}, r"\[:, 1\]"),
        ("roc_auc_score", CLASSES, TABLE, {}, "multi_class"),
        ("roc_auc_score", CLASSES, TABLE * 2, {"multi_class": "ovr"}, "sum to 1"),
        ("roc_auc_score", CLASSES, TABLE, {"multi_class": "ovo", "average": None}, "average"),
        ("roc_auc_score", TRUTH, SMOOTH, {"max_fpr": 0}, "max_fpr"),
        ("auc", [0, 2, 1], [1, 1, 1], {}, "increasing or decreasing"),
    ],
)
def test_bad_input_names_its_cause(name, first, second, options, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(metrics, name)(first, second, **options)
