"""The Display classes hold the oracle's numbers, and draw them."""

import numpy as np
import pytest
import sklearn.inspection
import sklearn.metrics
import sklearn.model_selection
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, LogisticRegression

from scratchml.datasets import load_iris
from scratchml.plot import boundary_display, displays

X, y = load_iris(return_X_y=True, as_frame=True)
X = X.iloc[:, :2]
TWO = np.where(y == 1, "$a^$", "b")  # text that is not a valid formula
BINARY, MULTI = LogisticRegression().fit(X, TWO), LogisticRegression().fit(X, y)
CURVE = {"param_name": "C", "param_range": [0.01, 0.1, 1], "cv": 2, "std_display_style": "errorbar"}


@pytest.mark.parametrize(
    ("name", "arguments", "options", "numbers"),
    [
        ("ConfusionMatrix", (BINARY, X, TWO), {"normalize": "true"}, "confusion_matrix"),
        ("RocCurve", (BINARY, X, TWO), {"pos_label": "$a^$"}, "fpr tpr roc_auc"),
        ("PrecisionRecall", (BINARY, X, TWO), {"plot_chance_level": True}, "average_precision"),
        ("PredictionError", (LinearRegression().fit(X, y), X, y), {}, "y_true y_pred"),
        ("ValidationCurve", (MULTI, X, y), CURVE, "train_scores test_scores"),
        ("LearningCurve", (MULTI, X, y), {"cv": 2, "train_sizes": [60, 70]}, "test_scores"),
        ("DecisionBoundary", (BINARY, X), {"response_method": "predict"}, "xx0 xx1 response"),
        ("DecisionBoundary", (BINARY, X), {"class_of_interest": "$a^$"}, "response"),
        ("DecisionBoundary", (MULTI, X), {"response_method": "predict_proba"}, "response"),
    ],
)
def test_a_display_holds_the_oracles_numbers(name, arguments, options, numbers, figures):
    def drawn(*homes):
        cls = next(getattr(h, f"{name}Display") for h in homes if hasattr(h, f"{name}Display"))
        return cls.from_estimator(*arguments, **options)

    ours = drawn(displays, boundary_display)
    theirs = drawn(sklearn.metrics, sklearn.model_selection, sklearn.inspection)
    ours.figure_.canvas.draw()
    assert ours.ax_.has_data()
    for number in numbers.split():
        assert_allclose(getattr(ours, number), getattr(theirs, number))


@pytest.mark.parametrize(
    "options",
    [{}, {"multiclass_colors": "viridis"}, {"multiclass_colors": list("rgb")}, {"cmap": "RdBu"}],
)
def test_the_colours_that_a_lesson_reads_are_those_of_the_regions(options):
    display = boundary_display.DecisionBoundaryDisplay.from_estimator(MULTI, X, **options)
    assert_allclose(display.multiclass_colors_, display.surface_.to_rgba(np.arange(3)))
