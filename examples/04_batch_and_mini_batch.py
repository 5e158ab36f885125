# %% [markdown]
# # Must every step look at every row?
# The gradient on a few rows is a rough guess at the gradient on all of them. But it is cheap, so
# one pass over the data (an epoch) can take many steps instead of one.

# %%
import matplotlib.pyplot as plt

from scratchml.datasets import load_digits
from scratchml.linear_model import SoftmaxRegression
from scratchml.plot import loss_curves

X, y = load_digits(return_X_y=True)
X = X / 16

models = {}
for batch_size in (len(X), 256, 16):
    model = SoftmaxRegression(0.5, max_iter=20, tol=None, batch_size=batch_size, random_state=0)
    models[f"{batch_size} rows a step"] = model.fit(X, y)
    print(f"batches of {batch_size:4}: training accuracy {model.score(X, y):.3f} after 20 epochs")

loss_curves(models).set_title("The same work per epoch, cut into more steps")
plt.show()

# %% [markdown]
# Small batches get much further in each epoch. The price is noise: their loss jitters.
#
# Read next: `descend` in `scratchml/linear_model/descent.py`
