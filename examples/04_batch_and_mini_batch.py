# %% [markdown]
# # Must every step look at every row?
# The gradient on a few rows is a rough guess at the gradient on all of them. But it is cheap, so
# one pass over the data (an epoch) can take many steps instead of one.
#
# ## Step by step
# At w = b = 0, a row's gradient for w is −2·x·y. On paper that is −6, −20, −42 and −72. The first
# two rows guess −13 and the last two −57. On average they are right: all four give −35.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import plot
from scratchml.datasets import load_digits
from scratchml.linear_model import GDRegressor, SoftmaxRegression
from scratchml.linear_model.descent import Objective, descend
from scratchml.numerics.losses import squared_error

X, y = np.array([[1.0], [2], [3], [4]]), np.array([3.0, 5, 7, 9])
objective, zero = Objective(squared_error, alpha=0), np.zeros((1, 1))
for rows in [0, 1], [2, 3], [0, 1, 2, 3]:
    _, grad_w, _ = objective.with_gradient(zero, zero, X[rows], y[None, rows])
    print(f"rows {rows}: gradient {grad_w.item():g}")

# %% [markdown]
# With batches of one row, an epoch is four steps, in a fresh random order each time.

# %%
positions = descend(objective, X, y[None], 0.01, batch_size=1, random=np.random.RandomState(0))
losses = [next(positions).loss for _ in range(4)]
model = GDRegressor(0.01, max_iter=4, tol=None, batch_size=1, random_state=0).fit(X, y)
print("step by step:", np.round(losses, 2))
print("GDRegressor: ", np.round(model.loss_curve_, 2))

_, axes = plt.subplots(2, 3, figsize=(9, 5.5), layout="constrained")
for panels, size in zip(axes, [4, 1]):
    plot.steps(
        model.set_params(batch_size=size), X, y, at=[1, 2, 3], feature_names=["x"], ax=panels
    )
    panels[0].set_ylabel(f"batches of {size}")
plt.show()

# %% [markdown]
# ## The digits
# These rows are sorted by class, as tables often are. The shuffle makes that harmless.

# %%
X, y = load_digits(return_X_y=True)
X, y = X[y.argsort(kind="stable")] / 16, np.sort(y)

models = {}
for size in len(X), 256, 32:
    model = SoftmaxRegression(0.5, max_iter=10, tol=None, batch_size=size, random_state=0)
    models[f"{size} rows a step"] = model.fit(X, y)
    print(f"batches of {size:4}: training accuracy {model.score(X, y):.3f} after 10 epochs")

plot.loss_curves(models).set_title("The same work per epoch, cut into more steps")
plt.show()

# %% [markdown]
# Small batches get much further in each epoch. The price is noise: near the minimum they keep
# jittering, unless the learning rate is lowered.
#
# ## Change the source
# In `scratchml/linear_model/descent.py`, replace `random.permutation(len(X))` with
# `np.arange(len(X))`. Without the shuffle, every epoch ends on nothing but nines. Both sizes of
# mini-batch now have a lower accuracy than the full batch.
