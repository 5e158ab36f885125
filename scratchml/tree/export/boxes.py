"""The words and the colour of each node's box, which Graphviz and matplotlib pictures share."""

import colorsys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from scratchml.base import check_is_fitted
from scratchml.tree.base import DecisionTree
from scratchml.tree.structure import Tree
from scratchml.validation.parameters import BOOLEAN, NONE, POSITIVE, instance_of, one_of, whole

RULES = {  # any other option of an export is a switch
    "max_depth": whole(0) | NONE,
    "spacing": whole(1),
    "decimals": whole(0),
    "precision": whole(0),
    "label": one_of("all", "root", "none"),
    "fontname": instance_of(str, "the name of a font"),
    "fontsize": POSITIVE | NONE,
}


def check_options(**options: Any) -> None:
    for name, value in options.items():
        RULES.get(name, BOOLEAN).check(name, value)


def fitted_tree(model: Any) -> Tree:
    if not isinstance(model, DecisionTree):
        raise TypeError(
            f"Expected a scratchml decision tree, not {type(model).__name__}. For a pipeline, pass "
            "its last step, and for a search, its best_estimator_."
        )
    check_is_fitted(model)
    return model.tree_


def checked_names(names: Any, count: int, kind: str, surplus: bool = False) -> list[str] | None:
    """The names as a list of text, with one for each feature or class."""
    if names is None:
        return None
    if isinstance(names, Mapping) and set(names) == set(range(count)):
        names = [names[position] for position in range(count)]
    if isinstance(names, str | Mapping | set) or not np.iterable(names):
        raise TypeError(f"{kind}_names must be a list of names, not {names!r}.")
    texts = [str(name) for name in names]
    if len(texts) < count or (len(texts) > count and not surplus):
        order = "model.classes_" if kind == "class" else "the columns of X"
        raise ValueError(
            f"{kind}_names has {len(texts)} entries, but the tree needs {count}: one name for each "
            f"{kind}, in the order of {order}."
        )
    return texts


class Markup(NamedTuple):
    """How one output format spells things. The defaults are for plain text."""

    escape: Callable[[str], str] = str
    newline: str = "\n"
    at_most: str = "<="
    number_sign: str = "#"
    subscript: str = "[{}]"
    surplus_names: bool = False  # whether feature_names may go on, to the target's name say
    count_slack: float = 1e-12  # share × weight may miss a whole count by this much of itself


class Boxes:
    def __init__(
        self, model: Any, feature_names: Any, class_names: Any, markup: Markup, **options: Any
    ) -> None:
        check_options(**options)
        self.tree, self.markup, self.options = fitted_tree(model), markup, options
        self.criterion, self.n_classes = model.criterion, self.tree.value.shape[2]
        self.features = self._names(feature_names, self.tree.n_features, "feature", "x")
        self.classes = None
        if self.n_classes > 1 and class_names is not None and class_names is not False:
            given = None if class_names is True else class_names
            self.classes = self._names(given, self.n_classes, "class", "y")

    def _names(self, given: Any, count: int, kind: str, letter: str) -> list[str]:
        names = checked_names(given, count, kind, kind == "feature" and self.markup.surplus_names)
        if names is None:
            return [letter + self.markup.subscript.format(i) for i in range(count)]
        return [self.markup.escape(name) for name in names]

    def visit(self, max_depth: int | None) -> Iterator[tuple[int, int, int, bool]]:
        """(node, parent, depth, hidden). A hidden node stands for all that `max_depth` cuts off."""
        last = None if max_depth is None else max_depth + 1
        for node, parent, depth in self.tree.walk(max_depth=last):
            yield node, parent, depth, depth == last

    def text(self, node: int) -> str:
        tree, options, precision = self.tree, self.options, self.options["precision"]
        lines: list[tuple[str, Any]] = []  # (caption, content)
        if options["node_ids"]:
            lines.append(("node ", f"{self.markup.number_sign}{node}"))
        if not tree.is_leaf(node):
            name, threshold = self.features[tree.feature[node]], tree.threshold[node]
            lines.append(("", f"{name} {self.markup.at_most} {_rounded(threshold, precision)}"))
        if options["impurity"]:
            lines.append((f"{self.criterion} = ", _rounded(tree.impurity[node], precision)))
        samples = tree.n_node_samples[node]
        percent = f"{_rounded(100.0 * samples / tree.n_node_samples[0], 1)}%"
        lines.append(("samples = ", percent if options["proportion"] else samples))
        lines.append(("value = ", self._value(node)))
        if self.classes:
            lines.append(("class = ", self.classes[tree.value[node].argmax()]))

        captions = options["label"] == "all" or (options["label"] == "root" and node == 0)
        return self.markup.newline.join(f"{c if captions else ''}{text}" for c, text in lines)

    def _value(self, node: int) -> str:
        value = self.tree.value[node].ravel()
        counted = self.n_classes > 1 and not self.options["proportion"]
        if counted:
            value = value * self.tree.weighted_n_node_samples[node]
        if counted and (abs(value - np.rint(value)) <= self.markup.count_slack * value).all():
            numbers = [str(round(count)) for count in value]
        else:
            numbers = [str(_rounded(number, self.options["precision"])) for number in value]

        if self.n_classes > 1:
            return "[" + self.markup.newline.join(_wrapped(numbers)) + "]"
        if len(numbers) > 1:
            return "[" + self.markup.newline.join(f"[{number}]" for number in numbers) + "]"
        return numbers[0]

    def colors(self, palette: np.ndarray) -> list[str]:
        """Each node's colour: that of its class in `palette`, paler as the vote gets closer.

        A regression tree has one colour, which deepens with the mean (with several outputs, as the
        impurity falls).
        """
        tree = self.tree
        if self.n_classes > 1:
            second, first = np.sort(tree.value[:, 0], axis=1)[:, -2:].T
            depth = (first - second) / (1 - second)
        else:
            amount = tree.value[:, 0, 0] if tree.n_outputs == 1 else -tree.impurity.clip(0, 1e308)
            depth = (amount - amount.min()) / (np.ptp(amount) or 1)
        full = palette[tree.value[:, 0].argmax(axis=1)]  # (nodes, 3)
        mixed = np.rint(depth[:, None] * full + (1 - depth[:, None]) * 255).astype(int)
        return [f"#{red:02x}{green:02x}{blue:02x}" for red, green, blue in mixed.tolist()]


def color_wheel(count: int, saturation: float) -> np.ndarray:
    """Evenly spaced hues, from orange on, as rows of red, green and blue from 0 to 255."""
    hues = np.arange(25, 385, 360 / count).astype(int) / 360
    return np.floor(255 * np.array([colorsys.hsv_to_rgb(hue, saturation, 0.9) for hue in hues]))


def _rounded(number: float, decimals: int) -> float:
    """NumPy's rounding, which would overflow on a number too large to have decimals."""
    return number if abs(number) > 1e16 else np.round(number, decimals)


def _wrapped(numbers: list[str]) -> list[str]:
    """The counts of many classes, broken into lines where scikit-learn's pictures break them."""
    lines: list[list[str]] = [[]]
    for number in numbers:
        if sum(len(text) + 4 for text in [*lines[-1], number]) > 74:
            lines.append([])
        lines[-1].append(number)
    return [", ".join(line) for line in lines]
