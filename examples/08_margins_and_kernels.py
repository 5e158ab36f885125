# %% [markdown]
# # Of all the boundaries that fit, which is best?
# A support vector machine picks the one with the widest empty margin around it. Each row gets a
# multiplier α, and w = Σ α·y·x. Only the rows with α > 0, the support vectors, hold it in place.
#
# ## Step by step
# SMO moves two α at a time. It starts with rows 0 and 2, whose errors differ by 2 and whose
# squared distance is η = 8. On paper, both α become 2/8. Then it finds that row 1 lies closer.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import plot
from scratchml.datasets import load_wine, make_blobs, make_moons
from scratchml.decomposition import PCA
from scratchml.numerics.kernels import linear
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import StandardScaler
from scratchml.svm import SVC
from scratchml.svm.smo import smo

X, y = np.array([[3.0, 3], [2, 2], [1, 1], [0, 1]]), np.array([1, 1, -1, -1])
for state in smo(linear(X, X), y, C=10):
    print(f"moved {state.pair!s:6}  alpha {state.alpha}  KKT violation {state.violation:.2f}")

model = SVC(kernel="linear", C=10).fit(X, y)
print(f"step by step: w = {(state.alpha * y @ X).round(2)}, b = {state.b:.2f}")
print(f"SVC:          w = {model.coef_[0].round(2)}, b = {model.intercept_[0]:.2f}")

# %% [markdown]
# ## Kernels
# A kernel replaces the dot product by a measure of likeness, and the boundary can bend. SMO is the
# same. Support vectors are ringed, a red line joins the pair that has just moved, and the margin
# is dashed.

# %%
X, y = make_moons(100, noise=0.15, random_state=0)
moons = SVC(C=10).fit(X, y)
print(f"the moons take {moons.n_iter_[0]} steps, and have {len(moons.support_)} support vectors")
plot.steps(moons, X, y, at=[1, 3, 10, -1])
plt.show()

# %% [markdown]
# ## The price of a row inside the margin
# No α may exceed C. So a small C lets rows into the margin, and is more regularization.

# %%
_, axes = plt.subplots(1, 3, figsize=(14, 4.2), layout="constrained")
X, y = make_blobs(60, centers=2, cluster_std=0.7, random_state=0)
for ax, C, meaning in zip(axes, [100, 0.05], ["no row may enter", "wider, with rows inside"]):
    plot.decision_regions(SVC(kernel="linear", C=C).fit(X, y), X, y, ax=ax, resolution=200)
    ax.set_title(f"C = {C}: {meaning}")

# Thirteen features cannot be drawn. PCA keeps the two directions in which they vary most.
X, y = load_wine(return_X_y=True)
flat, names = make_pipeline(StandardScaler(), PCA(2)).fit_transform(X), ["axis 1", "axis 2"]
plot.decision_regions(SVC().fit(flat, y), flat, y, ax=axes[2], feature_names=names, resolution=200)
axes[2].set_title("three wines, after PCA: a machine for each pair")
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/svm/smo.py`, replace `((E_down - lowest) / np.sqrt(eta)).argmax()` with
# `E_down.argmax()`. The partner j is now chosen by its error alone. The moons take more steps to
# reach the same boundary: the problem is convex, so every route ends at the one optimum.
