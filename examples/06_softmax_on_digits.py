# %% [markdown]
# # What does a linear model see in an image?
# Softmax regression has one weight for each pixel and class. So the weights of a class are
# themselves an image: the template that it compares every digit with.

# %%
import matplotlib.pyplot as plt

from scratchml.datasets import load_digits
from scratchml.linear_model import SoftmaxRegression
from scratchml.model_selection import train_test_split
from scratchml.plot import confusion_matrix, image_grid

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X / 16, y, random_state=0)
model = SoftmaxRegression(0.5, 40, tol=None, batch_size=32, alpha=0.001, random_state=0)
model.fit(X_train, y_train)
print(f"test accuracy {model.score(X_test, y_test):.3f}")

# %%
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
image_grid(model.coef_, model.classes_, columns=5, ax=left)
left.set_title("Weights: ink on a dark pixel counts for the class")
confusion_matrix(y_test, model.predict(X_test), ax=right)
plt.show()

# %% [markdown]
# Read next: `scratchml/numerics/losses.py`
