"""Automatic differentiation: write down each operation, then apply the chain rule backwards.

An operation computes its value and calls `record` with one rule for each input. A rule turns the
gradient of the result into the gradient of that input:

    record("Mul", A * B, (a, lambda grad: grad * B, b), (b, lambda grad: grad * A, a))

After each rule come the tensors whose values it reads, so that an in-place edit of one of them can
be caught. Rules hold arrays and never the result's tensor, so the graph has no reference cycles.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from scratchml import autograd  # for autograd.Tensor, whose methods are built on this file
from scratchml.autograd import aliasing
from scratchml.autograd.grad_mode import recording
from scratchml.backend import Array, array_module
from scratchml.numerics.sums import sum_to_shape

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

RESULT = object()  # listed after a rule that reads the operation's own result
# A function to show each operation to, as (name, result, inputs). `diagnose` sets one.
observer: ContextVar[Callable[..., None] | None] = ContextVar("observer", default=None)
# These hold no values to free, so they serve any number of backward passes, as in torch.
_REUSABLE = {
    *("Add", "Sub", "Neg", "Sum", "SumBackward1", "Mean", "MeanBackward1", "Clone", "Cat", "Stack"),
    *("View", "T", "Transpose", "Permute", "Select", "Slice", "Expand", "Unsqueeze", "Squeeze"),
    *("SqueezeBackward1", "ToCopyBackward0"),
}
_clock = itertools.count()
Function = TypeVar("Function", bound=Callable[..., Any])


def quiet(function: Function) -> Function:
    """As in torch, an overflow inside `function` gives inf or NaN and no warning."""
    return np.errstate(all="ignore")(function)


class Node:
    """One recorded operation. A tensor's `grad_fn` is the node that made it."""

    __slots__ = ("edges", "keeper", "name", "reads", "time")

    def __init__(self, name: str, edges: list[tuple], reads: list[tuple]) -> None:
        self.name = name
        self.edges = edges  # (the input's source, its rule, its shape, its dtype)
        self.reads: list[tuple] | None = reads  # (a version counter, its count when it was read)
        self.time = next(_clock)
        self.keeper: Callable[[], Tensor | None] | None = None  # set by `retain_grad`

    def __str__(self) -> str:
        return f"<{self.title} object at {id(self):#x}>"

    __repr__ = __str__

    @property
    def title(self) -> str:
        """The name as torch prints it."""
        return (
            self.name if "Backward" in self.name or "Copy" in self.name else f"{self.name}Backward0"
        )


def wrap(value: Array) -> Tensor:
    """A tensor around an array, with no history."""
    tensor = object.__new__(autograd.Tensor)
    tensor.array = np.asarray(value) if isinstance(value, np.generic) else value
    tensor._version = aliasing.Version()
    return tensor


def source_of(x: Any) -> Node | Tensor | None:
    """Where the gradient of `x` goes next: to the node that made it, to `x` itself, or nowhere."""
    if not isinstance(x, autograd.Tensor):
        return None
    if x._base is not None and x._base._node is not x._base_node:  # edited under this view
        base, x._base_node = x._base, x._base._node
        rule = aliasing.gradient_through_view(base.array, x.array)
        x._node = Node("AsStrided", [(base._node, rule, base.array.shape, base.array.dtype)], [])
    return x._node or (x if x._requires_grad else None)


def record(name: str, value: Array, *inputs: tuple) -> Tensor:
    """The tensor for `value`, linked to those of its `inputs` that need a gradient."""
    result = wrap(value)
    if recording.get():
        edges, reads = [], []
        for x, rule, *needed in inputs:
            source = source_of(x)
            if source is not None:
                edges.append((source, rule, x.array.shape, x.array.dtype))
                for tensor in needed:
                    version = getattr(result if tensor is RESULT else tensor, "_version", None)
                    if version is not None:  # plain numbers have none
                        reads.append((version, version.count))
        if edges:
            result._node = Node(name, edges, reads)
    if (observe := observer.get()) is not None:
        observe(name, result, [x for x, *_ in inputs])
    return result


def shared(prepare: Callable[[Array], Any]) -> Callable[[Array], Any]:
    """`prepare(grad)`, worked out only once when several rules of one operation need it."""
    last: list[Any] = [None, None]

    def prepared(grad: Array) -> Any:
        if last[0] is not grad:
            last[:] = grad, prepare(grad)
        return last[1]

    return prepared


def gradients(root: Node, seed: Array, retain_graph: bool) -> Iterator[tuple[Node | Tensor, Array]]:
    """Each node behind `root`, and then each leaf, with its gradient.

    The order matters when a value is used twice. In this diamond the gradient of h is the sum of
    two shares, and h must not pass it on to x until both have arrived:

                 ┌─ a ─┐
        x ── h ──┤     ├── loss
                 └─ b ─┘

    An operation is always newer than its inputs, so taking the newest node first is enough.
    """
    totals: dict[Any, Array] = {root: seed}
    waiting = [(-root.time, root)]
    while waiting:
        _, node = heapq.heappop(waiting)
        grad = totals.pop(node)
        _check_usable(node)
        for source, rule, shape, dtype in node.edges:
            share = rule(grad)
            if share.shape != shape:  # the input was broadcast: add up the copies' gradients
                share = sum_to_shape(share, shape)
            if share.dtype != dtype:
                share = share.astype(dtype)
            if source in totals:
                totals[source] = totals[source] + share  # not +=: another edge may hold this array
            elif type(source) is Node:
                totals[source] = share
                heapq.heappush(waiting, (-source.time, source))
            else:
                totals[source] = _private(share, grad)
        if not retain_graph and node.name not in _REUSABLE:  # free what the rules hold
            node.edges, node.reads = [(edge[0], None, *edge[2:]) for edge in node.edges], None
        yield node, grad
    yield from totals.items()


@quiet
def backward(root: Tensor, seed: Array, retain_graph: bool) -> None:
    """Add to each leaf's `.grad`. Nothing is added until the whole pass has succeeded."""
    if root._node is None:
        root._add_to_grad(seed.copy())
        return
    finished = []
    for source, grad in gradients(root._node, seed, retain_graph):
        if not isinstance(source, Node):
            finished.append((source, grad))
        elif source.keeper is not None and (tensor := source.keeper()) is not None:
            finished.append((tensor, grad.copy()))
    for tensor, grad in finished:
        tensor._add_to_grad(grad)


def _private(share: Array, grad: Array) -> Array:
    """A leaf keeps its gradient and may edit it, so it cannot be a view of another gradient."""
    is_view = type(share) is type(grad) and array_module(share).may_share_memory(share, grad)
    return share.copy(order="C") if is_view or not share.flags.c_contiguous else share


def _check_usable(node: Node) -> None:
    if node.reads is None:
        raise RuntimeError(
            "Cannot go backward through the graph a second time: the first pass freed it. Pass "
            "retain_graph=True to the first backward(), or compute the loss again. If a value is "
            "carried from one step to the next, detach() it."
        )
    for version, count in node.reads:
        if version.count != count:
            raise RuntimeError(
                f"A value that the gradient of {node.name} needs has been modified by an inplace "
                "operation since the forward pass. Write x = x + y instead of x += y, or edit a "
                "clone(), and call backward() before optimizer.step()."
            )
