# %% [markdown]
# # Can groups be found without labels?
# k-means guesses k centres, and repeats two steps: assign each row to its nearest centre, and move
# each centre to the mean of its rows. Neither can raise the inertia, the sum of squared distances.
#
# ## Step by step
# Start badly, at 1 and 2. On paper, the first centre gets only the row 1, and the second gets the
# other four. It moves to (2 + 3 + 9 + 10)/4 = 6, and in the next round it loses the 2 and the 3.

# %%
import matplotlib.pyplot as plt
import numpy as np

from scratchml import plot
from scratchml.cluster import KMeans
from scratchml.cluster.kmeans import inertia, lloyd
from scratchml.datasets import make_blobs

X, start = np.array([[1.0], [2], [3], [9], [10]]), np.array([[1.0], [2.0]])
for n, (labels, centres) in zip([1, 2, 3], lloyd(X, start)):
    J = inertia(X, centres, labels, w=np.ones(len(X)))
    print(f"round {n}: clusters {labels}, centres {centres.ravel()}, inertia {J:g}")

model = KMeans(n_clusters=2, init=start, max_iter=3).fit(X)
print("step by step:", centres.ravel().round(2))
print("KMeans:      ", model.cluster_centers_.ravel().round(2))

# %% [markdown]
# ## The start matters
# Both runs below end where no step helps. The second is a local minimum: two centres share one
# group, and one covers two. That is why the default start, k-means++, spreads the centres out, and
# why `n_init` tries several starts.

# %%
X, _ = make_blobs(150, centers=[[0, 0], [7, 3], [8, -2]], random_state=0)
starts = {"lucky": [[2, 4], [3, 4], [3, 3]], "unlucky": [[-1, 3], [-1, -3], [1, 3]]}

_, axes = plt.subplots(2, 4, figsize=(11.5, 5.6), layout="constrained")
for panels, (name, start) in zip(axes, starts.items()):
    model = KMeans(n_clusters=3, init=start).fit(X)
    print(f"{name} start: inertia {model.inertia_:.0f} after {model.n_iter_} rounds")
    plot.steps(model, X, at=[0, 1, 2, -1], ax=panels)
    panels[0].set_ylabel(f"{name} start")
print(f"k-means++: inertia {KMeans(n_clusters=3, random_state=0).fit(X).inertia_:.0f}")
plt.show()

# %% [markdown]
# To watch it move, end a notebook's cell with `plot.steps(model, X, animate=True)`.
#
# ## Change the source
# In `scratchml/cluster/kmeans.py`, replace `centres = means(X, labels, w, centres)` with
# `centres = (centres + means(X, labels, w, centres)) / 2`. The centres now go only half way, as if
# with a learning rate. The lucky start takes about twice as many rounds to find the same groups,
# and the unlucky one is still stuck.
