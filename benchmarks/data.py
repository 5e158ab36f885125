"""The data that workloads run on. It is seeded, so every side gets the same values."""

import io
import subprocess
import sys
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from benchmarks.workload import Setting


class Split(NamedTuple):
    X: Any
    y: Any
    X_test: Any
    y_test: Any


@dataclass(frozen=True)
class Table:
    """A noisy non-linear target, cut into equal classes if asked.

    Past the first three, a quarter of the columns are whole numbers and a quarter are 0 or 1. One
    row in twenty repeats the one before.
    """

    rows: int
    columns: int
    classes: int | None = None
    test_rows: int = 2_000
    dtype: str = "float64"
    as_frame: bool = False

    def __call__(self, setting: Setting) -> Split:
        rows = setting.rows(self.rows)
        X, y = _table(rows + setting.rows(self.test_rows), self.columns)
        X, y = X.astype(self.dtype, copy=False), y.astype(self.dtype, copy=False)
        if self.classes:
            y = np.digitize(y, np.quantile(y, np.arange(1, self.classes) / self.classes))
        if self.as_frame:
            import pandas

            X, y = pandas.DataFrame(X).add_prefix("x"), pandas.Series(y)
        return Split(X[:rows], y[:rows], X[rows:], y[rows:])


@lru_cache(maxsize=2)
def _table(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    weights = rng.standard_normal(columns)
    X = rng.standard_normal((rows, columns))
    X[:, 3::4], X[:, 4::4] = X[:, 3::4].round(), X[:, 4::4] > 0.5
    linear = X @ (weights / np.linalg.norm(weights))
    y = linear + np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] / 2 + rng.normal(0, 0.5, rows)
    X[1::20], y[1::20] = X[:-1:20], y[:-1:20]
    return X, y


@dataclass(frozen=True)
class Fashion:
    """Fashion-MNIST as rows of 784 pixels, from 0 to 1 or standardised."""

    rows: int = 60_000
    test_rows: int = 2_000
    dtype: str = "float64"
    standardised: bool = False

    def __call__(self, setting: Setting) -> Split:
        X, y = self._first(setting.rows(self.rows), train=True)
        X_test, y_test = self._first(setting.rows(self.test_rows), train=False)
        split = Split(X, y, X_test, y_test)
        return standardise(split) if self.standardised else split

    def _first(self, count: int, train: bool) -> tuple[np.ndarray, np.ndarray]:
        images, labels = fashion_images(train) or _imitation_images(count, train)
        return np.divide(images[:count].reshape(-1, 784), 255, dtype=self.dtype), labels[:count]


@cache
def fashion_images(train: bool) -> tuple[np.ndarray, np.ndarray] | None:
    """Loaded by another process, so that a peer's own never imports scratchml."""
    program = f"""
import contextlib, sys, numpy, scratchml.datasets
with contextlib.suppress(FileNotFoundError):
    numpy.savez(sys.stdout.buffer, *scratchml.datasets.load_fashion_mnist(train={train}))
"""
    output = subprocess.check_output([sys.executable, "-c", program])
    return tuple(np.load(io.BytesIO(output)).values()) if output else None


@lru_cache(maxsize=4)
def _imitation_images(count: int, train: bool) -> tuple[np.ndarray, np.ndarray]:
    """For when the real images are absent: ten overlapping classes, correlated pixels, many 0s."""
    shared, rng = np.random.default_rng(0), np.random.default_rng(1 + train)
    patterns = shared.standard_normal((60, 784), np.float32) / np.arange(3, 63, dtype="f4")[:, None]
    centres = 0.5 * shared.standard_normal((10, 60), np.float32)
    labels = rng.integers(0, 10, count)
    pixels = (centres[labels] + rng.standard_normal((count, 60), np.float32)) @ patterns
    pixels += 0.2 * rng.random((count, 784), np.float32)
    return (255 * pixels).clip(0, 255).astype(np.uint8).reshape(-1, 28, 28), labels


def wine(setting: Setting) -> Split:
    """The 178 wines, standardised, with every fourth one held out."""
    X, y = setting.find("datasets.load_wine")(return_X_y=True)
    held_out = np.arange(len(y)) % 4 == 0
    return standardise(Split(X[~held_out], y[~held_out], X[held_out], y[held_out]))


def standardise(split: Split) -> Split:
    mean, spread = split.X.mean(axis=0), split.X.std(axis=0)
    spread[spread == 0] = 1
    return split._replace(X=(split.X - mean) / spread, X_test=(split.X_test - mean) / spread)
