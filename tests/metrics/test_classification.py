import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from scratchml import metrics
from scratchml.exceptions import UndefinedMetricWarning
from tests.helpers import peak_memory_below
from tests.reference import metrics as loops

rng = np.random.default_rng(0)
TRUTH = rng.integers(0, 4, 60)
GUESS = np.where(rng.random(60) < 0.6, TRUTH, rng.integers(1, 5, 60))  # 4 is never true
WEIGHTS = rng.random(60) * (rng.random(60) < 0.9)
NAMES = np.array(["oak", "elm", "a very long name for a tree", "ash", "소나무"])
MARKS, MARKED = rng.integers(0, 2, (2, 60, 3))

PAIRS = {
    "integers": (TRUTH, GUESS),
    "gaps": (TRUTH * 10**12 - 7, GUESS * 10**12 - 7),
    "narrow": (TRUTH.astype(np.uint8) * 60, GUESS.astype(np.uint8) * 60),
    "floats": (TRUTH * 1.0, GUESS * 1.0),
    "integers and floats": (TRUTH, GUESS * 1.0),
    "rounded probabilities": (TRUTH % 2, GUESS % 2 * 1.0),
    "booleans and integers": (TRUTH > 1, GUESS % 2),
    "booleans": (TRUTH > 1, GUESS > 1),
    "text": (NAMES[TRUTH], NAMES[GUESS]),
    "lists": (NAMES[TRUTH].tolist(), NAMES[GUESS].tolist()),
    "series": (pd.Series(NAMES[TRUTH], index=rng.permutation(60)), NAMES[GUESS]),
    "categories": (pd.Series(NAMES[TRUTH], dtype="category"), NAMES[GUESS].astype(object)),
    "column": (TRUTH[:, None], GUESS),
    "one class": ([3, 3], [3, 3]),
    "all wrong": ([0, 0, 1], [1, 1, 0]),
}


@pytest.mark.parametrize("form", PAIRS)
def test_every_form_of_label_scores_as_in_the_oracle(form, agrees):
    for name in ("accuracy_score", "balanced_accuracy_score", "confusion_matrix"):
        agrees(name, *PAIRS[form], rtol=0)
    agrees("matthews_corrcoef", *PAIRS[form])
    agrees("f1_score", *PAIRS[form], average="macro", rtol=0)
    agrees("classification_report", *PAIRS[form])


@pytest.mark.parametrize("weights", [None, WEIGHTS, TRUTH + 1])
def test_accuracy_and_confusion_options(weights, agrees):
    agrees("matthews_corrcoef", TRUTH, GUESS, sample_weight=weights)
    for flag in (True, False):
        agrees("accuracy_score", TRUTH, GUESS, normalize=flag, sample_weight=weights)
        agrees("accuracy_score", MARKS, MARKED, normalize=flag, sample_weight=weights)
        agrees("balanced_accuracy_score", TRUTH, GUESS, adjusted=flag, sample_weight=weights)
    for normalize in (None, "true", "pred", "all"):
        for labels in (None, [3, 9, 0], [0, 1]):
            options = {"normalize": normalize, "labels": labels, "sample_weight": weights}
            agrees("confusion_matrix", TRUTH, GUESS, **options)


@pytest.mark.parametrize("average", [None, "micro", "macro", "weighted"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sample_weight": WEIGHTS},
        {"labels": [3, 9, 0], "zero_division": 1},
        {"labels": [4, 9], "zero_division": np.nan},
        {"beta": 0},
        {"beta": 2},
        {"beta": np.inf},
    ],
)
def test_precision_recall_and_f_options(average, options, agrees):
    agrees("precision_recall_fscore_support", TRUTH, GUESS, average=average, **options)


@pytest.mark.parametrize("name", ["precision_score", "recall_score", "f1_score"])
def test_binary_scores_are_for_the_positive_label(name, agrees):
    agrees(name, TRUTH % 2, GUESS % 2, rtol=0)
    agrees(name, TRUTH > 1, GUESS > 1, sample_weight=WEIGHTS)
    agrees(name, NAMES[TRUTH % 2], NAMES[GUESS % 2], pos_label="oak")
    agrees(name, [0, 0], [0, 0])
    agrees("fbeta_score", TRUTH % 2, GUESS % 2, beta=0.5, pos_label=0)


@pytest.mark.parametrize("average", [None, "micro", "macro", "weighted", "samples"])
def test_rows_with_several_labels(average, agrees):
    agrees("precision_recall_fscore_support", MARKS, MARKED, average=average)
    agrees("f1_score", MARKS, MARKED, average=average, labels=[2, 0], sample_weight=WEIGHTS)


@pytest.mark.parametrize("output_dict", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"digits": 4, "target_names": NAMES},
        {"labels": [2, 0], "target_names": ["two", "none"]},
        {"labels": [4, 3, 2, 1, 0, 7], "zero_division": np.nan},
        {"sample_weight": WEIGHTS, "digits": 0},
    ],
)
def test_report_is_the_oracles_to_the_character(options, output_dict, agrees):
    agrees("classification_report", TRUTH, GUESS, output_dict=output_dict, **options)


def test_a_negative_label_is_not_taken_for_the_last_class(agrees):
    agrees("confusion_matrix", np.int8([0, -1, 1, 1]), [-2, 1, 1, 0], labels=[0, 1])


def test_report_for_rows_with_several_labels(agrees):
    agrees("classification_report", MARKS, MARKED)


def test_log_loss_options(agrees):
    table = rng.dirichlet(np.ones(4), 60)
    agrees("log_loss", NAMES[TRUTH], table)
    agrees("log_loss", TRUTH, table, sample_weight=WEIGHTS, normalize=False)
    agrees("log_loss", TRUTH % 2, table, labels=[0, 1, 2, 3], sample_weight=WEIGHTS)
    agrees("log_loss", np.eye(4)[TRUTH], table)
    agrees("log_loss", TRUTH > 1, table[:, 0])
    agrees("log_loss", TRUTH > 1, table[:, :1])
    assert metrics.log_loss(TRUTH, y_pred=table) == metrics.log_loss(TRUTH, table)
    assert_allclose(metrics.log_loss(TRUTH, table), loops.log_loss(TRUTH, table))


def test_log_loss_of_a_certain_mistake_is_finite(agrees):
    agrees("log_loss", [0, 1], [[0, 1], [0, 1]])
    agrees("log_loss", [0, 1], np.float32([[0, 1], [0, 1]]), rtol=1e-6)


def test_log_loss_warns_about_rows_that_do_not_sum_to_one():
    with pytest.warns(UserWarning, match="sum to one"):
        metrics.log_loss([0, 1], [[0.9, 0.9], [0.1, 0.2]])


def test_log_loss_warns_that_labels_do_not_reorder_the_columns():
    with pytest.warns(UserWarning, match="sorted order"):
        loss = metrics.log_loss(["a"], [[0.9, 0.1]], labels=["b", "a"])
    assert_allclose(loss, -np.log(0.9))


def test_a_score_warns_only_when_it_is_itself_undefined(recwarn):
    assert metrics.recall_score([1, 0], [0, 0]) == 0
    assert metrics.precision_score([1, 0], [0, 0], zero_division=1) == 1
    assert not recwarn
    with pytest.warns(UndefinedMetricWarning, match="never predicted"):
        assert metrics.precision_score([1, 0], [0, 0]) == 0


label_pairs = st.lists(st.tuples(st.integers(-2, 3), st.integers(-2, 3)), min_size=1, max_size=30)


@given(label_pairs)
def test_counts_match_their_loop_versions(pairs):
    truth, guess = map(list, zip(*pairs))
    assert metrics.accuracy_score(truth, guess) == loops.accuracy(truth, guess)
    assert_array_equal(metrics.confusion_matrix(truth, guess), loops.confusion(truth, guess))
    expected = [loops.precision_recall_f1(truth, guess, c) for c in sorted({*truth, *guess})]
    scores = metrics.precision_recall_fscore_support(truth, guess, zero_division=0)[:3]
    assert_allclose(np.transpose(scores), expected)


@given(label_pairs, st.integers(0, 99))
def test_integer_weights_act_as_repeated_rows(pairs, seed):
    truth, guess = np.transpose(pairs)
    times = np.random.default_rng(seed).integers(1, 4, len(truth))
    repeated = truth.repeat(times), guess.repeat(times)
    weighted = metrics.confusion_matrix(truth, guess, sample_weight=times)
    assert_array_equal(weighted, metrics.confusion_matrix(*repeated), strict=True)
    weighted = metrics.f1_score(truth, guess, average="weighted", sample_weight=times)
    assert_allclose(weighted, metrics.f1_score(*repeated, average="weighted"))


def test_many_classes_need_no_confusion_matrix():
    labels = np.arange(20_000)
    with peak_memory_below(10):
        assert metrics.f1_score(labels, labels, average="macro") == 1


def test_a_matrix_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError, match="1,000,000 classes"):
        metrics.confusion_matrix(np.arange(10**6), np.arange(10**6))


def test_device_arrays_score_as_host_arrays(cupy):
    truth, guess, weights = map(cupy.asarray, (TRUTH, GUESS, WEIGHTS))
    expected = metrics.accuracy_score(TRUTH, GUESS, sample_weight=WEIGHTS)
    assert metrics.accuracy_score(truth, guess, sample_weight=weights) == expected
    assert metrics.r2_score(truth, GUESS) == metrics.r2_score(TRUTH, GUESS)
    assert metrics.roc_auc_score(truth > 1, weights) == metrics.roc_auc_score(TRUTH > 1, WEIGHTS)
    assert_array_equal(metrics.confusion_matrix(truth, guess), loops.confusion(TRUTH, GUESS))


@pytest.mark.parametrize(
    ("name", "truth", "guess", "options", "cause"),
    [
        ("accuracy_score", [0, 1], ["0", "1"], {}, "text and numbers"),
        ("accuracy_score", [0, "a"], ["0", "a"], {}, "all text or all numbers"),
        ("accuracy_score", [0, 1], [0.2, 0.9], {}, "continuous"),
        ("accuracy_score", [0, 1], [[0.8, 0.2], [0.1, 0.9]], {}, "argmax"),
        ("accuracy_score", [0, 1], [[1, 0], [0, 1]], {}, "argmax"),
        ("accuracy_score", [0, 1], [0], {}, "inconsistent"),
        ("accuracy_score", [0, np.nan], [0, 1], {}, "NaN"),
        ("accuracy_score", [], [], {}, "empty"),
        ("accuracy_score", 1, 1, {}, "single value"),
        ("confusion_matrix", [0, 1], [0, 1], {"labels": [5]}, "None of the labels"),
        ("confusion_matrix", [0, 1], [0, 1], {"labels": [0, 0]}, "once"),
        ("confusion_matrix", [0, 1], [0, 1], {"normalize": True}, "normalize"),
        ("f1_score", [0, 1, 2], [0, 1, 2], {}, "average='macro'"),
        ("f1_score", ["a", "b"], ["a", "b"], {}, "pos_label"),
        ("f1_score", [0, 1], [0, 1], {"average": "samples"}, "several labels"),
        ("f1_score", MARKS, MARKED, {"average": None, "labels": [-1]}, "column numbers"),
        ("classification_report", [0, 1], [0, 1], {"target_names": ["a"]}, "target_names"),
        ("log_loss", [0, 1], [-2.0, 3.0], {}, "logits"),
        ("log_loss", [0, 0], [0.2, 0.3], {}, "labels="),
        ("log_loss", [0, 2], [0.2, 0.3], {"labels": [0, 1]}, "not in labels"),
    ],
)
def test_bad_input_names_its_cause(name, truth, guess, options, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(metrics, name)(truth, guess, **options)


def test_a_single_text_class_asks_for_pos_label():
    with pytest.raises(ValueError, match="pos_label=1 is not a class"):
        metrics.f1_score(["spam"], ["spam"])
    assert metrics.f1_score(["spam"], ["spam"], pos_label="ham", zero_division=0) == 0


def test_bytes_are_not_compared_with_text():
    with pytest.raises(ValueError, match="never matches"):
        metrics.accuracy_score(["a", "b"], [b"a", b"b"])
