"""What every estimator promises about input, good and bad, and about back ends."""

import os
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from scratchml import use_backend
from scratchml.backend import to_host
from scratchml.base import BaseEstimator, ClassifierMixin, clone
from scratchml.exceptions import DataConversionWarning, InvalidParameterError, NotFittedError
from scratchml.validation import as_features, as_labels
from tests.estimators import ESTIMATORS, LISTED, X, answers, seeded, targets_for
from tests.helpers import run_python

pytestmark = pytest.mark.filterwarnings("ignore::scratchml.exceptions.ConvergenceWarning")
NUMERIC = [path for path in ESTIMATORS if LISTED[path].numeric]
SUPERVISED = [path for path in ESTIMATORS if targets_for(seeded(path)) is not None]
FRAME = pd.DataFrame(X, columns=["rooms", "age", "floor"], index=np.arange(40)[::-1])


def fitted(path, table=X):
    model = seeded(path)
    return model.fit(table, targets_for(model))


@pytest.mark.parametrize("path", NUMERIC)
def test_the_same_numbers_in_any_form_give_the_same_answers(path):
    frozen, expected = X.copy(), answers(fitted(path), X)
    frozen.flags.writeable = False
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    forms = [X.tolist(), X.astype("u1"), X.astype(">i4"), X.astype(object), np.asfortranarray(X)]
    for table in [*forms, frozen, strided, FRAME, FRAME.astype({"age": "Int64"})]:
        assert_allclose(answers(fitted(path, table), table), expected, atol=1e-8)
    for table in (X.astype(np.float32), X.astype(np.float16)):
        assert_allclose(answers(fitted(path, table), table), expected, atol=1e-4)


@pytest.mark.parametrize("path", NUMERIC)
def test_bad_tables_are_named_and_leave_the_model_whole(path):
    model = fitted(path, FRAME)
    y, before = targets_for(model), answers(model, FRAME)
    gaps = FRAME.assign(age=np.where(X[:, 0] > 4, np.nan, 1)), "NaN, first in column 'age'"
    for table, message in [
        *([] if model._allow_nan else [gaps]),
        (FRAME.assign(floor=np.inf), "infinity, first in column 'floor'"),
        (FRAME.assign(age="old"), "column 'age', row 0 holds 'old'"),
        (X[:0], "no rows"),
        (X[:, 0], r"reshape\(-1, 1\)"),
        ([[1, 2, 3], [1]], "different lengths"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(table, y)
        with pytest.raises(ValueError, match=message):
            answers(model, table)
    for table, message in [(X[:, :2], "2 features"), (FRAME[["age", "rooms", "floor"]], "order")]:
        with pytest.raises(ValueError, match=message):
            answers(model, table)
    assert_array_equal(answers(model, FRAME), before)


@pytest.mark.parametrize("path", SUPERVISED)
def test_targets_are_read_by_position_and_bad_ones_are_named(path):
    model = fitted(path)
    y, before = targets_for(model), answers(model, X)
    for targets, message in [(None, "y is None"), (y[1:], "40 rows but y has 39")]:
        with pytest.raises(ValueError, match=message):
            model.fit(X[:, :2], targets)
    assert_array_equal(answers(model, X), before)
    assert_array_equal(answers(model.fit(X, pd.Series(y, index=FRAME.index)), X), before)
    if not getattr(model, "_multi_output", False):
        with pytest.warns(DataConversionWarning, match="ravel"):
            assert_array_equal(answers(model.fit(X, y[:, None]), X), before)


@pytest.mark.parametrize("path", ESTIMATORS)
def test_an_unfitted_model_and_a_bad_option_are_named(path):
    can_answer = any(hasattr(seeded(path), name) for name in ("predict", "transform", "kneighbors"))
    if can_answer and seeded(path).__sklearn_tags__().requires_fit:
        with pytest.raises(NotFittedError, match="Call its fit method"):
            answers(seeded(path), X)
    for option in seeded(path)._rules.keys() & seeded(path).get_params().keys():
        model = seeded(path).set_params(**{option: "nonsense"})
        with pytest.raises(InvalidParameterError, match=f"{option} must be"):
            model.fit(X, targets_for(model))


@pytest.mark.parametrize("path", SUPERVISED)
def test_an_interrupted_fit_leaves_the_earlier_model(path):
    class CtrlC:
        def __array__(self, *_, **__):
            raise KeyboardInterrupt

    model = fitted(path)
    before = answers(model, X)
    with pytest.raises(KeyboardInterrupt):
        model.fit(FRAME[["age"]], CtrlC())
    assert_array_equal(answers(model, X), before)


@pytest.mark.parametrize("path", NUMERIC)
def test_a_model_fitted_on_one_back_end_predicts_on_the_other(path, cupy):
    on_gpu = fitted(path, cupy.asarray(X))
    result = answers(on_gpu, cupy.asarray(X))
    with use_backend("numpy"):
        on_cpu = fitted(path)
        assert_allclose(answers(on_gpu, X), result.get(), atol=1e-8)
    assert_allclose(answers(on_cpu, X), result.get(), atol=1e-6)
    assert type(answers(on_gpu, X)) is np.ndarray


def test_models_fitted_on_a_gpu_unpickle_without_cupy(cupy, tmp_path):
    models = [fitted(path) for path in NUMERIC]
    pairs = [(model, to_host(answers(model, X))) for model in models]
    (tmp_path / "models").write_bytes(pickle.dumps(pairs))
    code = """
import pickle, sys; sys.modules["cupy"] = None
from tests.estimators import X, answers
print(max(abs(answers(m, X) - a).max() for m, a in pickle.load(open(sys.argv[1], "rb"))))
"""
    environment = os.environ | {"SCRATCHML_BACKEND": "numpy"}
    assert float(run_python("-c", code, tmp_path / "models", env=environment)) < 1e-8


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0.5, 1], "continuous"), ([1, "a"], "all text or all numbers"), (["a", None], "missing"),
     ([0, np.nan], "NaN"), (pd.Series(["a", pd.NA], dtype="string"), "missing")],
)  # fmt: skip
def test_labels_that_are_not_classes_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        as_labels(labels)


def test_hidden_gaps_are_refused_and_huge_values_are_not():
    for table in (
        np.ma.masked_equal([[1, 0]], 0),
        pd.DataFrame({"a": [1, pd.NA]}, dtype="Int64"),
        [[None]],
    ):
        with pytest.raises(ValueError, match="missing|NaN"):
            as_features(table)
    assert to_host(as_features([[1e308, -1e308]])).tolist() == [[1e308, -1e308]]


def test_a_students_own_model_gets_the_protocol():
    class Always(BaseEstimator, ClassifierMixin):
        def __init__(self, answer=0, inner=None):
            self.answer, self.inner = answer, inner

        def predict(self, X):
            return [self.answer] * len(X)

    model = Always(inner=Always())
    assert repr(clone(model.set_params(inner__answer=2))) == "Always(inner=Always(answer=2))"
    with pytest.raises(ValueError, match="Invalid parameter 'typo'"):
        model.set_params(answer=5, inner__typo=1)
    assert model.score([[0], [0]], [0, 1]) == 0.5


def test_columns_with_mixed_names_cannot_be_swapped_unnoticed():
    frame = FRAME.rename(columns={"age": 0})
    with pytest.raises(ValueError, match="in new order"):
        fitted("linear_model.Ridge", frame).predict(frame.iloc[:, ::-1])


def test_what_is_no_table_of_numbers_is_named():
    with pytest.raises(ValueError, match="X is a zip"):
        as_features(zip([1], [2]))
    with pytest.raises(TypeError, match="column 'age'.*count of days"):
        as_features(FRAME.assign(age=pd.Timestamp(0)))
    with pytest.raises(TypeError, match="parentheses"):
        type(seeded("linear_model.Ridge")).fit(X, X[:, 0])


def test_bytes_are_labels_in_a_series_too():
    assert as_labels(pd.Series([b"a", b"b"])).tolist() == [b"a", b"b"]
