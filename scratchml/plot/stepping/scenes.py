"""One scene for each algorithm. It fits the model, and returns a way to draw each state."""

from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import to_host
from scratchml.base import is_classifier
from scratchml.cluster.kmeans import assign, lloyd, squared_errors
from scratchml.ensemble.adaboost import adaboost_r2, samme
from scratchml.linear_model.descent import descend
from scratchml.mixture.em import Mixture, e_step, em
from scratchml.numerics.moments import typical_row
from scratchml.plot.stepping.listening import listening
from scratchml.plot.stepping.stage import INK, Stage
from scratchml.plot.style import colour
from scratchml.svm.one_vs_one import pair_problems
from scratchml.svm.smo import intercept, smo
from scratchml.tree.cart import grow


class Scene(NamedTuple):
    steps: range  # 0 is the start, for an algorithm that has one
    draw: Callable[[Any, int], str]  # draws a step on some axes, and returns its title


def descent(model: Any, stage: Stage) -> Scene:
    """The line or the regions after each epoch."""
    with listening(descend) as runs:
        model.fit(stage.X, stage.y)
    positions = runs[0].states
    if stage.is_curve:  # make room for the first line, y = 0
        room = 0.05 * (stage.high[1] - stage.low[1])
        stage.low[1], stage.high[1] = min(stage.low[1], -room), max(stage.high[1], room)

    def draw(ax: Any, epoch: int) -> str:
        W, b, loss, _ = positions[epoch]
        Z = to_host(W) @ stage.mesh.T + to_host(b)
        stage.prediction(ax, Z[0] if stage.is_curve else Z.argmax(axis=0))
        stage.rows(ax)
        return f"epoch {epoch}: loss {loss:.3g}"

    return Scene(range(len(positions)), draw)


def splits(model: Any, stage: Stage) -> Scene:
    """The tree after each split, with the newest cut in bold. Pruning is one more step."""
    with listening(grow) as runs:
        model.fit(stage.X, stage.y)
    steps = runs[0].states
    is_pruned = model.get_n_leaves() <= len(steps)

    def value_of(node: Any) -> Any:
        return to_host(node.value)[0] if stage.is_curve else to_host(node.value).argmax()

    def draw(ax: Any, n_splits: int) -> str:
        stage.rows(ax)
        if n_splits > len(steps) or not steps:
            stage.prediction(ax, _coded(model, model.predict(stage.mesh)))
            return f"pruned to {model.get_n_leaves()} leaves" if is_pruned else "no split helps"

        values = np.full(len(stage.mesh), value_of(steps[0].parent))
        leaves = np.zeros(len(stage.mesh), int)
        boxes = {0: np.array([stage.low, stage.high])}  # two opposite corners of each node
        title = f"no split: impurity {steps[0].parent.impurity:.3g}"
        for count, (parent, split, left, right) in enumerate(steps[:n_splits], start=1):
            inside, goes_left = leaves == parent.number, split.goes_left(stage.mesh)
            for child, side, corner in (left, goes_left, 1), (right, ~goes_left, 0):
                leaves[inside & side], values[inside & side] = child.number, value_of(child)
                boxes[child.number] = boxes[parent.number].copy()
                boxes[child.number][corner, split.feature] = split.threshold
            cut = boxes[parent.number].copy()
            cut[:, split.feature] = split.threshold
            ax.plot(*cut.T, color=INK, linewidth=2 if count == n_splits else 0.6)
            title = f"split {count}: gain {split.gain:.3g}"
        stage.prediction(ax, values)
        return title

    return Scene(range(len(steps) + 1 + is_pruned), draw)


def pair_updates(model: Any, stage: Stage) -> Scene:
    """The boundary and the margin after each SMO step. Rows with α > 0 are ringed, and a line
    joins the pair that has just moved."""
    classes, codes = np.unique(stage.y, return_inverse=True)
    if len(classes) > 2:
        raise ValueError(f"SMO separates two classes at a time, not {len(classes)}. Pass two.")
    if model.kernel == "precomputed":
        raise ValueError("A precomputed kernel has no plane to draw. Pass the kernel's function.")
    with listening(smo) as runs:
        model.set_params(probability=False).fit(stage.X, stage.y)

    # The estimator restarts SMO every 100 steps, sometimes after a Newton step. So a run's first
    # state stands in for the last of the run before.
    states = [state for run in runs for state in run.states[:-1]] + runs[-1].states[-1:]
    rows, y, _ = next(pair_problems(codes, 2))  # y = +1 for the first class
    X, kernel = stage.X[rows], model.kernel if callable(model.kernel) else model._kernel
    origin = typical_row(stage.X) if model.kernel == "linear" else 0  # as in `fit`

    def draw(ax: Any, step: int) -> str:
        state = states[step]
        support = state.alpha > 0
        if support.any():
            # f(x) = Σᵢ αᵢ yᵢ k(xᵢ, x) + b
            K = to_host(kernel(stage.mesh - origin, X[support] - origin))
            f = K @ (state.alpha * y)[support] + intercept(state, runs[0].arguments["C"])
            stage.prediction(ax, (f <= 0).astype(int))
            stage.contour(ax, f, [-1, 1], linestyles="--")
        stage.rows(ax)
        ax.scatter(*X[support].T, 4 * stage.size, "none", edgecolors="k", lw=0.8, gid="support")
        ax.plot(*X[list(state.pair)].T, color=colour(5), linewidth=2)
        return f"step {step}: {support.sum()} support vectors"

    return Scene(range(len(states)), draw)


def boosting(model: Any, stage: Stage) -> Scene:
    """The sum of the members after each round. A row's area is its weight in AdaBoost's round."""
    with listening(adaboost_r2 if stage.is_curve else samme) as runs:
        model.fit(stage.X, stage.y)
    on_rows = list(model.staged_predict(stage.X))

    def draw(ax: Any, m: int) -> str:
        on_mesh = next(islice(model.staged_predict(stage.mesh), m - 1, None))
        stage.prediction(ax, _coded(model, on_mesh))
        stage.rows(ax, scale=len(stage.X) * runs[0].states[m - 1].w if runs else 1.0)
        if stage.is_curve:
            return f"round {m}: MSE {np.mean((on_rows[m - 1] - stage.y) ** 2):.3g}"
        return f"round {m}: {np.sum(on_rows[m - 1] != stage.y)} wrong"

    return Scene(range(1, len(on_rows) + 1), draw)


def k_means(model: Any, stage: Stage) -> Scene:
    """The centres after each round from the best start, and the rows that are nearest to each."""
    with listening(lloyd) as runs:
        model.fit(stage.X)
    # `fit` takes one round more than it keeps, for the labels.
    paths = [[run.arguments["centres"], *(s.centres for s in run.states[:-1])] for run in runs]
    path = _uncentred(stage, paths[_kept(stage, paths, model.cluster_centers_)])

    def draw(ax: Any, n: int) -> str:
        labels = assign(stage.X, path[n])
        stage.prediction(ax, assign(stage.mesh, path[n]))
        stage.rows(ax, labels)
        stage.centres(ax, path[: n + 1])
        return f"round {n}: inertia {squared_errors(stage.X, path[n], labels).sum():.4g}"

    return Scene(range(len(path)), draw)


def gaussians(model: Any, stage: Stage) -> Scene:
    """Each Gaussian after each round of EM, at one and two standard deviations. A row's colour is
    mixed by its responsibilities."""
    from matplotlib.colors import to_rgba_array

    with listening(em) as runs:
        model.fit(stage.X)
    histories = [[run.arguments["mixture"], *(s.mixture for s in run.states)] for run in runs]
    paths = [[mixture.means for mixture in history] for history in histories]
    best = _kept(stage, paths, model.means_)
    path, angles = _uncentred(stage, paths[best]), np.linspace(0, 2 * np.pi, 80)
    palette = to_rgba_array([colour(k) for k in range(model.n_components)])

    def draw(ax: Any, n: int) -> str:
        weights, _, sigmas = map(to_host, histories[best][n])
        r, log_p = e_step(stage.X, Mixture(weights, path[n], sigmas))
        for mean, sigma, paint in zip(path[n], sigmas, palette):
            # With Σ = L·Lᵀ, the matrix L turns the unit circle into the ellipse.
            L = np.linalg.cholesky(sigma if sigma.ndim == 2 else np.diag(sigma))
            ellipse = L @ [np.cos(angles), np.sin(angles)]
            for radius in 1, 2:
                ax.fill(*(mean[:, None] + radius * ellipse), fc=(paint, 0.18), ec=paint)
        stage.rows(ax, r.argmax(axis=0), colours=(r.T @ palette).clip(0, 1))
        stage.centres(ax, path[: n + 1])
        return f"round {n}: log-likelihood {log_p.mean():.3g}"

    return Scene(range(len(path)), draw)


def _coded(model: Any, predictions: np.ndarray) -> np.ndarray:
    return model.classes_.searchsorted(predictions) if is_classifier(model) else predictions


def _uncentred(stage: Stage, path: list[Any]) -> np.ndarray:
    """Both clustering models work on X minus its mean."""
    return np.array([to_host(centres) for centres in path]) + stage.X.mean(axis=0)


def _kept(stage: Stage, paths: list[list[Any]], centres: np.ndarray) -> int:
    """Which of several starts led to the fitted centres."""
    return int(np.argmin([abs(_uncentred(stage, path[-1:]) - centres).max() for path in paths]))
