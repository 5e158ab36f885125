# %% [markdown]
# # Which questions tell three wines apart?
# A tree tries every "is this feature ≤ that value?", keeps the one that best separates the
# classes, and repeats on each side.
#
# ## Step by step
# Gini impurity is 1 − Σ p². On paper, two wines of each of three kinds give 1 − 3·(⅓)² = 0.667.
# The first cut leaves two wines of one kind (0) and four of two kinds (0.5). So its information
# gain is 0.667 − (2/6)·0 − (4/6)·0.5 = 0.333.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import explain, plot
from scratchml.datasets import load_wine
from scratchml.tree import DecisionTreeClassifier, plot_tree
from scratchml.tree.cart import gini, grow

names = ["flavanoids", "colour"]
X = np.array([[3.0, 6], [4, 7], [2, 2], [4, 3], [1, 5], [0.5, 8]])
y = np.array([0, 0, 1, 1, 2, 2])

thresholds = []
for parent, split, left, right in grow(X, np.eye(3)[y], gini):  # it takes one-hot rows
    print(f"rows {parent.rows} have impurity {parent.impurity:.3f}")
    question = f"{names[split.feature]} <= {split.threshold}"
    print(f"  {question} parts {left.rows} from {right.rows}: gain {split.gain:.3f}")
    thresholds.append(split.threshold)

tree = DecisionTreeClassifier().fit(X, y)
print("step by step:          ", np.array(thresholds))
print("DecisionTreeClassifier:", tree.tree_.threshold[tree.tree_.feature >= 0])

plot.steps(tree, X, y, feature_names=names)
plt.show()

# %% [markdown]
# ## All the wines

# %%
wine = load_wine()
X, y = wine.data[:, [6, 9]], wine.target_names[wine.target]
tree, unlimited = DecisionTreeClassifier(max_depth=2).fit(X, y), DecisionTreeClassifier().fit(X, y)
print(explain(tree, X[0], feature_names=names))
print(f"with no limit: {unlimited.get_n_leaves()} leaves, depth {unlimited.get_depth()}")

_, axes = plt.subplots(1, 3, figsize=(15, 4.4), width_ratios=[3, 2, 2], layout="constrained")
plot_tree(tree, feature_names=names, class_names=tree.classes_, filled=True, ax=axes[0])
for ax, model, title in (axes[1], tree, "that tree's boxes"), (axes[2], unlimited, "with no limit"):
    plot.steps(model, X, y, at=[-1], feature_names=names, ax=ax)
    ax.set_title(title)
plt.show()

# %% [markdown]
# With no limit the tree cuts out a box for every odd row, which is overfitting again.
#
# ## Change the source
# In `scratchml/tree/cart.py`, replace `p_left * impurity(left) - (1 - p_left) * impurity(right)`
# with `(impurity(left) + impurity(right)) / 2`. A pure child of one row now counts as much as one
# of a hundred. So the tree peels off a few rows at a time, and with no limit it grows much deeper.
