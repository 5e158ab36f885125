"""A decision tree for wine, as text and as a picture drawn by Graphviz."""

import subprocess
from pathlib import Path

from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, export_graphviz, export_text

wine = load_wine(as_frame=True)
grower = wine.target.map({0: "Barolo", 1: "Grignolino", 2: "바르베라"})
train_input, test_input, train_target, test_target = train_test_split(
    wine.data, grower, random_state=1
)

tree = DecisionTreeClassifier(max_depth=2, min_samples_leaf=8).fit(train_input, train_target)
print(tree, tree.get_depth(), tree.get_n_leaves())
print(tree.predict(test_input)[:6], tree.score(test_input, test_target))
print(tree.feature_importances_, tree.predict_proba(test_input[:3]))
print(export_text(tree, feature_names=list(train_input.columns)))

export_graphviz(
    tree,
    out_file="tree.dot",
    class_names=tree.classes_,
    feature_names=train_input.columns,
    filled=True,
)
print(Path("tree.dot").read_text(encoding="utf-8"))
drawing = subprocess.run(["dot", "-Tsvg", "tree.dot"], capture_output=True, check=True)
print(drawing.stdout.decode())
