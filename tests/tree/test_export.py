"""Text and DOT against scikit-learn's, names through the real Graphviz, and the plot's layout."""

import io
import json
import re
import shutil
import subprocess
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import sklearn.tree
from matplotlib.figure import Figure

import scratchml.tree
from scratchml.exceptions import NotFittedError
from scratchml.tree import DecisionTreeClassifier, export_graphviz, export_text, plot_tree

rng = np.random.default_rng(0)
X = rng.normal(size=(700, 3)).astype(np.float32)
SIGNAL = X[:, 0] + np.sin(2 * X[:, 1]) + X[:, 2] / 2 + rng.normal(0, 0.3, len(X))
CASES = {
    "text labels": ("Classifier", {}, np.array(["ash", "elm", "oak"])[np.digitize(SIGNAL, [0, 1])]),
    "weighted": ("Classifier", {"class_weight": "balanced", "max_leaf_nodes": 5}, SIGNAL > 0.5),
    "many classes": ("Classifier", {"criterion": "entropy"}, np.rint(3 * SIGNAL)),
    "regression": ("Regressor", {}, 100 * SIGNAL),
    "two outputs": ("Regressor", {}, np.column_stack([SIGNAL, X[:, 0]])),
    "one leaf": ("Regressor", {}, np.full(len(X), 2.5)),
}
ODD_NAMES = [
    'say "hi"',
    "C:\\new\\N\\",
    "a<b>c</b>",
    "$5 to $9",
    "R&D &amp; co",
    "꽃잎 길이",
    "[x]",
]


@pytest.fixture(scope="module", params=CASES)
def pair(request):
    kind, options, y = CASES[request.param]
    return [
        getattr(library, f"DecisionTree{kind}")(min_samples_leaf=60, **options).fit(X, y)
        for library in (scratchml.tree, sklearn.tree)
    ]


@pytest.fixture(scope="module")
def one_split_per_name():
    return DecisionTreeClassifier().fit(np.eye(len(ODD_NAMES) + 1)[:, :-1], range(8))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"feature_names": pd.Index(["a", "b", "c"]), "show_weights": True, "decimals": 4},
        {"max_depth": 0, "spacing": 1},
        {"max_depth": 1, "decimals": 0},
    ],
)
def test_text_is_scikit_learns(pair, options):
    assert export_text(pair[0], **options) == sklearn.tree.export_text(pair[1], **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"filled": True, "rounded": True, "feature_names": ["a", "b", "R&D"], "class_names": True},
        {"special_characters": True, "node_ids": True, "class_names": True, "rotate": True},
        {"leaves_parallel": True, "max_depth": 1, "filled": True, "fontname": "Times"},
        {"max_depth": 0, "label": "none", "impurity": False},
        {"proportion": True, "precision": 1, "label": "root", "rounded": True},
    ],
)
def test_dot_is_scikit_learns(pair, options):
    assert export_graphviz(pair[0], **options) == sklearn.tree.export_graphviz(pair[1], **options)


def test_dot_goes_to_a_path_or_an_open_file(one_split_per_name, tmp_path):
    opened, expected = io.StringIO(), export_graphviz(one_split_per_name, feature_names=ODD_NAMES)
    for target in (opened, tmp_path / "a.dot", str(tmp_path / "b.dot")):
        assert export_graphviz(one_split_per_name, target, feature_names=ODD_NAMES) is None
    assert opened.getvalue() == expected
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == [expected] * 2


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("special_characters", [False, True])
def test_graphviz_draws_names_as_typed(one_split_per_name, special_characters):
    dot = export_graphviz(
        one_split_per_name,
        feature_names=ODD_NAMES,
        class_names=[*ODD_NAMES, "plain"],
        special_characters=special_characters,
    )
    drawing = subprocess.run(["dot", "-Tjson"], input=dot.encode(), capture_output=True, check=True)
    boxes = json.loads(drawing.stdout)["objects"]
    drawn = {step["text"] for box in boxes for step in box["_ldraw_"] if "text" in step}
    for name in ODD_NAMES:
        assert f"{name} {'≤' if special_characters else '<='} 0.5" in drawn
        assert f"class = {name}" in drawn


def test_text_keeps_names_as_typed(one_split_per_name):
    text = export_text(one_split_per_name, feature_names=ODD_NAMES, class_names=[*ODD_NAMES, 7])
    assert all(f"{name} <= 0.50\n" in text and f"class: {name}\n" in text for name in ODD_NAMES)


@pytest.mark.parametrize("export", [export_text, export_graphviz, plot_tree])
def test_one_class_name_per_row_is_refused(export):
    labels = pd.Series(["b", "a", "b"])
    model = DecisionTreeClassifier().fit([[0], [1], [2]], labels)
    with pytest.raises(ValueError, match="one name for each class.*classes_"):
        export(model, class_names=labels)


def test_names_by_position_in_a_dict_are_looked_up_and_unordered_names_are_refused():
    model = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    expected = export_graphviz(model, class_names=["no", "yes"])
    assert export_graphviz(model, class_names={1: "yes", 0: "no"}) == expected
    for names in ({"no", "yes"}, {1: "no", 2: "yes"}):
        with pytest.raises(TypeError, match="list of names"):
            export_graphviz(model, class_names=names)


@pytest.mark.parametrize("export", [export_text, export_graphviz, plot_tree])
def test_bad_arguments_are_named(export, one_split_per_name):
    with pytest.raises(NotFittedError):
        export(DecisionTreeClassifier())
    with pytest.raises(TypeError, match="decision tree"):
        export(one_split_per_name.tree_)
    with pytest.raises(ValueError, match="feature_names has 1"):
        export(one_split_per_name, feature_names=["a"])
    with pytest.raises(TypeError, match="list of names"):
        export(one_split_per_name, feature_names="abcdefg")
    with pytest.raises(ValueError, match="max_depth"):
        export(one_split_per_name, max_depth=-1)


def words(annotation):
    """Its text, but for the .0 that scikit-learn adds to some counts, and the breaks that moves."""
    return re.sub(r"\.0(?=[,\]\n])", "", annotation.get_text()).replace(",", " ").split()


def test_plot_prints_whole_counts_without_a_decimal_point():
    model = DecisionTreeClassifier().fit(np.zeros((178, 1)), np.repeat([0, 1, 2], [59, 71, 48]))
    (box,) = plot_tree(model, ax=Figure().subplots())
    assert box.get_text().endswith("value = [59, 71, 48]")


def test_plot_has_scikit_learns_words_and_no_overlaps(pair):
    figure, (left, right) = plt.subplots(1, 2, figsize=(14, 5))
    ours = plot_tree(pair[0], ax=left, filled=True, class_names=True)
    theirs = sklearn.tree.plot_tree(pair[1], ax=right, filled=True, class_names=True, fontsize=5)
    assert [words(text) for text in ours] == [words(text) for text in theirs]
    right.clear()
    figure.draw_without_rendering()
    extents = [(text.get_bbox_patch() or text).get_window_extent() for text in ours]
    plt.close(figure)
    assert not any(a.overlaps(b) for a, b in combinations(extents, 2))
    assert all(left.bbox.contains(*corner) for box in extents for corner in box.corners())


@pytest.mark.filterwarnings("ignore:Glyph")  # this machine may have no Korean font
def test_plot_does_not_read_dollars_as_maths(one_split_per_name):
    names = ["$\\nonsense$", *ODD_NAMES[1:]]
    figure = Figure()
    texts = plot_tree(one_split_per_name, feature_names=names, max_depth=5, ax=figure.subplots())
    figure.savefig(io.BytesIO())
    first_lines = [text.get_text().split("\n")[0] for text in texts]
    assert {f"{name} <= 0.5" for name in names[:6]} <= set(first_lines)
    assert first_lines.count("(...)") == 2


def test_plot_says_what_to_do_when_the_tree_cannot_fit(one_split_per_name):
    with pytest.warns(UserWarning, match="max_depth"):
        plot_tree(one_split_per_name, ax=Figure(figsize=(0.3, 0.3)).subplots())


def test_plot_takes_surplus_feature_names():
    model = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    root, *_ = plot_tree(model, feature_names=["age", "survived"], ax=Figure().subplots())
    assert root.get_text().startswith("age <= 0.5")
