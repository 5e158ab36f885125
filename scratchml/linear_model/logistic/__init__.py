"""Logistic regression: linear scores, turned into probabilities that make the labels likeliest.

likelihood.py   the algorithm: the objective, its gradient and Hessian, and Newton's step
separable.py    the same formulas, for probabilities that round to 1
estimator.py    the options, `fit` and `predict_proba`
../newton/      what it shares with the linear SVMs: the line search, L1, and large tables
"""

from scratchml.linear_model.logistic.estimator import LogisticRegression

__all__ = ["LogisticRegression"]
