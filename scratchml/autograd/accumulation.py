"""Adding up gradients. A value that was used several times gets one from each use.

A loop that reads x[t], or writes x[t], at each of n steps would be O(n²) if every step made a
gradient as large as x. So such a rule only says which elements it means, as a `Part` or an
`AllBut`, and one array is edited in place.
"""

from typing import Any, NamedTuple

from scratchml.autograd import recycling
from scratchml.backend import Array, array_module
from scratchml.numerics.sums import sum_to_shape


class Part(NamedTuple):
    """A gradient that is `values` at `where`, and zero elsewhere."""

    where: Any  # a tuple of slices, or an array of flat positions
    values: Array


class AllBut(NamedTuple):
    """The gradient `grad`, with zeros at flat `positions`. Only a node's last rule may give one."""

    positions: Array
    grad: Array


class Totals:
    """The gradient so far of each node and leaf."""

    def __init__(self, root: Any, seed: Array) -> None:
        self.grads = {root: seed}
        self.own: set[Any] = set()  # whose arrays were made here. Others may be in use elsewhere
        self.spare: Array = None  # the array last popped, if it was made here

    def pop(self, source: Any) -> Array:
        grad = self.grads.pop(source)
        self.spare = grad if source in self.own else None
        return grad

    def add(self, source: Any, grad: Any, shape: tuple[int, ...], dtype: Any) -> None:
        if type(grad) is Part:
            return self._add_part(source, grad, shape)
        if type(grad) is AllBut:
            return self._add_all_but(source, grad, shape, dtype)
        if grad.shape != shape:  # the input was broadcast: add up the copies' gradients
            grad = sum_to_shape(grad, shape)
        if grad.dtype != dtype:
            grad = grad.astype(dtype)

        if source not in self.grads:
            self.grads[source] = grad
        elif source in self.own:
            self.grads[source] += grad
        else:
            self.grads[source] = recycling.add(self.grads[source], grad)
            self.own.add(source)
        return None

    def _add_part(self, source: Any, part: Part, shape: tuple[int, ...]) -> None:
        xp = array_module(part.values)
        if source not in self.grads:
            total = recycling.empty(shape, like=part.values)
            total[...] = 0
        else:
            total = (xp.asarray if source in self.own else xp.array)(self.grads[source], order="C")
        if isinstance(part.where, tuple):
            total[part.where] += part.values
        else:  # += would count a repeated position only once
            xp.add.at(total.ravel(), part.where.ravel(), part.values.ravel())
        self.grads[source] = total
        self.own.add(source)

    def _add_all_but(self, source: Any, rest: AllBut, shape: tuple[int, ...], dtype: Any) -> None:
        xp = array_module(rest.grad)
        grad = (xp.asarray if rest.grad is self.spare else xp.array)(rest.grad, order="C")
        grad.ravel()[rest.positions] = 0
        self.add(source, grad, shape, dtype)
        self.own.add(source)
