"""Decision trees. Read grow.py first, then splits.py, then regression.py or classification.py."""

from scratchml.tree.estimators import DecisionTreeClassifier, DecisionTreeRegressor

__all__ = ["DecisionTreeClassifier", "DecisionTreeRegressor"]
