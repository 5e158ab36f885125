"""`trace()` shows what ran, and on a lesson's data that is the lecture's algorithm."""

import linecache
import re
import sys

import pytest

import scratchml
from scratchml import trace, use_path
from scratchml.datasets import load_breast_cancer, load_iris, load_wine
from scratchml.neighbors import KNeighborsClassifier
from scratchml.preprocessing import StandardScaler
from scratchml.teach.call_tree import PACKAGE
from tests.estimators import ESTIMATORS, answers, seeded

X, y = load_wine(return_X_y=True)
MODEL = KNeighborsClassifier()


def test_calls_are_indented_counted_and_given_their_shapes_and_lines(capsys):
    MODEL.fit(X, y)
    with trace() as calls:
        for _ in range(3):
            MODEL.predict(X[:4])
    text = capsys.readouterr().out
    assert re.match(r"KNeighborsClassifier.predict\(X\[4, 13\]\) x3 +neighbors/estimators", text)
    assert re.search(r"\n {8}nearest\(X\[178, 13\], Q\[4, 13\]\) x3 +neighbors/knn.py:\d+", text)
    for _, call in calls.walk():
        name = call.label.partition("(")[0].rpartition(".")[2]
        assert f"def {name}(" in linecache.getline(str(PACKAGE / call.file), call.line)


def test_checks_and_the_fast_path_show_when_asked_for():
    MODEL.fit(X, y)
    with trace(show=False) as usual:
        MODEL.predict(X)
    with use_path("fast"), trace(checks=True, show=False) as everything:
        MODEL.predict(X)
    for file in ("validation/arrays.py", "neighbors/fast/index.py"):
        assert file in everything.files and file not in usual.files


def test_an_error_ends_the_trace_and_what_ran_is_still_shown(capsys):
    before = sys.getprofile()
    with pytest.raises(ValueError, match="2 features"), trace():
        MODEL.fit(X, y).predict([[1, 2]])
    assert sys.getprofile() is before and "kneighbors" in capsys.readouterr().out


def test_a_backward_pass_is_traced():
    w = scratchml.ones(3, requires_grad=True)
    with trace(show=False) as calls:
        (w * w).sum().backward()
    assert "autograd/engine.py" in calls.files


@pytest.mark.filterwarnings("ignore::scratchml.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
@pytest.mark.parametrize("path", ESTIMATORS)
def test_a_lessons_data_never_enters_a_fast_folder(path, load, on_cpu):
    if path == "manifold.TSNE" and load is load_breast_cancer:
        return  # its thousand steps on 569 × 569 pairs are seconds of work
    table, labels = load(return_X_y=True)
    table, model = abs(StandardScaler().fit_transform(table)), seeded(path)
    with trace(show=False) as calls:
        answers(model.fit(table, labels), table)
    assert calls.files and not [file for file in calls.files if "/fast/" in file]


def test_a_generator_that_is_left_unfinished_stays_under_its_caller():
    model = seeded("cluster.KMeans")
    with trace(show=False) as calls:
        model.fit(X)
    assert [call.label for call in calls.callees.values()] == ["KMeans.fit(X[178, 13])"]
