"""The gain of a cut from two sums over its left side: G of the gradients, and H of the Hessians.

The sums are of integers, in fixed point, so that subtracting one from another is exact. The number
of rows rides in the low bits of H, which saves a pass.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from scratchml.backend import Array, array_module
from scratchml.tree.cart import TINY, Node, first_best


class Criterion(ABC):
    def __init__(self, g: Array, h: Array) -> None:
        count_bits = len(g).bit_length()
        self.g, self.count_mask = g, 2**count_bits - 1
        self.g_unit, self.h_unit = (float(abs(each).sum()) / 2**61 + TINY for each in (g, h))
        H = (h / self.h_unit + self.count_mask / 2).astype(np.int64) & ~self.count_mask
        self.terms = array_module(g).stack([(g / self.g_unit).astype(np.int64), H + 1])

    @abstractmethod
    def node(self, number: int, depth: int, rows: Array, sums: list[int]) -> Node:
        """As `cart.make_node`."""

    @abstractmethod
    def best(self, node: Node, sums: list[int], left: np.ndarray) -> tuple[int, float]:
        """Which of the cuts with these sums on their left is the first best, and its gain."""


class Variance(Criterion):
    """A regression tree's, with g as the target. Every row has a weight of 1."""

    def __init__(self, g: Array) -> None:
        super().__init__(g, array_module(g).zeros(len(g)))

    def node(self, number: int, depth: int, rows: Array, sums: list[int]) -> Node:
        n, y = len(rows), self.g.take(rows)
        first = float(y[0])
        y -= first  # so that an offset is not lost to rounding in y²
        mean, squares = float(y.sum()) / n, float((y * y).sum()) / n
        value, is_pure = np.array([first + mean]), squares == 0
        return Node(number, depth, rows, n, value, squares - mean**2, is_pure)

    def best(self, node: Node, sums: list[int], left: np.ndarray) -> tuple[int, float]:
        n, n_left = node.weight, left[1].astype(float)

        # gain = S² / (n_left·n_right), where S = Σ (y − ȳ) over the left side
        S = (left[0] - n_left * (sums[0] / n)) * self.g_unit
        return first_best(S * S / (n_left * (n - n_left)), node.impurity)


class Newton(Criterion):
    """Histogram boosting's, with the regularization λ and a least H for a leaf."""

    def __init__(self, g: Array, h: Array, l2: float, min_hessian: float) -> None:
        super().__init__(g, h)
        self.l2, self.min_hessian = l2 + 1e-15, min_hessian

    def unpacked(self, sums: Any) -> tuple[Any, Any]:
        return sums[0] * self.g_unit, (sums[1] & ~self.count_mask) * self.h_unit

    def node(self, number: int, depth: int, rows: Array, sums: list[int]) -> Node:
        (G, H), n = self.unpacked(sums), len(rows)
        return Node(number, depth, rows, n, np.array([G / n, H / n, 1]), -G * G / (H + self.l2) / n)

    def best(self, node: Node, sums: list[int], left: np.ndarray) -> tuple[int, float]:
        (G, H), (G_left, H_left) = self.unpacked(sums), self.unpacked(left)
        G_right, H_right = G - G_left, H - H_left

        # n·gain = G_left² / (H_left + λ) + G_right² / (H_right + λ) − G² / (H + λ)
        after = G_left**2 / (H_left + self.l2) + G_right**2 / (H_right + self.l2)
        after *= np.minimum(H_left, H_right) >= self.min_hessian
        before = G * G / (H + self.l2)
        i, best = first_best(after - before, before)
        return i, best / node.weight
