# %% [markdown]
# # Why does a 25 cm fish get called a smelt?
# Nearest neighbours predicts whatever the closest training rows are. So everything depends on
# what "close" means.
#
# ## Step by step
# Measure the distance to every fish, keep the nearest three, and let them vote. On paper, the smelt
# of 15 cm and 20 g is √(10² + 130²) = 130.4 from our catch.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import explain, plot, use_path
from scratchml.datasets import load_fish
from scratchml.neighbors import KNeighborsClassifier
from scratchml.neighbors.knn import nearest, vote
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import StandardScaler

X = np.array([[12, 10], [14, 20], [15, 20], [26, 290], [27, 340], [29, 360]])  # cm and g
y, species = np.array([0, 0, 0, 1, 1, 1]), ["smelt", "bream"]
catch = np.array([[25, 150]])  # a young bream

distances, neighbours = nearest(X, catch, k=3)
for distance, row in zip(distances[0], neighbours[0]):
    print(f"{species[y[row]]} {X[row]} at distance {distance:.1f}")
shares = vote(y[neighbours], w=np.ones((1, 3)), n_classes=2)

print("step by step:        ", shares.round(2))
print("KNeighborsClassifier:", KNeighborsClassifier(3).fit(X, y).predict_proba(catch).round(2))

# %% [markdown]
# ## All the fish
# Weights differ by hundreds and lengths by tens, so the distance is nearly all weight. Dividing
# each column by its standard deviation gives the two an equal say. Lines lead to the five voters.

# %%
fish = load_fish()
X, y = fish.data, fish.target_names[fish.target]

_, axes = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
for ax, title, is_scaled in zip(axes, ["as measured", "scaled"], [False, True]):
    scaler = StandardScaler(with_mean=is_scaled, with_std=is_scaled)
    model = make_pipeline(scaler, KNeighborsClassifier()).fit(X, y)
    print(explain(model if is_scaled else model[-1], catch[0]))
    with use_path("plain"):  # a picture takes so many predictions that fast/ would make them
        plot.decision_regions(model, X, y, ax=ax, feature_names=fish.feature_names, resolution=150)
    for row in nearest(scaler.transform(X), scaler.transform(catch), k=5)[1][0]:
        ax.plot(*np.transpose([catch[0], X[row]]), "k", linewidth=0.7)
    ax.plot(*catch[0], "k*", markersize=15)
    ax.set_title(f"{title}: the star is a {model.predict(catch)[0]}")
plt.show()

# %% [markdown]
# ## Change the source
# In `nearest` of `scratchml/neighbors/knn.py`, replace `minkowski(Q[:, None], X, p)` with
# `minkowski(Q[:, None, :1], X[:, :1], p)`. Now only length counts. The catch is a bream in both
# pictures, and both boundaries stand upright.
