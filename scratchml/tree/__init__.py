"""Decision trees: ask about one feature at a time, and predict from the rows that answer alike.

cart.py         the algorithm: impurity, information gain, the best split, growing
structure.py    what is learnt: the fitted Tree, and how it predicts
estimators.py   `fit` and `predict`
base.py         the options and their checks
growing.py      sends small work to cart.py, and large work to fast/
draws.py        random features and random thresholds, for forests
prune.py        cost-complexity pruning
export/         a tree as text or as a picture
fast/           the same trees, a whole level at a time
"""

from scratchml.manual import public_names
from scratchml.tree.estimators import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.tree.export.graphviz import export_graphviz
from scratchml.tree.export.plot import plot_tree
from scratchml.tree.export.text import export_text

__all__ = [
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "export_graphviz",
    "export_text",
    "plot_tree",
]
__dir__ = public_names(globals())
