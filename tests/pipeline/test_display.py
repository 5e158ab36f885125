"""Twin classes, one on each library's base, must print the same text."""

import random
from xml.etree import ElementTree

import numpy as np
import pytest
import sklearn.base
import sklearn.linear_model
import sklearn.model_selection
import sklearn.pipeline
import sklearn.preprocessing

import scratchml.base
import scratchml.linear_model
import scratchml.model_selection
import scratchml.pipeline
import scratchml.preprocessing
from scratchml.base.display import as_html
from scratchml.base.output import config_context
from scratchml.compose import ColumnTransformer
from scratchml.linear_model import Ridge
from scratchml.model_selection import GridSearchCV
from scratchml.pipeline import Pipeline


def store(self, a=None, beta=1.0, a_rather_long_option="auto", missing=np.nan):
    vars(self).update(a=a, beta=beta, a_rather_long_option=a_rather_long_option, missing=missing)


def random_estimator(base, dice, depth):
    options = dice.sample(["a", "beta", "a_rather_long_option", "missing"], dice.randint(0, 4))
    kind = type("M" * dice.randint(1, 20), (base,), {"__init__": store})
    return kind(**{name: random_value(base, dice, depth - 1) for name in options})


def random_value(base, dice, depth):
    shape = dice.choice(["leaf", "leaf", "estimator", "list", "tuple", "dict", "long"])
    if shape == "leaf" or depth < 0:
        leaves = [None, 1, 1.0, np.nan, "x" * dice.randint(0, 30), np.arange(dice.randint(0, 30))]
        return dice.choice(leaves)
    if shape == "estimator":
        return random_estimator(base, dice, depth)
    if shape == "long":
        numbers = range(dice.randint(28, 33), 0, -1)
        return dice.choice([list(numbers), dict.fromkeys(numbers, 0)])
    items = [random_value(base, dice, depth - 1) for _ in range(dice.randint(0, 3))]
    if shape == "dict":
        return {dice.choice("zyx") * dice.randint(1, 9): item for item in items}
    return items if shape == "list" else tuple(items)


def test_random_nests_of_estimators_and_containers_print_as_in_the_oracle():
    for seed in range(300):
        ours, theirs = (
            random_estimator(library.base.BaseEstimator, random.Random(seed), depth=3)
            for library in (scratchml, sklearn)
        )
        assert repr(ours) == repr(theirs), seed


def searched_pipeline(steps, wrappers):
    model = wrappers.pipeline.make_pipeline(
        steps.preprocessing.PolynomialFeatures(3, include_bias=False),
        steps.preprocessing.StandardScaler(),
        steps.linear_model.Ridge(alpha=0.25, fit_intercept=False, random_state=0, max_iter=5000),
    )
    grid = {"ridge__alpha": np.logspace(-3, 3, 7), "polynomialfeatures__degree": range(1, 4)}
    folds = wrappers.model_selection.StratifiedKFold(3, shuffle=True, random_state=0)
    return wrappers.model_selection.GridSearchCV(model, grid, cv=folds, n_jobs=-1, scoring="r2")


@pytest.mark.parametrize("steps", [scratchml, sklearn])
def test_a_searched_pipeline_prints_as_in_the_oracle(steps):
    assert str(searched_pipeline(steps, scratchml)) == str(searched_pipeline(sklearn, sklearn))


def test_the_diagram_shows_every_part_and_users_text_stays_text():
    text = '<i a="b">R&D</i>'
    columns = ColumnTransformer([(text, "passthrough", [text, "age"])], remainder=text)
    search = GridSearchCV(Pipeline([("prepare", columns), (text, Ridge(solver=text))]), {})
    page = ElementTree.fromstring(as_html(search).replace("&darr;", ""))
    titles = ["GridSearchCV", "Pipeline", "ColumnTransformer", "passthrough", text, "Ridge"]
    assert [title.text for title in page.iter("b")] == titles
    assert {tag.tag for tag in page.iter()} == {"div", "details", "summary", "b", "pre"}
    assert f"{text}: {text}, age" in page.itertext()
    assert as_html(Ridge()) is as_html(Pipeline(None)) is None
    with config_context(display="text"):
        assert as_html(search) is None
