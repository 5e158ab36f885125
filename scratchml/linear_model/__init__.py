"""Models whose score is a weighted sum of the features."""

from scratchml.linear_model.gradient_descent import GDRegressor, SoftmaxRegression
from scratchml.linear_model.lasso.estimators import ElasticNet, Lasso
from scratchml.linear_model.least_squares import LinearRegression, Ridge
from scratchml.linear_model.logistic import LogisticRegression
from scratchml.linear_model.sgd.classifier import SGDClassifier
from scratchml.linear_model.sgd.regressor import SGDRegressor

__all__ = [
    "ElasticNet",
    "GDRegressor",
    "Lasso",
    "LinearRegression",
    "LogisticRegression",
    "Ridge",
    "SGDClassifier",
    "SGDRegressor",
    "SoftmaxRegression",
]
