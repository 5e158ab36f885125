"""Multi-layer perceptrons with scikit-learn's interface, built from `nn` and `optim`."""

from scratchml.neural_network.estimators import MLPClassifier, MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor"]
