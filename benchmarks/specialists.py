"""The fastest specialists that we know of, each doing the job of a headline workload.

They appear as an extra column where they are installed:

    pip install scikit-learn-intelex faiss-cpu xgboost-cpu jax
"""

from dataclasses import replace
from itertools import pairwise
from typing import Any, Self

import numpy as np

from benchmarks.networks import Train, mean_loss
from benchmarks.workload import Builder, Setting, Side, Task, Workload

INTELEX = Side("scikit-learn-intelex", "sklearnex")
FAISS = Side("FAISS", "faiss")
XGBOOST = Side("XGBoost, exact", "xgboost")
FUSED_TORCH = Side("PyTorch, fused Adam, no loader", "torch")
JAX = Side("JAX, jit", "jax")


def specialists_for(workload: Workload) -> dict[Side, Builder]:
    """Who else can do this job, and the workload as each of them runs it."""
    name, build = workload.name, workload.build
    found: dict[Side, Any] = {}
    if workload.target is None:
        return found
    if name.startswith(("knn-", "svc-", "linear-regression", "logistic-", "pca-")):
        found[INTELEX] = build  # it has scikit-learn's names
    if name.startswith("knn-"):
        found[FAISS] = replace(build, model=FaissNeighbors)
    if name in ("tree-classify", "tree-regress"):
        found[XGBOOST] = replace(build, model=XGBoostTree, options={})
    if name in ("mlp", "cnn"):
        found[FUSED_TORCH] = replace(build, options={"fused": True}, loader=False)
    if name == "mlp":
        found[JAX] = lambda setting: jax_epoch(build, setting)
    return found


class FaissNeighbors:
    """A vote among five neighbours from FAISS's exhaustive index, which works in float32."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        import faiss

        self.index, self.y = faiss.IndexFlatL2(X.shape[1]), y
        self.index.add(X)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        votes = self.y[self.index.search(X, 5)[1]]  # (queries, 5)
        return np.sum(votes[:, :, None] == np.arange(self.y.max() + 1), axis=1).argmax(axis=1)


class XGBoostTree:
    """One unpenalised tree of full depth. Squared error on two classes gives Gini's splits."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        import xgboost

        options = {"tree_method": "exact", "max_depth": 200, "eta": 1, "lambda": 0}
        self.classifies = y.dtype.kind == "i"
        self.booster = xgboost.train(options, xgboost.DMatrix(X, y), num_boost_round=1)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        predicted = self.booster.inplace_predict(X)
        return predicted.round() if self.classifies else predicted


def jax_epoch(job: Train, setting: Setting) -> Task:
    """An epoch of the MLP under Adam, with the whole step compiled, and no loader."""
    import jax
    import jax.numpy as jnp

    def loss_of(layers: Any, X: Any, y: Any) -> Any:
        for W, b in layers[:-1]:
            X = jax.nn.relu(X @ W + b)
        log_p = jax.nn.log_softmax(X @ layers[-1][0] + layers[-1][1])
        return -jnp.take_along_axis(log_p, y[:, None], axis=1).mean()

    @jax.jit
    def step(layers: Any, m: Any, v: Any, t: int, X: Any, y: Any) -> Any:
        loss, grad = jax.value_and_grad(loss_of)(layers, X, y)
        m = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, m, grad)
        v = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, v, grad)
        rate = 1e-3 * jnp.sqrt(1 - 0.999**t) / (1 - 0.9**t)
        layers = jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), layers, m, v)
        return layers, m, v, loss

    data, rng = job.data(setting), np.random.default_rng(0)
    cuts = [slice(at, at + job.batch_size) for at in range(0, len(data.X), job.batch_size)]
    batches = [(jnp.asarray(data.X[cut]), jnp.asarray(data.y[cut])) for cut in cuts]
    start = [
        [jnp.asarray(rng.uniform(-1, 1, shape) / n_in**0.5) for shape in ((n_in, n_out), n_out)]
        for n_in, n_out in pairwise(job.network.widths)
    ]
    zeros = jax.tree.map(jnp.zeros_like, start)

    def train() -> list[Any]:
        layers, m, v, losses = start, zeros, zeros, []
        for t, (X, y) in enumerate(batches, start=1):
            layers, m, v, loss = step(layers, m, v, t, X, y)
            losses.append(loss)
        return jax.block_until_ready(losses)

    step(start, zeros, zeros, 1, *batches[0])  # compile for both sizes of batch, off the clock
    step(start, zeros, zeros, 1, *batches[-1])
    return Task(train, lambda losses: mean_loss([float(loss) for loss in losses]))
