# %% [markdown]
# # Can a model learn from its own mistakes?
# A forest's trees never meet. In gradient boosting, each small tree is fitted to what the trees
# before it still get wrong: the residuals y − F, which are the negative gradient of the loss.
#
# ## Step by step
# F starts at the mean, 8, so the residuals are −6, −4, 2 and 8. On paper, the best single cut is
# between x = 2 and x = 3, with a mean residual of −5 on the left and 5 on the right. At a learning
# rate of ½, F becomes 5.5 on the left and 10.5 on the right.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import plot
from scratchml.datasets import make_moons
from scratchml.ensemble import AdaBoostClassifier, GradientBoostingRegressor
from scratchml.ensemble.boosting import GradientTrees, boost
from scratchml.tree.cart import Rules, variance
from scratchml.tree.growing import Grower

X, y = np.array([[1.0], [2], [3], [4]]), np.array([2.0, 4, 10, 16])
stumps = GradientTrees(Grower(X, variance, Rules(max_depth=1)))  # trees of one question
for m, state in zip([1, 2, 3], boost(X, y[:, None], learning_rate=0.5, fit_trees=stumps)):
    F, cut = state.F.ravel(), state.trees[0].threshold[0]
    print(f"round {m}: cut at {cut}, F = {F.round(2)}, residuals {(y - F).round(2)}")

model = GradientBoostingRegressor(n_estimators=3, learning_rate=0.5, max_depth=1).fit(X, y)
print("step by step:             ", F.round(2))
print("GradientBoostingRegressor:", model.predict(X).round(2))

# %% [markdown]
# ## A curve out of steps
# The training error keeps falling, and in the end the trees fit the noise. Unlike a forest,
# boosting can have too many trees.

# %%
rng = np.random.default_rng(0)
X = rng.uniform(-3, 3, (60, 1))
y = 4 * np.sin(X[:, 0]) + rng.normal(0, 1, len(X))
model = GradientBoostingRegressor(n_estimators=50, learning_rate=0.3, max_depth=2)
plot.steps(model, X, y, at=[1, 3, 10, 50], feature_names=["x"])
plt.show()

# %% [markdown]
# AdaBoost is the older form. It raises the weights of the rows that the last tree got wrong. A
# row's size shows its weight in that round.

# %%
X, y = make_moons(60, noise=0.15, random_state=0)
plot.steps(AdaBoostClassifier(n_estimators=12), X, y, at=[1, 2, 3, 12])
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/ensemble/losses.py`, replace `return F - y,` with `return (F - y).clip(-1, 1),`.
# That is the gradient of the Huber loss, under which an outlier counts no more than an error of 1.
# F now moves by at most 0.5 a round, so the first gives 7.5 and 8.5.
