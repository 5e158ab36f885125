"""Backpropagation: write down each operation, then apply the chain rule from the last to the first.

This is reverse-mode automatic differentiation (Linnainmaa, 1970). An operation computes its value
and calls `record` with one rule for each input. A rule turns the gradient of the result into the
gradient of that input:

    record("Mul", A * B, (a, lambda grad: grad * B, b), (b, lambda grad: grad * A, a))

After each rule come the tensors whose values it reads, so that an in-place edit of one of them can
be caught. Rules hold arrays and never the result's tensor, so the graph has no reference cycles.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from scratchml import autograd  # for autograd.Tensor, whose methods are built on this file
from scratchml.autograd import aliasing, torch_names
from scratchml.autograd.accumulation import Part, Totals
from scratchml.autograd.grad_mode import recording
from scratchml.autograd.layout import positions_in
from scratchml.backend import Array, array_module

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

RESULT = object()  # listed after a rule that reads the operation's own result
# A function to show each operation to, as (operation, result, inputs). `diagnose` sets one.
observer: ContextVar[Callable[..., None] | None] = ContextVar("observer", default=None)
_clock = itertools.count()
Function = TypeVar("Function", bound=Callable[..., Any])


def quiet(function: Function) -> Function:
    """As in torch, an overflow inside `function` gives inf or NaN and no warning."""
    return np.errstate(all="ignore")(function)


# ---- The forward pass builds the graph


class Node:
    """One recorded operation. A tensor's `grad_fn` is the node that made it."""

    __slots__ = ("_hooks", "edges", "keeper", "label", "reads", "reusable", "sources", "time")

    def __init__(self, label: str, sources: list, edges: list, reads: list, reusable: bool) -> None:
        self.label, self.reusable = label, reusable
        self.sources = sources  # for each input: its node, itself if a leaf, or None if a constant
        self.edges = edges  # for each that needs a gradient: (source, rule, shape, dtype)
        self.reads: list[tuple] | None = reads  # (a version counter, its count when it was read)
        self.time = next(_clock)
        self.keeper: Callable[[], Tensor | None] | None = None  # set by `retain_grad`
        self._hooks: tuple = ()

    @property
    def operation(self) -> str:
        return self.label.partition(".")[0]

    def free(self) -> None:
        """Let go of the arrays that the rules hold."""
        self.edges, self.reads = [(edge[0], None, *edge[2:]) for edge in self.edges], None

    def name(self) -> str:
        return torch_names.title(self.label)

    @property
    def next_functions(self) -> tuple[tuple[Any, int], ...]:
        """The node behind each input, as torch lists them."""
        leaf = torch_names.AccumulateGrad
        return tuple((leaf(s) if isinstance(s, autograd.Tensor) else s, 0) for s in self.sources)

    def __repr__(self) -> str:
        return f"<{self.name()} object at {id(self):#x}>"


def record(name: str, value: Array, *inputs: tuple, reusable: bool = False) -> Tensor:
    """The tensor for `value`, linked to those of its `inputs` that need a gradient.

    The backward pass frees the rules. Rules that hold no arrays may say that they are `reusable`.
    """
    result = wrap(value)
    if result.array.ndim >= 4:
        aliasing.keep_layout(result, [x for x, *_ in inputs])
    if recording.get():
        sources, edges, reads = [], [], []
        for x, rule, *needed in inputs:
            sources.append(source := source_of(x))
            if source is not None:
                edges.append((source, rule, x.array.shape, x.array.dtype))
                for tensor in needed:
                    version = getattr(result if tensor is RESULT else tensor, "_version", None)
                    if version is not None:  # plain numbers have none
                        reads.append((version, version.count))
        if edges:
            result._node = Node(name, sources, edges, reads, reusable)
    if (observe := observer.get()) is not None:
        observe(name.partition(".")[0], result, [x for x, *_ in inputs])
    return result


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
    if x._base is not None and x._base._node is not x._base_node:
        _catch_up(x, x._base)
    return x._node or (x if x._requires_grad else None)


def is_recorded(*inputs: Any) -> bool:
    """Whether an operation on these inputs would become a node of the graph."""
    for x in inputs:
        if source_of(x) is not None:
            return recording.get()
    return False


def shared(prepare: Callable[[Array], Any]) -> Callable[[Array], Any]:
    """`prepare(grad)`, worked out only once when several rules of one operation need it."""
    last: list[Any] = [None, None]

    def prepared(grad: Array) -> Any:
        if last[0] is not grad:
            last[:] = grad, prepare(grad)
        return last[1]

    return prepared


# ---- The backward pass walks it


def topological_order(root: Node) -> list[Node]:
    """Every node that `root` was computed from, each one after its own inputs.

    The order matters when a value is used twice. In this diamond the gradient of h is the sum of
    two terms, and h must not pass it on to x until both have arrived:

                 +-- a --+
        x -- h --|       |-- loss
                 +-- b --+

    An operation is always newer than its inputs, so the order of time is a topological order.
    """
    found, unvisited = {root}, [root]
    while unvisited:
        for source in unvisited.pop().sources:
            if type(source) is Node and source not in found:
                found.add(source)
                unvisited.append(source)
    return sorted(found, key=operator.attrgetter("time"))


def backpropagate(root: Any, seed: Array, retain_graph: bool) -> Iterator[tuple[Any, Array]]:
    """Each node behind `root`, and then each leaf, with its gradient. `seed` is ∂loss/∂root."""
    totals = Totals(root, seed)

    # Go in reverse topological order, so that a node's gradient is complete before it is used.
    for node in reversed(topological_order(root) if type(root) is Node else []):
        _check_usable(node)
        grad = _after_hooks(node, totals.pop(node))
        yield node, grad

        # The chain rule: ∂loss/∂input += ∂loss/∂output · ∂output/∂input
        for source, rule, shape, dtype in node.edges:
            totals.add(source, _unshared(source, rule(grad), grad), shape, dtype)
        if not retain_graph and not node.reusable:
            node.free()

    for leaf, grad in totals.grads.items():
        yield leaf, _after_hooks(leaf, grad)


@quiet
def backward(root: Tensor, seed: Array, retain_graph: bool) -> None:
    """Add to each leaf's `.grad`. Nothing is added until the whole pass has succeeded."""
    finished = []
    for source, grad in backpropagate(source_of(root), seed, retain_graph):
        if type(source) is not Node:
            finished.append((source, aliasing.row_major(grad)))
        elif source.keeper is not None and (tensor := source.keeper()) is not None:
            finished.append((tensor, grad.copy()))
    for tensor, grad in finished:
        tensor._add_to_grad(grad)


def gradients(root: Node, seed: Array, retain_graph: bool) -> Iterator[tuple[Any, Array]]:
    """`backpropagate`, for a caller that keeps the gradients: the pass reuses its arrays."""
    return ((source, grad.copy()) for source, grad in backpropagate(root, seed, retain_graph))


def _after_hooks(source: Any, grad: Array) -> Array:
    for hook in source._hooks:
        grad = hook(grad)
    return grad


def _unshared(source: Any, grad: Array, incoming: Array) -> Array:
    """A leaf keeps its gradient and may edit it, so it cannot be a view of another gradient."""
    if type(source) is Node or type(grad) is not type(incoming):
        return grad
    return grad.copy() if array_module(grad).may_share_memory(grad, incoming) else grad


def _catch_up(view: Tensor, base: Tensor) -> None:
    """The base was edited under this view, which is from now on a part of the edited base."""
    B, V = base.array, view.array
    edge = base._node, lambda grad: Part(positions_in(B, V), grad), B.shape, B.dtype
    view._node = base._node and Node("Slice.edited", [base._node], [edge], [], reusable=True)
    view._base_node = base._node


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
                f"A value that the gradient of {node.operation} needs has been modified by an "
                "inplace operation since the forward pass. Write x = x + y instead of x += y, or "
                "edit a clone(), and call backward() before optimizer.step()."
            )
