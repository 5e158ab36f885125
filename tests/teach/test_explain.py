"""An explanation's terms add up to the model's own output."""

import numpy as np
import pandas as pd
import pytest

from scratchml import explain
from scratchml.exceptions import NotFittedError
from scratchml.linear_model import LinearRegression, LogisticRegression
from scratchml.model_selection import GridSearchCV
from scratchml.multiclass import OneVsOneClassifier, OneVsRestClassifier
from scratchml.neighbors import KNeighborsClassifier, KNeighborsRegressor
from scratchml.pipeline import make_pipeline
from scratchml.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from scratchml.svm import SVC
from scratchml.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tests.estimators import ESTIMATORS, LABELS, NUMBERS, X, seeded, targets_for

pytestmark = pytest.mark.filterwarnings("ignore::scratchml.exceptions.ConvergenceWarning")
ROW = np.array([2.5, 6.2, 4.1])
FRAME = pd.DataFrame(X, columns=["rooms", "age", "floor"])
PREDICTORS = [path for path in ESTIMATORS if hasattr(seeded(path), "predict")]
PREDICTORS.remove("mixture.GaussianMixture")  # see tests/densities/test_workings.py


@pytest.mark.parametrize("path", PREDICTORS)
def test_terms_add_up_to_the_output(path):
    model = seeded(path)
    y = targets_for(model)
    if path == "cluster.KMeans":
        assert explain(model.fit(X), ROW).total == pytest.approx(model.transform([ROW]).min() ** 2)
        return
    if y is NUMBERS:
        explanation = explain(model.fit(X, y), ROW)
        assert explanation.total == pytest.approx(model.predict([ROW])[0])
        assert "rounding" not in explanation.terms[-1].label
        return
    explanation = explain(model.fit(X, y == "oak"), ROW)
    assert explanation.prediction == model.predict([ROW])[0]
    assert "rounding" not in explanation.terms[-1].label
    if "VotingClassifier" in path:
        expected = model._shares([ROW]).max()
    elif hasattr(model, "decision_function"):
        expected = model.decision_function([ROW])[0]
    elif "MLP" in path or "NB" in path:
        expected = np.diff(model.predict_log_proba([ROW])).item()
    else:
        expected = model.predict_proba([ROW]).max()
    assert explanation.total == pytest.approx(expected)


def test_of_many_classes_the_winner_is_explained():
    plain = LogisticRegression()
    for model in plain, OneVsRestClassifier(plain), OneVsOneClassifier(plain):
        expected = model.fit(X, LABELS).decision_function([ROW]).max()
        assert explain(model, ROW).total == pytest.approx(expected)
    for kernel in ("rbf", "linear", "poly"):
        model = SVC(kernel=kernel, decision_function_shape="ovo").fit(X, LABELS)
        for row in X[:6]:
            explanation = explain(model, row)
            _, _, first, _, second = explanation.quantity.split()
            pair = ["ash elm", "ash oak", "elm oak"].index(f"{first} {second}")
            assert explanation.prediction in (first, second)
            assert explanation.terms[-1].label == "intercept"
            assert explanation.total == pytest.approx(model.decision_function([row])[0, pair])


@pytest.mark.parametrize("model", [LinearRegression(), KNeighborsRegressor(weights="distance")])
def test_output_picks_one_of_several_targets(model):
    model.fit(X, np.column_stack([NUMBERS, NUMBERS**2]))
    assert explain(model, ROW, output=1).total == pytest.approx(model.predict([ROW])[0, 1])


@pytest.mark.filterwarnings("error")
def test_it_sees_through_searches_and_pipelines_with_a_row_in_any_form():
    pipeline = make_pipeline(StandardScaler(), PolynomialFeatures(2), LinearRegression())
    search = GridSearchCV(pipeline, {"polynomialfeatures__degree": [2]}, cv=2).fit(FRAME, NUMBERS)
    for row in (FRAME.iloc[3], FRAME.iloc[[3]], X[3], X[3:4], X[3].tolist()):
        explanation = explain(search, row)
        assert explanation.total == pytest.approx(search.predict(FRAME)[3])
        assert "rooms age: " in str(explanation) and "after StandardScaler" in str(explanation)

    encoded = make_pipeline(OneHotEncoder(), DecisionTreeRegressor()).fit([["a"], ["b"]], [1, 2])
    assert explain(encoded, ["b"]).total == 2


def test_the_text_shows_the_votes_and_the_questions():
    model = KNeighborsClassifier(3).fit([[0], [1], [5]], ["a", "a", "b"])
    assert "row 2 at distance 3 votes b" in str(explain(model, [2]))
    tree = DecisionTreeClassifier().fit(pd.DataFrame({"time": [1.7e9, 1.7e9 + 1]}), ["a", "b"])
    assert "time <= 1700000000? no, it is 1700000001" in str(explain(tree, [1.7e9 + 1]))


def test_the_picture_has_a_bar_for_each_term_and_keeps_names_as_text(figures):
    explanation = explain(
        LinearRegression().fit(X, NUMBERS), ROW, feature_names=[r"$\nope{$", "b", "c"]
    )
    ax = explanation.plot()
    ax.figure.canvas.draw()
    assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(explanation.total)


def test_misuse_is_named():
    with pytest.raises(NotFittedError):
        explain(LinearRegression(), ROW)
    with pytest.raises(ValueError, match="one row"):
        explain(LinearRegression().fit(X, NUMBERS), X)
    with pytest.raises(TypeError, match="Cannot explain a StandardScaler"):
        explain(StandardScaler().fit(X), ROW)
    with pytest.raises(ValueError, match="output must be 0, not 2"):
        explain(LinearRegression().fit(X, NUMBERS), ROW, output=2)


def test_a_linear_svm_far_from_the_origin_still_adds_up():
    model = SVC(kernel="linear").fit(X + 1e8, LABELS == "oak")
    expected = model.decision_function([ROW + 1e8])[0]
    assert explain(model, ROW + 1e8).total == pytest.approx(expected, abs=1e-6)


def test_nested_pipelines_take_a_dict_and_new_names():
    model = make_pipeline(make_pipeline(StandardScaler()), LinearRegression())
    model.fit(FRAME, 1e5 * NUMBERS)
    text = str(explain(model, dict(FRAME.iloc[0]), feature_names=["p", "q", "r"]))
    assert "q: " in text and "after StandardScaler" in text
    assert f"predicts {model.predict(FRAME)[0]:.0f}\n" in text


def test_a_row_on_the_gpu_is_explained(cupy):
    model = KNeighborsClassifier().fit(cupy.asarray(X), LABELS)
    assert str(explain(model, cupy.asarray(ROW))) == str(explain(model, ROW))


def test_what_rounding_takes_from_huge_terms_is_shown():
    model = SVC(kernel="poly").fit(X + 100, LABELS == "oak")
    explanation = explain(model, ROW + 100)
    assert "rounding" in explanation.terms[-1].label
    assert explanation.total == pytest.approx(model.decision_function([ROW + 100])[0], abs=1e-6)


def test_a_tree_on_nanosecond_timestamps_is_followed_exactly():
    times = 1_700_000_000_000_000_000 + np.arange(4)[:, None]
    tree = DecisionTreeRegressor().fit(times, [1, 2, 4, 8])
    assert [explain(tree, row).total for row in times] == [1, 2, 4, 8]
