# %% [markdown]
# # Is a curve that fits better a better curve?
# A linear model can bend, if it is given x², x³, ... as extra features. Each power lowers the
# error on the training rows. What happens on new rows?

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml.linear_model import LinearRegression, Ridge
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import PolynomialFeatures

rng = np.random.default_rng(3)
x = rng.uniform(-1, 1, (216, 1))
y = np.sin(3 * x[:, 0]) + rng.normal(0, 0.2, len(x))
x_train, y_train, x_test, y_test = x[:16], y[:16], x[16:], y[16:]

models = {
    "degree 1: too stiff": make_pipeline(PolynomialFeatures(1), LinearRegression()),
    "degree 3": make_pipeline(PolynomialFeatures(3), LinearRegression()),
    "degree 12: follows the noise": make_pipeline(PolynomialFeatures(12), LinearRegression()),
    "degree 12, small weights (ridge)": make_pipeline(PolynomialFeatures(12), Ridge(0.02)),
}

# %%
grid = np.linspace(-1, 1, 300)[:, None]
_, axes = plt.subplots(1, 4, figsize=(13, 3.5), sharey=True, layout="constrained")
for ax, (title, model) in zip(axes, models.items()):
    model.fit(x_train, y_train)
    scores = f"R² train {model.score(x_train, y_train):.2f}, test {model.score(x_test, y_test):.2g}"
    print(f"{title:34}{scores}")
    ax.plot(x_test, y_test, ".", color="0.8", label="test")
    ax.plot(x_train, y_train, "ko", label="train")
    ax.plot(grid, model.predict(grid))
    ax.set(title=title, xlabel=scores, ylim=(-2, 2))
axes[0].legend()
plt.show()

# %% [markdown]
# The best training score belongs to the worst model. Only rows that the fit never saw can tell.
#
# Read next: `scratchml/linear_model/least_squares.py`
