"""A tree's prediction as a sum, with a term for each question on the way to the leaf."""

from itertools import pairwise
from typing import Any

from scratchml.teach.explaining.explanation import Explanation, Term
from scratchml.teach.explaining.workings import Row
from scratchml.validation import as_features


def tree_path(model: Any, row: Row, choice: int) -> Explanation:
    """Each question moves the answer from that of a node's rows to that of its child's."""
    tree, is_classifier = model.tree_, hasattr(model, "classes_")
    answers = tree.value[:, 0, choice] if is_classifier else tree.value[:, choice, 0]
    values = as_features(row.table, "any", allow_nan=True)[0]  # integers stay exact
    path, thresholds = tree.path(values), tree.thresholds_for(values.dtype)
    terms = [Term(f"start with all {tree.n_node_samples[0]} training rows", answers[0])]
    for node, child in pairwise(path):
        name, x = row.names[tree.feature[node]], values.item(tree.feature[node])
        value, threshold = _told_apart(x, thresholds.item(node))
        answer = "yes" if child == tree.children_left[node] else "no"
        reply = f"{answer}, it is {value}" if x == x else f"missing, which counts as {answer}"
        terms.append(Term(f"{name} <= {threshold}? {reply}", answers[child] - answers[node]))
    quantity = f"share of {model.classes_[choice]} in the leaf" if is_classifier else "prediction"
    notes = [f"Training rows in the leaf: {tree.n_node_samples[path[-1]]}."]
    return Explanation(quantity, terms, notes, True)


def _told_apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers, with enough digits to show that they differ."""
    if isinstance(b, int):
        return str(a), str(b)
    digits = next((n for n in range(4, 17) if a == b or f"{a:.{n}g}" != f"{b:.{n}g}"), 17)
    return f"{a:.{digits}g}", f"{b:.{digits}g}"
