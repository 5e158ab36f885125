"""A fitted tree as indented text, with one line for each answer to each question."""

from typing import Any

from scratchml.base import is_classifier
from scratchml.tree.export.boxes import check_options, checked_names, fitted_tree
from scratchml.tree.structure import LEAF


def export_text(
    decision_tree: Any,
    *,
    feature_names: Any = None,
    class_names: Any = None,
    max_depth: int | None = 10,
    spacing: int = 3,
    decimals: int = 2,
    show_weights: bool = False,
) -> str:
    """The rules of a fitted tree. Questions below `max_depth` are left out.

    >>> from scratchml.tree import DecisionTreeClassifier
    >>> model = DecisionTreeClassifier().fit([[1], [2], [6]], ["ant", "ant", "bee"])
    >>> print(export_text(model, feature_names=["length"]), end="")
    |--- length <= 4.00
    |   |--- class: ant
    |--- length >  4.00
    |   |--- class: bee
    """
    check_options(
        max_depth=max_depth, spacing=spacing, decimals=decimals, show_weights=show_weights
    )
    tree = fitted_tree(decision_tree)
    features = checked_names(feature_names, tree.n_features, "feature")
    classes = None
    if is_classifier(decision_tree):
        classes = checked_names(class_names, len(decision_tree.classes_), "class")
        classes = classes or [str(label) for label in decision_tree.classes_]

    def numbers(values: Any) -> str:
        return "[" + ", ".join(f"{value:.{decimals}f}" for value in values.ravel()) + "]"

    def answer(parent: int, node: int) -> str:
        feature = tree.feature[parent]
        name = features[feature] if features else f"feature_{feature}"
        sign = "<=" if node == tree.children_left[parent] else "> "
        return f"{name} {sign} {tree.threshold[parent]:.{decimals}f}"

    def verdict(leaf: int) -> str:
        value = tree.value[leaf]
        if classes is None:
            return f"value: {numbers(value)}"
        weights = f"weights: {numbers(value * tree.weighted_n_node_samples[leaf])} "
        return f"{weights if show_weights else ''}class: {classes[value.argmax()]}"

    lines = []  # (depth, text)
    last = None if max_depth is None else max_depth + 1
    for node, parent, depth in tree.walk(max_depth=last):
        if parent != LEAF:
            lines.append((depth - 1, answer(parent, node)))
        if tree.is_leaf(node):
            lines.append((depth, verdict(node)))
        elif depth == last:
            hidden = 1 + max(below for *_, below in tree.walk(node))
            lines.append((depth, f"truncated branch of depth {hidden}"))
    indent, branch = "|" + " " * spacing, "|" + "-" * spacing
    return "".join(f"{indent * depth}{branch} {text}\n" for depth, text in lines)
