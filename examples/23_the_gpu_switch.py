# %% [markdown]
# # What changes on a GPU?
# One line. CuPy has NumPy's interface, so each algorithm is written once and runs on either. A GPU
# has thousands of cores but a cost for every call, so small problems gain nothing from it.
#
# ## Step by step
# An estimator uploads its input, runs the algorithm where the arrays are, and downloads the answer.
# On paper, (3, 4) is 4 from (3, 0) and 5 from (0, 0), on any machine.

# %%
import time

import matplotlib.pyplot as plt
import numpy as np

import scratchml
from scratchml.backend import array_module, to_active, to_host
from scratchml.datasets import make_blobs
from scratchml.neighbors import KNeighborsClassifier
from scratchml.neighbors.knn import nearest

backends = ["numpy", "cupy"] if scratchml.cuda.is_available() else ["numpy"]
if len(backends) == 1:
    print("No GPU was found, so only the CPU is timed. docs/gpu.md says what to install.")

X, query = np.array([[0.0, 0], [3, 0], [9, 9]]), np.array([[3.0, 4]])
with scratchml.use_backend(backends[-1]):
    distances, _ = nearest(to_active(X), to_active(query), k=2)
    print("computed by", array_module(distances).__name__)
    model = KNeighborsClassifier(2).fit(X, [0, 0, 1])
    print("step by step:        ", to_host(distances))
    print("KNeighborsClassifier:", model.kneighbors(query)[0])

# %% [markdown]
# ## Larger tables

# %%
sizes = [8_000, 16_000, 32_000]
_, ax = plt.subplots(layout="constrained")
for backend, style in zip(backends, ["o-", "s--"]):
    seconds = []
    for n in sizes:
        X, y = make_blobs(n + 500, n_features=50, cluster_std=12, random_state=0)
        with scratchml.use_backend(backend):  # this is the line
            for _ in range(2):  # the first run pays for compiling the GPU's kernels
                start = time.perf_counter()
                accuracy = KNeighborsClassifier().fit(X[:n], y[:n]).score(X[n:], y[n:])
        seconds.append(time.perf_counter() - start)
    print(f"{backend}: accuracy {accuracy:.3f} in {seconds[-1]:.3f} s")
    ax.plot(sizes, seconds, style, label=backend)
ax.set(xlabel="training rows", ylabel="seconds", title="The same code, and the same answer")
ax.set(xticks=sizes, xlim=0, ylim=0)
ax.legend()
plt.show()

# %% [markdown]
# For a whole script, set `SCRATCHML_BACKEND=cupy` in the environment, and change nothing.
#
# ## Change the source
# In `nearest` of `scratchml/neighbors/knn.py`, replace `xp = array_module(X)` with
# `print(xp := array_module(X))`. It names NumPy, or CuPy on a GPU, twice for the small table. For
# the larger ones it is silent, as they go to fast/.
