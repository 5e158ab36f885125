"""scikit-learn's `DecisionBoundaryDisplay`, which a lesson imports from `inspection`."""

from typing import Any, Self

import numpy as np

from scratchml.backend import to_host
from scratchml.plot.displays import Display
from scratchml.plot.regions import as_fitted
from scratchml.plot.style import axes, colour, values_of
from scratchml.validation import as_features, column_names
from scratchml.validation.parameters import one_of

_METHODS = ["decision_function", "predict_proba", "predict"]


class DecisionBoundaryDisplay(Display):
    """A model's `response` on a mesh (`xx0`, `xx1`) over two features."""

    xx0: Any
    xx1: Any
    response: Any
    xlabel = ylabel = ""
    n_classes, multiclass_colors = 2, None

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        *,
        grid_resolution: int = 100,
        eps: float = 1.0,
        response_method: str = "auto",
        class_of_interest: Any = None,
        multiclass_colors: Any = None,
        **options: Any,
    ) -> Self:
        """The mesh reaches `eps` beyond X. The other options are those of `plot`."""
        one_of("auto", *_METHODS).check("response_method", response_method)
        table, names = to_host(as_features(X)), column_names(X)
        if table.shape[1] != 2:
            raise ValueError(
                f"X needs 2 features, not {table.shape[1]}. Try plot.decision_regions."
            )
        ends = table.min(axis=0) - eps, table.max(axis=0) + eps
        xx0, xx1 = np.meshgrid(*np.linspace(*ends, grid_resolution).T)
        mesh = as_fitted(np.column_stack([xx0.ravel(), xx1.ravel()]), X, estimator)

        if response_method == "auto":
            response_method = next(name for name in _METHODS if hasattr(estimator, name))
        response = values_of(getattr(estimator, response_method)(mesh))
        classes = np.asarray(getattr(estimator, "classes_", [])).tolist()
        if classes and response_method == "predict":
            response = np.searchsorted(classes, response)
        elif class_of_interest is not None or len(classes) == 2:
            one_of(None, *classes).check("class_of_interest", class_of_interest)
            column = 1 if class_of_interest is None else classes.index(class_of_interest)
            response = response[:, column] if response.ndim == 2 else response * (2 * column - 1)

        xlabel, ylabel = ("", "") if names is None else names
        display = cls(xx0=xx0, xx1=xx1, xlabel=xlabel, ylabel=ylabel, n_classes=len(classes))
        display.response = response.reshape(*xx0.shape, *response.shape[1:])
        display.multiclass_colors = multiclass_colors
        return display.plot(**options)

    def plot(
        self,
        plot_method: str = "contourf",
        ax: Any = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
        **style: Any,
    ) -> Self:
        """`style` goes to matplotlib. Of many classes, the one with the highest score is drawn."""
        one_of("contourf", "contour", "pcolormesh").check("plot_method", plot_method)
        ax, heights = axes(ax), np.asarray(self.response)
        heights = heights.argmax(axis=2) if heights.ndim == 3 else heights
        if self.n_classes > 2 and heights.dtype.kind == "i":
            from matplotlib.colors import ListedColormap

            if plot_method == "contourf" and not {"levels", "colors"} & style.keys():
                plot_method = "pcolormesh"  # contours would draw class 1 between classes 0 and 2
            self.multiclass_colors_ = self._class_colours(style.get("cmap"))
            edges = np.arange(self.n_classes + 1) - 0.5
            usual = {"vmin": edges[0], "vmax": edges[-1]} if "norm" not in style else {}
            if "colors" not in style:
                usual["cmap"] = ListedColormap(self.multiclass_colors_)
            style = usual | ({} if plot_method == "pcolormesh" else {"levels": edges}) | style
        self.surface_ = getattr(ax, plot_method)(self.xx0, self.xx1, heights, **style)
        xlabel, ylabel = xlabel or ax.get_xlabel(), ylabel or ax.get_ylabel()
        return self._finish(ax, xlabel or self.xlabel, ylabel or self.ylabel)

    def _class_colours(self, cmap: Any) -> np.ndarray:
        """A row of RGBA for each class, with which a lesson colours its points to match."""
        from matplotlib import colormaps, colors

        given, n = self.multiclass_colors if cmap is None else cmap, self.n_classes
        if isinstance(given, str | colors.Colormap):
            return colormaps.get_cmap(given)((np.arange(n) + 0.5) / n)
        return colors.to_rgba_array([colour(i) for i in range(n)] if given is None else given)
