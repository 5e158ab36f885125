# %% [markdown]
# # How long should a step be?
# Gradient descent moves each weight against its slope, times a learning rate. Here are a rate that
# is too small, one that is right, and one that is too large.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml.exceptions import DivergenceError
from scratchml.linear_model import GDRegressor
from scratchml.plot import descent_path, learning_rates

rng = np.random.default_rng(0)
X = rng.normal(0.5, 1.5, (100, 1))
y = 2 * X[:, 0] + 3 + rng.normal(0, 0.5, 100)
rates = {"too small": 0.005, "right": 0.2, "too large": 0.39}

_, axes = plt.subplots(2, 2, figsize=(10, 7.5), layout="constrained")
for ax, (verdict, rate) in zip(axes.flat, rates.items()):
    descent_path(GDRegressor(rate), X, y, epochs=20, ax=ax).set_title(f"rate {rate}: {verdict}")
learning_rates(GDRegressor(max_iter=20), X, y, rates.values(), ax=axes[1, 1])
plt.show()

# %% [markdown]
# A step that is too long lands higher up the far side of the valley, where the slope is steeper,
# so the next step is longer still. The error says what to change.

# %%
try:
    GDRegressor(learning_rate=0.39).fit(X, y)
except DivergenceError as error:
    print(error)

# %% [markdown]
# Read next: `scratchml/linear_model/descent.py`
