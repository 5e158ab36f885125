"""Decision trees.

estimators.py       the two models: options in, a Tree out
grow.py             the main loop, one level per pass; start here
level.py, ranks.py  how the rows and their values are laid out
splits.py           the best split of each node, by sorting.py or counting.py
criterion.py        the gain of a cut; regression.py and classification.py give the formulas
prune.py            max_leaf_nodes, ccp_alpha, and the numbering of the nodes
structure.py        the fitted Tree, and prediction
text.py, graphviz.py, plot.py       three ways to look at one
"""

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
