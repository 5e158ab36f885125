"""The operations behind a tensor, and the gradient that reaches each."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.engine import Node, gradients, source_of
from scratchml.backend import array_module, to_host
from scratchml.plot.style import axes, colour, extent, label, with_fonts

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
    named = {root: ("", tensor)} | {source_of(t): (name, t) for name, t in dict(names).items()}
    grads = _gradients(tensor, root, depth)
    return _draw({box: _caption(box, named, grads.get(box)) for box in depth}, depth, ax)


def _gradients(tensor: Tensor, root: Node, boxes: Collection[Any]) -> dict[Any, Any]:
    if any(box.reads is None for box in boxes if isinstance(box, Node)):  # the graph was freed
        return {box: box.grad.array for box in boxes if getattr(box, "grad", None) is not None}
    with np.errstate(all="ignore"):
        return dict(gradients(root, array_module(tensor.array).ones_like(tensor.array), True))


def _draw(captions: dict[Any, str], depth: dict[Any, int], ax: Any) -> Any:
    """A column for each depth, from right to left. Lengths are in inches."""
    from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
    from matplotlib.path import Path

    width, height = (inches + 0.2 for inches in extent(list(captions.values())))
    across = width + 0.5
    edges = [(source, box) for box in depth if isinstance(box, Node) for source, *_ in box.edges]
    level = _levels(depth, edges, height + 0.25)
    n_columns, top = max(depth.values()) + 1, max(map(abs, level.values())) + height / 2 + 0.1
    ax = axes(ax, (across * n_columns + 0.1, 2 * top + 0.1))

    for box, column in depth.items():
        x, y, is_leaf = -column * across, level[box, column], not isinstance(box, Node)
        shape = "square,pad=0" if is_leaf else "round,pad=0,rounding_size=0.12"
        frame = FancyBboxPatch((x, y - height / 2), width, height, boxstyle=shape)
        frame.set(facecolor="white", edgecolor=colour(is_leaf), linewidth=1.6)
        ax.add_patch(frame)
        ax.text(x + width / 2, y, captions[box], ha="center", va="center", size="small")
    for source, box in edges:
        columns = range(depth[source], depth[box], -1)
        way = [(-c * across + side, level[source, c]) for c in columns for side in (0, width)]
        path = Path([*way[1:], (-depth[box] * across, level[box, depth[box]])])
        ax.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=11, color="0.35"))
    ax.set(xlim=((1 - n_columns) * across - 0.25, width + 0.25), ylim=(-top, top))
    ax.set_axis_off()
    return with_fonts(ax)


def _levels(depth: dict[Any, int], edges: list[tuple], box_room: float) -> dict[tuple, float]:
    """For (box, column), the height of the box, or of a thin lane where its arrows pass by."""
    rooms: dict[int, dict[Any, float]] = defaultdict(dict)
    for box, own in depth.items():
        rooms[own][box] = box_room
    for box, own in depth.items():  # the lanes run below the boxes
        furthest = min((depth[user] for source, user in edges if source is box), default=own)
        for column in range(furthest + 1, own):
            rooms[column][box] = 0.2
    level = {}
    for column, stack in rooms.items():
        ceiling = sum(stack.values()) / 2
        for box, room in stack.items():
            level[box, column] = ceiling - room / 2
            ceiling -= room
    return level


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
    operation = box.operation if is_node else ""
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
    return label("\n".join(lines), 20)
