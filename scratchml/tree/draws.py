"""A tree's random choices: which features a node tries, and at which thresholds.

Each node has a seed of its own, drawn from its parent's. So a tree does not depend on the order in
which its nodes grow, nor on the trees that grow beside it. The generator is SplitMix64 (Steele, Lea
and Flood, 2014), whose i-th number is a hash of the seed and i. All of this is on the host.
"""

from typing import Any

import numpy as np

LOW_BITS = 2**30 - 1


def random_bits(seed: Any, i: Any) -> np.ndarray:
    """The i-th 64 random bits of each seed. The two arguments broadcast."""
    z = np.asarray(seed, np.uint64) + np.array(i, np.uint64, ndmin=1) * 0x9E3779B97F4A7C15
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB
    return z ^ (z >> 31)


def child_seeds(seed: Any) -> np.ndarray:
    return random_bits(seed, [1, 2])


def turn(seed: Any, feature: np.ndarray) -> np.ndarray:
    """A random number for a feature, with the feature in its low bits. Lowest is drawn first."""
    return (random_bits(seed, 2 * feature + 3) >> 2).view(np.int64) & ~LOW_BITS | feature


def feature_order(seed: Any, n_features: int) -> np.ndarray:
    """The features, shuffled."""
    return (np.sort(turn(seed, np.arange(n_features))) & LOW_BITS).astype(np.intp, copy=False)


def random_thresholds(
    seed: Any, feature: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A threshold drawn evenly from [low, high), and a coin toss for whether NaN goes left."""
    bits = random_bits(seed, 2 * feature + 4)
    u = (bits >> 11) / 2.0**53
    with np.errstate(invalid="ignore"):  # a feature with nothing but NaN gets no threshold
        t = (1 - u) * low + u * high
    return np.where((low <= t) & (t < high), t, low), (bits & 1 == 1) & (low < high)
