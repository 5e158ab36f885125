"""A tree's random choices: which features a node tries, and at which thresholds.

Each node has a seed of its own, drawn from its parent's. So a tree does not depend on the order in
which its nodes grow, nor on the trees that grow beside it. The generator is SplitMix64 (Steele, Lea
and Flood, 2014), whose i-th number is a hash of the seed and i.
"""

from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.tree.cart import Impurity, Rules, Split, best_split

LOW_BITS = 2**30 - 1


class Draws(NamedTuple):
    """The chance in one node."""

    seed: int

    def split(self, X: Array, Y: Array, impurity: Impurity, w: Array, rules: Rules) -> Split | None:
        """The best split on a few features drawn at random, as in a random forest."""
        xp, order = array_module(X), feature_order(self.seed, X.shape[1])

        def best_among(features: np.ndarray) -> Split | None:
            table = X[:, move(features, xp)]
            if rules.splitter == "random":  # extra trees: each feature offers only one threshold
                low, high = np.fmin.reduce(to_host(table)), np.fmax.reduce(to_host(table))
                t, missing_left = random_thresholds(self.seed, features, low, high)
                table = xp.where(xp.isnan(table), move(~missing_left, xp), table > move(t, xp))
            split = best_split(table, Y, impurity, w, rules)
            if split and rules.splitter == "random":
                i = split.feature
                split = Split(i, t[i], split.gain, bool(missing_left[i]))
            return split and split._replace(feature=int(features[split.feature]))

        if split := best_among(order[: rules.max_features]):
            return split
        # If all of those were constant, draw on until one is not.
        varies = to_host((X[0] != X) & ~(xp.isnan(X) & xp.isnan(X[0]))).any(axis=0)
        return best_among(order[varies[order]][:1]) if varies.any() else None

    def child(self, side: int) -> "Draws":
        return Draws(int(child_seeds(self.seed)[side]))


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
