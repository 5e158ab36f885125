# %% [markdown]
# # How long should a step be?
# Gradient descent moves each weight against its gradient, times a learning rate.
#
# ## Step by step
# The model is w·x + b, and it starts at w = b = 0. On paper, the errors are then −3 and −5, so the
# loss is (9 + 25)/2 = 17. The gradient for w is the mean of 2·error·x, which is −13, and for b it
# is the mean of 2·error, which is −8. A step at the rate 0.1 leads to w = 1.3 and b = 0.8.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import plot
from scratchml.exceptions import DivergenceError
from scratchml.linear_model import GDRegressor
from scratchml.linear_model.descent import Objective, descend
from scratchml.numerics.losses import squared_error

X, y = np.array([[1.0], [2.0]]), np.array([3.0, 5.0])
objective = Objective(squared_error, alpha=0)
positions = descend(objective, X, y[None], rate=0.1, batch_size=len(X), random=None)
for epoch, at in zip(range(4), positions):
    w, b = at.W.item(), at.b.item()
    print(f"epoch {epoch}: w = {w:.3f}, b = {b:.3f}, loss {at.loss:.3f}")

model = GDRegressor(learning_rate=0.1, max_iter=3, tol=None).fit(X, y)
print(f"step by step: w = {w:.3f}, b = {b:.3f}")
print(f"GDRegressor:  w = {model.coef_[0]:.3f}, b = {model.intercept_:.3f}")

plot.steps(model, X, y, feature_names=["x"])
plt.show()

# %% [markdown]
# ## Three rates
# Seen from above, the loss is a valley. Here are a rate that is too small, one that is right, and
# one that is too large.

# %%
rng = np.random.default_rng(0)
X = rng.normal(0.5, 1.5, (100, 1))
y = 2 * X[:, 0] + 3 + rng.normal(0, 0.5, 100)
rates = {"too small": 0.005, "right": 0.2, "too large": 0.39}

_, axes = plt.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
for ax, (verdict, rate) in zip(axes.flat, rates.items()):
    plot.descent_path(GDRegressor(rate), X, y, epochs=20, ax=ax)
    ax.set_title(f"rate {rate}: {verdict}")
plot.learning_rates(GDRegressor(max_iter=20), X, y, rates.values(), ax=axes[1, 1])
plt.show()

# %% [markdown]
# A step that is too long lands higher up the far side of the valley, where the gradient is larger,
# so the next step is longer still. The error says what to change.

# %%
try:
    GDRegressor(learning_rate=0.39).fit(X, y)
except DivergenceError as error:
    print(error)

# %% [markdown]
# ## Change the source
# In `scratchml/linear_model/descent.py`, replace `weights - rate * gradient` with
# `weights - rate * gradient.clip(-1, 1)`. This is gradient clipping. The first steps are all 0.1
# long, and the rate 0.39 no longer explodes. It hops around the minimum with a loss near 0.3, and
# `fit` still objects that the steps are too long.
