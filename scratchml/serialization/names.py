"""The classes and functions that a file may name. Loading builds nothing that is not listed here.

A name in this table is part of the file format: code may move, but a name may never be dropped.
"""

import importlib
from typing import Any

_LISTED = {
    "decomposition": "PCA",
    "linear_model": """ElasticNet GDRegressor Lasso LinearRegression LogisticRegression Ridge
        SGDClassifier SGDRegressor SoftmaxRegression""",
    "metrics": """accuracy_score average_precision_score balanced_accuracy_score f1_score
        fbeta_score log_loss mean_absolute_error mean_squared_error precision_score r2_score
        recall_score roc_auc_score root_mean_squared_error""",
    "metrics.scorers": "Scorer",
    "model_selection": """GridSearchCV KFold RandomizedSearchCV ShuffleSplit StratifiedKFold
        StratifiedShuffleSplit""",
    "neighbors": "KNeighborsClassifier KNeighborsRegressor",
    "neural_network": "MLPClassifier MLPRegressor",
    "numerics.kernels": "Kernel",
    "numerics.moments": "Moments",
    "pipeline": "Pipeline",
    "preprocessing": "LabelEncoder MinMaxScaler OneHotEncoder PolynomialFeatures StandardScaler",
    "svm": "LinearSVC LinearSVR SVC SVR",
    "tree": "DecisionTreeClassifier DecisionTreeRegressor",
    "tree.structure": "Tree",
}
_MODULE_OF = {name: module for module, names in _LISTED.items() for name in names.split()}


def look_up(name: str) -> Any:
    if name not in _MODULE_OF:
        raise ValueError(f"This file holds a {name!r}, which is unknown here. Upgrade scratchml.")
    return getattr(importlib.import_module(f"scratchml.{_MODULE_OF[name]}"), name)


def name_of(class_or_function: Any) -> str | None:
    """Its listed name. A user's class of the same name, or a subclass, has none."""
    name = getattr(class_or_function, "__name__", None)
    return name if name in _MODULE_OF and look_up(name) is class_or_function else None
