"""Decision trees. A good order to read them in:

structure.py    what is learnt: the fitted Tree, and how it predicts
grow.py         the main loop, which splits one whole level (level.py) per pass, within limits.py
search/         how the best split of each node is found
criteria/       what makes one split better than another: variance, gini, entropy
prune.py        max_leaf_nodes and ccp_alpha; numbering.py then puts the nodes in order
estimators.py   the two models: options in, a Tree out
export/         three ways to look at one
"""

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
