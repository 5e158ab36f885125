"""Linear support vector machines: a plane that keeps the rows out of a margin, or inside a tube.

margin.py       the algorithm: the margin, the hinge, one-vs-rest, and the update
estimators.py   the options, and `fit`
training.py     stops the algorithm, and helps it when the margin is nearly hard

The line search, L1 and large tables are shared with logistic regression, in linear_model/newton/.
"""

from scratchml.svm.linear.estimators import LinearSVC, LinearSVR

__all__ = ["LinearSVC", "LinearSVR"]
