"""The rows of many nodes, laid end to end.

rows     7 2 5 │ 0 4 │ 1 6 3         Arrays with an entry for each row are on the device.
node     0 0 0 │ 1 1 │ 2 2 2         Arrays with an entry for each node are on the host.
"""

from types import ModuleType

import numpy as np

from scratchml.backend import Array, array_module, move, to_host
from scratchml.tree.cart import Impurity


class Segments:
    def __init__(self, sizes: np.ndarray, xp: ModuleType) -> None:
        self.xp, self.sizes, self.starts = xp, sizes, sizes.cumsum() - sizes
        self.node = xp.arange(len(sizes)).repeat(move(sizes, xp))

    def spread(self, values: np.ndarray) -> Array:
        """(..., nodes) → (..., rows)"""
        if self.xp is np and 8 * len(self.sizes) < len(self.node):
            return values.repeat(self.sizes, axis=-1)
        return move(values, self.xp).take(self.node, axis=-1)

    def places(self) -> Array:
        """Each row's position within its node."""
        return self.xp.arange(len(self.node)) - self.spread(self.starts)

    def reduce(self, operation: str, values: Array) -> np.ndarray:
        """The "add", "minimum" or "maximum" of each node: (..., rows) → (..., nodes).

        The last two take only integers, since CuPy would round a float64 to float32.
        """
        xp, n_nodes = self.xp, len(self.sizes)
        if xp is np:
            return getattr(np, operation).reduceat(values, self.starts, axis=-1)
        values = values if values.dtype.kind == "f" else values.astype(np.int64, copy=False)
        start = {"add": 0, "minimum": 2**63 - 1, "maximum": -(2**63)}[operation]
        result = xp.full((*values.shape[:-1], n_nodes), start, dtype=values.dtype)
        targets = xp.arange(0, result.size, n_nodes)[:, None] + self.node
        getattr(xp, operation).at(result.ravel(), targets.ravel(), values.ravel())
        return to_host(result)

    def running_sum(self, values: Array, totals: np.ndarray) -> Array:
        """Sums of int64 that start again at each node. They are exact even if they wrap around."""
        return self.restarted(values.cumsum(axis=-1), totals)

    def restarted(self, sums: Array, totals: np.ndarray) -> Array:
        """The same, in place, from sums that run on through the nodes."""
        if len(totals) > 1:
            sums -= self.spread(totals.cumsum() - totals)
        return sums


class Level(Segments):
    """Nodes with their rows, and what `cart.make_node` says of each.

    `y` holds classes (rows,) or targets (outputs, rows). `w` is None if all weights are 1, and
    holds integers if all are small whole numbers.
    """

    def __init__(
        self,
        sizes: np.ndarray,
        rows: Array,
        y: Array,
        w: Array,
        criterion: Impurity,
        n_classes: int,
    ) -> None:
        super().__init__(sizes, array_module(rows))
        self.rows, self.y, self.w, self.criterion, self.n_classes = rows, y, w, criterion, n_classes
        self.centred = y  # becomes y − ȳ, for numeric targets

    def describe(self, copies: Array) -> "Level":
        """Work out each node's weight, value and impurity. A row may stand for `copies`."""
        xp, y, w, self.copies = self.xp, self.y, self.w, copies
        self.n_rows = self.sizes if copies is None else self.reduce("add", copies)
        if self.n_classes:
            counts = xp.zeros(self.n_classes * len(self.sizes), np.int64 if w is None else w.dtype)
            xp.add.at(counts, y * len(self.sizes) + self.node, 1 if w is None else w)
            counts = to_host(counts).reshape(self.n_classes, -1).astype(float)
            self.weight = counts.sum(axis=0)
            self.value, self.is_mixed = (counts / self.weight).T, (counts > 0).sum(axis=0) > 1
            self.impurity = self.criterion(counts) * self.is_mixed + 0.0
            return self

        def mean(values: Array) -> np.ndarray:
            return self.reduce("add", values if w is None else values * shares) / divisor

        self.weight = (self.sizes if w is None else self.reduce("add", w)).astype(float)
        shares, divisor = (None, self.weight) if w is None else (w / self.spread(self.weight), 1)
        rough = mean(y)
        errors = y - self.spread(rough)
        rounding = mean(errors)  # what the first mean was out by
        errors -= self.spread(rounding)
        first = self.spread(to_host(y.take(move(self.starts, xp), axis=1)))
        self.is_mixed = self.reduce("maximum", y != first).any(axis=0)
        self.value, self.centred = (rough + rounding).T, errors
        self.impurity = mean(errors * errors).sum(axis=0) * self.is_mixed / len(y)
        return self

    def only(self, chosen: np.ndarray) -> "Level":
        """The chosen nodes, ready to be searched: their targets are centred, as y − ȳ."""
        y = self.centred
        part = Level(self.sizes[chosen], self.rows, y, self.w, self.criterion, self.n_classes)
        if len(chosen) < len(self.sizes) or (chosen[1:] < chosen[:-1]).any():
            kept = part.spread(self.starts[chosen] - part.starts) + self.xp.arange(len(part.node))
            part.rows, part.y = self.rows.take(kept), y.take(kept, axis=-1)
            part.centred = part.y
            part.w = None if self.w is None else self.w.take(kept)
        part.weight, part.value = self.weight[chosen], self.value[chosen]
        part.impurity = self.impurity[chosen]
        return part
