"""Each picture shows the model's own numbers, on the axes given, with users' text left as text."""

import itertools

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import scratchml as torch
from scratchml import explain, plot
from scratchml.linear_model import GDRegressor, LogisticRegression
from scratchml.model_selection import GridSearchCV
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import StandardScaler
from scratchml.svm import SVC
from tests.estimators import LABELS, NUMBERS, X

NASTY = r"_costs $\nope{$"  # a leading _ hides a legend entry, and this formula would not parse


@pytest.fixture
def ax(figures):
    axes = figures.subplots()[1]
    yield axes
    axes.figure.canvas.draw()


def legend_of(ax):
    return [text.get_text().replace(r"\$", "$") for text in ax.get_legend().get_texts()]


@pytest.mark.filterwarnings("error")
def test_regions_show_predictions_margins_and_support_vectors(ax):
    frame, y = pd.DataFrame(X[:, :2], columns=[NASTY, "b"]), np.where(X[:, 0] > 4, NASTY, "low")
    model = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(frame, y)
    assert plot.decision_regions(model, frame, y, ax=ax, resolution=40) is ax
    assert legend_of(ax) == [NASTY, "low", "margin", "support vector"]
    colours = ax.images[0].get_array()
    assert (colours[:, 0] == colours[0, 0]).all() and (colours[0, 0] != colours[0, -1]).any()
    assert_allclose(ax.collections[-1].get_offsets(), X[model[-1].support_, :2])


def test_regions_go_through_pca_above_two_features(ax):
    plot.decision_regions(LogisticRegression().fit(X, LABELS), X, LABELS, ax=ax, resolution=40)
    assert ax.get_xlabel() == "principal component 1" and legend_of(ax) == ["ash", "elm", "oak"]


def test_the_confusion_matrix_is_written_out(ax):
    plot.confusion_matrix(torch.tensor([0, 0, 1]), [0, 1, 1], class_names=[NASTY, "b"], ax=ax)
    assert [text.get_text() for text in ax.texts] == ["1", "1", "0", "1"]


def test_loss_curves_take_tensors_that_still_have_a_graph(ax):
    w = torch.ones(1, requires_grad=True)
    plot.loss_curves({NASTY: [(w * k).sum() for k in (3, 2)]}, ax=ax)
    assert ax.lines[0].get_ydata().tolist() == [3, 2] and legend_of(ax) == [NASTY]


def test_a_rate_that_diverges_is_drawn_and_marked(ax):
    plot.learning_rates(GDRegressor(max_iter=30), X, NUMBERS, [0.001, 1], ax=ax)
    assert legend_of(ax) == ["rate 0.001", "rate 1 (diverged)"]


def test_the_descent_path_ends_at_the_models_weights_and_the_star_is_the_minimum(ax):
    model = GDRegressor(0.01, max_iter=5, tol=None).fit(X[:, :1], NUMBERS)
    path, _, star = plot.descent_path(model, X[:, :1], NUMBERS, epochs=5, ax=ax).lines
    assert_allclose(path.get_xydata()[-1], [model.coef_[0], model.intercept_])
    assert_allclose(star.get_xydata()[0], np.polyfit(X[:, 0], NUMBERS, 1))


@pytest.mark.parametrize("shape", [(3, 4), (3, 2, 2), (3, 1, 2, 2), (3, 3, 2, 2)])
def test_an_image_grid_takes_the_usual_layouts(ax, shape):
    plot.image_grid(torch.rand(shape), [NASTY, "b", "c"], columns=2, ax=ax)
    assert [image.get_array().shape[:2] for image in ax.images] == [(2, 2)] * 3


def test_the_graph_shows_gradients_before_and_after_backward(ax):
    w = torch.tensor(3.0, requires_grad=True)
    loss = w * w + w
    for expected in (["Add\nvalue 12\ngrad 1", "Mul\ngrad 1"], ["Add\nvalue 12", "Mul"]):
        ax.clear()
        boxes = [t.get_text() for t in plot.computation_graph(loss, {"w": w}, ax=ax).texts]
        assert boxes[:3] == [*expected, "w\nvalue 3\ngrad 7"]
        if w.grad is None:
            loss.backward()


def test_a_search_shows_its_support_vectors_only_among_its_training_rows(ax):
    table, y = X[:, :2], LABELS == "oak"
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [1]}, cv=2)
    search.fit(table, y)
    for rows, last in [(table, "support vector"), (table[::-1], "margin")]:
        assert legend_of(plot.decision_regions(search, rows, y, ax=ax, resolution=9))[-1] == last


def test_a_class_that_a_batch_lacks_keeps_its_place(ax):
    plot.confusion_matrix([0, 2], [0, 2], class_names=["a", "b", "c"], ax=ax)
    assert ax.images[0].get_array().diagonal().tolist() == [1, 0, 1]


def test_curves_come_from_pipelines_and_tables(ax):
    model = make_pipeline(StandardScaler(), GDRegressor(max_iter=5))
    assert legend_of(plot.learning_rates(model, X, NUMBERS, [0.1], ax=ax)) == ["rate 0.1"]
    assert legend_of(plot.loss_curves(pd.DataFrame({"train": [2, 1]}), ax=ax)) == ["train"]
    with pytest.raises(TypeError, match="no learning rate"):
        plot.learning_rates(SVC(), X, LABELS, [0.1])


@pytest.mark.parametrize("picture", ["confusion", "curves", "graph", "images", "explanation"])
def test_long_names_neither_overlap_nor_leave_the_figure(picture, figures):
    names = [f"a rather long name for the thing that is number {i} in the list" for i in range(3)]
    w = torch.ones(1, requires_grad=True)
    ax = {
        "confusion": lambda: plot.confusion_matrix(LABELS, LABELS, class_names=names),
        "curves": lambda: plot.loss_curves(dict.fromkeys(names, (2, 1))),
        "graph": lambda: plot.computation_graph((h := w * w).exp(), {names[0]: w, names[1]: h}),
        "images": lambda: plot.image_grid(np.ones((3, 4)), names),
        "explanation": lambda: explain(SVC().fit(X, np.array(names * 14)[:40]), X[0]).plot(),
    }[picture]()
    ax.figure.canvas.draw()
    texts = [*ax.texts, *(ax.get_legend().get_texts() if ax.get_legend() else [])]
    texts += ax.get_yticklabels() if picture in ("confusion", "explanation") else []
    boxes = [text.get_window_extent() for text in texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
