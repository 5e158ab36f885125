"""Points in simple shapes, for seeing what a model can and cannot separate.

Random numbers are drawn in the order that scikit-learn draws them, so a seed gives its points.
"""

from typing import Any

import numpy as np

from scratchml.backend import Array
from scratchml.validation import check_random_state, require_memory
from scratchml.validation.parameters import NON_NEGATIVE, NONE, between, is_whole, whole


def make_blobs(
    n_samples: Any = 100,
    n_features: int = 2,
    *,
    centers: Any = None,
    cluster_std: Any = 1.0,
    center_box: tuple[float, float] = (-10.0, 10.0),
    shuffle: bool = True,
    random_state: Any = None,
    return_centers: bool = False,
) -> tuple[Array, ...]:
    """Round Gaussian clouds, one per class.

    `n_samples` is a total or a count for each cloud, and `cluster_std` one spread or one for each.
    `centers` gives the centres, or how many to draw from `center_box` (three by default).

    >>> X, y = make_blobs([2, 3], shuffle=False, random_state=0)
    >>> X.shape, y
    ((5, 2), array([0, 0, 1, 1, 1]))
    """
    random = check_random_state(random_state)
    if centers is None:
        centers = 3 if np.ndim(n_samples) == 0 else len(n_samples)
    if np.ndim(centers) == 0:
        whole(1).check("centers", centers)
        whole(1).check("n_features", n_features)
        low, high = center_box
        centers = random.uniform(low, high, size=(centers, n_features))
    centers = np.array(centers, dtype=np.float64)
    if centers.ndim != 2 or centers.size == 0 or not np.isfinite(centers).all():
        raise ValueError("centers must be a count, or a table of finite numbers, a row per cloud.")

    n_clouds, n_features = centers.shape
    counts = _class_sizes(n_samples, n_clouds)
    spreads = [cluster_std] * n_clouds if np.ndim(cluster_std) == 0 else list(cluster_std)
    if len(spreads) != n_clouds:
        raise ValueError(f"cluster_std has {len(spreads)} values for {n_clouds} clouds.")
    for spread in spreads:
        NON_NEGATIVE.check("cluster_std", spread)
    require_memory(16 * sum(counts) * n_features, "These points", "Ask for fewer.")

    clouds = [
        random.normal(center, spread, size=(count, n_features))
        for center, spread, count in zip(centers, spreads, counts)
    ]
    X, y = _mix(clouds, shuffle, None, random)
    return (X, y, centers) if return_centers else (X, y)


def make_moons(
    n_samples: Any = 100,
    *,
    shuffle: bool = True,
    noise: float | None = None,
    random_state: Any = None,
) -> tuple[Array, Array]:
    """Two half circles that reach into each other. `n_samples` is a total or a pair of counts.

    >>> make_moons(4, shuffle=False)[0].round(1).tolist()
    [[1.0, 0.0], [-1.0, 0.0], [0.0, 0.5], [2.0, 0.5]]
    """
    n_upper, n_lower = _two_class_sizes(n_samples)
    upper = _on_unit_circle(np.linspace(0, np.pi, n_upper))
    lower = 1 - _on_unit_circle(np.linspace(0, np.pi, n_lower)) - [0, 0.5]
    return _mix([upper, lower], shuffle, noise, check_random_state(random_state))


def make_circles(
    n_samples: Any = 100,
    *,
    shuffle: bool = True,
    noise: float | None = None,
    random_state: Any = None,
    factor: float = 0.8,
) -> tuple[Array, Array]:
    """A circle of radius 1 around one of radius `factor`. `n_samples` is a total or a pair.

    >>> make_circles(4, shuffle=False, factor=0.5)[0].round(1).tolist()
    [[1.0, 0.0], [-1.0, 0.0], [0.5, 0.0], [-0.5, 0.0]]
    """
    between(0, 1, "[)").check("factor", factor)
    outer, inner = (
        _on_unit_circle(np.linspace(0, 2 * np.pi, count, endpoint=False))
        for count in _two_class_sizes(n_samples)
    )
    return _mix([outer, factor * inner], shuffle, noise, check_random_state(random_state))


def _on_unit_circle(angles: Array) -> Array:
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _class_sizes(n_samples: Any, n_classes: int) -> list[int]:
    """The counts as given, or a total shared out, with any left over going to the first classes."""
    if np.ndim(n_samples) == 0:
        whole(1).check("n_samples", n_samples)
        share, left_over = divmod(int(n_samples), n_classes)
        return [share + (k < left_over) for k in range(n_classes)]
    if len(n_samples) != n_classes:
        raise ValueError(f"n_samples has {len(n_samples)} counts for {n_classes} classes.")
    for count in n_samples:
        whole(0).check("Each count in n_samples", count)
    return [int(count) for count in n_samples]


def _two_class_sizes(n_samples: Any) -> list[int]:
    """As `_class_sizes`, but the odd point of a total goes to the second class."""
    sizes = _class_sizes(n_samples, 2)
    return sizes[::-1] if is_whole(n_samples) else sizes


def _mix(
    classes: list[Array], shuffle: bool, noise: float | None, random: "np.random.RandomState"
) -> tuple[Array, Array]:
    """Stack the points of each class and label them, then shuffle, then add noise."""
    (NONE | NON_NEGATIVE).check("noise", noise)
    X = np.concatenate(classes)
    y = np.repeat(np.arange(len(classes)), [len(points) for points in classes])
    if shuffle:
        order = random.permutation(len(y))
        X, y = X[order], y[order]
    if noise is not None:
        X += random.normal(scale=noise, size=X.shape)
    return X, y
