"""`steps`: fit a copy of the model, choose some of its states, and lay them out."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from scratchml import ensemble
from scratchml.backend import to_host
from scratchml.base import clone, is_classifier, is_regressor
from scratchml.base.stages import stages
from scratchml.cluster import KMeans
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model import GDRegressor, SoftmaxRegression
from scratchml.mixture import GaussianMixture
from scratchml.plot.stepping import scenes
from scratchml.plot.stepping.stage import Stage
from scratchml.plot.style import axes, check_one_each, label, with_fonts
from scratchml.svm import SVC
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor
from scratchml.validation import as_features, as_labels, as_targets, check_same_rows, column_names
from scratchml.validation.parameters import is_whole

MOST_ROWS = 2000
SCENES: dict[type, Callable[[Any, Stage], scenes.Scene]] = {
    GDRegressor: scenes.descent,
    SoftmaxRegression: scenes.descent,
    DecisionTreeClassifier: scenes.splits,
    DecisionTreeRegressor: scenes.splits,
    SVC: scenes.pair_updates,
    ensemble.AdaBoostClassifier: scenes.boosting,
    ensemble.AdaBoostRegressor: scenes.boosting,
    ensemble.GradientBoostingClassifier: scenes.boosting,
    ensemble.GradientBoostingRegressor: scenes.boosting,
    ensemble.HistGradientBoostingClassifier: scenes.boosting,
    ensemble.HistGradientBoostingRegressor: scenes.boosting,
    KMeans: scenes.k_means,
    GaussianMixture: scenes.gaussians,
}


def steps(
    model: Any,
    X: Any,
    y: Any = None,
    *,
    at: Iterable[int] | None = None,
    animate: bool = False,
    feature_names: Sequence[str] | None = None,
    ax: Any = None,
) -> Any:
    """The states that `fit` goes through, as a row of pictures. It returns their axes.

    It draws the epochs of GDRegressor and SoftmaxRegression, a decision tree's splits, SVC's pair
    updates, and the rounds of AdaBoost, gradient boosting, KMeans and GaussianMixture. A copy of
    `model` is fitted, so give it a `random_state` to see the same run again. X has one feature for
    a regressor, and otherwise two. A pipeline is drawn as its last step sees the rows.

    Options:
        at: The steps to show. 0 is the start and -1 the last. By default they run from first to
            last, closer together early on, when most happens.
        animate: Return an animation instead. It plays as the last line of a notebook's cell, or
            under `plt.show()` while a variable holds it. `.save("steps.gif")` writes it.
        ax: Axes to draw on: one for each step of a row, or one for an animation.
    """
    film = Film(model, X, y, feature_names)
    panels = None if ax is None else np.ravel(ax)
    in_a_row = 5 if panels is None else len(panels)
    chosen = film.choose(at, 24 if animate else in_a_row)
    needed = 1 if animate else len(chosen)
    if panels is not None and (len(panels) < needed or (animate and len(panels) > 1)):
        raise ValueError(f"ax holds {len(panels)} axes, but this needs {needed}.")
    return _animation(film, chosen, panels) if animate else _row(film, chosen, panels)


class Film:
    """One fit, of which any step can be drawn."""

    def __init__(self, model: Any, X: Any, y: Any, names: Any = None) -> None:
        *transformers, learner = stages(model)
        scene = next((SCENES[kind] for kind in SCENES if isinstance(learner, kind)), None)
        if scene is None:
            known = ", ".join(kind.__name__ for kind in SCENES)
            raise TypeError(f"Cannot draw the steps of {learner!r}. Pass a model of: {known}.")
        if y is None and (is_classifier(learner) or is_regressor(learner)):
            raise TypeError(f"{type(learner).__name__} learns from targets. Pass y as well.")
        for transformer in transformers:
            X = clone(transformer).fit_transform(X, y)

        self.model, self.stage = clone(learner), _stage(learner, X, y)
        width = self.stage.X.shape[1]
        names = column_names(X) if names is None else names
        names = [f"feature {j}" for j in range(width)] if names is None else names
        check_one_each("features", width, "names", names)
        self.names = [*names, "y"]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the pictures say as much
            self.scene = scene(self.model, self.stage)

    def choose(self, at: Iterable[int] | None, count: int) -> list[int]:
        """The steps in `at`, or else `count` of them, at gaps that grow by a constant factor."""
        known = self.scene.steps
        if at is None:
            count = min(count, len(known))
            spare = np.geomspace(len(known) - count + 1, 1, count)[::-1] - 1
            places = np.arange(count) + spare.round().astype(int)
            return [known[place] for place in places]
        asked = list(at) if isinstance(at, Iterable) else [at]
        if not asked or not all(is_whole(n) and -len(known) <= n <= known[-1] for n in asked):
            raise ValueError(f"at must list steps from {known[0]} to {known[-1]}, not {asked}.")
        if 0 in asked and 0 not in known:
            raise ValueError("Boosting's rounds are counted from 1. Take the 0 out of at.")
        return [known[n] if n < 0 else n for n in asked]

    def draw(self, ax: Any, step: int) -> None:
        ax.set_title(self.scene.draw(ax, step), fontsize="medium")
        (left, bottom), (right, top) = self.stage.low, self.stage.high
        ax.set(xlim=(left, right), ylim=(bottom, top))
        ax.set(xlabel=label(self.names[0], 30), ylabel=label(self.names[1], 30))
        ax.locator_params(nbins=4)
        with_fonts(ax)


def _stage(learner: Any, X: Any, y: Any) -> Stage:
    table = to_host(as_features(X))
    (n, d), width = table.shape, 1 if is_regressor(learner) else 2
    if d != width:
        remedy = f"Pass X[:, :{width}], or put PCA({width}) before it in a pipeline."
        raise ValueError(
            f"The steps of {type(learner).__name__} are drawn on {width} feature(s), but X has "
            f"{d}. {remedy if d > width else 'Add a second column.'}"
        )
    if n > MOST_ROWS:
        raise ValueError(f"{n:,} rows are too many to draw. Pass a sample of up to {MOST_ROWS:,}.")
    if is_regressor(learner):
        return Stage(table, to_host(as_targets(y, n)))
    if is_classifier(learner):
        check_same_rows(n, y := as_labels(y), "y")
    return Stage(table, y)


def _row(film: Film, chosen: list[int], panels: Any) -> np.ndarray:
    if panels is None:
        import matplotlib.pyplot as plt

        size = 0.5 + 2.6 * len(chosen), 3.1
        panels = np.ravel(plt.subplots(1, len(chosen), figsize=size, layout="constrained")[1])
    for i, (ax, step) in enumerate(zip(panels, chosen)):
        film.draw(ax, step)
        if i:
            ax.set(ylabel="", yticks=[])
    for spare in panels[len(chosen) :]:
        spare.set_axis_off()
    return panels[: len(chosen)]


def _animation(film: Film, chosen: list[int], panels: Any) -> Any:
    import matplotlib.pyplot as plt

    from scratchml.plot.stepping.animation import Animation

    ax = axes(None, (4.8, 4)) if panels is None else panels[0]

    def show(step: int) -> list[Any]:
        ax.clear()
        film.draw(ax, step)
        return []

    frames = chosen + 3 * chosen[-1:]  # a rest on the answer, before it starts again
    animation = Animation(ax.figure, show, frames, interval=500)
    if panels is None and "inline" in plt.get_backend():
        plt.close(ax.figure)  # or a notebook would show a still copy too
    return animation
