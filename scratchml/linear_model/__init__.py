"""Models whose score is a weighted sum of the features. Read in this order:

base.py                             predicting, which is the same for all of them
descent.py, gradient_descent.py     plain gradient descent, and its two estimators
least_squares/                      LinearRegression and Ridge, solved in one step
logistic/                           LogisticRegression, by Newton's method
newton/                             what it shares with the linear SVMs
lasso/                              an L1 penalty, which sets weights to exactly zero
sgd/                                one row at a time
"""

from scratchml.linear_model.gradient_descent import GDRegressor, SoftmaxRegression
from scratchml.linear_model.lasso.cross_validation import ElasticNetCV, LassoCV
from scratchml.linear_model.lasso.estimators import ElasticNet, Lasso
from scratchml.linear_model.least_squares.estimators import LinearRegression, Ridge
from scratchml.linear_model.least_squares.leave_one_out import RidgeCV
from scratchml.linear_model.logistic import LogisticRegression
from scratchml.linear_model.sgd.classifier import SGDClassifier
from scratchml.linear_model.sgd.perceptron import Perceptron
from scratchml.linear_model.sgd.regressor import SGDRegressor
from scratchml.manual import public_names

__all__ = [
    "ElasticNet",
    "ElasticNetCV",
    "GDRegressor",
    "Lasso",
    "LassoCV",
    "LinearRegression",
    "LogisticRegression",
    "Perceptron",
    "Ridge",
    "RidgeCV",
    "SGDClassifier",
    "SGDRegressor",
    "SoftmaxRegression",
]
__dir__ = public_names(globals())
