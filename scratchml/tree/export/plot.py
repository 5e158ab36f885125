"""A fitted tree, drawn with matplotlib.

Each depth is a row of boxes. Working up from the leaves, two subtrees are pushed together until
their outlines touch, and their parent is centred above them (the layout of Reingold and Tilford).
The font shrinks until the whole fits the axes, so that no two boxes overlap.
"""

import warnings
from itertools import pairwise
from typing import Any

import numpy as np

from scratchml.tree.export.boxes import Boxes, Markup, check_options, color_wheel
from scratchml.tree.structure import LEAF

SMALLEST_FONT, LARGEST_FONT = 1.0, 20.0  # in points; matplotlib draws nothing smaller

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = np.array([(0, 114, 178), (230, 159, 0), (0, 158, 115), (204, 121, 167), (86, 180, 233),
                    (213, 94, 0), (240, 228, 66)])  # fmt: skip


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
        Markup(surplus_names=True),
        label=label,
        precision=precision,
        **shown,
    )
    visits = list(boxes.visit(max_depth))
    texts = {node: "(...)" if hidden else boxes.text(node) for node, _, _, hidden in visits}
    colors = boxes.colors(_light_palette(boxes.n_classes)) if filled else None

    ax = ax or plt.gca()
    ax.clear()
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()
    style = {"ha": "center", "va": "center", "parse_math": False}
    family = _fonts_for("".join(texts.values()))
    drawn = {}
    for node, _, _, hidden in visits:
        color = "lightgrey" if hidden else colors[node] if colors else ax.get_facecolor()
        frame = {"boxstyle": "round" if rounded else "square", "facecolor": color}
        drawn[node] = ax.annotate(texts[node], (0, 0), bbox=frame, family=family, **style)

    parents = {node: parent for node, parent, _, _ in visits}
    _arrange(ax, drawn, parents, fontsize)
    answers = _draw_edges(ax, drawn, parents)
    return [text for node in drawn for text in [drawn[node], *answers.get(node, [])]]


def _light_palette(count: int) -> np.ndarray:
    """Colours that are pale enough for black text."""
    return 0.65 * PALETTE + 0.35 * 255 if count <= len(PALETTE) else color_wheel(count, 0.4)


def _arrange(ax: Any, drawn: dict[int, Any], parents: dict[int, int], fontsize: Any) -> None:
    """Spread the boxes over the axes, in the largest font that fits unless one is given."""
    size = fontsize or LARGEST_FONT
    while True:  # letters snap to whole pixels, so the text must be measured at each size
        for text in drawn.values():
            text.set_fontsize(size)
        widths, heights = _box_sizes(ax, drawn).T
        places, width, n_rows = _layout(parents, dict(zip(drawn, 1.06 * widths)))
        excess = max(width, 1.25 * heights.max() * n_rows)  # both factors leave gaps
        if fontsize or excess <= 1 or size == SMALLEST_FONT:
            break
        size = max(SMALLEST_FONT, 0.99 * size / excess)
    if excess > 1 and not fontsize:
        warnings.warn(
            f"These {len(drawn)} boxes do not fit the figure even in the smallest font. Pass "
            "max_depth=3 to draw the top of the tree, or make the figure larger.",
            stacklevel=3,
        )
    for node, (x, depth) in places.items():
        drawn[node].xy = drawn[node].xyann = x / width, 1 - (depth + 0.5) / n_rows


def _layout(parents: dict[int, int], widths: dict[int, float]) -> tuple[dict[int, Any], float, int]:
    """The (x, depth) of each box, the whole width, and the number of rows.

    `parents` lists the nodes depth first. An outline is a subtree's left and right edge at each
    depth, measured from the middle of its root: (depths, 2).
    """
    outlines: dict[int, list[np.ndarray]] = {}  # those of a node's children: right, then left
    half_gap = {}
    for node in reversed(parents):
        outline = np.array([[-0.5, 0.5]]) * widths[node]
        if node in outlines:
            right, left = outlines.pop(node)
            shared = min(len(left), len(right))
            half_gap[node] = (left[:shared, 1] - right[:shared, 0]).max() / 2
            left, right = left - half_gap[node], right + half_gap[node]
            both = np.column_stack([left[:shared, 0], right[:shared, 1]])
            outline = np.concatenate([outline, both, left[shared:], right[shared:]])
        outlines.setdefault(parents[node], []).append(outline)

    places = {0: (-outline.min(), 0)}  # the last outline is the root's
    for previous, node in pairwise(parents):
        parent = parents[node]
        side = -1 if previous == parent else 1  # a left child comes straight after its parent
        x, depth = places[parent]
        places[node] = x + side * half_gap[parent], depth + 1
    return places, np.ptp(outline), len(outline)


def _box_sizes(ax: Any, drawn: dict[int, Any]) -> np.ndarray:
    """The width and height of each box, as shares of the axes: (boxes, 2)."""
    padding = 2 * 0.3 * drawn[0].get_fontsize() * ax.figure.dpi / 72
    pixels = np.array([text.get_window_extent().size for text in drawn.values()])
    return (pixels + padding) / ax.bbox.size


def _draw_edges(ax: Any, drawn: dict[int, Any], parents: dict[int, int]) -> dict[int, list[Any]]:
    """Join the boxes, and write on the root's two edges which answer goes which way."""
    from matplotlib.collections import LineCollection

    half_height = dict(zip(drawn, _box_sizes(ax, drawn)[:, 1] / 2))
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
