"""The options and their checks, `fit` and `predict`. The algorithms are one folder up.

averaging.py    what bagging.py and forests.py share
additive.py     what gradient.py and histogram.py share
adaboost.py     both AdaBoost estimators
"""
