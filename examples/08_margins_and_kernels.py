# %% [markdown]
# # Of all the boundaries that fit, which is best?
# A support vector machine picks the one with the widest empty margin around it. Only the rows on
# or inside that margin, the support vectors, hold it in place.

# %%
import matplotlib.pyplot as plt

from scratchml.datasets import load_wine, make_blobs, make_moons
from scratchml.decomposition import PCA
from scratchml.pipeline import make_pipeline
from scratchml.plot import decision_regions
from scratchml.preprocessing import StandardScaler
from scratchml.svm import SVC

_, axes = plt.subplots(2, 2, figsize=(11, 8.5), layout="constrained")
X, y = make_blobs(60, centers=2, cluster_std=0.7, random_state=0)
for ax, C, meaning in zip(axes[0], [100, 0.05], ["no row may enter", "wider, with rows inside"]):
    decision_regions(SVC(kernel="linear", C=C).fit(X, y), X, y, ax=ax)
    ax.set_title(f"C = {C}: {meaning}")

# A kernel replaces the dot product by a measure of likeness, and the boundary can bend.
X, y = make_moons(100, noise=0.15, random_state=0)
decision_regions(SVC(C=10).fit(X, y), X, y, ax=axes[1, 0]).set_title("rbf kernel")

# Thirteen features cannot be drawn. PCA keeps the two directions in which they vary most.
X, y = load_wine(return_X_y=True)
flat = make_pipeline(StandardScaler(), PCA(2)).fit_transform(X)
model = SVC().fit(flat, y)
decision_regions(model, flat, y, ax=axes[1, 1], feature_names=["component 1", "component 2"])
axes[1, 1].set_title("three wines, after PCA")
print(f"{len(model.support_)} of the {len(X)} wines are support vectors")
plt.show()

# %% [markdown]
# Read next: `scratchml/svm/svc.py`, then `scratchml/svm/smo.py`
