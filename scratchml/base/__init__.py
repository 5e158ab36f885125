"""The estimator protocol: options go to the constructor, and `fit` adds attributes ending in _."""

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
