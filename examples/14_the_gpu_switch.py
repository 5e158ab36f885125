# %% [markdown]
# # What changes on a GPU?
# One line. CuPy has NumPy's interface, so each algorithm is written once and runs on either. A GPU
# has thousands of cores but a cost for every call, so small problems gain nothing from it.

# %%
import time

import matplotlib.pyplot as plt

import scratchml
from scratchml.datasets import make_blobs
from scratchml.neighbors import KNeighborsClassifier

backends = ["numpy", "cupy"] if scratchml.cuda.is_available() else ["numpy"]
if len(backends) == 1:
    print("No GPU was found, so only the CPU is timed. docs/gpu.md says what to install.")

sizes = [500, 2_000, 8_000, 32_000]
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
    ax.loglog(sizes, seconds, style, label=backend)
ax.set(xlabel="training rows", ylabel="seconds", title="The same code, and the same answer")
ax.legend()
plt.show()

# %% [markdown]
# For a whole script, set `SCRATCHML_BACKEND=cupy` in the environment, and change nothing.
#
# Read next: `scratchml/backend.py`
