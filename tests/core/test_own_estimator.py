"""The helpers that a student's own estimator calls, against scikit-learn's."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sklearn.utils as oracle
from numpy.testing import assert_allclose, assert_array_equal

from scratchml import utils
from scratchml.base import BaseEstimator, RegressorMixin
from scratchml.exceptions import NotFittedError
from scratchml.linear_model import Ridge
from scratchml.utils.validation import check_is_fitted, validate_data
from tests.estimators import LABELS, NUMBERS, X

FRAME = pd.DataFrame(X, columns=list("abc"))


@pytest.mark.parametrize(
    "call",
    [
        lambda u: u.shuffle(FRAME, LABELS, random_state=0),
        lambda u: u.resample(X, list(NUMBERS), n_samples=7, random_state=0),
        lambda u: [u.compute_class_weight("balanced", classes=np.unique(LABELS)[::-1], y=LABELS)],
        lambda u: [u.compute_sample_weight({"oak": 3}, LABELS)],
        lambda u: [u.check_array(X.astype(int)), u.check_array(FRAME, dtype=np.float32)],
        lambda u: [u.check_array([[np.nan]], ensure_all_finite="allow-nan")],
        lambda u: u.check_X_y(X.tolist(), LABELS),
    ],
)
def test_a_helper_gives_the_oracles_result(call):
    for ours, theirs in zip(call(utils), call(oracle), strict=True):
        assert type(ours) is type(theirs)
        assert_array_equal(ours, theirs, strict=True)


def test_a_students_estimator_gets_our_checks():
    class Mean(RegressorMixin, BaseEstimator):
        def fit(self, X, y):
            self.mean_ = validate_data(self, X, y)[1].mean()
            return self

        def predict(self, X):
            check_is_fitted(self, ["mean_"])
            return np.full(len(validate_data(self, X, reset=False)), self.mean_)

    with pytest.raises(NotFittedError):
        Mean().predict(X)
    model = Mean().fit(FRAME, NUMBERS)
    assert model.score(FRAME, NUMBERS) == pytest.approx(0)
    for table, message in [(FRAME[["b", "a", "c"]], "order"), (FRAME * np.nan, "NaN.*'a'")]:
        with pytest.raises(ValueError, match=message):
            model.predict(table)


def test_a_sparse_matrix_is_made_dense_if_it_fits():
    sparse = scipy.sparse.csr_matrix(X)
    assert_allclose(Ridge().fit(sparse, NUMBERS).coef_, Ridge().fit(X, NUMBERS).coef_)
    with pytest.raises(MemoryError, match="sparse X, made dense"):
        Ridge().fit(scipy.sparse.coo_matrix((10**7, 10**7)), NUMBERS)
