"""A fitted tree, drawn with matplotlib.

Each depth is a row of boxes. Working up from the leaves, two subtrees are pushed together until
their outlines are one column apart, and their parent is centred above them (the layout of Reingold
and Tilford). The font is then sized so that the largest box fits one column and one row.
"""

import warnings
from itertools import pairwise
from typing import Any

import numpy as np

from scratchml.tree.boxes import Boxes, Markup, check_options
from scratchml.tree.structure import LEAF

SMALLEST_FONT, LARGEST_FONT = 1.0, 20.0  # in points; matplotlib draws nothing smaller


def plot_tree(
    decision_tree: Any,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rounded: bool = False,
    precision: int = 3,
    ax: Any = None,
    fontsize: float | None = None,
) -> list[Any]:
    """Draw the tree on `ax`, or on the current axes, and return the annotations that it made."""
    import matplotlib.pyplot as plt

    check_options(max_depth=max_depth, filled=filled, rounded=rounded, fontsize=fontsize)
    shown = {"impurity": impurity, "node_ids": node_ids, "proportion": proportion}
    boxes = Boxes(
        decision_tree,
        feature_names,
        class_names,
        Markup(),
        label=label,
        precision=precision,
        **shown,
    )
    visits = list(boxes.visit(max_depth))
    parents = {node: parent for node, parent, _, _ in visits}
    places, cell = _layout(parents, [depth for _, _, depth, _ in visits])
    texts = {node: "(...)" if hidden else boxes.text(node) for node, _, _, hidden in visits}
    colors = boxes.colors() if filled else None

    ax = ax or plt.gca()
    ax.clear()
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    font = {"size": fontsize, "family": _fonts_for("".join(texts.values())), "parse_math": False}
    drawn = {}
    for node, _, _, hidden in visits:
        color = "lightgrey" if hidden else colors[node] if colors else ax.get_facecolor()
        frame = {"boxstyle": "round" if rounded else "square", "facecolor": color}
        drawn[node] = ax.annotate(
            texts[node], places[node], ha="center", va="center", bbox=frame, **font
        )
    if fontsize is None:
        _fit_font(ax, list(drawn.values()), cell)
    answers = _draw_edges(ax, drawn, parents)
    return [text for node in drawn for text in [drawn[node], *answers.get(node, [])]]


def _layout(parents: dict[int, int], depths: list[int]) -> tuple[dict[int, Any], np.ndarray]:
    """The centre of each box and the room that it has, as shares of the axes.

    `parents` lists the nodes depth first. An outline is a subtree's least and greatest column at
    each depth, counted from its root: (depths, 2).
    """
    outlines: dict[int, list[np.ndarray]] = {}  # those of a node's children: right, then left
    half_gap = {}
    for node in reversed(parents):
        outline = np.zeros((1, 2))
        if node in outlines:
            right, left = outlines.pop(node)
            shared = min(len(left), len(right))
            half_gap[node] = (1 + (left[:shared, 1] - right[:shared, 0]).max()) / 2
            left, right = left - half_gap[node], right + half_gap[node]
            both = np.column_stack([left[:shared, 0], right[:shared, 1]])
            outline = np.concatenate([outline, both, left[shared:], right[shared:]])
        outlines.setdefault(parents[node], []).append(outline)

    column = {0: 0.5 - outline.min()}  # the last outline is the root's
    for previous, node in pairwise(parents):
        parent = parents[node]  # a left child comes straight after its parent
        column[node] = column[parent] + half_gap[parent] * (-1 if previous == parent else 1)
    cell = 1 / np.array([np.ptp(outline) + 1, len(outline)])
    places = {n: (column[n] * cell[0], 1 - (d + 0.5) * cell[1]) for n, d in zip(parents, depths)}
    return places, cell


def _box_sizes(ax: Any, texts: list[Any]) -> np.ndarray:
    """The width and height of each box, as shares of the axes: (boxes, 2)."""
    padding = 2 * 0.3 * texts[0].get_fontsize() * ax.figure.dpi / 72
    return (np.array([text.get_window_extent().size for text in texts]) + padding) / ax.bbox.size


def _fit_font(ax: Any, texts: list[Any], cell: np.ndarray) -> None:
    sizes, room = _box_sizes(ax, texts), cell * (0.95, 0.75)  # the rest is for gaps and edges
    size = min(LARGEST_FONT, texts[0].get_fontsize() * (room / sizes).min())
    while True:  # small letters snap to whole pixels, so the first guess may be too large
        for text in texts:
            text.set_fontsize(max(size, SMALLEST_FONT))
        if (_box_sizes(ax, texts) <= room).all():
            return
        if size <= SMALLEST_FONT:
            break
        size *= 0.9
    warnings.warn(
        f"These {len(texts)} boxes do not fit the figure even in the smallest font. Pass "
        "max_depth=3 to draw the top of the tree, or make the figure larger.",
        stacklevel=3,
    )


def _draw_edges(ax: Any, drawn: dict[int, Any], parents: dict[int, int]) -> dict[int, list[Any]]:
    """Join the boxes, and write on the root's two edges which answer goes which way."""
    from matplotlib.collections import LineCollection

    half_height = dict(zip(drawn, _box_sizes(ax, list(drawn.values()))[:, 1] / 2))
    size, edges, answers = drawn[0].get_fontsize(), [], {}
    for node, parent in parents.items():
        if parent == LEAF:
            continue
        (x0, y0), (x1, y1) = drawn[parent].xy, drawn[node].xy
        bottom, top = y0 - half_height[parent], y1 + half_height[node]
        edges.append([(x0, y0), (x0, bottom), (x1, top), (x1, y1)])  # the boxes cover both ends
        if parent == 0:
            word, side = ("True  ", "right") if x1 < x0 else ("  False", "left")
            place = x1, (bottom + top) / 2
            answers[node] = [ax.annotate(word, place, ha=side, va="center", size=size)]
    width = min(1.0, size / 8)
    ax.add_collection(LineCollection(edges, color=drawn[0].get_color(), linewidth=width))
    for text in drawn.values():
        text.get_bbox_patch().set_linewidth(width)
    return answers


def _fonts_for(text: str) -> list[str]:
    """The usual font, then any installed ones with letters that it lacks (Korean, for one)."""
    from matplotlib import font_manager, rcParams

    def lacking(letters: set[str], path: str) -> set[str]:
        known = font_manager.get_font(path).get_charmap()
        return {letter for letter in letters if ord(letter) not in known}

    families = list(rcParams["font.family"])
    missing = lacking(set(text) - {"\n"}, font_manager.findfont(font_manager.FontProperties()))
    for font in font_manager.fontManager.ttflist:
        if not missing:
            break
        if "lastresort" in font.name.lower().replace(" ", ""):  # it has a blank for every letter
            continue
        if (still_missing := lacking(missing, font.fname)) != missing:
            families.append(font.name)
            missing = still_missing
    return families
