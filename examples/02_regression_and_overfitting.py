# %% [markdown]
# # Is a curve that fits better a better curve?
# Least squares finds the weights with the smallest squared error on the training rows. Ridge
# regression also charges α‖w‖² for large weights, which is called L2 regularization.
#
# ## Step by step
# Take the mean off x and y, and solve the normal equations (XᵀX + α)·w = Xᵀy. On paper, XᵀX = 5
# and Xᵀy = 7. So w = 7/5 with no regularization, and 7/7 with α = 2.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml.linear_model import LinearRegression, Ridge
from scratchml.linear_model.least_squares.normal_equations import least_squares
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import PolynomialFeatures

X, y = np.array([[1.0], [2], [3], [4]]), np.array([2.0, 3, 5, 6])
X_centred, y_centred = X - X.mean(), y - y.mean()
print("centred x", X_centred.ravel(), "and y", y_centred)

_, ax = plt.subplots(figsize=(5, 3.5), layout="constrained")
for alpha, model, style in (0, LinearRegression(), "-"), (2, Ridge(alpha=2), "--"):
    (w,), _ = least_squares(X_centred, y_centred, alpha)
    b = y.mean() - w * X.mean()  # the line passes through the two means
    model.fit(X, y)
    print(f"step by step:     w = {w:.2f}, b = {b:.2f}")
    print(f"{type(model).__name__ + ':':17} w = {model.coef_[0]:.2f}, b = {model.intercept_:.2f}")
    ax.plot(X, w * X + b, style, label=f"α = {alpha}")
ax.plot(X, y, "ko")
ax.set(xlabel="x", ylabel="y", title="Regularization turns the line about the mean")
ax.legend()
plt.show()

# %% [markdown]
# ## Curves
# A linear model can bend, if it is given x², x³, ... as extra features. Each power lowers the
# error on the training rows. What happens on new rows?

# %%
rng = np.random.default_rng(3)
x = rng.uniform(-1, 1, (216, 1))
y = np.sin(3 * x[:, 0]) + rng.normal(0, 0.2, len(x))
x_train, y_train, x_test, y_test = x[:16], y[:16], x[16:], y[16:]

models = {
    "degree 1: underfits": make_pipeline(PolynomialFeatures(1), LinearRegression()),
    "degree 3": make_pipeline(PolynomialFeatures(3), LinearRegression()),
    "degree 12: overfits": make_pipeline(PolynomialFeatures(12), LinearRegression()),
    "degree 12, ridge": make_pipeline(PolynomialFeatures(12), Ridge(0.02)),
}
grid = np.linspace(-1, 1, 300)[:, None]
_, axes = plt.subplots(1, 4, figsize=(13, 3.5), sharey=True, layout="constrained")
for ax, (title, model) in zip(axes, models.items()):
    model.fit(x_train, y_train)
    scores = f"R2 train {model.score(x_train, y_train):.2f}, test {model.score(x_test, y_test):.2g}"
    print(f"{title:22}{scores}")
    ax.plot(x_test, y_test, ".", color="0.8", label="test")
    ax.plot(x_train, y_train, "ko", label="train")
    ax.plot(grid, model.predict(grid))
    ax.set(title=title, xlabel=scores, ylim=(-2, 2))
axes[0].legend()
plt.show()

# %% [markdown]
# The best training score belongs to the worst model. Only rows that the fit never saw can tell.
#
# ## Change the source
# In `scratchml/linear_model/least_squares/normal_equations.py`, replace `alpha * xp.eye` with
# `100 * alpha * xp.eye`. The ridge's w falls from 1 to 7/205, and the last curve underfits.
