# %% [markdown]
# # Which questions tell three wines apart?
# A tree tries every "is this feature ≤ that value?", keeps the one that best separates the
# classes, and repeats on each side.

# %%
import matplotlib.pyplot as plt

from scratchml import explain
from scratchml.datasets import load_wine
from scratchml.plot import decision_regions
from scratchml.tree import DecisionTreeClassifier, plot_tree

wine = load_wine()
X, y, names = wine.data[:, [6, 9]], wine.target_names[wine.target], ["flavanoids", "colour"]
tree = DecisionTreeClassifier(max_depth=2).fit(X, y)
print(explain(tree, X[0], feature_names=names))

# %%
_, axes = plt.subplots(1, 3, figsize=(15, 4.4), width_ratios=[3, 2, 2], layout="constrained")
plot_tree(tree, feature_names=names, class_names=tree.classes_, filled=True, ax=axes[0])
decision_regions(tree, X, y, feature_names=names, ax=axes[1]).set_title("depth 2")
unlimited = DecisionTreeClassifier().fit(X, y)
decision_regions(unlimited, X, y, feature_names=names, ax=axes[2]).set_title("no limit")
plt.show()

# %% [markdown]
# With no limit the tree cuts out a box for every odd row, which is overfitting again.
#
# Read next: `scratchml/tree/grow.py`
