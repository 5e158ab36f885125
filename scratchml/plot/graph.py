"""The operations behind a tensor, and the gradient that reaches each."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.engine import Node, gradients, source_of
from scratchml.backend import array_module, to_host
from scratchml.plot.style import axes, colour, literal

_MOST = 60


def computation_graph(tensor: Tensor, names: Any = (), *, ax: Any = None) -> Any:
    """Leaves on the left and `tensor` on the right, each box with ∂tensor.sum()/∂box.

    `names` maps names to tensors, whose boxes then show their values too; `named_parameters()` will
    do. No `.grad` is changed. After `backward()` has freed the graph, only leaves have gradients.
    """
    root = source_of(tensor)
    if not isinstance(root, Node):
        raise ValueError("This tensor has no graph. Compute it from one with requires_grad=True.")
    depth = _depths(root)
    named = {root: ("", tensor)} | {
        source_of(t): (name, t)
        for name, t in (names.items() if isinstance(names, Mapping) else names)
    }
    if all(box.reads is not None for box in depth if isinstance(box, Node)):
        with np.errstate(all="ignore"):
            grads = dict(gradients(root, array_module(tensor.array).ones_like(tensor.array), True))
    else:
        grads = {box: box.grad.array for box in depth if getattr(box, "grad", None) is not None}

    place, taken, heights = {}, Counter[int](), Counter(depth.values())
    for box, column in depth.items():
        # Odd columns are nudged, so that an arrow which skips a column passes its boxes by.
        place[box] = -column, heights[column] / 2 - taken[column] + 0.45 * (column % 2)
        taken[column] += 1

    tallest = max(heights.values())
    ax = axes(ax, (1.75 * len(heights), 1.0 * tallest + 0.9))
    drawn = {}
    for box, (x, y) in place.items():
        style = "round" if isinstance(box, Node) else "square"
        frame = {
            "boxstyle": f"{style},pad=0.4",
            "fc": "white",
            "ec": colour(style == "square"),
            "lw": 1.6,
        }
        text = _caption(box, named, grads.get(box))
        drawn[box] = ax.text(x, y, literal(text), ha="center", va="center", size=9, bbox=frame)
    for box in place:
        for source, *_ in box.edges if isinstance(box, Node) else ():
            ends = {"patchA": drawn[source].get_bbox_patch(), "patchB": drawn[box].get_bbox_patch()}
            bend = f"arc3,rad={0.25 * (depth[source] - depth[box] > 1)}"
            arrow = {"arrowstyle": "-|>", "color": "0.35", "connectionstyle": bend} | ends
            ax.annotate("", place[box], place[source], arrowprops=arrow, zorder=4)
    ax.set(xlim=(0.5 - len(heights), 0.5), ylim=(0.4 - tallest / 2, tallest / 2 + 1))
    ax.set_axis_off()
    return ax


def _depths(root: Node) -> dict[Any, int]:
    """For each node and leaf, the longest way from it to the root."""
    depth: dict[Any, int] = {root: 0}
    waiting = [root]
    while waiting:
        node = max(waiting, key=lambda node: node.time)
        waiting.remove(node)
        for source, *_ in node.edges:
            if isinstance(source, Node) and source not in depth:
                waiting.append(source)
            depth[source] = max(depth.get(source, 0), depth[node] + 1)
        if len(depth) > _MOST:
            raise ValueError(
                f"This graph has over {_MOST} boxes. Draw a part of it, using detach()."
            )
    return depth


def _caption(box: Any, named: dict[Any, tuple[str, Tensor]], grad: Any) -> str:
    is_node = isinstance(box, Node)
    name, tensor = named.get(box, ("", None if is_node else box))
    operation = box.name.partition("Backward")[0] if is_node else ""
    lines = [" = ".join(filter(None, [name, operation])) or "leaf"]
    if tensor is not None:
        lines.append(
            f"value {tensor.item():.4g}" if tensor.numel() == 1 else str(list(tensor.shape))
        )
    if grad is not None:
        grad = to_host(grad)
        lines.append(
            f"grad {grad.item():.4g}" if grad.size == 1 else f"‖grad‖ {np.linalg.norm(grad):.3g}"
        )
    return "\n".join(lines)
