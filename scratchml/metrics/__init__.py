"""Scores that compare predictions with the truth.

A score is a pass or two over one value per row, and ends as a Python number. So scores are
computed on the host, wherever their inputs live, and in float64. Only distances between rows, which
cost far more, are computed on the active back end.

    classification.py     accuracy, the confusion matrix, log loss
    precision_recall.py   precision, recall and F1; report.py prints them as a table
    curves.py             the ROC and precision-recall curves; ranking.py, the areas under them
    regression.py         MAE, MSE, RMSE and their kin, and R²
    pairwise.py           distances and similarities between all pairs of rows
    clustering.py         the silhouette, and the adjusted Rand index
    scorers.py            a metric as a search calls it
    inputs.py             the checks that they share
"""

from scratchml.manual import loaded_on_first_use, public_names
from scratchml.metrics.classification import (
    accuracy_score,
    balanced_accuracy_score,
    confusion_matrix,
    log_loss,
    matthews_corrcoef,
)
from scratchml.metrics.clustering import adjusted_rand_score, silhouette_samples, silhouette_score
from scratchml.metrics.curves import auc, precision_recall_curve, roc_curve
from scratchml.metrics.pairwise import euclidean_distances, pairwise_distances
from scratchml.metrics.precision_recall import (
    f1_score,
    fbeta_score,
    precision_recall_fscore_support,
    precision_score,
    recall_score,
)
from scratchml.metrics.ranking import average_precision_score, roc_auc_score
from scratchml.metrics.regression import (
    mean_absolute_error,
    mean_absolute_percentage_error,
    mean_squared_error,
    mean_squared_log_error,
    median_absolute_error,
    r2_score,
    root_mean_squared_error,
    root_mean_squared_log_error,
)
from scratchml.metrics.report import classification_report
from scratchml.metrics.scorers import get_scorer, get_scorer_names, make_scorer

__all__ = [
    "accuracy_score",
    "adjusted_rand_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "classification_report",
    "confusion_matrix",
    "euclidean_distances",
    "f1_score",
    "fbeta_score",
    "get_scorer",
    "get_scorer_names",
    "log_loss",
    "make_scorer",
    "matthews_corrcoef",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_squared_error",
    "mean_squared_log_error",
    "median_absolute_error",
    "pairwise_distances",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "r2_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
    "root_mean_squared_error",
    "root_mean_squared_log_error",
    "silhouette_samples",
    "silhouette_score",
]
_DISPLAYS = [
    "ConfusionMatrixDisplay",
    "PrecisionRecallDisplay",
    "PredictionErrorDisplay",
    "RocCurveDisplay",
]
__dir__ = public_names(globals(), *_DISPLAYS)
__getattr__ = loaded_on_first_use(__name__, "scratchml.plot.displays", _DISPLAYS)
