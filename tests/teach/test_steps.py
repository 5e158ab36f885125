"""`plot.steps` ends on the model that `fit` gives, whatever its options."""

import base64
import cProfile
import io
import re
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from scratchml import ensemble, plot
from scratchml.cluster import KMeans
from scratchml.datasets import make_moons
from scratchml.linear_model import GDRegressor, Ridge, SoftmaxRegression
from scratchml.mixture import GaussianMixture
from scratchml.pipeline import make_pipeline
from scratchml.plot.stepping.layout import Film
from scratchml.preprocessing import StandardScaler
from scratchml.svm import SVC
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor

X, CODES = make_moons(60, noise=0.3, random_state=0)
X, NAMES = X + [3, -2], np.array(["oak", "elm"])[CODES]


@pytest.fixture
def ax(figures):
    return figures.subplots()[1]


def last_state(model, X, y, ax):
    """The mesh, and what the last picture shows on it."""
    film, shown = Film(model, X, y), []
    film.stage.prediction = lambda _, values: shown.append(values)
    film.draw(ax, film.scene.steps[-1])
    assert not hasattr(model, "n_features_in_")
    return film.stage.mesh, *shown


def drawn(ax, gid):
    return ax.findobj(lambda artist: artist.get_gid() == gid)[0].get_offsets()


@pytest.mark.parametrize(
    "model",
    [
        SoftmaxRegression(0.3, 8, None, batch_size=7, alpha=0.1, random_state=0),
        DecisionTreeClassifier(criterion="entropy", min_samples_leaf=3, class_weight={"oak": 3}),
        DecisionTreeClassifier(splitter="random", max_leaf_nodes=6, random_state=0),
        DecisionTreeClassifier(ccp_alpha=0.03),
        DecisionTreeClassifier(min_impurity_decrease=1),
        SVC(kernel="linear", C=3, class_weight={"oak": 2}),
        SVC(C=1000, gamma=0.5),  # enough steps for restarts, and for Newton's method
        SVC(kernel=lambda A, B: (A @ B.T / 9 + 1) ** 2, probability=True),
        ensemble.AdaBoostClassifier(n_estimators=4, learning_rate=0.7),
        ensemble.GradientBoostingClassifier(n_estimators=4, subsample=0.6, random_state=0),
        ensemble.HistGradientBoostingClassifier(max_iter=3, min_samples_leaf=5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_classifiers_last_state_is_the_fitted_model(model, ax):
    mesh, codes = last_state(model, X, NAMES, ax)
    assert_array_equal(model.fit(X, NAMES).classes_[codes], model.predict(mesh))
    if isinstance(model, SVC):
        assert sorted(drawn(ax, "support").tolist()) == sorted(X[model.support_].tolist())
        assert ax.get_title().startswith(f"step {model.n_iter_[0]}:")


@pytest.mark.parametrize(
    "model",
    [
        GDRegressor(0.02, 6, None, batch_size=16, alpha=0.5, random_state=0),
        DecisionTreeRegressor(max_depth=3),
        ensemble.AdaBoostRegressor(n_estimators=3, random_state=0),
        ensemble.GradientBoostingRegressor(n_estimators=3, loss="huber", learning_rate=0.5),
        ensemble.HistGradientBoostingRegressor(max_iter=3, min_samples_leaf=5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_regressors_last_state_is_the_fitted_model(model, ax):
    mesh, curve = last_state(model, X[:, :1], X[:, 1], ax)
    assert_allclose(curve, model.fit(X[:, :1], X[:, 1]).predict(mesh))


def test_k_means_is_drawn_from_the_start_that_won(ax, each_path):
    model = KMeans(5, init="random", n_init=4, max_iter=3, random_state=1)
    plot.steps(model, X, at=[-1], ax=ax)
    assert_allclose(drawn(ax, "centres"), model.fit(X).cluster_centers_)
    assert ax.get_title() == f"round {model.n_iter_}: inertia {model.inertia_:.4g}"


@pytest.mark.parametrize("kind", ["full", "spherical"])
def test_em_is_drawn_from_the_start_that_won(ax, kind):
    model = GaussianMixture(3, covariance_type=kind, n_init=3, tol=0.01, random_state=0)
    plot.steps(model, X, at=[-1], ax=ax)
    assert_allclose(drawn(ax, "centres"), model.fit(X).means_)
    assert ax.get_title() == f"round {model.n_iter_}: log-likelihood {model.score(X):.3g}"
    sigma = model.covariances_[0] * (np.eye(2) if kind == "spherical" else 1)
    edge = ax.patches[0].get_xy() - model.means_[0]
    assert_allclose((edge @ np.linalg.inv(sigma) * edge).sum(axis=1), 1)


def test_a_row_runs_from_the_start_to_the_end_of_a_pipelines_last_step(figures):
    model = make_pipeline(StandardScaler(), GDRegressor(max_iter=30, tol=None))
    with cProfile.Profile() as profiler:
        row = plot.steps(model, X[:, :1], X[:, 1])
        assert sys.getprofile() in (profiler, None)
    losses = [*model.fit(X[:, :1], X[:, 1])[-1].loss_curve_, model[-1].loss_]
    titles = [f"epoch {n}: loss {losses[n]:.3g}" for n in (0, 2, 6, 14, 30)]
    assert [ax.get_title() for ax in row] == titles


def test_an_animation_is_a_gif_in_a_notebook_and_names_stay_text(figures):
    frame = pd.DataFrame(X, columns=[r"$\nope{$", "<b>"])
    html = plot.steps(KMeans(2, random_state=0), frame, at=[0, 1], animate=True)._repr_html_()
    gif = Image.open(io.BytesIO(base64.b64decode(re.search(r'base64,(.*)"', html)[1])))
    assert gif.format == "GIF" and gif.n_frames >= 2 and figures.gca().get_ylabel() == "<b>"


@pytest.mark.parametrize(
    ("model", "data", "options", "message"),
    [
        (Ridge(), (X, CODES), {}, "Cannot draw the steps of Ridge.*GDRegressor"),
        (SVC, (X, CODES), {}, "Cannot draw the steps of <class"),
        (SVC(), (X,), {}, "Pass y"),
        (SVC(), (X, CODES[1:]), {}, "59"),
        (SVC(), (X, np.arange(60) % 3), {}, "two classes at a time"),
        (SVC(kernel="precomputed"), (X, CODES), {}, "kernel's function"),
        (GDRegressor(), (X, CODES), {}, r"X has 2. Pass X\[:, :1\]"),
        (GDRegressor(5), (X[:, :1], CODES), {}, "diverged"),
        (KMeans(2), (X[:, :1],), {}, "second column"),
        (KMeans(2), (X * np.nan,), {}, "NaN"),
        (KMeans(2), (np.tile(X, (40, 1)),), {}, "too many"),
        (KMeans(2), (X,), {"at": [999]}, "steps from 0 to"),
        (KMeans(2), (X,), {"at": [0.5]}, "steps from 0 to"),
        (KMeans(2), (X,), {"at": [0, 1], "ax": [None]}, "needs 2"),
        (KMeans(2), (X,), {"feature_names": ["a"]}, "one each"),
        (ensemble.AdaBoostClassifier(n_estimators=2), (X, CODES), {"at": [0]}, "from 1"),
    ],
)
def test_what_cannot_be_drawn_is_explained(model, data, options, message, figures):
    with pytest.raises((TypeError, ValueError, ArithmeticError), match=message):
        plot.steps(model, *data, **options)
    assert not figures.get_fignums() and sys.getprofile() is None
