"""How the loss falls, or fails to."""

import itertools
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from scratchml.backend import to_host
from scratchml.base import clone
from scratchml.base.stages import stages
from scratchml.exceptions import ConvergenceWarning, DivergenceError
from scratchml.linear_model import GDRegressor
from scratchml.linear_model.descent import Objective, descend
from scratchml.numerics.losses import squared_error
from scratchml.plot.style import (
    axes,
    colour,
    legend,
    line_style,
    size_with_legend,
    values_of,
    with_fonts,
)
from scratchml.validation import as_features, as_targets, check_random_state
from scratchml.validation.parameters import is_real


def loss_curves(curves: Any, *, ax: Any = None, xlabel: str = "epoch") -> Any:
    """A list of losses, or a model with a `loss_curve_`, or a dict or DataFrame of those."""
    has_names = isinstance(curves, Mapping) or hasattr(curves, "columns")
    named = dict(curves) if has_names else {"": curves}
    series = [values_of(getattr(stages(c)[-1], "loss_curve_", c)) for c in named.values()]
    if not series or any(losses.ndim != 1 or losses.dtype.kind not in "iuf" for losses in series):
        raise TypeError("Pass a list of losses, or a fitted model that has a loss_curve_.")
    ax = axes(ax, size_with_legend(list(named)))
    handles = [
        ax.plot(losses, marker="o" if len(losses) == 1 else "", **line_style(i))[0]
        for i, losses in enumerate(series)
    ]

    finite = np.concatenate([losses[np.isfinite(losses)] for losses in series])
    if finite.size and 0 < 20 * finite.min() < finite.max():
        ax.set_yscale("log")
        ceiling = 100 * max(next(iter(losses[np.isfinite(losses)]), 0) for losses in series)
        if finite.max() > ceiling:  # a run that explodes would flatten all the others
            ax.set_ylim(finite.min() / 2, ceiling)
    if has_names:
        legend(ax, handles, list(named))
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.set(xlabel=xlabel, ylabel="loss")
    return with_fonts(ax)


def learning_rates(model: Any, X: Any, y: Any, rates: Iterable[float], *, ax: Any = None) -> Any:
    """The loss curve of a fresh copy of `model` at each rate, including those that diverge."""
    curves = {}
    for rate in rates:
        twin = clone(model)
        learner = stages(twin)[-1]
        learner.set_params(**{_rate_option(learner): rate})
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)  # the picture says as much
                curves[f"rate {rate:g}"] = twin.fit(X, y)
        except DivergenceError as error:
            curves[f"rate {rate:g} (diverged)"] = error.loss_curve
    return loss_curves(curves, ax=ax)


def _rate_option(learner: Any) -> str:
    for option in ("learning_rate_init", "learning_rate"):
        if is_real(getattr(learner, option, None)):
            return option
    raise TypeError(
        f"{type(learner).__name__} has no learning rate with a loss curve to show for it. "
        "Use GDRegressor, SoftmaxRegression or an MLP."
    )


@np.errstate(over="ignore", invalid="ignore")
def descent_path(model: GDRegressor, X: Any, y: Any, *, epochs: int = 30, ax: Any = None) -> Any:
    """The way that `model` goes down the loss surface of one weight and one intercept."""
    table = to_host(as_features(X))
    if not isinstance(model, GDRegressor) or table.shape[1] != 1:
        raise ValueError("Only two weights fit on paper. Pass a GDRegressor and one feature.")
    model._check_params()
    x, targets = table[:, 0], to_host(as_targets(y, len(table)))
    walk = descend(
        Objective(squared_error, model.alpha),
        *(table, targets[None], model.learning_rate, model.batch_size or len(x)),
        check_random_state(model.random_state),
    )
    path = np.array([(at.W.item(), at.b.item()) for at in itertools.islice(walk, epochs + 1)])

    # The mean squared error is a quadratic, given by five moments of the data.
    covariance = np.mean((x - x.mean()) * (targets - targets.mean()))
    best_w = covariance / (x.var() + model.alpha / 2 or 1)
    best = np.array([best_w, targets.mean() - best_w * x.mean()])
    usual = (targets.std() or 1) / np.array([x.std() or 1, 1])  # of a weight, and of an intercept
    reach = 2 * np.maximum(np.abs(best), usual)
    w, b = np.meshgrid(*np.linspace(best - reach, best + reach, 200).T)
    loss = w * w * (x.var() + model.alpha / 2) - 2 * w * covariance + targets.var()
    loss += (w * x.mean() + b - targets.mean()) ** 2

    ax = axes(ax)
    ax.contourf(w, b, np.sqrt(loss - loss.min()), 14, cmap="Greys", alpha=0.45)
    path = path[(np.abs(path) < 1e6 * reach).all(axis=1)]
    handles = ax.plot(*path.T, "o-", color=colour(0), markersize=4)
    handles += ax.plot(*path[0], "s", color=colour(1), markersize=9, markeredgecolor="k")
    handles += ax.plot(*best, "*", color=colour(5), markersize=15, markeredgecolor="k", zorder=1.9)
    legend(ax, handles, ["after each epoch", "start", "minimum"])
    ax.set(xlim=w[0, [0, -1]], ylim=b[[0, -1], 0], xlabel="weight", ylabel="intercept")
    return ax
