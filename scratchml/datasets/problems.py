"""Random problems of any size, in which it is known which features matter.

Random numbers are drawn in the order that scikit-learn draws them, so a seed gives its points.
"""

from typing import Any

import numpy as np

from scratchml.backend import Array
from scratchml.model_selection.candidates import distinct_numbers
from scratchml.validation import check_random_state, require_memory
from scratchml.validation.parameters import NON_NEGATIVE, between, whole


def make_classification(
    n_samples: int = 100,
    n_features: int = 20,
    *,
    n_informative: int = 2,
    n_redundant: int = 2,
    n_repeated: int = 0,
    n_classes: int = 2,
    n_clusters_per_class: int = 2,
    weights: Any = None,
    flip_y: float = 0.01,
    class_sep: float = 1.0,
    hypercube: bool = True,
    shift: Any = 0.0,
    scale: Any = 1.0,
    shuffle: bool = True,
    random_state: Any = None,
) -> tuple[Array, Array]:
    """Classes made of Gaussian clusters at the corners of a cube (Guyon, 2003).

    Redundant features are linear combinations of the informative ones, repeated ones are copies,
    and the rest are noise. `weights` gives the classes' shares. A share `flip_y` of the labels is
    drawn at random, and a larger `class_sep` makes the problem easier.
    """
    _check_size(n_samples, n_features)
    for name, count in [("n_informative", n_informative), ("n_classes", n_classes)]:
        whole(1).check(name, count)
    between(0, 1).check("flip_y", flip_y)
    random, d = check_random_state(random_state), n_informative
    n_clusters = n_classes * n_clusters_per_class
    n_noise = n_features - n_informative - n_redundant - n_repeated
    if n_noise < 0:
        raise ValueError("n_informative + n_redundant + n_repeated is above n_features. Lower one.")
    if n_clusters > 2**d:
        raise ValueError(f"{n_clusters} clusters need more than {d} features. Raise n_informative.")

    sizes = _cluster_sizes(n_samples, weights, n_classes, n_clusters_per_class)
    centres = class_sep * (2.0 * _corners(n_clusters, d, random) - 1)
    if not hypercube:
        centres = centres * random.uniform(size=(n_clusters, 1)) * random.uniform(size=d)
    clouds = np.split(random.standard_normal((n_samples, d)), sizes.cumsum()[:-1])
    X = np.vstack([z @ random.uniform(-1, 1, (d, d)) + mu for z, mu in zip(clouds, centres)])
    y = np.repeat(np.arange(n_clusters) % n_classes, sizes)

    X = np.hstack([X, X @ random.uniform(-1, 1, (d, n_redundant))])
    copied = ((X.shape[1] - 1) * random.uniform(size=n_repeated) + 0.5).astype(np.intp)
    X = np.hstack([X, X[:, copied], random.standard_normal((n_samples, n_noise))])
    flipped = random.uniform(size=n_samples) < flip_y
    y[flipped] = random.randint(n_classes, size=flipped.sum())
    X += class_sep * random.uniform(-1, 1, n_features) if shift is None else shift
    X *= random.uniform(1, 101, n_features) if scale is None else scale
    if shuffle:
        rows, columns = random.permutation(n_samples), random.permutation(n_features)
        X, y = X[rows].take(columns, axis=1), y[rows]
    return X, y


def make_regression(
    n_samples: int = 100,
    n_features: int = 100,
    *,
    n_informative: int = 10,
    n_targets: int = 1,
    bias: float = 0.0,
    effective_rank: int | None = None,
    tail_strength: float = 0.5,
    noise: float = 0.0,
    shuffle: bool = True,
    coef: bool = False,
    random_state: Any = None,
) -> tuple[Array, ...]:
    """y = X·w + bias + noise, where only `n_informative` weights are not zero. `coef` adds w.

    With `effective_rank`, the features are correlated: about that many directions hold their
    variance, and `tail_strength` is how much is left in the others.
    """
    _check_size(n_samples, n_features)
    NON_NEGATIVE.check("noise", noise)
    random, d = check_random_state(random_state), min(n_informative, n_features)
    if effective_rank is None:
        X = random.standard_normal((n_samples, n_features))
    else:
        i = np.arange(min(n_samples, n_features)) / effective_rank
        U, V = (np.linalg.qr(random.randn(n, len(i)))[0] for n in (n_samples, n_features))
        X = U * ((1 - tail_strength) * np.exp(-(i**2)) + tail_strength * np.exp(-i / 10)) @ V.T
    w = np.zeros((n_features, n_targets))
    w[:d] = random.uniform(0, 100, (d, n_targets))
    y = X @ w + bias
    if noise:
        y += random.normal(0, noise, y.shape)
    if shuffle:
        rows, columns = random.permutation(n_samples), random.permutation(n_features)
        X, y, w = X[rows].take(columns, axis=1), y[rows], w[columns]
    return (X, y.squeeze(), w.squeeze()) if coef else (X, y.squeeze())


def make_gaussian_quantiles(
    *,
    mean: Any = None,
    cov: float = 1.0,
    n_samples: int = 100,
    n_features: int = 2,
    n_classes: int = 3,
    shuffle: bool = True,
    random_state: Any = None,
) -> tuple[Array, Array]:
    """One round Gaussian cloud, cut into nested shells of equal size, one per class."""
    _check_size(n_samples, n_features)
    between(1, n_samples).check("n_classes", n_classes)
    random, mean = check_random_state(random_state), np.zeros(n_features) if mean is None else mean
    X = random.multivariate_normal(mean, cov * np.eye(n_features), n_samples)
    X = X[((X - mean) ** 2).sum(axis=1).argsort()]
    y = np.minimum(np.arange(n_samples) // (n_samples // n_classes), n_classes - 1)
    rows = random.permutation(n_samples) if shuffle else slice(None)
    return X[rows], y[rows]


def make_swiss_roll(
    n_samples: int = 100, *, noise: float = 0.0, random_state: Any = None
) -> tuple[Array, Array]:
    """A sheet rolled up in three dimensions, and each point's position t along the roll."""
    _check_size(n_samples, 3)
    random = check_random_state(random_state)
    t = 1.5 * np.pi * (1 + 2 * random.uniform(size=n_samples))
    X = np.stack([t * np.cos(t), 21 * random.uniform(size=n_samples), t * np.sin(t)])
    return (X + noise * random.standard_normal(X.shape)).T, t


def _cluster_sizes(n: int, weights: Any, n_classes: int, per_class: int) -> np.ndarray:
    shares = [1 / n_classes] * n_classes if weights is None else list(weights)
    if len(shares) == n_classes - 1:
        shares.append(1 - sum(shares))
    if len(shares) != n_classes or min(shares) < 0 or sum(shares) > 1 + 1e-9:
        raise ValueError(f"weights must be {n_classes} shares that add up to 1, not {weights}.")
    sizes = np.array([int(n * share / per_class) for share in shares * per_class])
    np.add.at(sizes, np.arange(n - sizes.sum()) % len(sizes), 1)  # deal out the rows left over
    return sizes


def _corners(count: int, d: int, random: np.random.RandomState) -> np.ndarray:
    """`count` different corners of the unit cube: the binary digits of different numbers."""
    bits = min(d, 30)
    leading = random.randint(2, size=(count, d - bits))
    numbers = np.array(distinct_numbers(count, 2**bits, random))
    return np.hstack([leading, numbers[:, None] >> np.arange(bits)[::-1] & 1])


def _check_size(n_samples: int, n_features: int) -> None:
    whole(1).check("n_samples", n_samples)
    whole(1).check("n_features", n_features)
    require_memory(24 * int(n_samples) * int(n_features), "These points", "Ask for fewer.")
