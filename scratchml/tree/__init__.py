"""Decision trees. Read grow.py first, then splits.py, then regression.py or classification.py."""

from scratchml.tree.estimators import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.tree.graphviz import export_graphviz
from scratchml.tree.plot import plot_tree
from scratchml.tree.text import export_text

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "export_graphviz",
    "export_text",
    "plot_tree",
]
