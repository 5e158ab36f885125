"""Where a scene is drawn: a plane of two features, or for a regressor one feature against y."""

from typing import Any

import numpy as np

from scratchml.plot.regions import box_around, paint
from scratchml.plot.style import colour, marker

INK = "0.15"
RIM = {"edgecolors": INK, "linewidths": 0.4, "zorder": 3}
RESOLUTION = 160


class Stage:
    """The rows X, and a mesh of points around them at which to ask the model."""

    def __init__(self, X: np.ndarray, y: Any) -> None:
        self.X, self.y, self.is_curve = X, y, X.shape[1] == 1
        self.points = np.column_stack([X, y]) if self.is_curve else X
        self.size = 45 if len(X) < 30 else 20 if len(X) < 400 else 8

        self.low, self.high = box_around(self.points)
        self.across, self.up = np.meshgrid(*np.linspace(self.low, self.high, RESOLUTION).T)
        self.mesh = np.column_stack([self.across.ravel(), self.up.ravel()])
        if self.is_curve:
            self.mesh = np.linspace(self.low[:1], self.high[:1], 5 * RESOLUTION)

    def rows(self, ax: Any, codes: Any = None, scale: Any = 1.0, colours: Any = None) -> None:
        """Each row with the marker and colour of its code, which by default is its class."""
        sizes = np.full(len(self.X), self.size) * scale
        if self.is_curve:
            ax.scatter(*self.points.T, sizes, colour(0), **RIM)
            return
        codes = np.unique(self.y, return_inverse=True)[1] if codes is None else codes
        for code in np.unique(codes):
            own = codes == code
            paints = colour(code) if colours is None else colours[own]
            ax.scatter(*self.X[own].T, sizes[own], paints, marker=marker(code), **RIM)

    def prediction(self, ax: Any, values: np.ndarray) -> None:
        """What is predicted on the mesh: numbers as a curve, or class codes as regions."""
        if self.is_curve:
            ax.plot(self.mesh[:, 0], values, color=colour(5), linewidth=2, zorder=4, gid="model")
        else:
            paint(ax, self.across, self.up, values.reshape(self.across.shape))

    def contour(self, ax: Any, values: np.ndarray, levels: list[float], **style: Any) -> None:
        grid = self.across, self.up, values.reshape(self.across.shape)
        ax.contour(*grid, levels, **{"colors": INK, "linewidths": 1, **style})

    def centres(self, ax: Any, path: np.ndarray) -> None:
        """The last of a path of centres (steps, centres, 2), with the way that each has come."""
        ax.plot(path[:, :, 0], path[:, :, 1], ".-", color=INK, linewidth=1, markersize=4, zorder=4)
        paints = [colour(j) for j in range(path.shape[1])]
        ax.scatter(*path[-1].T, 130, paints, marker="X", edgecolors="k", zorder=5, gid="centres")
