"""The estimator protocol: options go to the constructor, and `fit` adds attributes ending in _.

estimator.py           start here: options, `clone`, and the checks on the way in
mixins.py              `score`, `fit_transform` and `fit_predict`
names.py, output.py    the names of a transformer's columns, and its result as a DataFrame
wrapping.py            estimators that hold another; composite.py, those that hold a named list
stages.py, bunch.py    looking through a pipeline, and a dict whose keys are attributes
display.py, tags.py    printing an estimator, and describing it to scikit-learn
"""

from scratchml.base.estimator import BaseEstimator, all_or_nothing, check_is_fitted, clone
from scratchml.base.mixins import (
    ClassifierMixin,
    ClusterMixin,
    MetaEstimatorMixin,
    RegressorMixin,
    TransformerMixin,
    is_classifier,
    is_regressor,
)
from scratchml.base.names import ClassNamePrefixFeaturesOutMixin, OneToOneFeatureMixin
from scratchml.manual import public_names

__all__ = [
    "BaseEstimator",
    "ClassNamePrefixFeaturesOutMixin",
    "ClassifierMixin",
    "ClusterMixin",
    "MetaEstimatorMixin",
    "OneToOneFeatureMixin",
    "RegressorMixin",
    "TransformerMixin",
    "all_or_nothing",
    "check_is_fitted",
    "clone",
    "is_classifier",
    "is_regressor",
]
__dir__ = public_names(globals())
