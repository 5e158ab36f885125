"""A fitted tree in DOT, the language that Graphviz draws: `dot -Tpng tree.dot -o tree.png`."""

import html
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scratchml.tree.export.boxes import Boxes, Markup, check_options, color_wheel
from scratchml.tree.structure import LEAF


def export_graphviz(
    decision_tree: Any,
    out_file: Any = None,
    *,
    max_depth: int | None = None,
    feature_names: Any = None,
    class_names: Any = None,
    label: str = "all",
    filled: bool = False,
    leaves_parallel: bool = False,
    impurity: bool = True,
    node_ids: bool = False,
    proportion: bool = False,
    rotate: bool = False,
    rounded: bool = False,
    special_characters: bool = False,
    precision: int = 3,
    fontname: str = "helvetica",
) -> str | None:
    """Write the tree to `out_file`, a path or an open file. Without one, return the text.

    >>> from scratchml.tree import DecisionTreeRegressor
    >>> model = DecisionTreeRegressor().fit([[1], [2]], [10, 30])
    >>> export_graphviz(model, label="none", impurity=False).splitlines()[3]
    '0 [label="x[0] <= 1.5\\\\n2\\\\n20.0"] ;'
    """
    check_options(max_depth=max_depth, filled=filled, leaves_parallel=leaves_parallel)
    check_options(rotate=rotate, rounded=rounded, special_characters=special_characters)
    check_options(fontname=fontname)
    markup = HTML if special_characters else QUOTED
    shown = {"impurity": impurity, "node_ids": node_ids, "proportion": proportion}
    boxes = Boxes(
        decision_tree, feature_names, class_names, markup, label=label, precision=precision, **shown
    )
    styles = [name for name, on in [("filled", filled), ("rounded", rounded)] if on]
    style = f', style="{", ".join(styles)}", color="black"' if styles else ""
    font = f'fontname="{_quoted(fontname)}"'
    statements = [
        f"node [shape=box{style}, {font}]",
        *(["graph [ranksep=equally, splines=polyline]"] if leaves_parallel else []),
        f"edge [{font}]",
        *(["rankdir=LR"] if rotate else []),
        *_nodes_and_edges(boxes, max_depth, filled, rotate),
        *(_ranks(boxes, max_depth) if leaves_parallel else []),
    ]
    dot = "digraph Tree {\n" + "".join(f"{statement} ;\n" for statement in statements) + "}"
    if out_file is None:
        return dot
    _write(dot, out_file)
    return None


def _nodes_and_edges(
    boxes: Boxes, max_depth: int | None, filled: bool, rotate: bool
) -> Iterator[str]:
    colors = boxes.colors(color_wheel(boxes.n_classes, saturation=0.75)) if filled else None
    quotes = "<{}>" if boxes.markup is HTML else '"{}"'
    for node, parent, _, hidden in boxes.visit(max_depth):
        text = '"(...)"' if hidden else quotes.format(boxes.text(node))
        fill = f', fillcolor="{"#C0C0C0" if hidden else colors[node]}"' if colors else ""
        yield f"{node} [label={text}{fill}]"
        if parent == 0 and not hidden:  # the root's two edges say which answer goes which way
            answer = node == boxes.tree.children_left[0]
            angle = 45 if answer != rotate else -45
            yield f'0 -> {node} [labeldistance=2.5, labelangle={angle}, headlabel="{answer}"]'
        elif parent != LEAF:
            yield f"{parent} -> {node}"


def _ranks(boxes: Boxes, max_depth: int | None) -> list[str]:
    """Put all the leaves in one row, and the other nodes in one row per depth."""
    rows: dict[str, list[str]] = {}
    for node, _, depth, hidden in boxes.visit(max_depth):
        row = "leaves" if hidden or boxes.tree.is_leaf(node) else str(depth)
        rows.setdefault(row, []).append(str(node))
    return ["{rank=same ; " + "; ".join(rows[row]) + "}" for row in sorted(rows)]


def _write(dot: str, out_file: Any) -> None:
    if isinstance(out_file, str | os.PathLike):
        Path(out_file).write_text(dot, encoding="utf-8")
    elif hasattr(out_file, "write"):
        out_file.write(dot)
    else:
        raise TypeError(f"out_file must be a path, an open text file or None, not {out_file!r}.")


def _quoted(name: str) -> str:
    """Graphviz reads backslashes and entities such as &lt; even between quotes."""
    name = re.sub(r"&(?=#?\w+;)", "&amp;", name)
    return name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def _html(name: str) -> str:
    return html.escape(name, quote=False).replace("\\", "\\\\").replace("\n", "<br/>")


# With no slack, a count of 59 sometimes prints as 59.0, as it does in scikit-learn's DOT.
QUOTED = Markup(_quoted, newline="\\n", count_slack=0)
HTML = Markup(
    _html, "<br/>", at_most="&le;", number_sign="&#35;", subscript="<SUB>{}</SUB>", count_slack=0
)
