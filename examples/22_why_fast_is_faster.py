# %% [markdown]
# # Why is `fast/` faster?
# It is the same language, and it gives the same answer. It skips work, and arranges the rest to
# suit the machine. Take k-means. The plain path measures every row against every centre in every
# round, by subtracting and squaring. The fast path has two ideas:
#
# 1. ‖x − μ‖² = ‖x‖² − 2·x·μ + ‖μ‖², so all the distances come from one matrix product, which is
#    what a processor does best.
# 2. After a few rounds, hardly any row can have changed sides. The others need no measuring.
#
# ## Step by step
# A row's margin is how much farther its second nearest centre is than its nearest. On paper, with
# centres at 2 and 7, the row 0 has a margin of 7 − 2 = 5, and the row 6 has 4 − 1 = 3. The centres
# then move by 1 and by 2. That can cost a row its own centre's move plus the largest move: 3 on the
# left, and 4 on the right. Only the row 6 has used up its margin, so only it is measured again.

# %%
import time

import matplotlib.pyplot as plt
import numpy as np

from scratchml import trace, use_path
from scratchml.cluster import KMeans
from scratchml.cluster.fast.hamerly import Hamerly
from scratchml.cluster.kmeans import lloyd
from scratchml.datasets import make_blobs


class Watched(Hamerly):
    """The package's fast k-means, which here also notes the rows that it measures."""

    def _assign(self, rows, centres):
        measured.extend(rows)
        return super()._assign(rows, centres)


X, start = np.array([[0.0], [1], [2], [6], [10], [11]]), np.array([[2.0], [7.0]])
plain, fast = lloyd(X, start), Watched(X, w=np.ones(len(X))).lloyd(start)
for n in 1, 2:
    measured = []
    centres, same = next(plain).centres.ravel(), next(fast).centres.ravel()
    print(f"round {n}: plain {centres}, fast {same} from measuring {X[measured, 0]}")

print("step by step:", same)
print("KMeans:      ", KMeans(2, init=start).fit(X).cluster_centers_.ravel())

# %% [markdown]
# ## A large table
# An estimator chooses its path by the size of the work, and `use_path` overrules it. `trace` shows
# which files ran.

# %%
X, _ = make_blobs(10_000, n_features=5, centers=8, cluster_std=2.5, random_state=0)
model = KMeans(8, init=X[:8], max_iter=30, tol=0)
for path in "plain", "fast":
    with use_path(path):
        began = time.perf_counter()
        model.fit(X)
    print(f"{path:5}: inertia {model.inertia_:.1f} in {time.perf_counter() - began:.3f} s")

for table in X[:100], X:
    with trace(show=False) as calls:
        model.fit(table)
    print(len(table), "rows:", [file for file in calls.files if file.startswith("cluster/")])

rounds, counts = Watched(X, w=np.ones(len(X))).lloyd(X[:8]), []
for _ in range(model.n_iter_):
    measured = []
    next(rounds)
    counts.append(len(measured))
print(f"fast/ measured {sum(counts) / (len(X) * len(counts)):.0%} as many rows")

_, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
ax.axhline(len(X), color="C1", linestyle="--", label="plain")
ax.bar(range(1, len(counts) + 1), counts, label="fast/")
ax.set(xlabel="round", ylabel="rows measured", title="Most of the work can be skipped")
ax.legend(loc="center right")
plt.show()

# %% [markdown]
# ## Change the source
# In `scratchml/cluster/fast/hamerly.py`, replace `margin -= (moves + moves.max()).take(labels)`
# with `margin[:] = 0`. That switches the second idea off. Every row is measured in every round, the
# answer stays the same, and it is still several times quicker than the plain path. On a table of
# this size, most of the gain is the matrix product's.
