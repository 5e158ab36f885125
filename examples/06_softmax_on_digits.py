# %% [markdown]
# # What does a linear model see in an image?
# Softmax regression has one weight for each pixel and class. So the weights of a class are
# themselves an image: the template that it compares every digit with.
#
# ## Step by step
# Softmax turns the scores 2, 1, 0 into e², e¹, e⁰ over their sum. On paper that is 0.665, 0.245 and
# 0.090. If the second class is right, the cross-entropy is −ln 0.245 = 1.408, and its gradient is
# p − y: the right score should rise, and the others fall.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import plot
from scratchml.datasets import load_digits
from scratchml.linear_model import SoftmaxRegression
from scratchml.linear_model.descent import Objective, descend
from scratchml.model_selection import train_test_split
from scratchml.numerics.activations import softmax
from scratchml.numerics.losses import cross_entropy

z, truth = np.array([2.0, 1, 0]), np.array([0, 1, 0])
loss, gradient = cross_entropy(z, truth)
print(f"p = {softmax(z).round(3)}, loss {loss:.3f}, gradient {gradient.round(3)}")

# %% [markdown]
# Now three "images" of two pixels, one of each class. At the start every p is ⅓. So the first step
# adds ⅔ of an image to its own class's weights, and takes ⅓ of it from the others'. (The rate of 3
# cancels the mean over three rows.)

# %%
X, one_hot = np.array([[3.0, 0], [0, 3], [3, 3]]), np.eye(3)
objective = Objective(lambda Z, Y: cross_entropy(Z, Y, axis=0), alpha=0)  # a row of Z is a class
positions = descend(objective, X, one_hot, rate=3, batch_size=3, random=None)
start, first = next(positions), next(positions)

model = SoftmaxRegression(learning_rate=3, max_iter=1, tol=None).fit(X, [0, 1, 2])
print("step by step:     ", (first.W.round(2) + 0).tolist())
print("SoftmaxRegression:", (model.coef_.round(2) + 0).tolist())

# %% [markdown]
# ## The digits
# After one step, a template is its class's mean image less the mean of all. Later steps learn from
# the mistakes, and stress the pixels that tell similar digits apart.

# %%
X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X / 16, y, random_state=0)

figure, axes = plt.subplot_mosaic("aad;bbd;ccd", figsize=(13, 4.5), layout="constrained")
for panel, epochs in zip("abc", [1, 20, 300]):
    model = SoftmaxRegression(learning_rate=1, max_iter=epochs, tol=None).fit(X_train, y_train)
    title = f"epoch {epochs}: test accuracy {model.score(X_test, y_test):.3f}"
    plot.image_grid(model.coef_, columns=10, ax=axes[panel]).set_title(title)
    print(title)
figure.suptitle("Ink on a dark pixel counts for the class")
plot.confusion_matrix(y_test, model.predict(X_test), ax=axes["d"])
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/linear_model/descent.py`, replace `W, b = xp.zeros(` with `W, b = xp.ones(`. Every
# weight ends up larger by 1, and no accuracy changes. Softmax sees only the differences between
# scores.
